//! Lists moves in the user's own coordinates, with their labels. This is the slow way to run the rules.
//!
//! A listing hands each move to a visitor together with the `context` that it was started with, so that the visitor can
//! solve the move's target before the next move is made.
//!
//! In a partizan position the moves are those of one *mover*. With none they are those of either player, which tells
//! where play can go, and nothing about who wins.

use super::evaluator::{Evaluates, Evaluator, in_rules};
use super::legality::{Fault, first_fault};
use super::routines::{Purpose, RoutineId};
use crate::base::{Diagnostic, Result, limits};
use crate::exec::{self, Frame};
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Position, Value};
use crate::theory::Outcome;
use crate::theory::partizan::{Form, Side};

/// Building a listed move costs about this many steps of a rule.
const TICKS_PER_MOVE: usize = 32;
/// How many characters of a value the label of a move to it has.
const WIDEST_FORM: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub label: Value,
    /// Which part of the sum the move is made in.
    pub part: usize,
    /// If that part [encloses](Part::enclosed) a sum: which part of that, and so on inward.
    pub within: Vec<usize>,
    /// What the part becomes.
    pub left: Position,
    /// Whether it is the one move that an ending leaves: to claim the win or the draw.
    pub is_claim: bool,
    /// Why it is no move after all, if its target is illegal.
    pub dropped: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Next,
    Stop,
}

pub(crate) type Visitor<'a, C> = dyn FnMut(&mut C, Move) -> Result<Visit> + 'a;

/// How the rules end a position.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub outcome: Outcome,
    pub is_goal: bool,
    /// Its index among the endings of the game.
    pub index: usize,
}

impl Move {
    fn new(label: Value, left: Position) -> Move {
        Move { label, part: 0, within: vec![], left, is_claim: false, dropped: None }
    }

    fn claim(label: &str, left: Position) -> Move {
        Move { is_claim: true, ..Move::new(Value::str(label), left) }
    }

    /// The move that takes so many stones from a Nim heap of this `size`.
    pub fn from_star(size: i64, take: i64, labels: Labels) -> Move {
        Move::new(
            if labels == Labels::With { Value::str(format!("take {take}")) } else { Value::str("") },
            Part::star(size - take).into(),
        )
    }

    /// The parts that it is made in, outermost first, each with its index. A part that is alone in its sum needs no
    /// naming and is left out, so in `misere(a + b)` this is `a` or `b`.
    pub fn places<'a>(&self, position: &'a Position) -> Vec<(usize, &'a Part)> {
        let (mut sum, mut places) = (position, Vec::new());
        for &index in [self.part].iter().chain(&self.within) {
            let part = &sum.parts()[index];
            if sum.parts().len() > 1 {
                places.push((index, part));
            }
            sum = part.enclosed().unwrap_or(sum);
        }
        places
    }

    /// The index of the outermost of its [places](Move::places), or 0 if there is only one part to move in.
    pub fn place(&self, position: &Position) -> usize {
        self.places(position).first().map_or(0, |&(index, _)| index)
    }

    /// The number in its label, if that has just one, as `take 3` does.
    pub fn amount(&self) -> Option<&str> {
        let mut numbers = self.label.text().split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        numbers.next().filter(|_| numbers.next().is_none())
    }

    /// This move of `inner`, as a move of `misere(inner)`.
    pub fn in_misere(self, inner: &Position) -> Result<Move> {
        let left = Part::misere(self.after(inner))?.into();
        Ok(Move { left, part: 0, within: [&[self.part], &self.within[..]].concat(), ..self })
    }

    /// This move of `left_first(inner)` or `right_first(inner)`, as a move of `inner`.
    pub fn without_turn(self, inner: &Position) -> Move {
        let (Some((&part, within)), Some((_, after))) = (self.within.split_first(), self.left.turn()) else {
            return self;
        };
        let later = inner.parts().len() - part - 1;
        let left = after.parts()[part..after.parts().len() - later].iter().cloned().collect();
        Move { part, within: within.to_vec(), left, ..self }
    }

    /// The whole position that it leaves, if it is made in `position`.
    pub fn after(&self, position: &Position) -> Position {
        position.replacing(self.part, &self.left)
    }
}

/// A visitor's way to collect moves: keeps the one that it has `found`, and stops once there are the `most` wanted.
pub(crate) fn keep(moves: &mut Vec<Move>, found: Move, most: usize) -> Result<Visit> {
    moves.push(found);
    Ok(if moves.len() < most { Visit::Next } else { Visit::Stop })
}

/// Whether a position whose first two moves are these is over: it has none, or only a claim.
pub(crate) fn show_an_end(first_two: &[Move]) -> bool {
    matches!(first_two, [] | [Move { is_claim: true, .. }])
}

/// The first `most` moves of the legal `position`.
pub(crate) fn first(evaluator: &mut Evaluator, position: &Position, labels: Labels, most: usize) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    each(evaluator, position, labels, &mut |_, found| keep(&mut moves, found, most))?;
    Ok(moves)
}

