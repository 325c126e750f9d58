//! Rules that have a method of their own, and near misses that must not get it, against the plain method.

use serde_json::json;

use crate::generator::Generator;
use crate::support::{Folder, has_answered, holds, json, seeded, session, value};

/// The method that `explain` names for `g`, once its values have been held to the plain ones.
#[track_caller]
fn method(source: &str, table: &str, example: &str) -> String {
    let (mut fast, mut plain) = (session(source, &[]), session(source, &["method plain"]));
    assert!(json(&mut fast, table) == json(&mut plain, table), "{source}");
    let report = json(&mut fast, &format!("explain {example}"))["methods"][0].take();
    let words = format!("{} {}", report["method"].as_str().unwrap(), report["refused"]);
    let names = [
        ("a subtraction", "take-and-break"),
        ("a take-and", "take-and-break"),
        ("an all-but", "all-but"),
        ("runs", "lines"),
        ("fixed", "stencil"),
        ("a search", "general search"),
    ];
    let (_, name) = names.into_iter().find(|(start, _)| words.starts_with(start)).unwrap();
    assert!(has_answered(&mut fast, "g", name), "{name} was chosen but gave no value:\n{source}");
    words
}

fn heap_method(clauses: &str, last: usize) -> String {
    let source = format!("const TAKES = [2, 5, 7]\nfn rest(n, k) = n - k\ngame g(n) {{ {clauses} }}");
    method(&source, &format!("table g(n) for n in {last}..0 by -1"), "g(9)")
}

#[test]
fn a_shape_is_seen_however_it_is_spelled() {
    let subtraction = [
        "move for k in TAKES -> g(n - k)",
        "move for k in reverse(TAKES) if k <= n let left = rest(n, k) -> g(left)",
        "move -> g(n - 2)  move if n >= 5 -> g(-5 + n)  let m = n - 7  move -> g(m)",
        "move for m in max(0, n - 3)..<n -> g(m)",
        "move for k in [k for k in TAKES if k < n] -> g(n - k)",
        "win if n == 4  move for k in 1..min(n, 90) -> g(n - k)",
    ];
    let breaking = [
        "move for k in 1..2, i in 0..n - k -> g(i) + g(n - k - i)",
        "move for k in 2..1 by -1, right in n - k..0 by -1 let left = rest(n, k) - right -> g(right) + g(left)",
        "move for i in 1..n -> g(max(i - 2, 0)) + g(max(n - i - 1, 0))",
        "move for a in 1..<n if a != n - a -> g(a) + g(n - a)",
        "move for a in 1..<n if 2 * a < n -> g(n - a) + g(a)",
        "move for a in 0..(n - 3) >> 1 -> g(a) + g(n - 3 - a)  move -> zero",
    ];
    let lines = ["move for k in 1..200 -> g(n - k)", "move for k in 600..n -> g(n - k)"];
    let all_but = [
        "move for k in 1..n -> g(n - k)",
        "move for m in reverse(0..<n - 2) -> g(m)",
        "move for k in 3..n + 5 if k <= n -> g(n - k)  move -> g(n - 1)",
    ];
    for (spellings, name) in [
        (&subtraction[..], "a subtraction game"),
        (&breaking, "take-and-break"),
        (&lines, "runs along lines"),
        (&all_but, "an all-but"),
    ] {
        for clauses in spellings {
            assert!(heap_method(clauses, 300).contains(name), "{clauses}: {}", heap_method(clauses, 300));
        }
    }
}

#[test]
fn a_near_miss_takes_the_general_path_and_says_why() {
    let misses = [
        ("move for k in TAKES if n % 3 != 0 -> g(n - k)", "n % 3"),
        ("move for k in TAKES if n % 2 == 0 or k > 2 -> g(n - k)", "odd and even"),
        ("move for k in 1..isqrt(n) -> g(n - k * k)", "isqrt(n)"),
        ("move for k in 1..n / 2 -> g(n - 2 * k)", "consecutive heaps"),
        ("move for k in 1..n if k % 7 != 0 -> g(n - k)", "k % 7"),
        ("move for a in 1..<n / 3 -> g(a) + g(n - a)", "n / 3"),
        ("move for a in 1..min(n / 2, 9999999) -> g(a) + g(n - a)", "too many items"),
        ("move for a in 1..<n by 2 -> g(a) + g(n - a)", "by 2"),
        ("move for a in 1..<n -> g(a) + g(n - a) + g(a / n)", "a / n"),
        ("move for a in 1..<n -> g(a) + g(a)", "neither takes"),
        ("move -> g(n - 1)  move if n > 60 -> g(n)", "neither takes"),
        ("move -> g(n - 1)  move -> dim(n)", "dim(n)"),
    ];
    for (clauses, reason) in misses {
        let method = heap_method(clauses, 200);
        assert!(method.starts_with("a search") && method.contains(reason), "{clauses}: {method}");
    }
}

