//! What is done to a rule so that it runs at the speed of hand-written code, against the plain method.
//!
//! A game is a template in which `‹a‖b›` stands for one of its choices, taken at random. The choices hold near misses
//! of each shape, and rules that fail.

use serde_json::Value;

use crate::generator::Generator;
use crate::support::{has_answered, holds, json, seeded, session, value};

fn filled(template: &str, random: &mut Generator) -> String {
    let Some((before, rest)) = template.rsplit_once('‹') else { return template.to_owned() };
    let (choices, after) = rest.split_once('›').unwrap();
    filled(&format!("{before}{}{after}", random.pick(&choices.split('‖').collect::<Vec<_>>())), random)
}

/// The answer to each of the `questions`, or that it fails. A search may meet another error first, so which does not
/// count.
fn answers(source: &str, questions: &str, settings: &[&str]) -> (Vec<Option<Value>>, Vec<Value>) {
    let mut session = session(source, settings);
    let mut answer =
        |question: &str| session.run(question).ok().map(|report| serde_json::from_str(&report.to_json()).unwrap());
    let answers = questions.split(';').map(&mut answer).collect();
    let tables = json(&mut session, "stats")["tables"].take();
    let techniques =
        tables.as_array().unwrap().iter().flat_map(|table| table["techniques"].as_array().unwrap().clone());
    (answers, techniques.collect())
}

/// Holds so many games of a `template` to the plain method. Each of the `techniques` must serve a third of them or
/// more.
#[track_caller]
fn agrees(cases: u32, techniques: &[&str], template: &str, questions: &str) {
    let cases = seeded(cases).cases;
    let (mut uses, mut answered) = (vec![0; techniques.len()], 0);
    for seed in 0..cases {
        let mut random = Generator::new(seed.into());
        let (source, questions) = (filled(template, &mut random), filled(questions, &mut random));
        let (plain, unused) = answers(&source, &questions, &["method plain"]);
        assert!(unused.is_empty());
        answered += u32::from(plain.iter().all(Option::is_some));
        for settings in [
            &["native off", "pruning never"][..],
            &["native eager", "pruning never", "threads 1"],
            &["native eager", "threads 2"],
        ] {
            let (fast, used) = answers(&source, &questions, settings);
            // A search that prunes need not meet an error.
            let is_alike = |(plain, fast): (&Option<Value>, &Option<Value>)| {
                plain == fast || plain.is_none() && settings[1] != "pruning never"
            };
            assert!(plain.iter().zip(&fast).all(is_alike), "{source}\n{questions}\n{settings:?}\n{plain:?}\n{fast:?}");
            for (count, &technique) in uses.iter_mut().zip(techniques).filter(|_| settings.len() == 3) {
                *count += u32::from(used.contains(&technique.into()));
            }
        }
    }
    assert!(
        2 * answered >= cases && uses.iter().all(|&count| 3 * count >= cases),
        "{answered} answered; {techniques:?} used {uses:?} times"
    );
}

#[test]
fn runs_are_marked_as_single_options_are() {
    let template = "
        game g(a, b) {
          ‹‖‖require a + 9 >= b‖require a != 17 or b < 3‖lose if a == 20›
          move for k in ‹1..a‖a..1 by -1‖2..<a‖1..30‖1..a by 2› ‹‖‖if k > 2 or b > 4‖if k != 9‖if b > 3‖if 2 * k < a + b‖if k % 3 > 0›
            -> g(a - k, ‹b‖b - k‖min(b, k)‖max(0, b - 2 * k)‖b - abs(k - 7)‖if k > b then 0 else b - k‖b / k‖min(b, a - k)›)
          move for k in ‹1..<b‖1..b - 3‖1..b / 2› ‹‖if k > 1 or a > 9‖if k <= b - 2 and a > 1›
            -> ‹g(a, k) + g(a, b - k)‖g(a / 2, k) + g(a, b - k) + g(0, 1)‖g(a, b - k) + star(k)‖sum(g(a, x) for x in [k, b - k])‖g(a, k - 1) + g(a - 1, b - k)›
        }";
    agrees(
        60,
        &["runs"],
        template,
        "[grundy(g(a, b)) for a in ‹18..36‖36..18 by -1›, b in 0..24]; [wins(g(a, 9)) for a in 37..44]",
    );
}

