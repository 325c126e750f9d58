//! Builds the option generator: the form of a game's rules that solvers run. It makes no label, and builds no position
//! for a move within the game.
//!
//! The tests of legality and the hints are copied to each move, so that only their results are looked up.

use super::{Emit, Expr, Game, Head, Hint, Routine, Stage, Var};
use crate::base::Span;
use crate::lang::builtin::{Comparison, Fold, Op, PositionOp};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::HintKind;
use crate::theory::Outcome;

/// Past this many nodes of copied tests and hints, the remaining moves build their targets as positions.
const MOST_COPIED: usize = 20_000;

/// The option generator of `game`: a flow that emits every option. Its parameters are the state and then the fixed
/// ones.
///
/// The target of a move meets the hints from `stage` on. Every target, of a move or of a hint, is first passed through
/// `prepare`, which may simplify it.
pub(crate) fn routine(game: &Game, stage: Stage, prepare: &mut impl FnMut(&Expr) -> Expr) -> Routine {
    let span = &game.span;
    let prepared =
        |hint: &Hint| Hint { kind: hint.kind, condition: hint.condition.clone(), target: prepare(&hint.target) };
    let hints: Vec<Hint> = game.hints.iter().map(prepared).collect();
    let mut builder = GeneratorBuilder { game, stage, hints: &hints, copied: 0 };
    let moves = Expr::each(game.moves.clone(), span).map_leaves(&mut |leaf| builder.option(&prepare(&leaf.args[1])));
    let body = game.endings.iter().rfold(moves, |rest, ending| {
        // A win is one move to the empty sum, and a draw is one move to the same position.
        let claim = match ending.outcome {
            Outcome::Lose => vec![],
            Outcome::Win => vec![builder.emit(Emit::End, vec![])],
            Outcome::Draw => vec![builder.emit(Emit::Move, builder.state(&game.params))],
        };
        ending.condition.clone().choose(Expr::each(claim, span), rest)
    });
    let params = game.state_of(&game.params).chain(game.fixed_of(&game.params)).cloned().collect();
    Routine { params, body: game.with_lets(body) }
}

/// The terms of a sum that is written out. `zero` has none.
fn terms(position: &Expr) -> Vec<&Expr> {
    match position.as_op(&Op::Position(PositionOp::Plus)) {
        Some(args) => args.iter().flat_map(terms).collect(),
        None if position.as_literal().is_some_and(|value| value.position().parts().is_empty()) => vec![],
        None => vec![position],
    }
}

/// Turns an `if` or a `let` whose value is a position into a flow, with the flow of each branch in place of that
/// branch.
fn with_branch_flows(position: &Expr, flow_of: impl FnMut(&Expr) -> Expr) -> Expr {
    let mut args = vec![position.args[0].clone()];
    args.extend(position.args[1..].iter().map(flow_of));
    Expr::flow(position.head.clone(), args, &position.span)
}

struct GeneratorBuilder<'a> {
    game: &'a Game,
    /// The stage at which the target of a move starts.
    stage: Stage,
    /// The game's hints, with their targets prepared.
    hints: &'a [Hint],
    /// How many nodes of tests and hints have been copied.
    copied: usize,
}

impl<'a> GeneratorBuilder<'a> {
    /// Reads the state among the `args` of a position.
    fn state(&self, args: &[Var]) -> Vec<Expr> {
        self.game.state_of(args).map(|var| var.read(&self.game.span)).collect()
    }

    fn emit(&self, emit: Emit, args: Vec<Expr>) -> Expr {
        Expr::emit(emit, args, &self.game.span)
    }

