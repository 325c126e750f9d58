//! The fixed limits that keep every input from crashing the program.

pub(crate) const FILE_BYTES: usize = 64 << 20;
pub(crate) const DATA_BYTES: usize = 256 << 20;
/// The height of an expression's tree, which bounds operator chains.
pub(crate) const EXPRESSION_HEIGHT: usize = 2_000;
/// The bytes of stack that a pass over a game may take for each `require`, ending or hint. A `let` counts twice.
pub(crate) const STACK_PER_CLAUSE: usize = 2 << 10;
pub(crate) const USE_DEPTH: usize = 64;
/// How many names a type may have when it is written out.
pub(crate) const TYPE_SIZE: usize = 256;
pub(crate) const CALL_DEPTH: usize = 2_000_000;
/// How deep constants, questions and positions may wait on, or lie inside, one another.
pub(crate) const REENTRY: usize = 1_000;
pub(crate) const VALUE_ITEMS: usize = 100_000_000;
pub(crate) const OUTPUT_BYTES: usize = 256 << 20;
pub(crate) const THREADS: usize = 64;
