//! Compiles flows: the nodes that have no value, but loop, yield items and emit options.
//!
//! Every loop has its test at the bottom, so that a round costs one jump.

use super::builder::{Compiler, OpenLoop};
use crate::exec::vm::bytecode::{Action, Emission};
use crate::exec::vm::index::{IntReg, Target, ValueReg};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
use crate::lang::builtin::{BoardOp, Comparison, GraphOp, ListOp, Op};
use crate::lang::ir::{Emit, Expr, Head, Var};
use crate::lang::value::Type;

/// A range whose step is 1 or -1.
struct UnitRange<'a> {
    start: &'a Expr,
    end: &'a Expr,
    step: i64,
    is_inclusive: bool,
}

/// What a loop takes from the value that it goes through.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Iteration {
    Items,
    Components,
}

impl Compiler {
    pub(super) fn flow(&mut self, flow: &Expr) {
        self.at(&flow.span, |this| match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => {
                for flow in flows {
                    this.flow(flow);
                }
            }
            (Head::Let(var) | Head::Defer(var), _) => this.under(flow, var, Compiler::flow),
            (Head::If, [condition, then, otherwise]) => this.conditional_flow(condition, then, otherwise),
            (Head::For(var), [collection, body]) => this.for_each(var, collection, body),
            (Head::Loop(var), [first, body]) => this.open_loop(var, first, body),
            (&Head::Again { most_rounds }, [next, otherwise]) => this.again(next, most_rounds, otherwise),
            (Head::Yield, [item]) => this.yield_item(item),
            (&Head::Emit(emit), args) => this.emit_option(emit, args),
            _ => unreachable!("a value is not a flow"),
        });
    }

    fn conditional_flow(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) {
        let second = self.label();
        let end = self.label();
        self.branch(condition, false, second);
        self.flow(then);
        if !otherwise.is_nothing() {
            self.jump(end);
        }
        self.here(second);
        self.flow(otherwise);
        self.here(end);
    }

    /// Compiles a loop. A unit range, an `enumerate` and the components of a small value are never built as lists.
    fn for_each(&mut self, var: &Var, collection: &Expr, body: &Expr) {
        let round = |this: &mut Compiler, item: Place| this.with_local(var, item, |this| this.flow(body));
        match (&collection.head, &collection.args[..]) {
            (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
                if let Some(step @ (1 | -1)) = step.as_int() =>
            {
                self.counted_loop(UnitRange { start, end, step, is_inclusive: inclusive }, round);
            }
            (Head::Op(Op::Lists(ListOp::Enumerate)), [items]) => {
                let x = self.value_operand(items);
                let index = self.int_register();
                let one = self.constant(1);
                self.set_int(index, -1);
                self.cursor_loop(x, &var.ty.children()[1], Iteration::Items, |this, item| {
                    this.emit(Instr::Add { d: index, a: index, b: one });
                    round(this, Place::Tuple(vec![Place::Int(index), item]));
                });
            }
            (Head::Op(Op::Board(BoardOp::Components) | Op::Graph(GraphOp::Components)), [whole]) => {
                let x = self.value_operand(whole);
                let v = self.typed_register(&var.ty);
                self.emit(Instr::Components { v, x });
                self.cursor_loop(v, &var.ty, Iteration::Components, round);
            }
            _ => {
                let x = self.value_operand(collection);
                self.cursor_loop(x, &var.ty, Iteration::Items, round);
            }
        }
    }

    fn open_loop(&mut self, var: &Var, first: &Expr, body: &Expr) {
        let open = OpenLoop { variable: self.place(&var.ty), round: self.int_register(), top: self.label() };
        self.value_into(first, &open.variable);
        self.set_int(open.round, 1);
        self.here(open.top);
        self.loops.push(open.clone());
        self.with_local(var, open.variable, |this| this.flow(body));
        self.loops.pop();
    }

    fn again(&mut self, next: &Expr, most_rounds: usize, otherwise: &Expr) {
        let Some(OpenLoop { variable, round, top }) = self.loops.last().cloned() else {
            unreachable!("an `Again` stands in a `Loop`")
        };
        let last = self.constant(most_rounds as i64);
        let exhausted = self.label();
        self.jump_if(Comparison::Equal, round, last, exhausted);
        // The fields of the next value may be read from those of the variable, so none is written until all are known.
        let computed = self.place(&next.ty);
        self.value_into(next, &computed);
        self.copy(&variable, &computed);
        self.emit(Instr::CountUp { d: round, a: last, to: top.target() });
        self.here(exhausted);
        self.flow(otherwise);
    }

    /// The counter stops on the last item and never passes it, so it cannot overflow.
    fn counted_loop(&mut self, range: UnitRange, round: impl FnOnce(&mut Self, Place)) {
        let is_upward = range.step > 0;
        let counter = self.int_register();
        self.value_into(range.start, &Place::Int(counter));
        let end = self.int_operand(range.end);
        let top = self.label();
        let exit = self.label();
        let is_empty = match (is_upward, range.is_inclusive) {
            (true, true) => Comparison::Greater,
            (true, false) => Comparison::GreaterOrEqual,
            (false, true) => Comparison::Less,
            (false, false) => Comparison::LessOrEqual,
        };
        self.jump_if(is_empty, counter, end, exit);
        let last = if range.is_inclusive { end } else { self.step_back(end, range.step) };

        self.here(top);
        round(self, Place::Int(counter));
        self.emit(if is_upward {
            Instr::CountUp { d: counter, a: last, to: top.target() }
        } else {
            Instr::CountDown { d: counter, a: last, to: top.target() }
        });
        self.here(exit);
    }

    /// A new register with `end - step`.
    fn step_back(&mut self, end: IntReg, step: i64) -> IntReg {
        let d = self.int_register();
        let b = self.constant(step);
        self.emit(Instr::Subtract { d, a: end, b });
        d
    }

    /// A loop over the value in `x`, whose items have type `ty`.
    fn cursor_loop(&mut self, x: ValueReg, ty: &Type, iteration: Iteration, round: impl FnOnce(&mut Self, Place)) {
        let cursor = self.int_register();
        let top = self.label();
        let test = self.label();
        self.set_int(cursor, 0);
        self.jump(test);

        self.here(top);
        let (next, item) = self.next_item(x, cursor, ty, iteration, top.target());
        round(self, item);
        self.here(test);
        self.emit(next);
    }

    /// The instruction that reads the next item of `x` and jumps `to` the top of the loop, and the place of that item.
    /// If the item comes boxed, this emits the code that takes it apart.
    fn next_item(
        &mut self,
        x: ValueReg,
        cursor: IntReg,
        ty: &Type,
        iteration: Iteration,
        to: Target,
    ) -> (Instr, Place) {
        let item = self.place(ty);
        if let Place::Int(d) = item {
            (Instr::NextInt { d, x, cursor, to }, item)
        } else if let Some((d, _)) = item.as_pair() {
            (Instr::NextPair { d, x, cursor, to }, item)
        } else if let (&Place::Value(v), Iteration::Components) = (&item, iteration) {
            (Instr::NextComponent { v, x, cursor, to }, item)
        } else {
            let v = self.value_register();
            (Instr::NextValue { v, x, cursor, to }, self.unbox(v, ty))
        }
    }

    /// Hands `item` to the innermost fold, or with none around, to whoever runs the routine.
    fn yield_item(&mut self, item: &Expr) {
        if let Some(fold) = self.folds.last().cloned() {
            self.fold_item(fold, item);
        } else {
            let x = self.boxed(item);
            self.emit(Instr::Yield { x });
        }
    }

    fn emit_option(&mut self, emit: Emit, args: &[Expr]) {
        let mut ints = Vec::new();
        let mut values = Vec::new();
        for arg in args {
            self.value(arg).flatten(&mut ints, &mut values);
        }
        let instr = if self.code.emission == Emission::Batched {
            batch_instr(emit, &ints, &values)
        } else {
            self.code.emission = Emission::Direct;
            direct_instr(emit, &ints)
        };
        match instr {
            Some(instr) => self.emit(instr),
            None => self.emit_site(Action::Emit(emit), ints, values),
        }
    }
}

/// The instruction for `emit` on these operands in code that has a batch, if it has one of its own.
fn batch_instr(emit: Emit, ints: &[IntReg], values: &[ValueReg]) -> Option<Instr> {
    match (emit, ints, values) {
        (Emit::Move | Emit::Part, [], &[x]) => Some(Instr::KeyValue { x, is_last: emit == Emit::Move }),
        (Emit::Move, &[a], []) => Some(Instr::KeyNatural { a }),
        (Emit::End, ..) => Some(Instr::KeyEnd),
        _ => None,
    }
}

/// As [`batch_instr`], in code that emits directly. There a state is scalars alone.
fn direct_instr(emit: Emit, ints: &[IntReg]) -> Option<Instr> {
    match (emit, ints) {
        (Emit::Move, &[a]) => Some(Instr::MoveInt { a }),
        (Emit::Move, &[a, b]) => Some(Instr::MovePair { a, b }),
        (Emit::Split(2), &[a, b]) => Some(Instr::SplitInt { a, b }),
        (Emit::End, _) => Some(Instr::EndOption),
        _ => None,
    }
}
