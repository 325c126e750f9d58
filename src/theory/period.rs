//! Periods of sequences. One that is found here from the first values is observed, not proved.

/// `v[n + length] = v[n] + gain` for every `n` from `start` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub start: usize,
    pub length: usize,
    pub gain: i64,
}

/// Fewer matches than this mean nothing, however short the period.
const LEAST_MATCHES: usize = 8;

/// In a sequence longer than this, a length is tried only if the last [`LAST_FEW`] values repeat with it.
const LONG_SEQUENCE: usize = 4_096;
const LAST_FEW: usize = 4;

impl Period {
    /// Whether `count` values are enough to show this period: it repeats at least once, and for as long as it took to
    /// start.
    pub fn shows_in(&self, count: usize) -> bool {
        count.saturating_sub(self.start + self.length) >= self.length.max(self.start).max(LEAST_MATCHES)
    }

    /// The term at any `index`, given the `first` terms: those below `start + length`.
    #[inline]
    pub fn term(&self, index: u64, first: impl FnOnce(usize) -> Option<u64>) -> Option<u64> {
        let Some(past_start) = index.checked_sub(self.start as u64) else { return first(index as usize) };
        let rounds = past_start / self.length as u64;
        let in_first_round = first(self.start + (past_start % self.length as u64) as usize)?;
        in_first_round.checked_add(rounds.checked_mul(self.gain.try_into().ok()?)?)
    }

    /// The least period of a sequence that is known to have this one, with its earliest start.
    pub fn least(&self, term: impl Fn(usize) -> i64) -> Period {
        let gain_over = |length: usize, index: usize| term(index + length) - term(index);
        // The least period divides every other, and holds from wherever another does.
        let holds = |&length: &usize| {
            let mut round = self.start..self.start + self.length;
            self.length.is_multiple_of(length)
                && round.all(|index| gain_over(length, index) == gain_over(length, self.start))
        };
        let length = (1..self.length).find(holds).unwrap_or(self.length);
        let gain = gain_over(length, self.start);
        let start = (0..self.start).rfind(|&index| gain_over(length, index) != gain).map_or(0, |last| last + 1);
        Period { start, length, gain }
    }

    /// The indexes before the start whose values are not those that the period would give them.
    pub fn exceptions<'a>(&'a self, value: impl Fn(usize) -> i64 + 'a) -> impl Iterator<Item = usize> + 'a {
        (0..self.start).filter(move |&index| {
            let periods = (self.start - index).div_ceil(self.length);
            i128::from(value(index)) + periods as i128 * i128::from(self.gain)
                != i128::from(value(index + periods * self.length))
        })
    }
}

/// For each length up to `longest`, ascending, the earliest start from which the `values` repeat with it.
///
/// This is the Z-algorithm on the values read backwards, so it takes linear time. In a long sequence it
/// leaves out the lengths for which not even the last few values repeat.
fn candidates<T: PartialEq>(values: &[T], longest: usize) -> impl Iterator<Item = Period> {
    let count = values.len();
    let back = move |index: usize| &values[count - 1 - index];
    // By length, how many of the last values equal those that are so much earlier.
    let mut matches = Vec::with_capacity(longest + 1);
    matches.push(0u32);
    // Of the matches so far, the one that reaches furthest: `back(left..right)` equals `back(0..right - left)`.
    let mut left = 0;
    let mut right = 0;
    (1..=longest.min(count.saturating_sub(1))).filter_map(move |length| {
        if count > LONG_SEQUENCE && values[..count - length].last_chunk::<LAST_FEW>() != values.last_chunk::<LAST_FEW>()
        {
            matches.push(0);
            return None;
        }
        let mut matched = if length < right { (matches[length - left] as usize).min(right - length) } else { 0 };
        while length + matched < count && back(matched) == back(length + matched) {
            matched += 1;
        }
        if length + matched > right {
            left = length;
            right = length + matched;
        }
        matches.push(matched as u32);
        Some(Period { start: count - length - matched, length, gain: 0 })
    })
}

/// The candidate of any length up to `longest` whose first round ends soonest. A multiple of the least period starts
/// where that does, so the least comes first.
pub(crate) fn nearest<T: PartialEq>(values: &[T], longest: usize) -> Option<Period> {
    candidates(values, longest).min_by_key(|period| period.start + period.length)
}

/// The period that the `values` show, if they show one; failing a plain one, one with a gain.
pub(crate) fn observe(values: &[i64]) -> Option<Period> {
    fn best<T: PartialEq>(values: &[T]) -> Option<Period> {
        nearest(values, values.len() / 2)
    }
    let shows = |period: &Period| period.shows_in(values.len());
    if let Some(period) = best(values).filter(shows) {
        return Some(period);
    }
    // A sequence has a period with a gain exactly if its differences have a plain one.
    let differences: Vec<i128> = values.windows(2).map(|two| i128::from(two[1]) - i128::from(two[0])).collect();
    let period = best(&differences).filter(shows)?;
    let gain = values[period.start + period.length].checked_sub(values[period.start])?;
    Some(Period { gain, ..period })
}
