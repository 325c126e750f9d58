//! Errors as plain data: what happened, where, and how to repair it.

use std::fmt;
use std::sync::Arc;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A file or a typed command. The text is in NFC and its lines end in `\n`.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A stretch of a source, in bytes.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(source: &Arc<Source>, start: usize, end: usize) -> Span {
        Span { source: source.clone(), start: start as u32, end: end as u32 }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.start as usize..self.end as usize]
    }

    /// The text with each run of white space as one blank, cut to fit in a message.
    pub fn brief(&self) -> String {
        abridge(&self.text().split_whitespace().take(80).collect::<Vec<_>>().join(" "), 80)
    }

    pub fn to(&self, last: &Span) -> Span {
        Span { source: self.source.clone(), start: self.start, end: last.end }
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.text[..self.start as usize].matches('\n').count() + 1
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

/// Cuts `text` to at most `most` characters, marking the cut.
pub(crate) fn abridge(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        None => text.to_owned(),
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
    }
}

/// `1 move`, `2 moves`.
pub(crate) fn counted<N: fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The candidate that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let allowed = (name.chars().count() / 3).clamp(usize::from(name.len() > 1), 3);
    let close = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= 8);
    let scored = close.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, other)| other)
}

/// The broad cause of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text does not parse.
    Syntax,
    /// A name is unknown, ambiguous or defined twice.
    Name,
    /// An expression has the wrong type, or a call the wrong arguments.
    Type,
    /// A rule or an expression failed while it ran.
    Runtime,
    /// A file could not be read or written.
    Io,
    /// A flag or a setting is wrong.
    Usage,
    /// The time, the memory or a fixed limit ran out. The question may still have an answer.
    Limit,
    /// The computation was stopped from outside.
    Interrupted,
}

impl ErrorKind {
    /// The word under the `kind` key in JSON.
    pub(crate) fn name(self) -> &'static str {
        match self {
            ErrorKind::Syntax => "syntax",
            ErrorKind::Name => "name",
            ErrorKind::Type => "type",
            ErrorKind::Runtime => "runtime",
            ErrorKind::Io => "io",
            ErrorKind::Usage => "usage",
            ErrorKind::Limit => "limit",
            ErrorKind::Interrupted => "interrupted",
        }
    }
}

/// Why a load or a command failed. `Display` gives the one-line message.
#[derive(Clone, Debug)]
pub struct Diagnostic(pub(crate) Box<Detail>);

#[derive(Clone, Debug)]
pub(crate) struct Detail {
    pub kind: ErrorKind,
    pub message: String,
    /// The first one is the cause.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Further errors found in the same input, independent of this one.
    pub others: Vec<Diagnostic>,
}

impl Diagnostic {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Detail { kind, message, labels: vec![], notes: vec![], help: None, others: vec![] }))
    }

    pub(crate) fn syntax(span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Syntax, message).at(span)
    }

    pub(crate) fn name(span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Name, message).at(span)
    }

    pub(crate) fn typing(span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Type, message).at(span)
    }

    pub(crate) fn runtime(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Runtime, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Limit, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Usage, message)
    }

    /// Points at `span`, unless a more exact place is already known.
    pub(crate) fn at(mut self, span: &Span) -> Diagnostic {
        if self.0.labels.is_empty() {
            self.0.labels.push((span.clone(), String::new()));
        }
        self
    }

    pub(crate) fn label(mut self, span: &Span, text: impl Into<String>) -> Diagnostic {
        self.0.labels.push((span.clone(), text.into()));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// Offers the nearest of `candidates` as the repair for `name`, if one is near.
    pub(crate) fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(name, candidates) {
            Some(near) if near.to_lowercase() == name.to_lowercase() => {
                self.help(format!("names are case-sensitive: did you mean `{near}`?"))
            }
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Whether the work was stopped, rather than found to be wrong.
    pub(crate) fn is_stop(&self) -> bool {
        matches!(self.kind(), ErrorKind::Limit | ErrorKind::Interrupted)
    }

    /// Succeeds if there are no `errors`, and otherwise carries them all in source order.
    pub(crate) fn gather(errors: Vec<Diagnostic>) -> Result<()> {
        let mut all = Vec::new();
        for mut error in errors {
            let others = std::mem::take(&mut error.0.others);
            all.push(error);
            all.extend(others);
        }
        all.sort_by_key(|error| error.0.labels.first().map(|(span, _)| (span.source.name.clone(), span.start)));
        let mut all = all.into_iter();
        let Some(mut first) = all.next() else { return Ok(()) };
        first.0.others = all.collect();
        Err(first)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Diagnostic {}
