//! Compiles expressions. Each gets registers of its own, so a variable is simply the place of its value.

use std::collections::HashMap;
use std::sync::Arc;

use super::code::{Action, Binding, Code, Instr, Place, Reg, Site, Target};
use super::flow::Folding;
use super::host::MOST_SCALAR_ARGUMENTS;

use crate::base::Span;
use crate::lang::builtin::{Arith, Ask, BoardOp, Comparison, ListOp, Op};
use crate::lang::ir::{Expr, Head, Routine, Var, VarId};
use crate::lang::value::{Type, Value};

/// A jump's target until [`compile`] replaces it by the address.
#[derive(Clone, Copy)]
pub(super) struct Label(pub Target);

#[derive(Clone)]
struct Local {
    place: Place,
    /// For a deferred value, the instruction that computes it if need be.
    force: Option<Instr>,
}

pub(super) struct Compiler {
    pub code: Code,
    labels: Vec<Target>,
    locals: HashMap<VarId, Local>,
    constants: HashMap<i64, Reg>,
    /// Of the value registers, where they are known.
    types: HashMap<Reg, Type>,
    pub folds: Vec<Folding>,
    /// That of the node being compiled.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The body is an expression, whose value is returned.
    Value,
    /// The body is a flow, and what it gives is yielded.
    Flow,
    /// The body is a flow that emits options, which go to the frame's batch as keys.
    Keys,
}

/// Whether code can tell the bindings around an instruction that fails. Such code never becomes machine code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracing {
    On,
    Off,
}

pub(crate) fn compile(routine: &Routine, mode: Mode, tracing: Tracing) -> Arc<Code> {
    let (code, labels, locals, constants, types, folds) = Default::default();
    let mut compiler = Compiler { code, labels, locals, constants, types, folds, span: routine.body.span.clone() };
    for param in &routine.params {
        let place = compiler.place(&param.ty);
        compiler.locals.insert(param.id, Local { place: place.clone(), force: None });
        compiler.code.params.push(place);
    }
    compiler.code.scalar_params = compiler.code.ints.len();
    compiler.code.heat = (tracing == Tracing::Off).then(Default::default);
    compiler.code.uses_batch = mode == Mode::Keys;
    if mode != Mode::Value {
        compiler.flow(&routine.body);
    } else {
        let x = compiler.boxed(&routine.body);
        compiler.emit(Instr::Return { x });
    }
    compiler.emit(Instr::Done);
    #[cfg(jit)]
    compiler.code.add_shadows(&compiler.types);
    let Compiler { mut code, labels, .. } = compiler;
    code.instrs.iter_mut().filter_map(Instr::target_mut).for_each(|to| *to = labels[*to as usize]);
    code.bindings.sort_by_key(|binding| binding.reach.start);
    Arc::new(code)
}

impl Place {
    pub(super) fn register(&self) -> Reg {
        match self {
            Place::Int(register) | Place::Value(register) => *register,
            Place::Tuple(_) => unreachable!("the type is not a tuple"),
        }
    }

    pub(super) fn as_pair(&self) -> Option<(Reg, Reg)> {
        let Place::Tuple(fields) = self else { return None };
        if let [Place::Int(a), Place::Int(b)] = fields[..] { Some((a, b)) } else { None }
    }

    /// Appends its registers to those of their bank, in the order in which a state's key holds them.
    pub fn flatten(&self, ints: &mut Vec<Reg>, values: &mut Vec<Reg>) {
        match self {
            Place::Int(register) => ints.push(*register),
            Place::Value(register) => values.push(*register),
            Place::Tuple(fields) => fields.iter().for_each(|field| field.flatten(ints, values)),
        }
    }
}

