//! Components, each with its options as multisets of components.
//!
//! A component here is a part that has a move, after `same as`. Its moves are listed once, when they are first needed.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;

use super::evaluator::Evaluator;
use super::hints::{self, Origin};
use super::moves::{self, Visit};
use crate::base::{ComponentId, Result};
use crate::lang::ir::Labels;
use crate::lang::value::pack::pack_part;
use crate::lang::value::{Part, Position};
use crate::theory::partizan::Side;

/// The components of a sum, ascending.
pub(crate) type Multiset = Vec<ComponentId>;

struct Vertex {
    part: Part,
    /// Its distinct options, once they have been listed: Left's and Right's, or if it is impartial only the first.
    options: [Option<Arc<[Multiset]>>; 2],
}

#[derive(Default)]
pub(crate) struct ComponentGraph {
    /// By packed part. One that has no move adds nothing to a sum, and has `None`.
    ids: HashMap<Vec<u8>, Option<ComponentId>>,
    vertices: Vec<Vertex>,
    has_turns: bool,
}

impl ComponentGraph {
    /// A graph whose first two components stand for the turn of Left and of Right, and are never moved in.
    pub fn with_turns() -> ComponentGraph {
        let turn = |_| Vertex { part: Part::star(0), options: [None, None] };
        ComponentGraph { ids: HashMap::new(), vertices: Side::BOTH.map(turn).into(), has_turns: true }
    }

    pub fn part(&self, id: ComponentId) -> &Part {
        &self.vertices[id.index()].part
    }

    /// The components of the legal `sum`.
    pub fn multiset(&mut self, evaluator: &mut Evaluator, sum: &Position, origin: Origin) -> Result<Multiset> {
        let mut multiset = Multiset::new();
        let is_copies = |part: &Part| part.copies_of().is_some();
        // Where turns alternate, the values of the parts tell the winner, so very many copies need not be written out.
        let parts = if self.has_turns && sum.parts().iter().any(is_copies) {
            let (copies, others): (Vec<Part>, Vec<Part>) = sum.parts().iter().cloned().partition(is_copies);
            [hints::normal_parts(evaluator, &others.into_iter().collect(), origin)?, copies].concat()
        } else {
            hints::normal_parts(evaluator, sum, origin)?
        };
        for part in parts {
            if let Some(id) = self.id_of(evaluator, part)? {
                multiset.push(id);
            }
        }
        multiset.sort_unstable();
        Ok(multiset)
    }

    /// The component that the legal `part` is with no hint applied, unless it has no move.
    pub fn id_of(&mut self, evaluator: &mut Evaluator, part: Part) -> Result<Option<ComponentId>> {
        let mut packed = Vec::new();
        pack_part(&part, &mut packed, &evaluator.budget)?;
        if let Some(&known) = self.ids.get(&packed) {
            return Ok(known);
        }
        let mut id = None;
        if moves::has_any(evaluator, &part)? {
            id = Some(ComponentId::new(self.vertices.len()));
            self.vertices.push(Vertex { part, options: [None, None] });
        }
        self.ids.insert(packed, id);
        Ok(id)
    }

    pub fn options(
        &mut self,
        evaluator: &mut Evaluator,
        id: ComponentId,
        mover: Option<Side>,
    ) -> Result<Arc<[Multiset]>> {
        let place = mover.map_or(0, |side| side as usize);
        if let Some(options) = &self.vertices[id.index()].options[place] {
            return Ok(options.clone());
        }
        let mut options = BTreeSet::new();
        moves::each_of(evaluator, &self.part(id).clone().into(), mover, Labels::Without, &mut |evaluator, found| {
            options.insert(self.multiset(evaluator, &found.left, Origin::Play)?);
            Ok(Visit::Next)
        })?;
        Ok(self.vertices[id.index()].options[place].insert(options.into_iter().collect()).clone())
    }
}
