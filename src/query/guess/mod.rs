//! `guess`: what a person would say of the values, or of the losing positions. It knows nothing of the game.
//!
//! `losing` ranks the conditions that `residues`, `numbers`, `runs` and `ratios` offer, and `values` looks for a
//! period. Where none fits, `search` tries every small formula.

mod condition;
mod evidence;
mod formula;
mod losing;
mod numbers;
mod quantity;
mod ratios;
mod recurrence;
mod residues;
mod runs;
mod search;
mod values;
mod wording;

use super::answer::{Guess, Sought};
use super::cases::each_yielded;
use super::period::number_of;
use super::{Answer, Conjecture, Datum};
use crate::analysis::Analyst;
use crate::base::{Budget, Diagnostic, Metered, Result};
use crate::exec::Host;
use crate::lang::builtin::Ask;
use crate::lang::check::CheckedQuery;
use crate::lang::value::Type;
use crate::rules::Visit;
use crate::syntax::scan::{Scanner, Token};
use condition::Statement;
use evidence::{Observation, fitted, information};
use search::FormulaSearch;

/// With fewer cases than this, some formula would fit by chance.
const LEAST_CASES: usize = 12;
/// Hundreds of millions of comparisons are tried, so one of them fits any cases that tell less than this.
const BITS_FOR_ANY_FORMULA: f64 = 44.0;

/// The `steps` on one line, with each number that ends a range multiplied by `factor`.
fn widened(steps: &str, factor: i64) -> String {
    let mut text = String::new();
    for (token, range) in Scanner::new(steps) {
        let written = &steps[range];
        let ends_range = token == Token::Number && text.trim_end().trim_end_matches('<').ends_with("..");
        if ends_range
            && let Ok(end) = written.replace('_', "").parse::<i64>()
            && let Some(further) = end.checked_mul(factor)
        {
            text += &further.to_string();
        } else if !matches!(token, Token::Blank | Token::Comment) {
            text += written;
        } else if !text.ends_with(' ') {
            text.push(' ');
        }
    }
    text
}

/// Computes the subject in every case. The loops bind so many `variables`, which are all integers.
fn observe(analyst: &mut Analyst, query: &CheckedQuery, variables: usize) -> Result<Vec<Observation>> {
    let mut cases = Vec::new();
    let winner_of = query.subject.winner_question().map(|(_, position)| position);
    each_yielded(analyst, query, winner_of.unwrap_or(&query.subject).clone().yielded(), |analyst, case, subject| {
        let number = |datum| if let Datum::Int(number) = datum { number } else { 0 };
        let point = case.data().take(variables).map(number).collect();
        let value = match winner_of {
            // A formula for the losing positions asks only which values are 0.
            Some(_) => Some(analyst.ask(Ask::Loses, subject.position())?.int() ^ 1),
            None => number_of(analyst, &subject)?,
        };
        cases.push(Observation { point, value });
        analyst.budget().reserve_items(cases.len() as u128, 0)?;
        Ok(Visit::Next)
    })?;
    Ok(cases)
}

pub(super) fn guess(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let vars: Vec<_> = query.loops.iter().flatten().collect();
    if let Some(other) = vars.iter().find(|var| var.ty != Type::Int) {
        return Err(Diagnostic::typing(
            &query.span,
            format!("`guess` looks for formulas in integers, but `{}` is a `{}`", other.name, other.ty),
        )
        .help("loop over numbers, and build the rest with a `let` step"));
    }
    let mut cases = observe(analyst, query, vars.len())?;
    if cases.len() < LEAST_CASES {
        return Err(Diagnostic::runtime(format!("{} cases are too few to guess from", cases.len()))
            .help(format!("give at least {LEAST_CASES}; a hundred is better")));
    }

    cases.sort_by_key(Observation::size);
    let mut constants = Vec::new();
    query.subject.walk(&mut |node| {
        if let Some(constant) = node.as_int() {
            constants.push(constant);
        }
    });
    let winner_of = query.subject.winner_question().map(|(_, position)| position);
    let subject = winner_of.unwrap_or(&query.subject);
    let question = Question {
        names: vars.iter().map(|var| var.name.to_string()).collect(),
        cases,
        constants,
        subject: subject.span.text().split_whitespace().collect::<Vec<_>>().join(" "),
        sought: match winner_of {
            Some(_) => Sought::Losses,
            None if subject.ty == Type::Position => Sought::ValuesOrLosses,
            None => Sought::Numbers,
        },
        // The cases of several loops multiply, so each of those ranges grows less.
        further: widened(&query.steps, if vars.len() == 1 { 10 } else { 2 }),
    };
    Ok(Answer::Guess(Guess {
        conjectures: question.conjectures(analyst.budget())?,
        sought: question.sought,
        fitted: fitted(question.cases.len()),
        cases: question.cases.len(),
    }))
}

