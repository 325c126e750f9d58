//! Does the library's work on a thread of its own, while the caller waits with the interpreter's lock released.
//!
//! Only the interpreter's own threads can run its signal handlers, and only on their own stacks. So the caller wakes
//! now and then to let them run, and stops the work if one raises an exception.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is where the host's threads are reached")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use grundy::python::Failure;
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

const TIME_PER_SIGNAL_CHECK: Duration = Duration::from_millis(50);
/// Commands get a larger stack from the library. This one is for writing their answers.
const STACK_BYTES: usize = 16 << 20;

create_exception!(grundy._native, NativeError, PyException, "The JSON and the text of an error.");

pub fn raised(Failure { json, text }: Failure) -> PyErr {
    NativeError::new_err((json, text))
}

/// Does `work`, which is given the flag that is set to stop it. A panic is an error like any other.
pub fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Arc<AtomicBool>) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let interrupt = &Arc::new(AtomicBool::new(false));
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = channel();
            thread::Builder::new().name("grundy".into()).stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                // The caller has stopped listening if it has been interrupted.
                let _ = sender.send(without_panic(|| work(interrupt.clone())));
            })?;
            loop {
                match receiver.recv_timeout(TIME_PER_SIGNAL_CHECK) {
                    Ok(result) => return result.map_err(raised),
                    Err(RecvTimeoutError::Disconnected) => return Err(raised(Failure::internal("a thread was lost"))),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                // An interpreter that is shutting down has no handlers left to run.
                if let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
                    interrupt.store(true, Relaxed);
                    return Err(exception);
                }
            }
        })
    })
}

fn without_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::internal(message.unwrap_or("a panic")))
    })
}
