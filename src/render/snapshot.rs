//! The layout of snapshots, version 1: one fact a line, and no method, time or prose.
//!
//! Users keep these files, so this layout is frozen. A different one needs a new version and a reader for this one.

use std::fmt;

use crate::base::{Budget, Diagnostic, Result, Span};
use crate::lang::value::{Type, print};
use crate::query::{Answer, AnswerTable, Appraised, PartizanReport, SubjectPosition};
use crate::syntax::scan::{Scanner, Token};
use crate::syntax::text::normalise;
use crate::theory::partizan::{Form, Side};

pub(crate) const VERSION_LINE: &str = "grundy snapshot 1";

/// The first line of an entry: the command, with each stretch of blanks and comments as one blank.
pub(crate) fn heading(command: &Span) -> String {
    let text = command.text();
    let mut line = String::from("> ");
    for (token, range) in Scanner::new(text) {
        match token {
            Token::Blank | Token::Comment if line.ends_with(' ') => {}
            Token::Blank | Token::Comment => line.push(' '),
            _ => line += &super::printable(&text[range]),
        }
    }
    line
}

/// The value and the outcome of the `subject`.
fn facts(subject: &SubjectPosition) -> Result<String> {
    let Some(value) = &subject.appraisal.value else {
        return Err(Diagnostic::limit("limit reached: only the outcome was found, and a snapshot needs the value")
            .help("snapshot `eval outcome(…)`"));
    };
    Ok(format!("value {value}\noutcome {}\n", subject.appraisal.outcome.word()))
}

/// The facts of the `subject`, and a line for each of its `moves`.
fn moves(subject: &SubjectPosition, moves: &[Appraised], budget: &Budget) -> Result<String> {
    let mut text = facts(subject)?;
    for Appraised { played, appraisal } in moves {
        let label = print::source(&played.label, &Type::Str, budget)?;
        let to = played.after(&subject.position).source(budget)?;
        let result = match &appraisal.value {
            Some(value) => value.to_string(),
            None => appraisal.outcome.word().to_owned(),
        };
        text += &format!("{label} -> {to}: {result}\n");
    }
    Ok(text)
}

/// The value and the two outcomes of a partizan position, and a line for each of the moves that the `report` lists.
fn partizan(report: &PartizanReport, budget: &Budget) -> Result<String> {
    let value = |form: &Option<Form>| form.as_ref().map_or(Ok("none".to_owned()), |form| form.exact(budget));
    let mut text = format!("value {}\n", value(&report.verdict.value)?);
    for side in Side::BOTH {
        text += &format!("{} first {}\n", side.word(), report.verdict.outcomes[side as usize].word());
    }
    for (side, own) in Side::BOTH.into_iter().zip(report.moves.iter().flatten()) {
        for found in &own.moves {
            let label = print::source(&found.played.label, &Type::Str, budget)?;
            let to = found.played.after(&report.position).source(budget)?;
            let result = if found.value.is_some() { value(&found.value)? } else { found.outcome.word().to_owned() };
            text += &format!("{} {label} -> {to}: {result}\n", side.word());
        }
    }
    Ok(text)
}

/// A line such as `a = 1, b = 2: 3` for each row. The rows of `losing` have no value, and their count follows them.
fn rows(table: &AnswerTable, budget: &Budget) -> Result<String> {
    // With no loop, as in the table of `period`, every column is named.
    let loop_names = if table.loops.is_empty() { table.columns.len() } else { table.loops.iter().sum() };
    let mut text = String::new();
    for row in table.rows() {
        let mut bindings = Vec::new();
        for (name, value) in table.columns.iter().zip(&row[..loop_names]) {
            bindings.push(format!("{name} = {}", value.source(budget)?));
        }
        text += &bindings.join(", ");
        if let Some(value) = row.get(loop_names) {
            text += &format!(": {}", value.source(budget)?);
        }
        text.push('\n');
    }
    if let Some(count) = table.losing {
        text += &format!("count {}\n", count.lost);
    }
    Ok(text)
}

/// The heading of a `command`, and the facts of its `answer`.
pub(crate) fn entry(command: &Span, answer: &Answer, budget: &Budget) -> Result<String> {
    let facts = match answer {
        Answer::Value { source, .. } => format!("{source}\n"),
        Answer::Eval { subject, .. } => facts(subject)?,
        Answer::Moves { .. } | Answer::Partizan(_) if answer.is_cut() => {
            return Err(Diagnostic::limit("limit reached: too many moves for a snapshot").at(command));
        }
        Answer::Moves { subject, list } => moves(subject, &list.moves, budget)?,
        Answer::Strategy(strategy) => moves(&strategy.subject, &strategy.moves, budget)?,
        Answer::Table(table) => rows(table, budget)?,
        Answer::Partizan(report) => partizan(report, budget)?,
        Answer::Period(report) => report.found.as_ref().map_or("no period\n".to_owned(), |found| {
            format!(
                "period {}\npreperiod {}\ngain {}\nexceptions {}\n",
                found.length, found.start, found.gain, found.exception_count
            )
        }),
        _ => unreachable!("the parser lets no other command be a snapshot"),
    };
    Ok(format!("{}\n{facts}", heading(command)))
}

/// The version line and the `entries`: what the snapshot library insta calls a snapshot's contents.
pub(crate) fn body(entries: &[String]) -> String {
    entries.iter().fold(format!("{VERSION_LINE}\n"), |body, entry| body + "\n" + entry)
}

/// The whole file, with insta's header.
pub(crate) fn file(source: &str, entries: &[String]) -> String {
    format!("---\nsource: {}\n---\n{}", serde_json::Value::from(source), body(entries))
}

/// The lines of `text` that count. Editors change blank lines and trailing blanks at will.
fn significant_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// An `entry` as [`read`] would return it from a file, which is the form in which two are compared.
///
/// Line endings and the composition of accents do not count, since editors change those too.
pub(crate) fn as_read(entry: &str) -> String {
    significant_lines(&normalise(entry)).flat_map(|line| [line, "\n"]).collect()
}

/// Why a file is no snapshot that this version reads. Its text is written to follow the file's name.
pub(crate) enum Unreadable {
    /// The file has this version line.
    NewerVersion(String),
    NoVersionLine,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unreadable::NewerVersion(line) => write!(f, "is a `{line}`, written by a newer grundy"),
            Unreadable::NoVersionLine => write!(f, "does not start with `{VERSION_LINE}`"),
        }
    }
}

/// The entries of a `file`.
pub(crate) fn read(file: &str) -> Result<Vec<String>, Unreadable> {
    let file = normalise(file);
    let mut lines = significant_lines(&file).peekable();
    // Skip insta's header.
    if lines.next_if_eq(&"---").is_some() {
        lines.by_ref().find(|&line| line == "---");
    }
    match lines.next() {
        Some(VERSION_LINE) => {}
        Some(other) if other.starts_with("grundy snapshot ") => {
            return Err(Unreadable::NewerVersion(other.to_owned()));
        }
        _ => return Err(Unreadable::NoVersionLine),
    }
    let mut entries: Vec<String> = Vec::new();
    for line in lines {
        match entries.last_mut() {
            Some(entry) if !line.starts_with("> ") => entry.extend([line, "\n"]),
            _ => entries.push(format!("{line}\n")),
        }
    }
    Ok(entries)
}
