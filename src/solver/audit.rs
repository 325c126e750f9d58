//! Checks the reading of a rule's shape against the rule itself, before any method relies on it.
//!
//! A recogniser reasons about all states at once, and one mistake in that gives wrong values with a false proof. So at
//! sample states the options that the shape predicts are compared with the moves as written, which share no pass with
//! the recogniser. The samples are where readings go wrong: just past the shape's own thresholds, around each number in
//! the rule, and scattered far out. A reading that fails is not used.

use std::collections::BTreeSet;

use crate::base::{Cause, Result};
use crate::lang::ir::shape::{Kinds, Obstacle};
use crate::lang::ir::{JointGame, Labels, Routine};
use crate::lang::value::{Part, Position, Value};
use crate::rules::legality::first_fault;
use crate::rules::{Evaluator, Visit, moves};
use crate::theory::coupled::{KindHeap, KindRule};
use crate::theory::rule::{HeapRule, LineRun};
use crate::theory::subtraction::SubtractionRule;

/// A state's coordinates, or the states of an option's parts one after another, in ascending order.
type Numbers = Vec<i64>;

/// Far apart, and of mixed residues for every small modulus.
const SCATTERED: [i64; 9] = [37, 100, 301, 1_022, 10_007, 1_000_000, (1 << 31) + 3, 1_000_000_000_006, (1 << 59) + 1];
/// A sample with more options than its kind allows is left out, so that the check costs little beside the method.
const MOST_OPTIONS_NEAR_A_THRESHOLD: usize = 200_000;
const MOST_OPTIONS_WHEN_SCATTERED: usize = 2_500;
/// What a sample may cost for each predicted option, and beyond that.
const TICKS_PER_OPTION: u64 = 256;
const TICKS_PER_SAMPLE: u64 = 30_000;
/// No further sample is begun after this much work.
const TICKS_PER_AUDIT: u64 = 10_000_000;
/// The first samples are checked at almost any cost, since with none the reading would be taken on trust.
const REQUIRED_SAMPLES: usize = 2;
const TICKS_PER_REQUIRED_SAMPLE: u64 = 300_000_000;
/// What one play of a rule that is read as shrinking may cost.
const TICKS_PER_PLAY: u64 = 4 * TICKS_PER_SAMPLE;
/// No method has states from here on.
const UNREACHABLE: i64 = 1 << 60;
/// How many heaps in a row are compared, from the first that a rule covers.
const FIRST_HEAPS: i64 = 8;
const MOST_THRESHOLD_HEAPS: usize = 48;
const NOT_AS_PREDICTED: &str = "are not those that its shape predicts";

