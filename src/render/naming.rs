//! How positions and their parts are spoken of in text. A game of Nim is about heaps, and not about `star`s.

use crate::base::abridge;
use crate::lang::value::{Part, Position};

/// How many characters are shown of a part, and of a list of heaps.
const WIDEST_PART: usize = 40;
const WIDEST_HEAPS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    /// As source text.
    Source,
    Heaps,
}

/// The sizes of the parts, if there are any and they are all Nim heaps.
fn heap_sizes(parts: &[Part]) -> Option<Vec<i64>> {
    parts.iter().map(Part::star_size).collect::<Option<Vec<i64>>>().filter(|sizes| !sizes.is_empty())
}

/// What `position` is the `misere` of, if it is nothing else.
fn misere_of(position: &Position) -> Option<&Position> {
    if let [only] = position.parts() { only.misere_of() } else { None }
}

impl Naming {
    /// The naming for a game that starts at `position`.
    pub fn of(position: &Position) -> Naming {
        let is_nim = heap_sizes(misere_of(position).unwrap_or(position).parts()).is_some();
        if is_nim { Naming::Heaps } else { Naming::Source }
    }

    /// A position with a turn is named without it, since the text around says who is to move.
    pub fn position(self, position: &Position) -> String {
        let inner = misere_of(position);
        if let Some((_, played)) = position.turn_in_play() {
            return played.brief() + if inner.is_some() { " (misère)" } else { "" };
        }
        let Some(sizes) = heap_sizes(inner.unwrap_or(position).parts()).filter(|_| self == Naming::Heaps) else {
            return position.brief();
        };
        let listed = sizes.iter().take(WIDEST_HEAPS).map(i64::to_string).collect::<Vec<_>>().join(", ");
        let heaps = if sizes.len() == 1 { "a heap of" } else { "heaps" };
        format!("{heaps} {}{}", abridge(&listed, WIDEST_HEAPS), if inner.is_some() { " (misère)" } else { "" })
    }

    /// `heap 2` or `part 2`, for the part with this `index`.
    pub fn number(self, index: usize) -> String {
        format!("{} {}", if self == Naming::Heaps { "heap" } else { "part" }, index + 1)
    }

    /// As [`Naming::number`], and then what the `part` is, unless that is plain.
    pub fn part(self, index: usize, part: &Part) -> String {
        match self {
            Naming::Heaps => self.number(index),
            Naming::Source => format!("{}, {}", self.number(index), abridge(&part.brief(), WIDEST_PART)),
        }
    }
}
