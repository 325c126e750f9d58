//! The clans that the solver keeps, and which of them serves a sum.

use std::sync::Arc;

use super::clan::{Clan, Reading, Stamp};
use super::heap_rules::HeapRules;
use crate::base::{DefId, InstanceId, Result};
use crate::lang::ir::Stage;
use crate::lang::ir::shape::HeapReading;
use crate::lang::value::Position;
use crate::rules::Rules;
use crate::theory::misere::{FormId, Forms, Tally};

/// So many clans are kept, and the one that has been idle longest gives way.
const MOST_CLANS: usize = 12;

/// What a clan is for. A quotient grows with its family, so the Nim heaps that measure values are kept out of the one
/// that tells winners.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::solver) enum Purpose {
    Winners,
    Values,
    Forms,
}

/// The sums that one clan serves. Other games might make its quotient infinite, so they get another.
#[derive(PartialEq, Eq)]
struct Charter {
    purpose: Purpose,
    hints: Stage,
    /// Ascending.
    games: Vec<(DefId, Option<InstanceId>)>,
}

pub(in crate::solver) struct Entry {
    charter: Charter,
    pub clan: Clan,
    /// Set once the theory has met a cycle or an error in these rules, which is for the general search to deal with.
    pub is_refused: bool,
    /// If it is for forms: those that have been found, and that of each of the first few components.
    pub forms: (Forms, Vec<Option<FormId>>),
}

#[derive(Default)]
pub(crate) struct Clans {
    /// The latest last.
    entries: Vec<Entry>,
    heap_rules: HeapRules,
}

impl Clans {
    pub fn iter(&self) -> impl Iterator<Item = &Clan> {
        self.entries.iter().map(|entry| &entry.clan)
    }

    /// The entry that was chosen last. There must be one.
    pub(in crate::solver) fn current(&mut self) -> &mut Entry {
        self.entries.last_mut().unwrap_or_else(|| unreachable!("a clan has been chosen"))
    }

    fn make_current(&mut self, index: usize) {
        self.entries[index..].rotate_left(1);
    }

    pub(in crate::solver) fn heap_rule(
        &mut self,
        rules: &mut Rules,
        id: InstanceId,
    ) -> Result<Option<Arc<HeapReading>>> {
        self.heap_rules.of(rules, id)
    }

    /// Chooses the clan for the games of the legal `sum`.
    pub(in crate::solver) fn choose(
        &mut self,
        rules: &mut Rules,
        sum: &Position,
        purpose: Purpose,
    ) -> Result<&mut Entry> {
        let mut games = Vec::new();
        let mut waiting = vec![sum];
        while let Some(sum) = waiting.pop() {
            for part in sum.parts() {
                match part.copies_of() {
                    Some((_, term)) => waiting.push(term),
                    None => games.push((part.game.id, rules.instance_of(part)?)),
                }
            }
        }
        games.sort_unstable();
        games.dedup();
        let charter = Charter { purpose, hints: rules.evaluator.stage_without_worth(), games };
        match self.entries.iter().position(|entry| entry.charter == charter) {
            Some(index) => self.make_current(index),
            None => {
                self.entries.drain(..(self.entries.len() + 1).saturating_sub(MOST_CLANS));
                let clan = Clan::new(rules)?;
                self.entries.push(Entry { charter, clan, is_refused: false, forms: Default::default() });
            }
        }
        Ok(self.current())
    }

    /// Chooses the latest clan for this `purpose`, if it has a formula for the legal `sum`. That is so all through a
    /// game, though some of the games that it began with may be gone.
    pub(in crate::solver) fn choose_known(
        &mut self,
        rules: &mut Rules,
        sum: &Position,
        purpose: Purpose,
    ) -> Result<Option<Tally>> {
        let hints = rules.evaluator.stage_without_worth();
        let is_for_it = |Entry { charter, is_refused, .. }: &Entry| {
            charter.purpose == purpose && charter.hints == hints && !is_refused
        };
        let Some(index) = self.entries.iter().rposition(is_for_it) else { return Ok(None) };
        self.make_current(index);
        let tally = self.tally(rules, sum, Reading::Known)?;
        Ok(tally.filter(|tally| self.current().clan.family.known_gist(tally).is_some()))
    }

    /// Chooses the clan that has this `stamp`, if one still has.
    pub(in crate::solver) fn choose_stamped(&mut self, stamp: &Stamp) -> bool {
        let index = self.entries.iter().rposition(|entry| entry.clan.has_stamp(stamp));
        index.map(|index| self.make_current(index)).is_some()
    }

    /// The legal `sum` in the terms of the current clan.
    pub(in crate::solver) fn tally(
        &mut self,
        rules: &mut Rules,
        sum: &Position,
        reading: Reading,
    ) -> Result<Option<Tally>> {
        let Some(entry) = self.entries.last_mut() else { return Ok(None) };
        entry.clan.tally((rules, &mut self.heap_rules), sum, reading)
    }

    /// The legal, impartial `sum` in the terms of a `clan` that is not kept here, which gets just its followers.
    pub fn tally_in(&mut self, clan: &mut Clan, rules: &mut Rules, sum: &Position) -> Result<Tally> {
        rules.asked.note(sum);
        Ok(clan.tally((rules, &mut self.heap_rules), sum, Reading::Exact)?.unwrap_or_default())
    }
}
