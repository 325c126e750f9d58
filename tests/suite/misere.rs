//! Misère forms, genus, quotients and strategies, held to a brute force on random games and sums.

use std::collections::{BTreeSet, HashMap};

use grundy::Session;
use serde_json::Value;

use crate::generator::Generator;
use crate::support::{grundy, has_answered, holds, json, root, script, seeded, session, value};

/// Parts in ascending order.
type Sum = Vec<usize>;

/// The parts 0, 1 and 2 are the Nim heaps of those sizes.
struct Brute {
    options: Vec<Vec<Sum>>,
    values: HashMap<(Sum, bool), usize>,
}

impl Brute {
    fn random(seed: u64, size: usize) -> Brute {
        let mut random = Generator::new(seed);
        let mut options: Vec<Vec<Sum>> = vec![vec![], vec![vec![0]], vec![vec![0], vec![1]]];
        for at in 3..size {
            let count = 1 + random.below(3);
            let mut option = || match random.below(3) {
                0 => vec![random.below(at.min(4)), random.below(at.min(5))],
                _ => vec![random.below(at)],
            };
            options.push((0..count).map(|_| option()).collect());
        }
        Brute { options, values: HashMap::new() }
    }

    fn source(&self) -> String {
        let rule = "game place(at) { move for parts in OPTIONS[at] -> sum(place(part) for part in parts) }";
        format!("const OPTIONS: [[[int]]] = {:?}\n{rule}", self.options)
    }

    fn moves(&self, sum: &[usize]) -> Vec<Sum> {
        let in_part = |index: usize| {
            self.options[sum[index]].iter().map(move |option| [&sum[..index], option, &sum[index + 1..]].concat())
        };
        (0..sum.len()).flat_map(in_part).collect()
    }

    fn value(&mut self, sum: &[usize], is_misere: bool) -> usize {
        let mut sum: Sum = sum.iter().copied().filter(|&part| !self.options[part].is_empty()).collect();
        sum.sort_unstable();
        if let Some(&known) = self.values.get(&(sum.clone(), is_misere)) {
            return known;
        }
        let values: BTreeSet<usize> = self.moves(&sum).iter().map(|option| self.value(option, is_misere)).collect();
        let value = (0..).find(|value| !values.contains(value)).unwrap() + usize::from(is_misere && sum.is_empty());
        self.values.insert((sum, is_misere), value);
        value
    }

    fn is_lost(&mut self, sum: &[usize]) -> bool {
        self.value(sum, true) == 0
    }

    fn genus(&mut self, sum: &[usize]) -> String {
        let mut terms: Vec<usize> = (0..16).map(|twos| self.value(&[sum, &vec![2; twos]].concat(), true)).collect();
        while matches!(terms[..], [.., earlier, _, last] if earlier == last) {
            terms.pop();
        }
        format!("{}^{}", self.value(sum, false), terms.iter().map(usize::to_string).collect::<String>())
    }
}

fn position(sum: &[usize]) -> String {
    format!("sum(place(at) for at in {sum:?})")
}

fn random_sum(random: &mut Generator, parts: usize, size: usize) -> Sum {
    (0..1 + random.below(parts)).map(|_| random.below(size)).collect()
}

fn seeds(cases: u32) -> impl Iterator<Item = u64> {
    let first: u64 = std::env::var("GRUNDY_SEED").map_or(0, |seed| seed.parse().unwrap());
    (0..seeded(cases).cases).map(move |case| first << 32 | u64::from(case))
}

