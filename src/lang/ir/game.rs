//! A game's clauses, and the small routines that answer one thing each about a position.
//!
//! The labelled move generator is among those. The option generator, which solvers run, is built by
//! [`super::generator`].

use std::collections::HashSet;
use std::sync::Arc;

use super::{Expr, Head, Routine, Var};
use crate::base::Span;
use crate::lang::builtin::{Ask, Comparison, Fold, ListOp, Op};
use crate::lang::value::{PlayerNames, Position, Signature, Type, Value};
use crate::syntax::ast::HintKind;
use crate::theory::Outcome;
use crate::theory::partizan::Side;

/// The longest loop that is always taken round by round. A longer one must grow with the state: the readers of shapes
/// read it as a whole, and only such a loop is kept to windows.
pub(super) const LONGEST_SHORT_LOOP: usize = 1 << 14;

/// Whether the move generator makes the labels of the moves, which may cost more than the moves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Labels {
    With,
    Without,
}

/// A `require` clause.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub condition: Expr,
    pub reason: Option<Expr>,
}

/// A condition that a legal position meets, and the reason to report if it does not.
struct LegalityTest {
    pub condition: Expr,
    pub reason: Expr,
}

/// A clause that ends the game, such as `win if`. The outcome is that for the player to move.
#[derive(Clone, Debug)]
pub(crate) struct Ending {
    pub outcome: Outcome,
    /// For `left wins if` and `right wins if`: the one player who has that outcome. The other has lost.
    pub winner: Option<Side>,
    pub is_goal: bool,
    pub condition: Expr,
}

impl Ending {
    /// The outcome for this `mover`. With none, it is that for a player who has a move, if either has.
    pub fn outcome_for(&self, mover: Option<Side>) -> Outcome {
        if is_open_to(self.winner, mover) { self.outcome } else { Outcome::Lose }
    }
}

/// Whether what belongs to this `owner`, or with `None` to both players, is there for a `mover`, or with `None` for
/// either.
fn is_open_to(owner: Option<Side>, mover: Option<Side>) -> bool {
    owner.is_none() || mover.is_none() || owner == mover
}

/// A `move` clause.
#[derive(Debug)]
pub(crate) struct MoveClause {
    /// `None` if it is for both players.
    pub owner: Option<Side>,
    pub flow: Expr,
}

/// A `same as` or a `worth` clause.
#[derive(Debug)]
pub(crate) struct Hint {
    pub kind: HintKind,
    pub condition: Expr,
    pub target: Expr,
}

#[derive(Debug)]
pub(crate) struct Game {
    pub signature: Arc<Signature>,
    pub params: Vec<Var>,
    /// For each parameter, whether every move passes it on unchanged. Those select a table; the rest are the state.
    pub fixed: Vec<bool>,
    pub lets: Vec<(Var, Expr)>,
    pub requirements: Vec<Requirement>,
    pub endings: Vec<Ending>,
    pub moves: Vec<MoveClause>,
    pub hints: Vec<Hint>,
    pub show: Option<Expr>,
    pub players: Option<PlayerNames>,
    /// Where the game's name is written.
    pub span: Span,
}

impl Game {
    /// A game with no clause.
    pub fn new(signature: Arc<Signature>, span: &Span) -> Game {
        let params: Vec<Var> = signature.params.iter().map(|param| Var::new(&param.name, param.ty.settled())).collect();
        Game {
            signature,
            fixed: vec![false; params.len()],
            params,
            lets: vec![],
            requirements: vec![],
            endings: vec![],
            moves: vec![],
            hints: vec![],
            show: None,
            players: None,
            span: span.clone(),
        }
    }

