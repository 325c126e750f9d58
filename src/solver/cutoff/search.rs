//! The cut-off search of one instance: its store, and its walkers on one thread or on many.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::platform::Job;
use crate::base::{Budget, InstanceId, Metered, Result};
use crate::graph::{Component, Key, KeyJournal, MOST_DIMENSIONS, Successors, Topic};
use crate::rules::{ClosedRules, Delivery, Evaluator, Generator, Instance, Rules};
use crate::solve::BusyMarks;
use crate::solve::cutoff::{DenseStore, ProofRank, Scene, SharedTable, Step, Store, Trail, Walker};
use crate::theory::{Convention, Outcome};

/// The states of a box with more than this many are too thinly spread for a grid.
const LARGEST_BOX: u64 = 1 << 31;

/// The outcomes that are known by other means.
pub(in crate::solver) type Known<'a> = Option<&'a (dyn Fn(Key) -> Option<Outcome> + Sync)>;

/// The two walks of a search, which share what they prove.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::solver) enum Walk {
    /// It goes as deep as play does, on up to so many threads.
    Plunge { threads: usize },
    /// It looks for a short proof.
    Deepening,
}

enum Proofs {
    Dense(Box<DenseStore>),
    Hashed(SharedTable),
}

pub(in crate::solver) struct CutoffSearch {
    id: InstanceId,
    convention: Convention,
    proofs: Proofs,
    /// The instance, if its states are hashed and it is closed. Its own generator then runs, and on any thread.
    closed: Option<Arc<Instance>>,
    offers_view: bool,
    plunge: Walker,
    /// The plunges of the other threads.
    helpers: Vec<Walker>,
    deepening: Walker,
    busy: Option<BusyMarks>,
    journal: Option<KeyJournal>,
    trail: Trail,
    pub most_threads: usize,
}

/// Whether the states from the origin up to `root` are few enough for a grid.
fn suits_a_grid(instance: &Instance, root: Key) -> bool {
    let mut state = [0; MOST_DIMENSIONS];
    let volume = |state: &[i64]| state.iter().fold(1, |volume: u64, &side| volume.saturating_mul(side as u64 + 1));
    !instance.codec.is_hashed() && instance.codec.packing.unpack(root, &mut state) && volume(&state) <= LARGEST_BOX
}

impl CutoffSearch {
    /// The search of the instance of `root`, with a store that suits states like that one.
    pub fn new(root: Component, convention: Convention, rules: &mut Rules) -> Result<CutoffSearch> {
        let topic = if convention == Convention::Misere { Topic::MisereWinners } else { Topic::Winners };
        let mut search = CutoffSearch {
            id: root.instance,
            convention,
            proofs: Proofs::Hashed(SharedTable::new()),
            closed: None,
            offers_view: false,
            plunge: Walker::new(root.key),
            helpers: vec![],
            deepening: Walker::deepening(root.key),
            busy: None,
            journal: rules.journal(root.instance, topic)?,
            trail: Trail::default(),
            most_threads: 1,
        };
        let Some(instance) = rules.instances.get(root.instance).cloned() else { return Ok(search) };
        if suits_a_grid(&instance, root.key) {
            search.proofs = Proofs::Dense(Box::new(DenseStore::new(instance.codec.packing)));
            search.offers_view = !instance.generator(Delivery::Dense, &mut rules.evaluator)?.has_splits;
        } else if instance.generator(Delivery::Decisive, &mut rules.evaluator)?.is_closed {
            search.closed = Some(instance);
        }
        Ok(search)
    }

    /// How many positions it has proved something of.
    pub fn len(&self) -> usize {
        match &self.proofs {
            Proofs::Dense(store) => store.len(),
            Proofs::Hashed(table) => table.slots.len(),
        }
    }

    pub fn bytes_held(&self) -> usize {
        match &self.proofs {
            Proofs::Dense(store) => store.bytes_held(),
            Proofs::Hashed(table) => table.slots.bytes_held(),
        }
    }

    #[inline(always)]
    pub fn outcome(&self, key: Key) -> Option<Outcome> {
        match &self.proofs {
            Proofs::Dense(store) => store.get(key).bounds.outcome(),
            Proofs::Hashed(table) => table.get(key).bounds.outcome(),
        }
    }

    /// The rank of `key`, if it has proved that lost.
    pub fn rank(&self, key: Key) -> Option<ProofRank> {
        match &self.proofs {
            Proofs::Dense(store) => store.rank(key),
            Proofs::Hashed(table) => table.rank(key),
        }
    }

    pub fn walker(&mut self, walk: Walk) -> &mut Walker {
        if walk == Walk::Deepening { &mut self.deepening } else { &mut self.plunge }
    }

    /// Gives back the stacks of a plunge that will not go on.
    pub fn abandon_plunge(&mut self) {
        self.plunge.restart(Key::default());
        self.helpers = Vec::new();
    }

