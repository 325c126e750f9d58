//! Runs the tests of one file. Writing its snapshots is left to whoever has asked.

mod diff;
mod file;
mod tally;

pub(crate) use file::{FileRun, SnapshotChange, TestFlags, snapshot_path};
pub(crate) use tally::{FailedTest, Tally};
