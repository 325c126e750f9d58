//! The interpreter's loop.
#![allow(unsafe_code)]

use super::code::{Instr, Reg};
use super::frame::{Exit, Frame};
use super::host::{Calls, Host};
use super::outlet::{Outlet, emit_scalars, mark_known};
use crate::base::Result;
use crate::graph::{Demand, Summand};
use crate::lang::builtin::{Arith, BoardOp, GraphOp, ListOp, Op};
use crate::lang::ir::Emit;
use crate::lang::runtime::integer::{arith, unary};
use crate::lang::runtime::{self, set};
use crate::lang::value::{Board, Value};

/// A poll that falls in a loop is a sample of where the time goes.
const HEAT_PER_POLL: u32 = 2_000;

/// One of a frame's banks, indexed without a check.
struct Bank<'a, T>(&'a mut [T]);

impl<T> std::ops::Index<Reg> for Bank<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, register: Reg) -> &T {
        debug_assert!((register as usize) < self.0.len());
        // SAFETY: a bank is indexed only by the registers of its frame's code. The compiler gave each of those a
        // slot in that code's initial registers, of which the bank is a copy whose length never changes.
        unsafe { self.0.get_unchecked(register as usize) }
    }
}

impl<T> std::ops::IndexMut<Reg> for Bank<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, register: Reg) -> &mut T {
        debug_assert!((register as usize) < self.0.len());
        // SAFETY: as for `index`.
        unsafe { self.0.get_unchecked_mut(register as usize) }
    }
}

impl Bank<'_, Value> {
    /// An assignment that calls no destructor where there is nothing to destroy.
    #[inline(always)]
    fn set(&mut self, register: Reg, value: Value) {
        let slot = &mut self[register];
        if slot.is_plain() { std::mem::forget(std::mem::replace(slot, value)) } else { *slot = value }
    }
}

/// The integer that a value of a scalar type holds.
#[inline(always)]
fn scalar(value: Value) -> i64 {
    std::mem::ManuallyDrop::new(value).int()
}

