//! What the cache keeps, and for which rules. Its answers are held to those of a session that has none.

use grundy::Session;
use proptest::prelude::*;
use serde_json::Value;

use crate::brute;
use crate::generator::Generator;
use crate::support::{Folder, json, root, seeded, session, value};

/// A new session with its cache in `folder`.
fn cached(folder: &Folder, source: &str, settings: &[&str]) -> Session {
    let cache = format!("cache {}", folder.path("values").display());
    session(source, &[&[cache.as_str()], settings].concat())
}

/// How many entries the session has read from its cache, and how many it has written.
fn traffic(session: &mut Session) -> [u64; 2] {
    let stats = json(session, "stats");
    ["read", "written"].map(|key| stats["cache"][key].as_u64().unwrap())
}

fn answered_by(session: &mut Session) -> Vec<Value> {
    let tables = json(session, "stats")["tables"].take();
    tables.as_array().unwrap().iter().flat_map(|table| table["answered_by"].as_array().unwrap().clone()).collect()
}

const GAMES: &str = r#"
    game square(n) { move for k in 1..isqrt(n) -> square(n - k * k) }
    game unequal(n) { move for a in 1..(n - 1) / 2 -> unequal(a) + unequal(n - a) }
    game wide(n) { move for k in 3..9000 -> wide(n - k) }
    game half(n) { move for k in 1..n / 2 -> half(n - k) }
    game queen(a, b) { move for k in 1..a -> queen(a - k, b)  move for k in 1..b -> queen(a, b - k)
      move for k in 1..min(a, b) -> queen(a - k, b - k) }
    game cube(a, b, c) { move for k in 1..a -> cube(a - k, b, c)  move for k in 2..5 -> cube(a, b - k, c - k)
      move for k in 1..c -> cube(a, b, c - k)  move for k in 1..min(a, b) -> cube(a - k, b - k, c) }
    game odd(n) { move for a in 1..n - 2 -> even(a) + odd(n - 1 - a) }
    game even(n) { move -> even(n - 3)  move for a in 1..n - 3 -> odd(a) + odd(n - 2 - a) }
    game leap(a, b) { lose if a == 40 and b == 70
      move for k in 1..isqrt(a) -> leap(a - k * k, b)  move for k in 1..isqrt(b) -> leap(a - 1, b - k * k) }
    game bar(rows: [nat]) {
      move for r in indices(rows), c in 0..<rows[r] if r + c > 0 -> bar(rows[..<r] + [min(x, c) for x in rows[r..]])
    }
    game stacks(piles: [[nat]]) { move for i in indices(piles), j in indices(piles[i]) if piles[i][j] > 0
      -> stacks(put(piles, i, put(piles[i], j, piles[i][j] / 2))) }
    game domino(free: board) { move for c in free, d in [(0, 1), (1, 0)] if c + d in free -> domino(free - {c, c + d}) }
    game arcs(g: graph) { move for (u, v) in edges(g) -> arcs(g - {u, v}) }
    game drift(x: int, n) { move for d in [-2, 1] if n > 0 and (x + 2 * n) % 71 != 0 -> drift(x + d, n - 1) }
    game ring(at) { move for to in [2 * at + 1, 3 * at + 2, at / 2] if at % 11 != 0 -> ring(to % 200_003) }
    game loop(at) { move for to in [2 * at + 1, 3 * at + 2] if at % 5 != 0 -> loop(to % 3001) }
    game word(s: str) { move for i in 0..<len(s) - 1 if s[i] != s[i + 1] -> word(s[..<i] + s[i + 1..]) }"#;

