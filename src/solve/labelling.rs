//! Values inside one strongly connected set of components, by Smith's rule.
//!
//! A position gets the value `m`, the mex of its options that have one, as soon as each option without a value is
//! *reversible*: it has an option valued `m`. Whatever is never labelled so is infinite.
//!
//! The order of labelling does not matter (Fraenkel and Perl), so a work list will do. A member is tried again when one
//! of its options gets a value, and when an option of one of its options does.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use super::cell::{TableCell, open_cell, open_height};
use super::expansion::{Expansion, Term};
use super::tables::Tables;
use crate::base::{Budget, Result, ones};
use crate::graph::Component;
use crate::theory::{GrundyValue, Nimber};

const UNLABELLED: Nimber = Nimber::MAX;
/// The values below this are kept as the bits of a word.
const LOW_VALUES: Nimber = u64::BITS as Nimber;
/// About what labelling a set allocates.
const BYTES_PER_MEMBER: usize = 40;
const BYTES_PER_TERM: usize = 16;
const TICKS_PER_ATTEMPT: usize = 4;

/// A component on Tarjan's stack.
struct StackMember {
    component: Component,
    /// The low values among its options, as bits.
    low_values: u64,
    terms_start: usize,
}

/// The components that wait for their strongly connected set to be complete. Each has the values of its finished
/// options, and the terms of those that are open or infinite.
#[derive(Default)]
pub(super) struct TarjanStack {
    members: Vec<StackMember>,
    terms: Vec<Term>,
    /// The other values among the options, each after the place of its member on the stack.
    high_values: BTreeSet<(usize, Nimber)>,
}

impl TarjanStack {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// The members from the place `first` on.
    pub fn components(&self, first: usize) -> impl Iterator<Item = Component> + '_ {
        self.members[first..].iter().map(|member| member.component)
    }

    /// Pushes `component`, and takes over the marks of its `expansion` and the terms from `start` on.
    pub fn add(&mut self, component: Component, expansion: &mut Expansion, start: usize) {
        let (low_values, high_values) = expansion.values.values();
        self.high_values.extend(high_values.map(|value| (self.members.len(), value)));
        self.members.push(StackMember { component, low_values, terms_start: self.terms.len() });
        self.terms.extend(expansion.terms.drain(start..));
    }

    /// Drops the members from `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.terms.truncate(self.members[first].terms_start);
        self.members.truncate(first);
        self.high_values.split_off(&(first, 0));
    }

    /// Whether a member from `first` on has an option that came through a `worth` and has no finite value. A `worth`
    /// promises a finite value, so one that leads to an infinite position is no better than a cycle.
    pub fn cycles_through_worth(&self, first: usize, tables: &Tables) -> bool {
        let terms = &self.terms[self.members[first].terms_start..];
        terms.iter().any(|term| term.is_trusted && tables.finite(tables.cell(term.component)).is_none())
    }

    /// Values the members from `first` on, which are one strongly connected set. A set of one may have no cycle.
    pub fn label(&mut self, first: usize, is_cyclic: bool, tables: &mut Tables, budget: &Budget) -> Result<()> {
        let count = self.len() - first;
        let first_term = self.members[first].terms_start;
        let terms = &self.terms[first_term..];
        budget.reserve(count.saturating_mul(BYTES_PER_MEMBER).saturating_add(BYTES_PER_TERM * terms.len()))?;
        // For now the cell of each member holds its index in the set, so that a term leads to its member.
        for (index, component) in self.components(first).enumerate() {
            tables.set_cell(component, open_cell(index)?, budget)?;
        }
        // The claim of a draw is the only option of its position.
        let is_claim = count == 1 && terms.len() == 1 && self.members[first].low_values == 0;
        if is_cyclic && !is_claim {
            tables.note_played_cycle(self.members[first].component.instance);
        }
        let mut labeller = SmithLabeller {
            members: &mut self.members[first..],
            first_member: first,
            terms,
            first_term,
            cells: terms.iter().map(|term| tables.cell(term.component)).collect(),
            high_values: &mut self.high_values,
            labels: vec![UNLABELLED; count],
            attempts: vec![LastAttempt::default(); count],
            tables,
        };
        let order = labeller.label_all(budget)?;
        let values: Vec<GrundyValue> = (0..count).map(|member| labeller.value(member)).collect();
        // Half a set would later be taken for finished positions off any cycle, so nothing may stop this.
        let unlimited = Budget::unlimited();
        for (component, value) in self.components(first).zip(values) {
            match value {
                GrundyValue::Finite(value) => tables.set_finite(component, value, &unlimited)?,
                infinite @ GrundyValue::Infinite(_) => tables.set_rare(component, infinite, &unlimited)?,
            }
        }
        budget.count_positions(count);
        if is_cyclic {
            tables.add_strong_set(order.iter().map(|&member| self.members[first + member as usize].component));
        }
        Ok(())
    }
}

