//! Looks up the options of one position. Those that are known are counted, and the others wait to be searched.

use smallvec::SmallVec;

use super::bounds::{Bounds, Tally};
use super::store::{ProofRank, Store};
use crate::graph::{Component, Demand, DenseView, Key, LEAST_MARKS, OptionSink, Summand};
use crate::theory::{Convention, Nimber};

/// Most positions are decided by an option that is known, so the rules pause after this many.
const SMALL_BATCH: usize = 24;

/// Where no option is known, the search is far from all that it has solved. It then looks at this many at least, to
/// find a long jump.
const WIDE_LOOK: usize = 256;

/// An option that waits to be searched.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    /// With `high` 0, which no state has, `low` is the index of a [`CompoundOption`].
    pub key: Key,
    /// The greatest is tried first.
    pub priority: u32,
}

/// An option that is more than one state of the instance: a sum, or a position of another game.
#[derive(Clone, Default)]
pub(crate) struct CompoundOption {
    pub components: SmallVec<[Component; 2]>,
    pub heap: Nimber,
    /// Whether it came through a `worth`.
    pub is_trusted: bool,
    /// Whether it has misère heaps beside `heap`.
    has_several_heaps: bool,
}

/// The options that wait, for all the positions on the path of a search.
#[derive(Default)]
pub(super) struct WaitingOptions {
    pub stack: Vec<Waiting>,
    pub compounds: Vec<CompoundOption>,
}

/// What a dense view marks: only whether it has passed over a won option.
pub(super) struct WonMarks {
    marks: Box<[u8; LEAST_MARKS]>,
    bound: usize,
}

impl WonMarks {
    pub fn new() -> WonMarks {
        WonMarks { marks: Box::new([0; LEAST_MARKS]), bound: 0 }
    }
}

/// What one look has found, besides the options that it has left waiting.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub tally: Tally,
    /// Whether it has stopped for want of room, before the last option.
    pub is_partial: bool,
    pub has_options: bool,
    /// Whether an option was a sum of the instance's own states and Nim heaps.
    pub has_sum: bool,
}

pub(super) struct Look<'a, S> {
    position: Component,
    convention: Convention,
    store: &'a S,
    waiting: &'a mut WaitingOptions,
    marks: Option<&'a mut WonMarks>,
    /// The height of the stack at which it has no more room, and that at which it stops though nothing is known.
    ceiling: usize,
    wide_ceiling: usize,
    /// The option in the making, unless that is empty so far.
    option: Option<CompoundOption>,
    pub sight: Sight,
    /// The greatest rank among the known options.
    pub rank: ProofRank,
}

impl<'a, S: Store> Look<'a, S> {
    /// A look with `room` for so many waiting options. With `marks` it offers the rules a dense view.
    #[inline(always)]
    pub fn new(
        (position, convention): (Component, Convention),
        tally: Tally,
        room: usize,
        store: &'a S,
        waiting: &'a mut WaitingOptions,
        mut marks: Option<&'a mut WonMarks>,
    ) -> Self {
        if let Some(won) = &mut marks {
            won.marks[0] = 0;
        }
        let height = waiting.stack.len();
        Look {
            position,
            convention,
            store,
            waiting,
            marks,
            ceiling: height.saturating_add(room),
            wide_ceiling: height.saturating_add(room.max(WIDE_LOOK)),
            option: None,
            sight: Sight { tally, is_partial: false, has_options: false, has_sum: false },
            rank: 0,
        }
    }

    /// Whether some option was known.
    #[inline(always)]
    pub fn has_known(&self) -> bool {
        self.sight.has_options || self.marks.as_ref().is_some_and(|won| won.marks[0] != 0)
    }

    #[inline(always)]
    fn count(&mut self, bounds: Bounds) {
        self.sight.has_options = true;
        self.sight.tally.add(bounds);
    }

    #[inline(always)]
    fn wait(&mut self, key: Key) {
        let height = self.waiting.stack.len();
        if height >= self.ceiling && (height >= self.wide_ceiling || self.has_known()) {
            self.sight.is_partial = true;
        } else {
            self.waiting.stack.push(Waiting { key, priority: 0 });
        }
    }

    /// Takes an option that is one state of the instance.
    #[inline(always)]
    fn add_state(&mut self, key: Key) {
        // To pass never loses and never wins, so it counts as a move to a draw. The claim of a draw is such a move.
        if key == self.position.key {
            return self.count(Bounds::DRAWN);
        }
        let entry = self.store.get(key);
        if self.sight.tally.question.for_options().is_answered_by(entry.bounds) {
            self.rank = self.rank.max(entry.rank);
            self.count(entry.bounds);
        } else {
            self.wait(key);
        }
    }

    /// Takes an option that is a Nim heap alone.
    #[inline(always)]
    fn add_heap(&mut self, size: Nimber) {
        let lost_size = Nimber::from(self.convention == Convention::Misere);
        self.count(if size == lost_size { Bounds::LOST } else { Bounds::WON });
    }

    /// Takes a summand of an option that has several.
    #[inline(never)]
    fn add_to_compound(&mut self, summand: Summand) {
        let mut option = self.option.take().unwrap_or_default();
        match summand.as_heap() {
            // Misère heaps do not add.
            Some(1..) if option.heap != 0 && self.convention == Convention::Misere => option.has_several_heaps = true,
            Some(size) => option.heap ^= size,
            None => option.components.push(Component { key: summand.key, ..self.position }),
        }
        if !summand.is_last() {
            self.option = Some(option);
            return;
        }
        let is_own = |component: &Component| component.instance == self.position.instance;
        match option.components[..] {
            [] if !option.has_several_heaps => self.add_heap(option.heap),
            [only] if is_own(&only) && option.heap == 0 && !option.is_trusted => self.add_state(only.key),
            _ => {
                self.sight.has_sum |= option.has_several_heaps || option.components.iter().any(is_own);
                self.wait(Key { low: self.waiting.compounds.len() as u64, high: 0 });
                self.waiting.compounds.push(option);
            }
        }
    }

    #[inline(always)]
    fn demand(&self) -> Demand {
        if self.sight.tally.is_cut_off() || self.sight.is_partial { Demand::Enough } else { Demand::More }
    }
}

impl<S: Store> OptionSink for Look<'_, S> {
    #[inline(always)]
    fn add(&mut self, summand: Summand) -> Demand {
        match summand.as_heap() {
            _ if self.option.is_some() || !summand.is_last() => self.add_to_compound(summand),
            Some(size) => self.add_heap(size),
            None => self.add_state(summand.key),
        }
        self.demand()
    }

    #[inline(always)]
    fn add_batch(&mut self, summands: &[Summand]) -> Demand {
        for summand in summands {
            self.store.prefetch(summand.key);
        }
        for &summand in summands {
            if self.add(summand) == Demand::Enough {
                return Demand::Enough;
            }
        }
        Demand::More
    }

    fn add_component(&mut self, component: Component) {
        self.option.get_or_insert_default().components.push(component);
    }

    fn rest_on_worth(&mut self) {
        self.option.get_or_insert_default().is_trusted = true;
    }

    fn batch_size(&self) -> usize {
        SMALL_BATCH
    }

    /// A won option changes no tally, so the rules may pass over it. The store is only read during a look.
    #[inline(always)]
    fn dense_view(&mut self) -> Option<DenseView<'_>> {
        let (grid, _) = self.store.grid()?;
        let WonMarks { marks, bound } = self.marks.as_deref_mut()?;
        Some(DenseView { cells: grid.cells.view(), extent: &grid.extent, cell_bound: 1, marks, mark_bound: bound })
    }
}
