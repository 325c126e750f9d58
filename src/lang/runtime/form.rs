//! The operators and built-ins on partizan values.

use super::VALUE_BYTES;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::FormOp;
use crate::lang::value::{Type, Value, print};
use crate::theory::partizan::{self, Calculator, Dyadic, Form, FormId, Side, Thermograph};

/// The characters of a value that an error quotes.
const QUOTED_WIDTH: usize = 60;
/// What it costs to set up a store.
const TICKS_PER_CALCULATION: usize = 256;

pub(super) fn apply(op: FormOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let number = |number: Dyadic| Value::Form(number.into());
    let first = || args[0].form();
    Ok(match op {
        FormOp::FromInt => number(args[0].int().into()),
        FormOp::Parse => Value::Form(partizan::read(args[0].text(), budget).map_err(|misreading| {
            Diagnostic::from(misreading)
                .note(format!("the text is {}", print::brief(args[0], &Type::Str, QUOTED_WIDTH)))
        })?),
        FormOp::Text => Value::str(first().exact(budget)?),
        FormOp::Add => add(first(), args[1].form(), budget)?,
        FormOp::Subtract => calculate(budget, |calculator| {
            let [minuend, subtrahend] = import_two(calculator, args)?;
            calculator.subtract(minuend, subtrahend)
        })?,
        FormOp::Negate => {
            calculate(budget, |calculator| calculator.import(first()).and_then(|id| calculator.negate(id)))?
        }
        FormOp::Times => calculate(budget, |calculator| {
            calculator.import(first()).and_then(|id| calculator.times(id, args[1].int()))
        })?,
        FormOp::Sum => {
            calculate(budget, |calculator| import_all(calculator, args[0]).and_then(|ids| calculator.sum(ids)))?
        }
        FormOp::AtMost => Value::bool(is_at_most(first(), args[1].form(), budget)?),
        FormOp::Confused => {
            Value::bool(!is_at_most(first(), args[1].form(), budget)? && !is_at_most(args[1].form(), first(), budget)?)
        }
        FormOp::Best(side) => calculate(budget, |calculator| best(calculator, side, args[0]))?,
        FormOp::New => calculate(budget, |calculator| {
            let (lefts, rights) = (import_all(calculator, args[0])?, import_all(calculator, args[1])?);
            calculator.form([&lefts, &rights])
        })?,
        FormOp::Options(side) => {
            let nimber = first().as_triple().filter(|triple| triple.ups == 0).map_or(0, |triple| triple.star);
            budget.reserve_items(nimber.into(), 8 * VALUE_BYTES)?;
            Value::list(first().options(side, budget)?.map(Value::Form))
        }
        FormOp::IsNumber => Value::bool(first().as_number().is_some()),
        FormOp::Birthday => {
            budget.tick(first().size())?;
            Value::Int(first().birthday()?)
        }
        FormOp::Stop(side) => number(first().stop(side).clone()),
        FormOp::Mean => number(Thermograph::of(first(), budget)?.mean),
        FormOp::Temperature => number(Thermograph::of(first(), budget)?.temperature),
        FormOp::Cool => {
            let Some(tax) = args[1].form().as_number().filter(|&tax| *tax >= Dyadic::ZERO) else {
                let tax = args[1].form().brief(QUOTED_WIDTH);
                return Err(Diagnostic::runtime(format!("a value is cooled by a number from 0 up, and not by {tax}"))
                    .help("`heat(v, t)` goes the other way"));
            };
            calculate(budget, |calculator| calculator.cool(first(), tax))?
        }
        FormOp::Heat => calculate(budget, |calculator| {
            let [form, reward] = import_two(calculator, args)?;
            calculator.heat(form, reward)
        })?,
        FormOp::Reduced => calculate(budget, |calculator| calculator.reduced(first()))?,
        FormOp::AtomicWeight if first().is_all_small() => {
            calculate(budget, |calculator| calculator.atomic_weight(first()))?
        }
        FormOp::AtomicWeight => {
            let value = first().brief(QUOTED_WIDTH);
            return Err(Diagnostic::runtime(format!("{value} is not all small, so it has no atomic weight"))
                .help("in an all-small game both players can move or neither; for any other, ask its `mean`"));
        }
    })
}

fn calculate(budget: &Budget, work: impl FnOnce(&mut Calculator) -> Result<FormId>) -> Result<Value> {
    budget.tick(TICKS_PER_CALCULATION)?;
    Calculator::afresh(budget, |calculator| work(calculator).and_then(|id| calculator.export(id))).map(Value::Form)
}

fn import_two(calculator: &mut Calculator, args: &[&Value]) -> Result<[FormId; 2]> {
    Ok([calculator.import(args[0].form())?, calculator.import(args[1].form())?])
}

fn import_all(calculator: &mut Calculator, collection: &Value) -> Result<Vec<FormId>> {
    collection.items().map(|item| calculator.import(item.form())).collect()
}

fn add(first: &Form, second: &Form, budget: &Budget) -> Result<Value> {
    if let (Some(first), Some(second)) = (first.as_triple(), second.as_triple()) {
        budget.tick(first.number.cost() + second.number.cost())?;
        return Ok(Value::Form(first.plus(second)?.into()));
    }
    calculate(budget, |calculator| {
        let terms = [calculator.import(first)?, calculator.import(second)?];
        calculator.sum(terms)
    })
}

fn is_at_most(lesser: &Form, greater: &Form, budget: &Budget) -> Result<bool> {
    budget.tick(TICKS_PER_CALCULATION)?;
    Calculator::afresh(budget, |calculator| {
        let (lesser, greater) = (calculator.import(lesser)?, calculator.import(greater)?);
        calculator.is_at_most(lesser, greater)
    })
}

/// The greatest of a `collection` for Left, or the least for Right. It has an item.
fn best(calculator: &mut Calculator, side: Side, collection: &Value) -> Result<FormId> {
    let ids = import_all(calculator, collection)?;
    let mut best = ids[0];
    for &id in &ids {
        if calculator.is_as_good(side, id, best)? {
            best = id;
        }
    }
    for &id in &ids {
        if !calculator.is_as_good(side, best, id)? {
            let [best, other] = [calculator.export(best)?, calculator.export(id)?].map(|form| form.brief(QUOTED_WIDTH));
            let extreme = if side == Side::Left { "greatest" } else { "least" };
            return Err(Diagnostic::runtime(format!(
                "these values have no {extreme}: {best} is confused with {other}"
            ))
            .help("compare numbers instead, such as their `mean` or their `left_stop`"));
        }
    }
    Ok(best)
}
