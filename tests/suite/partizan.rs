//! Partizan values and winners, held to the definitions on random games.

use std::collections::HashMap;

use grundy::Session;
use serde_json::Value;

use crate::game_trees::{Tree, Trees, UNIT};
use crate::generator::Generator;
use crate::support::{HOT_BACK_END, grundy, has_answered, holds, json, script, seeded, session, table_of, value};

const SIZE: usize = 14;

const HELPERS: &str = r#"
game place(at) {
  left move for parts in LEFTS[at] -> sum(place(part) for part in parts)
  right move for parts in RIGHTS[at] -> sum(place(part) for part in parts)
}
fn trees(options: [value]) -> str = if options == [] then "" else tree(options[0]) + trees(options[1..])
fn tree(v: value) -> str = "(" + trees(list(left_options(v))) + "|" + trees(list(right_options(v))) + ")"
fn worth_at(at) = value(place(at))
"#;

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    Any,
    /// Options may be sums.
    Splitting,
    /// Both players can move, or neither.
    AllSmall,
}

/// A random game whose places lead to earlier ones, in the library and as trees.
struct Sample {
    session: Session,
    trees: Trees,
    places: Vec<Tree>,
    source: String,
}

impl Sample {
    fn new(seed: u64, flavour: Flavour) -> Sample {
        let (mut random, mut trees) = (Generator::new(seed), Trees::default());
        let mut places = vec![trees.nimber(0)];
        let mut written: [Vec<Vec<Vec<usize>>>; 2] = [vec![vec![]], vec![vec![]]];
        for at in 1..SIZE {
            let options = [0, 1].map(|side| {
                let fewest = usize::from(flavour == Flavour::AllSmall || at > SIZE / 2);
                let option = |random: &mut Generator| {
                    let splits = flavour == Flavour::Splitting && random.below(4) == 0;
                    let bounds = if splits { vec![at.min(5); 2] } else { vec![at] };
                    bounds.into_iter().map(|bound| random.below(bound)).collect::<Vec<usize>>()
                };
                let own: Vec<Vec<usize>> = (0..fewest + random.below(3)).map(|_| option(&mut random)).collect();
                let mut sum =
                    |parts: &Vec<usize>| parts.iter().fold(places[0], |sum, &own| trees.sum(sum, places[own]));
                let sums = own.iter().map(&mut sum).collect();
                written[side].push(own);
                sums
            });
            places.push(trees.tree(options));
        }
        let [lefts, rights] = written;
        let source = format!("const LEFTS: [[[int]]] = {lefts:?}\nconst RIGHTS: [[[int]]] = {rights:?}\n{HELPERS}");
        Sample { session: session(&source, &[]), trees, places, source }
    }

    /// The tree of the canonical options of the value `expression`.
    fn tree(&mut self, expression: &str) -> Tree {
        let text = value(&mut self.session, &format!("tree({expression})"));
        self.trees.read(&mut text.as_str().unwrap().chars().peekable())
    }

    #[track_caller]
    fn assert_is(&mut self, expression: &str, expected: Tree) -> Tree {
        let found = self.tree(expression);
        assert!(self.trees.are_equal(found, expected), "{expression} has the wrong value in\n{}", self.source);
        assert!(self.trees.is_canonical(found), "{expression} is not canonical in\n{}", self.source);
        found
    }

    #[track_caller]
    fn assert_value(&mut self, expression: &str, expected: impl Into<Value>) {
        assert_eq!(value(&mut self.session, expression), expected.into(), "{expression} in\n{}", self.source);
    }

    fn holds_for_pairs(&mut self, law: &str) {
        let steps = format!("for i in 0..<{SIZE}, j in 0..<{SIZE} let g = worth_at(i) let h = worth_at(j)");
        holds(&mut self.session, &format!("check {law} {steps}"));
    }
}

fn samples(cases: u32, flavour: Flavour) -> impl Iterator<Item = Sample> {
    let first: u64 = std::env::var("GRUNDY_SEED").map_or(0, |seed| seed.parse().unwrap());
    (0..seeded(cases).cases).map(move |case| Sample::new(first << 32 | u64::from(case), flavour))
}

fn units(count: i64) -> String {
    format!("value\"{count}/{UNIT}\"")
}

