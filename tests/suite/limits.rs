//! Inputs that are too large, too deep or endless end in a clear error, and later answers are still right.

use grundy::{ErrorKind, Session};

use crate::support::{Folder, holds, session, value};

#[test]
fn huge_values_are_refused_before_they_are_built() {
    let mut session = session("fn forever(n) = forever(n + 1)\ngame nest(p: position) { move -> nest(nest(p)) }", &[]);
    let huge = [
        "[0] * 10**12",
        "subsets(1..60)",
        "rect(10**9, 10**9)",
        "\"ab\" * 1e12",
        "partitions(500)",
        "cartesian([(1..1e6)] * 3)",
    ];
    let more = [
        "complete_graph(1e9)",
        "primes(1e15)",
        "parts(1e12 * star(1))",
        "options(1e12 * star(1))",
        "options(star(1e18))",
        "set(1..1e18)",
        "forever(0)",
        "nest(zero)",
    ];
    for expression in huge.into_iter().chain(more) {
        assert_eq!(session.run(expression).expect_err(expression).kind(), ErrorKind::Limit, "{expression}");
    }
    assert_eq!(
        value(&mut session, "[max(1..1e18), last(1..1e18), index_of(5..1e18, 7), mex(0..1e9)]"),
        serde_json::json!([1e18 as u64, 1e18 as u64, 2, 1_000_000_001])
    );
}

#[test]
fn deep_text_is_refused_and_not_a_crash() {
    let mut session = Session::new();
    let deep = ["(".repeat(100_000), "-".repeat(100_000) + "1", "1+".repeat(100_000) + "1", "1<".repeat(100_000) + "1"];
    let more = [
        "[".repeat(3000) + &"]".repeat(3000),
        "if true then 1 else ".repeat(5000) + "1",
        "\"{".repeat(50_000),
        "2**".repeat(9000) + "2",
    ];
    for text in deep.into_iter().chain(more) {
        assert_eq!(session.run(&text).unwrap_err().kind(), ErrorKind::Syntax);
        assert!(session.run(&text).unwrap_err().render().len() < 2000);
    }
    assert_eq!(value(&mut session, &("1+".repeat(1900) + "1")), 1901);
    let doubled = (0..40).map(|_| "let a = (a, a); ").collect::<String>();
    assert_eq!(session.run(&format!("eval let a = 1; {doubled} a")).unwrap_err().kind(), ErrorKind::Type);
}

#[test]
fn long_chains_of_definitions_need_no_stack() {
    let source: String = (0..20_000).map(|n| format!("const c{n} = c{} + 1\n", n + 1)).collect();
    let mut session = session(&(source + "const c20000 = 0\nfn down(n) = if n == 0 then 0 else 1 + down(n - 1)"), &[]);
    assert_eq!(value(&mut session, "c0 + down(300_000)"), 320_000);
}

#[test]
fn a_limit_names_the_game_that_was_growing() {
    let folder = Folder::new();
    folder.write(
        "g.game",
        "game up(n) { move -> up(n + 1) }\ngame wide(n) { move for k in 1..1e18 if k * 2 < 0 or k > 0 -> star(k % 7) }",
    );
    let ran = folder.pipe(&["g.game", "--max-memory", "60M"], "up(0)\ndim(16)").fails(3, "more than 60M of memory");
    assert!(
        ran.err.contains("`up` was growing") && ran.err.contains("at up(") && ran.out.contains("value 5"),
        "{ran:?}"
    );
    folder.run(&["g.game", "--timeout", "0.1", "wide(1)"]).fails(3, "`wide` was growing");
    for command in ["solve up(0)", "verify up(0)", "outcome(up(0))", "remoteness(up(0))"] {
        let ran = folder.run(&["g.game", "--max-memory", "60M", command]).fails(3, "`up` was growing");
        assert!(!ran.err.contains("at up(0)"), "{ran:?}");
    }
    folder.pipe(&["--max-memory", "60M"], "fn forever(n) = 1 + forever(n + 1)\nforever(0)").fails(3, "base case");
}

#[test]
fn answers_are_right_after_a_stop_at_any_point() {
    let source = "
        game ring(at) { move for to in [2 * at + 1, 3 * at + 2, at / 2] if at % 11 != 0 -> ring(to % 30011) }
        game split(n) { move for a in 1..(n - 1) / 2 -> split(a) + split(n - a) }
        game bar(rows: [nat]) { move for r in indices(rows), c in 0..<rows[r] if r + c > 0 -> bar([if i < r then rows[i] else min(rows[i], c) for i in indices(rows)]) }";
    let questions = [
        "[(outcome(ring(at)), finite(ring(at))) for at in 1..300]",
        "[grundy(split(n)) for n in 3000..2900 by -1]",
        "grundy(bar([7] * 7))",
        "grundy(cram(3, 7)) + grundy(node_kayles(grid_graph(3, 7)))",
    ];
    let (mut calm, mut stops) = (session(source, &["method plain"]), 0);
    for question in questions {
        let expected = value(&mut calm, question);
        for start in [1, 70, 900] {
            let mut session = session(source, &[if start == 70 { "native eager" } else { "native on" }, "threads 3"]);
            for round in 0.. {
                holds(&mut session, &format!("set timeout {}", f64::from(start) * 1e-6 * 1.7f64.powi(round)));
                match session.run(question) {
                    Err(error) => assert_eq!(error.kind(), ErrorKind::Limit),
                    Ok(_) => break,
                }
                stops += 1;
            }
            holds(&mut session, "set timeout off");
            assert_eq!(value(&mut session, question), expected, "{question}");
        }
    }
    assert!(stops >= 3, "only {stops} runs were stopped");
}

