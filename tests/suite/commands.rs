//! Commands from the shell and from a pipe, as text and JSON, with their exit codes.

use serde_json::json;

use crate::support::{Folder, grundy, json, script, session, value};

#[test]
fn words_may_be_quoted_or_apart_and_flags_may_follow() {
    let expected = "dim(16) has value 5: the first player wins\n";
    for args in [
        &["eval", "dim(16)"][..],
        &["eval dim(16)"],
        &["dim(16)"],
        &["eval", "dim(", "16", ")"],
        &["EVAL", "dim(16)", "--no-hints"],
    ] {
        assert_eq!(grundy(args).ok(), expected);
    }
    assert_eq!(grundy(&["eval", "-2", "**", "2"]).ok(), "-4\n");
    assert_eq!(grundy(&["eval", "-abs(3)"]).ok(), "-3\n");
}

#[test]
fn the_fixed_json_keys_are_there() {
    let mut session = session("", &[]);
    assert_eq!(
        json(&mut session, "eval dim(16)"),
        json!({"position": "dim(16)", "status": "finite", "grundy": 5, "outcome": "win"})
    );
    let infinite =
        json!({"position": "traffic(D)", "status": "infinite", "grundy": null, "outcome": "draw", "exits": [2]});
    assert_eq!(json(&mut session, "traffic(D)"), infinite);
    assert_eq!(json(&mut session, "[(1, \"a\", Win)]"), json!({"value": [[1, "a", "Win"]]}));
    assert_eq!(
        json(&mut session, "moves heap(1)")["moves"],
        json!([{"label": "take 1", "to": "heap(0)", "grundy": 0, "outcome": "lose"}])
    );
    assert_eq!(
        json(&mut session, "table heap(n) for n in 0..1"),
        json!({"columns": ["n", "value"], "rows": [[0, 0], [1, 1]]})
    );
    assert_eq!(json(&mut session, "losing coprime(n) for n in 0..3")["rows"], json!([[0], [2]]));
    assert_eq!(json(&mut session, "solve heap(2)"), json!({"moves": [{"label": "take 2", "to": "heap(0)"}]}));

    let strategy = json(&mut session, "strategy ridinim(10, 10, 10)");
    let only = json!([{"label": "take 8", "to": "coprime(10) + dim(10) + heap(2)", "part": 2, "grundy": 0, "outcome": "lose"}]);
    assert_eq!((&strategy["outcome"], &strategy["moves"]), (&json!("win"), &only));
}

#[test]
fn each_kind_of_ending_has_its_status() {
    grundy(&["eval", "1 / 0"]).fails(1, "division by zero");
    grundy(&["check", "grundy(dim(n)) < 4 for n in 1..20"]).fails(1, "fails at n = 8");
    grundy(&["--frmat", "json"]).fails(2, "--format");
    grundy(&["--format", "yaml", "eval", "1"]).fails(2, "json");
    grundy(&["--timeout", "0.05", "sum(1 for n in 1..1e18)"]).fails(3, "limit reached");
    let failed = grundy(&["--format", "json", "eval", "(1"]).fails(1, "expected `)`");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&failed.out).unwrap()["error"]["kind"], "syntax");
}

#[test]
fn a_pipe_goes_on_after_a_failure_and_keeps_the_first_status() {
    let ran = script("1 + 1\nset timeout 0.05\nsum(1 for n in 1..1e18)\neval (2 +\neval nonsense\n[3,\n 4]\nquit\n5");
    assert_eq!((ran.status, ran.out.as_str()), (3, "2\n[3, 4]\n"));
    assert_eq!(ran.err.matches('×').count(), 3, "{}", ran.err);
    script("game g(n) {\n move -> g(n - 1)").fails(1, "still open");
}

