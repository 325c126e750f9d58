//! The warning for a `same as` or a `worth` that does not hold.

use crate::analysis::verify::{WrongHint, verify_by};
use crate::base::{Diagnostic, Result};
use crate::lang::value::Part;
use crate::solver::Solver;
use crate::syntax::ast::HintKind;

/// The warning for the smallest counterexample that play from `root` reaches, if there is one.
pub(super) fn below(solver: &mut Solver, root: &Part) -> Result<Option<Diagnostic>> {
    Ok(verify_by(solver, &[root.clone().into()])?.wrong.as_ref().map(warning))
}

fn warning(WrongHint { hint, values: [own, hinted], turns_the_board }: &WrongHint) -> Diagnostic {
    let (from, to) = (hint.from.brief(), hint.to.brief());
    let word = match hint.kind {
        HintKind::Worth => "worth",
        HintKind::SameAs => "same as",
    };
    if own == hinted && hint.kind == HintKind::SameAs && !turns_the_board {
        return Diagnostic::warning(format!(
            "this `{word}` is false, so misère play and the lengths of games may be wrong"
        ))
        .at(&hint.span)
        .note(format!("{from} and {to} both have {own}, but their moves or their goals do not match"))
        .help("write `worth` if only the values are meant to agree, and test that with `verify`");
    }
    Diagnostic::warning(format!("this `{word}` is false, so answers that use it may be wrong"))
        .at(&hint.span)
        .note(format!("by the rules {from} has {own}, but {to} has {hinted}"))
        .help(if *turns_the_board {
            WrongHint::TURN_ADVICE
        } else {
            "mend the hint or give it an `if`, and test it with `verify`; `--no-hints` answers without it"
        })
}
