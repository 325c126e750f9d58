//! The built-ins by which one rule asks about another: `options`, `moves`, `over`, and whether a position is legal.
//!
//! They are what makes an evaluator a host for running code, and why running rules may come back to list moves.

use super::evaluator::Evaluator;
use super::legality::{first_fault, require_impartial, require_legal};
use super::moves::{self, Move};
use crate::base::{Budget, Result};
use crate::exec::{Calls, Host};
use crate::lang::builtin::Ask;
use crate::lang::ir::Labels;
use crate::lang::value::{Part, Position, Value};

impl Host for Evaluator {
    #[inline(always)]
    fn calls(&mut self) -> &mut impl Calls {
        self
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        if ask != Ask::Fault {
            require_legal(self, position)?;
            require_impartial(position)?;
        }
        match ask {
            Ask::Fault => {
                let text = first_fault(self, position)?
                    .map(|fault| format!("{} is illegal: {}", fault.part.brief(), fault.reason));
                Ok(Value::str(text.unwrap_or_default()))
            }
            Ask::Options => {
                let position = &position.written_out(&self.budget)?;
                let moves = moves::all(self, position, Labels::Without)?;
                move_list(position, moves, |_, target| target, &self.budget)
            }
            Ask::Moves => {
                let position = &position.written_out(&self.budget)?;
                let moves = moves::all(self, position, Labels::With)?;
                labelled_list(position, moves, &self.budget)
            }
            Ask::Over => Ok(Value::bool(moves::show_an_end(&moves::first(self, position, Labels::Without, 2)?))),
            Ask::Grundy
            | Ask::Finite
            | Ask::Outcome
            | Ask::Wins
            | Ask::Loses
            | Ask::WinningMoves
            | Ask::Remoteness
            | Ask::Solvable
            | Ask::Distance
            | Ask::Value
            | Ask::Winner
            | Ask::Genus
            | Ask::MisereForm
            | Ask::Tame
            | Ask::Screen => unreachable!("the checker lets no rule ask a question"),
        }
    }
}

/// The list of the `moves` of `position`, each as a pair of its label and the whole position that it leaves.
pub(crate) fn labelled_list(position: &Position, moves: Vec<Move>, budget: &Budget) -> Result<Value> {
    move_list(position, moves, |label, target| Value::tuple(vec![label, target]), budget)
}

/// A list with one `item` for each of the `moves` of `position`, made of its label and the position that it leaves.
fn move_list(position: &Position, moves: Vec<Move>, item: fn(Value, Value) -> Value, budget: &Budget) -> Result<Value> {
    let mut items = Vec::with_capacity(moves.len());
    for found in moves {
        // Each item holds a copy of all the parts that the move leaves alone.
        budget.reserve((position.parts().len() + found.left.parts().len()) * size_of::<Part>())?;
        budget.tick(position.parts().len())?;
        let target = Value::Position(found.after(position));
        items.push(item(found.label, target));
    }
    Ok(Value::list(items))
}
