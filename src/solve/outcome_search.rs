//! Outcomes alone, by breadth-first search with retrograde analysis as it goes.
//!
//! Each position that is met becomes a node of a [`ProofGraph`], and waits in a queue to be expanded. A position is won
//! once an option is lost, and lost once all are won. That is a finite proof, which holds whatever lies further out. An
//! undecided position is a draw only when no way through undecided ones leads from it to the queue, or to a *gap*: a
//! position with an option that this search cannot follow.
//!
//! Once nothing is left to explore, the graph is dropped and only the outcomes are kept. So a cell of the table is:
//!
//! ```text
//!  i + 1         node i of the graph
//!  0             not met
//!  -1, -2, -3    won, lost or drawn, by a search that is finished
//! ```

use std::collections::VecDeque;

use super::cell::TableCell;
use super::expansion::{Expansion, Shortcuts};
use super::proof_graph::{NodeStatus, ProofGraph};
use super::table::Table;
use super::tables::Tables;
use crate::base::pages::reserve_array;
use crate::base::{Budget, Diagnostic, InstanceId, Result};
use crate::graph::{Component, Key, Packing, Successors, Worth};
use crate::theory::Outcome;

const NOT_MET: TableCell = 0;
const WON_CELL: TableCell = -1;
const LOST_CELL: TableCell = -2;
const DRAWN_CELL: TableCell = -3;

/// A position with more unknown options than this is a gap.
const MOST_OPTIONS: usize = 1 << 20;
/// Positions are expanded this many at a time, so that the cache misses of their options overlap.
const BATCH: usize = 64;
/// To look for draws takes a pass over the graph, so it is done at this many positions and then at growing intervals.
const FIRST_DRAW_CHECK: usize = 256;
const DRAW_CHECK_GROWTH: usize = 8;
/// A flag and a place in a work list.
const DRAW_CHECK_BYTES_PER_NODE: usize = 5;
/// To drop the graph takes a pass over the table, so it waits until one in this many of the positions there is a node.
const POSITIONS_PER_DROPPED_NODE: usize = 4;
/// The graph moves as it grows, so huge pages are asked for again after this many expansions.
const EXPANSIONS_PER_PAGE_ADVICE: usize = 1 << 14;
const TICKS_PER_EXPANSION: usize = 8;

/// A node of the current batch, whose edges are not yet in the graph.
#[derive(Clone, Copy)]
struct UnlinkedNode {
    node: usize,
    /// Where its options end in [`OutcomeSearch::batch_options`]. They start where those of the one before end.
    options_end: usize,
    /// How many other options it has, which cannot be followed.
    unfollowed: u32,
}

pub(crate) struct OutcomeSearch {
    instance: InstanceId,
    cells: Table,
    graph: ProofGraph,
    /// The keys of the last nodes, which are not yet expanded.
    queue: VecDeque<Key>,
    last_expanded: Option<Key>,
    /// The nodes whose rules failed, or that have an option that is a sum or a position of another game.
    gaps: Vec<u32>,
    /// For each node that there was at the last check, whether it was seen to be a draw.
    is_draw: Vec<bool>,
    /// The number of positions at which the next check for draws is due.
    next_draw_check: usize,
    batch: Vec<UnlinkedNode>,
    batch_options: Vec<Key>,
    expansion: Expansion,
}

/// The node that a positive `cell` stands for.
#[inline(always)]
fn node_of(cell: TableCell) -> usize {
    cell as usize - 1
}

impl OutcomeSearch {
    pub fn new(instance: InstanceId, packing: Packing) -> OutcomeSearch {
        OutcomeSearch {
            instance,
            cells: Table::new(packing),
            graph: ProofGraph::default(),
            queue: VecDeque::new(),
            last_expanded: None,
            gaps: vec![],
            is_draw: vec![],
            next_draw_check: FIRST_DRAW_CHECK,
            batch: vec![],
            batch_options: vec![],
            expansion: Expansion::new(),
        }
    }

    pub fn bytes_held(&self) -> usize {
        self.cells.bytes_held() + self.graph.bytes_held()
    }

