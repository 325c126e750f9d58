//! The flags, which `set` changes at the prompt.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Answer;
use crate::base::{Diagnostic, Limits, Native, Pruning, Result, Tuning, size_text};
use crate::project::expand_home;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Bfile,
    Dot,
    Svg,
}

/// Each format with its name and the extensions that pick it.
const FORMATS: [(Format, &str, &[&str]); 8] = [
    (Format::Text, "text", &["txt"]),
    (Format::Json, "json", &["json", "jsonl"]),
    (Format::Csv, "csv", &["csv"]),
    (Format::Markdown, "markdown", &["md"]),
    (Format::Latex, "latex", &["tex"]),
    (Format::Bfile, "bfile", &["b", "bfile"]),
    (Format::Dot, "dot", &["dot", "gv"]),
    (Format::Svg, "svg", &["svg"]),
];

impl Format {
    pub fn name(self) -> &'static str {
        FORMATS[self as usize].1
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|format| format.1)
    }

    fn of_path(path: &Path) -> Option<Format> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        FORMATS.iter().find(|format| format.2.contains(&extension.as_str())).map(|format| format.0)
    }
}

/// The OEIS wants the b-file of the sequence A002186 under the name `b002186.txt`.
fn is_bfile_name(path: &Path) -> bool {
    let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix('b')?.strip_suffix(".txt"));
    number.is_some_and(|digits| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_digit()))
}

#[derive(Clone, Default)]
pub(crate) struct Settings {
    format: Option<Format>,
    pub output: Option<PathBuf>,
    pub limits: Limits,
    pub tuning: Tuning,
    /// How many moves deep `graph` goes.
    pub depth: Option<usize>,
    /// The first index of a b-file.
    pub offset: Option<i64>,
    /// For `play`.
    pub machine_starts: bool,
}

/// `500M`, `1.5GB`, `2GiB`, or a number of bytes.
fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.trim_end_matches('b').trim_end_matches('i');
    let shift = 10 * ["", "k", "m", "g", "t"].iter().position(|&own| own == unit)?;
    let bytes = number.trim().parse::<f64>().ok()? * (1u64 << shift) as f64;
    (bytes >= (1 << 20) as f64).then_some(bytes as u64)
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

    pub fn set(&mut self, name: &str, written: &str) -> Result<()> {
        let (name, value) = (name.trim_start_matches('-').to_lowercase().replace('_', "-"), written.to_lowercase());
        let wrong = |wanted: &str| match written {
            "" => Diagnostic::usage(format!("`{name}` needs a value")).help(format!("it takes {wanted}")),
            _ => {
                Diagnostic::usage(format!("`{written}` is not a value for `{name}`")).help(format!("it takes {wanted}"))
            }
        };
        let is_off = ["off", "none", "default"].contains(&value.as_str());
        let switch = || match value.as_str() {
            "" | "on" | "true" | "yes" => Ok(!name.starts_with("no-")),
            "off" | "false" | "no" => Ok(name.starts_with("no-")),
            _ => Err(wrong("`on` or `off`")),
        };
        match name.as_str() {
            "format" if is_off => self.format = None,
            "format" => {
                let format = FORMATS.iter().find(|format| format.1 == value || format.2.contains(&value.as_str()));
                self.format = Some(format.ok_or_else(|| wrong(&Format::names().collect::<Vec<_>>().join(", ")))?.0);
            }
            "output" if written.is_empty() => return Err(wrong("a path, or `off`")),
            "output"
                if self.format.is_none()
                    && [".png", ".pdf", ".jpg", ".jpeg", ".xlsx", ".docx"].iter().any(|end| value.ends_with(end)) =>
            {
                return Err(Diagnostic::usage(format!("grundy cannot write the format of {written}"))
                    .help("write .svg for a picture or .csv for a table, and convert that"));
            }
            "output" => {
                self.output = (!is_off && value != "-").then(|| expand_home(&*self.limits.platform.files, written))
            }
            "timeout" if is_off => self.limits.timeout = None,
            "timeout" => {
                let seconds = value.trim_end_matches('s').trim().parse().ok().filter(|&seconds| seconds > 0.0);
                let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                self.limits.timeout = Some(timeout.ok_or_else(|| wrong("a positive number of seconds, or `off`"))?);
            }
            "max-memory" if is_off => self.limits.memory = None,
            "max-memory" => {
                self.limits.memory =
                    Some(parse_size(&value).ok_or_else(|| wrong("a size such as `500M` or `2G`, of at least 1M"))?)
            }
            "hints" | "no-hints" => self.tuning.hints = switch()?,
            "native" if value == "eager" => self.tuning.native = Native::Eager,
            "native" | "no-native" => {
                self.tuning.native = if switch()? { Tuning::default().native } else { Native::Never }
            }
            "pruning" => {
                let choice = [("auto", Pruning::Auto), ("always", Pruning::Always), ("never", Pruning::Never)]
                    .into_iter()
                    .find(|own| own.0 == value);
                self.tuning.pruning = choice.ok_or_else(|| wrong("`auto`, `always` or `never`"))?.1;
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
            ("depth", self.depth.map_or("off".into(), |depth| depth.to_string())),
            ("offset", self.offset.map_or("off".into(), |offset| offset.to_string())),
            ("first", if self.machine_starts { "machine" } else { "you" }.to_owned()),
            ("threads", self.limits.threads.map_or("default".into(), |threads| threads.to_string())),
            ("native", switch(self.tuning.native != Native::Never)),
            ("hints", switch(self.tuning.hints)),
            ("method", if self.tuning.plain { "plain" } else { "auto" }.to_owned()),
        ]
    }
}
