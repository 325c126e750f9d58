//! `play`: a game against perfect play.

use serde_json::json;

use super::{App, Status};
use crate::analysis::Basis;
use crate::analysis::play::{GameInPlay, Player, Ply, picture};
use crate::base::{Budget, ErrorKind, Result, counted};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::query::{self, Format, Subject};
use crate::render::{self, printable, text};
use crate::rules::{Evaluates, Move, moves};
use crate::theory::Outcome;

const PAGE: usize = 20;
/// How many moves of each part are offered.
const MOST_OFFERED: usize = 50_000;
const HOW: &str = "Type a move's number or its label, or some text to list the moves that hold it.\n\
                   Also: `hint`, `undo`, `more`, `quit`, and `second` to let the machine begin.\n";

enum Reply {
    Move(Move),
    Undo,
    GoSecond,
    Quit,
}

/// The moves of one turn, and the ones among them that are being listed.
struct Menu {
    moves: Vec<Move>,
    is_cut: bool,
    listed: Vec<usize>,
    shown: usize,
}

fn folded(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect()
}

impl Menu {
    fn next_page(&mut self, at: &Position, style: render::Style) -> String {
        let page = &self.listed[self.shown..self.listed.len().min(self.shown + PAGE)];
        let mut text = text::menu(at, page.iter().map(|&index| (index + 1, &self.moves[index])), style);
        self.shown += page.len();
        if self.shown < self.listed.len() {
            text += &format!(
                "  and {}{} more: type `more`, or text to look for\n",
                if self.is_cut { "over " } else { "" },
                self.listed.len() - self.shown
            );
        }
        text
    }

    /// The move that `typed` names; otherwise lists those that it might mean. `2: take 3` looks in part 2 only.
    fn find(&mut self, at: &Position, typed: &str) -> Option<Move> {
        if let Some(found) = typed.parse::<usize>().ok().and_then(|number| self.moves.get(number.checked_sub(1)?)) {
            return Some(found.clone());
        }
        let is_label = self.moves.iter().any(|found| folded(found.label.text()) == folded(typed));
        let prefixed = typed
            .split_once(':')
            .and_then(|(part, rest)| Some((part.trim().parse::<usize>().ok()?.checked_sub(1)?, rest)));
        let (part, wanted) =
            prefixed.filter(|_| !is_label).map_or((None, folded(typed)), |(part, rest)| (Some(part), folded(rest)));
        let in_part = |index: usize| part.is_none_or(|part| part == index);
        let mut exact: Vec<Move> = self
            .moves
            .iter()
            .filter(|found| in_part(found.place(at)) && folded(found.label.text()) == wanted)
            .cloned()
            .collect();
        // A heap may be too large to list, and its moves are known all the same.
        let take = wanted
            .strip_prefix("take")
            .and_then(|take| take.parse::<i64>().ok())
            .filter(|&take| take > MOST_OFFERED as i64);
        let heaps = at.parts().iter().enumerate().filter(|(index, _)| in_part(*index));
        exact.extend(heaps.filter_map(|(part, heap)| {
            Some(Move {
                part,
                ..Move::from_star(heap.star_size().filter(|&size| Some(size) >= take)?, take?, Labels::With)
            })
        }));
        if exact.first().is_some_and(|first| exact.iter().all(|other| other.after(at) == first.after(at))) {
            return exact.pop();
        }
        let holds = |found: &Move| match exact.is_empty() {
            true => folded(found.label.text()).contains(&wanted) || folded(&found.left.brief()).contains(&wanted),
            false => folded(found.label.text()) == wanted,
        };
        self.listed = (0..self.moves.len())
            .filter(|&index| in_part(self.moves[index].place(at)) && holds(&self.moves[index]))
            .collect();
        self.shown = 0;
        None
    }
}

impl App {
    /// With JSON, standard output is kept for the one object at the end.
    fn tell(&mut self, text: &str) -> Result<()> {
        if self.session.settings.format() != Format::Json {
            return self.output.say(text);
        }
        self.output.complain(text);
        Ok(())
    }

    fn show(&mut self, at: &Position) -> Result<()> {
        let mut text = format!("\n{}\n", at.brief());
        for (index, part) in at.parts().iter().enumerate().take(PAGE) {
            if let Some(picture) = self.session.work(|analyst| picture(analyst.evaluator(), part))? {
                text += &if at.parts().len() > 1 {
                    format!("part {}, {}:\n", index + 1, part.brief())
                } else {
                    String::new()
                };
                text += &render::state(&picture);
            }
        }
        self.tell(&text)
    }

    fn menu(&mut self, at: &Position) -> Result<Menu> {
        let (mut moves, mut is_cut) = (Vec::new(), false);
        for (index, part) in at.parts().iter().enumerate() {
            let own = self
                .session
                .work(|analyst| moves::first(analyst.evaluator(), &part.clone().into(), Labels::With, MOST_OFFERED))?;
            is_cut |= own.len() == MOST_OFFERED;
            moves.extend(own.into_iter().map(|found| Move { part: index, ..found }));
        }
        Ok(Menu { listed: (0..moves.len()).collect(), moves, is_cut, shown: 0 })
    }

