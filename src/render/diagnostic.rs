//! Diagnostics through miette, which is shown only a window of the source around each label.

use std::fmt;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};

use super::{Style, printable};
use crate::base::{Diagnostic, Span};
use crate::lang::value::print::is_unprintable;

const MOST_SHOWN: usize = 20;
/// How many characters of a long line are shown before a label, and from its start.
const BEFORE: usize = 70;
const FROM: usize = 90;

/// The first line of a span, or the part of that line that is near it.
#[derive(Debug)]
struct Window {
    name: String,
    text: String,
    line: usize,
    column: usize,
    label: LabeledSpan,
}

impl Window {
    fn new(span: &Span, label: &str) -> Window {
        let (head, tail) = span.source.text.split_at(span.start as usize);
        let (head, tail) = (head.rsplit('\n').next().unwrap_or(""), tail.split('\n').next().unwrap_or(""));
        let safe = |c: char| {
            if c == '\t' {
                ' '
            } else if is_unprintable(c) {
                '\u{fffd}'
            } else {
                c
            }
        };
        let column = head.chars().count();
        let skipped =
            if column + tail.chars().take(2 * FROM).count() > 120 { column.saturating_sub(BEFORE) } else { 0 };
        let mut text: String = "…".chars().take(skipped).chain(head.chars().skip(skipped).map(safe)).collect();
        let (start, room) = (text.len(), FROM + BEFORE.saturating_sub(column));
        let marked: usize = span.text().chars().take_while(|&c| c != '\n').take(room).map(|c| safe(c).len_utf8()).sum();
        text.extend(tail.chars().take(room).map(safe).chain(tail.chars().nth(room).map(|_| '…')));
        let label = LabeledSpan::new_primary_with_span((!label.is_empty()).then(|| label.to_owned()), (start, marked));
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
        let (name, whole) = (self.name.clone(), (0, self.text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(name, self.text.as_bytes(), whole, self.line, self.column, 1)))
    }
}

/// One message with at most one window. An error with several labels is shown as several of these.
#[derive(Debug)]
struct Piece {
    message: String,
    window: Option<Window>,
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Piece {}

impl miette::Diagnostic for Piece {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.window.as_ref().map(|window| window as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.window.iter().map(|window| window.label.clone())))
    }
}

/// The source line of `span` with the span marked, under `message` if there is one.
fn piece(message: &str, label: Option<(&Span, &str)>, style: Style) -> String {
    let theme = if style.colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler =
        GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0).with_links(false);
    let piece = Piece { message: printable(message), window: label.map(|(span, text)| Window::new(span, text)) };
    let mut text = String::new();
    if handler.render_report(&mut text, &piece).is_err() {
        return format!("  × {}\n", piece.message);
    }
    let lines = text.lines().skip_while(|line| line.trim().is_empty()).skip(usize::from(message.is_empty()));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The source line of `span`, with the span marked.
pub(super) fn excerpt(span: &Span, style: Style) -> String {
    piece("", Some((span, "")), style)
}

fn one(error: &Diagnostic, style: Style) -> String {
    let detail = &error.0;
    let mut labels = detail.labels.iter().map(|(span, text)| (span, text.as_str()));
    let mut text = piece(&detail.message, labels.next(), style);
    text.extend(labels.map(|label| piece("", Some(label), style)));
    let footers = detail.notes.iter().map(|note| ("note:", note)).chain(detail.help.iter().map(|help| ("help:", help)));
    text.extend(
        footers.map(|(word, footer)| format!("  {} {}\n", style.paint(super::Ink::Number, word), printable(footer))),
    );
    text
}

pub(crate) fn text(error: &Diagnostic, style: Style) -> String {
    let count = 1 + error.0.others.len();
    let mut pieces: Vec<String> =
        [error].into_iter().chain(&error.0.others).take(MOST_SHOWN).map(|error| one(error, style)).collect();
    match count {
        1 => {}
        2..=MOST_SHOWN => pieces.push(format!("{count} errors\n")),
        _ => pieces.push(format!("{count} errors, of which the first {MOST_SHOWN} are shown\n")),
    }
    pieces.join("\n")
}
