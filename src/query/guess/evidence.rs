//! The cases that a guess is made from. A pattern is fitted on the smaller ones, and the larger ones test it.

/// One case that a conjecture has to fit.
#[derive(Clone)]
pub(super) struct Observation {
    /// The values of the loops' variables.
    pub point: Vec<i64>,
    /// `None` for an infinite value.
    pub value: Option<i64>,
}

impl Observation {
    pub fn is_lost(&self) -> bool {
        self.value == Some(0)
    }

    /// How far from the origin the case lies.
    pub fn size(&self) -> u64 {
        self.point.iter().map(|number| number.unsigned_abs()).max().unwrap_or(0)
    }
}

/// How many of so many cases a pattern is fitted on.
pub(super) fn fitted(cases: usize) -> usize {
    cases * 2 / 3
}

/// Some of the cases, in order of size.
pub(super) struct Evidence<'a> {
    pub cases: Vec<&'a Observation>,
    /// How many of them may be used for fitting.
    fitted_count: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(cases: &'a [Observation]) -> Evidence<'a> {
        Evidence { cases: cases.iter().collect(), fitted_count: fitted(cases.len()) }
    }

    pub fn fitted(&self) -> &[&'a Observation] {
        &self.cases[..self.fitted_count]
    }

    /// The evidence that is left when the cases that are `set_aside` are gone.
    pub fn without(&self, set_aside: impl Fn(&Observation) -> bool) -> Evidence<'a> {
        Evidence {
            cases: self.cases.iter().copied().filter(|case| !set_aside(case)).collect(),
            fitted_count: self.fitted().iter().filter(|case| !set_aside(case)).count(),
        }
    }
}

/// How many bits it takes to say which of so many `cases` the `lost` ones are. A short description of fewer bits than
/// its own fits by chance.
pub(super) fn information(lost: usize, cases: usize) -> f64 {
    let fewer = lost.min(cases - lost);
    (0..fewer).map(|index| ((cases - index) as f64 / (fewer - index) as f64).log2()).sum()
}
