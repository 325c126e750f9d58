//! Full search: the value of a position by the definition, as the mex over every option.
//!
//! The threads do not divide the work. Each takes the options in an order of its own, so that they seldom work on the
//! same position, and finds in the table what the others have finished.

use super::option_values::OptionValues;
use super::task::Halt;
use super::transposition::Tag;
use super::worker::{OpenPosition, WaitingOption, Worker};
use crate::graph::{Batch, Key, Successors};
use crate::theory::Nimber;

#[inline(always)]
pub(super) fn value<G: Successors>(worker: &mut Worker<G>, key: Key) -> Result<u8, Halt> {
    match worker.tables.values.get(Tag::of(key)) {
        Some(value) => Ok(value),
        None => search(worker, key),
    }
}

/// Values a position that is not in the table.
fn search<G: Successors>(worker: &mut Worker<G>, key: Key) -> Result<u8, Halt> {
    let before = worker.heights();
    let mut known = OptionValues::new();
    worker.path.push(OpenPosition { key, wanted: None });
    worker.expand(key, &mut known, Batch::LARGEST, None)?;
    reorder(&mut worker.options[before.options..], key, worker.number);
    for index in before.options..worker.options.len() {
        let option = worker.options[index];
        let mut sum = option.shift;
        for part in option.parts() {
            sum ^= Nimber::from(value(worker, worker.parts[part])?);
        }
        known.add(sum);
    }
    let mex = known.mex()?;
    worker.enter(key, mex)?;
    worker.unwind_to(before);
    Ok(mex)
}

/// Puts the `options` of `key` in the order of one `thread`. Odd threads go backwards, and those after the first two
/// start at a place that their own bits of the hash pick.
#[inline(always)]
fn reorder(options: &mut [WaitingOption], key: Key, thread: usize) {
    if thread > 1 && !options.is_empty() {
        let random = Tag::of(key).hash.rotate_left(5 * thread as u32) as usize;
        options.rotate_left(random % options.len());
    }
    if thread % 2 == 1 {
        options.reverse();
    }
}
