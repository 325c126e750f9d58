//! The journals of a sweep over a box that grows with the questions, one for each box.
//!
//! Which boxes a run would choose depends on the questions that reach its sweep, and the cache answers some of those.
//! So the boxes are listed too, and a later run takes one of them where it can.

use super::budget::Budget;
use super::diagnostic::Result;
use super::journal::Journal;
use super::sequence_journal::SequenceJournal;

/// The default keeps nothing.
#[derive(Default)]
pub(crate) struct BoxJournals {
    /// Its entries are the boxes.
    list: Option<Journal>,
    /// Each is some numbers that tell its shape.
    boxes: Vec<Vec<u64>>,
}

impl BoxJournals {
    pub fn new(list: Option<Journal>) -> BoxJournals {
        BoxJournals { list, boxes: vec![] }
    }

    /// The boxes that have a journal.
    pub fn boxes(&mut self, budget: &Budget) -> Result<&[Vec<u64>]> {
        if let Some(list) = &mut self.list {
            list.restore(budget, |mut page, _| {
                while !page.is_finished() {
                    self.boxes.push(page.list().collect());
                }
                Ok(())
            })?;
        }
        Ok(&self.boxes)
    }

    /// The journal of the box of this `shape`.
    pub fn open(&mut self, shape: Vec<u64>, budget: &Budget) -> SequenceJournal {
        let Some(list) = &self.list else { return SequenceJournal::default() };
        let journal = list.part(&shape);
        if !self.boxes.contains(&shape) {
            list.note(1, budget, |page| {
                page.writer.list(shape.iter().copied());
            });
            self.boxes.push(shape);
        }
        SequenceJournal::new(Some(journal))
    }
}
