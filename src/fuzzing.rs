//! The ways in for the targets in `.fuzz/`. Only `cargo fuzz` builds this, so it is no part of the public interface.
//!
//! Each stage must end in a result or a diagnostic that can be shown.

use crate::base::{Budget, Diagnostic, Result};
use crate::lang::check::check_file;
use crate::syntax::command::{Meaning, is_unfinished, parse_command};
use crate::syntax::{parse_file, text};
use crate::{Report, Session, query};

fn shown<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.render().is_empty())).ok()
}

/// Reads `bytes` as a file and as a command.
pub fn parse(bytes: &[u8]) {
    let Some(text) = shown(text::decode("fuzz.game", bytes)) else { return };
    let source = text::source("fuzz.game", &text);
    crate::os::platform().on_command_stack(|| {
        shown(Diagnostic::gather(parse_file(&source, 0).1));
        shown(parse_command(&source, |_| Meaning::Nothing));
        is_unfinished(&source.text);
    });
}

/// Checks `bytes` as a file, with no regard to its `use`s, so that nothing is read from the disk.
fn checked(session: &mut Session, bytes: &[u8]) -> Option<Vec<crate::lang::check::CheckedTest>> {
    let source = text::source("fuzz.game", str::from_utf8(bytes).ok()?);
    let checked = session.command(|project, _| {
        let (file, errors) = parse_file(&source, 0);
        check_file(&mut project.symbols, file, errors, vec![])
    });
    shown(checked).map(|(_, tests)| tests)
}

/// Checks the names and types of the file `bytes`.
pub fn check(bytes: &[u8]) {
    checked(&mut Session::new(), bytes);
}

/// Runs the tests of the file `bytes` by every shortcut and by the plain method, whose answers must agree.
pub fn evaluate(bytes: &[u8]) {
    let [fast, plain] = ["set native eager", "set method plain"].map(|method| {
        let mut session = Session::new();
        let tests = checked(&mut session, bytes).unwrap_or_default();
        // A wrong hint may change an answer, so the hints run only where a `verify` tries them.
        for setting in [method, "set hints off", "set timeout 0.02"] {
            shown(session.run(setting));
        }
        let facts = |test: &crate::lang::check::CheckedTest| {
            let answer = shown(session.work(|analyst| query::facts(analyst, &test.query)))?;
            let report = Report { answer, limits: session.settings.limits.clone() };
            let _ = (report.to_string(), report.to_json());
            Some((
                report.passed(),
                test.snapshot.then(|| {
                    shown(crate::render::snapshot::entry(&test.query.span, &report.answer, &Budget::unlimited()))
                }),
            ))
        };
        tests.iter().filter(|test| !test.slow).take(4).map(facts).collect::<Vec<_>>()
    });
    for (fast, plain) in fast.into_iter().zip(plain).filter_map(|(fast, plain)| fast.zip(plain)) {
        assert_eq!(fast, plain);
    }
}
