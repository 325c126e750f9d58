//! The cut-off search against the plain method, and the commands that need only a winner.

use grundy::Session;
use serde_json::{Value, json};

use crate::generator::Generator;
use crate::support::{Folder, has_answered, holds, json, seeded, session, table_of, value};

/// With `pruning always` the cut-off search goes first, and with `native eager` it starts its threads at once.
const WAYS: [[&str; 3]; 3] = [
    ["pruning always", "threads 1", "native off"],
    ["pruning always", "threads 1", "native eager"],
    ["pruning always", "threads 3", "native eager"],
];

/// Ways to hold the number `v` in a state: the parameters, the `let` that reads it back, and the arguments for it.
const STATES: [[&str; 3]; 4] = [
    ["v", "", "#"],
    ["s: {nat}", "let v = min(s)", "{#}"],
    ["row: str, flag: bool", "let v = len(row)", "\"x\" * (#), (#) % 2 == 0"],
    ["pair: (int, [nat])", "let v = first([-negated for (negated, _) in [pair]])", "(-(#), [(#) % 3])"],
];

/// What a random game may have besides moves to smaller numbers.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Nothing,
    Draws,
    Cycles,
    Sums,
    OtherGames,
    Partner,
    Hint,
}

const SIZE: usize = 24;

/// The source of a game `g` on a random graph, and of the function `at` that gives its positions.
fn random_game(random: &mut Generator, feature: Feature) -> String {
    let [params, read, args] = random.pick(&STATES);
    let at = |game: &str, vertex: &str| format!("{game}({})", args.replace('#', vertex));
    let mut options = |v: usize| -> Vec<usize> {
        let count = if v == 0 { 0 } else { random.below(5) };
        let is_upward = |random: &mut Generator| feature == Feature::Cycles && random.below(9) == 0;
        (0..count)
            .map(|_| if is_upward(random) { random.below(SIZE) } else { v - 1 - random.below(v.min(6)) })
            .collect()
    };
    let map: Vec<Vec<usize>> = (0..SIZE).map(&mut options).collect();
    let mut few = || format!("[{}, {}]", random.below(SIZE), random.below(SIZE / 2));
    let endings = format!("win if v in {}  lose if v in {}", few(), few());
    let own = at("g", "to");
    let more = match feature {
        Feature::Nothing | Feature::Cycles => String::new(),
        Feature::Draws => format!("draw if v in {}  move if v in {} -> {}", few(), few(), at("g", "v")),
        Feature::Sums => format!("move if v % 5 == 4 -> {} + {}", at("g", "v / 2"), at("g", "v / 3")),
        Feature::OtherGames => {
            "move if v % 4 == 3 -> dim(v) + star(v % 3)  move if v % 7 == 2 -> heap(v % 2)".to_owned()
        }
        Feature::Partner => format!("move if v % 3 == 1 -> {}", at("partner", "v - 1")),
        // The numbers from `SIZE` on are a second copy of the graph.
        Feature::Hint => format!("same as {} if v >= {SIZE}", at("g", &format!("v - {SIZE}"))),
    };
    let (endings, target) = if feature == Feature::Hint {
        (endings.replace("v in", &format!("v % {SIZE} in")), at("g", &format!("to + {SIZE} * (v % {SIZE} % 2)")))
    } else {
        (endings, own.clone())
    };
    format!(
        "const MAP: [[int]] = {map:?}
        game g({params}) {{ {read}  {endings}  {more}  move for to in MAP[v % {SIZE}] -> {target} }}
        game partner({params}) {{ {read}  move for to in [v / 2, v - 1] if v > 0 -> {own} }}
        fn at(v) = {}",
        at("g", "v")
    )
}

