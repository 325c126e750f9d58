//! Beside the fastest public solvers for single games, which must be on the `PATH`:
//! `RUSTFLAGS="-C target-cpu=native" cargo install igsolve ogsolve`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{self, Measurement};
use crate::{Outcome, agree, grundy};

fn is_installed(peer: &str) -> bool {
    let found = Command::new(peer).arg("--version").output().is_ok();
    if !found {
        println!("Not run: {peer} is not installed.");
    }
    found
}

/// The first word after `lead` in a peer's output.
fn after<'a>(output: &'a str, lead: &str) -> &'a str {
    output.split(lead).nth(1).and_then(|rest| rest.split_whitespace().next()).unwrap_or("nothing")
}

/// The fastest of the `methods` on the values of an octal game up to `last`.
fn ogsolve(code: &str, last: u64, methods: &[&'static str]) -> Outcome<(&'static str, Measurement)> {
    let mut runs = Vec::new();
    for &method in methods {
        runs.push((
            method,
            measure::best(Command::new("ogsolve").args([code, "-n", &last.to_string(), "-m", method]), 3)?,
        ));
    }
    Ok(runs.into_iter().min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)).ok_or("no method")?)
}

pub fn octal() -> Outcome {
    const SPARSE: &[&str] = &["rc", "rcs", "rc2", "rc2s"];
    // The periods and their starts are the published ones.
    let proofs = [
        ("0.127", 4, 46_578),
        ("0.16", 149_459, 105_351),
        ("0.56", 144, 326_640),
        ("0.376", 4, 2_268_248),
        ("0.354", 1_180, 10_061_916),
    ];
    let mut rows = Vec::new();
    for (code, last, methods) in [("0.6", 1_000_000, &["rc", "rc2"][..]), ("0.007", 100_000, &["naive", "rc"])] {
        let ours = measure::best(&mut grundy([format!("grundy(octal(\"{code}\", {last}))").as_str()]), 3)?;
        rows.push((format!("{code} to {last}"), code, last, methods, ours));
    }
    for (code, period, start) in proofs {
        let ours = measure::best(
            &mut grundy([format!("period octal(\"{code}\", n) for n in 0..1e9").as_str(), "--format", "json"]),
            3,
        )?;
        let found: serde_json::Value = serde_json::from_str(&ours.output)?;
        agree(
            code,
            &format!("{} {} {}", found["period"], found["preperiod"], found["proved"]),
            &format!("{period} {start} true"),
        )?;
        println!("{code}: period {period} from {start} is proved in {:.2} s", ours.seconds);
        let last = found["up_to"].as_u64().ok_or("no length of the proof")?;
        let output = measure::best(&mut grundy([format!("grundy(octal(\"{code}\", {last}))").as_str()]), 1)?.output;
        rows.extend((last < 10_000_000).then(|| {
            (
                format!("{code}, the proof ({last})"),
                code,
                last,
                if last < 1_000_000 { SPARSE } else { &SPARSE[..1] },
                Measurement { output, ..ours },
            )
        }));
    }
    if is_installed("ogsolve") {
        println!("\n| Task | ogsolve's best | ogsolve s | grundy s | Time |\n|---|---|--:|--:|--:|");
        for (task, code, last, methods, ours) in rows {
            let (method, theirs) = ogsolve(code, last, methods)?;
            agree(&task, &ours.output, after(&theirs.output, &format!("nimber of {last}:")))?;
            println!(
                "| {task} | {method} | {:.2} | {:.2} | {:.2}× |",
                theirs.seconds,
                ours.seconds,
                ours.seconds / theirs.seconds
            );
        }
    }
    Ok(())
}

/// Our best run of a `script` on so many `threads`.
fn scripted(script: &str, threads: usize) -> Outcome<Measurement> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("script");
    std::fs::write(&path, script)?;
    Ok(measure::best_reading(
        &mut grundy(["--threads", &threads.to_string(), "-f", "benches/workloads.game"]),
        Some(&path),
        3,
    )?)
}

