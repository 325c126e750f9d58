//! `graph`: the positions near one, and the moves between them.

use std::collections::BTreeMap;

use super::position::named;
use super::{Answer, Arrow, ArrowKind, Format, PositionGraph, Settings, Vertex};
use crate::analysis::endings::is_over;
use crate::analysis::{Analyst, strategy};
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Visit, moves};
use crate::solver::outcomes;
use crate::theory::Outcome;

/// The most positions and moves that are drawn, and that are written out for another program to draw.
const DRAWN: (usize, usize) = (100, 400);
const WRITTEN: (usize, usize) = (2_000, 50_000);

fn too_large((positions, moves): (usize, usize), depth: usize, is_drawn: bool) -> Diagnostic {
    let error =
        Diagnostic::limit(format!("limit reached: the graph has more than {positions} positions or {moves} moves"));
    let error = if is_drawn { error.note(format!("DOT output takes up to {} positions", WRITTEN.0)) } else { error };
    match depth {
        0 => error.help("even the first moves are too many: ask about a smaller position, or use `moves`"),
        _ => error.help(format!("`--depth {depth}`, or `set depth {depth}` at the prompt, draws the part that fits")),
    }
}

pub(super) fn graph(analyst: &mut Analyst, query: &CheckedQuery, settings: &Settings) -> Result<Answer> {
    let (name, root) = named(analyst, query)?;
    let is_drawn = settings.format() == Format::Svg;
    let most = if is_drawn { DRAWN } else { WRITTEN };
    let mut found: Vec<(Position, usize)> = vec![(root.clone(), 0)];
    let (mut numbers, mut arrows) = (BTreeMap::from([(root.packed(analyst.budget())?, 0)]), Vec::new());
    let mut from = 0;
    while let Some((position, depth)) =
        found.get(from).filter(|(_, depth)| settings.depth.is_none_or(|most| *depth < most)).cloned()
    {
        if !is_over(&mut analyst.solver, &position)? {
            moves::each(analyst, &position, Labels::With, &mut |analyst, played| {
                let target = played.after(&position);
                let to = *numbers.entry(target.packed(analyst.budget())?).or_insert_with(|| {
                    found.push((target, depth + 1));
                    found.len() - 1
                });
                arrows.push(Arrow { from, to, label: played.label, kind: ArrowKind::Plain });
                if found.len() > most.0 || arrows.len() > most.1 {
                    Err(too_large(most, depth, is_drawn))
                } else {
                    Ok(Visit::Next)
                }
            })?;
        }
        from += 1;
    }
    let mut vertices = Vec::new();
    for (index, (position, _)) in found.into_iter().enumerate() {
        vertices.push(Vertex {
            appraisal: outcomes::appraise(&mut analyst.solver, &position)?,
            is_cut: index >= from && !is_over(&mut analyst.solver, &position)?,
            position,
        });
    }
    for own in arrows.chunk_by_mut(|a, b| a.from == b.from) {
        let position = &vertices[own[0].from].position;
        let progress: Vec<Position> =
            strategy::recommend(analyst, position, most.1)?.moves.iter().map(|played| played.after(position)).collect();
        for arrow in own.iter_mut().filter(|arrow| vertices[arrow.to].appraisal.outcome == Outcome::Lose) {
            arrow.kind =
                if progress.contains(&vertices[arrow.to].position) { ArrowKind::Winning } else { ArrowKind::Idle };
        }
    }
    Ok(Answer::Graph(PositionGraph { name, vertices, arrows }))
}
