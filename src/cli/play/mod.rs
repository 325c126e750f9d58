//! `play`: the dialogue of a game. The game itself is kept by `analysis::play`.

mod menu;

use menu::{Menu, PAGE};
use serde_json::json;

use super::console::Console;
use super::output::Output;
use crate::analysis::Basis;
use crate::analysis::play::{GameInPlay, GameResult, Lesson, Player, Ply};
use crate::base::{Budget, ErrorKind, Result};
use crate::lang::value::Position;
use crate::query::{self, Format, Opponent};
use crate::render::moves::{self, MoveText};
use crate::render::{self, play as words, scene};
use crate::rules::{Evaluates, Move};
use crate::session::Session;

/// What the user does with a turn.
enum Reply {
    Move(Move),
    Undo,
    GoSecond,
    Quit,
}

/// How the user goes on after a game.
#[derive(Clone, Copy)]
enum Sequel {
    Undo,
    /// From before the move with this index.
    Retry(usize),
    Again,
}

impl Sequel {
    fn word(self) -> &'static str {
        match self {
            Sequel::Undo => "undo",
            Sequel::Retry(_) => "retry",
            Sequel::Again => "again",
        }
    }
}

/// How a game has ended.
struct Ending {
    result: GameResult,
    lesson: Lesson,
}

struct Dialogue<'a> {
    session: &'a mut Session,
    output: &'a mut Output,
    console: &'a mut Console,
    game: GameInPlay,
}

/// Plays from `start`, until a game ends and no other is wanted, or the user quits.
pub(super) fn play(session: &mut Session, output: &mut Output, console: &mut Console, start: Position) -> Result<()> {
    let settings = &session.settings;
    let first = settings.first_player();

    let game = GameInPlay::new(start, first, settings.mistakes, &settings.limits.platform);
    let mut dialogue = Dialogue { session, output, console, game };
    let ending = dialogue.play_games(first).map_err(|error| match error.kind() {
        ErrorKind::Limit | ErrorKind::Interrupted => {
            error.note(format!("the game stood at {}", dialogue.game.at.brief()))
        }
        _ => error,
    })?;
    let game = dialogue.game;
    if session.settings.format() == Format::Json {
        let record = json_record(&game, ending, &Budget::for_writing(&session.settings.limits))?;
        output.result(&record, session)?;
    }
    Ok(())
}

