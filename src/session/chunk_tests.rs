//! Tables that go out as they are computed, under a clock by which every row is slow.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Session;
use crate::base::platform::Clock;
use crate::base::{Limits, Result};
use crate::query::{Answer, AnswerTable, Format, Recipient};
use crate::render::{self, Page, Style};

/// A minute passes whenever it is read.
#[derive(Default)]
struct RacingClock(AtomicU64);

impl Clock for RacingClock {
    fn now(&self) -> Duration {
        Duration::from_secs(self.0.fetch_add(60, Relaxed))
    }
}

struct Pieces {
    format: Format,
    texts: Vec<String>,
}

impl Recipient for Pieces {
    fn takes_chunks(&self, _: &AnswerTable) -> bool {
        true
    }

    fn receive_chunk(&mut self, chunk: &Answer) -> Result<()> {
        let mut text = String::new();
        let mut out = |more: &str| {
            text += more;
            Ok(())
        };
        let budget = chunk.writing_budget(&Limits::default());
        render::answer(chunk, self.format, &mut Page::new(&mut out, Style::PLAIN, &budget))?;
        self.texts.push(text);
        Ok(())
    }

    fn keep_finished(&mut self, _: AnswerTable) {}

    fn take_finished(&mut self) -> Option<AnswerTable> {
        None
    }
}

/// The text of each chunk. The last is that of the answer, which comes when all the work is done.
fn pieces(command: &str, format: Format) -> Vec<String> {
    let mut session = Session::new();
    session.settings.limits.platform.clock = Arc::new(RacingClock::default());
    let mut pieces = Pieces { format, texts: vec![] };
    let last = session.answer(command, &mut pieces).unwrap();
    pieces.receive_chunk(&last).unwrap();
    pieces.texts
}

#[test]
fn a_slow_row_does_not_wait_for_the_next() {
    let squares = "table n * n for n in 2..3";
    assert_eq!(pieces(squares, Format::Csv), ["n,value\n2,4\n", "3,9\n", ""]);
    assert_eq!(pieces(squares, Format::Bfile), ["2 4\n", "3 9\n", ""]);
    assert_eq!(pieces(squares, Format::Text), ["    n │ 2\nvalue │ 4\n", "\n    n │ 3\nvalue │ 9\n", ""]);
    assert_eq!(pieces("print n for n in 2..3", Format::Text), ["2\n", "3\n", ""]);
    assert_eq!(pieces("table n for n in 1..0", Format::Text), ["the steps give no row\n"]);
}

#[test]
fn a_grid_goes_by_whole_lines_and_a_list_ends_with_no_comma() {
    let grid = pieces("table a * b for a in 1..2, b in 3..4", Format::Csv);
    assert_eq!(grid, ["a,b,value\n1,3,3\n1,4,4\n", "2,3,6\n2,4,8\n"]);
    let lost = pieces("losing star(n % 2) for n in 0..3", Format::Text);
    assert_eq!(lost, ["n = 0,\n", "    2\n2 losing positions of 4\n"]);
}