#[test]
fn loading_keeps_within_the_limits() {
    let folder = Folder::new();
    let list = |item: &str, count: usize| {
        format!("fn f(a: nat, b: nat = 2) = a\nconst XS = [{}]", vec![item; count].join(","))
    };
    folder.write("long.game", list("1", 400_000)).write("dear.game", list("f(1)", 40_000));
    folder.run(&["--max-memory", "60M", "-f", "long.game", "1"]).fails(3, "while reading long.game");
    let ran = folder.pipe(&["--max-memory", "90M"], "load dear.game\ndim(16)").fails(3, "more than 90M");
    assert!(ran.out.contains("value 5"), "{ran:?}");
}

#[test]
fn a_dense_graph_of_bits_counts_against_the_memory() {
    let script = "const K = complete_graph(128)\nlet all = [edges(K - {i}) for i in 1..3000]";
    Folder::new().pipe(&["--max-memory", "50M"], script).fails(3, "more than 50M");
}

#[test]
fn reading_a_shape_keeps_within_the_limits() {
    let folder = Folder::new();
    folder.write("many.game", "game g(n) { move for i in 1..1e6, j in 1..1e6 -> zero }");
    folder.run(&["-f", "many.game", "--timeout", "1", "--max-memory", "300M", "g(100)"]).fails(3, "no answer within");

    // Written out in full, the last of these has 3^60 terms.
    let lets: String = (1..=60).map(|i| format!("let a{i} = a{0} + a{0} - a{0}\n", i - 1)).collect();
    let source = format!("game g(a0) {{\n{lets}move for k in 1..a60 -> g(a0 - k) }}");
    assert_eq!(value(&mut session(&source, &["timeout 60"]), "grundy(g(100))"), 100);
}

#[test]
fn comparing_nested_values_keeps_within_the_limits() {
    let mut session = session("fn square(last) = [[0] * 300_000 + [last]] * 300_000", &["timeout 0.2"]);
    let endless = [
        "square(0) == square(0)",
        "square(0) < square(0)",
        "square(1)[0] in square(0)",
        "index_of(square(0) + square(1), square(1)[0])",
        "len(set(square(0) + square(0)) | set([square(n % 2)[0] for n in 0..1e6]))",
        "len(sort([square(0), square(0)]))",
        "len(max(square(0), square(0)))",
    ];
    for expression in endless {
        assert_eq!(session.run(expression).expect_err(expression).kind(), ErrorKind::Limit, "{expression}");
    }
    assert_eq!(value(&mut session, "[[0] * 3] * 3 == [[0] * 3] * 3"), true);
}

#[test]
fn many_lets_take_time_in_proportion() {
    let piped: String = (1..=20_000).map(|n| format!("let a{n} = a{} + 1\n", n - 1)).collect();
    assert_eq!(Folder::new().pipe(&[], format!("let a0 = 0\n{piped}a20000")).ok(), "20000\n");

    let source = format!("game g(a0) {{\n{piped}move if a20000 > 20000 -> g(a0 - 1) }}");
    assert_eq!(value(&mut session(&source, &["timeout 60"]), "grundy(g(101))"), 1);

    let nested = format!("eval {}a", "let a = 1; ".repeat(25_000));
    assert_eq!(Session::new().run(&nested).unwrap_err().kind(), ErrorKind::Syntax);
}

#[test]
fn the_options_of_a_long_sum_count_against_the_memory() {
    for question in ["len(options(nim(1..300)))", "len(moves(20_000 * heap(1)))", "len(winning_moves(3001 * heap(1)))"]
    {
        Folder::new().run(&["--max-memory", "80M", question]).fails(3, "more than 80M");
    }
}

#[test]
fn a_file_that_is_dear_to_check_keeps_within_the_limits() {
    let folder = Folder::new();
    let unknown: String = (0..20_000).map(|n| format!("fn name{n}(n) = nome{n}(n)\n")).collect();
    folder.write("unknown.game", unknown).run(&["--timeout", "1", "-f", "unknown.game", "1"]).fails(3, "within 1 s");
    let params: String = (0..20_000).map(|n| format!(", p{n} = 0")).collect();
    folder.write("defaults.game", format!("fn f(n{params}) = n"));
    folder.run(&["--max-memory", "150M", "-f", "defaults.game", "1"]).fails(3, "more than 150M");
}

#[test]
fn many_requirements_are_not_copied_to_each_of_many_moves() {
    let clauses: String = (1..=2000).map(|k| format!("require n != 1e6 + {k}\nmove -> g(n - {k})\n")).collect();
    let folder = Folder::new();
    folder.write("g.game", format!("game g(n) {{ {clauses} }}"));
    assert_eq!(folder.run(&["--max-memory", "150M", "-f", "g.game", "grundy(g(20))"]).ok(), "20\n");
}
