//! Hashed games whose options are all their own: a full or a pruned search, on every core.
//!
//! The method sleeps until its instance is hot, since only the specialised generator shows whether that is closed. It
//! learns from the game's small positions whether pruning pays, and retires when it meets what it cannot do.

use std::sync::Arc;

use crate::base::{Diagnostic, Native, Pruning, Result, Tuning};
use crate::graph::{Component, Key, Topic, Worth};
use crate::lang::ir::generator::Endings;
use crate::lang::ir::{Game, Stage, shape};
use crate::lang::value::Type;
use crate::rules::{ClosedRules, Delivery, Evaluator, Generator, Instance, Rules, specialise};
use crate::solve::Tables;
use crate::solve::parallel::{Finding, Goal, Halt, ParallelSearch, SearchTask, SearchThreads};
use crate::solver::audit::audit_shrinking;
use crate::solver::method::{Method, Offer, ValueMethod, ValuesByKey};
use crate::solver::study::Study;
use crate::solver::whereabouts;
use crate::syntax::ast::HintKind;
use crate::theory::{Nimber, Outcome};

/// The full search gets this long first. It finishes a small game, and of a large one it samples the endgames.
const SAMPLE_TICKS: u64 = 300_000;
/// Pruning asks about each value up to the true one in turn, so it pays only where values stay small.
const LARGEST_MEAN_VALUE: f64 = 3.0;
/// In a game that never splits, to prove a greater value than this takes most positions, and some several times over.
const LARGEST_PRUNED_VALUE: u8 = 1;
/// A search that has expanded this many positions is worth starting threads for.
const EXPANDED_ALONE: u64 = 4_000;
const EXPANDED_ALONE_WHEN_EAGER: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SearchMode {
    /// Full, until a question has been sampled.
    Undecided,
    Full,
    Pruned,
    /// The method has given up, and only its table is of use.
    Retired,
}

/// What is known about whether all play of the instance ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Termination {
    /// The rule has not been read yet.
    Unread,
    Unknown,
    /// Its text shows that every move shrinks a parameter, and its own moves have borne that out.
    Confirmed,
}

struct Parallel {
    instance: Arc<Instance>,
    /// `None` while the method sleeps.
    search: Option<ParallelSearch>,
    mode: SearchMode,
    termination: Termination,
    /// `None` until a question about a winner has needed to know.
    has_small_values: Option<bool>,
    /// The mean of its own first values, if others have since come from the cache. Those are no fair sample.
    sampled_mean: Option<f64>,
    has_pruned: bool,
    most_threads: usize,
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let Some(instance) = study.instance.clone() else { return Ok(Offer::Unsuited("its states are whole sums")) };
    if !instance.codec.is_hashed() {
        return Ok(Offer::Unsuited("its states index a grid"));
    }
    // A `same as` keeps the tree of play, so it keeps the end of all play too. A `worth` need not.
    let may_shrink =
        |game: &Arc<Game>| game.state_of(&game.params).any(|param| matches!(param.ty, Type::Set(_) | Type::Graph));
    let may_end = instance.joint.sole_game().is_some_and(may_shrink) && !instance.joint.has_hint(HintKind::Worth);
    Ok(Offer::Values(Box::new(Parallel {
        instance,
        search: None,
        mode: SearchMode::Undecided,
        termination: if may_end { Termination::Unread } else { Termination::Unknown },
        has_small_values: None,
        sampled_mean: None,
        has_pruned: false,
        most_threads: 1,
    })))
}

/// One question, as each of the searches for it is run.
struct Question<'a> {
    search: &'a ParallelSearch,
    instance: &'a Instance,
    generator: &'a Generator,
    task: SearchTask,
    root: Component,
}

