//! The pruned search, against the plain method.

use proptest::prelude::*;

use crate::support::{json, seeded, session};

#[track_caller]
fn agrees(source: &str, position: &str) {
    let questions = [
        format!("outcome({position})"),
        format!("grundy({position})"),
        format!("[grundy(p) for p in options({position})]"),
    ];
    let [pruned, plain] = ["pruning always", "method plain"].map(|setting| {
        let mut session = session(source, &[setting]);
        questions.each_ref().map(|question| json(&mut session, question))
    });
    assert_eq!(pruned, plain, "{source}\n{position}");
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn boards_agree(cells in prop::collection::btree_set((0..4, 0..5), 0..17), shapes in prop::collection::vec((0..2, -1..2), 1..4), splits: bool) {
        let hint = if splits { "same as sum(g(trim(part)) for part in components(b))" } else { "" };
        let shapes: Vec<(i32, i32)> = shapes.into_iter().filter(|&(down, right)| !splits || down == 0 || right == 0).chain([(1, 0)]).collect();
        let source = format!("game g(b: board) {{ move for c in b, d in {shapes:?} if c + d in b -> g(b - {{c, c + d}})  {hint} }}");
        agrees(&source, &format!("g({:?})", cells.iter().collect::<Vec<_>>()));
        agrees("", &format!("cram_on({:?})", cells.iter().collect::<Vec<_>>()));
    }

    #[test]
    fn graphs_agree(edges in prop::collection::vec((0..11, 0..11), 0..18)) {
        agrees("", &format!("node_kayles(graph(0..10, {edges:?}))"));
    }
}

#[test]
fn a_cycle_that_the_search_would_not_meet_is_not_pruned_away() {
    let source = "const MAP: [[int]] = [[], [0], [2], [0, 1, 2]]\ngame g(s: {nat}) { move for v in s, to in MAP[v] -> g(s - {v} | {to}) }";
    assert_eq!(json(&mut session(source, &["pruning always"]), "g(3)")["exits"], serde_json::json!([0, 1]));
}

#[test]
fn pruning_is_chosen_where_it_visits_less() {
    let visited = |setting| {
        let mut session = session("", &[setting]);
        assert_eq!(json(&mut session, "cram(4, 6)")["grundy"], 0);
        json(&mut session, "stats")["tables"][0]["positions"].as_u64().unwrap()
    };
    assert!(
        visited("pruning always") * 3 < visited("pruning never") && visited("pruning auto") <= visited("pruning never")
    );
}