/// How far the last attempt to label a member has got. The next one goes on from there.
#[derive(Clone, Copy, Default)]
struct LastAttempt {
    mex: u32,
    /// How many of the member's terms are known not to stand in the way of that value.
    cleared_terms: u32,
}

/// What the labels so far say about one option.
struct OptionState {
    /// Where its terms end.
    end: usize,
    /// The xor of its parts that have a value.
    shift: Nimber,
    /// How many parts have no value, and the cell of the last of those.
    unvalued_parts: usize,
    unvalued_cell: TableCell,
}

/// An option in which some member is a part.
#[derive(Clone, Copy, Default)]
struct Occurrence {
    /// The member whose option it is.
    owner: u32,
    first_term: u32,
}

/// For every member, the options in which it is a part.
struct Occurrences {
    /// Where the list of each member starts, and then where the last one ends.
    starts: Vec<u32>,
    lists: Vec<Occurrence>,
}

impl Occurrences {
    #[inline(always)]
    fn of(&self, member: usize) -> &[Occurrence] {
        &self.lists[self.starts[member] as usize..self.starts[member + 1] as usize]
    }
}

/// The members that are to be tried.
struct WorkList {
    queue: VecDeque<u32>,
    /// True for the members in the queue, and for those that are labelled and so must never join it again.
    is_barred: Vec<bool>,
}

impl WorkList {
    #[inline(always)]
    fn add(&mut self, member: u32) {
        if !std::mem::replace(&mut self.is_barred[member as usize], true) {
            self.queue.push_back(member);
        }
    }
}

/// The labelling of one strongly connected set. Its members and terms are numbered from 0.
struct SmithLabeller<'a> {
    members: &'a mut [StackMember],
    /// The place on the stack of member 0, which the keys of `high_values` include.
    first_member: usize,
    terms: &'a [Term],
    /// The place on the stack of term 0, which each `terms_start` includes.
    first_term: usize,
    /// For each term, the cell of its component: open with the index of a member, or infinite.
    cells: Vec<TableCell>,
    high_values: &'a mut BTreeSet<(usize, Nimber)>,
    /// For each member, its value or [`UNLABELLED`].
    labels: Vec<Nimber>,
    attempts: Vec<LastAttempt>,
    tables: &'a Tables,
}

