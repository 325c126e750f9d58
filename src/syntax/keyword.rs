//! The keywords of the language, in one table for error messages, `help`, completion and highlighting.
//!
//! The grammar has to spell the keywords itself. The tests below hold the table to it.

/// Where a keyword has its special meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Reserved everywhere, and always followed by more: `and`, `if`.
    Connective,
    /// Reserved everywhere, and a whole expression: `true`, `false`.
    Literal,
    /// Starts a declaration. Elsewhere it is an ordinary name.
    Declaration,
    /// Starts a clause of a game. Elsewhere it is an ordinary name.
    Clause,
    /// Continues one construct, as in `same as` and `a..b by 2`. Elsewhere it is an ordinary name.
    Continuation,
}

pub(crate) struct Keyword {
    pub word: &'static str,
    pub role: Role,
    /// `None` if `help` has no page for the word, or describes it as a command.
    pub help: Option<KeywordHelp>,
}

pub(crate) struct KeywordHelp {
    pub example: &'static str,
    pub about: &'static str,
}

const fn plain(word: &'static str, role: Role) -> Keyword {
    Keyword { word, role, help: None }
}

const fn documented(word: &'static str, role: Role, example: &'static str, about: &'static str) -> Keyword {
    Keyword { word, role, help: Some(KeywordHelp { example, about }) }
}

#[rustfmt::skip]
pub(crate) static KEYWORDS: &[Keyword] = &[
    documented("game", Role::Declaration, "game take(n) { move \"take {k}\" for k in 1..3 -> take(n - k) }", "Declares a game. Its parameters are its state. Its clauses are move, let, require, lose if, win if, draw if, goal, same as, worth and show; and for a partizan game, left move, right move, left wins if, right wins if and players."),
    documented("sum", Role::Declaration, "sum both(n) = dim(n) + heap(n)", "As a declaration, names a position or a sum of positions."),
    documented("state", Role::Declaration, "state Town = Port | Mill | Keep", "Declares a type of named states. Its name, as a value, is the list of them all."),
    documented("fn", Role::Declaration, "fn double(n) = 2 * n", "Declares a pure function. A recursive one is memoized, and returns int unless it says `-> TYPE`."),
    documented("const", Role::Declaration, "const TAKES = [1, 3, 4]", "Declares a constant, which is computed when it is first needed."),
    documented("data", Role::Declaration, "data EDGES: [(int, int)] = \"edges.csv\"", "Declares a constant that is read from a file beside this one, or with \"-\" from standard input. A text file is a str, [int], [str], [graph], or rows as [[T]] or [(A, B)]; a .json file is any type."),
    documented("use", Role::Declaration, "use \"other.game\"", "Makes another file's own names visible. The path is relative to this file."),
    plain("check", Role::Declaration),
    plain("verify", Role::Declaration),
    documented("snapshot", Role::Declaration, "snapshot table dim(n) for n in 0..20", "In a file: an answer that `grundy test` compares with the one kept in snapshots/NAME.snap."),
    documented("slow", Role::Declaration, "slow check grundy(chomp(12, 12)) == 41", "In a file: a test that only `grundy test --slow` runs."),

    documented("move", Role::Clause, "move \"take {k}\" for k in 1..n if k != 2 -> take(n - k)", "One move for each way through the steps. A move to an illegal position is dropped."),
    documented("require", Role::Clause, "require a <= b else \"the heaps are in order\"", "Narrows the legal states of a game."),
    documented("lose", Role::Clause, "lose if n == 1", "The player to move has lost: there is no move."),
    documented("win", Role::Clause, "win if n == 1", "The player to move has won: the one move left is a claim, to zero."),
    documented("draw", Role::Clause, "draw if n > 100", "The game is drawn: the one move left is a claim, to the same position."),
    documented("goal", Role::Clause, "goal n == 1", "As `lose if`, and marks what `solve` looks for."),
    documented("same", Role::Clause, "same as pair(b, a) if a > b", "A hint: this is the very same game, renamed, mirrored or split into parts. `verify` tests it."),
    documented("worth", Role::Clause, "worth star(n % 4)", "A hint: this has the same Grundy value, by a theorem. `verify` tests it."),
    documented("show", Role::Clause, "show \"{n} stones\"", "As a clause, how the state is drawn: a string, a board, a map from cells to strings, or a graph. A graph may come with a map that colours its vertices or its edges."),

    documented("left", Role::Clause, "left move for k in [1, 3] -> uneven(n - k)", "Starts a move that only Left may make. `left wins if c` ends the game in Left's favour, whoever is to move."),
    documented("right", Role::Clause, "right wins if n == 0", "As `left`, for the other player. A game with either is partizan: ask `winner(p)` or `value(p)`, or play `left_first(p)`."),
    documented("players", Role::Clause, "players \"Maker\", \"Breaker\"", "What the text calls Left and Right."),
    plain("and", Role::Connective),
    plain("or", Role::Connective),
    plain("not", Role::Connective),
    documented("xor", Role::Connective, "5 xor 3", "The nim-sum of integers, the symmetric difference of sets, and the sum of positions. A power is `**`."),
    documented("in", Role::Connective, "3 in {1, 3}", "Membership, and on strings a substring. `not in` is its opposite."),
    documented("if", Role::Connective, "if n > 0 then 1 else 0", "As an expression it has both branches. As a step, `if c` keeps the cases in which c holds."),
    plain("then", Role::Connective),
    plain("else", Role::Connective),
    documented("for", Role::Connective, "[k * k for k in 1..9 if k != 5]", "A step of a move, a comprehension or a command: once for each item of a list, a set, a map or a string."),
    plain("let", Role::Connective),

    plain("true", Role::Literal),
    plain("false", Role::Literal),

    plain("as", Role::Continuation),
    plain("wins", Role::Continuation),
    plain("value", Role::Continuation),
    documented("by", Role::Continuation, "9..1 by -2", "The step of a range. `a..b` includes b, and `a..<b` does not."),
];

