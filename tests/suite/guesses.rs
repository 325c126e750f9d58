//! `guess`: published patterns are found and said plainly, and what it says is what its `check` line tests.

use proptest::prelude::*;
use serde_json::Value;

use crate::support::{holds, json, script, seeded, session};

const GAMES: &str = "
    game half(n) { move for k in 1..n / 2 -> half(n - k) }
    game thrice(n, limit) { move for k in 1..min(n, limit) -> thrice(n - k, min(n - k, 3 * k)) }
    game divide(n) { lose if n == 1  move for k in 2..9 -> divide((n + k - 1) / k) }
    game third(n) { move for k in 1..n / 3 -> third(n - k) }
    game proper(n) { move for k in divisors(n) if 1 < k < n -> proper(n - k) }
   
game boxes(a, b) { move for box in [a, b], k in 1..box - 1 -> boxes(k, box - k) }
    game near(a, b, t) {
      move for k in 1..a -> near(a - k, b, t)
      move for k in 1..b -> near(a, b - k, t)
      move for k in 1..a, j in max(1, k - t + 1)..min(b, k + t - 1) -> near(a - k, b - j, t)
    }
    fn lost_if(condition: bool) = star(if condition then 0 else 1)";

/// The conjecture about the losing positions, after its `check` line has passed.
#[track_caller]
fn about_losses(question: &str) -> Value {
    let mut session = session(GAMES, &[]);
    let guess = json(&mut session, &format!("guess {question}"));
    let found = if guess["of"] == "loses" { guess } else { guess["also"].clone() };
    holds(&mut session, found["check"].as_str().unwrap_or_else(|| panic!("nothing fits {question}")));
    found
}

#[test]
fn published_patterns_are_found_and_put_in_words() {
    let cases = [
        // Winning Ways, chapters 3, 4 and 15.
        ("subtraction(n, 1, 3, 4) for n in 0..100", "n % 7 in [0, 2]", "n leaves 0 or 2 when divided by 7"),
        ("subtraction(n, 2, 5, 7) for n in 0..100", "n % 22 in [0, 1, 4, 10, 13, 14]", "divided by 22"),
        ("dawson(n) for n in 0..150", "n % 34 in [4, 8, 20, 24, 28] or n in [0, 14, 34]", "0, 14 and 34 are lost too"),
        ("fibonacci_nim(n) for n in 1..100", "is_square(5 * n ** 2 + 4)", "n is a Fibonacci number"),
        ("wythoff(a, b) for a in 0..30, b in 0..30", "min(a, b) == ", "golden ratio, rounded down (a Beatty pair)"),
        // Fraenkel (1982) and (1984).
        ("near(a, b, 2) for a in 0..20, b in a..30", "abs(a - b) % 2 == 0", "k times √2"),
        ("near(a, b, 3) for a in 0..30, b in 0..30", "abs(a - b) % 3 == 0", "(√13 - 1)/2"),
        ("misere(wythoff(a, b)) for a in 0..25, b in 0..25", "[(0, 1), (1, 0), (2, 2)]", "are not lost"),
        // Cole and Davie (1969).
        ("euclid(a, b) for a in 1..30, b in 1..30", "a != b and max(a, b) <= ", "at most the golden ratio times"),
        ("euclid(a, b) for a in 0..30, b in 0..30", "0 in [a, b] or", "a or b is 0"),
        // Schwenk (1970).
        ("thrice(n, n - 1) for n in 1..120", "n in [1, 2, 3, 4, 6, 8, 11, 15, 21,", "x(k) = x(k - 1) + x(k - 4)"),
        // Bouton (1901).
        ("misere(nim(a, b, c)) for a in 0..7, b in 0..7, c in 0..7", "a xor b xor c == 0", "nim-sum"),
        // Folklore.
        ("third(n) for n in 1..300", "n in [1, 2, 4, 7, 11, 17, 26,", "/2, rounded down"),
        ("loses(proper(n)) for n in 1..600", "n % 2 == 1 or n in [2 ** k for k in 1..61 by 2]", "an odd power of 2"),
        ("moore(2, a, b, c) for a in 0..7, b in 0..7, c in 0..7", "a == b == c", "are all equal"),
        ("half(n) for n in 1..150", "n + 1 in [2 ** k for k in 0..62]", "n + 1 is a power of 2"),
        ("boxes(a, b) for a in 1..20, b in 1..20", "a % 2 == 1 and b % 2 == 1", "a and b are both odd"),
        ("divide(n) for n in 1..4000", "[1..1, 10..18, 163..324, ", "x(k) = 18x(k - 2)"),
        ("bachet(n, t) for n in 0..20, t in 1..6", "n % (t + 1) == 0", "n is a multiple of t + 1"),
    ];
    for (question, formula, words) in cases {
        let found = about_losses(question);
        let has = |key: &str, part: &str| found[key].as_str().unwrap().contains(part);
        assert!(has("formula", formula) && has("words", words) && found["confirmed"] == true, "{question}: {found}");
    }
}

