//! `grundy test`: the checks, hints and snapshots of files and folders.

use std::path::{Path, PathBuf};

use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::json;

use super::destination::{Destination, Sources};
use super::files::{real_path, unwritable, write_atomically};
use super::{App, Status};
use crate::Session;
use crate::base::{Budget, Diagnostic, ErrorKind, Result, counted, io_reason};
use crate::lang::check::CheckedTest;
use crate::project::read_text;
use crate::query::{self, Format, Whole};
use crate::render::{self, Ink, Style, printable, snapshot};

/// A diff is cut after this many lines.
const LONGEST_DIFF: usize = 60;

#[derive(Default)]
struct Tally {
    passed: usize,
    skipped: usize,
    updated: usize,
    /// Where each failure is, and what to say about it.
    failures: Vec<(String, String)>,
    /// How many of the failures are limits, where the test may well hold.
    limits: usize,
}

/// The run of one file.
struct Run<'a> {
    session: Session,
    path: &'a Path,
    update: bool,
    style: Style,
    tally: Tally,
}

/// The `.game` files in `path`, in order. Hidden folders and links to folders are left out.
fn collect(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable =
        |error| Diagnostic::new(ErrorKind::Io, format!("cannot read {}: {}", path.display(), io_reason(&error)));
    let mut entries = path.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(unreadable)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path().strip_prefix(".").map_or_else(|_| entry.path(), Path::to_owned);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Cargo and other tools mark their build folders this way.
            if !path.join("CACHEDIR.TAG").exists() {
                collect(&path, files)?;
            }
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("game")) {
            files.push(path);
        }
    }
    Ok(())
}

fn snapshot_path(file: &Path) -> PathBuf {
    file.with_file_name("snapshots").join(file.file_name().unwrap_or_default()).with_extension("snap")
}

fn diff(kept: &str, found: &str) -> String {
    let input = InternedInput::new(kept, found);
    let mut lines = Vec::new();
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        for (sign, side, changed) in [('-', &input.before, hunk.before), ('+', &input.after, hunk.after)] {
            let texts = changed.map(|index| input.interner[side[index as usize]]);
            lines.extend(texts.map(|text| format!("  {sign} {}\n", printable(text.trim_end()))));
        }
    }
    // Long runs of removals come before their insertions, so show the start of each kind.
    let shown = |sign: &'static str| {
        lines.iter().enumerate().filter(move |(_, line)| line.starts_with(sign)).take(LONGEST_DIFF / 2)
    };
    let mut shown: Vec<(usize, &String)> = shown("  -").chain(shown("  +")).collect();
    shown.sort();
    let rest = (lines.len() > shown.len())
        .then(|| format!("  and {}\n", counted(lines.len() - shown.len(), "more changed line")));
    format!(
        "the snapshot (-) and the answer (+) differ:\n{}{}",
        shown.iter().map(|line| line.1.as_str()).collect::<String>(),
        rest.unwrap_or_default()
    )
}

