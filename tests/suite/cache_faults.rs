//! The cache under kills, damage, a full disk and other processes. Each of those really happens here.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Folder, Ran};

const RULES: &str = "game square(n) { move for k in 1..isqrt(n) -> square(n - k * k) }
game unequal(n) { move for a in 1..(n - 1) / 2 -> unequal(a) + unequal(n - a) }";
const FLAGS: [&str; 3] = ["--cache", "values", "rules.game"];

fn with_rules() -> Folder {
    let folder = Folder::new();
    folder.write("rules.game", RULES);
    folder
}

fn sum_up_to(game: &str, last: u64) -> String {
    format!("sum(grundy({game}(n)) for n in 0..{last})")
}

fn ask(folder: &Folder, question: &str) -> Ran {
    folder.run(&[&FLAGS[..], &[question]].concat())
}

fn start(folder: &Folder, question: &str) -> Child {
    folder.command(&[&FLAGS[..], &[question]].concat()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn without_cache(folder: &Folder, question: &str) -> String {
    folder.run(&["rules.game", question]).ok()
}

/// The files in the cache with this `extension`.
fn files(folder: &Folder, extension: &str) -> Vec<PathBuf> {
    let rules = folder.path("values").read_dir().into_iter().flatten();
    let all = rules.flat_map(|rule| rule.unwrap().path().read_dir().unwrap()).map(|file| file.unwrap().path());
    all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// The answer to a `question`, and what `stats` then says of the cache. There must be no warning.
fn ask_with_stats(folder: &Folder, question: &str) -> (String, Value) {
    let out = folder.pipe(&FLAGS, format!("{question}\nset format json\nstats")).ok();
    let [answer, _, stats] = out.lines().collect::<Vec<_>>()[..] else { panic!("{out}") };
    (format!("{answer}\n"), serde_json::from_str::<Value>(stats).unwrap()["cache"].take())
}

/// Starts a sweep that has no end, and returns once it has written a file.
fn under_way(folder: &Folder, game: &str) -> Child {
    let mut child = start(folder, &sum_up_to(game, 1 << 40));
    for _ in 0..1200 {
        if !files(folder, "values").is_empty() {
            return child;
        }
        sleep(Duration::from_millis(50));
    }
    child.kill().unwrap();
    panic!("nothing is written within a minute: {:?}", child.wait_with_output());
}

#[test]
fn a_run_that_is_killed_has_kept_its_work() {
    for game in ["square", "unequal"] {
        let folder = with_rules();
        let mut child = under_way(&folder, game);
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
        let question = sum_up_to(game, 20_000);
        let (answer, cache) = ask_with_stats(&folder, &question);
        assert_eq!(answer, without_cache(&folder, &question));
        assert!(cache["read"].as_u64() > Some(5_000), "{cache}");
    }
}

#[test]
fn ctrl_c_and_a_limit_write_all_that_is_finished() {
    let folder = with_rules();
    let child = under_way(&folder, "square");
    let before = files(&folder, "values").len();
    sleep(Duration::from_millis(100));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert!(files(&folder, "values").len() > before);

    let folder = with_rules();
    let script = format!("set format json\nset timeout 0.3\n{}\nstats", sum_up_to("square", 1 << 40));
    let out = folder.pipe(&FLAGS, script).fails(3, "limit reached").out;
    let stats: Value = serde_json::from_str(out.lines().last().unwrap()).unwrap();
    let solved = stats["tables"][0]["positions"].as_u64().unwrap();
    assert!(solved > 1000 && stats["cache"]["entries"].as_u64() >= Some(solved), "{stats}");
}

#[test]
fn a_file_that_is_not_as_it_was_written_is_set_aside() {
    // The first file is small enough to be checked at once, and the second is checked as it is read.
    for last in [2_000, 120_000] {
        let folder = with_rules();
        let question = sum_up_to("square", last);
        let expected = ask(&folder, &question).ok();
        let path = files(&folder, "values").into_iter().max_by_key(|path| path.metadata().unwrap().len()).unwrap();
        let whole = std::fs::read(&path).unwrap();
        let flipped = |place: usize| {
            let mut bytes = whole.clone();
            bytes[place] ^= 1;
            bytes
        };
        let harms = [
            (whole[..whole.len() / 2].to_vec(), "cut short"),
            (whole[..whole.len() - 1].to_vec(), "cut short"),
            (whole[..40].to_vec(), "cut short"),
            (vec![], "cut short"),
            (vec![0; whole.len()], "damaged"),
            ([&whole[..], b"\n"].concat(), "damaged"),
            (flipped(0), "damaged"),
            (flipped(25), "damaged"),
            (flipped(60), "damaged"),
            (flipped(whole.len() / 2), "damaged"),
            (flipped(whole.len() - 1), "damaged"),
        ];
        for (bytes, problem) in harms.into_iter().skip(if last > 2_000 { 9 } else { 0 }) {
            files(&folder, "values").iter().for_each(|file| std::fs::remove_file(file).unwrap());
            std::fs::write(&path, &bytes).unwrap();
            let ran = ask(&folder, &question).fails(0, &format!("is {problem}, and is set aside"));
            assert_eq!(ran.out, expected);
            assert_eq!(std::fs::read(path.with_extension("damaged")).unwrap(), bytes);
            assert_eq!(ask(&folder, &question).ok(), expected);
        }
    }
}

#[test]
fn a_file_of_another_rule_is_not_believed() {
    let folder = with_rules();
    ask(&folder, "square(500)").ok();
    let [own] = &files(&folder, "values")[..] else { panic!("one command writes one file") };
    ask(&folder, "unequal(500)").ok();
    let other = files(&folder, "values").into_iter().find(|path| path != own).unwrap();
    std::fs::copy(own, &other).unwrap();
    assert_eq!(ask(&folder, "unequal(500)").fails(0, "set aside").out, without_cache(&folder, "unequal(500)"));
}

#[test]
fn a_newer_file_is_left_as_it_is() {
    let folder = with_rules();
    let question = sum_up_to("square", 2_000);
    let expected = ask(&folder, &question).ok();
    let path = files(&folder, "values").remove(0);
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[b"grundy cache".len()] = 2;
    std::fs::remove_file(&path).unwrap();
    let newer = path.with_file_name("newer.values");
    std::fs::write(&newer, &bytes).unwrap();
    assert_eq!(ask(&folder, &question).fails(0, "has the newer format 2").out, expected);
    assert_eq!(std::fs::read(newer).unwrap(), bytes);
}

#[test]
fn a_sweep_goes_on_from_a_gap() {
    let folder = with_rules();
    let [first, second, _] = [1_000, 2_000, 3_000].map(|last| {
        ask(&folder, &sum_up_to("unequal", last)).ok();
        files(&folder, "values")
    });
    std::fs::remove_file(second.iter().find(|path| !first.contains(path)).unwrap()).unwrap();
    let question = "table unequal(n) for n in 3500..0 by -1";
    assert_eq!(ask(&folder, question).ok(), without_cache(&folder, question));
}

/// The `script` of a shell in which `$1` is the program and its flags, with a small disk at `values` if this machine
/// lets a user mount one. Otherwise files are capped at that size, which fails a write in the same way.
fn on_small_disk(folder: &Folder, script: &str) -> Ran {
    std::fs::create_dir(folder.path("values")).unwrap();
    let program = format!("{} {}", env!("CARGO_BIN_EXE_grundy"), FLAGS.join(" "));
    let run = |shell: &[&str], before: &str, script: &str| {
        let script = format!("{before} && {script}");
        let mut command = Command::new(shell[0]);
        command.args(&shell[1..]).args(["-c", &script, "sh", &program]).current_dir(folder.path("")).output()
    };
    let mounting = (&["unshare", "--map-root-user", "--mount", "sh"][..], "mount -t tmpfs -o size=64k none values");
    let can_mount = run(mounting.0, mounting.1, "true").is_ok_and(|output| output.status.success());
    let (shell, before) = if can_mount { mounting } else { (&["sh"][..], "trap '' XFSZ && ulimit -f 64") };
    run(shell, before, script).unwrap().into()
}

#[test]
fn a_full_disk_loses_nothing_that_was_there() {
    let folder = with_rules();
    let [small, large] = [2_000, 100_000].map(|last| sum_up_to("square", last));
    let script = format!(
        "$1 '{small}' && cksum values/*/* > before && $1 '{large}' && cksum values/*/* > after \
         && printf '%s\\n' '{small}' 'set format json' stats | $1"
    );
    let ran = on_small_disk(&folder, &script).fails(0, "cannot write to the cache");
    let lines: Vec<&str> = ran.out.split_inclusive('\n').collect();
    assert_eq!(lines[..3], [&small, &large, &small].map(|question| without_cache(&folder, question)));
    assert_eq!(folder.read("before"), folder.read("after"));
    assert!(serde_json::from_str::<Value>(lines[4]).unwrap()["cache"]["read"].as_u64() > Some(2_000));
    assert_eq!(ran.err.matches("cannot write").count(), 1, "{}", ran.err);
}

#[test]
fn processes_share_a_folder_while_its_files_are_merged() {
    let folder = with_rules();
    let question = |index: u64| sum_up_to("square", 40 * index);
    let script: Vec<String> = (1..=120).map(question).collect();
    let expected = folder.pipe(&["rules.game"], script.join("\n")).ok();
    for (round, lines) in expected.split_inclusive('\n').collect::<Vec<_>>().chunks(4).enumerate() {
        let children: Vec<Child> = script[4 * round..][..4].iter().map(|own| start(&folder, own)).collect();
        for (child, line) in children.into_iter().zip(lines) {
            assert_eq!(Ran::from(child.wait_with_output().unwrap()).ok(), *line);
        }
    }
    assert!(files(&folder, "values").len() <= 56 && files(&folder, "part").is_empty());
    let (_, cache) = ask_with_stats(&folder, &question(120));
    assert!(cache["read"].as_u64() > Some(4_800) && cache["written"].as_u64() < Some(5), "{cache}");
}
