//! Finds the shelf of the cache for some games, and tells each shelf what the searches meet in its games.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use hashbrown::HashMap;

use crate::base::cache::{Marks, Shelf, Writer};
use crate::base::{Budget, DefId, Journal, Result, lock};
use crate::lang::ir::fingerprint::RulePrint;
use crate::lang::ir::{Program, Stage};
use crate::lang::value::Signature;

/// Some games, as the cache knows them.
pub(crate) struct KeptRule {
    pub print: RulePrint,
    shelf: Arc<Shelf>,
    has_hints: bool,
    /// The games that the user has written: those of the rule itself, and all that it reaches.
    own: Vec<DefId>,
    reached: Vec<DefId>,
    /// Whether anything that is known of it has come from the cache.
    is_recalled: Arc<AtomicBool>,
}

impl KeptRule {
    pub fn journal(&self, name: &Writer) -> Journal {
        Journal::new(&self.shelf, name.digest(), self.is_recalled.clone())
    }

    /// The same, where reading it does not yet mean that anything rests on it. See [`KeptRule::recall`].
    pub fn journal_for_look_ups(&self, name: &Writer) -> Journal {
        Journal::new(&self.shelf, name.digest(), Arc::default())
    }

    /// The values that are found with no hints rest on no `worth`, whatever others do.
    fn mark(&self, marks: Marks) {
        self.shelf.mark(if self.has_hints { marks } else { marks.without(Marks::WORTH) });
    }

    pub fn recall(&self) {
        self.is_recalled.store(true, Relaxed);
    }
}

#[derive(Default)]
struct Register {
    /// One whose data cannot be read has `None`.
    rules: HashMap<(Vec<DefId>, Stage), Option<Arc<KeptRule>>>,
    /// By game, as it is written.
    marks: HashMap<DefId, Marks>,
}

/// The evaluators of one solver share one of these.
#[derive(Default)]
pub(crate) struct Keeper(Mutex<Register>);

impl Keeper {
    fn register(&self) -> MutexGuard<'_, Register> {
        lock(&self.0)
    }

    /// The rule of some `games`, whose hints apply from this `stage` on, if there is a cache.
    pub fn rule(
        &self,
        games: Vec<DefId>,
        stage: Stage,
        program: &Program,
        budget: &Budget,
    ) -> Result<Option<Arc<KeptRule>>> {
        let Some(cache) = budget.limits.cache.as_ref().filter(|_| !games.is_empty()) else { return Ok(None) };
        let key = (games, stage);
        if let Some(known) = self.register().rules.get(&key) {
            return Ok(known.clone());
        }
        let written = |id: &DefId| program.signature(*id).written_id();
        let rule = match RulePrint::of(&key.0, stage, program, &budget.apart()) {
            Ok(print) => {
                let names: Vec<&str> = key.0.iter().map(|&id| &*program.signature(id).name).collect();
                let by_turns = key.0.iter().any(|&id| program.signature(id).turn_of.is_some());
                let name = names.join(" and ")
                    + if by_turns { " by turns" } else { "" }
                    + if stage == Stage::Moves { ", with no hints" } else { "" };
                Some(Arc::new(KeptRule {
                    shelf: cache.shelf(print.fingerprint, &name),
                    has_hints: stage != Stage::Moves,
                    own: key.0.iter().map(written).collect(),
                    reached: print.reach.iter().skip(Signature::all_built_in().len()).map(written).collect(),
                    print,
                    is_recalled: Arc::default(),
                }))
            }
            Err(error) if error.is_stop() && budget.apart().check_limits().is_err() => return Err(error),
            // The search reports it, if it needs that data at all.
            Err(_) => None,
        };
        let mut register = self.register();
        if let Some(rule) = &rule {
            rule.reached.iter().filter_map(|game| register.marks.get(game)).for_each(|&marks| rule.mark(marks));
        }
        register.rules.insert(key, rule.clone());
        Ok(rule)
    }

    /// Notes what has been met in the play of a `game`, for each rule that reaches it.
    pub fn mark(&self, game: DefId, marks: Marks) {
        let register = &mut *self.register();
        let known = register.marks.entry(game).or_default();
        if *known | marks != *known {
            *known = *known | marks;
            let reaching = register.rules.values().flatten().filter(|rule| rule.reached.contains(&game));
            reaching.for_each(|rule| rule.mark(marks));
        }
    }

    /// Hands on what earlier runs have met in a `rule`, since the values of other rules may come to rest on its own.
    pub fn spread_marks(&self, rule: &KeptRule) {
        rule.own.iter().for_each(|&game| self.mark(game, rule.shelf.marks()));
    }

    /// Every game that has a rule here.
    pub fn games(&self) -> Vec<DefId> {
        self.register().rules.values().flatten().flat_map(|rule| rule.own.clone()).collect()
    }

    /// The same as [`Keeper::recalled`] for all the games that a `rule` reaches.
    pub fn recalled_within(&self, rule: &KeptRule) -> Option<Marks> {
        let recalled = rule.reached.iter().filter_map(|&game| self.recalled(game)).reduce(|all, own| all | own);
        recalled.map(|marks| marks | rule.shelf.marks())
    }

    /// What has been met in the play of a `game`, if anything that is known of it has come from the cache.
    pub fn recalled(&self, game: DefId) -> Option<Marks> {
        let register = self.register();
        let recalled = register.rules.values().flatten().filter(|rule| rule.is_recalled.load(Relaxed));
        recalled.filter(|rule| rule.own.contains(&game)).map(|rule| rule.shelf.marks()).reduce(|all, own| all | own)
    }
}
