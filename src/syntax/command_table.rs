//! The commands, in one table for the parser, `help`, completion and the manual.

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::scan;

/// A command that is about an expression. Its word is its name in lower case, and it has a row in [`COMMANDS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Verb {
    Eval,
    Moves,
    Strategy,
    Line,
    Explain,
    Table,
    Print,
    Losing,
    Period,
    Guess,
    Check,
    Verify,
    Solve,
    Play,
    Plot,
    Graph,
    Show,
    Thermograph,
    Quotient,
}

pub(crate) struct CommandHelp {
    /// The command's word, and what follows it.
    pub usage: &'static str,
    pub about: &'static str,
    pub example: &'static str,
}

const fn command(usage: &'static str, about: &'static str, example: &'static str) -> CommandHelp {
    CommandHelp { usage, about, example }
}

/// The verbs, then the commands for working at the prompt.
#[rustfmt::skip]
pub(crate) const COMMANDS: [CommandHelp; 28] = [
    command("eval EXPR", "A position's value and who wins; any other value as source text. The word may be left out.", "eval dim(16)"),
    command("moves POS", "Every move with its target's value, and the dropped ones with the reason.", "moves dim(6)"),
    command("strategy POS", "The winning moves; when there is none, a move that holds out.", "strategy ridinim(10, 10, 10)"),
    command("line POS", "A whole game of best play.", "line nim(1, 2, 4)"),
    command("explain POS", "Why it has its value: the mex, the nim-sum, the hints and the method.", "explain ridinim(10, 10, 10)"),
    command("table EXPR STEPS", "A row for one `for`, a grid for two, a list of rows for more.", "table dim(n) for n in 0..20"),
    command("print EXPR STEPS?", "One bare line for each case: strings have no quotes, and items are parted by a space.", "print (n, grundy(dim(n))) for n in 1..5"),
    command("losing POS STEPS", "The bindings for which the player to move loses, and how many.", "losing wythoff(a, b) for a in 0..20, b in a..20"),
    command("period POS STEPS", "The least period of the values, or of `wins(POS)`, over the last `for`: proved by a theorem, or only observed.", "period kayles(n) for n in 0..1000"),
    command("guess POS STEPS", "A conjecture about the values or the losing positions, in words and as a `check`.", "guess dim(n) for n in 1..200"),
    command("check EXPR STEPS?", "That a condition holds, or the first counterexample.", "check grundy(heap(n)) == n for n in 0..99"),
    command("verify POS STEPS?", "That the hints agree with the plain rules on every position reachable from there.", "verify cram(3, 4)"),
    command("solve POS", "For one player: a shortest list of moves to a goal.", "solve buttons(3, 3)"),
    command("play POS", "A game against the machine or another person, with `hint`, `undo` and a lesson at the end.", "play nim(3, 4, 5)"),
    command("show POS", "Draws a position by its game's `show` clause.", "show chomp(3, 4)"),
    command("plot EXPR STEPS", "A scatter plot for one `for`, a heat map for two. `plot losing POS STEPS` gives points.", "plot kayles(n) for n in 0..100"),
    command("graph POS", "The position graph with values and winning moves marked: DOT, SVG or TikZ.", "graph traffic(A)"),
    command("thermograph EXPR", "Draws the thermograph of a partizan value or position, with its mean and temperature.", "thermograph domineering(2, 3)"),
    command("quotient POS STEPS?", "The misère quotient of all sums of these positions' followers, and its period if one is proved.", "quotient kayles(n) for n in 0..200"),
    command("games", "The games that are loaded.", "games"),
    command("help NAME?", "Help on a command, a built-in or a game.", "help mex"),
    command("source NAME", "The text of a definition.", "source dim"),
    command("load PATH", "Reads a `.game` file.", "load my.game"),
    command("reload", "Reads every loaded file again.", "reload"),
    command("let NAME = EXPR", "Names a value. Any declaration may be typed too.", "let p = dim(12) + heap(3)"),
    command("stats", "The tables in memory, what has filled them, and what the cache holds.", "stats"),
    command("set NAME VALUE", "Changes a setting; alone, lists them all.", "set timeout 10"),
    command("quit", "Leaves the prompt.", "quit"),
];

impl CommandHelp {
    pub fn word(&self) -> &'static str {
        scan::first_word(self.usage)
    }

    pub fn named(word: &str) -> Option<&'static CommandHelp> {
        COMMANDS.iter().find(|command| command.word() == word)
    }
}

impl Verb {
    pub fn word(self) -> &'static str {
        self.into()
    }

    pub fn named(word: &str) -> Option<Verb> {
        word.parse().ok()
    }

    pub(super) fn help(self) -> &'static CommandHelp {
        CommandHelp::named(self.word()).unwrap_or_else(|| unreachable!("every verb has a row in the table"))
    }

    /// Whether a `snapshot` test can keep this verb's answer.
    pub(super) fn has_snapshot(self) -> bool {
        matches!(self, Verb::Eval | Verb::Moves | Verb::Strategy | Verb::Table | Verb::Losing | Verb::Period)
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::{CommandHelp, Verb};

    #[test]
    fn every_verb_has_a_row_in_the_table() {
        for verb in Verb::VARIANTS {
            assert!(CommandHelp::named(verb.word()).is_some(), "{verb:?}");
        }
    }
}
