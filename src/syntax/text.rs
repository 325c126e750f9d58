//! Decodes files as editors save them, and normalises text to the one form that the parser reads.

use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::base::{Diagnostic, ErrorKind, Result, Source};

/// `text` in NFC, with `\n` for every line ending and no byte-order mark.
pub(crate) fn normalise(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2028}'], "\n");
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

/// The normalised `text`, as a source that errors call `name`.
pub(crate) fn source(name: &str, text: &str) -> Arc<Source> {
    Arc::new(Source { name: name.to_owned(), text: normalise(text) })
}

/// How the code units of UTF-16 are read, if `bytes` start with its byte-order mark.
pub(crate) fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. Any other encoding would be a guess, so it is refused.
pub(crate) fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let refuse = |why: String| Diagnostic::new(ErrorKind::Io, format!("{name} {why}")).help("save it as UTF-8");
    let text = match utf16_order(bytes) {
        Some(read_unit) => decode_utf16(bytes, read_unit).ok_or_else(|| refuse("is broken UTF-16".into()))?,
        None => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let at = error.utf8_error().valid_up_to();
            let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
            let legacy = "as a legacy encoding such as Windows-1252 or Windows-1258 would";
            refuse(format!("is not UTF-8: line {line} has the byte 0x{:02x}, {legacy}", bytes[at]))
        })?,
    };
    if text.contains('\0') {
        return Err(refuse("holds zero bytes: it is not text, or is UTF-32, or UTF-16 with no byte-order mark".into()));
    }
    Ok(text)
}

fn decode_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    if !odd_byte.is_empty() {
        return None;
    }
    let units: Vec<u16> = pairs.iter().map(|&pair| read_unit(pair)).collect();
    String::from_utf16(&units).ok()
}
