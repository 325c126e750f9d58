//! Times `grundy` beside other programs in one run, checks that the answers agree, and prints the ratios.
//!
//! `cargo bench` runs every section; `cargo bench -- workloads` runs the named ones.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "a benchmark times real programs"
)]

mod cache;
mod measure;
mod misere;
mod peers;
mod workloads;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

type Section<T = ()> = (&'static str, fn() -> Outcome<T>);

/// The sections that set different games beside hand-written Rust. Those that are run share one mean.
const BY_HAND: &[Section<Vec<workloads::Ratio>>] = &[
    ("workloads", workloads::as_written),
    ("field", workloads::field),
    ("winners", workloads::winners),
    ("first_trial", workloads::first_trial),
    ("second_trial", workloads::second_trial),
];

const SECTIONS: &[Section] = &[
    ("startup", startup),
    ("memory", memory),
    ("loading", loading),
    ("interpreter", workloads::interpreted),
    ("respelled", workloads::respelled),
    ("growth", workloads::growth),
    ("octal", peers::octal),
    ("boards", peers::boards),
    ("pruning", peers::pruning),
    ("partizan", peers::partizan),
    ("kayles", kayles),
    ("misere", misere::quotients),
    ("survey", misere::survey),
    ("cache", cache::keeping),
];

fn grundy<'a>(args: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_grundy"));
    command.args(args).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

fn agree(what: &str, ours: &str, theirs: &str) -> Outcome {
    if ours == theirs { Ok(()) } else { Err(format!("{what}: grundy says {ours}, but {theirs} is expected").into()) }
}

fn startup() -> Outcome {
    let seconds = measure::median(&mut grundy(["eval", "dim(16)"]), 101)?;
    println!("grundy eval 'dim(16)': {:.1} ms, the median of 101 runs", 1000.0 * seconds);
    Ok(())
}

fn memory() -> Outcome {
    println!("| By the plain method | Seconds | Peak MB |\n|---|--:|--:|");
    for (position, value) in [("chain(1000000)", "0"), ("chain(10000000)", "0"), ("heap(50000)", "50000")] {
        let question = format!("grundy({position})");
        let run = measure::best(&mut grundy(["--method", "plain", "-f", "benches/chain.game", "eval", &question]), 1)?;
        agree(position, &run.output, value)?;
        println!("| `{position}` | {:.2} | {:.0} |", run.seconds, run.megabytes);
    }
    Ok(())
}

fn loading() -> Outcome {
    const EDGES: u64 = 1_000_000;
    println!("| A million edges | Seconds | Peak MB |\n|---|--:|--:|");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // The name of each file, and its start, the text of an edge between a and b, what parts two edges, and its end.
    let files = [
        ("map.txt", ["", "a b", "\n", "\n"]),
        ("map.csv", ["from;to\r\n", "a;b", "\r\n", "\r\n"]),
        ("map.json", ["[", "[a,b]", ",", "]"]),
        ("source.game", ["const ROADS = [", "(a, b)", ",\n", "]"]),
    ];
    for (name, [start, edge, separator, end]) in files {
        // Written piece by piece, since a child's peak memory starts from that of this process.
        let mut file = BufWriter::new(File::create(folder.join(name))?);
        for from in 0..EDGES {
            let edge = edge.replace('a', &(from / 2).to_string()).replace('b', &(from * 7919 % EDGES).to_string());
            write!(file, "{}{edge}", if from == 0 { start } else { separator })?;
        }
        write!(file, "{end}").and_then(|()| file.flush())?;
    }
    let data = |ty: &str, name: &str| format!("data ROADS: {ty} = \"{name}\"");
    let mut sources =
        ["map.txt", "map.csv", "map.json"].map(|name| (data("[(int, int)]", name), "len(ROADS)")).to_vec();
    sources.extend(["[[int]]", "[(str, str)]"].map(|ty| (data(ty, "map.txt"), "len(ROADS)")));
    sources.push((data("[(int, int)]", "map.txt"), "2 * len(group(ROADS))"));
    sources.push(("use \"source.game\"  const COUNT = len(ROADS)".to_owned(), "COUNT"));
    for (source, question) in sources {
        let path = folder.join("map.game");
        std::fs::write(&path, &source)?;
        let run = measure::best(&mut grundy(["-f", &path.to_string_lossy(), question]), 1)?;
        agree(&source, &run.output, &EDGES.to_string())?;
        println!("| `{source}`, `{question}` | {:.2} | {:.0} |", run.seconds, run.megabytes);
    }
    Ok(())
}

fn kayles() -> Outcome {
    // OEIS A316632.
    let grids = "[grundy(node_kayles(grid_graph(3, n))) for n in 1..16]";
    let run = measure::best(&mut grundy([grids]), 3)?;
    agree(grids, &run.output, "[2, 1, 1, 0, 3, 3, 2, 2, 2, 3, 3, 5, 2, 4, 1, 3]")?;
    println!("Node Kayles on 3×1 to 3×16: {:.2} s", run.seconds);
    Ok(())
}

fn main() -> Outcome {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> =
        BY_HAND.iter().map(|section| section.0).chain(SECTIONS.iter().map(|section| section.0)).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        return Err(format!("no section is called {unknown}: choose from {names:?}").into());
    }
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|word| word == name);
    let mut ratios = Vec::new();
    for (name, run) in BY_HAND.iter().filter(|section| is_wanted(section.0)) {
        println!("\n## {name}\n");
        ratios.extend(run()?);
    }
    workloads::summarise(&ratios);
    for (name, run) in SECTIONS.iter().filter(|section| is_wanted(section.0)) {
        println!("\n## {name}\n");
        run()?;
    }
    Ok(())
}
