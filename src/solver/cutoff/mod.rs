//! The cut-off searches of all instances, and how each has fared. The `walks` run them.

mod search;

use crate::base::{InstanceId, SHORTEST_TURN_TICKS};
use crate::graph::Component;
use crate::solve::cutoff::ProofRank;
use crate::theory::{Convention, Outcome};
pub(super) use search::{CutoffSearch, Known, Walk};

/// The deepening walk of an instance may work for this long, and beyond that for one in so many of the other ticks.
pub(super) const FREE_DEEPENING_TICKS: u64 = 1_000_000;
pub(super) const TICKS_PER_DEEPENING_TICK: u64 = 32;

/// Who wins a component under a convention.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub root: Component,
    pub convention: Convention,
}

impl Question {
    pub fn normal(root: Component) -> Question {
        Question { root, convention: Convention::Normal }
    }
}

/// Why the plunge has left an instance to other methods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    Cycle,
    Runaway,
    Sum,
    /// A rule has failed, an option of another game has no winner to be had, or the memory is full.
    Failure,
}

/// One instance's search, and how its walks have fared.
pub(super) struct Account {
    pub search: CutoffSearch,
    pub obstacle: Option<Obstacle>,
    /// What the last plunge that has answered has cost.
    pub last_cost: u64,
    /// How many more ticks the deepening walk may take.
    pub credit: u64,
    pub has_answered: bool,
}

#[derive(Default)]
pub(super) enum Slot {
    #[default]
    Unused,
    Idle(Box<Account>),
    /// Its search waits for the winner of an option.
    Waiting,
}

/// What the searches of one instance hold and have done, for `stats` and `explain`.
#[derive(Default)]
pub(super) struct Summary {
    pub positions: usize,
    pub bytes: usize,
    pub threads: usize,
    pub has_answered: bool,
}

/// The cut-off searches of all instances.
#[derive(Default)]
pub(super) struct Cutoffs {
    /// By instance, and then by convention.
    slots: Vec<[Slot; 2]>,
    /// How many searches wait on one another.
    pub nested: usize,
}

impl Cutoffs {
    #[inline(always)]
    fn account(&self, instance: InstanceId, convention: Convention) -> Option<&Account> {
        let Slot::Idle(account) = &self.slots.get(instance.index())?[convention as usize] else { return None };
        Some(account)
    }

    fn accounts(&self, instance: InstanceId) -> impl Iterator<Item = &Account> {
        [Convention::Normal, Convention::Misere]
            .into_iter()
            .filter_map(move |convention| self.account(instance, convention))
    }

    #[inline(always)]
    pub fn slot(&mut self, Question { root, convention }: Question) -> &mut Slot {
        if self.slots.len() <= root.instance.index() {
            self.slots.resize_with(root.instance.index() + 1, Default::default);
        }
        &mut self.slots[root.instance.index()][convention as usize]
    }

    /// Whether a plunge of the `instance` has met this `obstacle`.
    pub fn has_met(&self, instance: InstanceId, obstacle: Obstacle) -> bool {
        self.accounts(instance).any(|account| account.obstacle == Some(obstacle))
    }

    /// The answer to a question, if that takes no work.
    #[inline(always)]
    pub fn known(&self, Question { root, convention }: Question) -> Option<Outcome> {
        self.account(root.instance, convention)?.search.outcome(root.key)
    }

    /// The rank of a position that has been proved lost here.
    pub fn rank(&self, Question { root, convention }: Question) -> Option<ProofRank> {
        self.account(root.instance, convention)?.search.rank(root.key)
    }

    pub fn obstacle(&self, Question { root, convention }: Question) -> Option<Obstacle> {
        self.account(root.instance, convention)?.obstacle
    }

    pub fn summary(&self, instance: InstanceId) -> Summary {
        let mut summary = Summary::default();
        for Account { search, has_answered, .. } in self.accounts(instance) {
            summary.positions += search.len();
            summary.bytes += search.bytes_held();
            summary.threads = summary.threads.max(search.most_threads);
            summary.has_answered |= has_answered;
        }
        summary
    }

    /// Whether the deepening walk would get a turn, were it offered one after so many `ticks` of other work.
    pub fn would_deepen(&self, Question { root, convention }: Question, ticks: u64) -> bool {
        let credit = self.account(root.instance, convention).map_or(FREE_DEEPENING_TICKS, |account| account.credit);
        credit + ticks / TICKS_PER_DEEPENING_TICK >= SHORTEST_TURN_TICKS
    }
}
