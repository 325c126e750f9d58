//! Recognises rules whose options are runs along lines toward the origin, in up to four dimensions.
//!
//! The bounds of a loop and the tests around a move are read as affine forms that must not be negative. Each has to
//! be a constant bound on the distance moved, or to follow from the target being legal.

use std::collections::HashMap;

use super::linear::{COORDINATES, COUNTER, Linear};
use super::{Meter, Obstacle, Reading, Walk, metered, walk, with_open_ranges};

use crate::base::Budget;
use crate::lang::builtin::{Arith, Comparison, Op, Unary};
use crate::lang::ir::{Emit, Expr, Head, Routine, VarId};
use crate::lang::value::Value;
use crate::theory::rule::Run;

/// With no longer run than this, a plain search that visits only what it needs is as good.
const SHORT_RUN: usize = 16;
const MOST_RUNS: usize = 64;

/// The value of a variable as the least of some forms, and as the greatest. Which one is needed depends on its use.
struct Extremes {
    least_of: Result<Vec<Linear>, Obstacle>,
    greatest_of: Result<Vec<Linear>, Obstacle>,
}

struct Reader<'a, 'b> {
    meter: &'a mut Meter<'b>,
    dimensions: usize,
    values: HashMap<VarId, Extremes>,
    known: HashMap<VarId, Linear>,
    constraints: Vec<Linear>,
    in_loop: bool,
    runs: Vec<Run>,
    /// For each move, its step if that is always the same and is taken wherever the target is legal.
    steps: Vec<Option<Vec<i64>>>,
    /// What is wrong with the first move that is no run.
    obstacle: Option<Obstacle>,
}

impl Reader<'_, '_> {
    /// Forms whose least (or with `Arith::Max`, greatest) is `expr`.
    fn bounds(&mut self, expr: &Expr, extreme: Arith) -> Result<Vec<Linear>, Obstacle> {
        self.meter.step(&expr.span)?;
        let opposite = if extreme == Arith::Min { Arith::Max } else { Arith::Min };
        let forms = match (&expr.head, &expr.args[..]) {
            (Head::Literal(Value::Int(value)), _) => Some(vec![Linear::constant((*value).into())]),
            (Head::Local(id), _) => match self.values.get(id) {
                Some(value) if extreme == Arith::Min => Some(value.least_of.clone()?),
                Some(value) => Some(value.greatest_of.clone()?),
                None => self.known.get(id).map(|form| vec![*form]),
            },
            (Head::Op(Op::Unary(Unary::Negate)), [operand]) => {
                Some(self.bounds(operand, opposite)?.into_iter().map(|form| -form).collect())
            }
            (&Head::Op(Op::Arith(op)), [left, right]) => {
                let (left, right) = (
                    self.bounds(left, extreme)?,
                    self.bounds(right, if op == Arith::Subtract { opposite } else { extreme })?,
                );
                let pairs = left.iter().flat_map(|a| right.iter().map(move |b| a.apply(op, *b)));
                match op {
                    _ if op == extreme => Some([left, right].concat()),
                    Arith::Add | Arith::Subtract => pairs.collect(),
                    _ => pairs.collect::<Option<Vec<_>>>().filter(|forms| forms.len() == 1),
                }
            }
            _ => None,
        };
        forms.filter(|forms| forms.len() <= 16).ok_or_else(|| Obstacle::at(&expr.span, "is not linear in the state"))
    }

    /// Notes that `greater + slack >= lesser`.
    fn order(&mut self, lesser: &[Linear], greater: &[Linear], slack: i128) {
        self.constraints.extend(
            lesser.iter().flat_map(|&lesser| greater.iter().map(move |&greater| (greater - lesser).plus(slack))),
        );
    }

