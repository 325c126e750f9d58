//! `verify`, with hints that are right and hints that are wrong.

use serde_json::json;

use crate::support::{holds, json, session};

fn pair(hint: &str) -> String {
    format!("game pair(a, b) {{ move for k in 1..a -> pair(a - k, b)  move for k in 1..b -> pair(a, b - k)  {hint} }}")
}

fn wrong(source: &str, root: &str) -> serde_json::Value {
    let found = json(&mut session(source, &[]), &format!("verify {root}"));
    assert_eq!(found["holds"], false, "{source}");
    let side = |name: &str| json!([found["wrong"][name]["position"], found["wrong"][name]["grundy"]]);
    json!([found["wrong"]["hint"], side("from"), side("to")])
}

#[test]
fn true_hints_pass() {
    for hint in [
        "same as pair(b, a) if a > b",
        "same as star(a) + star(b)",
        "worth star(a xor b)",
        "worth zero if a == b  same as heap(a) + pair(0, b)",
    ] {
        let mut session = session(&pair(hint), &[]);
        holds(&mut session, "verify pair(5, 4)");
        holds(&mut session, "check grundy(pair(a, b)) == a xor b for a in 0..40, b in 0..40");
        holds(&mut session, "check remoteness(pair(4, 4)) == 8 and loses(misere(pair(2, 2)))");
    }
}

#[test]
fn a_wrong_worth_is_shown_at_a_smallest_position() {
    assert_eq!(wrong(&pair("worth star(a + b)"), "pair(5, 4)"), json!(["worth", ["pair(1, 1)", 0], ["star(2)", 2]]));
}

#[test]
fn a_wrong_same_as_is_shown_at_a_smallest_position() {
    assert_eq!(
        wrong(&pair("same as pair(a, 0) if b > 2"), "pair(5, 4)"),
        json!(["same as", ["pair(0, 3)", 3], ["pair(0, 0)", 0]])
    );
}

#[test]
fn equal_values_are_not_enough_for_same_as() {
    assert_eq!(
        wrong(&pair("same as zero if a == b"), "pair(3, 3)"),
        json!(["same as", ["pair(1, 1)", 0], ["zero", 0]])
    );
    let claim = "game g(n) { win if n == 0  same as star(1) }";
    assert_eq!(wrong(claim, "g(0)"), json!(["same as", ["g(0)", 1], ["star(1)", 1]]));
    let goal = "game g(n) { goal n == 0  same as g(0) }";
    assert_eq!(wrong(goal, "g(1)"), json!(["same as", ["g(1)", 0], ["g(0)", 0]]));
}

#[test]
fn sameness_is_decided_on_cycles_too() {
    let ring = |hint: &str| format!("game ring(n) {{ move -> ring((n + 1) % 6)  move if n % 3 == 0 -> zero  {hint} }}");
    holds(&mut session(&ring("same as ring(n % 3)"), &[]), "verify ring(0)");
    assert_eq!(wrong(&ring("same as ring(n % 2)"), "ring(0)")[1][0], "ring(2)");
}

#[test]
fn an_answer_says_when_it_rests_on_a_worth() {
    let source = pair("worth star(a + b)") + " game above(n) { move -> pair(n, n) }";
    let hinted = json(&mut session(&source, &[]), "above(1)");
    assert_eq!((&hinted["grundy"], &hinted["rests_on_worth"]), (&json!(0), &json!(true)));
    let plain = json(&mut session(&source, &["no-hints"]), "above(1)");
    assert_eq!((&plain["grundy"], &plain["rests_on_worth"]), (&json!(1), &json!(null)));
}

#[test]
fn a_win_with_no_winning_move_is_blamed_on_the_hint() {
    let mut session = session("game g(n) { move for k in 1..2 -> g(n - k)  worth star(n % 4) }", &[]);
    assert!(session.run("strategy g(3)").unwrap_err().render().contains("`verify` finds it"));
}
