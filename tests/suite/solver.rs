//! Values, outcomes and remoteness on random graphs, against the definitions.

use proptest::prelude::*;
use serde_json::json;

use crate::brute::{self, Map};
use crate::support::{has_answered, holds, json, seeded, session, value};

fn agrees(map: &Map, source: &str, settings: &[&str]) {
    let mut session = session(source, settings);
    for v in (0..map.len()).rev() {
        let found = json(&mut session, &format!("g({v})"));
        match brute::value(map, &[v]) {
            Ok(value) => assert_eq!(found["grundy"], value, "at {v}"),
            Err(exits) => assert_eq!(found["exits"], json!(exits), "at {v}"),
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn values_on_cycles_mean_what_they_say(map in brute::cyclic_maps(9)) {
        agrees(&map, &brute::direct_source(&map), &[]);
        agrees(&map, &brute::source(&map), &["method plain"]);
    }

    #[test]
    fn values_with_splits_mean_what_they_say(map in brute::splitting_maps(6)) {
        agrees(&map, &brute::source(&map), &[]);
    }

    #[test]
    fn sums_have_their_outcome_and_remoteness(map in brute::cyclic_maps(7), a in 0..7usize, b in 0..7usize) {
        let (a, b, mut session) = (a % map.len(), b % map.len(), session(&brute::direct_source(&map), &[]));
        let result = brute::with_heap(&map, &[a, b], 0);
        prop_assert_eq!(&json(&mut session, &format!("g({a}) + g({b})"))["outcome"], brute::outcome_word(result));
        if let Some((_, moves)) = result {
            prop_assert_eq!(value(&mut session, &format!("remoteness(g({a}) + g({b}))")), moves);
        }
    }

    #[test]
    fn misere_sums_have_their_outcome(map in brute::splitting_maps(6), a in 0..6usize, b in 0..6usize) {
        let (a, b, mut session) = (a % map.len(), b % map.len(), session(&brute::source(&map), &[]));
        let result = brute::retrograde(&brute::explore(vec![a, b], |tokens| brute::sum_options(&map, tokens)), true)[0];
        prop_assert_eq!(&json(&mut session, &format!("misere(g({a}) + g({b}))"))["outcome"], brute::outcome_word(result));
    }
}

#[test]
fn a_long_chain_needs_no_stack() {
    let mut session = session("game chain(n) { move -> chain(n - 1) }", &["method plain"]);
    assert_eq!(value(&mut session, "grundy(chain(1_000_001))"), 1);
}

#[test]
fn only_what_a_question_needs_is_explored_and_it_is_remembered() {
    let mut session = session("game halve(n) { move if n > 0 -> halve(n / 2) }", &[]);
    assert_eq!(value(&mut session, "grundy(halve(2 ** 60))"), 1);
    assert_eq!(json(&mut session, "stats")["tables"][0]["positions"], 62);
    assert_eq!(value(&mut session, "grundy(halve(2 ** 61))"), 0);
    assert_eq!(json(&mut session, "stats")["tables"][0]["positions"], 63);
}

#[test]
fn values_of_every_width_survive_in_every_kind_of_table() {
    let source = "
        game wide(n) { move for m in 0..<n -> wide(m) }
        game far(n: int) { move for m in -1e15..<n -> far(m) }
        game pair(a, b) { move for k in 1..a -> pair(a - k, b)  move for k in 1..b -> pair(a, b - k) }
        game huge(n) { move -> star(1e18 + n)  move if n > 0 -> huge(n - 1) + star(2 ** 40) }
        game word(s: str) { move for i in indices(s) -> word(s[..<i]) }
        game looped(n) { move for m in 0..<n -> wide(m)  move -> looped(n) }";
    for settings in [&[][..], &["method plain"]] {
        let mut session = session(source, settings);
        holds(&mut session, "check grundy(wide(n)) == n for n in [1500, 5, 127, 128]");
        holds(&mut session, "check grundy(far(-1e15 + n)) == n for n in [300, 0]");
        holds(&mut session, "check grundy(pair(a, b)) == a xor b for a in 150..0 by -7, b in 0..150 by 11");
        holds(&mut session, "check grundy(huge(5)) == 0 and grundy(word(\"é\" * 40)) == 40");
        assert_eq!(json(&mut session, "looped(300)")["exits"], json!((0..300).collect::<Vec<_>>()));
    }
}

#[test]
fn a_sweep_of_dense_cycles_finds_the_outcomes_of_the_plain_method() {
    let rules = [
        ("move for to in [2 * at + 1, 3 * at + 2, at / 2] if at % 11 != 0 -> g(to % 200_003)", true),
        (
            "win if at % 97 == 5  lose if at % 89 == 3  draw if at % 83 == 1  move for to in [at + 1, 5 * at, at * at] -> g(to % 150_001)",
            true,
        ),
        // One move is to a sum, which no sweep can follow.
        (
            "lose if at % 101 == 9  move -> g((at + 1) % 90_000)  move -> g(7 * at % 90_000)  move if at == 89_999 -> g(9) + g(110)",
            false,
        ),
    ];
    for (rule, is_swept) in rules {
        let source = format!("game g(at) {{ {rule} }}");
        let mut sessions = ["method auto", "method plain"].map(|method| session(&source, &[method]));
        let [fast, plain] =
            sessions.each_mut().map(|session| value(session, "[outcome(g(at)) for at in 0..60_000 by 7]"));
        assert_eq!(fast, plain, "{rule}");
        assert_eq!(has_answered(&mut sessions[0], "g", "retrograde sweep"), is_swept, "{rule}");
    }
}

#[test]
fn a_sweep_gives_up_on_expensive_states_that_play_never_reaches() {
    let source =
        "game g(at) { move -> g((at + 2) % 140_000)  move if at % 2 == 1 for k in 1..1e9 if k % 7 == 9 -> g(0) }";
    assert_eq!(value(&mut session(source, &["timeout 60"]), "outcome(g(2))"), "Draw");
}
