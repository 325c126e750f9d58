//! Outcomes alone, by breadth-first search with retrograde analysis as it goes.
//!
//! A position is won once an option is lost, and lost once all are won. That is a finite proof, which holds whatever
//! lies beyond the frontier. An undecided position is a draw only when no way through undecided ones leads from it
//! to the frontier.

use super::cell::TableCell;
use super::expansion::{Expansion, Shortcuts};
use super::table::Table;
use super::tables::Tables;
use crate::base::pages::prefer_huge;
use crate::base::{Budget, Diagnostic, InstanceId, Result};
use crate::graph::{Component, Key, Packing, Successors, Worth};
use crate::theory::Outcome;

const WON: u32 = u32::MAX;
const LOST: u32 = u32::MAX - 1;
/// An expansion with more unknown options than this is not followed.
const MOST_OPTIONS: usize = 1 << 20;

/// Positions are expanded this many at a time, so that the cache misses of their options overlap.
const BATCH: usize = 64;
const FIRST_LOOK: usize = 256;
const OUTCOMES: [Outcome; 3] = [Outcome::Win, Outcome::Lose, Outcome::Draw];

#[derive(Clone, Copy)]
struct Entry {
    /// `WON`, `LOST`, or how many options are not yet won. An entry that is not yet expanded has 1.
    state: u32,
    /// The last edge into it, counted from 1.
    latest: u32,
}

pub(crate) struct OutcomeSearch {
    instance: InstanceId,
    /// Each position's index in `entries`, plus 1; or once its search is finished, minus 1 less its outcome.
    numbers: Table,
    entries: Vec<Entry>,
    /// The source of an edge, and the edge before it into the same position.
    edges: Vec<(u32, u32)>,
    /// The last entries, which are not yet expanded.
    queue: std::collections::VecDeque<Key>,
    last_expanded: Option<Key>,
    /// The entries with an option that was beyond this method: a sum, another game, or one whose rules failed.
    gaps: Vec<u32>,
    /// Which of the entries were seen to be draws at the last look, and at how many positions the next is due.
    drawn: Vec<bool>,
    next_look: usize,
    decided: Vec<u32>,
    /// The options of the positions that are being expanded together, and for each of those where its own end and
    /// how many others it has that cannot be followed.
    options: Vec<Key>,
    batch: Vec<(usize, usize, u32)>,
    expansion: Expansion,
}

impl OutcomeSearch {
    pub fn new(instance: InstanceId, packing: Packing) -> OutcomeSearch {
        OutcomeSearch {
            instance,
            numbers: Table::new(packing),
            entries: vec![],
            edges: vec![],
            queue: std::collections::VecDeque::new(),
            last_expanded: None,
            gaps: vec![],
            drawn: vec![],
            next_look: FIRST_LOOK,
            decided: vec![],
            options: vec![],
            batch: vec![],
            expansion: Expansion::new(),
        }
    }

    pub fn bytes_held(&self) -> usize {
        self.numbers.bytes_held() + size_of_val(&self.entries[..]) + size_of_val(&self.edges[..])
    }

    pub fn len(&self) -> usize {
        self.numbers.positions
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }

    #[inline]
    pub fn outcome(&self, key: Key) -> Option<Outcome> {
        self.outcome_of(self.numbers.get(key))
    }

    #[inline(always)]
    fn outcome_of(&self, cell: TableCell) -> Option<Outcome> {
        if cell <= 0 {
            return OUTCOMES.get(!cell as usize).copied();
        }
        match self.entries[cell as usize - 1].state {
            WON => Some(Outcome::Win),
            LOST => Some(Outcome::Lose),
            _ => (self.queue.is_empty() && self.gaps.is_empty() || self.drawn.get(cell as usize - 1) == Some(&true))
                .then_some(Outcome::Draw),
        }
    }

    /// The cell of `key`, which is given an entry if it is new.
    #[inline(always)]
    fn number(&mut self, key: Key, budget: &Budget) -> Result<TableCell> {
        let known = self.numbers.get(key);
        if known != 0 {
            return Ok(known);
        }
        let cell = TableCell::try_from(self.entries.len() + 1)
            .ok()
            .filter(|_| self.edges.len() < LOST as usize - MOST_OPTIONS);
        self.numbers.set(
            key,
            cell.ok_or_else(|| Diagnostic::limit("limit reached: more than 2**31 positions are undecided"))?,
            budget,
        )?;
        self.entries.push(Entry { state: 1, latest: 0 });
        self.queue.push_back(key);
        Ok(self.entries.len() as TableCell)
    }

    fn decide(&mut self, index: usize, state: u32) {
        self.entries[index].state = state;
        self.decided.push(index as u32);
        while let Some(index) = self.decided.pop() {
            let Entry { state, mut latest } = self.entries[index as usize];
            while let Some(&(source, before)) = self.edges.get((latest as usize).wrapping_sub(1)) {
                let own = &mut self.entries[source as usize].state;
                if *own < LOST {
                    *own = if state == LOST {
                        WON
                    } else if *own == 1 {
                        LOST
                    } else {
                        *own - 1
                    };
                    self.decided.extend((*own >= LOST).then_some(source));
                }
                latest = before;
            }
        }
    }

