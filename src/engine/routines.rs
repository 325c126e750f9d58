//! Compiles routines when they are first needed, and is the host that they run on.

use std::sync::Arc;

use hashbrown::HashMap;

use super::family::{layout_of, valuing_mode};
use super::{Engine, Native};
use crate::base::{Budget, DefId, Diagnostic, InstanceId, Result, limits, stack};
use crate::exec::vm::{self, Call, Code, Entered, Exit, Frame, Host, Mode};
use crate::lang::builtin::Ask;
use crate::lang::ir::simplify::{Oracle, simplify};
use crate::lang::ir::{Emit, Expr, Function, Routine, Stage, generator};
use crate::lang::value::pack::pack;
use crate::lang::value::{Part, Position, Value};
use crate::solve::{Key, Piece, Store};
use crate::syntax::ast::HintKind;

/// How much work it is worth to find that an expression is constant.
const FOLDING_TICKS: u64 = 200_000;
/// By this heat the interpreter has spent about as long on some code as its translation takes.
const HOT: u32 = 30_000;
const MOST_SPARE_FRAMES: usize = 32;

/// Which of a definition's routines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Function { simplified: bool },
    Fault,
    Ending,
    Listing { labelled: bool },
    WindowedListing,
    Hint(HintKind),
    Picture,
    Valuing(Stage),
}

/// Some code, and frames that are free to run it.
type Compiled = (Arc<Code>, Vec<Box<Frame>>);

#[derive(Default)]
pub(super) struct Routines {
    compiled: HashMap<(DefId, Purpose), Compiled>,
    /// Set while a constant is being folded. What that calls runs as written, so folding never nests.
    folding: bool,
}

impl Engine {
    pub(super) fn take_frame(&mut self, id: DefId, purpose: Purpose) -> Box<Frame> {
        if let Some((code, spare)) = self.routines.compiled.get_mut(&(id, purpose)) {
            return spare.pop().unwrap_or_else(|| Frame::new(code));
        }
        let routine = match (purpose, self.program.game(id).cloned()) {
            (Purpose::Fault, Some(game)) => game.fault(),
            (Purpose::Ending, Some(game)) => game.ending(),
            (Purpose::Listing { labelled }, Some(game)) => game.listing(labelled),
            (Purpose::WindowedListing, Some(game)) => game.windowed_listing(),
            (Purpose::Hint(kind), Some(game)) => game.hint(kind),
            (Purpose::Picture, Some(game)) => game.picture(),
            (Purpose::Valuing(stage), Some(game)) => generator::routine(&game, stage, &mut Expr::clone),
            (Purpose::Function { simplified: true }, _) => {
                let function = self.program.function(id).clone();
                Routine { params: function.routine.params.clone(), body: simplify(&function.routine.body, [], self) }
            }
            _ => self.program.function(id).routine.clone(),
        };
        let mode = match (purpose, self.program.game(id)) {
            (Purpose::Valuing(_), Some(game)) => valuing_mode(&layout_of(game)),
            (Purpose::Listing { .. } | Purpose::WindowedListing, _) => Mode::Flow,
            _ => Mode::Value,
        };
        let code = vm::compile(&routine, mode, !matches!(purpose, Purpose::Function { .. } | Purpose::Valuing(_)));
        self.routines.compiled.insert((id, purpose), (code.clone(), vec![]));
        Frame::new(&code)
    }

    pub(super) fn return_frame(&mut self, id: DefId, purpose: Purpose, frame: Box<Frame>) {
        if let Some((_, spare)) =
            self.routines.compiled.get_mut(&(id, purpose)).filter(|entry| entry.1.len() < MOST_SPARE_FRAMES)
        {
            spare.push(frame);
        }
    }