/// The last `game` as one line of JSON. Its result is that of the user, or of the first of two people.
fn json_record(game: &GameInPlay, ending: Option<Ending>, budget: &Budget) -> Result<String> {
    let step = |Ply { before, player, .. }: &Ply, played: &Move| -> Result<serde_json::Value> {
        let player = match player {
            Player::You => "you",
            Player::Machine => "machine",
            Player::First => "first",
            Player::Second => "second",
        };
        Ok(json!({"player": player, "label": played.label.text(), "to": played.after(before).source(budget)?}))
    };
    let moves: Vec<_> = game.history.iter().map(|ply| step(ply, &ply.played)).collect::<Result<_>>()?;
    let result = ending.as_ref().map(|ending| match ending.result {
        GameResult::WonBy(Player::You | Player::First) => "win",
        GameResult::WonBy(Player::Machine | Player::Second) => "lose",
        GameResult::Drawn => "draw",
    });
    let mut record = json!({"result": result, "moves": moves});
    if let Some(Ending { lesson: Lesson::Mistake { index, better, .. }, .. }) = ending {
        record["mistake"] = json!({"index": index, "better": step(&game.history[index], &better)?});
    }
    Ok(render::json::line(&record))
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

    fn instructions(&self) -> String {
        let has_machine = self.session.settings.opponent == Opponent::Machine;
        let second = if has_machine { ", and `second` to let the machine begin" } else { "" };
        let side = words::first_side(self.game.history.first().map_or(&self.game.at, |ply| &ply.before));
        format!(
            "{side}Type a move's number or its label, or some text to list the moves that hold it.\n\
             Also: `hint`, `undo`, `more`, `quit`{second}.\n"
        )
    }

    /// Plays one game after another, each begun by `first`. Returns how the last has ended, or `None` if it was left.
    fn play_games(&mut self, first: Player) -> Result<Option<Ending>> {
        self.say(&self.instructions())?;
        loop {
            let Some(result) = self.take_turns()? else {
                self.say(&format!("The game is left at {}.\n", words::without_turn(&self.game.at)))?;
                return Ok(None);
            };
            let lesson = self.session.work(|analyst| self.game.lesson(analyst, result))?;
            self.say(&format!("{}{}\n", words::lesson(&self.game, result, &lesson), words::result(result)))?;
            match self.ask_what_next(&lesson)? {
                Some(Sequel::Undo) => self.game.undo(),
                Some(Sequel::Retry(index)) => self.game.go_back_to(index),
                Some(Sequel::Again) => {
                    self.game.go_back_to(0);
                    self.game.to_move = first;
                }
                None => return Ok(Some(Ending { result, lesson })),
            }
        }
    }

    /// How the user wants to go on after a game with this `lesson`, if at all.
    fn ask_what_next(&mut self, lesson: &Lesson) -> Result<Option<Sequel>> {
        let mut choices = Vec::new();
        if self.game.can_undo() {
            choices.push((Sequel::Undo, "for the last move"));
        }
        if let Some(index) = self.game.own_mistake(lesson) {
            choices.push((Sequel::Retry(index), "from the mistake"));
        }
        choices.push((Sequel::Again, "for another game"));
        let chosen = |line: &str| {
            choices.iter().map(|(sequel, _)| *sequel).find(|sequel| line.trim().eq_ignore_ascii_case(sequel.word()))
        };
        // A program that reads JSON is waiting for the record.
        if self.session.settings.format() == Format::Json {
            return Ok(None);
        }
        if self.console.is_terminal() {
            let offered: Vec<String> =
                choices.iter().map(|(sequel, effect)| format!("`{}` {effect}", sequel.word())).collect();
            self.say(&format!("You may type {}.\n", offered.join(", ")))?;
        }
        if !self.console.gives_commands() {
            while self.console.has_reply()
                && let Some(line) = self.console.reply("game over> ", self.output)?
            {
                if chosen(&line).is_some() || !self.console.is_terminal() || ["", "quit", "exit"].contains(&line.trim())
                {
                    return Ok(chosen(&line));
                }
                self.say("That is none of them. Enter alone leaves.\n")?;
            }
            return Ok(None);
        }
        // The prompt comes back as usual, and these words are commands for this once.
        let command = self.console.command(self.session, self.output)?;
        let choice = command.as_deref().and_then(chosen).filter(|sequel| !self.session.has_name(sequel.word()));
        if choice.is_none() {
            self.console.put_back(command);
        }
        Ok(choice)
    }

    /// Plays to the end. Returns `None` if the user quits.
    fn take_turns(&mut self) -> Result<Option<GameResult>> {
        // The user hears of each weaker basis for the machine's moves once.
        let mut weakest_noted = Basis::Exact;
        loop {
            let result = self.session.work(|analyst| self.game.result(&mut analyst.solver))?;
            if self.game.to_move != Player::Machine || result.is_some() {
                self.show_position()?;
            }
            if result.is_some() {
                return Ok(result);
            }
            if self.game.to_move == Player::Machine {
                let (played, basis) = self.session.work(|analyst| self.game.machine_move(analyst))?;
                if basis > weakest_noted {
                    weakest_noted = basis;
                    self.say(&moves::basis_note(basis, self.output.terminal()))?;
                }
                self.announce_and_make(played)?;
                continue;
            }
            match self.ask()? {
                Reply::Move(played) => self.announce_and_make(played)?,
                Reply::Undo => self.game.undo(),
                Reply::GoSecond => self.game.to_move = Player::Machine,
                Reply::Quit => return Ok(None),
            }
        }
    }

    /// Names the position, and draws it if its games can be drawn.
    fn show_position(&mut self) -> Result<()> {
        let picture = self.session.work(|analyst| {
            let storyboard = self.game.storyboard(analyst.evaluator())?;
            let is_drawn = storyboard.scenes.last().is_some_and(|scene| scene.has_picture());
            Ok(if is_drawn { scene::text::latest(storyboard, "  ") } else { String::new() })
        })?;
        self.say(&format!("\n{}\n{picture}", words::position(&self.game.at)))
    }

    /// Asks until the answer is a move, or one of the words that end a turn.
    fn ask(&mut self) -> Result<Reply> {
        let style = self.output.terminal();
        let at = self.game.at.clone();
        let mut menu = Menu::new(self.session, &at, self.console.is_terminal())?;
        let mut text = menu.next_page(style);
        let prompt = match self.game.to_move {
            Player::You => "your move> ".to_owned(),
            person => format!("{}> ", words::name(person).to_lowercase()),
        };
        loop {
            self.say(&text)?;
            let Some(typed) = self.console.reply(&prompt, self.output)? else { return Ok(Reply::Quit) };
            let typed = typed.trim();
            text = match typed.to_lowercase().as_str() {
                "quit" | "exit" => return Ok(Reply::Quit),
                "undo" if self.game.can_undo() => return Ok(Reply::Undo),
                "undo" => "You have made no move to take back.\n".to_owned(),
                "second" if self.game.history.is_empty() && self.game.to_move == Player::You => {
                    return Ok(Reply::GoSecond);
                }
                "hint" => self.advice(&at)?,
                "help" | "?" => self.instructions(),
                "more" | "" => menu.next_page(style),
                _ => match menu.find(typed) {
                    Some(found) => return Ok(Reply::Move(found)),
                    None => menu.ask_again(typed, style),
                },
            };
        }
    }

    /// What `strategy` would advise, with at most a page of moves. A limit ends only the hint, and not the game.
    fn advice(&mut self, at: &Position) -> Result<String> {
        let strategy = self.session.work(|analyst| {
            let subject = query::played_subject(analyst, at.clone(), at.clone())?;
            query::strategy_for(analyst, subject)
        });
        match strategy {
            Ok(mut strategy) => {
                strategy.moves.truncate(PAGE);
                Ok(moves::advice(&strategy, self.output.terminal()))
            }
            Err(error) if error.kind() == ErrorKind::Limit => Ok(format!("There is no hint: {error}.\n")),
            Err(error) => Err(error),
        }
    }

    fn announce_and_make(&mut self, played: Move) -> Result<()> {
        let text = MoveText::new(&self.game.at, &played).on_one_line();
        self.say(&format!("{}: {text}\n", words::name(self.game.to_move)))?;
        self.game.make(played);
        Ok(())
    }
}
