//! Values inside one strongly connected set of components, by Smith's rule.
//!
//! A position gets the value `m`, the mex of its options that have one, as soon as each option without a value has an
//! option valued `m`. The order of labelling does not matter (Fraenkel and Perl), so a work list will do. Whatever is
//! never labelled is infinite.

use std::collections::{BTreeSet, VecDeque};

use super::cell::{TableCell, open_cell, open_height};
use super::expansion::{Expansion, Term};
use super::tables::Tables;
use crate::base::{Budget, Result, ones};
use crate::graph::Component;
use crate::theory::{GrundyValue, Nimber};

const UNLABELLED: Nimber = Nimber::MAX;

struct Member {
    component: Component,
    /// The values below 64 among its options.
    seen: u64,
    terms_start: usize,
}

/// The positions that wait for their strongly connected set to be complete, with their options that are open or infinite.
#[derive(Default)]
pub(super) struct TarjanStack {
    members: Vec<Member>,
    terms: Vec<Term>,
    /// Each member's values from 64 up.
    seen_high: BTreeSet<(usize, Nimber)>,
}

impl TarjanStack {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn components(&self, first: usize) -> impl Iterator<Item = Component> + '_ {
        self.members[first..].iter().map(|member| member.component)
    }

    /// Takes over the marks of `expansion`, and its terms from `start` on.
    pub fn add(&mut self, component: Component, expansion: &mut Expansion, start: usize) {
        let (seen, high) = expansion.values.values();
        self.seen_high.extend(high.map(|value| (self.members.len(), value)));
        self.members.push(Member { component, seen, terms_start: self.terms.len() });
        self.terms.extend(expansion.terms.drain(start..));
    }

    pub fn truncate(&mut self, first: usize) {
        self.terms.truncate(self.members[first].terms_start);
        self.members.truncate(first);
        self.seen_high.split_off(&(first, 0));
    }

    pub fn cycles_through_worth(&self, first: usize, tables: &Tables) -> bool {
        let mut options = self.terms[self.members[first].terms_start..].split_inclusive(|term| term.is_last);
        // A `worth` promises a finite value, so one that leads to an infinite position is no better than a cycle.
        options.any(|parts| {
            parts.iter().any(|term| term.is_trusted && tables.finite(tables.cell(term.component)).is_none())
        })
    }

    /// Values the members from `first` on, which are one strongly connected set.
    pub fn label(&mut self, first: usize, is_cyclic: bool, tables: &mut Tables, budget: &Budget) -> Result<()> {
        let (count, base) = (self.len() - first, self.members[first].terms_start);
        budget.reserve(40 * count + 16 * (self.terms.len() - base))?;
        for (index, component) in self.components(first).enumerate() {
            tables.set_cell(component, open_cell(index)?, budget)?;
        }
        let targets = self.terms[base..].iter().map(|term| tables.cell(term.component)).collect();
        let mut labelling = Labelling {
            terms: &self.terms[base..],
            targets,
            base,
            first,
            members: &mut self.members[first..],
            seen_high: &mut self.seen_high,
            values: vec![UNLABELLED; count],
            progress: vec![(0, 0); count],
            tables,
        };
        let order = labelling.run(budget)?;
        let values: Vec<GrundyValue> = (0..count).map(|index| labelling.value(index)).collect();
        // Half a set would later be taken for finished positions off any cycle, so nothing may stop this.
        let unlimited = Budget::unlimited();
        for (component, value) in self.components(first).zip(values) {
            match value {
                GrundyValue::Finite(value) => tables.set_finite(component, value, &unlimited)?,
                infinite => tables.set_rare(component, infinite, &unlimited)?,
            }
        }
        budget.count_positions(count);
        if is_cyclic {
            tables.add_strong_set(order.iter().map(|&index| self.members[first + index as usize].component));
        }
        Ok(())
    }
}

struct Labelling<'a> {
    terms: &'a [Term],
    /// For each term, the cell of its position: open with the member's index, or infinite.
    targets: Vec<TableCell>,
    /// What `terms_start` and the keys of `seen_high` count from.
    base: usize,
    first: usize,
    members: &'a mut [Member],
    seen_high: &'a mut BTreeSet<(usize, Nimber)>,
    values: Vec<Nimber>,
    /// For each member, the mex so far and how many of its terms are known not to stand in the way of that value.
    progress: Vec<(u32, u32)>,
    tables: &'a Tables,
}

