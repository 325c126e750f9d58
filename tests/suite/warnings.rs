//! The warnings for what is no error, but gives another answer than was meant.

use grundy::{Diagnostic, Session};

use crate::support::{Folder, session};

fn warnings(session: &mut Session, commands: &[&str]) -> Vec<String> {
    for command in commands {
        session.run(command).unwrap_or_else(|error| panic!("{}", error.render()));
    }
    session.take_warnings().iter().map(Diagnostic::render).collect()
}

#[track_caller]
fn warns_once(source: &str, command: &str, words: &[&str]) {
    let found = warnings(&mut session(source, &[]), &[command, command]);
    assert!(found.len() == 1 && words.iter().all(|words| found[0].contains(words)), "{source}\n{command}\n{found:#?}");
}

#[track_caller]
fn is_silent(source: &str, command: &str) {
    assert_eq!(warnings(&mut session(source, &[]), &[command]), [""; 0], "{source}\n{command}");
}

#[test]
fn a_slice_to_minus_one() {
    warns_once("fn rest(row: [int]) = row[1..-1]", "rest([1, 2, 3])", &["test.game:1:23", "row[1..<len(row) - 1]"]);
    is_silent("fn before(row: [int], i) = row[..i - 1]", "before([1], 0)");
}

#[test]
fn a_false_hint_is_shown_with_its_counterexample() {
    let take =
        |hint: &str| format!("game g(n) {{ move for k in 1..3 -> g(n - k)  {hint} }} game h(n) {{ move -> g(n) }}");
    for command in
        ["g(5)", "g(10 ** 18)", "table g(n) for n in 0..20", "sum(grundy(h(n)) for n in 0..20)", "wins(star(1) + h(9))"]
    {
        warns_once(
            &take("worth star(n % 3)"),
            command,
            &["`worth` is false", "g(3) has value 3, but star(0) has value 0"],
        );
        is_silent(&take("worth star(n % 4)"), command);
    }
    is_silent(&take("worth zero"), "verify g(9)");
    warns_once(&take("worth star(n % 5) if n >= 30"), "g(1000)", &["g(30) has value 2"]);
    warns_once(&take("same as star(n % 4)"), "misere(g(9))", &["misère play", "write `worth`"]);
    assert!(warnings(&mut session(&take("worth zero"), &["no-hints"]), &["g(9)"]).is_empty());
}

#[test]
fn a_false_symmetry_is_found_from_any_position() {
    let heaps = "game g(a, b) { move for k in 1..a -> g(a - k, b)  move for k in 1..2 -> g(a, b - k)  same as g(b, a) if a > b }";
    for root in ["g(7, 9)", "g(100, 200)", "g(3, 30)", "g(300, 4)"] {
        warns_once(heaps, root, &["g(3, 0) has value 3"]);
    }
    let board = |form: &str| {
        format!(
            "game g(b: board) {{ move for c in b if c + (0, 1) in b -> g(b - {{c, c + (0, 1)}})
              same as sum(g({form}(part)) for part in components(b)) }}"
        )
    };
    for root in ["g(rect(2, 3))", "g(rect(4, 5))", "g(rect(5, 6))"] {
        warns_once(&board("canonical"), root, &["`same as` is false"]);
        is_silent(&board("canonical_upright"), root);
    }
}

#[test]
fn a_sum_of_games_that_win_at_their_end() {
    let game = "game g(n) { win if n == 0  move for k in 1..2 -> g(n - k) }";
    for sum in ["g(5) + g(7)", "strategy 3 * g(200)", "table g(n) + g(2) for n in 0..5"] {
        warns_once(game, sum, &["test.game:1:20", "misere("]);
    }
    warns_once("game g(n) { win if n == 0  move for i in 0..<n -> g(i) + g(n - 1 - i) }", "g(9)", &["misere("]);
    for command in ["g(5)", "misere(g(5) + g(7))", "grundy(g(5)) + grundy(g(7))"] {
        is_silent(game, command);
    }
    is_silent("game g(n) { win if n == 3  move for k in 1..2 -> g(n - k) }", "g(5) + g(7)");
}

#[test]
fn a_file_that_has_changed_on_disk() {
    let folder = Folder::new();
    folder
        .write("a.game", "use \"b.game\"\nconst A = B + sum(D)\ndata D: [int] = \"d.txt\"")
        .write("b.game", "\nconst B = 1")
        .write("d.txt", "10");
    let mut session = Session::new();
    session.load_file(folder.path("a.game")).unwrap();
    folder.write("b.game", "\r\nconst B = 1");
    assert!(warnings(&mut session, &["A"]).is_empty());

    for (name, text, place, after) in
        [("b.game", "\nconst B = 20", "b.game:2:1", "30\n"), ("d.txt", "300", "a.game:3:1", "320\n")]
    {
        let before = session.run("A").unwrap().to_string();
        folder.write(name, text);
        let found = warnings(&mut session, &["A", "A"]);
        assert!(
            found.len() == 1 && [name, place, "`reload`"].iter().all(|words| found[0].contains(words)),
            "{found:?}"
        );
        assert_eq!(session.run("A").unwrap().to_string(), before);
        assert!(warnings(&mut session, &["reload", "A"]).is_empty());
        assert_eq!(session.run("A").unwrap().to_string(), after);
    }
}

#[test]
fn warnings_go_to_standard_error_and_fail_nothing() {
    let folder = Folder::new();
    folder.write("a.game", "game g(n) { move -> g(n - 1)  worth zero }  check loses(g(1))");
    for args in [&["-f", "a.game", "--format", "json", "grundy(g(1))"][..], &["test", "a.game"]] {
        let ran = folder.run(args);
        assert!(ran.status == 0 && ran.err.matches("warning:").count() == 1 && !ran.out.contains("warning"), "{ran:?}");
    }
}
