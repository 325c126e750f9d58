//! The slow run of the rules, in the user's own coordinates: legality, endings, and moves with their labels.

use super::Engine;
use super::routines::{Purpose, in_rules};
use crate::base::{Diagnostic, Result};
use crate::lang::value::{Part, Position, Type, Value};
use crate::theory::Outcome;

/// Building a listed move costs about this many steps of a rule.
const TICKS_PER_MOVE: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub label: Value,
    /// Which part of the sum it is made in.
    pub part: usize,
    /// If that part is a `misere`: which part of the sum inside it, and so on inward.
    pub within: Vec<usize>,
    /// What the part becomes.
    pub left: Position,
    pub is_claim: bool,
    /// Why it is no move after all.
    pub dropped: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    Next,
    Stop,
}

pub(super) type Visitor<'a> = dyn FnMut(&mut Engine, Move) -> Result<Visit> + 'a;

/// The parts whose moves one command has listed last. They tell where a search that a limit stops had got to.
#[derive(Default)]
pub(super) struct Listed {
    parts: [Option<Part>; 3],
    count: usize,
    was_stopped: bool,
}

impl Listed {
    /// Latest last. A command that has listed only a few, and finished those, was no search.
    pub fn latest(mut self) -> Vec<Part> {
        self.parts.rotate_left(self.count % 3);
        self.parts.into_iter().flatten().filter(|_| self.was_stopped || self.count > 100).collect()
    }
}

impl Move {
    pub(super) fn new(label: Value, left: Position) -> Move {
        Move { label, part: 0, within: vec![], left, is_claim: false, dropped: None }
    }

    fn claim(label: &str, left: Position) -> Move {
        Move { is_claim: true, ..Move::new(Value::str(label), left) }
    }

    pub fn from_star(size: i64, take: i64, labelled: bool) -> Move {
        Move::new(
            if labelled { Value::str(format!("take {take}")) } else { Value::str("") },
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
            sum = part.misere_of().unwrap_or(sum);
        }
        places
    }

    /// The index of the outermost of its [places](Move::places), or 0 if there is only one part to move in.
    pub fn place(&self, position: &Position) -> usize {
        self.places(position).first().map_or(0, |&(index, _)| index)
    }

    /// The whole position that it leaves, if it is made in `position`.
    pub fn after(&self, position: &Position) -> Position {
        position.replacing(self.part, &self.left)
    }
}

impl Engine {
    /// Why `part` is illegal, if it is.
    fn fault(&mut self, part: &Part) -> Result<Option<String>> {
        let params = &part.game.params;
        for (arg, param) in part.args.iter().zip(params) {
            if !arg.is_natural(&param.ty, &self.budget)? {
                let problem = if param.ty == Type::Nat { "is negative" } else { "holds a negative number" };
                return Ok(Some(format!("`{}` {problem}", param.name)));
            }
        }
        if let Some(inner) = part.misere_of() {
            return Ok(self.first_fault(inner)?.map(|(part, fault)| format!("in {}, {fault}", part.brief())));
        }
        let has_tests = |game: &crate::lang::ir::Game| {
            !game.requirements.is_empty() || params.iter().any(|param| param.ty.holds(&Type::Position))
        };
        if !self.program.game(part.game.id).is_some_and(|game| has_tests(game)) {
            return Ok(None);
        }
        Ok(Some(self.consult(part, Purpose::Fault)?.text().to_owned()).filter(|fault| !fault.is_empty()))
    }

    /// The first illegal part of `position`, and why it is.
    pub(super) fn first_fault(&mut self, position: &Position) -> Result<Option<(Part, String)>> {
        self.budget.tick(position.parts().len())?;
        for part in position.parts() {
            if let Some(fault) = self.fault(part)? {
                return Ok(Some((part.clone(), fault)));
            }
        }
        Ok(None)
    }

    /// How the rules end the legal `part`, if they do, and whether that is a goal.
    fn ending(&mut self, part: &Part) -> Result<Option<(Outcome, bool)>> {
        let Some(game) = self.program.game(part.game.id).filter(|game| !game.endings.is_empty()).cloned() else {
            return Ok(None);
        };
        let index = usize::try_from(self.consult(part, Purpose::Ending)?.int()).ok();
        Ok(index.map(|index| (game.endings[index].outcome, game.endings[index].is_goal)))
    }

    /// Visits the moves of the legal `part` in written order, dropped ones too.
    pub(super) fn each_move_of(&mut self, part: &Part, labelled: bool, visit: &mut Visitor) -> Result<Visit> {
        self.listed.parts[self.listed.count % 3] = Some(part.clone());
        self.listed.count += 1;
        let last = self.list_moves(part, labelled, visit);
        self.listed.was_stopped = last.is_err();
        last
    }

    fn list_moves(&mut self, part: &Part, labelled: bool, visit: &mut Visitor) -> Result<Visit> {
        if let Some(size) = part.star_size() {
            for take in 1..=size {
                self.budget.tick(TICKS_PER_MOVE)?;
                if visit(self, Move::from_star(size, take, labelled))? == Visit::Stop {
                    return Ok(Visit::Stop);
                }
            }
            return Ok(Visit::Next);
        }
        if let Some(inner) = part.misere_of() {
            return self.each_misere_move(inner, labelled, visit);
        }
        self.each_move_by(part, Purpose::Listing { labelled }, None, visit)
    }

