//! The registers of one run of some code.

use std::sync::Arc;

use super::code::{self, Code, Place};
use crate::base::{Cause, Diagnostic};
use crate::graph::Batch;
use crate::lang::value::{Value, print};

/// One run of a piece of code. It can be used again, since no instruction writes to a constant's register.
pub(crate) struct Frame {
    pub code: Arc<Code>,
    /// Their lengths never change, which the interpreter relies on.
    pub ints: Box<[i64]>,
    pub values: Box<[Value]>,
    pub pc: usize,

    /// There if the code uses one.
    pub batch: Option<Box<Batch>>,
}

/// Why the interpreter came back.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Done,
    /// At the top of a loop, in code that has just become hot.
    Hot,
    /// With the value in this register, by `Return` or by `Yield`.
    Value(code::Reg),
    /// To make the call at this site.
    Call(u32),
}

impl Frame {
    pub fn new(code: &Arc<Code>) -> Box<Frame> {
        Box::new(Frame {
            code: code.clone(),
            ints: code.ints.clone().into(),
            values: code.values.clone().into(),
            pc: 0,

            batch: code.uses_batch.then(Batch::new),
        })
    }

    /// Goes back to the start, and gives the registers, of which the parameters are the first.
    #[inline]
    pub fn restart(&mut self) -> (&mut [i64], &mut [Value]) {
        self.pc = 0;
        (&mut self.ints, &mut self.values)
    }

    /// Goes back to the start with these arguments for the last parameters.
    pub fn bind<'a>(&mut self, args: impl DoubleEndedIterator<Item = &'a Value>) {
        self.pc = 0;
        for (arg, place) in args.rev().zip(self.code.params.iter().rev()) {
            place.write(arg, &mut self.ints, &mut self.values);
        }
    }

    /// Takes the result of the call that the last instruction made.
    pub fn receive(&mut self, result: Value) {
        if let code::Instr::Call { site } = self.code.instrs[self.pc - 1] {
            self.values[self.code.sites[site as usize].result as usize] = result;
        }
    }

    /// Points `error` at the last instruction that was begun.
    #[cold]
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        if error.is_stop() && error.cause() != Cause::ValueTooLarge {
            error
        } else {
            error.at(&self.code.spans[self.pc - 1])
        }
    }

    /// `k = 3, c = (0, 1)`: the names that steps have bound around the last instruction.
    pub fn bindings(&self) -> String {
        let around = self.code.bindings.iter().filter(|binding| binding.reach.contains(&self.pc.saturating_sub(1)));
        let text = |b: &code::Binding| {
            format!("{} = {}", b.var.name, print::brief(&b.place.read(&self.ints, &self.values), &b.var.ty, 60))
        };
        around.map(text).collect::<Vec<_>>().join(", ")
    }
}

impl Place {
    fn read(&self, ints: &[i64], values: &[Value]) -> Value {
        match self {
            Place::Int(register) => Value::Int(ints[*register as usize]),
            Place::Value(register) => values[*register as usize].clone(),
            Place::Tuple(fields) => Value::tuple(fields.iter().map(|field| field.read(ints, values)).collect()),
        }
    }

    fn write(&self, value: &Value, ints: &mut [i64], values: &mut [Value]) {
        match self {
            Place::Int(register) => ints[*register as usize] = value.int(),
            Place::Value(register) => values[*register as usize] = value.clone(),
            Place::Tuple(fields) => {
                fields.iter().zip(value.items()).for_each(|(place, field)| place.write(&field, ints, values))
            }
        }
    }
}