pub fn boards() -> Outcome {
    if !is_installed("igsolve") {
        return Ok(());
    }
    println!(
        "| Board | igsolve s | 1 thread s | Time | 2 threads s | Time | Gain | igsolve MB | grundy MB |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    // Boards of Cram on which igsolve takes from half a second to fifteen.
    let cram = [("5", "7"), ("5", "8"), ("4", "11"), ("3", "13"), ("3", "14"), ("3", "15"), ("3", "17")];
    for (game, (rows, columns)) in [("chomp", ("12", "12"))].into_iter().chain(cram.map(|size| ("cram", size))) {
        let method: &[&str] = if game == "chomp" { &["-m", "def"] } else { &["-m", "br-asp-set", "--tt", "hash-map"] };
        let theirs = measure::best(Command::new("igsolve").args(method).args([game, "-r", rows, "-c", columns]), 3)?;
        print!("| {game} {rows}×{columns} | {:.2} |", theirs.seconds);
        let question = format!("grundy({game}({rows}, {columns}))");
        let [one, two] = [scripted(&question, 1)?, scripted(&question, 2)?];
        for ours in [&one, &two] {
            agree(game, &ours.output, after(&theirs.output, "initial position:"))?;
            print!(" {:.2} | {:.2}× |", ours.seconds, ours.seconds / theirs.seconds);
        }
        println!(
            " {:.2}× | {:.0} | {:.0} |",
            one.seconds / two.seconds,
            theirs.megabytes,
            one.megabytes.max(two.megabytes)
        );
    }
    Ok(())
}

/// The solver's own choice beside each search, at sizes that the worse one can finish.
pub fn pruning() -> Outcome {
    println!("| Game | Full s | Pruned s | Its own choice s | Beside the better |\n|---|--:|--:|--:|--:|");
    let positions =
        ["chomp(10, 10)", "cram(5, 6)", "cram(3, 11)", "node_kayles(grid_graph(3, 16))", "dominoes(rect(4, 6))"];
    for position in positions {
        let run = |choice: &str| scripted(&format!("set pruning {choice}\ngrundy({position})"), 1);
        let [full, pruned, own] = [run("never")?, run("always")?, run("auto")?];
        agree(position, &pruned.output, &full.output).and(agree(position, &own.output, &full.output))?;
        let ratio = own.seconds / full.seconds.min(pruned.seconds);
        println!("| `{position}` | {:.2} | {:.2} | {:.2} | {ratio:.2}× |", full.seconds, pruned.seconds, own.seconds);
    }
    Ok(())
}

/// The crate `cgt` is under the AGPL, so it is no dependency. A program that prints its values is built apart.
fn cgt_program() -> Outcome<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cgt");
    std::fs::create_dir_all(folder.join("src"))?;
    std::fs::write(folder.join("src/main.rs"), include_str!("cgt_peer.rs.txt"))?;
    let manifest = "package = { name = 'peer', edition = '2024' }\n\
        dependencies.cgt = '0.11'\nprofile.release.lto = true\n[workspace]";
    std::fs::write(folder.join("Cargo.toml"), manifest)?;
    let mut build = Command::new(env!("CARGO"));
    measure::best(build.args(["build", "--quiet", "--release", "--target-dir", "target"]).current_dir(&folder), 1)?;
    Ok(folder.join("target/release/peer"))
}

pub fn partizan() -> Outcome {
    let peer = cgt_program()?;
    println!("| Position | cgt s | grundy s | Time | cgt MB | grundy MB |\n|---|--:|--:|--:|--:|--:|");
    let cases: [(&str, &[&str]); 5] = [
        ("domineering(3, 9)", &["domineering", "3", "9"]),
        ("domineering(5, 5)", &["domineering", "5", "5"]),
        ("snort(path_graph(16))", &["snort", "16"]),
        ("toads_and_frogs(\"TTTT.....FFFF\")", &["toads", "TTTT.....FFFF"]),
        ("amazons(\"L...|....|...R\")", &["amazons", "x...|....|...o"]),
    ];
    for (position, arguments) in cases {
        let theirs = measure::best(Command::new(&peer).args(arguments), 3)?;
        let ours = scripted(&format!("print value({position})"), 1)?;
        let question = format!("value\"{}\" == value\"{}\"", ours.output, theirs.output);
        agree(position, &scripted(&question, 1)?.output, "true")?;
        let (times, memory) = ([theirs.seconds, ours.seconds], [theirs.megabytes, ours.megabytes]);
        print!("| `{position}` | {:.2} | {:.2} | {:.2}× |", times[0], times[1], times[1] / times[0]);
        println!(" {:.0} | {:.0} |", memory[0], memory[1]);
    }
    let question = "print value(domineering(5, 6))";
    for threads in [1, 2] {
        let run = scripted(question, threads)?;
        agree(question, &run.output, "-3/2")?;
        println!("Domineering 5×6 with --threads {threads}: {:.2} s, {:.0} MB", run.seconds, run.megabytes);
    }
    Ok(())
}
