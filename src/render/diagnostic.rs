//! Diagnostics through miette, which is shown only a window of the source around each label.

use std::fmt;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity, SourceCode,
    SourceSpan, SpanContents,
};

use super::{Ink, Style, printable};
use crate::base::{Cause, Diagnostic, Span};
use crate::lang::value::print::is_unprintable;

/// How many errors of one report are shown.
const MOST_SHOWN: usize = 20;
/// A line of up to this many characters is shown from its start.
const LONG_LINE: usize = 120;
/// How many characters of a long line are shown before a label, and how many from the label's start on.
const BEFORE: usize = 70;
const FROM: usize = 90;

/// The first line of a span, or the part of that line that is near it.
#[derive(Debug)]
struct Window {
    name: String,
    text: String,
    /// Where the span starts in its file, counted from 0.
    line: usize,
    column: usize,
    label: LabeledSpan,
}

/// A character that takes the place of `c` on a terminal, so that the marks below it still line up.
fn visible(c: char) -> char {
    if c == '\t' {
        ' '
    } else if is_unprintable(c) {
        char::REPLACEMENT_CHARACTER
    } else {
        c
    }
}

impl Window {
    fn new(span: &Span, label: &str) -> Window {
        // The span's line, cut in two at the start of the span.
        let (before, after) = span.source.text.split_at(span.start as usize);
        let head = before.rsplit('\n').next().unwrap_or("");
        let tail = after.split('\n').next().unwrap_or("");
        let column = head.chars().count();
        let is_long = column + tail.chars().take(LONG_LINE + 1).count() > LONG_LINE;
        let skipped = if is_long { column.saturating_sub(BEFORE) } else { 0 };

        let mut text = String::new();
        if skipped > 0 {
            text.push('…');
        }
        text.extend(head.chars().skip(skipped).map(visible));
        let start = text.len();
        let room = FROM + BEFORE.saturating_sub(column);
        text.extend(tail.chars().take(room).map(visible));
        if tail.chars().nth(room).is_some() {
            text.push('…');
        }

        let marked = span.text().chars().take_while(|&c| c != '\n').take(room);
        let marked_bytes: usize = marked.map(|c| visible(c).len_utf8()).sum();
        let label = (!label.is_empty()).then(|| label.to_owned());
        let label = LabeledSpan::new_primary_with_span(label, (start, marked_bytes));
        Window { name: printable(&span.source.name), text, line: span.line() - 1, column, label }
    }
}

impl SourceCode for Window {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let name = self.name.clone();
        let whole = (0, self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(name, self.text.as_bytes(), whole, self.line, self.column, 1)))
    }
}

/// One message with at most one window. An error with several labels is shown as several of these.
#[derive(Debug)]
struct Snippet {
    message: String,
    severity: Severity,
    window: Option<Window>,
}

impl fmt::Display for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Snippet {}

impl miette::Diagnostic for Snippet {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.window.as_ref().map(|window| window as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.window.iter().map(|window| window.label.clone())))
    }
}

/// The `message`, unless it is empty, above the source line of the `label`, if there is one.
fn snippet(message: &str, severity: Severity, label: Option<(&Span, &str)>, style: Style) -> String {
    let theme = if style.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0).with_links(false);
    let snippet =
        Snippet { message: printable(message), severity, window: label.map(|(span, text)| Window::new(span, text)) };
    let mut text = String::new();
    if handler.render_report(&mut text, &snippet).is_err() {
        return format!("  × {}\n", snippet.message);
    }
    // miette spends a line even on an empty message.
    let lines = text.lines().skip_while(|line| line.trim().is_empty()).skip(usize::from(message.is_empty()));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The source line of `span`, with the span marked.
pub(super) fn excerpt(span: &Span, style: Style) -> String {
    snippet("", Severity::Error, Some((span, "")), style)
}

/// One error or warning with its labels, notes and help, but without the others that it may carry.
fn single(error: &Diagnostic, severity: Severity, style: Style) -> String {
    let detail = &error.0;
    let mut labels = detail.labels.iter().map(|(span, text)| (span, text.as_str()));
    let word = if severity == Severity::Warning { "warning: " } else { "" };
    let mut text = snippet(&format!("{word}{}", detail.message), severity, labels.next(), style);
    for label in labels {
        text += &snippet("", Severity::Error, Some(label), style);
    }
    let footer = |word: &str, body: &str| format!("  {} {}\n", style.paint(Ink::Number, word), printable(body));
    for note in &detail.notes {
        text += &footer("note:", note);
    }
    if let Some(help) = &detail.help {
        text += &footer("help:", help);
    }
    text
}

pub(crate) fn warning(warning: &Diagnostic, style: Style) -> String {
    single(warning, Severity::Warning, style)
}

/// The `error` and the others that it carries, followed by their count if there are several.
pub(crate) fn text(error: &Diagnostic, style: Style) -> String {
    let count = 1 + error.0.others.len();
    let mut sections: Vec<String> = [error]
        .into_iter()
        .chain(&error.0.others)
        .take(MOST_SHOWN)
        .map(|error| single(error, Severity::Error, style))
        .collect();
    match count {
        1 => {}
        2..=MOST_SHOWN => sections.push(format!("{count} errors\n")),
        _ => sections.push(format!("{count} errors, of which the first {MOST_SHOWN} are shown\n")),
    }
    sections.join("\n")
}

impl Diagnostic {
    /// The whole report as plain text: every error, each with its source line, notes and repair.
    pub fn render(&self) -> String {
        if self.cause() == Cause::Warning { warning(self, Style::PLAIN) } else { text(self, Style::PLAIN) }
    }
}
