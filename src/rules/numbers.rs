//! Runs the routines by which a method learns of many states at once. They emit natural numbers, where an option
//! generator emits states: see [`Expr::numbers`](crate::lang::ir::Expr::numbers).

use super::evaluator::Evaluator;
use crate::base::{Budget, Metered, Result};
use crate::exec::{self, Calls, Frame, Host, Mode, Tracing};
use crate::graph::{Batch, Demand, Key, Summand};
use crate::lang::builtin::Ask;
use crate::lang::ir::Routine;
use crate::lang::value::{Position, Value};

/// A routine of numbers whose parameters are integers, with the numbers of its last run.
pub(crate) struct NumberRoutine {
    frame: Box<Frame>,
    numbers: Vec<u64>,
}

impl NumberRoutine {
    pub fn new(routine: &Routine) -> NumberRoutine {
        NumberRoutine { frame: Frame::new(&exec::compile(routine, Mode::Keys, Tracing::Off)), numbers: vec![] }
    }

    /// The numbers that it emits for these `args`.
    pub fn run(&mut self, args: &[i64], evaluator: &mut Evaluator) -> Result<&[u64]> {
        self.numbers.clear();
        self.frame.restart().0.copy_from_slice(args);
        let mut host = Collector { evaluator, numbers: &mut self.numbers };
        exec::generate_options(&mut self.frame, Batch::LARGEST, &mut host)?;
        Ok(&self.numbers)
    }

    /// Gives back the memory of the last run.
    pub fn release(&mut self) {
        self.numbers = Vec::new();
    }
}

struct Collector<'a> {
    evaluator: &'a mut Evaluator,
    numbers: &'a mut Vec<u64>,
}

impl Metered for Collector<'_> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.evaluator.budget
    }
}

impl Host for Collector<'_> {
    #[inline(always)]
    fn calls(&mut self) -> &mut impl Calls {
        self.evaluator
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        self.evaluator.ask(ask, position)
    }

    fn key(&mut self, ints: &[i64], _: &[&Value]) -> Result<Option<Key>> {
        Ok(Some(Key::of_natural(ints[0])))
    }

    fn emit_batch(&mut self, summands: &[Summand]) -> Demand {
        self.numbers.extend(summands.iter().map(|summand| summand.key.low));
        Demand::More
    }
}
