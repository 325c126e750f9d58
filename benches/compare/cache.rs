//! What it costs to keep work in the cache, and to take it up again.

use std::process::Command;

use crate::measure;
use crate::{Outcome, agree, grundy};

/// A task for each way of keeping work, and a second question that needs all that work read back and little more.
const TASKS: &[(&str, &str, &str)] = &[
    ("general search", "squares(2_000_000)", "squares(2_000_001)"),
    ("general search, few moves", "figures(10_000_000)", "figures(10_000_001)"),
    ("take-and-break", "octal(\"0.6\", 1_000_000)", "octal(\"0.6\", 1_000_001)"),
    ("windows", "root(30_000_000)", "root(30_000_001)"),
    ("lines", "wythoff(4000, 4000)", "wythoff(3999, 4000)"),
    ("full search", "bar([12] * 12)", "bar([12] * 11 + [11])"),
    ("pruned search", "cram(4, 11)", "cram(4, 11) + star(1)"),
    ("cut-off search", "wins(tiles(rect(6, 7), true))", "wins(tiles(rect(6, 7), true) + star(0))"),
    ("sieve", "wins(maharaja(25_000, 25_000))", "wins(maharaja(24_999, 25_000))"),
    ("canonical forms", "domineering(5, 6)", "domineering(5, 6) + star(1)"),
    ("quotient", "quotient octal(\"0.07\", n) for n in 0..33", "quotient octal(\"0.07\", n) for n in 1..33"),
    ("search of forms", "wins(misere(dawson(70) + dawson(61)))", "wins(misere(dawson(61) + dawson(70)))"),
];

const FILES: [&str; 3] = ["benches/workloads.game", "benches/field.game", "benches/second_trial.game"];
const RUNS: usize = 3;

fn asking(flags: &[&str], question: &str) -> Command {
    // `eval` would also look for the winner by itself.
    let is_position = !question.starts_with("wins") && !question.starts_with("quotient");
    let question = if is_position { format!("table {question} for _ in 0..0") } else { question.to_owned() };
    let arguments = ["--threads", "1"].into_iter().chain(flags.iter().copied()).chain(FILES).chain([question.as_str()]);
    grundy(arguments)
}

fn folder_bytes(folder: &std::path::Path) -> Outcome<u64> {
    let mut bytes = 0;
    for rule in folder.read_dir()? {
        for file in rule?.path().read_dir()? {
            bytes += file?.metadata()?.len();
        }
    }
    Ok(bytes)
}

pub fn keeping() -> Outcome {
    println!("| Method | Task | Seconds | Keeping | Resuming | MB on disk |\n|---|---|--:|--:|--:|--:|");
    for &(method, first, second) in TASKS {
        let (mut keeping, mut resuming, mut bytes) = (Vec::new(), Vec::new(), 0);
        let mut seconds = f64::MAX;
        for _ in 0..RUNS {
            let folder = tempfile::tempdir()?;
            let path = folder.path().to_string_lossy();
            let flags = ["--cache", &path];
            let (plain, kept) = measure::on_one_core(&asking(&[], first), &asking(&flags, first))?;
            agree(first, &kept.output, &plain.output)?;
            keeping.push(kept.processor_seconds / plain.processor_seconds - 1.0);
            bytes = folder_bytes(folder.path())?;

            let resumed = measure::best(&mut asking(&flags, second), 1)?;
            let afresh = measure::best(&mut asking(&[], second), 1)?;
            agree(second, &resumed.output, &afresh.output)?;
            resuming.push(resumed.seconds / afresh.seconds);
            seconds = seconds.min(afresh.seconds);
        }
        print!("| {method} | `{first}` | {seconds:.2} | {:+.0}% |", 100.0 * measure::middle(keeping));
        println!(" {:.1}% | {:.1} |", 100.0 * measure::middle(resuming), bytes as f64 / f64::from(1 << 20));
    }
    Ok(())
}
