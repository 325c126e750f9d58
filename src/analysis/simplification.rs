//! Tells what becomes of each option of a partizan game on the way to its canonical form.

use crate::base::{Budget, Result};
use crate::theory::partizan::{Calculator, Form, FormId, Side};

/// What becomes of one option. Other options are given by their indexes among those of the same player.
pub(crate) enum Fate {
    /// It stays in the canonical form.
    Kept,
    /// An earlier one has the same value.
    Repeats(usize),
    /// Another is better for this player in every sum.
    Dominated(usize),
    /// The opponent has a `reply` that is at least as good for the opponent as the whole game was. The player's own
    /// options in that reply take its place.
    Reverses { reply: Form, replacements: Vec<Form> },
}

/// The fate of each of the `options` of a `side`, in the `game` that they are options of.
pub(crate) fn fates(game: &Form, side: Side, options: &[Form], budget: &Budget) -> Result<Vec<Fate>> {
    Calculator::afresh(budget, |calculator| {
        let whole = calculator.import(game)?;
        let ids: Vec<FormId> = options.iter().map(|option| calculator.import(option)).collect::<Result<_>>()?;
        let mut fates = Vec::new();
        for (index, option) in options.iter().enumerate() {
            fates.push(match best_above(calculator, side, &ids, index)? {
                best if best == index => reversal(calculator, side, option, whole, budget)?,
                best if ids[best] == ids[index] => Fate::Repeats(best),
                best => Fate::Dominated(best),
            });
        }
        Ok(fates)
    })
}

/// The first of the options that nothing dominates, among those that are as good as the one with this `index`.
fn best_above(calculator: &mut Calculator, side: Side, ids: &[FormId], index: usize) -> Result<usize> {
    let mut best = ids[index];
    for &other in ids {
        if calculator.is_as_good(side, other, best)? {
            best = other;
        }
    }
    Ok(ids.iter().position(|&id| id == best).unwrap_or(index))
}

fn reversal(calculator: &mut Calculator, side: Side, option: &Form, whole: FormId, budget: &Budget) -> Result<Fate> {
    for reply in option.options(side.opponent(), budget)? {
        let id = calculator.import(&reply)?;
        if calculator.is_as_good(side.opponent(), id, whole)? {
            let replacements = reply.options(side, budget)?.map(|option| budget.tick(32).map(|()| option));
            let replacements = replacements.collect::<Result<_>>()?;
            return Ok(Fate::Reverses { reply, replacements });
        }
    }
    Ok(Fate::Kept)
}
