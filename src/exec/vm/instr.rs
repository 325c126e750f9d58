//! The instructions of the bytecode.

#[cfg(jit)]
use super::index::LaneMapId;
use super::index::{IntReg, SiteId, Target, ValueReg};
use crate::lang::builtin::{Arith, SetOp, Unary};

/// One instruction. Its fields are named alike throughout:
///
/// | Bank | Written | Read |
/// |---|---|---|
/// | integers | `d` | `a`, `b` |
/// | values | `v` | `x`, `y` |
#[derive(Clone, Copy, Debug)]
pub(crate) enum Instr {
    Copy {
        d: IntReg,
        a: IntReg,
    },
    Add {
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    Subtract {
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    Multiply {
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    Min {
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    Max {
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    /// Any operation on two integers. The five commonest have instructions of their own, which saves a dispatch.
    Arith {
        op: Arith,
        d: IntReg,
        a: IntReg,
        b: IntReg,
    },
    Unary {
        op: Unary,
        d: IntReg,
        a: IntReg,
    },

    Jump {
        to: Target,
    },
    JumpEqual {
        a: IntReg,
        b: IntReg,
        to: Target,
    },
    JumpUnequal {
        a: IntReg,
        b: IntReg,
        to: Target,
    },
    JumpLess {
        a: IntReg,
        b: IntReg,
        to: Target,
    },
    JumpAtMost {
        a: IntReg,
        b: IntReg,
        to: Target,
    },
    /// If `d` is below `a`, adds 1 to it and jumps.
    CountUp {
        d: IntReg,
        a: IntReg,
        to: Target,
    },
    /// If `d` is above `a`, takes 1 from it and jumps.
    CountDown {
        d: IntReg,
        a: IntReg,
        to: Target,
    },
    /// If the collection `x` has an item at `cursor`, reads it into `d`, moves the cursor on, and jumps.
    NextInt {
        d: IntReg,
        x: ValueReg,
        cursor: IntReg,
        to: Target,
    },
    /// As `NextInt`, for a pair of scalars. Writes `d` and `d + 1`.
    NextPair {
        d: IntReg,
        x: ValueReg,
        cursor: IntReg,
        to: Target,
    },
    /// As `NextInt`, for any other item.
    NextValue {
        v: ValueReg,
        x: ValueReg,
        cursor: IntReg,
        to: Target,
    },
    /// As `NextValue`, on an `x` that `Components` has written. A small board or graph loses that component.
    NextComponent {
        v: ValueReg,
        x: ValueReg,
        cursor: IntReg,
        to: Target,
    },
    /// Starts a loop over the components of the board or graph `x`: `v` becomes a copy of it if it is small, and
    /// otherwise the list of its components.
    Components {
        v: ValueReg,
        x: ValueReg,
    },
    /// Calls the subroutine that computes a deferred value, unless the flag `a` says that it has run. The return
    /// address goes in `d`.
    Force {
        d: IntReg,
        a: IntReg,
        to: Target,
    },
    /// Returns from the subroutine of a deferred value, to the address that a `Force` put in `a`.
    Forced {
        a: IntReg,
    },

    CopyValue {
        v: ValueReg,
        x: ValueReg,
    },
    BoxInt {
        v: ValueReg,
        a: IntReg,
    },
    BoxPair {
        v: ValueReg,
        a: IntReg,
        b: IntReg,
    },
    UnboxInt {
        d: IntReg,
        x: ValueReg,
    },
    /// Writes `d` and `d + 1`.
    UnboxPair {
        d: IntReg,
        x: ValueReg,
    },
    Len {
        d: IntReg,
        x: ValueReg,
    },
    /// Reads the scalar at index `a` of the list `x`.
    IndexInt {
        d: IntReg,
        x: ValueReg,
        a: IntReg,
    },
    /// Writes 1 if the collection `x` contains `a`, and otherwise 0.
    HasInt {
        d: IntReg,
        x: ValueReg,
        a: IntReg,
    },
    /// As `HasInt`, for the pair `(a, b)`.
    HasPair {
        d: IntReg,
        x: ValueReg,
        a: IntReg,
        b: IntReg,
    },
    Sets {
        op: SetOp,
        v: ValueReg,
        x: ValueReg,
        y: ValueReg,
    },
    /// Writes the canonical form of the board `x`.
    Canonical {
        v: ValueReg,
        x: ValueReg,
    },
    CanonicalUpright {
        v: ValueReg,
        x: ValueReg,
    },
    /// Appends to the list `v`.
    PushInt {
        v: ValueReg,
        a: IntReg,
    },
    PushValue {
        v: ValueReg,
        x: ValueReg,
    },
    /// Adds to the set `v`, which is not a proper set until `FinishSet`.
    AddInt {
        v: ValueReg,
        a: IntReg,
    },
    AddPair {
        v: ValueReg,
        a: IntReg,
        b: IntReg,
    },
    AddValue {
        v: ValueReg,
        x: ValueReg,
    },
    FinishSet {
        v: ValueReg,
    },

    /// Emits the option that is the state `a`. Like the next three, it stands only in code that emits directly.
    /// Whatever emits jumps to the final `Done` if the host wants no more options.
    MoveInt {
        a: IntReg,
    },
    /// Emits the option that is the state `(a, b)`.
    MovePair {
        a: IntReg,
        b: IntReg,
    },
    /// Emits the option that is the sum of the states `a` and `b`.
    SplitInt {
        a: IntReg,
        b: IntReg,
    },
    /// Ends the option whose parts have been emitted.
    EndOption,
    /// Adds the state `x` to the frame's batch. Like the next two, it stands only in code that has a batch.
    KeyValue {
        x: ValueReg,
        is_last: bool,
    },
    /// Adds the whole option that is the state `a` to the batch.
    KeyNatural {
        a: IntReg,
    },
    /// Adds the end of an option to the batch.
    KeyEnd,
    /// Lets machine code build the list `v` at once, by a lane map, and jump. Otherwise it does nothing, and the loop
    /// that follows builds the list.
    #[cfg(jit)]
    Lanes {
        v: ValueReg,
        map: LaneMapId,
        to: Target,
    },

    /// Carries out a site: any operation that has no instruction of its own.
    Site {
        site: SiteId,
    },
    /// Suspends the run for the call that a site describes.
    Call {
        site: SiteId,
    },
    /// Suspends the run, and hands `x` to whoever resumed it.
    Yield {
        x: ValueReg,
    },
    Return {
        x: ValueReg,
    },
    /// Ends the run. A frame that is resumed after it stays on it.
    Done,
}

// A tag and four indexes. A larger instruction would slow every fetch.
const _: () = assert!(size_of::<Instr>() == 20);

impl Instr {
    /// The target that the instruction names, if any.
    pub fn target(mut self) -> Option<Target> {
        self.target_mut().copied()
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        use Instr::*;
        match self {
            Jump { to }
            | JumpEqual { to, .. }
            | JumpUnequal { to, .. }
            | JumpLess { to, .. }
            | JumpAtMost { to, .. }
            | CountUp { to, .. }
            | CountDown { to, .. }
            | NextInt { to, .. }
            | NextPair { to, .. }
            | NextValue { to, .. }
            | NextComponent { to, .. }
            | Force { to, .. } => Some(to),
            #[cfg(jit)]
            Lanes { to, .. } => Some(to),
            Copy { .. }
            | Add { .. }
            | Subtract { .. }
            | Multiply { .. }
            | Min { .. }
            | Max { .. }
            | Arith { .. }
            | Unary { .. }
            | Components { .. }
            | Forced { .. }
            | CopyValue { .. }
            | BoxInt { .. }
            | BoxPair { .. }
            | UnboxInt { .. }
            | UnboxPair { .. }
            | Len { .. }
            | IndexInt { .. }
            | HasInt { .. }
            | HasPair { .. }
            | Sets { .. }
            | Canonical { .. }
            | CanonicalUpright { .. }
            | PushInt { .. }
            | PushValue { .. }
            | AddInt { .. }
            | AddPair { .. }
            | AddValue { .. }
            | FinishSet { .. }
            | MoveInt { .. }
            | MovePair { .. }
            | SplitInt { .. }
            | EndOption
            | KeyValue { .. }
            | KeyNatural { .. }
            | KeyEnd
            | Site { .. }
            | Call { .. }
            | Yield { .. }
            | Return { .. }
            | Done => None,
        }
    }
}
