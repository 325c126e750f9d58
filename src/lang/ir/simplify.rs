//! Specialises a routine: computes what is constant, inlines small functions, and unrolls short constant loops.
//!
//! Nothing that could fail is dropped, and outside an option generator nothing is moved either, so the simpler routine
//! raises the same errors at the same spans. The errors of a generator are found again by replay, so there the order is
//! free: lists are fused with the loops that walk them, and recursive functions become loops.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Expr, Function, Head, Routine, Var, VarId, fusion, recursion};
use crate::base::DefId;
use crate::lang::builtin::{Arith, Comparison, Fold, ListOp, Op};
use crate::lang::value::{Type, Value};

/// The most nodes in a function that is inlined, and the most rounds in a loop that is unrolled.
const LARGEST_INLINED: usize = 300;
const LONGEST_UNROLLED: usize = 64;
const LARGEST_BODY_OF_A_LONG_LOOP: usize = 16;
/// The most items of a list that is kept or searched item by item.
const LONGEST_SEARCHED: usize = 8;
/// How many nodes inlining and unrolling may add to one routine.
const GROWTH: usize = 8_000;
/// What a call is taken to add beyond its body, for binding the arguments.
const NODES_PER_CALL: usize = 8;

/// What simplifying needs of whoever can run code.
pub(crate) trait Oracle {
    fn function(&self, id: DefId) -> Arc<Function>;

    /// The value of an expression with no free variable and no question, unless it fails or is too expensive.
    fn evaluate(&mut self, closed: &Expr) -> Option<Value> {
        self.evaluate_within(closed, 0)
    }

    /// As [`Oracle::evaluate`], for one that is worth so many `more_ticks`.
    fn evaluate_within(&mut self, closed: &Expr, more_ticks: u64) -> Option<Value>;
}

struct Simplifier<'a> {
    oracle: &'a mut dyn Oracle,
    /// Variables that stand for a literal, another variable, or a tuple of those. A deferred variable stands for
    /// itself, and no other does.
    known: HashMap<VarId, Expr>,
    /// How many more nodes may be added.
    room: usize,
    /// The folds around the node that is being simplified, innermost last.
    folds: Vec<Fold>,
    order: Order,
}

/// Whether the operations of a routine must stay in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    AsWritten,
    Free,
}

/// `body`, with each of the `constants` put in for its variable.
pub(crate) fn simplify<'a>(
    body: &Expr,
    constants: impl IntoIterator<Item = (&'a Var, &'a Value)>,
    order: Order,
    oracle: &mut dyn Oracle,
) -> Expr {
    let known =
        constants.into_iter().map(|(var, value)| (var.id, Expr::literal(value.clone(), var.ty.clone(), &body.span)));
    let mut simple = Simplifier { oracle, known: known.collect(), room: GROWTH, folds: vec![], order }.expr(body);
    drop_unread_lets(&mut simple, &mut HashSet::new());
    simple
}

/// Drops each deferred value that nothing reads. Later code is visited first, and adds what it reads to `reads`.
fn drop_unread_lets(expr: &mut Expr, reads: &mut HashSet<VarId>) {
    match &expr.head {
        Head::Local(id) => {
            reads.insert(*id);
        }
        Head::Defer(var) => {
            drop_unread_lets(&mut expr.args[1], reads);
            if reads.remove(&var.id) {
                drop_unread_lets(&mut expr.args[0], reads);
            } else {
                *expr = expr.args.swap_remove(1);
            }
        }
        _ => {
            for arg in &mut expr.args {
                drop_unread_lets(arg, reads);
            }
        }
    }
}

