//! Short ways to make nodes. A node that is not given a span takes that of an argument.

use super::{Emit, Expr, Head, Var};
use crate::base::Span;
use crate::lang::builtin::{Arith, Comparison, Fold, FormOp, ListOp, MapOp, Op, SetOp, TextOp};
use crate::lang::value::{Type, Value};

/// The type of a flow, which has no value.
const FLOW: Type = Type::Hole;

impl Var {
    pub fn read(&self, span: &Span) -> Expr {
        Expr::new(Head::Local(self.id), vec![], self.ty.clone(), span)
    }
}

impl Expr {
    pub fn new(head: Head, args: Vec<Expr>, ty: Type, span: &Span) -> Expr {
        Expr { head, args, ty, span: span.clone() }
    }

    pub fn literal(value: Value, ty: Type, span: &Span) -> Expr {
        Expr::new(Head::Literal(value), vec![], ty, span)
    }

    pub fn int(value: i64, span: &Span) -> Expr {
        Expr::literal(Value::Int(value), Type::Int, span)
    }

    pub fn bool(truth: bool, span: &Span) -> Expr {
        Expr::literal(Value::bool(truth), Type::Bool, span)
    }

    pub fn text(text: &str, span: &Span) -> Expr {
        Expr::literal(Value::str(text), Type::Str, span)
    }

    pub fn op(op: Op, args: Vec<Expr>, ty: Type, span: &Span) -> Expr {
        Expr::new(Head::Op(op), args, ty, span)
    }

    pub fn arith(op: Arith, left: Expr, right: Expr, span: &Span) -> Expr {
        Expr::op(Op::Arith(op), vec![left, right], Type::Int, span)
    }

    /// The sum of two integers, with no node for a 0 and none for two literals.
    pub fn plus(self, other: Expr) -> Expr {
        let span = self.span.clone();
        match (self.as_int(), other.as_int()) {
            (_, Some(0)) => self,
            (Some(0), _) => other,
            (Some(left), Some(right)) if let Some(sum) = left.checked_add(right) => Expr::int(sum, &span),
            _ => Expr::arith(Arith::Add, self, other, &span),
        }
    }

    /// As [`Expr::plus`], for the difference.
    pub fn minus(self, other: Expr) -> Expr {
        let span = self.span.clone();
        match (self.as_int(), other.as_int()) {
            (_, Some(0)) => self,
            (Some(left), Some(right)) if let Some(difference) = left.checked_sub(right) => Expr::int(difference, &span),
            _ => Expr::arith(Arith::Subtract, self, other, &span),
        }
    }

    /// The integers from `first` to `last`.
    pub fn range(first: Expr, last: Expr) -> Expr {
        let span = first.span.clone();
        let args = vec![first, last, Expr::int(1, &span)];
        Expr::op(Op::Lists(ListOp::Range { inclusive: true }), args, Type::list(Type::Int), &span)
    }

    /// The flow that hands these natural `numbers` to whoever runs a routine of numbers. Such a routine is compiled as
    /// an option generator whose states are one `nat`, since a batch is the quickest way out of machine code.
    pub fn numbers(numbers: impl IntoIterator<Item = Expr>, span: &Span) -> Expr {
        Expr::each(numbers.into_iter().map(|number| Expr::emit(Emit::Move, vec![number], span)).collect(), span)
    }

    pub fn compare(self, comparison: Comparison, other: Expr) -> Expr {
        let span = self.span.clone();
        Expr::op(Op::Compare(comparison), vec![self, other], Type::Bool, &span)
    }

    pub fn tuple(fields: Vec<Expr>, span: &Span) -> Expr {
        let ty = Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        Expr::op(Op::Tuple, fields, ty, span)
    }

    pub fn field(self, index: usize) -> Expr {
        let ty = self.ty.children()[index].clone();
        let span = self.span.clone();
        Expr::op(Op::Field(index), vec![self], ty, &span)
    }

    pub fn len(self) -> Expr {
        let span = self.span.clone();
        Expr::op(Op::Lists(ListOp::Len), vec![self], Type::Int, &span)
    }

    /// This value as it would be written in a program, so with quotes if it is a string.
    pub fn printed(self) -> Expr {
        let span = self.span.clone();
        Expr::op(Op::Print(self.ty.clone()), vec![self], Type::Str, &span)
    }

    /// This value if it is a string, the notation of a partizan value, and otherwise [`Expr::printed`].
    pub fn shown(self) -> Expr {
        if self.ty == Type::Form {
            let span = self.span.clone();
            return Expr::op(Op::Form(FormOp::Text), vec![self], Type::Str, &span);
        }
        if self.ty == Type::Str { self } else { self.printed() }
    }

