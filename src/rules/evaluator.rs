//! Runs the routines of a program on one thread.

use std::sync::Arc;

use super::keeper::{Keeper, KeptRule};
use super::listed::Listed;
use super::memos::Memos;
use super::routines::{Purpose, RoutineId, Routines};
use crate::base::{Budget, DefId, Diagnostic, Metered, Native, Result, Tuning, limits, stack};
use crate::exec::{self, Call, Calls, Code, Entered, Frame, Mode, Tracing};
use crate::lang::ir::simplify::{Oracle, Order, simplify};
use crate::lang::ir::{Expr, Function, Head, Program, Routine, Stage};
use crate::lang::value::pack::pack;
use crate::lang::value::{Part, Value};

/// How much work it is worth to find that an expression is constant.
const FOLDING_TICKS: u64 = 200_000;
/// The same for a constant that is made of data. A rule that has it as a literal can index it, however large it is.
const DATA_FOLDING_TICKS: u64 = 300_000_000;
/// By this heat the interpreter has spent about as long on some code as its translation takes.
const HOT: u32 = 30_000;

/// Frames, memos and a budget of its own, over a program and code that it shares with the other threads.
pub(crate) struct Evaluator {
    pub program: Arc<Program>,
    pub budget: Budget,
    pub tuning: Tuning,
    pub listed: Listed,
    pub keeper: Arc<Keeper>,
    /// Room for packing a state.
    pub(super) scratch: Vec<u8>,
    routines: Routines,
    memos: Memos,
    /// How many runs of code are waiting on one another.
    depth: usize,
    /// Set while a constant is being folded. What that calls runs as written, so that folding never nests.
    is_folding: bool,
}

/// Whatever has an evaluator. The layers above the rules list moves through this, and are handed themselves back with
/// each move.
pub(crate) trait Evaluates: Metered + Sized {
    fn evaluator(&mut self) -> &mut Evaluator;

    /// Does `work` that may come back here through the user's code, unless that is nested too deep already.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.evaluator().depth;
        if depth > 4 * limits::REENTRY || depth > 0 && stack::is_short() {
            let message = "limit reached: rules that ask for the moves of other positions are nested too deep";
            return Err(Diagnostic::limit(message)
                .help("a rule that needs its own `options`, `moves` or `over` to find them never ends"));
        }
        self.evaluator().depth += 1;
        let result = work(self);
        self.evaluator().depth -= 1;
        result
    }
}

impl Evaluator {
    pub fn new(program: Arc<Program>, budget: Budget, tuning: Tuning) -> Evaluator {
        Evaluator {
            program,
            budget,
            tuning,
            listed: Listed::default(),
            keeper: Arc::default(),
            scratch: vec![],
            routines: Routines::default(),
            memos: Memos::default(),
            depth: 0,
            is_folding: false,
        }
    }

    /// Another evaluator of the same program and code. It knows the constants that this one has computed.
    pub fn sibling(&self, budget: Budget, tuning: Tuning) -> Evaluator {
        Evaluator {
            routines: self.routines.sharing(),
            keeper: self.keeper.clone(),
            memos: self.memos.copy_of(|id| self.program.signature(id).params.is_empty()),
            ..Evaluator::new(self.program.clone(), budget, tuning)
        }
    }

    /// The rule of some `games` in the cache, if there is one. The plain method is a judge, and so does without.
    pub fn kept_rule(&self, games: Vec<DefId>) -> Result<Option<Arc<KeptRule>>> {
        if self.tuning.plain || !self.tuning.recalls {
            return Ok(None);
        }
        self.keeper.rule(games, self.first_stage(), &self.program, &self.budget)
    }

    /// Where a position starts among the hints.
    pub fn first_stage(&self) -> Stage {
        if self.tuning.uses_hints() { Stage::Worth } else { Stage::Moves }
    }

    /// Where a position starts among the hints, if it must remain the very same game.
    pub fn stage_without_worth(&self) -> Stage {
        self.first_stage().max(Stage::SameAs)
    }

    /// As [`Metered::if_within_reach`], for a `trial` of the rules that is no part of the user's search. So no error
    /// names its positions as where that stood.
    pub fn aside<T>(&mut self, ticks: u64, trial: impl FnOnce(&mut Evaluator) -> Result<T>) -> Result<Option<T>> {
        let listed = std::mem::take(&mut self.listed);
        let result = self.if_within_reach(ticks, trial);
        self.listed = listed;
        result
    }

