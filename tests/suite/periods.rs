//! Every kind of proof of a period, against a brute force that runs far past it.

use serde_json::{Value, json};

use crate::generator::Generator;
use crate::support::{has_answered, holds, json, seeded, session, value};

/// An option, as the kind and the size of each of its heaps.
type Heaps = Vec<(usize, usize)>;

/// The values of `count` heaps of each kind, by the definition. An option of the same size must be of an earlier kind.
fn brute_force(
    kinds: usize,
    count: usize,
    misere: bool,
    options: &dyn Fn(usize, usize) -> Vec<Heaps>,
) -> Vec<Vec<usize>> {
    let mut values = vec![Vec::new(); kinds];
    for n in 0..count {
        for kind in 0..kinds {
            let value = |heaps: &Heaps| {
                heaps
                    .iter()
                    .map(|&(kind, size)| values[kind][size])
                    .reduce(|a: usize, b| a ^ b)
                    .unwrap_or(misere.into())
            };
            let options = options(kind, n);
            let mut is_there = vec![false; options.len() + 2];
            options.iter().map(value).for_each(|value| is_there[value.min(options.len() + 1)] = true);
            let mex = is_there.iter().position(|is_there| !is_there).unwrap();
            values[kind].push(if misere && options.is_empty() { 1 } else { mex });
        }
    }
    values
}

/// Whether a period of `subject` over `n` is proved. If so, it must give all the `terms` and a huge heap, and be least.
#[track_caller]
fn is_proved(source: &str, subject: &str, last: usize, terms: &[Value]) -> bool {
    let mut session = session(source, &[]);
    let found = json(&mut session, &format!("period {subject} for n in 0..{last}"));
    let context = format!("{source}\n{subject}\n{found}");
    let computed = value(&mut session, &format!("[{subject} for n in {}..0 by -1]", terms.len() - 1));
    assert!(computed.as_array().unwrap().iter().rev().eq(terms), "{context}");
    if found["proved"] == false {
        return false;
    }

    let [start, period, gain] = ["preperiod", "period", "gain"].map(|key| found[key].as_u64().unwrap());
    let term = |n: u64| {
        let first = &found["cycle"][((n - start) % period) as usize];
        first.as_u64().map_or(first.clone(), |first| json!(first + (n - start) / period * gain))
    };
    assert!((start..terms.len() as u64).all(|n| term(n) == terms[n as usize]), "{context}");
    let huge = 10u64.pow(18) + 7;
    let mut fresh = crate::support::session(source, &[]);
    assert_eq!(value(&mut fresh, &format!("let n = {huge}; {subject}")), term(huge), "{context}");
    let observed = json(&mut session, &format!("period [{subject}][0] for n in 0..{}", terms.len() - 1));
    assert_eq!(observed["proved"], false);
    assert!(
        ["preperiod", "period", "gain", "cycle", "exceptions"].iter().all(|&key| observed[key] == found[key]),
        "{context}\n{observed}"
    );
    true
}

fn values(values: &[usize]) -> Vec<Value> {
    values.iter().map(|&value| json!(value)).collect()
}

fn wins(values: &[usize]) -> Vec<Value> {
    values.iter().map(|&value| json!(value != 0)).collect()
}

fn amounts(random: &mut Generator, most: usize) -> Vec<usize> {
    (0..1 + random.below(4)).map(|_| 1 + random.below(most)).collect()
}

proptest::proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn winners_and_misere_play_of_subtraction_games(seed: u64) {
        subtraction(&mut Generator::new(seed));
    }

    #[test]
    fn all_but_games_gain(seed: u64) {
        all_but(&mut Generator::new(seed));
    }
}

fn subtraction(random: &mut Generator) {
    let takes = amounts(random, 12);
    let (stops_at_zero, won) = (random.below(3) == 0, random.pick(&[0, 0, 3, 20]));
    let target = if stops_at_zero { "if n > 0 -> g(max(0, n - k))" } else { "-> g(n - k)" };
    let ending = if won > 0 { format!("win if n == {won}") } else { String::new() };
    let source = format!("game g(n) {{ {ending} move for k in {takes:?} {target} }}");
    let options = |_, n: usize| match n {
        0 => vec![],
        _ if n == won => vec![vec![]],
        _ => takes.iter().filter(|&&k| stops_at_zero || k <= n).map(|&k| vec![(0, n.saturating_sub(k))]).collect(),
    };
    for (position, misere) in [("g(n)", false), ("misere(g(n))", true)] {
        let brute = &brute_force(1, 5_000, misere, &options)[0];
        assert!(is_proved(&source, &format!("grundy({position})"), 1_000, &values(brute)), "{source}");
        assert!(is_proved(&source, &format!("wins({position})"), 1_000, &wins(brute)), "{source}");
    }
}

