//! Every table, and the way in for the options that a game's rules produce.

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::search::Search;
use super::survey::Survey;
use super::table::Table;
use super::{Cell, InstanceId, Key, Layout, Node, Piece};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::Value;
use crate::theory::{GrundyValue, Nimber};

pub(crate) struct Store {
    pub tables: Vec<Table>,
    pub survey: Survey,
    rare: IndexSet<GrundyValue>,
    /// The positions on cycles that have a finite value, in the order in which they got it.
    pub(super) labelled: Vec<Node>,
    /// Where each strongly connected component ends in `labelled`.
    pub(super) component_ends: Vec<usize>,
    /// The places in `labelled`, filled in when a strategy first needs them.
    ranks: HashMap<Node, usize>,
    /// Kept between searches for its allocations.
    pub(super) search: Option<Box<Search>>,
    /// The positions that the last search to be stopped was working on, latest last.
    pub latest: Vec<Node>,
    /// The greatest natural number that was the state of one of its open positions.
    pub farthest: usize,
    scratch: Vec<u8>,
}

/// The height in Tarjan's stack that `cell` holds, if its position is still being searched.
#[inline(always)]
pub(super) fn open_height(cell: Cell) -> Option<usize> {
    (cell < 0 && cell & 1 == 1).then_some((!cell / 2) as usize)
}

pub(super) fn open_cell(height: usize) -> Result<Cell> {
    Cell::try_from(2 * height).map(|twice| !twice).map_err(|_| too_many())
}

fn too_many() -> Diagnostic {
    Diagnostic::limit("limit reached: more than 2**30 positions are open or infinite at once")
}

impl Store {
    pub fn new() -> Store {
        let (tables, rare, labelled, component_ends, ranks, search, latest, scratch) = Default::default();
        Store {
            tables,
            survey: Survey::new(),
            rare,
            labelled,
            component_ends,
            ranks,
            search,
            latest,
            scratch,
            farthest: 0,
        }
    }

    pub fn add_family(&mut self, layout: Layout) -> InstanceId {
        self.tables.push(Table::new(layout));
        InstanceId::new(self.tables.len() - 1)
    }

    #[inline(always)]
    pub fn table(&self, family: InstanceId) -> &Table {
        &self.tables[family.index()]
    }

    #[inline]
    pub fn node(&mut self, family: InstanceId, ints: &[i64], values: &[&Value], budget: &Budget) -> Result<Node> {
        let Table { layout, interner, .. } = &mut self.tables[family.index()];
        Ok(Node {
            key: layout.key(ints, values, &mut self.scratch, |bytes| interner.intern(bytes, budget), budget)?,
            family,
        })
    }

    /// A node of a family that packs its own states.
    pub fn node_of_bytes(&mut self, family: InstanceId, bytes: &[u8], budget: &Budget) -> Result<Node> {
        Ok(Node {
            key: Key::of_bytes(bytes, |bytes| self.tables[family.index()].interner.intern(bytes, budget))?,
            family,
        })
    }

    #[inline(always)]
    pub(super) fn cell(&self, node: Node) -> Cell {
        self.table(node.family).get(node.key)
    }

    #[inline(always)]
    pub(super) fn set_cell(&mut self, node: Node, cell: Cell, budget: &Budget) -> Result<()> {
        self.tables[node.family.index()].set(node.key, cell, budget)
    }

    /// The value that `cell` holds, if it is a rare one.
    #[inline]
    pub(super) fn rare(&self, cell: Cell) -> Option<&GrundyValue> {
        (cell < 0 && cell & 1 == 0).then(|| &self.rare[(!cell / 2) as usize])
    }

    #[inline(always)]
    pub(super) fn finite(&self, cell: Cell) -> Option<Nimber> {
        if cell > 0 { Some(cell as Nimber - 1) } else { self.rare(cell)?.finite() }
    }

    #[inline]
    pub fn value(&self, node: Node) -> Option<GrundyValue> {
        let cell = self.cell(node);
        if cell > 0 { Some(GrundyValue::Finite(cell as Nimber - 1)) } else { self.rare(cell).cloned() }
    }

    #[inline(always)]
    pub fn set_finite(&mut self, node: Node, value: Nimber, budget: &Budget) -> Result<()> {
        budget.count_positions(1);
        match Cell::try_from(value + 1) {
            Ok(cell) => self.set_cell(node, cell, budget),
            Err(_) => self.set_rare(node, GrundyValue::Finite(value), budget),
        }
    }

    pub(super) fn set_rare(&mut self, node: Node, value: GrundyValue, budget: &Budget) -> Result<()> {
        let cell = Cell::try_from(2 * self.rare.insert_full(value).0 + 1).map_err(|_| too_many())?;
        self.set_cell(node, !cell, budget)
    }

    /// Adds a part to the option in the making.
    #[inline(always)]
    pub fn add_part(&mut self, node: Node) {
        match self.finite(self.cell(node)) {
            Some(value) => self.survey.add_value(value),
            None => self.survey.add_term(node),
        }
    }

    /// Adds the parts and the ends of options in a hashed `family`.
    pub fn add_pieces(&mut self, family: InstanceId, pieces: &[Piece]) {
        pieces.iter().for_each(|piece| self.table(family).prefetch(piece.key));
        for &piece in pieces {
            match piece.as_heap() {
                Some(size) => self.survey.add_value(size),
                None => self.add_part(Node { key: piece.key, family }),
            }
            if piece.is_last() {
                self.survey.end_option();
            }
        }
    }

    /// For a position on a cycle that has a finite value: its component, and how early it was labelled.
    ///
    /// Whatever its owner's opponent does, there is a reply to the same value that is earlier, or outside.
    pub fn rank(&mut self, node: Node) -> Option<(usize, usize)> {
        let known = self.ranks.len().min(self.labelled.len());
        self.ranks.extend(self.labelled[known..].iter().copied().zip(known..));
        let rank = *self.ranks.get(&node)?;
        Some((self.component_ends.partition_point(|&end| end <= rank), rank))
    }

    /// The solved positions that lie on a cycle and have a finite value.
    pub fn on_cycles(&self) -> &[Node] {
        &self.labelled
    }

    /// Whether any position that is solved lies on a cycle.
    pub fn has_cycles(&self) -> bool {
        !self.component_ends.is_empty()
    }
}
