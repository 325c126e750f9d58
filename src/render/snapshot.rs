//! The layout of snapshots, version 1: one fact a line, and no method, time or prose.
//!
//! Users keep these files, so this layout is frozen. A different one needs a new version and a reader for this one.

use super::json::outcome_word;
use crate::base::{Budget, Diagnostic, Result, Span};
use crate::lang::value::{Type, print};
use crate::query::{Answer, Appraised, Subject, Table};
use crate::syntax::scan::{Scanner, Token};
use crate::syntax::text::normalise;

pub(crate) const VERSION_LINE: &str = "grundy snapshot 1";

/// The first line of an entry: the command, with each stretch of blanks and comments as one blank.
pub(crate) fn heading(command: &Span) -> String {
    let (text, mut line) = (command.text(), String::from("> "));
    for (token, range) in Scanner::new(text) {
        match token {
            Token::Blank | Token::Comment if line.ends_with(' ') => {}
            Token::Blank | Token::Comment => line.push(' '),
            _ => line += &super::printable(&text[range]),
        }
    }
    line
}

fn facts(subject: &Subject) -> Result<String> {
    let Some(value) = &subject.appraisal.value else {
        return Err(Diagnostic::limit("limit reached: only the outcome was found, and a snapshot needs the value")
            .help("snapshot `eval outcome(…)`"));
    };
    Ok(format!("value {value}\noutcome {}\n", outcome_word(subject.appraisal.outcome)))
}

fn moves(subject: &Subject, moves: &[Appraised], budget: &Budget) -> Result<String> {
    let line = |Appraised { played, appraisal }: &Appraised| {
        let (label, to) =
            (print::source(&played.label, &Type::Str, budget)?, played.after(&subject.position).source(budget)?);
        Ok(format!(
            "{label} -> {to}: {}\n",
            appraisal.value.as_ref().map_or(outcome_word(appraisal.outcome).to_owned(), ToString::to_string)
        ))
    };
    Ok(facts(subject)? + &moves.iter().map(line).collect::<Result<String>>()?)
}

fn table(table: &Table, budget: &Budget) -> Result<String> {
    let bound: usize = table.loops.iter().sum();
    let mut text = String::new();
    for row in table.rows() {
        let bindings = table
            .columns
            .iter()
            .zip(&row[..bound])
            .map(|(name, value)| Ok(format!("{name} = {}", value.source(budget)?)));
        text += &bindings.collect::<Result<Vec<String>>>()?.join(", ");
        text += &row
            .get(bound)
            .map_or(Ok(String::new()), |value| value.source(budget).map(|value| format!(": {value}")))?;
        text.push('\n');
    }
    Ok(text + &table.losing.map_or(String::new(), |(count, _)| format!("count {count}\n")))
}

/// The heading of a `command`, and the facts of its `answer`.
pub(crate) fn entry(command: &Span, answer: &Answer, budget: &Budget) -> Result<String> {
    let facts = match answer {
        Answer::Value { source, .. } => format!("{source}\n"),
        Answer::Eval { subject, .. } => facts(subject)?,
        Answer::Moves { is_cut: true, .. } => {
            return Err(Diagnostic::limit("limit reached: too many moves for a snapshot").at(command));
        }
        Answer::Moves { subject, moves: all, .. } => moves(subject, all, budget)?,
        Answer::Strategy(strategy) => moves(&strategy.subject, &strategy.moves, budget)?,
        Answer::Table(own) => table(own, budget)?,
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

/// What insta calls the snapshot's contents.
pub(crate) fn body(entries: &[String]) -> String {
    entries.iter().fold(format!("{VERSION_LINE}\n"), |body, entry| body + "\n" + entry)
}

/// The whole file, with insta's header.
pub(crate) fn file(source: &str, entries: &[String]) -> String {
    format!("---\nsource: {}\n---\n{}", serde_json::Value::from(source), body(entries))
}

/// The lines of `text` that count. Editors change the rest at will, as they do line endings and how accents are composed.
fn significant_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// An `entry` as [`read`] would give it back from a file, which is the form in which two are compared.
pub(crate) fn as_read(entry: &str) -> String {
    significant_lines(&normalise(entry)).flat_map(|line| [line, "\n"]).collect()
}

/// The entries of a `file`, or the reason why it is no snapshot that this version reads.
pub(crate) fn read(file: &str) -> Result<Vec<String>, String> {
    let file = normalise(file);
    let mut lines = significant_lines(&file).peekable();
    if lines.next_if_eq(&"---").is_some() {
        lines.by_ref().find(|&line| line == "---");
    }
    match lines.next() {
        Some(VERSION_LINE) => {}
        Some(other) if other.starts_with("grundy snapshot ") => {
            return Err(format!("is a `{other}`, written by a newer grundy"));
        }
        _ => return Err(format!("does not start with `{VERSION_LINE}`")),
    }
    let mut entries: Vec<String> = Vec::new();
    for line in lines {
        match entries.last_mut().filter(|_| !line.starts_with("> ")) {
            Some(entry) => entry.extend([line, "\n"]),
            None => entries.push(format!("{line}\n")),
        }
    }
    Ok(entries)
}
