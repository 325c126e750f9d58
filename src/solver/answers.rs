//! Keeps in the cache the answer to each question that has cost something, under a fingerprint of its position.
//!
//! That serves every method, also those whose tables cannot be kept. And a question that is asked again needs no table
//! to be read. So an answer from here leaves nothing solved, and is only for callers that want no more than the answer.

use super::appraisal::appraise;
use super::proofs::Appraisal;
use super::values::Solver;
use super::{outcomes, partizan};
use crate::base::cache::{Reader, Writer};
use crate::base::{Budget, ErrorKind, Metered, Result};
use crate::lang::value::Position;
use crate::theory::partizan::{Calculator, Form};
use crate::theory::{GrundyValue, Outcome};

/// An answer is worth keeping once it has cost so much: about a tenth of a millisecond.
const WORTH_KEEPING_TICKS: u64 = 5_000;
/// A partizan value must also have cost so much for each of its followers.
const TICKS_PER_KEPT_FOLLOWER: u64 = 2_000;

/// A kind of answer.
trait Keepable: Sized {
    /// The question that it answers.
    const QUESTION: &'static str;

    fn write(&self, out: &mut Writer, budget: &Budget) -> Result<()>;

    fn read(page: &mut Reader, budget: &Budget) -> Result<Self>;

    fn worth_keeping_from(&self) -> u64 {
        WORTH_KEEPING_TICKS
    }
}

impl Keepable for GrundyValue {
    const QUESTION: &'static str = "grundy";

    fn write(&self, out: &mut Writer, _: &Budget) -> Result<()> {
        match self {
            GrundyValue::Finite(value) => out.flag(true).number(*value),
            GrundyValue::Infinite(exits) => out.flag(false).list(exits.iter().copied()),
        };
        Ok(())
    }

    fn read(page: &mut Reader, _: &Budget) -> Result<GrundyValue> {
        Ok(if page.flag() { GrundyValue::Finite(page.number()) } else { GrundyValue::Infinite(page.list().collect()) })
    }
}

impl Keepable for Outcome {
    const QUESTION: &'static str = "outcome";

    fn write(&self, out: &mut Writer, _: &Budget) -> Result<()> {
        out.count(*self as usize);
        Ok(())
    }

    fn read(page: &mut Reader, _: &Budget) -> Result<Outcome> {
        Ok(Outcome::ALL[page.count() % Outcome::ALL.len()])
    }
}

impl Keepable for Form {
    const QUESTION: &'static str = "value";

    fn write(&self, out: &mut Writer, budget: &Budget) -> Result<()> {
        Calculator::afresh(budget, |calculator| calculator.write(self, out))
    }

    fn read(page: &mut Reader, budget: &Budget) -> Result<Form> {
        Calculator::afresh(budget, |calculator| calculator.read(page))
    }

    fn worth_keeping_from(&self) -> u64 {
        WORTH_KEEPING_TICKS.max(TICKS_PER_KEPT_FOLLOWER * self.size() as u64)
    }
}

impl Solver {
    fn look_up<T: Keepable>(&mut self, position: &Position) -> Result<Option<T>> {
        let budget = self.rules.budget();
        let Some(answers) = self.answers.about(position, &self.rules.evaluator)? else { return Ok(None) };
        let Some(bytes) = answers.get(T::QUESTION, position, budget)? else { return Ok(None) };
        let answer = T::read(&mut Reader { bytes }, budget)?;
        match self.meet(position) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(error),
            Ok(()) | Err(_) => Ok(Some(answer)),
        }
    }

    /// Makes the instances that a search from `position` would begin with. Each takes the layout of its keys from the
    /// first position that it meets, and a later question finds its table in the cache only under the same layout.
    fn meet(&mut self, position: &Position) -> Result<()> {
        self.rules.asked.note(position);
        for part in position.parts() {
            match part.misere_of() {
                Some(inner) if inner.is_single() => {
                    self.rules.resolve_any(inner, self.rules.evaluator.stage_without_worth())?
                }
                Some(_) => continue,
                None => self.rules.resolve_any(&part.clone().into(), self.rules.evaluator.first_stage())?,
            };
            if let Some((_, inner)) = part.turn() {
                self.meet(inner)?;
            }
        }
        Ok(())
    }

    /// Keeps an `answer` if it has cost enough since the tick at which its question was `asked`.
    fn keep<T: Keepable>(&mut self, position: &Position, answer: &T, asked: u64) -> Result<()> {
        if self.budget().ticks() - asked >= answer.worth_keeping_from()
            && let Some(answers) = self.answers.about(position, &self.rules.evaluator)?
        {
            // An answer must not be lost to a limit that is reached while it is being kept.
            let mut out = Writer::default();
            answer.write(&mut out, &Budget::unlimited())?;
            answers.add(T::QUESTION, position, &out.bytes, self.rules.budget())?;
        }
        Ok(())
    }

    #[inline]
    fn kept_or<T: Keepable>(&mut self, position: &Position, find: impl FnOnce(&mut Solver) -> Result<T>) -> Result<T> {
        if self.budget().limits.cache.is_none() {
            return find(self);
        }
        if let Some(answer) = self.look_up(position)? {
            return Ok(answer);
        }
        let asked = self.budget().ticks();
        let answer = find(self)?;
        self.keep(position, &answer, asked)?;
        Ok(answer)
    }
}

/// The Grundy value of a legal position.
pub(crate) fn value(solver: &mut Solver, position: &Position) -> Result<GrundyValue> {
    solver.kept_or(position, |solver| solver.value(position))
}

/// Who wins a legal position.
pub(crate) fn outcome(solver: &mut Solver, position: &Position) -> Result<Outcome> {
    solver.kept_or(position, |solver| outcomes::outcome(solver, position))
}

/// The canonical form of a legal position.
pub(crate) fn form(solver: &mut Solver, position: &Position) -> Result<Form> {
    solver.kept_or(position, |solver| partizan::value(solver, position))
}

/// The same, unless `find` meets a cycle.
pub(crate) fn form_by(
    solver: &mut Solver,
    position: &Position,
    find: impl FnOnce(&mut Solver) -> Result<Option<Form>>,
) -> Result<Option<Form>> {
    if let Some(form) = solver.look_up(position)? {
        return Ok(Some(form));
    }
    let asked = solver.budget().ticks();
    let form = find(solver)?;
    form.iter().try_for_each(|form| solver.keep(position, form, asked))?;
    Ok(form)
}

/// As [`appraise`]. If the cache has no value, the search begins with the `prelude`.
pub(crate) fn appraisal(
    solver: &mut Solver,
    position: &Position,
    prelude: impl FnOnce(&mut Solver) -> Result<()>,
) -> Result<Appraisal> {
    if let Some(value) = solver.look_up::<GrundyValue>(position)? {
        return Ok(value.into());
    }
    let asked = solver.budget().ticks();
    prelude(solver)?;
    let appraisal = appraise(solver, position)?;
    appraisal.value.iter().try_for_each(|value| solver.keep(position, value, asked))?;
    Ok(appraisal)
}
