//! Values and outcomes, and the built-ins that ask about a position.

use super::family::Shortcut;
use super::{Engine, Move};
use crate::builtin::Ask;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Stage;
use crate::solve::{self, Node};
use crate::theory::{GameValue, Nimber, Outcome};
use crate::value::{GameId, Part, Position, Value};

/// The answer to a question whose subject has this finite `value`.
#[inline(always)]
fn from_nimber(ask: Ask, value: Nimber) -> i64 {
    match ask {
        Ask::Grundy => value as i64,
        Ask::Wins => (value != 0).into(),
        Ask::Loses => (value == 0).into(),
        Ask::Outcome => GameValue::Finite(value).outcome() as i64,
        _ => 1,
    }
}

fn from_outcome(ask: Ask, outcome: Outcome) -> i64 {
    match ask {
        Ask::Wins => (outcome == Outcome::Win).into(),
        Ask::Loses => (outcome == Outcome::Lose).into(),
        _ => outcome as i64,
    }
}

impl Engine {
    /// The value of a legal position.
    pub fn value(&mut self, position: &Position) -> Result<GameValue> {
        self.value_from(position, self.first_stage())
    }

    fn value_from(&mut self, position: &Position, stage: Stage) -> Result<GameValue> {
        let resolved = self.resolve(position, stage)?;
        let mut total = GameValue::Finite(resolved.heap);
        for node in resolved.nodes {
            self.try_pruned_value(node)?;
            total = total.plus(&solve::solve(self, node)?);
        }
        // A `worth` promises a finite value, and here it has run into a cycle.
        if resolved.is_trusted && total.finite().is_none() {
            self.value_from(position, Stage::SameAs)
        } else {
            Ok(total)
        }
    }

    fn labelled(position: &Position, moves: Vec<Move>) -> Value {
        Value::list(
            moves
                .into_iter()
                .map(|found| Value::tuple(vec![found.label.clone(), Value::Position(found.after(position))])),
        )
    }

    pub(super) fn answer(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        if ask == Ask::Fault {
            let fault =
                self.first_fault(position)?.map(|(part, fault)| format!("{} is illegal: {fault}", part.brief()));
            return Ok(Value::str(fault.unwrap_or_default()));
        }
        self.require_legal(position)?;
        Ok(match ask {
            Ask::Options => {
                Value::list(self.moves(position, false)?.iter().map(|found| Value::Position(found.after(position))))
            }
            Ask::Moves => Engine::labelled(position, self.moves(position, true)?),
            Ask::WinningMoves => Engine::labelled(position, self.all_winning_moves(position)?),
            Ask::Over | Ask::Fault => Value::bool(self.is_over(position)?),
            Ask::Outcome | Ask::Wins | Ask::Loses => Value::Int(from_outcome(ask, self.outcome(position)?)),
            Ask::Finite => Value::bool(self.value(position)?.finite().is_some()),
            Ask::Grundy => match self.value(position)? {
                GameValue::Finite(value) => Value::Int(value as i64),
                infinite => {
                    return Err(Diagnostic::runtime(format!(
                        "{} has no finite value: it is {infinite}",
                        position.brief()
                    ))
                    .help("ask `outcome(p)` for who wins, or test `finite(p)` first"));
                }
            },
            Ask::Remoteness if self.outcome(position)? == Outcome::Draw => {
                return Err(Diagnostic::runtime(format!("{} is a draw, so it has no remoteness", position.brief()))
                    .help("test `outcome(p) != Draw` first"));
            }
            Ask::Remoteness => Value::Int(self.remoteness(position)? as i64),
            Ask::Solvable => Value::bool(self.solution(position)?.is_some()),
            Ask::Distance => match self.solution(position)? {
                Some(moves) => Value::Int(moves.len() as i64),
                None => {
                    return Err(Diagnostic::runtime(format!(
                        "{} has no solution, so it has no distance",
                        position.brief()
                    ))
                    .help("test `solvable(p)` first"));
                }
            },
        })
    }

    /// As [`Engine::answer`], but with no position built if the last such question was in the same family.
    #[inline(always)]
    pub(super) fn answer_ints(&mut self, ask: Ask, game: GameId, args: &[i64]) -> Result<i64> {
        if let Some(Some(Shortcut { has_fixed: false, family, .. })) = self.families.shortcuts.get(game as usize)
            && let Some(value) = self.family(*family).shape.known(args)
        {
            return Ok(from_nimber(ask, value));
        }
        self.answer_ints_by_table(ask, game, args)
    }

    #[inline(never)]
    fn answer_ints_by_table(&mut self, ask: Ask, game: GameId, args: &[i64]) -> Result<i64> {
        if let Some(Some(Shortcut { fixed, family, .. })) = self.families.shortcuts.get(game as usize) {
            let (mut state, mut count, mut is_same) = ([0; 8], 0, args.len() <= 8);
            for (&arg, fixed) in args.iter().zip(fixed).take(8) {
                match fixed {
                    Some(value) => is_same &= *value == arg,
                    None => (state[count], count) = (arg, count + 1),
                }
            }
            let (family, table) = (*family, self.store.table(*family));
            if is_same && let Some(key) = table.layout.key_of_ints(&state[..count]) {
                if matches!(ask, Ask::Outcome | Ask::Wins | Ask::Loses) {
                    return self.outcome_of_node(Node { key, family }).map(|outcome| from_outcome(ask, outcome));
                }
                if let GameValue::Finite(value) = solve::solve(self, Node { key, family })? {
                    return Ok(from_nimber(ask, value));
                }
            }
        }
        self.answer_ints_slowly(ask, game, args)
    }

    #[inline(never)]
    fn answer_ints_slowly(&mut self, ask: Ask, id: GameId, args: &[i64]) -> Result<i64> {
        let part = Part::new(self.program.signature(id), args.iter().copied().map(Value::Int))?;
        let answer = self.answer(ask, &part.clone().into())?.int();
        // A state that has a direct key is not negative, so with no `require` on it and no hint it needs no test at all.
        let is_simple = |game: &&std::sync::Arc<crate::ir::Game>| {
            game.requires_nothing_of_state() && (game.hints.is_empty() || !self.uses_hints())
        };
        if let Some(game) = self.program.game(id).filter(is_simple).filter(|_| !self.methods.plain).cloned() {
            let fixed = args.iter().zip(&game.fixed).map(|(&arg, is_fixed)| is_fixed.then_some(arg)).collect();
            let family = self.family_of(&game, &part.args);
            self.families.shortcuts.resize_with(self.program.len(), || None);
            self.families.shortcuts[id as usize] =
                Some(Shortcut { fixed, has_fixed: game.fixed.contains(&true), family });
        }
        Ok(answer)
    }
}