fn all_but(random: &mut Generator) {
    let (barred, least_left, lost) = (amounts(random, 10), random.pick(&[0, 0, 2]), random.pick(&[0, 0, 9]));
    let moves = random.pick(&[
        "for k in 1..n - LEFT if k not in BARRED -> g(n - k)",
        "for m in LEFT..<n if not (n - m in set(BARRED)) -> g(m)",
        "for k in n..1 by -1 if n - k >= LEFT and all(k != b for b in BARRED) -> g(n - k)",
    ]);
    let source =
        format!("const LEFT = {least_left} const BARRED = {barred:?} game g(n) {{ lose if n == {lost} move {moves} }}");
    let options = |_, n: usize| {
        (least_left..n).filter(|m| n != lost && !barred.contains(&(n - m))).map(|m| vec![(0, m)]).collect()
    };
    for (position, misere) in [("g(n)", false), ("misere(g(n))", true)] {
        let brute = &brute_force(1, 1_200, misere, &options)[0];
        assert!(is_proved(&source, &format!("grundy({position})"), 400, &values(brute)), "{source}");
        assert!(is_proved(&source, &format!("wins({position})"), 400, &wins(brute)), "{source}");
    }
}

/// A move of coupled games. It takes so many stones, and leaves one heap, or two of at least these sizes.
struct CoupledMove {
    taken: usize,
    parts: Heaps,
}

impl CoupledMove {
    fn random(random: &mut Generator, kind: usize, kinds: usize) -> CoupledMove {
        let parts: Heaps =
            (0..1 + usize::from(random.below(3) == 0)).map(|_| (random.below(kinds), random.below(3))).collect();
        let may_take_nothing = parts.iter().all(|&(other, _)| other < kind);
        CoupledMove { taken: random.below(4) + usize::from(!may_take_nothing), parts }
    }

    fn clause(&self, call: fn(usize, &str) -> String) -> String {
        let rest = format!("n - {}", self.taken);
        match self.parts[..] {
            [(kind, least)] => format!("{rest} >= {least} -> {}", call(kind, &rest)),
            [(a, first), (b, last)] => format!(
                "true for i in {first}..{rest} - {last} -> {} + {}",
                call(a, "i"),
                call(b, &format!("{rest} - i"))
            ),
            _ => unreachable!(),
        }
    }

    fn options(&self, n: usize) -> Vec<Heaps> {
        let Some(rest) = n.checked_sub(self.taken) else { return vec![] };
        match self.parts[..] {
            [(kind, least)] => (rest >= least).then(|| vec![(kind, rest)]).into_iter().collect(),
            [(a, first), (b, last)] => {
                (first..=rest).filter(|i| rest - i >= last).map(|i| vec![(a, i), (b, rest - i)]).collect()
            }
            _ => unreachable!(),
        }
    }
}

/// Whether the period of some random coupled games is proved, and whether they split.
fn coupled(random: &mut Generator) -> (bool, bool) {
    let kinds = 2 + random.below(2);
    let mut moves_of = |kind| (0..1 + random.below(3)).map(|_| CoupledMove::random(random, kind, kinds)).collect();
    let moves: Vec<Vec<CoupledMove>> = (0..kinds).map(&mut moves_of).collect();
    let (source, subject) = if random.below(2) == 0 {
        let clauses = |kind: usize| {
            moves[kind]
                .iter()
                .map(|own| format!("move if {}\n", own.clause(|kind, size| format!("g{kind}({size})"))))
                .collect::<String>()
        };
        // A move that is never made ties the games together.
        let game =
            |kind| format!("game g{kind}(n) {{ {} move if false -> g{}(0) }}\n", clauses(kind), (kind + 1) % kinds);
        ((0..kinds).map(game).collect(), "g1(n)")
    } else {
        let clause = |kind: usize, own: &CoupledMove| {
            format!("move if kind == {kind} and {}\n", own.clause(|kind, size| format!("g({kind}, {size})")))
        };
        let clauses: String =
            (0..kinds).flat_map(|kind| moves[kind].iter().map(move |own| clause(kind, own))).collect();
        (format!("game g(kind, n) {{ {clauses} }}"), "g(1, n)")
    };
    let brute =
        brute_force(kinds, 1_000, false, &|kind, n| moves[kind].iter().flat_map(|own| own.options(n)).collect());
    let splits = moves[1].iter().any(|own| own.parts.len() == 2);
    (is_proved(&source, &format!("grundy({subject})"), 250, &values(&brute[1])), splits)
}

#[test]
fn coupled_games_repeat_together() {
    let config = seeded(60);
    let results: Vec<(bool, bool)> = (0..config.cases).map(|seed| coupled(&mut Generator::new(seed.into()))).collect();
    for splits in [false, true] {
        assert!(results.iter().filter(|&&result| result == (true, splits)).count() >= 8, "{results:?}");
    }
}

