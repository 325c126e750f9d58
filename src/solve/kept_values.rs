//! Keeps the values of the general search in the cache. The word of a finite value is twice that. The word of an
//! infinite one is 1, with a bit above for each exit; one with an exit too large for that is found anew.
//!
//! Any part of the true values is a sound start for Smith's rule, even half of a strongly connected set. But the order
//! of their labelling is not kept, so a choice of move on a cycle needs tables of its own.

use super::tables::Tables;
use crate::base::{Budget, InstanceId, Result, ones};
use crate::graph::{Component, KeyJournal, Successors, Topic};
use crate::theory::{GrundyValue, Nimber};

#[derive(Default)]
enum Entry {
    #[default]
    Unopened,
    Unkept,
    Kept(Box<KeyJournal>),
}

/// The journals of the general search, by instance.
#[derive(Default)]
pub(super) struct KeptValues(Vec<Entry>);

fn word_of(value: &GrundyValue) -> Option<u32> {
    match value {
        GrundyValue::Finite(value) => value.checked_mul(2)?.try_into().ok(),
        GrundyValue::Infinite(exits) => {
            exits.iter().try_fold(1, |word, &exit| Some(word | 1u32.checked_shl(u32::try_from(exit + 1).ok()?)?))
        }
    }
}

fn infinite_value(word: u32) -> GrundyValue {
    GrundyValue::Infinite(ones((word >> 1).into()).map(Nimber::from).collect())
}

impl KeptValues {
    /// Readies the journal of an `instance` whose table is open, and fills that from the cache once that is due.
    #[inline]
    pub fn attend(&mut self, instance: InstanceId, graph: &impl Successors, tables: &mut Tables) -> Result<()> {
        match self.0.get(instance.index()) {
            Some(Entry::Unkept) => Ok(()),
            Some(Entry::Kept(own)) if !own.journal.is_due(tables.positions(instance)) => Ok(()),
            _ => self.open_or_restore(instance, graph, tables),
        }
    }

    #[cold]
    fn open_or_restore(&mut self, instance: InstanceId, graph: &impl Successors, tables: &mut Tables) -> Result<()> {
        if self.0.len() <= instance.index() {
            self.0.resize_with(instance.index() + 1, Entry::default);
        }
        let entry = &mut self.0[instance.index()];
        if let Entry::Unopened = entry {
            *entry = graph.journal(instance, Topic::Values)?.map_or(Entry::Unkept, |own| Entry::Kept(own.into()));
        }
        match entry {
            Entry::Kept(own) if own.journal.is_due(tables.positions(instance)) => {
                restore(own, instance, tables, graph.budget())
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn note(&self, component: Component, value: &GrundyValue, budget: &Budget) {
        if let Some(Entry::Kept(own)) = self.0.get(component.instance.index())
            && let Some(word) = word_of(value)
        {
            own.note(component.key, word, budget);
        }
    }
}

fn restore(journal: &mut KeyJournal, instance: InstanceId, tables: &mut Tables, budget: &Budget) -> Result<()> {
    let mut expected = journal.journal.unread();
    journal.restore(budget, |entries, budget| {
        tables.make_room(instance, std::mem::take(&mut expected), budget)?;
        entries.iter().for_each(|&(key, _)| tables.table(instance).prefetch(key));
        for &(key, word) in entries {
            let component = Component { key, instance };
            match tables.cell(component) {
                0 if word % 2 == 0 => tables.set_finite(component, (word / 2).into(), budget)?,
                0 => tables.set_rare(component, infinite_value(word), budget)?,
                // It is known, or the search that is under way will value it.
                _ => {}
            }
        }
        Ok(())
    })
}