    /// Notes that `test` holds.
    fn assume(&mut self, test: &Expr) -> Result<(), Obstacle> {
        let (lesser, greater, slack) = match (&test.head, &test.args[..]) {
            (Head::If, [first, second, otherwise]) if otherwise.as_int() == Some(0) => {
                return self.assume(first).and_then(|()| self.assume(second));
            }
            (Head::Op(Op::Compare(Comparison::Less)), [left, right]) => (left, right, -1),
            (Head::Op(Op::Compare(Comparison::LessOrEqual)), [left, right]) => (left, right, 0),
            (Head::Op(Op::Compare(Comparison::Greater)), [left, right]) => (right, left, -1),
            (Head::Op(Op::Compare(Comparison::GreaterOrEqual)), [left, right]) => (right, left, 0),
            _ => return Err(Obstacle::at(&test.span, "leaves gaps in a run of moves")),
        };
        let (lesser, greater) = (self.bounds(lesser, Arith::Max)?, self.bounds(greater, Arith::Min)?);
        self.order(&lesser, &greater, slack);
        Ok(())
    }

    fn flow(&mut self, flow: &Expr) -> Result<(), Obstacle> {
        self.meter.step(&flow.span)?;
        let (outer, in_loop) = (self.constraints.len(), self.in_loop);
        match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => flows.iter().try_for_each(|flow| self.flow(flow))?,
            (Head::Let(var) | Head::Defer(var), [value, body]) => {
                let value =
                    Extremes { least_of: self.bounds(value, Arith::Min), greatest_of: self.bounds(value, Arith::Max) };
                // What is computed and never used could still fail, so it has to be understood too.
                if let (Err(_), Err(obstacle)) = (&value.least_of, &value.greatest_of) {
                    return Err(obstacle.clone());
                }
                self.values.insert(var.id, value);
                self.flow(body)?;
            }
            (Head::If, [test, then, otherwise])
                if matches!(otherwise.head, Head::Each) && otherwise.args.is_empty() =>
            {
                self.assume(test)?;
                self.flow(then)?;
            }
            (Head::For(var), [_, body]) => match walk(flow, var)? {
                Walk::Fused(inner) => self.flow(&inner)?,
                Walk::Interval([(low, above), (high, below)]) if !in_loop => {
                    let (counter, low, high) =
                        ([Linear::variable(COUNTER)], self.bounds(low, Arith::Max)?, self.bounds(high, Arith::Min)?);
                    self.order(&low, &counter, -above);
                    self.order(&counter, &high, below);
                    self.known.insert(var.id, counter[0]);
                    self.in_loop = true;
                    self.flow(body)?;
                }
                _ => return Err(Obstacle::at(&flow.span, "is not one run of moves")),
            },
            (Head::Emit(Emit::Move), args) if args.len() == self.dimensions && self.steps.len() < MOST_RUNS => {
                let exact = |arg| {
                    self.bounds(arg, Arith::Min).map(|forms| if let [only] = forms[..] { Some(only) } else { None })
                };
                let target: Option<Vec<Linear>> = args.iter().map(exact).collect::<Result<_, _>>()?;
                self.steps.push(target.as_ref().and_then(|target| self.step(target)));
                match target.and_then(|target| self.run(&target)) {
                    Some(run) => self.runs.push(run),
                    None => {
                        self.obstacle = self.obstacle.take().or_else(|| {
                            Some(Obstacle::at(&flow.span, "is not an unbroken run along a line toward the origin"))
                        })
                    }
                }
            }
            _ => return Err(Obstacle::at(&flow.span, "is not a move along a line")),
        }
        self.constraints.truncate(outer);
        self.in_loop = in_loop;
        Ok(())
    }

    fn step(&self, target: &[Linear]) -> Option<Vec<i64>> {
        let step: Vec<i128> = target
            .iter()
            .enumerate()
            .map(|(index, &to)| (to - Linear::variable(index)).as_constant())
            .collect::<Option<_>>()?;
        // The least legal state is the worst case for a form with no negative term.
        let least = |form: &Linear| {
            form.constant + step.iter().zip(form.terms).map(|(&step, term)| (-step).max(0) * term).sum::<i128>()
        };
        let follows = |form: &Linear| form.terms.iter().all(|&term| term >= 0) && least(form) >= 0;
        (!self.in_loop && self.constraints.iter().all(follows)).then(|| step.iter().map(|&step| step as i64).collect())
    }

    fn run(&self, target: &[Linear]) -> Option<Run> {
        let moved: Vec<Linear> = target.iter().enumerate().map(|(index, &to)| Linear::variable(index) - to).collect();
        let lead = *moved.iter().find(|form| **form != Linear::default())?;
        // From here on the counter's place holds the distance `k`.
        let (direction, counter, mut nearest, mut farthest): (Option<Vec<usize>>, _, _, _) = match lead.terms[COUNTER] {
            0 if !self.in_loop => {
                (moved.iter().map(|form| form.as_constant()?.try_into().ok()).collect(), Linear::default(), 1, 1)
            }
            slope @ (1 | -1) => {
                let direction = moved
                    .iter()
                    .map(|&form| (form == lead || form == Linear::default()).then_some(usize::from(form == lead)));
                (
                    direction.collect(),
                    (Linear::variable(COUNTER) - lead.with(COUNTER, Linear::default())).times(slope),
                    0,
                    i128::from(i64::MAX),
                )
            }
            _ => return None,
        };
        let (direction, mut others) = (direction?, Vec::new());
        for constraint in self.constraints.iter().map(|constraint| constraint.with(COUNTER, counter)) {
            match (constraint.with(COUNTER, Linear::default()).as_constant(), constraint.terms[COUNTER]) {
                (Some(constant), slope) if slope > 0 => nearest = nearest.max(-constant.div_euclid(slope)),
                (Some(constant), slope) if slope < 0 => farthest = farthest.min(constant.div_euclid(-slope)),
                _ => others.push(constraint),
            }
        }
        // With the state written as the target plus the distance, a form must be natural whenever the target is.
        let follows = |form: &Linear| {
            let slope = form.terms[COUNTER]
                + direction.iter().zip(form.terms).map(|(&step, term)| step as i128 * term).sum::<i128>();
            form.terms[..COORDINATES].iter().all(|&term| term >= 0)
                && slope >= 0
                && form.constant + slope * nearest >= 0
        };
        (nearest >= 1 && nearest <= farthest && others.iter().all(follows)).then_some(Run {
            direction,
            nearest: nearest as usize,
            farthest: farthest as usize,
        })
    }
}

