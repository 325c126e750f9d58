//! The winning moves of a misère sum that has a formula. Each is judged beside the gist of the other parts, so a long
//! sum or a huge heap costs little more than a small one.

use crate::base::Result;
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Position, Value};
use crate::rules::moves::{self, Visitor};
use crate::rules::{Move, Visit};
use crate::solver::misere::{self, Formula};
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;
use crate::theory::misere::{Gist, Term};

/// A heap up to this size has all its moves tried.
const LARGEST_LISTED_HEAP: u64 = 10_000;

/// Whether a huge heap has all its moves tried, or only those near the ends of its loops, which show every image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coverage {
    All,
    Representative,
}

/// The ranges of loop counters to visit in the part at `index`, if that is a huge heap with a proved period.
fn windows(solver: &mut Solver, formula: &Formula, index: usize) -> Option<Value> {
    let [(Term::Heap { game, size }, 1)] = formula.parts[index][..] else { return None };
    let clan = formula.clan(solver);
    let (instance, reading) = &clan.heap_games[game];
    let period = clan.family.period(game)?;
    let rounds = period.start + period.length + 2 * reading.rule.from;
    // The part may be of another game, which only its `same as` makes this heap.
    let is_itself = instance.joint.member_of(formula.sum.parts()[index].game.id).is_some();
    (is_itself && size > LARGEST_LISTED_HEAP.max(4 * rounds as u64))
        .then(|| Value::list(reading.stretches.windows(size as i64, rounds, &[]).into_iter().map(Value::from)))
}

/// The heap from which the period holds, if the part at `index` has [`windows`].
fn periodic_from(solver: &mut Solver, formula: &Formula, index: usize) -> Option<usize> {
    let [(Term::Heap { game, .. }, _)] = formula.parts[index][..] else { return None };
    windows(solver, formula, index).and(formula.clan(solver).family.period(game)).map(|period| period.start)
}

/// Whether a [representative](Coverage::Representative) list may leave out winning moves of the legal `position`.
pub(super) fn skips_moves(solver: &mut Solver, position: &Position, listed: &[Move]) -> Result<bool> {
    let Some(formula) = misere::formula(solver, position)? else { return Ok(false) };
    for found in listed {
        let (Some(&index), Some(after)) = (found.within.first(), found.left.parts().first().and_then(Part::misere_of))
        else {
            continue;
        };
        let (Some(start), true) =
            (periodic_from(solver, &formula, index), after.parts().len() > formula.sum.parts().len())
        else {
            continue;
        };
        // A split into two periodic heaps comes again with every period.
        let option = after.parts()[index..index + 2].iter().cloned().collect();
        if solver.heap_sizes(&formula.sum.parts()[index], 0, &option)?.iter().all(|&size| size >= start as i64) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Visits the winning moves of the legal `position`, in written order. It is `None`, with no visit made, if the
/// position has no formula or none is found.
pub(super) fn each_winning(
    solver: &mut Solver,
    position: &Position,
    (labels, coverage): (Labels, Coverage),
    visit: &mut Visitor<Solver>,
) -> Result<Option<Visit>> {
    let Some(formula) = misere::formula(solver, position)? else { return Ok(None) };
    let (sum, clan) = (formula.sum, formula.clan(solver).stamp());
    let rests = formula.rests(solver);
    let windows: Vec<Option<Value>> = (0..sum.parts().len())
        .map(|index| windows(solver, &formula, index).filter(|_| coverage == Coverage::Representative))
        .collect();
    let mut last = None;
    // The latest part, if it has no winning move. Then neither has an equal one.
    let mut fruitless: Option<&Part> = None;
    for (index, (part, rest)) in sum.parts().iter().zip(rests).enumerate() {
        if fruitless.replace(part) == Some(part) {
            continue;
        }
        let mut judge = |solver: &mut Solver, found: Move| {
            let found = Move { part: index, ..found };
            let wins = match solver.loses_beside(&clan, rest, &found.left)? {
                Some(is_lost) => is_lost,
                None => outcomes::outcome(solver, &Part::misere(found.after(sum))?.into())? == Outcome::Lose,
            };
            if !wins {
                return Ok(Visit::Next);
            }
            fruitless = None;
            Ok(*last.insert(visit(solver, found.in_misere(sum)?)?))
        };
        let ended = match (part.star_size(), rest, &windows[index]) {
            (Some(size), Gist::Tame(rest), _) if rest.misere() >= size as u64 => Visit::Next,
            (Some(size), Gist::Tame(rest), _) => {
                judge(solver, Move::from_star(size, size - rest.misere() as i64, labels))?
            }
            (_, _, Some(windows)) => moves::each_within_windows(solver, part, windows, &mut judge)?,
            _ => moves::each(solver, &part.clone().into(), labels, &mut judge)?,
        };
        if ended == Visit::Stop {
            break;
        }
    }
    Ok(last)
}
