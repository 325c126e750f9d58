//! One thread's means to work on the forms of a store. The operations are in the files beside this one.

use hashbrown::HashMap;

use super::dyadic::Dyadic;
use super::side::Side;
use super::store::{FormId, FormStore, Node};
use super::triple::Triple;
use crate::base::{Budget, Diagnostic, Result, stack};

/// A browser's call stack is small, and cannot be measured from within.
const DEEPEST_IN_A_BROWSER: usize = 900;
const LEVELS_PER_STACK_CHECK: usize = 16;
const FEWEST_SLOTS: usize = 64;

/// A cache from pairs of forms, in which a new entry takes the place of an old one.
#[derive(Default)]
pub(super) struct PairCache {
    /// Empty, or a power of two long. No pair of zeros is ever entered, so a slot of zeros is free.
    slots: Vec<[u32; 3]>,
    /// How many entries have been made since it has grown, or been [trusted](PairCache::trust).
    entered: usize,
}

impl PairCache {
    #[inline(always)]
    fn place(&self, pair: [u32; 2]) -> usize {
        let mixed = (u64::from(pair[0]) << 32 | u64::from(pair[1])).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 32 ^ mixed >> 50) as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn get(&self, pair: [FormId; 2]) -> Option<u32> {
        let pair = pair.map(|id| id.index() as u32);
        let &[first, second, result] = self.slots.get(self.place(pair))?;
        ([first, second] == pair).then_some(result)
    }

    /// The cache grows whenever it has had half as many entries as it has slots. So one that is trusted grows only if
    /// a single computation fills it, which could otherwise take exponential time.
    #[inline(always)]
    pub fn insert(&mut self, pair: [FormId; 2], result: u32, budget: &Budget) -> Result<()> {
        self.entered += 1;
        if 2 * self.entered > self.slots.len() {
            self.grow(budget)?;
        }
        let pair = pair.map(|id| id.index() as u32);
        let place = self.place(pair);
        self.slots[place] = [pair[0], pair[1], result];
        Ok(())
    }

    /// Ends one computation. A cache of the `ample` size is taken to be large enough for the next.
    #[inline(always)]
    pub fn trust(&mut self, ample: usize) {
        if self.slots.len() >= ample {
            self.entered = 0;
        }
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<()> {
        let size = (2 * self.slots.len()).max(FEWEST_SLOTS);
        budget.reserve(size.saturating_mul(size_of::<[u32; 3]>()))?;
        for entry @ [first, second, _] in std::mem::replace(&mut self.slots, vec![[0; 3]; size]) {
            if [first, second] != [0, 0] {
                let place = self.place([first, second]);
                self.slots[place] = entry;
            }
        }
        Ok(())
    }
}

/// What one thread remembers of its work on one store.
#[derive(Default)]
pub(crate) struct Memo {
    pub(super) comparisons: PairCache,
    /// The latest sums, which saves the store's locks.
    pub(super) sums: PairCache,
    pub(super) negatives: HashMap<FormId, FormId>,
}

impl Memo {
    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.comparisons.slots[..]) + size_of_val(&self.sums.slots[..]) + self.negatives.allocation_size()
    }
}

pub(crate) struct Calculator<'a> {
    pub(super) store: &'a FormStore,
    pub(super) memo: &'a mut Memo,
    pub(super) budget: &'a Budget,
    depth: usize,
}

impl<'a> Calculator<'a> {
    pub fn new(store: &'a FormStore, memo: &'a mut Memo, budget: &'a Budget) -> Calculator<'a> {
        Calculator { store, memo, budget, depth: 0 }
    }

    /// Does `work` with a store of its own.
    pub fn afresh<T, E>(budget: &Budget, work: impl FnOnce(&mut Calculator) -> Result<T, E>) -> Result<T, E> {
        work(&mut Calculator::new(&FormStore::default(), &mut Memo::default(), budget))
    }

    #[inline(always)]
    pub(super) fn node(&self, id: FormId) -> &'a Node {
        self.store.node(id)
    }

    #[inline(always)]
    pub(super) fn options(&self, id: FormId, side: Side) -> Result<&'a [FormId]> {
        Ok(self.store.options(self.node(id), self.budget)?.of(side))
    }

    pub fn triple(&self, triple: &Triple) -> Result<FormId> {
        self.store.triple(triple, self.budget)
    }

    pub(super) fn number(&self, number: Dyadic) -> Result<FormId> {
        self.triple(&number.into())
    }

    /// Does `work` one level further down in a form. Every recursion over forms passes through here.
    #[inline(always)]
    pub(super) fn deeper<T, E: From<Diagnostic>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.depth % LEVELS_PER_STACK_CHECK == LEVELS_PER_STACK_CHECK - 1
            && (cfg!(target_family = "wasm") && self.depth > DEEPEST_IN_A_BROWSER || stack::is_short())
        {
            return Err(too_deep(self.depth).into());
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}

#[cold]
fn too_deep(depth: usize) -> Diagnostic {
    Diagnostic::limit(format!("limit reached: these values are nested more than {depth} deep"))
        .help("`winner(p)` tells who wins without a value")
}
