//! Ever larger positions that lead up to a given one, so that a check of all that lies below each can start small.

use std::collections::BTreeSet;

use crate::base::{Metered, Result};
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Type, Value};
use crate::rules::legality::first_fault;
use crate::rules::{Evaluates, moves};
use crate::solver::Solver;

/// The way down is chosen among so many moves of each position.
const MOVES_TRIED: usize = 24;
/// Among numbers, moves are cheap and may be long, and those that lower the last number come late.
const MOVES_TRIED_AMONG_NUMBERS: usize = 300;
/// The size of a collection takes in so many of its items.
const ITEMS_MEASURED: usize = 64;

/// The next of 1, 2, 3, 5, 8, …. The work below all the earlier rungs is then about that below the last.
fn next_rung(rung: u64) -> u64 {
    rung + rung.div_ceil(2).max(1)
}

/// A rough measure that is likely to fall as play goes on.
fn size(value: &Value, ty: &Type) -> u64 {
    if let Value::Graph(graph) = value {
        return graph.size() as u64;
    }
    if matches!(ty, Type::Int | Type::Nat) {
        return value.int().unsigned_abs();
    }
    // The items of a set are names more often than amounts.
    let amounts = if let Type::Set(_) = ty { &[] } else { ty.children() };
    let items = value.items().zip(amounts.iter().cycle()).take(ITEMS_MEASURED);
    items.map(|(item, ty)| size(&item, ty)).fold(value.len() as u64, u64::saturating_add)
}

/// The size of the greatest argument of `part`, and that of them all.
fn part_size(part: &Part) -> [u64; 2] {
    let sizes = part.args.iter().zip(&part.game.params).map(|(arg, param)| size(arg, &param.ty));
    [sizes.clone().max().unwrap_or(0), sizes.fold(0, u64::saturating_add)]
}

/// Legal positions, smallest first, that end with the legal `root`. They lie on one line of play from it if such a line
/// ends within so many `ticks`, and are otherwise the root with its numbers made small.
pub(super) fn up_to(solver: &mut Solver, root: &Part, ticks: u64) -> Result<Vec<Part>> {
    let mut rungs = match solver.optional(ticks, |solver| line_of_play(solver, root))? {
        Some(line) => {
            let heights = std::iter::successors(Some(1), |&height| Some(next_rung(height)));
            heights.map_while(|height| line.iter().skip(1).nth_back(height as usize).cloned()).collect()
        }
        None => with_small_numbers(solver, root)?,
    };
    rungs.push(root.clone());
    Ok(rungs)
}

/// One line of play from `root` to where nothing new is reached. Each move comes as near as it can to halving the
/// greatest argument, so that the end of the line is small in every direction.
fn line_of_play(solver: &mut Solver, root: &Part) -> Result<Vec<Part>> {
    let mut line = vec![root.clone()];
    let mut seen = BTreeSet::from([root.clone()]);
    loop {
        let at = &line[line.len() - 1];
        let [greatest, total] = part_size(at);
        let miss =
            |[own_greatest, own_total]: [u64; 2]| [own_greatest.abs_diff(greatest / 2), own_total.abs_diff(total / 2)];
        let is_of_numbers = at.game.params.iter().all(|param| param.ty.is_of_scalars());
        let tried = if is_of_numbers { MOVES_TRIED_AMONG_NUMBERS } else { MOVES_TRIED };
        let options = moves::first(solver.evaluator(), &at.clone().into(), Labels::Without, tried)?;
        let targets = options.iter().flat_map(|found| found.left.parts());
        let games =
            targets.filter(|part| solver.rules.evaluator.program.game(part.game.id).is_some() && !seen.contains(part));
        let Some(next) = games.min_by_key(|part| miss(part_size(part))) else { return Ok(line) };
        seen.insert(next.clone());
        line.push(next.clone());
    }
}

/// `value` with no number above `cap`, if it is a number or a list of numbers.
fn capped(value: &Value, ty: &Type, cap: i64) -> Value {
    let is_number = |ty: &Type| matches!(ty, Type::Int | Type::Nat);
    if is_number(ty) {
        return Value::Int(value.int().min(cap));
    }
    if matches!(ty, Type::List(item) if is_number(item)) && value.len() <= ITEMS_MEASURED {
        return Value::ints(value.items().map(|item| item.int().min(cap)));
    }
    value.clone()
}

/// The legal positions that `root` becomes when the numbers of its state are cut down to 1, 2, 3, 5 and so on.
fn with_small_numbers(solver: &mut Solver, root: &Part) -> Result<Vec<Part>> {
    /// The positions below a larger one are more than any allowance reaches.
    const GREATEST_CAP: u64 = 100_000;
    let Some(game) = solver.evaluator().program.game(root.game.id).cloned() else { return Ok(vec![]) };
    let mut rungs = Vec::new();
    let mut cap = 1;
    while cap <= GREATEST_CAP {
        let params = root.args.iter().zip(&root.game.params).zip(&game.fixed);
        let args = params
            .map(|((arg, param), &is_fixed)| if is_fixed { arg.clone() } else { capped(arg, &param.ty, cap as i64) });
        let rung = Part::new(&root.game, args)?;
        if rung == *root {
            break;
        }
        if first_fault(solver.evaluator(), &rung.clone().into())?.is_none() {
            rungs.push(rung);
        }
        cap = next_rung(cap);
    }
    Ok(rungs)
}