#[test]
fn values_and_their_sums_are_canonical_forms_of_the_game() {
    for mut sample in samples(30, Flavour::Splitting) {
        for at in 0..SIZE {
            let (game, other) = (sample.places[at], sample.places[at / 2]);
            let form = sample.assert_is(&format!("worth_at({at})"), game);
            sample.assert_value(&format!("birthday(worth_at({at}))"), sample.trees.birthday(form));
            let negative = sample.trees.negative(other);
            let difference = sample.trees.sum(game, negative);
            sample.assert_is(&format!("value(place({at}) - place({}))", at / 2), difference);
        }
        assert!(has_answered(&mut sample.session, "place", "canonical forms"));
    }
}

#[test]
fn values_are_an_ordered_group() {
    for mut sample in samples(12, Flavour::Splitting) {
        sample.holds_for_pairs("g - g == 0 and g + h == h + g and g + h - h == g and 3 * g == g + g + g");
        sample.holds_for_pairs("value(place(i) + -place(j)) == g - h and value(position(g) + place(j)) == g + h");
        sample.holds_for_pairs("(g <= h) == (h - g >= 0) and confused(g, h) == (not g <= h and not g >= h)");
        sample.holds_for_pairs("form(left_options(g + h), right_options(g + h)) == g + h");
    }
}

#[test]
fn the_order_agrees_with_who_wins_the_difference() {
    for (case, mut sample) in samples(24, Flavour::Splitting).enumerate() {
        sample.session.run(if case % 2 == 0 { "set method auto" } else { "set method plain" }).unwrap();
        for at in 0..SIZE {
            let other = (at * 5 + 3) % SIZE;
            let negative = sample.trees.negative(sample.places[other]);
            let difference = sample.trees.sum(sample.places[at], negative);
            let wins = |misere| [0, 1].map(|side| sample.trees.wins(side, difference, misere, &mut HashMap::new()));
            let ([left_wins, right_wins], in_misere) = (wins(false), wins(true));
            let position = format!("place({at}) - place({other})");
            let winner = [["Second", "Right"], ["Left", "First"]][usize::from(left_wins)][usize::from(right_wins)];
            sample.assert_value(&format!("winner({position})"), winner);
            sample.assert_value(&format!("worth_at({at}) <= worth_at({other})"), !left_wins);
            sample.assert_value(&format!("wins(right_first({position}))"), right_wins);
            let misere = format!("[wins(misere(p)) for p in [left_first({position}), right_first({position})]]");
            sample.assert_value(&misere, in_misere.to_vec());
        }
    }
}

#[test]
fn a_strategy_lists_just_the_moves_that_win() {
    for mut sample in samples(12, Flavour::Any) {
        for at in SIZE / 2..SIZE {
            let position = format!("place({at}) + place({}) + star(1)", at - 1);
            let (listed, strategy) = (format!("moves {position}"), format!("strategy {position}"));
            let (listed, strategy) = (json(&mut sample.session, &listed), json(&mut sample.session, &strategy));
            sample.session.run("set method plain").unwrap();
            for (side, opponent) in [("left", "right"), ("right", "left")] {
                let targets = |of: &Value| -> Vec<String> {
                    of[side]["moves"].as_array().unwrap().iter().map(|own| own["to"].as_str().unwrap().into()).collect()
                };
                let mut winning = targets(&listed);
                winning.retain(|to| value(&mut sample.session, &format!("loses({opponent}_first({to}))")) == true);
                assert_eq!(targets(&strategy), winning, "{position} in\n{}", sample.source);
            }
            sample.session.run("set method auto").unwrap();
        }
    }
}

#[test]
fn what_is_printed_reads_back() {
    for mut sample in samples(12, Flavour::Splitting).chain(samples(8, Flavour::AllSmall)) {
        sample.holds_for_pairs("value(str(g + h)) == g + h and value(str(form([g], [-g]))) == form([g], [-g])");
        let literal = sample.session.run(&format!("worth_at({})", SIZE - 1)).unwrap().to_string();
        holds(&mut sample.session, &format!("check {} == worth_at({})", literal.trim(), SIZE - 1));
    }
    let long = "value(snort(path_graph(17)))";
    let mut session = session("", &[]);
    holds(&mut session, &format!("check \" where \" in str({long}) and value(str({long})) == {long}"));
}

