//! Pruned search: asks only whether a position has one given value, and stops at the first option that has it.
//!
//! After Lemoine and Viennot, *Nimbers are inevitable* (2012), and Beling and Rogalski, *On pruning search trees of
//! impartial games* (2020). `p` has the value `v` exactly when `p + star(v)` is lost, and a finite proof of that holds
//! on any graph. To count options, or to cancel equal parts, is sound only where play ends.
//!
//! So `p` has the value `v` if no option has it, and some option has each lesser value. Each of those is a question of
//! the same kind about the options, which are tried cheapest first. A "yes" goes into the table of values, and a "no"
//! into that of the excluded nimbers.
//!
//! Threads share the work as in Weill's ABDADA (1996): each puts off the options that another is searching.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::option_values::OptionValues;
use super::task::{Finding, Goal, Halt, SearchTask};
use super::transposition::{Tag, VALUES};
use super::worker::{OpenPosition, WaitingOption, Worker};
use crate::graph::{Batch, Component, Key, Successors};
use crate::theory::Nimber;

/// Most questions are settled by an option whose value is known, so the rules pause after this many summands.
const SMALL_BATCH: usize = 16;
/// The cheapest options often settle a question, so on this many the threads help one another and do not try others.
const NEVER_PUT_OFF: usize = 2;
/// How many positions a thread expands between two checks of whether another has answered one of its open questions.
const EXPANSIONS_PER_CHECK: u64 = 32;

/// The answer to a question about the value of a position.
#[derive(Clone, Copy)]
enum PrunedAnswer {
    /// The value, which need not be the wanted one.
    Value(u8),
    /// The value is not the wanted one. A question that wants none is never answered so.
    NotWanted,
}

/// The two passes over a position's options.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OptionPass {
    /// Puts off the options that another thread is searching.
    First,
    /// Takes those that were put off.
    Second,
}

pub(super) fn search<G: Successors>(worker: &mut Worker<G>, root: Key, goal: Goal) -> Result<Finding, Halt> {
    let wanted = match goal {
        Goal::Value => None,
        Goal::Is(value) => Some(value).filter(|&value| usize::from(value) < VALUES),
    };
    Ok(match ask(worker, root, wanted)? {
        PrunedAnswer::Value(value) => Finding::Value(value.into()),
        PrunedAnswer::NotWanted => Finding::NotThat,
    })
}

/// Finds whether `key` has the `wanted` value; or if none is wanted, which value it has.
fn ask<G: Successors>(worker: &mut Worker<G>, key: Key, wanted: Option<u8>) -> Result<PrunedAnswer, Halt> {
    let tag = Tag::of(key);
    let before = worker.heights();
    loop {
        if let Some(answer) = look_up(worker, tag, wanted) {
            return Ok(answer);
        }
        worker.path.push(OpenPosition { key, wanted });
        let answer = match overtaken_depth(worker) {
            Some(depth) => Err(Halt::Overtaken(depth)),
            None => answer_and_record(worker, key, wanted),
        };
        worker.unwind_to(before);
        // If this very question was overtaken, the tables have its answer, unless that has been overwritten since.
        if !matches!(answer, Err(Halt::Overtaken(depth)) if depth == before.path) {
            return answer;
        }
    }
}

/// The answer to a question, if the tables have it.
#[inline(always)]
fn look_up<G>(worker: &Worker<G>, tag: Tag, wanted: Option<u8>) -> Option<PrunedAnswer> {
    if let Some(value) = worker.tables.values.get(tag) {
        return Some(PrunedAnswer::Value(value));
    }
    worker.tables.excluded.excludes(tag, wanted?).then_some(PrunedAnswer::NotWanted)
}

/// The depth of the outermost open question that another thread has answered. It looks only now and then.
fn overtaken_depth<G>(worker: &Worker<G>) -> Option<usize> {
    if worker.shared.busy.is_empty() || !worker.expansions_left.is_multiple_of(EXPANSIONS_PER_CHECK) {
        return None;
    }
    worker.path.iter().position(|open| look_up(worker, Tag::of(open.key), open.wanted).is_some())
}

