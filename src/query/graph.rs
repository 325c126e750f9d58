//! `graph`: the positions near one, found breadth first, and the moves between them.

use std::collections::BTreeMap;

use super::answer::Standing;
use super::partizan::verdict;
use super::position::{legal_position, name_of};
use super::{Answer, Arrow, ArrowKind, Format, GraphNode, PositionGraph, Settings, show};
use crate::analysis::endings::is_over;
use crate::analysis::picture::Storyboard;
use crate::analysis::{Analyst, strategy};
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Move, Visit, moves};
use crate::solver::appraise;
use crate::theory::Outcome;
use crate::theory::partizan::Side;

/// The largest graph that a format takes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct SizeLimit {
    positions: usize,
    moves: usize,
}

/// The limit for a picture, and the limit for text that another program is to draw.
const DRAWN: SizeLimit = SizeLimit { positions: 100, moves: 400 };
const WRITTEN: SizeLimit = SizeLimit { positions: 2_000, moves: 50_000 };

/// The error for a graph that outgrew the `limit` among the moves from positions at this `depth`.
fn too_large(limit: SizeLimit, depth: u64) -> Diagnostic {
    let SizeLimit { positions, moves } = limit;
    let mut error =
        Diagnostic::limit(format!("limit reached: the graph has more than {positions} positions or {moves} moves"));
    if limit == DRAWN {
        error = error.note(format!("DOT output takes up to {} positions", WRITTEN.positions));
    }
    match depth {
        0 => error.help("even the first moves are too many: ask about a smaller position, or use `moves`"),
        _ => error.help(format!("`--depth {depth}`, or `set depth {depth}` at the prompt, draws the part that fits")),
    }
}

/// What the breadth-first search has found.
struct Neighbourhood {
    /// Each position, with its distance from the root.
    positions: Vec<(Position, u64)>,
    /// For each position but the root, the move that first reached it and the index of its source.
    first_moves: Vec<(usize, Move)>,
    /// How many of the positions have had their moves followed. The rest lie at the depth limit.
    expanded: usize,
    /// The moves, in the order of their sources.
    arrows: Vec<Arrow>,
}

/// Whether the `mover` has a move that is drawn. A claim that ends the whole game is not.
fn has_moves(analyst: &mut Analyst, position: &Position, mover: Option<Side>) -> Result<bool> {
    let position = mover.map_or_else(|| Ok(position.clone()), |mover| position.with_turn(mover))?;
    Ok(!is_over(&mut analyst.solver, &position)?)
}

fn explore(analyst: &mut Analyst, root: Position, most_depth: Option<u64>, limit: SizeLimit) -> Result<Neighbourhood> {
    let movers = if root.is_partizan() { &Side::BOTH.map(Some)[..] } else { &[None] };
    let mut indexes = BTreeMap::from([(root.packed(analyst.budget())?, 0)]);
    let mut positions = vec![(root, 0)];
    let mut arrows = Vec::new();
    let mut first_moves = Vec::new();
    let mut from = 0;
    while let Some((position, depth)) = positions.get(from).cloned() {
        if most_depth.is_some_and(|most| depth >= most) {
            break;
        }
        for &mover in movers {
            if !has_moves(analyst, &position, mover)? {
                continue;
            }
            moves::each_of(analyst, &position, mover, Labels::With, &mut |analyst, played| {
                let target = played.after(&position);
                let to = *indexes.entry(target.packed(analyst.budget())?).or_insert_with(|| {
                    positions.push((target, depth + 1));
                    first_moves.push((from, played.clone()));
                    positions.len() - 1
                });
                arrows.push(Arrow { from, to, label: played.label, kind: ArrowKind::Plain, mover });
                if positions.len() > limit.positions || arrows.len() > limit.moves {
                    return Err(too_large(limit, depth));
                }
                Ok(Visit::Next)
            })?;
        }
        from += 1;
    }
    Ok(Neighbourhood { positions, first_moves, expanded: from, arrows })
}

/// Marks each arrow to a lost position as winning if `strategy` would recommend it, and otherwise as idle.
fn mark_wins(analyst: &mut Analyst, vertices: &[GraphNode], arrows: &mut [Arrow], limit: SizeLimit) -> Result<()> {
    for outgoing in arrows.chunk_by_mut(|a, b| (a.from, a.mover) == (b.from, b.mover)) {
        let GraphNode { position, standing, .. } = &vertices[outgoing[0].from];
        let recommended = match (standing, outgoing[0].mover) {
            (Standing::Impartial(appraisal), _) => {
                strategy::recommend(analyst, position, appraisal, limit.moves)?.moves
            }
            (Standing::Partizan(_), mover) => {
                let with_turn = position.with_turn(mover.unwrap_or(Side::Left))?;
                let appraisal = standing.outcome(mover).into();
                let moves = strategy::recommend(analyst, &with_turn, &appraisal, limit.moves)?.moves;
                moves.into_iter().map(|played| played.without_turn(position)).collect()
            }
        };
        let progress: Vec<Position> = recommended.iter().map(|played| played.after(position)).collect();
        for arrow in outgoing {
            let target = &vertices[arrow.to];
            if target.standing.outcome(arrow.mover.map(Side::opponent)) == Outcome::Lose {
                arrow.kind = if progress.contains(&target.position) { ArrowKind::Winning } else { ArrowKind::Idle };
            }
        }
    }
    Ok(())
}

pub(super) fn graph(analyst: &mut Analyst, query: &CheckedQuery, settings: &Settings) -> Result<Answer> {
    let root = legal_position(analyst, query)?;
    let name = name_of(analyst, query, &root)?;
    let limit = if matches!(settings.format(), Format::Svg | Format::Tikz | Format::Latex) { DRAWN } else { WRITTEN };
    let Neighbourhood { positions, first_moves, expanded, mut arrows } = explore(analyst, root, settings.depth, limit)?;
    let is_partizan = positions[0].0.is_partizan();
    let mut vertices = Vec::new();
    for (index, (position, _)) in positions.into_iter().enumerate() {
        vertices.push(GraphNode {
            standing: match is_partizan {
                true => Standing::Partizan(verdict(&mut analyst.solver, &position)?),
                false => Standing::Impartial(appraise(&mut analyst.solver, &position)?),
            },
            is_cut: index >= expanded && !is_over(&mut analyst.solver, &position)?,
            position,
        });
    }
    mark_wins(analyst, &vertices, &mut arrows, limit)?;
    let first_moves = first_moves.iter().map(|(from, played)| (*from, played));
    let storyboard =
        show::storyboard(analyst, settings, &vertices[0].position, first_moves)?.filter(Storyboard::has_picture);
    let can_be_drawn = vertices.len() <= DRAWN.positions && arrows.len() <= DRAWN.moves;
    Ok(Answer::Graph(PositionGraph { can_be_drawn, name, vertices, arrows, storyboard }))
}
