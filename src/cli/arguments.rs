//! The command line: its flags, which of its words are files and which a command, and completion scripts for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::base::{Diagnostic, Result};
use crate::query::{Format, Settings};
use crate::session::testing::TestFlags;
use crate::syntax::command::{COMMANDS, CommandHelp};
use crate::syntax::scan;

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

/// Write a combinatorial game's rules in a few lines; ask who wins, how, and what the pattern is.
#[derive(Parser)]
#[command(name = "grundy", version, override_usage = USAGE, after_help = EXAMPLES, args_override_self = true)]
pub(super) struct Arguments {
    /// A command, its words quoted as one or given apart; or files for the prompt
    #[arg(value_name = "COMMAND")]
    words: Vec<OsString>,

    /// Load this file first; may be repeated
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Vec<PathBuf>,

    /// text, json, csv, markdown, latex or bfile; svg or tikz for pictures, and dot for `graph`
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

    /// Keep finished values in this folder, and start from those that it has
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    cache: Option<String>,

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
    /// With `play`: machine, or human for two people at one keyboard
    #[arg(long, value_name = "WHO")]
    opponent: Option<String>,
    /// With `play`: how often the machine errs on purpose, as in 25%
    #[arg(long, value_name = "PERCENT")]
    mistakes: Option<String>,

    /// With `test`: rewrite the snapshots
    #[arg(long)]
    update: bool,

    /// With `test`: run the slow tests too
    #[arg(long)]
    slow: bool,
}

/// What the program is to do once its files are loaded.
pub(super) enum Action {
    /// Run commands from the prompt or a pipe.
    ReadCommands,
    Command(String),
    Test(Vec<PathBuf>, TestFlags),
    Completions(Shell),
}

/// The script that teaches `shell` the commands and the flags.
pub(super) fn completions(shell: Shell) -> String {
    const ONLY_FOR_THE_PROMPT: [&str; 5] = ["load", "reload", "let", "set", "quit"];
    let subcommand = |word: &'static str, about: &'static str| {
        let words = clap::Arg::new("words").num_args(0..).value_hint(clap::ValueHint::AnyPath);
        clap::Command::new(word).about(about).arg(words)
    };
    let commands = COMMANDS.iter().filter(|command| !ONLY_FOR_THE_PROMPT.contains(&command.word()));
    // The real parser takes a command as free words. A shell can offer them only if they are subcommands.
    let mut root = Arguments::command()
        .disable_help_subcommand(true)
        .mut_args(|arg| if arg.is_positional() { arg.hide(true) } else { arg.global(true) })
        .mut_arg("format", |arg| arg.value_parser(Format::names().collect::<Vec<_>>()))
        .mut_arg("method", |arg| arg.value_parser(["auto", "plain"]))
        .subcommands(commands.map(|command| subcommand(command.word(), command.about)))
        .subcommand(subcommand("test", "Runs the tests in files or folders."))
        .subcommand(subcommand("completions", "Prints a completion script for a shell."));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "grundy", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Whether `word` is an expression such as `-1 + 2`, though it starts as a short flag does.
fn is_negative_expression(word: &str) -> bool {
    let Some(rest) = word.strip_prefix('-') else { return false };
    let is_flag = rest.starts_with('-') || rest.chars().all(char::is_alphabetic) || rest.ends_with(".game");
    !is_flag
}

/// Whether `word` names a file to load, and does not begin the command.
fn names_file(word: &OsString) -> bool {
    let path = Path::new(word);
    let text = word.to_string_lossy();
    let starts_as_command = CommandHelp::named(scan::first_word(&text)).is_some() || text == "test";
    let has_extension = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("game"));
    if starts_as_command {
        // `table.game` is a file, and `load my.game` is a command.
        has_extension && (path.exists() || !text.contains(' '))
    } else {
        has_extension || (path.exists() && text.contains(['/', '.']))
    }
}

impl Arguments {
    /// Reads the `words` of a command line. Exits if they ask for help, or do not parse.
    pub fn read(words: impl Iterator<Item = OsString>) -> Arguments {
        // A blank in front keeps clap from taking an expression for a flag, and means nothing to the language.
        Arguments::parse_from(words.map(|word| match word.to_str() {
            Some(text) if is_negative_expression(text) => format!(" {text}").into(),
            _ => word,
        }))
    }

    /// Changes the `settings` as the flags say.
    pub fn apply(&self, settings: &mut Settings) -> Result<()> {
        let valued = [
            ("format", &self.format),
            ("output", &self.output),
            ("timeout", &self.timeout),
            ("max-memory", &self.max_memory),
            ("cache", &self.cache),
            ("method", &self.method),
            ("threads", &self.threads),
            ("depth", &self.depth),
            ("offset", &self.offset),
            ("first", &self.first),
            ("opponent", &self.opponent),
            ("mistakes", &self.mistakes),
        ];
        for (name, value) in valued {
            if let Some(value) = value {
                // `read` has put a blank before a negative number.
                settings.set(name, value.trim_start())?;
            }
        }
        for (name, is_given) in [("no-hints", self.no_hints), ("no-native", self.no_native)] {
            if is_given {
                settings.set(name, "on")?;
            }
        }
        Ok(())
    }

    /// The files to load first, and what to do then.
    pub fn files_and_action(&self) -> Result<(Vec<PathBuf>, Action)> {
        let file_count = self.words.iter().take_while(|word| names_file(word)).count();
        let (named, words) = self.words.split_at(file_count);
        let files = self.file.iter().cloned().chain(named.iter().map(PathBuf::from)).collect();
        Ok((files, self.action(words)?))
    }

    /// What the `words` after the files ask for.
    fn action(&self, words: &[OsString]) -> Result<Action> {
        match words {
            [first, paths @ ..] if first.eq_ignore_ascii_case("test") => {
                let flags = TestFlags { update: self.update, slow: self.slow };
                Ok(Action::Test(paths.iter().map(PathBuf::from).collect(), flags))
            }
            _ if self.update || self.slow => Err(Diagnostic::usage("`--update` and `--slow` belong to `grundy test`")),
            [first, rest @ ..] if first == "completions" => {
                let Some(shell) = rest.first().and_then(|shell| shell.to_str()?.parse().ok()) else {
                    return Err(Diagnostic::usage("`completions` needs a shell")
                        .help("choose bash, zsh, fish, elvish or powershell"));
                };
                Ok(Action::Completions(shell))
            }
            [] => Ok(Action::ReadCommands),
            _ => {
                let Some(words) = words.iter().map(|word| word.to_str()).collect::<Option<Vec<&str>>>() else {
                    return Err(
                        Diagnostic::usage("the command is not UTF-8").help("set the terminal's encoding to UTF-8")
                    );
                };
                Ok(Action::Command(words.join(" ")))
            }
        }
    }
}
