//! The library as WebAssembly, where there is no clock, file or thread and `usize` has 32 bits. `.ci/wasm` runs this.
//!
//! The module imports nothing. Its one function runs the tests of some `.game` files, and a few commands.

use std::ffi::{CString, c_char};

use grundy::{Diagnostic, ErrorKind, Session};

const FILES: [(&str, &str); 6] = [
    ("wide.game", include_str!("wide.game")),
    ("kayles.game", include_str!("../cases/kayles.game")),
    ("linear-clobber.game", include_str!("../cases/linear-clobber.game")),
    ("put-or-take.game", include_str!("../cases/put-or-take.game")),
    ("tower-of-hanoi.game", include_str!("../cases/tower-of-hanoi.game")),
    ("wythoff.game", include_str!("../cases/wythoff.game")),
];

/// Commands, each with some words of its answer.
const ANSWERS: [(&str, &str); 4] = [
    ("cram(4, 7)", "has value 3"),
    ("period kayles(n) for n in 0..10 ** 18", "Guy–Smith"),
    ("strategy kayles(10 ** 18)", "winning move"),
    ("line nim(3, 4, 5)", "first player"),
];

/// Commands that must end in an error of this kind, and not in a trap.
const REFUSALS: [(&str, ErrorKind); 7] = [
    ("load rules.game", ErrorKind::Io),
    ("[1, 2, 3][2 ** 32]", ErrorKind::Runtime),
    ("\"abc\"[2 ** 32 + 1]", ErrorKind::Runtime),
    ("[0] * (2 ** 32 + 1)", ErrorKind::Limit),
    ("\"ab\" * 2 ** 32", ErrorKind::Limit),
    ("parts((2 ** 32 + 1) * heap(1))", ErrorKind::Limit),
    ("set(0..2 ** 32)", ErrorKind::Limit),
];

/// Loads a file and runs each `check` in it.
fn run_checks(name: &str, text: &str, failures: &mut Vec<String>) -> Result<(), Diagnostic> {
    let mut session = Session::new();
    session.load(name, text)?;
    let mut paragraphs: Vec<String> = Vec::new();
    for line in text.lines() {
        match paragraphs.last_mut() {
            Some(last) if line.starts_with([' ', ']']) => *last += &format!("\n{line}"),
            _ => paragraphs.push(line.to_owned()),
        }
    }
    let checks: Vec<&String> = paragraphs.iter().filter(|text| text.starts_with("check ")).collect();
    if checks.is_empty() {
        failures.push(format!("{name} has no check"));
    }
    for check in checks {
        match session.run(check) {
            Ok(report) if report.passed() => {}
            Ok(report) => failures.push(format!("{check}\n{report}")),
            Err(error) => failures.push(error.render()),
        }
    }
    Ok(())
}

fn failures() -> Vec<String> {
    let mut failures = Vec::new();
    for (name, text) in FILES {
        if let Err(error) = run_checks(name, text, &mut failures) {
            failures.push(error.render());
        }
    }
    for (command, words) in ANSWERS {
        let answer = Session::new().run(command).map_or_else(|error| error.render(), |report| report.to_string());
        if !answer.contains(words) {
            failures.push(format!("{command}\n{answer}"));
        }
    }
    for (command, kind) in REFUSALS {
        let result = Session::new().run(command);
        if result.as_ref().map_err(Diagnostic::kind).err() != Some(kind) {
            failures.push(format!("{command}\n{result:?}"));
        }
    }
    failures
}

/// The text of every failure, ended by a zero byte. It is empty if all is well.
#[allow(unsafe_code, reason = "the name of an export must not be mangled")]
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
pub extern "C" fn grundy_failures() -> *const c_char {
    CString::new(failures().join("\n").replace('\0', "")).unwrap_or_default().into_raw()
}
