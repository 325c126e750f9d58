//! A session and its reports, as Python holds them.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Value as Json, json};

use super::cell;
use super::files::{CarriedFile, CarryingFiles};
use super::memory::OwnMemory;
use super::positions::Seals;
use super::values::{self, Argument};
use crate::Session;
use crate::analysis::{self, Analyst};
use crate::base::platform::Files;
use crate::base::{Diagnostic, Metered, Platform, Result, limits};
use crate::lang::check::check_with_names;
use crate::lang::data::DataFile;
use crate::lang::ir::{Expr, Var};
use crate::lang::value::{Position, Type, Value};
use crate::project::{Project, reserve_for_parsing};
use crate::query::{Answer, Settings, Whole};
use crate::render::{self, view};
use crate::rules::{Evaluates, Evaluator};
use crate::syntax::command::parse_expression;
use crate::syntax::file::{as_stored, within_limit};
use crate::syntax::text;

/// An error, as Python raises it.
pub struct Failure {
    /// The object that `--format json` prints for it.
    pub json: String,
    /// As the terminal shows it.
    pub text: String,
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Failure {
        Failure { json: render::json::failure(&error).to_string(), text: error.render() }
    }
}

impl Failure {
    /// A fault in the library itself, such as a panic with this `message`.
    pub fn internal(message: &str) -> Failure {
        let message = format!("a fault in grundy itself: {message}");
        let json = json!({"error": {"kind": "internal", "message": message}}).to_string();
        Failure { json, text: format!("error: {message}") }
    }
}

/// The answer to one command, with the settings that it was given under.
pub struct HostedReport {
    answer: Answer,
    settings: Settings,
    /// The files that the command has read, if it has changed the session.
    pub files: Option<Vec<CarriedFile>>,
}

impl HostedReport {
    /// False for a `check` that has a counterexample, or a `verify` that has found a wrong hint.
    pub fn passed(&self) -> bool {
        self.answer.passed()
    }

    /// What has stopped it, if it is only the finished part of an answer.
    pub fn stop(&self) -> Option<Failure> {
        self.answer.stop().cloned().map(Failure::from)
    }

    /// Its text in a `format`, or else in that of its session. Writing it stops once `interrupt` is set.
    pub fn written(&self, format: Option<&str>, interrupt: Arc<AtomicBool>) -> Result<String, Failure> {
        let mut settings = self.settings.clone();
        settings.limits.interrupt = interrupt;
        format.map_or(Ok(()), |format| settings.set("format", format))?;
        Ok(view::written(&self.answer, &settings)?)
    }

    /// A JSON list of the paragraphs, tables and pictures that a notebook shows for it.
    pub fn blocks(&self, interrupt: Arc<AtomicBool>) -> Result<String, Failure> {
        let mut settings = self.settings.clone();
        settings.limits.interrupt = interrupt;
        Ok(Json::from(view::blocks(&self.answer, &settings)?).to_string())
    }
}

/// A session that lives inside another program.
pub struct HostedSession {
    session: Session,
    files: Arc<CarryingFiles>,
    seals: Seals,
}

/// The value and the type of an `expression`, in which some `names` stand for values.
fn evaluate(
    project: &mut Project,
    analyst: &mut Analyst,
    expression: &str,
    names: Vec<(&str, (Value, Type))>,
) -> Result<(Value, Type)> {
    within_limit("this input", expression.len())?;
    let source = text::source("input", expression);
    reserve_for_parsing(&source, analyst.budget())?;
    let parsed = parse_expression(&source)?;
    let named = |(name, (value, ty)): (&str, (Value, Type))| {
        (Var::new(&text::normalise(name), ty.clone()), Expr::literal(value, ty, &parsed.span))
    };
    project.symbols.limits = analyst.budget().limits.clone();
    let checked = check_with_names(&mut project.symbols, &parsed, names.into_iter().map(named).collect())?;
    project.symbols.publish(analyst.program_mut());
    let value = analysis::evaluate(analyst, &checked);
    Ok((value.map_err(|error| if error.is_stop() { error } else { error.at(&parsed.span) })?, checked.ty))
}

impl HostedSession {
    /// `allocated` tells how many bytes the library has allocated, which is all that its memory limit counts.
    pub fn new(allocated: fn() -> u64) -> HostedSession {
        let mut session = Session::new();
        let platform = &mut session.settings.limits.platform;
        let files = Arc::new(CarryingFiles::new(platform.files.clone()));
        platform.files = files.clone();
        platform.memory = Arc::new(OwnMemory { process: platform.memory.clone(), allocated });
        // Standard input belongs to the host, and a read of it could not be interrupted.
        platform.input = Platform::default().input;
        HostedSession { session, files, seals: Seals::default() }
    }

