//! The order of imports that docs/architecture.md describes, and what the public types promise beyond their methods.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::root;

/// Each folder imports only from those before it.
const FOLDERS: [&str; 18] = [
    "base", "theory", "syntax", "lang", "project", "graph", "exec", "rules", "solve", "solver", "analysis", "query",
    "render", "os", "session", "page", "cli", "python",
];

/// What a folder may not import, though it comes earlier.
const BARRED: [(&str, &[&str]); 6] = [
    ("graph", &["syntax", "project"]),
    ("exec", &["project"]),
    ("rules", &["project"]),
    ("solve", &["syntax", "lang", "project", "exec", "rules"]),
    ("solver", &["project", "exec"]),
    (
        "os",
        &[
            "theory", "syntax", "lang", "project", "graph", "exec", "rules", "solve", "solver", "analysis", "query",
            "render",
        ],
    ),
];

/// A module or an item, from the root of the crate.
type ItemPath = Vec<String>;

/// The code of each module, without its comments and its tests.
fn modules() -> BTreeMap<ItemPath, String> {
    fn add(path: &Path, module: ItemPath, found: &mut BTreeMap<ItemPath, String>) {
        if path.is_file() {
            let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
            let code = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
            found.insert(
                module,
                code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
            return;
        }
        for entry in path.read_dir().unwrap() {
            let inner = entry.unwrap().path();
            let name = inner.file_stem().unwrap().to_str().unwrap().to_owned();
            add(&inner, if name == "mod" { module.clone() } else { [&module[..], &[name]].concat() }, found);
        }
    }
    let mut found = BTreeMap::new();
    add(&root().join("src"), vec![], &mut found);
    found.retain(|module, _| module.last().unwrap() != "tests");
    // The root only lists the folders, and the last two are tests that drive a whole session.
    found.retain(|module, _| !["lib", "main", "fuzzing", "query::reference"].contains(&module.join("::").as_str()));
    found
}

/// Reads the path, or the tree of paths in braces, at the start of `text`. Returns the rest of the text.
fn read_tree<'a>(mut text: &'a str, mut path: ItemPath, found: &mut Vec<ItemPath>) -> &'a str {
    loop {
        text = text.trim_start();
        if let Some(mut rest) = text.strip_prefix('{') {
            while !rest.trim_start().starts_with('}') {
                rest = read_tree(rest, path.clone(), found);
                rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
            }
            return &rest.trim_start()[1..];
        }
        let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
        match word {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" | "" => {}
            _ => path.push(word.to_owned()),
        }
        match rest.strip_prefix("::") {
            Some(rest) => text = rest,
            None => {
                found.push(path);
                return rest;
            }
        }
    }
}

/// Every path in the `code` of `module` that starts with `crate` or `super`.
fn imports(module: &ItemPath, code: &str) -> Vec<ItemPath> {
    let mut found = Vec::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if !code[..start].ends_with("::") && !code[..start].ends_with("pub(in ") {
            read_tree(&code[start..], module.clone(), &mut found);
        }
    }
    found
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    let place = |folder: &str| FOLDERS.iter().position(|own| *own == folder);
    let mut count = 0;
    for (module, code) in modules() {
        let own = module[0].as_str();
        assert!(place(own).is_some(), "`{own}` has no place in the order of folders");
        for path in imports(&module, &code) {
            // The root's own items are the public ones, which only the program may use.
            let other = if place(&path[0]).is_some() { path[0].as_str() } else { "session" };
            let is_barred = BARRED.iter().any(|(folder, barred)| *folder == own && barred.contains(&other));
            assert!(place(other) <= place(own) && !is_barred, "{} imports {}", module.join("::"), path.join("::"));
            count += 1;
        }
    }
    assert!(count > 1_000, "only {count} imports were read");
}

#[test]
fn the_manual_lists_the_folders_in_that_order() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let listed: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |")).map(|row| row.0).collect();
    assert_eq!(listed, FOLDERS);
}

#[test]
fn no_files_of_a_folder_import_one_another_in_a_circle() {
    let modules = modules();
    // An item that a folder hands on is counted as that of the file that it comes from.
    let mut handed_on = BTreeMap::new();
    for (module, code) in &modules {
        let mut paths = Vec::new();
        for (start, _) in code.match_indices("use ") {
            read_tree(&code[start + 4..], module.clone(), &mut paths);
        }
        for path in paths
            .into_iter()
            .filter(|path| path.len() > module.len() + 1 && modules.contains_key(&path[..=module.len()]))
        {
            handed_on.insert([&module[..], &path[path.len() - 1..]].concat(), path);
        }
    }
    let mut edges = BTreeSet::new();
    for (module, code) in &modules {
        for path in imports(module, code) {
            let path = (1..=path.len()).find_map(|end| handed_on.get(&path[..end])).unwrap_or(&path);
            let common = module.iter().zip(path).take_while(|(a, b)| a == b).count();
            if common < module.len().min(path.len()) && modules.contains_key(&path[..=common]) {
                edges.insert((module[..=common].join("::"), path[..=common].join("::")));
            }
        }
    }
    assert!(edges.len() > 200, "only {} imports were read", edges.len());
    // What is left once every import into a dead end or out of a source is gone, lies on a circle or between two.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from));
        if edges.len() == before.len() {
            break;
        }
    }
    let listed: Vec<String> = edges.iter().map(|(from, to)| format!("{from} imports {to}")).collect();
    assert!(listed.is_empty(), "{}", listed.join("\n"));
}

#[test]
fn sessions_and_answers_can_go_to_other_threads() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let mut session = grundy::Session::new();
    let run = move || (shared(session.run("heap(3)").unwrap()), shared(session.run("heap(-1)").unwrap_err()));
    let (report, error) = std::thread::spawn(run).join().unwrap();
    assert!(report.to_string().contains("value 3") && error.kind() == grundy::ErrorKind::Runtime);
}
