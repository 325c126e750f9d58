//! Expands a component against the tables: an option whose value is known leaves only a mark, and the others are kept.

use super::mex_set::MexSet;
use super::table::Table;
use super::tables::Tables;
use crate::base::{InstanceId, Result};
use crate::graph::{Component, Demand, DenseView, OptionSink, Successors, Summand, Worth};
use crate::theory::Nimber;

/// Other ways to a value, which a search tries on each component before it looks at the options.
pub(crate) trait Shortcuts<G> {
    fn value(&mut self, component: Component, graph: &mut G, tables: &Tables) -> Result<Option<Nimber>>;
}

/// Leaves everything to the definition.
pub(crate) struct NoShortcuts;

impl<G> Shortcuts<G> for NoShortcuts {
    fn value(&mut self, _: Component, _: &mut G, _: &Tables) -> Result<Option<Nimber>> {
        Ok(None)
    }
}

/// A component of an option, whose value is not simply known.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub component: Component,
    /// On the last term of an option: the xor of its known summands.
    pub shift: Nimber,
    pub is_last: bool,
    /// On the last term: whether the option came through a `worth`.
    pub is_trusted: bool,
}

/// What expanding has found.
pub(super) struct Expansion {
    /// The values of the latest component's known options.
    pub values: MexSet,
    /// The other options. It is a stack, shared by all the components on the path of a search.
    pub terms: Vec<Term>,
    /// Whether the latest component had more of those than there was room for.
    pub has_overflowed: bool,
}

impl Expansion {
    pub fn new() -> Expansion {
        Expansion { values: MexSet::new(), terms: vec![], has_overflowed: false }
    }

    /// Forgets the latest component's values.
    #[inline]
    pub fn begin(&mut self) {
        self.values.clear();
        self.has_overflowed = false;
    }

    /// Takes in the options of `component`, whose table must be open. No option is begun past `room` more terms.
    #[inline(always)]
    pub fn expand(
        &mut self,
        component: Component,
        worth: Worth,
        room: usize,
        graph: &mut impl Successors,
        tables: &Tables,
    ) -> Result<()> {
        let mut sink = LookUp {
            tables,
            table: tables.table(component.instance),
            instance: component.instance,
            ceiling: self.terms.len().saturating_add(room),
            option_start: self.terms.len(),
            shift: 0,
            is_trusted: false,
            found: self,
        };
        graph.options(component, worth, &mut sink)
    }
}

/// The sink that looks each summand up as it arrives.
struct LookUp<'a> {
    tables: &'a Tables,
    /// The table of the `instance` that is being expanded.
    table: &'a Table,
    instance: InstanceId,
    found: &'a mut Expansion,
    /// An option that starts at this height of the terms is dropped, to be met again by a later run.
    ceiling: usize,
    /// Of the option in the making: where its terms start, the xor of its known summands, and whether it rests on a
    /// `worth`.
    option_start: usize,
    shift: Nimber,
    is_trusted: bool,
}

impl LookUp<'_> {
    /// Adds a component whose `value` may be known.
    #[inline(always)]
    fn add_valued(&mut self, component: Component, value: Option<Nimber>) {
        match value {
            Some(value) => self.shift ^= value,
            None => self.found.terms.push(Term { component, shift: 0, is_last: false, is_trusted: false }),
        }
    }

    /// Once an option has been dropped the rules must run again, so the rest of this run would be wasted.
    #[inline(always)]
    fn demand(&self) -> Demand {
        if self.found.has_overflowed { Demand::Enough } else { Demand::More }
    }

    #[inline(always)]
    fn end_option(&mut self) {
        let shift = std::mem::take(&mut self.shift);
        let is_trusted = std::mem::take(&mut self.is_trusted);
        let terms = &mut self.found.terms;
        match &mut terms[self.option_start..] {
            [] => self.found.values.mark(shift),
            _ if self.option_start >= self.ceiling => {
                terms.truncate(self.option_start);
                self.found.has_overflowed = true;
            }
            [.., last] => {
                *last = Term { component: last.component, shift, is_last: true, is_trusted };
                self.option_start = terms.len();
            }
        }
    }
}

impl OptionSink for LookUp<'_> {
    #[inline(always)]
    fn add(&mut self, summand: Summand) -> Demand {
        match summand.as_heap() {
            Some(size) => self.shift ^= size,
            None => {
                let value = self.tables.finite(self.table.get(summand.key));
                self.add_valued(Component { key: summand.key, instance: self.instance }, value);
            }
        }
        if summand.is_last() {
            self.end_option();
        }
        self.demand()
    }

    fn add_batch(&mut self, summands: &[Summand]) -> Demand {
        for summand in summands {
            self.table.prefetch(summand.key);
        }
        for &summand in summands {
            self.add(summand);
        }
        self.demand()
    }

    fn add_component(&mut self, component: Component) {
        self.add_valued(component, self.tables.finite(self.tables.cell(component)));
    }

    fn rest_on_worth(&mut self) {
        self.is_trusted = true;
    }

    /// The tables are only read while options arrive, and only a mex moves the marks.
    #[inline(always)]
    fn dense_view(&mut self) -> Option<DenseView<'_>> {
        let grid = &self.table.grid;
        let (marks, mark_bound) = self.found.values.lend()?;
        Some(DenseView { cells: grid.cells.view(), extent: &grid.extent, cell_bound: grid.top, marks, mark_bound })
    }
}