impl Frame {
    /// With `ONCE`, stops after one instruction.
    #[inline(never)]
    pub fn interpret<H: Host, const ONCE: bool>(&mut self, host: &mut H) -> Result<Exit> {
        let code = &*self.code;
        let (mut ints, mut values, mut pc) = (Bank(&mut self.ints), Bank(&mut self.values), self.pc);
        macro_rules! leave {
            ($result:expr) => {{
                self.pc = pc;
                return $result;
            }};
        }
        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => leave!(Err(error)),
                }
            };
        }
        macro_rules! repeat {
            ($to:expr) => {{
                let budget = host.budget();
                budget.fuel.set(budget.fuel.get() - 1);
                if budget.fuel.get() < 0 {
                    attempt!(budget.poll());
                    if !ONCE && code.warm(HEAT_PER_POLL, host.calls().heat_threshold()) {
                        pc = $to as usize;
                        leave!(Ok(Exit::Hot));
                    }
                }
                pc = $to as usize;
            }};
        }
        macro_rules! jump_if {
            ($condition:expr, $to:expr) => {
                if $condition {
                    // Without this the jump is a conditional move, and every later dispatch waits for the comparison.
                    std::hint::cold_path();
                    pc = $to as usize;
                }
            };
        }
        macro_rules! key {
            (|$outlet:ident| $demand:expr) => {{
                let mut $outlet = Outlet::new(&mut self.batch, host);
                if $demand == Demand::Enough {
                    pc = code.instrs.len() - 1;
                }
            }};
        }
        macro_rules! apply {
            ($op:expr, $($arg:expr),+) => { attempt!(runtime::apply(&$op, &[$($arg),+], host.budget())) };
        }
        loop {
            // SAFETY: `pc` is 0, a jump's target, the last, or follows an instruction that is not the last, since the last is
            // `Done`, which stays where it is. `Forced` reads a register that only `Force` writes, with such a `pc`.
            let instr = unsafe { code.instrs.get_unchecked(pc) };
            pc += 1;
            match *instr {
                Instr::Copy { d, a } => ints[d] = ints[a],
                Instr::Add { d, a, b } => ints[d] = attempt!(arith(Arith::Add, ints[a], ints[b])),
                Instr::Subtract { d, a, b } => ints[d] = attempt!(arith(Arith::Subtract, ints[a], ints[b])),
                Instr::Multiply { d, a, b } => ints[d] = attempt!(arith(Arith::Multiply, ints[a], ints[b])),
                Instr::Min { d, a, b } => ints[d] = ints[a].min(ints[b]),
                Instr::Max { d, a, b } => ints[d] = ints[a].max(ints[b]),
                Instr::Arith { op, d, a, b } => ints[d] = attempt!(arith(op, ints[a], ints[b])),
                Instr::Unary { op, d, a } => ints[d] = attempt!(unary(op, ints[a])),

                Instr::Jump { to } => pc = to as usize,
                Instr::JumpEqual { a, b, to } => jump_if!(ints[a] == ints[b], to),
                Instr::JumpUnequal { a, b, to } => jump_if!(ints[a] != ints[b], to),
                Instr::JumpLess { a, b, to } => jump_if!(ints[a] < ints[b], to),
                Instr::JumpAtMost { a, b, to } => jump_if!(ints[a] <= ints[b], to),
                Instr::CountUp { d, a, to } if ints[d] < ints[a] => {
                    ints[d] += 1;
                    repeat!(to);
                }
                Instr::CountDown { d, a, to } if ints[d] > ints[a] => {
                    ints[d] -= 1;
                    repeat!(to);
                }
                Instr::CountUp { .. } | Instr::CountDown { .. } => {}
                Instr::NextInt { d, x, cursor, to } => {
                    if let Some(item) = values[x].next(&mut ints[cursor]) {
                        ints[d] = scalar(item);
                        repeat!(to);
                    }
                }
                Instr::NextPair { d, x, cursor, to } => {
                    if let Some(item) = values[x].next(&mut ints[cursor]) {
                        (ints[d], ints[d + 1]) = std::mem::ManuallyDrop::new(item).cell();
                        repeat!(to);
                    }
                }
                Instr::NextValue { v, x, cursor, to } => {
                    if let Some(item) = values[x].next(&mut ints[cursor]) {
                        values.set(v, item);
                        repeat!(to);
                    }
                }
                Instr::NextComponent { v, x, cursor, to } => {
                    if let Some(part) = next_component(&mut values[x], &mut ints[cursor]) {
                        values.set(v, part);
                        repeat!(to);
                    }
                }
                Instr::Components { v, x } => {
                    let start = match &values[x] {
                        Value::Graph(graph) if !graph.is_bits() => apply!(Op::Graph(GraphOp::Components), &values[x]),
                        small if matches!(small, Value::Graph(_)) || Board::of(small).is_some() => small.clone(),
                        large => apply!(Op::Board(BoardOp::Components), large),
                    };
                    values.set(v, start);
                }
                Instr::Force { d, a, to } => {
                    if ints[a] == 0 {
                        ints[d] = std::mem::replace(&mut pc, to as usize) as i64;
                    }
                }
                Instr::Forced { a } => pc = ints[a] as usize,

                Instr::CopyValue { v, x } => values.set(v, values[x].clone()),
                Instr::BoxInt { v, a } => values.set(v, Value::Int(ints[a])),
                Instr::BoxPair { v, a, b } => values.set(v, Value::Pair(ints[a], ints[b])),
                Instr::UnboxInt { d, x } => ints[d] = values[x].int(),
                Instr::UnboxPair { d, x } => (ints[d], ints[d + 1]) = values[x].cell(),
                Instr::Len { d, x } => {
                    ints[d] = match &values[x] {
                        text @ Value::Str(_) => scalar(apply!(Op::Lists(ListOp::Len), text)),
                        other => other.count(),
                    };
                }
                Instr::IndexInt { d, x, a } => {
                    ints[d] = match &values[x] {
                        Value::Short(short) if (ints[a] as usize) < short.items().len() => {
                            short.items()[ints[a] as usize].into()
                        }
                        Value::List(items) if (ints[a] as usize) < items.len() => items[ints[a] as usize].int(),
                        other => scalar(apply!(Op::Lists(ListOp::Index), other, &Value::Int(ints[a]))),
                    };
                }
                Instr::HasInt { d, x, a } => ints[d] = attempt!(has(&values[x], Value::Int(ints[a]), host)),
                Instr::HasPair { d, x, a, b } => {
                    ints[d] = attempt!(has(&values[x], Value::Pair(ints[a], ints[b]), host))
                }
                Instr::Sets { op, v, x, y } => {
                    values.set(v, attempt!(set::combine(op, &values[x], &values[y], host.budget())))
                }
                Instr::Canonical { v, x } => {
                    match if let Some(board) = Board::of(&values[x]) { board.canonical() } else { None } {
                        Some(form) => values.set(v, form),
                        None => values.set(v, apply!(Op::Board(BoardOp::Canonical), &values[x])),
                    }
                }
                Instr::PushInt { v, a } => attempt!(runtime::push(&mut values[v], Value::Int(ints[a]), host.budget())),
                Instr::AddInt { v, a } => attempt!(set::add(&mut values[v], Value::Int(ints[a]), host.budget())),
                Instr::AddPair { v, a, b } => {
                    attempt!(set::add(&mut values[v], Value::Pair(ints[a], ints[b]), host.budget()))
                }
                Instr::PushValue { v, x } => {
                    let item = values[x].clone();
                    attempt!(runtime::push(&mut values[v], item, host.budget()));
                }
                Instr::AddValue { v, x } => {
                    let item = values[x].clone();
                    attempt!(set::add(&mut values[v], item, host.budget()));
                }
                Instr::FinishSet { v } => attempt!(set::finish(&mut values[v], host.budget())),

                Instr::MoveInt { a } => {
                    if !mark_known([[ints[a]]], host) {
                        attempt!(emit_scalars([ints[a]], host));
                    }
                }
                Instr::MovePair { a, b } => {
                    if !mark_known([[ints[a], ints[b]]], host) {
                        attempt!(emit_scalars([ints[a], ints[b]], host));
                    }
                }
                Instr::SplitInt { a, b } => {
                    if !mark_known([[ints[a]], [ints[b]]], host) {
                        attempt!(Outlet::new(&mut self.batch, host).emit(Emit::Split, &[ints[a], ints[b]], &[]));
                    }
                }
                Instr::EndOption => host.emit_summand(Summand::END),

                Instr::KeyValue { x, is_last } => key!(|outlet| attempt!(outlet.state(&[], &[&values[x]], is_last))),
                Instr::KeyNatural { a } => key!(|outlet| attempt!(outlet.state(&[ints[a]], &[], true))),
                Instr::KeyEnd => key!(|outlet| outlet.push(Summand::END)),
                #[cfg(jit)]
                Instr::Lanes { .. } => {}

                Instr::Site { site } => {
                    attempt!(code.sites[site as usize].run(ints.0, values.0, &mut self.batch, host))
                }
                Instr::Call { site } => leave!(Ok(Exit::Call(site))),
                Instr::Yield { x } | Instr::Return { x } => leave!(Ok(Exit::Value(x))),
                Instr::Done => {
                    pc -= 1;
                    leave!(Ok(Exit::Done));
                }
            }
            if ONCE {
                leave!(Ok(Exit::Done));
            }
        }
    }
}

#[inline(always)]
fn has<H: Host>(collection: &Value, item: Value, host: &H) -> Result<i64> {
    let item = std::mem::ManuallyDrop::new(item);
    collection.has(&item, host.budget()).map(i64::from)
}

#[inline(always)]
fn next_component(rest: &mut Value, cursor: &mut i64) -> Option<Value> {
    if let Value::Graph(graph) = rest {
        return graph.take_component().map(Value::Graph);
    }
    let Some(board) = Board::of(rest) else { return rest.next(cursor) };
    let (part, others) = board.split_first()?;
    // Only this walk reads the rest, so it may keep a frame that is not its proper one.
    *rest = if matches!(rest, Value::Board(_)) { Value::Board(others) } else { others.into_value() };
    Some(part)
}