#[test]
fn a_game_that_is_called_in_a_loop_shares_the_table() {
    let template = "
        game g(n) { move for i in 1..<n -> ‹h(i) + h(n - i)‖g(i - 1) + h(n - i)‖h(i)‖k(i) + h(n - 1 - i)‖h(2 ** i % 9)› }
        game h(n) { ‹‖‖win if n == 5‖worth star(1) if n == 1› move -> h(n - 1)  move for i in 1..n - 2 -> ‹k(i) + h(n - 1 - i)‖h(i) + h(n - 1 - i)› }
        game k(n) { move for take in ‹1..2‖1..n‖[1, 4]› -> k(n - take) }";
    agrees(30, &["guests"], template, "table g(n) for n in 0..70; table h(n) for n in 60..80; winning_moves(g(33))");
}

#[test]
fn a_guest_keeps_its_own_method() {
    let source = "game g(n, big) { move for i in 1..n -> g(n - i, big) + kayles(big - i) }";
    let far = value(&mut session(source, &[]), "grundy(g(40, 12 * 10 ** 15))");
    // Kayles has period 12 from 71 on.
    assert_eq!(far, value(&mut session(source, &["method plain"]), "grundy(g(40, 240))"));
}

#[test]
fn negative_numbers_and_many_numbers_index_a_grid() {
    let template = "
        game g(at: (int, int), left, ‹flag: bool‖flag: bool›, z: int) {
          move for d in [(‹-1‖2›, 1), (0, ‹-3‖-1›), (‹-2‖1‖4611686018427387904›, 0)] ‹‖if at[0] * z < 9› -> g(at + d, left - 1, not flag, ‹z‖-z‖z - 1›)
          move if flag -> ‹g((-at[1], at[0]), left - 2, flag, z)‖g(at, left / 2 - 1, flag, z) ‖zero›
        }";
    agrees(
        30,
        &["zigzag"],
        template,
        "[grundy(g((x, 1), 9, true, ‹2‖-1›)) for x in 3..-3 by -1]; [(to, grundy(to)) for to in options(g((-2, -2), 6, false, 1))]",
    );
    let flat = "game g(x: int, y: int, n) { move for (dx, dy) in [(1, 2), (3, ‹0‖-1›)] if (x + dx) ** 2 + (y + dy) ** 2 <= n * n -> g(x + dx, y + dy, n) }";
    agrees(4, &["zigzag"], flat, "[grundy(g(x, y, 20)) for x in 20..-20 by -1, y in -20..20]");
}

#[test]
fn tests_on_the_items_of_a_set_become_masks() {
    let template = "
        game g(s: {int}, last) {
          move for x in ‹s‖s‖0..12› ‹if x in s‖if x in s and x % 5 != last‖if x in s if any(y % 4 == x % 3 for y in s)‖if x in s if not all(gcd(x, y) == 1 for y in s if y != x)‖if x in s if count(y > x + last for y in s) != 2‖if x in s and any(12 / y > x for y in s)›
            -> g(‹{y for y in s if y % (x + 1) != 0}‖s - {x - 1, x, x + 1}‖s - {x} - set(divisors(x))‖s & {y for y in 0..200 if y != x and y != 2 * x}‖s - {x, 20 * x}‖{y for y in s if y != x and y + last in s or y < x - 2}‖s - {x, max(s)}‖{y for y in s if 9 / (y - 7) != 9}› - {x}, ‹0‖x % 3‖len({y for y in s if y > x})›)
        }";
    agrees(60, &["caches"], template, "[grundy(g(set(‹1‖1‖0›..n) | {‹1‖1‖90‖127‖300›}, 1)) for n in 0..10]");
}

