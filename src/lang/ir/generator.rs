//! Builds the option generator: the form of a game's rules that solvers run. It makes no label, and builds no position
//! for a move within the game.
//!
//! The tests of legality and the hints are copied to each move, so that only their results are looked up.

use super::{Emit, Ending, Expr, Game, Head, Hint, JointGame, Routine, Stage, Var};
use crate::base::Span;
use crate::lang::builtin::{Comparison, Fold, Op, PositionOp};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::HintKind;
use crate::theory::Outcome;

/// Past this many nodes of copied tests and hints, the remaining moves build their targets as positions.
const MOST_COPIED: usize = 20_000;

/// Where the endings of a game are tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endings {
    /// At the position whose options are being made.
    AtTheSource,
    /// Also at the target of each move. One that is lost by an ending is emitted as the empty sum, and one that is won
    /// as a Nim heap of 1, which are the very same games. So a search sees at once which moves end the game.
    AtEachTarget,
}

/// The option generator of `joint`: a flow that emits every option. Its parameters are the state and then the fixed
/// ones.
///
/// The target of a move meets the hints from `stage` on. Every target, of a move or of a hint, is first passed through
/// `prepare`, which may simplify it.
pub(crate) fn routine(
    joint: &JointGame,
    stage: Stage,
    endings: Endings,
    prepare: &mut impl FnMut(&Expr) -> Expr,
) -> Routine {
    let mut prepared =
        |hint: &Hint| Hint { kind: hint.kind, condition: hint.condition.clone(), target: prepare(&hint.target) };
    let hints: Vec<Vec<Hint>> = joint.games().map(|game| game.hints.iter().map(&mut prepared).collect()).collect();
    let mut builder = GeneratorBuilder { joint, stage, endings, hints: &hints, copied: 0 };
    let mut flows: Vec<Expr> = (0..joint.members.len()).map(|member| builder.options_of(member, prepare)).collect();
    let mut body = flows.pop().unwrap_or_else(|| unreachable!("a joint game has a member"));
    while let Some(flow) = flows.pop() {
        let tag = joint.slots[0].var.read(&flow.span);
        body = tag.compare(Comparison::Equal, Expr::int(flows.len() as i64, &flow.span)).choose(flow, body);
    }
    let slots = joint.state_of(&joint.slots).chain(joint.fixed_of(&joint.slots));
    Routine { params: slots.map(|slot| slot.var.clone()).collect(), body }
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

/// The flow that emits a whole option, given one that emits its `parts`.
fn whole_option(parts: Expr) -> Expr {
    let span = parts.span.clone();
    as_one_move(&parts).unwrap_or_else(|| Expr::each(vec![parts, Expr::emit(Emit::End, vec![], &span)], &span))
}

/// As [`whole_option`], if no way through the flow emits more than one part. Each then ends its option by itself.
fn as_one_move(parts: &Expr) -> Option<Expr> {
    let end = || Expr::emit(Emit::End, vec![], &parts.span);
    match (&parts.head, &parts.args[..]) {
        (Head::Emit(Emit::Part), state) => Some(Expr::emit(Emit::Move, state.to_vec(), &parts.span)),
        (Head::Emit(Emit::Star), _) => Some(Expr::each(vec![parts.clone(), end()], &parts.span)),
        (Head::Emit(Emit::IllegalMove), _) => Some(parts.clone()),
        (Head::Each, []) => Some(end()),
        (Head::If | Head::Let(_) | Head::Defer(_), [value, branches @ ..]) => {
            let branches = branches.iter().map(as_one_move);
            Some(parts.with_args([Some(value.clone())].into_iter().chain(branches).collect::<Option<_>>()?))
        }
        _ => None,
    }
}

/// A position of one member, whose arguments are in variables.
#[derive(Clone, Copy)]
struct OwnPart<'a> {
    member: usize,
    args: &'a [Var],
}

struct GeneratorBuilder<'a> {
    joint: &'a JointGame,
    /// The stage at which the target of a move starts.
    stage: Stage,
    endings: Endings,
    /// The hints of each member, with their targets prepared.
    hints: &'a [Vec<Hint>],
    /// How many nodes of tests and hints have been copied.
    copied: usize,
}