/// Holds the winners of random games with this `feature` to the plain method. In `least_percent` of them, the cut-off
/// search must have answered in each way.
fn winners_agree(feature: Feature, least_percent: u32) {
    let cases = seeded(10).cases;
    let mut taken = [0; WAYS.len()];
    let mut threaded = 0;
    for seed in 0..cases {
        let source = random_game(&mut Generator::new(u64::from(seed) + 100 * feature as u64), feature);
        let questions = [
            "[outcome(at(v)) for v in 23..0 by -1]",
            "[outcome(misere(at(v))) for v in 23..0 by -1]",
            "[outcome(misere(at(v) + at(7))) for v in [12, 5]]",
            "[outcome(at(v) + at(v / 2) + star(v % 3)) for v in 23..0 by -1]",
            "[len(winning_moves(at(v))) for v in 0..23]",
        ];
        let answers = |session: &mut Session| questions.map(|question| value(session, question));
        let plain = answers(&mut session(&source, &["method plain"]));
        for (way, count) in WAYS.iter().zip(&mut taken) {
            let mut session = session(&source, way);
            assert_eq!(answers(&mut session), plain, "{way:?}\n{source}");
            let tables = json(&mut session, "stats")["tables"].take();
            let is_cut_off = |table: &&Value| {
                table["name"] != "misere" && table["answered_by"].as_array().unwrap().contains(&"cut-off search".into())
            };
            let cut_off: Vec<&Value> = tables.as_array().unwrap().iter().filter(is_cut_off).collect();
            *count += u32::from(!cut_off.is_empty());
            threaded += u32::from(cut_off.iter().any(|table| table["threads"] == 3));
        }
    }
    assert!(taken.iter().all(|count| 100 * count >= least_percent * cases), "{taken:?} of {cases}");
    assert!(threaded > 0 || feature == Feature::OtherGames);
}

#[test]
fn games_that_end_agree() {
    winners_agree(Feature::Nothing, 100);
}

#[test]
fn games_with_draws_agree() {
    winners_agree(Feature::Draws, 100);
}

#[test]
fn games_with_cycles_agree() {
    winners_agree(Feature::Cycles, 60);
}

#[test]
fn games_that_split_agree() {
    winners_agree(Feature::Sums, 40);
}

#[test]
fn games_that_lead_to_others_agree() {
    winners_agree(Feature::OtherGames, 100);
}

#[test]
fn games_that_call_one_another_agree() {
    winners_agree(Feature::Partner, 100);
}

#[test]
fn games_with_a_hint_agree() {
    winners_agree(Feature::Hint, 100);
}

const BOARDS: &str = r#"
    game tiles(free: board, upright: bool) {
      let d = if upright then (1, 0) else (0, 1)
      move for c in free if c + d in free -> tiles(free - {c, c + d}, not upright)
    }
    game sos(row: str) {
      lose if "SOS" in row
      draw if "." not in row
      move for i in indices(row), letter in "SO" if row[i] == "." -> sos(put(row, i, letter))
    }"#;