    /// Lets the commands from now on be stopped by this flag.
    pub fn stop_by(&mut self, interrupt: Arc<AtomicBool>) {
        self.session.settings.limits.interrupt = interrupt;
    }

    fn refuse_output(&mut self) -> Result<()> {
        match self.session.settings.output.take() {
            None => Ok(()),
            Some(_) => Err(Diagnostic::usage("a session in Python has no `output`")
                .help("write `report.format(\"svg\")`, or any other format, to the file")),
        }
    }

    /// Changes a setting, as `set` does.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Failure> {
        self.session.settings.set(name, value)?;
        Ok(self.refuse_output()?)
    }

    /// Each setting, with its value as `set` would read it.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        self.session.settings.listed()
    }

    /// Loads the `text` of a file with this `name`, and returns the files that it uses.
    pub fn load(&mut self, name: &str, text: &str) -> Result<Vec<CarriedFile>, Failure> {
        let (loaded, files) = self.files.recording(|| self.session.load(name, text));
        Ok(loaded.map(|()| files)?)
    }

    /// Loads a file, and returns it with those that it uses.
    pub fn load_file(&mut self, path: &Path) -> Result<Vec<CarriedFile>, Failure> {
        let (loaded, files) = self.files.recording(|| self.session.load_file(path));
        Ok(loaded.map(|()| files)?)
    }

    /// Runs one `command`. A table that a limit has stopped is a report too.
    pub fn run(&mut self, command: &str) -> Result<HostedReport, Failure> {
        let (answer, files) = self.files.recording(|| self.session.answer(command, &mut Whole::default()));
        self.refuse_output()?;
        let answer = answer?;
        if let Answer::Play(_) = answer {
            let error = Diagnostic::usage("`play` needs a player");
            return Err(error.help("use `line` or `strategy`, or the `grundy` program").into());
        }
        let files = matches!(answer, Answer::Done { .. }).then_some(files);
        Ok(HostedReport { answer, settings: self.session.settings.clone(), files })
    }

    /// The value of an `expression` as JSON. `names` is a JSON object of the values that it may use by name.
    pub fn evaluate(&mut self, expression: &str, names: &str) -> Result<String, Failure> {
        let names: serde_json::Map<String, Json> = serde_json::from_str(names)
            .map_err(|error| Diagnostic::usage(format!("the values of the names cannot be read: {error}")))?;
        self.session.warn_of_changes_on_disk();
        let json = self.session.command(|project, analyst| {
            let budget = &analyst.budget().clone();
            let mut values = Vec::new();
            for (name, json) in &names {
                let evaluate = &mut |source: &str, seal: Option<&str>| match seal {
                    Some(seal) => {
                        self.seals.open(seal, source, analyst, |analyst| evaluate(project, analyst, source, vec![]))
                    }
                    None => evaluate(project, analyst, source, vec![]),
                };
                values.push((name.as_str(), Argument { name, evaluate, budget }.read(json)?));
            }
            let (value, ty) = evaluate(project, analyst, expression, values)?;
            let Evaluator { program, budget, .. } = analyst.evaluator();
            let seal = &mut |position: &Position| self.seals.seal(position, program, budget);
            Ok(values::to_json(&value, &ty, seal, budget)?.to_string())
        });
        Ok(json?)
    }

    /// The commands in a `cell` of a notebook.
    pub fn commands(&mut self, cell: &str) -> Result<Vec<String>, Failure> {
        Ok(cell::commands(cell, &mut self.session)?)
    }

    /// The files of its `data` declarations: as they were read, or else as they are now, if they can be read.
    pub fn data_files(&self) -> Vec<CarriedFile> {
        let carried = |data: &DataFile| {
            let path = data.path.clone()?;
            let stored = as_stored(&*self.files, &path);
            if !data.is_read() {
                self.files.read(&stored, limits::DATA_BYTES + 1).ok()?;
            }
            Some(CarriedFile { path, ..self.files.as_last_read(&stored)? })
        };
        self.session.project.data_definitions().filter_map(|own| carried(own.data_file()?)).collect()
    }

    /// Lets these `files`, and no others, stand in for those on the disk.
    pub fn carry(&self, files: Vec<CarriedFile>) {
        self.files.carry(files);
    }

    /// Writes what quick commands have left waiting for the cache.
    pub fn flush(&mut self) {
        self.session.flush_cache();
    }

    /// The warnings since the last call, as the terminal shows them.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.session.take_warnings().iter().map(Diagnostic::render).collect()
    }
}
