//! A partizan game as two impartial ones that call each other: one with Left to move, and one with Right.
//!
//! Those are what `left_first` and `right_first` of one game are solved as. So they are compiled like any other game,
//! and every method for winners serves them.

use std::sync::Arc;

use super::{Ending, Expr, Game, Head, Hint, MoveClause};
use crate::lang::builtin::{Op, PositionOp};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::HintKind;
use crate::theory::partizan::Side;

/// Gives the game that a partizan one is with a side to move, if it has one.
pub(crate) type WithTurn<'a> = &'a dyn Fn(&Signature, Side) -> Option<Arc<Signature>>;

/// The `game` with this `mover` to move, under that `signature`.
pub(crate) fn with_turn(game: &Game, mover: Side, signature: Arc<Signature>, with_turn: WithTurn) -> Game {
    let passing_the_turn = |flow: &Expr| {
        let flow = flow.map_leaves(&mut |leaf| {
            leaf.with_args(vec![leaf.args[0].clone(), target_for(mover.opponent(), &leaf.args[1], with_turn)])
        });
        MoveClause { owner: None, flow }
    };
    let ending = |own: &Ending| Ending { outcome: own.outcome_for(Some(mover)), winner: None, ..own.clone() };
    // A hint that splits the game would need the turn in a sum. A later one may count on its not applying, and goes
    // too.
    let hint = |own: &Hint| {
        let target = target_for(mover, &own.target, with_turn);
        let needs_whole_sums = target.any(&|node| matches!(&node.head, Head::Part(game) if game.mover().is_some()));
        (!needs_whole_sums).then(|| Hint { kind: own.kind, condition: own.condition.clone(), target })
    };
    Game {
        signature,
        params: game.params.clone(),
        fixed: game.fixed.clone(),
        lets: game.lets.clone(),
        requirements: game.requirements.clone(),
        endings: game.endings.iter().map(ending).collect(),
        moves: game.flows(Some(mover)).map(passing_the_turn).collect(),
        hints: game.hints_of(HintKind::SameAs).map_while(hint).collect(),
        show: None,
        players: None,
        span: game.span.clone(),
    }
}

/// The position `target` with this `mover` to move.
fn target_for(mover: Side, target: &Expr, with_turn: WithTurn) -> Expr {
    match (&target.head, &target.args[..]) {
        (Head::If | Head::Let(_), [value, branches @ ..]) => {
            let branches = branches.iter().map(|branch| target_for(mover, branch, with_turn));
            target.with_args([value.clone()].into_iter().chain(branches).collect())
        }
        (Head::Op(Op::Position(PositionOp::Negate)), [inner]) => target_for(mover.opponent(), inner, with_turn),
        (Head::Part(game), _) if let Some(own) = with_turn(game, mover) => {
            Expr { head: Head::Part(own), ..target.clone() }
        }
        (Head::Literal(position), _) if position.position().parts().is_empty() => target.clone(),
        _ => {
            let first = Head::Part(Signature::built_in(Signature::first(mover)).clone());
            Expr::new(first, vec![target.clone()], Type::Position, &target.span)
        }
    }
}
