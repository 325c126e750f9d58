//! Compiles flows: loops, the folds that their items go into, and what they tell the solver.

use super::code::{Action, Instr, Place, Reg};
use super::compile::{Compiler, Label, arith, jump_if};
use crate::lang::builtin::{BoardOp, Comparison, Fold, GraphOp, ListOp, Op};
use crate::lang::ir::{Emit, Expr, Head, Var};
use crate::lang::value::{Type, Value};

/// A fold whose flow is being compiled.
#[derive(Clone)]
pub(super) struct Folding {
    fold: Fold,
    result: Place,
    /// Whether an item has come yet, for the folds that must know.
    found: Reg,
    end: Label,
    span: crate::base::Span,
}

impl Compiler {
    pub(super) fn flow(&mut self, flow: &Expr) {
        self.at(&flow.span, |this| match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => flows.iter().for_each(|flow| this.flow(flow)),
            (Head::Let(var) | Head::Defer(var), _) => this.under(flow, var, Compiler::flow),
            (Head::If, [condition, then, otherwise]) => {
                let (second, end) = (this.label(), this.label());
                this.branch(condition, false, second);
                this.flow(then);
                if !matches!(otherwise.head, Head::Each) || !otherwise.args.is_empty() {
                    this.emit(Instr::Jump { to: end.0 });
                }
                this.here(second);
                this.flow(otherwise);
                this.here(end);
            }
            (Head::For(var), [collection, body]) => this.for_each(var, collection, body),
            (Head::Yield, [item]) => this.give(item),
            (&Head::Emit(emit), args) => this.tell(emit, args),
            _ => unreachable!("a value is not a flow"),
        });
    }

    fn for_each(&mut self, var: &Var, collection: &Expr, body: &Expr) {
        match (&collection.head, &collection.args[..]) {
            (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
                if matches!(step.as_int(), Some(1 | -1)) =>
            {
                self.count(var, [start, end], step.as_int() == Some(1), inclusive, body);
            }
            (Head::Op(Op::Lists(ListOp::Enumerate)), [items]) => {
                let (x, index, one, before) =
                    (self.register(items), self.int_register(), self.constant(1), self.constant(-1));
                self.emit(Instr::Copy { d: index, a: before });
                self.walk(x, &var.ty.children()[1], false, |this, item| {
                    this.emit(Instr::Add { d: index, a: index, b: one });
                    this.with_local(var, Place::Tuple(vec![Place::Int(index), item]), |this| this.flow(body));
                });
            }
            (Head::Op(Op::Board(BoardOp::Components) | Op::Graph(GraphOp::Components)), [whole]) => {
                let (x, v) = (self.register(whole), self.typed_register(Value::Int(0), &var.ty));
                self.emit(Instr::Components { v, x });
                self.walk(v, &var.ty, true, |this, item| this.with_local(var, item, |this| this.flow(body)));
            }
            _ => {
                let x = self.register(collection);
                self.walk(x, &var.ty, false, |this, item| this.with_local(var, item, |this| this.flow(body)));
            }
        }
    }

    /// A loop over a range, which is never built.
    fn count(&mut self, var: &Var, [start, end]: [&Expr; 2], upward: bool, inclusive: bool, body: &Expr) {
        let d = self.int_register();
        self.value_into(start, &Place::Int(d));
        let (mut last, top, exit) = (self.register(end), self.label(), self.label());
        let past = match (upward, inclusive) {
            (true, true) => Comparison::Greater,
            (true, false) => Comparison::GreaterOrEqual,
            (false, true) => Comparison::Less,
            (false, false) => Comparison::LessOrEqual,
        };
        self.emit(jump_if(past, d, last, exit));
        if !inclusive {
            let (end, step) =
                (std::mem::replace(&mut last, self.int_register()), self.constant(if upward { 1 } else { -1 }));
            self.emit(Instr::Subtract { d: last, a: end, b: step });
        }
        self.here(top);
        self.with_local(var, Place::Int(d), |this| this.flow(body));
        self.emit(if upward {
            Instr::CountUp { d, a: last, to: top.0 }
        } else {
            Instr::CountDown { d, a: last, to: top.0 }
        });
        self.here(exit);
    }

    /// A loop over the items, of type `ty`, of the value in `x`.
    fn walk(&mut self, x: Reg, ty: &Type, is_components: bool, body: impl FnOnce(&mut Self, Place)) {
        let (cursor, zero, top, test) = (self.int_register(), self.constant(0), self.label(), self.label());
        self.emit(Instr::Copy { d: cursor, a: zero });
        self.emit(Instr::Jump { to: test.0 });
        self.here(top);
        let (mut item, to) = (self.place(ty), top.0);
        let next = match (&item, item.as_pair()) {
            (&Place::Int(d), _) => Instr::NextInt { d, x, cursor, to },
            (_, Some((d, _))) => Instr::NextPair { d, x, cursor, to },
            (&Place::Value(v), _) if is_components => Instr::NextComponent { v, x, cursor, to },
            _ => {
                let v = self.value_register(Value::Int(0));
                item = self.unbox(v, ty);
                Instr::NextValue { v, x, cursor, to }
            }
        };
        body(self, item);
        self.here(test);
        self.emit(next);
    }

    /// Empties the list or the set `v`, of type `ty`.
    fn start_collection(&mut self, v: Reg, ty: &Type) {
        let x = self.typed_register(if matches!(ty, Type::Set(_)) { Value::EMPTY_SET } else { Value::EMPTY_LIST }, ty);
        self.emit(Instr::CopyValue { v, x });
    }

    fn append(&mut self, is_set: bool, v: Reg, item: &Expr) {
        let item = self.value(item);
        let instr = match (is_set, &item, item.as_pair()) {
            (false, &Place::Int(a), _) => Instr::PushInt { v, a },
            (false, ..) => Instr::PushValue { v, x: self.box_place(&item) },
            (true, &Place::Int(a), _) => Instr::AddInt { v, a },
            (true, _, Some((a, b))) => Instr::AddPair { v, a, b },
            (true, ..) => Instr::AddValue { v, x: self.box_place(&item) },
        };
        self.emit(instr);
    }

    /// A list or a set that is written out.
    pub(super) fn collect(&mut self, ty: &Type, items: &[Expr]) -> Place {
        let (v, is_set) = (self.place(ty).register(), matches!(ty, Type::Set(_)));
        self.start_collection(v, ty);
        items.iter().for_each(|item| self.append(is_set, v, item));
        if is_set {
            self.emit(Instr::FinishSet { v });
        }
        Place::Value(v)
    }

    pub(super) fn fold(&mut self, fold: Fold, expr: &Expr) -> Place {
        let (found, end, no) = (self.int_register(), self.label(), self.constant(0));
        let result = self.place(&expr.ty);
        #[cfg(jit)]
        if fold == Fold::List {
            self.offer_lanes(&expr.args[0], result.register(), end);
        }
        if let Fold::List | Fold::Set = fold {
            self.start_collection(result.register(), &expr.ty);
        }
        let start = match fold {
            Fold::Reduce(_, start) => Some((result.register(), start)),
            Fold::All | Fold::Any => Some((result.register(), (fold == Fold::Any).into())),
            Fold::Last | Fold::Min | Fold::Max => Some((found, 0)),
            Fold::List | Fold::Set | Fold::First => None,
        };
        if let Some((d, start)) = start {
            let a = self.constant(start);
            self.emit(Instr::Copy { d, a });
        }
        self.folds.push(Folding { fold, result: result.clone(), found, end, span: expr.span.clone() });
        self.flow(&expr.args[0]);
        self.folds.pop();
        match fold {
            Fold::Set => self.emit(Instr::FinishSet { v: result.register() }),
            // An item that decides has jumped past this.
            Fold::All | Fold::Any => self.value_into(&Expr::bool(fold == Fold::All, &expr.span), &result),
            Fold::Last | Fold::Min | Fold::Max => self.emit(jump_if(Comparison::NotEqual, found, no, end)),
            Fold::List | Fold::Reduce(..) | Fold::First => {}
        }
        expr.args[1..].iter().for_each(|otherwise| self.value_into(otherwise, &result));
        self.here(end);
        result
    }

    fn give(&mut self, item: &Expr) {
        let Some(Folding { fold, result, found, end, span }) = self.folds.last().cloned() else {
            let x = self.boxed(item);
            return self.emit(Instr::Yield { x });
        };
        match fold {
            Fold::List | Fold::Set => self.append(fold == Fold::Set, result.register(), item),
            Fold::Reduce(op, _) => {
                let (d, b) = (result.register(), self.register(item));
                self.at(&span, |this| this.emit(arith(op, d, d, b)));
            }
            Fold::All | Fold::Any => self.branch(item, fold == Fold::Any, end),
            Fold::First => {
                self.value_into(item, &result);
                self.emit(Instr::Jump { to: end.0 });
            }
            Fold::Last | Fold::Min | Fold::Max => {
                let (item, keep, skip, no, yes) =
                    (self.value(item), self.label(), self.label(), self.constant(0), self.constant(1));
                if fold != Fold::Last {
                    let worse = if fold == Fold::Min { Comparison::GreaterOrEqual } else { Comparison::LessOrEqual };
                    self.emit(jump_if(Comparison::Equal, found, no, keep));
                    self.jump_on_order(worse, &item, &result, skip);
                }
                self.here(keep);
                self.copy(&result, &item);
                self.emit(Instr::Copy { d: found, a: yes });
                self.here(skip);
            }
        }
    }

    fn jump_on_order(&mut self, comparison: Comparison, left: &Place, right: &Place, to: Label) {
        if let (&Place::Int(a), &Place::Int(b)) = (left, right) {
            return self.emit(jump_if(comparison, a, b, to));
        }
        let operands = vec![self.box_place(left), self.box_place(right)];
        let holds = self.site(Action::Op(Op::Compare(comparison)), vec![], operands);
        let (a, b) = (self.unbox(holds, &Type::Bool).register(), self.constant(0));
        self.emit(jump_if(Comparison::NotEqual, a, b, to));
    }

    fn tell(&mut self, emit: Emit, args: &[Expr]) {
        let (mut ints, mut values) = (Vec::new(), Vec::new());
        args.iter().for_each(|arg| self.value(arg).flatten(&mut ints, &mut values));
        let instr = if self.code.uses_batch {
            match (emit, &ints[..], &values[..]) {
                (Emit::Move | Emit::Part, [], &[x]) => Some(Instr::KeyValue { x, is_last: emit == Emit::Move }),
                (Emit::Move, &[a], []) => Some(Instr::KeyNatural { a }),
                (Emit::End, ..) => Some(Instr::KeyEnd),
                _ => None,
            }
        } else {
            self.code.uses_dense_view = true;
            match (emit, &ints[..]) {
                (Emit::Move, &[a]) => Some(Instr::MoveInt { a }),
                (Emit::Move, &[a, b]) => Some(Instr::MovePair { a, b }),
                (Emit::Split, &[a, b]) => Some(Instr::SplitInt { a, b }),
                (Emit::End, _) => Some(Instr::EndOption),
                _ => None,
            }
        };
        match instr {
            Some(instr) => self.emit(instr),

            None => drop(self.site(Action::Emit(emit), ints, values)),
        }
    }
}
