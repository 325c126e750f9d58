//! Formats, files and pictures. A user's text must stay text in each.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use proptest::prelude::*;

use crate::brute;
use crate::support::{Folder, grundy, root, seeded};

const HOSTILE: &str = r#"game g(n) { move "{LABEL}" -> g(n - 1) }
const LABEL = "=1+1, \"<b>&amp;|_$\\end{{x}}\u{1b}[2J\n%""#;

fn hostile(args: &[&str]) -> String {
    let out = Folder::new().write("g.game", HOSTILE).run(&[&["g.game"], args].concat()).ok();
    assert!(!out.contains('\x1b'), "{out}");
    out
}

#[test]
fn labels_are_escaped_for_each_format() {
    assert!(hostile(&["moves g(1)"]).contains(r#"\end{x}\u{1b}[2J\n%"#));
    assert!(hostile(&["moves g(1)", "--format", "json"]).contains(r#"\u001b[2J\n%""#));
    assert!(hostile(&["moves g(1)", "--format", "csv"]).contains("1,\"'=1+1, \"\"<b>"));
    assert!(hostile(&["moves g(1)", "--format", "markdown"]).contains(r#"\<b\>\&amp;\|\_\$\\end"#));
    assert!(hostile(&["moves g(1)", "--format", "latex"]).contains(r"$<$b$>$\&amp;$|$\_\$\textbackslash{}end\{x\}"));
    assert!(hostile(&["graph g(1)"]).contains(r#"[label="=1+1, \"<b>&amp;amp;|_$\\end"#));
    assert!(hostile(&["graph g(1)", "--format", "svg"]).contains("&lt;b&gt;&amp;amp;"));
    assert!(hostile(&["plot len(s) for s in [LABEL]", "--format", "svg"]).contains("&lt;b&gt;"));
}

#[test]
fn tables_take_the_shape_of_each_format() {
    let table = |format| grundy(&["table", "heap(a) + heap(b) for a in 0..1, b in a..1", "--format", format]).ok();
    assert_eq!(table("csv"), "a,b,value\n0,0,0\n0,1,1\n1,1,0\n");
    assert_eq!(table("markdown").replace(' ', ""), "|a\\\\b|0|1|\n|-----:|----:|----:|\n|0|**0**|1|\n|1||**0**|\n");
    assert_eq!(grundy(&["table -n for n in 1..2", "--format", "csv"]).ok(), "n,value\n1,-1\n2,-2\n");
    assert_eq!(grundy(&["table dim(n) for n in 1..2", "--format", "bfile"]).ok(), "1 1\n2 2\n");
    assert_eq!(grundy(&["losing coprime(n) for n in 1..5", "--format", "bfile"]).ok(), "1 2\n2 4\n");
    grundy(&["table traffic(t) for t in Town", "--format", "bfile"]).fails(2, "holds integers");
    assert!(grundy(&["table n for n in 0..999"]).ok().lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn the_extension_picks_the_format_and_a_failure_keeps_the_old_file() {
    let folder = Folder::new();
    assert_eq!(folder.run(&["table dim(n) for n in 1..2", "--output", "t.csv"]).ok(), "");
    folder.run(&["table 1 / n for n in 1..0 by -1", "--output", "t.csv"]).fails(1, "division by zero");
    assert_eq!(folder.read("t.csv"), "n,value\n1,1\n2,2\n");
    folder.run(&["dim(3)", "--output", "nowhere/t.csv"]).fails(1, "its folder does not exist");
    if cfg!(target_os = "linux") {
        folder.run(&["dim(3)", "--output", "/dev/full"]).fails(1, "no space left");
    }
}

#[test]
fn an_endless_table_streams_and_a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut child = folder
        .command(&["table n % 3 for n in 0..1e18", "--format", "bfile"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().nth(4).unwrap().unwrap(), "4 1");
    let mut said = String::new();
    child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert_eq!((child.wait().unwrap().code(), said.as_str()), (Some(0), ""));
}

#[test]
fn many_points_stay_a_small_file() {
    for plot in ["plot n * n % 9973 for n in 1..300_000", "plot a * b % 101 for a in 1..600, b in 1..600"] {
        assert!(grundy(&[plot, "--format", "svg"]).ok().len() < 4 << 20);
    }
    grundy(&["plot n for n in 1..0"]).fails(1, "nothing to plot");
}

#[test]
fn a_large_graph_is_refused_with_a_depth_that_fits() {
    grundy(&["graph chomp(6, 6)", "--format", "svg"]).fails(3, "--depth 1");
    assert!(
        grundy(&["graph chomp(6, 6)", "--format", "svg", "--depth", "1"])
            .ok()
            .contains("chomp_bar([6, 6, 6, 6, 6, 5])")
    );
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn any_graph_is_drawn_with_all_its_positions(map in brute::cyclic_maps(9)) {
        let svg = Folder::new().write("g.game", brute::direct_source(&map)).run(&["g.game", "graph g(0)", "--format", "svg"]).ok();
        prop_assert_eq!(svg.matches("g(").count(), brute::explore(0, |&v| map[v].concat()).len());
        prop_assert!(!svg.contains("NaN"));
    }
}

#[test]
fn the_readmes_pictures_are_what_its_commands_make() {
    let (readme, folder) = (std::fs::read_to_string(root().join("README.md")).unwrap(), Folder::new());
    let commands: Vec<_> =
        readme.lines().filter_map(|line| line.strip_prefix("grundy ")?.split_once(" --output ")).collect();
    assert_eq!(commands.len(), 2);
    for (command, file) in commands {
        folder.run(&[&command.replace('\'', ""), "--output", "picture.svg"]).ok();
        assert!(
            folder.read("picture.svg") == std::fs::read_to_string(root().join("docs/images").join(file)).unwrap(),
            "{file} is out of date"
        );
    }
}

#[test]
fn completions_know_the_commands_and_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = grundy(&["completions", shell]).ok();
        assert!(script.contains("strategy") && script.contains("max-memory"), "{shell}");
    }
}

#[test]
fn a_graph_of_many_paths_is_laid_out() {
    let svg = grundy(&["--timeout", "60", "graph bachet(99, 4)", "--format", "svg"]).ok();
    assert_eq!(svg.matches("bachet(").count(), 100);
}

#[test]
fn a_long_label_is_cut_to_what_graphviz_accepts() {
    let folder = Folder::new();
    folder.write("g.game", "game g(n, s: str) { move \"{s}\" -> g(n - 1, s) }");
    let dot = folder.run(&["g.game", "graph g(1, \"é&\" * 20_000)"]).ok();
    assert!(dot.contains("é&amp;é") && dot.lines().all(|line| line.len() < 16_384));
}

#[test]
fn a_heat_map_of_blocks_shows_every_losing_position() {
    let folder = Folder::new();
    // The only lost cell is one that no sample of its block would hit.
    folder
        .write("g.game", "fn g(a, b) = star(if a == LOST[0] and b == LOST[1] then 0 else 1)\nconst LOST = (301, 302)");
    let subjects = [
        "g(a, b)",
        "grundy(g(a, b))",
        "loses(g(a, b))",
        "wins(g(a, b))",
        "outcome(g(a, b)) != Lose",
        "if grundy(g(a, b)) > 0 then 7 else 8",
        "grundy(g(a, b)) * (100 + a % 9)",
    ];
    for subject in subjects {
        for format in ["text", "svg"] {
            let plot = |question: &str| {
                let picture = folder.run(&["g.game", &format!("plot {question}"), "--format", format]).ok();
                picture.lines().filter(|line| !line.contains("g(a")).collect::<Vec<_>>().join("\n")
            };
            let steps = "for a in 0..399, b in 0..399";
            let elsewhere = subject.replace("g(a, b)", "g(a + 200, b + 200)");
            assert_ne!(
                plot(&format!("{subject} {steps}")),
                plot(&format!("{elsewhere} {steps}")),
                "{subject} as {format}"
            );
        }
    }
}