    /// Runs `work`, which may come back here through the user's code.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        if self.depth > 4 * limits::REENTRY || self.depth > 0 && stack::is_short() {
            return Err(Diagnostic::limit(
                "limit reached: rules that ask for the moves of other positions are nested too deep",
            )
            .help("a rule that needs its own `options`, `moves` or `over` to find them never ends"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Runs one of the routines of the game of `part` that give a value.
    pub(super) fn consult(&mut self, part: &Part, purpose: Purpose) -> Result<Value> {
        let mut frame = self.take_frame(part.game.id, purpose);
        frame.bind(part.args.iter());
        let result = self.nested(|engine| frame.resume(engine)).map_err(|error| in_rules(error, part, &frame))?;
        self.return_frame(part.game.id, purpose, frame);
        Ok(result.unwrap_or(Value::EMPTY_LIST))
    }

    fn simplifies(&self) -> bool {
        !self.methods.plain && !self.routines.folding
    }

    /// A frame, ready to run, for an expression or a flow with no free variable.
    pub fn start(&mut self, body: &Expr, is_flow: bool) -> Box<Frame> {
        let has_loop = body.any(&|node| matches!(node.head, crate::lang::ir::Head::For(_)));
        let body = if self.simplifies() && has_loop { simplify(body, [], self) } else { body.clone() };
        Frame::new(&vm::compile(
            &Routine { params: vec![], body },
            if is_flow { Mode::Flow } else { Mode::Value },
            false,
        ))
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.start(expr, false).resume(self)?.unwrap_or(Value::EMPTY_LIST))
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

impl Oracle for Engine {
    fn function(&self, id: DefId) -> Arc<Function> {
        self.program.function(id).clone()
    }

    fn evaluate(&mut self, closed: &Expr) -> Option<Value> {
        let outer = std::mem::replace(&mut self.routines.folding, true);
        // An error here belongs to a branch that may never run. A timeout or an interrupt comes again at the next poll.
        let value = crate::base::Metered::optional(self, FOLDING_TICKS, |engine| Engine::evaluate(engine, closed));
        self.routines.folding = outer;
        value.ok().flatten()
    }
}

#[inline(always)]
pub(super) fn accelerate(_host: &mut impl Host, _frame: &mut Frame) -> Option<Result<Exit>> {
    #[cfg(jit)]
    if _host.hot() != u32::MAX {
        return crate::exec::jit::run(_host, _frame);
    }
    None
}

impl Host for Engine {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.budget
    }

    #[inline(always)]
    fn store_and_budget(&mut self) -> (&mut Store, &Budget) {
        (&mut self.store, &self.budget)
    }

    #[inline(always)]
    fn hot(&self) -> u32 {
        match self.methods.native {
            _ if self.methods.plain => u32::MAX,
            Native::Never => u32::MAX,
            Native::WhenHot => HOT,
            Native::Eager => 0,
        }
    }

    #[inline(always)]
    fn accelerate(&mut self, frame: &mut Frame) -> Option<Result<Exit>> {
        accelerate(self, frame)
    }

    fn enter(&mut self, function: DefId, args: &[&Value]) -> Result<Entered> {
        let mut memo_key = None;
        if self.program.function(function).memoized {
            let mut key = Vec::new();
            for (arg, param) in args.iter().zip(&self.program.signature(function).params) {
                pack(arg, &param.ty, &mut key, &self.budget)?;
            }
            if let Some(known) = self.memos.get(&function).and_then(|memo| memo.get(&key[..])) {
                return Ok(Entered::Known(known.clone()));
            }
            memo_key = Some(key.into());
        }
        let mut frame = self.take_frame(function, self.function_purpose(function));
        frame.bind(args.iter().copied());
        Ok(Entered::Running(Call { function, memo_key, frame }))
    }

    fn leave(&mut self, Call { function, memo_key, frame }: Call, result: &Value) -> Result<()> {
        self.return_frame(function, self.function_purpose(function), frame);
        if let Some(key) = memo_key {
            let memo = self.memos.entry(function).or_default();
            self.budget.reserve(if memo.len() == memo.capacity() { 2 * memo.allocation_size() } else { 0 })?;
            memo.insert(key, result.clone());
        }
        Ok(())
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        self.answer(ask, position)
    }

    #[inline(always)]
    fn ask_ints(&mut self, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
        self.answer_ints(ask, game, args)
    }

    #[cfg(jit)]
    fn known_along(&self, ask: Ask, game: DefId, line: (&[i64], &[i64]), answers: &mut [i64]) -> usize {
        self.answers_along(ask, game, line, answers)
    }

    fn emit(&mut self, emit: Emit, family: InstanceId, position: &Position) -> Result<()> {
        self.emit_position(emit, family, position)
    }

    fn key(&mut self, family: InstanceId, ints: &[i64], values: &[&Value]) -> Result<Option<Key>> {
        let is_legal = self.store.table(family).layout.is_legal(ints);
        is_legal.then(|| self.store.node(family, ints, values, &self.budget).map(|node| node.key)).transpose()
    }

    fn take(&mut self, family: InstanceId, pieces: &[Piece]) -> bool {
        self.store.add_pieces(family, pieces);
        true
    }
}

impl Engine {
    fn function_purpose(&self, id: DefId) -> Purpose {
        // What has no parameter and is remembered runs once, which is what folding it would cost.
        let function = self.program.function(id);
        Purpose::Function {
            simplified: self.simplifies() && !(function.memoized && function.routine.params.is_empty()),
        }
    }
}
