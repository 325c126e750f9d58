//! Real files with a few tokens changed. Whatever comes of one, it is an answer or a diagnostic, never a panic.

use grundy::Session;

use crate::generator::Generator;
use crate::support::{files, seeded};

const SPICE: [&str; 27] = [
    "value\"{1|*}\"",
    "domineering(2, 2)",
    "left_first(-cutcake(2, 3))",
    "[]",
    "{}",
    "\"\"",
    "zero",
    "0",
    "(-1)",
    "9223372036854775807",
    "(0, 0)",
    "[[]]",
    "(1..0)",
    "rect(0, 0)",
    "graph([])",
    "1e18",
    "true",
    "_",
    "“",
    "\\",
    "é",
    "(1..1e18)",
    "star(1e18)",
    "misere(zero)",
    "(-9223372036854775807 - 1)",
    "{(1e18, -1e18)}",
    "Win",
];
const VERBS: [&str; 12] = [
    "quotient",
    "thermograph",
    "eval",
    "moves",
    "strategy",
    "line",
    "explain",
    "solve",
    "graph",
    "verify",
    "table",
    "plot",
];

fn tokens(text: &str) -> Vec<&str> {
    let mut cuts: Vec<usize> = vec![0];
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    cuts.extend(
        text.char_indices()
            .zip(text.chars().skip(1))
            .filter(|&((_, a), b)| !(is_word(a) && is_word(b)))
            .map(|((at, a), _)| at + a.len_utf8()),
    );
    cuts.push(text.len());
    cuts.windows(2).map(|two| &text[two[0]..two[1]]).collect()
}

fn mutated(text: &str, words: &[&str], random: &mut Generator) -> String {
    let mut pieces = tokens(text);
    for _ in 0..=random.below(2) {
        let is_word = |piece: &str| piece.starts_with(char::is_alphanumeric);
        let places: Vec<usize> = (0..pieces.len()).filter(|&at| is_word(pieces[at])).collect();
        match random.below(8) {
            0 => drop(pieces.remove(random.below(pieces.len()))),
            1..=4 if !places.is_empty() => pieces[random.pick(&places)] = random.pick(&SPICE),
            _ => {
                let place = places.get(random.below(places.len().max(1))).copied().unwrap_or(0);
                pieces[place] = random.pick(words);
            }
        }
    }
    pieces.concat()
}

fn endure(session: &mut Session, command: &str) -> bool {
    let shown = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match session.run(command) {
        Ok(report) => (report.to_string() + &report.to_json(), true),
        Err(error) => (error.render(), false),
    }));
    let (text, is_answer) = shown.unwrap_or_else(|_| panic!("{command}"));
    assert!(is_answer || text.contains('×'), "{command} fails with no message");
    is_answer
}

#[test]
fn no_mutant_panics() {
    let paths =
        ["tests/cases", "games/paper", "games/classics", "games/partizan"].map(|own| files(own, "game")).concat();
    let texts: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let corners = texts.iter().find(|text| text.contains("# Precedence")).unwrap();
    let (mut random, mut answers) =
        (Generator::new(std::env::var("GRUNDY_SEED").map_or(0, |seed| seed.parse().unwrap())), 0);
    let rounds = seeded(150).cases;
    for round in 0..rounds {
        let text = if round % 3 == 0 { corners } else { &texts[random.below(texts.len())] };
        let code: String = text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| [line, "\n"]).collect();
        let (words, mut session) =
            (tokens(&code).into_iter().filter(|token| !token.trim().is_empty()).collect::<Vec<_>>(), Session::new());
        let file = mutated(&code, &words, &mut random);
        if let Err(error) = session.load("mutant.game", &file) {
            assert!(error.render().contains('×'), "{file}");
            session.load("whole.game", &code).unwrap();
        }
        session.run("set timeout 0.02").unwrap();
        let tests: Vec<&str> = code
            .lines()
            .filter(|line| ["check ", "verify ", "snapshot "].iter().any(|word| line.starts_with(word)))
            .collect();
        for _ in 0..if round % 3 == 0 { 60 } else { 4 } {
            let line = random.pick(&tests).trim_start_matches("snapshot ");
            let command = if line.starts_with("check") {
                line.to_owned()
            } else {
                format!("{} {}", random.pick(&VERBS), line.split_once(' ').unwrap().1)
            };
            answers += u32::from(endure(&mut session, &mutated(&command, &words, &mut random)));
        }
    }
    assert!(answers > rounds, "only {answers} mutants ran to an answer");
}
