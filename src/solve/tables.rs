//! The Grundy values that have been found, in one table for each instance.
//!
//! Between searches the tables hold finished values only, so whatever stops a search leaves them right.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

use super::cell::{TableCell, rare_cell, rare_index};
use super::table::Table;
use crate::base::{Budget, InstanceId, Result};
use crate::graph::{Component, Successors};
use crate::theory::{GrundyValue, Nimber};

#[derive(Default)]
pub(crate) struct Tables {
    /// By instance, up to the last that a search has entered.
    tables: Vec<Table>,
    /// The values that no cell can hold.
    rare: IndexSet<GrundyValue>,
    /// The components on cycles that have a finite value, in the order in which they got it.
    labelled: Vec<Component>,
    /// Where each strongly connected set ends in `labelled`.
    strong_set_ends: Vec<usize>,
    /// The places in `labelled`, filled in when a strategy first needs them.
    places: HashMap<Component, usize>,
    /// The instances that have a cycle other than the claim of a draw.
    with_played_cycles: HashSet<InstanceId>,
}

/// Where a component on a cycle stands in the order in which Smith's rule has labelled it.
///
/// Whatever the opponent does there, some reply of the same value has a lower rank or lies on no cycle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    /// The number of its strongly connected set. Moves lead only to the same set and to earlier ones.
    pub strong_set: usize,
    order: usize,
}

impl Tables {
    /// Makes sure that `instance` has a table.
    #[inline(always)]
    pub(super) fn open(&mut self, instance: InstanceId, graph: &impl Successors) {
        while self.tables.len() <= instance.index() {
            self.tables.push(Table::new(graph.packing(InstanceId::new(self.tables.len()))));
        }
    }

    /// The table of an instance that has been opened.
    #[inline(always)]
    pub(super) fn table(&self, instance: InstanceId) -> &Table {
        &self.tables[instance.index()]
    }

    /// How many components of `instance` have an entry.
    #[inline]
    pub fn positions(&self, instance: InstanceId) -> usize {
        self.tables.get(instance.index()).map_or(0, |table| table.positions)
    }

    pub fn bytes_held(&self, instance: InstanceId) -> usize {
        self.tables.get(instance.index()).map_or(0, Table::bytes_held)
    }

    #[inline(always)]
    pub(super) fn cell(&self, component: Component) -> TableCell {
        self.tables.get(component.instance.index()).map_or(0, |table| table.get(component.key))
    }

    #[inline(always)]
    pub(super) fn set_cell(&mut self, component: Component, cell: TableCell, budget: &Budget) -> Result<()> {
        self.tables[component.instance.index()].set(component.key, cell, budget)
    }

    /// Readies the open table of an `instance` for so many `more` entries.
    #[inline]
    pub(super) fn make_room(&mut self, instance: InstanceId, more: usize, budget: &Budget) -> Result<()> {
        self.tables[instance.index()].make_room(more, budget)
    }

    /// The value that `cell` holds, if it is a rare one.
    #[inline]
    pub(super) fn rare(&self, cell: TableCell) -> Option<&GrundyValue> {
        rare_index(cell).map(|index| &self.rare[index])
    }

    /// The value that `cell` holds, if it is a finite one.
    #[inline(always)]
    pub(super) fn finite(&self, cell: TableCell) -> Option<Nimber> {
        if cell > 0 { Some(cell as Nimber - 1) } else { self.rare(cell)?.finite() }
    }

    #[inline]
    pub fn value(&self, component: Component) -> Option<GrundyValue> {
        let cell = self.cell(component);
        if cell > 0 { Some(GrundyValue::Finite(cell as Nimber - 1)) } else { self.rare(cell).cloned() }
    }

    #[inline(always)]
    pub(super) fn set_finite(&mut self, component: Component, value: Nimber, budget: &Budget) -> Result<()> {
        budget.count_positions(1);
        match TableCell::try_from(value + 1) {
            Ok(cell) => self.set_cell(component, cell, budget),
            Err(_) => self.set_rare(component, GrundyValue::Finite(value), budget),
        }
    }

    pub(super) fn set_rare(&mut self, component: Component, value: GrundyValue, budget: &Budget) -> Result<()> {
        let (index, _) = self.rare.insert_full(value);
        self.set_cell(component, rare_cell(index)?, budget)
    }

    /// Records a strongly connected set with a cycle, by those of its members that were `labelled`, in that order.
    pub(super) fn add_strong_set(&mut self, labelled: impl Iterator<Item = Component>) {
        self.labelled.extend(labelled);
        self.strong_set_ends.push(self.labelled.len());
    }

    /// The rank of `component`, if it lies on a cycle and has a finite value.
    pub fn rank(&mut self, component: Component) -> Option<Rank> {
        let known = self.places.len();
        self.places.extend(self.labelled[known..].iter().copied().zip(known..));
        let order = *self.places.get(&component)?;
        Some(Rank { strong_set: self.strong_set_ends.partition_point(|&end| end <= order), order })
    }

    /// The solved components that lie on a cycle and have a finite value.
    pub fn on_cycles(&self) -> &[Component] {
        &self.labelled
    }

    /// Whether any component that is solved lies on a cycle.
    pub fn has_cycles(&self) -> bool {
        !self.strong_set_ends.is_empty()
    }

    /// Notes that `instance` has a cycle other than the claim of a draw.
    pub(super) fn note_played_cycle(&mut self, instance: InstanceId) {
        self.with_played_cycles.insert(instance);
    }

    pub fn has_played_cycle(&self, instance: InstanceId) -> bool {
        self.with_played_cycles.contains(&instance)
    }
}
