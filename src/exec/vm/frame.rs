//! The registers of one run of some code.

use std::sync::Arc;

use super::bytecode::{Action, Emission};
use super::cache::Cache;
use super::code::Code;
use super::index::{SiteId, ValueReg};
use super::instr::Instr;
use crate::base::{Cause, Diagnostic};
use crate::graph::Batch;
use crate::lang::value::{Value, print};

/// An error message shows about this many characters of each bound value.
const BINDING_WIDTH: usize = 60;

/// One run of some code. It can be used for another, since no instruction writes to a constant's register.
///
/// `unsafe` code relies on these invariants, which everything in `exec` keeps, and nothing outside can break:
/// - `code`, the two banks, `batch` and `cached` are never replaced, so they stay as [`Frame::new`] made them for one
///   another.
/// - `pc` is always the address of an instruction.
/// - Apart from parameters, a register is written only as the code says.
pub(crate) struct Frame {
    pub(in crate::exec) code: Arc<Code>,
    pub(in crate::exec) ints: Box<[i64]>,
    pub(in crate::exec) values: Box<[Value]>,
    /// The address of the next instruction.
    pub(in crate::exec) pc: usize,
    /// Present exactly if the code's emission is [`Emission::Batched`].
    pub(in crate::exec) batch: Option<Box<Batch>>,
    /// The entries of all the code's caches.
    pub(in crate::exec) cached: Box<[i64]>,
}

/// Why a frame has stopped running.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Done,
    /// The code has become hot. The frame stands at the top of a loop, where machine code can take over.
    Hot,
    /// The code returns or yields the value in this register.
    Value(ValueReg),
    /// The code needs the result of the call at this site.
    Call(SiteId),
}

impl Frame {
    pub fn new(code: &Arc<Code>) -> Box<Frame> {
        Box::new(Frame {
            code: code.clone(),
            ints: code.ints.clone().into(),
            values: code.values.clone().into(),
            pc: 0,
            batch: (code.emission == Emission::Batched).then(Batch::new),
            cached: vec![0; code.caches.last().map_or(0, Cache::end)].into(),
        })
    }

    /// Goes back to the start, and returns the registers of the parameters in each bank, for the caller to fill.
    #[inline]
    pub fn restart(&mut self) -> (&mut [i64], &mut [Value]) {
        self.pc = 0;
        (&mut self.ints[..self.code.int_params], &mut self.values[..self.code.value_params])
    }

    /// Goes back to the start with these arguments for the last parameters.
    pub fn bind<'a>(&mut self, args: impl DoubleEndedIterator<Item = &'a Value>) {
        self.pc = 0;
        for (arg, place) in args.rev().zip(self.code.params.iter().rev()) {
            place.write(arg, &mut self.ints, &mut self.values);
        }
    }

    /// Takes the `value` of the call that the last instruction made.
    pub(in crate::exec) fn receive(&mut self, value: Value) {
        if let Instr::Call { site } = self.code.instrs[self.pc - 1]
            && let Action::Call { result, .. } = self.code.site(site).action
        {
            self.values[result] = value;
        }
    }

    /// Points `error` at the last instruction that was begun. A limit or an interrupt is left as it is, since
    /// it falls on an instruction by chance, unless the limit is that on the size of a value.
    #[cold]
    pub fn locate(&self, error: Diagnostic) -> Diagnostic {
        if error.is_stop() && error.cause() != Cause::ValueTooLarge {
            error
        } else {
            error.at(&self.code.spans[self.pc - 1])
        }
    }

    /// The user's names that are bound around the last instruction, with their values: `k = 3, c = (0, 1)`.
    pub fn bindings(&self) -> String {
        let last = self.pc.saturating_sub(1);
        let mut texts = Vec::new();
        for binding in self.code.bindings.iter().filter(|binding| binding.scope.contains(&last)) {
            let value = binding.place.read(&self.ints, &self.values);
            texts.push(format!("{} = {}", binding.var.name, print::brief(&value, &binding.var.ty, BINDING_WIDTH)));
        }
        texts.join(", ")
    }
}