#[test]
fn winners_values_and_winning_moves_are_those_of_the_brute_force() {
    let mut used = BTreeSet::new();
    for seed in seeds(60) {
        let size = 5 + seed as usize % 12;
        let (mut brute, mut random) = (Brute::random(seed, size), Generator::new(!seed));
        let mut session = session(&brute.source(), &[]);
        for _ in 0..8 {
            let sum = random_sum(&mut random, 4, size);
            let asked = format!("misere({})", position(&sum));
            let winning = brute.moves(&sum).iter().filter(|option| brute.is_lost(option)).count();
            let winning = winning + usize::from(brute.moves(&sum).is_empty());
            let expected = serde_json::json!([brute.is_lost(&sum), winning, brute.value(&sum, true)]);
            let question = format!("let p = {asked}; (loses(p), len(winning_moves(p)), grundy(p))");
            assert_eq!(value(&mut session, &format!("({question})")), expected, "{asked} in\n{}", brute.source());
        }
        let methods = ["tame sums", "quotient", "search of forms"];
        used.extend(methods.into_iter().filter(|method| has_answered(&mut session, "misere", method)));
    }
    assert_eq!(used.len(), 3, "only {used:?} have run");
}

#[test]
fn a_genus_is_the_values_beside_heaps_of_two() {
    let mut wild = 0;
    for seed in seeds(40) {
        let (mut brute, mut random) = (Brute::random(seed, 9), Generator::new(!seed));
        let mut sessions = [session(&brute.source(), &[]), session(&brute.source(), &["method plain"])];
        for _ in 0..6 {
            let sum = random_sum(&mut random, 2, 9);
            let question = format!("(genus({0}), tame({0}))", position(&sum));
            let [found, plain] = sessions.each_mut().map(|own| value(own, &question));
            assert_eq!((&found, &found[0]), (&plain, &brute.genus(&sum).into()), "{sum:?} in\n{}", brute.source());
            wild += usize::from(found[1] == false);
        }
    }
    assert!((10..200).contains(&wild), "{wild} were wild");
}

/// A game as the tree of its play, which the text of a form also spells.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Tree(BTreeSet<Tree>);

impl Tree {
    fn is_lost(&self) -> bool {
        !self.0.is_empty() && !self.0.iter().any(Tree::is_lost)
    }

    /// Conway's test of equality, from *On Numbers and Games*, theorem 75.
    fn equals(&self, other: &Tree) -> bool {
        let is_linked =
            |a: &Tree, b: &Tree| !a.0.iter().any(|own| own.equals(b)) && !b.0.iter().any(|own| own.equals(a));
        let one_way = |a: &Tree, b: &Tree| !(a.0.iter().any(|own| is_linked(own, b)) || a.0.is_empty() && b.is_lost());
        self == other || one_way(self, other) && one_way(other, self)
    }

    fn of(brute: &Brute, sum: &[usize]) -> Tree {
        Tree(brute.moves(sum).iter().map(|option| Tree::of(brute, option)).collect())
    }

    fn height(&self) -> usize {
        self.0.iter().map(|option| option.height() + 1).max().unwrap_or(0)
    }
}

#[test]
fn two_forms_are_equal_just_when_the_games_are() {
    let mut equal = 0;
    for seed in seeds(40) {
        let brute = Brute::random(seed, 8);
        // Each form comes from a session of its own, so its text cannot depend on what was asked before.
        let form = |at: usize| value(&mut session(&brute.source(), &[]), &format!("misere_form(place({at}))"));
        let games: Vec<(Tree, Value)> =
            (0..8).map(|at| (Tree::of(&brute, &[at]), form(at))).filter(|(tree, _)| tree.height() <= 5).collect();
        for (index, (tree, form)) in games.iter().enumerate() {
            for (other_tree, other_form) in &games[..index] {
                assert_eq!(form == other_form, tree.equals(other_tree), "{form}, {other_form} in\n{}", brute.source());
                equal += usize::from(form == other_form && tree != other_tree);
            }
        }
    }
    assert!(equal > 20, "only {equal} games were simplified");
}

/// The exponent of each letter in a word such as `ab^2`.
fn exponents(word: &str) -> [usize; 26] {
    let mut exponents = [0; 26];
    for (start, letter) in word.char_indices().filter(|(_, letter)| letter.is_ascii_lowercase()) {
        let digits = word[start + 1..].strip_prefix('^').map(|rest| rest.split(char::is_alphabetic).next().unwrap());
        exponents[letter as usize - 'a' as usize] = digits.map_or(1, |digits| digits.parse().unwrap());
    }
    exponents
}

