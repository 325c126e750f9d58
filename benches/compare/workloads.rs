//! The nine workloads, written as rules and as hand-made Rust.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{self, Measurement};
use crate::{Outcome, agree, grundy};

const WORKLOADS: [(&str, u64); 9] = [
    ("squares", 1_000_000),
    ("coprime", 8_000),
    ("unequal", 100_000),
    ("wythoff", 1_000),
    ("knight", 10_000),
    ("doubling", 1_500),
    ("bar", 11),
    ("dominoes", 7),
    ("ring", 5_000_000),
];

fn build_baseline() -> Outcome<PathBuf> {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("baseline");
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition", "2021", "-O", "-C", "target-cpu=native", "benches/baseline/baseline.rs", "-o"])
        .arg(&program);
    if rustc.current_dir(env!("CARGO_MANIFEST_DIR")).status()?.success() {
        Ok(program)
    } else {
        Err("the baseline does not build".into())
    }
}

fn ours(name: &str, size: u64, baseline: &Measurement) -> Outcome<Measurement> {
    let run = measure::best(&mut grundy(["-f", "benches/workloads.game", "eval", &format!("run_{name}({size})")]), 3)?;
    agree(name, &run.output, &baseline.output).map(|()| run)
}

pub fn ratios() -> Outcome {
    let program = build_baseline()?;
    println!(
        "| Workload | Baseline s | grundy s | Time | Baseline MB | grundy MB | Memory |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut product = 1.0;
    for (name, size) in WORKLOADS {
        let theirs = measure::best(Command::new(&program).args([name, &size.to_string()]), 3)?;
        let run = ours(name, size, &theirs)?;
        let (time, memory) = (run.seconds / theirs.seconds, run.megabytes / theirs.megabytes);
        product *= time;
        println!(
            "| {name} {size} | {:.3} | {:.3} | {time:.2}× | {:.0} | {:.0} | {memory:.1}× |",
            theirs.seconds, run.seconds, theirs.megabytes, run.megabytes
        );
    }
    println!("\nGeometric mean of the times: {:.2}×", product.powf(1.0 / WORKLOADS.len() as f64));
    Ok(())
}
