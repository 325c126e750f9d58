//! Errors as plain data: what happened, where, and how to repair it.

use std::fmt;

use super::span::Span;
use super::words::nearest;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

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

/// What went wrong, where other code has to know more exactly than an [`ErrorKind`] says. No code reads a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Nothing depends on which error this is.
    Other,
    /// An integer has left 64 bits. That is how a game whose numbers climb for ever ends.
    Overflow,
    /// One value has too many items or too much text. Unlike other limits, this has a place in the source.
    ValueTooLarge,
    /// A partizan value is wanted of a game in which play can go round.
    Cycle,
    /// A call names a parameter that its function lacks.
    UnknownParameter,
    /// Nothing has failed, but an answer may not be what the user thinks.
    Warning,
    /// The consequence of an error that is reported elsewhere. It is never shown.
    AlreadyReported,
}

/// Why a load or a command failed, or what is suspect about one that did not. `Display` gives the one-line message.
#[derive(Clone, Debug)]
pub struct Diagnostic(pub(crate) Box<Detail>);

#[derive(Clone, Debug)]
pub(crate) struct Detail {
    pub kind: ErrorKind,
    pub cause: Cause,
    pub message: String,
    /// The first label points at the cause.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Where a search stood when a limit stopped it. These become the last notes when the command ends.
    pub whereabouts: Vec<String>,
    /// Who wins, if that was found before a limit stopped the search for the value.
    pub winner: Option<Winner>,
    /// Further errors found in the same input, independent of this one.
    pub others: Vec<Diagnostic>,
}

/// Who wins a position whose value is not known.
#[derive(Clone, Debug)]
pub(crate) struct Winner {
    /// As the language writes it.
    pub position: String,
    pub is_partizan: bool,
    /// The word under the `outcome` key in JSON, or for a partizan position under `winner`.
    pub outcome: &'static str,
    /// The same for a reader.
    pub sentence: String,
}

impl Diagnostic {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Detail {
            kind,
            cause: Cause::Other,
            message: message.into(),
            labels: vec![],
            notes: vec![],
            help: None,
            whereabouts: vec![],
            winner: None,
            others: vec![],
        }))
    }

    /// Adds the `winner` that was found in spite of this limit.
    pub(crate) fn beside(mut self, winner: Winner) -> Diagnostic {
        self.0.notes.push(format!("{}; that is proved, and only the value was not found", winner.sentence));
        self.0.winner = Some(winner);
        self
    }

    /// The error for a use of something that has failed, and has an error of its own.
    pub(crate) fn already_reported() -> Diagnostic {
        Diagnostic::runtime("this depends on something that has an error").because(Cause::AlreadyReported)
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

    pub(crate) fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::runtime(message).because(Cause::Warning)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Limit, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(ErrorKind::Usage, message)
    }

    pub(crate) fn because(mut self, cause: Cause) -> Diagnostic {
        self.0.cause = cause;
        self
    }

    pub(crate) fn cause(&self) -> Cause {
        self.0.cause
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

    /// Succeeds if there are no `errors` but those that are already reported, and otherwise carries them all in source
    /// order.
    pub(crate) fn gather(errors: Vec<Diagnostic>) -> Result<()> {
        let mut all = Vec::new();
        for mut error in errors.into_iter().filter(|error| error.cause() != Cause::AlreadyReported) {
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