    /// How many positions the search has met.
    pub fn len(&self) -> usize {
        self.cells.positions
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether every option of every node is accounted for, so that whatever is undecided is a draw.
    #[inline(always)]
    fn is_complete(&self) -> bool {
        self.is_exhausted() && !self.has_gaps()
    }

    /// The position that was expanded last and the last two that were met, to say where the search stood.
    pub fn latest(&self) -> impl Iterator<Item = Component> + '_ {
        let last_met = self.queue.iter().rev().take(2).rev();
        self.last_expanded.iter().chain(last_met).map(|&key| Component { key, instance: self.instance })
    }

    #[inline]
    pub fn outcome(&self, key: Key) -> Option<Outcome> {
        self.outcome_of(self.cells.get(key))
    }

    #[inline(always)]
    fn outcome_of(&self, cell: TableCell) -> Option<Outcome> {
        if cell <= NOT_MET {
            // A look-up and not a `match`, since outcomes follow no pattern that a branch could predict.
            // `NOT_MET` wraps around, and finds nothing.
            return [Outcome::Win, Outcome::Lose, Outcome::Draw].get((WON_CELL - cell) as usize).copied();
        }
        let node = node_of(cell);
        match self.graph.status(node).outcome() {
            None if self.is_complete() || self.is_draw.get(node) == Some(&true) => Some(Outcome::Draw),
            outcome => outcome,
        }
    }

    /// Explores from `root` until it is decided and `least` positions are known, or `most` are, or none is left.
    /// After an error the search must be dropped.
    pub fn explore<G: Successors>(
        &mut self,
        root: Key,
        least: usize,
        most: usize,
        rules: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &mut Tables,
    ) -> Result<Option<Outcome>> {
        tables.open(self.instance, rules);
        let cell = self.meet(root, rules.budget())?;
        while !self.is_exhausted() && (self.outcome_of(cell).is_none() || self.len() < least) && self.len() < most {
            self.expand_batch(rules, shortcuts, tables)?;
            self.link_batch(rules.budget())?;
            if self.len() >= self.next_draw_check || (self.is_exhausted() && self.has_gaps()) {
                self.find_draws(rules.budget())?;
            }
        }
        if self.is_complete() && POSITIONS_PER_DROPPED_NODE * self.graph.node_count() >= self.len() {
            self.keep_only_outcomes();
        }
        Ok(self.outcome(root))
    }

    /// The cell of `key`. A position that is new gets a node, and joins the queue.
    #[inline(always)]
    fn meet(&mut self, key: Key, budget: &Budget) -> Result<TableCell> {
        let known = self.cells.get(key);
        if known != NOT_MET {
            return Ok(known);
        }
        let has_room_for_edges = self.graph.edge_count() < ProofGraph::MOST_EDGES - MOST_OPTIONS;
        let cell = match TableCell::try_from(self.graph.node_count() + 1) {
            Ok(cell) if has_room_for_edges => cell,
            _ => return Err(Diagnostic::limit("limit reached: more than 2**31 positions are undecided")),
        };
        self.cells.set(key, cell, budget)?;
        self.graph.add_node();
        self.queue.push_back(key);
        Ok(cell)
    }

    /// The node at the front of the queue.
    fn first_unexpanded(&self) -> usize {
        self.graph.node_count() - self.queue.len()
    }

    #[inline(always)]
    fn expand_batch<G: Successors>(
        &mut self,
        rules: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &Tables,
    ) -> Result<()> {
        let first = self.first_unexpanded();
        if first % EXPANSIONS_PER_PAGE_ADVICE < BATCH {
            self.graph.prefer_huge_pages();
        }
        for node in first..first + BATCH {
            let Some(key) = self.queue.pop_front() else { break };
            self.last_expanded = Some(key);
            let expanded = self.expand(node, key, rules, shortcuts, tables);
            self.expansion.terms.clear();
            match expanded {
                // The proof may not need this position.
                Err(error) if !error.is_stop() => self.gaps.push(node as u32),
                other => other?,
            }
        }
        Ok(())
    }

