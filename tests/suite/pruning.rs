//! The pruned and the full search, on one thread and on several, against the plain method.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::support::{HOT_BACK_END, has_answered, json, seeded, session};

/// With `native eager` the parallel search takes over at once, and starts its threads after two positions.
const WAYS: [[&str; 3]; 4] = [
    ["pruning always", "threads 1", "native off"],
    ["pruning always", "threads 3", "native eager"],
    ["pruning never", "threads 1", "native eager"],
    ["pruning never", "threads 4", "native eager"],
];

/// In how many of the cases each way has really been taken.
#[derive(Default)]
struct Tally {
    cases: Cell<u32>,
    by_way: [Cell<u32>; WAYS.len()],
}

impl Tally {
    #[track_caller]
    fn agrees(&self, source: &str, position: &str) {
        let questions = [format!("outcome({position})"), position.to_owned(), format!("moves {position}")];
        let answers = |session: &mut grundy::Session| questions.each_ref().map(|question| json(session, question));
        let plain = answers(&mut session(source, &["method plain"]));
        self.cases.update(|count| count + 1);
        for (way @ [pruning, threads, native], count) in WAYS.iter().zip(&self.by_way) {
            let mut session = session(source, way);
            assert_eq!(answers(&mut session), plain, "{way:?}\n{source}\n{position}");
            let method = if *pruning == "pruning always" { "pruned search" } else { "full search" };
            let back_end = if *native == "native off" { "interpreter" } else { HOT_BACK_END };
            let was_taken = |table: &serde_json::Value| {
                table["answered_by"].as_array().unwrap().contains(&method.into())
                    && table["back_end"] == back_end
                    && format!("threads {}", table["threads"]) == *threads
            };
            let taken = json(&mut session, "stats")["tables"].as_array().unwrap().iter().any(was_taken);
            count.update(|count| count + u32::from(taken));
        }
    }
}

/// Runs the `test` on random `inputs`. Each way must be taken in `least_percent` of the cases; the others are too small
/// for threads, or out of its reach.
#[track_caller]
fn on_random<S: Strategy>(inputs: S, least_percent: u32, test: impl Fn(&Tally, S::Value)) {
    let tally = Tally::default();
    let passes = |input| {
        test(&tally, input);
        Ok(())
    };
    TestRunner::new(seeded(120)).run(&inputs, passes).unwrap();
    let percents = tally.by_way.map(|count| 100 * count.get() / tally.cases.get());
    assert!(percents.iter().all(|&percent| percent >= least_percent), "the ways were taken in {percents:?} percent");
}

#[test]
fn boards_agree() {
    let cells = prop::collection::btree_set((0..4, 0..5), 0..17);
    let shapes = prop::collection::vec((0..2, -1..2), 1..4);
    on_random((cells, shapes, any::<bool>(), 0..12), 15, |tally, (cells, shapes, splits, top)| {
        let hint = if splits { "same as sum(g(trim(part)) for part in components(b))" } else { "" };
        let shapes: Vec<(i32, i32)> =
            shapes.into_iter().filter(|&(down, right)| !splits || down == 0 || right == 0).chain([(1, 0)]).collect();
        let source = format!(
            "game g(b: board) {{ move for c in b, d in {shapes:?} if c + d in b -> g(b - {{c, c + d}})  {hint} }}"
        );
        let cells: Vec<(i32, i32)> = cells.into_iter().map(|(row, column)| (top + row, top % 3 * 3 + column)).collect();
        tally.agrees(&source, &format!("g({cells:?})"));
        tally.agrees("", &format!("cram_on({cells:?})"));
    });
}

#[test]
fn graphs_agree() {
    on_random(prop::collection::vec((0..11, 0..11), 0..18), 30, |tally, edges: Vec<(i32, i32)>| {
        tally.agrees("", &format!("node_kayles(graph(0..10, {edges:?}))"));
    });
}