#[test]
fn a_command_word_before_a_parenthesis_is_a_call() {
    let out = script("graph([(0, 1)])\nsum(1, 2)\nlen(moves(heap(2)))\nmoves(heap(0))\neval(7)\nlet table = 3\ntable + 1\nlet x = 1; x + 1").ok();
    assert_eq!(out, "graph([(0, 1)])\n3\n2\n[]\n7\n4\n2\n");
}

#[test]
fn every_value_prints_as_text_that_gives_it_back() {
    let mut session = session("", &[]);
    let values = [
        "-9223372036854775807 - 1",
        "\"a\\\"b\\\\ {{c}} \\n \\u{1b} “d”\"",
        "({(0, 1), (40, -3)}, [Lose], {{1}, {200, 2}})",
        "graph([7], [(1, 1), (2, 1), (1, 2)])",
        "1e18..0 by -3",
    ];
    for expression in values {
        let printed = session.run(expression).unwrap().to_string();
        assert_eq!(value(&mut session, &format!("({printed}) == ({expression})")), true, "{printed}");
    }
}

#[test]
fn a_redefinition_reaches_what_depends_on_it() {
    let ran = script(
        "const MOST = 2\ngame g(n) { move for k in 1..MOST -> g(n - k) }\nfn v(n) = grundy(g(n))\nv(5)\nlet p = g(5)\nlet kept = v(5)\n\
         const MOST = 3\nv(5)\nkept\nconst MOST = 1 +* 2\nv(5)\nconst MOST = \"x\"\nconst MOST = 4\nv(5)",
    );
    let (notes, values): (Vec<&str>, Vec<&str>) = ran.out.lines().partition(|line| line.starts_with("note:"));
    assert_eq!(values, ["2", "1", "2", "1", "0"], "{ran:?}");
    assert!(notes[0].contains("`p` is forgotten") && notes[1].contains("`g` is set aside"), "{notes:?}");
}

#[test]
fn help_and_source_know_the_users_own_names() {
    let folder = Folder::new();
    folder.write("my.game", "## Take one.\n## Or not.\ngame one(n) {\n  move -> one(n - 1)\n}\n");
    let out = folder.pipe(&["my.game"], "help one\nsource one\ngames").ok();
    assert!(out.starts_with("game one(n)\n  Take one.\n  Or not.\n"), "{out}");
    assert!(out.contains("## Or not.\ngame one(n) {\n  move -> one(n - 1)\n}\nFrom my.game\n  one(n) "), "{out}");
    grundy(&["help", "stratgy"]).fails(1, "did you mean `strategy`?");
}

#[test]
fn a_call_skips_a_value_that_let_has_named() {
    assert_eq!(
        script("let sum = 3\nlet moves = 4\nsum(sum, 2)\nlen(moves(heap(moves)))\nmoves(zero)\nsum").ok(),
        "5\n4\n[]\n3\n"
    );
    script("1 if true else 2").fails(1, "if c then a else b");
}

#[test]
fn long_answers_come_soon_and_say_that_they_are_cut() {
    assert_eq!(grundy(&["distance(heap(20_000))"]).ok(), "1\n");
    let line = grundy(&["line bachet(10 ** 18, 3)"]).ok();
    assert!(line.contains("The line is cut after 2000 moves") && line.contains("the choice is sound"));
    assert!(grundy(&["moves star(1e18)", "--format", "csv"]).err.contains("the list is cut"));
}

#[test]
fn a_move_in_a_misere_sum_says_which_part_it_is_in() {
    let mut session = session("", &[]);
    let parts = |session: &mut _, position: &str, key: &str| -> Vec<_> {
        let strategy = json(session, &format!("strategy {position}"));
        strategy["moves"].as_array().unwrap().iter().map(|found| found[key].clone()).collect()
    };
    assert_eq!(parts(&mut session, "misere(nim(3, 5, 7))", "part"), [0, 1, 2]);
    assert!(grundy(&["strategy misere(nim(3, 5, 7))"]).ok().contains("heap 2:  take 1  → heaps 3, 4, 7 (misère)"));
}
