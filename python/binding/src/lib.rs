//! The extension module `grundy._native`. It only hands calls on to `grundy::python`; `_native.pyi` describes them.

mod allocator;
mod work;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use grundy::python::{CarriedFile, Failure, HostedReport, HostedSession};
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;

    #[pymodule_export]
    use crate::work::NativeError;
    use crate::work::interruptible;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// A file's path, its canonical path and its contents.
    type FileTuple = (OsString, OsString, Vec<u8>);

    fn as_tuples(files: Vec<CarriedFile>) -> Vec<FileTuple> {
        files.into_iter().map(|file| (file.path.into(), file.canonical.into(), file.bytes)).collect()
    }

    #[pyclass(frozen)]
    struct Answer(HostedReport);

    #[pymethods]
    impl Answer {
        fn passed(&self) -> bool {
            self.0.passed()
        }

        fn stop(&self) -> Option<(String, String)> {
            self.0.stop().map(|Failure { json, text }| (json, text))
        }

        fn files(&self) -> Option<Vec<FileTuple>> {
            self.0.files.clone().map(as_tuples)
        }

        fn written(&self, py: Python<'_>, format: Option<&str>) -> PyResult<String> {
            interruptible(py, |interrupt| self.0.written(format, interrupt))
        }

        fn blocks(&self, py: Python<'_>) -> PyResult<String> {
            interruptible(py, |interrupt| self.0.blocks(interrupt))
        }
    }

    /// The package holds a lock of its own around each call, so this one is never waited for.
    #[pyclass(frozen)]
    struct Engine(Mutex<HostedSession>);

    impl Engine {
        fn session(&self) -> MutexGuard<'_, HostedSession> {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        }

        fn work<T: Send>(
            &self,
            py: Python<'_>,
            work: impl FnOnce(&mut HostedSession) -> Result<T, Failure> + Send,
        ) -> PyResult<T> {
            interruptible(py, |interrupt| {
                let mut session = self.session();
                session.stop_by(interrupt);
                work(&mut session)
            })
        }
    }

    #[pymethods]
    impl Engine {
        #[new]
        fn new() -> Engine {
            Engine(Mutex::new(HostedSession::new(crate::allocator::allocated)))
        }

        fn set(&self, name: &str, value: &str) -> PyResult<()> {
            self.session().set(name, value).map_err(crate::work::raised)
        }

        fn settings(&self) -> Vec<(&'static str, String)> {
            self.session().settings()
        }

        fn load(&self, py: Python<'_>, name: &str, text: &str) -> PyResult<Vec<FileTuple>> {
            self.work(py, |session| session.load(name, text)).map(as_tuples)
        }

        fn load_file(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<FileTuple>> {
            self.work(py, |session| session.load_file(&path)).map(as_tuples)
        }

        fn run(&self, py: Python<'_>, command: &str) -> PyResult<Answer> {
            self.work(py, |session| session.run(command)).map(Answer)
        }

        fn evaluate(&self, py: Python<'_>, expression: &str, names: &str) -> PyResult<String> {
            self.work(py, |session| session.evaluate(expression, names))
        }

        fn commands(&self, py: Python<'_>, cell: &str) -> PyResult<Vec<String>> {
            self.work(py, |session| session.commands(cell))
        }

        fn data_files(&self) -> Vec<FileTuple> {
            as_tuples(self.session().data_files())
        }

        fn carry(&self, files: Vec<(PathBuf, PathBuf, PyBackedBytes)>) {
            let file = |(path, canonical, bytes): (_, _, PyBackedBytes)| CarriedFile {
                path,
                canonical,
                bytes: bytes.to_vec(),
            };
            self.session().carry(files.into_iter().map(file).collect());
        }

        /// It does nothing while a command runs, as one may on another thread when the interpreter exits.
        fn flush(&self) {
            if let Ok(mut session) = self.0.try_lock() {
                session.flush();
            }
        }

        fn take_warnings(&self) -> Vec<String> {
            self.session().take_warnings()
        }

        /// No input is known to cause a panic, so the test of what follows one calls this.
        fn panic(&self, py: Python<'_>, message: &str) -> PyResult<()> {
            self.work(py, |_| panic!("{message}"))
        }
    }

    #[pyfunction]
    fn run_program(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| grundy::python::run_program(words))
    }
}