    /// Explores from `root` until it is decided and `least` positions are known, or `most` are, or none is left.
    /// After an error the frontier must be dropped.
    pub fn explore<G: Successors>(
        &mut self,
        root: Key,
        least: usize,
        most: usize,
        graph: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &mut Tables,
    ) -> Result<Option<Outcome>> {
        tables.open(self.instance, graph);
        let cell = self.number(root, graph.budget())?;
        while !self.queue.is_empty() && (self.outcome_of(cell).is_none() || self.len() < least) && self.len() < most {
            let first = self.entries.len() - self.queue.len();
            if first % (1 << 14) < BATCH {
                prefer_huge(&self.edges);
                prefer_huge(&self.entries);
            }
            for own in first..first + self.queue.len().min(BATCH) {
                let Some(key) = self.queue.pop_front() else { break };
                self.last_expanded = Some(key);
                let expanded = self.expand(own, key, graph, shortcuts, tables);
                self.expansion.terms.clear();
                match expanded {
                    Err(error) if !error.is_stop() => self.gaps.push(own as u32),
                    other => other?,
                }
            }
            self.link(graph.budget())?;
            if self.len() >= self.next_look || self.queue.is_empty() && self.has_gaps() {
                self.find_draws(graph.budget())?;
            }
        }
        if self.queue.is_empty() && !self.has_gaps() && 4 * self.entries.len() >= self.len() {
            self.settle();
        }
        Ok(self.outcome(root))
    }

    /// Goes back from the frontier and the gaps through the undecided positions. Those that it misses are draws.
    fn find_draws(&mut self, budget: &Budget) -> Result<()> {
        budget.reserve(5 * self.entries.len())?;
        (self.drawn, self.next_look) = (self.entries.iter().map(|entry| entry.state < LOST).collect(), 8 * self.len());
        let unexpanded = (self.entries.len() - self.queue.len()) as u32..self.entries.len() as u32;
        let mut open: Vec<u32> = unexpanded.chain(self.gaps.iter().copied()).collect();
        open.retain(|&index| std::mem::take(&mut self.drawn[index as usize]));
        while let Some(index) = open.pop() {
            let mut latest = self.entries[index as usize].latest;
            while let Some(&(source, before)) = self.edges.get((latest as usize).wrapping_sub(1)) {
                open.extend(std::mem::take(&mut self.drawn[source as usize]).then_some(source));
                latest = before;
            }
        }
        Ok(())
    }

    /// The positions that it has reached last.
    pub fn latest(&self) -> impl Iterator<Item = Component> + '_ {
        self.last_expanded
            .iter()
            .chain(self.queue.iter().rev().take(2).rev())
            .map(|&key| Component { key, instance: self.instance })
    }

    /// Keeps only the outcomes of a finished search.
    fn settle(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        (self.edges, self.drawn) = Default::default();
        self.numbers.map_cells(|cell| match usize::try_from(cell - 1) {
            Ok(index) => !((WON - entries[index].state).min(2) as TableCell),
            Err(_) => cell,
        });
    }

    #[inline(always)]
    fn expand<G: Successors>(
        &mut self,
        own: usize,
        key: Key,
        graph: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &Tables,
    ) -> Result<()> {
        let component = Component { key, instance: self.instance };
        self.expansion.begin();
        let known = shortcuts.value(component, graph, tables)?;
        if known.is_none() {
            self.expansion.expand(component, Worth::Ignored, MOST_OPTIONS, graph, tables)?;
        }
        graph.budget().tick(8)?;
        // A mex above 0 shows an option of value 0, whatever the unknown options are.
        if known.unwrap_or_else(|| self.expansion.values.mex()) != 0 {
            self.decide(own, WON);
            return Ok(());
        }
        let mut gaps = u32::from(self.expansion.has_overflowed);
        for option in self.expansion.terms.split_inclusive(|term| term.is_last) {
            match option {
                [term] if term.component.instance == self.instance && term.shift == 0 => {
                    self.options.push(term.component.key)
                }
                _ => gaps += 1,
            }
        }
        self.gaps.extend((gaps > 0).then_some(own as u32));
        self.batch.push((own, self.options.len(), gaps));
        Ok(())
    }

    /// Adds the edges of the batch, and decides what they decide.
    fn link(&mut self, budget: &Budget) -> Result<()> {
        let (options, batch) = (std::mem::take(&mut self.options), std::mem::take(&mut self.batch));
        // Two loops with no branch bring in the cells and the entries, many at once.
        let cells: Vec<TableCell> = options.iter().map(|&key| self.numbers.get(key)).collect();
        std::hint::black_box(cells.iter().fold(0, |all, &cell| all ^ self.entries[(cell - 1).max(0) as usize].state));
        let mut start = 0;
        for &(own, end, gaps) in &batch {
            let (mut open, mut is_won) = (gaps, false);
            for &key in &options[std::mem::replace(&mut start, end)..end] {
                let cell = self.number(key, budget)?;
                let state = if cell < 0 { WON - !cell as u32 } else { self.entries[cell as usize - 1].state };
                is_won |= state == LOST;
                open += u32::from(state < LOST);
                if cell > 0 && state < LOST {
                    let entry = &mut self.entries[cell as usize - 1];
                    self.edges.push((own as u32, entry.latest));
                    entry.latest = self.edges.len() as u32;
                }
            }
            match open {
                _ if is_won => self.decide(own, WON),
                0 => self.decide(own, LOST),
                open => self.entries[own].state = open,
            }
        }
        (self.options, self.batch) = (options, batch);
        self.options.clear();
        self.batch.clear();
        Ok(())
    }
}
