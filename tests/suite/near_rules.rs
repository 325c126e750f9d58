//! Random rules that have a shape or only just miss one. Each clause is written twice, as text for the product and as
//! Rust for the brute force, and the two share no code.

use crate::generator::Generator;

/// Receives one option: the heaps that it leaves, or for a rule over two numbers the one pair.
pub type Sink<'a> = &'a mut dyn FnMut(&[i64]);
type Options = Box<dyn Fn(&[i64], Sink)>;

pub struct Clause {
    text: String,
    options: Options,
}

pub struct Rule {
    parameters: &'static str,
    clauses: Vec<Clause>,
    /// A heap at which the game is over, whatever the clauses say.
    lost_at: Option<i64>,
}

impl Rule {
    pub fn source(&self) -> String {
        let ending = self.lost_at.map(|heap| format!("  lose if n == {heap}\n")).unwrap_or_default();
        let moves: String = self.clauses.iter().map(|clause| format!("  move {}\n", clause.text)).collect();
        format!("game g({}) {{\n{ending}{moves}}}", self.parameters)
    }

    /// An option with a negative number in it is no move.
    pub fn each_option(&self, state: &[i64], sink: Sink) {
        if self.lost_at == Some(state[0]) {
            return;
        }
        for clause in &self.clauses {
            (clause.options)(state, &mut |option| {
                if option.iter().all(|&number| number >= 0) {
                    sink(option);
                }
            });
        }
    }
}

fn number(random: &mut Generator, least: i64, most: i64) -> i64 {
    least + random.below((most - least + 1) as usize) as i64
}

fn heap_clause(text: String, options: impl Fn(i64, Sink) + 'static) -> Clause {
    Clause { text, options: Box::new(move |state, sink| options(state[0], sink)) }
}

/// A condition on the heap `n` and the counter `i` of a loop.
struct Guard {
    text: String,
    allows: Box<dyn Fn(i64, i64) -> bool>,
}

impl Guard {
    fn new(text: String, allows: impl Fn(i64, i64) -> bool + 'static) -> Guard {
        Guard { text, allows: Box::new(allows) }
    }

    /// Most often none, and otherwise one that cuts the loop short or punches a hole in it.
    fn random(random: &mut Generator) -> Guard {
        let (small, large) = (number(random, 1, 6), number(random, 20, 150));
        match random.below(20) {
            0 => Guard::new(format!(" if i < {large}"), move |_, i| i < large),
            1 => Guard::new(format!(" if i != {small}"), move |_, i| i != small),
            2 => Guard::new(format!(" if i > {small}"), move |_, i| i > small),
            3 => Guard::new(format!(" if n - i > {small}"), move |n, i| n - i > small),
            4 => Guard::new(format!(" if 2 * i + {small} < n"), move |n, i| 2 * i + small < n),
            5 => Guard::new(format!(" if 2 * i >= n + {small}"), move |n, i| 2 * i >= n + small),
            6 => Guard::new(" if 3 * i <= n".to_owned(), |n, i| 3 * i <= n),
            7 => Guard::new(format!(" if n != {large}"), move |n, _| n != large),
            _ => Guard::new(String::new(), |_, _| true),
        }
    }
}

fn takes(random: &mut Generator) -> Clause {
    let (least, guard) = (number(random, 1, 3), Guard::random(random));
    let most = least + number(random, 0, 3);
    heap_clause(format!("for i in {least}..{most}{} -> g(n - i)", guard.text), move |n, sink| {
        (least..=most).filter(|&i| (guard.allows)(n, i)).for_each(|i| sink(&[n - i]));
    })
}

/// A loop over the ways to split what is left, in one of the orders that people write.
fn splits(random: &mut Generator, taken: i64, guard: Guard) -> Clause {
    let least = number(random, i64::from(taken == 0), 4);
    let margin = if random.below(3) == 0 { number(random, 1, 4) } else { least };
    let (left, condition) = (format!("(n - {taken})"), guard.text);
    // Each range is of the counter `i`, given what is left of the heap.
    let (steps, range): (String, Box<dyn Fn(i64) -> [i64; 2]>) = match random.below(6) {
        0 => (format!("i in {least}..{left} - {margin}"), Box::new(move |left| [least, left - margin])),
        1 => (format!("i in {left} - {margin}..{least} by -1"), Box::new(move |left| [least, left - margin])),
        2 => (format!("i in {least}..{left} / 2"), Box::new(move |left| [least, left.div_euclid(2)])),
        3 => (
            format!("i in ({left} + 1) / 2..{left} - {margin} if i >= 1"),
            Box::new(move |left| [(left + 1).div_euclid(2).max(1), left - margin]),
        ),
        4 => (
            format!("j in {margin}..{left} - {least} let i = {left} - j"),
            Box::new(move |left| [least, left - margin]),
        ),
        _ => (
            format!("d in 0..n let i = {left} / 2 - d if i >= {least}"),
            Box::new(move |left| [least, left.div_euclid(2)]),
        ),
    };
    heap_clause(format!("for {steps}{condition} -> g(i) + g({left} - i)"), move |n, sink| {
        let [first, last] = range(n - taken);
        (first..=last).filter(|&i| (guard.allows)(n, i)).for_each(|i| sink(&[i, n - taken - i]));
    })
}

