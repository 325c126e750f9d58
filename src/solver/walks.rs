//! Runs the cut-off search for the solver, which it calls back for the options that are sums or of other games.
//!
//! Two walks take turns. The *plunge* goes as deep as play does, and is what solves a finite game. The *deepening* walk
//! looks for a short proof, in case the plunge is lost in a part of the game that is huge or has no end.

use super::cutoff::{
    Account, CutoffSearch, FREE_DEEPENING_TICKS, Known, Obstacle, Question, Slot, TICKS_PER_DEEPENING_TICK, Walk,
};
use super::values::{DEEP, Solver};
use super::{growth, whereabouts};
use crate::base::cache::Marks;
use crate::base::{Budget, Diagnostic, ErrorKind, Metered, Native, Result, SHORTEST_TURN_TICKS};
use crate::graph::{Component, Key, Successors};
use crate::solve::cutoff::{CompoundOption, Step};
use crate::theory::{Convention, GrundyValue, Outcome};

/// The first turn of a plunge, which is on one thread, is this long at least and at most.
const FIRST_TURN_TICKS: std::ops::RangeInclusive<u64> = 100_000..=8_000_000;
/// In the deepening walk, one option of another game gets one in so many of the ticks of a turn.
const OTHER_GAMES_PER_TURN: u64 = 8;
/// How many searches may wait on one another. Any further one is left to values.
const MOST_NESTED: usize = 16;

/// Finds who wins an option that a walk cannot follow, if that can be had.
pub(super) type OfOption = fn(&mut Solver, &CompoundOption) -> Result<Option<Outcome>>;

/// The answer by a plunge, with the deepening walk beside it. It is `None` once the plunge has met an obstacle.
#[inline]
pub(super) fn search(solver: &mut Solver, question: Question, of_option: OfOption) -> Result<Option<Outcome>> {
    if solver.cutoffs.obstacle(question).is_some() {
        return Ok(None);
    }
    with_account(solver, question, of_option, |run| run.by_turns())
}

/// The answer by one turn of the deepening walk, which so many `ticks` of other work have earned.
pub(super) fn deepen(
    solver: &mut Solver,
    question: Question,
    ticks: u64,
    of_option: OfOption,
) -> Result<Option<Outcome>> {
    with_account(solver, question, of_option, |run| run.deepen_after(ticks))
}

/// Does `work` with the account of the instance of a `question`, unless that is in use.
#[inline(always)]
fn with_account(
    solver: &mut Solver,
    question: Question,
    of_option: OfOption,
    work: impl FnOnce(&mut Run) -> Result<Option<Outcome>>,
) -> Result<Option<Outcome>> {
    if solver.cutoffs.nested == MOST_NESTED {
        return Ok(None);
    }
    if let Slot::Unused = solver.cutoffs.slot(question) {
        let search = CutoffSearch::new(question.root, question.convention, &mut solver.rules)?;
        let account =
            Account { search, obstacle: None, last_cost: 0, credit: FREE_DEEPENING_TICKS, has_answered: false };
        *solver.cutoffs.slot(question) = Slot::Idle(Box::new(account));
    }
    let Slot::Idle(mut account) = std::mem::replace(solver.cutoffs.slot(question), Slot::Waiting) else {
        return Ok(None);
    };
    solver.cutoffs.nested += 1;
    let found = work(&mut Run { solver, account: &mut account, question, of_option });
    solver.cutoffs.nested -= 1;
    account.has_answered |= matches!(found, Ok(Some(_)));
    *solver.cutoffs.slot(question) = Slot::Idle(account);
    found
}

/// The work on one question.
struct Run<'a> {
    solver: &'a mut Solver,
    account: &'a mut Account,
    question: Question,
    of_option: OfOption,
}

impl Metered for Run<'_> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        self.solver.budget()
    }
}