#[test]
fn each_kind_of_pattern_is_said_as_it_was_written() {
    let of_one = [
        "(n % 2 == 0 and n != 2) or n == 1",
        "is_square(n)",
        "not is_prime(n)",
        "is_prime(n + 1)",
        "is_square(8 * n + 1)",
        "n % 10 in 3..7",
        "n % 7 not in [1, 3]",
        "n in [1, 4, 9]",
        "n <= 7",
        "n > 12",
        "n in 10..20",
        "popcount(n) % 2 == 0",
        "n in [3 ** k for k in 0..39]",
        "any(n == isqrt(2 * k ** 2) for k in 0..n)",
    ];
    let of_two =
        ["a == b", "b == 2 * a", "2 * b < 3 * a", "(a + b) % 3 == 1", "a % 2 == 0 and b % 3 == 1", "gcd(a, b) == 1"];
    for (conditions, steps) in [(&of_one[..], "for n in 0..120"), (&of_two, "for a in 0..20, b in 0..20")] {
        for condition in conditions {
            assert_eq!(about_losses(&format!("loses(lost_if({condition})) {steps}"))["formula"], *condition);
        }
    }
}

#[test]
fn cases_with_no_losing_position_confirm_nothing() {
    for (question, is_confirmed) in [
        ("half(n) for n in 1..100", false),
        ("half(n) for n in 1..150", true),
        ("loses(kayles(n)) for n in 1..99", false),
    ] {
        assert_eq!(about_losses(question)["confirmed"], is_confirmed);
        let text = session(GAMES, &[]).run(&format!("guess {question}")).unwrap().to_string();
        assert_eq!(
            (text.contains("confirmed"), text.contains("hold no losing position")),
            (is_confirmed, !is_confirmed),
            "{text}"
        );
    }
}

#[test]
fn values_get_a_plain_formula_or_a_period() {
    let mut session = session("", &[]);
    let cases = [
        ("heap(n) for n in 0..40", "n"),
        ("bachet(n, 36) for n in 0..200", "n % 37"),
        ("bachet(n, t) for n in 0..20, t in 1..6", "n % (t + 1)"),
        ("dim(n) for n in 1..100", "trailing_zeros(n) + 1"),
        ("dim(n) for n in 0..100", "if n == 0 then 0 else trailing_zeros(n) + 1"),
        ("nim(a, b, c) for a in 0..5, b in 0..5, c in 0..5", "a xor b xor c"),
        ("grundy(subtraction(n, 1, 3, 4)) for n in 3..60", "[0, 1, 0, 1, 2, 3, 2][n % 7]"),
        ("[5, 0, 9, 2][n % 4] + 7 * (n / 4) for n in 2..60", "[5, 0, 9, 2][n % 4] + 7 * (n / 4)"),
        ("if n == 3 then 8 else [4, 0, 9][n % 3] for n in 0..60", "get({3: 8}, n, [4, 0, 9][n % 3])"),
    ];
    for (question, formula) in cases {
        let guess = json(&mut session, &format!("guess {question}"));
        assert!(guess["formula"] == formula && guess["of"] == "grundy", "{guess}");
        holds(&mut session, guess["check"].as_str().unwrap());
    }
}

#[test]
fn games_with_no_known_pattern_get_no_conjecture() {
    for game in ["subtract_square", "grundys_game"] {
        assert!(script(&format!("guess {game}(n) for n in 0..100")).ok().starts_with("No small formula fits"));
    }
}

#[test]
fn noise_is_hardly_ever_confirmed() {
    let mut session = session(GAMES, &[]);
    let mut confirmed = Vec::new();
    for seed in 0..15 {
        let noise =
            format!("loses(lost_if(((a + {seed}) * a * a * 7919 + b * b * 104729 + {seed} * a * b) % 1009 % 9 == 0))");
        for steps in ["for a in 1..6, b in 1..6", "for a in 1..30 let b = a + 5"] {
            confirmed.extend(
                [json(&mut session, &format!("guess {noise} {steps}"))]
                    .into_iter()
                    .filter(|guess| guess["confirmed"] == true),
            );
        }
    }
    assert!(confirmed.len() <= 1, "{confirmed:?}");
}

fn conditions() -> impl Strategy<Value = String> {
    let quantity = prop::sample::select(vec!["k", "b", "k + b", "abs(k - b)", "max(k, b)", "k - b", "k * b"]);
    let atom = (quantity, 2..7i64, 0..8usize).prop_map(|(of, number, kind)| match kind {
        0 => format!("({of}) % {number} == 1"),
        1 => format!("({of}) % {number} in [0, 2]"),
        2 => format!("{of} < {number}"),
        3 => format!("is_prime({of})"),
        4 => format!("{of} in [1, 2, 3, 5, 8, 13, 21, 34, 55, 89]"),
        5 => format!("(k, b) == ({number}, 1)"),
        6 => format!("{number} * k > 3 * b"),
        _ => format!("is_square({of} + {})", number % 3),
    });
    (atom.clone(), prop::sample::select(vec!["and", "or", "!=", "and true or false and"]), atom)
        .prop_map(|(first, connective, second)| format!("({first}) {connective} ({second})"))
}

proptest! {
    #![proptest_config(seeded(40))]

    /// The search tests its conditions in Rust, and the language must read their text in the same way.
    #[test]
    fn a_conjecture_holds_in_the_cases_that_it_was_made_from(
        condition in conditions(), start in -3..3i64, is_single: bool,
    ) {
        let steps = format!("for k in {start}..{}", if is_single { "90 let b = 1" } else { "14, b in 0..14" });
        let mut session = session(GAMES, &[]);
        let guess = json(&mut session, &format!("guess loses(lost_if({condition})) {steps}"));
        if let Some(formula) = guess["formula"].as_str() {
            holds(&mut session, &format!("check ({condition}) == ({formula}) {steps}"));
        }
    }
}
