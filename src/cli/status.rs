//! The exit status of the program.

use crate::base::{Diagnostic, ErrorKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    /// An error, or a check that does not hold.
    Failed = 1,
    Usage = 2,
    Limit = 3,
    /// What a shell reports for a process that SIGINT has ended.
    Interrupted = 130,
}

impl Status {
    pub fn of(error: &Diagnostic) -> Status {
        match error.kind() {
            ErrorKind::Usage => Status::Usage,
            ErrorKind::Limit => Status::Limit,
            ErrorKind::Interrupted => Status::Interrupted,
            _ => Status::Failed,
        }
    }

    /// The status of a run after its `next` command. The first failure stands, unless the run is then interrupted.
    pub fn then(self, next: Status) -> Status {
        if self == Status::Done || next == Status::Interrupted { next } else { self }
    }
}