impl<'a> GeneratorBuilder<'a> {
    fn game(&self, member: usize) -> &'a Game {
        &self.joint.members[member].game
    }

    /// The flow that emits the options of a `member`, whose arguments are in the slots.
    fn options_of(&mut self, member: usize, prepare: &mut impl FnMut(&Expr) -> Expr) -> Expr {
        let game = self.game(member);
        let span = &game.span;
        let moves = Expr::each(game.moves.clone(), span).map_leaves(&mut |leaf| self.option(&prepare(&leaf.args[1])));
        let body = game.endings.iter().rfold(moves, |rest, ending| {
            // A win is one move to the empty sum, and a draw is one move to the same position.
            let claim = match ending.outcome {
                Outcome::Lose => vec![],
                Outcome::Win => vec![Expr::emit(Emit::End, vec![], span)],
                Outcome::Draw => vec![Expr::emit(Emit::Move, self.state(OwnPart { member, args: &game.params }), span)],
            };
            ending.condition.clone().choose(Expr::each(claim, span), rest)
        });
        let slots = self.joint.members[member].slots.iter().map(|&slot| self.joint.slots[slot].var.clone());
        game.with_lets(body).instantiate(&game.params, &slots.collect::<Vec<Var>>())
    }

    /// Reads the state of a position.
    fn state(&self, OwnPart { member, args }: OwnPart) -> Vec<Expr> {
        let span = &self.game(member).span;
        let args: Vec<Expr> = args.iter().map(|var| var.read(span)).collect();
        let slots = self.joint.in_slots(member, &args, |value, slot| Expr::literal(value, slot.var.ty.clone(), span));
        self.joint.state_of(&slots).cloned().collect()
    }

    /// The hints that a position of a `member` meets from `stage` on, in that order.
    fn hints_from(&self, member: usize, stage: Stage) -> Vec<&'a Hint> {
        let mut hints = Vec::new();
        for (kind, met_at) in [(HintKind::Worth, Stage::Worth), (HintKind::SameAs, Stage::SameAs)] {
            if stage <= met_at {
                hints.extend(self.hints[member].iter().filter(|hint| hint.kind == kind));
            }
        }
        hints
    }

    /// The endings that are tested where a move leads to this `member`.
    fn copied_endings(&self, member: usize) -> &'a [Ending] {
        let endings = &self.game(member).endings[..];
        let decisive = endings.iter().rposition(|ending| ending.outcome != Outcome::Draw).map_or(0, |last| last + 1);
        if self.endings == Endings::AtEachTarget { &endings[..decisive] } else { &[] }
    }

    /// The member that `term` is a position of, if it is one and there is still room to copy its tests and hints.
    fn member_of(&self, term: &Expr) -> Option<usize> {
        let Head::Part(game) = &term.head else { return None };
        self.joint.member_of(game.id).filter(|_| self.copied < MOST_COPIED)
    }

    /// The test of whether a position is legal.
    fn legality_test(&mut self, part: OwnPart) -> Expr {
        let game = self.game(part.member);
        let tests = game.legality().into_iter().map(|test| test.condition);
        let all = game.with_lets(tests.fold(Expr::bool(true, &game.span), Expr::and));
        self.copied += all.size();
        all.instantiate(&game.params, part.args)
    }

    /// Whether the only test of legality is of plain `nat`s, which [`Emit::Move`] and [`Emit::Split`] make by
    /// themselves.
    fn tests_only_nats(&self, member: usize) -> bool {
        let game = self.game(member);
        let needs_other_test = |ty: &Type| *ty != Type::Nat && (ty.holds(&Type::Nat) || ty.holds(&Type::Position));
        let mut slots = self.joint.members[member].slots.iter().map(|&slot| &self.joint.slots[slot]);
        game.requirements.is_empty() && !slots.any(|slot| !slot.is_fixed && needs_other_test(&slot.ty))
    }

    /// The flow that emits the `target` of a move as one option.
    fn option(&mut self, target: &Expr) -> Expr {
        if let Head::If | Head::Let(_) = target.head {
            return with_branch_flows(target, |branch| self.option(branch));
        }
        let terms = terms(target);
        let Some(members) = terms.iter().map(|term| self.member_of(term)).collect::<Option<Vec<usize>>>() else {
            return Expr::emit(Emit::Target, vec![target.clone()], &target.span);
        };
        Expr::bind_all(terms.iter().flat_map(|term| term.args.clone()).collect(), |mut vars| {
            let mut parts = Vec::new();
            for (term, member) in terms.iter().zip(members) {
                let (args, rest) = vars.split_at(term.args.len());
                parts.push(OwnPart { member, args });
                vars = rest;
            }
            self.own_option(&parts, &target.span)
        })
    }

    /// The flow that emits a sum of positions of the members.
    fn own_option(&mut self, parts: &[OwnPart], span: &Span) -> Expr {
        let is_bare = |part: &OwnPart| {
            self.hints_from(part.member, self.stage).is_empty() && self.copied_endings(part.member).is_empty()
        };
        let at_once = match *parts {
            _ if !parts.iter().all(is_bare) => None,
            [only] => Some(Expr::emit(Emit::Move, self.state(only), span)),
            [left, right] => Some(Expr::emit(Emit::Split, [self.state(left), self.state(right)].concat(), span)),
            _ => None,
        };
        let option = match (at_once, parts) {
            (Some(option), _) if parts.iter().all(|part| self.tests_only_nats(part.member)) => return option,
            (Some(option), _) => option,
            (None, &[only]) => whole_option(self.own_part(only, self.stage)),
            (None, _) => {
                whole_option(Expr::each(parts.iter().map(|&part| self.own_part(part, self.stage)).collect(), span))
            }
        };
        let is_legal = parts.iter().map(|&part| self.legality_test(part)).fold(Expr::bool(true, span), Expr::and);
        // A move to one illegal position is simply no move, but an illegal part of a sum is an error.
        if parts.len() == 1 {
            is_legal.guard(option)
        } else {
            is_legal.choose(option, Expr::emit(Emit::IllegalMove, vec![], span))
        }
    }

    /// The flow that emits the parts that a legal position comes to, by the hints from `stage` on.
    fn own_part(&mut self, OwnPart { member, args }: OwnPart, stage: Stage) -> Expr {
        let game = self.game(member);
        let span = &game.span;
        let itself = Expr::emit(Emit::Part, self.state(OwnPart { member, args: &game.params }), span);
        let mut flow = self.copied_endings(member).iter().rfold(itself.clone(), |rest, ending| {
            let ended = match ending.outcome {
                Outcome::Lose => Expr::each(vec![], span),
                Outcome::Win => Expr::emit(Emit::Star, vec![Expr::int(1, span)], span),
                Outcome::Draw => itself.clone(),
            };
            ending.condition.clone().choose(ended, rest)
        });
        for hint in self.hints_from(member, stage).into_iter().rev() {
            let parts = match hint.kind {
                HintKind::SameAs => self.hinted(member, &hint.target, Stage::Moves),
                HintKind::Worth => {
                    let trust = Expr::emit(Emit::Trust, vec![], span);
                    Expr::each(vec![trust, self.hinted(member, &hint.target, Stage::SameAs)], span)
                }
            };
            flow = hint.condition.clone().choose(parts, flow);
        }
        let flow = game.with_lets(flow).instantiate(&game.params, args);
        self.copied += flow.size();
        flow
    }

    /// The flow that emits the parts of the `position` that a hint of a `member` gives. Those of that very member go on
    /// at `stage`.
    fn hinted(&mut self, member: usize, position: &Expr, stage: Stage) -> Expr {
        let span = &position.span;
        let illegal = Expr::emit(Emit::IllegalMove, vec![], &self.game(member).span);
        if self.member_of(position) == Some(member) {
            return Expr::bind_all(position.args.clone(), |args| {
                let part = OwnPart { member, args };
                self.legality_test(part).choose(self.own_part(part, stage), illegal)
            });
        }
        match (&position.head, &position.args[..]) {
            (Head::If | Head::Let(_), _) => with_branch_flows(position, |branch| self.hinted(member, branch, stage)),
            (Head::Op(Op::Position(PositionOp::Plus)), terms) => {
                Expr::each(terms.iter().map(|term| self.hinted(member, term, stage)).collect(), span)
            }
            (Head::Op(Op::Position(PositionOp::Sum)), [list]) if matches!(list.head, Head::Fold(Fold::List)) => {
                list.args[0].map_leaves(&mut |leaf| self.hinted(member, &leaf.args[0], stage))
            }
            (Head::Part(game), [size]) if game.id == Signature::STAR => size.clone().share(|size| {
                let is_legal = size.clone().compare(Comparison::GreaterOrEqual, Expr::int(0, span));
                is_legal.choose(Expr::emit(Emit::Star, vec![size], span), illegal)
            }),
            _ if terms(position).is_empty() => Expr::each(vec![], span),
            _ => Expr::emit(Emit::Hinted(self.game(member).signature.id, stage), vec![position.clone()], span),
        }
    }
}
