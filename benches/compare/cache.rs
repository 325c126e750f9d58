//! What it costs to keep work in the cache, and to take it up again.

use std::time::Instant;

use crate::measure::{self, Measurement};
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

fn run(flags: &[&str], question: &str) -> Outcome<Measurement> {
    // `eval` would also look for the winner by itself.
    let is_position = !question.starts_with("wins") && !question.starts_with("quotient");
    let question = if is_position { format!("table {question} for _ in 0..0") } else { question.to_owned() };
    let arguments = ["--threads", "1"].into_iter().chain(flags.iter().copied()).chain(FILES).chain([question.as_str()]);
    Ok(measure::best(&mut grundy(arguments), 1)?)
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
        let [mut without, mut keeping, mut resuming] = [f64::MAX; 3];
        let mut bytes = 0;
        let expected = run(&[], second)?.output;
        let started = Instant::now();
        for _ in (0..RUNS).take_while(|_| started.elapsed().as_secs() < 20) {
            let folder = tempfile::tempdir()?;
            let flags = ["--cache", &*folder.path().to_string_lossy()].map(String::from);
            let flags = flags.each_ref().map(String::as_str);
            let (plain, kept) = (run(&[], first)?, run(&flags, first)?);
            agree(first, &kept.output, &plain.output)?;
            bytes = folder_bytes(folder.path())?;
            let resumed = run(&flags, second)?;
            agree(second, &resumed.output, &expected)?;
            without = without.min(plain.seconds);
            keeping = keeping.min(kept.seconds);
            resuming = resuming.min(resumed.seconds);
        }
        print!("| {method} | `{first}` | {without:.2} | {:+.0}% |", 100.0 * (keeping / without - 1.0));
        println!(" {:.1}% | {:.1} |", 100.0 * resuming / without, bytes as f64 / f64::from(1 << 20));
    }
    Ok(())
}
