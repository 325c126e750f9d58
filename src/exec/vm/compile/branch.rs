//! Compiles conditions to jumps, without computing their truth as a value where that can be avoided.

use super::builder::{Compiler, Label};
use crate::exec::vm::index::IntReg;
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
use crate::lang::builtin::{Comparison, Op};
use crate::lang::ir::{Expr, Head};

impl Compiler {
    /// Jumps `to` the label if the truth of `condition` is `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, to: Label) {
        match (&condition.head, &condition.args[..]) {
            (Head::Literal(truth), _) => {
                if (truth.int() != 0) == when {
                    self.jump(to);
                }
            }
            (Head::Let(var) | Head::Defer(var), _) => {
                self.under(condition, var, |this, body| this.branch(body, when, to))
            }
            // `not`, `and` and `or` are all an `if` with a constant arm.
            (Head::If, [test, then, otherwise]) => {
                let end = self.label();
                let exit_for = |constant: bool| if constant == when { to } else { end };
                let constant_truth = |arm: &Expr| arm.as_int().map(|truth| truth != 0);
                match (constant_truth(then), constant_truth(otherwise)) {
                    (Some(first), Some(second)) if first != second => self.branch(test, first == when, to),
                    (Some(constant), _) => {
                        self.branch(test, true, exit_for(constant));
                        self.branch(otherwise, when, to);
                    }
                    (None, Some(constant)) => {
                        self.branch(test, false, exit_for(constant));
                        self.branch(then, when, to);
                    }
                    (None, None) => self.branch_on_value(condition, when, to),
                }
                self.here(end);
            }
            (&Head::Op(Op::Compare(comparison)), [left, right]) if left.ty.is_scalar() => {
                let a = self.int_operand(left);
                let b = self.int_operand(right);
                self.jump_if(if when { comparison } else { comparison.negated() }, a, b, to);
            }
            _ => self.branch_on_value(condition, when, to),
        }
    }

    fn branch_on_value(&mut self, condition: &Expr, when: bool, to: Label) {
        let truth = self.int_operand(condition);
        self.jump_on_flag(truth, when, to);
    }

    /// Jumps `to` the label if the truth in `flag` is `when`.
    pub(super) fn jump_on_flag(&mut self, flag: IntReg, when: bool, to: Label) {
        let zero = self.constant(0);
        self.jump_if(if when { Comparison::NotEqual } else { Comparison::Equal }, flag, zero, to);
    }

    /// Jumps `to` the label if `comparison` holds between two values of any one type.
    pub(super) fn jump_on_order(&mut self, comparison: Comparison, left: &Place, right: &Place, to: Label) {
        if let (&Place::Int(a), &Place::Int(b)) = (left, right) {
            return self.jump_if(comparison, a, b, to);
        }
        let operands = vec![self.box_place(left), self.box_place(right)];
        let boxed_truth = self.emit_op(Op::Compare(comparison), operands);
        let truth = self.unbox_int(boxed_truth);
        self.jump_on_flag(truth, true, to);
    }

    /// Jumps `to` the label if `comparison` holds between `a` and `b`.
    pub(super) fn jump_if(&mut self, comparison: Comparison, a: IntReg, b: IntReg, to: Label) {
        let to = to.target();
        self.emit(match comparison {
            Comparison::Equal => Instr::JumpEqual { a, b, to },
            Comparison::NotEqual => Instr::JumpUnequal { a, b, to },
            Comparison::Less => Instr::JumpLess { a, b, to },
            Comparison::LessOrEqual => Instr::JumpAtMost { a, b, to },
            Comparison::Greater => Instr::JumpLess { a: b, b: a, to },
            Comparison::GreaterOrEqual => Instr::JumpAtMost { a: b, b: a, to },
        });
    }
}