    /// Every expression of every clause.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let lets = self.lets.iter().map(|(_, value)| value);
        let requirements = self
            .requirements
            .iter()
            .flat_map(|Requirement { condition, reason }| std::iter::once(condition).chain(reason));
        let endings = self.endings.iter().map(|ending| &ending.condition);
        let hints = self.hints.iter().flat_map(|hint| [&hint.condition, &hint.target]);
        lets.chain(requirements).chain(endings).chain(self.flows(None)).chain(hints).chain(&self.show)
    }

    /// The flow of each `move` clause that this `mover` may use, or with `None` that either player may.
    pub fn flows(&self, mover: Option<Side>) -> impl Iterator<Item = &Expr> {
        self.moves.iter().filter(move |clause| is_open_to(clause.owner, mover)).map(|clause| &clause.flow)
    }

    /// Whether one of its own clauses tells the players apart.
    pub fn has_sides(&self) -> bool {
        self.players.is_some()
            || self.moves.iter().any(|clause| clause.owner.is_some())
            || self.endings.iter().any(|ending| ending.winner.is_some())
    }

    /// Which parameters every call of the game in its own clauses passes on as they are.
    pub fn unchanged_params(&self) -> Vec<bool> {
        let mut calls = Vec::new();
        for expr in self.exprs() {
            expr.walk(&mut |node| {
                if let Some(args) = self.own_args(node) {
                    calls.push(args);
                }
            });
        }
        let unchanged = |(index, param)| !calls.is_empty() && calls.iter().all(|args| Expr::is(&args[index], param));
        self.params.iter().enumerate().map(unchanged).collect()
    }

    /// The arguments, if `expr` is a position of this very game.
    pub fn own_args<'a>(&self, expr: &'a Expr) -> Option<&'a [Expr]> {
        matches!(&expr.head, Head::Part(game) if game.id == self.signature.id).then_some(&expr.args)
    }

    /// Of one item for each parameter, those for the fixed parameters.
    pub fn fixed_of<'a, T>(&'a self, items: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        items.iter().zip(&self.fixed).filter(|(_, is_fixed)| **is_fixed).map(|(item, _)| item)
    }

    /// Of one item for each parameter, those for the state.
    pub fn state_of<'a, T>(&'a self, items: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        items.iter().zip(&self.fixed).filter(|(_, is_fixed)| !**is_fixed).map(|(item, _)| item)
    }

    pub fn hints_of(&self, kind: HintKind) -> impl DoubleEndedIterator<Item = &Hint> {
        self.hints.iter().filter(move |hint| hint.kind == kind)
    }

    /// Whether every `require` is about the fixed parameters alone.
    pub fn requires_nothing_of_state(&self) -> bool {
        self.state_of(&self.params).all(|param| self.requires_nothing_of(param))
    }

    /// Whether no `require` depends on this parameter.
    pub fn requires_nothing_of(&self, param: &Var) -> bool {
        self.requirements.iter().all(|requirement| !self.with_lets(requirement.condition.clone()).mentions(param))
    }

    /// Whether it has a `draw if`.
    pub fn can_draw(&self) -> bool {
        self.endings.iter().any(|ending| ending.outcome == Outcome::Draw)
    }

    pub fn has_goal(&self) -> bool {
        self.endings.iter().any(|ending| ending.is_goal)
    }

    /// `body` under the `let` clauses that it needs.
    pub fn with_lets(&self, mut body: Expr) -> Expr {
        if self.lets.is_empty() {
            return body;
        }
        let mut needed = HashSet::new();
        body.add_reads(&mut needed);
        for (var, value) in self.lets.iter().rev() {
            if needed.contains(&var.id) {
                value.add_reads(&mut needed);
                let ty = body.ty.clone();
                let span = body.span.clone();
                body = Expr::new(Head::Defer(var.clone()), vec![value.clone(), body], ty, &span);
            }
        }
        body
    }

    fn routine(&self, body: Expr) -> Routine {
        Routine { params: self.params.clone(), body: self.with_lets(body) }
    }

    /// The tests of a legal position, in their order: of its `nat`s, of the positions inside it, and each `require`.
    fn legality(&self) -> Vec<LegalityTest> {
        let span = &self.span;
        let declared = || self.params.iter().zip(&self.signature.params).map(|(var, param)| (var, &param.ty));
        let mut tests = Vec::new();
        for (var, ty) in declared().filter(|(_, ty)| ty.holds(&Type::Nat)) {
            let problem = if *ty == Type::Nat { "is negative" } else { "holds a negative number" };
            let reason = Expr::text(&format!("`{}` {problem}", var.name), span);
            tests.push(LegalityTest { condition: var.read(span).natural_test(ty), reason });
        }
        for (var, _) in declared().filter(|(_, ty)| ty.holds(&Type::Position)) {
            let fault = first_fault(var.read(span));
            let reason = Expr::joined(vec![Expr::text(&format!("in `{}`, ", var.name), span), fault.clone()], span);
            tests.push(LegalityTest { condition: fault.compare(Comparison::Equal, Expr::text("", span)), reason });
        }
        for Requirement { condition, reason } in &self.requirements {
            let plain = Expr::text(&format!("`{}` does not hold", condition.span.brief()), span);
            let reason = match reason {
                // An empty reason would be taken to mean that the position is legal.
                Some(written) => {
                    let is_empty = written.clone().len().compare(Comparison::Equal, Expr::int(0, span));
                    is_empty.choose(plain, written.clone())
                }
                None => plain,
            };
            tests.push(LegalityTest { condition: condition.clone(), reason });
        }
        tests
    }

    /// The routine that returns whether the position is legal.
    pub fn legality_test(&self) -> Routine {
        self.routine(
            self.legality().into_iter().map(|test| test.condition).fold(Expr::bool(true, &self.span), Expr::and),
        )
    }

    /// The routine that returns the reason why the position is illegal, or `""`.
    pub fn fault(&self) -> Routine {
        let tests = self.legality().into_iter();
        self.routine(tests.rfold(Expr::text("", &self.span), |rest, test| test.condition.choose(rest, test.reason)))
    }

    /// The routine that returns the index of the ending that applies, or -1.
    pub fn ending(&self) -> Routine {
        let endings = self.endings.iter().enumerate();
        self.routine(endings.rfold(Expr::int(-1, &self.span), |rest, (index, ending)| {
            ending.condition.clone().choose(Expr::int(index as i64, &self.span), rest)
        }))
    }

    /// The labelled move generator. It yields the label and the target of each way through the `move` clauses, legal or
    /// not.
    pub fn move_generator(&self, labels: Labels, mover: Option<Side>) -> Routine {
        self.routine(self.written_moves(labels, mover))
    }

    /// As [`Game::move_generator`] with labels, but a loop over a long range visits only the items within some
    /// windows. Those are one more parameter: a list of the first and the last item of each.
    pub fn windowed_move_generator(&self) -> Routine {
        let windows = Var::new("", Type::list(Type::cell()));
        let mut routine = self.routine(windowed_loops(&self.written_moves(Labels::With, None), &windows));
        routine.params.push(windows);
        routine
    }

    fn written_moves(&self, labels: Labels, mover: Option<Side>) -> Expr {
        Expr::each(self.flows(mover).cloned().collect(), &self.span).map_leaves(&mut |leaf| {
            let label = if labels == Labels::With { leaf.args[0].clone() } else { Expr::text("", &leaf.span) };
            Expr::tuple(vec![label, leaf.args[1].clone()], &leaf.args[1].span).yielded()
        })
    }

    /// The routine that returns a pair: the index in [`Game::hints`] of the first hint of this `kind` that applies, or
    /// -1, and its target.
    pub fn hint(&self, kind: HintKind) -> Routine {
        let span = &self.span;
        let zero = Expr::literal(Value::Position(Position::default()), Type::Position, span);
        let hints = self.hints.iter().enumerate().filter(|(_, hint)| hint.kind == kind);
        let answer = |index: i64, target: Expr| Expr::tuple(vec![Expr::int(index, span), target], span);
        self.routine(hints.rfold(answer(-1, zero), |rest, (index, hint)| {
            hint.condition.clone().choose(answer(index as i64, hint.target.clone()), rest)
        }))
    }

    /// The routine that returns what `show` draws, or `""`.
    pub fn picture(&self) -> Routine {
        self.routine(self.show.clone().unwrap_or_else(|| Expr::text("", &self.span)))
    }
}