/// What a recogniser says that the options of a rule are.
#[derive(Clone, Copy)]
pub(super) enum ShapeClaim<'a> {
    Heap(&'a HeapRule),
    Runs(&'a [LineRun]),
    Steps(&'a [[i64; 2]]),
    Subtraction(&'a SubtractionRule),
    /// The rule of the heaps of one of the kinds, from one size on.
    Kind {
        kinds: &'a Kinds,
        rule: &'a KindRule,
        first: KindHeap<i64>,
    },
}

struct AuditSample {
    state: Numbers,
    most_options: usize,
}

impl ShapeClaim<'_> {
    /// The options that the claim predicts for `state`, or `None` if there are more than `most`.
    fn options(self, state: &[i64], most: usize) -> Option<BTreeSet<Numbers>> {
        let options: Box<dyn Iterator<Item = Numbers>> = match self {
            ShapeClaim::Heap(rule) => Box::new(rule.options(state[0], i64::MAX)),
            ShapeClaim::Subtraction(rule) => {
                Box::new(rule.near_options(state[0]).chain(rule.far_options(state[0]).map(|heap| vec![heap])))
            }
            ShapeClaim::Kind { kinds, rule, .. } => {
                let numbers =
                    |parts: Vec<KindHeap<i64>>| in_order(parts.into_iter().map(|part| kinds.state(part)).collect());
                Box::new(rule.options(state[kinds.place], i64::MAX).map(numbers))
            }
            ShapeClaim::Runs(runs) => Box::new(runs.iter().flat_map(|run| run.options(state))),
            ShapeClaim::Steps(steps) => {
                let targets = steps.iter().map(|step| vec![state[0] + step[0], state[1] + step[1]]);
                Box::new(targets.filter(|target| target.iter().all(|&at| at >= 0)))
            }
        };
        let options: Vec<Numbers> = options.take(most.saturating_add(1)).collect();
        (options.len() <= most).then(|| options.into_iter().collect())
    }

    /// The states to compare at, the most revealing first. `constants` are the numbers that stand in the rule.
    fn samples(self, constants: &BTreeSet<i64>) -> Vec<AuditSample> {
        let mut thresholds = constants.clone();
        match self {
            ShapeClaim::Heap(rule) => heap_samples(rule.from as i64, &thresholds),
            ShapeClaim::Subtraction(rule) => heap_samples(rule.from as i64, &thresholds),
            ShapeClaim::Kind { kinds, first, .. } => {
                let of_kind = |sample: AuditSample| AuditSample {
                    state: kinds.state(KindHeap { size: sample.state[0], ..first }),
                    ..sample
                };
                heap_samples(first.size, &thresholds).into_iter().map(of_kind).collect()
            }
            ShapeClaim::Runs(runs) => {
                thresholds.extend(runs.iter().flat_map(|run| [run.nearest, run.farthest]).map(|end| end as i64));
                point_samples(runs[0].direction.len(), &thresholds)
            }
            ShapeClaim::Steps(steps) => {
                thresholds.extend(steps.as_flattened().iter().map(|step| step.abs()));
                point_samples(2, &thresholds)
            }
        }
    }
}

/// The naturals within one of each of the `thresholds`. Those too large to be a state of any method are left out.
fn around(thresholds: impl IntoIterator<Item = i64>) -> BTreeSet<i64> {
    let reachable = thresholds.into_iter().filter(|&threshold| threshold < UNREACHABLE);
    reachable.flat_map(|threshold| [threshold - 1, threshold, threshold + 1]).filter(|&at| at >= 0).collect()
}

/// Heaps below `from` get their values from the definition, so the claim is only about the others.
fn heap_samples(from: i64, constants: &BTreeSet<i64>) -> Vec<AuditSample> {
    let sample = |most_options: usize| move |heap: i64| AuditSample { state: vec![heap], most_options };
    // A bound on one part of a split begins to matter at twice that size.
    let thresholds = around(constants.iter().flat_map(|&constant| [constant, constant.saturating_mul(2)]));
    let first = (from..from + FIRST_HEAPS).map(sample(usize::MAX));
    let scattered = SCATTERED.iter().map(|offset| from + offset).map(sample(MOST_OPTIONS_WHEN_SCATTERED));
    let near = thresholds.range(from + FIRST_HEAPS..).copied().map(sample(MOST_OPTIONS_NEAR_A_THRESHOLD));
    first.chain(scattered).chain(near).collect()
}

/// The corner at the origin, and then each scattered or threshold coordinate on each axis, beside both small and large
/// others.
fn point_samples(dimensions: usize, thresholds: &BTreeSet<i64>) -> Vec<AuditSample> {
    let side: i64 = if dimensions <= 2 { 4 } else { 3 };
    let corner = (0..side.pow(dimensions as u32)).rev().map(|index| {
        let state = (0..dimensions as u32).map(|axis| index / side.pow(axis) % side).collect();
        AuditSample { state, most_options: usize::MAX }
    });
    let mut samples: Vec<AuditSample> = corner.collect();
    let near = around(thresholds.iter().copied()).into_iter().map(|at| (at, MOST_OPTIONS_NEAR_A_THRESHOLD));
    // Each coordinate makes up to a dozen samples, so each of those is allowed fewer options.
    let scattered = SCATTERED.map(|at| (at, MOST_OPTIONS_WHEN_SCATTERED / 8));
    for (at, most_options) in scattered.into_iter().chain(near) {
        for axis in 0..dimensions {
            for others in BTreeSet::from([1, at, at + at / 2 + 2]) {
                let state = (0..dimensions).map(|own| if own == axis { at } else { others }).collect();
                samples.push(AuditSample { state, most_options });
            }
        }
    }
    samples
}

/// The absolute values of the integers that stand in `routine`, and of the two ends of each list there.
fn constants(routine: &Routine) -> BTreeSet<i64> {
    let mut found = BTreeSet::new();
    routine.body.walk(&mut |node| {
        let Some(literal) = node.as_literal() else { return };
        let ends = [literal.get(0), literal.last_item()];
        for value in ends.iter().flatten().chain([literal]) {
            if let Value::Int(number) = value {
                found.insert(number.saturating_abs());
            }
        }
    });
    found
}

/// How the rule compares with a claim at one state.
enum Verdict {
    Agrees,
    Differs,
    /// The state has too many moves to list, or arithmetic that overflows.
    OutOfReach,
}

/// Why the `claim` cannot be relied on, if it cannot. It is about `joint` with these `fixed` arguments, and was read
/// from `routine`.
pub(super) fn audit(
    evaluator: &mut Evaluator,
    joint: &JointGame,
    fixed: &[Value],
    routine: &Routine,
    claim: ShapeClaim,
) -> Result<Option<Obstacle>> {
    let started = evaluator.budget.ticks();
    for (index, sample) in claim.samples(&constants(routine)).into_iter().enumerate() {
        let is_required = index < REQUIRED_SAMPLES;
        if !is_required && evaluator.budget.ticks() - started > TICKS_PER_AUDIT {
            break;
        }
        let Some(predicted) = claim.options(&sample.state, sample.most_options) else {
            evaluator.budget.tick(sample.most_options)?;
            continue;
        };
        let ticks = if is_required {
            TICKS_PER_REQUIRED_SAMPLE
        } else {
            TICKS_PER_SAMPLE + TICKS_PER_OPTION * predicted.len() as u64
        };
        let part = joint.part_of_numbers(fixed, &sample.state)?;
        let comparison = |evaluator: &mut Evaluator| has_just_these_options(evaluator, joint, &part, &predicted);
        let problem = match verdict(evaluator, ticks, comparison)? {
            Verdict::Differs => NOT_AS_PREDICTED,
            Verdict::OutOfReach if is_required => "could not be compared with its shape",
            Verdict::Agrees | Verdict::OutOfReach => continue,
        };
        return Ok(Some(Obstacle(format!("the moves of {} {problem}", part.brief()))));
    }
    Ok(None)
}

/// Heaps at which to compare a reading of `routine` that holds from 0 on: the first, some further out, and those around
/// its numbers.
pub(super) fn sample_heaps(routine: &Routine) -> Vec<i64> {
    let near = around(constants(routine)).into_iter().take(MOST_THRESHOLD_HEAPS);
    (0..FIRST_HEAPS).chain(SCATTERED).chain(near).collect::<BTreeSet<i64>>().into_iter().collect()
}

/// Why a reading of `joint` with these `fixed` arguments cannot be relied on, if the options of one `state` are not the
/// `predicted` ones.
pub(super) fn audit_at(
    evaluator: &mut Evaluator,
    joint: &JointGame,
    fixed: &[Value],
    state: &[i64],
    predicted: &BTreeSet<Numbers>,
) -> Result<Option<Obstacle>> {
    let part = joint.part_of_numbers(fixed, state)?;
    let ticks = TICKS_PER_SAMPLE + TICKS_PER_OPTION * predicted.len() as u64;
    Ok(match verdict(evaluator, ticks, |evaluator| has_just_these_options(evaluator, joint, &part, predicted))? {
        Verdict::Differs => Some(Obstacle(format!("the moves of {} {NOT_AS_PREDICTED}", part.brief()))),
        Verdict::Agrees | Verdict::OutOfReach => None,
    })
}

/// Whether every move takes something out of the parameter at `place`, along a few plays from the legal `root`.
pub(super) fn audit_shrinking(evaluator: &mut Evaluator, root: &Part, place: usize) -> Result<bool> {
    let first_middle_and_last: [fn(usize) -> usize; 3] = [|_| 0, |count| count / 2, |count| count - 1];
    for choose in first_middle_and_last {
        let shrinks = |evaluator: &mut Evaluator| match shrinks_along_play(evaluator, root, place, choose) {
            // An error in the rules is for the search to meet or not, and is no sign of a cycle.
            Err(error) if !error.is_stop() => Ok(true),
            result => result,
        };
        if let Verdict::Differs = verdict(evaluator, TICKS_PER_PLAY, shrinks)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether all the moves along one play shrink the parameter at `place`. Given the number of parts that the moves of a
/// position lead to, `choose` picks the one to go on with.
fn shrinks_along_play(
    evaluator: &mut Evaluator,
    root: &Part,
    place: usize,
    choose: fn(usize) -> usize,
) -> Result<bool> {
    let size = |part: &Part| {
        let collection = &part.args[place];
        if let Value::Graph(graph) = collection { graph.size() } else { collection.len() }
    };
    let mut at = root.clone();
    loop {
        let moves = moves::all(evaluator, &at.clone().into(), Labels::Without)?;
        let targets: Vec<&Part> = moves.iter().flat_map(|found| found.left.parts()).collect();
        if targets.iter().any(|target| target.game.id != at.game.id || size(target) >= size(&at)) {
            return Ok(false);
        }
        if targets.is_empty() {
            return Ok(true);
        }
        at = targets[choose(targets.len())].clone();
    }
}

/// Runs one `comparison` for at most so many `ticks`.
fn verdict(
    evaluator: &mut Evaluator,
    ticks: u64,
    comparison: impl FnOnce(&mut Evaluator) -> Result<bool>,
) -> Result<Verdict> {
    match evaluator.aside(ticks, comparison) {
        Ok(Some(true)) => Ok(Verdict::Agrees),
        Ok(None) => Ok(Verdict::OutOfReach),
        Err(error) if error.is_stop() => Err(error),
        Err(error) if error.cause() == Cause::Overflow => Ok(Verdict::OutOfReach),
        Ok(Some(false)) | Err(_) => Ok(Verdict::Differs),
    }
}

/// Whether the options of `part` are the `predicted` ones. An illegal state is never asked about, so anything may be
/// predicted of it.
fn has_just_these_options(
    evaluator: &mut Evaluator,
    joint: &JointGame,
    part: &Part,
    predicted: &BTreeSet<Numbers>,
) -> Result<bool> {
    let position = Position::from(part.clone());
    if first_fault(evaluator, &position)?.is_some() {
        return Ok(true);
    }
    let mut met = BTreeSet::new();
    let last = moves::each(evaluator, &position, Labels::Without, &mut |_, found| {
        let Some(option) = numbers_of(joint, &found.left).and_then(|option| predicted.get(&option)) else {
            return Ok(Visit::Stop);
        };
        met.insert(option);
        Ok(Visit::Next)
    })?;
    Ok(last == Visit::Next && met.len() == predicted.len())
}

/// An `option` in the form of a prediction, or `None` if a part of it is of another game.
fn numbers_of(joint: &JointGame, option: &Position) -> Option<Numbers> {
    option.parts().iter().map(|part| joint.numbers_of(part)).collect::<Option<_>>().map(in_order)
}

/// The `states` of the parts of an option, in the form of a prediction.
fn in_order(mut states: Vec<Numbers>) -> Numbers {
    states.sort_unstable();
    states.concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Session;
    use crate::lang::check::{PROMPT, Referent};
    use crate::lang::ir::generator::Endings;
    use crate::lang::ir::{Game, Stage};
    use crate::rules::{Evaluates, specialise};
    use crate::theory::rule::{Break, Take};
    use std::sync::Arc;

    fn with_game<T>(source: &str, work: impl FnOnce(&mut Evaluator, &Arc<Game>) -> Result<T>) -> T {
        let mut session = Session::new();
        session.load("g.game", source).unwrap();
        let result = session.command(|project, analyst| {
            let Some(Referent::Defined(id)) = project.symbols.lookup(PROMPT, "g")? else { panic!("no game") };
            let evaluator = analyst.evaluator();
            let game = evaluator.program.game(id).unwrap().clone();
            work(evaluator, &game)
        });
        result.unwrap()
    }

    /// The state at which the claim is refuted.
    fn refutation(source: &str, claim: ShapeClaim) -> Option<String> {
        let obstacle = with_game(source, |evaluator, game| {
            let routine = specialise(evaluator, &JointGame::alone(game), &[], Stage::Moves, Endings::AtTheSource)?;
            audit(evaluator, &JointGame::alone(game), &[], &routine, claim)
        });
        obstacle.map(|Obstacle(reason)| reason["the moves of ".len()..=reason.find(')').unwrap()].to_owned())
    }

    #[test]
    fn a_threshold_that_is_too_low_is_caught() {
        let source = "game g(n) { move for i in 3..n - 3 -> g(i) + g(n - i)  move let i = n / 2 - 2 if i >= 1 -> g(i) + g(n - i) }";
        let rule = |from| HeapRule { from, takes: vec![], breaks: vec![Break { taken: 0, least: 3, gap: 0 }] };
        assert_eq!(refutation(source, ShapeClaim::Heap(&rule(6))).as_deref(), Some("g(6)"));
        assert_eq!(refutation(source, ShapeClaim::Heap(&rule(10))), None);
    }

    #[test]
    fn an_exception_far_out_is_caught() {
        let take_one = HeapRule { from: 2, takes: vec![Take { taken: Some(1), beside: vec![] }], breaks: vec![] };
        let cases = [
            ("", None),
            ("move if n == 7_654_321 -> zero", Some("g(7654321)")),
            ("lose if n == 90_000", Some("g(90000)")),
            ("move if n * n > 1e9 -> star(1)", Some("g(1000002)")),
        ];
        for (exception, expected) in cases {
            let source = format!("game g(n) {{ move -> g(n - 1)  {exception} }}");
            assert_eq!(refutation(&source, ShapeClaim::Heap(&take_one)).as_deref(), expected);
        }
    }

    #[test]
    fn a_run_that_is_too_long_or_too_short_is_caught() {
        let source = "game g(a, b) { move for k in 2..min(a, 700) -> g(a - k, b)   move -> g(a, b - 1) }";
        for (nearest, farthest, is_right) in [(2, 700, true), (1, 700, false), (2, 699, false), (2, 701, false)] {
            let runs = [
                LineRun { direction: vec![1, 0], nearest, farthest },
                LineRun { direction: vec![0, 1], nearest: 1, farthest: 1 },
            ];
            assert_eq!(refutation(source, ShapeClaim::Runs(&runs)).is_none(), is_right, "{nearest}..{farthest}");
        }
    }

    #[test]
    fn a_step_that_is_sometimes_barred_is_caught() {
        let source =
            |guard: &str| format!("game g(a, b) {{ move -> g(a - 1, b)  move if {guard} -> g(a + 1, b - 2) }}");
        let steps = ShapeClaim::Steps(&[[-1, 0], [1, -2]]);
        assert_eq!(refutation(&source("b >= 2"), steps), None);
        assert!(refutation(&source("b >= 3"), steps).is_some());
        assert!(refutation(&source("a != 5_000"), steps).is_some());
    }

    #[test]
    fn a_state_that_does_not_shrink_is_caught() {
        for (target, shrinks) in [("s - {k}", true), ("if len(s) > 2 then s - {k} else s", false)] {
            let source = format!("game g(s: {{int}}) {{ move for k in s -> g({target}) }}");
            let found = with_game(&source, |evaluator, game| {
                audit_shrinking(evaluator, &Part::new(&game.signature, [Value::set((0..6).map(Value::Int))])?, 0)
            });
            assert_eq!(found, shrinks);
        }
    }
}