/// What `guess` has been asked, with the cases that it has to go by.
struct Question {
    names: Vec<String>,
    /// In order of size.
    cases: Vec<Observation>,
    /// The numbers that stand in the subject.
    constants: Vec<i64>,
    /// The source text of the position or the number.
    subject: String,
    sought: Sought,
    /// The steps with longer ranges.
    further: String,
}

impl Question {
    /// At most one conjecture for the values and one for the losing positions. One that is confirmed comes first, and
    /// then the easier to say.
    fn conjectures(&self, budget: &Budget) -> Result<Vec<Conjecture>> {
        let Question { names, cases, constants, .. } = self;

        let mut losses = if self.sought == Sought::Numbers { None } else { self.readable_losses(budget)? };
        if self.sought == Sought::Losses
            && let Some(readable) = losses
        {
            return Ok(vec![readable]);
        }
        let search = FormulaSearch::new(names, cases, constants, budget)?;
        let mut values = None;
        if self.sought != Sought::Losses {
            let by_formula = values::by_formula(&search, names, cases, constants, budget)?;
            if let Some(fit) = by_formula.as_ref().filter(|fit| fit.is_plain) {
                // The values say who loses, so a second conjecture is worth reading only if it is well founded.
                let losses = losses.filter(|losses| losses.is_confirmed);
                return Ok([self.of_values(fit.statement.clone())].into_iter().chain(losses).collect());
            }
            let by_period = if let [name] = &names[..] { values::by_period(name, cases) } else { None };
            values = by_period.or(by_formula.map(|fit| fit.statement)).map(|statement| self.of_values(statement));
        }
        let lost = cases.iter().filter(|case| case.is_lost()).count();
        if losses.is_none()
            && values.is_none()
            && self.sought != Sought::Numbers
            && information(lost, cases.len()) >= BITS_FOR_ANY_FORMULA
        {
            losses = search.fit_losses(budget)?.map(|statement| self.of_losses(statement, None));
        }
        let mut conjectures: Vec<Conjecture> = losses.into_iter().chain(values).collect();
        conjectures.sort_by_key(|conjecture| !conjecture.is_confirmed);
        Ok(conjectures)
    }

    fn readable_losses(&self, budget: &Budget) -> Result<Option<Conjecture>> {
        let is_lost = self.cases[0].is_lost();
        if self.cases.iter().all(|case| case.is_lost() == is_lost) {
            let words = format!("the player to move {} loses", if is_lost { "always" } else { "never" });
            return Ok(Some(Conjecture { words, ..self.of_losses(Statement::new(is_lost.to_string(), ""), None) }));
        }
        let pattern = losing::pattern(&self.names, &self.cases, budget)?;
        Ok(pattern.map(|condition| self.of_losses(condition.holds, condition.reach)))
    }

    fn of_values(&self, Statement { formula, words, .. }: Statement) -> Conjecture {
        let function = if self.sought == Sought::Numbers { "" } else { "grundy" };
        Conjecture {
            claim: format!("{function}({}) == {formula}", self.subject),
            formula,
            words: format!("the value is {words}"),
            is_of_values: true,
            further: self.further.clone(),
            is_confirmed: true,
        }
    }

    /// The formula holds only for cases within its `reach`, if it has one.
    fn of_losses(&self, Statement { formula, words, .. }: Statement, reach: Option<String>) -> Conjecture {
        Conjecture {
            claim: format!("loses({}) == ({formula})", self.subject),
            formula,
            words: format!("the player to move loses just when {words}"),
            is_of_values: false,
            further: reach.map_or(self.further.clone(), |reach| format!("{} if {reach}", self.further)),
            is_confirmed: self.cases[fitted(self.cases.len())..].iter().any(Observation::is_lost),
        }
    }
}
