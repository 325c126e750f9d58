//! The position graph as DOT, and how its positions and moves look in any drawing.

use indexmap::IndexMap;

use super::colour::{Colour, INFINITE, INK, LOSING, POINT, WHITE, of_piece, web};
use super::layout::width;
use super::moves::value_text;
use super::naming::Naming;
use super::{printable, scene};
use crate::base::{Budget, Result, abridge};
use crate::query::{Appraisal, ArrowKind, GraphNode, PositionGraph, Standing, Verdict};
use crate::theory::partizan::Side;
use crate::theory::{GrundyValue, Outcome};

const LOSING_FILL: Colour = [251, 220, 196];
const INFINITE_FILL: Colour = [236, 236, 236];
/// Graphviz refuses a string of more than 16,384 bytes, and a character may take ten once it is escaped.
const LONGEST_LABEL: usize = 1_000;

/// How many characters of a position's name its box shows.
const WIDEST_CAPTION: usize = 48;
/// The most lines and columns of a picture in DOT.
const TALLEST_PICTURE: usize = 8;
const WIDEST_PICTURE: usize = 40;

/// The two lines in a position's box: its name, and its value. An ellipsis says that its moves are not drawn.
pub(super) fn caption(graph: &PositionGraph, vertex: &GraphNode) -> [String; 2] {
    let ellipsis = if vertex.is_cut { "  …" } else { "" };
    let name = Naming::of(&graph.vertices[0].position).position(&vertex.position);
    let value = match &vertex.standing {
        Standing::Impartial(appraisal) => value_text(appraisal),
        Standing::Partizan(Verdict { value: Some(value), .. }) => value.brief(WIDEST_CAPTION),
        Standing::Partizan(verdict) => {
            verdict.winner().map_or("a draw is in it".to_owned(), |own| format!("{} wins", own.word()))
        }
    };
    [name, value + ellipsis].map(|line| abridge(&line, WIDEST_CAPTION))
}

/// How the box of a position is painted.
pub(super) struct BoxLook {
    pub fill: Colour,
    pub border: Colour,
    pub border_width: usize,
}

impl BoxLook {
    pub const LOSING: BoxLook = BoxLook { fill: LOSING_FILL, border: LOSING, border_width: 3 };

    pub const INFINITE: BoxLook = BoxLook { fill: INFINITE_FILL, border: INFINITE, border_width: 1 };

    pub fn of(vertex: &GraphNode) -> BoxLook {
        if Side::BOTH.iter().all(|&side| vertex.standing.outcome(Some(side)) == Outcome::Lose) {
            BoxLook::LOSING
        } else if matches!(
            vertex.standing,
            Standing::Impartial(Appraisal { value: Some(GrundyValue::Infinite(_)), .. })
                | Standing::Partizan(Verdict { value: None, .. })
        ) {
            BoxLook::INFINITE
        } else {
            BoxLook { fill: WHITE, border: INK, border_width: 1 }
        }
    }
}

/// All of one player's moves from one position to another, which are drawn as one arrow.
pub(super) struct MergedArrow {
    pub from: usize,
    pub to: usize,
    pub kind: ArrowKind,
    /// `None` in an impartial graph.
    pub mover: Option<Side>,
    /// The labels of the moves, joined. It may be empty.
    pub label: String,
}

pub(super) fn merged_arrows(graph: &PositionGraph, budget: &Budget) -> Result<Vec<MergedArrow>> {
    let mut merged = IndexMap::new();
    for arrow in &graph.arrows {
        let unlabelled =
            MergedArrow { from: arrow.from, to: arrow.to, kind: arrow.kind, mover: arrow.mover, label: String::new() };
        let label = &mut merged.entry((arrow.from, arrow.to, arrow.mover)).or_insert(unlabelled).label;
        let separator = if label.is_empty() { "" } else { ", " };
        let added = printable(&abridge(arrow.label.text(), LONGEST_LABEL + 1));
        *label = abridge(&format!("{label}{separator}{added}"), LONGEST_LABEL);
        budget.tick(16 + label.len() / 4)?;
    }
    Ok(merged.into_values().collect())
}

/// The lines of each position's picture. There are none unless all are small.
fn pictures(graph: &PositionGraph, budget: &Budget) -> Result<Vec<Vec<String>>> {
    let Some(storyboard) = &graph.storyboard else {
        return Ok(vec![]);
    };
    let mut pictures = Vec::new();
    for scene in &storyboard.scenes {
        let lines = scene::text::small(storyboard, scene);
        budget.tick(lines.iter().map(String::len).sum())?;
        if lines.len() > TALLEST_PICTURE || lines.iter().any(|line| width(line) > WIDEST_PICTURE) {
            return Ok(vec![]);
        }
        pictures.push(lines);
    }
    Ok(pictures)
}

pub(super) fn dot(graph: &PositionGraph, budget: &Budget) -> Result<String> {
    // Graphviz reads both backslash escapes and HTML entities in a label.
    let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let pictures = pictures(graph, budget)?;
    let font = if pictures.is_empty() { "" } else { ", fontname=monospace" };
    let mut text = format!(
        "digraph \"{}\" {{\n  node [shape=box, style=\"rounded,filled\"{font}];\n",
        quoted(&graph.name.brief())
    );
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let [name, value] = caption(graph, vertex);
        // A line that ends in `\l` is flush left.
        let picture: String = pictures.get(index).into_iter().flatten().map(|line| quoted(line) + "\\l").collect();
        let BoxLook { fill, border, border_width } = BoxLook::of(vertex);
        text += &format!(
            "  n{index} [label=\"{picture}{}\\n{value}\", fillcolor=\"{}\", color=\"{}\", penwidth={border_width}];\n",
            quoted(&name),
            web(fill),
            web(border)
        );
    }
    for MergedArrow { from, to, kind, mover, label } in merged_arrows(graph, budget)? {
        let colour = web(mover.map_or(POINT, |side| of_piece(side as usize)));
        let marked = match kind {
            ArrowKind::Plain if mover.is_none() => String::new(),
            ArrowKind::Plain => format!(", color=\"{colour}\""),
            ArrowKind::Winning => format!(", color=\"{colour}\", penwidth=3"),
            ArrowKind::Idle => format!(", color=\"{colour}\", style=dashed"),
        };
        text += &format!("  n{from} -> n{to} [label=\"{}\"{marked}];\n", quoted(&label));
    }
    Ok(text + "}\n")
}
