//! `grundy test`: runs the checks, hints and snapshots of files and folders, and reports on them.

mod paths;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::destination::{Destination, Sources};
use super::files::{real_path, unwritable, write_atomically};
use super::output::Output;
use super::status::Status;
use crate::Session;
use crate::base::{Diagnostic, ErrorKind, Result, counted, io_reason};
use crate::query::{Format, Settings};
use crate::render::{self, Style};
use crate::session::testing::{FailedTest, FileRun, SnapshotChange, Tally, TestFlags, snapshot_path};
use paths::game_files;

/// The files that one path of the command line stands for.
struct Group<'a> {
    path: &'a Path,
    files: Vec<PathBuf>,
}

/// The run of all the files.
struct Suite<'a> {
    output: &'a mut Output,
    /// Each file gets a fresh session with these settings.
    settings: &'a Settings,
    flags: TestFlags,
    is_json: bool,
    style: Style,
    total: Tally,
    file_count: usize,
    /// The files that the tests read, which the report may not replace.
    sources: Sources,
    /// The report so far, if it goes to a file. Otherwise it is printed as it comes.
    held_report: Option<String>,
}

/// Tests the files and folders at `paths`, or with none the current folder.
pub(super) fn test(session: &Session, output: &mut Output, paths: &[PathBuf], flags: TestFlags) -> Result<Status> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let mut groups = Vec::new();
    for path in paths {
        groups.push(Group { path, files: game_files(path)? });
    }
    let mut sources = Sources::clone(&session.project.sources());
    for file in groups.iter().flat_map(|group| &group.files) {
        sources.extend([real_path(file), real_path(&snapshot_path(file))]);
    }
    let settings = &session.settings;
    // Fail before the first test if the report could not be written.
    Destination::of(settings.output.as_deref(), &sources)?;

    let is_json = settings.format() == Format::Json;
    let style = if is_json || settings.output.is_some() { Style::PLAIN } else { output.terminal() };
    let held_report = settings.output.is_some().then(String::new);
    Suite { output, settings, flags, is_json, style, total: Tally::default(), file_count: 0, sources, held_report }
        .run(&groups)
}

/// Writes a snapshot file, or removes it.
fn store(SnapshotChange { path, text, .. }: &SnapshotChange) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let Some(text) = text else {
        std::fs::remove_file(path).map_err(|error| unwritable(path, &error))?;
        // This fails, as it should, while the folder holds the snapshots of other files.
        let _ = std::fs::remove_dir(folder);
        return Ok(());
    };
    std::fs::create_dir_all(folder).map_err(|error| {
        Diagnostic::new(ErrorKind::Io, format!("cannot make {}: {}", folder.display(), io_reason(&error)))
    })?;
    write_atomically(path, text)
}

impl Suite<'_> {
    fn run(mut self, groups: &[Group]) -> Result<Status> {
        let stop = groups.iter().try_for_each(|group| self.run_group(group)).err();
        if stop.is_none() {
            let end = if self.is_json { self.json() } else { self.summary() };
            self.report(&end)?;
        }
        let status = match self.total.failures.len() {
            0 => Status::Done,
            all if all == self.total.limits => Status::Limit,
            _ => Status::Failed,
        };
        if let Some(report) = &self.held_report {
            self.output.text(report, stop, self.settings.output.as_deref(), &self.sources)?;
            if status != Status::Done {
                self.output.print_to_stderr(&self.summary());
            }
        } else if let Some(stop) = stop {
            return Err(stop);
        }
        Ok(status)
    }

    /// Tests the files of a `group`. A group with no test at all is a failure, since its path is likely a mistake.
    fn run_group(&mut self, group: &Group) -> Result<()> {
        let before = self.total.count();
        for file in &group.files {
            let mut run = FileRun::new(file, self.settings.clone(), self.flags, self.style);
            run.run()?;
            if let Some(change) = run.change.take()
                && run.count_error(None, store(&change))?.is_some()
            {
                run.tally.updated += change.count;
            }
            self.output.warn_of(&mut run.session);
            if !self.is_json {
                self.report(&run.report())?;
            }
            self.sources.extend(run.session.project.sources().iter().cloned());
            self.total.add(run.tally);
            self.file_count += 1;
        }
        if self.total.count() == before {
            let message = format!("{} has no test", group.path.display());
            let error = Diagnostic::new(ErrorKind::Io, &message)
                .help("tests are the `check`, `verify` and `snapshot` lines of `.game` files");
            self.output.error(&error, Format::Text);
            self.total.failures.push(FailedTest { place: group.path.display().to_string(), message });
        }
        Ok(())
    }

    /// Adds `text` to the report. The tests go on if the reader has closed the pipe, since the status covers them all.
    fn report(&mut self, text: &str) -> Result<()> {
        if let Some(report) = &mut self.held_report {
            *report += text;
            return Ok(());
        }
        match self.output.print(text) {
            Err(error) if self.output.is_closed_pipe(&error) => Ok(()),
            printed => printed,
        }
    }

    fn summary(&self) -> String {
        format!("{}: {}\n", counted(self.file_count, "file"), self.total.summary())
    }

    fn json(&self) -> String {
        let Tally { passed, skipped, updated, failures, .. } = &self.total;
        let failures: Vec<_> =
            failures.iter().map(|failed| json!({"test": failed.place, "message": failed.message})).collect();
        render::json::line(&json!({
            "files": self.file_count,
            "passed": passed,
            "failed": failures.len(),
            "skipped": skipped,
            "updated": updated,
            "failures": failures,
        }))
    }
}
