//! The workloads, written as rules and as hand-made Rust.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{self, Measurement};
use crate::{Outcome, agree, grundy};

/// Each with its size, and a size that is about a tenth of the work.
const WORKLOADS: [(&str, u64, u64); 9] = [
    ("squares", 1_000_000, 215_000),
    ("coprime", 8_000, 2_650),
    ("unequal", 100_000, 31_600),
    ("wythoff", 1_000, 464),
    ("knight", 10_000, 3_160),
    ("doubling", 1_500, 696),
    ("bar", 11, 9),
    ("dominoes", 7, 6),
    ("ring", 5_000_000, 500_000),
];

/// The games of `field.game` that ask for winners. The others ask for values.
const FIELD_WINNERS: [&str; 5] = ["root", "walk", "tiles", "sos", "maharaja"];

/// A workload's name and size.
type Workload = (String, u64);

/// Our time on one workload, in units of the baseline's.
pub struct Ratio {
    workload: String,
    time: f64,
}

/// Builds the program with this `name` in `benches/baseline`.
fn build_baseline(name: &str) -> Outcome<PathBuf> {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition", "2021", "-O", "-C", "target-cpu=native", &format!("benches/baseline/{name}.rs"), "-o"])
        .arg(&program);
    if rustc.current_dir(env!("CARGO_MANIFEST_DIR")).status()?.success() {
        Ok(program)
    } else {
        Err("the baseline does not build".into())
    }
}

/// The baseline's run and ours, whose answers agree.
fn both(baseline: &Path, flags: &[&str], name: &str, size: u64) -> Outcome<[Measurement; 2]> {
    let theirs = measure::best(Command::new(baseline).args([name, &size.to_string()]), 3)?;
    let ours = measure::best(grundy(["--threads", "1", "eval", &format!("run_{name}({size})")]).args(flags), 3)?;
    agree(name, &ours.output, &theirs.output).map(|()| [theirs, ours])
}

fn the_nine(flags: &[&str]) -> Outcome<Vec<Ratio>> {
    ratios(&build_baseline("baseline")?, WORKLOADS.map(|(name, size, _)| (name.to_owned(), size)), flags)
}

/// The games of `benches/NAME.game` that are `wanted`, beside the baseline of that `name`, which lists their sizes.
fn listed(name: &str, wanted: impl Fn(&str) -> bool) -> Outcome<Vec<Ratio>> {
    let baseline = build_baseline(name)?;
    let mut workloads = Vec::new();
    for line in measure::best(&mut Command::new(&baseline), 1)?.output.lines() {
        let (name, size) = line.split_once(' ').ok_or("a workload has no size")?;
        if wanted(name) {
            workloads.push((name.to_owned(), size.parse()?));
        }
    }
    ratios(&baseline, workloads, &["-f", &format!("benches/{name}.game")])
}

/// Prints the table of some `workloads` beside the `baseline` program.
fn ratios(baseline: &Path, workloads: impl IntoIterator<Item = Workload>, flags: &[&str]) -> Outcome<Vec<Ratio>> {
    println!("| Workload | Baseline s | grundy s | Time | Baseline MB | grundy MB |\n|---|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for (name, size) in workloads {
        let [theirs, ours] = both(baseline, flags, &name, size)?;
        let time = ours.seconds / theirs.seconds;
        println!(
            "| {name} {size} | {:.2} | {:.2} | {time:.2}× | {:.0} | {:.0} |",
            theirs.seconds, ours.seconds, theirs.megabytes, ours.megabytes
        );
        ratios.push(Ratio { workload: name, time });
    }
    summarise(&ratios);
    Ok(ratios)
}

/// Prints the geometric mean of the `ratios`, and the worst of them.
pub fn summarise(ratios: &[Ratio]) {
    let Some(worst) = ratios.iter().max_by(|a, b| a.time.total_cmp(&b.time)) else { return };
    let count = ratios.len();
    let mean = (ratios.iter().map(|ratio| ratio.time.ln()).sum::<f64>() / count as f64).exp();
    println!("\nOver {count} workloads: geometric mean {mean:.2}×, worst {:.2}× ({})", worst.time, worst.workload);
}

pub fn as_written() -> Outcome<Vec<Ratio>> {
    the_nine(&["-f", "benches/workloads.game"])
}

pub fn interpreted() -> Outcome {
    the_nine(&["-f", "benches/workloads.game", "--no-native"]).map(drop)
}

pub fn respelled() -> Outcome {
    the_nine(&["-f", "benches/respelled.game"]).map(drop)
}

pub fn field() -> Outcome<Vec<Ratio>> {
    listed("field", |name| !FIELD_WINNERS.contains(&name))
}

pub fn winners() -> Outcome<Vec<Ratio>> {
    listed("field", |name| FIELD_WINNERS.contains(&name))
}

pub fn first_trial() -> Outcome<Vec<Ratio>> {
    listed("first_trial", |_| true)
}

pub fn second_trial() -> Outcome<Vec<Ratio>> {
    listed("second_trial", |_| true)
}

pub fn growth() -> Outcome {
    let baseline = build_baseline("baseline")?;
    println!("| Workload | Baseline time | grundy time | Baseline MB more | grundy MB more |\n|---|--:|--:|--:|--:|");
    for (name, large, small) in WORKLOADS {
        let [before, after] = [small, large].map(|size| both(&baseline, &["-f", "benches/workloads.game"], name, size));
        let (before, after) = (before?, after?);
        let [time, memory] = [
            [0, 1].map(|who| after[who].seconds / before[who].seconds),
            [0, 1].map(|who| after[who].megabytes - before[who].megabytes),
        ];
        println!(
            "| {name} {small} → {large} | {:.1}× | {:.1}× | {:.0} | {:.0} |",
            time[0], time[1], memory[0], memory[1]
        );
    }
    Ok(())
}
