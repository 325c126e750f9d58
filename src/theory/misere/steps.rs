//! Keeps the search for a quotient in the cache, as the step that each component has taken it.
//!
//! A step goes by the fingerprint of all steps before it, and of the options of its component. So it is replayed only
//! on the very quotient that it was taken from, whatever games the components are of.

use hashbrown::HashMap;

use super::checker::Quotient;
use super::components::{Components, Index};
use crate::base::cache::{Fingerprint, Reader, Writer};
use crate::base::{Budget, Journal, Result};

pub(super) struct Steps {
    journal: Journal,
    /// Those of earlier runs, by their names.
    kept: HashMap<Fingerprint, Box<[u8]>>,
    /// The fingerprint of all the steps so far.
    history: Fingerprint,
}

impl Steps {
    /// The steps of a search that has taken none yet.
    pub fn new(journal: Journal) -> Steps {
        Steps { journal, kept: HashMap::new(), history: Fingerprint::default() }
    }

    /// Covers the next of the `components` by a step from the cache, or else by the `search`.
    pub fn take(
        &mut self,
        quotient: &mut Quotient,
        components: &Components,
        search: impl FnOnce(&mut Quotient) -> Result<()>,
        budget: &Budget,
    ) -> Result<()> {
        self.journal.restore_by_name(&mut self.kept, budget)?;
        let mut out = Writer::default();
        components.describe(quotient.images().len() as Index, out.fingerprint(self.history));
        let name = out.digest();
        let mut step = Writer::default();
        match self.kept.remove(&name) {
            Some(bytes) => {
                quotient.read_step(&mut Reader { bytes: &bytes }, &Budget::unlimited())?;
                step.bytes = bytes.into();
            }
            None => {
                let before = quotient.extent();
                search(quotient)?;
                quotient.write_step(&before, &mut step);
                self.journal.note(1, budget, |page| {
                    page.writer.fingerprint(name).chunk(&step.bytes);
                });
            }
        }
        self.history = step.fingerprint(name).digest();
        Ok(())
    }
}
