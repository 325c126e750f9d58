//! The form of a game's rules that the solver runs: no label, and no position built for a move within the game.
//!
//! The tests of legality and the hints are copied to each move, so that only their results are looked up.

use super::{Emit, Expr, Game, Head, Routine, Stage, Var};
use crate::lang::builtin::{Comparison, Fold, Op, PositionOp};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::HintKind;
use crate::theory::Outcome;

/// Past this many nodes of copied tests and hints, the remaining moves take the general way.
const MOST_COPIED: usize = 20_000;

struct Valuing<'a> {
    game: &'a Game,
    /// Where a move's target starts.
    stage: Stage,
    /// The game's hints, with their positions prepared.
    hints: Vec<(HintKind, Expr, Expr)>,
    copied: usize,
}

/// A flow that emits every option. Its parameters are the state and then the fixed ones.
pub(crate) fn routine(game: &Game, stage: Stage, prepare: &mut impl FnMut(&Expr) -> Expr) -> Routine {
    let hints = game.hints.iter().map(|hint| (hint.kind, hint.condition.clone(), prepare(&hint.target))).collect();
    let mut valuing = Valuing { game, stage, hints, copied: 0 };
    let span = &game.span;
    let moves = Expr::each(game.moves.clone(), span).map_leaves(&mut |leaf| valuing.option(&prepare(&leaf.args[1])));
    let body = game.endings.iter().rfold(moves, |rest, ending| {
        let claim = match ending.outcome {
            Outcome::Lose => vec![],
            Outcome::Win => vec![Expr::emit(Emit::End, vec![], span)],
            Outcome::Draw => vec![Expr::emit(Emit::Move, valuing.state(&game.params), span)],
        };
        ending.condition.clone().choose(Expr::each(claim, span), rest)
    });
    let params = game.state_of(&game.params).chain(game.fixed_of(&game.params)).cloned().collect();
    Routine { params, body: game.with_lets(body) }
}

/// The terms of a sum that is written out.
fn terms(position: &Expr) -> Vec<&Expr> {
    match position.as_op(&Op::Position(PositionOp::Plus)) {
        Some(args) => args.iter().flat_map(terms).collect(),
        None if position.as_literal().is_some_and(|value| value.position().parts().is_empty()) => vec![],
        None => vec![position],
    }
}

