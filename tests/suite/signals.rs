//! Ctrl-C, and the caps that a shell or a cluster puts on a process.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::support::Folder;

/// Starts `command`, and returns once it has written something, and so heeds Ctrl-C.
fn started(command: &mut Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

fn interrupt(child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
}

/// The exit status of a `child` that is about to end. One that hangs is killed.
fn status(child: &mut Child) -> Option<i32> {
    for _ in 0..600 {
        if let Some(status) = child.try_wait().unwrap() {
            return status.code();
        }
        sleep(Duration::from_millis(50));
    }
    child.kill().unwrap();
    child.wait().unwrap().code()
}

#[test]
fn ctrl_c_ends_a_table_that_waits_on_a_full_pipe() {
    let folder = Folder::new();
    let mut child = started(&mut folder.command(&["table n for n in 0..1e18", "--format", "csv"]));
    interrupt(&child);
    assert_eq!(status(&mut child), Some(130));
}

#[test]
fn ctrl_c_gives_the_finished_rows() {
    let folder = Folder::new();
    let script = "0\nset format json\ntable (if n < 3 then n else sum(1 for k in 1..1e18)) for n in 0..9\n";
    let input = std::fs::File::open(folder.write("script", script).path("script")).unwrap();
    let mut child = started(folder.command(&[]).stdin(input));
    sleep(Duration::from_secs(2));
    interrupt(&child);
    assert_eq!(status(&mut child), Some(130));
    let out = std::io::read_to_string(child.stdout.take().unwrap()).unwrap();
    assert!(out.contains(r#""rows":[[0,0],[1,1],[2,2]],"error":{"kind":"interrupted""#), "{out}");
}

#[test]
fn a_second_ctrl_c_ends_what_is_deaf_to_the_first() {
    let folder = Folder::new();
    // To open a named pipe that has no writer waits for ever.
    assert!(Command::new("mkfifo").arg(folder.path("never.game")).status().unwrap().success());
    let input = std::fs::File::open(folder.write("script", "0\nload never.game\n").path("script")).unwrap();
    let mut child = started(folder.command(&[]).stdin(input));
    for _ in 0..2 {
        sleep(Duration::from_millis(300));
        interrupt(&child);
    }
    assert_eq!(status(&mut child), Some(130));
}

/// Runs the program with 256 MB of address space, past which the system would abort it.
#[cfg(target_os = "linux")]
fn capped(folder: &Folder, args: &[&str]) -> crate::support::Ran {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 262144 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_grundy"), "--threads", "4"]);
    shell.args(args).current_dir(folder.path("")).output().unwrap().into()
}

#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_the_address_space_is_a_limit_like_any_other() {
    let folder = Folder::new();
    for command in ["dim(3)", "chomp(8, 8)", &("1+".repeat(1900) + "1")] {
        assert_eq!(capped(&folder, &[command]).ok(), folder.run(&[command]).ok());
    }
    for command in ["len([0] * 9e7)", "reverse([n * n for n in 0..9e7])[0]", "len(components(graph(0..1e6, [])))"] {
        capped(&folder, &[command]).fails(3, "ulimit -v");
    }
    folder.write("endings.game", format!("game g(n) {{ {} }}", "lose if n == 9\n".repeat(20_000)));
    capped(&folder, &["load endings.game"]).fails(3, "too many clauses");
}

#[cfg(target_os = "linux")]
#[test]
fn writing_a_large_table_takes_little_more_than_holding_it() {
    let folder = Folder::new();
    for file in ["t.json", "t.txt", "t.md"] {
        capped(&folder, &["--output", file, "table a * b for a in 0..599, b in 0..599"]).ok();
        assert!(folder.read(file).contains("358801"));
    }
}
