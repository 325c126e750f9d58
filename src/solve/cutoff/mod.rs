//! The cut-off search: who wins, by a depth-first search that leaves a position as soon as one option decides it.
//!
//! With draws there are three results, so a position is asked one of two questions, whether it is won or whether it is
//! lost, and its options are asked the other. That is alpha–beta with a null window. Where nothing is drawn, the answer
//! to either question tells the outcome.
//!
//! Whatever is recorded has a finite proof, so it holds on any graph, whichever thread finds it and whatever stops the
//! search. A search that comes round a cycle proves nothing by that, and says so.
//!
//! | Module | Job |
//! |---|---|
//! | `bounds` | What is known of an outcome, and the two questions |
//! | `store`, `shared_table` | Where that is kept: in a grid, or hashed for all threads |
//! | `look` | The sink that looks up the options of one position |
//! | `order` | Which option to try first |
//! | `horizon` | The depth limit of a search for a short proof |
//! | `walker`, `walk` | One thread's search, on a stack of its own |

mod bounds;
mod horizon;
mod look;
mod order;
mod shared_table;
mod store;
mod walk;
mod walker;

pub(crate) use look::CompoundOption;
pub(crate) use order::Trail;
pub(crate) use shared_table::SharedTable;
pub(crate) use store::{DenseStore, ProofRank, Store};
pub(crate) use walker::{Scene, Step, Walker};
