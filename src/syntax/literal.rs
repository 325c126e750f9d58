//! Reads integer literals and the escapes of strings. The grammar matches both loosely, so that a malformed one gets an
//! error of its own here.

use crate::base::{Diagnostic, Result, Span};

/// The value of `12`, `1_000`, `1e9`, `0b101` or `0xff`.
pub(super) fn integer(span: &Span) -> Result<i64> {
    let digits = span.text().replace('_', "").to_ascii_lowercase();
    let (radix, body) = match digits.split_at_checked(2) {
        Some(("0x", body)) => (16, body),
        Some(("0b", body)) => (2, body),
        _ => (10, digits.as_str()),
    };
    let (mantissa, exponent) = match body.split_once('e') {
        Some(split) if radix == 10 => split,
        _ => (body, "0"),
    };
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    if !is_number(mantissa) || !is_number(exponent) {
        return Err(Diagnostic::syntax(span, format!("`{}` is not a number", span.brief()))
            .help("write numbers as `12`, `1_000`, `1e9`, `0b101` or `0xff`, and a product as `2 * n`"));
    }
    scaled(mantissa, radix, exponent).ok_or_else(|| {
        Diagnostic::syntax(span, "this number is too large")
            .help(format!("integers have 64 bits and end at {}", i64::MAX))
    })
}

/// `mantissa * 10 ** exponent`, or `None` if that overflows.
fn scaled(mantissa: &str, radix: u32, exponent: &str) -> Option<i64> {
    let mantissa = i64::from_str_radix(mantissa, radix).ok()?;
    let scale = 10i64.checked_pow(exponent.parse().ok()?)?;
    mantissa.checked_mul(scale)
}

/// The character that an escape stands for.
pub(super) fn unescape(span: &Span) -> Result<char> {
    match span.text() {
        "{{" => Ok('{'),
        "}}" => Ok('}'),
        "\\\"" => Ok('"'),
        "\\\\" => Ok('\\'),
        "\\n" => Ok('\n'),
        "\\t" => Ok('\t'),
        other => code_point(other).ok_or_else(|| {
            Diagnostic::syntax(span, format!("`{}` is not an escape", span.brief()))
                .help("the escapes are `{{`, `}}`, `\\\"`, `\\\\`, `\\n`, `\\t` and `\\u{1b}`")
        }),
    }
}

/// The character of an `escape` such as `\u{1b}`.
fn code_point(escape: &str) -> Option<char> {
    let digits = escape.strip_prefix("\\u{")?.strip_suffix('}')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
