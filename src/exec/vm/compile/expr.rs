//! Compiles expressions for their values.

use super::builder::{Compiler, Local};
use crate::exec::vm::bytecode::Action;
use crate::exec::vm::host::MOST_SCALAR_ARGUMENTS;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
use crate::lang::builtin::{Arith, Ask, BoardOp, ListOp, Op};
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::{Type, Value};

impl Compiler {
    /// Compiles `expr`, and returns the place of its value.
    pub(super) fn value(&mut self, expr: &Expr) -> Place {
        self.value_preferring(expr, None)
    }

    pub(super) fn value_into(&mut self, expr: &Expr, to: &Place) {
        let from = self.value_preferring(expr, Some(to));
        self.copy(to, &from);
    }

    /// Compiles `expr` into one value register, whatever its type.
    pub(super) fn boxed(&mut self, expr: &Expr) -> ValueReg {
        if let Some(value) = expr.as_literal() {
            let register = self.constant_value(value.clone());
            self.note_type(register, &expr.ty);
            return register;
        }
        let place = self.value(expr);
        self.box_place(&place)
    }

    /// Compiles an `expr` that stands where a collection or a graph is wanted.
    ///
    /// The checker's types put it in a value register already. But [`Type::Hole`], the item type of an empty
    /// collection, counts as a scalar and unifies with any type. So this boxes a place of the other bank, and does not
    /// panic over code that would never be reached.
    pub(super) fn value_operand(&mut self, expr: &Expr) -> ValueReg {
        let place = self.value(expr);
        self.box_place(&place)
    }

    /// Compiles an `expr` that stands where a scalar is wanted. See [`Compiler::value_operand`] for the other bank.
    pub(super) fn int_operand(&mut self, expr: &Expr) -> IntReg {
        let place = self.value(expr);
        self.int_at(&place)
    }

    fn int_at(&mut self, place: &Place) -> IntReg {
        if let Place::Value(x) = *place { self.unbox_int(x) } else { place.int_register() }
    }

    /// Binds `var` as the `Let` or the `Defer` `expr` says, and has `body` compile the expression under it.
    pub(super) fn under<T>(&mut self, expr: &Expr, var: &Var, body: impl FnOnce(&mut Self, &Expr) -> T) -> T {
        if let Head::Let(_) = expr.head {
            let place = self.value(&expr.args[0]);
            self.with_local(var, place, |this| body(this, &expr.args[1]))
        } else {
            self.defer(var, &expr.args[0]);
            body(self, &expr.args[1])
        }
    }

    /// Compiles `value` as a subroutine, which each use of `var` calls unless it has already run.
    fn defer(&mut self, var: &Var, value: &Expr) {
        let place = self.place(&var.ty);
        let has_run = self.int_register();
        let return_address = self.int_register();
        let subroutine = self.label();
        let after = self.label();
        self.set_int(has_run, 0);
        self.jump(after);

        self.here(subroutine);
        self.value_into(value, &place);
        self.set_int(has_run, 1);
        self.emit(Instr::Forced { a: return_address });

        self.here(after);
        let force = Instr::Force { d: return_address, a: has_run, to: subroutine.target() };
        self.locals.insert(var.id, Local { place, force: Some(force) });
    }

    /// As [`Compiler::value`], but computes straight into the `preferred` place where that saves a copy.
    fn value_preferring(&mut self, expr: &Expr, preferred: Option<&Place>) -> Place {
        self.at(&expr.span, |this| match &expr.head {
            Head::Literal(value) => this.literal(value, &expr.ty),
            Head::Local(id) => {
                let Local { place, force } = this.locals[id].clone();
                if let Some(force) = force {
                    this.emit(force);
                }
                place
            }
            Head::Let(var) | Head::Defer(var) => {
                this.under(expr, var, |this, body| this.value_preferring(body, preferred))
            }
            Head::If => this.select(&expr.args[0], [&expr.args[1], &expr.args[2]], &expr.ty, preferred),
            &Head::Call(function) => this.by_site(expr, |result| Action::Call { function, result }),
            Head::Part(game) => this.by_site(expr, |result| Action::Part { game: game.clone(), result }),
            Head::Op(op) => match this.by_instruction(op, expr, preferred) {
                Some(place) => place,
                None => this.by_site(expr, |result| Action::Op { op: op.clone(), result }),
            },
            Head::Fold(fold) => this.fold(*fold, expr),
            &Head::MarkRun { parts } => {
                let operands = expr.args.iter().map(|arg| this.int_operand(arg)).collect();
                let result = this.int_register();
                this.emit_site(Action::MarkRun { parts, result }, operands, vec![]);
                Place::Int(result)
            }
            &Head::Recall(id) => this.recall(id, &expr.args, &expr.ty),
            &Head::Remember(id) => this.remember(id, &expr.args),
            Head::For(_)
            | Head::Loop(_)
            | Head::Again { .. }
            | Head::Each
            | Head::Yield
            | Head::Move
            | Head::Emit(_) => unreachable!("a flow has no value"),
        })
    }

    fn literal(&mut self, value: &Value, ty: &Type) -> Place {
        if let Type::Tuple(types) = ty {
            Place::Tuple(value.items().zip(types.iter()).map(|(field, ty)| self.literal(&field, ty)).collect())
        } else if let Value::Int(value) = *value {
            Place::Int(self.constant(value))
        } else {
            let register = self.constant_value(value.clone());
            self.note_type(register, ty);
            Place::Value(register)
        }
    }

    fn select(
        &mut self,
        condition: &Expr,
        [then, otherwise]: [&Expr; 2],
        ty: &Type,
        preferred: Option<&Place>,
    ) -> Place {
        let place = preferred.cloned().unwrap_or_else(|| self.place(ty));
        let second = self.label();
        let end = self.label();
        self.branch(condition, false, second);
        self.value_into(then, &place);
        self.jump(end);
        self.here(second);
        self.value_into(otherwise, &place);
        self.here(end);
        place
    }

