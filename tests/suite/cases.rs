//! Real games with published values, the corners of the language, and inputs that must be refused.

use grundy::Session;

use crate::support::{Ran, files, grundy, root};

#[test]
fn every_case_passes() {
    let Ran { out, err, .. } = grundy(&["test", root().join("tests/cases").to_str().unwrap()]);
    // One corner of the language is a sum of claims. No true hint of these games may be warned of.
    assert!(err.matches("warning:").count() == 1 && err.contains("ends(1) + ends(1)"), "{err}");
    assert!(out.ends_with("22 files: 276 passed, 0 failed, 3 slow skipped\n"), "{out}");
}

#[test]
fn the_cases_for_32_bits_hold_here_too() {
    let out = grundy(&["test", root().join("tests/wasm/wide.game").to_str().unwrap()]).ok();
    assert!(out.ends_with("23 passed, 0 failed\n"), "{out}");
}

#[test]
fn the_plain_method_passes_them_too() {
    // Clobber is out of reach without its hint, the short proofs without a search that stops at them, and huge misère
    // sums without their quotients.
    let out_of_reach = ["linear-clobber.game", "winners.game", "misere.game"];
    for path in files("tests/cases", "game").iter().filter(|path| !out_of_reach.iter().any(|name| path.ends_with(name)))
    {
        let ran = grundy(&["test", "--method", "plain", path.to_str().unwrap()]);
        assert_eq!(ran.status, 0, "{ran:?}");
    }
}

#[test]
fn every_refused_input_is_refused_with_its_words() {
    let table = std::fs::read_to_string(root().join("tests/cases/refused.tsv")).unwrap();
    for line in table.lines().skip(1) {
        let [name, file, expression, words] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut session = Session::new();
        let error =
            session.load("case.game", file).and_then(|()| session.run(&format!("eval {expression}"))).expect_err(name);
        // The source line that is shown must not be what supplies the words.
        let said: String = error.render().lines().filter(|line| !line.contains('│')).collect();
        assert!(said.contains(words), "{name}: {words:?} is not in\n{}", error.render());
    }
}
