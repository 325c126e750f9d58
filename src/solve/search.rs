//! The general search: Grundy values by depth-first search on an explicit stack, for any game.
//!
//! Known options leave only a mark, and only a bounded number of unknown ones wait on the stack. If there were more,
//! the component is expanded again. So memory grows with positions, and not with moves.
//!
//! Cycles are found as Tarjan's strongly connected sets (1972). Edges are kept only inside such a set, which is valued
//! by Smith's rule once it is complete.

use hashbrown::HashSet;

use super::cell::{open_cell, open_height};
use super::expansion::{Expansion, Shortcuts, Term};
use super::kept_values::KeptValues;
use super::labelling::TarjanStack;
use super::tables::Tables;
use crate::base::cache::Marks;
use crate::base::{Budget, Result};
use crate::graph::{Component, Successors, Worth};
use crate::theory::GrundyValue;

/// How many unknown options a component may leave waiting at first, while the stack is low and once it is high.
const ROOMY: u32 = 256;
const TIGHT: u32 = 4;
const HIGH_STACK: usize = 1 << 18;
const TICKS_PER_EXPANSION: usize = 4;

/// A component on the path of the search.
struct OpenComponent {
    component: Component,
    /// Where its unknown options start among the terms.
    terms_start: usize,
    /// Its terms below this one are still to be visited.
    next: usize,
    /// Where its marks start among the saved ones.
    saved_start: usize,
    /// Its height in Tarjan's stack.
    height: u32,
    /// 0 if the saved marks and the terms are all its options, and otherwise the room for its next expansion.
    room_for_rerun: u32,
}

/// The scratch of the general search. It is kept from one search to the next for its allocations.
pub(crate) struct Search {
    expansion: Expansion,
    path: Vec<OpenComponent>,
    /// The marks of the components on the path, as bits.
    saved: Vec<u64>,
    /// The components that are finished but for a cycle through one that is not.
    tarjan: TarjanStack,
    /// Until a cycle is met every open cell holds height 0, which fits a byte.
    has_heights: bool,
    /// The components on a cycle through a `worth`, which are solved again without it.
    distrusted: HashSet<Component>,
    kept: KeptValues,
    /// Where the last search that did not finish had got to.
    pub last_stand: LastStand,
}

#[derive(Default)]
pub(crate) struct LastStand {
    /// The last few components on its path, latest last.
    pub latest: Vec<Component>,
    /// The greatest natural number that was the state of a component on its path.
    pub farthest: u64,
}

impl Search {
    pub fn new() -> Search {
        Search {
            expansion: Expansion::new(),
            path: vec![],
            saved: vec![],
            tarjan: TarjanStack::default(),
            has_heights: false,
            distrusted: HashSet::new(),
            last_stand: LastStand::default(),
            kept: KeptValues::default(),
        }
    }

    /// The value of `root`, which must not be in the tables yet; or `None` if more than `most_open` components come to
    /// be open at once. Whatever happens, the tables are left with finished values only.
    pub fn solve<G: Successors>(
        &mut self,
        root: Component,
        most_open: usize,
        graph: &mut G,
        shortcuts: &mut dyn Shortcuts<G>,
        tables: &mut Tables,
    ) -> Result<Option<GrundyValue>> {
        let result = SearchRun { search: self, graph, shortcuts, tables }.run(root, most_open);
        let is_unfinished = result.is_err() || !self.path.is_empty();
        if is_unfinished {
            self.abandon(root, tables);
        }
        if is_unfinished || self.path.capacity() > HIGH_STACK || self.has_heights || !self.distrusted.is_empty() {
            self.release();
        }
        result.map(|()| tables.value(root))
    }

    /// Notes where the search stood, and takes its open components out of the tables.
    #[cold]
    fn abandon(&mut self, root: Component, tables: &mut Tables) {
        let on_path = || self.path.iter().map(|open| open.component);
        let latest =
            if self.path.is_empty() { vec![root] } else { on_path().skip(self.path.len().saturating_sub(3)).collect() };
        let farthest = on_path().filter_map(|component| component.key.as_natural()).max().unwrap_or(0) as u64;
        let unlimited = Budget::unlimited();
        for component in on_path().chain(self.tarjan.components(0)) {
            if open_height(tables.cell(component)).is_some() {
                // Clearing a cell allocates nothing, so it cannot fail.
                let _ = tables.set_cell(component, 0, &unlimited);
            }
        }
        self.last_stand = LastStand { latest, farthest };
    }