impl Run<'_> {
    fn fail(&mut self, test: Option<&CheckedTest>, text: String) {
        let place =
            test.map_or(String::new(), |test| format!(":{}: {}", test.query.span.line(), test.query.span.brief()));
        self.tally.failures.push((printable(&format!("{}{place}", self.path.display())), text));
    }

    /// The file's line of the report, and what is to be said about each failure.
    fn text(&self) -> String {
        let Run { style, tally, .. } = self;
        let heading =
            |word: &str| format!("{word} {}: {}\n", printable(&self.path.display().to_string()), tally.summary());
        if tally.failures.is_empty() {
            return heading("ok  ");
        }
        let details =
            tally.failures.iter().map(|(place, text)| format!("\n{}\n{text}", style.paint(Ink::Strong, place)));
        heading(&style.paint(Ink::Strong, "FAIL")) + &details.collect::<String>() + "\n"
    }

    /// Counts an error as a failure, unless it is Ctrl-C.
    fn absorb<T>(&mut self, test: Option<&CheckedTest>, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.kind() != ErrorKind::Interrupted => {
                self.tally.limits += usize::from(error.kind() == ErrorKind::Limit);
                self.fail(test, render::diagnostic::text(&error, self.style));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    fn file(&mut self, slow: bool) -> Result<()> {
        let loaded = self.session.load_path(self.path);
        let Some(loaded) = self.absorb(None, loaded)? else { return Ok(()) };
        let mut snapshots = Vec::new();
        for test in loaded.tests.iter() {
            let is_skipped = test.slow && !slow;
            self.tally.skipped += usize::from(is_skipped);
            if test.snapshot {
                let entry = (!is_skipped).then(|| self.session.snapshot_entry(test));
                snapshots.push((test, entry.map(|entry| self.absorb(Some(test), entry)).transpose()?.flatten()));
            } else if !is_skipped {
                let settings = self.session.settings.clone();
                let answer =
                    self.session.work(|analyst| query::run(analyst, &test.query, &settings, &mut Whole::default()));
                match self.absorb(Some(test), answer)? {
                    Some(answer) if answer.passed() => self.tally.passed += 1,
                    Some(answer) => {
                        self.fail(Some(test), render::text::answer(&answer, self.style, &Budget::unlimited())?)
                    }
                    None => {}
                }
            }
        }
        let compared = self.compare(snapshots);
        self.absorb(None, compared).map(drop)
    }

    /// A snapshot with no answer was skipped or has failed already; what is kept for it stays as it is.
    fn compare(&mut self, snapshots: Vec<(&CheckedTest, Option<String>)>) -> Result<()> {
        let name = self.path.file_name().unwrap_or_default();
        let path = snapshot_path(self.path);
        if snapshots.is_empty() {
            return if self.update { self.remove_snapshots(&path) } else { Ok(()) };
        }
        let text =
            path.exists().then(|| read_text(&*self.session.settings.limits.platform.files, &path)).transpose()?;
        let mut kept = match text.map(|text| snapshot::read(&text)).transpose() {
            Err(reason) if !self.update || reason.contains("newer") => {
                return Err(Diagnostic::new(ErrorKind::Io, format!("{} {reason}", path.display()))
                    .help("restore it, or delete it and run `grundy test --update`"));
            }
            kept => kept.ok().flatten().unwrap_or_default(),
        };
        let (mut entries, mut changes) = (Vec::new(), 0);
        for (test, found) in snapshots {
            let heading = snapshot::heading(&test.query.span) + "\n";
            let old = kept.iter().position(|entry| entry.starts_with(&heading)).map(|index| kept.remove(index));
            match (&old, &found) {
                (_, None) => {}
                (Some(old), Some(found)) if *old == snapshot::as_read(found) => self.tally.passed += 1,
                _ if self.update => changes += 1,
                (Some(old), Some(found)) => self.fail(
                    Some(test),
                    diff(old, &snapshot::as_read(found)) + "If the answer is right, `grundy test --update` keeps it.\n",
                ),
                (None, _) => self.fail(
                    Some(test),
                    format!(
                        "{} has no such snapshot; `grundy test --update` writes it\n",
                        printable(&path.display().to_string())
                    ),
                ),
            }
            entries.extend(found.or(old));
        }
        if self.update && changes + kept.len() > 0 {
            let folder = path.parent().unwrap_or(&path);
            let unmade = |error| {
                Diagnostic::new(ErrorKind::Io, format!("cannot make {}: {}", folder.display(), io_reason(&error)))
            };
            std::fs::create_dir_all(folder).map_err(unmade)?;
            write_atomically(&path, &snapshot::file(&name.to_string_lossy(), &entries))?;
            self.tally.updated += changes + kept.len();
        }
        Ok(())
    }

    /// Removes the snapshots at `path`, whose last command is gone. Any other file there is none of this version's.
    fn remove_snapshots(&mut self, path: &Path) -> Result<()> {
        let Some(entries) = read_text(&*self.session.settings.limits.platform.files, path)
            .ok()
            .and_then(|text| snapshot::read(&text).ok())
        else {
            return Ok(());
        };
        std::fs::remove_file(path).map_err(|error| unwritable(path, &error))?;
        self.tally.updated += entries.len();
        // This fails, as it should, while the folder holds the snapshots of other files.
        let _ = path.parent().map(std::fs::remove_dir);
        Ok(())
    }
}

impl Tally {
    fn count(&self) -> usize {
        self.passed + self.skipped + self.updated + self.failures.len()
    }

    fn summary(&self) -> String {
        let counts = [
            (self.limits, "stopped by a limit"),
            (self.updated, if self.updated == 1 { "snapshot updated" } else { "snapshots updated" }),
            (self.skipped, "slow skipped"),
        ];
        let others: String =
            counts.iter().filter(|count| count.0 > 0).map(|(count, what)| format!(", {count} {what}")).collect();
        format!("{} passed, {} failed{others}", self.passed, self.failures.len() - self.limits)
    }

    fn add(&mut self, other: Tally) {
        (self.passed, self.skipped) = (self.passed + other.passed, self.skipped + other.skipped);
        (self.updated, self.limits) = (self.updated + other.updated, self.limits + other.limits);
        self.failures.extend(other.failures);
    }
}

/// The run of all the files.
struct Suite {
    update: bool,
    slow: bool,
    is_json: bool,
    style: Style,
    total: Tally,
    file_count: usize,
    /// The files that it reads, which the report may not replace.
    sources: Sources,
    /// The report so far, if that goes to a file. Otherwise it is printed as it comes.
    report: Option<String>,
}

impl Suite {
    fn summary(&self) -> String {
        format!("{}: {}\n", counted(self.file_count, "file"), self.total.summary())
    }

    fn json(&self) -> String {
        let Tally { passed, skipped, updated, failures, .. } = &self.total;
        let failures: Vec<_> = failures.iter().map(|(place, text)| json!({"test": place, "message": text})).collect();
        let object = json!({"files": self.file_count, "passed": passed, "failed": failures.len(), "skipped": skipped, "updated": updated, "failures": failures});
        render::json::line(&object)
    }

    fn status(&self) -> Status {
        match self.total.failures.len() {
            0 => Status::Done,
            all if all == self.total.limits => Status::Limit,
            _ => Status::Failed,
        }
    }
}

impl App {
    pub(super) fn test(&mut self, paths: &[PathBuf], update: bool, slow: bool) -> Result<Status> {
        let here = [PathBuf::from(".")];
        let mut groups = Vec::new();
        for path in if paths.is_empty() { &here } else { paths } {
            let mut files = Vec::new();
            if path.is_dir() {
                collect(path, &mut files)?
            } else {
                files.push(path.clone())
            }
            groups.push((path, files));
        }
        let all_files = groups.iter().flat_map(|(_, files)| files);
        let mut sources = Sources::clone(&self.session.project.sources());
        sources.extend(all_files.flat_map(|file| [real_path(file), real_path(&snapshot_path(file))]));
        let output = self.session.settings.output.clone();
        Destination::of(output.as_deref(), &sources)?;

        let is_json = self.session.settings.format() == Format::Json;
        let style = if is_json || output.is_some() { Style::PLAIN } else { self.output.terminal() };
        let report = output.is_some().then(String::new);
        let mut suite = Suite { update, slow, is_json, style, total: Tally::default(), file_count: 0, sources, report };
        let ran = groups.iter().try_for_each(|(path, files)| self.test_group(&mut suite, path, files));
        if ran.is_ok() {
            let end = if is_json { suite.json() } else { suite.summary() };
            self.report(&mut suite, &end)?;
        }
        let Some(report) = &suite.report else { return ran.map(|()| suite.status()) };
        self.output.text(report, ran.err(), output.as_deref(), &suite.sources)?;
        if suite.status() != Status::Done {
            self.output.complain(&suite.summary());
        }
        Ok(suite.status())
    }

    /// The tests go on when the reader has closed the pipe, since the exit status speaks of them all.
    fn report(&mut self, suite: &mut Suite, text: &str) -> Result<()> {
        match &mut suite.report {
            Some(report) => *report += text,
            None => {
                if let Err(error) = self.output.say(text)
                    && !self.is_closed_pipe(&error)
                {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Tests the `files` that one `path` of the command line has named.
    fn test_group(&mut self, suite: &mut Suite, path: &Path, files: &[PathBuf]) -> Result<()> {
        let before = suite.total.count();
        for file in files {
            let session = Session::with_settings(self.session.settings.clone());
            let mut run =
                Run { session, path: file, update: suite.update, style: suite.style, tally: Tally::default() };
            run.file(suite.slow)?;
            if !suite.is_json {
                self.report(suite, &run.text())?;
            }
            suite.sources.extend(run.session.project.sources().iter().cloned());
            suite.total.add(run.tally);
            suite.file_count += 1;
        }
        if suite.total.count() == before {
            let message = format!("{} has no test", path.display());
            let error = Diagnostic::new(ErrorKind::Io, &message)
                .help("tests are the `check`, `verify` and `snapshot` lines of `.game` files");
            self.output.error(&error, Format::Text);
            suite.total.failures.push((path.display().to_string(), message));
        }
        Ok(())
    }
}
