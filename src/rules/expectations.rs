//! Guesses the characters of the strings in a game's states and the cells of its boards, so that a key needs few bits.

use std::collections::BTreeSet;

use super::evaluator::Evaluator;
use crate::graph::squeeze::Alphabet;
use crate::lang::ir::simplify::Oracle;
use crate::lang::ir::{Expr, Head, JointGame, Program};
use crate::lang::value::{Type, Value};

/// A string with a character that is missed is only slower, so no more than this many items of a value are looked at.
const MOST_ITEMS: usize = 256;
/// Nor are the strings that lie deep in a large type.
const LARGEST_TYPE: usize = 5;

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

/// The boards that the pieces of a game are likely to move on: its fixed arguments among these `values`, and the
/// constants that its rules read.
pub(super) fn known_boards(joint: &JointGame, values: &[Value], evaluator: &mut Evaluator) -> Vec<Value> {
    let is_board = |ty: &Type| ty.settled() == Type::board();
    let fixed = joint.fixed_of(values).zip(joint.fixed_of(&joint.slots)).filter(|(_, slot)| is_board(&slot.ty));
    let mut boards: Vec<Value> = fixed.map(|(board, _)| board.clone()).collect();
    each_operand(joint, &evaluator.program.clone(), |expr| {
        if is_board(&expr.ty) && matches!(expr.head, Head::Call(_)) && expr.args.is_empty() && !evaluator.tuning.plain {
            // One with a negative coordinate is most likely a set of steps.
            let is_of_places = |board: &Value| board.items().all(|cell| matches!(cell.cell(), (0.., 0..)));
            boards.extend(evaluator.evaluate(expr).filter(is_of_places));
        }
    });
    boards
}

/// Visits each node of what makes the targets of the moves and the hints, in the functions that those call too.
fn each_operand(joint: &JointGame, program: &Program, mut visit: impl FnMut(&Expr)) {
    let mut waiting: Vec<&Expr> = Vec::new();
    for game in joint.games() {
        waiting.extend(game.moves.iter().chain(game.lets.iter().map(|(_, value)| value)));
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
