//! Standard input, which can be read only once and so is kept for every declaration that wants it.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use crate::base::platform::Input;
use crate::base::{Diagnostic, ErrorKind, Result, io_reason};

pub(super) struct StandardInput;

impl Input for StandardInput {
    fn read(&self, most: usize) -> Result<Arc<Vec<u8>>> {
        static BYTES: OnceLock<Result<Arc<Vec<u8>>>> = OnceLock::new();
        let read = || {
            let mut bytes = Vec::new();
            io::stdin().take(most as u64).read_to_end(&mut bytes).map_err(|error| {
                Diagnostic::new(ErrorKind::Io, format!("cannot read standard input: {}", io_reason(&error)))
            })?;
            Ok(Arc::new(bytes))
        };
        BYTES.get_or_init(read).clone()
    }
}
