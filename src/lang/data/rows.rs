//! Cuts text into rows of fields.

use std::ops::ControlFlow;

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub(super) enum Separator {
    WhiteSpace,
    /// One of [`DELIMITERS`]. This is the one that the file's extension names, but a spreadsheet takes its locale's.
    Usually(u8),
}

pub(super) const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A row with a field that is not empty.
pub(super) struct Row<'a> {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// Up to the last that is not empty, since a spreadsheet pads short rows.
    pub fields: &'a [&'a str],
    /// How many fields it has with that padding.
    pub width: usize,
}

pub(super) type RowVisitor<'a, B> = dyn FnMut(Row) -> ControlFlow<B> + 'a;

/// Whether `c` takes no room or is white space. Files that were joined may have a byte-order mark on any line.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Visits the rows of `text`, whose fields are parted by white space.
pub(super) fn by_white_space<B>(text: &str, visit: &mut RowVisitor<B>) -> ControlFlow<B> {
    let mut fields = Vec::new();
    for (line, text) in (1..).zip(text.split('\n')) {
        fields.clear();
        fields.extend(text.split(is_blank).filter(|field| !field.is_empty()));
        if !fields.is_empty() {
            visit(Row { line, fields: &fields, width: fields.len() })?;
        }
    }
    ControlFlow::Continue(())
}

/// Visits the rows of `text`, which is CSV with this `delimiter`. Excel's line `sep=;` is no row.
pub(super) fn by_delimiter<B>(text: &str, delimiter: u8, visit: &mut RowVisitor<B>) -> ControlFlow<B> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let first_line = if declared_delimiter(text).is_some() { 2 } else { 1 };
    // The text is UTF-8 and rows may have any width, so no read fails.
    while let Ok(true) = reader.read_record(&mut record) {
        let mut fields: SmallVec<[&str; 8]> = record.iter().map(|field| field.trim_matches(is_blank)).collect();
        while fields.last() == Some(&"") {
            fields.pop();
        }
        // The reader's place is that before the empty lines which it has skipped.
        let (byte, line) = record.position().map_or((0, 1), |place| (place.byte() as usize, place.line() as usize));
        let line = line + text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        if !fields.is_empty() && line >= first_line {
            visit(Row { line, fields: &fields, width: record.len() })?;
        }
    }
    ControlFlow::Continue(())
}

/// The delimiter that the first line names, if that is like `sep=;`.
pub(super) fn declared_delimiter(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').strip_prefix("sep=")?.as_bytes() {
        &[delimiter] => Some(delimiter),
        _ => None,
    }
}
