//! What only strings do.

use super::room_for;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::TextOp;
use crate::lang::value::{Type, Value, print};

pub(super) fn apply(op: TextOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    if let Value::Str(text) = args[0] {
        budget.tick(text.len() / 16)?;
    }
    let searched = |function: &str| match args[1].text() {
        "" => Err(Diagnostic::runtime(format!("`{function}` cannot look for the empty string"))
            .help("`list(s)` gives the characters")),
        pattern => Ok((pattern, args[0].text().matches(pattern).count())),
    };
    match op {
        TextOp::Parse => args[0].text().trim().parse().map(Value::Int).map_err(|_| {
            Diagnostic::runtime(format!("{} is not an integer of 64 bits", print::brief(args[0], &Type::Str, 60)))
                .help("`int` reads decimal digits, with a sign or without")
        }),
        TextOp::Join => {
            let separator = args[1].text();
            budget.tick(args[0].len())?;
            budget.reserve_items(args[0].items().map(|item| (item.text().len() + separator.len()) as u128).sum(), 2)?;
            let mut text = String::new();
            for (index, item) in args[0].items().enumerate() {
                text.extend([if index == 0 { "" } else { separator }, item.text()]);
            }
            Ok(Value::str(text))
        }
        TextOp::Split => {
            let (separator, count) = searched("split")?;
            room_for(count, budget)?;
            Ok(Value::list(args[0].text().split(separator).map(Value::str)))
        }
        TextOp::Replace => {
            let (old, count) = searched("replace")?;
            budget.reserve_items(args[0].text().len() as u128 + count as u128 * args[2].text().len() as u128, 2)?;
            Ok(Value::str(args[0].text().replace(old, args[2].text())))
        }
    }
}