impl Valuing<'_> {
    fn state(&self, args: &[Var]) -> Vec<Expr> {
        self.game.state_of(args).map(|var| var.read(&self.game.span)).collect()
    }

    fn emit(&self, emit: Emit, args: Vec<Expr>) -> Expr {
        Expr::emit(emit, args, &self.game.span)
    }

    /// The hints that a position of this game meets from `stage` on.
    fn hints(&self, stage: Stage) -> Vec<(HintKind, Expr, Expr)> {
        let kinds = [(HintKind::Worth, Stage::Worth), (HintKind::SameAs, Stage::SameAs)]
            .into_iter()
            .filter(|kind| stage <= kind.1);
        kinds.flat_map(|(kind, _)| self.hints.iter().filter(move |hint| hint.0 == kind).cloned()).collect()
    }

    /// The arguments of `term`, if it is a position of this game in the same table.
    fn own_args<'e>(&self, term: &'e Expr) -> Option<&'e [Expr]> {
        self.game.own_args(term).filter(|_| self.copied < MOST_COPIED)
    }

    fn is_legal(&mut self, args: &[Var]) -> Expr {
        let tests = self.game.legality().into_iter().map(|(test, _)| test);
        let all = self.game.with_lets(tests.fold(Expr::bool(true, &self.game.span), Expr::and));
        self.copied += all.size();
        all.instantiate(&self.game.params, args)
    }

    /// Whether the only test of legality is of plain `nat`s, which `Move` and `Split` make by themselves.
    fn tests_only_nats(&self) -> bool {
        let mut state = self.game.state_of(&self.game.signature.params);
        self.game.requirements.is_empty()
            && state
                .all(|param| param.ty == Type::Nat || !param.ty.holds(&Type::Nat) && !param.ty.holds(&Type::Position))
    }

    fn option(&mut self, target: &Expr) -> Expr {
        if let Head::If | Head::Let(_) = target.head {
            let branches = target.args[1..].iter().map(|branch| self.option(branch));
            return Expr::flow(
                target.head.clone(),
                [target.args[0].clone()].into_iter().chain(branches).collect(),
                &target.span,
            );
        }
        let terms = terms(target);
        let Some(own) = terms.iter().map(|term| self.own_args(term)).collect::<Option<Vec<&[Expr]>>>() else {
            return Expr::emit(Emit::Target, vec![target.clone()], &target.span);
        };
        let unhinted = self.hints(self.stage).is_empty();
        let width = self.game.params.len();
        Expr::bind_all(own.concat(), |vars| {
            let parts: Vec<&[Var]> = (0..own.len()).map(|index| &vars[index * width..][..width]).collect();
            let whole = match parts[..] {
                [only] if unhinted => Expr::emit(Emit::Move, self.state(only), &target.span),
                [left, right] if unhinted => {
                    Expr::emit(Emit::Split, [self.state(left), self.state(right)].concat(), &target.span)
                }
                _ => {
                    let mut flows: Vec<Expr> = parts.iter().map(|args| self.own_part(args, self.stage)).collect();
                    flows.push(Expr::emit(Emit::End, vec![], &target.span));
                    Expr::each(flows, &target.span)
                }
            };
            if unhinted && (1..=2).contains(&parts.len()) && self.tests_only_nats() {
                return whole;
            }
            let legal = parts.iter().map(|args| self.is_legal(args)).fold(Expr::bool(true, &target.span), Expr::and);
            if parts.len() == 1 {
                legal.guard(whole)
            } else {
                legal.choose(whole, self.emit(Emit::IllegalMove, vec![]))
            }
        })
    }

    /// Emits the parts that the legal position with these `args` comes to.
    fn own_part(&mut self, args: &[Var], stage: Stage) -> Expr {
        let game = self.game;
        let mut flow = self.emit(Emit::Part, self.state(&game.params));
        for (kind, condition, target) in self.hints(stage).into_iter().rev() {
            let parts = match kind {
                HintKind::SameAs => self.hinted(&target, Stage::Moves),
                HintKind::Worth => {
                    Expr::each(vec![self.emit(Emit::Trust, vec![]), self.hinted(&target, Stage::SameAs)], &game.span)
                }
            };
            flow = condition.choose(parts, flow);
        }
        let flow = game.with_lets(flow).instantiate(&game.params, args);
        self.copied += flow.size();
        flow
    }

    /// Emits the parts of a hint's `position`, of which those of this game go on at `stage`.
    fn hinted(&mut self, position: &Expr, stage: Stage) -> Expr {
        let span = &position.span;
        let slip = self.emit(Emit::IllegalMove, vec![]);
        if let Some(args) = self.own_args(position) {
            return Expr::bind_all(args.to_vec(), |vars| self.is_legal(vars).choose(self.own_part(vars, stage), slip));
        }
        match (&position.head, &position.args[..]) {
            (Head::If | Head::Let(_), [first, branches @ ..]) => {
                let branches = branches.iter().map(|branch| self.hinted(branch, stage));
                Expr::flow(position.head.clone(), [first.clone()].into_iter().chain(branches).collect(), span)
            }
            (Head::Op(Op::Position(PositionOp::Plus)), terms) => {
                Expr::each(terms.iter().map(|term| self.hinted(term, stage)).collect(), span)
            }
            (Head::Op(Op::Position(PositionOp::Sum)), [list]) if matches!(list.head, Head::Fold(Fold::List)) => {
                list.args[0].map_leaves(&mut |leaf| self.hinted(&leaf.args[0], stage))
            }
            (Head::Part(game), [size]) if game.id == Signature::STAR => size.clone().share(|size| {
                let legal = size.clone().compare(Comparison::GreaterOrEqual, Expr::int(0, span));
                legal.choose(self.emit(Emit::Star, vec![size]), slip)
            }),
            _ if terms(position).is_empty() => Expr::each(vec![], span),
            _ => self.emit(Emit::Hinted(stage), vec![position.clone()]),
        }
    }
}
