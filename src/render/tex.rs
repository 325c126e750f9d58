//! A user's text as LaTeX that pdflatex accepts with no package, and the room that it takes there.

use unicode_normalization::char::decompose_canonical;

use super::layout::{VALUE_MARKS, printable};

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
const SYMBOLS: [(char, &str); 52] = [
    ('<', "<"), ('>', ">"), ('|', "|"), ('∞', "\\infty"), ('×', "\\times"), ('−', "-"), ('±', "\\pm"),
    ('·', "\\cdot"), ('•', "\\bullet"), ('→', "\\rightarrow"), ('←', "\\leftarrow"), ('↑', "\\uparrow"),
    ('↓', "\\downarrow"), ('↖', "\\nwarrow"), ('↗', "\\nearrow"), ('↘', "\\searrow"), ('↙', "\\swarrow"),
    ('≤', "\\leq"), ('≥', "\\geq"), ('≠', "\\neq"), ('≈', "\\approx"), ('∈', "\\in"), ('⊕', "\\oplus"),
    ('∗', "\\ast"), ('√', "\\surd"), ('⌊', "\\lfloor"), ('⌋', "\\rfloor"), ('²', "^2"), ('³', "^3"),
    ('°', "^\\circ"), ('○', "\\circ"), ('●', "\\bullet"), ('♠', "\\spadesuit"), ('♣', "\\clubsuit"),
    ('♥', "\\heartsuit"), ('♦', "\\diamondsuit"), ('α', "\\alpha"), ('β', "\\beta"), ('γ', "\\gamma"),
    ('δ', "\\delta"), ('λ', "\\lambda"), ('π', "\\pi"), ('φ', "\\varphi"), ('│', "|"),
    ('⁰', "^0"), ('¹', "^1"), ('⁴', "^4"), ('⁵', "^5"), ('⁶', "^6"), ('⁷', "^7"), ('⁸', "^8"), ('⁹', "^9"),
];

/// What the notation of partizan values spells in ASCII. A spelling stands before those that it starts with.
#[rustfmt::skip]
const VALUE_SYMBOLS: [(&str, &str); 16] = [
    ("^^", "{\\Uparrow}"), ("vv", "{\\Downarrow}"), ("^", "{\\uparrow}"), ("v", "{\\downarrow}"), ("*", "{\\ast}"),
    ("+-", "{\\pm}"), ("-", "{-}"), ("{", "\\{"), ("}", "\\}"), ("||", "\\|\\allowbreak "), ("|", "|\\allowbreak "),
    (",", ",\\allowbreak "), ("(", "("), (")", ")"), ("/", "/"), (" ", "\\ \\allowbreak "),
];

/// The symbols that have a script: how each opens in ASCII and in LaTeX, and how it closes in each.
const SCRIPTS: [(&str, &str, char, &str); 6] = [
    ("Tiny(", "\\mathbf{+}_{", ')', "}"),
    ("Miny(", "\\mathbf{-}_{", ')', "}"),
    ("^<", "\\uparrow^{", '>', "}"),
    ("v<", "\\downarrow_{", '>', "}"),
    ("^[", "\\uparrow^{[", ']', "]}"),
    ("v[", "\\downarrow_{[", ']', "]}"),
];

/// A fraction or a script with more characters than this could not be broken over lines.
const LONGEST_FRACTION: usize = 12;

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
        _ if VALUE_MARKS.contains(&c) => String::new(),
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
    let text = printable(text);
    let mut latex = String::new();
    let mut rest = text.as_str();
    while let Some((before, from_value)) = rest.split_once(VALUE_MARKS[0]) {
        let value;
        (value, rest) = from_value.split_once(VALUE_MARKS[1]).unwrap_or((from_value, ""));
        latex.extend(before.chars().map(character));
        if !value.is_empty() {
            latex += &format!("${}$", mathematics(value));
        }
    }
    latex + &rest.chars().map(character).collect::<String>()
}

/// The `notation` of a partizan value in the usual symbols. It may be any stretch of one: every group is closed here.
fn mathematics(notation: &str) -> String {
    let mut latex = String::new();
    let mut rest = notation;
    while let Some(next) = rest.chars().next() {
        let (digits, after) = split_digits(rest);
        let (piece, after) = if !digits.is_empty() {
            match after
                .strip_prefix('/')
                .map(split_digits)
                .filter(|(below, _)| (1..=LONGEST_FRACTION).contains(&below.len()))
            {
                Some((below, after)) if digits.len() <= LONGEST_FRACTION => {
                    (format!("\\frac{{{digits}}}{{{below}}}"), after)
                }
                _ => (
                    Vec::from_iter(digits.as_bytes().chunks(LONGEST_FRACTION).map(String::from_utf8_lossy))
                        .join("\\allowbreak "),
                    after,
                ),
            }
        } else if let Some(found) = with_script(rest) {
            found
        } else if let Some((spelling, symbol)) = VALUE_SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling)) {
            ((*symbol).to_owned(), &rest[spelling.len()..])
        } else {
            (format!("\\mbox{{{}}}", character(next)), &rest[next.len_utf8()..])
        };
        latex += &piece;
        rest = after;
    }
    latex
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The tiny, miny or uptimal that `notation` starts with, and what follows it.
fn with_script(notation: &str) -> Option<(String, &str)> {
    let (opening, symbol, closing, end) = SCRIPTS.iter().find(|(opening, ..)| notation.starts_with(opening))?;
    let (script, after) =
        notation[opening.len()..].split_once(*closing).filter(|(script, _)| script.len() <= LONGEST_FRACTION)?;
    Some((format!("{{{symbol}{}{end}}}", mathematics(script)), after))
}

/// `latex` after the definitions that it needs.
pub(super) fn with_definitions(latex: String) -> String {
    if latex.contains("\\grundychar") { format!("{CHARACTER_MACRO}{latex}") } else { latex }
}

/// An upper bound for the width of a character in Computer Modern, in points at a font size of 10.
fn character_width(c: char) -> f64 {
    match c {
        _ if VALUE_MARKS.contains(&c) => 0.0,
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
    widths(text).sum()
}

/// The width of each character of `text`. In a value, a minus and a comma are wider.
pub(super) fn widths(text: &str) -> impl Iterator<Item = f64> {
    const IN_A_VALUE: f64 = 7.9;
    text.chars().scan(false, |is_in_value, c| {
        *is_in_value = c == VALUE_MARKS[0] || *is_in_value && c != VALUE_MARKS[1];
        Some(if *is_in_value && "-,".contains(c) { IN_A_VALUE } else { character_width(c) })
    })
}
