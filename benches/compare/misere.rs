//! Misère quotients: two beside the stated times of MisereSolver, and a survey of octal games.

use serde_json::Value;

use crate::{Outcome, agree, grundy, measure};

const SECONDS_PER_CODE: &str = "0.5";

pub fn quotients() -> Outcome {
    println!("| Quotient | Order | MisereSolver s | grundy s | Time | grundy MB |\n|---|--:|--:|--:|--:|--:|");
    for (code, heap, order, baseline) in [("0.644", 8_000, "172", 7.4), ("0.07", 33, "638", 16.0)] {
        let question = format!("quotient octal(\"{code}\", n) for n in 0..{heap}");
        let run = measure::best(&mut grundy(["--threads", "1", "--format", "json", &question]), 3)?;
        agree(code, &serde_json::from_str::<Value>(&run.output)?["order"].to_string(), order)?;
        print!("| {code} to {heap} | {order} | {baseline} | {:.2} |", run.seconds);
        println!(" 1/{:.0} | {:.0} |", baseline / run.seconds, run.megabytes);
    }
    Ok(())
}

/// Every code from 0.001 to 0.777. One is solved if its quotient is proved to hold for every heap.
pub fn survey() -> Outcome {
    let mut solved: Vec<(u64, String)> = Vec::new();
    for code in (1..0o1000).map(|digits| format!("0.{digits:03o}")) {
        let question = format!("quotient octal(\"{code}\", n) for n in 0..1e9");
        let output = grundy(["--timeout", SECONDS_PER_CODE, "--format", "json", &question]).output()?;
        let found: Value = serde_json::from_slice(&output.stdout)?;
        if found["proved"] == true {
            solved.push((found["order"].as_u64().ok_or("no order")?, code));
        }
    }
    solved.sort();
    println!("{} of 511 codes are solved in {SECONDS_PER_CODE} s each", solved.len());
    println!("The largest quotients: {:?}", &solved[solved.len().saturating_sub(5)..]);
    Ok(())
}
