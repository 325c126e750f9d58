//! How the tests of a file, or of all the files, have turned out.

#[derive(Default)]
pub(crate) struct Tally {
    pub passed: usize,
    /// Slow tests that were not asked for.
    pub skipped: usize,
    /// Snapshots that were written, rewritten or removed.
    pub updated: usize,
    pub failures: Vec<FailedTest>,
    /// How many of the failures only reached a limit, so that the test may well hold.
    pub limits: usize,
    /// How many of the failures are snapshots that differ or are missing, which an update would mend.
    pub changed_snapshots: usize,
}

pub(crate) struct FailedTest {
    /// The path, and for a single test its line and its text.
    pub place: String,
    pub message: String,
}

impl Tally {
    pub fn count(&self) -> usize {
        self.passed + self.skipped + self.updated + self.failures.len()
    }

    pub fn add(&mut self, other: Tally) {
        self.passed += other.passed;
        self.skipped += other.skipped;
        self.updated += other.updated;
        self.limits += other.limits;
        self.changed_snapshots += other.changed_snapshots;
        self.failures.extend(other.failures);
    }

    /// `7 passed, 0 failed, 2 slow skipped`
    pub fn summary(&self) -> String {
        let mut text = format!("{} passed, {} failed", self.passed, self.failures.len() - self.limits);
        let others = [
            (self.limits, "stopped by a limit"),
            (self.updated, if self.updated == 1 { "snapshot updated" } else { "snapshots updated" }),
            (self.skipped, "slow skipped"),
        ];
        for (count, what) in others {
            if count > 0 {
                text += &format!(", {count} {what}");
            }
        }
        text
    }
}
