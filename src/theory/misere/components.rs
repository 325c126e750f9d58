//! The games that sums are made of, numbered so that each comes after the parts of its options.

use crate::base::cache::Writer;
use crate::base::{Budget, Diagnostic, Result};
use crate::theory::rule::HeapRule;

/// The number of a component.
pub(crate) type Index = u32;

/// A sum of components, with the greatest first. Its derived order goes by how many there are of the last component,
/// then of the one before, and so on. So every option of a sum is less than the sum.
pub(crate) type Sum = Vec<Index>;

enum Options {
    Listed(Box<[Sum]>),
    /// Those of the Nim heap of this size.
    OfNimHeap(usize),
    /// Those that the rule of a heap game gives.
    OfHeap {
        game: usize,
        size: usize,
    },
}

/// A take-and-break game, and the component of each of its heaps from 0 on.
pub(crate) struct HeapGame {
    pub rule: HeapRule,
    pub heaps: Vec<Index>,
}

pub(crate) struct Components {
    options: Vec<Options>,
    games: Vec<HeapGame>,
    nim_heaps: Vec<Index>,
}

impl Default for Components {
    fn default() -> Components {
        Components { options: vec![Options::Listed(Box::default())], games: vec![], nim_heaps: vec![Components::ZERO] }
    }
}

impl Components {
    /// The game with no move.
    pub const ZERO: Index = 0;

    pub fn len(&self) -> usize {
        self.options.len()
    }

    fn push(&mut self, options: Options) -> Index {
        self.options.push(options);
        (self.len() - 1) as Index
    }

    /// Adds the game with these `options`, which are sums of earlier components.
    pub fn add(&mut self, options: Vec<Sum>) -> Index {
        if options.is_empty() { Components::ZERO } else { self.push(Options::Listed(options.into())) }
    }

    /// The Nim heap of this `size`, which is added with the smaller ones if need be.
    pub fn nim_heap(&mut self, size: u64, budget: &Budget) -> Result<Index> {
        let size = listable_size(size)?;
        while self.nim_heaps.len() <= size {
            budget.tick(1)?;
            let heap = self.push(Options::OfNimHeap(self.nim_heaps.len()));
            self.nim_heaps.push(heap);
        }
        Ok(self.nim_heaps[size])
    }

    /// The component of the Nim heap of this `size`, if that has been added.
    pub fn known_nim_heap(&self, size: u64) -> Option<Index> {
        self.nim_heaps.get(usize::try_from(size).ok()?).copied()
    }

    /// The size of a `component` that is a Nim heap.
    pub fn nim_size(&self, component: Index) -> Option<usize> {
        if let Options::OfNimHeap(size) = self.options[component as usize] { Some(size) } else { None }
    }

    /// Adds a heap game with no heap yet, and returns its number.
    pub fn add_game(&mut self, rule: HeapRule) -> usize {
        self.games.push(HeapGame { rule, heaps: vec![] });
        self.games.len() - 1
    }

    /// Makes a `component` the next heap of a `game`, which is too small for the rule.
    pub fn add_small_heap(&mut self, game: usize, component: Index) {
        self.games[game].heaps.push(component);
    }

    pub fn game(&self, game: usize) -> &HeapGame {
        &self.games[game]
    }

    /// Adds the next heap of a `game`, which must have all its small ones.
    pub fn add_heap(&mut self, game: usize) {
        let heap = self.push(Options::OfHeap { game, size: self.games[game].heaps.len() });
        self.games[game].heaps.push(heap);
    }

    /// Writes all that its options depend on, given the same of every earlier component.
    pub fn describe(&self, component: Index, out: &mut Writer) {
        match self.options[component as usize] {
            Options::Listed(ref options) => {
                out.text("listed");
                for option in options {
                    out.list(option.iter().map(|&part| part.into()));
                }
            }
            Options::OfNimHeap(size) => {
                out.text("nim").count(size);
            }
            Options::OfHeap { game, size } => {
                out.text("heap").count(game).count(size);
                let HeapGame { rule, heaps } = &self.games[game];
                if size <= rule.from {
                    out.list(heaps[..size].iter().map(|&heap| heap.into())).count(rule.takes.len());
                    for take in &rule.takes {
                        out.flag(take.taken.is_some())
                            .count(take.taken.unwrap_or(0))
                            .list(take.beside.iter().map(|&heap| heap as u64));
                    }
                    for split in &rule.breaks {
                        out.count(split.taken).count(split.least).count(split.gap);
                    }
                }
            }
        }
    }

    /// About how many options a `component` has.
    pub fn breadth(&self, component: Index) -> usize {
        match self.options[component as usize] {
            Options::Listed(ref options) => options.len(),
            Options::OfNimHeap(size) => size,
            Options::OfHeap { game, size } => {
                let rule = &self.games[game].rule;
                rule.takes.len() + rule.breaks.len() * size / 2
            }
        }
    }

    /// Whether some option of a `component`, as its parts in any order, `is_wanted`.
    #[inline(always)]
    pub fn any_option(&self, component: Index, mut is_wanted: impl FnMut(&[Index]) -> bool) -> bool {
        let (HeapGame { rule, heaps }, size) = match self.options[component as usize] {
            Options::Listed(ref options) => return options.iter().any(|option| is_wanted(option)),
            Options::OfNimHeap(size) => return self.nim_heaps[..size].chunks(1).any(is_wanted),
            Options::OfHeap { game, size } => (&self.games[game], size),
        };
        for take in &rule.takes {
            let sizes = take.beside.iter().copied().chain(take.taken.map(|taken| size - taken));
            if is_wanted(&sizes.map(|size| heaps[size]).collect::<Sum>()) {
                return true;
            }
        }
        for split in &rule.breaks {
            let Some(room) = size.checked_sub(split.taken + split.gap) else { continue };
            for lesser in split.least..room / 2 + 1 {
                if is_wanted(&[heaps[size - split.taken - lesser], heaps[lesser]]) {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    pub fn each_option(&self, component: Index, mut visit: impl FnMut(&[Index])) {
        self.any_option(component, |option| {
            visit(option);
            false
        });
    }
}

/// The `size` of a heap, if it and all smaller ones can be components.
pub(super) fn listable_size(size: u64) -> Result<usize> {
    const LARGEST: u64 = 10_000_000;
    if size <= LARGEST {
        return Ok(size as usize);
    }
    Err(Diagnostic::limit(format!("limit reached: this needs each of the heaps up to {size}"))
        .help("`wins(misere(p))` and `quotient` can do without, if they prove a period"))
}