#[test]
fn random_octal_and_subtraction_games_agree_with_the_plain_method() {
    for seed in 0..seeded(24).cases {
        let mut random = Generator::new(seed.into());
        let code: String = (0..=random.below(4)).map(|_| random.below(8).to_string()).collect();
        let takes: Vec<usize> = (0..=random.below(4)).map(|_| 1 + random.below(30)).collect();
        for position in [format!("octal(\"0.{code}\", n)"), format!("subtraction(n, {takes:?})")] {
            let [mut fast, mut plain] = [&[][..], &["method plain"]].map(|settings| session("", settings));
            assert!(
                json(&mut fast, &format!("table {position} for n in 0..900"))
                    == json(&mut plain, &format!("table {position} for n in 0..900")),
                "{position}"
            );
            let [fast, plain] =
                [fast, plain].map(|mut session| json(&mut session, &format!("period {position} for n in 3..900")));
            assert_eq!(
                (&fast["period"], &fast["preperiod"], &plain["proved"]),
                (&plain["period"], &plain["preperiod"], &json!(false)),
                "{position}"
            );
        }
    }
}

#[test]
fn sparse_space_agrees_with_the_plain_method() {
    let rules = [
        // Grundy's game has too many rare heaps at first, so it takes the longest to gain a sparse space.
        ("move for a in 1..(n - 1) / 2 -> g(a) + g(n - a)", 15_000),
        (
            "move if n == 1 -> zero  move if n > 2 -> g(n - 2)  move for a in 1..(n - 2) / 2 -> g(a) + g(n - 2 - a)",
            9_000,
        ),
    ];
    for (clauses, last) in rules {
        let source = format!("game g(n) {{ {clauses} }}");
        let method = method(&source, &format!("table g(n) for n in 0..{last}"), &format!("g({last})"));
        assert!(method.contains("sparse space"), "{method}");
    }
}

#[test]
fn random_rules_along_lines_and_by_steps_agree_with_the_plain_method() {
    let mut recognised = 0;
    for seed in 0..seeded(60).cases {
        let mut random = Generator::new(seed.into());
        let mut clauses = String::new();
        for _ in 0..=random.below(3) {
            let (near, far, (down, right)) = (
                1 + random.below(3),
                random.pick(&["a", "b", "a + b", "min(a, b)", "25", "min(a, 30)", "a - 1"]),
                (random.below(4), random.below(4)),
            );
            clauses += &match (seed % 3, random.pick(&["a - k, b", "a, b - k", "a - k, b - k", "a - k, b - 1"])) {
                (0, _) => format!(" move -> g(a + {down} - 2, b - {down} + 1 - {right})"),
                (1, _) if random.below(3) == 0 => format!(" move -> g(a - {down} - 1, b - {right})"),
                (_, target) => format!(" move for k in {near}..{far} -> g({target})"),
            };
        }
        let method = method(
            &format!("game g(a, b) {{{clauses} }}"),
            "table g(a, b) for a in 0..70, b in 70..0 by -1",
            "g(3, 3)",
        );
        recognised += usize::from(!method.starts_with("a search"));
    }
    assert!(recognised >= 20, "only {recognised} rules were recognised");
}

#[test]
fn published_periods_are_proved() {
    let mut session = session("", &[]);
    for (code, period, start) in [("0.77", 12, 71), ("0.137", 34, 52), ("0.127", 4, 46_578), ("0.16", 149_459, 105_351)]
    {
        let found = json(&mut session, &format!("period octal(\"{code}\", n) for n in 0..10 ** 18"));
        assert_eq!(
            (&found["period"], &found["preperiod"], &found["proved"]),
            (&json!(period), &json!(start), &json!(true)),
            "{code}"
        );
    }
    assert_eq!(
        json(&mut session, "period dawson(n) for n in 0..500")["exceptions"],
        json!([0, 14, 16, 17, 31, 34, 51])
    );
}

#[test]
fn the_three_traps_are_not_fallen_into() {
    let mut session = session("", &[]);
    let early = json(&mut session, "period subtract_square(n) for n in 0..24");
    assert_eq!((&early["period"], &early["proved"]), (&json!(5), &json!(false)));
    assert_eq!(json(&mut session, "period subtract_square(n) for n in 0..500")["period"], json!(null));
    assert_eq!(json(&mut session, "period subtraction(n, 1, 2) for n in 0..100")["period"], 3);
    assert_eq!(
        value(&mut session, "first(n for n in 0..999 if grundy(octal(\"0.161\", n)) != grundy(octal(\"0.36\", n)))"),
        519
    );
}

#[test]
fn what_no_theorem_covers_is_only_observed() {
    let mut session = session(
        "game uneven(n) { move for a in 1..(n - 2) / 2 -> uneven(a) + uneven(n - 1 - a)  move -> uneven(n - 1) move -> zero }",
        &[],
    );
    let gaining = json(&mut session, "period heap(n / 2) for n in 0..99");
    assert_eq!((&gaining["period"], &gaining["gain"], &gaining["proved"]), (&json!(2), &json!(1), &json!(false)));
    assert_eq!(json(&mut session, "period uneven(n) for n in 0..2000")["proved"], false);
    assert_eq!(json(&mut session, "period kayles(n) for n in 0..9")["period"], json!(null));
}

