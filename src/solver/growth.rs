//! Tells a search that runs away from one that is only long: by the parameter that grows along its path.
//!
//! These are guesses. They choose a method and word an error, and no answer rests on them.

use crate::base::{Cause, Diagnostic, Result};
use crate::graph::Component;
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Type, Value};
use crate::rules::legality::first_fault;
use crate::rules::{Evaluator, Rules, moves};

/// A parameter grows once it has this much more than twice the size that it began with.
const LEAST_GROWTH: u64 = 1_000;
/// A number that no bounded game is searched up to.
const FAR: i64 = 1 << 50;
/// How many moves of a far position are looked at, and what that may cost.
const FAR_MOVES: usize = 64;
const FAR_TICKS: u64 = 100_000;
/// So many items of a collection count toward its size.
const MOST_ITEMS: usize = 1_000;

/// A parameter that has grown.
struct Growth {
    /// The position that it has grown in, and its place there.
    part: Part,
    place: usize,
    /// The size of the greatest argument at the start.
    start: u64,
}

/// How large a value is: a number by its distance from 0, and anything else by its length or its greatest item.
fn size(value: &Value, ty: &Type) -> u64 {
    match ty {
        Type::Int | Type::Nat | Type::Hole => value.int().unsigned_abs(),
        Type::Bool | Type::State(_) => 0,
        Type::Str => value.text().len() as u64,
        Type::Graph => value.graph().size() as u64,
        Type::Form => value.form().size() as u64,
        Type::Position => value.position().parts().iter().map(greatest_size).max().unwrap_or(0),
        Type::Tuple(_) | Type::List(_) | Type::Set(_) | Type::Map(_) => {
            let items = value.items().zip(ty.children().iter().cycle()).take(MOST_ITEMS);
            items.map(|(item, ty)| size(&item, ty)).fold(value.len() as u64, u64::max)
        }
    }
}

fn sizes(part: &Part) -> impl Iterator<Item = u64> {
    part.args.iter().zip(&part.game.params).map(|(arg, param)| size(arg, &param.ty))
}

fn greatest_size(part: &Part) -> u64 {
    sizes(part).max().unwrap_or(0)
}

/// The parameter that has grown most on the way from `root` to `last`, if any has grown.
fn growth(root: Component, last: Component, rules: &Rules) -> Option<Growth> {
    let root = rules.part(root).ok()?;
    let mut part = rules.part(last).ok()?;
    while let Some(inner) = part.misere_of() {
        part = inner.parts().iter().max_by_key(|part| greatest_size(part))?.clone();
    }
    let start = greatest_size(&root);
    let at_start: Vec<u64> =
        if root.game.id == part.game.id { sizes(&root).collect() } else { vec![start; part.args.len()] };
    let gains = sizes(&part).zip(at_start).map(|(now, before)| now.saturating_sub(before.saturating_mul(2)));
    let (place, _) = gains.enumerate().filter(|&(_, gain)| gain > LEAST_GROWTH).max_by_key(|&(_, gain)| gain)?;
    Some(Growth { part, place, start })
}

/// Whether play that has led from `root` to `last` seems to go on for ever. A number that grows is tried far out, where
/// a game that bounds it has no move that raises it.
pub(super) fn runs_away(root: Component, last: Component, rules: &mut Rules) -> Result<bool> {
    let Some(Growth { part, place, .. }) = growth(root, last, rules) else { return Ok(false) };
    let mut args = part.args.to_vec();
    let Value::Int(number) = &mut args[place] else { return Ok(true) };
    *number = number.signum() * FAR;
    let far = Part::new(&part.game, args)?;

    match rules.evaluator.aside(FAR_TICKS, |evaluator| climbs_on(evaluator, far)) {
        Err(error) if error.is_stop() => Err(error),
        Ok(Some(climbs)) => Ok(climbs),
        Ok(None) | Err(_) => Ok(true),
    }
}

/// Whether the position `far` is legal, and has a move to a greater number than [`FAR`].
fn climbs_on(evaluator: &mut Evaluator, far: Part) -> Result<bool> {
    let far = far.into();
    if first_fault(evaluator, &far)?.is_some() {
        return Ok(false);
    }
    let moves = moves::first(evaluator, &far, Labels::Without, FAR_MOVES)?;
    Ok(moves.iter().flat_map(|found| found.left.parts()).any(|part| greatest_size(part) > FAR.unsigned_abs()))
}

/// A note that names the parameter that has grown on the way from `root` to `last`, and a `require` that bounds it.
pub(super) fn advice(root: Component, last: Component, rules: &Rules) -> Option<String> {
    let Growth { part, place, start } = growth(root, last, rules)?;
    let game = rules.evaluator.program.game(part.game.id)?;
    // A number that an ending names is likely to be the bound that was meant.
    let mut named = None;
    for ending in &game.endings {
        ending.condition.walk(&mut |node| named = named.max(node.as_int().map(i64::unsigned_abs)));
    }
    let bound = named.filter(|&named| named > start).unwrap_or(start.max(10).saturating_mul(10));

    let param = &part.game.params[place];
    let (name, arg) = (&param.name, &part.args[place]);
    let is_long = || arg.len() as u64 == size(arg, &param.ty);
    let condition = match &param.ty {
        Type::Int | Type::Nat | Type::Hole if arg.int() < 0 => format!("{name} >= -{bound}"),
        Type::Int | Type::Nat | Type::Hole => format!("{name} <= {bound}"),
        Type::Str => format!("len({name}) <= {bound}"),
        Type::Graph => format!("len(edges({name})) <= {bound}"),
        Type::List(_) | Type::Set(_) | Type::Map(_) if is_long() => format!("len({name}) <= {bound}"),
        Type::List(item) | Type::Set(item) if item.is_scalar() => format!("all(abs(x) <= {bound} for x in {name})"),
        Type::List(_)
        | Type::Set(_)
        | Type::Map(_)
        | Type::Tuple(_)
        | Type::Form
        | Type::Position
        | Type::Bool
        | Type::State(_) => "…".to_owned(),
    };
    Some(format!(
        "the parameter `{name}` keeps growing; if play is not meant to go that far, give `{}` a clause such as \
         `require {condition}`",
        part.game.name
    ))
}

/// An endless climb ends in an overflow, long before it runs out of memory.
pub(super) fn is_runaway(error: &Diagnostic) -> bool {
    error.cause() == Cause::Overflow
}
