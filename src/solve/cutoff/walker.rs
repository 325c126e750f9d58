//! One thread's cut-off search, on an explicit stack. It can be paused at any point, also by an error, and goes on from
//! there.
//!
//! Threads share the work as in Weill's ABDADA (1996): all search from the root, and each puts off the options that
//! another is searching.

use super::bounds::{Bounds, Tally};
use super::horizon::Horizon;
use super::look::{CompoundOption, WaitingOptions, WonMarks};
use super::order::{MoveOrder, Trail};
use super::store::ProofRank;
use crate::graph::{Key, KeyJournal};
use crate::solve::shared_slots::BusyMarks;

use crate::base::InstanceId;
use crate::theory::{Convention, Outcome};

/// A stack with more entries than this is kept as low as can be, and given back afterwards.
pub(super) const HIGH_STACK: usize = 1 << 16;

/// What is the same for all the walkers of one search.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub instance: InstanceId,
    pub convention: Convention,
    /// Whether the rules may pass over the won options in a grid by themselves.
    pub offers_view: bool,
    /// Whether a sum of the instance's own states is an option like any other compound one, and no reason to give up.
    pub accepts_sums: bool,
    /// The outcomes that are known by other means, if there are any.
    pub known: Option<&'a (dyn Fn(Key) -> Option<Outcome> + Sync)>,
    /// `None` if there is one thread.
    pub busy: Option<&'a BusyMarks>,
    pub journal: Option<&'a KeyJournal>,
    pub trail: &'a Trail,
}

/// Why a walker has paused.
pub(crate) enum Step {
    Found(Outcome),
    /// It must be [told](Walker::tell) who wins this option.
    Needs(CompoundOption),
    /// The store must grow.
    StoreIsFull,
    /// The path is longer than [`Walker::deepest`].
    Deep,
    /// It has come round a cycle.
    Cycle,
    /// It has met a sum that the scene does not accept, and must be [restarted](Walker::restart) if it is to go on.
    Sum,
    /// It has tried all that it can, and found no proof.
    Undecided,
}

/// A position on the path.
#[derive(Clone, Copy)]
pub(super) struct OpenPosition {
    pub key: Key,
    pub tally: Tally,
    /// Whether one of its options has been searched, and whether it is marked as busy.
    pub has_begun: bool,
    pub is_marked: bool,
    /// Where its options start on the stacks of those that wait.
    pub first: u32,
    pub first_compound: u32,
    /// 0 if those are all its open options, and otherwise the room for its next look.
    pub room_for_rerun: u32,
    /// The walker's count of expansions when it was entered.
    pub entered_at: u32,
}

pub(crate) struct Walker {
    pub(super) root: Key,
    pub(super) path: Vec<OpenPosition>,
    pub(super) waiting: WaitingOptions,
    pub(super) order: MoveOrder,
    pub(super) won_marks: Option<WonMarks>,
    /// `None` if the search goes as deep as play does.
    pub(super) horizon: Option<Horizon>,
    /// Whether the last question about the root has been left unanswered.
    pub(super) has_failed: bool,
    /// It wraps around.
    pub(super) expansions: u32,
    /// The greatest rank that it has given or seen.
    pub clock: ProofRank,
    /// It pauses when its path grows longer than this.
    pub deepest: usize,
}

impl Walker {
    pub fn new(root: Key) -> Walker {
        Walker {
            root,
            path: vec![],
            waiting: WaitingOptions::default(),
            order: MoveOrder::new(),
            won_marks: None,
            horizon: None,
            has_failed: false,
            expansions: 0,
            clock: 0,
            deepest: usize::MAX,
        }
    }

    /// A walker that looks for a short proof. To it a cycle, a sum and a rule that fails are only options that it
    /// cannot use.
    pub fn deepening(root: Key) -> Walker {
        Walker { horizon: Some(Horizon::new()), ..Walker::new(root) }
    }

    /// Turns to another `root`. It keeps what it has learned about the order of moves, and gives back a large stack.
    #[inline]
    pub fn restart(&mut self, root: Key) {
        self.root = root;
        self.has_failed = false;
        if let Some(horizon) = &mut self.horizon {
            *horizon = Horizon::new();
        }
        self.path.clear();
        self.waiting.stack.clear();
        self.waiting.compounds.clear();
        if self.waiting.stack.capacity().max(self.path.capacity()) > HIGH_STACK {
            self.path = Vec::new();
            self.waiting = WaitingOptions::default();
        }
    }

    pub fn root(&self) -> Key {
        self.root
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// The positions on its path, from the root on.
    pub fn path(&self) -> impl DoubleEndedIterator<Item = Key> + ExactSizeIterator + '_ {
        self.path.iter().map(|open| open.key)
    }

    /// Tells it who wins the option that it [needs](Step::Needs), or that this is not known.
    pub fn tell(&mut self, outcome: Option<Outcome>) {
        self.waiting.stack.pop();
        if let (None, Some(horizon)) = (outcome, &mut self.horizon) {
            horizon.has_left_out = true;
        }
        if let Some(open) = self.path.last_mut() {
            open.tally.add(outcome.map_or(Bounds::UNKNOWN, Bounds::of));
        }
    }
}
