//! Depth-first search for Grundy values, on an explicit stack, with Tarjan's components for cycles.
//!
//! Known options leave only a mark, and only a bounded number of unknown ones wait on the stack; if there were more,
//! the position's rules run again. So memory grows with positions, and edges are kept only inside a component.

use hashbrown::HashSet;

use super::labelling::Tangle;
use super::store::{open_cell, open_height};
use super::{Node, Rules, Store};
use crate::base::{Budget, Result};
use crate::theory::GrundyValue;

/// How many unknown options a position may leave waiting at first, while the stack is low and once it is high.
const ROOMY: u32 = 256;
const TIGHT: u32 = 4;
const HIGH_STACK: usize = 1 << 18;

struct Frame {
    node: Node,
    terms_start: usize,
    /// The terms below this one are still to be visited.
    next: usize,
    saved_start: usize,
    height: u32,
    /// 0 if the saved marks and the terms are the whole story, and otherwise the room for the next run.
    rerun: u32,
}

#[derive(Default)]
pub(super) struct Search {
    frames: Vec<Frame>,
    saved: Vec<u64>,
    /// The positions that are finished but for a cycle through one that is not.
    tangle: Tangle,
    /// Until a cycle is met every open cell holds height 0, which fits a byte.
    has_heights: bool,
    /// Positions on a cycle through a `worth`.
    distrusted: HashSet<Node>,
}

/// The value of `root`. Whatever happens, the store is left with finished values only.
#[inline]
pub(crate) fn solve<R: Rules>(rules: &mut R, root: Node) -> Result<GrundyValue> {
    solve_within(rules, root, usize::MAX)
        .map(|value| value.unwrap_or_else(|| unreachable!("a finished search values its root")))
}

/// As [`solve`], but gives up once more than `most` positions are open at once.
#[inline]
pub(crate) fn solve_within<R: Rules>(rules: &mut R, root: Node, most: usize) -> Result<Option<GrundyValue>> {
    match rules.store().value(root) {
        None => solve_unknown(rules, root, most),
        known => Ok(known),
    }
}

fn solve_unknown<R: Rules>(rules: &mut R, root: Node, most: usize) -> Result<Option<GrundyValue>> {
    rules.store().latest.clear();
    let mut search = rules.store().search.take().unwrap_or_default();
    let result = search.run(rules, root, most);
    let store = rules.store();
    let is_unfinished = result.is_err() || !search.frames.is_empty();
    if is_unfinished {
        search.abandon(store, root);
    }
    if is_unfinished || search.frames.capacity() > HIGH_STACK || search.has_heights || !search.distrusted.is_empty() {
        store.survey.terms = Vec::new();
    } else {
        store.search = Some(search);
    }
    result.map(|()| store.value(root))
}

impl Search {
    #[inline]
    fn run<R: Rules>(&mut self, rules: &mut R, root: Node, most: usize) -> Result<()> {
        self.enter(rules, root)?;
        while let (open, Some(frame)) = (self.frames.len() + self.tangle.len(), self.frames.last_mut()) {
            if open > most {
                break;
            }
            let store = rules.store();
            let waiting = &store.survey.terms[frame.terms_start..frame.next];
            match waiting.iter().rposition(|term| store.cell(term.node) == 0) {
                Some(index) => {
                    let node = waiting[index].node;
                    frame.next = frame.terms_start + index;
                    self.enter(rules, node)?;
                }
                None => self.resume(rules)?,
            }
        }
        Ok(())
    }

    /// Runs the rules of `node`, and says whether that alone has valued it.
    #[inline(always)]
    fn survey<R: Rules>(&mut self, rules: &mut R, node: Node, room: u32) -> Result<bool> {
        let survey = &mut rules.store().survey;
        let start = survey.terms.len();
        survey.begin(room as usize);
        let known = rules.expand(node, self.distrusted.is_empty() || !self.distrusted.contains(&node))?;
        let (store, budget) = rules.store_and_budget();
        budget.tick(4)?;
        if store.survey.terms.len() > start {
            return Ok(false);
        }
        let value = known.unwrap_or_else(|| store.survey.mex());
        store.set_finite(node, value, budget).map(|()| true)
    }

    /// Keeps what the last run found for the top frame, or notes that it must run again.
    #[inline(always)]
    fn suspend(saved: &mut Vec<u64>, frame: &mut Frame, store: &Store, room: u32) {
        let complete = !store.survey.overflowed && store.survey.save(saved);
        frame.rerun = if complete { 0 } else { room.saturating_mul(2) };
        frame.next = store.survey.terms.len();
    }

    #[inline(always)]
    fn enter<R: Rules>(&mut self, rules: &mut R, node: Node) -> Result<()> {
        let terms_start = rules.store().survey.terms.len();
        let room = if terms_start < HIGH_STACK { ROOMY } else { TIGHT };
        if self.survey(rules, node, room)? {
            return Ok(());
        }
        let (store, budget) = rules.store_and_budget();
        let height = self.frames.len() + self.tangle.len();
        store.set_cell(node, open_cell(if self.has_heights { height } else { 0 })?, budget)?;
        let mut frame =
            Frame { node, terms_start, next: 0, saved_start: self.saved.len(), height: height as u32, rerun: 0 };
        Search::suspend(&mut self.saved, &mut frame, store, room);
        self.frames.push(frame);
        Ok(())
    }

