//! Misère sums. Their values do not add, so a whole sum is one node: a multiset of pieces, with moveless ones gone.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Engine, Visit};
use crate::diagnostic::Result;
use crate::solve::{FamilyId, Layout, Node};
use crate::value::pack::{Unpacker, pack_part, pack_size};
use crate::value::{GameId, Part, Position};

/// Piece numbers, ascending.
type Multiset = Vec<u32>;

#[derive(Default)]
pub(super) struct Pieces {
    /// By packed part; `None` for one that has no move.
    numbers: HashMap<Vec<u8>, Option<u32>>,
    parts: Vec<Part>,
    /// The distinct options of each piece, once they have been listed.
    options: Vec<Option<Arc<[Multiset]>>>,
    family: Option<FamilyId>,
}

impl Engine {
    fn multiset(&mut self, position: &Position, chain: &[GameId]) -> Result<Multiset> {
        let mut pieces = Multiset::new();
        for part in self.normal_parts(position, chain)? {
            let mut key = Vec::new();
            pack_part(&part, &mut key);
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

    fn multiset_node(&mut self, family: FamilyId, pieces: &[u32], bytes: &mut Vec<u8>) -> Result<Node> {
        bytes.clear();
        pieces.iter().for_each(|&piece| pack_size(piece.into(), bytes));
        self.store.node_of_bytes(family, bytes, &self.budget)
    }

    fn multiset_of(&self, node: Node) -> Multiset {
        node.key.with_bytes(&self.store.table(node.family).interner, |bytes| {
            let mut unpacker = Unpacker { bytes, games: &|id| self.program.signature(id).clone() };
            std::iter::from_fn(|| (!unpacker.bytes.is_empty()).then(|| unpacker.size() as u32)).collect()
        })
    }

    /// The node of `misere(inner)`. `chain` lists the games whose hints led here.
    pub(super) fn misere_node(&mut self, inner: &Position, chain: &[GameId]) -> Result<Node> {
        let family = match self.pieces.family {
            Some(family) => family,
            None => self.add_family(None, vec![], Layout::default()),
        };
        self.pieces.family = Some(family);
        let pieces = self.multiset(inner, chain)?;
        self.multiset_node(family, &pieces, &mut Vec::new())
    }

    pub(super) fn misere_part(&self, node: Node) -> Result<Part> {
        Part::misere(self.multiset_of(node).iter().map(|&piece| self.pieces.parts[piece as usize].clone()).collect())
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

    pub(super) fn expand_misere(&mut self, node: Node) -> Result<()> {
        let pieces = self.multiset_of(node);
        if pieces.is_empty() {
            // The player who cannot move claims the win, which leaves `zero`.
            self.store.survey.end_option();
        }
        let (mut after, mut bytes) = (Multiset::new(), Vec::new());
        for (index, &piece) in
            pieces.iter().enumerate().filter(|&(index, piece)| index == 0 || pieces[index - 1] != *piece)
        {
            for option in self.piece_options(piece)?.iter() {
                self.budget.tick(4 + pieces.len())?;
                after.clone_from(&pieces);
                after.remove(index);
                option.iter().for_each(|&new| after.insert(after.partition_point(|&old| old < new), new));
                let target = self.multiset_node(node.family, &after, &mut bytes)?;
                self.store.add_part(target);
                self.store.survey.end_option();
            }
        }
        Ok(())
    }
}