/// Expands `key`, answers the question about it, and puts the answer in the tables.
fn answer_and_record<G: Successors>(
    worker: &mut Worker<G>,
    key: Key,
    wanted: Option<u8>,
) -> Result<PrunedAnswer, Halt> {
    let tag = Tag::of(key);
    let first = worker.options.len();
    let mut known = OptionValues::new();
    let batch_size = if wanted.is_some() { SMALL_BATCH } else { Batch::LARGEST };
    worker.expand(key, &mut known, batch_size, wanted)?;
    let answer = if wanted.is_some_and(|wanted| known.has(wanted)) {
        PrunedAnswer::NotWanted
    } else {
        set_busy_mark(worker, tag, tag.hash as u32);
        let answer = answer_from_options(worker, first, &mut known, wanted);
        set_busy_mark(worker, tag, 0);
        answer?
    };
    match answer {
        PrunedAnswer::Value(value) => worker.enter(key, value)?,
        PrunedAnswer::NotWanted => {
            // A position has none of the values of its options either.
            let wanted_bit = wanted.and_then(|value| 1u8.checked_shl(value.into())).unwrap_or(0);
            worker.tables.excluded.add(tag, known.low_bits() | wanted_bit);
        }
    }
    Ok(answer)
}

/// Answers the question about a position whose options are the `known` ones, and those on the stack from `first` on.
fn answer_from_options<G: Successors>(
    worker: &mut Worker<G>,
    first: usize,
    known: &mut OptionValues,
    wanted: Option<u8>,
) -> Result<PrunedAnswer, Halt> {
    sort_options(worker, first, known);
    if let Some(wanted) = wanted {
        // Each lesser value that is still missing needs an option of its own.
        let missing = || (0..wanted).filter(|&lesser| !known.has(lesser)).count();
        let has_too_few_options = play_ends(worker) && missing() > worker.options.len() - first;
        if has_too_few_options || has_option_valued(worker, first, known, wanted)? {
            return Ok(PrunedAnswer::NotWanted);
        }
    }
    loop {
        let mex = known.mex()?;
        if Some(mex) == wanted || !has_option_valued(worker, first, known, mex)? {
            return Ok(PrunedAnswer::Value(mex));
        }
    }
}

fn play_ends<G>(worker: &Worker<G>) -> bool {
    matches!(worker.shared.task, SearchTask::Pruned { ends: true, .. })
}

/// Puts the options from `first` on in order of the sum of their parts' squared sizes, each with its largest part last.
/// Repeated options are dropped, and one whose parts all cancel becomes `known`.
fn sort_options<G: Successors>(worker: &mut Worker<G>, first: usize, known: &mut OptionValues) {
    let may_cancel = play_ends(worker);
    let Worker { rules, options, parts, tables, shared, .. } = worker;
    let size = |key: Key| rules.size(Component { key, instance: shared.instance });
    for option in &mut options[first..] {
        let own_parts = &mut parts[option.parts()];
        let mut count = own_parts.len();
        if count > 1 {
            own_parts.sort_by_key(|&part| (size(part), part));
            if may_cancel {
                count = cancel_pairs(own_parts);
            }
        }
        option.end = option.start + count as u32;
        option.cost = own_parts[..count].iter().map(|&part| (size(part) as u64).pow(2)).sum();
        option.first_word = own_parts[0].low;
        match own_parts[..count].last() {
            Some(&largest) => tables.excluded.prefetch(Tag::of(largest)),
            None => known.add(option.shift),
        }
    }
    let contents = |option: &WaitingOption| (&parts[option.parts()], option.shift);
    options[first..].sort_unstable_by_key(|option| u128::from(option.cost) << 64 | u128::from(option.first_word));
    let is_repeat = |a: &WaitingOption, b: &WaitingOption| a.first_word == b.first_word && contents(a) == contents(b);
    let mut kept = first;
    for index in first..options.len() {
        let option = options[index];
        let is_needless = option.parts().is_empty() || kept > first && is_repeat(&options[kept - 1], &option);
        if !is_needless {
            options[kept] = option;
            kept += 1;
        }
    }
    options.truncate(kept);
}

