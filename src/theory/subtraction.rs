//! Games of one heap whose moves never split it, and when their sequences are proved to repeat.

use super::Nimber;
use super::period::Period;
use super::rule::{HeapRule, LineRun};

pub(crate) const ALL_BUT_THEOREM: &str = "the periodicity theorem for all-but subtraction games";

/// What a sequence tells of each heap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terms {
    Values,
    /// 0 where the player to move loses, and more where that player wins.
    Winners,
}

/// The moves of an all-but game that take any large number of stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tail {
    pub least_taken: usize,
    /// The smallest heap that they may leave.
    pub least_left: usize,
}

/// A game as it is for every heap from `from` on. A move that would leave fewer than no stones is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SubtractionRule {
    pub from: usize,
    /// The least and the most of each range of amounts that may be taken.
    pub takes: Vec<(u64, u64)>,
    pub tail: Option<Tail>,
    /// The options that every heap has, each a sum of heaps below `from`.
    pub fixed: Vec<Vec<usize>>,
}

impl SubtractionRule {
    /// The rule of these `runs` in one dimension. One with a longer step than 1 must be a single move.
    pub fn of_runs(runs: &[LineRun]) -> SubtractionRule {
        let taken = |run: &LineRun| {
            (run.nearest.saturating_mul(run.direction[0]), run.farthest.saturating_mul(run.direction[0]))
        };
        let mut takes: Vec<(u64, u64)> = runs.iter().map(taken).collect();
        let unbounded = takes.iter().filter(|&&(_, most)| most >= i64::MAX as u64).map(|&(least, _)| least);
        let tail = unbounded
            .min()
            .and_then(|least| usize::try_from(least).ok())
            .map(|least_taken| Tail { least_taken, least_left: 0 });
        if let Some(tail) = tail {
            let below_tail = |(least, most): (u64, u64)| (least, most.min(tail.least_taken as u64 - 1));
            takes = takes.into_iter().map(below_tail).filter(|(least, most)| least <= most).collect();
        }
        SubtractionRule { takes, tail, ..SubtractionRule::default() }
    }

    /// The same as `rule`, if no move of that leaves another heap beside what it leaves of the one it is made in.
    pub fn of_heap_rule(rule: &HeapRule) -> Option<SubtractionRule> {
        let mut same = SubtractionRule { from: rule.from, ..SubtractionRule::default() };
        for take in &rule.takes {
            match take.taken.map(|taken| taken as u64) {
                None => same.fixed.push(take.beside.clone()),
                Some(_) if !take.beside.is_empty() => return None,
                Some(taken) => match same.takes.last_mut() {
                    Some((_, most)) if *most + 1 == taken => *most = taken,
                    _ => same.takes.push((taken, taken)),
                },
            }
        }
        rule.breaks.is_empty().then_some(same)
    }

    /// The options of `heap` but those of the tail, each as its heaps in ascending order.
    pub fn near_options(&self, heap: i64) -> impl Iterator<Item = Vec<i64>> {
        let fixed = self.fixed.iter().map(|sum| sum.iter().map(|&size| size as i64).collect());
        let amounts = self.takes.iter().flat_map(move |&(least, most)| least..=most.min(heap as u64));
        fixed.chain(amounts.map(move |taken| vec![heap - taken as i64]))
    }

    /// The heaps that the tail reaches from `heap`.
    pub fn far_options(&self, heap: i64) -> std::ops::Range<i64> {
        self.tail.map_or(0..0, |tail| tail.least_left as i64..heap - tail.least_taken as i64 + 1)
    }

    /// How many of the latest terms a move may reach, other than by the tail.
    pub fn depth(&self) -> u64 {
        let of_tail = self.tail.map(|tail| tail.least_taken as u64);
        self.takes.iter().map(|&(_, most)| most).chain(of_tail).max().unwrap_or(1)
    }

    /// Whether the `values` of the first heaps of an all-but game prove the `period` that they show. The options that
    /// every heap has are worth the `constants`.
    ///
    /// A value that the tail has reached stays within its reach, so everything below the least that it lacks is spent
    /// for good. Counted from that floor, the values that it has and the last few of all fix the next value and the
    /// next floor. So if those are the same at two heaps, all that follows is too, higher by the rise of the floor
    /// (Angela Siegel, 2005; Sleator and Slusky, 2012).
    pub fn proves_with_gain(&self, values: &[u32], constants: &[Nimber], period: Period) -> bool {
        let (Some(tail), depth) = (self.tail, self.depth() as usize) else { return false };
        let later = values.len();
        let earlier = later - period.length;
        if earlier < self.from.max(depth).max(period.start + 1).max(tail.least_left + tail.least_taken) {
            return false;
        }
        let seen_from_floor = |heap: usize| {
            let reached = values[tail.least_left..=heap - tail.least_taken].iter().map(|&value| Nimber::from(value));
            let reached = reached.chain(constants.iter().copied());
            let floor = super::mex(reached.clone());
            let mut above: Vec<Nimber> = reached.filter_map(|value| value.checked_sub(floor)).collect();
            above.sort_unstable();
            above.dedup();
            let latest: Vec<Option<Nimber>> =
                values[heap - depth..heap].iter().map(|&value| Nimber::from(value).checked_sub(floor)).collect();
            (floor as i64, (above, latest))
        };
        let (earlier_floor, earlier_state) = seen_from_floor(earlier);
        let (later_floor, later_state) = seen_from_floor(later);
        earlier_state == later_state && later_floor - earlier_floor == period.gain
    }
}