impl Question<'_> {
    /// One search on so many `threads`, in which this one expands `most_expanded` positions at most.
    fn run(&self, evaluator: &mut Evaluator, threads: usize, most_expanded: u64) -> Result<Finding, Halt> {
        let is_over = Arc::default();
        let mut siblings: Vec<Evaluator> =
            (1..threads).map(|_| evaluator.sibling(evaluator.budget.for_helper(&is_over), evaluator.tuning)).collect();
        let rules_of = |evaluator| ClosedRules::new(evaluator, self.instance, self.generator);
        let helpers = siblings.iter_mut().map(rules_of).collect();
        self.search.search(
            self.task,
            self.root,
            SearchThreads { own: rules_of(evaluator), most_expanded, helpers, is_over: &is_over },
        )
    }

    /// Searches alone at first, and on all threads if that takes long. Also returns how many threads were used.
    fn answer(&self, evaluator: &mut Evaluator) -> (Result<Finding, Halt>, usize) {
        let threads = evaluator.budget.threads();
        let alone = match evaluator.tuning.native {
            _ if threads == 1 => u64::MAX,
            Native::Eager => EXPANDED_ALONE_WHEN_EAGER,
            Native::WhenHot | Native::Never => EXPANDED_ALONE,
        };
        let found = self.run(evaluator, 1, alone);
        if !matches!(found, Err(Halt::Spent)) {
            return (found, 1);
        }
        match self.run(evaluator, threads, u64::MAX) {
            // Among threads a pruned search takes other branches, so an error counts only if one alone meets it.
            Err(Halt::Failed(error, _)) if self.task != SearchTask::Full && !error.is_stop() => {
                (self.run(evaluator, 1, u64::MAX), threads)
            }
            found => (found, threads),
        }
    }

    /// As [`Question::answer`] for a value, which is pruned for only while it may be small, and then searched in full.
    fn answer_if_small(self, ends: bool, evaluator: &mut Evaluator) -> (Result<Finding, Halt>, usize) {
        let pruned = (0..=LARGEST_PRUNED_VALUE).map(|value| SearchTask::Pruned { ends, goal: Goal::Is(value) });
        let mut answer = (Ok(Finding::NotThat), 1);
        for task in pruned.chain([SearchTask::Full]) {
            if let (Ok(Finding::NotThat), most_threads) = answer {
                let (found, threads) = Question { task, ..self }.answer(evaluator);
                answer = (found, threads.max(most_threads));
            }
        }
        answer
    }
}

impl Parallel {
    /// The mode to search in: its own, unless the tuning overrides that.
    fn mode_under(&self, tuning: Tuning) -> SearchMode {
        match (self.mode, tuning.pruning) {
            (SearchMode::Retired, _) | (_, Pruning::Auto) => self.mode,
            (_, Pruning::Always) => SearchMode::Pruned,
            (_, Pruning::Never) => SearchMode::Full,
        }
    }

    fn mean_value(&self) -> f64 {
        self.sampled_mean.or_else(|| self.search.as_ref().map(ParallelSearch::mean_value)).unwrap_or(0.0)
    }

    /// Whether to prune where only the winner is wanted. That needs no proof that play ends, only small values.
    fn prunes_for_winners(&mut self, tuning: Tuning) -> bool {
        match self.mode_under(tuning) {
            SearchMode::Undecided => {
                if self.has_small_values.is_none() && self.search.is_some() {
                    self.has_small_values = Some(self.mean_value() <= LARGEST_MEAN_VALUE);
                }
                self.has_small_values == Some(true)
            }
            mode => mode == SearchMode::Pruned,
        }
    }

    /// What the search finds for `root`, or `None` if the general search must do it.
    fn find(&mut self, root: Component, goal: Goal, rules: &mut Rules, tables: &Tables) -> Result<Option<Finding>> {
        let mode = self.mode_under(rules.evaluator.tuning);
        let ends = self.termination == Termination::Confirmed;
        let Some(generator) = self.instance.compiled(Delivery::Batches).filter(|generator| generator.is_closed) else {
            return Ok(None);
        };
        let search = match &mut self.search {
            Some(search) => search,
            None => self
                .search
                .insert(ParallelSearch::new(self.instance.key_journal(Topic::SmallValues, &rules.evaluator)?)),
        };
        if let Some(value) = search.known(root.key) {
            return Ok(Some(Finding::Value(value)));
        }
        let task = match mode {
            SearchMode::Retired => return Ok(None),
            SearchMode::Undecided | SearchMode::Full if goal == Goal::Value => SearchTask::Full,
            SearchMode::Undecided | SearchMode::Full | SearchMode::Pruned => SearchTask::Pruned { ends, goal },
        };
        // A sample must choose the search that the cached values have come from, so it does without them.
        let missing = search.until_restoring();
        search.is_repeating = missing.is_some() && rules.evaluator.budget.is_given_up_within(SAMPLE_TICKS);
        if let Some(missing) = missing
            && !search.is_repeating
        {
            // A question that is small beside the cache is answered without it. An error here is met again below.
            let question = Question { search, instance: &self.instance, generator, task, root };
            if let Ok(finding) = question.run(&mut rules.evaluator, 1, missing as u64) {
                self.has_pruned |= task != SearchTask::Full;
                return Ok(Some(finding));
            }
            self.sampled_mean = self.sampled_mean.or(Some(search.mean_value()));
            search.restore(&rules.evaluator.budget)?;
        }
        let question = Question { search, instance: &self.instance, generator, task, root };
        let may_give_way =
            goal == Goal::Value && task != SearchTask::Full && rules.evaluator.tuning.pruning == Pruning::Auto;
        let (found, threads) = if may_give_way && !generator.has_sums {
            question.answer_if_small(ends, &mut rules.evaluator)
        } else {
            question.answer(&mut rules.evaluator)
        };
        self.most_threads = self.most_threads.max(threads);
        match found {
            Ok(finding) => {
                self.has_pruned |= task != SearchTask::Full;
                Ok(Some(finding))
            }
            Err(Halt::Failed(error, path))
                if task != SearchTask::Full && mode == SearchMode::Pruned || error.is_stop() =>
            {
                Err(self.failure(error, root, &path, rules, tables))
            }
            // The general search meets an error of the full one again, and may find an outcome in spite of it.
            Err(_) => {
                self.mode = SearchMode::Retired;
                Ok(None)
            }
        }
    }

