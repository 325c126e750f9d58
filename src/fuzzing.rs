//! The ways in for the targets in `.fuzz/`. Only `cargo fuzz` builds this, so it is no part of the public interface.
//!
//! Each stage must end in a result or a diagnostic that can be shown.

use crate::base::{Budget, Diagnostic, Result};
use crate::lang::check::{CheckedTest, check_file};
use crate::lang::value::{Type, Value, print};
use crate::render::snapshot;
use crate::syntax::command::{WordMeaning, is_unfinished, parse_command};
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
        shown(parse_command(&source, |_| WordMeaning::Nothing));
        is_unfinished(&source.text);
    });
}

/// Reads `bytes` as a partizan value. One that is read must be written as a text that gives it back.
pub fn read_value(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let Ok(quoted) = print::source(&Value::str(text), &Type::Str, &Budget::unlimited()) else { return };
    let mut session = Session::new();
    assert!(session.run("set timeout 0.05").is_ok());
    if shown(session.run(&format!("let v = first(value(text) for text in [{quoted}])"))).is_some() {
        match session.run("check value(str(v)) == v") {
            Ok(report) => assert!(report.passed(), "{report}"),
            Err(error) => assert!(error.is_stop(), "{error}"),
        }
    }
}

/// Checks `bytes` as a file, with no regard to its `use`s, so that nothing is read from the disk.
fn checked(session: &mut Session, bytes: &[u8]) -> Option<Vec<CheckedTest>> {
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

/// What a test comes to, as far as no choice of method may change that.
#[derive(Debug, PartialEq)]
struct Verdict {
    passed: bool,
    snapshot: Option<String>,
}

fn verdict(session: &mut Session, test: &CheckedTest) -> Result<Verdict> {
    let answer = session.work(|analyst| query::facts(analyst, &test.query))?;
    let report = Report { answer, limits: session.settings.limits.clone() };
    // Writing it must not fail either.
    let _ = (report.to_string(), report.to_json());
    let entry = || snapshot::entry(&test.query.span, &report.answer, &Budget::unlimited());
    Ok(Verdict { passed: report.passed(), snapshot: test.snapshot.then(entry).transpose()? })
}

/// The verdicts of the first few tests of the file `bytes`, after the command `setting`.
fn verdicts(bytes: &[u8], setting: &str) -> Vec<Result<Verdict>> {
    let mut session = Session::new();
    let tests = checked(&mut session, bytes).unwrap_or_default();
    // A wrong hint may change an answer, so the hints run only where a `verify` tries them.
    for setting in [setting, "set hints off", "set timeout 0.02"] {
        assert!(session.run(setting).is_ok());
    }
    tests.iter().filter(|test| !test.slow).take(4).map(|test| verdict(&mut session, test)).collect()
}

/// Runs the tests of the file `bytes` by every shortcut and by the plain method. Where that answers, the shortcuts
/// must give the same answer or reach a limit. Where it fails, they may find a proof that avoids the failing branch.
pub fn evaluate(bytes: &[u8]) {
    for (fast, plain) in verdicts(bytes, "set native eager").into_iter().zip(verdicts(bytes, "set method plain")) {
        match (fast, shown(plain)) {
            (Ok(fast), Some(plain)) => assert_eq!(fast, plain),
            (Err(error), Some(plain)) => assert!(error.is_stop(), "the plain method gives {plain:?}, and not {error}"),
            (fast, None) => drop(shown(fast)),
        }
    }
}
