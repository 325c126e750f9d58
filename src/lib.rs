//! Write a combinatorial game's rules in a few lines; ask who wins, how, and what the pattern is.
//!
//! A [`Session`] loads rules and runs the same commands as the `grundy` program.
//!
//! ```
//! let mut session = grundy::Session::new();
//! session.load("take.game", "game take(n) { move for k in [1, 3, 4] -> take(n - k) }")?;
//!
//! let report = session.run("eval take(9)")?;
//! assert_eq!(report.to_string(), "take(9) has value 0: the second player wins\n");
//! assert_eq!(report.to_json(), r#"{"position":"take(9)","status":"finite","grundy":0,"outcome":"lose"}"#);
//!
//! let error = session.run("eval take(-1)").unwrap_err();
//! assert_eq!(error.kind(), grundy::ErrorKind::Runtime);
//! # Ok::<(), grundy::Diagnostic>(())
//! ```
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "what only the terminal program uses"))]

mod analysis;
mod base;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod exec;
#[cfg(fuzzing)]
pub mod fuzzing;
mod graph;
mod lang;
#[cfg(not(target_family = "wasm"))]
mod os;
#[cfg(feature = "page")]
#[doc(hidden)]
pub mod page;
mod project;
#[cfg(feature = "python")]
#[doc(hidden)]
pub mod python;
mod query;
mod render;
mod rules;
mod session;
mod solve;
mod solver;
mod syntax;
mod theory;

pub use base::{Diagnostic, ErrorKind};
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use cli::main;
pub use session::{Report, Session};
