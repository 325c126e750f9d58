//! What machine code and the Rust around it share during one run.

use super::unboxing::{FailedGuard, Unboxing};
use crate::base::Diagnostic;
use crate::exec::vm::Frame;
use crate::exec::vm::bytecode::Site;
use crate::graph::{Batch, MOST_DIMENSIONS};
use crate::lang::value::{BoardFrame, Short, Value};

/// Loop rounds between two polls of the budget, which look at the clock, the memory and Ctrl-C.
pub(super) const FUEL: i64 = 1 << 14;

/// What a helper, or machine code itself, returns in place of a result.
pub(super) const FAILED: i64 = i64::MIN;

/// A translation. It takes the address to start at, and returns that of a `Call`, `Yield`, `Return` or `Done` for the
/// interpreter to carry out. It returns [`FAILED`] after an error or a failed guard, which are then in the context.
pub(super) type EntryPoint = unsafe extern "C" fn(*mut RunContext, i64) -> i64;

/// A function that machine code calls with the address of an instruction. A negative result ends the run.
pub(super) type Helper = unsafe extern "C" fn(*mut RunContext, i64) -> i64;

/// As [`Helper`], for a site on scalars. It is given that site, and the address of its instruction followed by them.
pub(super) type SiteHelper = unsafe extern "C" fn(*mut RunContext, &Site, *const i64) -> i64;

/// What a board helper is told besides the board, and where it writes the high word of its result.
#[repr(C)]
pub(super) struct BoardScratch {
    pub high: u64,
    pub frame: BoardFrame,
}

/// Machine code reaches the fields up to `mark_run` by their offsets. The rest are for the helpers.
#[repr(C)]
pub(super) struct RunContext {
    /// The frame's two banks.
    pub ints: *mut i64,
    pub values: *mut Value,
    /// The frame's batch, or null if it has none.
    pub batch: *mut Batch,
    /// The entries of the frame's caches.
    pub cached: *mut i64,

    /// The host's dense view: see [`RawView`](super::dense::RawView).
    pub marks: *mut u8,
    pub cells: *const u8,
    pub sides: [usize; MOST_DIMENSIONS],
    /// At least the bitwise or of the values that machine code has marked.
    pub mark_bound: usize,

    /// The loop rounds that are left before the next poll.
    pub fuel: i64,
    /// Where a helper puts the second word of its result.
    pub high_word: u64,
    pub board: BoardScratch,
    /// The lists or strings that a helper works on. It leaves its result in the first.
    pub sequences: [Short; 2],
    /// The helpers that depend on the type of the host. One translation serves every host, so it finds them here.
    pub step: Helper,
    pub poll: Helper,
    pub hand_over: Helper,
    pub ask: SiteHelper,
    pub mark_run: SiteHelper,

    pub unboxing: *const Unboxing,
    pub frame: *mut Frame,
    pub host: *mut (),
    pub error: Option<Diagnostic>,
    pub failed_guard: Option<FailedGuard>,
}
