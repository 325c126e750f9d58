//! The bytecode. There are two banks of registers: machine integers for scalars, and values for the rest.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use smallvec::SmallVec;

use crate::base::{DefId, Span};
use crate::lang::builtin::{Arith, Ask, Op, SetOp, Unary};
use crate::lang::ir::{Emit, Var};
use crate::lang::value::{Signature, Value};

pub(crate) type Reg = u32;

/// An index into [`Code::instrs`].
pub(crate) type Target = u32;

/// `d` is the integer register written and `a`, `b` those read. `v` is the value register written and `x`, `y` those
/// read. A jump goes `to` its target.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Instr {
    Copy {
        d: Reg,
        a: Reg,
    },
    Add {
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Subtract {
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Multiply {
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Min {
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Max {
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Arith {
        op: Arith,
        d: Reg,
        a: Reg,
        b: Reg,
    },
    Unary {
        op: Unary,
        d: Reg,
        a: Reg,
    },

    Jump {
        to: Target,
    },
    JumpEqual {
        a: Reg,
        b: Reg,
        to: Target,
    },
    JumpUnequal {
        a: Reg,
        b: Reg,
        to: Target,
    },
    JumpLess {
        a: Reg,
        b: Reg,
        to: Target,
    },
    JumpAtMost {
        a: Reg,
        b: Reg,
        to: Target,
    },
    /// While `d` is below `a`, adds 1 and jumps.
    CountUp {
        d: Reg,
        a: Reg,
        to: Target,
    },
    CountDown {
        d: Reg,
        a: Reg,
        to: Target,
    },
    /// While `x` has an item at `cursor`, reads it and jumps.
    NextInt {
        d: Reg,
        x: Reg,
        cursor: Reg,
        to: Target,
    },
    /// Writes `d` and `d + 1`.
    NextPair {
        d: Reg,
        x: Reg,
        cursor: Reg,
        to: Target,
    },
    NextValue {
        v: Reg,
        x: Reg,
        cursor: Reg,
        to: Target,
    },
    /// Takes the next component off the small board or graph `x`, or reads it from the list `x`.
    NextComponent {
        v: Reg,
        x: Reg,
        cursor: Reg,
        to: Target,
    },
    /// Readies the board or graph `x` for `NextComponent`.
    Components {
        v: Reg,
        x: Reg,
    },
    /// Computes a deferred value, unless `a` says that it has been: notes the way back in `d`, and jumps.
    Force {
        d: Reg,
        a: Reg,
        to: Target,
    },
    /// Goes back to where a `Force` noted in `a`.
    Forced {
        a: Reg,
    },

    CopyValue {
        v: Reg,
        x: Reg,
    },
    BoxInt {
        v: Reg,
        a: Reg,
    },
    BoxPair {
        v: Reg,
        a: Reg,
        b: Reg,
    },
    UnboxInt {
        d: Reg,
        x: Reg,
    },
    /// Writes `d` and `d + 1`.
    UnboxPair {
        d: Reg,
        x: Reg,
    },
    Len {
        d: Reg,
        x: Reg,
    },
    IndexInt {
        d: Reg,
        x: Reg,
        a: Reg,
    },
    HasInt {
        d: Reg,
        x: Reg,
        a: Reg,
    },
    HasPair {
        d: Reg,
        x: Reg,
        a: Reg,
        b: Reg,
    },
    Sets {
        op: SetOp,
        v: Reg,
        x: Reg,
        y: Reg,
    },
    Canonical {
        v: Reg,
        x: Reg,
    },
    /// These grow a list or a set in the making.
    PushInt {
        v: Reg,
        a: Reg,
    },
    PushValue {
        v: Reg,
        x: Reg,
    },
    AddInt {
        v: Reg,
        a: Reg,
    },
    AddPair {
        v: Reg,
        a: Reg,
        b: Reg,
    },
    AddValue {
        v: Reg,
        x: Reg,
    },
    FinishSet {
        v: Reg,
    },

    /// [`Emit::Move`] and [`Emit::Split`] on states of one or two scalars.
    MoveInt {
        a: Reg,
    },
    MovePair {
        a: Reg,
        b: Reg,
    },
    SplitInt {
        a: Reg,
        b: Reg,
    },
    EndOption,
    /// These add a summand to the frame's batch, and end the run if the host wants no more: a state that is one value,
    /// a whole option that is one `nat`, and the end of an option.
    KeyValue {
        x: Reg,
        is_last: bool,
    },
    KeyNatural {
        a: Reg,
    },
    KeyEnd,
    /// May build the list `v` at once and jump, by one of [`Code::lanes`]. If not, the loop that follows builds it.
    #[cfg(jit)]
    Lanes {
        v: Reg,
        map: u32,
        to: Target,
    },

    /// Whatever has no instruction of its own.
    Site {
        site: u32,
    },
    Call {
        site: u32,
    },
    Yield {
        x: Reg,
    },
    Return {
        x: Reg,
    },
    Done,
}

#[derive(Debug)]
pub(crate) enum Action {
    Op(Op),
    Call(DefId),
    Part(Arc<Signature>),
    Emit(Emit),

    /// The result is an integer register, as it is for `Natural`.
    AskScalars(Ask, DefId),
    Natural(crate::lang::value::Type),
}

#[derive(Debug)]
pub(crate) struct Site {
    pub action: Action,
    pub ints: Vec<Reg>,
    pub values: Vec<Reg>,
    pub result: Reg,
}

impl Site {
    #[inline]
    pub fn gather<'a>(&self, values: &'a [Value]) -> SmallVec<[&'a Value; 4]> {
        self.values.iter().map(|&register| &values[register as usize]).collect()
    }
}

/// Where a value lives. The type decides: a tuple is always taken apart.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Int(Reg),
    Value(Reg),
    Tuple(Vec<Place>),
}

/// A name that the user bound, for error messages.
#[derive(Debug)]
pub(crate) struct Binding {
    pub var: Var,
    pub place: Place,
    pub reach: Range<usize>,
}

/// Only the compiler makes one. Every register that it names exists, every target is an instruction, and the last
/// instruction does not fall through.
#[derive(Default)]
pub(crate) struct Code {
    pub instrs: Vec<Instr>,
    pub spans: Vec<Span>,
    pub sites: Vec<Site>,
    #[cfg(jit)]
    pub lanes: Vec<super::lanes::Map>,
    /// The registers at the start: constants hold their values.
    pub ints: Vec<i64>,
    pub values: Vec<Value>,
    pub params: Vec<Place>,
    pub bindings: Vec<Binding>,
    /// How many of the first integer registers are parameters.
    pub scalar_params: usize,
    /// For each value register whose type has a form in words: that, and the first of its integer registers.
    #[cfg(jit)]
    pub shadows: Vec<Option<(super::form::Form, Reg)>>,
    /// Whether it marks options in its host's dense view, or else adds them to its frame's batch.
    pub uses_dense_view: bool,
    pub uses_batch: bool,
    /// Grows as it runs. `None` for code that must stay interpreted, because errors read its [`Code::bindings`].
    pub heat: Option<AtomicU32>,
    pub has_run_as_machine_code: AtomicBool,
    /// Its machine code. The type is that of the `jit` folder, which stands on this one.
    #[cfg(jit)]
    pub translations: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
}

impl Code {
    /// Adds to its heat, and says whether that has reached the `threshold`.
    #[inline(always)]
    pub fn warm(&self, amount: u32, threshold: u32) -> bool {
        // With no threshold nothing is written, which threads that share the code would fight over.
        let Some(heat) = self.heat.as_ref().filter(|_| threshold != u32::MAX) else { return false };
        let before = heat.load(Ordering::Relaxed);
        if before < threshold {
            heat.store(before.saturating_add(amount), Ordering::Relaxed);
        }
        before >= threshold
    }
}

impl Instr {
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        use Instr::*;
        match self {
            Jump { to }
            | JumpEqual { to, .. }
            | JumpUnequal { to, .. }
            | JumpLess { to, .. }
            | JumpAtMost { to, .. } => Some(to),
            CountUp { to, .. } | CountDown { to, .. } | Force { to, .. } => Some(to),
            #[cfg(jit)]
            Lanes { to, .. } => Some(to),
            NextInt { to, .. } | NextPair { to, .. } | NextValue { to, .. } | NextComponent { to, .. } => Some(to),
            _ => None,
        }
    }
}
