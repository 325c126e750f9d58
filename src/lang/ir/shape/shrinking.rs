//! Recognises games that must end, because every move takes something out of one set or graph.
//!
//! Each move must have the form `g(s - {x, …})`, or the same for a graph, where `x` is the variable of a loop over the
//! parameter `s`. Such an `x` is called a *member*: it is known to be in `s`, so the target is really smaller.

use std::cell::Cell;
use std::collections::HashMap;

use crate::lang::builtin::{GraphOp, Op, SetOp};
use crate::lang::ir::{Expr, Game, Head, VarId};
use crate::syntax::ast::HintKind;

/// A `let` may be used twice by the next, and so on, so the reading is given up after this many steps.
const MOST_STEPS: usize = 100_000;

struct ShrinkingReader<'a> {
    /// The steps so far, for all the parameters together.
    steps: &'a Cell<usize>,
    game: &'a Game,
    /// Which parameter shrinks.
    place: usize,
    /// The variables of the loops over that parameter.
    members: Vec<VarId>,
    /// The value of each `let`.
    values: HashMap<VarId, &'a Expr>,
}

impl<'a> ShrinkingReader<'a> {
    /// The value that `expr` names. Once the steps are used up a name stays a name, which proves nothing.
    fn meaning(&self, expr: &'a Expr) -> &'a Expr {
        self.steps.set(self.steps.get() + 1);
        match expr.head {
            Head::Local(id) if self.steps.get() < MOST_STEPS => {
                self.values.get(&id).map_or(expr, |value| self.meaning(value))
            }
            _ => expr,
        }
    }

    fn is_state(&self, expr: &'a Expr) -> bool {
        self.meaning(expr).is(&self.game.params[self.place])
    }

    /// Which member `expr` is, if it is one: itself, or all its fields in their order.
    fn member(&self, expr: &'a Expr) -> Option<VarId> {
        let expr = self.meaning(expr);
        let Some(fields) = expr.as_op(&Op::Tuple) else {
            return self.members.iter().copied().find(|&id| matches!(expr.head, Head::Local(own) if own == id));
        };
        let tuple_of = |(index, field): (usize, &'a Expr)| {
            let tuple = &self.meaning(field).as_op(&Op::Field(index))?[0];
            self.member(tuple)
        };
        fields.iter().enumerate().map(tuple_of).reduce(|a, b| if a == b { a } else { None }).flatten()
    }

    /// Whether `set` is written with a member among its items.
    fn holds_member(&self, set: &'a Expr) -> bool {
        let set = self.meaning(set);
        match set.head {
            Head::Op(Op::Set) => set.args.iter().any(|item| self.member(item).is_some()),
            Head::Op(Op::Sets(SetOp::Union)) => set.args.iter().any(|side| self.holds_member(side)),
            _ => false,
        }
    }

    /// Whether `expr` is the parameter with at least a member taken out.
    fn is_smaller(&self, expr: &'a Expr) -> bool {
        let expr = self.meaning(expr);
        match (&expr.head, &expr.args[..]) {
            (Head::Op(Op::Sets(SetOp::Difference) | Op::Graph(GraphOp::Without)), [from, taken]) => {
                (self.is_state(from) && self.holds_member(taken)) || self.is_smaller(from)
            }
            _ => false,
        }
    }

    fn walks_state(&self, collection: &'a Expr) -> bool {
        let collection = self.meaning(collection);
        self.is_state(collection.as_op(&Op::Graph(GraphOp::Vertices)).map_or(collection, |graph| &graph[0]))
    }

    /// Whether every move in `flow` makes the parameter smaller.
    fn shrinks(&mut self, flow: &'a Expr) -> bool {
        match (&flow.head, &flow.args[..]) {
            (Head::Move, [_, target]) => {
                self.game.own_args(target).is_some_and(|args| self.is_smaller(&args[self.place]))
            }
            (Head::For(var), [collection, body]) => {
                if self.walks_state(collection) {
                    self.members.push(var.id);
                }
                self.shrinks(body)
            }
            (Head::Let(var), [value, body]) => {
                self.values.insert(var.id, value);
                self.shrinks(body)
            }
            (Head::If, [_, flows @ ..]) | (Head::Each, flows) => flows.iter().all(|flow| self.shrinks(flow)),
            _ => false,
        }
    }
}

/// The parameter that every move of `game` shrinks, if that shows that all play ends. A `same as` keeps the tree of
/// play, so it keeps that too; a `worth` need not.
pub(crate) fn shrinking_parameter(game: &Game) -> Option<usize> {
    if game.can_draw() || game.hints_of(HintKind::Worth).next().is_some() {
        return None;
    }
    let steps = Cell::new(0);
    (0..game.params.len()).find(|&place| {
        let values = game.lets.iter().map(|(var, value)| (var.id, value)).collect();
        let mut reader = ShrinkingReader { steps: &steps, game, place, members: vec![], values };
        game.moves.iter().all(|flow| reader.shrinks(flow))
    })
}
