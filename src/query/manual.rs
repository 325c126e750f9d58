//! `games`, `help` and `source`, from the tables of commands and built-ins and the definitions' own help text.

use indexmap::IndexSet;

use super::{Answer, Listed};
use crate::base::{Diagnostic, Result, ScopeId, Span};
use crate::lang::builtin::{Builtin, GROUPS};
use crate::lang::check::{Definition, Interface, Kind, PROMPT, Referent, SymbolTable};
use crate::syntax::command::{COMMANDS, CommandHelp};

/// The words of the language that `help` knows, each with an example and what it means.
#[rustfmt::skip]
const KEYWORDS: [(&str, &str, &str); 22] = [
    ("game", "game take(n) { move \"take {k}\" for k in 1..3 -> take(n - k) }", "Declares a game. Its parameters are its state. Its clauses are move, let, require, lose if, win if, draw if, goal, same as, worth and show."),
    ("sum", "sum both(n) = dim(n) + heap(n)", "As a declaration, names a position or a sum of positions."),
    ("state", "state Town = Port | Mill | Keep", "Declares a type of named states. Its name, as a value, is the list of them all."),
    ("fn", "fn double(n) = 2 * n", "Declares a pure function. A recursive one is memoized, and returns int unless it says `-> TYPE`."),
    ("const", "const TAKES = [1, 3, 4]", "Declares a constant, which is computed when it is first needed."),
    ("use", "use \"other.game\"", "Makes another file's own names visible. The path is relative to this file."),
    ("snapshot", "snapshot table dim(n) for n in 0..20", "In a file: an answer that `grundy test` compares with the one kept in snapshots/NAME.snap."),
    ("slow", "slow check grundy(chomp(12, 12)) == 41", "In a file: a test that only `grundy test --slow` runs."),
    ("move", "move \"take {k}\" for k in 1..n if k != 2 -> take(n - k)", "One move for each way through the steps. A move to an illegal position is dropped."),
    ("require", "require a <= b else \"the heaps are in order\"", "Narrows the legal states of a game."),
    ("lose", "lose if n == 1", "The player to move has lost: there is no move."),
    ("win", "win if n == 1", "The player to move has won: the one move left is a claim, to zero."),
    ("draw", "draw if n > 100", "The game is drawn: the one move left is a claim, to the same position."),
    ("goal", "goal n == 1", "As `lose if`, and marks what `solve` looks for."),
    ("same", "same as pair(b, a) if a > b", "A hint: this is the very same game, renamed, mirrored or split into parts. `verify` tests it."),
    ("worth", "worth star(n % 4)", "A hint: this has the same Grundy value, by a theorem. `verify` tests it."),
    ("for", "[k * k for k in 1..9 if k != 5]", "A step of a move, a comprehension or a command: once for each item of a list, a set or a string."),
    ("if", "if n > 0 then 1 else 0", "As an expression it has both branches. As a step, `if c` keeps the cases in which c holds."),
    ("in", "3 in {1, 3}", "Membership, and on strings a substring. `not in` is its opposite."),
    ("by", "9..1 by -2", "The step of a range. `a..b` includes b, and `a..<b` does not."),
    ("xor", "5 xor 3", "The nim-sum of integers, the symmetric difference of sets, and the sum of positions. A power is `**`."),
    ("show", "show \"{n} stones\"", "How `play` draws the state: a string, a board or a graph."),
];

/// Every definition that can be named at the prompt, the user's own first.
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

pub(crate) fn games(symbols: &mut SymbolTable) -> Result<Answer> {
    let games =
        visible(symbols)?.into_iter().filter(|definition| matches!(definition.kind(), Some(Kind::Game | Kind::Sum)));
    let listed = games.filter_map(|game| {
        let declaration = game.declaration.as_ref()?;
        let (about, file) = (first_sentence(&declaration.help), declaration.span.source.name.clone());
        Some(Listed { name: game.name.to_string(), heading: game.heading(), about, file })
    });
    Ok(Answer::Games(listed.collect()))
}