    /// The `error` of a search from `root` that was at the end of `path`, in words for the user.
    fn failure(
        &self,
        error: Diagnostic,
        root: Component,
        path: &[Key],
        rules: &mut Rules,
        tables: &Tables,
    ) -> Diagnostic {
        let latest: Vec<Component> = path.iter().map(|&key| Component { key, ..root }).collect();
        let error = rules.replay(latest.last().copied().unwrap_or(root), Worth::Trusted, error);
        whereabouts::at_components(error, root, &latest, self.positions().max(tables.positions(root.instance)), rules)
    }

    /// Whether all play ends. A claim to that effect is first tried on some plays from `root`.
    fn confirm_termination(&mut self, root: Component, rules: &mut Rules) -> Result<bool> {
        if self.termination == Termination::Unread {
            let Instance { joint, fixed, .. } = &*self.instance;
            let generator = specialise(&mut rules.evaluator, joint, fixed, Stage::Moves, Endings::AtTheSource)?;
            let places: Vec<usize> = (0..joint.slots.len()).collect();
            let place = shape::shrinking_parameter(&generator).and_then(|index| joint.state_of(&places).nth(index));
            let part = rules.part(root)?;
            let holds = place.map_or(Ok(false), |&place| audit_shrinking(&mut rules.evaluator, &part, place))?;
            self.termination = if holds { Termination::Confirmed } else { Termination::Unknown };
        }
        Ok(self.termination == Termination::Confirmed)
    }
}

impl Method for Parallel {
    fn bytes_held(&self) -> usize {
        self.search.as_ref().map_or(0, ParallelSearch::bytes_held)
    }

    fn positions(&self) -> usize {
        self.search.as_ref().map_or(0, ParallelSearch::len)
    }

    fn variant(&self) -> Option<&'static str> {
        Some(if self.has_pruned { "pruned search" } else { "full search" })
    }

    fn threads(&self) -> usize {
        self.most_threads
    }
}

impl ValueMethod for Parallel {
    fn describe(&self, solved: &str) -> Option<String> {
        (self.mode == SearchMode::Pruned).then(|| {
            format!("a pruned search, since every move shrinks the state and values stay small ({solved} so far)")
        })
    }

    fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>> {
        Ok(match self.find(component, Goal::Value, rules, tables)? {
            Some(Finding::Value(value)) => Some(value),
            Some(Finding::NotThat) | None => None,
        })
    }

    fn values_by_key(&self) -> Option<ValuesByKey> {
        Some(Box::new(self.search.as_ref()?.values()))
    }

    fn outcome(
        &mut self,
        root: Component,
        heap: Nimber,
        rules: &mut Rules,
        tables: &Tables,
    ) -> Result<Option<Outcome>> {
        let Some(size) = u8::try_from(heap).ok().filter(|_| self.prunes_for_winners(rules.evaluator.tuning)) else {
            return Ok(None);
        };
        Ok(self.find(root, Goal::Is(size), rules, tables)?.map(|finding| match finding {
            Finding::Value(value) if value == heap => Outcome::Lose,
            Finding::Value(_) | Finding::NotThat => Outcome::Win,
        }))
    }

    fn would_sweep(&mut self, _: Component, _: &mut Rules) -> Result<bool> {
        Ok(false)
    }

    /// Only a game that may end is sampled, and only until a sample has left its question open.
    fn wanted_sample(&self, tuning: Tuning) -> Option<u64> {
        let is_open = self.mode == SearchMode::Undecided && self.termination == Termination::Unread;
        (is_open && tuning.pruning == Pruning::Auto).then_some(SAMPLE_TICKS)
    }

    fn prepare(&mut self, root: Component, rules: &mut Rules) -> Result<()> {
        if rules.evaluator.tuning.pruning == Pruning::Always {
            self.instance.generator(Delivery::Batches, &mut rules.evaluator)?;
            self.confirm_termination(root, rules)?;
        } else if self.wanted_sample(rules.evaluator.tuning).is_some() {
            let ends = self.confirm_termination(root, rules)?;
            if ends && self.instance.compiled(Delivery::Batches).is_some_and(|generator| generator.is_closed) {
                self.mode = if self.mean_value() <= LARGEST_MEAN_VALUE { SearchMode::Pruned } else { SearchMode::Full };
            }
        }
        Ok(())
    }
}