impl Simplifier<'_> {
    /// Takes room for so many `nodes`. Returns false, and takes none, if there is too little.
    fn spend(&mut self, nodes: usize) -> bool {
        let has_room = nodes <= self.room;
        if has_room {
            self.room -= nodes;
        }
        has_room
    }

    fn is_deferred(&self, id: VarId) -> bool {
        self.known.get(&id).is_some_and(|known| matches!(known.head, Head::Local(same) if same == id))
    }

    /// Whether `expr` is a list that is written out, and whose items are better kept each by itself.
    fn is_taken_apart(&self, expr: &Expr) -> bool {
        self.order == Order::Free
            && expr.as_op(&Op::List).is_some_and(|items| items.len() <= LONGEST_SEARCHED)
            && !expr.ty.holds(&Type::Position)
    }

    /// Whether `expr` costs nothing and cannot fail, so that it may be copied or dropped.
    fn is_atom(&self, expr: &Expr) -> bool {
        match expr.head {
            Head::Literal(_) => true,
            Head::Local(id) => !self.is_deferred(id),
            Head::Op(Op::Tuple) => expr.args.iter().all(|field| self.is_atom(field)),
            // A short list is cheap to build again, and if it is only walked or indexed it is never built at all.
            Head::Op(Op::List) => self.is_taken_apart(expr) && expr.args.iter().all(|item| self.is_atom(item)),
            _ => false,
        }
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        match (&expr.head, &expr.args[..]) {
            (Head::Local(id), _) => match self.known.get(id) {
                Some(known) => Expr { span: expr.span.clone(), ty: expr.ty.clone(), ..known.clone() },
                None => expr.clone(),
            },
            (Head::If, [condition, then, otherwise]) => {
                let condition = self.expr(condition);
                match condition.as_int() {
                    Some(truth) => Expr { ty: expr.ty.clone(), ..self.expr(if truth != 0 { then } else { otherwise }) },
                    None => expr.with_args(vec![condition, self.expr(then), self.expr(otherwise)]),
                }
            }
            (Head::Let(var), [value, body]) => {
                let value = self.expr(value);
                self.bind(var, value, body)
            }
            (Head::Defer(var), [value, body]) => {
                let value = self.expr(value);
                if self.is_atom(&value) {
                    return self.bind(var, value, body);
                }
                if let Some(body) = self.with_list_in_its_loop(var, &value, body) {
                    return self.expr(&body);
                }
                self.known.insert(var.id, var.read(&expr.span));
                expr.with_args(vec![value, self.expr(body)])
            }
            (Head::For(var), [collection, body]) => {
                let collection = self.expr(collection);
                match self.fuse(var, &collection, body) {
                    Some(fused) => self.expr(&fused),
                    None => self.unroll(var, collection, body),
                }
            }
            // The call that takes over from a loop must not become that loop again.
            (Head::Again { .. }, [next, otherwise]) => {
                let next = self.expr(next);
                let order = std::mem::replace(&mut self.order, Order::AsWritten);
                let otherwise = self.expr(otherwise);
                self.order = order;
                expr.with_args(vec![next, otherwise])
            }
            _ => {
                let outer_folds = self.folds.len();
                if let Head::Fold(fold) = expr.head {
                    self.folds.push(fold);
                }
                let args = expr.args.iter().map(|arg| self.expr(arg)).collect();
                self.folds.truncate(outer_folds);
                self.reduce(expr.with_args(args))
            }
        }
    }

    fn with_list_in_its_loop(&self, var: &Var, list: &Expr, body: &Expr) -> Option<Expr> {
        (self.order == Order::Free && fusion::is_built(list)).then(|| fusion::with_list_in_its_loop(var, list, body))?
    }

    /// The loop over a `collection` that is simple already, with no list in between. A loop that may be left early is
    /// not fused, since that would drop the errors of the later items.
    fn fuse(&mut self, var: &Var, collection: &Expr, body: &Expr) -> Option<Expr> {
        let may_be_left = self.folds.last().is_some_and(|fold| fold.may_stop_early()) && !body.emits();
        if self.order == Order::AsWritten || may_be_left || !fusion::is_built(collection) {
            return None;
        }
        let items = fusion::items_of(collection);
        self.spend(items.leaves().len().saturating_sub(1) * body.size() + NODES_PER_CALL)
            .then(|| fusion::fused(var, &items, body))
    }

    /// Simplifies `body` with `var` bound to a `value` that is simple already.
    fn bind(&mut self, var: &Var, value: Expr, body: &Expr) -> Expr {
        if self.is_atom(&value) {
            self.known.insert(var.id, value);
            return self.expr(body);
        }
        // With a variable for each field, the tuple itself is often never built.
        if value.as_op(&Op::Tuple).is_some() || self.is_taken_apart(&value) {
            return Expr::bind_all(value.args.clone(), |fields| {
                self.known
                    .insert(var.id, value.with_args(fields.iter().map(|field| field.read(&value.span)).collect()));
                self.expr(body)
            });
        }
        if let Head::For(_) = body.head
            && let Some(body) = self.with_list_in_its_loop(var, &value, body)
        {
            return self.expr(&body);
        }
        self.known.remove(&var.id);
        Expr::bind(var.clone(), value, self.expr(body))
    }

    /// Simplifies a loop over a `collection` that is simple already. A short one of known length is unrolled.
    fn unroll(&mut self, var: &Var, collection: Expr, body: &Expr) -> Expr {
        let span = collection.span.clone();
        let items = match few_items(&collection, &var.ty, LONGEST_UNROLLED) {
            Some(items) if self.is_worth_unrolling(items.len(), body) && self.spend(items.len() * body.size()) => items,
            _ => {
                self.known.remove(&var.id);
                return Expr::for_each(var.clone(), collection, self.expr(body));
            }
        };
        // All the items are computed before the first round, as they would be in a list.
        let unrolled = Expr::bind_all(items, |items| {
            let rounds =
                items.iter().map(|item| body.instantiate(std::slice::from_ref(var), std::slice::from_ref(item)));
            Expr::each(rounds.collect(), &span)
        });
        self.expr(&unrolled)
    }

    /// Whether to make a copy of the `body` of a loop for each of its `rounds`. A question, an item for whoever runs
    /// the routine, and a nest of loops all cost far more than a round, and their copies are slow to translate.
    fn is_worth_unrolling(&self, rounds: usize, body: &Expr) -> bool {
        let yields = self.folds.is_empty() && body.leaves().iter().any(|leaf| matches!(leaf.head, Head::Yield));
        let is_light = match rounds {
            _ if self.order == Order::AsWritten => true,
            ..=4 => true,
            5..=16 => loop_depth(body) < 3,
            _ => {
                body.size() <= LARGEST_BODY_OF_A_LONG_LOOP
                    && !body.any(&|node| matches!(node.head, Head::Call(_) | Head::For(_)))
            }
        };
        is_light && !yields && !self.asks(body)
    }

    /// Whether a node whose arguments are simple already may be replaced by its value.
    fn is_constant(&self, expr: &Expr) -> bool {
        let has_constant_inputs = match &expr.head {
            Head::Op(Op::Ask(_) | Op::Fail) => false,
            Head::Op(_) | Head::Call(_) => expr.args.iter().all(|arg| arg.as_literal().is_some()),
            Head::Fold(_) => expr.free_reads().is_empty() && !expr.emits(),
            _ => false,
        };
        // Positions keep their written form, from which the option generator is built and shapes are read.
        has_constant_inputs && !expr.ty.holds(&Type::Position) && !self.asks(expr)
    }

    /// Simplifies a node whose arguments are simple already.
    fn reduce(&mut self, mut expr: Expr) -> Expr {
        if self.is_constant(&expr)
            && let Some(value) = self.oracle.evaluate(&expr)
        {
            return Expr::literal(value, expr.ty, &expr.span);
        }
        match (&expr.head, &expr.args[..]) {
            (&Head::Op(Op::Field(index)), [tuple]) if tuple.as_op(&Op::Tuple).is_some() && self.is_atom(tuple) => {
                tuple.args[index].clone()
            }
            (Head::Op(Op::Arith(Arith::Add | Arith::Subtract)), [_, right]) if right.as_int() == Some(0) => {
                expr.args.remove(0)
            }
            (Head::Op(Op::Lists(op)), [list, others @ ..])
                if let Some(result) = self.on_written_items(*op, list, others) =>
            {
                self.expr(&Expr { ty: expr.ty, ..result })
            }
            (Head::Each, _) => {
                for flow in std::mem::take(&mut expr.args) {
                    if let Head::Each = flow.head {
                        expr.args.extend(flow.args);
                    } else {
                        expr.args.push(flow);
                    }
                }
                expr
            }
            (Head::Op(Op::Lists(ListOp::Contains)), [item, range])
                if let (Order::Free, &Head::Op(Op::Lists(ListOp::Range { inclusive }))) = (self.order, &range.head)
                    && range.args[2].as_int() == Some(1) =>
            {
                let below = if inclusive { Comparison::LessOrEqual } else { Comparison::Less };
                self.expr(&Expr::bind_all(vec![item.clone(), range.args[0].clone(), range.args[1].clone()], |vars| {
                    let [item, first, end] = [0, 1, 2].map(|index| vars[index].read(&expr.span));
                    first.compare(Comparison::LessOrEqual, item.clone()).and(item.compare(below, end))
                }))
            }
            (&Head::Op(Op::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))), [left, _])
                if self.order == Order::Free
                    && matches!(left.ty, Type::Tuple(_))
                    && self.spend(left.ty.size() * NODES_PER_CALL) =>
            {
                let fields = left.ty.children().len();
                self.expr(&Expr::bind_all(expr.args, |sides| {
                    let [left, right] = [&sides[0], &sides[1]].map(|side| side.read(&expr.span));
                    let agree =
                        |index| left.clone().field(index).compare(Comparison::Equal, right.clone().field(index));
                    let are_equal = (0..fields).map(agree).fold(Expr::bool(true, &expr.span), Expr::and);
                    if comparison == Comparison::Equal { are_equal } else { are_equal.negated() }
                }))
            }
            (Head::Op(Op::Lists(ListOp::Contains)), [item, collection])
                if self.order == Order::Free
                    && !item.ty.is_scalar()
                    && !collection.ty.is_mask()
                    && collection.ty != Type::Str
                    && let Some(items) = few_items(collection, &item.ty, LONGEST_SEARCHED) =>
            {
                self.expr(&Expr::bind_all([item.clone()].into_iter().chain(items).collect(), |vars| {
                    let is_it =
                        |other: &Var| vars[0].read(&expr.span).compare(Comparison::Equal, other.read(&expr.span));
                    vars[1..].iter().map(is_it).rfold(Expr::bool(false, &expr.span), |later, first| first.or(later))
                }))
            }
            (&Head::Call(id), _) => self.inline(id, &expr).unwrap_or(expr),
            _ => expr,
        }
    }

    /// What `op` makes of a `collection` whose items are written out as atoms, and of its `others` operands, if that
    /// needs no list or set to be built.
    fn on_written_items(&self, op: ListOp, collection: &Expr, others: &[Expr]) -> Option<Expr> {
        let (items, span) = (&collection.args, &collection.span);
        let is_written = matches!(collection.head, Head::Op(Op::List | Op::Set)) && items.len() <= LONGEST_SEARCHED;
        if self.order == Order::AsWritten || !is_written || !items.iter().all(|item| self.is_atom(item)) {
            return None;
        }
        let is_set = collection.as_op(&Op::Set).is_some();
        match (op, others) {
            (ListOp::Len, []) if is_set => {
                let is_new = |index: usize| {
                    let differs = |earlier: &Expr| earlier.clone().compare(Comparison::NotEqual, items[index].clone());
                    items[..index].iter().map(differs).fold(Expr::bool(true, span), Expr::and)
                };
                Some(
                    (0..items.len())
                        .map(|index| Expr { ty: Type::Int, ..is_new(index) })
                        .fold(Expr::int(0, span), Expr::plus),
                )
            }
            (ListOp::Len, []) => Some(Expr::int(items.len() as i64, span)),
            (ListOp::ToSet, []) if !is_set => Some(Expr::op(Op::Set, items.clone(), collection.ty.clone(), span)),
            (ListOp::Index, [index]) if !is_set => items.get(usize::try_from(index.as_int()?).ok()?).cloned(),
            _ => None,
        }
    }

    /// The body of the function `id` in place of its `call`, if that is small.
    fn inline(&mut self, id: DefId, call: &Expr) -> Option<Expr> {
        let function = self.oracle.function(id);
        let Routine { params, body } = &function.routine;
        if body.size() > LARGEST_INLINED || function.memoized && self.order == Order::AsWritten {
            return None;
        }
        let args: Vec<Var> = call.args.iter().map(|arg| Var::new("", arg.ty.clone())).collect();
        let body = if function.memoized {
            recursion::as_loop(id, &function.routine, &args)?
        } else {
            body.instantiate(params, &args)
        };
        if !self.spend(body.size() + NODES_PER_CALL) {
            return None;
        }
        Some(self.expr(&Expr::bind_each(args, call.args.clone(), body)))
    }

    /// Whether `expr` asks the solver a question, itself or through a function.
    fn asks(&self, expr: &Expr) -> bool {
        expr.any(&|node| match node.head {
            Head::Op(Op::Ask(ask)) => ask.is_question(),
            Head::Call(id) => self.oracle.function(id).asks.is_some(),
            _ => false,
        })
    }
}

/// The items of a `collection`, of type `ty`, if it is a literal or is written out, and has at `most` so many.
fn few_items(collection: &Expr, ty: &Type, most: usize) -> Option<Vec<Expr>> {
    let literal = |item| Expr::literal(item, ty.clone(), &collection.span);
    match &collection.head {
        Head::Literal(items) if items.len() <= most => Some(items.items().map(literal).collect()),
        Head::Op(Op::List) if collection.args.len() <= most => Some(collection.args.clone()),
        _ => None,
    }
}

/// How deep the loops in `expr` are nested.
fn loop_depth(expr: &Expr) -> usize {
    let below = expr.args.iter().map(loop_depth).max().unwrap_or(0);
    below + usize::from(matches!(expr.head, Head::For(_) | Head::Loop(_)))
}
