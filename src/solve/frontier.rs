//! Outcomes alone, by breadth-first search with retrograde analysis as it goes.
//!
//! A position is won once an option is lost, and lost once all are won. That is a finite proof, which holds whatever
//! lies beyond the frontier. Only when nothing lies beyond it is an undecided position a draw.

use super::pages::prefer_huge;
use super::table::Table;
use super::{Cell, FamilyId, Key, Node, Rules};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::Budget;
use crate::theory::Outcome;

const WON: u32 = u32::MAX;
const LOST: u32 = u32::MAX - 1;
/// An expansion with more unknown options than this is not followed.
const MOST_OPTIONS: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Entry {
    /// `WON`, `LOST`, or how many options are not yet won. An entry that is not yet expanded has 1.
    state: u32,
    /// The last edge into it, counted from 1.
    latest: u32,
}

pub(crate) struct Frontier {
    family: FamilyId,
    /// Each position's index in `entries`, plus 1.
    numbers: Table,
    entries: Vec<Entry>,
    /// The source of an edge, and the edge before it into the same position.
    edges: Vec<(u32, u32)>,
    /// The last entries, which are not yet expanded.
    queue: std::collections::VecDeque<Key>,
    /// Whether some option was beyond this method: a sum, another game, or a position whose rules failed.
    has_gaps: bool,
    decided: Vec<u32>,
}

impl Frontier {
    pub fn new(family: FamilyId, layout: super::Layout) -> Frontier {
        let (entries, edges, queue, decided) = Default::default();
        Frontier { family, numbers: Table::new(layout), entries, edges, queue, has_gaps: false, decided }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty()
    }

    #[inline]
    pub fn outcome(&self, key: Key) -> Option<Outcome> {
        match self.entries.get((self.numbers.get(key) as usize).wrapping_sub(1))?.state {
            WON => Some(Outcome::Win),
            LOST => Some(Outcome::Lose),
            _ => (self.queue.is_empty() && !self.has_gaps).then_some(Outcome::Draw),
        }
    }

    #[inline(always)]
    fn number(&mut self, key: Key, budget: &Budget) -> Result<usize> {
        let known = self.numbers.get(key);
        if known > 0 {
            return Ok(known as usize - 1);
        }
        let cell =
            Cell::try_from(self.entries.len() + 1).ok().filter(|_| self.edges.len() < LOST as usize - MOST_OPTIONS);
        self.numbers.set(
            key,
            cell.ok_or_else(|| Diagnostic::limit("limit reached: more than 2**31 positions are undecided"))?,
            budget,
        )?;
        self.entries.push(Entry { state: 1, latest: 0 });
        self.queue.push_back(key);
        Ok(self.entries.len() - 1)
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
    pub fn explore<R: Rules>(
        &mut self,
        rules: &mut R,
        root: Key,
        least: usize,
        most: usize,
    ) -> Result<Option<Outcome>> {
        let index = self.number(root, rules.store_and_budget().1)?;
        while (self.entries[index].state < LOST || self.len() < least) && self.len() < most {
            let own = self.entries.len() - self.queue.len();
            let Some(key) = self.queue.pop_front() else { break };
            if own.is_multiple_of(1 << 14) {
                prefer_huge(&self.edges);
                prefer_huge(&self.entries);
            }
            let expanded = self.expand(rules, own, Node { key, family: self.family });
            rules.store().survey.terms.clear();
            match expanded {
                Err(error) if !error.is_stop() => self.has_gaps = true,
                other => other?,
            }
        }
        Ok(self.outcome(root))
    }

    #[inline(always)]
    fn expand<R: Rules>(&mut self, rules: &mut R, own: usize, node: Node) -> Result<()> {
        rules.store().survey.begin(MOST_OPTIONS);
        let known = rules.expand(node, false)?;
        let (store, budget) = rules.store_and_budget();
        budget.tick(8)?;
        if known.unwrap_or_else(|| store.survey.mex()) != 0 {
            self.decide(own, WON);
            return Ok(());
        }
        let (mut open, mut is_won) = (0, false);
        for option in store.survey.terms.split_inclusive(|term| term.is_last) {
            let (Some(term), 1) =
                (option.first().filter(|term| term.node.family == self.family && term.shift == 0), option.len())
            else {
                (open, self.has_gaps) = (open + 1, true);
                continue;
            };
            let target = self.number(term.node.key, budget)?;
            let entry = &mut self.entries[target];
            is_won |= entry.state == LOST;
            if entry.state < LOST {
                self.edges.push((own as u32, entry.latest));
                (entry.latest, open) = (self.edges.len() as u32, open + 1);
            }
        }
        self.has_gaps |= store.survey.overflowed;
        match open + u32::from(store.survey.overflowed) {
            _ if is_won => self.decide(own, WON),
            0 => self.decide(own, LOST),
            open => self.entries[own].state = open,
        }
        Ok(())
    }
}
