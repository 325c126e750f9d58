//! Perfect play: `strategy`, `line` and `play`, against opponents who know the textbook answer.

use proptest::prelude::*;

use crate::brute::{self, Map};
use crate::generator::Generator;
use crate::support::{Folder, holds, json, script, seeded, session};

fn text(tokens: &[usize], is_misere: bool) -> String {
    let sum = tokens
        .iter()
        .map(|v| format!("g({v})"))
        .chain(tokens.is_empty().then(|| "zero".to_owned()))
        .collect::<Vec<_>>()
        .join(" + ");
    if is_misere { format!("misere({sum})") } else { sum }
}

fn tokens_of(position: &serde_json::Value) -> Vec<usize> {
    let mut tokens: Vec<usize> =
        position.as_str().unwrap().split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
    tokens.sort();
    tokens
}

/// Plays the machine from `start`, by `line`'s first move or by any that `strategy` names.
fn contest(map: &Map, start: [usize; 2], is_misere: bool, seed: u64) {
    let (mut session, mut random) = (session(&brute::source(map), &[]), Generator::new(seed));
    let result = |tokens: &Vec<usize>| {
        brute::retrograde(&brute::explore(tokens.clone(), |at| brute::sum_options(map, at)), is_misere)[0]
    };
    let mut at: Vec<usize> = start.map(|v| v % map.len()).into();
    let (is_won, is_drawn) = (result(&at).is_some_and(|own| own.0), result(&at).is_none());
    for _ in 0..if is_won { 200 } else { 6 * usize::from(is_drawn) } {
        if brute::sum_options(map, &at).is_empty() {
            return assert!(is_misere && is_won, "the machine is stuck");
        }
        let position = text(&at, is_misere);
        let named = json(
            &mut session,
            &format!("{} {position}", if is_won && seed.is_multiple_of(2) { "strategy" } else { "line" }),
        )["moves"]
            .take();
        let choice = if is_won && seed.is_multiple_of(2) { random.below(named.as_array().unwrap().len()) } else { 0 };
        let next = tokens_of(&named[choice]["to"]);
        assert!(brute::sum_options(map, &at).contains(&next), "{position} has no such move");
        assert_eq!(result(&next).map(|own| own.0), is_won.then_some(false), "{position}");
        let mut replies = brute::sum_options(map, &next);
        replies.retain(|reply| is_won || result(reply).is_none());
        // Every other opponent delays for as long as can be.
        let stubborn = replies.iter().max_by_key(|reply| result(reply)).filter(|_| seed % 4 < 2).cloned();
        let Some(reply) = stubborn.or_else(|| replies.get(random.below(replies.len().max(1))).cloned()) else {
            return assert!(!is_misere);
        };
        at = reply;
    }
    assert!(!is_won, "a won game did not end");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_machine_ends_every_won_game_and_loses_no_drawn_one(
        map in prop_oneof![brute::cyclic_maps(8), brute::splitting_maps(6)], start in [0..8usize, 0..8], is_misere: bool, seed: u64,
    ) {
        contest(&map, start, is_misere, seed);
    }
}

#[test]
fn a_strategy_never_goes_back_round_a_cycle() {
    let mut session = session("", &[]);
    for (town, only) in [("B", "traffic(F)"), ("H", "traffic(Z)")] {
        let moves = json(&mut session, &format!("strategy traffic({town})"))["moves"].take();
        assert_eq!((moves.as_array().unwrap().len(), moves[0]["to"].as_str()), (1, Some(only)));
    }
}

#[test]
fn a_winning_move_may_raise_a_part() {
    let out = script("explain coprime(4) + star(1)\nstrategy coprime(4) + star(2)").ok();
    assert!(
        out.contains("part 1, coprime(4):  take 1  → coprime(3) + star(2)") && out.contains("It raises the value"),
        "{out}"
    );
}

#[test]
fn full_size_northcott_ends_against_an_opponent_who_retreats() {
    let (mut session, mut at) = (session("", &[]), "northcott(NORTHCOTT_START)".to_owned());
    for _ in 0..100 {
        let after = json(&mut session, &format!("strategy {at}"))["moves"][0]["to"].take();
        // The last move in written order is a retreat, if there is any.
        let replies = json(&mut session, &format!("moves {}", after.as_str().unwrap()))["moves"].take();
        let Some(reply) = replies.as_array().unwrap().last() else { return };
        at = reply["to"].as_str().unwrap().to_owned();
    }
    panic!("the game is still at {at}");
}

