//! Which registers each instruction reads and writes.
//!
//! The verifier checks exactly the registers that are listed here, so an omission would let an unchecked register reach
//! `unsafe` code. The patterns therefore have no `..`: a new field does not compile until it is dealt with.

use smallvec::SmallVec;

use super::bytecode::{Action, Bytecode, Site};
use super::index::{IntReg, ValueReg};
use super::instr::Instr;
#[cfg(jit)]
use super::lanes::{Lane, LaneMap};

/// The registers of one bank that an instruction may read, and those that it may write.
#[derive(Clone)]
pub(crate) struct Accesses<R> {
    pub read: SmallVec<[R; 4]>,
    pub written: SmallVec<[R; 4]>,
}

impl<R> Accesses<R> {
    fn none() -> Accesses<R> {
        Accesses { read: SmallVec::new(), written: SmallVec::new() }
    }
}

pub(crate) struct Operands {
    pub ints: Accesses<IntReg>,
    pub values: Accesses<ValueReg>,
}

/// A register that knows its half of [`Operands`].
trait Operand: Copy {
    fn accesses(operands: &mut Operands) -> &mut Accesses<Self>;
}

impl Operand for IntReg {
    fn accesses(operands: &mut Operands) -> &mut Accesses<IntReg> {
        &mut operands.ints
    }
}

impl Operand for ValueReg {
    fn accesses(operands: &mut Operands) -> &mut Accesses<ValueReg> {
        &mut operands.values
    }
}

impl Operands {
    /// The operands of the instruction at `pc`, with those of its site or lane map, which must exist.
    pub fn of(code: &Bytecode, pc: usize) -> Operands {
        let mut operands = Operands { ints: Accesses::none(), values: Accesses::none() };
        operands.add_instr(code, code.instrs[pc]);
        operands
    }

    fn read<R: Operand>(&mut self, register: R) -> &mut Operands {
        R::accesses(self).read.push(register);
        self
    }

    fn write<R: Operand>(&mut self, register: R) -> &mut Operands {
        R::accesses(self).written.push(register);
        self
    }

    fn update<R: Operand>(&mut self, register: R) -> &mut Operands {
        self.read(register).write(register)
    }

    #[deny(unused_variables)]
    fn add_instr(&mut self, code: &Bytecode, instr: Instr) -> &mut Operands {
        use Instr::*;
        match instr {
            Copy { d, a } | Unary { op: _, d, a } => self.read(a).write(d),
            Add { d, a, b }
            | Subtract { d, a, b }
            | Multiply { d, a, b }
            | Min { d, a, b }
            | Max { d, a, b }
            | Arith { op: _, d, a, b } => self.read(a).read(b).write(d),

            JumpEqual { a, b, to: _ }
            | JumpUnequal { a, b, to: _ }
            | JumpLess { a, b, to: _ }
            | JumpAtMost { a, b, to: _ } => self.read(a).read(b),
            CountUp { d, a, to: _ } | CountDown { d, a, to: _ } | Force { d, a, to: _ } => self.update(d).read(a),
            NextInt { d, x, cursor, to: _ } => self.read(x).write(d).update(cursor),
            NextPair { d, x, cursor, to: _ } => self.read(x).write(d).write(d.next()).update(cursor),
            NextValue { v, x, cursor, to: _ } => self.read(x).write(v).update(cursor),
            NextComponent { v, x, cursor, to: _ } => self.write(v).update(x).update(cursor),
            Forced { a } => self.read(a),

            CopyValue { v, x } | Components { v, x } | Canonical { v, x } | CanonicalUpright { v, x } => {
                self.read(x).write(v)
            }
            BoxInt { v, a } => self.read(a).write(v),
            BoxPair { v, a, b } => self.read(a).read(b).write(v),
            UnboxInt { d, x } | Len { d, x } => self.read(x).write(d),
            UnboxPair { d, x } => self.read(x).write(d).write(d.next()),
            IndexInt { d, x, a } | HasInt { d, x, a } => self.read(x).read(a).write(d),
            HasPair { d, x, a, b } => self.read(x).read(a).read(b).write(d),
            Sets { op: _, v, x, y } => self.read(x).read(y).write(v),
            PushInt { v, a } | AddInt { v, a } => self.update(v).read(a),
            AddPair { v, a, b } => self.update(v).read(a).read(b),
            PushValue { v, x } | AddValue { v, x } => self.update(v).read(x),
            FinishSet { v } => self.update(v),

            MoveInt { a } | KeyNatural { a } => self.read(a),
            MovePair { a, b } | SplitInt { a, b } => self.read(a).read(b),
            KeyValue { x, is_last: _ } | Yield { x } | Return { x } => self.read(x),
            #[cfg(jit)]
            Lanes { v, map, to: _ } => self.add_lane_map(code.lane_map(map)).write(v),
            Site { site } | Call { site } => self.add_site(code.site(site)),
            Jump { to: _ } | EndOption | KeyEnd | Done => self,
        }
    }

    fn add_site(&mut self, Site { action, ints, values }: &Site) -> &mut Operands {
        self.ints.read.extend_from_slice(ints);
        self.values.read.extend_from_slice(values);
        match *action {
            Action::Op { op: _, result } | Action::Call { function: _, result } | Action::Part { game: _, result } => {
                self.write(result)
            }
            Action::AskScalars { ask: _, game: _, result }
            | Action::Natural { declared: _, result }
            | Action::MarkRun { parts: _, result } => self.write(result),
            Action::Recall { cache: _, found, ref results } => {
                self.values.written.extend_from_slice(results);
                self.write(found)
            }
            Action::Emit(_) | Action::Remember { cache: _ } => self,
        }
    }

    #[cfg(jit)]
    fn add_lane_map(&mut self, LaneMap { list, nodes, result: _ }: &LaneMap) -> &mut Operands {
        for &node in nodes {
            match node {
                Lane::Scalar(register) => self.ints.read.push(register),
                Lane::Index | Lane::Item | Lane::Arith(..) | Lane::Compare(..) | Lane::If { .. } => {}
            }
        }
        self.read(*list)
    }
}
