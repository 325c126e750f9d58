//! What the baselines of the field and of the trials share: a fast hash, the mex, and the command line.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

#[derive(Default)]
pub struct Mix(u64);

impl Hasher for Mix {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, _: &[u8]) {
        unreachable!("keys are integers")
    }
    fn write_u64(&mut self, key: u64) {
        let product = u128::from(key ^ self.0) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }
    fn write_u128(&mut self, key: u128) {
        self.write_u64(key as u64);
        self.write_u64((key >> 64) as u64);
    }
}

pub type Fast = BuildHasherDefault<Mix>;
pub type Memo<K = u64> = HashMap<K, u8, Fast>;

/// Finds mex values; stamps spare it the clearing between positions.
pub struct Mex {
    stamps: Box<[u32; 1 << 16]>,
    now: u32,
}

impl Mex {
    pub fn new() -> Self {
        Mex { stamps: Box::new([0; 1 << 16]), now: 1 }
    }
    pub fn mark(&mut self, values: impl Iterator<Item = u16>) -> &mut Self {
        let (now, stamps) = (self.now, &mut *self.stamps);
        values.for_each(|value| stamps[usize::from(value)] = now);
        self
    }
    pub fn take(&mut self) -> u16 {
        let mex = self.stamps.iter().position(|&stamp| stamp != self.now).expect("values fit 16 bits");
        self.now += 1;
        mex as u16
    }
}

pub fn total(values: &[u16]) -> u64 {
    values.iter().map(|&value| u64::from(value)).sum()
}

pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Takes any of the `removals` that is still whole.
#[allow(dead_code, reason = "not every baseline has such a game")]
pub fn packing(free: u64, removals: &[u64], memo: &mut Memo) -> u8 {
    if let Some(&value) = memo.get(&free) {
        return value;
    }
    let options = removals.iter().filter(|&&cells| free & cells == cells);
    let value = options.fold(0u128, |seen, cells| seen | 1 << packing(free ^ cells, removals, memo)).trailing_ones() as u8;
    memo.insert(free, value);
    value
}

pub type Workload = (&'static str, fn(usize) -> u64, usize);

/// Runs the workload that the arguments name, or with none lists their names and sizes.
pub fn run(workloads: &[Workload]) {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, n] = &arguments[..] else {
        return workloads.iter().for_each(|(name, _, size)| println!("{name} {size}"));
    };
    let (_, run, _) = workloads.iter().find(|workload| workload.0 == name).expect("a workload's name");
    println!("{}", run(n.parse().expect("a size")));
}

/// Defines the memoized function `value(state, context, memo)`, for a game whose values stay below 128. Its body calls
/// `option` for each move.
#[macro_export]
macro_rules! search {
    (|$state:ident, $context:ident: $type:ty, $option:ident| $moves:block) => {
        fn value($state: u64, $context: $type, memo: &mut Memo) -> u8 {
            if let Some(&known) = memo.get(&$state) {
                return known;
            }
            let mut seen = 0u128;
            let mut $option = |next: u64| seen |= 1 << value(next, $context, memo);
            $moves
            memo.insert($state, seen.trailing_ones() as u8);
            seen.trailing_ones() as u8
        }
    };
}