/// Whether a product of `words` is losing, by nothing but the presentation in the JSON of a `quotient`.
fn is_losing(quotient: &Value, words: &[&str]) -> bool {
    let texts = |key: &str| quotient[key].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
    let relations: Vec<_> = texts("relations").map(|own| own.split_once(" = ").unwrap()).collect();
    let mut product: [usize; 26] = std::array::from_fn(|at| words.iter().map(|word| exponents(word)[at]).sum());
    while let Some((from, to)) = relations.iter().find(|(from, _)| (0..26).all(|at| exponents(from)[at] <= product[at]))
    {
        product = std::array::from_fn(|at| product[at] - exponents(from)[at] + exponents(to)[at]);
    }
    texts("losing").any(|word| exponents(word) == product)
}

#[test]
fn a_presentation_tells_the_outcome_of_every_sum() {
    let mut orders = BTreeSet::new();
    for seed in seeds(60) {
        let (mut brute, mut random) = (Brute::random(seed, 8), Generator::new(!seed));
        let mut session = session(&brute.source(), &["timeout 0.1"]);
        let quotient: Value = match session.run("quotient place(at) for at in 0..7") {
            Ok(report) => serde_json::from_str(&report.to_json()).unwrap(),
            Err(_) => serde_json::from_str(&session.finished_rows().unwrap().to_json()).unwrap(),
        };
        let pretending = quotient["pretending"].as_array().unwrap();
        for _ in 0..40.min(40 * pretending.len()) {
            let sum = random_sum(&mut random, 7, pretending.len());
            let words: Vec<&str> = sum.iter().map(|&part| pretending[part].as_str().unwrap()).collect();
            assert_eq!(is_losing(&quotient, &words), brute.is_lost(&sum), "{sum:?} in\n{}", brute.source());
        }
        orders.insert(quotient["order"].as_u64().unwrap());
    }
    assert!(orders.len() > 4, "only the orders {orders:?}");
}

#[test]
fn the_published_quotients_are_found() {
    let table = std::fs::read_to_string(root().join("tests/cases/quotients.tsv")).unwrap();
    for line in table.lines().skip(2) {
        let [game, heap, expected @ ..] = &line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let found = json(&mut Session::new(), &format!("quotient {game} for n in 0..{heap}"));
        let losing = found["losing"].as_array().unwrap().len().into();
        let found_row = [&found["order"], &losing, &found["period"], &found["preperiod"]].map(Value::to_string);
        assert_eq!(found_row.map(|cell| cell.replace("null", "-")), expected, "{game}");
        assert_eq!((&found["proved"], found["up_to"].to_string()), (&(expected[2] != "-").into(), heap.to_string()));
    }
}

#[test]
fn heap_games_and_their_near_misses_agree_with_the_plain_method() {
    let mut random = Generator::new(0);
    let near_misses = [
        "game own(n) { move for k in 1..2, i in 0..n - k if n != 9 or k == 2 -> own(i) + own(n - k - i) }",
        "game own(n) { win if n == 3  move for i in 0..n - 2 -> own(i) + own(n - 2 - i) }",
        "game own(n) { move -> own(n - 3)  move if n > 2 -> own(n - 1) + 4 * own(2) + own(1) }",
        "game own(n) { move for i in 1..(n - 1) / 2 -> own(i) + own(n - i)  move if n > 4 -> own(n - 5) + star(2) }",
        "game own(n) { move for k in 1..2, i in 0..n - k -> own(i) + own(n - k - i)  worth star(7) if n == 2 }",
    ];
    let octal = |_| format!("sum own(n) = octal(\"{}.{:03o}\", n)", random.pick(&[0, 0, 4]), random.below(512));
    for source in (0..seeded(30).cases).map(octal).chain(near_misses.map(String::from)) {
        let question = "[loses(misere(own(a) + own(b))) for a in 0..13, b in 0..6]";
        let mut fast = session(&source, &[]);
        assert_eq!(value(&mut fast, question), value(&mut session(&source, &["method plain"]), question), "{source}");
        assert!(has_answered(&mut fast, "misere", "tame sums"), "{source}");
    }
}

