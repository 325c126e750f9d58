//! Builds the option generator: the form of a game's rules that solvers run. It makes no label, and builds no position
//! for a move within the game.
//!
//! The tests of legality and the hints are copied to each move, so that only their results are looked up.

use super::fusion::{is_built, items_of};
use super::simplify::Order;
use super::{Emit, Ending, Expr, Game, Head, Hint, JointGame, Routine, Stage, Var};
use crate::base::Span;
use crate::lang::builtin::{Arith, Comparison, Fold, Op, PositionOp};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::HintKind;
use crate::theory::partizan::Side;
use crate::theory::{Outcome, nim};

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
    prepare: &mut impl FnMut(&Expr, Order) -> Expr,
) -> Routine {
    let mut prepared = |hint: &Hint| Hint {
        kind: hint.kind,
        condition: hint.condition.clone(),
        target: with_fewest_copies(&prepare(&hint.target, Order::AsWritten), joint),
    };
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

/// [`nim::fewest_copies`] of a `count` that is in a variable. A negative one stays negative, and so is still an error.
fn fewest_copies(count: Expr) -> Expr {
    let span = &count.span.clone();
    let parity = Expr::arith(Arith::And, count.clone(), Expr::int(1, span), span);
    Expr::arith(Arith::Min, count, parity.plus(Expr::int(2, span)), span)
}

/// The `target` of a move or a hint, with each `k * position` among its terms cut down to [`nim::fewest_copies`].
/// Copies of a partizan game do not cancel, so they stay.
fn with_fewest_copies(target: &Expr, joint: &JointGame) -> Expr {
    let span = &target.span;
    let within = |inner| with_fewest_copies(inner, joint);
    match (&target.head, &target.args[..]) {
        _ if joint.may_be_partizan() => target.clone(),
        (Head::If | Head::Let(_), [value, branches @ ..]) => {
            target.with_args([value.clone()].into_iter().chain(branches.iter().map(within)).collect())
        }
        (Head::Op(Op::Position(PositionOp::Plus)), terms) => target.with_args(terms.iter().map(within).collect()),
        (Head::Op(Op::Position(PositionOp::Repeat)), [term, count]) => match count.as_int() {
            Some(count @ 1..) => {
                let copies = (0..nim::fewest_copies(count)).map(|_| term.copied()).collect();
                Expr::op(Op::Position(PositionOp::Plus), copies, Type::Position, span)
            }

            _ => target.with_args(vec![term.clone(), count.clone().share(fewest_copies)]),
        },
        _ => target.clone(),
    }
}

/// The items of a list, or of the flow that makes one, if they are written out one by one.
fn written_items(list: &Expr) -> Option<Vec<&Expr>> {
    match list.head {
        Head::Op(Op::List) | Head::Yield => Some(list.args.iter().collect()),
        Head::Fold(Fold::List) | Head::Each => {
            Some(list.args.iter().map(written_items).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// The terms of a sum that is written out. `zero` has none.
fn terms(position: &Expr) -> Vec<&Expr> {
    match position.as_op(&Op::Position(PositionOp::Plus)) {
        Some(args) => args.iter().flat_map(terms).collect(),
        None if let Some([list]) = position.as_op(&Op::Position(PositionOp::Sum))
            && let Some(items) = written_items(list) =>
        {
            items.into_iter().flat_map(terms).collect()
        }
        None if position.as_literal().is_some_and(|value| value.position().parts().is_empty()) => vec![],
        None => vec![position],
    }
}

/// The flow that yields the terms of a `position`, as far as its text shows them.
fn parts_of(position: &Expr, joint: &JointGame) -> Expr {
    let parts_of = |inner: &Expr| parts_of(inner, joint);
    match (&position.head, &position.args[..]) {
        (Head::If | Head::Let(_), _) => position.with_branch_flows(parts_of),
        (Head::Op(Op::Position(PositionOp::Sum)), [list]) if is_built(list) => {
            items_of(list).map_leaves(&mut |leaf| parts_of(&leaf.args[0]))
        }
        (Head::Op(Op::Position(PositionOp::Repeat)), [term, count]) if !joint.may_be_partizan() => {
            count.clone().share(|count| {
                let span = &position.span;
                let rounds = count
                    .clone()
                    .natural_test(&Type::Nat)
                    .choose(fewest_copies(count), Expr::fail_for_replay(Type::Int, span));
                Expr::range(Expr::int(1, span), rounds).walking(|_| parts_of(term))
            })
        }
        _ => match terms(position)[..] {
            [only] if std::ptr::eq(only, position) => position.clone().yielded(),
            ref terms => Expr::each(terms.iter().map(|term| parts_of(term)).collect(), &position.span),
        },
    }
}

/// The flow that says whose the options after it are. See [`Side::signal`].
fn signal(owner: Option<Side>, span: &Span) -> Expr {
    Expr::emit(Emit::Star, vec![Expr::int(Side::signal(owner), span)], span)
}

fn is_star(term: &Expr) -> bool {
    matches!(&term.head, Head::Part(game) if game.id == Signature::STAR)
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
        (Head::Each, [only]) => as_one_move(only),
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

/// A term of the target of a move, whose arguments are in variables.
#[derive(Clone, Copy)]
enum Term<'a> {
    Own(OwnPart<'a>),
    Star(&'a Var),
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
    fn options_of(&mut self, member: usize, prepare: &mut impl FnMut(&Expr, Order) -> Expr) -> Expr {
        let game = self.game(member);
        let span = &game.span;
        // Once a loop over choices is written out, a sum over one of them shows its terms.
        let mut with_choices_open = |clause: &Expr| {
            let unlabelled =
                clause.map_leaves(&mut |leaf| leaf.with_args(vec![Expr::text("", &leaf.span), leaf.args[1].clone()]));
            let has_choice = unlabelled.any(&|node| matches!(node.head, Head::Op(Op::Choice(_))));
            if has_choice { prepare(&unlabelled, Order::Free) } else { unlabelled }
        };
        let mut clauses = Vec::new();
        for clause in &game.moves {
            if game.has_sides() {
                clauses.push(signal(clause.owner, span));
            }
            clauses.push(with_choices_open(&clause.flow));
        }
        let moves = Expr::each(clauses, span).map_leaves(&mut |leaf| {
            self.option(&with_fewest_copies(&prepare(&leaf.args[1], Order::AsWritten), self.joint))
        });
        let body = game.endings.iter().rfold(moves, |rest, ending| {
            // A win is one move to the empty sum, and a draw is one move to the same position.
            let claim = match ending.outcome {
                Outcome::Lose => vec![],
                Outcome::Win if ending.winner.is_some() => {
                    vec![signal(ending.winner, span), Expr::emit(Emit::End, vec![], span)]
                }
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
        let all = game.legality_test().body;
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

    /// Whether `term` is a position whose parts the generator can emit by itself: one of a member, or a Nim heap.
    fn is_own(&self, term: &Expr) -> bool {
        self.member_of(term).is_some() || is_star(term)
    }

    /// The flow that emits the `target` of a move as one option.
    fn option(&mut self, target: &Expr) -> Expr {
        if let Head::If | Head::Let(_) = target.head {
            return target.with_branch_flows(|branch| self.option(branch));
        }
        let span = &target.span;
        let terms = terms(target);
        if terms.iter().all(|term| self.is_own(term)) {
            return self.with_terms(&terms, |this, terms| this.written_option(terms, span));
        }
        let parts = parts_of(target, self.joint);
        if parts.leaves().iter().all(|leaf| self.is_own(&leaf.args[0])) {
            return self.counted_option(&parts);
        }
        Expr::emit(Emit::Target, vec![target.clone()], span)
    }

    /// The flow that computes the arguments of some own `terms`, and then runs what `body` makes of those.
    fn with_terms(&mut self, terms: &[&Expr], body: impl FnOnce(&mut Self, &[Term]) -> Expr) -> Expr {
        Expr::bind_all(terms.iter().flat_map(|term| term.args.clone()).collect(), |mut vars| {
            let mut bound = Vec::new();
            for term in terms {
                let (args, rest) = vars.split_at(term.args.len());
                let member = if let Head::Part(game) = &term.head { self.joint.member_of(game.id) } else { None };
                bound.push(member.map_or_else(|| Term::Star(&args[0]), |member| Term::Own(OwnPart { member, args })));
                vars = rest;
            }
            body(self, &bound)
        })
    }

    fn term_legality(&mut self, term: Term, span: &Span) -> Expr {
        match term {
            Term::Own(part) => self.legality_test(part),
            Term::Star(size) => size.read(span).natural_test(&Type::Nat),
        }
    }

    /// The flow that emits the parts of a legal `term` of a move.
    fn term_parts(&mut self, term: Term, span: &Span) -> Expr {
        match term {
            Term::Own(part) => self.own_part(part, self.stage),
            Term::Star(size) => Expr::emit(Emit::Star, vec![size.read(span)], span),
        }
    }

    /// The flow that emits a sum whose `terms` are written out.
    fn written_option<'t>(&mut self, terms: &[Term<'t>], span: &Span) -> Expr {
        let is_bare = |member| self.hints_from(member, self.stage).is_empty() && self.copied_endings(member).is_empty();
        let as_bare = |term: &Term<'t>| {
            if let Term::Own(part) = *term { Some(part).filter(|_| is_bare(part.member)) } else { None }
        };
        let option = match terms.iter().map(as_bare).collect::<Option<Vec<OwnPart>>>() {
            Some(parts) if !parts.is_empty() => {
                let emit = if parts.len() == 1 { Emit::Move } else { Emit::Split(parts.len()) };
                let at_once = Expr::emit(emit, parts.iter().flat_map(|&part| self.state(part)).collect(), span);
                if parts.iter().all(|part| self.tests_only_nats(part.member)) {
                    return at_once;
                }
                at_once
            }
            _ if let &[only] = terms => whole_option(self.term_parts(only, span)),
            _ => whole_option(Expr::each(terms.iter().map(|&term| self.term_parts(term, span)).collect(), span)),
        };
        let is_legal = terms.iter().map(|&term| self.term_legality(term, span)).fold(Expr::bool(true, span), Expr::and);
        // A move to one illegal position is simply no move, but an illegal part of a sum is an error.
        if terms.len() == 1 {
            is_legal.guard(option)
        } else {
            is_legal.choose(option, Expr::emit(Emit::IllegalMove, vec![], span))
        }
    }

    /// The flow that emits the sum of the own terms that the flow `parts` yields, however many they come to be.
    fn counted_option(&mut self, parts: &Expr) -> Expr {
        let span = &parts.span;
        let emitting = parts.map_leaves(&mut |leaf| {
            self.with_terms(&[&leaf.args[0]], |this, terms| {
                let is_legal = this.term_legality(terms[0], span);
                is_legal.choose(this.term_parts(terms[0], span), Expr::bool(false, span).yielded())
            })
        });
        // If the illegal part is the only one, nothing has been emitted, and the move is simply no move.
        let ones = parts.copied().map_leaves(&mut |_| Expr::int(1, span).yielded());
        let is_sum =
            ones.folded(Fold::Reduce(Arith::Add, 0), Type::Int).compare(Comparison::Greater, Expr::int(1, span));
        let are_legal = emitting.folded(Fold::All, Type::Bool);
        are_legal.choose(Expr::emit(Emit::End, vec![], span), is_sum.guard(Expr::emit(Emit::IllegalMove, vec![], span)))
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
        parts_of(position, self.joint).map_leaves(&mut |leaf| self.hinted_term(member, &leaf.args[0], stage))
    }

    /// As [`GeneratorBuilder::hinted`], for a `position` that is one term.
    fn hinted_term(&mut self, member: usize, position: &Expr, stage: Stage) -> Expr {
        let span = &position.span;
        let illegal = Expr::emit(Emit::IllegalMove, vec![], &self.game(member).span);
        if self.member_of(position) == Some(member) {
            return Expr::bind_all(position.args.clone(), |args| {
                let part = OwnPart { member, args };
                self.legality_test(part).choose(self.own_part(part, stage), illegal)
            });
        }
        match &position.args[..] {
            [size] if is_star(position) => size.clone().share(|size| {
                size.clone().natural_test(&Type::Nat).choose(Expr::emit(Emit::Star, vec![size], span), illegal)
            }),
            _ => Expr::emit(Emit::Hinted(self.game(member).signature.id, stage), vec![position.clone()], span),
        }
    }
}
