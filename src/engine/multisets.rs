//! A whole sum as one node: a multiset of pieces, with moveless ones gone. Misère sums need that since their values do
//! not add, and so does a normal sum with a part whose value is out of reach.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Engine, Visit};
use crate::base::{DefId, InstanceId, Result, ones};
use crate::lang::value::pack::{Unpacker, pack_part, pack_size};
use crate::lang::value::{Part, Position};
use crate::solve::{Batch, Key, Layout, Node, Piece};

/// Piece numbers, ascending.
type Multiset = Vec<u32>;

/// A multiset of small numbers as bits: its item `i` is the bit `i + item`.
fn staircase(pieces: &[u32]) -> Option<u128> {
    (0..).zip(pieces).try_fold(0, |bits, (index, piece)| Some(bits | 1u128.checked_shl(index + piece)?))
}

/// A [`staircase`] that is ready to take more items.
struct Stairs {
    bits: u128,
    /// For each number, the bit that it would be given.
    places: SmallVec<[u8; 128]>,
}

impl Stairs {
    fn new(pieces: &[u32]) -> Option<Stairs> {
        staircase(pieces).map(|bits| Stairs { bits, places: ones(!bits).map(|bit| bit as u8).collect() })
    }

    /// The greatest goes in first, which moves none of the lesser ones' places.
    #[inline]
    fn with(&self, more: &[u32]) -> Option<u128> {
        more.iter().try_rfold(self.bits, |bits, &piece| {
            let place = *self.places.get(piece as usize).filter(|_| bits >> 127 == 0)?;
            Some(bits + (bits >> place << place) + (1 << place))
        })
    }
}

#[derive(Default)]
pub(super) struct Pieces {
    /// By packed part; `None` for one that has no move.
    numbers: HashMap<Vec<u8>, Option<u32>>,
    parts: Vec<Part>,
    /// The distinct options of each piece, once they have been listed.
    options: Vec<Option<Arc<[Multiset]>>>,
    /// Those of normal and of misère play.
    pub families: [Option<InstanceId>; 2],
}

impl Engine {
    fn multiset(&mut self, position: &Position, chain: &[DefId]) -> Result<Multiset> {
        let mut pieces = Multiset::new();
        for part in self.normal_parts(position, chain)? {
            let mut key = Vec::new();
            pack_part(&part, &mut key, &self.budget)?;
            if !self.pieces.numbers.contains_key(&key) {
                let has_move = !self.first_moves(&part.clone().into(), false, 1)?.is_empty();
                self.pieces.numbers.insert(key.clone(), has_move.then_some(self.pieces.parts.len() as u32));
                self.pieces.parts.extend(has_move.then_some(part));
                self.pieces.options.resize(self.pieces.parts.len(), None);
            }
            pieces.extend(self.pieces.numbers[&key]);
        }
        pieces.sort_unstable();
        Ok(pieces)
    }

    fn multiset_node(&mut self, family: InstanceId, pieces: &[u32]) -> Result<Node> {
        if let Some(key) = staircase(pieces).and_then(Key::of_bits) {
            return Ok(Node { key, family });
        }
        let mut bytes = Vec::with_capacity(2 * pieces.len());
        pieces.iter().for_each(|&piece| pack_size(piece.into(), &mut bytes));
        self.store.node_of_bytes(family, &bytes, &self.budget)
    }

    fn multiset_of(&self, node: Node) -> Multiset {
        if let Some(bits) = node.key.as_bits() {
            return ones(bits).zip(0..).map(|(bit, index)| bit - index).collect();
        }
        node.key.with_bytes(&self.store.table(node.family).interner, |bytes| {
            let mut unpacker = Unpacker { bytes, games: &|id| self.program.signature(id).clone() };
            std::iter::from_fn(|| (!unpacker.bytes.is_empty()).then(|| unpacker.size() as u32)).collect()
        })
    }

    /// The node of `sum`, or of `misere(sum)`. `chain` lists the games whose hints led here.
    pub(super) fn whole_node(&mut self, sum: &Position, is_misere: bool, chain: &[DefId]) -> Result<Node> {
        let family = match self.pieces.families[usize::from(is_misere)] {
            Some(family) => family,
            None => self.add_family(None, vec![], Layout::default()),
        };
        self.pieces.families[usize::from(is_misere)] = Some(family);
        let pieces = self.multiset(sum, chain)?;
        self.multiset_node(family, &pieces)
    }

    /// A normal sum is no part, so the newest of its own stands for it in messages.
    pub(super) fn whole_part(&self, node: Node) -> Result<Part> {
        let pieces = self.multiset_of(node);
        let mut parts = pieces.iter().map(|&piece| self.pieces.parts[piece as usize].clone());
        if self.is_normal_sum(node.family) {
            Ok(parts.next_back().unwrap_or(Part::star(0)))
        } else {
            Part::misere(parts.collect())
        }
    }

    pub(super) fn is_normal_sum(&self, family: InstanceId) -> bool {
        self.pieces.families[0] == Some(family)
    }

    fn piece_options(&mut self, piece: u32) -> Result<Arc<[Multiset]>> {
        if let Some(options) = &self.pieces.options[piece as usize] {
            return Ok(options.clone());
        }
        let mut options = std::collections::BTreeSet::new();
        self.each_move(&self.pieces.parts[piece as usize].clone().into(), false, &mut |engine, found| {
            options.insert(engine.multiset(&found.left, &[])?);
            Ok(Visit::Next)
        })?;
        Ok(self.pieces.options[piece as usize].insert(options.into_iter().collect()).clone())
    }

    pub(super) fn expand_whole(&mut self, node: Node) -> Result<()> {
        let pieces = self.multiset_of(node);
        if pieces.is_empty() && !self.is_normal_sum(node.family) {
            // The player who cannot move claims the win, which leaves `zero`.
            self.store.survey.end_option();
        }
        let (mut rest, mut options) = (Multiset::new(), Vec::new());
        for index in (0..pieces.len()).filter(|&index| index == 0 || pieces[index - 1] != pieces[index]) {
            rest.clone_from(&pieces);
            let (moved, stairs) = (self.piece_options(rest.remove(index))?, Stairs::new(&rest));
            self.budget.tick(moved.len() * (4 + pieces.len()))?;
            for option in moved.iter() {
                let key = stairs
                    .as_ref()
                    .and_then(|stairs| stairs.with(option))
                    .and_then(Key::of_bits)
                    .map(Ok)
                    .unwrap_or_else(|| {
                        let mut after = [&rest[..], option].concat();
                        after.sort();
                        self.multiset_node(node.family, &after).map(|node| node.key)
                    });
                options.push(Piece::state(key?, true));
            }
        }
        options.chunks(Batch::LARGEST).for_each(|batch| self.store.add_pieces(node.family, batch));
        Ok(())
    }
}