/// Drops each pair of equal `parts`, which are sorted. Moves the others to the front, and returns how many they are.
#[inline(always)]
fn cancel_pairs(parts: &mut [Key]) -> usize {
    let mut count = 0;
    for index in 0..parts.len() {
        let is_twin = count > 0 && parts[count - 1] == parts[index];
        parts[count] = parts[index];
        count = if is_twin { count - 1 } else { count + 1 };
    }
    count
}

/// Whether an option has this `value`. Each option from `first` on whose value comes to light becomes `known`, and is
/// left on the stack with no parts.
fn has_option_valued<G: Successors>(
    worker: &mut Worker<G>,
    first: usize,
    known: &mut OptionValues,
    value: u8,
) -> Result<bool, Halt> {
    // Bit `i` is for the option that is `i` from the first. One that has no bit is never put off.
    let mut put_off = 0u128;
    for pass in [OptionPass::First, OptionPass::Second] {
        for index in first..worker.options.len() {
            if known.has(value) {
                return Ok(true);
            }
            let option = worker.options[index];
            let bit = 1u128.checked_shl((index - first) as u32).unwrap_or(0);
            if option.parts().is_empty() || (pass == OptionPass::Second && put_off & bit == 0) {
                continue;
            }
            let largest = Tag::of(worker.parts[option.end as usize - 1]);
            let may_put_off = pass == OptionPass::First && bit >> NEVER_PUT_OFF != 0;
            if may_put_off && is_busy(worker, largest) {
                put_off |= bit;
            } else if let Some(found) = ask_option(worker, option, value)? {
                known.add(found);
                worker.options[index].end = option.start;
            }
        }
        if put_off == 0 {
            break;
        }
    }
    Ok(known.has(value))
}

/// The value of `option`, or `None` if it is only shown not to be the `wanted` one. The smaller parts are valued, and
/// only the largest is asked about.
fn ask_option<G: Successors>(
    worker: &mut Worker<G>,
    option: WaitingOption,
    wanted: u8,
) -> Result<Option<Nimber>, Halt> {
    let largest = option.end as usize - 1;
    let mut shift = option.shift;
    for part in option.start as usize..largest {
        if let PrunedAnswer::Value(value) = ask(worker, worker.parts[part], None)? {
            shift ^= Nimber::from(value);
        }
    }
    // A value that no table can hold cannot be asked about, so then the largest part is valued too.
    let wanted = u8::try_from(shift ^ Nimber::from(wanted)).ok().filter(|&wanted| usize::from(wanted) < VALUES);
    Ok(match ask(worker, worker.parts[largest], wanted)? {
        PrunedAnswer::Value(value) => Some(Nimber::from(value) ^ shift),
        PrunedAnswer::NotWanted => None,
    })
}

/// The slot that holds the low bits of the hash of `tag` while a thread searches its options, if there are several
/// threads. Positions may share a slot, since a wrong mark changes only the order of the search.
fn busy_mark<'a, G>(worker: &Worker<'a, G>, tag: Tag) -> Option<&'a AtomicU32> {
    let busy = &worker.shared.busy;
    busy.get((tag.hash >> 32) as usize & busy.len().wrapping_sub(1))
}

fn set_busy_mark<G>(worker: &Worker<G>, tag: Tag, bits: u32) {
    if let Some(mark) = busy_mark(worker, tag) {
        mark.store(bits, Relaxed);
    }
}

fn is_busy<G>(worker: &Worker<G>, tag: Tag) -> bool {
    busy_mark(worker, tag).is_some_and(|mark| mark.load(Relaxed) == tag.hash as u32)
}
