//! How the reading of a rule can end, and what it may cost.

use crate::base::{Budget, Diagnostic, Result, Span, stack};

/// A rule that takes more steps than this to read is left to the general search.
const MOST_STEPS: usize = 2_000_000;
/// A step of a reader costs about this many steps of a running rule.
const TICKS_PER_STEP: usize = 8;

/// What keeps a rule from a method.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle(pub String);

impl Obstacle {
    pub fn few_moves() -> Obstacle {
        Obstacle("it has so few moves that no other method would gain".to_owned())
    }

    pub(super) fn parities() -> Obstacle {
        Obstacle("odd and even heaps follow different rules".to_owned())
    }

    /// A `problem` with the code at `span`, which is quoted as its subject.
    pub(super) fn at(span: &Span, problem: &str) -> Obstacle {
        Obstacle(format!("`{}` {problem}", span.brief()))
    }
}

/// What a reader makes of a rule.
pub(crate) enum ShapeReading<T> {
    Shape(T),
    Refused(Obstacle),
}

/// Counts the steps of a reader, against the command's budget and against [`MOST_STEPS`].
pub(super) struct StepCounter<'a> {
    budget: &'a Budget,
    steps: usize,
    /// The limit that has ended the reading, if one has.
    stop: Option<Diagnostic>,
}

impl StepCounter<'_> {
    pub fn step(&mut self, span: &Span) -> Result<(), Obstacle> {
        self.steps += 1;
        if self.stop.is_none() {
            self.stop = self.budget.tick(TICKS_PER_STEP).err();
        }
        if self.stop.is_some() || self.steps > MOST_STEPS || stack::is_short() {
            return Err(Obstacle::at(span, "has too many cases"));
        }
        Ok(())
    }
}

/// Runs a reader under the `budget`. A limit is an error and not an obstacle, since it says nothing about the rule.
pub(super) fn metered<T>(
    budget: &Budget,
    read: impl FnOnce(&mut StepCounter) -> Result<T, Obstacle>,
) -> Result<ShapeReading<T>> {
    let mut counter = StepCounter { budget, steps: 0, stop: None };
    let reading = match read(&mut counter) {
        Ok(shape) => ShapeReading::Shape(shape),
        Err(obstacle) => ShapeReading::Refused(obstacle),
    };
    match counter.stop {
        Some(limit) => Err(limit),
        None => Ok(reading),
    }
}
