//! One session over the files of the page, with the answers that can still be downloaded and the game in play.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::game::ClickedGame;
use super::host::{self, Host};
use super::{problems, vocabulary};
use crate::base::{Budget, Diagnostic, ErrorKind, Result, Winner};
use crate::query::{Answer, AnswerTable, Format, Recipient, Settings, Whole};
use crate::render::{self, Style, view};
use crate::session::Session;
use crate::session::testing::{FileRun, TestFlags};
use crate::syntax::file::within_limit;
use crate::syntax::text;

/// How many answers are kept for downloading.
const MOST_KEPT: usize = 50;

/// See the module's documentation for the form of the replies.
pub struct Workbench {
    host: Arc<dyn Host>,
    session: Session,
    /// The latest answers, each under the id that the page has given it.
    answers: VecDeque<(u32, Answer)>,
    game: Option<ClickedGame>,
}

/// Takes each table whole, and tells the host of a winner that is found early.
struct Announcer<'a> {
    host: &'a dyn Host,
    whole: Whole,
}

impl Recipient for Announcer<'_> {
    fn announce(&mut self, winner: &Winner) {
        self.host.announce(&winner.sentence);
    }

    fn keep_finished(&mut self, rows: AnswerTable) {
        self.whole.keep_finished(rows);
    }

    fn take_finished(&mut self) -> Option<AnswerTable> {
        self.whole.take_finished()
    }
}

/// The `text` of a file that the user has opened, read as the program reads one.
pub fn decode(name: &str, bytes: &[u8]) -> String {
    match within_limit(name, bytes.len()).and_then(|()| text::decode(name, bytes)) {
        Ok(text) => json!({"text": text::normalise(&text), "problems": []}),
        Err(error) => json!({"problems": problems::list([&error])}),
    }
    .to_string()
}

impl Workbench {
    /// Each of the `files` is a name and a text.
    pub fn new(host: impl Host, files: impl Iterator<Item = (String, String)>) -> Workbench {
        let host: Arc<dyn Host> = Arc::new(host);
        let mut settings = Settings::default();
        settings.limits = host::limits(&host, files);
        Workbench { host, session: Session::with_settings(settings), answers: VecDeque::new(), game: None }
    }

    /// Does `work`, which fills in the reply, and adds the warnings and any error.
    fn reply(&mut self, work: impl FnOnce(&mut Workbench, &mut Json) -> Result<()>) -> String {
        let mut reply = json!({});
        let error = work(self, &mut reply).err();
        reply["problems"] = problems::list(self.session.take_warnings().iter().chain(&error));
        // Only a new worker gets the memory back.
        let is_at_limit = error.is_some_and(|error| error.kind() == ErrorKind::Limit);
        reply["needsRestart"] =
            (is_at_limit && Budget::new(self.session.settings.limits.clone()).memory_is_tight()).into();
        reply.to_string()
    }

    /// Loads the file with this `name`.
    pub fn load(&mut self, name: &str) -> String {
        self.reply(|this, _| this.session.load_path(Path::new(name)).map(drop))
    }

    /// The `words` that can be used now.
    pub fn vocabulary(&mut self) -> String {
        self.reply(|this, reply| {
            reply["words"] = vocabulary::words(&mut this.session)?;
            Ok(())
        })
    }

    /// The `blocks` and the `formats` of the answer to a `command`, or the start of a `game`.
    pub fn run(&mut self, command: &str, id: u32) -> String {
        self.reply(|this, reply| {
            let answer = this.session.answer(command, &mut Announcer { host: &*this.host, whole: Whole::default() })?;
            let settings = &mut this.session.settings;
            if settings.output.take().is_some() {
                return Err(
                    Diagnostic::usage("the page writes no files").help("each answer has its downloads below it")
                );
            }
            if let Answer::Play(start) = answer {
                let game = this.game.insert(ClickedGame::new(start, settings));
                reply["game"] = this.session.work(|analyst| game.view(analyst))?;
                return Ok(());
            }
            reply["changesSession"] = matches!(answer, Answer::Done { .. }).into();
            reply["passed"] = answer.passed().into();
            reply["blocks"] = view::blocks(&answer, settings)?.into();
            reply["formats"] = view::formats(&answer).into_iter().map(Format::name).collect();
            let stop = answer.stop().cloned();
            this.answers.truncate(MOST_KEPT - 1);
            this.answers.push_front((id, answer));
            stop.map_or(Ok(()), Err)
        })
    }

    /// The `text` of the answer with this `id`, in a `format`.
    pub fn download(&mut self, id: u32, format: &str) -> String {
        self.reply(|this, reply| {
            let (_, answer) = this.answers.iter().find(|(kept, _)| *kept == id).ok_or_else(|| {
                Diagnostic::usage("this answer is no longer held").help("ask the question again, and download that")
            })?;
            let mut settings = this.session.settings.clone();
            settings.set("format", format)?;
            reply["text"] = view::written(answer, &settings)?.into();
            if let (Answer::Table(table), Format::Bfile) = (answer, settings.format()) {
                reply["remark"] = render::bfile::remark(table, settings.offset, &Budget::unlimited()).into();
            }
            Ok(())
        })
    }

    /// The `summary` and the `failures` of the tests in a file. After an `update`, also the text of its `snapshots`.
    pub fn test(&mut self, name: &str, update: bool) -> String {
        self.reply(|this, reply| {
            let flags = TestFlags { update, slow: false };
            let mut run = FileRun::new(Path::new(name), this.session.settings.clone(), flags, Style::PLAIN);
            run.update_command = "“Keep the answers”";
            run.run()?;
            if let Some(change) = run.change {
                run.tally.updated += change.count;
                reply["snapshots"] = change.text.unwrap_or_default().into();
            }
            reply["count"] = run.tally.count().into();
            reply["summary"] = run.tally.summary().into();
            reply["changed"] = run.tally.changed_snapshots.into();
            let failures = run.tally.failures.iter();
            reply["failures"] =
                failures.map(|failed| json!({"place": failed.place, "message": failed.message})).collect();
            Ok(())
        })
    }

    /// The `game` after an `action`, which is a JSON object.
    pub fn play(&mut self, action: &str) -> String {
        self.reply(|this, reply| {
            let game = this.game.as_mut().ok_or_else(|| Diagnostic::usage("no game is being played"))?;
            let action = serde_json::from_str(action).unwrap_or_default();
            reply["game"] = this.session.work(|analyst| {
                game.act(analyst, &action)?;
                game.view(analyst)
            })?;
            Ok(())
        })
    }
}
