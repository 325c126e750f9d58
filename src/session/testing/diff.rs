//! The lines in which an answer differs from its snapshot.

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::base::counted;
use crate::render::printable;

/// How many removed lines are shown, and how many added ones. Each kind has its own limit, since a long run of removals
/// comes before its additions and would crowd them out.
const MOST_OF_A_KIND: usize = 30;

pub(super) fn diff(kept: &str, found: &str) -> String {
    let input = InternedInput::new(kept, found);
    let mut text = String::from("the snapshot (-) and the answer (+) differ:\n");
    let mut removed = 0;
    let mut added = 0;
    let mut hidden: usize = 0;
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let sides = [('-', &input.before, hunk.before, &mut removed), ('+', &input.after, hunk.after, &mut added)];
        for (sign, lines, changed, shown) in sides {
            for index in changed {
                if *shown == MOST_OF_A_KIND {
                    hidden += 1;
                    continue;
                }
                *shown += 1;
                let line = input.interner[lines[index as usize]];
                text += &format!("  {sign} {}\n", printable(line.trim_end()));
            }
        }
    }
    if hidden > 0 {
        text += &format!("  and {}\n", counted(hidden, "more changed line"));
    }
    text
}
