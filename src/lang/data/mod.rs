//! The files of `data` declarations: a value that is read when it is first needed.
//!
//! `json` reads a `.json` file. Any other is text: `rows` cuts it into fields, and `table` makes values of those.

mod json;
mod rows;
mod table;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::base::platform::{FileStamp, Files};
use crate::base::{Budget, Diagnostic, ErrorKind, Result, limits, size_text};
use crate::lang::value::{Type, Value};
use crate::syntax::ast::DataPath;
use crate::syntax::file::{as_stored, unreadable};
use crate::syntax::text;
use rows::Separator;
use table::TableShape;

/// While it is decoded, a file is held so many times over.
const COPIES_OF_TEXT: usize = 3;

#[derive(Debug)]
enum DataFormat {
    Json,
    WholeText,
    Table(Separator, TableShape),
}

#[derive(Debug)]
pub(crate) struct DataFile {
    /// `None` stands for standard input.
    pub path: Option<PathBuf>,
    /// The type as it was declared, so it may hold `nat`.
    declared: Type,
    format: DataFormat,
    /// It is read only once, so that every table and thread sees the same value whatever becomes of the file.
    contents: OnceLock<Contents>,
}

#[derive(Debug)]
struct Contents {
    value: Value,
    stamp: Option<FileStamp>,
    /// A warning about how it was read.
    doubt: Option<Diagnostic>,
}

/// Two declarations are two files, even with one path, since they may be read at different times.
impl PartialEq for DataFile {
    fn eq(&self, other: &DataFile) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The error for a file that does not hold what its type says, at a `line` counted from 1.
fn misfit(name: &str, line: usize, problem: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::Io, format!("{name}, line {line}: {problem}"))
}

impl DataFile {
    /// Fails if such a file cannot be read as the `declared` type.
    pub fn new(path: &DataPath, declared: &Type) -> Result<DataFile> {
        let refuse = |message: String, help: &str| Err(Diagnostic::new(ErrorKind::Type, message).help(help));
        if declared.holds(&Type::Position) {
            return refuse(
                "a position cannot be read from a file".to_owned(),
                "read its arguments, and make it of those in a `const`",
            );
        }
        let extension = path.file.as_deref().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let separator = match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("json") => None,
            Some("csv") => Some(Separator::Usually(b',')),
            Some("tsv") => Some(Separator::Usually(b'\t')),
            _ => Some(Separator::WhiteSpace),
        };
        let format = match (separator, TableShape::of(declared)) {
            (None, _) => DataFormat::Json,
            (Some(_), _) if *declared == Type::Str => DataFormat::WholeText,
            (Some(separator), Some(shape)) => DataFormat::Table(separator, shape),
            (Some(_), None) => {
                return refuse(
                    format!("text cannot be read as `{declared}`"),
                    "read `[int]` or `[str]` for every field, `[[int]]` or `[(str, int)]` for rows, \
                     or `str` for all of it, and make the rest in a `const`; a .json file can hold any type",
                );
            }
        };
        Ok(DataFile { path: path.file.clone(), declared: declared.clone(), format, contents: OnceLock::new() })
    }

    /// Whether the file has been read, and has changed since.
    pub fn has_changed(&self, files: &dyn Files) -> bool {
        let (Some(path), Some(contents)) = (&self.path, self.contents.get()) else { return false };
        contents.stamp != files.stamp(&as_stored(files, path))
    }

    #[cfg(feature = "python")]
    pub fn is_read(&self) -> bool {
        self.contents.get().is_some()
    }

    /// The warning about how the file was read, if it has been and there is one.
    pub fn doubt(&self) -> Option<&Diagnostic> {
        self.contents.get()?.doubt.as_ref()
    }

    pub fn value(&self, budget: &Budget) -> Result<Value> {
        if let Some(contents) = self.contents.get() {
            return Ok(contents.value.clone());
        }
        let contents = self.read(budget)?;
        Ok(self.contents.get_or_init(|| contents).value.clone())
    }

    fn read(&self, budget: &Budget) -> Result<Contents> {
        let platform = budget.platform();
        let most = limits::DATA_BYTES + 1;
        let (name, stamp, bytes) = match &self.path {
            None => ("standard input".to_owned(), None, platform.input.read(most)?),
            Some(written) => {
                let files = &*platform.files;
                let path = as_stored(files, written);
                let stamp = files.stamp(&path);
                budget.reserve(stamp.map_or(0, |stamp| stamp.bytes.min(most as u64) as usize))?;
                let bytes = files.read(&path, most).map_err(|error| unreadable(files, &path, &error))?;
                (written.display().to_string(), stamp, bytes.into())
            }
        };
        if bytes.len() > limits::DATA_BYTES {
            let message = format!("limit reached: {name} is larger than {}", size_text(limits::DATA_BYTES as u64));
            return Err(Diagnostic::limit(message).help("cut it into pieces, and run grundy on each"));
        }
        budget.reserve(COPIES_OF_TEXT * bytes.len())?;
        let decoded = text::decode(&name, &bytes)?;
        drop(bytes);
        let text = text::normalise(&decoded);
        drop(decoded);
        let (value, doubt) = match &self.format {
            DataFormat::Json => (json::read(&name, &text, &self.declared, budget)?, None),
            DataFormat::WholeText => (Value::str(text), None),
            DataFormat::Table(separator, shape) => shape.read(&name, &text, *separator, budget)?,
        };
        Ok(Contents { value, stamp, doubt })
    }
}
