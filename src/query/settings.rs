//! The settings of a session. A flag on the command line and `set` at the prompt both go through [`Settings::set`].

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::Answer;
use crate::analysis::play::Player;
use crate::base::cache::Cache;
use crate::base::{Diagnostic, Limits, Native, Pruning, Result, Tuning, size_text};
use crate::syntax::file::expand_home;

/// Words that put a setting back to its default.
const OFF: [&str; 3] = ["off", "none", "default"];
/// Extensions of formats that a user may hope for, but that would be written as text.
const UNWRITABLE_EXTENSIONS: [&str; 6] = [".png", ".pdf", ".jpg", ".jpeg", ".xlsx", ".docx"];
const LEAST_MEMORY_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Bfile,
    Dot,
    Svg,
    Tikz,
}

impl Format {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Format::iter().map(Format::name)
    }

    /// The extensions of an output file that pick this format.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Format::Text => &["txt"],
            Format::Json => &["json", "jsonl"],
            Format::Csv => &["csv"],
            Format::Markdown => &["md"],
            Format::Latex => &["tex"],
            Format::Bfile => &["b", "bfile"],
            Format::Dot => &["dot", "gv"],
            Format::Svg => &["svg"],
            Format::Tikz => &["tikz"],
        }
    }

    /// The format that has `word` as its name or as an extension.
    fn named(word: &str) -> Option<Format> {
        Format::iter().find(|format| format.name() == word || format.extensions().contains(&word))
    }

    fn of_path(path: &Path) -> Option<Format> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        Format::iter().find(|format| format.extensions().contains(&extension.as_str()))
    }
}

/// The OEIS wants the b-file of the sequence A002186 under the name `b002186.txt`.
fn is_bfile_name(path: &Path) -> bool {
    let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix('b')?.strip_suffix(".txt"));
    number.is_some_and(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

/// Whom the user plays against.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Opponent {
    #[default]
    Machine,
    Human,
}

#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// The format that was asked for by name. Read it through [`Settings::format`].
    format: Option<Format>,
    pub output: Option<PathBuf>,
    pub limits: Limits,
    pub tuning: Tuning,
    /// How many moves deep `graph` goes.
    pub depth: Option<u64>,
    /// The first index of a b-file.
    pub offset: Option<i64>,
    /// Whether the machine makes the first move of `play`.
    pub machine_starts: bool,
    pub opponent: Opponent,
    /// In how many of a hundred turns the machine errs on purpose.
    pub mistakes: u8,
}

/// Reads a memory limit in lower case: `500m`, `1.5gb`, `2gib`, or a number of bytes. Every unit is a power of 1024.
fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let prefix = unit.trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
    let bytes = number.trim().parse::<f64>().ok()? * (1u64 << (10 * power)) as f64;
    (bytes >= LEAST_MEMORY_LIMIT as f64).then_some(bytes as u64)
}

/// Reads a positive number of seconds: `5`, `0.5` or `5s`.
fn parse_timeout(text: &str) -> Option<Duration> {
    let seconds: f64 = text.trim_end_matches('s').trim().parse().ok()?;
    if seconds > 0.0 { Duration::try_from_secs_f64(seconds).ok() } else { None }
}

/// The error for a setting that cannot take the value that was `written`. It takes what is `wanted`.
fn wrong_value(name: &str, written: &str, wanted: &str) -> Diagnostic {
    let message = match written {
        "" => format!("`{name}` needs a value"),
        _ => format!("`{written}` is not a value for `{name}`"),
    };
    Diagnostic::usage(message).help(format!("it takes {wanted}"))
}

impl Settings {
    /// A format that is asked for wins over the one that the output's extension picks.
    pub fn format(&self) -> Format {
        self.format.or_else(|| Format::of_path(self.output.as_ref()?)).unwrap_or(Format::Text)
    }

    /// As [`Settings::format`], but a sequence that goes to a file with the name of a b-file is written as one.
    pub fn format_for(&self, answer: &Answer) -> Format {
        let is_named_so = self.format.is_none() && self.output.as_deref().is_some_and(is_bfile_name);
        match answer {
            Answer::Table(table) if is_named_so && table.is_sequence() => Format::Bfile,
            _ => self.format(),
        }
    }

    /// Who makes the first move of `play`.
    pub fn first_player(&self) -> Player {
        match self.opponent {
            Opponent::Human => Player::First,
            Opponent::Machine if self.machine_starts => Player::Machine,
            Opponent::Machine => Player::You,
        }
    }

