//! A user's text as LaTeX that pdflatex accepts with no package, and the room that it takes there.

use unicode_normalization::char::decompose_canonical;

use super::layout::printable;

/// How wide a table or a picture may be, in points at a font size of 10. That fits an indented line of the standard
/// classes at each of their sizes.
pub(super) const LINE_WIDTH: f64 = 310.0;
pub(super) const PICTURE_HEIGHT: f64 = 480.0;

/// pdflatex stops at a character that its fonts lack. This macro sets its first argument where that is safe, and
/// otherwise its second.
const CHARACTER_MACRO: &str = "\\providecommand{\\grundychar}[2]{\\ifdefined\\Umathchar#1\\else\
    \\ifnum\\pdfstrcmp{\\encodingdefault}{OT1}=0 #2\\else\
    \\ifcsname u8:\\detokenize{#1}\\endcsname#1\\else#2\\fi\\fi\\fi}%\n";

/// The characters that have a name in mathematics.
#[rustfmt::skip]
const SYMBOLS: [(char, &str); 44] = [
    ('<', "<"), ('>', ">"), ('|', "|"), ('∞', "\\infty"), ('×', "\\times"), ('−', "-"), ('±', "\\pm"),
    ('·', "\\cdot"), ('•', "\\bullet"), ('→', "\\rightarrow"), ('←', "\\leftarrow"), ('↑', "\\uparrow"),
    ('↓', "\\downarrow"), ('↖', "\\nwarrow"), ('↗', "\\nearrow"), ('↘', "\\searrow"), ('↙', "\\swarrow"),
    ('≤', "\\leq"), ('≥', "\\geq"), ('≠', "\\neq"), ('≈', "\\approx"), ('∈', "\\in"), ('⊕', "\\oplus"),
    ('∗', "\\ast"), ('√', "\\surd"), ('⌊', "\\lfloor"), ('⌋', "\\rfloor"), ('²', "^2"), ('³', "^3"),
    ('°', "^\\circ"), ('○', "\\circ"), ('●', "\\bullet"), ('♠', "\\spadesuit"), ('♣', "\\clubsuit"),
    ('♥', "\\heartsuit"), ('♦', "\\diamondsuit"), ('α', "\\alpha"), ('β', "\\beta"), ('γ', "\\gamma"),
    ('δ', "\\delta"), ('λ', "\\lambda"), ('π', "\\pi"), ('φ', "\\varphi"), ('│', "|"),
];

/// The combining accents that every font encoding has, each with its command.
#[rustfmt::skip]
const ACCENTS: [(char, char); 13] = [
    ('\u{300}', '`'), ('\u{301}', '\''), ('\u{302}', '^'), ('\u{303}', '~'), ('\u{304}', '='), ('\u{306}', 'u'),
    ('\u{307}', '.'), ('\u{308}', '"'), ('\u{30a}', 'r'), ('\u{30b}', 'H'), ('\u{30c}', 'v'), ('\u{323}', 'd'),
    ('\u{327}', 'c'),
];

/// A Latin letter with as many of its accents as TeX can set, and whether those are all that it has.
fn accented(letter: char) -> Option<(String, bool)> {
    let mut pieces = Vec::new();
    decompose_canonical(letter, |piece| pieces.push(piece));
    let (base, marks) = pieces.split_first().filter(|(base, _)| base.is_ascii_alphabetic())?;
    let command = marks.iter().find_map(|mark| ACCENTS.iter().find(|(accent, _)| accent == mark));
    Some(match command {
        Some((_, command)) => (format!("\\{command}{{{base}}}"), marks.len() == 1),
        None => (base.to_string(), marks.is_empty()),
    })
}

fn symbol(c: char) -> Option<&'static str> {
    SYMBOLS.iter().find(|(symbol, _)| *symbol == c).map(|(_, command)| *command)
}

/// The characters that pdflatex reads by itself, and plain stand-ins for a few that only draw a frame.
fn as_text(c: char) -> Option<String> {
    match c {
        _ if "ßæÆœŒøØłŁı–—‘’“”…§".contains(c) => Some(c.to_string()),
        '\u{a0}' => Some("~".to_owned()),
        '─' => Some("{-}".to_owned()),
        '╭' | '╰' | '┬' => Some("+".to_owned()),
        _ => None,
    }
}

fn character(c: char) -> String {
    if let Some(command) = symbol(c) {
        return format!("${command}$");
    }
    match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        // After the end of a row `[` and `*` would be read as its options, and the others join into ligatures.
        '[' | '*' | '`' | '-' => format!("{{{c}}}"),
        '"' => "\\texttt{\"}".to_owned(),
        _ if c.is_ascii() => c.to_string(),
        _ => as_text(c).unwrap_or_else(|| match accented(c) {
            Some((exact, true)) => exact,
            Some((near, false)) => format!("\\grundychar{{{c}}}{{{near}}}"),
            None => format!("\\grundychar{{{c}}}{{[U+{:04X}]}}", u32::from(c)),
        }),
    }
}

/// `text` as one line of LaTeX. It must go through [`with_definitions`].
pub(super) fn escaped(text: &str) -> String {
    printable(text).chars().map(character).collect()
}

/// `latex` after the definitions that it needs.
pub(super) fn with_definitions(latex: String) -> String {
    if latex.contains("\\grundychar") { format!("{CHARACTER_MACRO}{latex}") } else { latex }
}

/// An upper bound for the width of a character in Computer Modern, in points at a font size of 10.
pub(super) fn character_width(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'f' | '.' | ',' | '\'' | '`' | '|' | '[' | ']' | '!' | ':' | ';' => 3.1,
        'r' | 's' | 't' | 'I' | '(' | ')' | '-' => 4.0,
        // A blank is wider after a full stop.
        ' ' | '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | 'z' => 5.0,
        'm' | 'w' | '#' | '%' => 8.4,
        'M' | 'W' => 10.3,
        'a'..='z' | '_' | '{' | '}' | '"' | '*' | '/' | '\\' | '$' | '?' | '^' | '~' => 5.6,
        _ if c.is_ascii() => 7.9,
        _ if symbol(c).is_some() || as_text(c).is_some() || accented(c).is_some() => 10.3,
        // It is set as its number.
        _ => 58.0,
    }
}

/// As [`character_width`], for a text that is printable.
pub(super) fn width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}
