//! Pruned search: asks only whether a value is in a set, and stops as soon as it cannot be.
//!
//! After Lemoine and Viennot, *Nimbers are inevitable* (2012), and Beling and Rogalski, *On pruning search trees of
//! impartial games* (2020). A position with `n` options has a value from 0 to `n`, and each option rules one out.
//! That count is sound only where no cycle can be reached, even one that the search never meets, so the caller must
//! know that play ends.

use smallvec::SmallVec;

use super::{Node, Rules, solve};
use crate::diagnostic::{Diagnostic, Result};
use crate::theory::Nimber;
use crate::value::ones;

/// A set of values below 128.
type Values = u128;

/// Deeper than this, or with more options than a set holds, the plain search takes over.
const DEEPEST: usize = 400;
const MOST_TERMS: usize = 1 << 16;

/// An option with parts that have no value yet, smallest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Unknown {
    /// The sum of the squares of its parts' sizes: what splits evenly is cheapest.
    cost: usize,
    parts: SmallVec<[(usize, Node); 2]>,
    shift: Nimber,
}

fn single(value: Nimber) -> Values {
    if value < 128 { 1 << value } else { 0 }
}

fn without_largest(values: Values) -> Values {
    values ^ values.checked_ilog2().map_or(0, |largest| 1 << largest)
}

/// The values of the options of `node` that have one, and its other options, cheapest first. `None` if they are too many.
fn options<R: Rules>(rules: &mut R, node: Node) -> Result<Option<(Values, Vec<Unknown>)>> {
    rules.store().survey.begin(MOST_TERMS);
    let expanded = rules.expand(node, false);
    let (store, budget) = rules.store_and_budget();
    let terms = std::mem::take(&mut store.survey.terms);
    let (low, high) = store.survey.values();
    let mut known = high.fold(Values::from(low), |known, value| known | single(value));
    let mut unknown = Vec::with_capacity(terms.len());
    for option in terms.split_inclusive(|term| term.is_last) {
        let mut parts: SmallVec<[(usize, Node); 2]> = SmallVec::new();
        for term in option {
            // Two equal parts cancel.
            match parts.iter().position(|part| part.1 == term.node) {
                Some(twin) => drop(parts.swap_remove(twin)),
                None => parts.push((term.node.key.size(&store.table(term.node.family).interner), term.node)),
            }
        }
        parts.sort_unstable();
        let shift = option[option.len() - 1].shift;
        if parts.is_empty() {
            known |= single(shift)
        } else {
            unknown.push(Unknown { cost: parts.iter().map(|part| part.0 * part.0).sum(), parts, shift })
        }
    }
    store.survey.terms = terms;
    store.survey.terms.clear();
    budget.tick(8 + unknown.len())?;
    unknown.sort_unstable();
    unknown.dedup();
    let fits = expanded?.is_none() && !store.survey.overflowed && known.count_ones() as usize + unknown.len() < 127;
    Ok(fits.then_some((known, unknown)))
}

fn plainly<R: Rules>(rules: &mut R, node: Node) -> Result<Nimber> {
    solve(rules, node)?.finite().ok_or_else(|| {
        Diagnostic::runtime("a hint leads from a game that must end to one that need not").help("run `verify`")
    })
}

fn stored<R: Rules>(rules: &mut R, node: Node) -> Option<Nimber> {
    let store = rules.store();
    store.finite(store.cell(node))
}

/// The value of `option` if it is `wanted`; otherwise its value or nothing.
fn ask_option<R: Rules>(rules: &mut R, option: &Unknown, wanted: Values, depth: usize) -> Result<Option<Nimber>> {
    let Some((&(_, largest), smaller)) = option.parts.split_last().filter(|_| wanted != 0) else { return Ok(None) };
    let mut shift = option.shift;
    for &(_, part) in smaller {
        shift ^= exact(rules, part, depth)?;
    }
    let value = match shift {
        0 => ask(rules, largest, wanted, depth)?,
        1..128 => ask(
            rules,
            largest,
            ones(wanted).fold(0, |shifted, value| shifted | 1 << (Nimber::from(value) ^ shift)),
            depth,
        )?,
        _ => Some(exact(rules, largest, depth)?),
    };
    Ok(value.map(|value| value ^ shift))
}