    /// The general way: boxes the arguments of `expr`, and hands them to a site with this `action`.
    fn by_site(&mut self, expr: &Expr, action: impl FnOnce(ValueReg) -> Action) -> Place {
        let args = expr.args.iter().map(|arg| self.boxed(arg)).collect();
        let result = self.value_register();
        self.emit_site(action(result), vec![], args);
        self.unbox(result, &expr.ty)
    }

    /// Compiles `expr` if its `op` has a faster way than the general one. Otherwise emits nothing and returns `None`.
    fn by_instruction(&mut self, op: &Op, expr: &Expr, preferred: Option<&Place>) -> Option<Place> {
        Some(match (op, &expr.args[..]) {
            (&Op::Arith(op), [left, right]) => {
                let a = self.int_operand(left);
                let b = self.int_operand(right);
                self.int_result(preferred, |d| arith(op, d, a, b))
            }
            (&Op::Unary(op), [operand]) => {
                let a = self.int_operand(operand);
                self.int_result(preferred, |d| Instr::Unary { op, d, a })
            }
            (Op::Compare(_), [left, _]) if left.ty.is_scalar() => {
                self.select(expr, [&Expr::bool(true, &expr.span), &Expr::bool(false, &expr.span)], &expr.ty, preferred)
            }
            (Op::Tuple, fields) => Place::Tuple(fields.iter().map(|field| self.value(field)).collect()),
            (&Op::Field(index), [tuple]) => {
                let Place::Tuple(mut fields) = self.value(tuple) else { unreachable!("a tuple is always taken apart") };
                fields.swap_remove(index)
            }
            (Op::List | Op::Set, items) => self.collection(&expr.ty, items),
            (&Op::Sets(op), [left, right]) => {
                let x = self.value_operand(left);
                let y = self.value_operand(right);
                self.value_result(&expr.ty, |v| Instr::Sets { op, v, x, y })
            }
            (Op::Board(BoardOp::Canonical), [board]) => {
                let x = self.value_operand(board);
                self.value_result(&expr.ty, |v| Instr::Canonical { v, x })
            }
            (Op::Board(BoardOp::CanonicalUpright), [board]) => {
                let x = self.value_operand(board);
                self.value_result(&expr.ty, |v| Instr::CanonicalUpright { v, x })
            }
            (Op::Lists(ListOp::Len), [collection]) => {
                let x = self.value_operand(collection);
                self.int_result(preferred, |d| Instr::Len { d, x })
            }
            (Op::Lists(ListOp::Index), [list, index]) if expr.ty.is_scalar() => {
                let x = self.value_operand(list);
                let a = self.int_operand(index);
                self.int_result(preferred, |d| Instr::IndexInt { d, x, a })
            }
            (Op::Lists(ListOp::Contains), [item, collection]) if item.ty.is_scalar() || item.ty == Type::cell() => {
                let item = self.value(item);
                let x = self.value_operand(collection);
                if let Some((a, b)) = item.as_pair() {
                    self.int_result(preferred, |d| Instr::HasPair { d, x, a, b })
                } else {
                    let a = self.int_at(&item);
                    self.int_result(preferred, |d| Instr::HasInt { d, x, a })
                }
            }
            (Op::Natural(declared), [value]) => {
                let x = self.boxed(value);
                let result = self.int_register();
                self.emit_site(Action::Natural { declared: declared.clone(), result }, vec![], vec![x]);
                Place::Int(result)
            }
            (
                &Op::Ask(ask @ (Ask::Grundy | Ask::Finite | Ask::Outcome | Ask::Wins | Ask::Loses | Ask::Screen)),
                [position],
            ) => Place::Int(self.ask_scalars(ask, position)?),
            _ => return None,
        })
    }

    /// Compiles a question without building its `position`, if that is one game with a few scalar arguments.
    fn ask_scalars(&mut self, ask: Ask, position: &Expr) -> Option<IntReg> {
        let Head::Part(game) = &position.head else { return None };
        if game.params.len() > MOST_SCALAR_ARGUMENTS || !game.params.iter().all(|param| param.ty.is_scalar()) {
            return None;
        }
        let args = position.args.iter().map(|arg| self.int_operand(arg)).collect();
        let result = self.int_register();
        self.emit_site(Action::AskScalars { ask, game: game.id, result }, args, vec![]);
        Some(result)
    }

    /// Emits `instr`, which writes an integer: to the `preferred` place if there is one, or else to a new register.
    fn int_result(&mut self, preferred: Option<&Place>, instr: impl FnOnce(IntReg) -> Instr) -> Place {
        let d = if let Some(&Place::Int(d)) = preferred { d } else { self.int_register() };
        self.emit(instr(d));
        Place::Int(d)
    }

    /// Emits `instr`, which writes a value of type `ty` to a new register.
    fn value_result(&mut self, ty: &Type, instr: impl FnOnce(ValueReg) -> Instr) -> Place {
        let v = self.typed_register(ty);
        self.emit(instr(v));
        Place::Value(v)
    }
}

/// The instruction for `d = a op b`.
pub(super) fn arith(op: Arith, d: IntReg, a: IntReg, b: IntReg) -> Instr {
    match op {
        Arith::Add => Instr::Add { d, a, b },
        Arith::Subtract => Instr::Subtract { d, a, b },
        Arith::Multiply => Instr::Multiply { d, a, b },
        Arith::Min => Instr::Min { d, a, b },
        Arith::Max => Instr::Max { d, a, b },
        _ => Instr::Arith { op, d, a, b },
    }
}
