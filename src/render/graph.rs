//! The position graph as DOT, and how its positions and moves look in any drawing.

use indexmap::IndexMap;

use super::chart::{Colour, INFINITE, LOSING, POINT};
use super::drawing::{INK, WHITE, web};
use super::printable;
use super::text::value_text;
use crate::base::{Budget, Result, abridge};
use crate::query::{ArrowKind, PositionGraph, Vertex};
use crate::theory::{GrundyValue, Outcome};

pub(super) const LOSING_FILL: Colour = [251, 220, 196];
const INFINITE_FILL: Colour = [236, 236, 236];
/// Graphviz refuses a string of more than 16,384 bytes, and a character may take ten once it is escaped.
const LONGEST_LABEL: usize = 1_000;

pub(super) fn caption(vertex: &Vertex) -> [String; 2] {
    [abridge(&vertex.position.brief(), 48), value_text(&vertex.appraisal) + if vertex.is_cut { "  …" } else { "" }]
}

/// The fill, the border and its width.
pub(super) fn look(vertex: &Vertex) -> (Colour, Colour, usize) {
    match &vertex.appraisal.value {
        _ if vertex.appraisal.outcome == Outcome::Lose => (LOSING_FILL, LOSING, 3),
        Some(GrundyValue::Infinite(_)) => (INFINITE_FILL, INFINITE, 1),
        _ => (WHITE, INK, 1),
    }
}

/// The moves between each two positions as one, with their labels joined.
pub(super) fn merged(graph: &PositionGraph, budget: &Budget) -> Result<IndexMap<(usize, usize), (ArrowKind, String)>> {
    let mut merged: IndexMap<_, (ArrowKind, String)> = IndexMap::new();
    for arrow in &graph.arrows {
        let label = &mut merged.entry((arrow.from, arrow.to)).or_insert((arrow.kind, String::new())).1;
        let separator = if label.is_empty() { "" } else { ", " };
        let own = printable(&abridge(arrow.label.text(), LONGEST_LABEL + 1));
        *label = abridge(&format!("{label}{separator}{own}"), LONGEST_LABEL);
        budget.tick(16 + label.len() / 4)?;
    }
    Ok(merged)
}

pub(super) fn dot(graph: &PositionGraph, budget: &Budget) -> Result<String> {
    // Graphviz reads both backslash escapes and HTML entities in a label.
    let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut text =
        format!("digraph \"{}\" {{\n  node [shape=box, style=\"rounded,filled\"];\n", quoted(&graph.name.brief()));
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let ([name, value], (fill, border, pen)) = (caption(vertex), look(vertex));
        text += &format!(
            "  n{index} [label=\"{}\\n{value}\", fillcolor=\"{}\", color=\"{}\", penwidth={pen}];\n",
            quoted(&name),
            web(fill),
            web(border)
        );
    }
    for ((from, to), (kind, label)) in merged(graph, budget)? {
        let marked = match kind {
            ArrowKind::Plain => String::new(),
            ArrowKind::Winning => format!(", color=\"{}\", penwidth=3", web(POINT)),
            ArrowKind::Idle => format!(", color=\"{}\", style=dashed", web(POINT)),
        };
        text += &format!("  n{from} -> n{to} [label=\"{}\"{marked}];\n", quoted(&label));
    }
    Ok(text + "}\n")
}
