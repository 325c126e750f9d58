//! Coupled games: one sweep of all their kinds from the small heaps up, which stops for good once a period is proved.

use super::periodic::{PeriodicSweep, next_look};
use crate::base::pages::reserve_array;
use crate::base::{Budget, Result, SequenceJournal};
use crate::theory::Nimber;
use crate::theory::coupled::{CoupledRule, KindSplit, Rest};
use crate::theory::period::{self, Period};

const TICKS_PER_HEAP: usize = 4;
const SPLITS_PER_TICK: usize = 4;
/// There is a mark for every `u16`, so that no index into them needs a test.
type Marks = [bool; 1 << u16::BITS];

pub(crate) struct CoupledSweep {
    pub rule: CoupledRule,
    /// See [`CoupledRule::order`].
    order: Vec<usize>,
    /// By kind, and then by heap. All have one length between two heaps.
    values: Vec<Vec<u16>>,
    /// A power of two above every value, and so above the xor of any.
    bound: usize,
    marks: Box<Marks>,
    proved: Option<Period>,
    /// The length at which to look for a period again.
    next_proof: usize,
    /// Its terms go by heap, and then by kind in the `kept_order`.
    journal: SequenceJournal,
    kept_order: Vec<usize>,
}

/// The sequence of one kind.
pub(crate) struct KindSweep<'a> {
    pub sweep: &'a mut CoupledSweep,
    pub kind: usize,
}

impl CoupledSweep {
    /// The sweep that goes on from the `first` values of each kind: those of the heaps below the start of the `rule`.
    /// It is `None` if moves that take nothing form a cycle, or if a value is too large.
    pub fn new(rule: CoupledRule, first: &[&[u32]]) -> Option<CoupledSweep> {
        let narrow = |values: &&[u32]| values.iter().map(|&value| u16::try_from(value).ok()).collect();
        let values: Vec<Vec<u16>> = first.iter().map(narrow).collect::<Option<_>>()?;
        let greatest = values.iter().flatten().copied().max().unwrap_or(0);
        Some(CoupledSweep {
            order: rule.order()?,
            rule,
            values,
            bound: (usize::from(greatest) + 1).next_power_of_two(),
            marks: vec![false; size_of::<Marks>()].into_boxed_slice().try_into().ok()?,
            proved: None,
            next_proof: 0,
            journal: SequenceJournal::default(),
            kept_order: vec![],
        })
    }

    /// Keeps it in a `journal`, in which the kinds have this `order`.
    pub fn keep_in(&mut self, journal: SequenceJournal, order: Vec<usize>) {
        self.journal = journal;
        self.kept_order = order;
    }

    pub fn bytes_held(&self) -> usize {
        self.values.iter().map(|values| size_of_val(&values[..])).sum::<usize>() + size_of::<Marks>()
    }

    /// How many heaps of each kind have been swept.
    pub fn len(&self) -> usize {
        self.values[0].len()
    }

    /// The period that all the kinds are proved to have.
    pub fn period(&self) -> Option<Period> {
        self.proved
    }

    /// The value of a heap that has been swept, or of any once a period is proved.
    pub fn known(&self, kind: usize, heap: u64) -> Option<Nimber> {
        let swept = |heap: usize| self.values[kind].get(heap).map(|&value| value.into());
        match self.proved {
            Some(period) => period.term(heap, swept),
            None => swept(heap.try_into().ok()?),
        }
    }

    /// The value of a heap, or `None` if the values grow too large on the way to it.
    pub fn value(&mut self, kind: usize, heap: u64, budget: &Budget) -> Result<Option<Nimber>> {
        while self.len() as u64 <= heap && self.proved.is_none() {
            let size = self.len();
            let mut ticks = 0;
            for index in 0..self.order.len() {
                if self.bound == size_of::<Marks>() {
                    // The next mex might not fit a `u16`.
                    self.values.iter_mut().for_each(|values| values.truncate(size));
                    return Ok(None);
                }
                ticks += self.push(self.order[index], size);
            }
            budget.count_positions(self.order.len());
            if self.journal.is_due(self.len() * self.values.len()) {
                self.exchange(budget)?;
            }
            if self.len() >= self.next_proof {
                self.try_proof(budget)?;
            }
            budget.tick(ticks)?;
        }
        Ok(self.known(kind, heap))
    }