    /// The hints that a position of this game meets from `stage` on, in that order.
    fn hints_from(&self, stage: Stage) -> Vec<&'a Hint> {
        let mut hints = Vec::new();
        for (kind, met_at) in [(HintKind::Worth, Stage::Worth), (HintKind::SameAs, Stage::SameAs)] {
            if stage <= met_at {
                hints.extend(self.hints.iter().filter(|hint| hint.kind == kind));
            }
        }
        hints
    }

    /// The arguments of `term`, if it is a position of this game and there is still room to copy its tests and hints.
    fn own_args<'e>(&self, term: &'e Expr) -> Option<&'e [Expr]> {
        if self.copied < MOST_COPIED { self.game.own_args(term) } else { None }
    }

    /// The test of whether the position with these `args` is legal.
    fn legality_test(&mut self, args: &[Var]) -> Expr {
        let tests = self.game.legality().into_iter().map(|test| test.condition);
        let all = self.game.with_lets(tests.fold(Expr::bool(true, &self.game.span), Expr::and));
        self.copied += all.size();
        all.instantiate(&self.game.params, args)
    }

    /// Whether the only test of legality is of plain `nat`s, which [`Emit::Move`] and [`Emit::Split`] make by
    /// themselves.
    fn tests_only_nats(&self) -> bool {
        let needs_other_test = |ty: &Type| *ty != Type::Nat && (ty.holds(&Type::Nat) || ty.holds(&Type::Position));
        let mut state = self.game.state_of(&self.game.signature.params);
        self.game.requirements.is_empty() && !state.any(|param| needs_other_test(&param.ty))
    }

    /// The flow that emits the `target` of a move as one option.
    fn option(&mut self, target: &Expr) -> Expr {
        if let Head::If | Head::Let(_) = target.head {
            return with_branch_flows(target, |branch| self.option(branch));
        }
        let terms = terms(target);
        let Some(own) = terms.iter().map(|term| self.own_args(term)).collect::<Option<Vec<&[Expr]>>>() else {
            return Expr::emit(Emit::Target, vec![target.clone()], &target.span);
        };
        let width = self.game.params.len();
        Expr::bind_all(own.concat(), |vars| {
            let parts: Vec<&[Var]> = (0..own.len()).map(|index| &vars[index * width..][..width]).collect();
            self.own_option(&parts, &target.span)
        })
    }

    /// The flow that emits a sum of positions of this game, given the arguments of each of its `parts`.
    fn own_option(&mut self, parts: &[&[Var]], span: &Span) -> Expr {
        let is_unhinted = self.hints_from(self.stage).is_empty();
        let at_once = match parts {
            [only] if is_unhinted => Some(Expr::emit(Emit::Move, self.state(only), span)),
            [left, right] if is_unhinted => {
                Some(Expr::emit(Emit::Split, [self.state(left), self.state(right)].concat(), span))
            }
            _ => None,
        };
        let option = match at_once {
            Some(option) if self.tests_only_nats() => return option,
            Some(option) => option,
            None => {
                let mut flows: Vec<Expr> = parts.iter().map(|args| self.own_part(args, self.stage)).collect();
                flows.push(Expr::emit(Emit::End, vec![], span));
                Expr::each(flows, span)
            }
        };
        let is_legal = parts.iter().map(|args| self.legality_test(args)).fold(Expr::bool(true, span), Expr::and);
        // A move to one illegal position is simply no move, but an illegal part of a sum is an error.
        if parts.len() == 1 {
            is_legal.guard(option)
        } else {
            is_legal.choose(option, self.emit(Emit::IllegalMove, vec![]))
        }
    }

    /// The flow that emits the parts that the legal position with these `args` comes to, by the hints from `stage` on.
    fn own_part(&mut self, args: &[Var], stage: Stage) -> Expr {
        let game = self.game;
        let mut flow = self.emit(Emit::Part, self.state(&game.params));
        for hint in self.hints_from(stage).into_iter().rev() {
            let parts = match hint.kind {
                HintKind::SameAs => self.hinted(&hint.target, Stage::Moves),
                HintKind::Worth => {
                    let trust = self.emit(Emit::Trust, vec![]);
                    Expr::each(vec![trust, self.hinted(&hint.target, Stage::SameAs)], &game.span)
                }
            };
            flow = hint.condition.clone().choose(parts, flow);
        }
        let flow = game.with_lets(flow).instantiate(&game.params, args);
        self.copied += flow.size();
        flow
    }

    /// The flow that emits the parts of a hint's `position`, of which those of this game go on at `stage`.
    fn hinted(&mut self, position: &Expr, stage: Stage) -> Expr {
        let span = &position.span;
        let illegal = self.emit(Emit::IllegalMove, vec![]);
        if let Some(args) = self.own_args(position) {
            return Expr::bind_all(args.to_vec(), |vars| {
                self.legality_test(vars).choose(self.own_part(vars, stage), illegal)
            });
        }
        match (&position.head, &position.args[..]) {
            (Head::If | Head::Let(_), _) => with_branch_flows(position, |branch| self.hinted(branch, stage)),
            (Head::Op(Op::Position(PositionOp::Plus)), terms) => {
                Expr::each(terms.iter().map(|term| self.hinted(term, stage)).collect(), span)
            }
            (Head::Op(Op::Position(PositionOp::Sum)), [list]) if matches!(list.head, Head::Fold(Fold::List)) => {
                list.args[0].map_leaves(&mut |leaf| self.hinted(&leaf.args[0], stage))
            }
            (Head::Part(game), [size]) if game.id == Signature::STAR => size.clone().share(|size| {
                let is_legal = size.clone().compare(Comparison::GreaterOrEqual, Expr::int(0, span));
                is_legal.choose(self.emit(Emit::Star, vec![size]), illegal)
            }),
            _ if terms(position).is_empty() => Expr::each(vec![], span),
            _ => self.emit(Emit::Hinted(stage), vec![position.clone()]),
        }
    }
}