    /// The `strings`, one after another.
    pub fn joined(strings: Vec<Expr>, span: &Span) -> Expr {
        let strings = Expr::op(Op::List, strings, Type::list(Type::Str), span);
        Expr::op(Op::Text(TextOp::Join), vec![strings, Expr::text("", span)], Type::Str, span)
    }

    /// Raises an error where a value of type `ty` is wanted.
    pub fn fail(message: Expr, help: &str, ty: Type) -> Expr {
        let span = message.span.clone();
        Expr::op(Op::Fail, vec![message, Expr::text(help, &span)], ty, &span)
    }

    /// As [`Expr::fail`], in an option generator, where the rules as written have an error of their own. They are then
    /// replayed to find its words.
    pub fn fail_for_replay(ty: Type, span: &Span) -> Expr {
        Expr::fail(Expr::text("the moves of a position could not be listed", span), "try `--method plain`", ty)
    }

    pub fn index(self, index: Expr) -> Expr {
        let (ty, span) = (self.ty.item().unwrap_or(Type::Int), self.span.clone());
        Expr::op(Op::Lists(ListOp::Index), vec![self, index], ty, &span)
    }

    pub fn member_of(self, collection: Expr) -> Expr {
        let span = self.span.clone();
        Expr::op(Op::Lists(ListOp::Contains), vec![self, collection], Type::Bool, &span)
    }

    /// The list of the entries of this value if it is a map, and otherwise itself: what a loop over it walks.
    pub fn into_sequence(self) -> Expr {
        let Type::Map(entry) = &self.ty else { return self };
        let (ty, span) = (Type::List(entry.clone()), self.span.clone());
        Expr::op(Op::Map(MapOp::Entries), vec![self], ty, &span)
    }

    /// The set of this one item.
    pub fn singleton(self) -> Expr {
        let (ty, span) = (Type::set(self.ty.clone()), self.span.clone());
        Expr::op(Op::Set, vec![self], ty, &span)
    }

    /// Combines two sets.
    pub fn sets(self, op: SetOp, other: Expr) -> Expr {
        let (ty, span) = (self.ty.clone(), self.span.clone());
        Expr::op(Op::Sets(op), vec![self, other], ty, &span)
    }

    pub fn subset_of(self, other: Expr) -> Expr {
        let span = self.span.clone();
        Expr::op(Op::Subset, vec![self, other], Type::Bool, &span)
    }

    /// The test of whether this set has an item.
    pub fn has_items(self) -> Expr {
        let empty = Expr::literal(Value::EMPTY_SET, self.ty.clone(), &self.span);
        self.compare(Comparison::NotEqual, empty)
    }

    /// `if self then .. else ..`, of values or of flows.
    pub fn choose(self, then: Expr, otherwise: Expr) -> Expr {
        let ty = then.ty.clone();
        let span = self.span.clone();
        Expr::new(Head::If, vec![self, then, otherwise], ty, &span)
    }

    pub fn and(self, other: Expr) -> Expr {
        let no = Expr::bool(false, &self.span);
        if self.as_int() == Some(1) { other } else { self.choose(other, no) }
    }

    pub fn or(self, other: Expr) -> Expr {
        let yes = Expr::bool(true, &self.span);
        self.choose(yes, other)
    }

    pub fn negated(self) -> Expr {
        let no = Expr::bool(false, &self.span);
        let yes = Expr::bool(true, &self.span);
        self.choose(no, yes)
    }

    pub fn bind(var: Var, value: Expr, body: Expr) -> Expr {
        let ty = body.ty.clone();
        let span = body.span.clone();
        Expr::new(Head::Let(var), vec![value, body], ty, &span)
    }

    /// Computes this value once, for a `body` that may read it several times.
    pub fn share(self, body: impl FnOnce(Expr) -> Expr) -> Expr {
        if matches!(self.head, Head::Literal(_) | Head::Local(_)) {
            return body(self);
        }
        let var = Var::new("", self.ty.clone());
        let body = body(var.read(&self.span));
        Expr::bind(var, self, body)
    }

    /// Computes `values` in order, for a `body` that reads them from variables.
    pub fn bind_all(values: Vec<Expr>, body: impl FnOnce(&[Var]) -> Expr) -> Expr {
        let vars: Vec<Var> = values.iter().map(|value| Var::new("", value.ty.clone())).collect();
        let body = body(&vars);
        Expr::bind_each(vars, values, body)
    }

    /// `body` with each of the `vars` bound to its one of the `values`.
    pub fn bind_each(vars: Vec<Var>, values: Vec<Expr>, body: Expr) -> Expr {
        vars.into_iter().zip(values).rfold(body, |body, (var, value)| Expr::bind(var, value, body))
    }

    pub fn each(flows: Vec<Expr>, span: &Span) -> Expr {
        Expr::new(Head::Each, flows, FLOW, span)
    }

