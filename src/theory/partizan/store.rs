//! Interns canonical forms, so that two values are equal exactly when their ids are. Threads share one store: reading a
//! form takes no lock, and adding one locks a small part of the index.

use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use smallvec::SmallVec;

use super::dyadic::Dyadic;
use super::side::Side;
use super::triple::Triple;
use crate::base::{Budget, Diagnostic, Result, id_type};
use crate::theory::Nimber;

const SHARDS: usize = 64;
/// Ids leave one bit free, for the tables that hold them.
const MOST_FORMS: usize = 1 << 31;
const TICKS_PER_NEW_FORM: usize = 16;

id_type! {
    /// A canonical form in one [`FormStore`].
    FormId
}

impl FormId {
    pub const ZERO: FormId = FormId::new(0);
}

/// Left's options and then Right's. In a form that is no triple, each side's ids ascend.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Options {
    ids: SmallVec<[FormId; 6]>,
    lefts: u32,
}

impl Options {
    fn new([lefts, rights]: [&[FormId]; 2]) -> Options {
        let mut ids = SmallVec::from_slice(lefts);
        ids.extend_from_slice(rights);
        Options { ids, lefts: lefts.len() as u32 }
    }

    #[inline(always)]
    pub fn of(&self, side: Side) -> &[FormId] {
        let (lefts, rights) = self.ids.split_at(self.lefts as usize);
        if side == Side::Left { lefts } else { rights }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    /// A triple that is not a number.
    Triple {
        ups: i64,
        star: Nimber,
    },
    General,
}

pub(super) struct Node {
    /// Left's stop and Right's. Both are the number of a triple.
    pub stops: [Dyadic; 2],
    pub kind: Kind,
    /// A triple gets its options when they are first needed.
    options: OnceLock<Options>,
}

impl Node {
    #[inline(always)]
    pub fn stop(&self, side: Side) -> &Dyadic {
        &self.stops[side as usize]
    }

    /// The ups and the nimber of a triple.
    #[inline(always)]
    pub fn infinitesimal(&self) -> Option<(i64, Nimber)> {
        match self.kind {
            Kind::Number => Some((0, 0)),
            Kind::Triple { ups, star } => Some((ups, star)),
            Kind::General => None,
        }
    }

    /// The options of a form that is no triple.
    pub fn listed_options(&self, side: Side) -> &[FormId] {
        self.options.get().map_or(&[], |options| options.of(side))
    }

    pub fn triple(&self) -> Option<Triple> {
        self.infinitesimal().map(|(ups, star)| Triple { number: self.stops[0].clone(), ups, star })
    }
}

/// The index of the forms and the sums whose hashes end alike. Each has a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Shard {
    /// Each form with its hash, so that the index can grow without a look at the forms.
    forms: HashTable<(FormId, u32)>,
    sums: HashMap<[FormId; 2], FormId>,
}

pub(crate) struct FormStore {
    nodes: boxcar::Vec<Node>,
    shards: Box<[Mutex<Shard>]>,
    hasher: DefaultHashBuilder,
}

impl Default for FormStore {
    fn default() -> FormStore {
        let zero = Node { stops: [Dyadic::ZERO, Dyadic::ZERO], kind: Kind::Number, options: OnceLock::new() };
        let shards = (0..SHARDS).map(|_| Mutex::default()).collect();
        FormStore { nodes: boxcar::vec![zero], shards, hasher: DefaultHashBuilder::default() }
    }
}

impl FormStore {
    pub fn len(&self) -> usize {
        self.nodes.count()
    }

    pub fn bytes_held(&self) -> usize {
        let of_shard = |index: usize| {
            let shard = self.shard((index as u64) << 32);
            shard.forms.allocation_size() + shard.sums.allocation_size()
        };
        self.len() * size_of::<Node>() + (0..SHARDS).map(of_shard).sum::<usize>()
    }