    /// Notes its new values in the cache, and takes any further ones from there.
    #[cold]
    fn exchange(&mut self, budget: &Budget) -> Result<()> {
        let kinds = self.values.len();
        let term = |index: usize| self.values[self.kept_order[index % kinds]][index / kinds].into();
        let mut further = Vec::new();
        self.journal
            .exchange(self.values[0].len() * kinds, term, budget)?
            .append_to(&mut further, |value| value as u16);
        for heap in further.chunks_exact(kinds) {
            for (&kind, &value) in self.kept_order.iter().zip(heap) {
                self.values[kind].push(value);
                self.bound = self.bound.max((usize::from(value) + 1).next_power_of_two());
            }
        }
        Ok(())
    }

    /// Values the next heap of one `kind`, which has this `size`. Returns about how much work that was.
    fn push(&mut self, kind: usize, size: usize) -> usize {
        let CoupledSweep { rule, values, marks, .. } = self;
        let rule = &rule.kinds[kind];
        marks[..self.bound].fill(false);
        let mut ticks = TICKS_PER_HEAP + rule.takes.len();
        for take in &rule.takes {
            let rest = take.rest.map_or(0, |Rest { kind, taken }| values[kind][size - taken]);
            let value = take.beside.iter().fold(rest, |value, heap| value ^ values[heap.kind][heap.size]);
            marks[usize::from(value)] = true;
        }
        for split in &rule.splits {
            ticks += mark_splits(split, size, values, marks) / SPLITS_PER_TICK;
        }
        let mex = marks[..self.bound].iter().take_while(|&&is_marked| is_marked).count();
        values[kind].push(mex as u16);
        self.bound = self.bound.max((mex + 1).next_power_of_two());
        ticks
    }

    /// Looks for a period of all the kinds that the values so far prove, and decides when to look again.
    fn try_proof(&mut self, budget: &Budget) -> Result<()> {
        let count = self.len();
        let kinds = self.values.len();
        reserve_array(count, 2 * kinds * size_of::<u16>() + size_of::<&[u16]>() + size_of::<u32>(), budget)?;
        let by_heap: Vec<u16> =
            (0..count).flat_map(|heap| self.values.iter().map(move |values| values[heap])).collect();
        let rows: Vec<&[u16]> = by_heap.chunks(kinds).collect();
        let nearest = period::nearest(&rows, if self.rule.has_splits() { count / 2 } else { count });
        let needs = nearest.map(|period| self.rule.proof_length(period.start, period.length));
        self.proved = nearest.filter(|_| needs <= Some(count));
        self.next_proof = next_look(count, needs.filter(|&needs| needs > count + count / 8));
        Ok(())
    }
}

/// Marks the values of these splits of a heap of this `size`, and returns how many it has looked at.
fn mark_splits(
    &KindSplit { taken, least: [left, right] }: &KindSplit,
    size: usize,
    values: &[Vec<u16>],
    marks: &mut Marks,
) -> usize {
    let total = size.saturating_sub(taken);
    let mut count = (total + 1).saturating_sub(left.size + right.size);
    if count == 0 {
        return 0;
    }
    if left == right {
        // The second half of the splits mirrors the first.
        count = count.div_ceil(2);
    }
    let rising = &values[left.kind][left.size..][..count];
    let falling = &values[right.kind][total - left.size + 1 - count..][..count];
    let (rising_groups, rising_rest) = rising.as_chunks::<8>();
    let (falling_rest, falling_groups) = falling.as_rchunks::<8>();
    for (rising, falling) in rising_groups.iter().zip(falling_groups.iter().rev()) {
        for index in 0..8 {
            marks[usize::from(rising[index] ^ falling[7 - index])] = true;
        }
    }
    for (a, b) in rising_rest.iter().zip(falling_rest.iter().rev()) {
        marks[usize::from(a ^ b)] = true;
    }
    count
}

impl PeriodicSweep for KindSweep<'_> {
    fn theorem(&self) -> Option<&'static str> {
        Some(self.sweep.rule.theorem())
    }

    fn proof_length(&self, start: usize, period: usize) -> usize {
        self.sweep.rule.proof_length(start, period)
    }

    fn period(&self) -> Option<Period> {
        self.sweep.proved
    }

    fn len(&self) -> usize {
        self.sweep.len()
    }

    fn swept(&self, heap: usize) -> Option<Nimber> {
        self.sweep.values[self.kind].get(heap).map(|&value| value.into())
    }

    fn value(&mut self, heap: u64, budget: &Budget) -> Result<Option<Nimber>> {
        self.sweep.value(self.kind, heap, budget)
    }
}