pub(crate) enum Geometry {
    Runs(Vec<Run>),
    /// Short steps in two dimensions, each of which lowers the sum of the coordinates.
    Steps(Vec<[i64; 2]>),
}

/// What makes up the options of `routine`, whose parameters are `nat`s.
pub(crate) fn geometry(routine: &Routine, budget: &Budget) -> crate::base::Result<Reading<Geometry>> {
    metered(budget, |meter| read_geometry(routine, meter))
}

fn read_geometry(routine: &Routine, meter: &mut Meter) -> Result<Geometry, Obstacle> {
    let known = routine.params.iter().enumerate().map(|(index, param)| (param.id, Linear::variable(index))).collect();

    let mut reader = Reader {
        meter,
        dimensions: routine.params.len(),
        values: HashMap::new(),
        known,
        constraints: vec![],
        in_loop: false,
        runs: vec![],
        steps: vec![],
        obstacle: None,
    };
    reader.flow(&with_open_ranges(&routine.body))?;
    let is_short = |step: &[i64; 2]| step.iter().all(|part| part.abs() < 64) && step[0] + step[1] < 0;
    let steps =
        reader.steps.into_iter().map(|step| step?.try_into().ok().filter(is_short)).collect::<Option<Vec<[i64; 2]>>>();
    match (steps.filter(|steps| !steps.is_empty()), reader.obstacle) {
        (Some(steps), _) => Ok(Geometry::Steps(steps)),
        (None, Some(obstacle)) => Err(obstacle),
        _ if reader.runs.iter().any(|run| run.farthest - run.nearest >= SHORT_RUN) => Ok(Geometry::Runs(reader.runs)),
        _ => Err(Obstacle::few_moves()),
    }
}
