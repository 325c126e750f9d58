//! Tests that the manual's tables are those that drive `help`, and that the examples in them run.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "the manual is a folder of files"
)]

use super::{Answer, manual};
use crate::Session;
use crate::lang::builtin::{Builtin, GROUPS};
use crate::syntax::command::COMMANDS;

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

/// Holds the marked stretch of a page to `text`, or with `GRUNDY_UPDATE_DOCS` writes it there.
fn generated(page: &str, text: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let old = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (start, end) = (old.find("<!-- generated -->").unwrap(), old.find("<!-- end -->").unwrap());
    let new = format!("{}<!-- generated -->\n\n{}\n\n{}", &old[..start], text.trim(), &old[end..]);
    if std::env::var_os("GRUNDY_UPDATE_DOCS").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(old == new, "docs/{page} is out of date: run `GRUNDY_UPDATE_DOCS=1 cargo test manual`");
    }
}

#[test]
fn the_manual_lists_the_built_ins() {
    let row = |builtin: &Builtin| {
        let forms: Vec<String> = builtin.forms.iter().map(|form| format!("`{}`", form.0)).collect();
        format!(
            "| {} | {} | `{}` is `{}` |\n",
            forms.join("<br>"),
            cell(builtin.about),
            cell(builtin.example.0),
            builtin.example.1
        )
    };
    let group = |(name, all): &(&str, &[Builtin])| {
        format!("## {name}\n\n| Call | Gives | Example |\n|---|---|---|\n{}\n", all.iter().map(row).collect::<String>())
    };
    generated("builtins.md", &GROUPS.iter().map(group).collect::<String>());
}

#[test]
fn the_manual_lists_the_commands() {
    let rows =
        COMMANDS.iter().map(|command| format!("| `{}` | {} | `{}` |\n", command.usage, command.about, command.example));
    generated("commands.md", &format!("| Command | Answers | Example |\n|---|---|---|\n{}", rows.collect::<String>()));
}

#[test]
fn the_manual_lists_the_games() {
    let Answer::Games(games) = Session::new().command(|project, _| manual::games(&mut project.symbols)).unwrap() else {
        panic!("no list")
    };
    let rows = games.iter().map(|game| {
        format!("| `{}` | {} | [{2}](../{3}) |\n", game.heading, game.about, &game.file["games/".len()..], game.file)
    });
    generated("games.md", &format!("| Call | Rules | File |\n|---|---|---|\n{}", rows.collect::<String>()));
}

#[test]
fn every_example_runs_and_gives_what_it_says() {
    let mut session = Session::new();
    for builtin in Builtin::all() {
        let printed = session.run(&format!("[({})]", builtin.example.0)).unwrap().to_string();
        assert_eq!(printed, format!("[{}]\n", builtin.example.1), "{}", builtin.name());
        assert!(
            !crate::lang::check::library::PUBLIC.contains_key(builtin.name()),
            "a shipped game hides behind {}",
            builtin.name()
        );
    }
    for command in COMMANDS.iter().filter(|command| command.word() != "load") {
        assert!(session.answer(command.example, &mut super::Whole::default()).unwrap().passed(), "{}", command.example);
    }
}