    /// The flow `then`, if this condition holds.
    pub fn guard(self, then: Expr) -> Expr {
        let nothing = Expr::each(vec![], &self.span);
        self.choose(then, nothing)
    }

    pub fn for_each(var: Var, collection: Expr, body: Expr) -> Expr {
        let span = collection.span.clone();
        Expr::new(Head::For(var), vec![collection, body], FLOW, &span)
    }

    /// The flow that runs `body` on this first value, and again on each that an [`Expr::again`] gives.
    pub fn looping(self, body: impl FnOnce(Expr) -> Expr) -> Expr {
        let var = Var::new("", self.ty.clone());
        let span = self.span.clone();
        let body = body(var.read(&span));
        Expr::flow(Head::Loop(var), vec![self, body], &span)
    }

    /// The flow that starts the next round with this value, or after `most_rounds` runs `otherwise`.
    pub fn again(self, most_rounds: usize, otherwise: Expr) -> Expr {
        let span = self.span.clone();
        Expr::flow(Head::Again { most_rounds }, vec![self, otherwise], &span)
    }

    /// The items of this flow, combined into a value of type `ty`.
    pub fn folded(self, fold: Fold, ty: Type) -> Expr {
        let span = self.span.clone();
        Expr::new(Head::Fold(fold), vec![self], ty, &span)
    }

    /// The first item of this flow, which surely has one, of type `ty`.
    pub fn first_item(self, ty: Type) -> Expr {
        let mut first = self.folded(Fold::First, ty.clone());
        first.args.push(Expr::fail_for_replay(ty, &first.span));
        first
    }

    /// The flow that runs `body` for each item of this collection.
    pub fn walking(self, body: impl FnOnce(Expr) -> Expr) -> Expr {
        let var = Var::new("", self.ty.item().unwrap_or(Type::Int).settled());
        let body = body(var.read(&self.span));
        Expr::for_each(var, self, body)
    }

    pub fn yielded(self) -> Expr {
        let span = self.span.clone();
        Expr::new(Head::Yield, vec![self], FLOW, &span)
    }

    pub fn flow(head: Head, args: Vec<Expr>, span: &Span) -> Expr {
        Expr::new(head, args, FLOW, span)
    }

    pub fn emit(emit: Emit, args: Vec<Expr>, span: &Span) -> Expr {
        Expr::flow(Head::Emit(emit), args, span)
    }

    /// The flow that yields the items of this collection. A list comprehension is not built first.
    pub fn into_flow(mut self) -> Expr {
        match self.head {
            Head::Fold(Fold::List) => self.args.remove(0),
            _ => self.walking(Expr::yielded),
        }
    }

    /// Turns this `if` or `let` into a flow, with the flow of each branch in place of that branch.
    pub fn with_branch_flows(&self, flow_of: impl FnMut(&Expr) -> Expr) -> Expr {
        let mut args = vec![self.args[0].clone()];
        args.extend(self.args[1..].iter().map(flow_of));
        Expr::flow(self.head.clone(), args, &self.span)
    }

    /// This flow with each of its own `Yield`s and `Move`s replaced. Those of a fold inside it are not its own.
    pub fn map_leaves(&self, replace: &mut impl FnMut(&Expr) -> Expr) -> Expr {
        if matches!(self.head, Head::Yield | Head::Move) {
            return replace(self);
        }
        let (values, flows) = self.args.split_at(self.first_inner_flow());
        let flows = flows.iter().map(|flow| flow.map_leaves(replace));
        self.with_args(values.iter().cloned().chain(flows).collect())
    }

    /// The test of whether this value has no negative number where the `declared` type says `nat`.
    pub fn natural_test(self, declared: &Type) -> Expr {
        let span = self.span.clone();
        match declared {
            Type::Nat => self.compare(Comparison::GreaterOrEqual, Expr::int(0, &span)),
            Type::Tuple(fields) if declared.holds(&Type::Nat) => self.share(|tuple| {
                let tests = fields.iter().enumerate().map(|(index, ty)| tuple.clone().field(index).natural_test(ty));
                tests.fold(Expr::bool(true, &span), Expr::and)
            }),
            Type::List(item) | Type::Set(item) | Type::Map(item) if item.holds(&Type::Nat) => {
                Expr::op(Op::Natural(declared.clone()), vec![self], Type::Bool, &span)
            }
            Type::Tuple(_)
            | Type::List(_)
            | Type::Set(_)
            | Type::Map(_)
            | Type::Int
            | Type::Form
            | Type::Bool
            | Type::Str
            | Type::Graph
            | Type::Position
            | Type::State(_)
            | Type::Hole => Expr::bool(true, &span),
        }
    }
}
