//! `show`, and the pictures in `line`, `graph` and `plot`.

use proptest::prelude::*;

use crate::brute;
use crate::support::{Folder, grundy, json, script, seeded, session};

#[test]
fn each_kind_of_clause_is_drawn_as_text() {
    let games = r##"game pieces(n) { show {(0, 0): "X", (1, n): "ab", (1, 0): "#", (2, 0): "."} }
        game bare(free: board, n) { move -> zero }"##;
    let shown = |position: &str| session(games, &[]).run(&format!("show {position}")).unwrap().to_string();
    assert_eq!(shown("pieces(1)"), "   0  1\n0  X  .\n1  # ab\n2  .  .\n");
    assert_eq!(shown("bare({(1, 1)}, 3)"), "  0 1\n0 . .\n1 . #\n");
    assert_eq!(shown("misere(nim(2, 1e9))"), "heap 1: oo (2)\nheap 2: 1000000000 stones\n");
    assert_eq!(shown("kayles(2) + node_kayles(path_graph(2))"), "part 1: !!\npart 2: 0: 1\n        1: 0\n");
    assert_eq!(shown("bare({(0, 0), (1e18, -1e18)}, 3)"), "{(0, 0), (1000000000000000000, -1000000000000000000)}\n");
    assert_eq!(
        json(&mut session(games, &[]), "show pieces(1)")["parts"][0]["board"][2],
        serde_json::json!([[1, 1], "ab"])
    );
}

#[test]
fn show_is_still_a_legal_name_and_a_missing_clause_is_explained() {
    assert_eq!(
        script("let show = 3\nshow + 1\nshow kayles(1)\nfn losing(n) = n\nplot losing(n) for n in [1]").ok()[..4],
        *"4\n!\n"
    );
    script("game g(n) { move -> g(n - 1) }\nshow g(2)").fails(1, "add `show \"o\" * n`");
}

#[test]
fn a_clause_that_fails_spoils_no_line_and_no_graph() {
    let game = "game g(n) { move -> g(n - 1)  show \"{1 / n}\" }\n";
    assert!(script(&format!("{game}line g(2)\ngraph g(2)")).ok().contains("n2 [label=\"g(0)"));
    script(&format!("{game}show g(0)")).fails(1, "division by zero");
}

#[test]
fn each_part_of_a_line_keeps_its_own_frame() {
    let game = "game eat(b: board) { move if len(b) > 0 -> eat(b - {max(b)}) }\n";
    for sum in ["eat(rect(1, 2)) + eat(rect(2, 1))", "misere(eat(rect(1, 2)) + eat(rect(2, 1)))"] {
        let line = script(&format!("{game}line {sum}")).ok();
        let strip: Vec<&str> = line.lines().skip_while(|line| !line.contains("start")).skip(1).take(3).collect();
        assert!(strip[0].ends_with("1: . .") && strip[1].ends_with("2: .") && strip[2].ends_with("   ."), "{line}");
    }
}

/// The value of an attribute in each element of this `kind`.
fn numbers<const N: usize>(svg: &str, kind: &str, names: [&str; N]) -> Vec<[f64; N]> {
    let number =
        |element: &str, name: &str| element.split(&format!(" {name}=\"")).nth(1)?.split('"').next()?.parse().ok();
    let elements = svg.split('<').filter(|element| element.starts_with(kind));
    elements.map(|element| names.map(|name| number(element, name).unwrap_or(0.0))).collect()
}

/// Each box and each label has a rectangle behind it, and the first rectangle is the ground.
#[track_caller]
fn assert_nothing_is_covered(svg: &str) {
    let all = numbers(svg, "rect", ["x", "y", "width", "height", "rx"]);
    let covering: Vec<_> = all[1..].iter().filter(|[.., height, radius]| *radius > 0.0 || *height == 14.0).collect();
    assert!(covering.len() > 1);
    for (index, a) in covering.iter().enumerate() {
        for b in &covering[..index] {
            let is_apart = |axis: usize| a[axis] + a[axis + 2] <= b[axis] || b[axis] + b[axis + 2] <= a[axis];
            assert!(is_apart(0) || is_apart(1), "{a:?} and {b:?} overlap in {svg}");
        }
    }
}

