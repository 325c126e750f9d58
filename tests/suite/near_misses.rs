//! Values, periods and strategies of rules near each shape, against a brute force.

use std::collections::BTreeSet;

use grundy::Session;
use serde_json::Value;

use crate::brute;
use crate::generator::Generator;
use crate::near_rules::{self, Rule};
use crate::support::{json, seeded, session};

/// The heaps that the product is asked about. The brute force goes three times as far.
const ASKED: usize = 400;

/// The rules of one kind for this run.
fn rules(count: u32, kind: fn(&mut Generator) -> Rule) -> impl Iterator<Item = Rule> {
    let first = std::env::var("GRUNDY_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() << 32);
    (0..seeded(count).cases).map(move |index| kind(&mut Generator::new(first + u64::from(index))))
}

fn mex(values: &BTreeSet<u64>) -> u64 {
    (0..).find(|value| !values.contains(value)).unwrap()
}

/// The values of the first `count` heaps of a rule with no cycle.
fn brute_values(rule: &Rule, count: usize) -> Vec<u64> {
    let mut values: Vec<u64> = Vec::new();
    for heap in 0..count {
        let mut is_seen = vec![false; 4 * count];
        rule.each_option(&[heap as i64], &mut |parts| {
            is_seen[parts.iter().fold(0, |total, &part| total ^ values[part as usize]) as usize] = true;
        });
        values.push(is_seen.iter().position(|&is_seen| !is_seen).unwrap() as u64);
    }
    values
}

fn method(session: &mut Session, position: &str) -> String {
    json(session, &format!("explain {position}"))["methods"][0]["method"].as_str().unwrap().to_owned()
}

fn last_column(table: &Value) -> Vec<u64> {
    let last = |row: &Value| row.as_array().unwrap().last().unwrap().as_u64().unwrap();
    table["rows"].as_array().unwrap().iter().map(last).collect()
}

/// The heaps of `g` that each move of a strategy leaves, ascending. Moves in a Nim heap at place 1 are left out.
fn named_options(strategy: &Value) -> BTreeSet<Vec<i64>> {
    let heaps = |found: &Value| {
        let parts = found["to"].as_str().unwrap().split(" + ").filter_map(|part| part.strip_prefix("g("));
        sorted(&parts.map(|part| part.trim_end_matches(')').parse().unwrap()).collect::<Vec<_>>())
    };
    strategy["moves"].as_array().unwrap().iter().filter(|found| found["part"] != 1).map(heaps).collect()
}

fn sorted(heaps: &[i64]) -> Vec<i64> {
    let mut heaps = heaps.to_vec();
    heaps.sort_unstable();
    heaps
}

/// The options of `heap` that have the value `wanted`.
fn options_to(rule: &Rule, heap: i64, wanted: u64, value: impl Fn(i64) -> u64) -> BTreeSet<Vec<i64>> {
    let mut options = BTreeSet::new();
    rule.each_option(&[heap], &mut |parts| {
        if parts.iter().fold(0, |total, &part| total ^ value(part)) == wanted {
            options.insert(sorted(parts));
        }
    });
    options
}

#[test]
fn values_and_winning_moves_of_heaps_are_those_of_the_brute_force() {
    let (mut swept, mut searched) = (0, 0);
    for rule in rules(150, near_rules::breaking) {
        let (source, expected) = (rule.source(), brute_values(&rule, ASKED));
        let mut session = session(&source, &[]);
        let mut found = last_column(&json(&mut session, &format!("table g(n) for n in {}..0 by -1", ASKED - 1)));
        found.reverse();
        assert!(found == expected, "wrong values for\n{source}");
        for (heap, beside) in [(7, 0), (58, 1), (233, 2), (399, 0)] {
            if expected[heap as usize] == beside {
                // The values have shown that this is lost, and to find the longest resistance is slow.
                continue;
            }
            let strategy = json(&mut session, &format!("strategy g({heap}) + star({beside})"));
            let winning = options_to(&rule, heap, beside, |part| expected[part as usize]);
            assert_eq!(named_options(&strategy), winning, "g({heap}) + star({beside}) of\n{source}");
        }
        if method(&mut session, "g(3)").starts_with("a search") {
            searched += 1;
        } else {
            swept += 1;
        }
    }
    assert!(swept >= 40 && searched >= 5, "{swept} rules were swept and {searched} searched");
}

#[test]
fn a_period_is_the_least_and_a_proved_one_holds_far_past_its_proof() {
    let mut proofs = 0;
    for rule in rules(300, near_rules::breaking) {
        let source = rule.source();
        let claim = json(&mut session(&source, &[]), &format!("period g(n) for n in 0..<{ASKED}"));
        let Some(length) = claim["period"].as_u64() else { continue };
        let (length, start) = (length as usize, claim["preperiod"].as_u64().unwrap() as usize);
        let is_proved = claim["proved"] == true;
        proofs += usize::from(is_proved);
        let values = brute_values(&rule, if is_proved { 3 * ASKED } else { ASKED });
        let gain = claim["gain"].as_u64().unwrap();
        let repeats = |start: usize, length: usize| {
            (start..values.len() - length).all(|heap| values[heap + length] == values[heap] + gain)
        };
        assert!(repeats(start, length), "{claim} is false of\n{source}");
        assert!(start == 0 || !repeats(start - 1, length), "{claim} starts late for\n{source}");
        assert!(!(1..length).any(|less| repeats(start, less)), "{claim} is not the least for\n{source}");
    }
    assert!(proofs >= 20, "only {proofs} periods were proved");
}

#[test]
fn a_strategy_on_a_huge_heap_misses_no_kind_of_winning_move() {
    const HUGE: i64 = 1_000_002;
    let mut tried = 0;
    for rule in rules(120, near_rules::breaking) {
        let source = rule.source();
        let mut session = session(&source, &[]);
        let claim = json(&mut session, &format!("period g(n) for n in 0..<{ASKED}"));
        if claim["proved"] != true {
            continue;
        }
        // The test of periods holds this claim to the brute force.
        let [start, length] = ["preperiod", "period"].map(|key| claim[key].as_i64().unwrap());
        let values = brute_values(&rule, (start + length) as usize);
        let value = |heap: i64| values[if heap < start { heap } else { start + (heap - start) % length } as usize];

        // The rarest value is the one whose moves are the easiest to miss.
        let mut counts = [0usize; 256];
        rule.each_option(&[HUGE], &mut |parts| {
            counts[parts.iter().fold(0, |total, &part| total ^ value(part)) as usize] += 1;
        });
        let Some(wanted) = (0..256).filter(|&value| counts[value] > 0).min_by_key(|&value| counts[value]) else {
            continue;
        };
        let strategy = json(&mut session, &format!("strategy g({HUGE}) + star({wanted})"));
        let (named, winning) = (named_options(&strategy), options_to(&rule, HUGE, wanted as u64, value));
        assert!(!named.is_empty() && named.is_subset(&winning), "to value {wanted} in\n{source}");
        assert!(strategy["cut"] == true || named == winning, "to value {wanted} in\n{source}");
        tried += 1;
    }
    assert!(tried >= 8, "only {tried} rules had a proved period");
}

/// Whether play can go on for ever, when each position may be followed by any of its `successors`.
fn has_endless_play(successors: &[Vec<usize>]) -> bool {
    let mut ends = vec![false; successors.len()];
    for _ in successors {
        for (position, next) in successors.iter().enumerate() {
            ends[position] = next.iter().all(|&next| ends[next]);
        }
    }
    ends.contains(&false)
}

#[test]
fn a_strategy_ends_the_game_though_small_heaps_lie_on_a_cycle() {
    const HEAPS: usize = 130;
    let mut swept = 0;
    for rule in rules(60, near_rules::cycling) {
        let source = rule.source();
        let mut options = vec![Vec::new(); HEAPS];
        for (heap, options) in options.iter_mut().enumerate() {
            rule.each_option(&[heap as i64], &mut |parts| options.push(parts[0] as usize));
        }
        let results = brute::retrograde(&options, false);

        // The loser may make any move, and the winner any that is named.
        let (mut session, mut successors) = (session(&source, &[]), vec![Vec::new(); HEAPS]);
        for heap in (0..HEAPS).rev() {
            let strategy = json(&mut session, &format!("strategy g({heap})"));
            assert_eq!(strategy["outcome"], brute::outcome_word(results[heap]), "g({heap}) of\n{source}");
            match results[heap] {
                Some((true, _)) => {
                    successors[heap] = named_options(&strategy).iter().map(|parts| parts[0] as usize).collect();
                    let wins = |to: &usize| options[heap].contains(to) && matches!(results[*to], Some((false, _)));
                    assert!(!successors[heap].is_empty() && successors[heap].iter().all(wins), "{strategy}\n{source}");
                }
                Some((false, _)) => successors[heap] = options[heap].clone(),
                None => {}
            }
        }
        assert!(!has_endless_play(&successors), "the strategy can loop in\n{source}");
        swept += usize::from(method(&mut session, "g(129)").contains("a subtraction game"));
    }
    assert!(swept >= 10, "only {swept} rules were swept");
}

#[test]
fn values_on_a_board_are_those_of_the_brute_force() {
    const SIDE: usize = 64;
    let (mut swept, mut searched) = (0, 0);
    for rule in rules(60, near_rules::sliding) {
        let mut expected: Vec<u64> = Vec::new();
        for cell in 0..SIDE * SIDE {
            let mut seen = BTreeSet::new();
            rule.each_option(&[(cell / SIDE) as i64, (cell % SIDE) as i64], &mut |to| {
                seen.insert(expected[to[0] as usize * SIDE + to[1] as usize]);
            });
            expected.push(mex(&seen));
        }
        let source = rule.source();
        let mut session = session(&source, &[]);
        let last = SIDE - 1;
        let table = json(&mut session, &format!("table g(a, b) for a in {last}..0 by -1, b in {last}..0 by -1"));
        expected.reverse();
        assert!(last_column(&table) == expected, "wrong values for\n{source}");
        if method(&mut session, "g(9, 9)").starts_with("a search") {
            searched += 1;
        } else {
            swept += 1;
        }
    }
    assert!(swept >= 10 && searched >= 10, "{swept} rules were swept and {searched} searched");
}
