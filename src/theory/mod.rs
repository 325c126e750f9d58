//! The mathematics of games, with no knowledge of the language.

pub(crate) mod coupled;
mod grundy_value;
pub(crate) mod misere;
pub(crate) mod nim;
pub(crate) mod partizan;
pub(crate) mod period;
pub(crate) mod primes;
pub(crate) mod rule;
pub(crate) mod subtraction;

pub(crate) use grundy_value::{Convention, GrundyValue, Outcome};

/// A finite Grundy value: the size of the Nim heap that a position is worth.
pub(crate) type Nimber = u64;

/// The least natural number that is not among `values`.
pub(crate) fn mex(values: impl IntoIterator<Item = Nimber>) -> Nimber {
    let values: Vec<Nimber> = values.into_iter().collect();
    // The mex of n values is at most n, so greater values do not matter.
    let mut seen = vec![false; values.len() + 1];
    for value in values {
        if let Some(slot) = usize::try_from(value).ok().and_then(|value| seen.get_mut(value)) {
            *slot = true;
        }
    }
    seen.iter().take_while(|&&seen| seen).count() as Nimber
}