    #[inline(always)]
    pub(super) fn node(&self, id: FormId) -> &Node {
        &self.nodes[id.index()]
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard> {
        self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The form with this `hash` that `is_it`, which is added as the `new` one if there is none.
    #[inline]
    fn intern(
        &self,
        hash: u64,
        is_it: impl Fn(&Node) -> bool,
        new: impl FnOnce() -> Node,
        budget: &Budget,
    ) -> Result<FormId> {
        // `HashTable` uses both the lowest and the highest bits of a word.
        let spread = |short: u32| u64::from(short) << 32 | u64::from(short);
        let short = hash as u32;
        let mut shard = self.shard(hash);
        if let Some(&(id, _)) = shard.forms.find(spread(short), |&(id, own)| own == short && is_it(self.node(id))) {
            return Ok(id);
        }
        let index = self.nodes.push(new());
        if index >= MOST_FORMS {
            return Err(Diagnostic::limit("limit reached: this needs more than 2**31 different values"));
        }
        shard.forms.insert_unique(spread(short), (FormId::new(index), short), |&(_, own)| spread(own));
        drop(shard);
        // The list of forms is about to double.
        if index.is_power_of_two() {
            budget.reserve(index * size_of::<Node>())?;
        }
        budget.tick(TICKS_PER_NEW_FORM)?;
        Ok(FormId::new(index))
    }

    pub fn triple(&self, triple: &Triple, budget: &Budget) -> Result<FormId> {
        let Triple { number, ups, star } = triple;
        if triple.is_number() && *number == Dyadic::ZERO {
            return Ok(FormId::ZERO);
        }
        budget.tick(number.cost())?;
        let kind = if triple.is_number() { Kind::Number } else { Kind::Triple { ups: *ups, star: *star } };
        self.intern(
            self.hasher.hash_one(triple),
            |node| node.kind == kind && node.stops[0] == *number,
            || Node { stops: [number.clone(), number.clone()], kind, options: OnceLock::new() },
            budget,
        )
    }

    /// The form with these `options`, which must be canonical and not those of a triple. They are sorted here.
    pub(super) fn general(&self, [lefts, rights]: [&mut [FormId]; 2], budget: &Budget) -> Result<FormId> {
        lefts.sort_unstable();
        rights.sort_unstable();
        let options = [&*lefts, &*rights];
        let is_it = |node: &Node| {
            node.kind == Kind::General
                && node.options.get().is_some_and(|own| Side::BOTH.map(|side| own.of(side)) == options)
        };
        let stop = |side: Side| self.best_stop(side, options[side as usize]).cloned().unwrap_or(Dyadic::ZERO);
        let new = || Node { stops: Side::BOTH.map(stop), kind: Kind::General, options: Options::new(options).into() };
        self.intern(self.hasher.hash_one(options), is_it, new, budget)
    }

    /// The best stop that a `side` can reach by moving to one of its `options`, if it has any.
    #[inline]
    pub(super) fn best_stop(&self, side: Side, options: &[FormId]) -> Option<&Dyadic> {
        let stops = options.iter().map(|&option| self.node(option).stop(side.opponent()));
        if side == Side::Left { stops.max() } else { stops.min() }
    }

    #[inline(always)]
    pub(super) fn options<'a>(&'a self, node: &'a Node, budget: &Budget) -> Result<&'a Options> {
        match node.options.get() {
            Some(options) => Ok(options),
            None => self.options_of_triple(node, budget),
        }
    }

    #[cold]
    fn options_of_triple<'a>(&'a self, node: &'a Node, budget: &Budget) -> Result<&'a Options> {
        let Some(triple) = node.triple() else { unreachable!("a general form is made with its options") };
        if triple.ups == 0 {
            budget.reserve_items(triple.star.into(), 2 * size_of::<FormId>()).map_err(|error| {
                error.note(format!("this needs every option of *{}", triple.star)).help("use a smaller Nim heap")
            })?;
        }
        let of_side =
            |side| triple.options(side).map(|option| self.triple(&option, budget)).collect::<Result<Vec<FormId>>>();
        let options = Options::new([&of_side(Side::Left)?, &of_side(Side::Right)?]);
        Ok(node.options.get_or_init(|| options))
    }

    pub(super) fn known_sum(&self, terms: [FormId; 2]) -> Option<FormId> {
        self.shard(self.hasher.hash_one(terms)).sums.get(&terms).copied()
    }

    pub(super) fn remember_sum(&self, terms: [FormId; 2], sum: FormId) {
        self.shard(self.hasher.hash_one(terms)).sums.insert(terms, sum);
    }
}
