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

/// The games of `field.game` that ask for values, and those that ask for winners, each with its size.
const FIELD_VALUES: [(&str, u64); 8] = [
    ("rows", 170),
    ("coupled", 15_000),
    ("thirds", 2_200),
    ("all_but", 25_000),
    ("amazons", 5),
    ("arcs", 8),
    ("strike", 30),
    ("heaps", 25),
];
const FIELD_WINNERS: [(&str, u64); 5] =
    [("root", 1_200_000), ("walk", 8), ("tiles", 6), ("sos", 15), ("maharaja", 7_000)];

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

fn ratios(flags: &[&str]) -> Outcome {
    ratios_beside("baseline", &WORKLOADS.map(|(name, size, _)| (name, size)), flags)
}

/// Prints the ratios of some `workloads` to the `baseline` program.
fn ratios_beside(baseline: &str, workloads: &[(&str, u64)], flags: &[&str]) -> Outcome {
    let (baseline, mut product) = (build_baseline(baseline)?, 1.0);
    println!(
        "| Workload | Baseline s | grundy s | Time | Baseline MB | grundy MB | Memory |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    for &(name, size) in workloads {
        let [theirs, ours] = both(&baseline, flags, name, size)?;
        let (time, memory) = (ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes);
        product *= time;
        println!(
            "| {name} {size} | {:.2} | {:.2} | {time:.2}× | {:.0} | {:.0} | {memory:.1}× |",
            theirs.seconds, ours.seconds, theirs.megabytes, ours.megabytes
        );
    }
    println!("\nGeometric mean of the times: {:.2}×", product.powf(1.0 / workloads.len() as f64));
    Ok(())
}

pub fn as_written() -> Outcome {
    ratios(&["-f", "benches/workloads.game"])
}

pub fn interpreted() -> Outcome {
    ratios(&["-f", "benches/workloads.game", "--no-native"])
}

pub fn respelled() -> Outcome {
    ratios(&["-f", "benches/respelled.game"])
}

pub fn field() -> Outcome {
    ratios_beside("field", &FIELD_VALUES, &["-f", "benches/field.game"])
}

pub fn winners() -> Outcome {
    ratios_beside("field", &FIELD_WINNERS, &["-f", "benches/field.game"])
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