#[test]
fn a_proved_period_answers_for_any_heap() {
    let mut session = session("game mine(n) { move \"{k}\" for k in [1, 3, 4] -> mine(n - k) }", &[]);
    holds(
        &mut session,
        "check grundy(mine(10 ** 18) + bachet(10 ** 18 + 3, 7)) == [0, 1, 0, 1, 2, 3, 2][10 ** 18 % 7] xor 3",
    );
    for (position, is_cut) in
        [("kayles(10 ** 18)", true), ("dawson(10 ** 18) + bachet(10 ** 18, 7)", true), ("mine(10 ** 18)", false)]
    {
        let strategy = json(&mut session, &format!("strategy {position}"));
        assert_eq!(strategy["cut"] == true, is_cut, "{position}");
        for found in strategy["moves"].as_array().filter(|moves| !moves.is_empty()).unwrap().iter().take(20) {
            holds(&mut session, &format!("check loses({})", found["to"].as_str().unwrap()));
        }
    }
}

#[test]
fn a_split_that_a_loop_has_only_for_large_heaps_still_counts_for_small_ones() {
    let clauses = "move for i in 3..n - 3 -> g(i) + g(n - i)  move let i = n / 2 - 2 if i >= 1 -> g(i) + g(n - i)";
    assert!(heap_method(clauses, 300).contains("take-and-break"));
    let mut session = session(&format!("game g(n) {{ {clauses} }}"), &[]);
    assert_eq!(value(&mut session, "[grundy(g(49)), grundy(g(100))]"), json!([7, 6]));
    assert_eq!(json(&mut session, "period g(n) for n in 0..2000")["period"], json!(null));
}

#[test]
fn a_cycle_among_the_small_heaps_is_no_way_to_win() {
    let source = "game g(n) { move \"back\" if n == 2 -> g(60)  move \"take {k}\" for k in 1..2 -> g(n - k) }";
    let moves = json(&mut session(source, &[]), "strategy g(2)")["moves"].take();
    assert_eq!(moves, json!([{"label": "take 2", "to": "g(0)", "grundy": 0, "outcome": "lose"}]));
}

#[test]
fn the_small_parts_of_a_huge_heap_may_lie_in_the_middle_of_a_loop() {
    let source = "game g(n) { move for k in 1..2, d in 0..n let i = (n - k) / 2 - d if i >= 0 -> g(i) + g(n - k - i) }";
    let mut session = session(source, &[]);
    let strategy = json(&mut session, "strategy g(1000002) + star(4)");
    let targets: Vec<_> = strategy["moves"].as_array().unwrap().iter().map(|found| found["to"].clone()).collect();
    let expected = [70, 34, 28, 22, 18, 6, 0].map(|i| json!(format!("g({i}) + g({}) + star(4)", 1_000_001 - i)));
    assert_eq!(targets, expected);
    assert_eq!(value(&mut session, "len(winning_moves(g(1000002) + star(4)))"), 7);
}

#[test]
fn a_period_is_not_proved_of_heaps_that_overflow() {
    let error = session("", &[]).run("period kayles(n + 9223372036854775000) for n in 0..1000").unwrap_err();
    assert!(error.render().contains("overflow"), "{}", error.render());
}

#[test]
fn a_long_thin_box_is_swept_in_little_memory_whichever_way_it_lies() {
    let folder = Folder::new();
    // With a heap of 2 the values of Wythoff's game repeat with period 3 and gain 3 (Dress, Flammenkamp and Pink).
    let small = value(&mut session("", &["method plain"]), "grundy(wythoff(2, 99))");
    let expected = small.as_i64().unwrap() + 65535 - 99;
    for long in ["wythoff(2, 65535)", "wythoff(65535, 2)"] {
        assert_eq!(folder.run(&["--max-memory", "60M", &format!("grundy({long})")]).ok(), format!("{expected}\n"));
    }
    let source = "game g(a, b, c) { move for k in 1..a -> g(a - k, b, c)  move for k in 2..b -> g(a, b - k, c)
        move for k in 1..c -> g(a, b - k, c - k) }";
    for steps in [
        "a in 200..0 by -1, b in 0..2, c in 0..2",
        "a in 0..2, b in 200..0 by -1, c in 0..2",
        "a in 0..2, b in 0..2, c in 200..0 by -1",
    ] {
        assert!(method(source, &format!("table g(a, b, c) for {steps}"), "g(1, 1, 1)").contains("runs along lines"));
    }
}

#[test]
fn small_heaps_that_are_dear_do_not_end_the_question_that_has_met_them() {
    let source = "game climb(n) { move for k in 1..n - 1 if n + k <= 1000 -> climb(n + k) }";
    // Halve 1000 again and again, rounding down.
    holds(
        &mut session(source, &[]),
        "check loses(climb(n)) == (n in [3, 7, 15, 31, 62, 125, 250, 500, 1000]) for n in 2..1000",
    );
}