#[test]
fn a_game_is_played_from_a_pipe() {
    let out = script("play heap(5) + heap(1)\ntake 99\ntake 1\n1: TAKE 2\nundo\nhint\ntake 4\n1\neval 7").ok();
    let wanted = [
        "`take 99` names no single move",
        "Which of 2 matching moves?",
        "You: part 1, heap(5): take 2",
        "1 winning move:",
        "You win.\n7\n",
    ];
    assert!(wanted.iter().all(|words| out.contains(words)), "{out}");
    assert!(script("play heap(5)\nsecond\n").ok().ends_with("The machine wins.\n"));
    let ran = Folder::new().pipe(&["play", "nim(10 ** 18, 3)", "--format", "json"], "take 999999999999999997\nquit\n");
    let game: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert!(
        game["moves"][0]["to"] == "star(3) + star(3)" && game["result"].is_null() && ran.err.contains("type `more`"),
        "{game}"
    );
}

#[test]
fn a_proof_gives_the_outcome_where_there_is_no_value() {
    let source = "game epstein(n) { lose if n == 0  let square = isqrt(n) ** 2  move \"take\" -> epstein(n - square)  move \"put\" -> epstein(n + square) }";
    let mut session = session(source, &[]);
    crate::support::holds(&mut session, "check wins(epstein(4)) and all(loses(epstein(n)) for n in [5, 20, 29])");
    let found = json(&mut session, "eval epstein(5)");
    assert!(found["status"] == "unknown" && found["outcome"] == "lose" && found["grundy"].is_null(), "{found}");
    assert_eq!(json(&mut session, "strategy epstein(4)")["moves"][0]["label"], "take");
    // A lost part is worth 0, and `epstein(4)` has a move to the end.
    crate::support::holds(
        &mut session,
        "check loses(epstein(5) + epstein(29) + dim(4) + heap(3)) and wins(epstein(20) + star(2))",
    );
    crate::support::holds(&mut session, "check wins(epstein(4) + epstein(5))");
    assert_eq!(json(&mut session, "epstein(5) + star(1)")["outcome"], "win");
    // 2 and 3 lead to each other, and otherwise to a win.
    assert_eq!(json(&mut crate::support::session(source, &[]), "outcome(epstein(2))")["value"], "Draw");
    session.run("set timeout 0.5").unwrap();
    assert_eq!(session.run("outcome(epstein(6))").unwrap_err().kind(), grundy::ErrorKind::Limit);
}

#[test]
fn a_proof_reaches_across_sums_and_other_games() {
    // `up(n)` can climb for ever. From an even state it can also stop, and from an odd one it must go on.
    let source = "game up(n) { move -> up(2 * n + 1 + n % 2)  move if n % 2 == 0 -> zero }
        game fork(n) { move -> fork(2 * n + 1)  move if n == 1 -> up(1) + dim(2) + heap(2) }";
    let mut session = session(source, &[]);
    crate::support::holds(
        &mut session,
        "check loses(up(1)) and wins(up(2)) and wins(fork(1)) and loses(up(2) + star(1))",
    );
}

#[test]
fn outcomes_from_the_frontier_are_those_of_the_values() {
    for moves in [
        "for to in [2 * at + 1, 3 * at + 2, at / 2] if at % 11 != 0",
        "for to in [at + 1, at + 3] if at % 70001 > 0",
        "for to in [at + 1] if at > 0",
    ] {
        let source = format!("game ring(at) {{ move {moves} -> ring(to % 150001) }}");
        let [lazy, plain] = [&[][..], &["method plain"]]
            .map(|settings| json(&mut session(&source, settings), "[outcome(ring(at)) for at in 1..150000 by 7]"));
        assert!(lazy == plain, "{moves}");
    }
}