/// One split, near the middle or near the end, which a loop over splits may or may not have already.
fn one_split(random: &mut Generator, taken: i64) -> Clause {
    let size = number(random, 1, 4);
    if random.below(4) == 0 {
        let text = format!("if n > {taken} + {size} -> g({size}) + g(n - {taken} - {size})");
        return heap_clause(text, move |n, sink| {
            if n > taken + size {
                sink(&[size, n - taken - size]);
            }
        });
    }
    heap_clause(format!("let i = (n - {taken}) / 2 - {size} if i >= 1 -> g(i) + g(n - {taken} - i)"), move |n, sink| {
        let i = (n - taken).div_euclid(2) - size;
        if i >= 1 {
            sink(&[i, n - taken - i]);
        }
    })
}

/// A move that only one heap has, or only those from some size on.
fn exception(random: &mut Generator) -> Clause {
    let (far, near) = (number(random, 60, 380), number(random, 1, 9));
    if random.below(2) == 0 {
        return heap_clause(format!("if n == {far} -> g({near})"), move |n, sink| {
            if n == far {
                sink(&[near]);
            }
        });
    }
    heap_clause(format!("if n > {far} -> g(n - {near})"), move |n, sink| {
        if n > far {
            sink(&[n - near]);
        }
    })
}

/// A take-and-break rule with no cycle, whose clauses often overlap.
pub fn breaking(random: &mut Generator) -> Rule {
    let (taken, guard) = (number(random, 0, 2), Guard::random(random));
    let mut clauses = vec![splits(random, taken, guard)];
    for _ in 0..=random.below(2) {
        let (other, guard) = (number(random, 0, 3), Guard::random(random));
        clauses.push(match random.below(8) {
            0..=2 => one_split(random, taken),
            3 => splits(random, taken, guard),
            4 => splits(random, other, guard),
            5 | 6 => takes(random),
            _ => exception(random),
        });
    }
    let lost_at = (random.below(12) == 0).then(|| number(random, 5, 300));
    Rule { parameters: "n", clauses, lost_at }
}

/// A subtraction game in which a small heap may be put back to a larger one, below 100.
pub fn cycling(random: &mut Generator) -> Rule {
    let mut clauses = Vec::new();
    for _ in 0..=random.below(2) {
        let (small, larger) = (number(random, 1, 6), number(random, 7, 99));
        clauses.push(heap_clause(format!("if n == {small} -> g({larger})"), move |n, sink| {
            if n == small {
                sink(&[larger]);
            }
        }));
    }
    clauses.push(takes(random));
    Rule { parameters: "n", clauses, lost_at: None }
}

/// A condition on the state `a, b` and the distance `k`.
type SlideGuard = Box<dyn Fn(i64, i64, i64) -> bool>;

/// A run along a line or a single step, on two numbers.
fn slide(random: &mut Generator, is_step: bool) -> Clause {
    let (small, far) = (number(random, 1, 4), number(random, 30, 55));
    let (down, left) = random.pick(&[(1, 0), (0, 1), (1, 1), (2, 1)]);
    let (condition, allows): (String, SlideGuard) = match random.below(14) {
        0 => (format!(" if k != {small}"), Box::new(move |_, _, k| k != small)),
        1 => (format!(" if k < {far}"), Box::new(move |_, _, k| k < far)),
        2 => (format!(" if a - k >= {small}"), Box::new(move |a, _, k| a - k >= small)),
        3 => (format!(" if a != {far}"), Box::new(move |a, _, _| a != far)),
        4 => (format!(" if a + b < {far} * 2"), Box::new(move |a, b, _| a + b < far * 2)),
        5 => (" if k <= b".to_owned(), Box::new(|_, b, k| k <= b)),
        _ => (String::new(), Box::new(|_, _, _| true)),
    };
    let (steps, farthest) = match random.below(2) {
        _ if is_step => (format!("let k = {small}"), small),
        0 => (format!("for k in {small}..a + b"), i64::MAX),
        _ => (format!("for k in a + b..{small} by -1"), i64::MAX),
    };
    let options = move |state: &[i64], sink: Sink| {
        let (a, b) = (state[0], state[1]);
        for k in (small..=farthest.min(a + b)).filter(|&k| allows(a, b, k)) {
            sink(&[a - down * k, b - left * k]);
        }
    };
    Clause { text: format!("{steps}{condition} -> g(a - {down} * k, b - {left} * k)"), options: Box::new(options) }
}

/// A piece that slides or steps toward the corner of a board.
pub fn sliding(random: &mut Generator) -> Rule {
    let is_step = random.below(3) == 0;
    let clauses = (0..=1 + random.below(2)).map(|_| slide(random, is_step)).collect();
    Rule { parameters: "a, b", clauses, lost_at: None }
}
