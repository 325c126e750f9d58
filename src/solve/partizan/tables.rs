//! The finished partizan values of components. The word of a component is its form's id, plus one.

use crate::base::{Budget, InstanceId, Result};
use crate::graph::{Component, KeyJournal};
use crate::solve::shared_slots::SharedSlots;
use crate::theory::partizan::{FormId, FormStore};

/// Where a walker looks values up and enters them.
pub(crate) trait FormTable {
    fn get(&self, component: Component) -> Option<FormId>;

    fn prefetch(&self, component: Component);

    fn enter(&mut self, component: Component, form: FormId, budget: &Budget) -> Result<()>;

    /// Where the values of an instance are kept in the cache.
    fn journal(&self, instance: InstanceId) -> Option<&KeyJournal>;

    /// Whether no more may be entered for now.
    fn is_full(&self) -> bool;

    /// Whether a walker is to find the values of this instance from their options, without asking.
    fn is_followed(&self, instance: InstanceId) -> bool;
}

#[inline(always)]
fn form_in(slots: &SharedSlots, component: Component) -> Option<FormId> {
    slots.get(component.key).checked_sub(1).map(|index| FormId::new(index as usize))
}

#[inline(always)]
fn word_of(form: FormId) -> u32 {
    form.index() as u32 + 1
}

/// Returns true if the component is new.
#[inline(always)]
fn record(slots: &SharedSlots, component: Component, form: FormId) -> bool {
    slots.record(component.key, word_of(form), |_| None)
}

#[derive(Default)]
pub(crate) struct InstanceForms {
    pub slots: SharedSlots,
    pub is_followed: bool,
    /// The most threads that have worked on it at once.
    pub threads: usize,
    /// Each entry follows the forms that are new on its page, and its word is the place of its own there.
    pub journal: Option<KeyJournal>,
}

impl InstanceForms {
    pub fn has_unread_values(&self) -> bool {
        self.journal.as_ref().is_some_and(|own| own.journal.unread() > 0)
    }

    /// Takes in what the cache has, if that is due.
    pub fn restore_if_due(&mut self, store: &FormStore, budget: &Budget) -> Result<()> {
        let Some(journal) = self.journal.as_mut().filter(|own| own.journal.is_due(self.slots.len())) else {
            return Ok(());
        };
        let mut expected = journal.journal.unread();
        journal.restore_after(
            budget,
            |page, forms, budget| store.read(page, forms, budget),
            |entries, forms: &Vec<FormId>, budget| {
                let entries = entries.iter().map(|&(key, place)| (key, word_of(forms[place as usize])));
                self.slots.restore(entries, std::mem::take(&mut expected), |_, _| None, budget)
            },
        )
    }
}

/// The tables of all instances, for one thread.
#[derive(Default)]
pub(crate) struct FormTables(Vec<Option<InstanceForms>>);

impl FormTables {
    #[inline(always)]
    pub fn existing(&self, instance: InstanceId) -> Option<&InstanceForms> {
        self.0.get(instance.index())?.as_ref()
    }

    #[inline]
    pub fn of(&mut self, instance: InstanceId) -> &mut InstanceForms {
        if self.0.len() <= instance.index() {
            self.0.resize_with(instance.index() + 1, || None);
        }
        self.0[instance.index()].get_or_insert_default()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut InstanceForms> {
        self.0.iter_mut().flatten()
    }

    #[inline(always)]
    pub fn form(&self, component: Component) -> Option<FormId> {
        form_in(&self.existing(component.instance)?.slots, component)
    }

    #[inline]
    pub fn insert(&mut self, component: Component, form: FormId, budget: &Budget) -> Result<()> {
        let slots = &mut self.of(component.instance).slots;
        slots.make_room(budget)?;
        let is_new = record(slots, component, form);
        slots.count(is_new.into());
        Ok(())
    }
}

impl FormTable for FormTables {
    #[inline(always)]
    fn get(&self, component: Component) -> Option<FormId> {
        self.form(component)
    }

    #[inline(always)]
    fn prefetch(&self, component: Component) {
        if let Some(own) = self.existing(component.instance) {
            own.slots.prefetch(component.key);
        }
    }

    #[inline(always)]
    fn enter(&mut self, component: Component, form: FormId, budget: &Budget) -> Result<()> {
        self.insert(component, form, budget)
    }

    #[inline(always)]
    fn journal(&self, instance: InstanceId) -> Option<&KeyJournal> {
        self.existing(instance)?.journal.as_ref()
    }

    fn is_full(&self) -> bool {
        false
    }

    #[inline(always)]
    fn is_followed(&self, instance: InstanceId) -> bool {
        self.existing(instance).is_some_and(|own| own.is_followed)
    }
}

/// One thread's use of the table of a closed instance, between two pauses.
pub(crate) struct FormShare<'a> {
    slots: &'a SharedSlots,
    journal: Option<&'a KeyJournal>,
    quota: usize,
    pub added: usize,
}

impl FormShare<'_> {
    /// The share of one among so many `threads`.
    pub fn new(InstanceForms { slots, journal, .. }: &InstanceForms, threads: usize) -> FormShare<'_> {
        FormShare { slots, journal: journal.as_ref(), quota: slots.quota(threads), added: 0 }
    }

    /// Whether each of so many `threads` would get a share in which it can work.
    pub fn has_room(slots: &SharedSlots, threads: usize) -> bool {
        slots.len() > 4 * threads
    }
}

impl FormTable for FormShare<'_> {
    #[inline(always)]
    fn get(&self, component: Component) -> Option<FormId> {
        form_in(self.slots, component)
    }

    #[inline(always)]
    fn prefetch(&self, component: Component) {
        self.slots.prefetch(component.key);
    }

    #[inline(always)]
    fn enter(&mut self, component: Component, form: FormId, _: &Budget) -> Result<()> {
        self.added += usize::from(record(self.slots, component, form));
        Ok(())
    }

    #[inline(always)]
    fn journal(&self, _: InstanceId) -> Option<&KeyJournal> {
        self.journal
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.added >= self.quota
    }

    #[inline(always)]
    fn is_followed(&self, _: InstanceId) -> bool {
        true
    }
}