    /// Changes the setting `name`, which may be spelt as its flag is, to the value that was `written`.
    pub fn set(&mut self, name: &str, written: &str) -> Result<()> {
        let name = name.trim_start_matches('-').to_lowercase().replace('_', "-");
        let value = written.to_lowercase();
        let wrong = |wanted: &str| wrong_value(&name, written, wanted);
        let is_off = OFF.contains(&value.as_str());
        // Whether a switch is to be on. `no-hints on` means `hints off`.
        let switch = || match value.as_str() {
            "" | "on" | "true" | "yes" => Ok(!name.starts_with("no-")),
            "off" | "false" | "no" => Ok(name.starts_with("no-")),
            _ => Err(wrong("`on` or `off`")),
        };
        match name.as_str() {
            "format" if is_off => self.format = None,
            "format" => {
                let names: Vec<&str> = Format::names().collect();
                self.format = Some(Format::named(&value).ok_or_else(|| wrong(&names.join(", ")))?);
            }
            "output" if written.is_empty() => return Err(wrong("a path, or `off`")),
            "output" if is_off || value == "-" => self.output = None,
            "output" => {
                if self.format.is_none() && UNWRITABLE_EXTENSIONS.iter().any(|extension| value.ends_with(extension)) {
                    return Err(Diagnostic::usage(format!("grundy cannot write the format of {written}"))
                        .help("write .svg for a picture or .csv for a table, and convert that"));
                }
                self.output = Some(expand_home(&*self.limits.platform.files, written));
            }
            "timeout" if is_off => self.limits.timeout = None,
            "timeout" => {
                let timeout = parse_timeout(&value);
                self.limits.timeout = Some(timeout.ok_or_else(|| wrong("a positive number of seconds, or `off`"))?);
            }
            "max-memory" if is_off => self.limits.memory = None,
            "max-memory" => {
                self.limits.memory =
                    Some(parse_size(&value).ok_or_else(|| wrong("a size such as `500M` or `2G`, of at least 1M"))?)
            }
            "cache" if written.is_empty() => return Err(wrong("a folder, or `off`")),
            "cache" if is_off => self.limits.cache = None,
            "cache" => {
                let files = &self.limits.platform.files;
                let cache = Cache::open(&expand_home(&**files, written), files.clone())?;
                if self.limits.cache.as_ref().is_none_or(|present| present.folder() != cache.folder()) {
                    self.limits.cache = Some(Arc::new(cache));
                }
            }
            "hints" | "no-hints" => self.tuning.hints = switch()?,
            "native" if value == "eager" => self.tuning.native = Native::Eager,
            "native" | "no-native" => {
                self.tuning.native = if switch()? { Tuning::default().native } else { Native::Never }
            }
            "pruning" => {
                self.tuning.pruning = match value.as_str() {
                    "auto" => Pruning::Auto,
                    "always" => Pruning::Always,
                    "never" => Pruning::Never,
                    _ => return Err(wrong("`auto`, `always` or `never`")),
                }
            }
            "threads" if is_off => self.limits.threads = None,
            "threads" => self.limits.threads = Some(value.parse().map_err(|_| wrong("a number from 1 up"))?),
            "depth" if is_off => self.depth = None,
            "depth" => self.depth = Some(value.parse().map_err(|_| wrong("a number of moves, or `off`"))?),
            "offset" if is_off => self.offset = None,
            "offset" => self.offset = Some(value.parse().map_err(|_| wrong("the first index, such as 0, or `off`"))?),
            "first" if ["you", "me", "human"].contains(&value.as_str()) => self.machine_starts = false,
            "first" if ["machine", "computer"].contains(&value.as_str()) => self.machine_starts = true,
            "first" => return Err(wrong("`you` or `machine`")),
            "opponent" if ["machine", "computer"].contains(&value.as_str()) => self.opponent = Opponent::Machine,
            "opponent" if ["human", "person"].contains(&value.as_str()) => self.opponent = Opponent::Human,
            "opponent" => return Err(wrong("`machine` or `human`")),
            "mistakes" if is_off => self.mistakes = 0,
            "mistakes" => {
                let share = value.trim_end_matches('%').trim().parse().ok().filter(|&share| share <= 100);
                self.mistakes = share.ok_or_else(|| wrong("a whole percentage from 0 to 100, such as `25%`"))?;
            }
            "method" if value == "auto" || value == "plain" => self.tuning.plain = value == "plain",
            "method" => return Err(wrong("`auto` or `plain`")),
            _ => {
                let names = self.listed().into_iter().map(|(name, _)| name);
                return Err(Diagnostic::usage(format!("`{name}` is not a setting"))
                    .help("`set` alone lists them")
                    .suggest(&name, names));
            }
        }
        Ok(())
    }

    /// Each setting, with its value as `set` would read it.
    pub fn listed(&self) -> Vec<(&'static str, String)> {
        let switch = |on: bool| if on { "on" } else { "off" }.to_owned();
        vec![
            ("format", self.format().name().to_owned()),
            ("output", self.output.as_ref().map_or("off".into(), |path| path.display().to_string())),
            ("timeout", self.limits.timeout.map_or("off".into(), |timeout| timeout.as_secs_f64().to_string())),
            ("max-memory", self.limits.memory.map_or("default".into(), size_text)),
            ("cache", self.limits.cache.as_ref().map_or("off".into(), |cache| cache.folder().display().to_string())),
            ("depth", self.depth.map_or("off".into(), |depth| depth.to_string())),
            ("offset", self.offset.map_or("off".into(), |offset| offset.to_string())),
            ("first", if self.machine_starts { "machine" } else { "you" }.to_owned()),
            ("opponent", if self.opponent == Opponent::Human { "human" } else { "machine" }.to_owned()),
            ("mistakes", format!("{}%", self.mistakes)),
            ("threads", self.limits.threads.map_or("default".into(), |threads| threads.to_string())),
            ("native", switch(self.tuning.native != Native::Never)),
            ("hints", switch(self.tuning.hints)),
            ("method", if self.tuning.plain { "plain" } else { "auto" }.to_owned()),
        ]
    }
}
