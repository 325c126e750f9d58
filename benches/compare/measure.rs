//! Runs a program, and reports what it printed, how long it took and the most memory it held.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Measurement {
    pub output: String,
    pub seconds: f64,
    /// The time for which it had a core, in the program and in the kernel.
    pub processor_seconds: f64,
    pub megabytes: f64,
}

fn once(command: &mut Command, input: Option<&Path>) -> io::Result<Measurement> {
    let started = Instant::now();
    let input = input.map_or(Ok(Stdio::null()), |path| File::open(path).map(Stdio::from))?;
    let mut child = command.stdin(input).stdout(Stdio::piped()).spawn()?;
    let mut output = String::new();
    child.stdout.take().map_or(Ok(0), |mut stdout| stdout.read_to_string(&mut output))?;
    let ended = child.wait4()?;
    if !ended.status.success() {
        return Err(io::Error::other(format!("{command:?} failed with {}", ended.status)));
    }
    let megabytes = ended.rusage.maxrss as f64 / f64::from(1 << 20);
    let processor_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    let seconds = started.elapsed().as_secs_f64();
    Ok(Measurement { output: output.trim().to_owned(), seconds, processor_seconds, megabytes })
}

pub fn best(command: &mut Command, runs: usize) -> io::Result<Measurement> {
    best_reading(command, None, runs)
}

/// The fastest of up to `runs` runs, each of which reads the file `input`. None starts once ten seconds have gone by.
pub fn best_reading(command: &mut Command, input: Option<&Path>, runs: usize) -> io::Result<Measurement> {
    let started = Instant::now();
    let mut best = once(command, input)?;
    for _ in (1..runs).take_while(|_| started.elapsed().as_secs() < 10) {
        let next = once(command, input)?;
        if next.seconds < best.seconds {
            best = next;
        }
    }
    Ok(best)
}

/// Runs two commands at once on one core, so that a slow spell of a shared machine falls on both alike. Their
/// processor times then tell a difference of one percent, where runs in turn may differ by a third.
pub fn on_one_core(first: &Command, second: &Command) -> io::Result<(Measurement, Measurement)> {
    let pinned = |command: &Command| {
        let mut taskset = Command::new("taskset");
        taskset.args(["--cpu-list", "0"]).arg(command.get_program()).args(command.get_args());
        once(taskset.current_dir(command.get_current_dir().unwrap_or(Path::new("."))), None)
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(|| pinned(second));
        Ok((pinned(first)?, other.join().expect("measuring does not panic")?))
    })
}

/// The median wall time of `runs` runs, in seconds.
pub fn median(command: &mut Command, runs: usize) -> io::Result<f64> {
    (0..runs).map(|_| once(command, None).map(|run| run.seconds)).collect::<io::Result<_>>().map(middle)
}

/// The median of some figures.
pub fn middle(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
