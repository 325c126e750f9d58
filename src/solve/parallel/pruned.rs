//! Pruned search: asks only whether a position has one given value, and stops at the first option that has it.
//!
//! After Lemoine and Viennot, *Nimbers are inevitable* (2012), and Beling and Rogalski, *On pruning search trees of
//! impartial games* (2020). `p` has the value `v` exactly when `p + star(v)` is lost, and a finite proof of that holds on
//! any graph. To count options, or to cancel equal parts, is sound only where play ends.
//!
//! Threads share the work as in Weill's ABDADA (1996): each puts off the options that another is searching.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::transposition::{Tag, VALUES};
use super::worker::{Marks, Step, Waiting, Worker};
use super::{Halt, Task};
use crate::graph::{Batch, Component, Key, Successors};
use crate::theory::Nimber;

/// Most questions are settled by an option whose value is known, so the rules are stopped to look after this many summands.
const BATCH: usize = 16;
/// The cheapest options often settle a question, so on these threads help one another and do not try others.
const NEVER_PUT_OFF: usize = 2;
/// How many positions a thread expands between two looks at whether its open questions still are.
const LOOK_EVERY: u64 = 32;

impl<E: Successors> Worker<'_, E> {
    fn ends(&self) -> bool {
        matches!(self.shared.task, Task::Pruned { ends: true, .. })
    }

    /// What the tables say to [`Worker::ask`], if anything.
    #[inline(always)]
    fn recall(&self, tag: Tag, wanted: Option<u8>) -> Option<Option<u8>> {
        let is_excluded = || wanted.is_some_and(|value| self.tables.excluded.excludes(tag, value));
        self.tables.values.get(tag).map(Some).or_else(|| is_excluded().then_some(None))
    }

    fn busy_mark(&self, tag: Tag) -> Option<&AtomicU32> {
        self.shared.busy.get((tag.hash >> 32) as usize & self.shared.busy.len().wrapping_sub(1))
    }

    /// The value of `key`; or perhaps nothing, if one is `wanted` and it has another.
    pub fn ask(&mut self, key: Key, wanted: Option<u8>) -> Step<Option<u8>> {
        let (tag, depth, first, parts) = (Tag::of(key), self.path.len(), self.options.len(), self.parts.len());
        loop {
            if let Some(answer) = self.recall(tag, wanted) {
                return Ok(answer);
            }
            self.path.push((key, wanted));
            let answer = self.look_back().and_then(|()| self.settle(key, wanted));
            self.path.truncate(depth);
            self.options.truncate(first);
            self.parts.truncate(parts);
            if !matches!(answer, Err(Halt::Overtaken(at)) if at == depth) {
                return answer;
            }
        }
    }

    fn look_back(&self) -> Step<()> {
        if self.shared.busy.is_empty() || !self.left.is_multiple_of(LOOK_EVERY) {
            return Ok(());
        }
        let answered = self.path.iter().position(|&(key, wanted)| self.recall(Tag::of(key), wanted).is_some());
        answered.map_or(Ok(()), |depth| Err(Halt::Overtaken(depth)))
    }

    fn settle(&mut self, key: Key, wanted: Option<u8>) -> Step<Option<u8>> {
        let (tag, mut marks, first) = (Tag::of(key), Marks::new(), self.options.len());
        self.expand(key, &mut marks, (if wanted.is_some() { BATCH } else { Batch::LARGEST }, wanted))?;
        let mut value = None;
        if !wanted.is_some_and(|wanted| marks.has(wanted)) {
            self.busy_mark(tag).inspect(|mark| mark.store(tag.hash as u32, Relaxed));
            let weighed = self.weigh(first, &mut marks, wanted);
            self.busy_mark(tag).inspect(|mark| mark.store(0, Relaxed));
            value = weighed?;
        }
        match value {
            Some(value) => self.enter(tag, value)?,
            None => self
                .tables
                .excluded
                .add(tag, marks.small() | wanted.and_then(|value| 1u8.checked_shl(value.into())).unwrap_or(0)),
        }
        Ok(value)
    }

    /// The answer for a position with these `marks`, whose other options are those from `first` on.
    fn weigh(&mut self, first: usize, marks: &mut Marks, wanted: Option<u8>) -> Step<Option<u8>> {
        self.rank(first, marks);
        if let Some(wanted) = wanted {
            let is_short =
                self.ends() && (0..wanted).filter(|&lesser| !marks.has(lesser)).count() > self.options.len() - first;
            if is_short || self.find(first, marks, wanted)? {
                return Ok(None);
            }
        }
        loop {
            let mex = marks.mex()?;
            if Some(mex) == wanted || !self.find(first, marks, mex)? {
                return Ok(Some(mex));
            }
        }
    }

    /// Puts the largest part of each option last, and the options in order of the sum of their parts' squared sizes.
    fn rank(&mut self, first: usize, marks: &mut Marks) {
        let ends = self.ends();
        let Worker { rules, options, parts, tables, shared, .. } = self;
        let size = |key: Key| rules.size(Component { key, instance: shared.instance });
        for option in &mut options[first..] {
            let own = &mut parts[option.start as usize..option.end as usize];
            let mut count = own.len();
            if count > 1 {
                own.sort_by_key(|&part| (size(part), part));
                count = 0;
                for index in 0..own.len() {
                    let is_twin = ends && count > 0 && own[count - 1] == own[index];
                    own[count] = own[index];
                    count = if is_twin { count - 1 } else { count + 1 };
                }
            }
            option.end = option.start + count as u32;
            option.cost = own[..count].iter().map(|&part| (size(part) as u64).pow(2)).sum();
            match own[..count].last() {
                Some(&largest) => tables.excluded.prefetch(Tag::of(largest)),
                None => marks.add(option.shift),
            }
        }
        let own = |option: &Waiting| (&parts[option.start as usize..option.end as usize], option.shift);
        options[first..].sort_unstable_by(|a, b| a.cost.cmp(&b.cost).then_with(|| own(a).cmp(&own(b))));
        let mut kept = first;
        for index in first..options.len() {
            if options[index].start < options[index].end
                && (kept == first || own(&options[kept - 1]) != own(&options[index]))
            {
                options[kept] = options[index];
                kept += 1;
            }
        }
        options.truncate(kept);
    }

    /// Whether an option has this `value`. Those from `first` on whose values come to light are marked and dropped.
    fn find(&mut self, first: usize, marks: &mut Marks, value: u8) -> Step<bool> {
        // Bit `i` is for the option that is `i` from the first. One that has no bit is never put off.
        let mut put_off = 0u128;
        for is_second_round in [false, true] {
            for index in first..self.options.len() {
                let (option, bit) = (self.options[index], 1u128.checked_shl((index - first) as u32).unwrap_or(0));
                if marks.has(value) {
                    return Ok(true);
                } else if option.start == option.end || is_second_round && put_off & bit == 0 {
                    continue;
                }
                let tag = Tag::of(self.parts[option.end as usize - 1]);
                if !is_second_round
                    && bit >> NEVER_PUT_OFF != 0
                    && self.busy_mark(tag).is_some_and(|mark| mark.load(Relaxed) == tag.hash as u32)
                {
                    put_off |= bit;
                } else if let Some(found) = self.ask_option(option, value)? {
                    marks.add(found);
                    self.options[index].end = option.start;
                }
            }
            if put_off == 0 {
                break;
            }
        }
        Ok(marks.has(value))
    }

    /// Values the smaller parts, and asks only about the largest.
    fn ask_option(&mut self, Waiting { start, end, mut shift, .. }: Waiting, wanted: u8) -> Step<Option<Nimber>> {
        for part in start..end - 1 {
            shift ^= self.ask(self.parts[part as usize], None)?.map_or(0, Nimber::from);
        }
        let wanted = u8::try_from(shift ^ Nimber::from(wanted)).ok().filter(|&wanted| usize::from(wanted) < VALUES);
        Ok(self.ask(self.parts[end as usize - 1], wanted)?.map(|value| Nimber::from(value) ^ shift))
    }
}