    /// Visits the claim of the ending that applies, or else the moves that the routine for this `purpose` yields.
    pub(super) fn each_move_by(
        &mut self,
        part: &Part,
        purpose: Purpose,
        windows: Option<&Value>,
        visit: &mut Visitor,
    ) -> Result<Visit> {
        match self.ending(part)? {
            Some((Outcome::Lose, _)) => Ok(Visit::Next),
            Some((Outcome::Win, _)) => visit(self, Move::claim("claim the win", Position::default())),
            Some((Outcome::Draw, _)) => visit(self, Move::claim("claim the draw", part.clone().into())),
            None => self.each_written_move(part, purpose, windows, visit),
        }
    }

    fn each_misere_move(&mut self, inner: &Position, labelled: bool, visit: &mut Visitor) -> Result<Visit> {
        let mut has_move = false;
        let last = self.each_move_and_dropped(inner, labelled, &mut |engine, found| {
            has_move |= found.dropped.is_none();
            engine.budget.tick(inner.parts().len())?;
            let left = Part::misere(found.after(inner))?.into();
            let within = [&[found.part], &found.within[..]].concat();
            visit(engine, Move { left, part: 0, within, ..found })
        })?;
        if has_move || last == Visit::Stop {
            Ok(last)
        } else {
            visit(self, Move::claim("claim the win", Position::default()))
        }
    }

    fn each_written_move(
        &mut self,
        part: &Part,
        purpose: Purpose,
        windows: Option<&Value>,
        visit: &mut Visitor,
    ) -> Result<Visit> {
        let mut frame = self.take_frame(part.game.id, purpose);
        frame.bind(part.args.iter().chain(windows));
        let mut last = Visit::Next;
        while last == Visit::Next {
            let Some(given) =
                self.nested(|engine| frame.resume(engine)).map_err(|error| in_rules(error, part, &frame))?
            else {
                break;
            };
            self.budget.tick(TICKS_PER_MOVE)?;
            let mut found = Move::new(given.field(0), given.field(1).position().clone());
            match self.first_fault(&found.left)? {
                Some((illegal, fault)) if found.left.parts().len() > 1 => {
                    let message = format!("this move leaves a sum with the illegal part {}: {fault}", illegal.brief());
                    let help =
                        "guard the move with an `if`, or write `max(0, …)` where nothing is left at the end of a row";
                    return Err(in_rules(frame.locate(Diagnostic::runtime(message).help(help)), part, &frame));
                }
                fault => found.dropped = fault.map(|(_, fault)| fault),
            }
            last = visit(self, found)?;
        }
        self.return_frame(part.game.id, purpose, frame);
        Ok(last)
    }

    /// Visits the moves of the legal `position` part by part, dropped ones too.
    pub fn each_move_and_dropped(&mut self, position: &Position, labelled: bool, visit: &mut Visitor) -> Result<Visit> {
        for (index, part) in position.parts().iter().enumerate() {
            if self.each_move_of(part, labelled, &mut |engine, found| visit(engine, Move { part: index, ..found }))?
                == Visit::Stop
            {
                return Ok(Visit::Stop);
            }
        }
        Ok(Visit::Next)
    }

    pub fn each_move(&mut self, position: &Position, labelled: bool, visit: &mut Visitor) -> Result<Visit> {
        self.each_move_and_dropped(position, labelled, &mut |engine, found| match found.dropped {
            Some(_) => Ok(Visit::Next),
            None => visit(engine, found),
        })
    }

    /// The first `most` moves.
    pub fn first_moves(&mut self, position: &Position, labelled: bool, most: usize) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.each_move(position, labelled, &mut |_, found| {
            moves.push(found);
            Ok(if moves.len() < most { Visit::Next } else { Visit::Stop })
        })?;
        Ok(moves)
    }

    pub fn moves(&mut self, position: &Position, labelled: bool) -> Result<Vec<Move>> {
        let known: u128 = position.parts().iter().filter_map(Part::star_size).map(|size| size as u128).sum();
        self.budget.reserve_items(known, size_of::<Move>() + size_of::<Part>())?;
        let moves = self.first_moves(position, labelled, crate::base::limits::VALUE_ITEMS + 1)?;
        self.budget.reserve_items(moves.len() as u128, 0).map(|_| moves)
    }

    pub fn is_over(&mut self, position: &Position) -> Result<bool> {
        Ok(matches!(self.opening_moves(position, false, 2)?[..], [] | [Move { is_claim: true, .. }]))
    }

    pub fn is_goal(&mut self, position: &Position) -> Result<bool> {
        for part in position.parts() {
            let is_goal = match self.program.game(part.game.id).is_some_and(|game| game.has_goal()) {
                true => self.ending(part)?.is_some_and(|(_, is_goal)| is_goal),
                false => self.is_over(&part.clone().into())?,
            };
            if !is_goal {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What the `show` clause draws for `part`, if its game has one. A small Nim heap is a row of stones.
    pub fn picture(&mut self, part: &Part) -> Result<Option<Value>> {
        if let Some(size @ 0..=60) = part.star_size() {
            return Ok(Some(Value::str("o".repeat(size as usize))));
        }
        let has_show = self.program.game(part.game.id).is_some_and(|game| game.show.is_some());
        has_show.then(|| self.consult(part, Purpose::Picture)).transpose()
    }
}