/// Each method, a first question, and a second that needs all the work of the first and some more.
const CASES: [(&str, &str, &str); 21] = [
    ("general search", "square(60_000)", "square(61_000)"),
    ("general search", "drift(0, 150)", "drift(0, 150) + star(1)"),
    ("general search", "count(finite(loop(at)) for at in 0..2000)", "table loop(at) for at in 0..3000"),
    ("take-and-break", "unequal(9000)", "table unequal(n) for n in 8000..9500"),
    ("lines", "wide(9000)", "table wide(n) for n in 8000..9500"),
    ("windows", "half(90_000)", "table half(n) for n in 89_000..93_000"),
    ("lines", "queen(300, 200)", "table queen(a, b) for a in [310, 20, 315], b in 200..0 by -1"),
    ("lines", "cube(40, 30, 30)", "table cube(a, b, c) for a in [42, 41], b in 30..0 by -1, c in 30..0 by -1"),
    ("coupled games", "odd(2000)", "table even(n) for n in 2100..1900 by -1"),
    (
        "sieve",
        "count(loses(leap(a, b)) for a in 500..0 by -1, b in 500..0 by -1)",
        "losing leap(a, b) for a in 500..0 by -1, b in 500..0 by -1",
    ),
    ("full search", "bar([8] * 8)", "bar([8] * 8) + star(1)"),
    ("full search", "stacks([[900, 900], [900, 900]])", "stacks([[1800, 900], [900, 900]])"),
    ("full search", r#"word("abcabcabcabcabcab")"#, r#"word("abcabcabcabcabcab") + star(1)"#),
    ("pruned search", "domino(rect(4, 6))", "domino(rect(4, 6)) + star(1)"),
    ("pruned search", "arcs(grid_graph(3, 7))", "arcs(grid_graph(3, 7)) + star(1)"),
    ("cut-off search", "wins(bar([11] * 9))", "wins(bar([11] * 9) + star(0))"),
    ("cut-off search", "wins(misere(domino(rect(4, 6))))", "wins(misere(domino(rect(4, 6) - {(0, 0), (0, 1)})))"),
    ("retrograde sweep", "count(wins(ring(at)) for at in 0..5000)", "losing ring(at) for at in 0..9000"),
    ("canonical forms", "domineering(4, 5)", "domineering(4, 5) + domineering(3, 4)"),
    ("search of forms", "wins(misere(dawson(38) + dawson(31)))", "wins(misere(dawson(31) + dawson(38)))"),
    ("", r#"quotient octal("0.07", n) for n in 0..20"#, r#"quotient octal("0.07", n) for n in 0..22"#),
];

#[test]
fn each_method_goes_on_from_what_it_has_kept() {
    for (method, first, second) in CASES {
        let folder = Folder::new();
        let mut earlier = cached(&folder, GAMES, &["threads 2"]);
        json(&mut earlier, first);
        let [_, kept] = traffic(&mut earlier);
        let methods = answered_by(&mut earlier);
        assert!(method.is_empty() || methods.contains(&method.into()), "{first}: {methods:?}");

        let mut later = cached(&folder, GAMES, &["threads 2"]);
        assert_eq!(json(&mut later, second), json(&mut session(GAMES, &[]), second), "{second}");
        let [read, written] = traffic(&mut later);
        assert!(read > kept / 2 && written < kept, "{second}: of {kept}, {read} are read; {written} are new");
    }
}

#[test]
fn an_answer_is_kept_whatever_method_has_found_it() {
    let source = "game orbit(a, b) { move -> orbit((a + 1) % 60_000, 1 - b) }
        game delay(p: position, n) { move for q in options(p) -> delay(q, n)  move -> delay(p, n - 1) }";
    let questions = [
        "outcome(orbit(0, 0))",
        "delay(kayles(9), 3)",
        "misere(cram(3, 4) + kayles(7))",
        "wins(left_first(domineering(3, 4) + domineering(2, 5)))",
        "domineering(3, 6)",
    ];
    for question in questions {
        let folder = Folder::new();
        let first = json(&mut cached(&folder, source, &[]), question);
        let mut again = cached(&folder, source, &[]);
        assert_eq!(json(&mut again, question), first);
        let stats = json(&mut again, "stats");
        let mut solved = stats["tables"].as_array().unwrap().iter().map(|table| table["positions"].as_u64().unwrap());
        assert!(solved.all(|positions| positions == 0), "{question}: {stats}");
    }
}

#[test]
fn a_table_that_is_asked_again_finds_the_tables_of_its_last_row() {
    // Each of these boards is too wide for the keys of the one before.
    let source = "game cover(free: board) {
      move for (r, c) in free -> cover(free - {(r, c), (r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)})
      same as sum(cover(canonical(part)) for part in components(free)) }";
    let folder = Folder::new();
    let mut earlier = cached(&folder, source, &["threads 1"]);
    json(&mut earlier, "table cover(rect(3, n)) for n in 1..18");
    let [_, kept] = traffic(&mut earlier);
    let mut later = cached(&folder, source, &["threads 1"]);
    json(&mut later, "table (if n < 18 then zero else star(1)) + cover(rect(3, n)) for n in 1..18");
    let [_, written] = traffic(&mut later);
    assert!(written < kept / 20, "{written} entries are new beside {kept}");
}

const RULE: &str = r#"data EXTRA: [int] = "extra.txt"
const STEP = 3
state Hand = Open | Shut
fn allowed(k) = k % STEP != 0 or k in EXTRA
## Take a square.
game take(n, hand: Hand) {
  require n < 1e9 else "too large"
  move "take {k * k}" for k in 1..isqrt(n) if allowed(k) -> take(n - k * k, if k == 2 then Shut else hand)
  move if hand == Shut -> take(n - 7, Open)
  same as take(n, Open) if n < 7
  show "{n}"
}
"#;

/// The values of `game` in a `rule`, and how many entries have come from the cache in `folder`.
fn values_and_read(folder: &Folder, rule: &str, game: &str, flags: &[&str]) -> (String, u64) {
    folder.write("rule.game", rule);
    let script = format!("[grundy({game}) for n in 0..2000]\nstats");
    let out = folder.pipe(&[flags, &["--format", "json", "rule.game"]].concat(), script).ok();
    let (values, stats) = out.split_once('\n').unwrap();
    (values.to_owned(), serde_json::from_str::<Value>(stats).unwrap()["cache"]["read"].as_u64().unwrap_or(0))
}

#[test]
fn a_rule_that_is_renamed_or_recommented_keeps_its_values() {
    let folder = Folder::new();
    folder.write("extra.txt", "6 9");
    let (values, _) = values_and_read(&folder, RULE, "take(n, Open)", &["--cache", "values"]);
    let mut renamed = format!("fn unused(x) = x\ngame first(n) {{ move -> first(n - 1) }}\n{RULE}");
    let changes = [
        ("take(", "grab("),
        ("allowed", "may"),
        ("STEP", "GAP"),
        ("hand", "fist"),
        ("Hand", "Fist"),
        ("Open", "Free"),
        ("k * k", "(k*k)"),
        ("k ", "root "),
        ("(k*k)", "(root*root)"),
        ("(k)", "(root)"),
        ("Take a square.", "Other words.\n# And a comment."),
        ("take {", "remove {"),
        ("too large", "huge"),
        ("\"{n}\"", "\"{n} stones\""),
        ("extra.txt", "more.txt"),
    ];
    for (old, new) in changes {
        renamed = renamed.replace(old, new);
    }
    folder.write("more.txt", "6\r\n9\r\n");
    let (again, read) = values_and_read(&folder, &renamed, "grab(n, Free)", &["--cache", "values"]);
    assert!(again == values && read > 2000, "{read} entries of\n{renamed}");
}

#[test]
fn a_rule_that_is_edited_never_gets_the_old_values() {
    let folder = Folder::new();
    folder.write("extra.txt", "6 9").write("other.txt", "6 12");
    let (values, _) = values_and_read(&folder, RULE, "take(n, Open)", &["--cache", "values"]);
    let edits = [
        ("STEP = 3", "STEP = 4"),
        ("!= 0 or", "!= 1 or"),
        ("extra.txt", "other.txt"),
        ("k == 2", "k == 1"),
        ("n < 1e9", "n < 1e9 and (n != 50 or hand == Open)"),
        ("if n < 7", "if n < 0"),
        ("  show", "  win if n == 90\n  show"),
        ("then Shut else hand", "then hand else Shut"),
    ];
    for (old, new) in edits {
        let edited = RULE.replace(old, new);
        let (own, _) = values_and_read(&folder, &edited, "take(n, Open)", &[]);
        assert!(own != values || new == "if n < 0", "{new} changes nothing");
        assert_eq!(values_and_read(&folder, &edited, "take(n, Open)", &["--cache", "values"]), (own, 0), "{new}");
    }
    folder.write("extra.txt", "6 15");
    assert_eq!(values_and_read(&folder, RULE, "take(n, Open)", &["--cache", "values"]).1, 0);
}

#[test]
fn hints_count_only_while_they_are_in_use() {
    let folder = Folder::new();
    folder.write("extra.txt", "6 9");
    let read = |rule: &str, flags: &[&str]| {
        values_and_read(&folder, rule, "take(n, Open)", &[&["--cache", "values"], flags].concat()).1
    };
    read(RULE, &[]);
    assert_eq!(read(RULE, &["--no-hints"]), 0);
    assert!(read(&RULE.replace("if n < 7", "if n < 5"), &["--no-hints"]) > 2000);
    assert_eq!(read(RULE, &["--method", "plain"]), 0);
}

#[test]
fn names_and_labels_count_in_a_rule_that_reads_them() {
    let rule = r#"state Mood = Up | Down
        game inner(n) { move "ab" -> inner(n - 1) }
        game g(n, mood: Mood) { move for k in 1..isqrt(n) -> g(n - k * k - LOOK, mood) }"#;
    let looks = [
        (r#"len("{mood}")"#, "Down", "Downcast"),
        (r#"len("{inner(1)}")"#, "inner", "deeper"),
        ("len(moves(inner(1))[0][0])", "\"ab\"", "\"abc\""),
    ];
    for (look, old, new) in looks {
        let folder = Folder::new();
        let mut answers = Vec::new();
        for name in [old, new] {
            let source = rule.replace("LOOK", look).replace(old, name);
            let question = "[grundy(g(n, Down)) for n in 0..300]".replace(old, name);
            answers.push(value(&mut cached(&folder, &source, &[]), &question));
            assert_eq!(answers.last(), Some(&value(&mut session(&source, &[]), &question)), "{source}");
        }
        assert_ne!(answers[0], answers[1], "{look}");
    }
}

#[test]
fn random_programs_that_share_a_cache_get_their_own_values() {
    let folder = Folder::new();
    let count = seeded(120).cases;
    let mut readers = 0;
    for seed in 0..u64::from(count) {
        let (source, [_, question]) = Generator::new(seed).program();
        let ask = |session: &mut Session| session.run(&question).map(|report| report.to_json()).ok();
        let Some(expected) = ask(&mut session(&source, &["method plain"])) else { continue };
        assert_eq!(ask(&mut cached(&folder, &source, &[])).as_ref(), Some(&expected), "{source}");
        let mut again = cached(&folder, &source, &[]);
        assert_eq!(ask(&mut again), Some(expected), "{source}");
        readers += u32::from(traffic(&mut again)[0] > 0);
    }
    assert!(readers > count / 2, "only {readers} programs have read anything");
}

proptest! {
    #![proptest_config(seeded(60))]

    /// The second session starts from a part of the values, and has none of the order in which they were found.
    #[test]
    fn cycles_give_the_same_values_and_the_same_moves(map in brute::splitting_maps(10), first in 0..10usize) {
        let (folder, source) = (Folder::new(), brute::source(&map));
        json(&mut cached(&folder, &source, &[]), &format!("g({})", first % map.len()));
        let mut later = cached(&folder, &source, &[]);
        for vertex in (0..map.len()).rev() {
            let mut alone = session(&source, &[]);
            for question in [format!("g({vertex})"), format!("strategy g({vertex})"), format!("line g({vertex})")] {
                prop_assert_eq!(json(&mut later, &question), json(&mut alone, &question), "{}\n{}", question, source);
            }
        }
        prop_assert!(traffic(&mut later)[0] > 0);
    }
}

#[test]
fn what_an_answer_rests_on_is_kept_with_it() {
    let source = "game inner(n) { move for k in 1..n -> inner(n - k)  worth star(n) }
        game outer(n) { move for k in 1..isqrt(n) -> outer(n - k * k)  move if n % 50 == 1 -> inner(n % 7) }
        game spin(n) { draw if n == 3  move for k in 1..isqrt(n) -> spin(n - k * k)  move if n == 40 -> spin(41) }";
    for question in ["outer(5000)", "strategy outer(5001)", "table spin(n) for n in [3, 900]"] {
        let folder = Folder::new();
        let expected = session(source, &[]).run(question).unwrap();
        for _ in 0..2 {
            let report = cached(&folder, source, &[]).run(question).unwrap();
            assert_eq!((report.to_json(), report.to_string()), (expected.to_json(), expected.to_string()));
        }
    }
}

#[test]
fn an_answer_with_no_hints_rests_on_no_worth() {
    let source = "game g(n) { move for k in 1..isqrt(n) -> g(n - k * k)  worth star(0) if n == 5 }";
    let folder = Folder::new();
    let mut earlier = cached(&folder, source, &[]);
    assert_eq!(json(&mut earlier, "g(3000)")["rests_on_worth"], true);
    json(&mut earlier, "set hints off");
    let expected = json(&mut earlier, "g(3000)");
    drop(earlier);
    assert_eq!(json(&mut cached(&folder, source, &["hints off"]), "g(3000)"), expected);
}

#[test]
fn a_small_question_does_not_read_a_large_cache() {
    let folder = Folder::new();
    json(&mut cached(&folder, GAMES, &[]), "square(200_000)");
    let mut later = cached(&folder, GAMES, &[]);
    json(&mut later, "square(100)");
    assert!(traffic(&mut later)[0] < 10);
}

#[test]
fn stats_shows_what_the_cache_holds() {
    let folder = Folder::new();
    folder.write("games.game", GAMES).run(&["--cache", "values", "games.game", "square(999)"]).ok();
    let text = folder.run(&["--cache", "values", "stats"]).ok();
    let stats = json(&mut cached(&folder, "", &[]), "stats");
    let rule = &stats["cache"]["rules"][0];
    assert_eq!((&rule["name"], &rule["entries"], &rule["files"]), (&"square".into(), &1001.into(), &1.into()));
    assert!(text.contains("square  1001 entries") && text.contains(rule["fingerprint"].as_str().unwrap()), "{text}");
    assert_eq!(json(&mut session("", &[]), "stats").get("cache"), None);
}

#[test]
fn a_folder_that_cannot_be_a_cache_is_refused() {
    let folder = Folder::new();
    folder.write("file", "").run(&["--cache", "file", "dim(3)"]).fails(1, "it is not a folder");
    folder.run(&["--cache", "file/inner", "dim(3)"]).fails(1, "cannot keep a cache in file/inner");
}

/// `tests/caches/1` was written by the first release that had a cache, from the script beside it. If this fails, a key,
/// a fingerprint or a page has changed, and users would lose what they have stored.
#[test]
fn a_released_cache_is_still_read_whole() {
    let stored = root().join("tests/caches");
    let folder = Folder::new();
    for rule in stored.join("1").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        for file in rule.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = file.strip_prefix(stored.join("1")).unwrap();
            folder.write(&format!("values/{}", name.display()), std::fs::read(&file).unwrap());
        }
    }
    let rules = std::fs::read_to_string(stored.join("rules.game")).unwrap();
    let script = std::fs::read_to_string(stored.join("script.txt")).unwrap();
    let (mut later, mut alone) = (cached(&folder, &rules, &["threads 1"]), session(&rules, &[]));
    let held = json(&mut later, "stats")["cache"]["entries"].as_u64().unwrap();
    for question in script.lines().filter(|line| !line.starts_with('#')) {
        // An answer that is kept would spare the tables from being read.
        let question = question.replace("star(1)", "star(2)");
        assert_eq!(json(&mut later, &question), json(&mut alone, &question));
    }
    let [read, _] = traffic(&mut later);
    assert!(read + 30 >= held, "only {read} of {held} entries are read");
}
