//! The definition: the mex over every option.

use super::transposition::Tag;
use super::worker::{Marks, Step, Waiting, Worker};
use crate::graph::{Batch, Key, Successors};
use crate::theory::Nimber;

impl<E: Successors> Worker<'_, E> {
    #[inline(always)]
    pub fn full_value(&mut self, key: Key) -> Step<u8> {
        self.tables.values.get(Tag::of(key)).map_or_else(|| self.search_fully(key), Ok)
    }

    fn search_fully(&mut self, key: Key) -> Step<u8> {
        let (mut marks, first, parts) = (Marks::new(), self.options.len(), self.parts.len());
        self.path.push((key, None));
        self.expand(key, &mut marks, (Batch::LARGEST, None))?;
        // Threads that take the options in different orders seldom work on the same position.
        let waiting = &mut self.options[first..];
        if self.number > 1 && !waiting.is_empty() {
            waiting.rotate_left(Tag::of(key).hash.rotate_left(5 * self.number as u32) as usize % waiting.len());
        }
        if self.number % 2 == 1 {
            waiting.reverse();
        }
        for index in first..self.options.len() {
            let Waiting { start, end, mut shift, .. } = self.options[index];
            for part in start..end {
                shift ^= Nimber::from(self.full_value(self.parts[part as usize])?);
            }
            marks.add(shift);
        }
        let value = marks.mex()?;
        self.enter(Tag::of(key), value)?;
        self.options.truncate(first);
        self.parts.truncate(parts);
        self.path.pop();
        Ok(value)
    }
}
