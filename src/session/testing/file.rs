//! Runs the tests of one file, and compares its snapshots with those that are kept, or updates them.

use std::path::{Path, PathBuf};

use super::diff::diff;
use super::tally::{FailedTest, Tally};
use crate::Session;
use crate::base::{Budget, Diagnostic, ErrorKind, Result};
use crate::lang::check::CheckedTest;
use crate::query::{self, Settings, Whole};
use crate::render::snapshot::{self, Unreadable};
use crate::render::{self, Ink, Style, printable};
use crate::syntax::file::read_text;

#[derive(Clone, Copy)]
pub(crate) struct TestFlags {
    /// Whether a snapshot that differs is rewritten, and not counted as a failure.
    pub update: bool,
    /// Whether the tests that are marked `slow` run too.
    pub slow: bool,
}

/// A `snapshot` test, and what it has answered in this run.
struct Snapshot<'a> {
    test: &'a CheckedTest,
    /// `None` if the test was skipped or has failed. The entry that is kept for it then stays as it is.
    found: Option<String>,
}

/// What an update has to do to a snapshot file.
pub(crate) struct SnapshotChange {
    pub path: PathBuf,
    /// The new text, or `None` if the file is to go, since its last command has.
    pub text: Option<String>,
    /// How many entries that writes, rewrites or removes.
    pub count: usize,
}

/// The snapshots of `dir/name.game` are in `dir/snapshots/name.snap`.
pub(crate) fn snapshot_path(file: &Path) -> PathBuf {
    file.with_file_name("snapshots").join(file.file_name().unwrap_or_default()).with_extension("snap")
}

pub(crate) struct FileRun<'a> {
    pub session: Session,
    pub tally: Tally,
    pub change: Option<SnapshotChange>,
    /// How the user asks for an update.
    pub update_command: &'static str,
    path: &'a Path,
    flags: TestFlags,
    style: Style,
}

impl<'a> FileRun<'a> {
    pub fn new(path: &'a Path, settings: Settings, flags: TestFlags, style: Style) -> FileRun<'a> {
        FileRun {
            session: Session::with_settings(settings),
            tally: Tally::default(),
            change: None,
            update_command: "`grundy test --update`",
            path,
            flags,
            style,
        }
    }

    /// Loads the file and runs its tests. Their errors go to the tally, and only Ctrl-C ends the run.
    pub fn run(&mut self) -> Result<()> {
        let loaded = self.session.load_path(self.path);
        let Some(loaded) = self.count_error(None, loaded)? else { return Ok(()) };
        let mut snapshots = Vec::new();
        for test in loaded.tests.iter() {
            let mut found = None;
            if test.slow && !self.flags.slow {
                self.tally.skipped += 1;
            } else if test.snapshot {
                let entry = self.session.snapshot_entry(test);
                found = self.count_error(Some(test), entry)?;
            } else {
                self.run_check(test)?;
            }
            if test.snapshot {
                snapshots.push(Snapshot { test, found });
            }
        }
        let compared = self.compare(snapshots);
        self.count_error(None, compared)?;
        Ok(())
    }

    /// The file's line of the report, followed by each of its failures.
    pub fn report(&self) -> String {
        let heading = format!("{}: {}\n", printable(&self.path.display().to_string()), self.tally.summary());
        if self.tally.failures.is_empty() {
            return format!("ok   {heading}");
        }
        let mut text = format!("{} {heading}", self.style.paint(Ink::Strong, "FAIL"));
        for FailedTest { place, message } in &self.tally.failures {
            text += &format!("\n{}\n{message}", self.style.paint(Ink::Strong, place));
        }
        text + "\n"
    }

    /// Counts a failure of one `test`, or with `None` of the file as a whole.
    fn fail(&mut self, test: Option<&CheckedTest>, message: String) {
        let mut place = self.path.display().to_string();
        if let Some(test) = test {
            place += &format!(":{}: {}", test.query.span.line(), test.query.span.brief());
        }
        self.tally.failures.push(FailedTest { place: printable(&place), message });
    }

    /// Counts an error in `result` as a failure, and returns `None` in its place. Ctrl-C is passed on.
    pub fn count_error<T>(&mut self, test: Option<&CheckedTest>, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            Err(error) => {
                if error.kind() == ErrorKind::Limit {
                    self.tally.limits += 1;
                }
                self.fail(test, render::diagnostic::text(&error, self.style));
                Ok(None)
            }
        }
    }