/// The value of `node` if it is `wanted`; otherwise its value or nothing.
fn ask<R: Rules>(rules: &mut R, node: Node, wanted: Values, depth: usize) -> Result<Option<Nimber>> {
    if let Some(value) = stored(rules, node) {
        return Ok(Some(value));
    }
    let wanted = wanted & !Values::from(rules.store().ruled_out.get(&node).copied().unwrap_or(0));
    if wanted == 0 {
        return Ok(None);
    }
    let answer = search(rules, node, wanted, depth)?;
    let (store, budget) = rules.store_and_budget();
    if answer.is_none() {
        budget.reserve(if store.ruled_out.len() == store.ruled_out.capacity() {
            2 * store.ruled_out.allocation_size()
        } else {
            0
        })?;
        *store.ruled_out.entry(node).or_default() |= wanted as u32;
    }
    Ok(answer)
}

fn search<R: Rules>(rules: &mut R, node: Node, wanted: Values, depth: usize) -> Result<Option<Nimber>> {
    let Some((known, unknown)) =
        (if node.family == rules.pruned_family() && depth < DEEPEST { options(rules, node)? } else { None })
    else {
        return plainly(rules, node).map(Some);
    };
    // Once the known options have struck their values, one candidate more is left than there are unknown ones.
    let mut possible = ones(!known).take(unknown.len() + 1).fold(0, |all, value| all | 1 << value);
    let (up_to_wanted, mut is_sure) = (Values::MAX >> wanted.leading_zeros(), true);
    for option in &unknown {
        if possible & wanted == 0 {
            return Ok(None);
        }
        let answer = ask_option(rules, option, without_largest(possible) & up_to_wanted, depth + 1)?;
        is_sure &= answer.is_some();
        possible = answer
            .map(single)
            .filter(|value| value & possible != 0)
            .map_or(without_largest(possible), |value| possible ^ value);
    }
    if !is_sure && possible & up_to_wanted == 0 {
        return Ok(None);
    }
    let ((store, budget), value) = (rules.store_and_budget(), possible.trailing_zeros().into());
    store.set_finite(node, value, budget).map(|()| Some(value))
}

/// Asks the options about 0, then 1, and so on, until none has the value.
fn exact<R: Rules>(rules: &mut R, node: Node, depth: usize) -> Result<Nimber> {
    if let Some(value) = stored(rules, node) {
        return Ok(value);
    }
    let Some((mut known, mut unknown)) =
        (if node.family == rules.pruned_family() && depth < DEEPEST { options(rules, node)? } else { None })
    else {
        return plainly(rules, node);
    };
    let mut next = 0;
    while next < unknown.len() {
        let value = Nimber::from(known.trailing_ones());
        match ask_option(rules, &unknown[next], single(value), depth + 1)? {
            Some(found) => {
                known |= single(found);
                unknown.remove(next);
                next = if found == value { 0 } else { next };
            }
            None => next += 1,
        }
    }
    let ((store, budget), value) = (rules.store_and_budget(), known.trailing_ones().into());
    store.set_finite(node, value, budget).map(|()| value)
}

/// Finds and stores the value of `node`, in a family whose play must end.
pub(crate) fn value<R: Rules>(rules: &mut R, node: Node) -> Result<Nimber> {
    exact(rules, node, 0)
}

/// Whether `node` is lost, in a family whose play must end.
pub(crate) fn is_lost<R: Rules>(rules: &mut R, node: Node) -> Result<bool> {
    ask(rules, node, 1, 0).map(|value| value == Some(0))
}
