//! Tests that the manual's tables are those that drive `help`, and that the examples in them run.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "the manual is a folder of files"
)]

use super::{Answer, Whole, manual};
use crate::Session;
use crate::lang::builtin::{Builtin, Example, GROUPS};
use crate::lang::check::library;
use crate::syntax::command::COMMANDS;

/// Escapes `text` for a cell of a Markdown table.
fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

/// Asserts that the generated section of a page in `docs/` is `text`. With `GRUNDY_UPDATE_DOCS` set, writes it there.
fn assert_generated(page: &str, text: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let old = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let start = old.find("<!-- generated -->").unwrap();
    let end = old.find("<!-- end -->").unwrap();
    let new = format!("{}<!-- generated -->\n\n{}\n\n{}", &old[..start], text.trim(), &old[end..]);
    if std::env::var_os("GRUNDY_UPDATE_DOCS").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(old == new, "docs/{page} is out of date: run `GRUNDY_UPDATE_DOCS=1 cargo test manual`");
    }
}

#[test]
fn the_manual_lists_the_built_ins() {
    let mut text = String::new();
    for group in &GROUPS {
        text += &format!("## {}\n\n| Call | Gives | Example |\n|---|---|---|\n", group.title);
        for builtin in group.builtins {
            let calls: Vec<_> = builtin.overloads.iter().map(|overload| format!("`{}`", overload.signature)).collect();
            let Example { input, output } = builtin.example;
            text +=
                &format!("| {} | {} | `{}` is `{output}` |\n", calls.join("<br>"), cell(builtin.about), cell(input));
        }
        text += "\n";
    }
    assert_generated("builtins.md", &text);
}

#[test]
fn the_manual_lists_the_commands() {
    let mut text = String::from("| Command | Answers | Example |\n|---|---|---|\n");
    for command in &COMMANDS {
        text += &format!("| `{}` | {} | `{}` |\n", command.usage, command.about, command.example);
    }
    assert_generated("commands.md", &text);
}

#[test]
fn the_manual_lists_the_games() {
    let answer = Session::new().command(|project, _| manual::games(&mut project.symbols)).unwrap();
    let Answer::Games(games) = answer else { panic!("no list") };
    let mut text = String::from("| Call | Rules | File |\n|---|---|---|\n");
    for game in games {
        let file_name = game.file.strip_prefix("games/").unwrap();
        text += &format!("| `{}` | {} | [{file_name}](../{}) |\n", game.heading, game.about, game.file);
    }
    assert_generated("games.md", &text);
}

#[test]
fn no_built_in_hides_a_shipped_game() {
    for name in Builtin::all().map(Builtin::name) {
        assert!(!library::PUBLIC.contains_key(name), "a shipped game hides behind {name}");
    }
}

#[test]
fn every_example_runs_and_gives_what_it_says() {
    let mut session = Session::new();
    for builtin in Builtin::all() {
        // Inside a list, a position is printed and not solved.
        let printed = session.run(&format!("[({})]", builtin.example.input)).unwrap().to_string();
        assert_eq!(printed, format!("[{}]\n", builtin.example.output), "{}", builtin.name());
    }
    // The example of `load` names a file that does not exist.
    for command in COMMANDS.iter().filter(|command| command.word() != "load") {
        assert!(session.answer(command.example, &mut Whole::default()).unwrap().passed(), "{}", command.example);
    }
}
