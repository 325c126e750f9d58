//! An answer as a user of the library gets it, with its forms as text and as JSON.

use std::fmt;

use crate::base::{Diagnostic, Limits};
use crate::query::{Answer, Format};
use crate::render::{self, Page, Style};

/// The answer to one command. `Display` gives it as plain text.
pub struct Report {
    pub(crate) answer: Answer,
    /// The limits of the command, which also hold while its answer is written out.
    pub(crate) limits: Limits,
}

impl Report {
    /// False for a `check` that has a counterexample, or a `verify` that has found a wrong hint.
    pub fn passed(&self) -> bool {
        self.answer.passed()
    }

    /// One JSON object on one line, as `--format json` prints it.
    pub fn to_json(&self) -> String {
        let (text, failure) = self.written(Format::Json);
        match failure {
            // A table that is cut short says so itself.
            Some(error) if text.is_empty() => render::json::failure(&error).to_string(),
            _ => text.trim_end().to_owned(),
        }
    }

    /// The text as far as it could be written, and the error that cut it short, if any.
    fn written(&self, format: Format) -> (String, Option<Diagnostic>) {
        let budget = self.answer.writing_budget(&self.limits);
        let mut text = String::new();
        let mut append = |more: &str| {
            text += more;
            Ok(())
        };
        let failure = render::answer(&self.answer, format, &mut Page::new(&mut append, Style::PLAIN, &budget)).err();
        (text, failure)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, failure) = self.written(Format::Text);
        f.write_str(&text)?;
        if let Some(error) = failure {
            writeln!(f, "{error}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({})", self.to_json())
    }
}