impl Compiler {
    pub fn emit(&mut self, instr: Instr) {
        self.code.instrs.push(instr);
        self.code.spans.push(self.span.clone());
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as Target - 1)
    }

    pub fn here(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.code.instrs.len() as Target;
    }

    pub fn int_register(&mut self) -> Reg {
        self.code.ints.push(0);
        self.code.ints.len() as Reg - 1
    }

    /// A value register that starts as `value`.
    pub fn value_register(&mut self, value: Value) -> Reg {
        self.code.values.push(value);
        self.code.values.len() as Reg - 1
    }

    /// A value register for values of type `ty`, which starts as `value`.
    pub fn typed_register(&mut self, value: Value, ty: &Type) -> Reg {
        let register = self.value_register(value);
        self.note_type(register, ty);
        register
    }

    fn note_type(&mut self, register: Reg, ty: &Type) {
        self.types.entry(register).or_insert_with(|| ty.clone());
    }

    /// The place of `expr`, if it is a variable that needs no computing.
    #[cfg(jit)]
    pub fn ready(&self, expr: &Expr) -> Option<Place> {
        let Head::Local(id) = expr.head else { return None };
        self.locals.get(&id).filter(|local| local.force.is_none()).map(|local| local.place.clone())
    }

    pub fn constant(&mut self, value: i64) -> Reg {
        let ints = &mut self.code.ints;
        *self.constants.entry(value).or_insert_with(|| {
            ints.push(value);
            ints.len() as Reg - 1
        })
    }

    /// Fresh registers for a value of type `ty`. Those of a pair of scalars are neighbours.
    pub fn place(&mut self, ty: &Type) -> Place {
        match ty {
            Type::Tuple(fields) => Place::Tuple(fields.iter().map(|field| self.place(field)).collect()),
            _ if ty.is_scalar() => Place::Int(self.int_register()),
            _ => Place::Value(self.typed_register(Value::Int(0), ty)),
        }
    }

    fn literal(&mut self, value: &Value, ty: &Type) -> Place {
        match (ty, value) {
            (Type::Tuple(fields), _) => {
                Place::Tuple(value.items().zip(fields.iter()).map(|(v, ty)| self.literal(&v, ty)).collect())
            }
            (_, Value::Int(value)) => Place::Int(self.constant(*value)),
            _ => Place::Value(self.typed_register(value.clone(), ty)),
        }
    }

    pub fn copy(&mut self, to: &Place, from: &Place) {
        match (to, from) {
            (&Place::Int(d), &Place::Int(a)) if d != a => self.emit(Instr::Copy { d, a }),
            (&Place::Value(v), &Place::Value(x)) if v != x => self.emit(Instr::CopyValue { v, x }),
            (Place::Tuple(to), Place::Tuple(from)) => to.iter().zip(from).for_each(|(to, from)| self.copy(to, from)),
            _ => {}
        }
    }

    pub fn site(&mut self, action: Action, ints: Vec<Reg>, values: Vec<Reg>) -> Reg {
        let result = match action {
            Action::AskScalars(..) | Action::Natural(_) => self.int_register(),
            _ => self.value_register(Value::Int(0)),
        };
        let site = self.code.sites.len() as u32;
        self.emit(if matches!(action, Action::Call(_)) { Instr::Call { site } } else { Instr::Site { site } });
        self.code.sites.push(Site { action, ints, values, result });
        result
    }

    pub fn box_place(&mut self, place: &Place) -> Reg {
        let boxing = match (place, place.as_pair()) {
            (&Place::Value(x), _) => return x,
            (&Place::Int(a), _) if self.constants.get(&self.code.ints[a as usize]) == Some(&a) => {
                return self.value_register(Value::Int(self.code.ints[a as usize]));
            }
            (&Place::Int(a), _) => Instr::BoxInt { v: self.value_register(Value::Int(0)), a },
            (_, Some((a, b))) => Instr::BoxPair { v: self.value_register(Value::Int(0)), a, b },
            (Place::Tuple(fields), None) => {
                let fields = fields.iter().map(|field| self.box_place(field)).collect();
                return self.site(Action::Op(Op::Tuple), vec![], fields);
            }
        };
        self.emit(boxing);
        self.code.values.len() as Reg - 1
    }

    pub fn unbox(&mut self, x: Reg, ty: &Type) -> Place {
        match ty {
            Type::Tuple(fields) if fields.len() != 2 || !fields.iter().all(Type::is_scalar) => {
                let field = |(index, ty)| {
                    let field = self.site(Action::Op(Op::Field(index)), vec![], vec![x]);
                    self.unbox(field, ty)
                };
                Place::Tuple(fields.iter().enumerate().map(field).collect())
            }
            Type::Tuple(_) => {
                let (d, place) = (self.code.ints.len() as Reg, self.place(ty));
                self.emit(Instr::UnboxPair { d, x });
                place
            }
            _ if ty.is_scalar() => self.int_result(None, |d| Instr::UnboxInt { d, x }),
            _ => {
                self.note_type(x, ty);
                Place::Value(x)
            }
        }
    }

    pub fn boxed(&mut self, expr: &Expr) -> Reg {
        if let Some(value) = expr.as_literal() {
            return self.value_register(value.clone());
        }
        let place = self.value(expr);
        self.box_place(&place)
    }

    pub fn value(&mut self, expr: &Expr) -> Place {
        self.value_near(expr, None)
    }

    pub fn register(&mut self, expr: &Expr) -> Reg {
        self.value(expr).register()
    }

    pub fn value_into(&mut self, expr: &Expr, to: &Place) {
        let from = self.value_near(expr, Some(to));
        self.copy(to, &from);
    }

    /// Runs `compile` with `span` as that of its instructions.
    pub fn at<T>(&mut self, span: &Span, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span.clone());
        let result = compile(self);
        self.span = outer;
        result
    }

    /// Compiles `body` with `var` at `place`.
    pub fn with_local<T>(&mut self, var: &Var, place: Place, body: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.insert(var.id, Local { place: place.clone(), force: None });
        let start = self.code.instrs.len();
        let result = body(self);
        if !var.name.is_empty() {
            self.code.bindings.push(Binding { var: var.clone(), place, reach: start..self.code.instrs.len() });
        }
        result
    }

    /// Compiles `body` under the `Let` or the `Defer` that `expr` is.
    pub fn under<T>(&mut self, expr: &Expr, var: &Var, body: impl FnOnce(&mut Self, &Expr) -> T) -> T {
        if let Head::Let(_) = expr.head {
            let place = self.value(&expr.args[0]);
            return self.with_local(var, place, |this| body(this, &expr.args[1]));
        }
        let (place, known, back) = (self.place(&var.ty), self.int_register(), self.int_register());
        let (routine, after, no, yes) = (self.label(), self.label(), self.constant(0), self.constant(1));
        self.emit(Instr::Copy { d: known, a: no });
        self.emit(Instr::Jump { to: after.0 });
        self.here(routine);
        self.value_into(&expr.args[0], &place);
        self.emit(Instr::Copy { d: known, a: yes });
        self.emit(Instr::Forced { a: back });
        self.here(after);
        self.locals.insert(var.id, Local { place, force: Some(Instr::Force { d: back, a: known, to: routine.0 }) });
        body(self, &expr.args[1])
    }

    fn int_result(&mut self, near: Option<&Place>, instr: impl FnOnce(Reg) -> Instr) -> Place {
        let d = if let Some(&Place::Int(d)) = near { d } else { self.int_register() };
        self.emit(instr(d));
        Place::Int(d)
    }

    fn value_result(&mut self, ty: &Type, instr: impl FnOnce(Reg) -> Instr) -> Place {
        let v = self.typed_register(Value::Int(0), ty);
        self.emit(instr(v));
        Place::Value(v)
    }

    /// The place of the value of `expr`, which is `near` if that saves a copy.
    fn value_near(&mut self, expr: &Expr, near: Option<&Place>) -> Place {
        self.at(&expr.span, |this| match &expr.head {
            Head::Literal(value) => this.literal(value, &expr.ty),
            Head::Local(id) => {
                let Local { place, force } = this.locals[id].clone();
                force.into_iter().for_each(|force| this.emit(force));
                place
            }
            Head::Let(var) | Head::Defer(var) => this.under(expr, var, |this, body| this.value_near(body, near)),
            Head::If => this.select(&expr.args[0], [&expr.args[1], &expr.args[2]], &expr.ty, near),
            Head::Call(function) => this.general(Action::Call(*function), expr),
            Head::Part(game) => this.general(Action::Part(game.clone()), expr),
            Head::Op(op) => {
                this.operation(op, expr, near).unwrap_or_else(|| this.general(Action::Op(op.clone()), expr))
            }
            Head::Fold(fold) => this.fold(*fold, expr),
            Head::For(_) | Head::Each | Head::Yield | Head::Move | Head::Emit(_) => unreachable!("a flow has no value"),
        })
    }

    fn select(&mut self, condition: &Expr, [then, otherwise]: [&Expr; 2], ty: &Type, near: Option<&Place>) -> Place {
        let place = near.cloned().unwrap_or_else(|| self.place(ty));
        let (second, end) = (self.label(), self.label());
        self.branch(condition, false, second);
        self.value_into(then, &place);
        self.emit(Instr::Jump { to: end.0 });
        self.here(second);
        self.value_into(otherwise, &place);
        self.here(end);
        place
    }

    fn general(&mut self, action: Action, expr: &Expr) -> Place {
        let args = expr.args.iter().map(|arg| self.boxed(arg)).collect();
        let result = self.site(action, vec![], args);
        self.unbox(result, &expr.ty)
    }

    /// Compiles the operations that have instructions of their own.
    fn operation(&mut self, op: &Op, expr: &Expr, near: Option<&Place>) -> Option<Place> {
        Some(match (op, &expr.args[..]) {
            (&Op::Arith(op), [left, right]) => {
                let (a, b) = (self.register(left), self.register(right));
                self.int_result(near, |d| arith(op, d, a, b))
            }
            (&Op::Unary(op), [operand]) => {
                let a = self.register(operand);
                self.int_result(near, |d| Instr::Unary { op, d, a })
            }
            (Op::Compare(_), [left, _]) if left.ty.is_scalar() => {
                self.select(expr, [&Expr::bool(true, &expr.span), &Expr::bool(false, &expr.span)], &expr.ty, near)
            }
            (Op::Tuple, fields) => Place::Tuple(fields.iter().map(|field| self.value(field)).collect()),
            (&Op::Field(index), [tuple]) => match self.value(tuple) {
                Place::Tuple(mut fields) => fields.swap_remove(index),
                _ => unreachable!("a tuple is always taken apart"),
            },
            (Op::List | Op::Set, items) => self.collect(&expr.ty, items),
            (&Op::Sets(op), [left, right]) => {
                let (x, y) = (self.register(left), self.register(right));
                self.value_result(&expr.ty, |v| Instr::Sets { op, v, x, y })
            }
            (Op::Board(BoardOp::Canonical), [board]) => {
                let x = self.register(board);
                self.value_result(&expr.ty, |v| Instr::Canonical { v, x })
            }
            (Op::Lists(ListOp::Len), [of]) => {
                let x = self.register(of);
                self.int_result(near, |d| Instr::Len { d, x })
            }
            (Op::Lists(ListOp::Index), [of, index]) if expr.ty.is_scalar() => {
                let (x, a) = (self.register(of), self.register(index));
                self.int_result(near, |d| Instr::IndexInt { d, x, a })
            }
            (Op::Lists(ListOp::Contains), [item, of]) if item.ty.is_scalar() || item.ty == Type::cell() => {
                let (item, x) = (self.value(item), self.register(of));
                self.int_result(near, |d| match item.as_pair() {
                    Some((a, b)) => Instr::HasPair { d, x, a, b },
                    None => Instr::HasInt { d, x, a: item.register() },
                })
            }
            (Op::Natural(declared), [value]) => {
                let x = self.boxed(value);
                Place::Int(self.site(Action::Natural(declared.clone()), vec![], vec![x]))
            }
            (&Op::Ask(ask @ (Ask::Grundy | Ask::Finite | Ask::Outcome | Ask::Wins | Ask::Loses)), [position]) => {
                let Head::Part(game) = &position.head else { return None };
                if game.params.len() > MOST_SCALAR_ARGUMENTS || !game.params.iter().all(|param| param.ty.is_scalar()) {
                    return None;
                }
                let args = position.args.iter().map(|arg| self.register(arg)).collect();
                Place::Int(self.site(Action::AskScalars(ask, game.id), args, vec![]))
            }
            _ => return None,
        })
    }

    /// Jumps `to` the label if `condition` is `when`, and otherwise falls through.
    pub fn branch(&mut self, condition: &Expr, when: bool, to: Label) {
        match (&condition.head, &condition.args[..]) {
            (Head::Literal(truth), _) if (truth.int() != 0) == when => self.emit(Instr::Jump { to: to.0 }),
            (Head::Literal(_), _) => {}
            (Head::Let(var) | Head::Defer(var), _) => {
                self.under(condition, var, |this, body| this.branch(body, when, to))
            }
            (Head::If, [test, then, otherwise]) => {
                let end = self.label();
                let exit = |constant: bool| if constant == when { to } else { end };
                let truth = |branch: &Expr| branch.as_int().map(|truth| truth != 0);
                match (truth(then), truth(otherwise)) {
                    (Some(first), Some(second)) if first != second => self.branch(test, first == when, to),
                    (Some(constant), _) | (_, Some(constant)) => {
                        let is_then = truth(then).is_some();
                        self.branch(test, is_then, exit(constant));
                        self.branch(if is_then { otherwise } else { then }, when, to);
                    }
                    _ => self.test_value(condition, when, to),
                }
                self.here(end);
            }
            (&Head::Op(Op::Compare(comparison)), [left, right]) if left.ty.is_scalar() => {
                let (a, b) = (self.register(left), self.register(right));
                self.emit(jump_if(if when { comparison } else { comparison.negated() }, a, b, to));
            }
            _ => self.test_value(condition, when, to),
        }
    }

    fn test_value(&mut self, condition: &Expr, when: bool, to: Label) {
        let (a, b) = (self.register(condition), self.constant(0));
        self.emit(jump_if(if when { Comparison::NotEqual } else { Comparison::Equal }, a, b, to));
    }
}

pub(super) fn arith(op: Arith, d: Reg, a: Reg, b: Reg) -> Instr {
    match op {
        Arith::Add => Instr::Add { d, a, b },
        Arith::Subtract => Instr::Subtract { d, a, b },
        Arith::Multiply => Instr::Multiply { d, a, b },
        Arith::Min => Instr::Min { d, a, b },
        Arith::Max => Instr::Max { d, a, b },
        _ => Instr::Arith { op, d, a, b },
    }
}

pub(super) fn jump_if(comparison: Comparison, a: Reg, b: Reg, Label(to): Label) -> Instr {
    match comparison {
        Comparison::Equal => Instr::JumpEqual { a, b, to },
        Comparison::NotEqual => Instr::JumpUnequal { a, b, to },
        Comparison::Less => Instr::JumpLess { a, b, to },
        Comparison::LessOrEqual => Instr::JumpAtMost { a, b, to },
        Comparison::Greater => Instr::JumpLess { a: b, b: a, to },
        Comparison::GreaterOrEqual => Instr::JumpAtMost { a: b, b: a, to },
    }
}
