//! Answers `games`, `help` and `source`, from the tables of commands, keywords and built-ins and from the definitions'
//! own help text.

use indexmap::IndexSet;

use super::{Answer, GameListing};
use crate::base::{Diagnostic, Result, ScopeId, Span, counted};
use crate::lang::builtin::{Builtin, Example, GROUPS};
use crate::lang::check::{Definition, Interface, Kind, PROMPT, Referent, SymbolTable, undefined_name};
use crate::syntax::command::{COMMANDS, CommandHelp};
use crate::syntax::keyword::{self, KEYWORDS, KeywordHelp};

/// The summary of a loaded file names at most this many of its games.
const MOST_GAMES_IN_SUMMARY: usize = 8;

/// Every definition that can be named at the prompt, the user's own first. This checks all the shipped files.
pub(crate) fn visible(symbols: &mut SymbolTable) -> Result<Vec<Definition>> {
    let names: IndexSet<String> = symbols.visible_names(PROMPT).map(String::from).collect();
    let mut definitions = Vec::new();
    for name in names {
        if let Some(Referent::Defined(id)) = symbols.lookup(PROMPT, &name)? {
            definitions.push(symbols.definition(id).clone());
        }
    }
    Ok(definitions)
}

fn first_sentence(help: &str) -> String {
    let text = help.split_whitespace().collect::<Vec<_>>().join(" ");
    text.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
}

fn is_game_or_sum(definition: &Definition) -> bool {
    matches!(definition.kind(), Some(Kind::Game | Kind::Sum))
}

pub(crate) fn games(symbols: &mut SymbolTable) -> Result<Answer> {
    let mut listed = Vec::new();
    for game in visible(symbols)?.into_iter().filter(is_game_or_sum) {
        let Some(declaration) = &game.declaration else { continue };
        listed.push(GameListing {
            name: game.name.to_string(),
            heading: game.heading(),
            about: first_sentence(&declaration.help),
            file: declaration.span.source.name.clone(),
        });
    }
    Ok(Answer::Games(listed))
}

/// A summary of the public names of a loaded file, such as `take(n), 2 other names`.
pub(crate) fn contents(symbols: &SymbolTable, scope: ScopeId) -> String {
    let public: Vec<&Definition> =
        symbols.scope(scope).public_entries().map(|(_, id)| symbols.definition(id)).collect();
    let games = public.iter().filter(|definition| is_game_or_sum(definition));
    let mut items: Vec<String> = games.take(MOST_GAMES_IN_SUMMARY).map(|game| game.heading()).collect();
    let unlisted = public.len() - items.len();
    if items.is_empty() {
        return counted(unlisted, "name");
    }
    if unlisted > 0 {
        items.push(counted(unlisted, "other name"));
    }
    items.join(", ")
}

/// The page for `help` without a topic.
fn overview() -> String {
    let mut page = String::from("Commands. STEPS are `for x in xs`, `if c` and `let x = e`, in any order.\n");
    for command in &COMMANDS {
        page += &format!("  {:<27}{}\n", command.usage, command.about);
    }
    page += "\nBuilt-ins\n";
    for group in &GROUPS {
        let names: Vec<&str> = group.builtins.iter().map(Builtin::name).collect();
        page += &format!("  {:<11}{}\n", group.title, names.join(" "));
    }
    page + "\n`help NAME` tells more about any of these, about a game, or about a keyword such as `game` or `move`.\n"
}

fn about_builtin(builtin: &Builtin) -> String {
    let signatures: String = builtin.overloads.iter().map(|overload| format!("{}\n", overload.signature)).collect();
    let Example { input, output } = builtin.example;
    let mut page = format!("{signatures}  {}\n  For example, {input} is {output}\n", builtin.about);
    if signatures.contains("seq<") {
        page += "  A seq is a list, a set or a string.\n";
    }
    if signatures.contains("...") {
        page += "  The items may also be given bare, as separate arguments.\n";
    }
    page
}

fn about_definition(definition: &Definition) -> String {
    let heading = match &definition.interface {
        Interface::Callable { kind: Kind::Game, .. } => format!("game {}", definition.heading()),
        Interface::Callable { kind: Kind::Sum, .. } => format!("sum {}", definition.heading()),
        Interface::Callable { kind: Kind::Function, result: Some(ty), .. } => {
            format!("fn {} -> {ty}", definition.heading())
        }
        Interface::Callable { result: Some(ty), .. } => format!("const {}: {ty}", definition.name),
        Interface::State(state) | Interface::Member(state, _) => {
            format!("state {} = {}", state.name, state.members.join(" | "))
        }
        Interface::Callable { result: None, .. } | Interface::Broken => definition.heading(),
    };
    let Some(declaration) = &definition.declaration else { return heading + "\n" };
    let help: String = declaration.help.lines().map(|line| format!("  {line}\n")).collect();
    format!("{heading}\n{help}  `source {}` shows its text, from {}.\n", definition.name, declaration.span.source.name)
}

/// The page for `help topic`. A word with several meanings, such as `sum` or `graph`, has a section for each.
pub(crate) fn help(symbols: &mut SymbolTable, topic: Option<&Span>) -> Result<Answer> {
    let Some(topic) = topic else { return Ok(Answer::Page(overview())) };
    let word = topic.text().to_lowercase();
    let mut sections = Vec::new();
    if let Some(CommandHelp { usage, about, example }) = CommandHelp::named(&word) {
        sections.push(format!("{usage}\n  {about}\n  For example: {example}\n"));
    }
    if let Some(KeywordHelp { example, about }) = keyword::named(&word).and_then(|keyword| keyword.help.as_ref()) {
        sections.push(format!("{example}\n  {about}\n"));
    }
    match symbols.lookup(PROMPT, topic.text())? {
        Some(Referent::Builtin(builtin)) => sections.push(about_builtin(builtin)),
        Some(Referent::Defined(id)) => sections.push(about_definition(symbols.definition(id))),
        None => {}
    }
    if sections.is_empty() {
        let keywords = KEYWORDS.iter().filter(|keyword| keyword.help.is_some()).map(|keyword| keyword.word);
        let topics: Vec<&str> = COMMANDS.iter().map(CommandHelp::word).chain(keywords).collect();
        return Err(undefined_name(symbols, PROMPT, topic, &topics));
    }
    Ok(Answer::Page(sections.join("\n")))
}

pub(crate) fn source(symbols: &mut SymbolTable, name: &Span) -> Result<Answer> {
    let declaration = match symbols.lookup(PROMPT, name.text())? {
        Some(Referent::Defined(id)) => symbols.definition(id).declaration.clone(),
        Some(Referent::Builtin(_)) => None,
        None => return Err(undefined_name(symbols, PROMPT, name, &[])),
    };
    let Some(declaration) = declaration else {
        let message = format!("`{}` is built in or was named by `let`, so it has no source", name.text());
        return Err(Diagnostic::name(name, message).help(format!("try `help {}`", name.text())));
    };
    let help: String = declaration.help.lines().map(|line| format!("## {line}").trim_end().to_owned() + "\n").collect();
    Ok(Answer::Page(format!("{help}{}\n", declaration.span.text())))
}