impl SmithLabeller<'_> {
    /// Labels all the members that can be, and returns them in that order.
    fn label_all(&mut self, budget: &Budget) -> Result<Vec<u32>> {
        let occurrences = self.occurrences();
        let count = self.members.len();
        let mut work = WorkList { queue: (0..count as u32).collect(), is_barred: vec![true; count] };
        let mut order = Vec::new();
        while let Some(member) = work.queue.pop_front() {
            budget.tick(TICKS_PER_ATTEMPT)?;
            let Some(label) = self.attempt(member as usize) else {
                work.is_barred[member as usize] = false;
                continue;
            };
            self.labels[member as usize] = label;
            order.push(member);
            for occurrence in occurrences.of(member as usize) {
                work.add(occurrence.owner);
                let owner = occurrence.owner as usize;
                let OptionState { shift: value, unvalued_parts, .. } = self.option(occurrence.first_term as usize);
                if unvalued_parts > 0 || self.labels[owner] != UNLABELLED || self.has_option_valued(owner, value) {
                    continue;
                }
                // With an option of a new value, the owner may have become reversible for those that move to it.
                self.add_option_value(owner, value);
                budget.tick(occurrences.of(owner).len())?;
                for above in occurrences.of(owner) {
                    work.add(above.owner);
                }
            }
        }
        Ok(order)
    }

    /// The value that `member` can be given now, if any.
    fn attempt(&mut self, member: usize) -> Option<Nimber> {
        let LastAttempt { mut mex, mut cleared_terms } = self.attempts[member];
        while self.has_option_valued(member, mex.into()) {
            mex += 1;
            cleared_terms = 0;
        }
        let terms = self.terms_of(member);
        let mut at = terms.start + cleared_terms as usize;
        while at < terms.end {
            let option = self.option(at);
            let is_clear = match option.unvalued_parts {
                0 => true,
                1 => self.can_move_to(option.unvalued_cell, Nimber::from(mex) ^ option.shift),
                // One move leaves the other part without a value.
                _ => false,
            };
            if !is_clear {
                break;
            }
            at = option.end;
        }
        self.attempts[member] = LastAttempt { mex, cleared_terms: (at - terms.start) as u32 };
        (at == terms.end).then_some(mex.into())
    }

    /// Whether the unlabelled or infinite component with this `cell` has an option with this `value`.
    #[inline(always)]
    fn can_move_to(&self, cell: TableCell, value: Nimber) -> bool {
        if let Some(member) = open_height(cell) {
            return self.has_option_valued(member, value);
        }
        matches!(self.tables.rare(cell), Some(GrundyValue::Infinite(exits)) if exits.binary_search(&value).is_ok())
    }

    fn terms_of(&self, member: usize) -> Range<usize> {
        let end = self.members.get(member + 1).map_or(self.terms.len(), |next| next.terms_start - self.first_term);
        self.members[member].terms_start - self.first_term..end
    }

    fn has_option_valued(&self, member: usize, value: Nimber) -> bool {
        if value < LOW_VALUES {
            self.members[member].low_values >> value & 1 == 1
        } else {
            self.high_values.contains(&(self.first_member + member, value))
        }
    }

    fn add_option_value(&mut self, member: usize, value: Nimber) {
        if value < LOW_VALUES {
            self.members[member].low_values |= 1 << value;
        } else {
            self.high_values.insert((self.first_member + member, value));
        }
    }

    /// Reads the option whose terms begin at `start`.
    fn option(&self, start: usize) -> OptionState {
        let mut option = OptionState { end: start, shift: 0, unvalued_parts: 0, unvalued_cell: 0 };
        loop {
            let cell = self.cells[option.end];
            match open_height(cell).map(|member| self.labels[member]) {
                Some(label) if label != UNLABELLED => option.shift ^= label,
                _ => {
                    option.unvalued_parts += 1;
                    option.unvalued_cell = cell;
                }
            }
            let term = &self.terms[option.end];
            option.end += 1;
            if term.is_last {
                option.shift ^= term.shift;
                return option;
            }
        }
    }

    /// A counting sort of the terms by the members that they lead to.
    fn occurrences(&self) -> Occurrences {
        let mut starts = vec![0u32; self.members.len() + 1];
        for member in self.cells.iter().filter_map(|&cell| open_height(cell)) {
            starts[member] += 1;
        }
        // Each start is first the end of its list, which is then filled backwards.
        for member in 1..starts.len() {
            starts[member] += starts[member - 1];
        }
        let mut lists = vec![Occurrence::default(); starts[self.members.len()] as usize];
        for owner in 0..self.members.len() {
            let terms = self.terms_of(owner);
            let mut option_start = terms.start;
            for at in terms {
                if let Some(member) = open_height(self.cells[at]) {
                    starts[member] -= 1;
                    lists[starts[member] as usize] =
                        Occurrence { owner: owner as u32, first_term: option_start as u32 };
                }
                if self.terms[at].is_last {
                    option_start = at + 1;
                }
            }
        }
        Occurrences { starts, lists }
    }

    /// The value of `member` once the labelling is over.
    fn value(&self, member: usize) -> GrundyValue {
        if self.labels[member] != UNLABELLED {
            return GrundyValue::Finite(self.labels[member]);
        }
        let place = self.first_member + member;
        let low = ones(self.members[member].low_values.into()).map(Nimber::from);
        let high = self.high_values.range((place, 0)..(place + 1, 0)).map(|&(_, value)| value);
        GrundyValue::infinite(low.chain(high))
    }
}
