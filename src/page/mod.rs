//! What the web page asks of the library. Every reply is one JSON object, whose types `web/src/solver/replies.ts` has.
//!
//! A reply holds text and never markup, but for pictures, which are SVG files. One that has failed has `problems`.

mod clicks;
mod game;
mod host;
mod panels;
mod problems;
mod surface;
mod vocabulary;
mod workbench;

pub use host::Host;
pub use workbench::{Workbench, decode};
