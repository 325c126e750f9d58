//! Windows of moves, and guards that bound a loop, against the plain method.

use serde_json::json;

use crate::generator::Generator;
use crate::support::{has_answered, holds, json, seeded, session, value};

/// Whether this `method` has answered for `g`, once its values have been held to the plain ones.
#[track_caller]
fn is_answered_by(method: &str, clauses: &str) -> bool {
    let source = format!("const BARRED = {{2, 3, 5, 40}}\ngame g(n) {{ {clauses} }}");
    let question = "table g(n) for n in 700..0 by -1";
    let plain = json(&mut session(&source, &["method plain"]), question);
    ["native off", "native eager"].into_iter().all(|native| {
        let mut fast = session(&source, &[native]);
        assert!(json(&mut fast, question) == plain, "{clauses}");
        has_answered(&mut fast, "g", method)
    })
}

#[test]
fn a_window_is_seen_however_it_is_spelled() {
    let spellings = [
        "move for k in 1..2 * isqrt(n) -> g(n - k)",
        "move for k in 1..n if k * k <= 4 * n -> g(n - k)",
        "move for k in 1..n if 2 * k < n -> g(n - k)",
        "move for m in n / 3..<n -> g(m)",
        "move for m in reverse(n / 2..n - 2) -> g(m)  move if n % 5 == 0 -> zero",
        "move for k in 1..n - n / 9 if k not in BARRED -> g(n - k)",
        "move for k in 1..n if k != 7 and n - k != n / 2 and k != 7 -> g(n - k)",
        "move for k in 1..n / 2 -> g(n - k)  move for k in n / 3..n / 2 + 9 if k > 0 and k != n / 2 -> g(n - k)",
        "win if n % 100 == 3  lose if n == 77  move for k in 1..30 + n % 90 -> g(n - k)",
        "move for k in 1..n / 4 -> g(n - k)  move if n > 0 for d in divisors(n) -> g(n - d)",
    ];
    for clauses in spellings {
        assert!(is_answered_by("windows", clauses), "{clauses}");
    }
}

#[test]
fn a_near_miss_is_not_swept() {
    let misses = [
        "move for k in 1..n / 2 if k % 2 == 1 -> g(n - k)",
        "move for k in 1..n / 4 -> g(n - 2 * k)",
        "move for k in 1..n / 2 -> g(n - k) + g(1)",
        "move for k in 1..n % 3 -> g(n - k)",
        "move for m in n / 50..n / 20 if m < n -> g(m)",
    ];
    for clauses in misses {
        assert!(!is_answered_by("windows", clauses), "{clauses}");
    }
}

#[test]
fn a_sweep_ends_at_a_move_that_is_not_downward() {
    for exception in
        ["move if n == 300 -> g(310)", "draw if n == 300", "move for k in 0..n / 9 if n == 300 -> g(n - k)"]
    {
        assert!(is_answered_by("general search", &format!("move for k in 1..n / 2 -> g(n - k)  {exception}")));
    }
}

#[test]
fn random_guards_keep_their_meaning_as_bounds() {
    let sides = ["k", "n - k", "3 * k", "k * k", "n - 2 * k ** 2", "m", "-k", "n / 3", "40", "n % 17", "k / 2", "HALF"];
    let mut swept = 0;
    for seed in 0..seeded(120).cases {
        let mut random = Generator::new(seed.into());
        let mut test = || {
            format!(
                "{} {} {}",
                random.pick(&sides),
                random.pick(&["<", "<=", ">", ">=", "==", "!="]),
                random.pick(&sides)
            )
        };
        let guard = format!("{} and not ({})", test(), test()).replace("HALF", "half");
        let range = random.pick(&["1..n", "1..<n", "2..90", "n / 5 + 1..n"]);
        let clauses = format!("let half = n / 2  move for k in {range} let m = n - k if {guard} -> g(m)");
        swept += u32::from(is_answered_by("windows", &clauses));
    }
    assert!(swept > 0, "{swept}");
}

#[test]
fn a_bound_that_can_fail_is_computed_only_where_its_guard_was() {
    let source = "game g(n, xs: [nat]) { move for k in 1..n if k <= xs[n - 1] and k <= 6 / n -> g(n - k, xs) }";
    let question = "table g(n, [1, 2, 2]) for n in 0..3";
    assert_eq!(
        json(&mut session(source, &["native eager"]), question),
        json(&mut session(source, &["method plain"]), question)
    );
}

#[test]
fn a_range_of_takes_costs_the_same_however_wide_it_is() {
    for clauses in
        ["move for k in 3..200 -> g(n - k)", "move for k in 9..150 -> g(n - k)  move for k in [2, 160] -> g(n - k)"]
    {
        assert!(is_answered_by("lines", clauses), "{clauses}");
    }
    let mut session = session("game g(n, low, high) { move for k in low..high -> g(n - k, low, high) }", &[]);
    // The value is the number of whole `low`s in the remainder by `low + high` (Winning Ways, chapter 4).
    holds(&mut session, "check grundy(g(n, 7, 50_000)) == n % 50_007 / 7 for n in [10 ** 9, 10 ** 18, 49_999]");
    let period = json(&mut session, "period g(n, 3, 1000) for n in 0..5000");
    assert_eq!(json!([period["period"], period["preperiod"], period["proved"]]), json!([1003, 0, true]));
    assert_eq!(value(&mut session, "len(winning_moves(g(10 ** 9, 1, 300)))"), 1);
}
