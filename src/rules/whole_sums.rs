//! The game whose states are whole sums, each a multiset of components.
//!
//! Misère sums need that, since their values do not add. So does a normal sum with a part whose value is out of reach.
//! A partizan sum in which turns alternate has one more component, its least, which says whose turn it is.

use super::component_graph::{ComponentGraph, Multiset};
use super::evaluator::Evaluator;
use super::hints::Origin;
use super::staircase::{self, Staircase};
use crate::base::{Budget, ComponentId, Result};
use crate::graph::{Batch, Demand, Interner, Key, OptionSink, Summand};
use crate::lang::value::pack::{Unpacker, pack_size};
use crate::lang::value::{Part, Position};
use crate::theory::partizan::Side;

/// How the sums of one instance are played.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SumPlay {
    Normal,
    Misere,
    ByTurns,
}

pub(super) struct WholeSums {
    pub play: SumPlay,
    components: ComponentGraph,
    /// Numbers the multisets that are too long for a key.
    interner: Interner,
}

impl WholeSums {
    pub fn new(play: SumPlay) -> WholeSums {
        let components =
            if play == SumPlay::ByTurns { ComponentGraph::with_turns() } else { ComponentGraph::default() };
        WholeSums { play, components, interner: Interner::default() }
    }

    pub fn bytes_held(&self) -> usize {
        self.interner.bytes_held()
    }

    /// The key of the legal `sum`. If it is played by turns, it is a `left_first` or a `right_first`.
    pub fn key(&mut self, evaluator: &mut Evaluator, sum: &Position, origin: Origin) -> Result<Key> {
        let turn = sum.turn().filter(|_| self.play == SumPlay::ByTurns);
        let mut multiset = self.components.multiset(evaluator, turn.map_or(sum, |(_, inner)| inner), origin)?;
        if let Some((mover, _)) = turn {
            multiset.insert(0, ComponentId::new(mover as usize));
        }
        self.encode(&multiset, &evaluator.budget)
    }

    /// What stands for a sum in messages. A normal sum is no part, so the newest of its own does.
    pub fn part(&self, key: Key) -> Result<Part> {
        let multiset = self.decode(key);
        let mut parts = multiset.iter().map(|&id| self.components.part(id).clone());
        match self.play {
            SumPlay::Normal => Ok(parts.next_back().unwrap_or(Part::star(0))),
            SumPlay::Misere => Part::misere(parts.collect()),
            SumPlay::ByTurns => Part::first(Side::BOTH[multiset[0].index()], parts.skip(1).collect()),
        }
    }

    /// The one part of the sum with this `key`, if it has just one and is played in misère.
    pub fn lone_in_misere(&self, key: Key) -> Option<&Part> {
        let [only] = self.decode(key)[..] else { return None };
        (self.play == SumPlay::Misere).then(|| self.components.part(only))
    }

    /// Emits the options of the sum with this `key`: for each distinct component, the sum with each of its options in
    /// its place.
    pub fn options(&mut self, evaluator: &mut Evaluator, key: Key, sink: &mut impl OptionSink) -> Result<()> {
        let mut sum = self.decode(key);
        let mover = (self.play == SumPlay::ByTurns).then(|| Side::BOTH[sum[0].index()]);
        if let Some(mover) = mover {
            sum[0] = ComponentId::new(mover.opponent() as usize);
        }
        if sum.is_empty() && self.play == SumPlay::Misere {
            // The player who cannot move claims the win, which leaves `zero`.
            sink.add(Summand::END);
        }
        let mut rest = Multiset::new();
        let mut summands = Vec::new();
        for index in
            (usize::from(mover.is_some())..sum.len()).filter(|&index| index == 0 || sum[index - 1] != sum[index])
        {
            rest.clone_from(&sum);
            let options = self.components.options(evaluator, rest.remove(index), mover)?;
            evaluator.budget.tick(options.len().saturating_mul(4 + sum.len()))?;
            let staircase = Staircase::new(&rest);
            for option in options.iter() {
                let key = match staircase.as_ref().and_then(|rest| rest.with(option)).and_then(Key::of_bits) {
                    Some(key) => key,
                    None => {
                        let mut after = [&rest[..], option].concat();
                        after.sort();
                        self.encode(&after, &evaluator.budget)?
                    }
                };
                summands.push(Summand::state(key, true));
            }
        }
        for batch in summands.chunks(sink.batch_size().min(Batch::LARGEST)) {
            if sink.add_batch(batch) == Demand::Enough {
                break;
            }
        }
        Ok(())
    }

    fn encode(&mut self, multiset: &[ComponentId], budget: &Budget) -> Result<Key> {
        if let Some(key) = staircase::encode(multiset).and_then(Key::of_bits) {
            return Ok(key);
        }
        let mut bytes = Vec::with_capacity(2 * multiset.len());
        for id in multiset {
            pack_size(id.index() as u128, &mut bytes);
        }
        Key::of_bytes(&bytes, |bytes| self.interner.intern(bytes, budget))
    }

    fn decode(&self, key: Key) -> Multiset {
        if let Some(bits) = key.as_bits() {
            return staircase::decode(bits);
        }
        let read = |bytes: &[u8]| {
            let mut unpacker = Unpacker { bytes, games: &|_| unreachable!("a multiset holds numbers only") };
            let mut multiset = Multiset::new();
            while !unpacker.bytes.is_empty() {
                multiset.push(ComponentId::new(unpacker.size() as usize));
            }
            multiset
        };
        key.with_bytes(|| &self.interner, read)
    }
}
