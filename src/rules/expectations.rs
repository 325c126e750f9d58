//! Guesses what the states of an instance will be like, so that they can be held in few bits. A wrong guess costs only
//! time.

use std::collections::BTreeSet;

use super::evaluator::Evaluator;
use super::moves;
use crate::base::Result;
use crate::graph::squeeze::Alphabet;
use crate::lang::ir::simplify::Oracle;
use crate::lang::ir::{Expr, Head, JointGame, Labels, Program};
use crate::lang::value::{Part, Type, Value};

/// A string with a character that is missed is only slower, so no more than this many items of a value are looked at.
const MOST_ITEMS: usize = 256;
/// Nor are the strings that lie deep in a large type.
const LARGEST_TYPE: usize = 5;
/// The length of the play that is sampled, the most options of each of its positions, and what it may cost.
const SAMPLED_MOVES: usize = 3;
const SAMPLED_OPTIONS: usize = 160;
const SAMPLE_TICKS: u64 = 20_000;

/// The characters of the strings that moves are likely to make, starting from a position with these `values`: those of
/// that position, of the constants that the rules read, and of what the rules write anywhere but in a label.
pub(super) fn alphabet(joint: &JointGame, values: &[Value], program: &Program) -> Alphabet {
    let mut characters = BTreeSet::new();
    let mut add = |value: &Value, ty: &Type| add_characters(value, ty, &mut characters);
    for (value, slot) in values.iter().zip(&joint.slots) {
        add(value, &slot.ty);
    }
    each_operand(joint, program, |expr| {
        if let Head::Literal(value) = &expr.head {
            add(value, &expr.ty);
        }
    });
    Alphabet::new(characters)
}

/// What the play from a position is likely to meet.
#[derive(Default)]
pub(super) struct Sample {
    /// Boards that have the cells on which its pieces will stand.
    pub boards: Vec<Value>,
    /// Whether a scalar of its state is negative.
    pub has_negative: bool,
}

impl Sample {
    /// Looks at the position with these `values` in its slots, at the constants of its rules, and along one short play.
    pub fn of(joint: &JointGame, values: &[Value], evaluator: &mut Evaluator) -> Sample {
        let mut sample = Sample::default();
        let state = || joint.state_of(&joint.slots).map(|slot| &slot.ty);
        let has_boards = state().any(|ty| ty.settled().holds(&Type::board()));
        let has_ints = state().all(Type::is_of_scalars) && state().any(|ty| ty.holds(&Type::Int));
        let (Ok(first), true) = (joint.part(values), !evaluator.tuning.plain && (has_boards || has_ints)) else {
            return sample;
        };
        sample.add(&first, evaluator);
        // A rule that fails or takes long is for the search to meet. A limit comes again at the next poll.
        let _ = evaluator.aside(SAMPLE_TICKS, |evaluator| sample.play(first, evaluator));
        if has_boards {
            each_operand(joint, &evaluator.program.clone(), |expr| {
                if expr.ty.settled() == Type::board() && matches!(expr.head, Head::Call(_)) && expr.args.is_empty() {
                    sample.boards.extend(evaluator.evaluate(expr).filter(is_of_places));
                }
            });
        }
        sample
    }

    fn play(&mut self, mut at: Part, evaluator: &mut Evaluator) -> Result<()> {
        for _ in 0..SAMPLED_MOVES {
            let options = moves::first(evaluator, &at.into(), Labels::Without, SAMPLED_OPTIONS)?;
            let parts = || options.iter().flat_map(|option| option.left.parts());
            parts().for_each(|part| self.add(part, evaluator));
            let Some(last) = parts().last() else { break };
            at = last.clone();
        }
        Ok(())
    }

    fn add(&mut self, part: &Part, evaluator: &Evaluator) {
        let Some(game) = evaluator.program.game(part.game.id) else { return };
        for ((arg, param), &is_fixed) in part.args.iter().zip(&game.params).zip(&game.fixed) {
            if param.ty == Type::board() && (!is_fixed || is_of_places(arg)) && !self.boards.contains(arg) {
                self.boards.push(arg.clone());
            }
            arg.flatten(&param.ty, &mut |leaf| self.has_negative |= !is_fixed && matches!(leaf, Value::Int(..0)));
        }
    }
}

/// Whether a constant `board` is one to play on. One with a negative coordinate is more likely a set of steps.
fn is_of_places(board: &Value) -> bool {
    board.items().all(|cell| matches!(cell.cell(), (0.., 0..)))
}

/// Visits each node of what makes the targets of the moves and the hints, in the functions that those call too.
fn each_operand(joint: &JointGame, program: &Program, mut visit: impl FnMut(&Expr)) {
    let mut waiting: Vec<&Expr> = Vec::new();
    for game in joint.games() {
        waiting.extend(game.flows(None).chain(game.lets.iter().map(|(_, value)| value)));
        waiting.extend(game.hints.iter().map(|hint| &hint.target));
    }
    let mut called = BTreeSet::new();
    while let Some(expr) = waiting.pop() {
        visit(expr);
        if let Head::Call(id) = expr.head
            && called.insert(id)
        {
            waiting.push(&program.function(id).routine.body);
        }
        let is_labelled = matches!(expr.head, Head::Move);
        waiting.extend(&expr.args[usize::from(is_labelled)..]);
    }
}

/// Adds the characters of the first few strings in `value`, of type `ty`.
fn add_characters(value: &Value, ty: &Type, characters: &mut BTreeSet<u8>) {
    if *ty == Type::Str {
        characters.extend(value.text().bytes().take(MOST_ITEMS));
    } else if ty.holds(&Type::Str) && ty.size() <= LARGEST_TYPE {
        for (item, ty) in value.items().zip(ty.children().iter().cycle()).take(MOST_ITEMS) {
            add_characters(&item, ty, characters);
        }
    }
}
