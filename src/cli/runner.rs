//! `grundy test`: the checks, hints and snapshots of files and folders.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::files::write_atomically;
use super::{App, Status};
use crate::Session;
use crate::check::CheckedTest;
use crate::diagnostic::{Diagnostic, ErrorKind, Result, counted};
use crate::engine::{io_reason, read_text};
use crate::query::{self, Format};
use crate::render::{self, Ink, Style, printable, snapshot};
use crate::syntax::text::normalise;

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

fn diff(kept: &str, found: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(kept, found);
    let changed = diff.iter_all_changes().filter(|change| change.tag() != similar::ChangeTag::Equal);
    let lines: Vec<String> =
        changed.map(|change| format!("  {} {}\n", change.tag(), printable(change.value().trim_end()))).collect();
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
        let loaded = self.session.work(|engine| engine.load_file(self.path));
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
                let answer = self.session.work(|engine| query::run(engine, &test.query, &settings, None));
                match self.absorb(Some(test), answer)? {
                    Some(answer) if answer.passed() => self.tally.passed += 1,
                    Some(answer) => self.fail(Some(test), render::text::answer(&answer, self.style)),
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
        let path = self.path.with_file_name("snapshots").join(name).with_extension("snap");
        if snapshots.is_empty() {
            return Ok(());
        }
        let text = path.exists().then(|| read_text(&path)).transpose()?;
        let mut kept = match text.map(|text| snapshot::read(&normalise(&text))).transpose() {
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
                (Some(old), Some(found)) if old == found => self.tally.passed += 1,
                _ if self.update => changes += 1,
                (Some(old), Some(found)) => self
                    .fail(Some(test), diff(old, found) + "If the answer is right, `grundy test --update` keeps it.\n"),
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
            let unwritable = |error| {
                Diagnostic::new(ErrorKind::Io, format!("cannot make {}: {}", folder.display(), io_reason(&error)))
            };
            std::fs::create_dir_all(folder).map_err(unwritable)?;
            write_atomically(&path, &snapshot::file(&name.to_string_lossy(), &entries))?;
            self.tally.updated += changes + kept.len();
        }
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

impl App {
    pub(super) fn test(&mut self, paths: &[PathBuf], update: bool, slow: bool) -> Result<Status> {
        let is_json = self.session.settings.format() == Format::Json;
        let style = if is_json { Style::PLAIN } else { self.output.terminal() };
        let (mut total, mut file_count) = (Tally::default(), 0);
        let here = [PathBuf::from(".")];
        for path in if paths.is_empty() { &here } else { paths } {
            let (mut files, before) = (Vec::new(), total.count());
            if path.is_dir() {
                collect(path, &mut files)?
            } else {
                files.push(path.clone())
            }
            for file in &files {
                let session = Session { settings: self.session.settings.clone(), ..Session::new() };
                let mut run = Run { session, path: file, update, style, tally: Tally::default() };
                run.file(slow)?;
                let word =
                    if run.tally.failures.is_empty() { "ok  ".to_owned() } else { style.paint(Ink::Strong, "FAIL") };
                let details = run
                    .tally
                    .failures
                    .iter()
                    .map(|(place, text)| format!("\n{}\n{text}", style.paint(Ink::Strong, place)));
                let gap = if run.tally.failures.is_empty() { "" } else { "\n" };
                let line = format!("{word} {}: {}\n", printable(&file.display().to_string()), run.tally.summary());
                self.output.say(&if is_json { String::new() } else { line + &details.collect::<String>() + gap })?;
                total.add(run.tally);
            }
            file_count += files.len();
            if total.count() == before {
                let message = format!("{} has no test", path.display());
                self.output.error(
                    &Diagnostic::new(ErrorKind::Io, &message)
                        .help("tests are the `check`, `verify` and `snapshot` lines of `.game` files"),
                    Format::Text,
                );
                total.failures.push((path.display().to_string(), message));
            }
        }
        let failures: Vec<_> =
            total.failures.iter().map(|(place, text)| json!({"test": place, "message": text})).collect();
        let object = json!({"files": file_count, "passed": total.passed, "failed": failures.len(), "skipped": total.skipped, "updated": total.updated, "failures": failures});
        self.output.say(&if is_json {
            render::json::line(&object)
        } else {
            format!("{}: {}\n", counted(file_count, "file"), total.summary())
        })?;
        Ok(match total.failures.len() {
            0 => Status::Done,
            all if all == total.limits => Status::Limit,
            _ => Status::Failed,
        })
    }
}
