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
    Ok(Measurement { output: output.trim().to_owned(), seconds: started.elapsed().as_secs_f64(), megabytes })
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

/// The median wall time of `runs` runs, in seconds.
pub fn median(command: &mut Command, runs: usize) -> io::Result<f64> {
    let mut times: Vec<f64> =
        (0..runs).map(|_| once(command, None).map(|run| run.seconds)).collect::<io::Result<_>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}
