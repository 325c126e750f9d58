//! Runs the program in a folder of its own, and the library in a session of its own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use grundy::Session;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files in `folder` with this extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    found.sort();
    assert!(!found.is_empty(), "{folder} has no .{extension} file");
    found
}

/// The same cases on every run. `GRUNDY_CASES` and `GRUNDY_SEED` ask for more, or for others.
pub fn seeded(cases: u32) -> Config {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let rng_seed = RngSeed::Fixed(number("GRUNDY_SEED").unwrap_or(1).into());
    Config { cases: number("GRUNDY_CASES").unwrap_or(cases), rng_seed, failure_persistence: None, ..Config::default() }
}

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal ends it");
        Ran { status, out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Folder {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_grundy"));
        command.args(args).current_dir(self.0.path()).env("XDG_STATE_HOME", self.path("state")).env_remove("NO_COLOR");
        command
    }

    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut child =
            self.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        let writer = std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().unwrap();
        drop(writer.join());
        output.into()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }
}

pub fn grundy(args: &[&str]) -> Ran {
    Folder::new().run(args)
}

pub fn script(input: &str) -> Ran {
    Folder::new().pipe(&[], input)
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (0, ""), "{}", self.out);
        self.out
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &str) -> Ran {
        assert!(
            self.status == status && (self.err.contains(words) || self.out.contains(words)),
            "wanted {status} and {words:?}: {self:#?}"
        );
        self
    }
}

#[track_caller]
pub fn session(source: &str, settings: &[&str]) -> Session {
    let mut session = Session::new();
    for setting in settings {
        session.run(&format!("set {setting}")).unwrap();
    }
    session.load("test.game", source).unwrap_or_else(|error| panic!("{}", error.render()));
    session
}

#[track_caller]
pub fn json(session: &mut Session, command: &str) -> Value {
    match session.run(command) {
        Ok(report) => serde_json::from_str(&report.to_json()).unwrap(),
        Err(error) => panic!("{command}\n{}", error.render()),
    }
}

#[track_caller]
pub fn value(session: &mut Session, expression: &str) -> Value {
    json(session, expression)["value"].take()
}

#[track_caller]
pub fn holds(session: &mut Session, command: &str) {
    let report = session.run(command).unwrap_or_else(|error| panic!("{command}\n{}", error.render()));
    assert!(report.passed(), "{command}\n{report}");
}

/// The row of `stats` for the table of `game`.
#[track_caller]
pub fn table_of(session: &mut Session, game: &str) -> Value {
    let stats = json(session, "stats");
    let is_own = |table: &&Value| table["name"].as_str().unwrap().split(',').next() == Some(game);
    stats["tables"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_own)
        .unwrap_or_else(|| panic!("no table of {game}: {stats}"))
        .clone()
}

/// Whether the `method` has really answered something about `game`. Each falls back to another in silence.
#[track_caller]
pub fn has_answered(session: &mut Session, game: &str, method: &str) -> bool {
    table_of(session, game)["answered_by"].as_array().unwrap().contains(&method.into())
}

/// What runs hot code, if nothing turns it off.
pub const HOT_BACK_END: &str = if cfg!(jit) { "machine code" } else { "interpreter" };