    fn hint(&mut self, at: &Position) -> Result<String> {
        let strategy = self.session.work(|analyst| {
            query::subject(analyst, at.clone(), at.clone()).and_then(|own| query::strategy_for(analyst, own))
        })?;
        Ok(text::advice(
            &query::Strategy { moves: strategy.moves.into_iter().take(PAGE).collect(), ..strategy },
            self.output.terminal(),
        ))
    }

    /// Asks until the answer is a move, or one of the words that end a turn.
    fn ask(&mut self, game: &GameInPlay) -> Result<Reply> {
        let (at, style) = (&game.at, self.output.terminal());
        let mut menu = self.menu(at)?;
        let mut text = menu.next_page(at, style);
        loop {
            self.tell(&text)?;
            let Some(typed) = self.console.reply("your move> ", &self.output)? else { return Ok(Reply::Quit) };
            let typed = typed.trim();
            text = match typed.to_lowercase().as_str() {
                "quit" | "exit" => return Ok(Reply::Quit),
                "undo" if game.can_undo() => return Ok(Reply::Undo),
                "undo" => "You have made no move to take back.\n".to_owned(),
                "second" if game.history.is_empty() => return Ok(Reply::GoSecond),
                "hint" => self.hint(at)?,
                "help" | "?" => HOW.to_owned(),
                "more" | "" => {
                    if menu.shown == menu.listed.len() {
                        (menu.listed, menu.shown) = ((0..menu.moves.len()).collect(), 0);
                    }
                    menu.next_page(at, style)
                }
                _ => match menu.find(at, typed) {
                    Some(found) => return Ok(Reply::Move(found)),
                    None if menu.listed.is_empty() => {
                        let parts =
                            if menu.moves.iter().any(|found| found.place(at) > 0) { ", `PART: LABEL`" } else { "" };
                        format!(
                            "`{}` names no single move. Type a number from 1 to {}, a label{parts}, or `more`.\n",
                            printable(typed),
                            menu.moves.len()
                        )
                    }
                    None => format!(
                        "Which of {}? Type its number.\n{}",
                        counted(menu.listed.len(), "matching move"),
                        menu.next_page(at, style)
                    ),
                },
            };
        }
    }

    /// Plays to the end, and gives your result; or `None` if you quit.
    fn turns(&mut self, game: &mut GameInPlay) -> Result<Option<Outcome>> {
        // The weakest ground that the machine has owned up to.
        let mut weakest = Basis::Exact;
        loop {
            let result = self.session.work(|analyst| game.result(&mut analyst.solver))?;
            if game.to_move == Player::You || result.is_some() {
                self.show(&game.at)?;
            }
            if result.is_some() {
                return Ok(result);
            }
            if game.to_move == Player::Machine {
                let (played, basis) = self.session.work(|analyst| game.machine_move(analyst))?;
                if basis > weakest {
                    weakest = basis;
                    self.tell(&text::basis_note(basis, self.output.terminal()))?;
                }
                self.make(game, played)?;
                continue;
            }
            match self.ask(game)? {
                Reply::Move(played) => self.make(game, played)?,
                Reply::Undo => game.undo(),
                Reply::GoSecond => game.to_move = Player::Machine,
                Reply::Quit => return Ok(None),
            }
        }
    }

    /// Announces a move, and makes it.
    fn make(&mut self, game: &mut GameInPlay, played: Move) -> Result<()> {
        let words: Vec<String> =
            text::move_cells(&game.at, &played).into_iter().filter(|cell| !cell.is_empty()).collect();
        self.tell(&format!("{}: {}\n", if game.to_move == Player::You { "You" } else { "Machine" }, words.join(" ")))?;
        game.make(played);
        Ok(())
    }

    pub(super) fn play(&mut self, subject: Subject) -> Result<Status> {
        let first = if self.session.settings.machine_starts { Player::Machine } else { Player::You };
        let mut game = GameInPlay::new(subject.position, first);
        self.tell(HOW)?;
        let result = self.turns(&mut game).map_err(|error| match error.kind() {
            ErrorKind::Limit | ErrorKind::Interrupted => error.note(format!("the game stood at {}", game.at.brief())),
            _ => error,
        })?;
        self.tell(&match result {
            Some(Outcome::Win) => "You win.\n".to_owned(),
            Some(Outcome::Lose) => "The machine wins.\n".to_owned(),
            Some(Outcome::Draw) => "It is a draw.\n".to_owned(),
            None => format!("The game is left at {}.\n", game.at.brief()),
        })?;
        if self.session.settings.format() == Format::Json {
            let budget = Budget::for_writing(&self.session.settings.limits);
            let step = |Ply { before, player, played }: &Ply| {
                let player = if *player == Player::You { "you" } else { "machine" };
                Ok(json!({"player": player, "label": played.label.text(), "to": played.after(before).source(&budget)?}))
            };
            let moves: Vec<_> = game.history.iter().map(step).collect::<Result<_>>()?;
            self.put_result(&render::json::line(
                &json!({"result": result.map(render::json::outcome_word), "moves": moves}),
            ))?;
        }
        Ok(Status::Done)
    }
}