#[test]
fn thermographs_cooling_and_heating_follow_their_definitions() {
    let mut hot = 0;
    for mut sample in samples(30, Flavour::Any) {
        for at in SIZE / 2..SIZE {
            let game = format!("worth_at({at})");
            let form = sample.tree(&game);
            let walls = sample.trees.walls(form);
            let ([left, right], mean) = (walls.stops[0], walls.stops.last().unwrap()[0]);
            let mut facts = vec![("left_stop", left), ("right_stop", right), ("mean", mean)];
            facts.extend(walls.temperature.map(|temperature| ("temperature", temperature)));
            for (call, count) in facts {
                sample.assert_value(&format!("{call}({game}) == {}", units(count)), true);
            }
            sample.assert_value(&format!("is_number({game})"), walls.temperature.is_none());
            hot += usize::from(left > right);
            for t in [0, UNIT / 4, UNIT, walls.temperature.unwrap_or(0)] {
                let (cooled, heated) = (sample.trees.cooled(form, t), sample.trees.heated(form, t.min(UNIT) / 64 * 64));
                sample.assert_is(&format!("cool({game}, {})", units(t)), cooled);
                sample.assert_is(&format!("heat({game}, {})", units(t.min(UNIT) / 64 * 64)), heated);
            }
        }
    }
    assert!(hot > 20, "only {hot} games were hot");
}

#[test]
fn two_games_have_one_reduced_form_just_when_they_differ_by_an_infinitesimal() {
    for mut sample in samples(20, Flavour::Any) {
        sample.holds_for_pairs("(reduced(g) == reduced(h)) == (left_stop(g - h) == 0 == right_stop(g - h))");
        sample.holds_for_pairs("let r = reduced(g + h); left_stop(g + h - r) == 0 == right_stop(g + h - r)");
        sample.holds_for_pairs(r#"reduced(g + h + value"^*" + value"Tiny(1)") == reduced(g + h)"#);
    }
}

#[test]
fn an_atomic_weight_counts_the_ups_beside_a_remote_star() {
    for mut sample in samples(20, Flavour::AllSmall) {
        sample.holds_for_pairs("atomic_weight(g + h) == atomic_weight(g) + atomic_weight(h)");
        // Siegel, Combinatorial Game Theory, theorem II.7.5.
        let is_weight = r#"(value"v*32" < g - k * value"^" < value"^*32") == (atomic_weight(g) == k)"#;
        holds(&mut sample.session, &format!("check {is_weight} for i in 0..<{SIZE}, k in -5..5 let g = worth_at(i)"));
    }
}

/// The outcomes of a game with these `arrows` for each side, by working back from where play ends.
fn by_retrograde(arrows: &[Vec<Vec<usize>>; 2], winners: &[Option<usize>]) -> [Vec<&'static str>; 2] {
    let mut outcomes = [vec!["Draw"; winners.len()], vec!["Draw"; winners.len()]];
    for (side, at) in (0..4 * winners.len().pow(2)).map(|step| (step % 2, step / 2 % winners.len())) {
        let replies: Vec<&str> = arrows[side][at].iter().map(|&to| outcomes[1 - side][to]).collect();
        outcomes[side][at] = match winners[at] {
            Some(winner) => ["Lose", "Win"][usize::from(winner == side)],
            None if replies.contains(&"Lose") => "Win",
            None if replies.contains(&"Draw") => "Draw",
            None => "Lose",
        };
    }
    outcomes
}

#[test]
fn turns_alternate_through_cycles_and_endings() {
    let mut draws = 0;
    for seed in 0..seeded(60).cases {
        let mut random = Generator::new(seed.into());
        let mut targets = || (0..1 + random.below(2)).map(|_| random.below(SIZE)).collect::<Vec<usize>>();
        let arrows = [0, 1].map(|_| (0..SIZE).map(|_| targets()).collect::<Vec<_>>());
        let winners: Vec<Option<usize>> = (0..SIZE).map(|_| Some(random.below(10)).filter(|&side| side < 2)).collect();
        let [left_ends, right_ends] =
            [0, 1].map(|side| (0..SIZE).filter(|&at| winners[at] == Some(side)).collect::<Vec<usize>>());
        let source = format!(
            "game chase(at) {{ left wins if at in {left_ends:?}  right wins if at in {right_ends:?}
               left move for to in {:?}[at] -> chase(to)  right move for to in {:?}[at] -> chase(to) }}",
            arrows[0], arrows[1]
        );
        let mut session = session(&source, &[["method auto", "method plain", "native eager"][seed as usize % 3]]);
        for (first, expected) in ["left_first", "right_first"].into_iter().zip(by_retrograde(&arrows, &winners)) {
            draws += expected.iter().filter(|&&outcome| outcome == "Draw").count();
            let found = value(&mut session, &format!("[outcome({first}(chase(at))) for at in 0..<{SIZE}]"));
            assert_eq!(found, Value::from(expected), "{first} in {source}");
        }
    }
    assert!(draws > 50, "only {draws} draws");
}