/// Every move of the legal `position`, unless they are more than a list may hold.
pub(crate) fn all(evaluator: &mut Evaluator, position: &Position, labels: Labels) -> Result<Vec<Move>> {
    let in_nim_heaps: u128 = position.parts().iter().filter_map(Part::star_size).map(|size| size as u128).sum();
    evaluator.budget.reserve_items(in_nim_heaps, size_of::<Move>() + size_of::<Part>())?;
    let moves = first(evaluator, position, labels, limits::VALUE_ITEMS + 1)?;
    evaluator.budget.reserve_items(moves.len() as u128, 0)?;
    Ok(moves)
}

/// Whether the legal `part` has a move. A claim is one.
pub(crate) fn has_any(evaluator: &mut Evaluator, part: &Part) -> Result<bool> {
    Ok(!first(evaluator, &part.clone().into(), Labels::Without, 1)?.is_empty())
}

/// Visits the moves of the legal `position`, part by part and in written order.
pub(crate) fn each<C: Evaluates>(
    context: &mut C,
    position: &Position,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    each_of(context, position, None, labels, visit)
}

/// As [`each`], for one `mover`.
pub(crate) fn each_of<C: Evaluates>(
    context: &mut C,
    position: &Position,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    each_with_dropped(context, position, mover, labels, &mut |context, found| match found.dropped {
        Some(_) => Ok(Visit::Next),
        None => visit(context, found),
    })
}

/// As [`each_of`], and also visits the moves that are dropped.
pub(crate) fn each_with_dropped<C: Evaluates>(
    context: &mut C,
    position: &Position,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    // A long game leaves many equal parts that have no move.
    let mut spent: Option<&Part> = None;
    for (index, part) in position.parts().iter().enumerate() {
        if spent.replace(part) == Some(part) {
            continue;
        }
        context.evaluator().listed.add(part);
        let last = each_of_part(context, part, mover, labels, &mut |context, found| {
            spent = None;
            visit(context, Move { part: index, ..found })
        });
        context.evaluator().listed.was_stopped = last.is_err();
        if last? == Visit::Stop {
            return Ok(Visit::Stop);
        }
    }
    Ok(Visit::Next)
}

/// Visits the labelled moves of the legal `part`, but runs its long loops only within the `windows`: a list of the
/// first and the last counter of each.
pub(crate) fn each_within_windows<C: Evaluates>(
    context: &mut C,
    part: &Part,
    windows: &Value,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    each_by_rules(context, part, None, Purpose::WindowedMoves, Some(windows), &mut |context, found| match found.dropped
    {
        Some(_) => Ok(Visit::Next),
        None => visit(context, found),
    })
}

/// How the rules end the legal `part` for a `mover`, if they do.
pub(crate) fn ending(evaluator: &mut Evaluator, part: &Part, mover: Option<Side>) -> Result<Option<End>> {
    let Some(game) = evaluator.program.game(part.game.id).filter(|game| !game.endings.is_empty()).cloned() else {
        return Ok(None);
    };
    let Ok(index) = usize::try_from(evaluator.consult(part, Purpose::Ending)?.int()) else { return Ok(None) };
    Ok(Some(End { outcome: game.endings[index].outcome_for(mover), is_goal: game.endings[index].is_goal, index }))
}

