//! The options of a partizan component as a list of terms, and the sink that collects them.

use super::tables::FormTable;
use crate::base::InstanceId;
use crate::graph::{Component, Demand, OptionSink, Summand};
use crate::theory::Nimber;
use crate::theory::partizan::{FormId, Side};

#[derive(Clone, Copy)]
pub(super) enum Term {
    /// A part of an option, whose value is still to be looked up.
    Open(Component),
    Valued(FormId),
    Heap(Nimber),
    /// Ends an option, which is for this owner, or with `None` for both players.
    End(Option<Side>),
}

pub(super) struct TermSink<'a, T> {
    pub terms: &'a mut Vec<Term>,
    pub table: &'a T,
    /// The instance that is being expanded.
    pub instance: InstanceId,
    pub owner: Option<Side>,
}

impl<T: FormTable> OptionSink for TermSink<'_, T> {
    #[inline(always)]
    fn add(&mut self, summand: Summand) -> Demand {
        match summand.as_heap().map(Nimber::cast_signed) {
            None => self.add_component(Component { key: summand.key, instance: self.instance }),
            Some(0) => {}
            Some(size @ 1..) => self.terms.push(Term::Heap(size.cast_unsigned())),
            Some(signal) => self.owner = Side::of_signal(signal),
        }
        if summand.is_last() {
            self.terms.push(Term::End(self.owner));
        }
        Demand::More
    }

    #[inline(always)]
    fn add_batch(&mut self, summands: &[Summand]) -> Demand {
        for &summand in summands {
            self.add(summand);
        }
        Demand::More
    }

    #[inline(always)]
    fn add_component(&mut self, component: Component) {
        self.table.prefetch(component);
        self.terms.push(Term::Open(component));
    }

    fn rest_on_worth(&mut self) {}
}
