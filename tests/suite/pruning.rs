//! The pruned and the full search of a team, on one thread and on several, against the plain method.

use proptest::prelude::*;

use crate::support::{json, seeded, session};

/// With `native eager` a team takes over at once, and starts its threads after two positions.
const WAYS: [[&str; 3]; 4] = [
    ["pruning always", "threads 1", "native off"],
    ["pruning always", "threads 3", "native eager"],
    ["pruning never", "threads 1", "native eager"],
    ["pruning never", "threads 4", "native eager"],
];

#[track_caller]
fn agrees(source: &str, position: &str) {
    let questions = [format!("outcome({position})"), position.to_owned(), format!("moves {position}")];
    let answers = |settings: &[&str]| {
        let mut session = session(source, settings);
        questions.each_ref().map(|question| json(&mut session, question))
    };
    let plain = answers(&["method plain"]);
    for way in WAYS {
        assert_eq!(answers(&way), plain, "{way:?}\n{source}\n{position}");
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn boards_agree(cells in prop::collection::btree_set((0..4, 0..5), 0..17), shapes in prop::collection::vec((0..2, -1..2), 1..4), splits: bool, top in 0..12) {
        let hint = if splits { "same as sum(g(trim(part)) for part in components(b))" } else { "" };
        let shapes: Vec<(i32, i32)> = shapes.into_iter().filter(|&(down, right)| !splits || down == 0 || right == 0).chain([(1, 0)]).collect();
        let source = format!("game g(b: board) {{ move for c in b, d in {shapes:?} if c + d in b -> g(b - {{c, c + d}})  {hint} }}");
        let cells: Vec<(i32, i32)> = cells.into_iter().map(|(row, column)| (top + row, top % 3 * 3 + column)).collect();
        agrees(&source, &format!("g({cells:?})"));
        agrees("", &format!("cram_on({cells:?})"));
    }

    #[test]
    fn graphs_agree(edges in prop::collection::vec((0..11, 0..11), 0..18)) {
        agrees("", &format!("node_kayles(graph(0..10, {edges:?}))"));
    }

    #[test]
    fn games_with_cycles_and_sums_agree(map in prop::collection::vec(prop::collection::vec((0..8usize, 0..12usize), 0..3), 8), start in 0..8) {
        let source = format!(
            "const MAP: [[(int, int)]] = {map:?}
            game g(s: {{nat}}) {{ move for v in s, (a, b) in MAP[v] -> if b < v then g({{a}}) + g({{b}}) else g({{a}}) }}"
        );
        agrees(&source, &format!("g({start})"));
    }

    #[test]
    fn maps_over_lists_agree(rows in prop::collection::vec(0..4, 0..5), filler in prop::sample::select(vec![0, 11, 13, 20]), way in 0..4usize) {
        let item = ["if i < r then xs[i] else min(xs[i], c)", "if i == r then c else xs[i]", "xs[i] - (if i >= r then c + 1 else 0)", "max(xs[i] + 254, 255 + c) - 255 - c"][way];
        let source = format!("game g(xs: [nat]) {{ move for r in indices(xs), c in 0..<xs[r] -> g([{item} for i in indices(xs)]) }}");
        agrees(&source, &format!("g([0] * {filler} + {rows:?})"));
    }
}

#[test]
fn a_cycle_that_the_search_would_not_meet_is_not_pruned_away() {
    let source = "const MAP: [[int]] = [[], [0], [2], [0, 1, 2]]\ngame g(s: {nat}) { move for v in s, to in MAP[v] -> g(s - {v} | {to}) }";
    assert_eq!(json(&mut session(source, &["pruning always"]), "g(3)")["exits"], serde_json::json!([0, 1]));
}

#[test]
fn what_is_out_of_a_teams_reach_is_left_to_the_general_search() {
    let source = "game long(xs: [nat]) { move -> long([xs[0] - 1]) }\ngame high(xs: [nat]) { move for k in 0..<xs[0] -> high([k]) }";
    for way in WAYS {
        let mut session = session(source, &way);
        assert_eq!(json(&mut session, "[grundy(long(9001)), grundy(high(300))]")["value"], serde_json::json!([1, 300]));
    }
}

#[test]
fn threads_agree_while_their_table_grows() {
    // Chomp has no second way to its value here, so one thread is the judge; Cram's is as igsolve finds it.
    let values = ["threads 1", "threads 2", "threads 7"]
        .map(|threads| json(&mut session("", &[threads]), "[grundy(chomp(9, 9)), grundy(cram(5, 6))]"));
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
