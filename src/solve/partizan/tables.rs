//! The finished partizan values of components. The word of a component is its form's id, plus one.

use crate::base::{Budget, InstanceId, Result};
use crate::graph::Component;
use crate::solve::shared_slots::SharedSlots;
use crate::theory::partizan::FormId;

/// Where a walker looks values up and enters them.
pub(crate) trait FormTable {
    fn get(&self, component: Component) -> Option<FormId>;

    fn prefetch(&self, component: Component);

    fn enter(&mut self, component: Component, form: FormId, budget: &Budget) -> Result<()>;

    /// Whether no more may be entered for now.
    fn is_full(&self) -> bool;

    /// Whether a walker is to find the values of this instance from their options, without asking.
    fn is_followed(&self, instance: InstanceId) -> bool;
}

#[inline(always)]
fn form_in(slots: &SharedSlots, component: Component) -> Option<FormId> {
    slots.get(component.key).checked_sub(1).map(|index| FormId::new(index as usize))
}

/// Returns true if the component is new.
#[inline(always)]
fn record(slots: &SharedSlots, component: Component, form: FormId) -> bool {
    slots.record(component.key, form.index() as u32 + 1, |_| None)
}

#[derive(Default)]
pub(crate) struct InstanceForms {
    pub slots: SharedSlots,
    pub is_followed: bool,
    /// The most threads that have worked on it at once.
    pub threads: usize,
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
    quota: usize,
    pub added: usize,
}

impl FormShare<'_> {
    /// The share of one among so many `threads`.
    pub fn new(slots: &SharedSlots, threads: usize) -> FormShare<'_> {
        FormShare { slots, quota: slots.quota(threads), added: 0 }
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
    fn is_full(&self) -> bool {
        self.added >= self.quota
    }

    #[inline(always)]
    fn is_followed(&self, _: InstanceId) -> bool {
        true
    }
}
