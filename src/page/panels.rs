//! The parts of a position as the page draws them, and its moves with the spots that they change.

use serde_json::{Value as Json, json};

use super::clicks::{self, Spot};
use super::surface::{Row, Surface, Surfaces};
use crate::analysis::Analyst;
use crate::analysis::picture::{Backdrop, Extent, Panel, Picture, leaves, moved_leaves};
use crate::analysis::play::GameInPlay;
use crate::base::{Budget, Metered, Result};
use crate::lang::value::{Part, Position};
use crate::render::moves::MoveText;
use crate::render::scene;
use crate::rules::{Evaluates, Move};

/// What it may cost to find what the moves change. Beyond that there is only their list.
const CLICK_TICKS: u64 = 60_000_000;

/// The index of the panel that a move is made in, and the parts that it leaves in its place.
fn left_by(at: &Position, played: &Move) -> (usize, Vec<Part>) {
    let moved = moved_leaves(at, played);
    let own_start = leaves(&at.parts()[..played.part]).len();
    let own_end = own_start + leaves(&at.parts()[played.part..=played.part]).len();
    let left = leaves(played.left.parts());
    let replacing = left.get(moved.start - own_start..left.len().saturating_sub(own_end - moved.end));
    (moved.start, replacing.unwrap_or_default().iter().map(|&part| part.clone()).collect())
}

/// The panels of the position at hand, and the moves that are `offered` there.
pub(super) fn panels_and_moves(
    analyst: &mut Analyst,
    game: &mut GameInPlay,
    offered: &[Move],
    surfaces: &mut Surfaces,
) -> Result<(Json, Json)> {
    let at = game.at.clone();
    let lefts: Vec<(usize, Vec<Part>)> = offered.iter().map(|played| left_by(&at, played)).collect();
    let storyboard = game.storyboard(analyst.evaluator())?;
    let scene = &storyboard.scenes[storyboard.scenes.len() - 1];
    let mut shown = Vec::new();
    for (index, panel) in scene.panels.iter().enumerate() {
        let left: Vec<&Part> = lefts.iter().filter(|(own, _)| *own == index).flat_map(|(_, parts)| parts).collect();
        surfaces.learn(analyst.evaluator(), &panel.part, panel.picture.as_ref(), &left);
        shown.push(surfaces.of(analyst.evaluator(), &panel.part)?);
    }
    let find_changes = |analyst: &mut Analyst| -> Result<Vec<Vec<Spot>>> {
        let mut all = Vec::new();
        for (index, parts) in &lefts {
            let after: Vec<Surface> =
                parts.iter().map(|part| surfaces.of(analyst.evaluator(), part)).collect::<Result<_>>()?;
            all.push(shown.get(*index).map_or(vec![], |before| clicks::changes(before, &after)));
        }
        Ok(all)
    };
    // A picture that fails for a position that may never come is no reason to end the game.
    let changes = analyst.if_within_reach(CLICK_TICKS, find_changes).ok().flatten().unwrap_or_default();
    let changes_of = |index: usize| changes.get(index).map_or(&[][..], Vec::as_slice);
    let mut moves = Vec::new();
    let indexes: Vec<usize> = (0..offered.len()).collect();
    for of_panel in indexes.chunk_by(|&a, &b| lefts[a].0 == lefts[b].0) {
        let panel = lefts[of_panel[0]].0;
        let with_changes: Vec<(&Move, &[Spot])> =
            of_panel.iter().map(|&index| (&offered[index], changes_of(index))).collect();
        let anchors = clicks::anchors(shown.get(panel).unwrap_or(&Surface::Blank), &with_changes);
        for ((played, changes), anchors) in with_changes.into_iter().zip(anchors) {
            let ids = |spots: &[Spot]| spots.iter().map(|spot| format!("{panel}:{spot}")).collect::<Json>();
            moves.push(json!({
                "text": MoveText::new(&at, played).on_one_line(),
                "leaves": played.left.brief(),
                "changes": ids(changes),
                "anchors": ids(&anchors),
            }));
        }
    }
    let mut panels = Vec::new();
    for ((panel, surface), title) in scene.panels.iter().zip(&shown).zip(scene::text::full_titles(scene)) {
        // The frame must hold the squares that a piece can move to, as a knight's may lie outside it so far.
        let own = lefts.iter().zip(&changes).filter(|((own, _), _)| *own == panels.len()).flat_map(|(_, spots)| spots);
        let mut view = surface_view(surface, storyboard.backdrop(panel), own, analyst.budget())?;
        view["title"] = title.into();
        view["lines"] = lines_beside(panel, surface, surfaces).into();
        panels.push(view);
    }
    Ok((panels.into(), moves.into()))
}

/// What a panel has to say that its `surface` does not show.
fn lines_beside(panel: &Panel, surface: &Surface, surfaces: &Surfaces) -> Vec<String> {
    match (&panel.picture, surface) {
        (Some(Picture::Lines(lines)), _) if !surfaces.shows_lines(&panel.part) => lines.clone(),
        (None, Surface::Blank) => vec![panel.part.brief()],
        _ => vec![],
    }
}

fn surface_view<'a>(
    surface: &Surface,
    backdrop: &Backdrop,
    changed: impl Iterator<Item = &'a Spot>,
    budget: &Budget,
) -> Result<Json> {
    Ok(match surface {
        Surface::Rows(rows) => {
            let row = |row: &Row| {
                // JavaScript would round a large number.
                let size = row.size.map(|size| size.to_string());
                json!({"label": row.label, "counters": row.counters, "size": size})
            };
            json!({"kind": "rows", "rows": rows.iter().map(row).collect::<Json>()})
        }
        Surface::Board(board) => {
            let Some(frame) = backdrop.extent_for(board) else { return Ok(json!({"kind": "blank"})) };
            let targets = changed.filter_map(|spot| if let Spot::Square(square) = spot { Some(*square) } else { None });
            let squares: Vec<_> = targets.chain(frame.corners()).collect();
            let Extent { rows, columns } = Extent::of(squares.into_iter()).unwrap_or(frame);
            let square = |square| {
                let piece = board.get(&square).map_or("", String::as_str);

                json!({"id": Spot::Square(square).to_string(), "piece": piece, "colour": backdrop.colour_of(piece)})
            };
            let row = |row: i64| columns.clone().map(|column| square((row, column))).collect::<Json>();
            json!({"kind": "board", "squares": rows.map(row).collect::<Json>()})
        }
        Surface::Graph(graph, tokens, marks) if backdrop.can_lay_out(graph) => {
            let mark =
                |mark: Option<&String>| mark.map(|mark| json!({"name": mark, "colour": backdrop.colour_of(mark)}));
            let places = scene::places(&backdrop.vertices, &backdrop.edges, budget)?;
            let vertex = |(&vertex, &(x, y)): (&i64, _)| {
                let has_token = tokens.contains(&vertex);
                json!({
                    "id": vertex.to_string(),
                    "x": x,
                    "y": y,
                    "isThere": graph.has(vertex),
                    "hasToken": has_token,
                    "mark": mark(marks.vertices.get(&vertex)),
                })
            };
            let vertices: Json = places.iter().map(vertex).collect();
            let edge =
                |(from, to): (i64, i64)| json!([from.to_string(), to.to_string(), mark(marks.edges.get(&(from, to)))]);
            let edges: Json = graph.edges().map(edge).collect();
            json!({"kind": "graph", "vertices": vertices, "edges": edges})
        }
        Surface::Graph(..) | Surface::Blank => json!({"kind": "blank"}),
    })
}
