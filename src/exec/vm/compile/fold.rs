//! Compiles folds, and the lists and sets that are written out.
//!
//! The items of a fold are never collected first: each `Yield` of its flow becomes the code that updates the result.

use super::builder::{Compiler, OpenFold};
use super::expr::arith;
use crate::exec::vm::index::ValueReg;
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
use crate::lang::builtin::{Comparison, Fold};
use crate::lang::ir::Expr;
use crate::lang::value::{Type, Value};

impl Compiler {
    /// Compiles a list or a set, of type `ty`, that is written out.
    pub(super) fn collection(&mut self, ty: &Type, items: &[Expr]) -> Place {
        let v = self.typed_register(ty);
        self.start_collection(v, ty);
        if let Type::Set(_) = ty {
            for item in items {
                self.add_to_set(v, item);
            }
            self.emit(Instr::FinishSet { v });
        } else {
            for item in items {
                self.push_to_list(v, item);
            }
        }
        Place::Value(v)
    }

    pub(super) fn fold(&mut self, fold: Fold, expr: &Expr) -> Place {
        let flow = &expr.args[0];
        #[cfg(jit)]
        if let Some(named) = super::lanes::with_named_list(expr) {
            return self.value(&named);
        }
        let found = self.int_register();
        let end = self.label();
        let result = self.place(&expr.ty);
        match fold {
            Fold::List => {
                #[cfg(jit)]
                self.offer_lanes(flow, result.value_register(), end);
                self.start_collection(result.value_register(), &expr.ty);
            }
            Fold::Set => self.start_collection(result.value_register(), &expr.ty),
            Fold::Reduce(_, start) => self.set_int(result.int_register(), start),
            // The result starts as what a deciding item makes it, so that such an item only has to jump to the end.
            Fold::All => self.set_int(result.int_register(), 0),
            Fold::Any => self.set_int(result.int_register(), 1),
            Fold::Last | Fold::Min | Fold::Max => self.set_int(found, 0),
            Fold::First => {}
        }

        self.folds.push(OpenFold { fold, result: result.clone(), found, end, span: expr.span.clone() });
        self.flow(flow);
        self.folds.pop();

        match fold {
            Fold::Set => self.emit(Instr::FinishSet { v: result.value_register() }),
            Fold::All => self.set_int(result.int_register(), 1),
            Fold::Any => self.set_int(result.int_register(), 0),
            Fold::Last | Fold::Min | Fold::Max => self.jump_on_flag(found, true, end),
            Fold::List | Fold::Reduce(..) | Fold::First => {}
        }
        if let Some(if_no_items) = expr.args.get(1) {
            self.value_into(if_no_items, &result);
        }
        self.here(end);
        result
    }

    /// Compiles the update of a fold's result by one `item`.
    pub(super) fn fold_item(&mut self, open: OpenFold, item: &Expr) {
        match open.fold {
            Fold::List => self.push_to_list(open.result.value_register(), item),
            Fold::Set => self.add_to_set(open.result.value_register(), item),
            Fold::Reduce(op, _) => {
                let total = open.result.int_register();
                let b = self.int_operand(item);
                // An overflow is blamed on the whole fold, not on the item.
                self.at(&open.span, |this| this.emit(arith(op, total, total, b)));
            }
            Fold::All => self.branch(item, false, open.end),
            Fold::Any => self.branch(item, true, open.end),
            Fold::First => {
                self.value_into(item, &open.result);
                self.jump(open.end);
            }
            Fold::Last => self.keep_item(&open, item, None),
            Fold::Min => self.keep_item(&open, item, Some(Comparison::GreaterOrEqual)),
            Fold::Max => self.keep_item(&open, item, Some(Comparison::LessOrEqual)),
        }
    }

    /// Makes `item` the result of a fold, unless there is an earlier one and `skip_if` holds between the two.
    fn keep_item(&mut self, open: &OpenFold, item: &Expr, skip_if: Option<Comparison>) {
        let item = self.value(item);
        let keep = self.label();
        let skip = self.label();
        if let Some(comparison) = skip_if {
            self.jump_on_flag(open.found, false, keep);
            self.jump_on_order(comparison, &item, &open.result, skip);
        }
        self.here(keep);
        self.copy(&open.result, &item);
        self.set_int(open.found, 1);
        self.here(skip);
    }

    /// Empties the list or the set `v`, of type `ty`.
    fn start_collection(&mut self, v: ValueReg, ty: &Type) {
        let x = self.constant_value(if let Type::Set(_) = ty { Value::EMPTY_SET } else { Value::EMPTY_LIST });
        self.note_type(x, ty);
        self.emit(Instr::CopyValue { v, x });
    }

    fn push_to_list(&mut self, v: ValueReg, item: &Expr) {
        let item = self.value(item);
        if let Place::Int(a) = item {
            self.emit(Instr::PushInt { v, a });
        } else {
            let x = self.box_place(&item);
            self.emit(Instr::PushValue { v, x });
        }
    }

    fn add_to_set(&mut self, v: ValueReg, item: &Expr) {
        let item = self.value(item);
        if let Place::Int(a) = item {
            self.emit(Instr::AddInt { v, a });
        } else if let Some((a, b)) = item.as_pair() {
            self.emit(Instr::AddPair { v, a, b });
        } else {
            let x = self.box_place(&item);
            self.emit(Instr::AddValue { v, x });
        }
    }
}
