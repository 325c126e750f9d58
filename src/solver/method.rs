//! What a method is. It belongs to one instance, and is called once for a component, never for a move.

use std::any::Any;

use crate::base::{Result, Tuning};
use crate::graph::{Component, Key};
use crate::lang::ir::shape::Stretches;
use crate::rules::Rules;
use crate::solve::{PeriodicSweep, Shortcuts, Tables};
use crate::theory::period::Period;
use crate::theory::subtraction::Terms;
use crate::theory::{Nimber, Outcome};

pub(super) trait Method: Any + Send {
    fn bytes_held(&self) -> usize;

    /// How many components it has solved in a table of its own.
    fn positions(&self) -> usize {
        0
    }

    /// What it has been doing, if that has a more exact name than the method has in the planner's list.
    fn variant(&self) -> Option<&'static str> {
        None
    }

    /// The most threads that it has used at once.
    fn threads(&self) -> usize {
        1
    }
}

pub(super) type ValuesByKey = Box<dyn Fn(Key) -> Option<Nimber> + Sync>;

/// A heap of a game whose period is proved, with what it takes to list its moves however large it is.
pub(crate) struct ProvedHeap<'a> {
    /// The index of its size among the numbers of its state.
    pub place: usize,
    pub period: Period,
    /// The heap from which the shape of its rule holds.
    pub from: usize,
    pub has_splits: bool,
    pub stretches: &'a Stretches,
    /// Its options of one value, each as the sizes of its heaps, but for splits that repeat another by whole periods.
    pub options_of_value: Box<dyn Fn(Nimber) -> Vec<Vec<i64>> + 'a>,
}

/// A way to Grundy values. The general search asks it about each component, and does whatever it leaves.
pub(super) trait ValueMethod: Method {
    /// How it finds values, for `explain`. `solved` says how many positions have one. `None` if it is so like the
    /// general search that it needs no words of its own.
    fn describe(&self, solved: &str) -> Option<String>;

    /// As [`ValueMethod::describe`], for a method that serves only some of its instance, if `component` is among that.
    fn describe_at(&mut self, _component: Component, _: &mut Rules) -> Result<Option<String>> {
        Ok(None)
    }

    /// The value of `component`, or `None` to leave it to the general search. This may be called in the middle of that
    /// search, so the `tables` are only to be read.
    fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>>;

    /// The value of the state with these scalars, if that takes no work.
    fn known(&self, _state: &[i64]) -> Option<Nimber> {
        None
    }

    /// The values that it has now by their keys, if it keeps them in a table of its own.
    fn values_by_key(&self) -> Option<ValuesByKey> {
        None
    }

    /// Who wins the root of a question beside a Nim `heap`, if the method can tell that for less than its value.
    fn outcome(&mut self, _root: Component, _heap: Nimber, _: &mut Rules, _: &Tables) -> Result<Option<Outcome>> {
        Ok(None)
    }

    /// Whether it would sweep its way to `root` with no look at the moves, so that the value costs less than a search
    /// for the winner.
    fn would_sweep(&mut self, _root: Component, _: &mut Rules) -> Result<bool> {
        Ok(true)
    }

    /// Whether a sieve finds the winners of its instance for less than it finds the values.
    fn is_slower_than_a_sieve(&self) -> bool {
        false
    }

    /// A sweep that tells these `terms`, if it has one of one heap that may prove a period. One of values tells winners
    /// too.
    fn periodic_sweep(&mut self, _terms: Terms) -> Option<&mut dyn PeriodicSweep> {
        None
    }

    /// What is known of the heap with this `state`, if its period has been proved.
    fn proved_heap(&self, _state: &[i64]) -> Option<ProvedHeap<'_>> {
        None
    }

    /// For how many ticks the general search should work on a question first, for the method to learn from.
    fn wanted_sample(&self, _: Tuning) -> Option<u64> {
        None
    }

    /// Called before a question about `root` is answered, and after the sample if that has not answered it.
    fn prepare(&mut self, _root: Component, _: &mut Rules) -> Result<()> {
        Ok(())
    }

    /// Whether it has met a cycle of which the tables know nothing.
    fn has_cycles(&self) -> bool {
        false
    }
}

/// How far an [`OutcomeMethod`] may go in one turn.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The most positions to explore.
    pub breadth: usize,
    /// If the search for a value has just run too deep: the greatest number that it has met as a state.
    pub farthest: Option<u64>,
}

/// How the turn of an [`OutcomeMethod`] has ended.
pub(super) enum Proof {
    Found(Outcome),
    NotYet,
    /// There was none within this `breadth`, but some options are sums or of other games, and could not be followed.
    Blocked {
        breadth: usize,
    },
}

/// All that an [`OutcomeMethod`] may use.
pub(super) struct Resources<'a> {
    pub rules: &'a mut Rules,
    /// The value method of the same instance.
    pub values: &'a mut dyn Shortcuts<Rules>,
    pub tables: &'a mut Tables,
}

/// A way to the winner alone, for where the search for a value runs too deep or never ends.
pub(super) trait OutcomeMethod: Method {
    /// The outcome of the state with this key, if that takes no work.
    fn known(&self, key: Key) -> Option<Outcome>;

    /// Whether it has a search that has answered before. That should then go on before values are tried again.
    fn is_under_way(&self) -> bool;

    fn take_turn(&mut self, root: Component, turn: Turn, resources: &mut Resources) -> Result<Proof>;
}

/// What a method makes of an instance.
pub(super) enum Offer {
    Values(Box<dyn ValueMethod>),
    Outcomes(Box<dyn OutcomeMethod>),

    /// The method is for another kind of game. The text completes "since …".
    Unsuited(&'static str),
    /// The method is for this kind of game, but something in these rules is in its way. The `reason` completes
    /// "since …", and the `rewrite` "To reach that, …".
    Hindered {
        reason: String,
        rewrite: &'static str,
    },
}
