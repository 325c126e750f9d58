//! Recognises rules whose options are runs along lines toward the origin, in up to four dimensions, and rules whose
//! moves are a few fixed steps.
//!
//! The bounds of a loop and the tests around a move are read as *constraints*: affine forms that must not be negative.
//! Each has to be a constant bound on the distance moved, or to follow from the target being legal.

use std::collections::HashMap;

use super::linear::{COORDINATES, COUNTER, Linear};
use super::loops::{LoopItems, loop_items};
use super::reading::{Obstacle, ShapeReading, StepCounter, metered};
use crate::base::{Budget, Result, Span};
use crate::lang::builtin::{Arith, Comparison, Op, Unary};
use crate::lang::ir::ranges::with_open_ranges;
use crate::lang::ir::{Emit, Expr, Head, Routine, VarId};
use crate::lang::value::Value;
use crate::theory::rule::LineRun;

/// With no longer run than this, a plain search that visits only what it needs is as good.
const SHORT_RUN: u64 = 16;
/// A fixed step changes each coordinate by less than this.
const LONG_STEP: i64 = 64;
const MOST_MOVES: usize = 64;
/// An expression may be the least or the greatest of up to this many affine forms.
const MOST_FORMS: usize = 16;

pub(crate) enum Geometry {
    Runs(Vec<LineRun>),
    /// Short steps in two dimensions, each of which lowers the sum of the coordinates.
    Steps(Vec<[i64; 2]>),
}

/// What makes up the options of `routine`, whose parameters are `nat`s.
pub(crate) fn geometry(routine: &Routine, budget: &Budget) -> Result<ShapeReading<Geometry>> {
    metered(budget, |steps| read_geometry(routine, steps))
}

fn read_geometry(routine: &Routine, steps: &mut StepCounter) -> Result<Geometry, Obstacle> {
    let coordinates = routine.params.iter().enumerate().map(|(index, param)| (param.id, Linear::variable(index)));
    let mut reader = LineReader {
        steps,
        dimensions: routine.params.len(),
        unknowns: coordinates.collect(),
        lets: HashMap::new(),
        constraints: vec![],
        in_loop: false,
        moves: vec![],
    };
    reader.flow(&with_open_ranges(&routine.body))?;

    let short_steps: Option<Vec<[i64; 2]>> = reader.moves.iter().map(MoveShape::short_step).collect();
    if let Some(steps) = short_steps
        && !steps.is_empty()
    {
        return Ok(Geometry::Steps(steps));
    }
    let runs: Vec<LineRun> = reader.moves.into_iter().map(|shape| shape.run).collect::<Result<_, _>>()?;
    if runs.iter().all(|run| run.farthest - run.nearest < SHORT_RUN) {
        return Err(Obstacle::few_moves());
    }
    Ok(Geometry::Runs(runs))
}

/// The two ways to read one move.
struct MoveShape {
    /// Its change to each coordinate, if that is always the same and is made wherever the target is legal.
    step: Option<Vec<i64>>,
    run: Result<LineRun, Obstacle>,
}

impl MoveShape {
    fn short_step(&self) -> Option<[i64; 2]> {
        let [down, right] = self.step.as_ref()?[..] else { return None };
        (down.abs() < LONG_STEP && right.abs() < LONG_STEP && down + right < 0).then_some([down, right])
    }
}

/// Which of some affine forms an expression is. A bound that is the least of several, as in `k <= min(a, b)`, comes to
/// one constraint for each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extremum {
    Least,
    Greatest,
}

impl Extremum {
    fn opposite(self) -> Extremum {
        match self {
            Extremum::Least => Extremum::Greatest,
            Extremum::Greatest => Extremum::Least,
        }
    }
}

/// The value of a `let` as the least of some forms, and as the greatest. Which one is needed depends on its use.
struct LetValue {
    least_of: Result<Vec<Linear>, Obstacle>,
    greatest_of: Result<Vec<Linear>, Obstacle>,
}

struct LineReader<'a, 'b> {
    steps: &'a mut StepCounter<'b>,
    dimensions: usize,
    /// The variables that are a coordinate, or the counter of a loop.
    unknowns: HashMap<VarId, Linear>,
    lets: HashMap<VarId, LetValue>,
    /// The constraints that hold at the place that is being read.
    constraints: Vec<Linear>,
    in_loop: bool,
    moves: Vec<MoveShape>,
}

