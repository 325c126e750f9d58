//! Recognises games that must end, because every move takes something out of one set or graph.
//!
//! An item is a *member* if it is known to be in that parameter: it is the variable of a loop over it, or a test before
//! the move has found it there. A target is smaller if it lies within the parameter and lacks a member.

use std::cell::Cell;
use std::collections::HashMap;

use crate::lang::builtin::{BoardOp, Comparison, Fold, GraphOp, ListOp, Op, SetOp};
use crate::lang::ir::{Emit, Expr, Head, Routine, Var, VarId};
use crate::lang::value::Type;

/// A `let` may be used twice by the next, and so on, so the reading is given up after this many steps.
const MOST_STEPS: usize = 200_000;

/// The index of the parameter that every move of an option `generator` makes smaller, if there is one.
pub(crate) fn shrinking_parameter(generator: &Routine) -> Option<usize> {
    let (mut values, mut collections) = (HashMap::new(), HashMap::new());
    generator.body.walk(&mut |node| match &node.head {
        Head::Let(var) | Head::Defer(var) => _ = values.insert(var.id, &node.args[0]),
        Head::For(var) => _ = collections.insert(var.id, &node.args[0]),
        _ => {}
    });
    let bindings = Bindings { values, collections, steps: Cell::new(0) };
    generator.params.iter().enumerate().position(|(place, state)| {
        let mut reader =
            ShrinkingReader { bindings: &bindings, state, place, arity: generator.params.len(), tests: vec![] };
        matches!(state.ty, Type::Set(_) | Type::Graph) && reader.shrinks(&generator.body)
    })
}

struct Bindings<'a> {
    /// The value of each `let`, and the collection of each loop.
    values: HashMap<VarId, &'a Expr>,
    collections: HashMap<VarId, &'a Expr>,
    steps: Cell<usize>,
}

