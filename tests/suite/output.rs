//! `--output`, and the rows of a table that is stopped: nothing that the user has is ever lost.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, grundy, session};

/// Never ends, so a command that is refused at once has not begun its work.
const ENDLESS: &str = "sum(1 for n in 1..1e18)";
/// Three rows come at once, and the fourth reaches a fixed limit, whatever the speed of the machine.
const STOPPED_TABLE: &str = "table len([0] * n) for n in [1, 2, 3, 1e12, 5]";

#[test]
fn a_stopped_table_gives_its_finished_rows_in_every_format() {
    let rows = |format| grundy(&[STOPPED_TABLE, "--format", format]).fails(3, "limit reached").out;
    let whole = |format| grundy(&["table len([0] * n) for n in [1, 2, 3]", "--format", format]).ok();
    for format in ["text", "csv", "markdown", "latex", "bfile"] {
        assert_eq!(rows(format), whole(format), "{format}");
    }
    let object: Value = serde_json::from_str(&rows("json")).unwrap();
    assert_eq!((&object["columns"], &object["rows"]), (&json!(["n", "value"]), &json!([[1, 1], [2, 2], [3, 3]])));
    assert_eq!(object["error"]["kind"], "limit");
}

#[test]
fn a_stopped_list_of_losing_positions_says_how_far_it_came() {
    let question = "losing bachet(len([0] * n), 2) for n in [1, 3, 4, 6, 1e12]";
    let out = grundy(&[question]).fails(3, "limit reached").out;
    assert_eq!(out, "n = 3, 6\n2 losing positions of the first 4; the others were not reached\n");
}

#[test]
fn a_timeout_keeps_the_rows_too_and_a_period_says_how_far_it_came() {
    let table = format!("table (if n < 3 then n else {}) for n in 0..9", ENDLESS.replace(" n ", " k "));
    let ran = grundy(&["--timeout", "0.3", "--format", "csv", &table]).fails(3, "no answer within");
    assert_eq!(ran.out, "n,value\n0,0\n1,1\n2,2\n");
    grundy(&["period len([0] * (if n < 7 then n else 1e12)) for n in 0..99"]).fails(3, "values up to n = 6 were found");
    grundy(&["--timeout", "0.3", "period octal(\"0.6\", n) for n in 0..1e9"]).fails(3, "no period was proved");
}

#[test]
fn the_library_keeps_the_finished_rows_until_the_next_command() {
    let mut session = session("", &[]);
    session.run(STOPPED_TABLE).unwrap_err();
    assert!(session.finished_rows().unwrap().to_json().contains("[[1,1],[2,2],[3,3]]"));
    session.run("1").unwrap();
    assert!(session.finished_rows().is_none());
}

#[test]
fn finished_rows_go_beside_the_file_and_leave_it_alone() {
    let folder = Folder::new();
    folder.write("t.csv", "yesterday's\n").run(&[STOPPED_TABLE, "--output", "t.csv"]).fails(3, "t.csv.partial");
    assert_eq!(folder.read("t.csv"), "yesterday's\n");
    assert_eq!(folder.read("t.csv.partial"), "n,value\n1,1\n2,2\n3,3\n");
}

#[test]
fn a_loaded_file_is_never_overwritten() {
    let (folder, rules) = (Folder::new(), "use \"lib.game\"\ncheck true\n");
    folder.write("mine.game", rules).write("lib.game", "const X = 1\n");
    for path in ["mine.game", "./mine.game", "lib.game"] {
        folder.run(&["-f", "mine.game", "--output", path, "eval", "1"]).fails(1, "would destroy it");
    }
    folder.run(&["test", "--output", "mine.game"]).fails(1, "would destroy it");
    folder.pipe(&[], "set output mine.game\nload mine.game\neval 1").fails(1, "would destroy it");
    let ran = folder.pipe(&["mine.game"], "set output mine.game\neval 7").fails(1, "would destroy it");
    assert_eq!(ran.out, "7\n", "a refused setting leaves the old one");
    assert_eq!((folder.read("mine.game").as_str(), folder.read("lib.game").as_str()), (rules, "const X = 1\n"));
}

#[cfg(unix)]
#[test]
fn a_link_stands_for_its_file() {
    let folder = Folder::new();
    folder.write("mine.game", "const X = 1");
    std::os::unix::fs::symlink("mine.game", folder.path("link.txt")).unwrap();
    folder.run(&["-f", "mine.game", "--output", "link.txt", "eval", "1"]).fails(1, "would destroy it");
    assert_eq!(folder.read("mine.game"), "const X = 1");

    std::os::unix::fs::symlink("later.txt", folder.path("ahead.txt")).unwrap();
    folder.run(&["--output", "ahead.txt", "eval", "1"]).ok();
    assert!(folder.path("ahead.txt").is_symlink() && folder.read("later.txt") == "1\n");
}

#[cfg(unix)]
#[test]
fn a_stream_is_added_to() {
    let folder = Folder::new();
    folder.write("log", "earlier\n");
    for path in ["/dev/stdout", "/dev/fd/1", "log"] {
        let log = std::fs::OpenOptions::new().append(true).open(folder.path("log")).unwrap();
        assert!(folder.command(&["--output", path, "eval", "1"]).stdout(log).status().unwrap().success());
    }
    assert_eq!(folder.read("log"), "earlier\n1\n1\n1\n");
    assert_eq!(folder.pipe(&["--output", "/dev/stdout"], "1\n2\n3").ok(), "1\n2\n3\n");
}

