//! A game that is played by clicking: what the page may do to it, and all that the page shows of it.

use serde_json::{Value as Json, json};

use super::panels::panels_and_moves;
use super::surface::Surfaces;
use crate::analysis::play::{GameInPlay, Offer, Player, Ply};
use crate::analysis::strategy::{Effort, best_move};
use crate::analysis::{Analyst, Basis};
use crate::base::{Diagnostic, Metered, Platform, Result};
use crate::lang::value::Position;
use crate::query::Settings;
use crate::render::moves::{MoveText, basis_note};
use crate::render::{Style, play as words};
use crate::rules::{Evaluates, Move};
use crate::solver::outcomes;
use crate::theory::Outcome;

/// How many moves are offered in all, and how many of each part at least.
const MOST_MOVES: usize = 3_000;
const LEAST_OF_A_PART: usize = 20;
pub(super) struct ClickedGame {
    game: GameInPlay,
    first: Player,
    /// The moves of the position at hand, which the page picks by their indexes.
    offered: Vec<Move>,
    /// The best move there and its outcome, if a hint has been asked for.
    hint: Option<(Move, Outcome)>,
    /// The index in the history of a person's move that has lost the game.
    own_mistake: Option<usize>,
    /// The weakest basis of any move of the machine.
    basis: Basis,
    surfaces: Surfaces,
}

fn id(player: Player) -> &'static str {
    match player {
        Player::You => "you",
        Player::Machine => "machine",
        Player::First | Player::Second => "people",
    }
}

impl ClickedGame {
    pub fn new(start: Position, settings: &Settings) -> ClickedGame {
        ClickedGame::begun(start, settings.first_player(), settings.mistakes, &settings.limits.platform)
    }

    fn begun(start: Position, first: Player, mistakes: u8, platform: &Platform) -> ClickedGame {
        ClickedGame {
            game: GameInPlay::new(start, first, mistakes, platform),
            first,
            offered: vec![],
            hint: None,
            own_mistake: None,
            basis: Basis::Exact,
            surfaces: Surfaces::default(),
        }
    }

    pub fn act(&mut self, analyst: &mut Analyst, action: &Json) -> Result<()> {
        let number = |key: &str| action[key].as_u64().and_then(|number| usize::try_from(number).ok());
        let impossible = || Diagnostic::usage("that cannot be done at this point of the game");
        self.hint = None;
        match action["kind"].as_str() {
            Some("move") => {
                let played = number("index").and_then(|index| self.offered.get(index)).ok_or_else(impossible)?;
                self.game.make(played.clone());
            }
            Some("reply") if self.game.to_move == Player::Machine => {
                let (played, basis) = self.game.machine_move(analyst)?;
                self.basis = self.basis.max(basis);
                self.game.make(played);
            }
            Some("hint") => {
                let outcome = outcomes::outcome(&mut analyst.solver, &self.game.at)?;
                self.hint = best_move(analyst, &self.game.at, &mut Effort::default())?.map(|(best, _)| (best, outcome));
            }
            Some("mistakes") => self.game.mistakes = number("share").unwrap_or(0).min(100) as u8,
            Some("undo") => self.game.undo(),
            Some("retry") => self.game.go_back_to(self.own_mistake.ok_or_else(impossible)?),
            Some("again") => {
                self.game.go_back_to(0);
                let first = [Player::You, Player::Machine, Player::First]
                    .into_iter()
                    .find(|&first| action["first"] == id(first));

                *self = ClickedGame::begun(
                    self.game.at.clone(),
                    first.ok_or_else(impossible)?,
                    self.game.mistakes,
                    analyst.budget().platform(),
                );
            }
            _ => return Err(impossible()),
        }
        self.offered.clear();
        Ok(())
    }

    pub fn view(&mut self, analyst: &mut Analyst) -> Result<Json> {
        let at = self.game.at.clone();
        let result = self.game.result(&mut analyst.solver)?;
        let most = (MOST_MOVES / at.parts().len().max(1)).max(LEAST_OF_A_PART);
        let Offer { mut moves, is_cut } = Offer::at(analyst.evaluator(), &at, most)?;
        let is_cut = is_cut || moves.len() > MOST_MOVES;
        moves.truncate(if result.is_some() { 0 } else { MOST_MOVES });
        self.offered = moves;
        let hint = self.hint_view();
        let (panels, moves) = panels_and_moves(analyst, &mut self.game, &self.offered, &mut self.surfaces)?;
        let ply = |ply: &Ply| {
            let text = MoveText::new(&ply.before, &ply.played).on_one_line();
            json!({"player": words::name(ply.player), "text": text})
        };
        let mut view = json!({
            "position": words::position(&at),
            "first": id(self.first),
            "mistakes": self.game.mistakes,
            "toMove": id(self.game.to_move),
            "mover": words::name(self.game.to_move),
            "history": self.game.history.iter().map(ply).collect::<Json>(),
            "canUndo": self.game.can_undo(),
            "panels": panels,
            "moves": moves,
            "isCut": is_cut,
            "hint": hint,
            "caveat": basis_note(self.basis, Style::UNSET).trim_end(),
        });
        if let Some(result) = result {
            let lesson = self.game.lesson(analyst, result)?;
            self.own_mistake = self.game.own_mistake(&lesson);
            let lines = words::lesson(&self.game, result, &lesson);
            view["ending"] = json!({
                "result": words::result(result),
                "lesson": lines.lines().collect::<Vec<_>>(),
                "canRetry": self.own_mistake.is_some(),
            });
        }
        Ok(view)
    }

    /// The index of the hinted move, which joins those on offer if it lies past their end.
    fn hint_view(&mut self) -> Json {
        let Some((best, outcome)) = &self.hint else { return Json::Null };
        let is_same = |other: &Move| other.part == best.part && other.label == best.label && other.left == best.left;
        let index = self.offered.iter().position(is_same).unwrap_or_else(|| {
            self.offered.push(best.clone());
            self.offered.len() - 1
        });
        let verdict = match outcome {
            Outcome::Win => "This move wins:",
            Outcome::Draw => "No move wins. This one keeps the draw:",
            Outcome::Lose => "Every move loses against best play. This one plays on:",
        };
        json!({"index": index, "verdict": verdict})
    }
}
