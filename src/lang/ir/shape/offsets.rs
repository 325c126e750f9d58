//! Recognises *invariant* games: those in which a move subtracts an *offset* from a few `nat`s, and the same offsets
//! serve in every state that is large enough for them (Duchêne and Rigo, 2010). Wythoff's game is one.
//!
//! The text of the rule shows that an offset which one state may use, every greater state may use too. The reading is a
//! routine that lists the offsets of the corner of a box, and tells for each whether the least state that could use it
//! does. If so, the list holds for the whole box. Endings and `require`s are left to a second routine.

use std::collections::HashMap;

use super::linear::COORDINATES;
use super::loops::{LoopItems, loop_items};
use super::reading::{Obstacle, ShapeReading, StepCounter, metered};
use super::trend::Dependence;
use crate::base::{Budget, Result, Span};
use crate::lang::builtin::{Arith, Comparison, ListOp, NumberOp, Op};
use crate::lang::ir::simplify::{Oracle, Order, simplify};
use crate::lang::ir::{Expr, Game, Head, Routine, Var, VarId};
use crate::lang::value::{Type, Value};
use crate::theory::Outcome;

/// Two routines of numbers.
pub(crate) struct OffsetReading {
    /// For a state, each offset that it may use: its coordinates, and then 1 if every state may that is large enough.
    pub offsets: Routine,
    /// For the states from one up to a last coordinate, those that are over or illegal: twice that coordinate, and 1
    /// more if the state is lost. `None` if there can be none.
    pub exceptions: Option<Routine>,
}

/// Reads `game`, whose state is a few `nat`s, with these `fixed` arguments.
pub(crate) fn offsets(
    game: &Game,
    fixed: &[Value],
    oracle: &mut dyn Oracle,
    budget: &Budget,
) -> Result<ShapeReading<OffsetReading>> {
    let span = &game.span;
    let state: Vec<Var> = game.state_of(&game.params).cloned().collect();
    let mut specialised =
        |body: Expr| simplify(&game.with_lets(body), game.fixed_of(&game.params).zip(fixed), Order::AsWritten, oracle);
    let targets = specialised(
        Expr::each(game.flows(None).cloned().collect(), span).map_leaves(&mut |leaf| leaf.args[1].clone().yielded()),
    );
    let has_exceptions = !game.endings.is_empty() || !game.requires_nothing_of_state();
    let exceptions = has_exceptions.then(|| exceptions_in_row(&state, specialised(exception(game, &state))));

    metered(budget, |steps| {
        if let Some(ending) = game.endings.iter().find(|ending| ending.outcome == Outcome::Draw) {
            return Err(Obstacle::at(&ending.condition.span, "makes a draw"));
        }
        let dependent = state.iter().enumerate().map(|(axis, var)| (var.id, Dependence::on(axis))).collect();
        let body = OffsetReader { steps, game, state: &state, dependent, path: vec![] }.flow(&targets)?;
        Ok(OffsetReading { offsets: Routine { params: state.clone(), body }, exceptions })
    })
}

/// The flow that emits the number of a `state` of `game`, if that is over or illegal.
fn exception(game: &Game, state: &[Var]) -> Expr {
    let span = &game.span;
    let number = |is_lost: bool| {
        let last = state[state.len() - 1].read(span);
        Expr::numbers([last.clone().plus(last).plus(Expr::int(is_lost.into(), span))], span)
    };
    let ended = game.endings.iter().rfold(Expr::each(vec![], span), |rest, ending| {
        ending.condition.clone().choose(number(ending.outcome == Outcome::Lose), rest)
    });
    game.requirements.iter().rfold(ended, |rest, required| required.condition.clone().choose(rest, number(false)))
}

/// The routine that runs `flow` for each `state` of a row.
fn exceptions_in_row(state: &[Var], flow: Expr) -> Routine {
    let span = flow.span.clone();
    let mut params = state.to_vec();
    let along = params.remove(state.len() - 1);
    let [first, last] = [Var::new("", Type::Int), Var::new("", Type::Int)];
    let body = Expr::for_each(along, Expr::range(first.read(&span), last.read(&span)), flow);
    params.extend([first, last]);
    Routine { params, body }
}

/// A step on the way to a move that depends on the state.
enum PathStep {
    Let(Var, Expr),
    Test(Expr),
    /// The counter of a loop that keeps its distance from this coordinate.
    Anchored(Var, usize),
}

struct OffsetReader<'a, 'b> {
    steps: &'a mut StepCounter<'b>,
    game: &'a Game,
    state: &'a [Var],
    dependent: HashMap<VarId, Dependence>,
    path: Vec<PathStep>,
}

fn varies(span: &Span) -> Obstacle {
    Obstacle::at(span, "does not allow the same moves from every state")
}

impl OffsetReader<'_, '_> {
    fn dependence(&mut self, expr: &Expr) -> Dependence {
        Dependence::of(expr, &mut self.dependent)
    }

    /// Reads `flow` with some more `steps` on its path. Each test among them must hold of greater states too.
    fn under(&mut self, steps: Vec<PathStep>, flow: &Expr) -> Result<Expr, Obstacle> {
        for step in &steps {
            if let PathStep::Test(test) = step
                && !self.dependence(test).never_falls()
            {
                return Err(varies(&test.span));
            }
        }
        let height = self.path.len();
        self.path.extend(steps);
        let read = self.flow(flow);
        self.path.truncate(height);
        read
    }