impl Run<'_> {
    #[inline(always)]
    fn by_turns(&mut self) -> Result<Option<Outcome>> {
        let started = self.budget().ticks();
        let mut ticks = (2 * self.account.last_cost).clamp(*FIRST_TURN_TICKS.start(), *FIRST_TURN_TICKS.end());
        let is_eager = self.solver.rules.evaluator.tuning.native == Native::Eager;
        let mut threads = if is_eager { self.budget().threads() } else { 1 };
        self.account.search.walker(Walk::Plunge { threads }).deepest = DEEP;
        // However the instance has fared, each question gets one look for a short proof.
        self.account.credit = self.account.credit.max(SHORTEST_TURN_TICKS);
        loop {
            match self.turn(ticks, |run| run.plunge(threads)) {
                Ok(Some(found)) => {
                    self.account.last_cost = self.budget().ticks() - started;
                    return Ok(found);
                }
                Ok(None) => {}
                Err(error) => return self.stop_plunge(error),
            }
            if let Some(outcome) = self.deepen_after(ticks)? {
                self.account.search.abandon_plunge();
                self.account.credit = self.account.credit.max(FREE_DEEPENING_TICKS);
                return Ok(Some(outcome));
            }
            ticks = ticks.saturating_mul(2);
            threads = self.budget().threads();
        }
    }

    /// Plunges on, until the question is answered or there is an obstacle.
    #[inline(always)]
    fn plunge(&mut self, threads: usize) -> Result<Option<Outcome>> {
        let walk = Walk::Plunge { threads };
        let obstacle = loop {
            match self.walk(walk)? {
                Step::Found(outcome) => return Ok(Some(outcome)),
                Step::Needs(_) if self.question.convention == Convention::Misere => break Obstacle::Sum,
                Step::Needs(option) => match (self.of_option)(self.solver, &option)? {
                    None => break Obstacle::Failure,
                    outcome => self.account.search.walker(walk).tell(outcome),
                },
                Step::Deep => {
                    let walker = self.account.search.walker(walk);
                    walker.deepest = walker.deepest.saturating_mul(4);
                    let root = self.question.root;
                    let last = Component { key: walker.path().next_back().unwrap_or(root.key), ..root };
                    if growth::runs_away(root, last, &mut self.solver.rules)? {
                        break Obstacle::Runaway;
                    }
                }
                Step::Cycle => break Obstacle::Cycle,
                Step::Sum => break Obstacle::Sum,
                Step::Undecided | Step::StoreIsFull => break Obstacle::Failure,
            }
        };
        self.retire(obstacle);
        Ok(None)
    }

    fn retire(&mut self, obstacle: Obstacle) {
        self.account.obstacle = Some(obstacle);
        let id = self.question.root.instance;
        if obstacle == Obstacle::Cycle {
            self.solver.rules.mark(id, Marks::PLAYED_CYCLE);
        }
        if obstacle == Obstacle::Runaway {
            self.solver.note_runaway(id);
        }
        self.account.search.abandon_plunge();
    }

    /// Ends a plunge that has met an `error`. If that is of a rule, or of a stack that has filled the memory, the other
    /// methods get their turn: they meet it again, or find a proof that does not.
    #[cold]
    fn stop_plunge(&mut self, error: Diagnostic) -> Result<Option<Outcome>> {
        if !error.is_stop() {
            self.retire(if growth::is_runaway(&error) { Obstacle::Runaway } else { Obstacle::Failure });
            return Ok(None);
        }
        let root = self.question.root;
        let walker = self.account.search.walker(Walk::Plunge { threads: 1 });
        let is_deep = walker.depth() > DEEP;
        let path = walker.path().skip(walker.depth().saturating_sub(3));
        let mut latest: Vec<Component> = path.map(|key| Component { key, ..root }).collect();
        if latest.is_empty() {
            latest.push(root);
        }
        if is_deep {
            self.account.search.abandon_plunge();
            self.budget().platform().memory.release();
            if error.kind() == ErrorKind::Limit && self.budget().check_limits().is_ok() {
                self.retire(Obstacle::Failure);
                return Ok(None);
            }
        }
        Err(whereabouts::at_components(error, root, &latest, self.account.search.len(), &self.solver.rules))
    }

    /// Gives the deepening walk the turn that so many `ticks` of other work have earned. It is never longer than that.
    fn deepen_after(&mut self, ticks: u64) -> Result<Option<Outcome>> {
        self.account.credit = self.account.credit.saturating_add(ticks / TICKS_PER_DEEPENING_TICK);
        let turn = self.account.credit.min(ticks);
        if turn < SHORTEST_TURN_TICKS {
            return Ok(None);
        }
        let started = self.budget().ticks();
        let found = self.turn(turn, |run| run.deepen(turn / OTHER_GAMES_PER_TURN)).map_err(|error| {
            let root = self.question.root;
            whereabouts::at_components(error, root, &[root], self.account.search.len(), &self.solver.rules)
        })?;
        self.account.credit = self.account.credit.saturating_sub(self.budget().ticks() - started);
        Ok(found.flatten())
    }

    /// Deepens on, until the question is answered or no proof is left to be found. An option that is a sum or of
    /// another game gets so many `ticks`.
    fn deepen(&mut self, ticks: u64) -> Result<Option<Outcome>> {
        loop {
            let option = match self.walk(Walk::Deepening)? {
                Step::Found(outcome) => return Ok(Some(outcome)),
                Step::Needs(option) => option,
                Step::Undecided | Step::StoreIsFull | Step::Deep | Step::Cycle | Step::Sum => return Ok(None),
            };
            let found = match self.question.convention {
                Convention::Normal => self.solver.if_within_reach(ticks, |solver| (self.of_option)(solver, &option)),
                Convention::Misere => Ok(None),
            };
            self.account.search.walker(Walk::Deepening).tell(found.as_ref().ok().copied().flatten().flatten());
            if let Err(error) = found
                && error.is_stop()
            {
                return Err(error);
            }
        }
    }

    /// Lets a `walk` go on, with the values that the solver has.
    #[inline(always)]
    fn walk(&mut self, walk: Walk) -> Result<Step> {
        let Question { root, convention } = self.question;
        let Solver { rules, tables, planner, .. } = &mut *self.solver;
        let method = planner.existing(root.instance).and_then(|plan| plan.for_values.as_ref());
        let by_method = method.and_then(|chosen| chosen.method.values_by_key());
        let by_value = |key: Key| {
            let value = tables.value(Component { key, ..root });
            value.or_else(|| by_method.as_ref()?(key).map(GrundyValue::Finite)).map(|value| value.outcome())
        };
        let known: Known = if convention == Convention::Normal { Some(&by_value) } else { None };
        self.account.search.walk(root.key, walk, known, rules)
    }
}