#[test]
fn a_graph_has_the_games_drawing_and_its_labels_cover_nothing() {
    let svg = grundy(&["graph chomp(2, 3)", "--format", "svg"]).ok();
    assert_nothing_is_covered(&svg);
    assert_eq!((svg.matches("bite at").count(), svg.matches("<circle").count()), (21, 9));
    assert!(grundy(&["graph chomp(2, 2)"]).ok().contains(r#"label="X #\l# .\lchomp_bar([2, 1])"#));
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn no_label_covers_a_box_or_another_label(map in brute::cyclic_maps(7), length in 1..30usize) {
        let lists: Vec<Vec<usize>> = map.iter().map(|options| options.concat()).collect();
        let source = format!("const TO: [[int]] = {lists:?}
            game g(v) {{ move \"{{\"W\" * ({length} * (to + v) % 31)}}\" for to in TO[v] -> g(to) }}");
        let svg = Folder::new().write("g.game", source).run(&["g.game", "graph g(0)", "--format", "svg"]).ok();
        assert_nothing_is_covered(&svg);
    }
}

#[test]
fn a_grid_graph_is_drawn_as_a_grid() {
    let svg = grundy(&["show node_kayles(grid_graph(3, 4))", "--format", "svg"]).ok();
    let vertices: Vec<_> =
        numbers(&svg, "circle", ["cx", "cy", "r"]).into_iter().filter(|circle| circle[2] > 5.0).collect();
    assert_eq!(vertices.len(), 12);
    for (index, [x, y, _]) in vertices.iter().enumerate() {
        assert!(
            (x - vertices[index % 4][0]).abs() < 12.0 && (y - vertices[index / 4 * 4][1]).abs() < 12.0,
            "{vertices:?}"
        );
    }
}

#[test]
fn different_pieces_and_stones_are_drawn_as_such() {
    let svg = grundy(&["show buttons_from({(0, 0)}, 1, 3)", "--format", "svg"]).ok();
    let fills: Vec<&str> = svg.split("<circle").skip(1).map(|rest| &rest.split("fill=").nth(1).unwrap()[..9]).collect();
    assert!(fills[0] != fills[1] && fills[1] == fills[2], "{fills:?}");
    assert_eq!(grundy(&["show wythoff(3, 5)", "--format", "tikz"]).ok().matches(" circle[").count(), 8);
}

#[test]
fn tikz_is_the_latex_of_a_picture() {
    for command in ["show chomp(2, 3)", "graph nim(1, 2)", "plot dim(n) for n in 1..9"] {
        let folder = Folder::new();
        folder.run(&[command, "--output", "a.tikz"]).ok();
        assert!(folder.read("a.tikz").starts_with("\\begin{tikzpicture}"));
        assert_eq!(folder.read("a.tikz"), grundy(&[command, "--format", "latex"]).ok());
    }
    grundy(&["dim(3)", "--format", "tikz"]).fails(2, "is for `show`");
}

#[test]
fn only_a_small_heat_map_has_its_values_in_its_cells() {
    for format in ["text", "svg", "tikz"] {
        let count = |side: usize| {
            grundy(&[&format!("plot 770 - a / {side} for a in 0..{side}, b in 1..{side}"), "--format", format])
                .ok()
                .matches("770")
                .count()
        };
        assert!(count(5) >= 25 && count(60) < 5, "{format}");
    }
}

#[test]
fn losing_positions_plot_as_points_and_print_as_ranges() {
    let question = "losing wythoff(a, b) for a in 0..10, b in 0..10";
    // The origin, and (1, 2), (3, 5), (4, 7) and (6, 10) both ways round.
    assert_eq!(grundy(&[question, "--format", "svg"]).ok().matches("h.01").count(), 9);
    assert_eq!(
        grundy(&["plot", question]).ok().lines().skip(1).map(|line| line.matches('o').count()).sum::<usize>(),
        9
    );
    grundy(&["losing heap(n) for n in 1..5", "--format", "svg"]).fails(1, "no position is lost");
    assert!(grundy(&["losing subtraction(n, 4, 5) for n in 2..19"]).ok().starts_with("n = 2, 3, 9..12, 18, 19\n"));
    assert!(grundy(&["losing heap(a) for a in 0..1, b in 3..9"]).ok().starts_with("(a, b) = (0, 3..9)\n"));
}

#[test]
fn a_bfile_reads_an_array_as_the_oeis_does() {
    let bfile = |table: &str| grundy(&["table", table, "--format", "bfile"]);
    let terms = |text: String| {
        text.lines().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect::<Vec<_>>().join(" ")
    };
    // A003987, the table of nim-sums.
    assert_eq!(terms(bfile("nim(a, b) for a in 0..4, b in 0..4 - a").ok()), "0 1 1 2 0 2 3 3 3 3 4 2 0 2 4");
    let cut = bfile("10 * a + b for a in 1..3, b in 1..9");
    assert!(cut.out == "1 11\n2 12\n3 21\n4 13\n5 22\n6 31\n" && cut.err.contains("3 whole antidiagonals"), "{cut:?}");
    assert_eq!(terms(bfile("10 * a + b for a in 1..3, b in 1..a").ok()), "11 21 22 31 32 33");
    assert_eq!(bfile("a for a in 0..599, b in 0..599 - a").ok().lines().last(), Some("180299 599"));
    bfile("a for a in 0..3, b in a..3").fails(2, "no antidiagonals");
}