    /// Runs a `check` or a `verify`.
    fn run_check(&mut self, test: &CheckedTest) -> Result<()> {
        let settings = self.session.settings.clone();
        let answer = self.session.work(|analyst| query::run(analyst, &test.query, &settings, &mut Whole::default()));
        let Some(answer) = self.count_error(Some(test), answer)? else { return Ok(()) };
        if answer.passed() {
            self.tally.passed += 1;
        } else {
            self.fail(Some(test), render::text::answer(&answer, self.style, &Budget::unlimited())?);
        }
        Ok(())
    }

    /// Compares the `snapshots` with the entries that are kept, or with `--update` brings those up to date.
    fn compare(&mut self, snapshots: Vec<Snapshot>) -> Result<()> {
        let path = snapshot_path(self.path);
        if snapshots.is_empty() {
            // A file that this version cannot read is left.
            if self.flags.update
                && let Ok(text) = self.read(&path)
                && let Ok(entries) = snapshot::read(&text)
            {
                self.change = Some(SnapshotChange { path, text: None, count: entries.len() });
            }
            return Ok(());
        }
        let mut unclaimed = self.kept_entries(&path)?;
        let mut entries = Vec::new();
        let mut changes = 0;
        for Snapshot { test, found } in snapshots {
            let heading = snapshot::heading(&test.query.span) + "\n";
            let kept =
                unclaimed.iter().position(|entry| entry.starts_with(&heading)).map(|index| unclaimed.remove(index));
            if let Some(found) = found.as_deref().map(snapshot::as_read) {
                self.tally.changed_snapshots += usize::from(!self.flags.update && kept.as_ref() != Some(&found));
                match &kept {
                    Some(kept) if *kept == found => self.tally.passed += 1,
                    _ if self.flags.update => changes += 1,
                    Some(kept) => {
                        let advice = format!("If the answer is right, {} keeps it.\n", self.update_command);
                        self.fail(Some(test), diff(kept, &found) + &advice);
                    }
                    None => {
                        let file = printable(&path.display().to_string());
                        self.fail(
                            Some(test),
                            format!("{file} has no such snapshot; {} writes it\n", self.update_command),
                        );
                    }
                }
            }
            if let Some(entry) = found.or(kept) {
                entries.push(entry);
            }
        }
        // An entry that no test has claimed belongs to a command that is gone, and an update drops it.
        changes += unclaimed.len();
        if self.flags.update && changes > 0 {
            let source = self.path.file_name().unwrap_or_default().to_string_lossy();
            self.change = Some(SnapshotChange { path, text: Some(snapshot::file(&source, &entries)), count: changes });
        }
        Ok(())
    }

    fn read(&self, path: &Path) -> Result<String> {
        read_text(&*self.session.settings.limits.platform.files, path)
    }

    /// The entries of the snapshot file at `path`. An update may replace a damaged file, but not a newer version's.
    fn kept_entries(&self, path: &Path) -> Result<Vec<String>> {
        if self.session.settings.limits.platform.files.kind(path).is_none() {
            return Ok(Vec::new());
        }
        match snapshot::read(&self.read(path)?) {
            Ok(entries) => Ok(entries),
            Err(Unreadable::NoVersionLine) if self.flags.update => Ok(Vec::new()),
            Err(reason) => Err(Diagnostic::new(ErrorKind::Io, format!("{} {reason}", path.display()))
                .help("restore it, or delete it and run `grundy test --update`")),
        }
    }
}
