//! A game that is played by clicking: what the page may do to it, and all that the page shows of it.

use serde_json::{Value as Json, json};

use super::clicks::{self, Spot};
use super::surface::{Row, Surface, Surfaces};
use crate::analysis::picture::{Backdrop, Extent, Panel, Picture, leaves, moved_leaves};
use crate::analysis::play::{GameInPlay, Offer, Player, Ply};
use crate::analysis::strategy::{Effort, best_move};
use crate::analysis::{Analyst, Basis};
use crate::base::{Budget, Diagnostic, Metered, Result};
use crate::lang::value::{Part, Position};
use crate::query::Settings;
use crate::render::moves::{MoveText, basis_note};
use crate::render::{Style, play as words, scene};
use crate::rules::{Evaluates, Move};
use crate::solver::outcomes;
use crate::theory::Outcome;

/// How many moves are offered in all, and how many of each part at least.
const MOST_MOVES: usize = 3_000;
const LEAST_OF_A_PART: usize = 20;
/// What it may cost to find what the moves change. Beyond that there is only their list.
const CLICK_TICKS: u64 = 60_000_000;

pub(super) struct ClickedGame {
    game: GameInPlay,
    first: Player,
    mistakes: u8,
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
        ClickedGame::begun(start, settings.first_player(), settings.mistakes, &Budget::new(settings.limits.clone()))
    }

    fn begun(start: Position, first: Player, mistakes: u8, budget: &Budget) -> ClickedGame {
        ClickedGame {
            game: GameInPlay::new(start, first, mistakes, budget.platform().clock.now().subsec_nanos().into()),
            first,
            mistakes,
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
            Some("undo") => self.game.undo(),
            Some("retry") => self.game.go_back_to(self.own_mistake.ok_or_else(impossible)?),
            Some("again") => {
                self.game.go_back_to(0);
                let first = [Player::You, Player::Machine, Player::First]
                    .into_iter()
                    .find(|&first| action["first"] == id(first));
                let mistakes = number("mistakes").unwrap_or(0).min(100) as u8;
                *self =
                    ClickedGame::begun(self.game.at.clone(), first.ok_or_else(impossible)?, mistakes, analyst.budget());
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
        let (panels, moves) = self.panels_and_moves(analyst)?;
        let ply = |ply: &Ply| json!({"player": words::name(ply.player), "text": MoveText::new(&ply.before, &ply.played).on_one_line()});
        let mut view = json!({
            "position": words::position(&at),
            "first": id(self.first),
            "mistakes": self.mistakes,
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
                "canRetry": self.own_mistake.is_some() ,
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

    /// The parts that a move leaves in the place of its own, and the index of that among the panels.
    fn left_by(at: &Position, played: &Move) -> (usize, Vec<Part>) {
        let moved = moved_leaves(at, played);
        let own_start = leaves(&at.parts()[..played.part]).len();
        let own_end = own_start + leaves(&at.parts()[played.part..=played.part]).len();
        let left = leaves(played.left.parts());
        let replacing = left.get(moved.start - own_start..left.len().saturating_sub(own_end - moved.end));
        (moved.start, replacing.unwrap_or_default().iter().map(|&part| part.clone()).collect())
    }

    fn panels_and_moves(&mut self, analyst: &mut Analyst) -> Result<(Json, Json)> {
        let ClickedGame { game, offered, surfaces, .. } = self;
        let at = game.at.clone();
        let lefts: Vec<(usize, Vec<Part>)> = offered.iter().map(|played| ClickedGame::left_by(&at, played)).collect();
        let storyboard = game.storyboard(analyst.evaluator())?;
        let scene = &storyboard.scenes[storyboard.scenes.len() - 1];
        let mut shown = Vec::new();
        for (index, panel) in scene.panels.iter().enumerate() {
            let left: Vec<&Part> = lefts.iter().filter(|(own, _)| *own == index).flat_map(|(_, parts)| parts).collect();
            surfaces.learn(&panel.part, panel.picture.as_ref(), &left);
            shown.push(surfaces.of(analyst.evaluator(), &panel.part)?);
        }
        let find_changes = |analyst: &mut Analyst| -> Result<Vec<Vec<Spot>>> {
            let mut all = Vec::new();
            for (index, parts) in &lefts {
                let after: Vec<Surface> =
                    parts.iter().map(|part| surfaces.of(analyst.evaluator(), part)).collect::<Result<_>>()?;
                all.push(shown.get(*index).map_or(vec![], |before| clicks::changes(before, &after)));
            }
            Ok(all)
        };
        // A picture that fails for a position that may never come is no reason to end the game.
        let changes = analyst.if_within_reach(CLICK_TICKS, find_changes).ok().flatten().unwrap_or_default();
        let mut moves = Vec::new();
        for (index, (played, &(panel, _))) in offered.iter().zip(&lefts).enumerate() {
            let changes = changes.get(index).map_or(&[][..], Vec::as_slice);
            let anchors =
                shown.get(panel).map_or(vec![], |before| clicks::anchors(before, played.label.text(), changes));
            let ids = |spots: &[Spot]| spots.iter().map(|spot| format!("{panel}:{spot}")).collect::<Json>();
            moves.push(json!({
                "text": MoveText::new(&at, played).on_one_line(),
                "leaves": played.left.brief(),
                "changes": ids(changes),
                "anchors": ids(&anchors),
            }));
        }
        let mut panels = Vec::new();
        for ((panel, surface), title) in scene.panels.iter().zip(&shown).zip(scene::text::full_titles(scene)) {
            // The frame must hold the squares that a piece can move to, as a knight's may lie outside it so far.
            let own =
                lefts.iter().zip(&changes).filter(|((own, _), _)| *own == panels.len()).flat_map(|(_, spots)| spots);
            let mut view = surface_view(surface, storyboard.backdrop(panel), own, analyst.budget())?;
            view["title"] = title.into();
            view["lines"] = lines_beside(panel, surface, surfaces).into();
            panels.push(view);
        }
        Ok((panels.into(), moves.into()))
    }
}

/// What a panel has to say that its `surface` does not show.
fn lines_beside(panel: &Panel, surface: &Surface, surfaces: &Surfaces) -> Vec<String> {
    match (&panel.picture, surface) {
        (Some(Picture::Lines(lines)), _) if !surfaces.shows_lines(&panel.part) => lines.clone(),
        (None, Surface::Blank) => vec![panel.part.brief()],
        _ => vec![],
    }
}

fn surface_view<'a>(
    surface: &Surface,
    backdrop: &Backdrop,
    changed: impl Iterator<Item = &'a Spot>,
    budget: &Budget,
) -> Result<Json> {
    Ok(match surface {
        Surface::Rows(rows) => {
            let row = |row: &Row| json!({"label": row.label, "counters": row.counters, "size": row.size.map(|size| size.to_string())});
            json!({"kind": "rows", "rows": rows.iter().map(row).collect::<Json>()})
        }
        Surface::Board(board) => {
            let Some(frame) = backdrop.extent_for(board) else { return Ok(json!({"kind": "blank"})) };
            let targets = changed.filter_map(|spot| if let Spot::Square(square) = spot { Some(*square) } else { None });
            let squares: Vec<_> = targets.chain(frame.corners()).collect();
            let Extent { rows, columns } = Extent::of(squares.into_iter()).unwrap_or(frame);
            let square = |square| {
                let piece = board.get(&square).map_or("", String::as_str);
                let kind = backdrop.pieces.iter().position(|kind| kind == piece);
                json!({"id": Spot::Square(square).to_string(), "piece": piece, "colour": kind})
            };
            let row = |row: i64| columns.clone().map(|column| square((row, column))).collect::<Json>();
            json!({"kind": "board", "squares": rows.map(row).collect::<Json>()})
        }
        Surface::Graph(graph) if backdrop.can_lay_out(graph) => {
            let places = scene::places(&backdrop.vertices, &backdrop.edges, budget)?;
            let vertex = |(&vertex, &(x, y))| json!({"id": Spot::Vertex(vertex).to_string(), "x": x, "y": y, "isThere": graph.has(vertex)});
            let edges = graph.edges().map(|(from, to)| json!([from.to_string(), to.to_string()]));
            json!({"kind": "graph", "vertices": places.iter().map(vertex).collect::<Json>(), "edges": edges.collect::<Json>()})
        }
        Surface::Graph(_) | Surface::Blank => json!({"kind": "blank"}),
    })
}
