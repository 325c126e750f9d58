//! `stats` and `explain` tell which methods, which back end and how many threads have done the work.

use serde_json::json;

use crate::support::{HOT_BACK_END, has_answered, json, script, session, table_of};

const GAMES: &str = "
    game take(n) { move for k in [1, 3, 4] -> take(n - k) }
    game rook(a, b) { move for k in 1..a -> rook(a - k, b)  move for k in 1..b -> rook(a, b - k) }
    game step(a, b) { move -> step(a - 1, b)  move -> step(a + 1, b - 2) }
    game square(n) { move for k in 1..isqrt(n) -> square(n - k * k) }
    game bar(rows: [nat]) {
      move for r in indices(rows), c in 0..<rows[r] if r + c > 0 -> bar(rows[..<r] + [min(x, c) for x in rows[r..]])
    }
    game domino(free: board) { move for c in free, d in [(0, 1), (1, 0)] if c + d in free -> domino(free - {c, c + d}) }
    game ring(at) { move for to in [2 * at + 1, 3 * at + 2, at / 2] if at % 11 != 0 -> ring(to % 200_003) }
    game half(n) { move for k in 1..n / 2 -> half(n - k) }
    game orbit(a, b) { move -> orbit((a + 1) % 60_000, 1 - b) }
    game climb(a, b) { lose if a == 7  move -> climb(a + 1, b)  move -> climb(a + 2, b + 1) }";

#[test]
fn each_method_is_named_once_it_has_answered() {
    let cases = [
        ("take", "take(1000)", "take-and-break"),
        ("rook", "rook(90, 70)", "lines"),
        ("step", "sum(grundy(step(a, b)) for a in 0..150, b in 0..150)", "stencil"),
        ("square", "square(3000)", "general search"),
        ("bar", "bar([6] * 6)", "full search"),
        ("domino", "domino(rect(4, 5))", "pruned search"),
        ("ring", "count(wins(ring(at)) for at in 0..5000)", "retrograde sweep"),
        ("climb", "outcome(climb(6, 0))", "cut-off search"),
        ("square", "count(loses(square(n)) for n in 0..90_000)", "sieve"),
        ("half", "half(9000)", "windows"),
        ("orbit", "outcome(orbit(0, 0))", "outcome search"),
    ];
    for (game, question, method) in cases {
        let mut session = session(GAMES, &[]);
        json(&mut session, question);
        assert!(has_answered(&mut session, game, method), "{question}: {}", table_of(&mut session, game));
    }
}

#[test]
fn a_method_that_is_chosen_but_has_not_answered_is_not_named() {
    let report = json(&mut session(GAMES, &[]), "explain take(5)")["methods"][0].take();
    assert_eq!((&report["method"], &report["answered_by"]), (&json!("a subtraction game"), &json!(["general search"])));
}

#[test]
fn the_plain_method_uses_nothing_else() {
    for (game, question) in [("take", "take(9000)"), ("domino", "domino(rect(3, 4))")] {
        let mut session = session(GAMES, &["method plain", "native eager", "threads 2"]);
        json(&mut session, question);
        let table = table_of(&mut session, game);
        assert_eq!(
            [&table["answered_by"], &table["back_end"], &table["threads"], &json(&mut session, "stats")["compiled"]],
            [&json!(["general search"]), &json!("interpreter"), &json!(1), &json!(0)]
        );
    }
}

#[test]
fn the_back_end_is_the_one_that_has_run_the_rules() {
    let cases = [
        ("native on", "square(40)", json!("interpreter")),
        ("native on", "square(90_000)", json!(HOT_BACK_END)),
        ("native off", "square(90_000)", json!("interpreter")),
        // A sweep works from the shape of the rule, and runs no generator at all.
        ("native on", "take(90_000)", json!(null)),
    ];
    for (setting, question, expected) in cases {
        let mut session = session(GAMES, &[setting]);
        json(&mut session, question);
        assert_eq!(json(&mut session, "stats")["tables"][0]["back_end"], expected, "{setting}: {question}");
    }
}

#[test]
fn threads_are_counted_only_if_they_were_started() {
    for (threads, question, expected) in [(3, "bar([8] * 8)", 3), (3, "bar([5] * 5)", 1), (1, "bar([8] * 8)", 1)] {
        let mut session = session(GAMES, &[&format!("threads {threads}")]);
        json(&mut session, question);
        assert_eq!(table_of(&mut session, "bar")["threads"], expected, "{question}");
    }
}

#[test]
fn explain_gives_the_reason_for_each_method_that_was_refused() {
    let report = json(&mut session(GAMES, &[]), "explain step(3, 3)")["methods"][0].take();
    let refused = json!([
        {"method": "take-and-break", "reason": "its state is not one `nat`", "rewrite": null},
        {"method": "all-but", "reason": "its moves do not take all but a few amounts from one heap", "rewrite": null},
        {"method": "lines", "reason": "its moves are single steps", "rewrite": null},
        {"method": "retrograde sweep", "reason": "its state is not one `nat`", "rewrite": null},
    ]);
    assert_eq!(report["refused"], refused);
}

#[test]
fn the_text_of_stats_says_the_same() {
    let text = script("set native off\nset threads 2\nchomp(8, 8)\nstats").ok();
    assert!(
        text.contains("full search; interpreter; 2 threads") && text.contains("0 routines ran as machine code"),
        "{text}"
    );
}
