//! Values and outcomes, and the built-ins that ask about a position.

use super::family::Shortcut;
use super::{Engine, Move};
use crate::base::{DefId, Diagnostic, Result};
use crate::lang::builtin::Ask;
use crate::lang::ir::Stage;
use crate::lang::value::{Part, Position, Value};
use crate::solve::{self, Node};
use crate::theory::{GrundyValue, Nimber, Outcome};

/// The answer to a question whose subject has this finite `value`.
#[inline(always)]
fn from_nimber(ask: Ask, value: Nimber) -> i64 {
    match ask {
        Ask::Grundy => value as i64,
        Ask::Wins => (value != 0).into(),
        Ask::Loses => (value == 0).into(),
        Ask::Outcome => GrundyValue::Finite(value).outcome() as i64,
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
    pub fn value(&mut self, position: &Position) -> Result<GrundyValue> {
        self.value_from(position, self.first_stage())
    }

    fn value_from(&mut self, position: &Position, stage: Stage) -> Result<GrundyValue> {
        let resolved = self.resolve(position, stage)?;
        let mut total = GrundyValue::Finite(resolved.heap);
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

    /// One item for each of the `moves` of `position`, made of its label and the whole position that it leaves.
    fn move_list(&self, position: &Position, moves: Vec<Move>, item: fn(Value, Value) -> Value) -> Result<Value> {
        let mut items = Vec::with_capacity(moves.len());
        for found in moves {
            // Each item holds a copy of all the parts that the move leaves alone.
            self.budget.reserve((position.parts().len() + found.left.parts().len()) * size_of::<Part>())?;
            self.budget.tick(position.parts().len())?;
            let target = Value::Position(found.after(position));
            items.push(item(found.label, target));
        }
        Ok(Value::list(items))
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
                let moves = self.moves(position, false)?;
                self.move_list(position, moves, |_, target| target)?
            }
            Ask::Moves | Ask::WinningMoves => {
                let moves =
                    if ask == Ask::Moves { self.moves(position, true)? } else { self.all_winning_moves(position)? };
                self.move_list(position, moves, |label, target| Value::tuple(vec![label, target]))?
            }
            Ask::Over | Ask::Fault => Value::bool(self.is_over(position)?),
            Ask::Outcome | Ask::Wins | Ask::Loses => Value::Int(from_outcome(ask, self.outcome(position)?)),
            Ask::Finite => Value::bool(self.value(position)?.finite().is_some()),
            Ask::Grundy => match self.value(position)? {
                GrundyValue::Finite(value) => Value::Int(value as i64),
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
    pub(super) fn answer_ints(&mut self, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
        if let Some(Some(Shortcut { has_fixed: false, family, .. })) = self.families.shortcuts.get(game.index())
            && let Some(value) = self.family(*family).shape.known(args)
        {
            return Ok(from_nimber(ask, value));
        }
        self.answer_ints_by_table(ask, game, args)
    }

    /// The first `answers` along a line of arguments, as far as a sweep has them. Returns how many those are.
    #[cfg(jit)]
    pub(super) fn answers_along(
        &self,
        ask: Ask,
        game: DefId,
        (start, step): (&[i64], &[i64]),
        answers: &mut [i64],
    ) -> usize {
        use super::shapes::Shape;

        #[inline(always)]
        fn fill(
            answers: &mut [i64],
            [mut at, step]: [[i64; 2]; 2],
            known: impl Fn([usize; 2]) -> Option<i64>,
        ) -> usize {
            for (count, slot) in answers.iter_mut().enumerate() {
                let Some(answer) = (at[0] | at[1] >= 0).then(|| known([at[0] as usize, at[1] as usize])).flatten()
                else {
                    return count;
                };
                (*slot, at) = (answer, [at[0].wrapping_add(step[0]), at[1].wrapping_add(step[1])]);
            }
            answers.len()
        }

        let Some(Some(Shortcut { fixed, family, .. })) = self.families.shortcuts.get(game.index()) else { return 0 };
        let (family, mut line, mut count) = (self.family(*family), [[0; 2]; 2], 0);
        for ((&start, &step), &fixed) in start.iter().zip(step).zip(fixed) {
            match fixed {
                Some(value) if (value, 0) == (start, step) => {}
                None if count < 2 => (line[0][count], line[1][count], count) = (start, step, count + 1),
                _ => return 0,
            }
        }
        match (&family.shape, &family.outcomes.swept) {
            (Shape::Stencil(sweep), _) if line[1] == [0, 1] && line[0][0] | line[0][1] >= 0 => {
                let (by_value, mut count): ([i64; 8], _) =
                    (std::array::from_fn(|value| from_nimber(ask, value as Nimber)), 0);
                while let Some(values) =
                    sweep.row_from(line[0][0] as usize, line[0][1] as usize + count).filter(|_| count < answers.len())
                {
                    answers[count..]
                        .iter_mut()
                        .zip(values)
                        .for_each(|(answer, &value)| *answer = by_value[usize::from(value & 7)]);
                    count = answers.len().min(count + values.len());
                }
                count
            }
            (Shape::Stencil(sweep), _) => {
                fill(answers, line, |[row, column]| Some(from_nimber(ask, sweep.known(row, column)?)))
            }
            (Shape::Heap(heaps), _) => {
                fill(answers, line, |[heap, _]| Some(from_nimber(ask, heaps.sweep.known(heap)?)))
            }
            (_, Some(swept)) if matches!(ask, Ask::Outcome | Ask::Wins | Ask::Loses) => {
                fill(answers, line, |[at, _]| {
                    Some(from_outcome(ask, swept.outcome(solve::Key::of_natural(at as i64))?))
                })
            }
            _ => 0,
        }
    }

    #[inline(never)]
    fn answer_ints_by_table(&mut self, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
        if let Some(Some(Shortcut { fixed, family, .. })) = self.families.shortcuts.get(game.index()) {
            let (mut state, mut count, mut is_same) = ([0; 8], 0, args.len() <= 8);
            for index in 0..args.len().min(8) {
                match fixed[index] {
                    Some(value) => is_same &= value == args[index],
                    None => (state[count], count) = (args[index], count + 1),
                }
            }
            let (family, table) = (*family, self.store.table(*family));
            if is_same && let Some(key) = table.layout.key_of_ints(&state[..count]) {
                if matches!(ask, Ask::Outcome | Ask::Wins | Ask::Loses) {
                    return self.outcome_of_node(Node { key, family }).map(|outcome| from_outcome(ask, outcome));
                }
                if let GrundyValue::Finite(value) = solve::solve(self, Node { key, family })? {
                    return Ok(from_nimber(ask, value));
                }
            }
        }
        self.answer_ints_slowly(ask, game, args)
    }

    #[inline(never)]
    fn answer_ints_slowly(&mut self, ask: Ask, id: DefId, args: &[i64]) -> Result<i64> {
        let part = Part::new(self.program.signature(id), args.iter().copied().map(Value::Int))?;
        let answer = self.answer(ask, &part.clone().into())?.int();
        // A state that has a direct key is not negative, so with no `require` on it and no hint it needs no test at all.
        let is_simple = |game: &&std::sync::Arc<crate::lang::ir::Game>| {
            game.requires_nothing_of_state() && (game.hints.is_empty() || !self.uses_hints())
        };
        if let Some(game) = self.program.game(id).filter(is_simple).filter(|_| !self.methods.plain).cloned() {
            let fixed = std::array::from_fn(|index| args.get(index).copied().filter(|_| game.fixed[index]));
            let family = self.family_of(&game, &part.args)?;
            self.families.shortcuts.resize_with(self.program.len(), || None);
            self.families.shortcuts[id.index()] =
                Some(Shortcut { fixed, has_fixed: game.fixed.contains(&true), family });
        }
        Ok(answer)
    }
}