#[test]
fn boards_of_any_shape_are_bits() {
    let template = "
        const STEPS = [(0, 1), (1, 0), (1, ‹1‖-1‖2›), (0, -2)]
        const PIECE = cells(\"‹##|#.‖.#|##‖###›\")
        fn ray(p: (int, int), d: (int, int), free: board) -> [(int, int)] = if p + d in free then [p + d] + ray(p + d, d, free) else []
        game g(free: board) {
          move for c in free ‹, d in STEPS if c + d in free -> g(free - {c, c + d})‖-> g(free - {c} - {c + d for d in STEPS})‖let piece = shift(PIECE, c - (0, 1)) if piece <= free -> g(free - piece)‖, d in STEPS, to in ray(c, d, free) -> g(free - set(ray(to, d, free)) - {c, to})‖-> g({(r, k) for (r, k) in free if r != c[0] and abs(k - c[1]) > 1})›
        }";
    let boards = "[grundy(g(shift(‹rect(2, n)‖rect(2, n) - {(0, 3)}‖transpose(rect(2, n) - rect(2, 2)) | {(17, 0)}‖rect(1, n) | {(3, 20)}›, ‹(0, 0)‖(0, 2)‖(-1, -3)›))) for n in [3, 7, ‹8‖9›, 5]]";
    agrees(40, &["board_frame", "caches"], template, boards);
}

#[test]
fn a_loop_over_a_board_survives_a_change_of_back_end() {
    // The cell to the right of the last column is outside the frame, which hands the run to the interpreter halfway.
    let template =
        "game g(free: board) { move for c in free -> g(free - {c, c + (0, 1), c + (1, ‹0‖1‖-1›), c - (0, 2)}) }";
    let boards =
        "grundy(g({(‹3‖17›, ‹2‖3‖4›)})); [grundy(g(shift(rect(n, 2), (0, ‹0‖1‖2›)) | {(‹3‖17›, 2)})) for n in 2..5]";
    agrees(24, &["board_frame"], template, boards);
}

#[test]
fn the_geometry_of_a_long_board_is_that_of_its_cells() {
    let template = "
        game g(free: board) {
          move for c in free, d in [(0, 1), (1, 0)] if c + d in free -> g(free - {c, c + d})
          same as sum(g(‹canonical(part)‖canonical(part)‖trim(part)‖part›) for part in components(free))
        }";
    let boards = "[grundy(g(‹rect(1, n) | rect(2, 3)‖rect(n, 1) | {(5, 1), (6, 1), (6, 2)}‖rect(1, n) | {(1, 9), (2, 9), (2, 10)}›)) for n in [12, 16, 17, 20]]";
    agrees(16, &["board_frame"], template, boards);
}

#[test]
fn two_boards_that_grow_find_room() {
    let template = "
        game g(mine: board, theirs: board, n) {
          move for c in rect(‹1‖2›, n) - mine - theirs if ‹all(abs(c[1] - q[1]) > 2 for q in mine | theirs)‖not any(c[1] / 3 == k / 3 for (_, k) in mine | theirs)›
            -> g(theirs, ‹mine | {c}‖mine | {c} | {(c[0] + 1, c[1])}›, n)
        }";
    agrees(8, &["board_frame"], template, "[grundy(g({}, {}, n)) for n in 7..12]");
}

#[test]
fn a_graph_that_shrinks_is_a_mask() {
    let template = "
        game g(net: graph, at) {
          ‹‖‖lose if len(edges(net)) < 2‖require len(components(net)) < 4›
          move ‹for (u, v) in edges(net) -> g(net - {u, v}, at)‖for e in edges(net) if e[0] % 3 == at -> g(cut(net, e), (at + 1) % 3)‖for v in vertices(net) if degree(net, v) % 2 == 0 -> g(net - {v}, at)‖for v in vertices(net) -> g(net - neighbors(net, v) - {v, 200}, at)‖for to in neighbors(net, at) -> g(cut(net, (to, at)), to)‖for to in neighbors(net, at) -> g(net - {at}, to)‖for v in vertices(net) if v != at -> g(component(net - {v}, at), at)‖for e in edges(net) if e[1] < 6 -> sum(g(part - {7}, 0) for part in components(cut(net, e)))‖for e in bridges(net) -> g(cut(net, e), at)‖for v in vertices(net) -> g(cut(net, (v, v + 1)), at)›
          ‹‖‖move for v in vertices(net) if v > 6 -> g(net - {v}, at)›
        }";
    let graphs = "[grundy(g(net, 0)) for net in [grid_graph(2, 4), cycle_graph(9), grid_graph(2, 4) - {3}, graph([(0, 1), (1, ‹2‖1‖0›), (2, 5), (0, ‹7‖100‖130›)])]];
        strategy g(grid_graph(3, 3), 0) + g(path_graph(6), 1)";
    agrees(50, &["subgraph_masks"], template, graphs);
}

#[test]
fn a_function_that_recurses_last_is_a_loop() {
    let template = "
        fn items(k, step) -> [int] = if k <= 0 then ‹[]‖[1]› else ‹[k] + items(k - step, step)‖if k % 3 == 0 then items(k - 1, step) else [k, 1] + items(k / 2, step)‖items(k - step, step) + [k]‖[x + 1 for x in items(k - 2, step)]›
        fn total(k) = if k < 2 then k else ‹1 + total(k - 1)‖total(k / 2) + k % 2‖total(k - 2)‖total(k - 1) + total(k / 3) % 2‖9 / (k - 140) % 2 + total(k - 1)›
        fn near(k, left) -> {int} = if left == 0 then {} else {k} | near(k + 2, left - 1)
        game g(n, xs: [nat]) {
          move for k in ‹items(n, 40)‖items(n % 9, 2) + [x + 1 for x in xs]‖flatten([items(x, 1) for x in xs])‖near(1, n % 4)› -> g(n - k, xs)
          move if any(k == 3 for k in items(n % 7, 1)) -> g(n - 1 - total(n) % 5, reverse(xs))
        }";
    agrees(40, &["recursion_as_loops"], template, "[grundy(g(n, [2, 5])) for n in ‹0..135‖135..0 by -1‖0..270›]");
}

#[test]
fn a_recursion_that_skips_items_keeps_its_memo() {
    let source = "
        fn powers(k) -> [int] = if k == 0 then [] else if popcount(k) == 1 then [k] + powers(k - 1) else powers(k - 1)
        game g(n) { move for k in powers(n) -> g(n - k) }";
    // Without the memo this is 2 × 10¹⁰ rounds. No power of two is a multiple of 3, so the value is the remainder.
    holds(&mut session(source, &[]), "check grundy(g(200000)) == 200000 % 3");
}

#[test]
fn rewriting_brings_no_overflow_of_its_own() {
    let template = "
        const MOST = 9223372036854775807
        fn far(k) = if k == 0 then -9e18 else ‹5e18 + far(k - 1)‖far(k - 1) + 5e18›
        game g(n) {
          move for k in 1..n ‹-> g(n - min(k, MOST))‖-> g(max(n - k, -MOST))‖if k - 1 <= MOST or n > 5 -> g(n - k)‖if k - MOST <= n - 2 * k -> g(n - k)›
          move if far(n % 3) != 0 -> g(n - 1)
        }";
    agrees(12, &[], template, "[grundy(g(n)) for n in 0..40]");
}

#[test]
fn a_hub_of_unlike_cycles_has_a_canonical_form() {
    let source = "
        fn cycle(start, length) = [(start + i, start + (i + 1) % length) for i in 0..<length]
        fn hub(lengths: [int]) = let n = sum(lengths);
          graph(flatten([cycle(sum(lengths[..<j]), length) for (j, length) in enumerate(lengths)]) + [(n, i) for i in 0..<n])";
    let mut session = session(source, &[]);
    holds(&mut session, "check canonical(hub([3, 4] * 8)) == canonical(hub([4] * 8 + [3] * 8))");
    holds(&mut session, "check canonical(hub([3, 4] * 8)) != canonical(hub([4] * 5 + [3] * 12))");
}

#[test]
fn a_recursion_with_no_end_is_still_a_limit() {
    let source = "fn up(k) -> [int] = [1] + up(k + 1)\ngame g(n) { move for k in up(n) if k > 1 -> g(n - k) }";
    let error = session(source, &["native eager"]).run("g(5)").unwrap_err();
    assert!(error.render().contains("nested more than"), "{}", error.render());
}

#[test]
fn a_constant_list_is_indexed() {
    let template = "
        const ROADS = [(i * 7 % 40, (i * i + 3) % 41, ‹i % 3‖300 + i›) for i in 0..<90]
        const NAMES = [\"{i % 13}-{i % 5}\" for i in 0..<70]
        const EXITS = [[(v * k + 1) % 300 for k in 0..<v % 4] for v in 0..<‹300‖300‖290›]
        game g(at) {
          move ‹for (from, to, _) in ROADS if from == at -> g(to)‖for (from, to, toll) in ROADS if at == to and toll > 0 -> g(from)‖for road in ROADS if (road[0], road[2] % 2) == (at, at % 2) -> g(road[1])‖for (from, to, _) in ROADS if 80 / (from + 1) == at -> g(to)‖for (from, to, _) in ROADS if from == to + at -> g(to)‖for name in NAMES if name[..1] == \"{at}-\"[..1] -> g(len(name) * at % 40)›
          move ‹if at % 9 == 0 for to in EXITS[at] -> g(to)‖if at % 9 == 0 -> g(ROADS[at % 90][1])‖if at in [road[2] for road in ROADS] -> zero›
        }";
    agrees(30, &["index"], template, "table g(at) for at in 0..299; strategy g(7)");
}

#[test]
fn short_lists_and_strings_are_rearranged_in_vectors() {
    let template = "
        game g(xs: [nat], left) {
          move for i in 0..<min(len(xs), 5), k in [1, 17]
            -> g(‹sort(put(xs, i, xs[i] - k))‖xs[..<i] + [min(x, k) for x in xs[i..]]‖remove_at(xs, 3 * i % len(xs))‖min(xs[i + 1..], reverse(xs[i + 1..]))‖xs[i..2 * k] + xs[..i - 1]‖list(set(xs) - {xs[i]})‖[index_of(xs, k) + 1] + xs[1..]‖[a + b for (a, b) in zip(xs, xs[i..])]‖[max(xs), last(xs)] + xs[2..]›, left - 1)
        }
        game words(row: str) {
          move for i in 0..<len(row) - 2 if row[i..i + 1] in [\"ab\", \"ca\"] -> ‹words(row[..<i] + row[i + 2..])‖words(row[..<i]) + words(reverse(row[i + 1..]))‖words(min(row[i + 1..], row[..i]))›
        }";
    let questions = "[grundy(g([(x * x + n) % ‹9‖40‖255› for x in 0..<n], 3)) for n in [1, 5, 8, 9, 16, 17, 23, 24]]; [grundy(words((\"abcab\" * 5)[..<n])) for n in [9, 16, 17, 23, 25]]";
    agrees(40, &[], template, questions);
}

#[test]
fn choices_and_sums_of_any_length_keep_their_meaning() {
    let template = "
        game g(n) {
          ‹‖require n != 2›
          move for sizes in ‹partitions(n, 2)‖partitions(n - 1, 3)‖partitions(n - 2, 1)‖partitions(n / 2)‖choose([1, n / 2, n - 3, 1], 2)‖[[x for x in s] for s in choose({n / 3, n - 4, 0}, 2)]›
            if ‹n > 1‖n > 1 and len(set(sizes)) == len(sizes)‖n > 3 and sizes[0] > 0›
            -> ‹sum(g(size) for size in sizes)‖sum(g(size - 1) for size in sizes if size > 1)‖sum(g(size - 2) for size in sizes[..0])‖g(sizes[0]) + star(len(sizes) - 2)›
        }";
    agrees(60, &[], template, "[grundy(g(n)) for n in 3..24]; outcome(misere(g(7)))");
}

#[test]
fn a_move_in_a_helper_is_still_seen_to_shrink() {
    let targets = [
        "cover(free, c, d)",
        "free xor pair(c, d)",
        "{x for x in free if x != c and x != c + d}",
        "trim(free - pair(c, d))",
    ];
    let source = |target: &str| {
        format!(
            "fn pair(c: (int, int), d: (int, int)) = {{c, c + d}}
            fn cover(free: board, c: (int, int), d: (int, int)) = free - pair(c, d)
            game g(free: board) {{
              move for c in free, d in [(0, 1), (1, 0)] if c + d in free -> g({target})
              same as sum(g(canonical(part)) for part in components(free))
            }}"
        )
    };
    for target in targets {
        let mut session = session(&source(target), &["threads 1"]);
        holds(&mut session, "check grundy(g(rect(5, 5))) == grundy(cram(5, 5))");
        assert!(has_answered(&mut session, "g", "pruned search"), "{target}");
    }
}

#[test]
fn a_move_that_may_not_shrink_is_not_taken_to() {
    let targets = [
        "s - {x + 1}",
        "{y for y in s if y != x + 1}",
        "{y for y in s if not y == x or y > 2}",
        "s xor {x, x + 1}",
        "s - {x} | {x / 2}",
        "{y for y in s if y != x + 1}",
        "if x > 3 then s - {x} else s",
        "s - {y for y in s if y < x}",
    ];
    for target in targets {
        let report = json(
            &mut session(&format!("game g(s: {{nat}}) {{ move for x in s if x < 6 -> g({target}) }}"), &[]),
            "explain g({1, 4})",
        );
        assert!(report["methods"][0]["refused"].to_string().contains("not every move is seen"), "{target}");
    }
}
