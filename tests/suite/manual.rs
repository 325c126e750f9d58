//! Replays the manual. A `game NAME` or `text NAME` block is saved as a file, and a `console` block is run.

use std::path::Path;

use crate::support::{Folder, files, root};

fn words(line: &str) -> Vec<&str> {
    let pieces = line.split('\'').enumerate();
    pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .collect()
}

/// The page as it should be. All its `grundy> ` lines are one session.
pub fn replay_in(folder: &Folder, page: &str) -> String {
    let mut text = String::new();
    let (mut script, mut printed, mut lines) = (String::new(), 0, page.lines());
    while let Some(line) = lines.next() {
        text += &format!("{line}\n");
        let Some(kind) = line.strip_prefix("```") else { continue };
        let block: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
        if let Some(name) = kind.strip_prefix("game ") {
            let trial = Folder::new();
            trial.write(name, block.join("\n") + "\ncheck true").run(&["test", "--update"]).ok();
            folder.write(name, block.join("\n") + "\n");
        }
        if let Some(name) = kind.strip_prefix("text ") {
            folder.write(name, block.join("\n") + "\n");
        }
        for line in block {
            if let Some(command) = line.strip_prefix("grundy> ").filter(|_| kind == "console") {
                script += &format!("{command}\n");
                let all = folder.pipe(&[], &script).ok();
                text += &format!("{line}\n{}", &all[std::mem::replace(&mut printed, all.len())..]);
            } else if let Some(command) = line.strip_prefix("$ grundy ").filter(|_| kind == "console") {
                let ran = match command.split_once(" < ") {
                    Some((command, input)) => folder.pipe(&words(command), folder.read(input)),
                    None => folder.run(&words(command)),
                };
                text += &format!("{line}\n{}{}", ran.out, ran.err);
            } else if kind != "console" {
                text += &format!("{line}\n");
            }
        }
        text += "```\n";
    }
    text
}

fn links_are_whole(path: &Path, page: &str) {
    let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    for target in targets.filter(|target| !target.contains("://")) {
        assert!(path.with_file_name(target).exists(), "{} links to {target}", path.display());
    }
}

#[test]
fn every_transcript_is_what_the_program_prints() {
    for path in files("docs", "md").into_iter().chain([root().join("README.md")]) {
        let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        links_are_whole(&path, &page);
        match std::env::var_os("GRUNDY_UPDATE_DOCS") {
            Some(_) => std::fs::write(&path, replay_in(&Folder::new(), &page)).unwrap(),
            None => assert_same(&path, &page, &replay_in(&Folder::new(), &page)),
        }
    }
}

fn assert_same(path: &Path, page: &str, replayed: &str) {
    let diff = similar::TextDiff::from_lines(page, replayed).unified_diff().to_string();
    assert!(diff.is_empty(), "{} is out of date: run `GRUNDY_UPDATE_DOCS=1 cargo test manual`\n{diff}", path.display());
}