/// Whether the `move` clauses give the legal `part` of a game a move, whatever its endings say.
pub(crate) fn has_written_move(evaluator: &mut Evaluator, part: &Part) -> Result<bool> {
    let mut frame = evaluator.game_frame(part.game.id, Purpose::Moves(Labels::Without, None));
    frame.bind(part.args.iter());
    while let Some(found) = next_written(evaluator, part, &mut frame)? {
        if found.dropped.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn each_of_part<C: Evaluates>(
    context: &mut C,
    part: &Part,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    if let Some(size) = part.star_size() {
        for take in 1..=size {
            context.budget().tick(TICKS_PER_MOVE)?;
            if visit(context, Move::from_star(size, take, labels))? == Visit::Stop {
                return Ok(Visit::Stop);
            }
        }
        return Ok(Visit::Next);
    }
    if let Some((count, term)) = part.copies_of() {
        return each_in_copies(context, count, term, mover, labels, visit);
    }
    if let Some(inner) = part.misere_of() {
        return each_in_misere(context, inner, mover, labels, visit);
    }
    if let Some((mover, inner)) = part.turn() {
        return each_in_turn(context, inner, mover, labels, visit);
    }
    if let Some(inner) = part.negative_of() {
        return each_with_dropped(context, inner, mover.map(Side::opponent), labels, &mut |context, found| {
            visit(context, Move { left: found.left.negated()?, within: vec![], ..found })
        });
    }
    match part.form() {
        Some(form) => each_in_form(context, form, mover, labels, visit),
        None => each_by_rules(context, part, mover, Purpose::Moves(labels, mover), None, visit),
    }
}

/// The moves of the `mover` in `inner`, each of which passes the turn.
fn each_in_turn<C: Evaluates>(
    context: &mut C,
    inner: &Position,
    mover: Side,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    each_with_dropped(context, inner, Some(mover), labels, &mut |context, found| {
        context.budget().tick(inner.parts().len())?;
        let after = found.after(inner);
        let within = [&[found.part], &found.within[..]].concat();
        // The opponent may still have moves in other parts, so a claim in a sum does not show that play is over.
        let is_claim = found.is_claim && inner.parts().len() == 1;
        visit(context, Move { left: after.with_turn(mover.opponent())?, part: 0, within, is_claim, ..found })
    })
}

/// The moves of `position(form)`, which are to its canonical options.
fn each_in_form<C: Evaluates>(
    context: &mut C,
    form: &Form,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    for side in Side::BOTH.into_iter().filter(|&side| mover.is_none_or(|mover| mover == side)) {
        for option in form.options(side, context.budget())? {
            context.budget().tick(TICKS_PER_MOVE)?;
            let label =
                if labels == Labels::With { format!("to {}", option.brief(WIDEST_FORM)) } else { String::new() };
            if visit(context, Move::new(Value::str(label), Part::of_form(option).into()))? == Visit::Stop {
                return Ok(Visit::Stop);
            }
        }
    }
    Ok(Visit::Next)
}

/// The moves in the first of so many copies of `term`, which stand for those in the others.
fn each_in_copies<C: Evaluates>(
    context: &mut C,
    count: i64,
    term: &Position,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    let others = term.times(count - 1)?;
    each_with_dropped(context, term, mover, labels, &mut |context, found| {
        context.budget().tick(term.parts().len() + others.parts().len())?;
        let left = found.after(term).parts().iter().chain(others.parts()).cloned().collect();
        // A claim is not the only move here, so it does not show that play is over.
        visit(context, Move { dropped: found.dropped, ..Move::new(found.label, left) })
    })
}

/// The moves of `misere(inner)`. There the player who has no move claims the win.
fn each_in_misere<C: Evaluates>(
    context: &mut C,
    inner: &Position,
    mover: Option<Side>,
    labels: Labels,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    let mut has_move = false;
    let last = each_with_dropped(context, inner, mover, labels, &mut |context, found| {
        has_move |= found.dropped.is_none();
        context.budget().tick(inner.parts().len())?;
        visit(context, found.in_misere(inner)?)
    })?;
    if has_move || last == Visit::Stop {
        return Ok(last);
    }
    visit(context, Move::claim("claim the win", Position::default()))
}

/// Visits the claim of the ending that applies, or else the moves that the routine for this `purpose` yields.
fn each_by_rules<C: Evaluates>(
    context: &mut C,
    part: &Part,
    mover: Option<Side>,
    purpose: Purpose,
    windows: Option<&Value>,
    visit: &mut Visitor<C>,
) -> Result<Visit> {
    if let Some(end) = ending(context.evaluator(), part, mover)? {
        return match end.outcome {
            Outcome::Lose => Ok(Visit::Next),
            Outcome::Win => visit(context, Move::claim("claim the win", Position::default())),
            Outcome::Draw => visit(context, Move::claim("claim the draw", part.clone().into())),
        };
    }
    let mut frame = context.evaluator().game_frame(part.game.id, purpose);
    frame.bind(part.args.iter().chain(windows));
    let mut last = Visit::Next;
    while last == Visit::Next
        && let Some(found) = next_written(context.evaluator(), part, &mut frame)?
    {
        last = visit(context, found)?;
    }
    context.evaluator().recycle(RoutineId::Game(part.game.id, purpose), frame);
    Ok(last)
}

/// The next move of `part` that the generator in `frame` yields.
fn next_written(evaluator: &mut Evaluator, part: &Part, frame: &mut Frame) -> Result<Option<Move>> {
    let yielded = evaluator.nested(|evaluator| exec::resume(frame, evaluator));
    let Some(pair) = yielded.map_err(|error| in_rules(error, part, frame))? else { return Ok(None) };
    evaluator.budget.tick(TICKS_PER_MOVE)?;
    let found = Move::new(pair.field(0), pair.field(1).position().clone());
    let Some(Fault { part: illegal, reason }) = first_fault(evaluator, &found.left)? else { return Ok(Some(found)) };
    if found.left.is_one_game() {
        return Ok(Some(Move { dropped: Some(reason), ..found }));
    }
    let error =
        Diagnostic::runtime(format!("this move leaves a sum with the illegal part {}: {reason}", illegal.brief()))
            .help("guard the move with an `if`, or write `max(0, …)` where nothing is left at the end of a row");
    Err(in_rules(frame.locate(error), part, frame))
}