impl LineReader<'_, '_> {
    /// Forms of which `expr` is this `extremum`.
    fn forms(&mut self, expr: &Expr, extremum: Extremum) -> Result<Vec<Linear>, Obstacle> {
        self.steps.step(&expr.span)?;
        let forms = match (&expr.head, &expr.args[..]) {
            (Head::Literal(Value::Int(value)), _) => Some(vec![Linear::constant((*value).into())]),
            (Head::Local(id), _) => match (self.lets.get(id), extremum) {
                (Some(value), Extremum::Least) => Some(value.least_of.clone()?),
                (Some(value), Extremum::Greatest) => Some(value.greatest_of.clone()?),
                (None, _) => self.unknowns.get(id).map(|&form| vec![form]),
            },
            (Head::Op(Op::Unary(Unary::Negate)), [operand]) => {
                Some(self.forms(operand, extremum.opposite())?.into_iter().map(|form| -form).collect())
            }
            (&Head::Op(Op::Arith(op)), [left, right]) => {
                let left = self.forms(left, extremum)?;
                let right = self.forms(right, if op == Arith::Subtract { extremum.opposite() } else { extremum })?;
                match (op, extremum, &left[..], &right[..]) {
                    (Arith::Min, Extremum::Least, ..) | (Arith::Max, Extremum::Greatest, ..) => {
                        Some([left, right].concat())
                    }
                    (Arith::Add | Arith::Subtract, ..) => {
                        left.iter().flat_map(|a| right.iter().map(move |&b| a.apply(op, b))).collect()
                    }
                    (_, _, &[left], &[right]) => left.apply(op, right).map(|form| vec![form]),
                    _ => None,
                }
            }
            _ => None,
        };
        match forms {
            Some(forms) if forms.len() <= MOST_FORMS => Ok(forms),
            _ => Err(Obstacle::at(&expr.span, "is not linear in the state")),
        }
    }

    /// Notes that each of the `lesser` is at most each of the `greater` plus `slack`.
    fn constrain(&mut self, lesser: &[Linear], greater: &[Linear], slack: i128) {
        for &lesser in lesser {
            for &greater in greater {
                self.constraints.push((greater - lesser).plus(slack));
            }
        }
    }

    /// Notes that `test` holds.
    fn assume(&mut self, test: &Expr) -> Result<(), Obstacle> {
        let (lesser, greater, slack) = match (&test.head, &test.args[..]) {
            // This is `first and second`.
            (Head::If, [first, second, otherwise]) if otherwise.as_int() == Some(0) => {
                self.assume(first)?;
                return self.assume(second);
            }
            (Head::Op(Op::Compare(Comparison::Less)), [left, right]) => (left, right, -1),
            (Head::Op(Op::Compare(Comparison::LessOrEqual)), [left, right]) => (left, right, 0),
            (Head::Op(Op::Compare(Comparison::Greater)), [left, right]) => (right, left, -1),
            (Head::Op(Op::Compare(Comparison::GreaterOrEqual)), [left, right]) => (right, left, 0),
            _ => return Err(Obstacle::at(&test.span, "leaves gaps in a run of moves")),
        };
        let lesser = self.forms(lesser, Extremum::Greatest)?;
        let greater = self.forms(greater, Extremum::Least)?;
        self.constrain(&lesser, &greater, slack);
        Ok(())
    }

