//! The warning for a sum of games that say `win if` where no move is left.
//!
//! That clause makes one game its own misère form. In a sum it is one more move in each part, where misère play has
//! only one at the very end.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{DefId, Diagnostic, Result, Span};
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Position};
use crate::rules::{Evaluates, moves};
use crate::solver::Solver;
use crate::theory::Outcome;

pub(super) struct SumSearch {
    /// The sums that were asked about, and those that moves have led to.
    sums: Vec<Position>,
    seen: BTreeSet<Part>,
    /// For each game that has one: a position with no move but a claim, and the `win if` that gives it that.
    dead_ends: BTreeMap<DefId, (Part, Span)>,
}

/// Adds the game of each part of a sum in normal play, and twice that of one with a count.
fn add_terms(sum: &Position, games: &mut Vec<DefId>) {
    for part in sum.parts() {
        match part.copies_of() {
            Some((_, term)) => games.extend(term.parts().iter().flat_map(|part| [part.game.id; 2])),
            None => games.push(part.game.id),
        }
    }
}

impl SumSearch {
    pub fn new(sums: Vec<Position>) -> SumSearch {
        SumSearch { sums, seen: BTreeSet::new(), dead_ends: BTreeMap::new() }
    }

    /// Looks at all that play from `root` reaches, and gives the warning if there is ground for it by now.
    pub fn below(&mut self, solver: &mut Solver, root: &Part) -> Result<Option<Diagnostic>> {
        let evaluator = solver.evaluator();
        let mut waiting = vec![root.clone()];
        while let Some(part) = waiting.pop() {
            let Some(game) = evaluator.program.game(part.game.id).cloned() else { continue };
            if !self.seen.insert(part.clone()) {
                continue;
            }
            // The moves may fail where an ending keeps them from being tried, which shows nothing.
            if let Some(end) = moves::ending(evaluator, &part, None)?.filter(|end| end.outcome == Outcome::Win)
                && game.endings[end.index].winner.is_none()
                && let Ok(false) = moves::has_written_move(evaluator, &part)
            {
                let span = game.endings[end.index].condition.span.clone();
                self.dead_ends.entry(part.game.id).or_insert((part.clone(), span));
            }
            for found in moves::all(evaluator, &part.into(), Labels::Without)? {
                waiting.extend_from_slice(found.left.parts());
                if !found.left.is_single() {
                    self.sums.push(found.left);
                }
            }
        }
        Ok(self.sums.iter().find_map(|sum| self.warning(sum)))
    }

    fn warning(&self, sum: &Position) -> Option<Diagnostic> {
        let mut games = Vec::new();
        add_terms(sum, &mut games);
        let mut dead_ends = games.iter().filter_map(|game| self.dead_ends.get(game));
        let ((dead_end, span), _second) = dead_ends.next().zip(dead_ends.next())?;
        let message = "a sum of games that say `win if` where no move is left is not their misère sum";
        let (sum, dead_end) = (sum.brief(), dead_end.brief());
        let note = format!("in {sum}, a part that ends as {dead_end} has one more move: to claim the win");
        let help = "if the very last move is to lose, remove this `win if`, and ask about `misere(…)` of the whole";
        Some(Diagnostic::warning(message).at(span).note(note).help(help))
    }
}
