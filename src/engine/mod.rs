//! The loaded definitions and their tables. Picks the back end and the method for each question.

mod ask;
mod atlas;
mod audit;
mod family;
mod hints;
mod huge_heap;
mod keyed;
mod moves;
mod multisets;
mod outcome;

mod progress;
mod routines;
mod shapes;
mod strategy;
mod teams;
mod verify;

use std::sync::Arc;

use hashbrown::HashMap;

use crate::base::{Budget, DefId, Diagnostic, ErrorKind, Limits, Metered, Native, Pruning, Result, Tuning, counted};
use crate::lang::ir::Program;
use crate::lang::value::{Part, Position, Value};
use crate::solve::Store;
pub(crate) use hints::Applied;
pub(crate) use moves::{Move, Visit};
pub(crate) use strategy::Basis;
pub(crate) use verify::Verified;

pub(crate) struct Engine {
    pub program: Arc<Program>,
    pub budget: Budget,
    methods: Tuning,
    routines: routines::Routines,
    /// The results of constants and recursive functions, by definition and packed arguments.
    memos: HashMap<DefId, HashMap<Box<[u8]>, Value>>,
    store: Store,
    families: family::Families,
    pieces: multisets::Pieces,
    atlas: atlas::Atlas,
    listed: moves::Listed,
    /// How many runs of code are waiting on one another.
    depth: usize,
}

/// The size of one table, for `stats`.
pub(crate) struct TableSize {
    pub name: String,
    pub positions: usize,
    pub bytes: usize,
}

impl Engine {
    pub fn new() -> Engine {
        let (methods, routines, memos, families, pieces, atlas, listed) = Default::default();
        let (program, budget, store) = (Arc::default(), Budget::new(Limits::default()), Store::new());
        Engine { program, budget, methods, routines, memos, store, families, pieces, atlas, listed, depth: 0 }
    }

    /// An engine with the same definitions and limits, and nothing solved.
    fn fork(&self, methods: Tuning) -> Engine {
        Engine {
            program: self.program.clone(),
            budget: self.budget.clone(),
            memos: self.constants(),
            methods,
            ..Engine::new()
        }
    }

    /// The constants that have been computed.
    fn constants(&self) -> HashMap<DefId, HashMap<Box<[u8]>, Value>> {
        let constants = self.memos.iter().filter(|(id, _)| self.program.signature(**id).params.is_empty());
        constants.map(|(id, memo)| (*id, memo.clone())).collect()
    }

    pub fn program_mut(&mut self) -> &mut Arc<Program> {
        &mut self.program
    }

    pub fn begin_command(&mut self, limits: Limits, methods: Tuning) {
        self.budget = Budget::new(limits);
        self.set_methods(methods);
        self.store.latest.clear();
        self.listed = Default::default();
    }

    pub fn fail_command(&mut self, error: Diagnostic) -> Diagnostic {
        let error = self.tell_growth(error);
        // Tables that fill the memory would leave none for the next question.
        if error.kind() == ErrorKind::Limit && self.budget.memory_is_tight() {
            self.forget();
        }
        error
    }

    /// Adds to a limit's error which game was growing, and a few of its latest positions.
    fn tell_growth(&mut self, error: Diagnostic) -> Diagnostic {
        let (latest, listed) = (std::mem::take(&mut self.store.latest), std::mem::take(&mut self.listed));
        let parts = match latest.last() {
            _ if error.kind() != ErrorKind::Limit => vec![],
            Some(_) => latest.iter().filter_map(|&node| self.part_of(node).ok()).collect(),
            None => listed.latest(),
        };
        let Some(game) = parts.last().map(|part| &part.game.name) else { return error };
        let solved = latest.last().map(|last| self.solved(last.family)).filter(|&count| count > 0);
        let solved = solved.map_or(String::new(), |count| format!(", with {} solved", counted(count, "position")));
        let mut examples: Vec<String> = parts.iter().map(Part::brief).collect();
        examples.dedup();
        error.note(format!("`{game}` was growing{solved}; the search was at {}", examples.join(", ")))
    }

    fn set_methods(&mut self, methods: Tuning) {
        if methods != self.methods {
            // A remembered answer to a question would hide what the other method finds.
            self.memos.retain(|&id, _| self.program.function(id).asks.is_none());
            self.methods = methods;
            self.families.forget_shortcuts();
            (self.pieces, self.atlas) = Default::default();
        }
    }

    fn uses_hints(&self) -> bool {
        self.methods.hints && !self.methods.plain
    }

    /// Drops every table and every remembered result.
    fn forget(&mut self) {
        (self.routines, self.memos, self.families, self.pieces, self.atlas) = Default::default();
        self.store = Store::new();
        self.budget.platform().memory.release();
    }

    /// Drops the tables if one is of a game that has been redefined, since others may hold its positions.
    pub fn drop_outdated(&mut self, is_current: impl Fn(DefId) -> bool) {
        let mut defined = self.families.games().chain(self.memos.keys().copied());
        if defined.any(|id| !is_current(id)) {
            drop(defined);
            self.forget();
        }
    }

    /// Refuses a question about an illegal position.
    pub fn require_legal(&mut self, position: &Position) -> Result<()> {
        match self.first_fault(position)? {
            Some((part, fault)) => {
                Err(self.illegal(&part, format!("{} is not a legal position: {fault}", part.brief())))
            }
            None => Ok(()),
        }
    }

    fn illegal(&self, part: &Part, message: String) -> Diagnostic {
        let help = match self.program.game(part.game.id).is_some_and(|game| !game.requirements.is_empty()) {
            true => format!("`source {}` shows which states are legal", part.game.name),
            false => "a parameter with no type is a `nat`; declare it `: int` to allow negative numbers".to_owned(),
        };
        Diagnostic::runtime(message).help(help)
    }
}

impl Metered for Engine {
    fn budget(&self) -> &Budget {
        &self.budget
    }
}
