//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::base::{Diagnostic, Result};
use crate::query::{Format, Settings};
use crate::syntax::command::{COMMANDS, CommandHelp};

const USAGE: &str = "grundy [FLAGS] [FILE.game]...         the prompt, or commands from a pipe
       grundy [FLAGS] COMMAND...             one command
       grundy [FLAGS] test [PATH]...         the tests in files or folders
       grundy completions SHELL              a completion script";

const EXAMPLES: &str = "Examples:
  grundy eval 'dim(16)'
  grundy strategy 'nim(3, 4, 5)'
  grundy -f my.game table 'g(n) for n in 0..30'
  grundy play 'chomp(3, 4)' --first machine
  grundy plot 'wythoff(a, b) for a in 0..50, b in 0..50' --output wythoff.svg
  grundy test my.game
  grundy help                    lists the commands and the built-ins

Exit status: 0 done, 1 an error or a failed check, 2 bad usage, 3 a limit reached, 130 interrupted.";

/// Write an impartial game's rules in a few lines; ask who wins, how, and what the pattern is.
#[derive(Parser)]
#[command(name = "grundy", version, override_usage = USAGE, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Arguments {
    /// A command, its words quoted as one or given apart; or files for the prompt
    #[arg(value_name = "COMMAND")]
    words: Vec<OsString>,

    /// Load this file first; may be repeated
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Vec<PathBuf>,

    /// text, json, csv, markdown, latex or bfile; svg for `plot` and `graph`, and dot for `graph`
    #[arg(long, value_name = "FORMAT")]
    format: Option<String>,

    /// Write the result there; the extension picks the format
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    output: Option<String>,

    /// Stop a command after this long
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<String>,

    /// Stop a command that needs more, as in 500M or 2G [default: three quarters of the machine's]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<String>,

    /// Ignore `same as` and `worth`
    #[arg(long)]
    no_hints: bool,

    /// Interpret the rules, and never compile them to machine code
    #[arg(long)]
    no_native: bool,

    /// Use at most this many threads, by default one to a core; answers never depend on it
    #[arg(long, value_name = "N")]
    threads: Option<String>,

    /// auto, or plain: the definition itself, with no shortcut
    #[arg(long, value_name = "METHOD")]
    method: Option<String>,

    /// With `graph`: go no further than this many moves
    #[arg(long, value_name = "N")]
    depth: Option<String>,

    /// With a b-file: count its rows from this index
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    offset: Option<String>,
    /// With `play`: who starts, you or machine
    #[arg(long, value_name = "WHO")]
    first: Option<String>,

    /// With `test`: rewrite the snapshots
    #[arg(long)]
    pub update: bool,

    /// With `test`: run the slow tests too
    #[arg(long)]
    pub slow: bool,
}

pub(super) enum Task {
    /// To the prompt, or to a pipe.
    Listen,
    Command(String),
    Test(Vec<PathBuf>),
    Completions(Shell),
}

/// The script that teaches `shell` the commands and the flags.
pub(super) fn completions(shell: Shell) -> String {
    let paths = || clap::Arg::new("words").num_args(0..).value_hint(clap::ValueHint::AnyPath);
    let commands = COMMANDS
        .iter()
        .map(|command| (command.word(), command.about))
        .filter(|(word, _)| !["load", "reload", "let", "set", "quit"].contains(word));
    let others =
        [("test", "Runs the tests in files or folders."), ("completions", "Prints a completion script for a shell.")];
    let root = Arguments::command()
        .disable_help_subcommand(true)
        .mut_args(|arg| if arg.is_positional() { arg.hide(true) } else { arg.global(true) });
    let root = root
        .mut_arg("format", |arg| arg.value_parser(Format::names().collect::<Vec<_>>()))
        .mut_arg("method", |arg| arg.value_parser(["auto", "plain"]));
    let mut root = root
        .subcommands(commands.chain(others).map(|(word, about)| clap::Command::new(word).about(about).arg(paths())));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "grundy", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

impl Arguments {
    /// Exits if they ask for help, or do not parse.
    pub fn read() -> Arguments {
        // An expression may start with a minus sign. A blank in front tells it from a flag, and means nothing.
        let is_expression = |word: &str| {
            let rest = word.strip_prefix('-').filter(|rest| !rest.is_empty() && !rest.starts_with('-'));
            rest.is_some_and(|rest| !rest.chars().all(char::is_alphabetic) && !rest.ends_with(".game"))
        };
        Arguments::parse_from(std::env::args_os().map(|word| match word.to_str().filter(|word| is_expression(word)) {
            Some(expression) => format!(" {expression}").into(),
            None => word,
        }))
    }

    pub fn apply(&self, settings: &mut Settings) -> Result<()> {
        let valued = [
            ("format", &self.format),
            ("output", &self.output),
            ("timeout", &self.timeout),
            ("max-memory", &self.max_memory),
            ("method", &self.method),
            ("threads", &self.threads),
            ("depth", &self.depth),
            ("offset", &self.offset),
            ("first", &self.first),
        ];
        let switches = [("no-hints", self.no_hints), ("no-native", self.no_native)]
            .into_iter()
            .filter(|switch| switch.1)
            .map(|(name, _)| (name, "on"));
        let valued = valued.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?.trim_start())));
        valued.chain(switches).try_for_each(|(name, value)| settings.set(name, value))
    }

    /// The files to load first, and what to do then.
    pub fn task(&self) -> Result<(Vec<PathBuf>, Task)> {
        let is_file = |word: &&OsString| {
            let (path, text) = (Path::new(word), word.to_string_lossy());
            let is_command = CommandHelp::named(crate::syntax::scan::first_word(&text)).is_some() || text == "test";
            let has_extension = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("game"));
            if is_command {
                has_extension && (path.exists() || !text.contains(' '))
            } else {
                has_extension || path.exists() && text.contains(['/', '.'])
            }
        };
        let (named, words) = self.words.split_at(self.words.iter().take_while(is_file).count());
        let files = self.file.iter().cloned().chain(named.iter().map(PathBuf::from)).collect();
        let task = match words {
            [first, paths @ ..] if first.eq_ignore_ascii_case("test") => {
                Task::Test(paths.iter().map(PathBuf::from).collect())
            }
            _ if self.update || self.slow => {
                return Err(Diagnostic::usage("`--update` and `--slow` belong to `grundy test`"));
            }
            [first, shell @ ..] if first == "completions" => {
                let shell = shell.first().and_then(|shell| shell.to_str()?.parse().ok());
                Task::Completions(shell.ok_or_else(|| {
                    Diagnostic::usage("`completions` needs a shell")
                        .help("choose bash, zsh, fish, elvish or powershell")
                })?)
            }
            [] => Task::Listen,
            _ => {
                let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
                Task::Command(
                    words
                        .ok_or_else(|| {
                            Diagnostic::usage("the command is not UTF-8").help("set the terminal's encoding to UTF-8")
                        })?
                        .join(" "),
                )
            }
        };
        Ok((files, task))
    }
}