impl<'a> Bindings<'a> {
    /// The value that `expr` names. Once the steps are used up a name stays a name, which proves nothing.
    fn meaning(&self, expr: &'a Expr) -> &'a Expr {
        self.steps.set(self.steps.get() + 1);
        match &expr.head {
            _ if self.steps.get() > MOST_STEPS => expr,
            Head::Local(id) => self.values.get(id).map_or(expr, |value| self.meaning(value)),
            Head::Let(_) => self.meaning(&expr.args[1]),
            &Head::Op(Op::Field(index)) => {
                self.meaning(&expr.args[0]).as_op(&Op::Tuple).map_or(expr, |fields| self.meaning(&fields[index]))
            }
            Head::Op(Op::Tuple) => self.taken_apart(&expr.args).filter(|whole| whole.ty == expr.ty).unwrap_or(expr),
            _ => expr,
        }
    }

    /// The tuple whose `fields` these are, in their order.
    fn taken_apart(&self, fields: &'a [Expr]) -> Option<&'a Expr> {
        let tuple_of = |(index, field)| Some(self.meaning(&self.meaning(field).as_op(&Op::Field(index))?[0]));
        let tuples: Vec<&Expr> = fields.iter().enumerate().map(tuple_of).collect::<Option<_>>()?;
        tuples.first().copied().filter(|first| tuples.iter().all(|tuple| self.are_same(first, tuple)))
    }

    /// Whether two expressions surely have the same value.
    fn are_same(&self, left: &'a Expr, right: &'a Expr) -> bool {
        let (left, right) = (self.meaning(left), self.meaning(right));
        match (&left.head, &right.head) {
            (Head::Local(left), Head::Local(right)) => left == right,
            (Head::Literal(own), Head::Literal(other)) => left.ty == right.ty && own == other,
            (Head::Op(own), Head::Op(other)) if own == other && left.args.len() == right.args.len() => {
                left.args.iter().zip(&right.args).all(|(left, right)| self.are_same(left, right))
            }
            _ => std::ptr::eq(left, right),
        }
    }

    /// The collection that `expr` walks, if it is the variable of a loop.
    fn collection_of(&self, expr: &'a Expr) -> Option<&'a Expr> {
        let Head::Local(id) = self.meaning(expr).head else { return None };
        Some(self.meaning(self.collections.get(&id)?))
    }

    /// Some items that a `collection` surely has, or that a flow surely yields.
    fn sure_items(&self, collection: &'a Expr) -> Vec<&'a Expr> {
        let collection = self.meaning(collection);
        match collection.head {
            Head::Op(Op::Set | Op::List) | Head::Yield => collection.args.iter().collect(),
            Head::Op(Op::Sets(SetOp::Union) | Op::Lists(ListOp::ToSet))
            | Head::Fold(Fold::Set | Fold::List)
            | Head::Each => collection.args.iter().flat_map(|part| self.sure_items(part)).collect(),
            _ => vec![],
        }
    }
}

struct ShrinkingReader<'a, 'b> {
    bindings: &'b Bindings<'a>,
    /// The parameter that is to shrink, its index, and how many there are.
    state: &'a Var,
    place: usize,
    arity: usize,
    /// What is known to hold at the code that is being read.
    tests: Vec<&'a Expr>,
}

impl<'a> ShrinkingReader<'a, '_> {
    /// Whether every item or vertex of `expr` is one of the parameter.
    fn is_within(&self, expr: &'a Expr) -> bool {
        let expr = self.bindings.meaning(expr);
        match &expr.head {
            Head::Op(Op::Sets(SetOp::Intersection)) => expr.args.iter().any(|side| self.is_within(side)),
            Head::Op(
                Op::Graph(GraphOp::Vertices | GraphOp::Neighbors)
                | Op::Lists(ListOp::ToList | ListOp::Sort | ListOp::Reverse),
            ) => self.is_within(&expr.args[0]),
            _ => expr.is(self.state) || self.container(expr).is_some_and(|container| self.is_within(container)),
        }
    }

    /// The set or graph that `expr` is made from by leaving things out.
    fn container(&self, expr: &'a Expr) -> Option<&'a Expr> {
        match &expr.head {
            Head::Op(Op::Sets(SetOp::Difference) | Op::Graph(GraphOp::Without | GraphOp::Cut | GraphOp::Component)) => {
                Some(&expr.args[0])
            }
            Head::Fold(Fold::Set) => {
                let (Head::For(var), [set, _]) = (&expr.args[0].head, &expr.args[0].args[..]) else { return None };
                expr.args[0].leaves().iter().all(|leaf| self.bindings.meaning(&leaf.args[0]).is(var)).then_some(set)
            }
            _ => {
                let parts = self.bindings.collection_of(expr)?;
                matches!(parts.head, Head::Op(Op::Board(BoardOp::Components) | Op::Graph(GraphOp::Components)))
                    .then(|| &parts.args[0])
            }
        }
    }

    /// The left operand of each known test by `op` whose right one is within the parameter.
    fn found_within(&self, op: Op) -> impl Iterator<Item = &'a Expr> {
        let tests = self.tests.iter().filter_map(move |test| test.as_op(&op));
        tests.filter(|sides| self.is_within(&sides[1])).map(|sides| &sides[0])
    }

    fn is_member(&self, item: &'a Expr) -> bool {
        let item = self.bindings.meaning(item);
        let edges =
            if let Head::Op(Op::Field(_)) = item.head { self.bindings.collection_of(&item.args[0]) } else { None };
        self.bindings.collection_of(item).is_some_and(|walked| self.is_within(walked))
            || edges
                .and_then(|edges| edges.as_op(&Op::Graph(GraphOp::Edges)))
                .is_some_and(|graph| self.is_within(&graph[0]))
            || self.found_within(Op::Lists(ListOp::Contains)).any(|found| self.bindings.are_same(found, item))
    }

    fn is_known_subset(&self, set: &'a Expr) -> bool {
        self.found_within(Op::Subset).any(|found| self.bindings.are_same(found, set))
    }

    fn holds_member(&self, set: &'a Expr) -> bool {
        let items = self.bindings.sure_items(set);
        let set = self.bindings.meaning(set);
        let piece = set.as_op(&Op::Board(BoardOp::Shift)).map_or(set, |args| &args[0]);
        let has_items = !items.is_empty() || piece.as_literal().is_some_and(|piece| piece.len() > 0);
        let is_constant_item = |found: &'a Expr| {
            set.as_literal()
                .zip(self.bindings.meaning(found).as_literal())
                .is_some_and(|(set, item)| set.contains(item))
        };
        has_items && self.is_known_subset(set)
            || items.into_iter().any(|item| self.is_member(item))
            || self.found_within(Op::Lists(ListOp::Contains)).any(is_constant_item)
    }

    /// Whether `expr` has fewer items, or vertices and edges, than the parameter.
    fn is_smaller(&self, expr: &'a Expr) -> bool {
        let expr = self.bindings.meaning(expr);
        let loses_member = match (&expr.head, &expr.args[..]) {
            (Head::Op(Op::Sets(SetOp::Difference) | Op::Graph(GraphOp::Without)), [from, taken]) => {
                self.is_within(from) && self.holds_member(taken)
            }
            (Head::Op(Op::Graph(GraphOp::Cut)), [from, _]) => self.is_within(from),
            (Head::Op(Op::Sets(SetOp::SymmetricDifference)), [from, taken]) => {
                let written = self.bindings.meaning(taken).as_op(&Op::Set);
                let are_members = self.is_known_subset(taken)
                    || written.is_some_and(|items| items.iter().all(|item| self.is_member(item)));
                self.bindings.meaning(from).is(self.state) && are_members && self.holds_member(taken)
            }
            (
                Head::Op(
                    Op::Board(
                        BoardOp::Canonical
                        | BoardOp::CanonicalUpright
                        | BoardOp::Trim
                        | BoardOp::Transpose
                        | BoardOp::Shift,
                    )
                    | Op::Graph(GraphOp::Canonical),
                ),
                [image_of, ..],
            ) => self.is_smaller(image_of),
            (Head::If, [_, branches @ ..]) => branches.iter().all(|branch| self.is_smaller(branch)),
            (Head::Fold(Fold::Set), [flow]) => {
                self.container(expr).is_some_and(|set| self.is_within(set)) && self.skips_member(flow)
            }
            _ => false,
        };
        loses_member || self.container(expr).is_some_and(|container| self.is_smaller(container))
    }

    /// Whether a loop yields only for items that it has found to differ from some member.
    fn skips_member(&self, flow: &'a Expr) -> bool {
        let Some(var) = flow.head.binds() else { return false };
        let body = self.bindings.meaning(&flow.args[1]);
        matches!((&body.head, &body.args[..]), (Head::If, [test, _, otherwise]) if otherwise.is_nothing() && self.fails_for_member(test, var))
    }

    /// Whether a `test` is surely false when `var` is one of the members.
    fn fails_for_member(&self, test: &'a Expr, var: &Var) -> bool {
        let test = self.bindings.meaning(test);
        match (&test.head, &test.args[..]) {
            (Head::Op(Op::Compare(Comparison::NotEqual)), sides) => self.member_compared_with(var, sides).is_some(),
            (Head::If, [first, second, no]) if no.as_int() == Some(0) => {
                self.fails_for_member(first, var) || self.fails_for_member(second, var)
            }
            (Head::If, [denied, no, rest]) if no.as_int() == Some(0) => {
                self.member_that_passes(denied, var).is_some() || self.fails_for_member(rest, var)
            }
            _ => false,
        }
    }

    /// A member for which, as the value of `var`, a `test` is surely true. Cells are compared field by field.
    fn member_that_passes(&self, test: &'a Expr, var: &Var) -> Option<&'a Expr> {
        let test = self.bindings.meaning(test);
        match (&test.head, &test.args[..]) {
            (Head::Op(Op::Compare(Comparison::Equal)), sides) => self.member_compared_with(var, sides),
            (Head::If, [first, second, no]) if no.as_int() == Some(0) => {
                let (member, other) = (self.member_that_passes(first, var)?, self.member_that_passes(second, var)?);
                self.bindings.are_same(member, other).then_some(member)
            }
            _ => None,
        }
    }

    /// The member that is one of two `sides` while `var` is the other, each whole or each by the same field.
    fn member_compared_with(&self, var: &Var, sides: &'a [Expr]) -> Option<&'a Expr> {
        let [left, right] = [0, 1].map(|side| self.bindings.meaning(&sides[side]));
        let [left, right] = match (&left.head, &right.head) {
            (Head::Op(Op::Field(own)), Head::Op(Op::Field(other))) if own == other => {
                [left, right].map(|side| self.bindings.meaning(&side.args[0]))
            }
            _ => [left, right],
        };
        let (_, other) = [(left, right), (right, left)].into_iter().find(|(side, _)| side.is(var))?;
        (matches!(other.head, Head::Local(id) if id != var.id) && self.is_member(other)).then_some(other)
    }

    /// Adds what a `test` that holds shows.
    fn learn(&mut self, test: &'a Expr) {
        let test = self.bindings.meaning(test);
        let parts = if let Head::Fold(Fold::All) = test.head {
            self.bindings.sure_items(&test.args[0])
        } else {
            test.conjuncts()
        };
        match parts[..] {
            [only] if std::ptr::eq(only, test) => self.tests.push(test),
            _ => parts.into_iter().for_each(|part| self.learn(part)),
        }
    }

    /// Whether every state that `code` emits has a smaller parameter.
    fn shrinks(&mut self, code: &'a Expr) -> bool {
        match (&code.head, &code.args[..]) {
            (Head::Emit(Emit::Move | Emit::Part | Emit::Split(_)), states) => {
                states.chunks(self.arity).all(|state| self.is_smaller(&state[self.place]))
            }
            (Head::Emit(emit), _) => matches!(emit, Emit::Star | Emit::End | Emit::IllegalMove),
            (Head::If, [test, then, otherwise]) if then.emits() => {
                let known = self.tests.len();
                self.learn(test);
                let then_shrinks = self.shrinks(then);
                self.tests.truncate(known);
                then_shrinks && self.shrinks(test) && self.shrinks(otherwise)
            }
            (_, parts) => parts.iter().all(|part| self.shrinks(part)),
        }
    }
}