    /// Runs the rules of one `node`. It is won at once if known values show that, and otherwise joins the batch.
    #[inline(always)]
    fn expand<G: Successors>(
        &mut self,
        node: usize,
        key: Key,
        rules: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &Tables,
    ) -> Result<()> {
        let component = Component { key, instance: self.instance };
        self.expansion.begin();
        let known = shortcuts.value(component, rules, tables)?;
        if known.is_none() {
            self.expansion.expand(component, Worth::Ignored, MOST_OPTIONS, rules, tables)?;
        }
        rules.budget().tick(TICKS_PER_EXPANSION)?;
        // A mex above 0 shows an option of value 0, whatever the unknown options are.
        if known.unwrap_or_else(|| self.expansion.values.mex()) != 0 {
            self.graph.set_status(node, NodeStatus::WON);
            return Ok(());
        }
        let mut unfollowed = u32::from(self.expansion.has_overflowed);
        for option in self.expansion.terms.split_inclusive(|term| term.is_last) {
            match option {
                [term] if term.component.instance == self.instance && term.shift == 0 => {
                    self.batch_options.push(term.component.key);
                }
                _ => unfollowed += 1,
            }
        }
        if unfollowed > 0 {
            self.gaps.push(node as u32);
        }
        self.batch.push(UnlinkedNode { node, options_end: self.batch_options.len(), unfollowed });
        Ok(())
    }

    /// Adds the edges of the batch to the graph, and decides what they decide.
    fn link_batch(&mut self, budget: &Budget) -> Result<()> {
        let mut options = std::mem::take(&mut self.batch_options);
        // Two loops with no branch bring the cells and the nodes into the cache, many at once.
        let cells: Vec<TableCell> = options.iter().map(|&key| self.cells.get(key)).collect();
        self.graph.fetch(cells.iter().map(|&cell| node_of(cell.max(1))));

        let mut options_start = 0;
        for index in 0..self.batch.len() {
            let unlinked = self.batch[index];
            self.link(unlinked, &options[options_start..unlinked.options_end], budget)?;
            options_start = unlinked.options_end;
        }
        self.batch.clear();
        options.clear();
        self.batch_options = options;
        Ok(())
    }

    /// Links one node to those of its `options` that are undecided, and sets its status.
    #[inline(always)]
    fn link(&mut self, unlinked: UnlinkedNode, options: &[Key], budget: &Budget) -> Result<()> {
        let mut not_won = unlinked.unfollowed;
        let mut has_lost_option = false;
        for &key in options {
            let cell = self.meet(key, budget)?;
            if cell < NOT_MET {
                has_lost_option |= cell == LOST_CELL;
                not_won += u32::from(cell == DRAWN_CELL);
                continue;
            }
            let status = self.graph.status(node_of(cell));
            has_lost_option |= status == NodeStatus::LOST;
            if status.is_undecided() {
                not_won += 1;
                self.graph.add_edge(unlinked.node, node_of(cell));
            }
        }
        let status = if has_lost_option { NodeStatus::WON } else { NodeStatus::waiting_for(not_won) };
        self.graph.set_status(unlinked.node, status);
        Ok(())
    }

    fn find_draws(&mut self, budget: &Budget) -> Result<()> {
        reserve_array(self.graph.node_count(), DRAW_CHECK_BYTES_PER_NODE, budget)?;
        let unexpanded = self.first_unexpanded() as u32..self.graph.node_count() as u32;
        self.is_draw = self.graph.draws(unexpanded.chain(self.gaps.iter().copied()));
        self.next_draw_check = self.len().saturating_mul(DRAW_CHECK_GROWTH);
        Ok(())
    }

    /// Drops the graph of a search that is complete, and writes the outcomes of its nodes into their cells.
    fn keep_only_outcomes(&mut self) {
        let graph = std::mem::take(&mut self.graph);
        self.is_draw = Vec::new();
        self.cells.map_cells(|cell| {
            if cell <= NOT_MET {
                return cell;
            }
            match graph.status(node_of(cell)) {
                NodeStatus::WON => WON_CELL,
                NodeStatus::LOST => LOST_CELL,
                _ => DRAWN_CELL,
            }
        });
    }
}
