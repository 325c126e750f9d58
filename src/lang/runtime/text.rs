//! The built-ins that only strings have. What they share with lists is in `list`.

use super::{TEXT_BYTES_PER_TICK, room_for};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::TextOp;
use crate::lang::value::{Type, Value, print};

/// The characters of a string that an error quotes.
const QUOTED_WIDTH: usize = 60;

pub(super) fn apply(op: TextOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    if let Value::Str(text) = args[0] {
        budget.tick(text.len() / TEXT_BYTES_PER_TICK)?;
    }
    match op {
        TextOp::Parse => args[0].text().trim().parse().map(Value::Int).map_err(|_| {
            let quoted = print::brief(args[0], &Type::Str, QUOTED_WIDTH);
            Diagnostic::runtime(format!("{quoted} is not an integer of 64 bits"))
                .help("`int` reads decimal digits, with a sign or without")
        }),
        TextOp::Join => join(args[0], args[1].text(), budget),
        TextOp::Split => {
            let text = args[0].text();
            let separator = args[1].text();
            room_for(count_matches("split", text, separator)?, budget)?;
            Ok(Value::list(text.split(separator).map(Value::str)))
        }
        TextOp::Replace => {
            let text = args[0].text();
            let old = args[1].text();
            let new = args[2].text();
            let count = count_matches("replace", text, old)?;
            budget.reserve_items(text.len() as u128 + count as u128 * new.len() as u128, 2)?;
            Ok(Value::str(text.replace(old, new)))
        }
    }
}

fn join(strings: &Value, separator: &str, budget: &Budget) -> Result<Value> {
    budget.tick(strings.len())?;
    let bytes = strings.items().map(|item| item.text().len() as u128 + separator.len() as u128).sum();
    budget.reserve_items(bytes, 2)?;
    let mut text = String::new();
    for (index, item) in strings.items().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        text.push_str(item.text());
    }
    Ok(Value::str(text))
}

/// How often `pattern` occurs in `text`. An empty pattern is an error of the built-in `function`.
fn count_matches(function: &str, text: &str, pattern: &str) -> Result<usize> {
    if pattern.is_empty() {
        return Err(Diagnostic::runtime(format!("`{function}` cannot look for the empty string"))
            .help("`list(s)` gives the characters"));
    }
    Ok(text.matches(pattern).count())
}
