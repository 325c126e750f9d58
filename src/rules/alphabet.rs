//! Guesses the characters of the strings in a game's states, so that a key needs few bits for each.

use std::collections::BTreeSet;

use crate::graph::squeeze::Alphabet;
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
    let mut waiting: Vec<&Expr> = Vec::new();
    for game in joint.games() {
        waiting.extend(game.moves.iter().chain(game.lets.iter().map(|(_, value)| value)));
        waiting.extend(game.hints.iter().map(|hint| &hint.target));
    }
    let mut called = BTreeSet::new();
    while let Some(expr) = waiting.pop() {
        match &expr.head {
            Head::Literal(value) => add(value, &expr.ty),
            &Head::Call(id) if called.insert(id) => waiting.push(&program.function(id).routine.body),
            _ => {}
        }
        let is_labelled = matches!(expr.head, Head::Move);
        waiting.extend(&expr.args[usize::from(is_labelled)..]);
    }
    Alphabet::new(characters)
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
