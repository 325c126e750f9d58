//! `explain` says what keeps a rule from a faster way, and the rewrite that it offers really reaches that.

use crate::support::{json, session};

/// The method, the reason and the rewrite of each refusal that has a rewrite.
fn hindrances(source: &str, position: &str) -> Vec<[String; 3]> {
    let report = json(&mut session(source, &[]), &format!("explain {position}"));
    let refused =
        report["methods"][0]["refused"].as_array().unwrap().iter().filter(|refusal| !refusal["rewrite"].is_null());
    refused
        .map(|refusal| ["method", "reason", "rewrite"].map(|key| refusal[key].as_str().unwrap().to_owned()))
        .collect()
}

#[test]
fn each_hindrance_is_named_alone_and_goes_with_its_rewrite() {
    let cases = [
        (
            ("game g(n: int) { move for k in [1, 3] if k <= n -> g(n - k) }", "g(90)"),
            ("the sweeps", "`n` has the type `int`", "drop the type of `n`"),
            ("game g(n) { move for k in [1, 3] if k <= n -> g(n - k) }", "g(90)"),
        ),
        (
            ("game g(at: (nat, nat)) { move for k in 1..9 -> g(at - (k, 0)) }", "g((20, 3))"),
            ("the sweeps", "`at` has the type `(nat, nat)`", "a parameter with no type"),
            ("game g(r, c) { move for k in 1..9 -> g(r - k, c) }", "g(20, 3)"),
        ),
        (
            ("game g(n, takes: [nat]) { move for k in takes -> g(n - k, sort(takes)) }", "g(90, [1, 2])"),
            ("a table for each constant", "`takes` is part of the state", "by its bare name"),
            ("game g(n, takes: [nat]) { move for k in takes -> g(n - k, takes) }", "g(90, [1, 2])"),
        ),
        (
            ("game g(n) { move for k in 1..isqrt(n) if k % 2 == 0 -> g(n - k) }", "g(90)"),
            ("windows", "`k % 2 == 0` leaves gaps", "consecutive heaps"),
            ("game g(n) { move for k in 2..isqrt(n) -> g(n - k) }", "g(90)"),
        ),
        (
            ("game g(xs: [nat]) { move for i in 0..1 -> g(put(xs, i, xs[i] / 2 - 1)) }", "g([300, 4])"),
            ("compact keys", "`xs` is not a list of up to 23 numbers from 0 to 255", "a parameter of its own"),
            ("game g(xs: [nat]) { move for i in 0..1 -> g(put(xs, i, xs[i] / 2 - 1)) }", "g([200, 4])"),
        ),
        (
            ("game g(m: [[nat]]) { move for r in 0..1 -> g(put(m, r, [m[r][0] - 1])) }", "g([[2], [3]])"),
            ("compact keys", "`m` is a collection of more than numbers", "one flat list"),
            ("game g(m: [nat]) { move for r in 0..1 -> g(put(m, r, m[r] - 1)) }", "g([2, 3])"),
        ),
        (
            ("game g(used: {nat}) { move for x in 1..4 if x not in used -> g(used | {x}) }", "g({})"),
            ("pruned search", "take something out of `used`", "keep what is still free"),
            ("game g(free: {nat}) { move for x in 1..4 if x in free -> g(free - {x}) }", "g(set(1..4))"),
        ),
        (
            (
                "fn f(k) -> [int] = if k == 0 then [] else f(k - 1) + [k]\ngame g(xs: [nat]) { move for k in f(xs[0]) -> g([xs[0] - k]) }",
                "g([5])",
            ),
            ("compiled moves", "`f(xs[0])` is a recursive call", "only in its last step"),
            (
                "fn f(k) -> [int] = if k == 0 then [] else [k] + f(k - 1)\ngame g(xs: [nat]) { move for k in f(xs[0]) -> g([xs[0] - k]) }",
                "g([5])",
            ),
        ),
        (
            ("game g(xs: [nat]) { move for k in 1..xs[0] -> g([xs[0] - k]) + heap(k) }", "g([5])"),
            ("compiled moves", "has to be built as a position", "name the game in the move itself"),
            ("game g(xs: [nat]) { move for k in 1..xs[0] -> g([xs[0] - k]) + star(k) }", "g([5])"),
        ),
    ];
    for ((slow, position), (method, reason, rewrite), (fast, fast_position)) in cases {
        let found = hindrances(slow, position);
        assert!(
            matches!(&found[..], [[own, why, how]] if own == method && why.contains(reason) && how.contains(rewrite)),
            "{slow}: {found:?}"
        );
        assert_eq!(hindrances(fast, fast_position), Vec::<[String; 3]>::new(), "{fast}");
    }
}