    fn flow(&mut self, flow: &Expr) -> Result<Expr, Obstacle> {
        self.steps.step(&flow.span)?;
        let inner = match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => {
                return Ok(flow.with_args(flows.iter().map(|flow| self.flow(flow)).collect::<Result<_, _>>()?));
            }
            (Head::Yield, [target]) => return self.target(target),
            (Head::Let(var) | Head::Defer(var), [value, body]) => {
                let dependence = self.dependence(value);
                self.dependent.insert(var.id, dependence);
                let steps = if dependence.is_none() { vec![] } else { vec![PathStep::Let(var.clone(), value.clone())] };
                vec![self.under(steps, body)?]
            }
            (Head::If, [test, then, otherwise]) if self.dependence(test).is_none() => {
                vec![self.flow(then)?, self.flow(otherwise)?]
            }
            (Head::If, [test, then, otherwise]) if otherwise.is_nothing() => {
                vec![self.under(vec![PathStep::Test(test.clone())], then)?, otherwise.clone()]
            }
            (Head::For(var), [collection, body]) => match loop_items(flow, var) {
                _ if self.dependence(collection).is_none() => vec![self.flow(body)?],
                Ok(LoopItems::Fused(inner)) => return self.flow(&inner),
                Ok(LoopItems::Interval { low, high }) => {
                    let ends = [low, high].map(|end| end.item());
                    vec![self.interval(var, &ends, body)?]
                }
                Ok(LoopItems::Literals(_)) | Err(_) => {
                    let test = self.prefix_test(var, collection).ok_or_else(|| varies(&collection.span))?;
                    vec![self.under(vec![PathStep::Test(test)], body)?]
                }
            },
            _ => return Err(varies(&flow.span)),
        };
        Ok(flow.with_args([vec![flow.args[0].clone()], inner].concat()))
    }

    /// Reads the `body` of a loop between two `ends`. Its counter is an amount, or else a coordinate of the target.
    fn interval(&mut self, counter: &Var, [first, last]: &[Expr; 2], body: &Expr) -> Result<Expr, Obstacle> {
        let tests = || {
            let from = counter.read(&first.span).compare(Comparison::GreaterOrEqual, first.clone());
            [from, counter.read(&last.span).compare(Comparison::LessOrEqual, last.clone())].map(PathStep::Test)
        };
        self.dependent.remove(&counter.id);
        let as_amount = self.under(tests().into(), body);
        for axis in (0..self.state.len().min(COORDINATES)).filter(|_| as_amount.is_err()) {
            self.dependent.insert(counter.id, Dependence::on(axis));
            if let Ok(read) =
                self.under([PathStep::Anchored(counter.clone(), axis)].into_iter().chain(tests()).collect(), body)
            {
                return Ok(read);
            }
        }
        as_amount
    }

    /// If `collection` is the start of one rising sequence, the test of whether an `item` of that sequence is in it.
    fn prefix_test(&mut self, item: &Var, collection: &Expr) -> Option<Expr> {
        let (comparison, end) = match (&collection.head, &collection.args[..]) {
            (Head::Op(Op::Number(NumberOp::Primes)), [end]) => (Comparison::LessOrEqual, end),
            (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
                if step.as_int() > Some(0) && self.dependence(start).is_none() =>
            {
                (if inclusive { Comparison::LessOrEqual } else { Comparison::Less }, end)
            }
            _ => return None,
        };
        Some(item.read(&collection.span).compare(comparison, end.clone()))
    }

    /// The flow that emits the offset of the move to `target`.
    fn target(&mut self, target: &Expr) -> Result<Expr, Obstacle> {
        let span = &target.span;
        if let Head::If | Head::Let(_) = target.head {
            let branches = target.args[1..].iter().map(|branch| branch.clone().yielded());
            return self.flow(&Expr::flow(
                target.head.clone(),
                [target.args[0].clone()].into_iter().chain(branches).collect(),
                span,
            ));
        }
        let args = self.game.own_args(target).ok_or_else(|| Obstacle::at(span, "is not one position of this game"))?;
        let coordinates: Vec<Expr> = self.game.state_of(args).cloned().collect();
        if coordinates.iter().enumerate().any(|(axis, arg)| self.dependence(arg) != Dependence::on(axis)) {
            return Err(Obstacle::at(span, "does not subtract from each parameter"));
        }
        let is_natural = |var: &Var| var.read(span).compare(Comparison::GreaterOrEqual, Expr::int(0, span));
        let are_natural = |vars: &[Var]| vars.iter().map(is_natural).fold(Expr::bool(true, span), Expr::and);
        Ok(Expr::bind_all(coordinates, |target| {
            let offset = self.state.iter().zip(target).map(|(from, to)| from.read(span).minus(to.read(span)));
            are_natural(target).guard(Expr::bind_all(offset.collect(), |offset| {
                let natural = |var: &Var| Expr::arith(Arith::Max, var.read(span), Expr::int(0, span), span);
                let holds = are_natural(offset).and(self.holds_at_least_state(offset, target, span));
                Expr::numbers(offset.iter().map(natural).chain([holds]), span)
            }))
        }))
    }

    /// The test of whether the path leads to a move also from the state `offset`, which is this one less the `target`.
    fn holds_at_least_state(&self, offset: &[Var], target: &[Var], span: &Span) -> Expr {
        let mut moved_counters = Vec::new();
        let mut test = Expr::bool(true, span);
        for step in self.path.iter().rev() {
            test = match step {
                PathStep::Let(var, value) => Expr::bind(var.clone(), value.clone(), test),
                PathStep::Test(own) => own.clone().and(test),
                PathStep::Anchored(counter, axis) => {
                    let moved = Var::new("", Type::Int);
                    let bound = Expr::bind(counter.clone(), moved.read(span), test);
                    moved_counters.push((moved, counter.read(span).minus(target[*axis].read(span))));
                    bound
                }
            };
        }
        moved_counters
            .into_iter()
            .fold(test.instantiate(self.state, offset), |test, (var, value)| Expr::bind(var, value, test))
    }
}