/// The labels of the moves that `strategy` names.
fn named_labels(session: &mut grundy::Session, position: &str) -> Vec<String> {
    let moves = json(session, &format!("strategy {position}"))["moves"].take();
    moves.as_array().unwrap().iter().map(|found| found["label"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_split_on_a_cycle_is_progress_though_it_leaves_more_parts() {
    let source = r#"game g(n) {
        move "finish" if n == 1 -> g(0)         move "restart" if n == 1 -> g(7)
        move "step" if 2 <= n <= 6 -> g(n - 1)  move "split" if n == 7 -> g(6) + g(6)
        move "wait" if n == 7 -> g(8)           move "back" if n == 8 -> g(7)
    }"#;
    assert_eq!(named_labels(&mut session(source, &[]), "g(7)"), ["split"]);
}

#[test]
fn the_move_that_ends_the_game_may_come_after_a_thousand_that_do_not() {
    let source = r#"game g(n) {
        move "wait" for k in 1..1001 if n == 1 -> g(2)  move "end" if n == 1 -> g(0)  move "back" if n == 2 -> g(1)
    }"#;
    for position in ["g(1)", "g(1) + star(5000) + star(5000)"] {
        assert_eq!(named_labels(&mut session(source, &[]), position), ["end"], "{position}");
    }
}

#[test]
fn a_true_hint_hides_no_cycle() {
    let swept = r#"move "back" if n >= 2 -> g(1)  same as g(100) if n == 2"#;
    let copied = r#"move "back" if n % 10 == 2 -> g(n - 1)  same as g(12) if n == 2
        move "wait" if n == 11 -> g(12)  move "end" if n == 11 -> g(0)"#;
    for rest in [swept, copied] {
        let source = format!(r#"game g(n) {{ move "wait" if n == 1 -> g(2)  move "end" if n == 1 -> g(0)  {rest} }}"#);
        let mut session = session(&source, &[]);
        for position in ["g(1)", "g(1) + star(5000) + star(5000)"] {
            assert_eq!(named_labels(&mut session, position), ["end"], "{position} of {source}");
        }
        holds(&mut session, "verify g(1)");
    }
}

#[test]
fn a_win_in_one_is_named_beside_a_move_that_runs_away() {
    let source = r#"game g(n) { move "climb" if n >= 1 -> g(2 * n)  move "end" if n == 1 -> g(0) }"#;
    let mut session = session(source, &[]);
    assert_eq!(named_labels(&mut session, "g(1)"), ["end"]);
    assert_eq!(json(&mut session, "line g(1)")["moves"][0]["label"], "end");
}

#[test]
fn a_lost_game_ends_with_its_lesson_and_can_be_taken_back() {
    // From 10 the winning move leaves 8, and from 4 there is none.
    let lost = "play bachet(10, 3)\ntake 2\ntake 1\ntake 1\n";
    let out = script(lost).ok();
    assert!(
        out.contains("You: take 2") && out.contains("Your 2nd move lost the game, at bachet(7, 3):\n  take 1"),
        "{out}"
    );
    assert!(out.ends_with("This would have won:\n  take 3 → bachet(4, 3)\nThe machine wins.\n"), "{out}");
    assert!(script(&format!("{lost}undo\nquit")).ok().ends_with("left at bachet(4, 3).\n"));
    assert!(script(&format!("{lost}retry\nquit")).ok().ends_with("left at bachet(7, 3).\n"));
    assert!(script(&format!("{lost}again\nquit")).ok().ends_with("left at bachet(10, 3).\n"));
    assert!(script(&format!("let again = 42\n{lost}again")).ok().ends_with("wins.\n42\n"));
    assert!(script("play bachet(4, 3)\ntake 1").ok().contains("lost from the start"));
    let record = Folder::new().pipe(&["play bachet(3, 3)", "--format", "json"], "take 1\n").out;
    assert!(record.contains(r#""mistake":{"index":0,"better":{"player":"you","label":"take 3""#), "{record}");
}

#[test]
fn a_program_need_not_close_the_pipe_after_its_last_move() {
    use std::io::Write;
    use std::process::Stdio;
    let folder = Folder::new();
    let mut child = folder.command(&["play heap(1)"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(b"1\n").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_draw_that_was_thrown_away_is_the_lesson_too() {
    let game = r#"game g(n) { draw if n == 1  move "{to}" for to in [[], [], [0], [1, 2], [0, 1]][n] -> g(to) }"#;
    let out = script(&format!("{game}\nplay g(3)\n2\nplay g(4)\n2")).ok();
    assert!(
        out.contains("This would have held the draw:\n  1 → g(1)") && out.contains("move gave the win away"),
        "{out}"
    );
}

#[test]
fn two_people_may_play_a_game_that_is_too_large_to_solve() {
    let play = |position: &str, moves: &str| Folder::new().pipe(&["play", position, "--opponent", "human"], moves).ok();
    let out = play("nim(1, 2)", "heap 2: take 2\nundo\nheap 1: take 1\ntake 2\n");
    assert!(
        out.contains("Player 2: heap 2: take 2 → heaps 0, 0") && !out.contains("star") && !out.contains("Machine"),
        "{out}"
    );
    assert!(
        out.contains("Player 1's 1st move lost the game, at heaps 1, 2") && out.ends_with("Player 2 wins.\n"),
        "{out}"
    );
    assert!(play("cram(20, 21)", "1\n1\nquit").contains("Player 2: cover"));
}

#[test]
fn the_machine_errs_as_often_as_it_is_told_to() {
    let errors = |share: &str| {
        let games = "play bachet(7, 3)\nsecond\nquit\n".repeat(200);
        200 - Folder::new().pipe(&["--mistakes", share], games).ok().matches("Machine: take 3").count()
    };
    assert_eq!((errors("0"), errors("100%")), (0, 200));
    assert!((40..160).contains(&errors("50")));
    let out = script("set mistakes 100\nplay heap(2)\nsecond\n1").ok();
    assert!(out.contains("The machine's 1st move lost the game") && out.ends_with("You win.\n"), "{out}");
    script("set mistakes 0.3").fails(2, "percentage");
}

#[test]
fn a_board_keeps_its_frame_through_the_game() {
    let out = script("play chomp(2, 3)\nbite at (1, 0)\n").ok();
    assert!(out.contains("    0 1 2\n  0 X . .\n  1 . . .\n"), "{out}");
}