impl Labelling<'_> {
    fn span(&self, member: usize) -> std::ops::Range<usize> {
        let end = self.members.get(member + 1).map_or(self.terms.len(), |next| next.terms_start - self.base);
        self.members[member].terms_start - self.base..end
    }

    fn has_seen(&self, member: usize, value: Nimber) -> bool {
        if value < 64 {
            self.members[member].seen >> value & 1 == 1
        } else {
            self.seen_high.contains(&(self.first + member, value))
        }
    }

    /// Reads the option whose terms begin at `start`: where they end, the xor of its valued parts, how many parts
    /// have no value, and one of those.
    fn option(&self, start: usize) -> (usize, Nimber, usize, TableCell) {
        let (mut at, mut shift, mut unvalued, mut which) = (start, 0, 0, 0);
        loop {
            match open_height(self.targets[at]).map(|member| self.values[member]) {
                Some(value) if value != UNLABELLED => shift ^= value,
                _ => (unvalued, which) = (unvalued + 1, self.targets[at]),
            }
            at += 1;
            if self.terms[at - 1].is_last {
                return (at, shift ^ self.terms[at - 1].shift, unvalued, which);
            }
        }
    }

    /// The value that `member` can be given now, if any.
    fn attempt(&mut self, member: usize) -> Option<Nimber> {
        let (mut mex, mut cleared) = self.progress[member];
        while self.has_seen(member, mex.into()) {
            (mex, cleared) = (mex + 1, 0);
        }
        let span = self.span(member);
        let mut at = span.start + cleared as usize;
        while at < span.end {
            let (end, shift, unvalued, cell) = self.option(at);
            let wanted = Nimber::from(mex) ^ shift;
            let reverses = || match (open_height(cell), self.tables.rare(cell)) {
                (Some(other), _) => self.has_seen(other, wanted),
                (_, Some(GrundyValue::Infinite(exits))) => exits.binary_search(&wanted).is_ok(),
                _ => false,
            };
            if unvalued > 1 || unvalued == 1 && !reverses() {
                break;
            }
            at = end;
        }
        self.progress[member] = (mex, (at - span.start) as u32);
        (at == span.end).then_some(mex.into())
    }

    /// For each member, where its list begins; and the lists, of the owner and first term of each option it is in.
    fn predecessors(&self) -> (Vec<u32>, Vec<(u32, u32)>) {
        let mut starts = vec![0u32; self.members.len() + 1];
        self.targets.iter().filter_map(|&cell| open_height(cell)).for_each(|target| starts[target] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut uses = vec![(0, 0); starts[self.members.len()] as usize];
        for owner in 0..self.members.len() {
            let mut option = self.span(owner).start;
            for at in self.span(owner) {
                if let Some(target) = open_height(self.targets[at]) {
                    starts[target] -= 1;
                    uses[starts[target] as usize] = (owner as u32, option as u32);
                }
                option = if self.terms[at].is_last { at + 1 } else { option };
            }
        }
        (starts, uses)
    }

    /// Labels all that can be, and returns them in that order.
    fn run(&mut self, budget: &Budget) -> Result<Vec<u32>> {
        let (starts, uses) = self.predecessors();
        let uses_of = |member: usize| &uses[starts[member] as usize..starts[member + 1] as usize];
        let mut queue: VecDeque<u32> = (0..self.members.len() as u32).collect();
        let mut is_queued = vec![true; self.members.len()];
        let mut order = Vec::new();
        while let Some(member) = queue.pop_front() {
            budget.tick(4)?;
            let Some(value) = self.attempt(member as usize) else {
                is_queued[member as usize] = false;
                continue;
            };
            self.values[member as usize] = value;
            order.push(member);
            let mut wake = |member: u32| {
                if !std::mem::replace(&mut is_queued[member as usize], true) {
                    queue.push_back(member);
                }
            };
            for &(owner, option) in uses_of(member as usize) {
                wake(owner);
                let (_, value, unvalued, _) = self.option(option as usize);
                if unvalued > 0 || self.values[owner as usize] != UNLABELLED || self.has_seen(owner as usize, value) {
                    continue;
                }
                match value {
                    0..64 => self.members[owner as usize].seen |= 1 << value,
                    _ => drop(self.seen_high.insert((self.first + owner as usize, value))),
                }
                budget.tick(uses_of(owner as usize).len())?;
                uses_of(owner as usize).iter().for_each(|&(above, _)| wake(above));
            }
        }
        Ok(order)
    }

    fn value(&self, member: usize) -> GrundyValue {
        if self.values[member] != UNLABELLED {
            return GrundyValue::Finite(self.values[member]);
        }
        let high =
            self.seen_high.range((self.first + member, 0)..(self.first + member + 1, 0)).map(|&(_, value)| value);
        GrundyValue::infinite(ones(self.members[member].seen.into()).map(Nimber::from).chain(high))
    }
}
