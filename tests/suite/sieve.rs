//! The sieve against the plain method: invariant games however they are spelled, and near misses.

use crate::generator::Generator;
use crate::support::{has_answered, json, seeded, session, value};

/// Whether the sieve has answered for `g`, once the winners of a box of it have been held to the plain ones.
#[track_caller]
fn is_sieved(params: &str, clauses: &str) -> bool {
    is_sieved_after("0", params, clauses)
}

/// As [`is_sieved`], after a `first` question. A near miss may well be invariant within a small box.
#[track_caller]
fn is_sieved_after(first: &str, params: &str, clauses: &str) -> bool {
    let source = format!("fn less(a, b) = a - b\ngame g({params}) {{ {clauses} }}");
    let steps = match params {
        "n" => "for n in 0..400",
        "a, b" => "for a in 0..25, b in 0..70 if a <= b + 9",
        _ => "for a in 0..7, b in 0..5, c in 0..9",
    };
    let question = format!("losing g({params}) {steps}");
    let mut fast = session(&source, &["pruning always"]);
    json(&mut fast, first);
    assert_eq!(json(&mut fast, &question), json(&mut session(&source, &["method plain"]), &question), "{clauses}");
    has_answered(&mut fast, "g", "sieve")
}

const ROOK: &str = "move for k in 1..a -> g(a - k, b)  move for k in 1..b -> g(a, b - k)";

#[test]
fn an_invariant_game_is_sieved_however_it_is_spelled() {
    let heaps = [
        "move for k in 1..isqrt(n) -> g(n - k * k)",
        "move for k in 1..n if k ** 2 <= n let left = less(n, k * k) -> g(left)",
        "move for m in 0..<n if is_square(n - m) -> g(m)",
        "move for p in primes(n) -> g(n - p)",
        "move for k in 1..n by 3 if not k > n -> g(n - k)",
        "win if n == 0  lose if n % 50 == 7  move for k in [x * (x + 1) / 2 for x in 1..n] -> g(n - k)",
    ];
    for clauses in heaps {
        assert!(is_sieved("n", clauses), "{clauses}");
    }
    let pairs = [
        "move for (x, y) in [(1, 2), (2, 1)] -> g(a - x, b - y)",
        "move for k in 1..min(a, b) -> g(a - k, b - k)",
        "move for x in 0..<a, y in 0..<b if abs((a - x) - (b - y)) < 2 -> g(x, y)",
        "move for k in 1..a if b >= 2 * k -> g(a - k, b - 2 * k)",
        "require a <= b + 9  lose if a + b == 30  win if a == 3",
    ];
    for clauses in pairs {
        assert!(is_sieved("a, b", &format!("{clauses}  {ROOK}")), "{clauses}");
    }
    assert!(is_sieved(
        "a, b, c",
        "move for x in 0..a, y in 0..b if x + y > 0 -> g(a - x, b - y, c)  move for z in 0..<c -> g(a, b, z)"
    ));
}

#[test]
fn a_near_miss_is_not_sieved() {
    let heaps = [
        "move for k in 1..isqrt(n) -> g(n - k)",
        "move for k in 1..<n if is_square(k) -> g(n - k)",
        "move for k in 1..n if is_square(k) and n % 3 != 1 -> g(n - k)",
        "move for k in 1..n if is_square(k) and n < 300 -> g(n - k)",
        "move for m in 0..<n if is_square(m) -> g(m)",
        "move for k in 0..isqrt(n) -> g(n - k * k)",
        "draw if n == 5  move for k in 1..isqrt(n) -> g(n - k * k)",
        "move for k in 1..isqrt(n) -> g(n - k * k)  move -> zero",
        "move for k in n / 2..n if is_square(k) and k > 0 -> g(n - k)",
    ];
    for clauses in heaps {
        assert!(!is_sieved_after("outcome(g(400))", "n", clauses), "{clauses}");
    }
    let pairs = [
        "move -> g(a + 1, b - 2)",
        "move if a > b -> g(a - 1, b - 1)",
        "move if a > b -> g(b, a)",
        "move if a > 3 -> g(a - 2, b - 1)",
    ];
    for clauses in pairs {
        assert!(!is_sieved_after("outcome(g(25, 70))", "a, b", &format!("{ROOK}  {clauses}")), "{clauses}");
    }
}

#[test]
fn random_offsets_agree() {
    for seed in 0..seeded(30).cases {
        let mut random = Generator::new(seed.into());
        let offsets: Vec<(usize, usize)> =
            (0..=random.below(40)).map(|_| (random.below(4), 1 + random.below(69))).collect();
        let ending = format!("lose if (a * {} + b) % 61 == 0", random.below(9));
        let ending = random.pick(&["", &ending, "win if a + b == 0"]);
        assert!(is_sieved(
            "a, b",
            &format!("{ending}  move for (x, y) in {offsets:?} -> g(a - x, b - y)  move -> g(a - 1, b)")
        ));
    }
}

#[test]
fn it_is_chosen_for_a_large_region_and_gives_the_published_answers() {
    let mut session = session("game g(n) { move for k in 1..isqrt(n) -> g(n - k * k) }", &[]);
    // OEIS A030193, and Wythoff's theorem.
    let first = value(&mut session, "[n for n in 0..100_000 if loses(g(n))][..<12]");
    assert_eq!(first, serde_json::json!([0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 34, 39]));
    let on_the_ray =
        "check loses(wythoff(a, b)) == (a == ((b - a) + isqrt(5 * (b - a) ** 2)) / 2) for b in 0..700, a in 0..b";
    crate::support::holds(&mut session, on_the_ray);
    assert!(has_answered(&mut session, "g", "sieve") && has_answered(&mut session, "wythoff", "sieve"));
}
