//! `show`, and the pictures that other commands add to their answers.

use super::answer::{Answer, Shown};
use super::position::{legal_position, name_of};
use super::settings::{Format, Settings};
use crate::analysis::Analyst;
use crate::analysis::picture::Storyboard;
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::value::{Position, Type};
use crate::rules::{Evaluates, Move};

/// What the pictures of one answer may cost: a second or so.
const PICTURE_TICKS: u64 = 50_000_000;

pub(super) fn show(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let position = legal_position(analyst, query)?;
    let name = name_of(analyst, query, &position)?;
    let storyboard = Storyboard::starting_at(analyst.evaluator(), &position)?;
    if let Some(panel) = storyboard.scenes[0].panels.first().filter(|_| !storyboard.has_picture()) {
        let error = Diagnostic::runtime(format!("`{}` has no `show` clause", panel.part.game.name));
        return Err(match &panel.part.game.params[..] {
            _ if panel.part.copies_of().is_some() => {
                Diagnostic::runtime("these are too many copies to draw").help("show one of them")
            }
            [only] if only.ty.settled() == Type::Int => {
                error.help(format!("for a heap, add `show \"o\" * {}` to the game", only.name))
            }
            _ => error.help("add one that gives a string, a board, a map from cells to strings, or a graph"),
        });
    }
    Ok(Answer::Show(Shown { name, storyboard }))
}

/// The pictures of `start`, and of what each move leaves. A move comes with the index of the position that it is made
/// in, among those before it.
///
/// They only adorn an answer, so there are none if its format has no use for them or a `show` clause fails.
pub(super) fn storyboard<'a>(
    analyst: &mut Analyst,
    settings: &Settings,
    start: &Position,
    moves: impl Iterator<Item = (usize, &'a Move)>,
) -> Result<Option<Storyboard>> {
    if matches!(settings.format(), Format::Json | Format::Csv | Format::Markdown) {
        return Ok(None);
    }
    let drawn = analyst.if_within_reach(PICTURE_TICKS, |analyst| {
        let mut storyboard = Storyboard::starting_at(analyst.evaluator(), start)?;
        let mut positions = vec![start.clone()];
        for (from, played) in moves {
            storyboard.follow(analyst.evaluator(), from, &positions[from], played)?;
            positions.push(played.after(&positions[from]));
        }
        Ok(storyboard)
    });
    drawn.or_else(|error| if error.is_stop() { Err(error) } else { Ok(None) })
}
