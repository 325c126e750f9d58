//! The shipped games: their own tests, and their very snapshot files through insta.

use grundy::Session;

use crate::support::{files, grundy, json, root, session};

fn shipped() -> Vec<std::path::PathBuf> {
    ["games/paper", "games/classics", "games/partizan"].map(|folder| files(folder, "game")).concat()
}

#[test]
fn a_bad_octal_code_is_named() {
    grundy(&["octal(\"0.1G\", 5)"]).fails(1, "\"0.1G\" is not an octal code");
}

#[test]
fn their_own_tests_pass() {
    let out = grundy(&["test", root().join("games").to_str().unwrap()]).ok();
    assert!(out.lines().last().unwrap().contains(" passed, 0 failed"), "{out}");
}

#[test]
fn insta_accepts_their_snapshots() {
    for path in shipped() {
        let text = Session::new().snapshot(&path).unwrap();
        insta::with_settings!({snapshot_path => path.with_file_name("snapshots"), prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), text);
        });
    }
}

#[test]
fn each_has_help_and_a_name_of_its_own() {
    let mut session = session("", &[]);
    let listed = json(&mut session, "games")["games"].take();
    let texts: Vec<String> = shipped().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let documented = texts.iter().flat_map(|text| text.lines().zip(text.lines().skip(1)));
    let declared = documented
        .filter(|(above, line)| above.starts_with("##") && (line.starts_with("game ") || line.starts_with("sum ")));
    assert_eq!(listed.as_array().unwrap().len(), declared.count());
    assert!(listed.as_array().unwrap().iter().all(|game| game["about"].as_str().unwrap().ends_with('.')), "{listed}");
}