#[test]
fn a_period_of_the_quotient_holds_past_its_proof() {
    let mut plain = session("", &["method plain"]);
    for code in ["0.75", "0.123", "0.34", "0.71"] {
        let mut fast = session("", &[]);
        holds(&mut fast, &format!("check outcome(misere(octal(\"{code}\", 1e18) + octal(\"{code}\", 1))) != Draw"));
        let question = format!("[loses(misere(octal(\"{code}\", n) + octal(\"{code}\", 5))) for n in 30..36]");
        assert_eq!(value(&mut fast, &question), value(&mut plain, &question), "{code}");
        assert!(has_answered(&mut fast, "misere", "quotient"));
    }
}

#[test]
fn the_moves_on_huge_sums_are_to_lost_positions() {
    let mut session = session("", &[]);
    let sums = ["kayles(10 ** 18) + kayles(24)", "nim(10 ** 18, 999, 998)", "(10 ** 12 + 1) * notakto_board()"];
    for sum in sums {
        let strategy = json(&mut session, &format!("strategy misere({sum})"));
        assert!(!strategy["moves"].as_array().unwrap().is_empty(), "{sum}");
        for found in strategy["moves"].as_array().unwrap() {
            holds(&mut session, &format!("check loses({})", found["to"].as_str().unwrap()));
        }
    }
    holds(&mut session, "check wins(misere(star(10 ** 18) + kayles(5)))");
    let explained = json(&mut session, "explain misere(kayles(10 ** 18) + kayles(25))");
    assert_eq!((&explained["quotient"]["order"], &explained["outcome"]), (&40.into(), &"lose".into()));
}

#[test]
fn the_machine_wins_notakto_from_a_won_start() {
    let moves = "1\n".repeat(40);
    assert!(script(&format!("set first machine\nplay notakto(5)\n{moves}")).out.contains("The machine wins."));
}

#[test]
fn a_cycle_is_refused_by_the_theory_and_left_to_the_search() {
    for question in ["genus(traffic(A))", "tame(traffic(A))", "misere_form(traffic(A))", "quotient traffic(A)"] {
        grundy(&[question]).fails(1, "traffic(A) → traffic(B) → traffic(A)");
    }
    let question = "[outcome(misere(traffic(t) + kayles(5))) for t in Town]";
    assert_eq!(value(&mut session("", &[]), question), value(&mut session("", &["method plain"]), question));
}

#[test]
fn an_endless_quotient_ends_at_the_limit_with_the_last_that_was_verified() {
    let ran = grundy(&["--timeout", "0.5", "--format", "json", "quotient octal(\"0.07\", n) for n in 0..99"]);
    let found: Value = serde_json::from_str(&ran.fails(3, "limit reached").out).unwrap();
    assert_eq!((&found["proved"], &found["error"]["kind"]), (&false.into(), &"limit".into()));
    let again = json(&mut Session::new(), &format!("quotient octal(\"0.07\", n) for n in 0..{}", found["up_to"]));
    assert_eq!((&found["order"], &found["pretending"]), (&again["order"], &again["pretending"]));
}

#[test]
fn a_period_hides_no_case_of_another_game() {
    let mut session = session("", &[]);
    let two = json(&mut session, r#"quotient octal(code, n) for code in ["0.3", "0.77"], n in 0..30"#);
    assert_eq!((two["pretending"].as_array().unwrap().len(), &two["order"]), (62, &40.into()));
    let late = json(&mut session, "quotient (if n <= 10_000 then subtraction(n, 1) else star(2)) for n in 0..10_001");
    assert_eq!((&late["order"], &late["proved"]), (&6.into(), &false.into()));
    assert_eq!(json(&mut session, "quotient kayles(n + 1) for n in 0..1e18")["cut"], true);
    holds(&mut session, "check wins(misere(10 ** 12 * star(1))) and loses(misere((10 ** 12 + 1) * star(1)))");
}
