//! Keeps in the cache who wins the sums that the search of forms has finished.
//!
//! An atom goes by the fingerprint of its tree of play, so it is the same game in any run that has one of that name.
//! Each sum is noted in the journal of its greatest atom. On a page, an atom is named once and then numbered:
//!
//! ```text
//! | lost? | how many atoms | for each: its number on the page, its fingerprint if it is new there, and its count |
//! ```

use hashbrown::HashMap;

use super::components::{Components, Index};
use crate::base::cache::{Fingerprint, Reader, Writer};
use crate::base::{Budget, Journal, Result};

pub(super) struct KeptSums {
    /// The journal of each atom is a part of this one.
    whole: Journal,
    /// By component, as far as they have been covered.
    names: Vec<Fingerprint>,
    journals: HashMap<Index, Journal>,
    /// The first component of each name.
    by_name: HashMap<Fingerprint, Index>,
    /// The atoms whose journals have still to be read.
    unread: Vec<Index>,
}

impl KeptSums {
    pub fn new(whole: Journal) -> KeptSums {
        KeptSums { whole, names: vec![], journals: HashMap::new(), by_name: HashMap::new(), unread: vec![] }
    }

    /// Names all the `components`, and opens the journal of each that `is_atom`.
    pub fn cover(&mut self, components: &Components, is_atom: impl Fn(Index) -> bool, budget: &Budget) -> Result<()> {
        let mut out = Writer::default();
        let mut name_of = |parts: &mut Vec<Fingerprint>| {
            parts.sort_unstable();
            out.bytes.clear();
            parts.drain(..).fold(&mut out, Writer::fingerprint).digest()
        };
        let (mut parts, mut options) = (Vec::new(), Vec::new());
        for component in self.names.len() as Index..components.len() as Index {
            budget.tick(components.breadth(component))?;
            components.each_option(component, |option| {
                let with_moves = option.iter().filter(|&&part| part != Components::ZERO);
                parts.extend(with_moves.map(|&part| self.names[part as usize]));
                options.push(name_of(&mut parts));
            });
            let name = name_of(&mut options);
            self.names.push(name);
            if is_atom(component) {
                self.by_name.entry(name).or_insert(component);
                let journal = self.whole.part(&name.halves());
                if journal.unread() > 0 {
                    self.unread.push(component);
                }
                self.journals.insert(component, journal);
            }
        }
        Ok(())
    }

    /// How many sums [`KeptSums::restore`] would read.
    pub fn unread(&self) -> usize {
        self.unread.iter().map(|atom| self.journals[atom].unread()).sum()
    }

    /// Gives `enter` each kept sum whose atoms are all covered, with the greatest first, and whether it is lost.
    pub fn restore(
        &mut self,
        budget: &Budget,
        mut enter: impl FnMut(&[(Index, u32)], bool, &Budget) -> Result<()>,
    ) -> Result<()> {
        while let Some(journal) = self.unread.last().and_then(|atom| self.journals.get_mut(atom)) {
            journal.restore(budget, |page, budget| {
                read_page(page, &self.by_name, |sum, is_lost| enter(sum, is_lost, budget))
            })?;
            self.unread.pop();
        }
        Ok(())
    }

    pub fn note(&self, sum: &[(Index, u32)], is_lost: bool, budget: &Budget) {
        let Some(journal) = sum.first().and_then(|(greatest, _)| self.journals.get(greatest)) else { return };
        journal.note(1, budget, |page| {
            page.writer.flag(is_lost).count(sum.len());
            for &(atom, count) in sum {
                let next = page.numbers.len() as u32;
                let number = *page.numbers.entry(atom).or_insert(next);
                page.writer.number(number.into());
                if number == next {
                    page.writer.fingerprint(self.names[atom as usize]);
                }
                page.writer.number(count.into());
            }
        });
    }
}

fn read_page(
    mut page: Reader,
    by_name: &HashMap<Fingerprint, Index>,
    mut enter: impl FnMut(&[(Index, u32)], bool) -> Result<()>,
) -> Result<()> {
    let mut atoms: Vec<Option<Index>> = Vec::new();
    let mut sum = Vec::new();
    while !page.is_finished() {
        let (is_lost, count) = (page.flag(), page.count());
        sum.clear();
        for _ in 0..count.min(page.bytes.len()) {
            let number = page.count();
            if number == atoms.len() {
                atoms.push(by_name.get(&page.fingerprint()).copied());
            }
            let copies = page.number() as u32;
            sum.extend(atoms.get(number).copied().flatten().map(|atom| (atom, copies)));
        }
        sum.sort_unstable_by(|first, second| second.cmp(first));
        if sum.len() == count {
            enter(&sum, is_lost)?;
        }
    }
    Ok(())
}
