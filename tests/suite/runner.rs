//! `grundy test`.

use crate::support::Folder;

const GAME: &str = "game g(n) { move \"take {k}\" for k in [1, 2] -> g(n - k) }
check grundy(g(4)) == 1
snapshot table g(n)   # the first few
  for n in 0..4
snapshot strategy g(4) + g(2)
slow snapshot eval g(100)
";

/// What version 1 of the format holds for `GAME`. Users have such files, so every later release must read this one.
const VERSION_1: &str = "---
source: \"g.game\"
---
grundy snapshot 1

> table g(n) for n in 0..4
n = 0: 0
n = 1: 1
n = 2: 2
n = 3: 0
n = 4: 1

> strategy g(4) + g(2)
value 3
outcome win
\"take 2\" -> g(2) + g(2): 0
\"take 1\" -> g(4) + g(1): 0

> eval g(100)
value 1
outcome win
";

#[test]
fn snapshots_are_written_only_on_update() {
    let folder = Folder::new();
    folder.write("g.game", GAME).run(&["test"]).fails(1, "no such snapshot");
    assert!(!folder.path("snapshots").exists());
    assert!(
        folder.run(&["test", "--update", "--slow"]).ok().ends_with("1 file: 1 passed, 0 failed, 3 snapshots updated\n")
    );
    assert_eq!(folder.read("snapshots/g.snap"), VERSION_1);
    assert!(folder.run(&["test", "g.game"]).ok().ends_with("1 file: 3 passed, 0 failed, 1 slow skipped\n"));
}

#[test]
fn version_1_is_read_whatever_its_line_endings() {
    let folder = Folder::new();
    for kept in [VERSION_1.to_owned(), VERSION_1.replace('\n', "\r\n"), format!("\u{feff}{}", VERSION_1.trim_end())] {
        folder.write("g.game", GAME.replace('\n', "\r\n")).write("snapshots/g.snap", kept);
        assert!(folder.run(&["test", "--slow"]).ok().ends_with("4 passed, 0 failed\n"));
    }
}

#[test]
fn a_changed_rule_shows_which_values_moved() {
    let folder = Folder::new();
    folder.write("g.game", GAME.replace("[1, 2]", "[1, 3]")).write("snapshots/g.snap", VERSION_1);
    let out = folder.run(&["test", "."]).fails(1, "left:   0").out;
    assert!(out.contains("  - n = 2: 2\n") && out.contains("  + n = 2: 0\n") && !out.contains("n = 1: 1"), "{out}");
    assert_eq!(folder.read("snapshots/g.snap"), VERSION_1);
}

#[test]
fn an_update_keeps_the_slow_snapshots_that_it_skips() {
    let folder = Folder::new();
    folder
        .write("g.game", GAME.replace("0..4", "0..5"))
        .write("snapshots/g.snap", VERSION_1)
        .run(&["test", "--update"])
        .ok();
    assert_eq!(
        folder.read("snapshots/g.snap"),
        VERSION_1.replace("0..4", "0..5").replace("n = 4: 1\n", "n = 4: 1\nn = 5: 2\n")
    );
}

#[test]
fn a_newer_snapshot_is_never_overwritten() {
    let (folder, newer) = (Folder::new(), VERSION_1.replace("snapshot 1", "snapshot 2"));
    folder.write("g.game", GAME).write("snapshots/g.snap", &newer).run(&["test", "--update"]).fails(1, "newer");
    assert_eq!(folder.read("snapshots/g.snap"), newer);
}

#[test]
fn a_path_with_no_test_fails() {
    let folder = Folder::new();
    folder.write("empty/g.game", "const X = 1").write("full/g.game", "check true").write("broken/g.game", "check");
    folder.run(&["test", "full", "empty"]).fails(1, "empty has no test");
    folder.run(&["test", "missing.game"]).fails(1, "cannot read missing.game");
    folder.run(&["test", "broken", "full"]).fails(1, "2 files: 1 passed, 1 failed");
}

#[test]
fn an_answer_is_compared_as_its_file_would_be_read() {
    let folder = Folder::new();
    folder.write("g.game", r#"snapshot eval "e" + "\u{301}""#).run(&["test", "--update"]).ok();
    assert!(folder.run(&["test"]).ok().ends_with("1 passed, 0 failed\n"));
}

#[test]
fn an_update_removes_a_file_whose_last_command_is_gone() {
    let folder = Folder::new();
    folder.write("g.game", "check true").write("snapshots/g.snap", VERSION_1).run(&["test"]).ok();
    assert!(folder.path("snapshots/g.snap").exists());
    folder.run(&["test", "--update"]).ok();
    assert!(!folder.path("snapshots").exists());

    folder.write("snapshots/g.snap", VERSION_1.replace("snapshot 1", "snapshot 2")).run(&["test", "--update"]).ok();
    assert!(folder.path("snapshots/g.snap").exists(), "a newer release's file is not ours to remove");
}
