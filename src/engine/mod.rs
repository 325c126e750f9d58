//! The loaded definitions and their tables. Picks the back end and the method for each question.

mod ask;
mod atlas;
mod audit;
mod family;
mod hints;
mod huge_heap;
mod keyed;
mod loader;
mod moves;
mod multisets;
mod outcome;

mod progress;
mod routines;
mod shapes;
mod strategy;
mod teams;
mod verify;

use hashbrown::HashMap;

use crate::check::Program;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, counted};
use crate::limits::{Budget, Limits};
use crate::machine;
use crate::solve::Store;
use crate::value::{GameId, Part, Position, Value};
pub(crate) use hints::Applied;
pub(crate) use loader::{Loaded, expand_home, io_reason, read_text, within_limit};
pub(crate) use moves::{Move, Visit};
pub(crate) use strategy::Basis;
pub(crate) use verify::Verified;

/// The choices that change how an answer is found, and never what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Methods {
    pub hints: bool,
    /// The definition itself, interpreted, with no hint and no shortcut.
    pub plain: bool,
    pub native: Native,
    pub pruning: Pruning,
}

/// Whether a hashed game is searched with pruning. Only tests and measurements need more than `Auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pruning {
    Auto,
    Always,
    Never,
}

/// When code is translated to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    Never,
    WhenHot,
    /// At once, so that tests reach it with small games.
    Eager,
}

impl Default for Methods {
    fn default() -> Methods {
        Methods {
            hints: true,
            plain: false,
            pruning: Pruning::Auto,
            native: if cfg!(feature = "native") { Native::WhenHot } else { Native::Never },
        }
    }
}

pub(crate) struct Engine {
    pub program: Program,
    pub budget: Budget,
    methods: Methods,
    files: loader::Files,
    routines: routines::Routines,
    /// The results of constants and recursive functions, by definition and packed arguments.
    memos: HashMap<GameId, HashMap<Box<[u8]>, Value>>,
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
        let (methods, files, routines, memos, families, pieces, atlas, listed) = Default::default();
        let (program, budget, store) = (Program::new(), Budget::new(Limits::default()), Store::new());
        Engine { program, budget, methods, files, routines, memos, store, families, pieces, atlas, listed, depth: 0 }
    }

    /// An engine with the same definitions and limits, and nothing solved.
    fn fork(&self, methods: Methods) -> Engine {
        Engine {
            program: self.program.clone(),
            budget: self.budget.clone(),
            memos: self.constants(),
            methods,
            ..Engine::new()
        }
    }

    /// The constants that have been computed.
    fn constants(&self) -> HashMap<GameId, HashMap<Box<[u8]>, Value>> {
        let constants = self.memos.iter().filter(|(id, _)| self.program.signature(**id).params.is_empty());
        constants.map(|(id, memo)| (*id, memo.clone())).collect()
    }

    /// Runs one command's `work` under fresh `limits`.
    pub fn command<T>(
        &mut self,
        limits: Limits,
        methods: Methods,
        work: impl FnOnce(&mut Engine) -> Result<T>,
    ) -> Result<T> {
        self.budget = Budget::new(limits);
        self.set_methods(methods);
        self.store.latest.clear();
        self.listed = Default::default();
        let result = machine::with_stack(|| work(self)).map_err(|error| self.tell_growth(error));
        // Tables that fill the memory would leave none for the next question.
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) && self.budget.memory_is_tight() {
            self.forget();
        }
        result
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

    fn set_methods(&mut self, methods: Methods) {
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
        machine::release_memory();
    }

    /// Drops the tables if one is of a game that has been redefined, since others may hold its positions.
    pub fn drop_outdated(&mut self) {
        let mut defined = self.families.games().chain(self.memos.keys().copied());
        if defined.any(|id| !self.program.is_current(id, &self.files.retired)) {
            drop(defined);
            self.forget();
        }
    }

    /// Does `work` that is not worth more than `ticks`, and gives `None` if it would need more.
    pub fn optional<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<Option<T>> {
        let outer = self.budget.allow(ticks);
        let result = work(self);
        let is_spent = self.budget.allowance_is_spent();
        self.budget.restore_allowance(outer);
        match result {
            Err(error) if error.kind() == ErrorKind::Limit && is_spent && !self.budget.allowance_is_spent() => {
                self.store.latest.clear();
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// As [`Engine::optional`], and also `None` if the work meets a limit of its own, as a search with no proof does.
    fn if_within_reach<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<Option<T>> {
        match self.optional(ticks, work) {
            // A timeout shows again here, and memory that is really full does at the next poll.
            Err(error) if error.kind() == ErrorKind::Limit => self.budget.heed().map(|()| None),
            other => other,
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