#[test]
fn threads_machine_code_and_mirrors_give_the_plain_values() {
    let (mut plain, mut random) = (session("", &["method plain"]), Generator::new(0));
    for _ in 0..seeded(6).cases {
        let mut fast = session("", &["native eager", "threads 3"]);
        let holes: Vec<(usize, usize)> = (0..4).map(|_| (random.below(4), random.below(5))).collect();
        let board = format!("domineering_on(rect(4, 5) - set({holes:?}))");
        assert_eq!(json(&mut fast, &board), json(&mut plain, &board));
        let table = table_of(&mut fast, "domineering_on");
        assert_eq!((&table["threads"], &table["back_end"]), (&3.into(), &HOT_BACK_END.into()), "{board}");
    }
}

#[test]
fn an_upright_canonical_board_is_one_of_its_four_mirror_images() {
    let source = "
        fn mirrors(b: board) = [{(i * r, j * c) for (r, c) in b} for i in [1, -1], j in [1, -1]]
        fn cornered(b: board) = shift(b, (-min(r for (r, _) in b), -min(c for (_, c) in b)))
        fn is_right(b: board) = {canonical_upright(m) for m in mirrors(b)} == {canonical_upright(b)}
          and canonical_upright(b) in [cornered(m) for m in mirrors(b)]";
    for setting in ["native eager", "method plain"] {
        let mut session = session(source, &[setting]);
        holds(&mut session, "check is_right(b) for b in subsets(rect(3, 3)) if b != {}");
        holds(&mut session, "check is_right(b | {(n, 7 - n)}) for b in subsets(rect(2, 2)), n in -40..40");
    }
}

#[test]
fn verify_catches_a_quarter_turn_that_swaps_the_players() {
    let rules = "game tiles(free: board) { left move for c in free if c + (1, 0) in free -> tiles(free - {c, c + (1, 0)})  \
                 right move for c in free if c + (0, 1) in free -> tiles(free - {c, c + (0, 1)})  \
                 same as tiles(canonical(free)) }";
    script(&format!("{rules}\nverify tiles(rect(2, 3))")).fails(1, "canonical_upright");
}

#[test]
fn numbers_grow_as_they_need_and_counts_never_wrap() {
    let tiny = grundy(&["print value(toppling_dominoes(\"LR\" * 70 + \"L\"))"]).ok();
    assert_eq!(tiny, format!("1/{}\n", 1_u128 << 70));
    assert_eq!(grundy(&["print 4e18 * (4e18 * value(1))"]).ok(), format!("16{}\n", "0".repeat(36)));
    grundy(&["4e18 * (4e18 * value\"^\")"]).fails(1, "overflow");
    grundy(&["birthday(4e18 * (4e18 * value(1)))"]).fails(1, "overflow");
}

#[test]
fn very_many_copies_have_their_winner() {
    let mut session = session("", &[]);
    holds(
        &mut session,
        "check [winner(10 ** 9 * domineering(1, 2)), winner(10 ** 9 * domineering(2, 2))] == [Right, Second]",
    );
    assert_eq!(
        json(&mut session, "strategy 10 ** 9 * domineering(1, 2)")["right"]["moves"][0]["label"],
        "cover (0, 0) and (0, 1)"
    );
}
