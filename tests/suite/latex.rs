//! The LaTeX of every command compiles and fits the page. These need pdflatex, so only `.ci/latex` runs them.

use std::process::Command;

use crate::manual::replay_in;
use crate::support::{Folder, root};

const AWKWARD: &str = r##"
const ODD = "\\end{{document}} #$%&_~^ <b>|\"`--[*] Trò chơi ế ą đ Жук 中文 φ→∞ 🎲 \u{1b}[2J\n\t%"
game odd(n) { move "{ODD} {"W" * 300}" -> odd(n - 1)  move "[{n}]" if n > 1 -> odd(n - 2)  show "{ODD}\n{"o" * n}" }
game pieces(n) { move -> pieces(n - 1)  show {(0, 0): "%", (1, n): "中", (2, 2): "\\", (3, 1): "WWWWWWWWWW"} }
game wrong_hint(n) { move -> wrong_hint(n - 1)  worth star(n) }
"##;

const COMMANDS: &[&str] = &[
    "eval dim(16)",
    "eval sum(kayles(n) for n in 1..100)",
    "eval [n * 1e15 for n in -400..400]",
    "eval ODD * 20",
    "moves odd(3)",
    "moves cram(4, 5)",
    "moves heap(120)",
    "strategy nim(3, 4, 5)",
    "strategy traffic(D)",
    "line chomp(4, 7)",
    "line odd(4) + pieces(2)",
    "line node_kayles(grid_graph(3, 4))",
    "line bachet(400, 3)",
    "explain dim(12)",
    "explain nim(1e18, 12345, 7)",
    "explain traffic(C)",
    "explain odd(2)",
    "explain cram(3, 4) + northcott(NORTHCOTT_START)",
    "table kayles(n) for n in 1..100",
    "table -n * n for n in 0..1000",
    "table wythoff(a, b) for a in 0..50, b in 0..50",
    "table a * b * 1e15 for a in -9..9, b in 0..9",
    "table ODD * n for n in 1..3, s in [ODD]",
    "table traffic(t) for t in Town",
    "table 1 for a in [1e18], b in [1e18], c in [1e18], d in [1e18], e in [ODD], f in 0..40",
    "table n for n in 1..0",
    "print (n, ODD) for n in 1..3",
    "losing wythoff(a, b) for a in 0..200, b in 0..200",
    "period kayles(n) for n in 0..500",
    "period subtraction(n, 2, k) for k in 3..60, n in 0..600",
    "guess wythoff(a, b) for a in 0..20, b in 0..20",
    "guess dawson(n) for n in 0..200",
    "check grundy(heap(n)) == n for n in 0..9",
    "check [ODD] == [ODD * n] for n in 1..2",
    "verify cram(3, 3)",
    "verify wrong_hint(3)",
    "solve buttons(3, 3)",
    "eval domineering(4, 4)",
    "eval value(snort(path_graph(12)))",
    "moves domineering(2, 3) + star(2)",
    "strategy snort(path_graph(5))",
    "explain domineering(2, 4)",
    "explain clobber(2, 2) - toads_and_frogs(\"T.TFF\")",
    "table domineering(rows, cols) for rows in 1..3, cols in 1..7",
    "line left_first(col(grid_graph(2, 3)) + hackenbush_stalk(\"BRG\"))",
    "graph domineering(2, 2)",
    "quotient kayles(n) for n in 0..200",
    "quotient octal(\"0.07\", n) for n in 0..25",
    "explain misere(kayles(10 ** 18) + kayles(24))",
    "explain misere(nim(3, 1, 1))",
    "thermograph domineering(2, 10)",
    "thermograph value\"{1000|-1/1024}\"",
    "show nim(60, 1e18, 0)",
    "show cram(60, 60)",
    "show odd(400) + pieces(3)",
    "show hackenbush(graph([(0, 1), (1, 1), (1, 2), (1, 2)])) + node_kayles(path_graph(200))",
    "show zero",
    "plot kayles(n) for n in 0..100",
    "plot n * n % 9973 * 1e12 for n in 0..30_000",
    "plot a * b % 101 for a in 1..104, b in 1..104",
    "plot a * b % 97 for a in 1..104, b in 1..104",
    "plot a * b % 101 for a in 1..400, b in 1..400",
    "plot wythoff(a, b) for a in 0..9, b in 0..9",
    "plot len(s) for s in [ODD, \"b\"]",
    "plot losing wythoff(a, b) for a in 0..30, b in 0..30",
    "graph chomp(2, 3)",
    "graph bachet(99, 4)",
    "graph odd(3)",
    "graph traffic(A)",
    "games",
    "help",
    "help mex",
    "source cram_on",
    "stats",
];

/// Compiles `name` in the `folder`, and returns how many pages it has.
#[track_caller]
fn pages(folder: &Folder, name: &str) -> usize {
    let mut pdflatex = Command::new("pdflatex");
    pdflatex.args(["-interaction=nonstopmode", "-halt-on-error", name]).current_dir(folder.path(""));
    let ran = pdflatex.output().expect("pdflatex is installed");
    let log = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success() && !log.contains("Overfull"), "{log}");
    let (_, count) = log.rsplit_once(".pdf (").unwrap();
    count.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn every_command_with_a_result_is_among_those_compiled() {
    let has_no_result = ["play", "load", "reload", "let", "set", "quit"];
    let manual = std::fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let table = manual.split("<!-- generated -->").nth(1).unwrap().split("<!-- end -->").next().unwrap();
    for word in table.lines().filter_map(|row| row.strip_prefix("| `")?.split([' ', '`']).next()) {
        assert!(has_no_result.contains(&word) || COMMANDS.iter().any(|command| command.starts_with(word)), "{word}");
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn every_command_compiles_and_fits_the_page() {
    let folder = Folder::new();
    folder.write("awkward.game", AWKWARD);
    let mut body = String::new();
    for (index, command) in COMMANDS.iter().enumerate() {
        let ran = folder.run(&["awkward.game", command, "--output", &format!("{index}.tex")]);
        assert!(ran.status == 0 || ran.err.is_empty(), "{command}: {}", ran.err);
        body += &format!("\\input{{{index}}}\n\n");
    }
    for (size, encoding) in [(10, "OT1"), (11, "OT1"), (12, "T1")] {
        let fonts = if encoding == "T1" { "\\usepackage[T1]{fontenc}\\usepackage{lmodern}" } else { "" };
        let preamble = format!("\\documentclass[{size}pt]{{article}}{fonts}\\usepackage{{tikz}}");
        folder.write("all.tex", format!("{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n"));
        assert!(pages(&folder, "all.tex") > 20);
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn tables_and_prose_need_no_package() {
    let folder = Folder::new();
    let script = "table kayles(n) for n in 0..99\ntable dim(n) for n in 1..5\nexplain nim(3, 4, 5)";
    folder.pipe(&["--output", "body.tex"], script).ok();
    folder.write("plain.tex", "\\documentclass{article}\\begin{document}\\input{body}\\end{document}");
    assert!(pages(&folder, "plain.tex") <= 2);
}

#[test]
#[ignore = "needs pdflatex"]
fn the_manuals_handout_is_one_page() {
    let folder = Folder::new();
    replay_in(&folder, &std::fs::read_to_string(root().join("docs/handouts.md")).unwrap());
    assert_eq!(pages(&folder, "handout.tex"), 1);
}
