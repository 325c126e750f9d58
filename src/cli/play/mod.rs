//! `play`: the dialogue of a game against perfect play. The game itself is kept by `analysis::play`.

mod menu;

use serde_json::json;

use super::console::Console;
use super::output::Output;
use crate::Session;
use crate::analysis::Basis;
use crate::analysis::play::{GameInPlay, Player, Ply, picture};
use crate::base::{Budget, ErrorKind, Result};
use crate::lang::value::Position;
use crate::query::{self, Format};
use crate::render;
use crate::render::moves::{self, MoveText};
use crate::rules::{Evaluates, Move};
use crate::theory::Outcome;
use menu::{Menu, PAGE};

const INSTRUCTIONS: &str = "Type a move's number or its label, or some text to list the moves that hold it.\n\
                            Also: `hint`, `undo`, `more`, `quit`, and `second` to let the machine begin.\n";

/// What the user does with a turn.
enum Reply {
    Move(Move),
    Undo,
    GoSecond,
    Quit,
}

struct Dialogue<'a> {
    session: &'a mut Session,
    output: &'a mut Output,
    console: &'a mut Console,
}

/// Plays a game with the user from `start`, until it ends or the user quits.
pub(super) fn play(session: &mut Session, output: &mut Output, console: &mut Console, start: Position) -> Result<()> {
    let first = if session.settings.machine_starts { Player::Machine } else { Player::You };
    let mut game = GameInPlay::new(start, first);
    let mut dialogue = Dialogue { session, output, console };
    dialogue.say(INSTRUCTIONS)?;
    let result = dialogue.take_turns(&mut game).map_err(|error| match error.kind() {
        ErrorKind::Limit | ErrorKind::Interrupted => error.note(format!("the game stood at {}", game.at.brief())),
        _ => error,
    })?;
    dialogue.say(&match result {
        Some(Outcome::Win) => "You win.\n".to_owned(),
        Some(Outcome::Lose) => "The machine wins.\n".to_owned(),
        Some(Outcome::Draw) => "It is a draw.\n".to_owned(),
        None => format!("The game is left at {}.\n", game.at.brief()),
    })?;
    if session.settings.format() == Format::Json {
        let record = json_record(&game, result, &Budget::for_writing(&session.settings.limits))?;
        output.result(&record, session)?;
    }
    Ok(())
}

/// The user's `result` and the moves of the `game`, as one line of JSON.
fn json_record(game: &GameInPlay, result: Option<Outcome>, budget: &Budget) -> Result<String> {
    let mut moves = Vec::new();
    for Ply { before, player, played } in &game.history {
        let player = if *player == Player::You { "you" } else { "machine" };
        moves.push(json!({"player": player, "label": played.label.text(), "to": played.after(before).source(budget)?}));
    }
    Ok(render::json::line(&json!({"result": result.map(Outcome::word), "moves": moves})))
}

impl Dialogue<'_> {
    /// Shows `text` to the user. With JSON, standard output is kept for the one object at the end.
    fn say(&mut self, text: &str) -> Result<()> {
        if self.session.settings.format() != Format::Json {
            return self.output.print(text);
        }
        self.output.print_to_stderr(text);
        Ok(())
    }

    /// Plays to the end. Returns the user's result, or `None` if the user quits.
    fn take_turns(&mut self, game: &mut GameInPlay) -> Result<Option<Outcome>> {
        // The user hears of each weaker basis for the machine's moves once.
        let mut weakest_noted = Basis::Exact;
        loop {
            let result = self.session.work(|analyst| game.result(&mut analyst.solver))?;
            if game.to_move == Player::You || result.is_some() {
                self.show_position(&game.at)?;
            }
            if result.is_some() {
                return Ok(result);
            }
            if game.to_move == Player::Machine {
                let (played, basis) = self.session.work(|analyst| game.machine_move(analyst))?;
                if basis > weakest_noted {
                    weakest_noted = basis;
                    self.say(&moves::basis_note(basis, self.output.terminal()))?;
                }
                self.announce_and_make(game, played)?;
                continue;
            }
            match self.ask(game)? {
                Reply::Move(played) => self.announce_and_make(game, played)?,
                Reply::Undo => game.undo(),
                Reply::GoSecond => game.to_move = Player::Machine,
                Reply::Quit => return Ok(None),
            }
        }
    }

    /// Names the position, and draws those of its first parts that have a `show` clause.
    fn show_position(&mut self, at: &Position) -> Result<()> {
        let mut text = format!("\n{}\n", at.brief());
        for (index, part) in at.parts().iter().enumerate().take(PAGE) {
            if let Some(picture) = self.session.work(|analyst| picture(analyst.evaluator(), part))? {
                if at.parts().len() > 1 {
                    text += &format!("part {}, {}:\n", index + 1, part.brief());
                }
                text += &render::state(&picture);
            }
        }
        self.say(&text)
    }

    /// Asks until the answer is a move, or one of the words that end a turn.
    fn ask(&mut self, game: &GameInPlay) -> Result<Reply> {
        let style = self.output.terminal();
        let mut menu = Menu::new(self.session, &game.at)?;
        let mut text = menu.next_page(style);
        loop {
            self.say(&text)?;
            let Some(typed) = self.console.reply("your move> ", self.output)? else { return Ok(Reply::Quit) };
            let typed = typed.trim();
            text = match typed.to_lowercase().as_str() {
                "quit" | "exit" => return Ok(Reply::Quit),
                "undo" if game.can_undo() => return Ok(Reply::Undo),
                "undo" => "You have made no move to take back.\n".to_owned(),
                "second" if game.history.is_empty() => return Ok(Reply::GoSecond),
                "hint" => self.advice(&game.at)?,
                "help" | "?" => INSTRUCTIONS.to_owned(),
                "more" | "" => menu.next_page(style),
                _ => match menu.find(typed) {
                    Some(found) => return Ok(Reply::Move(found)),
                    None => menu.ask_again(typed, style),
                },
            };
        }
    }

    /// What `strategy` would advise, with at most a page of moves.
    fn advice(&mut self, at: &Position) -> Result<String> {
        let mut strategy = self.session.work(|analyst| {
            let subject = query::played_subject(analyst, at.clone(), at.clone())?;
            query::strategy_for(analyst, subject)
        })?;
        strategy.moves.truncate(PAGE);
        Ok(moves::advice(&strategy, self.output.terminal()))
    }

    fn announce_and_make(&mut self, game: &mut GameInPlay, played: Move) -> Result<()> {
        let mover = if game.to_move == Player::You { "You" } else { "Machine" };
        self.say(&format!("{mover}: {}\n", MoveText::new(&game.at, &played).on_one_line()))?;
        game.make(played);
        Ok(())
    }
}
