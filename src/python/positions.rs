//! Positions that go to Python and come back.
//!
//! Their text alone will not do: a game in it may be private, or hidden by a name of the user's. So each has a *seal*,
//! which holds the position as this session packs it, and its fingerprint. Another session reads the text, and must
//! come to the same fingerprint.

use std::collections::hash_map::{Entry, HashMap, RandomState};
use std::hash::BuildHasher;

use indexmap::IndexSet;

use crate::analysis::Analyst;
use crate::base::cache::Writer;
use crate::base::{Budget, DefId, Diagnostic, ErrorKind, Result, abridge};
use crate::lang::ir::fingerprint::{RulePrint, add_games};
use crate::lang::ir::{Program, Stage};
use crate::lang::value::pack::Unpacker;
use crate::lang::value::{Position, Type, Value};
use crate::rules::{Evaluates, Evaluator};

/// The session that has made a seal, the packed position, and its fingerprint.
type Seal = (u64, Vec<u8>, String);

pub(super) struct Seals {
    session: u64,
    /// By the games in a position.
    prints: HashMap<Vec<DefId>, RulePrint>,
}

impl Default for Seals {
    fn default() -> Seals {
        Seals { session: RandomState::new().hash_one(()), prints: HashMap::new() }
    }
}

impl Seals {
    fn fingerprint(&mut self, position: &Value, program: &Program, budget: &Budget) -> Result<String> {
        let mut games = IndexSet::new();
        add_games(position, &Type::Position, &mut games);
        let print = match self.prints.entry(games.into_iter().collect()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let print = RulePrint::of(new.key(), Stage::Moves, program, budget)?;
                new.insert(print)
            }
        };
        let mut out = Writer::default();
        print.write_value(position, out.fingerprint(print.fingerprint), budget)?;
        Ok(out.digest().to_string())
    }

    pub fn seal(&mut self, position: &Position, program: &Program, budget: &Budget) -> Result<String> {
        let fingerprint = self.fingerprint(&Value::Position(position.clone()), program, budget)?;
        Ok(serde_json::json!([self.session, position.packed(budget)?, fingerprint]).to_string())
    }

    /// The position with this `seal` and this `text`. If the seal is another session's, it must `evaluate` the text.
    pub fn open(
        &mut self,
        seal: &str,
        text: &str,
        analyst: &mut Analyst,
        evaluate: impl FnOnce(&mut Analyst) -> Result<(Value, Type)>,
    ) -> Result<(Value, Type)> {
        let (session, packed, fingerprint): Seal = serde_json::from_str(seal).unwrap_or_default();
        let (position, ty) = if session == self.session {
            let program = &analyst.evaluator().program;
            let mut unpacker = Unpacker { bytes: &packed, games: &|id| program.signature(id).clone() };
            (unpacker.value(&Type::Position)?, Type::Position)
        } else {
            evaluate(analyst)?
        };
        let Evaluator { program, budget, .. } = analyst.evaluator();
        if ty == Type::Position && self.fingerprint(&position, program, budget)? == fingerprint {
            return Ok((position, ty));
        }
        let message = format!("`{}` is another game here than in the session that it came from", abridge(text, 80));
        Err(Diagnostic::new(ErrorKind::Name, message)
            .help("give the numbers that it is made of; or rename the game of your own that hides one in it"))
    }
}