    /// Goes on with the top frame, all of whose waiting options have been visited.
    #[inline(always)]
    fn resume<R: Rules>(&mut self, rules: &mut R) -> Result<()> {
        let top = self.frames.len() - 1;
        let Frame { node, terms_start, saved_start, rerun, .. } = self.frames[top];
        if rerun == 0 {
            let survey = &mut rules.store().survey;
            survey.begin(0);
            survey.restore(&self.saved[saved_start..]);
            self.saved.truncate(saved_start);
        } else {
            rules.store().survey.terms.truncate(terms_start);
            if self.survey(rules, node, rerun)? {
                self.frames.pop();
                return Ok(());
            }
            let store = rules.store();
            if store.survey.overflowed
                || store.survey.terms[terms_start..].iter().any(|term| store.cell(term.node) == 0)
            {
                Search::suspend(&mut self.saved, &mut self.frames[top], store, rerun);
                return Ok(());
            }
        }
        let (store, budget) = rules.store_and_budget();
        if mark_finished(store, terms_start) {
            let value = store.survey.mex();
            store.set_finite(node, value, budget)?;
            self.frames.pop();
            return Ok(());
        }
        if self.entangle(store, budget)? { Ok(()) } else { self.restart(rules, node) }
    }

    #[inline(never)]
    fn restart<R: Rules>(&mut self, rules: &mut R, node: Node) -> Result<()> {
        self.enter(rules, node)
    }

    /// Finishes the top frame, some of whose options are open or infinite. Says `false` if it must be solved again.
    fn entangle(&mut self, store: &mut Store, budget: &Budget) -> Result<bool> {
        let depth = self.frames.len() - 1;
        let Frame { node, terms_start, height, .. } = self.frames[depth];
        let height = height as usize;
        let lowest = |store: &Store| {
            store.survey.terms[terms_start..].iter().filter_map(|term| open_height(store.cell(term.node))).min()
        };
        if !self.has_heights && lowest(store).is_some() {
            for frame in &self.frames {
                store.set_cell(frame.node, open_cell(frame.height as usize)?, budget)?;
            }
            self.has_heights = true;
        }
        let lowest = lowest(store);
        self.tangle.add(node, &mut store.survey, terms_start);
        self.frames.pop();
        if let Some(lower) = lowest.filter(|&lowest| lowest < height) {
            return store.set_cell(node, open_cell(lower)?, budget).map(|()| true);
        }
        // The position is the root of a component: the members that joined since it was entered.
        let first = height - depth;
        let is_sound = !self.tangle.cycles_through_worth(first, store);
        if is_sound {
            self.tangle.label(first, lowest.is_some(), store, budget)?;
        } else {
            for member in self.tangle.nodes(first) {
                self.distrusted.insert(member);
                store.set_cell(member, 0, budget)?;
            }
        }
        self.tangle.truncate(first);
        Ok(is_sound)
    }

    #[cold]
    fn abandon(&mut self, store: &mut Store, root: Node) {
        // A method that this search has called may have told where it stood, which is later.
        if store.latest.is_empty() {
            store.latest = self.frames.iter().rev().take(3).rev().map(|frame| frame.node).collect();
            store.latest.extend(self.frames.is_empty().then_some(root));
        }
        let naturals = self.frames.iter().filter_map(|frame| frame.node.key.as_natural());
        store.farthest = naturals.max().unwrap_or(0) as usize;
        let unlimited = Budget::unlimited();
        for node in self.frames.iter().map(|frame| frame.node).chain(self.tangle.nodes(0)) {
            if open_height(store.cell(node)).is_some() {
                // Clearing a cell allocates nothing, so it cannot fail.
                let _ = store.set_cell(node, 0, &unlimited);
            }
        }
    }
}

/// Marks the options from `start` on that now have a finite value, keeps the others, and says whether none is left.
#[inline(always)]
fn mark_finished(store: &mut Store, start: usize) -> bool {
    let (mut kept, mut option_start, mut shift) = (start, start, 0);
    for index in start..store.survey.terms.len() {
        let term = store.survey.terms[index];
        match store.finite(store.cell(term.node)) {
            Some(value) => shift ^= value,
            None => {
                store.survey.terms[kept] = super::survey::Term { is_last: false, ..term };
                kept += 1;
            }
        }
        if term.is_last {
            shift ^= term.shift;
            match &mut store.survey.terms[option_start..kept] {
                [] => store.survey.mark(shift),
                [.., last] => *last = super::survey::Term { node: last.node, shift, ..term },
            }
            (option_start, shift) = (kept, 0);
        }
    }
    store.survey.terms.truncate(kept);
    kept == start
}
