//! The prompt, on a pseudo-terminal.

use std::io::Write;

use rexpect::session::{PtySession, spawn_command};

use crate::support::Folder;

pub struct Terminal(PtySession);

impl Terminal {
    pub fn open(folder: &Folder, args: &[&str], colour: bool) -> Terminal {
        let mut command = folder.command(args);
        command.env("TERM", "xterm").env("NO_COLOR", if colour { "" } else { "1" });
        Terminal(spawn_command(command, Some(30_000)).unwrap())
    }

    /// Returns what came before `text`.
    #[track_caller]
    pub fn see(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    /// Waits for the prompt, and types.
    #[track_caller]
    pub fn enter(&mut self, keys: &str) -> &mut Terminal {
        self.see("grundy> ");
        self.press(keys)
    }

    pub fn quit(mut self) {
        self.enter("\x04").0.exp_eof().unwrap();
    }
}

#[test]
fn a_game_is_typed_over_several_lines_or_loaded_by_a_completed_path() {
    let folder = Folder::new();
    folder.write("stones.game", "game stones(n) { move for k in 1..3 -> stones(n - k) }");
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("game one(n) {\r  move -> one(n - 1)\r}\rone(7)\r").see("one(7) has value 1");
    terminal.enter("loa\t").see("load");
    terminal.press("\x15load sto\t\r").see("loaded stones.game: stones(n)");
    terminal.enter("strat\t ston\t(6)\r").see("stones(6) has value 2");
    terminal.quit();
}

#[test]
fn signatures_are_hinted_and_words_are_coloured() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], true);
    terminal.enter("eval ridinim(1").see("ridinim(a, b, c)");
    terminal
        .press(", 2, 3)")
        .see("\x1b[1;35meval\x1b[0m ridinim(\x1b[36m1\x1b[0m, \x1b[36m2\x1b[0m, \x1b[36m3\x1b[0m)");
    terminal.press("\r").see("has value \x1b[1m0\x1b[0m");
    terminal.quit();
}

#[test]
fn long_work_shows_progress_and_ctrl_c_returns_to_the_prompt() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("sum(1 for n in 1..1e18)\r").see("Ctrl-C stops");
    terminal.press("\x03").see("interrupted");
    terminal.enter("dim(16)\r").see("has value 5");
    terminal.quit();
}

#[test]
fn two_prompts_share_a_history_that_outlives_them() {
    let folder = Folder::new();
    let (mut first, mut second) = (Terminal::open(&folder, &[], false), Terminal::open(&folder, &[], false));
    first.enter("heap(41)\r").see("value 41");
    second.enter("heap(42)\r").see("value 42");
    first.enter("heap(43)\r").see("value 43");
    first.quit();
    second.quit();
    let mut third = Terminal::open(&folder, &[], false);
    third.enter("\x1b[A\x1b[A\r").see("value 42");
    third.quit();
    assert!(["41", "42", "43"].iter().all(|n| folder.read("state/grundy/history").contains(n)));
}

#[test]
fn a_history_that_cannot_be_kept_is_said_once() {
    let folder = Folder::new();
    folder.write("state", "not a folder");
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("heap(41)\r").see("the history is kept only until you quit");
    terminal.see("value 41");
    assert!(!terminal.enter("heap(42)\r").see("value 42").contains("history"));
    terminal.quit();
}

#[test]
fn a_game_is_played_and_the_prompt_comes_back() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("play cram(2, 3)\r").see("1 # # #");
    for (keys, words) in [
        ("cover it\r", "names no single move"),
        ("hint\r", "winning move"),
        ("cover (0, 1) and (1, 1)\r", "Machine: cover"),
        ("1\r", "You win."),
    ] {
        terminal.see("your move> ");
        terminal.press(keys).see(words);
    }
    terminal.enter("table heap(n) for n in 0..3\r").see("value");
    assert!(!terminal.see(" 1 2 3").contains('\x1b'), "NO_COLOR is set");
    terminal.quit();
}

#[test]
fn a_completed_path_with_a_space_is_loaded() {
    let folder = Folder::new();
    folder.write("my rules.game", "const X = 7");
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("load my\t\r").see("loaded my rules.game");
    terminal.quit();
}

#[test]
fn a_byte_that_is_not_utf8_loses_no_definition() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("let kept = 6 * 7\r");
    terminal.enter("1 + ").0.process().get_file_handle().unwrap().write_all(b"\xff").unwrap();
    terminal.press("").see("UTF-8");
    terminal.enter("kept + 100\r").see("142");
    terminal.quit();
}

#[test]
fn the_prompt_stays_on_the_terminal_when_the_results_go_to_a_file() {
    let folder = Folder::new();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "exec \"$0\" > out.txt", env!("CARGO_BIN_EXE_grundy")]).current_dir(folder.path(""));
    // A relative path is no place for the history, by the XDG specification.
    shell.env("TERM", "xterm").env("XDG_STATE_HOME", "relative").env("HOME", folder.path("home"));
    let mut terminal = Terminal(spawn_command(shell, Some(30_000)).unwrap());
    terminal.enter("6 * 7\r").see("\n");
    terminal.quit();
    assert_eq!(folder.read("out.txt"), "42\n");
    assert!(folder.read("home/.local/state/grundy/history").contains("6 * 7") && !folder.path("relative").exists());
}

#[test]
fn a_number_with_two_meanings_is_asked_about_and_a_game_can_go_on_after_its_end() {
    let folder = Folder::new();
    let mut terminal = Terminal::open(&folder, &[], false);
    terminal.enter("play subtraction(10, 1, 3, 4)\r").see("your move> ");
    terminal.press("3\r").see("Which do you mean by `3`?");
    terminal.see("b  move 2, take 3");
    terminal.see("your move> ");
    terminal.press("b\r").see("You: take 3");
    // The list has no fourth move, the first takes 1, and a dot asks for the third.
    for (typed, made) in [("4", "You: take 4"), ("1", "You: take 1"), ("3.", "You: take 4")] {
        terminal.see("your move> ");
        terminal.press("undo\r").see("subtraction(10");
        terminal.see("your move> ");
        terminal.press(&format!("{typed}\r")).see(made);
    }
    terminal.see("your move> ");
    terminal.press("1\r").see("Your 1st move lost the game");
    terminal.see("`again` for another game");
    terminal.enter("retry\r").see("subtraction(10");
    terminal.see("your move> ");
    terminal.press("quit\r");
    terminal.enter("play heap(1)\r").see("your move> ");
    terminal.press("1\r").see("You win.");
    terminal.quit();
}
