//! The moves that reach a lost position.
//!
//! In a sum of nim-value `s`, those are the moves that take a part of value `v` to the value `v xor s`.

use super::huge_heap::{self, huge_heap};
use super::misere_moves::{self, Coverage};
use crate::base::{Metered, Result, limits};
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Position};
use crate::rules::moves::{self, Visitor};
use crate::rules::{Move, Visit};
use crate::solver::{Solver, outcomes};
use crate::theory::{GrundyValue, Nimber, Outcome};

/// Which of the winning moves are listed, and how.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Listing {
    /// Every one, with no label.
    Bare,
    Labelled,
    /// Of a huge heap with a proved period, only those that do not repeat an earlier one by whole periods.
    Representative,
}

/// Every winning move of the legal `position`, whether or not it makes progress.
pub(crate) fn all(solver: &mut Solver, position: &Position) -> Result<Vec<Move>> {
    let moves = first(solver, position, Listing::Labelled, limits::VALUE_ITEMS + 1)?;
    solver.budget().reserve_items(moves.len() as u128, 0)?;
    Ok(moves)
}

/// The first `most` winning moves of the legal `position`.
pub(super) fn first(solver: &mut Solver, position: &Position, listing: Listing, most: usize) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    each(solver, position, listing, &mut |_, found| moves::keep(&mut moves, found, most))?;
    Ok(moves)
}

/// Visits the winning moves of the legal `position`, in written order.
pub(super) fn each(
    solver: &mut Solver,
    position: &Position,
    listing: Listing,
    visit: &mut Visitor<Solver>,
) -> Result<Visit> {
    if outcomes::outcome(solver, position)? != Outcome::Win {
        return Ok(Visit::Next);
    }
    // A single game needs no values, which may not exist where outcomes do.
    if let [part] = position.parts() {
        return each_move_to(solver, part, 0, listing, visit);
    }
    let values: Vec<GrundyValue> =
        position.parts().iter().map(|part| solver.value(&part.clone().into())).collect::<Result<_>>()?;
    let total = values.iter().filter_map(GrundyValue::finite).fold(0, |total, value| total ^ value);
    // A won sum has one infinite part at most, and only a move in that one can make the sum finite.
    let infinite = values.iter().position(|value| value.finite().is_none());
    for (index, part) in position.parts().iter().enumerate() {
        if infinite.is_some_and(|only| only != index) {
            continue;
        }
        let wanted = total ^ values[index].finite().unwrap_or(0);
        let mut in_sum = |solver: &mut Solver, found: Move| visit(solver, Move { part: index, ..found });
        if each_move_to(solver, part, wanted, listing, &mut in_sum)? == Visit::Stop {
            return Ok(Visit::Stop);
        }
    }
    Ok(Visit::Next)
}

/// Visits the moves of `part` whose targets have the value `wanted`.
fn each_move_to(
    solver: &mut Solver,
    part: &Part,
    wanted: Nimber,
    listing: Listing,
    visit: &mut Visitor<Solver>,
) -> Result<Visit> {
    let labels = if listing == Listing::Bare { Labels::Without } else { Labels::With };
    if let Some(size) = part.star_size() {
        if wanted >= size as Nimber {
            return Ok(Visit::Next);
        }
        return visit(solver, Move::from_star(size, size - wanted as i64, labels));
    }
    if wanted == 0 && part.misere_of().is_some() {
        let coverage = if listing == Listing::Representative { Coverage::Representative } else { Coverage::All };
        if let Some(last) = misere_moves::each_winning(solver, &part.clone().into(), (labels, coverage), visit)? {
            return Ok(last);
        }
    }
    if listing == Listing::Representative
        && let Some(heap) = huge_heap(solver, part)?
    {
        return huge_heap::each_move_to(solver, part, &heap, wanted, visit);
    }
    moves::each(solver, &part.clone().into(), labels, &mut |solver, found| {
        if has_value(solver, &found.left, wanted)? { visit(solver, found) } else { Ok(Visit::Next) }
    })
}

fn has_value(solver: &mut Solver, position: &Position, wanted: Nimber) -> Result<bool> {
    if wanted == 0 {
        return Ok(outcomes::outcome(solver, position)? == Outcome::Lose);
    }
    Ok(solver.value(position)?.finite() == Some(wanted))
}