#[test]
fn coming_back_to_a_file_keeps_its_earlier_results() {
    let folder = Folder::new();
    folder.write("a.txt", "of another run\n");
    folder.pipe(&[], "set output a.txt\n1\nset output b.txt\n2\nset output ./a.txt\n3").ok();
    assert_eq!((folder.read("a.txt").as_str(), folder.read("b.txt").as_str()), ("1\n3\n", "2\n"));
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("g.game", format!("check {ENDLESS} == 0")).write("taken/file", "");
    folder.run(&["--output", "nowhere/o.txt", ENDLESS]).fails(1, "its folder does not exist");
    folder.run(&["--output", "nowhere/o.json", "test", "g.game"]).fails(1, "its folder does not exist");
    folder.run(&["--output", &"x".repeat(300), ENDLESS]).fails(1, "cannot write xxx");
    folder.run(&["--output", "taken", ENDLESS]).fails(1, "cannot write taken");
    folder.run(&["--output", "o.svg", &format!("table {ENDLESS} for k in 1..2")]).fails(2, "svg");
}

#[test]
fn the_report_of_the_tests_goes_to_the_file() {
    let folder = Folder::new();
    folder.write("g.game", "check true\ncheck false").run(&["--output", "res.json", "test"]).fails(1, "1 failed");
    let report: Value = serde_json::from_str(&folder.read("res.json")).unwrap();
    assert_eq!((&report["passed"], &report["failed"]), (&json!(1), &json!(1)));
}

#[test]
fn several_results_leave_a_file_that_its_readers_accept() {
    let (folder, narrow, wide) = (Folder::new(), "table n for n in 1..2", "table a for a in 1..1, b in 1..1");
    folder.pipe(&["--output", "t.md"], format!("{narrow}\n{narrow}")).ok();
    let one = grundy(&[narrow, "--format", "markdown"]).ok();
    assert_eq!(folder.read("t.md"), format!("{one}\n{one}"));

    folder.pipe(&["--output", "t.csv"], format!("{narrow}\n{wide}")).fails(0, "it is in t-2.csv");
    assert_eq!(folder.read("t.csv"), "n,value\n1,1\n2,2\n");
    assert_eq!(folder.read("t-2.csv"), "a,b,value\n1,1,1\n");

    folder.write("p-2.svg", "of another run");
    folder.pipe(&["--output", "p.svg"], "graph heap(1)\ngraph heap(2)").fails(0, "it is in p-3.svg");
    assert_eq!(["p.svg", "p-2.svg", "p-3.svg"].map(|name| folder.read(name).matches("<svg").count()), [1, 0, 1]);
}

#[test]
fn a_b_file_is_named_and_counted_as_the_oeis_wants() {
    let folder = Folder::new();
    folder.run(&["losing coprime(n) for n in 0..4", "--output", "b002186.txt", "--offset", "0"]).ok();
    assert_eq!(folder.read("b002186.txt"), "0 0\n1 2\n2 4\n");
    folder.run(&["eval 1 + 1", "--output", "b000001.txt"]).ok();
    assert_eq!(folder.read("b000001.txt"), "2\n", "what is no sequence stays text");
    let odd = ["table n * n for n in 1..5 by 2", "--format", "bfile"];
    assert_eq!(folder.run(&odd).fails(0, "consecutive").out, "1 1\n3 9\n5 25\n");
    assert_eq!(folder.run(&[&odd[..], &["--offset", "1"]].concat()).ok(), "1 1\n2 9\n3 25\n");
}

#[test]
fn a_tilde_is_the_home_folder() {
    let folder = Folder::new();
    folder.write("home/my rules.game", "const X = 7").write("script", "load ~/my\\ rules.game\nset output ~/o.txt\nX");
    let mut command = folder.command(&[]);
    command.env("HOME", folder.path("home")).env("USERPROFILE", folder.path("home"));
    command.stdin(std::fs::File::open(folder.path("script")).unwrap()).stdout(Stdio::null());
    assert!(command.status().unwrap().success());
    assert_eq!(folder.read("home/o.txt"), "7\n");
}

#[test]
fn a_closed_pipe_hides_no_failure() {
    let folder = Folder::new();
    folder.write("a.game", "check true").write("b.game", "check false");
    for args in [&["test"][..], &["check", "false"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(folder.command(args).stdout(writer).status().unwrap().code(), Some(1), "{args:?}");
    }
}

#[test]
fn every_finished_row_is_written_though_that_takes_longer_than_the_timeout() {
    let (folder, mut compared) = (Folder::new(), 0);
    for file in ["t.csv", "t.md", "t.txt", "t.tex"] {
        let question = "table a * 1000 + b for a in 0..1e9, b in 0..999";
        let ran = folder.run(&["--timeout", "0.3", "--output", file, question]).fails(3, ".partial");
        // The rare stop between two cases names neither.
        let Some((_, place)) = ran.err.split_once("at a = ") else { continue };
        let reached: u64 = place.split(',').next().unwrap().parse().unwrap();
        let written = folder.read(&format!("{file}.partial"));
        assert!(reached == 0 || written.contains(&(reached * 1000 - 1).to_string()), "{file}: {}", ran.err);
        compared += 1;
    }
    assert!(compared > 0);
}