    /// Gives back the memory of a search that was large, and forgets what held only for that one.
    fn release(&mut self) {
        self.expansion.terms = Vec::new();
        self.path = Vec::new();
        self.saved = Vec::new();
        self.tarjan = TarjanStack::default();
        self.has_heights = false;
        self.distrusted = HashSet::new();
    }

    /// How many components are open.
    fn height(&self) -> usize {
        self.path.len() + self.tarjan.len()
    }

    /// Keeps what the last expansion, which had this much `room`, found for the last component on the path. If that is
    /// too much to keep, notes that it must be expanded again.
    #[inline(always)]
    fn suspend(&mut self, room: u32) {
        let is_complete = !self.expansion.has_overflowed && self.expansion.values.save(&mut self.saved);
        let top = self.path.len() - 1;
        self.path[top].room_for_rerun = if is_complete { 0 } else { room.saturating_mul(2) };
        self.path[top].next = self.expansion.terms.len();
    }
}

/// One search, with all that it works on.
struct SearchRun<'a, G> {
    search: &'a mut Search,
    graph: &'a mut G,
    shortcuts: &'a mut dyn Shortcuts<G>,
    tables: &'a mut Tables,
}

impl<G: Successors> SearchRun<'_, G> {
    #[inline]
    fn run(&mut self, root: Component, most_open: usize) -> Result<()> {
        self.enter(root)?;
        while self.search.height() <= most_open
            && let Some(open) = self.search.path.last_mut()
        {
            let waiting = &self.search.expansion.terms[open.terms_start..open.next];
            match waiting.iter().rposition(|term| self.tables.cell(term.component) == 0) {
                Some(index) => {
                    let component = waiting[index].component;
                    open.next = open.terms_start + index;
                    self.enter(component)?;
                }
                None => self.resume()?,
            }
        }
        Ok(())
    }

    /// Tries the shortcuts on `component`, or else expands it. Returns true if that alone has valued it.
    #[inline(always)]
    fn expand(&mut self, component: Component, room: u32) -> Result<bool> {
        let Search { expansion, distrusted, kept, .. } = &mut *self.search;
        let terms_start = expansion.terms.len();
        self.tables.open(component.instance, self.graph);
        let by_shortcut = self.shortcuts.value(component, self.graph, self.tables)?;
        if by_shortcut.is_none() {
            if self.graph.budget().limits.cache.is_some() {
                kept.attend(component.instance, self.graph, self.tables)?;
            }
            let is_distrusted = !distrusted.is_empty() && distrusted.contains(&component);
            let worth = if is_distrusted { Worth::Ignored } else { Worth::Trusted };
            expansion.begin();
            expansion.expand(component, worth, room as usize, self.graph, self.tables)?;
        }
        self.graph.budget().tick(TICKS_PER_EXPANSION)?;
        if expansion.terms.len() > terms_start {
            return Ok(false);
        }
        match by_shortcut {
            // A method keeps its own values in the cache.
            Some(value) => self.tables.set_finite(component, value, self.graph.budget())?,
            None => self.finish(component)?,
        }
        Ok(true)
    }

    /// Values `component`, all of whose options have left their marks.
    #[inline(always)]
    fn finish(&mut self, component: Component) -> Result<()> {
        let value = self.search.expansion.values.mex();
        self.search.kept.note(component, &GrundyValue::Finite(value), self.graph.budget());
        self.tables.set_finite(component, value, self.graph.budget())
    }

    /// Values `component` at once, or else puts it on the path.
    #[inline(always)]
    fn enter(&mut self, component: Component) -> Result<()> {
        let terms_start = self.search.expansion.terms.len();
        let room = if terms_start < HIGH_STACK { ROOMY } else { TIGHT };
        if self.expand(component, room)? {
            return Ok(());
        }
        let search = &mut *self.search;
        let height = search.height();
        let cell = open_cell(if search.has_heights { height } else { 0 })?;
        self.tables.set_cell(component, cell, self.graph.budget())?;
        search.path.push(OpenComponent {
            component,
            terms_start,
            next: 0,
            saved_start: search.saved.len(),
            height: height as u32,
            room_for_rerun: 0,
        });
        search.suspend(room);
        Ok(())
    }

    /// Goes on with the last component on the path, all of whose waiting options have been visited.
    #[inline(always)]
    fn resume(&mut self) -> Result<()> {
        let top = self.search.path.len() - 1;
        let OpenComponent { component, terms_start, saved_start, room_for_rerun, .. } = self.search.path[top];
        if room_for_rerun == 0 {
            self.search.expansion.begin();
            self.search.expansion.values.restore(&self.search.saved[saved_start..]);
            self.search.saved.truncate(saved_start);
        } else {
            self.search.expansion.terms.truncate(terms_start);
            if self.expand(component, room_for_rerun)? {
                self.search.path.pop();
                return Ok(());
            }
            let expansion = &self.search.expansion;
            let is_unvisited = |term: &Term| self.tables.cell(term.component) == 0;
            if expansion.has_overflowed || expansion.terms[terms_start..].iter().any(is_unvisited) {
                self.search.suspend(room_for_rerun);
                return Ok(());
            }
        }
        mark_finished(&mut self.search.expansion, terms_start, self.tables);
        if self.search.expansion.terms.len() > terms_start {
            return self.finish_near_cycle();
        }
        self.finish(component)?;
        self.search.path.pop();
        Ok(())
    }

    /// Finishes the last component on the path, some of whose options are open or infinite.
    #[inline(never)]
    fn finish_near_cycle(&mut self) -> Result<()> {
        let (search, tables, budget) = (&mut *self.search, &mut *self.tables, self.graph.budget());
        let depth = search.path.len() - 1;
        let OpenComponent { component, terms_start, height, .. } = search.path[depth];
        let height = height as usize;
        let lowest_open = |tables: &Tables| {
            let options = &search.expansion.terms[terms_start..];
            options.iter().filter_map(|term| open_height(tables.cell(term.component))).min()
        };
        if !search.has_heights && lowest_open(tables).is_some() {
            for open in &search.path {
                tables.set_cell(open.component, open_cell(open.height as usize)?, budget)?;
            }
            search.has_heights = true;
        }
        let lowest = lowest_open(tables);
        search.tarjan.add(component, &mut search.expansion, terms_start);
        search.path.pop();
        if let Some(lower) = lowest.filter(|&lowest| lowest < height) {
            return tables.set_cell(component, open_cell(lower)?, budget);
        }

        // It is the root of a strongly connected set, whose members are those that joined since it was entered.
        let first = height - depth;
        if !search.tarjan.cycles_through_worth(first, tables) {
            search.tarjan.label(first, lowest.is_some(), tables, budget)?;
            if budget.limits.cache.is_some() {
                if lowest.is_some() {
                    let is_played =
                        tables.has_played_cycle(search.tarjan.components(first).next().unwrap_or(component).instance);
                    self.graph.mark(component.instance, if is_played { Marks::PLAYED_CYCLE } else { Marks::CLAIM });
                }
                for member in search.tarjan.components(first) {
                    tables.value(member).iter().for_each(|value| search.kept.note(member, value, budget));
                }
            }
            search.tarjan.truncate(first);
            return Ok(());
        }
        for member in search.tarjan.components(first) {
            search.distrusted.insert(member);
            tables.set_cell(member, 0, budget)?;
        }
        search.tarjan.truncate(first);
        self.enter(component)
    }
}

/// Marks the options from the term `start` on that now have a finite value, and keeps only the others.
#[inline(always)]
fn mark_finished(expansion: &mut Expansion, start: usize, tables: &Tables) {
    let Expansion { values, terms, .. } = expansion;
    let mut kept = start;
    let mut option_start = start;
    let mut shift = 0;
    for index in start..terms.len() {
        let term = terms[index];
        match tables.finite(tables.cell(term.component)) {
            Some(value) => shift ^= value,
            None => {
                terms[kept] = Term { is_last: false, ..term };
                kept += 1;
            }
        }
        if term.is_last {
            shift ^= term.shift;
            match &mut terms[option_start..kept] {
                [] => values.mark(shift),
                [.., last] => *last = Term { component: last.component, shift, ..term },
            }
            option_start = kept;
            shift = 0;
        }
    }
    terms.truncate(kept);
}