    /// Walks from `root`, or on from where the `walk` has paused if it had that root, until it pauses again.
    #[inline]
    pub fn walk(&mut self, root: Key, walk: Walk, known: Known, rules: &mut Rules) -> Result<Step> {
        let clock = self.plunge.clock.max(self.deepening.clock);
        let walker = self.walker(walk);
        walker.clock = clock;
        if walker.root() != root {
            walker.restart(root);
        }
        loop {
            if self.journal.as_ref().is_some_and(|own| own.journal.is_due(self.len())) {
                self.restore(rules.budget())?;
            }
            match self.round(walk, known, rules)? {
                Step::StoreIsFull => {}
                step => return Ok(step),
            }
        }
    }

    /// Takes in what the cache has.
    #[cold]
    fn restore(&mut self, budget: &Budget) -> Result<()> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        let mut expected = journal.journal.unread();
        let mut proved = Vec::new();
        journal.restore(budget, |entries, budget| {
            proved.clear();
            for &(key, word) in entries {
                if word == Trail::WORD {
                    self.trail.0.insert(key);
                } else {
                    proved.push((key, word));
                }
            }
            match &mut self.proofs {
                Proofs::Dense(store) => store.restore(&proved, budget),
                Proofs::Hashed(table) => table.restore(&proved, std::mem::take(&mut expected), budget),
            }
        })
    }

    /// Walks until the store must grow, at the longest.
    #[inline(always)]
    fn round(&mut self, walk: Walk, known: Known, rules: &mut Rules) -> Result<Step> {
        let CutoffSearch { id, convention, proofs, closed, offers_view, plunge, helpers, deepening, busy, .. } = self;
        let accepts_sums = walk == Walk::Deepening;
        let mut scene = Scene {
            instance: *id,
            convention: *convention,
            offers_view: *offers_view,
            accepts_sums,
            known,
            busy: None,
            journal: self.journal.as_ref(),
            trail: &self.trail,
        };
        let walker = if walk == Walk::Deepening { deepening } else { plunge };
        let table = match proofs {
            Proofs::Dense(store) => return walker.walk(rules, &mut **store, scene),
            Proofs::Hashed(table) => table,
        };
        table.slots.make_room(rules.budget())?;
        let Some((instance, generator)) =
            closed.as_ref().and_then(|own| Some((own, own.compiled(Delivery::Decisive)?)))
        else {
            let (step, added) = walk_share(walker, rules, table, 1, scene);
            table.slots.count(added);
            return step;
        };

        let threads = if let Walk::Plunge { threads } = walk { threads } else { 1 };
        self.most_threads = self.most_threads.max(threads);
        if threads > 1 {
            scene.busy = Some(busy.get_or_insert_with(BusyMarks::new));
            helpers.resize_with(threads - 1, || Walker::new(walker.root()));
        }
        let round = SharedRound { instance, generator, table, scene };
        let (step, added) = round.run(walker, &mut helpers[..threads - 1], &mut rules.evaluator);
        table.slots.count(added);
        step
    }
}

/// Lets `walker` use the share of one among so many `threads`. Also returns how many entries it has added.
fn walk_share(
    walker: &mut Walker,
    rules: &mut impl Successors,
    table: &SharedTable,
    threads: usize,
    scene: Scene,
) -> (Result<Step>, usize) {
    let mut share = table.share(threads);
    (walker.walk(rules, &mut share, scene), share.added)
}

/// One round of the search of a closed instance, by any number of threads.
struct SharedRound<'a> {
    instance: &'a Instance,
    generator: &'a Generator,
    table: &'a SharedTable,
    scene: Scene<'a>,
}

impl SharedRound<'_> {
    /// Lets all the walkers work until the `own` one pauses. Also returns how many entries they have added.
    fn run(&self, own: &mut Walker, helpers: &mut [Walker], evaluator: &mut Evaluator) -> (Result<Step>, usize) {
        let threads = 1 + helpers.len();
        let walk = |walker: &mut Walker, evaluator: &mut Evaluator| {
            let mut rules = ClosedRules::new(evaluator, self.instance, self.generator);
            walk_share(walker, &mut rules, self.table, threads, self.scene)
        };
        if helpers.is_empty() {
            return walk(own, evaluator);
        }

        let is_over: Arc<AtomicBool> = Arc::default();
        let mut added_by_helpers = vec![0; helpers.len()];
        let mut jobs: Vec<Job> = Vec::new();
        for (helper, added) in helpers.iter_mut().zip(&mut added_by_helpers) {
            if helper.root() != own.root() {
                helper.restart(own.root());
            }
            helper.deepest = own.deepest;
            let mut sibling = evaluator.sibling(evaluator.budget.for_helper(&is_over), evaluator.tuning);
            jobs.push(Box::new(move || {
                // What stops a helper is left for the first thread to meet, or not, so that it alone reports it.
                let step;
                (step, *added) = walk(helper, &mut sibling);
                if let Ok(Step::Sum) = step {
                    helper.restart(Key::default());
                }
            }));
        }
        let mut walked = (Ok(Step::StoreIsFull), 0);
        let platform = evaluator.budget.platform().threads.clone();
        let mut own_work = || {
            walked = walk(own, evaluator);
            is_over.store(true, Relaxed);
        };
        platform.run_beside(&mut own_work, jobs);
        (walked.0, walked.1 + added_by_helpers.iter().sum::<usize>())
    }
}
