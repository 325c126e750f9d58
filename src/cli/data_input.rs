//! Standard input as `data` declarations get it from the program, which may need it for its commands.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Once};

use super::interrupt::Interrupts;
use crate::base::platform::Input;
use crate::base::{Diagnostic, ErrorKind, Result};

/// Standard input when the commands come from there.
pub(super) struct TakenByCommands;

impl Input for TakenByCommands {
    fn read(&self, _: usize) -> Result<Arc<Vec<u8>>> {
        let message = "standard input cannot hold data, since the commands come from there";
        let help = "give the command in the shell, as in `grundy -f my.game print answer < input`, or name a file";
        Err(Diagnostic::new(ErrorKind::Io, message).help(help))
    }
}

/// Standard input when it is free. Ctrl-C ends the wait for it.
pub(super) struct FreeForData {
    pub system: Arc<dyn Input>,
    pub interrupts: Arc<Interrupts>,
}

impl Input for FreeForData {
    fn read(&self, most: usize) -> Result<Arc<Vec<u8>>> {
        static PROMPT: Once = Once::new();
        if io::stdin().is_terminal() {
            PROMPT.call_once(|| eprintln!("note: type the data, and then Ctrl-D"));
        }
        self.interrupts.while_reading(|| self.system.read(most))
    }
}