/// `take(n), 2 other names`: what a file has brought.
pub(crate) fn contents(symbols: &SymbolTable, scope: ScopeId) -> String {
    let (games, others): (Vec<&Definition>, Vec<_>) =
        symbols.declared_in(scope).partition(|d| matches!(d.kind(), Some(Kind::Game | Kind::Sum)));
    let mut pieces: Vec<String> = games.iter().take(8).map(|game| game.heading()).collect();
    let rest = others.len() + games.len() - pieces.len();
    if rest > 0 || pieces.is_empty() {
        pieces.push(crate::base::counted(rest, if pieces.is_empty() { "name" } else { "other name" }));
    }
    pieces.join(", ")
}

fn overview() -> String {
    let commands = COMMANDS.iter().map(|command| format!("  {:<27}{}\n", command.usage, command.about));
    let groups = GROUPS
        .iter()
        .map(|(group, all)| format!("  {group:<11}{}\n", all.iter().map(Builtin::name).collect::<Vec<_>>().join(" ")));
    format!(
        "Commands. STEPS are `for x in xs`, `if c` and `let x = e`, in any order.\n{}\nBuilt-ins\n{}\n\
         `help NAME` tells more about any of these, about a game, or about a keyword such as `game` or `move`.\n",
        commands.collect::<String>(),
        groups.collect::<String>()
    )
}

fn about_builtin(builtin: &Builtin) -> String {
    let forms: String = builtin.forms.iter().map(|form| format!("{}\n", form.0)).collect();
    let mut page =
        format!("{forms}  {}\n  For example, {} is {}\n", builtin.about, builtin.example.0, builtin.example.1);
    if forms.contains("seq<") {
        page += "  A seq is a list, a set or a string.\n";
    }
    if forms.contains("...") {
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
        _ => definition.heading(),
    };
    let Some(declaration) = &definition.declaration else { return heading + "\n" };
    let help: String = declaration.help.lines().map(|line| format!("  {line}\n")).collect();
    format!("{heading}\n{help}  `source {}` shows its text, from {}.\n", definition.name, declaration.span.source.name)
}

pub(crate) fn help(symbols: &mut SymbolTable, topic: Option<&Span>) -> Result<Answer> {
    let Some(topic) = topic else { return Ok(Answer::Page(overview())) };
    let (name, word) = (topic.text(), topic.text().to_lowercase());
    let mut pages = Vec::new();
    pages.extend(
        CommandHelp::named(&word).map(|c| format!("{}\n  {}\n  For example: {}\n", c.usage, c.about, c.example)),
    );
    pages.extend(
        KEYWORDS.iter().find(|keyword| keyword.0 == word).map(|(_, example, about)| format!("{example}\n  {about}\n")),
    );
    pages.extend(symbols.lookup(PROMPT, name)?.map(|referent| match referent {
        Referent::Builtin(builtin) => about_builtin(builtin),
        Referent::Defined(id) => about_definition(symbols.definition(id)),
    }));
    if pages.is_empty() {
        let words: Vec<&str> =
            COMMANDS.iter().map(CommandHelp::word).chain(KEYWORDS.map(|keyword| keyword.0)).collect();
        return Err(symbols.unknown(PROMPT, name, topic, &words));
    }
    Ok(Answer::Page(pages.join("\n")))
}

pub(crate) fn source(symbols: &mut SymbolTable, name: &Span) -> Result<Answer> {
    let declaration = match symbols.lookup(PROMPT, name.text())? {
        Some(Referent::Defined(id)) => symbols.definition(id).declaration.clone(),
        Some(Referent::Builtin(_)) => None,
        None => return Err(symbols.unknown(PROMPT, name.text(), name, &[])),
    };
    let Some(declaration) = declaration else {
        let message = format!("`{}` is built in or was named by `let`, so it has no source", name.text());
        return Err(Diagnostic::name(name, message).help(format!("try `help {}`", name.text())));
    };
    let help: String = declaration.help.lines().map(|line| format!("## {line}").trim_end().to_owned() + "\n").collect();
    Ok(Answer::Page(format!("{help}{}\n", declaration.span.text())))
}