#[test]
fn published_winners_are_found_on_any_number_of_threads() {
    for threads in [1, 2, 5] {
        let mut session = session(BOARDS, &[&format!("threads {threads}")]);
        // Domineering: Breuker, Uiterwijk and van den Herik (2000). SOS: USAMO 1999, and Ferguson's Game Theory.
        holds(&mut session, "check [wins(tiles(rect(5, n), true)) for n in 4..7] == [false, false, false, false]");
        holds(&mut session, "check wins(tiles(rect(5, 6), false)) and wins(tiles(rect(6, 6), true))");
        holds(&mut session, r#"check [outcome(sos("." * n)) for n in 6..11] == [Draw, Win, Draw, Win, Draw, Win]"#);
        for game in ["tiles", "sos"] {
            assert!(has_answered(&mut session, game, "cut-off search"));
        }
        assert_eq!(table_of(&mut session, "tiles")["threads"], threads);
    }
}

#[test]
fn the_winner_takes_far_fewer_positions_than_the_value() {
    let positions = |question: &str| {
        let mut session = session(BOARDS, &["threads 1"]);
        json(&mut session, question);
        table_of(&mut session, "sos")["positions"].as_u64().unwrap()
    };
    assert!(5 * positions(r#"outcome(sos("." * 11))"#) < positions(r#"finite(sos("." * 11))"#));
}

#[test]
fn of_the_largest_part_of_a_sum_only_one_value_is_asked() {
    let positions = |question: &str| {
        let mut session = session("", &["threads 1"]);
        (value(&mut session, question), table_of(&mut session, "cram_on")["positions"].as_u64().unwrap())
    };
    let (wins, for_winner) = positions("wins(cram(2, 3) + cram(5, 6) + star(1))");
    let (is_not_zero, for_value) = positions("grundy(cram(2, 3) + cram(5, 6) + star(1)) != 0");
    assert!(wins == is_not_zero && for_winner < for_value, "{for_winner} and {for_value}");
}

const ENDLESS: &str = r#"
    game hundred(n) { lose if n == 100  move "add {k}" for k in 1..9 -> hundred(n + k) }
    game grow(n) { lose if n == 1  move "choose {m}" for m in n..n ** 2 -> shrink(m) }
    game shrink(n) {
      lose if n == 1990
      move "divide by {q}" for q in divisors(n) if len(set(factors(q))) == 1 -> grow(n / q)
    }
    game longer(row: str, k) { lose if row == "aab"  move for letter in "ab" -> longer(row + letter, k) }"#;

#[test]
fn a_short_proof_is_found_where_play_has_no_end() {
    let mut session = session(ENDLESS, &["max-memory 2G"]);
    holds(&mut session, "check wins(hundred(n)) == (n % 10 != 0) for n in 100..0 by -1");
    holds(&mut session, r#"check wins(grow(45)) and wins(longer("aa", 0)) and wins(hundred(95) + star(0))"#);
}

#[test]
fn a_strategy_names_what_is_proved_and_counts_the_rest() {
    let found = json(&mut session(ENDLESS, &[]), "strategy hundred(95)");
    let labels: Vec<&Value> = found["moves"].as_array().unwrap().iter().map(|found| &found["label"]).collect();
    assert_eq!(json!([labels, found["status"], found["unsettled"]]), json!([["add 5"], "unknown", 4]));
    assert!(json(&mut session("", &[]), "strategy heap(3)").get("unsettled").is_none());
}

#[test]
fn a_line_with_no_values_ends_though_winning_moves_go_round() {
    // The loser can always step back, and from an odd number the first winning move does so too.
    let source = "game g(n, far) {
        lose if n == 0 and far == 0
        move if n % 2 == 1 and n < 9 and far == 0 -> g(n + 1, 0)
        move if far == 0 -> g(n - 1, 0)
        move if n % 2 == 1 or far > 0 -> g(n, far + 1)
    }";
    let line = json(&mut session(source, &[]), "line g(7, 0)");
    assert_eq!(json!([line["status"], line["outcome"], line["end"]]), json!(["unknown", "win", "over"]));
    assert_eq!(line["moves"].as_array().unwrap().len(), 7);
}

#[test]
fn a_runaway_is_a_limit_that_names_its_parameter() {
    let folder = Folder::new();
    folder.write("g.game", ENDLESS);
    let cases = [
        ("outcome(hundred(101))", "`n` keeps growing", "require n <= "),
        (r#"outcome(longer("b", 5))"#, "was growing", "longer("),
    ];
    for (question, cause, repair) in cases {
        let ran = folder.run(&["g.game", "--max-memory", "80M", question]).fails(3, cause);
        assert!(ran.err.contains(repair) && !ran.out.contains("Draw"), "{ran:?}");
    }
}

#[test]
fn the_winner_stands_beside_a_limit() {
    let folder = Folder::new();
    folder.write("g.game", BOARDS);
    let args = ["g.game", "--max-memory", "60M", "--format", "json", "eval", r#"sos("S.S" + "." * 18)"#];
    let ran = folder.run(&args).fails(3, "the first player wins; that is proved");
    let object: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(
        json!([object["status"], object["outcome"], object["error"]["kind"]]),
        json!(["unknown", "win", "limit"])
    );
}

#[test]
fn an_error_that_a_winner_needs_is_reported() {
    let source = "game g(s: {nat}) { move for k in s if 9 / (len(s) - 2) < 99 -> g(s - {k}) }";
    for way in WAYS {
        let error = session(source, &way).run("wins(g(set(0..6)))").unwrap_err().render();
        assert!(error.contains("by zero") && error.contains("in the position g("), "{error}");
    }
}

#[test]
fn a_table_shows_outcomes_if_its_only_cycles_are_draws() {
    let source = "
        game race(n) { draw if n == 2  move for k in 1..2 -> race(n - k) }
        game loop(n) { draw if n == 2  move for k in 1..2 -> loop(n - k)  move if n == 3 -> loop(4) }";
    let folder = Folder::new();
    folder.write("g.game", source);
    let shown = |format: &str, command: &str| folder.run(&["g.game", "--format", format, command]).ok();
    for format in ["text", "markdown", "latex"] {
        let text = shown(format, "table race(n) for n in 0..4");
        assert!(["Win", "Lose", "Draw"].iter().all(|word| text.contains(word)) && !text.contains('∞'), "{text}");
    }
    for format in ["text", "svg"] {
        assert!(shown(format, "plot race(a + b) for a in 0..3, b in 0..3").contains("Draw"));
    }
    assert!(shown("csv", "table race(n) for n in 0..4").contains("2,∞{}"));
    assert!(shown("json", "table race(n) for n in 0..4").contains(r#""status":"infinite""#));
    assert!(shown("text", "table loop(n) for n in 0..4").contains("∞{}"));
}
