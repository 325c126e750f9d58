//! What running code needs from whoever runs it.

use super::frame::Frame;
use crate::base::{DefId, Metered, Result};
use crate::graph::{Demand, DenseView, Key, Summand};
use crate::lang::builtin::Ask;
use crate::lang::ir::Emit;
use crate::lang::value::{Position, Value};

/// [`Host::ask_scalars`] is used for games with up to this many parameters.
pub(crate) const MOST_SCALAR_ARGUMENTS: usize = 8;

/// A call that is under way.
pub(crate) struct Call {
    pub function: DefId,
    /// The packed arguments, if the result is to be kept.
    pub memo_key: Option<Box<[u8]>>,
    pub frame: Box<Frame>,
}

/// How a call has started.
pub(crate) enum Entered {
    /// The result was memoized, so nothing has to run.
    Known(Value),
    Running(Call),
}

/// Supplies the frames and the memoized results of calls, and says when code is hot.
pub(crate) trait Calls {
    /// Starts a call of a function, a named sum or a constant.
    fn enter(&mut self, function: DefId, args: &[&Value]) -> Result<Entered>;

    /// Ends a call that [`Calls::enter`] started.
    fn leave(&mut self, call: Call, result: &Value) -> Result<()>;

    /// The heat at which code becomes machine code, or `u32::MAX` for never. A run adds 1, and a long loop far more.
    fn heat_threshold(&self) -> u32;

    /// Notes that some code is running as machine code for the first time.
    #[cfg(jit)]
    fn note_machine_code(&self);
}

/// Whoever runs a frame.
///
/// Only commands ask questions, and only option generators emit options. Other hosts keep the defaults, which the
/// checker has made unreachable.
pub(crate) trait Host: Metered {
    fn calls(&mut self) -> &mut impl Calls;

    /// Carries out a built-in that needs the rules of the game at `position`.
    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value>;

    /// As [`Host::ask`], for a question about a position that has not been built: a `game` with these scalar `args`.
    fn ask_scalars(&mut self, _: Ask, _game: DefId, _args: &[i64]) -> Result<i64> {
        unreachable!("no rule asks a question")
    }

    /// The key of a state of the instance that is being expanded, unless a `nat` of it is negative.
    fn key(&mut self, _ints: &[i64], _values: &[&Value]) -> Result<Option<Key>> {
        unreachable!("only an option generator has states")
    }

    /// Takes one summand, from code that has no batch.
    fn emit_summand(&mut self, _: Summand) -> Demand {
        unreachable!("only an option generator emits")
    }

    /// Takes the summands that a frame has collected in its batch.
    fn emit_batch(&mut self, _: &[Summand]) -> Demand {
        unreachable!("only an option generator emits")
    }

    /// Takes a position that the rules have built, for [`Emit::Target`], [`Emit::Hinted`] or [`Emit::Trust`].
    fn emit_position(&mut self, _: Emit, _: &Position) -> Result<Demand> {
        unreachable!("only an option generator emits")
    }

    /// The view that the sink of the options offers, if any.
    fn dense_view(&mut self) -> Option<DenseView<'_>> {
        None
    }
}