/// Why the first illegal position inside `value` is illegal, or `""`.
fn first_fault(value: Expr) -> Expr {
    let span = value.span.clone();
    let none = Expr::text("", &span);
    let yield_if_any = |fault: Expr| fault.clone().compare(Comparison::NotEqual, none.clone()).guard(fault.yielded());
    let real_faults = faults(value).map_leaves(&mut |leaf| leaf.args[0].clone().share(yield_if_any));
    Expr::new(Head::Fold(Fold::First), vec![real_faults, none], Type::Str, &span)
}

/// The flow that yields, for each position inside `value`, why it is illegal or else `""`.
fn faults(value: Expr) -> Expr {
    let span = value.span.clone();
    match value.ty.clone() {
        Type::Position => Expr::op(Op::Ask(Ask::Fault), vec![value], Type::Str, &span).yielded(),
        Type::Tuple(fields) => {
            Expr::each((0..fields.len()).map(|index| faults(value.clone().field(index))).collect(), &span)
        }
        Type::List(item) | Type::Set(item) | Type::Map(item) if item.holds(&Type::Position) => {
            value.into_sequence().walking(faults)
        }
        Type::List(_)
        | Type::Set(_)
        | Type::Map(_)
        | Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Str
        | Type::Graph
        | Type::State(_)
        | Type::Hole => Expr::each(vec![], &span),
    }
}

/// `flow` with each of its loops kept to the `windows`. Loops that compute a test or a target stay whole.
fn windowed_loops(flow: &Expr, windows: &Var) -> Expr {
    let mut args = flow.args.clone();
    if let Head::For(_) = flow.head {
        args[0] = windowed_collection(&args[0], windows);
    }
    for inner in &mut args[flow.first_inner_flow()..] {
        *inner = windowed_loops(inner, windows);
    }
    flow.with_args(args)
}

/// `collection` with the range that it comes from kept to the `windows`.
fn windowed_collection(collection: &Expr, windows: &Var) -> Expr {
    match collection.head {
        Head::Op(Op::Lists(ListOp::Reverse | ListOp::Sort | ListOp::ToList | ListOp::ToSet)) => {
            collection.with_args(vec![windowed_collection(&collection.args[0], windows)])
        }
        Head::Fold(Fold::List | Fold::Set) => collection.with_args(vec![windowed_loops(&collection.args[0], windows)]),
        _ => {
            let within = Op::Lists(ListOp::Within { whole_up_to: LONGEST_SHORT_LOOP });
            let args = vec![collection.clone(), windows.read(&collection.span)];
            Expr::op(within, args, collection.ty.clone(), &collection.span)
        }
    }
}
