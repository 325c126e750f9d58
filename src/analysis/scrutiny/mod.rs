//! After a command, looks for two mistakes in a user's rules that change an answer and raise no error: a hint that is
//! false, and a `win if` that is meant as misère play in a sum.
//!
//! Both are looked for among the smallest positions below those that the command has asked about, by the plain method
//! and with tables of its own. So this changes no answer, and finding nothing proves nothing.

mod false_hints;
mod ladder;
mod misere_sums;

use std::collections::{BTreeSet, HashMap};

use super::Analyst;
use crate::base::{Budget, DefId, Diagnostic, Metered, Result, Tuning};
use crate::lang::builtin::{Op, PositionOp};
use crate::lang::ir::{Expr, Head, Program};
use crate::lang::value::{Part, Position};
use crate::rules::Evaluates;
use crate::solver::Solver;
use crate::theory::Outcome;

/// The first question about a game earns so much work however quick it is, the second half of that, and so on.
const FIRST_ALLOWANCE: u64 = 100_000;
/// Beyond that, so many ticks of the command earn one. A tick of the plain method takes up to twenty times as long as
/// one of machine code, so this keeps within a fiftieth of the time.
const TICKS_PER_EARNED_TICK: u64 = 1_000;
/// Less than this would not reach the first hint.
const LEAST_ALLOWANCE: u64 = 4_000;
/// The most positions that are looked below.
const MOST_ROOTS: usize = 4;

/// What play from a game can meet, by the text of the rules.
#[derive(Clone, Copy, Default)]
struct Features {
    has_hint: bool,
    has_win: bool,
    has_sum: bool,
}

#[derive(Default)]
struct GameRecord {
    features: Features,
    /// How many commands have been about it.
    commands: u64,
}

#[derive(Default)]
pub(crate) struct Scrutiny {
    games: HashMap<DefId, GameRecord>,
}

impl Features {
    /// Those of `game`, and of all that it names. Only the clauses of games that are `suspect` count.
    fn of(game: DefId, program: &Program, is_suspect: &dyn Fn(DefId) -> bool) -> Features {
        let mut features = Features::default();
        let mut met = BTreeSet::from([game]);
        let mut waiting = vec![game];
        while let Some(id) = waiting.pop() {
            let exprs: Vec<&Expr> = match program.game(id) {
                Some(game) => {
                    features.has_hint |= !game.hints.is_empty() && is_suspect(id);
                    features.has_win |=
                        game.endings.iter().any(|ending| ending.outcome == Outcome::Win) && is_suspect(id);
                    game.exprs().collect()
                }
                None => program.routine(id).map(|routine| &routine.body).into_iter().collect(),
            };
            for expr in exprs {
                expr.walk(&mut |node| match node.head {
                    Head::Part(ref game) if met.insert(game.id) => waiting.push(game.id),
                    Head::Call(function) if met.insert(function) => waiting.push(function),
                    Head::Op(Op::Position(op)) => {
                        features.has_sum |= !matches!(op, PositionOp::Parts | PositionOp::Negate)
                    }
                    _ => {}
                });
            }
        }
        features
    }
}

/// Adds the parts of `position` that are games, also those inside a `misere` or a count.
fn add_games(position: &Position, games: &mut Vec<Part>) {
    for part in position.parts() {
        match part.inner() {
            Some(inner) => add_games(inner, games),
            None if part.star_size().is_none() && part.form().is_none() => games.push(part.clone()),
            None => {}
        }
    }
}

impl Scrutiny {
    /// The warnings about the games that the command has asked about, as far as those are `suspect`.
    pub fn after_command(&mut self, analyst: &mut Analyst, is_suspect: &dyn Fn(DefId) -> bool) -> Vec<Diagnostic> {
        let rules = &mut analyst.solver.rules;
        let asked = std::mem::take(&mut rules.asked);
        let mut sums: Vec<Position> = asked.positions().cloned().collect();
        sums.extend(
            asked
                .latest_root
                .and_then(|root| rules.part(root).and_then(|part| part.as_written()).ok())
                .map(Position::from),
        );
        let mut parts = Vec::new();
        sums.iter().for_each(|sum| add_games(sum, &mut parts));

        let evaluator = analyst.evaluator();
        let is_sum = sums.iter().any(|sum| !sum.parts().is_empty() && !sum.is_single());
        let mut with_hints = Vec::new();
        let mut with_wins = Vec::new();
        for part in &parts {
            let new =
                || GameRecord { features: Features::of(part.game.id, &evaluator.program, is_suspect), commands: 0 };
            let features = self.games.entry(part.game.id).or_insert_with(new).features;
            if features.has_hint && evaluator.tuning.uses_hints() {
                with_hints.push(part);
            }
            if features.has_win && (is_sum || features.has_sum) {
                with_wins.push(part);
            }
        }

        let games: BTreeSet<DefId> = with_hints.iter().chain(&with_wins).map(|part| part.game.id).collect();
        let mut allowance = 0;
        for game in games {
            let record = self.games.entry(game).or_default();
            record.commands += 1;
            allowance =
                allowance.max(FIRST_ALLOWANCE / record.commands + evaluator.budget.ticks() / TICKS_PER_EARNED_TICK);
        }
        if allowance < LEAST_ALLOWANCE {
            return vec![];
        }

        let budget = Budget::for_short_turns(&evaluator.budget.limits);
        let mut plain = Solver::new(evaluator.sibling(budget, Tuning { plain: true, ..evaluator.tuning }));
        let share = if with_hints.is_empty() || with_wins.is_empty() { allowance } else { allowance / 2 };
        let of_hints = search(&mut plain, &with_hints, share, false_hints::below);
        let mut sum_search = misere_sums::SumSearch::new(sums);
        let of_wins = search(&mut plain, &with_wins, share, |solver, root| sum_search.below(solver, root));
        of_hints.into_iter().chain(of_wins).collect()
    }
}

/// The first warning that `look` finds below ever larger positions on the way to the `parts`, within so many `ticks`.
fn search(
    solver: &mut Solver,
    parts: &[&Part],
    ticks: u64,
    mut look: impl FnMut(&mut Solver, &Part) -> Result<Option<Diagnostic>>,
) -> Option<Diagnostic> {
    // One part of each game comes before a second of any.
    let mut games = BTreeSet::new();
    let (first, later): (Vec<&Part>, Vec<&Part>) = parts.iter().partition(|part| games.insert(part.game.id));
    let mut roots: Vec<&Part> = Vec::new();
    for part in first.into_iter().chain(later) {
        if roots.len() < MOST_ROOTS && !roots.contains(&part) {
            roots.push(part);
        }
    }

    let end = solver.budget().ticks() + ticks;
    for (index, root) in roots.iter().enumerate() {
        // Each root gets half of what is left, and the last all of it.
        let left = end.saturating_sub(solver.budget().ticks());
        let share = if index + 1 < roots.len() { left / 2 } else { left };
        let climb = |solver: &mut Solver| {
            for rung in ladder::up_to(solver, root, share / 3)? {
                if let Some(warning) = look(solver, &rung)? {
                    return Ok(Some(warning));
                }
            }
            Ok(None)
        };
        // An error here is in a position that the command did not need.
        if let Ok(Some(Some(warning))) = solver.optional(share, climb) {
            return Some(warning);
        }
    }
    None
}