#[test]
fn a_near_miss_is_only_observed() {
    let misses = [
        // Equal parts are barred.
        "game g(n) { move for i in 1..n - 1 if 2 * i != n -> h(i) + h(n - i) } game h(n) { move -> g(n - 1) }",
        // Only the even splits are allowed.
        "game g(n) { move for i in 1..n / 2 - 1 -> h(2 * i) + g(n - 1 - 2 * i) } game h(n) { move -> g(n - 1) }",
        // The rule changes far out.
        "game g(n) { move -> h(n - 1) move if n == 3_000_000 -> zero } game h(n) { move -> g(n - 1) }",
        "game g(n) { move -> h(n - 1) move if n % 5_000 == 4_999 -> zero } game h(n) { move -> g(n - 1) }",
        // What is barred grows with the heap.
        "game g(n) { move for k in 1..n if k != n / 2 -> g(n - k) }",
        "game g(n) { move for k in 1..n if k % 2 == 1 -> g(n - k) }",
        "game g(n) { move for k in 1..min(n, 9_000_000) if k != 2 -> g(n - k) }",
    ];
    for source in misses {
        for subject in ["grundy(g(n))", "wins(g(n))"] {
            let question = format!("[{subject} for n in 0..<400]");
            let plain = value(&mut session(source, &["method plain"]), &question);
            assert!(!is_proved(source, subject, 300, plain.as_array().unwrap()), "{source}");
        }
    }
    // Misère values do not add, so a split keeps its game from the sweep.
    let found = json(&mut session("", &[]), "period wins(misere(kayles(n))) for n in 0..30");
    assert_eq!(found["proved"], false);
}

#[test]
fn a_long_period_of_winners_is_proved_without_the_values() {
    let takes = [6_000, 7_001];
    let source = format!("game g(n) {{ move for k in {takes:?} -> g(n - k) }}");
    let options = |_, n: usize| takes.iter().filter(|&&k| k <= n).map(|&k| vec![(0, n - k)]).collect();
    assert!(is_proved(&source, "wins(g(n))", 30_000, &wins(&brute_force(1, 100_000, false, &options)[0])));
    let mut session = session(&source, &[]);
    value(&mut session, "wins(g(10 ** 18))");
    assert!(session.run("explain g(9)").unwrap().to_string().replace('\n', " ").contains("winners"));
}

const ROWS: &str = "
    game whole(m) { move for i in 1..m - 4 -> one_end(i) + one_end(m - 3 - i) }
    game one_end(m) { move if m > 2 -> one_end(m - 2)  move for i in 1..m - 4 -> two_ends(i) + one_end(m - 3 - i) }
    game two_ends(m) {
      move if m == 1 -> zero
      move if m > 2 -> two_ends(m - 2)
      move for i in 1..m - 4 -> two_ends(i) + two_ends(m - 3 - i)
    }
    game all_but(n) { move for k in 1..n if k not in [2, 3, 5, 7] -> all_but(n - k) }";

#[test]
fn a_huge_heap_has_its_strategy() {
    let mut session = session(ROWS, &["timeout 20"]);
    let found = json(&mut session, "period whole(m) for m in 0..1000");
    assert_eq!((&found["period"], &found["proved"]), (&json!(62), &json!(true)));
    for position in [
        "whole(10 ** 18 + 1)",
        "all_but(10 ** 18)",
        "(10 ** 9 + 1) * whole(7)",
        "all_but(10 ** 18) + all_but(10 ** 17) + whole(50)",
    ] {
        let moves = json(&mut session, &format!("strategy {position}"))["moves"].take();
        assert_eq!(value(&mut session, &format!("grundy({})", moves[0]["to"].as_str().unwrap())), 0);
    }
    // The windows must leave out no move of a heap that can still be listed in full.
    let position = "all_but(1_200_000) + star(123_456)";
    let listed = json(&mut session, &format!("strategy {position}"))["moves"].as_array().unwrap().len();
    assert_eq!(value(&mut session, &format!("len(winning_moves({position}))")), listed);
    assert!(has_answered(&mut session, "all_but", "all-but"));
    assert!(json(&mut session, "stats").to_string().contains("coupled games"));
}

#[test]
fn more_loops_give_a_row_each() {
    let question =
        "period subtraction(n, 1, k) for k in [2, 3, 4, 50] if k != 3 let last = 10 * min(k, 5) for n in 0..last";
    let expected = json!({
        "columns": ["k", "preperiod", "period", "gain", "proved"],
        "rows": [[2, 0, 3, 0, true], [4, 0, 5, 0, true], [50, null, null, null, false]],
    });
    assert_eq!(json(&mut session("", &[]), question), expected);
}

#[test]
fn a_guess_may_be_about_winners() {
    for question in ["wins", "loses", "outcome"] {
        let found = json(&mut session("", &[]), &format!("guess {question}(misere(bachet(n, 3))) for n in 0..60"));
        assert_eq!(found["of"], "loses");
        holds(&mut session("", &[]), found["check"].as_str().unwrap());
    }
}
