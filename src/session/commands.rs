//! What each command of the prompt does to the project, the analyst and the settings.

use super::typed_path::typed_path;
use crate::analysis::{self, Analyst};
use crate::base::{Diagnostic, Metered, Platform, Result, counted};
use crate::lang::check::{CheckedQuery, Kind, PROMPT, Referent, SymbolTable, check_let, check_query};
use crate::project::{Loaded, Project};
use crate::query::{self, Answer, Recipient, Settings, manual};
use crate::rules::Evaluates;
use crate::solver::report;
use crate::syntax::ast;
use crate::syntax::command::{Command, WordMeaning};
use crate::syntax::file::expand_home;

/// What a `word` means at the prompt, which decides whether a line that starts with it is a command.
pub(super) fn meaning(symbols: &mut SymbolTable, word: &str) -> WordMeaning {
    if symbols.behind_let(PROMPT, word).is_some() {
        return WordMeaning::Both;
    }
    match symbols.lookup(PROMPT, word) {
        Ok(Some(Referent::Defined(id))) if matches!(symbols.definition(id).kind(), None | Some(Kind::Constant)) => {
            WordMeaning::Value
        }
        Ok(Some(_)) => WordMeaning::Function,
        Ok(None) | Err(_) => WordMeaning::Nothing,
    }
}

pub(super) fn perform(
    command: Command,
    project: &mut Project,
    analyst: &mut Analyst,
    settings: &mut Settings,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    let Platform { files, memory, .. } = settings.limits.platform.clone();
    project.symbols.limits = settings.limits.clone();
    Ok(match command {
        Command::Nothing => Answer::Nothing,
        Command::Query(ref query) | Command::PlotOfLosing(ref query) => {
            let is_plotted = matches!(command, Command::PlotOfLosing(_));
            let query = CheckedQuery { is_plotted, ..check_query(&mut project.symbols, PROMPT, query)? };
            project.symbols.publish(analyst.program_mut());
            query::run(analyst, &query, settings, recipient)?
        }
        Command::Let(pattern, value) => {
            let checked = check_let(&mut project.symbols, &pattern, &value)?;
            project.symbols.publish(analyst.program_mut());
            let values = analysis::evaluate(analyst, &checked.values)?;
            Answer::Done { summary: String::new(), notices: project.name_values(checked, &values)? }
        }
        Command::Declare(ast::File { tests, .. }) if !tests.is_empty() => {
            return Err(Diagnostic::syntax(
                &tests[0].query.span,
                "here a test is a command of its own, with no `slow` or `snapshot`",
            )
            .help("put it on a line by itself, or in a file for `grundy test`"));
        }
        Command::Declare(file) => {
            Answer::Done { summary: String::new(), notices: project.declare(file, analyst.budget())? }
        }
        Command::Games => manual::games(&mut project.symbols)?,
        Command::Help(topic) => manual::help(&mut project.symbols, topic.as_ref())?,
        Command::Source(name) => manual::source(&mut project.symbols, &name)?,
        Command::Load(path) => {
            let written = typed_path(&*files, path.text());
            let Loaded { notices, scope, .. } = project
                .load_file(&expand_home(&*files, &written), analyst.budget())
                .map_err(|error| error.at(&path))?;
            Answer::Done {
                summary: format!("loaded {written}: {}", manual::contents(&project.symbols, scope)),
                notices,
            }
        }
        Command::Reload => {
            let (count, notices) = project.reload(analyst.budget())?;
            Answer::Done { summary: format!("reloaded {}", counted(count, "file")), notices }
        }
        Command::Stats => Answer::Stats {
            tables: report::tables(&analyst.solver),
            compiled: analyst.evaluator().count_machine_code(),
            resident: memory.in_use().resident,
            cache: settings.limits.cache.as_ref().map(|cache| cache.inventory()),
        },
        Command::Set(words) => match &words[..] {
            [] => Answer::Settings(settings.listed()),
            [name, value @ ..] => {
                settings.set(name, &typed_path(&*files, &value.join(" ")))?;
                Answer::Done { summary: String::new(), notices: vec![] }
            }
        },
        Command::Quit => Answer::Quit,
    })
}
