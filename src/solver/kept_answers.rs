//! The answers that the cache has about the positions of each rule. `answers` looks them up and adds to them.

use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use crate::base::cache::{Fingerprint, Writer};
use crate::base::{Budget, Journal, Result};
use crate::lang::ir::fingerprint::add_games;
use crate::lang::value::{Position, Type, Value};
use crate::rules::{Evaluator, KeptRule};

pub(super) struct RuleAnswers {
    rule: Arc<KeptRule>,
    journal: Journal,
    /// Those of earlier runs, by the fingerprints of their questions.
    kept: HashMap<Fingerprint, Box<[u8]>>,
}

impl RuleAnswers {
    fn name_of(&self, question: &str, position: &Position, budget: &Budget) -> Result<Fingerprint> {
        let mut name = Writer::default();
        self.rule.print.write_value(&Value::Position(position.clone()), name.text(question), budget)?;
        Ok(name.digest())
    }

    pub fn get(&self, question: &str, position: &Position, budget: &Budget) -> Result<Option<&[u8]>> {
        if self.kept.is_empty() {
            return Ok(None);
        }
        let answer = self.kept.get(&self.name_of(question, position, budget)?);
        Ok(answer.inspect(|_| self.rule.recall()).map(|bytes| &**bytes))
    }

    pub fn add(&self, question: &str, position: &Position, answer: &[u8], budget: &Budget) -> Result<()> {
        let name = self.name_of(question, position, &Budget::unlimited())?;
        self.journal.note(1, budget, |page| {
            page.writer.fingerprint(name).chunk(answer);
        });
        Ok(())
    }
}

/// By where their rule lies in memory, which each holds.
#[derive(Default)]
pub(super) struct KeptAnswers(HashMap<usize, RuleAnswers>);

impl KeptAnswers {
    /// The answers about the games of `position`, if there is a cache.
    pub fn about(&mut self, position: &Position, evaluator: &Evaluator) -> Result<Option<&RuleAnswers>> {
        if evaluator.budget.limits.cache.is_none() {
            return Ok(None);
        }
        let mut games = IndexSet::new();
        add_games(&Value::Position(position.clone()), &Type::Position, &mut games);
        let Some(rule) = evaluator.kept_rule(games.into_iter().collect())? else { return Ok(None) };
        let answers = self.0.entry(Arc::as_ptr(&rule).addr()).or_insert_with(|| {
            let journal = rule.journal_for_look_ups(Writer::default().text("answers"));
            RuleAnswers { rule, journal, kept: HashMap::new() }
        });
        answers.journal.restore_by_name(&mut answers.kept, &evaluator.budget)?;
        Ok(Some(answers))
    }
}
