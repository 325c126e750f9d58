//! All that a session has worked out, and how long that is kept.

use std::sync::Arc;

use hashbrown::HashSet;

use super::distance::Lengths;
use super::scalar_games::ScalarGames;
use super::screening::Screening;
use crate::base::{Budget, DefId, Diagnostic, ErrorKind, InstanceId, Limits, Metered, Tuning};
use crate::lang::ir::Program;
use crate::rules::{Evaluates, Evaluator};
use crate::solver::Solver;

/// A solver, and what the analyses of this folder remember beside its tables.
pub(crate) struct Analyst {
    pub solver: Solver,
    pub lengths: Lengths,
    pub screening: Screening,
    pub(super) scalar_games: ScalarGames,
    /// The instances that have proved too expensive to solve without their hints.
    pub(super) needing_hints: HashSet<InstanceId>,
}

impl Analyst {
    pub fn new() -> Analyst {
        Analyst::over(Evaluator::new(Arc::default(), Budget::unlimited(), Tuning::default()))
    }

    fn over(evaluator: Evaluator) -> Analyst {
        Analyst {
            solver: Solver::new(evaluator),
            lengths: Lengths::default(),
            screening: Screening::default(),
            scalar_games: ScalarGames::default(),
            needing_hints: HashSet::new(),
        }
    }

    /// The program, for a project to add its new definitions to.
    pub fn program_mut(&mut self) -> &mut Arc<Program> {
        &mut self.evaluator().program
    }

    /// Starts a command, with a fresh budget.
    pub fn begin_command(&mut self, limits: Limits, tuning: Tuning) {
        // Each table finds its journal when it is made, so none can go on to another cache.
        if self.budget().limits.cache.as_ref().map(Arc::as_ptr) != limits.cache.as_ref().map(Arc::as_ptr) {
            self.forget();
        }
        self.evaluator().budget = Budget::new(limits);
        self.evaluator().listed = Default::default();
        self.solver.begin_command();
        self.set_tuning(tuning);
    }

    /// Ends a command that has failed, and completes its `error`.
    pub fn fail_command(&mut self, error: Diagnostic) -> Diagnostic {
        let error = self.solver.with_whereabouts(error);
        // Tables that fill the memory would leave none for the next question.
        if error.kind() == ErrorKind::Limit && self.budget().memory_is_tight() {
            self.forget();
        }
        error
    }

    /// Drops all tables if one is of a definition that is no longer current, since others may hold its positions.
    pub fn drop_outdated(&mut self, is_current: impl Fn(DefId) -> bool) {
        let rules = &self.solver.rules;
        if !rules.instances.games().chain(rules.evaluator.memoized()).all(is_current) {
            self.forget();
        }
    }

    /// Tables are kept apart by hints and method. What is kept elsewhere would hide what the new tuning finds, and
    /// goes.
    pub(super) fn set_tuning(&mut self, tuning: Tuning) {
        if tuning != self.evaluator().tuning {
            self.evaluator().tuning = tuning;
            self.evaluator().forget_answers();
            self.lengths = Lengths::default();
            self.scalar_games = ScalarGames::default();
        }
    }

    /// Drops every table, all code and every remembered result.
    fn forget(&mut self) {
        let Evaluator { program, budget, tuning, .. } = self.evaluator();
        *self = Analyst::over(Evaluator::new(program.clone(), budget.clone(), *tuning));
        self.budget().platform().memory.release();
    }
}

impl Metered for Analyst {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        self.solver.budget()
    }
}

impl Evaluates for Analyst {
    #[inline(always)]
    fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.solver.rules.evaluator
    }
}