    /// The definitions whose results are remembered.
    pub fn memoized(&self) -> impl Iterator<Item = DefId> + '_ {
        self.memos.definitions()
    }

    /// Forgets the results of the functions and constants that ask a question.
    pub fn forget_answers(&mut self) {
        self.memos.retain(|id| self.program.function(id).asks.is_none());
    }

    /// How many routines have run as machine code, on any thread.
    pub fn count_machine_code(&self) -> usize {
        self.routines.count_machine_code()
    }

    /// A frame, ready to run, for an expression or a flow with no free variable.
    pub fn start(&mut self, body: &Expr, mode: Mode) -> Box<Frame> {
        let has_loop = body.any(&|node| matches!(node.head, Head::For(_)));
        let body =
            if self.simplifies() && has_loop { simplify(body, [], Order::AsWritten, self) } else { body.clone() };
        Frame::new(&exec::compile(&Routine { params: vec![], body }, mode, Tracing::Off))
    }

    /// Runs one of the routines of the game of `part` that give a value.
    pub fn consult(&mut self, part: &Part, purpose: Purpose) -> Result<Value> {
        let mut frame = self.game_frame(part.game.id, purpose);
        frame.bind(part.args.iter());
        let result =
            self.nested(|this| exec::resume(&mut frame, this)).map_err(|error| in_rules(error, part, &frame))?;
        self.recycle(RoutineId::Game(part.game.id, purpose), frame);
        Ok(result.unwrap_or(Value::EMPTY_LIST))
    }

    pub(super) fn game_frame(&mut self, id: DefId, purpose: Purpose) -> Box<Frame> {
        let routine = RoutineId::Game(id, purpose);
        self.routines.frame(routine).unwrap_or_else(|| {
            let Some(game) = self.program.game(id) else { unreachable!("only a game has clauses to run") };
            self.routines.add(routine, purpose.compile(game))
        })
    }

    /// A frame of the `routine`, whose code `compile` makes if no evaluator has done so yet.
    pub(super) fn frame(&mut self, routine: RoutineId, compile: impl FnOnce() -> Arc<Code>) -> Box<Frame> {
        self.routines.frame(routine).unwrap_or_else(|| self.routines.add(routine, compile()))
    }

    /// Takes back a frame of the `routine` that has ended its run.
    pub(super) fn recycle(&mut self, routine: RoutineId, frame: Box<Frame>) {
        self.routines.recycle(routine, frame);
    }

    fn simplifies(&self) -> bool {
        !self.tuning.plain && !self.is_folding
    }

    fn function_routine(&self, id: DefId) -> RoutineId {
        // What has no parameter and is remembered runs once, which is what folding it would cost.
        let function = self.program.function(id);
        let runs_once = function.memoized && function.routine.params.is_empty();
        if self.simplifies() && !runs_once { RoutineId::SimplifiedFunction(id) } else { RoutineId::Function(id) }
    }

    fn function_frame(&mut self, id: DefId) -> Box<Frame> {
        let wanted = self.function_routine(id);
        if let Some(frame) = self.routines.frame(wanted) {
            return frame;
        }
        let function = self.program.function(id).clone();
        let code = if wanted == RoutineId::SimplifiedFunction(id) {
            let body = simplify(&function.routine.body, [], Order::AsWritten, self);
            exec::compile(&Routine { params: function.routine.params.clone(), body }, Mode::Value, Tracing::Off)
        } else {
            exec::compile(&function.routine, Mode::Value, Tracing::Off)
        };
        self.routines.add(wanted, code)
    }
}

/// Adds to an error from the rules of `part` where they stood. Only the innermost position is named.
pub(super) fn in_rules(error: Diagnostic, part: &Part, frame: &Frame) -> Diagnostic {
    if error.is_stop() || !error.0.notes.is_empty() {
        return error;
    }
    match frame.bindings() {
        bindings if bindings.is_empty() => error.note(format!("in the position {}", part.brief())),
        bindings => error.note(format!("in the position {}, with {bindings}", part.brief())),
    }
}

impl Metered for Evaluator {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.budget
    }
}

impl Evaluates for Evaluator {
    fn evaluator(&mut self) -> &mut Evaluator {
        self
    }
}

impl Calls for Evaluator {
    fn enter(&mut self, function: DefId, args: &[&Value]) -> Result<Entered> {
        let mut memo_key = None;
        if self.program.function(function).memoized {
            let mut key = Vec::new();
            for (arg, param) in args.iter().zip(&self.program.signature(function).params) {
                pack(arg, &param.ty, &mut key, &self.budget)?;
            }
            if let Some(known) = self.memos.get(function, &key) {
                return Ok(Entered::Known(known.clone()));
            }
            memo_key = Some(key.into());
        }
        let mut frame = self.function_frame(function);
        frame.bind(args.iter().copied());
        Ok(Entered::Running(Call { function, memo_key, frame }))
    }

    fn leave(&mut self, Call { function, memo_key, frame }: Call, result: &Value) -> Result<()> {
        self.routines.recycle(self.function_routine(function), frame);
        match memo_key {
            Some(key) => self.memos.insert(function, key, result.clone(), &self.budget),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn heat_threshold(&self) -> u32 {
        match self.tuning.native {
            _ if self.tuning.plain => u32::MAX,
            Native::Never => u32::MAX,
            Native::WhenHot => HOT,
            Native::Eager => 0,
        }
    }

    #[cfg(jit)]
    fn note_machine_code(&self) {
        self.routines.note_machine_code();
    }
}

impl Oracle for Evaluator {
    fn function(&self, id: DefId) -> Arc<Function> {
        self.program.function(id).clone()
    }

    fn evaluate_within(&mut self, closed: &Expr, more_ticks: u64) -> Option<Value> {
        let is_data =
            matches!(closed.head, Head::Call(id) if closed.args.is_empty() && self.program.function(id).reads_data);
        let ticks = more_ticks + if is_data { DATA_FOLDING_TICKS } else { FOLDING_TICKS };
        let was_folding = std::mem::replace(&mut self.is_folding, true);
        let value = self.optional_in_full(ticks, |this| exec::resume(&mut this.start(closed, Mode::Value), this));
        self.is_folding = was_folding;
        // An error here belongs to a branch that may never run. A timeout or an interrupt comes again at the next poll.
        value.ok()??
    }
}