#[test]
fn games_with_cycles_and_sums_agree() {
    let map = prop::collection::vec(prop::collection::vec((0..8usize, 0..12usize), 0..3), 8);
    on_random((map, 0..8), 8, |tally, (map, start)| {
        let source = format!(
            "const MAP: [[(int, int)]] = {map:?}
            game g(s: {{nat}}) {{ move for v in s, (a, b) in MAP[v] -> if b < v then g({{a}}) + g({{b}}) else g({{a}}) }}"
        );
        tally.agrees(&source, &format!("g({start})"));
    });
}

#[test]
fn maps_over_lists_agree() {
    let items = vec![
        "if i < r then xs[i] else min(xs[i], c)",
        "if i == r then c else xs[i]",
        "xs[i] - (if i >= r then c + 1 else 0)",
        "max(xs[i] + 254, 255 + c) - 255 - c",
    ];
    let inputs =
        (prop::collection::vec(0..4, 0..5), prop::sample::select(vec![0, 11, 13, 20]), prop::sample::select(items));
    on_random(inputs, 15, |tally, (rows, filler, item)| {
        let source = format!(
            "game g(xs: [nat]) {{ move for r in indices(xs), c in 0..<xs[r] -> g([{item} for i in indices(xs)]) }}"
        );
        tally.agrees(&source, &format!("g([0] * {filler} + {rows:?})"));
    });
}

#[test]
fn a_cycle_that_the_search_would_not_meet_is_not_pruned_away() {
    let source = "const MAP: [[int]] = [[], [0], [2], [0, 1, 2]]\ngame g(s: {nat}) { move for v in s, to in MAP[v] -> g(s - {v} | {to}) }";
    assert_eq!(json(&mut session(source, &["pruning always"]), "g(3)")["exits"], serde_json::json!([0, 1]));
}

#[test]
fn what_is_out_of_their_reach_is_left_to_the_general_search() {
    let source = "game long(xs: [nat]) { move -> long([xs[0] - 1]) }\ngame high(xs: [nat]) { move for k in 0..<xs[0] -> high([k]) }";
    for way in WAYS {
        let mut session = session(source, &way);
        assert_eq!(json(&mut session, "[grundy(long(9001)), grundy(high(300))]")["value"], serde_json::json!([1, 300]));
        assert!(
            has_answered(&mut session, "long", "general search")
                && has_answered(&mut session, "high", "general search")
        );
    }
}

#[test]
fn threads_agree_while_their_table_grows() {
    // Chomp has no second way to its value here, so one thread is the judge; Cram's is as igsolve finds it.
    let values = [1, 2, 7].map(|threads| {
        let mut session = session("", &[&format!("threads {threads}")]);
        let value = json(&mut session, "[grundy(chomp(9, 9)), grundy(cram(5, 6))]");
        let stats = json(&mut session, "stats");
        assert!(stats["tables"].as_array().unwrap().iter().all(|table| table["threads"] == threads), "{stats}");
        value
    });
    assert!(values.iter().all(|value| *value == values[0] && value["value"][1] == 2), "{values:?}");
}

#[test]
fn an_error_in_the_rules_is_the_same_on_any_number_of_threads() {
    let source = "game g(s: {nat}) { move for k in s if 9 / (sum(s) - 41) < 99 or k == 0 -> g(s - {k}) }";
    let errors = [1, 2, 5].map(|count| {
        session(source, &["native eager", &format!("threads {count}")]).run("g(set(0..13))").unwrap_err().render()
    });
    assert!(errors[0].contains("in the position g(") && errors.iter().all(|error| *error == errors[0]), "{errors:?}");
}

#[test]
fn pruning_is_chosen_where_it_visits_less() {
    let visited = |setting| {
        let mut session = session("", &[setting, "threads 1"]);
        assert_eq!(json(&mut session, "cram(4, 7)")["grundy"], 3);
        json(&mut session, "stats")["tables"][0]["positions"].as_u64().unwrap()
    };
    assert!(visited("pruning always").max(visited("pruning auto")) * 3 < visited("pruning never"));
}
