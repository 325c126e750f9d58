//! The wording of errors. A new test is one file in `tests/errors`, whose last line may be `#> COMMAND`.

use grundy::Session;

use crate::support::files;

#[test]
fn each_broken_file_gets_its_message() {
    for path in files("tests/errors", "game") {
        let (name, source) = (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let command = source.lines().last().and_then(|line| line.strip_prefix("#> ")).unwrap_or("");
        let mut session = Session::new();
        let error = session.load(&format!("{name}.game"), &source).and_then(|()| session.run(command)).expect_err(name);
        insta::with_settings!({snapshot_path => "../errors/snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, format!("{source}\n{}", error.render()));
        });
    }
}
