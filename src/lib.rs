//! Write an impartial game's rules in a few lines; ask who wins, how, and what the pattern is.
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

mod builtin;
mod check;
mod cli;
mod diagnostic;
mod engine;
#[cfg(fuzzing)]
pub mod fuzzing;
mod ir;
mod limits;
mod machine;
#[cfg(feature = "native")]
mod native;
mod query;
mod render;
mod runtime;
mod session;
mod solve;
mod syntax;
mod theory;
mod value;
mod vm;

#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, ErrorKind};
pub use session::{Report, Session};