    fn flow(&mut self, flow: &Expr) -> Result<(), Obstacle> {
        self.steps.step(&flow.span)?;
        let outer_constraints = self.constraints.len();
        match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => flows.iter().try_for_each(|flow| self.flow(flow))?,
            (Head::Let(var) | Head::Defer(var), [value, body]) => {
                let least_of = self.forms(value, Extremum::Least);
                let greatest_of = self.forms(value, Extremum::Greatest);
                // What is computed and never used could still fail, so it has to be understood too.
                if let (Err(_), Err(obstacle)) = (&least_of, &greatest_of) {
                    return Err(obstacle.clone());
                }
                self.lets.insert(var.id, LetValue { least_of, greatest_of });
                self.flow(body)?;
            }
            (Head::If, [test, then, otherwise]) if otherwise.is_nothing() => {
                self.assume(test)?;
                self.flow(then)?;
            }
            (Head::For(var), [_, body]) => match loop_items(flow, var)? {
                LoopItems::Fused(inner) => self.flow(&inner)?,
                LoopItems::Interval { low, high } if !self.in_loop => {
                    let counter = Linear::variable(COUNTER);
                    let lows = self.forms(low.expr, Extremum::Greatest)?;
                    let highs = self.forms(high.expr, Extremum::Least)?;
                    self.constrain(&lows, &[counter], -low.offset);
                    self.constrain(&[counter], &highs, high.offset);
                    self.unknowns.insert(var.id, counter);
                    self.in_loop = true;
                    self.flow(body)?;
                    self.in_loop = false;
                }
                LoopItems::Interval { .. } | LoopItems::Literals(_) => {
                    return Err(Obstacle::at(&flow.span, "is not one run of moves"));
                }
            },
            (Head::Emit(Emit::Move), args) if args.len() == self.dimensions && self.moves.len() < MOST_MOVES => {
                self.add_move(args, &flow.span)?;
            }
            _ => return Err(Obstacle::at(&flow.span, "is not a move along a line")),
        }
        self.constraints.truncate(outer_constraints);
        Ok(())
    }

    /// Reads the move to the state `args`.
    fn add_move(&mut self, args: &[Expr], span: &Span) -> Result<(), Obstacle> {
        let no_run = || Obstacle::at(span, "is not an unbroken run along a line toward the origin");
        let mut changes = Vec::new();
        for (axis, arg) in args.iter().enumerate() {
            let [target] = self.forms(arg, Extremum::Least)?[..] else {
                self.moves.push(MoveShape { step: None, run: Err(no_run()) });
                return Ok(());
            };
            changes.push(target - Linear::variable(axis));
        }
        self.moves.push(MoveShape { step: self.as_step(&changes), run: self.as_run(&changes).ok_or_else(no_run) });
        Ok(())
    }

    /// Reads a move with these `changes` to the coordinates as a fixed step.
    fn as_step(&self, changes: &[Linear]) -> Option<Vec<i64>> {
        if self.in_loop {
            return None;
        }
        let step: Vec<i128> = changes.iter().map(|change| change.as_constant()).collect::<Option<_>>()?;
        // The least state with a legal target is the worst case for a form with no negative term.
        let at_least_state = |form: &Linear| {
            form.constant + step.iter().zip(form.terms).map(|(&change, term)| (-change).max(0) * term).sum::<i128>()
        };
        let is_implied = |form: &Linear| form.terms.iter().all(|&term| term >= 0) && at_least_state(form) >= 0;
        self.constraints.iter().all(is_implied).then(|| step.iter().map(|&change| change as i64).collect())
    }

    /// Reads a move with these `changes` as the run to `state - k × direction`, for a range of distances `k`.
    fn as_run(&self, changes: &[Linear]) -> Option<LineRun> {
        let drops: Vec<Linear> = changes.iter().map(|&change| -change).collect();
        let first_drop = *drops.iter().find(|&&drop| drop != Linear::ZERO)?;
        match first_drop.terms[COUNTER] {
            // A single step is a run that has only the distance 1.
            0 if !self.in_loop => {
                let direction = drops.iter().map(|drop| u64::try_from(drop.as_constant()?).ok());
                constrained_run(direction.collect::<Option<_>>()?, 1, 1, self.constraints.iter().copied())
            }
            // Every coordinate that changes must drop by the same amount, which is then the distance.
            slope @ (1 | -1) if drops.iter().all(|&drop| drop == first_drop || drop == Linear::ZERO) => {
                let direction = drops.iter().map(|&drop| u64::from(drop == first_drop)).collect();
                let counter = (Linear::variable(DISTANCE) - first_drop.without(COUNTER)).times(slope);
                let constraints = self.constraints.iter().map(|constraint| constraint.with(COUNTER, counter));
                constrained_run(direction, 0, i64::MAX.into(), constraints)
            }
            _ => None,
        }
    }
}

/// Once the counter is written in terms of the distance of a move, the distance takes its place among the terms.
const DISTANCE: usize = COUNTER;

/// The run in this `direction`, over those distances from `nearest` to `farthest` that the `constraints` allow. Returns
/// `None` if they allow no move or one of distance 0, or if what they allow depends on more than the edge of the board.
fn constrained_run(
    direction: Vec<u64>,
    mut nearest: i128,
    mut farthest: i128,
    constraints: impl Iterator<Item = Linear>,
) -> Option<LineRun> {
    let mut others = Vec::new();
    for constraint in constraints {
        let slope = constraint.terms[DISTANCE];
        match constraint.without(DISTANCE).as_constant() {
            Some(constant) if slope > 0 => nearest = nearest.max(-constant.div_euclid(slope)),
            Some(constant) if slope < 0 => farthest = farthest.min(constant.div_euclid(-slope)),
            _ => others.push(constraint),
        }
    }
    // With the state written as the target plus the distance, a form must be natural whenever the target is.
    let is_implied = |form: &Linear| {
        let through_state: i128 = direction.iter().zip(form.terms).map(|(&step, term)| i128::from(step) * term).sum();
        let slope = form.terms[DISTANCE] + through_state;
        form.terms[..COORDINATES].iter().all(|&term| term >= 0) && slope >= 0 && form.constant + slope * nearest >= 0
    };
    if nearest < 1 || nearest > farthest || !others.iter().all(is_implied) {
        return None;
    }
    Some(LineRun { direction, nearest: nearest as u64, farthest: farthest as u64 })
}
