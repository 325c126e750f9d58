//! The bytecode of one routine: its instructions, and the tables that they refer to.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::cache::Cache;
#[cfg(jit)]
use super::index::LaneMapId;
use super::index::{IntReg, SiteId, ValueReg};
use super::instr::Instr;
#[cfg(jit)]
use super::lanes::LaneMap;
use super::place::Place;
#[cfg(jit)]
use super::words::Words;
use crate::base::{DefId, Span};
use crate::graph::KeyScheme;
use crate::lang::builtin::{Ask, Op};
use crate::lang::ir::{Emit, Var};
use crate::lang::value::{BoardFrame, Signature, Type, Value};

/// Plain data that the compiler fills in. It can be run only once it has been verified and sealed in a
/// [`Code`](super::Code).
#[derive(Default)]
pub(crate) struct Bytecode {
    pub instrs: Vec<Instr>,
    /// For each instruction, the source that its errors point at.
    pub spans: Vec<Span>,
    pub sites: Vec<Site>,
    #[cfg(jit)]
    pub lane_maps: Vec<LaneMap>,

    /// The integer bank at the start of a run.
    pub ints: Vec<i64>,
    /// The value bank at the start of a run.
    pub values: Vec<Value>,
    /// The registers that keep the value that they start with.
    pub constant_ints: Vec<IntReg>,
    pub constant_values: Vec<ValueReg>,
    /// For each value register, the integer registers in which machine code may keep it unboxed.
    #[cfg(jit)]
    pub words: Vec<Option<Words>>,

    pub params: Vec<Place>,
    /// How many registers the parameters take up, at the start of each bank.
    pub int_params: usize,
    pub value_params: usize,
    /// In the order in which their scopes begin.
    pub bindings: Vec<NamedPlace>,
    pub emission: Emission,
    /// How the host makes the keys of the states that are emitted.
    pub keys: KeyScheme,
    /// The frame of the boards that are unboxed or cached.
    pub board_frame: BoardFrame,
    /// Their entries lie one after another.
    pub caches: Vec<Cache>,
}

impl Bytecode {
    #[inline(always)]
    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }

    #[cfg(jit)]
    pub fn lane_map(&self, id: LaneMapId) -> &LaneMap {
        &self.lane_maps[id.index()]
    }
}

/// How bytecode hands options to its host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Emission {
    /// It emits none.
    #[default]
    None,
    /// It marks them in the host's dense view where it can, and otherwise hands them over one at a time.
    Direct,
    /// It collects them in its frame's batch.
    Batched,
}

/// An operation with any number of operands, which would not fit in an instruction.
#[derive(Debug)]
pub(crate) struct Site {
    pub action: Action,
    /// The operands in each bank.
    pub ints: Vec<IntReg>,
    pub values: Vec<ValueReg>,
}

impl Site {
    /// The operands that are in the integer `bank`.
    #[inline]
    pub fn scalars(&self, bank: &[i64]) -> SmallVec<[i64; 12]> {
        self.ints.iter().map(|&register| bank[register]).collect()
    }

    /// The operands that are in the value `bank`.
    #[inline]
    pub fn gather<'a>(&self, bank: &'a [Value]) -> SmallVec<[&'a Value; 4]> {
        self.values.iter().map(|&register| &bank[register]).collect()
    }
}

/// What a site does with its operands.
#[derive(Debug)]
pub(crate) enum Action {
    /// Applies a built-in.
    Op { op: Op, result: ValueReg },
    /// Calls a function, a named sum or a constant.
    Call { function: DefId, result: ValueReg },
    /// Builds a position of one game.
    Part { game: Arc<Signature>, result: ValueReg },
    /// Emits an option, or a part of one.
    Emit(Emit),
    /// Asks a question about the position of `game` with these scalar arguments, without building that position.
    AskScalars { ask: Ask, game: DefId, result: IntReg },
    /// Tests that a value has no negative number where its `declared` type says `nat`.
    Natural { declared: Type, result: IntReg },
    /// Carries out [`Head::MarkRun`](crate::lang::ir::Head::MarkRun) on the integer operands.
    MarkRun { parts: usize, result: IntReg },
    /// Reads the cache with this index, whose keys are the integer operands. See [`Cache::recall`].
    Recall { cache: usize, found: IntReg, results: Vec<ValueReg> },
    /// Writes the other operands to that cache.
    Remember { cache: usize },
}

/// A name that the user bound, kept so that an error can show its value.
#[derive(Debug)]
pub(crate) struct NamedPlace {
    pub var: Var,
    pub place: Place,
    /// The instructions in which the name is bound.
    pub scope: Range<usize>,
}