pub(crate) fn named(word: &str) -> Option<&'static Keyword> {
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

/// The keywords that have this `role`.
pub(crate) fn words<'a>(role: Role) -> impl Iterator<Item = &'a str> {
    KEYWORDS.iter().filter(move |keyword| keyword.role == role).map(|keyword| keyword.word)
}

pub(crate) fn has_role(word: &str, role: Role) -> bool {
    named(word).is_some_and(|keyword| keyword.role == role)
}

/// Whether `word` can never be a name.
pub(crate) fn is_reserved(word: &str) -> bool {
    named(word).is_some_and(|keyword| matches!(keyword.role, Role::Connective | Role::Literal))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{KEYWORDS, Role, is_reserved, words};

    const GRAMMAR: &str = include_str!("../../grammar/grundy.pest");

    /// The lower-case words that stand alone between double quotes.
    fn quoted_words(text: &str) -> BTreeSet<&str> {
        text.split('"').filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase())).collect()
    }

    /// The quoted words of a rule that is written on one line.
    fn words_of_rule(name: &str) -> BTreeSet<&'static str> {
        quoted_words(GRAMMAR.lines().find(|line| line.split(' ').next() == Some(name)).unwrap())
    }

    #[test]
    fn the_table_has_each_word_of_the_grammar_once() {
        let mut in_table: Vec<&str> = KEYWORDS.iter().map(|keyword| keyword.word).collect();
        in_table.sort_unstable();
        assert_eq!(in_table, Vec::from_iter(quoted_words(GRAMMAR)));
    }

    #[test]
    fn each_keyword_has_the_role_that_the_grammar_gives_it() {
        let reserved = KEYWORDS.iter().map(|keyword| keyword.word).filter(|word| is_reserved(word));
        assert_eq!(words_of_rule("reserved"), reserved.collect());
        assert_eq!(words_of_rule("boolean"), words(Role::Literal).collect());
        assert_eq!(words_of_rule("declaration_word"), words(Role::Declaration).collect());
        assert_eq!(words_of_rule("clause_word"), words(Role::Clause).collect());
    }
}
