//! The interpreter's loop.
//!
//! It fetches instructions and indexes registers without bounds checks. That is sound because a [`Frame`] can only hold
//! a [`Code`](super::Code), which has been verified: the `verify` module lists what that establishes.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ops::{Index, IndexMut};

use super::emitter::{Emitter, emit_scalars, mark_known};
use super::frame::{Exit, Frame};
use super::host::{Calls, Host};
use super::index::{IntReg, Register, ValueReg};
use super::instr::Instr;
use super::site;
use crate::base::Result;
use crate::graph::{Demand, Summand};
use crate::lang::builtin::{Arith, BoardOp, GraphOp, ListOp, Op};
use crate::lang::ir::Emit;
use crate::lang::runtime::integer::{arith, unary};
use crate::lang::runtime::{self, set};
use crate::lang::value::{Board, Value};

/// The heat that code gains when a poll of the budget falls in one of its loops. Polls sample where the time goes.
const HEAT_PER_POLL: u32 = 2_000;
/// A site costs many rounds of a loop, so they heat the code too.
const SITES_PER_HEAT: u32 = 4;

/// One of a frame's banks, indexed without a check. It must be indexed only by registers that the instructions of that
/// frame's code name, and so is private to this module.
struct Bank<'a, R: Register>(&'a mut [R::Content]);

impl<R: Register> Index<R> for Bank<'_, R> {
    type Output = R::Content;

    #[inline(always)]
    fn index(&self, register: R) -> &R::Content {
        debug_assert!(register.index_in_bank() < self.0.len());
        // SAFETY: the register is an operand of an instruction of the frame's code, and its type says that it is of
        // this bank. The verifier has found it in the code's initial bank, which is as long as the frame's.
        unsafe { self.0.get_unchecked(register.index_in_bank()) }
    }
}

impl<R: Register> IndexMut<R> for Bank<'_, R> {
    #[inline(always)]
    fn index_mut(&mut self, register: R) -> &mut R::Content {
        debug_assert!(register.index_in_bank() < self.0.len());
        // SAFETY: as for `index`.
        unsafe { self.0.get_unchecked_mut(register.index_in_bank()) }
    }
}

impl Bank<'_, ValueReg> {
    /// An assignment that calls no destructor where there is nothing to destroy.
    #[inline(always)]
    fn set(&mut self, register: ValueReg, value: Value) {
        let slot = &mut self[register];
        if slot.is_plain() { std::mem::forget(std::mem::replace(slot, value)) } else { *slot = value }
    }
}

/// Interprets `frame` up to its next exit.
#[inline(always)]
pub(crate) fn run<H: Host>(frame: &mut Frame, host: &mut H) -> Result<Exit> {
    interpret::<H, false>(frame, host)
}

/// Interprets one instruction of `frame`. Returns [`Exit::Done`] if that instruction has no exit of its own.
#[cfg(jit)]
#[inline(always)]
pub(crate) fn step<H: Host>(frame: &mut Frame, host: &mut H) -> Result<Exit> {
    interpret::<H, true>(frame, host)
}

/// The loop of both [`run`] and `step`. `SINGLE_STEP` is a constant so that the loop pays nothing for it.
#[inline(never)]
fn interpret<H: Host, const SINGLE_STEP: bool>(frame: &mut Frame, host: &mut H) -> Result<Exit> {
    let code = &*frame.code;
    let mut ints = Bank::<IntReg>(&mut frame.ints);
    let mut values = Bank::<ValueReg>(&mut frame.values);
    // The address stays in a machine register, and is written back only on the way out.
    let mut pc = frame.pc;
    // It wraps around. A loop whose host does most of the work may never meet a poll of its own.
    let mut rounds = 0u16;
    let mut sites = 0u32;

    macro_rules! exit {
        ($result:expr) => {{
            frame.pc = pc;
            return $result;
        }};
    }
    // As `?`, by way of `exit!`.
    macro_rules! attempt {
        ($result:expr) => {
            match $result {
                Ok(value) => value,
                Err(error) => exit!(Err(error)),
            }
        };
    }
    // Jumps back to the top of a loop, which costs one tick.
    macro_rules! repeat {
        ($to:expr) => {{
            let budget = host.budget();
            budget.fuel.set(budget.fuel.get() - 1);
            rounds = rounds.wrapping_add(1);
            if budget.fuel.get() < 0 || rounds == 0 {
                attempt!(budget.poll());
                if !SINGLE_STEP && code.warm(HEAT_PER_POLL, host.calls().heat_threshold()) {
                    pc = $to.index();
                    exit!(Ok(Exit::Hot));
                }
            }
            pc = $to.index();
        }};
    }
    macro_rules! jump_if {
        ($condition:expr, $to:expr) => {
            if $condition {
                // Without this the jump is a conditional move, and every later dispatch waits for the comparison.
                std::hint::cold_path();
                pc = $to.index();
            }
        };
    }
    macro_rules! emitter {
        () => {
            Emitter::new(&mut frame.batch, host)
        };
    }
    // Jumps to the final `Done` if the host wants no more options.
    macro_rules! stop_if_enough {
        ($demand:expr) => {
            if $demand == Demand::Enough {
                pc = code.instrs.len() - 1;
            }
        };
    }
    // Applies a built-in in its general form.
    macro_rules! apply {
        ($op:expr, $($arg:expr),+) => { attempt!(runtime::apply(&$op, &[$($arg),+], host.budget())) };
    }

    loop {
        // SAFETY: `pc` is the address of an instruction. A frame's always is, and by the verifier so is each that is
        // set below: a target, a return address, the last address, or the one after an instruction other than `Done`.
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

            Instr::Jump { to } => pc = to.index(),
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
                if let Some(item) = code.board_frame.next_pair(&values[x], &mut ints[cursor]) {
                    (ints[d], ints[d.next()]) = ManuallyDrop::new(item).cell();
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
                if let Some(component) = next_component(&mut values[x], &mut ints[cursor]) {
                    values.set(v, component);
                    repeat!(to);
                }
            }
            Instr::Components { v, x } => {
                let whole = &values[x];
                let start = if let Value::Graph(graph) = whole {
                    if graph.is_bits() { whole.clone() } else { apply!(Op::Graph(GraphOp::Components), whole) }
                } else if Board::of(whole).is_some() {
                    whole.clone()
                } else {
                    apply!(Op::Board(BoardOp::Components), whole)
                };
                values.set(v, start);
            }
            Instr::Force { d, a, to } => {
                if ints[a] == 0 {
                    ints[d] = pc as i64;
                    pc = to.index();
                }
            }
            Instr::Forced { a } => pc = ints[a] as usize,

            Instr::CopyValue { v, x } => values.set(v, values[x].clone()),
            Instr::BoxInt { v, a } => values.set(v, Value::Int(ints[a])),
            Instr::BoxPair { v, a, b } => values.set(v, Value::Pair(ints[a], ints[b])),
            Instr::UnboxInt { d, x } => ints[d] = values[x].int(),
            Instr::UnboxPair { d, x } => (ints[d], ints[d.next()]) = values[x].cell(),
            Instr::Len { d, x } => {
                // Counting the characters of a string takes a pass over it, which the built-in charges for.
                ints[d] = if let text @ Value::Str(_) = &values[x] {
                    scalar(apply!(Op::Lists(ListOp::Len), text))
                } else {
                    values[x].count()
                };
            }
            Instr::IndexInt { d, x, a } => {
                ints[d] = if let Value::Short(short) = &values[x]
                    && let Some(&item) = item_at(short.items(), ints[a])
                {
                    item.into()
                } else if let Value::List(items) = &values[x]
                    && let Some(item) = item_at(items, ints[a])
                {
                    item.int()
                } else {
                    scalar(apply!(Op::Lists(ListOp::Index), &values[x], &Value::Int(ints[a])))
                };
            }
            Instr::HasInt { d, x, a } => ints[d] = attempt!(has(&values[x], Value::Int(ints[a]), host)),
            Instr::HasPair { d, x, a, b } => ints[d] = attempt!(has(&values[x], Value::Pair(ints[a], ints[b]), host)),
            Instr::Sets { op, v, x, y } => {
                values.set(v, attempt!(set::combine(op, &values[x], &values[y], host.budget())))
            }
            Instr::Canonical { v, x } => {
                if let Some(board) = Board::of(&values[x])
                    && let Some(canonical) = board.canonical()
                {
                    values.set(v, canonical);
                } else {
                    values.set(v, apply!(Op::Board(BoardOp::Canonical), &values[x]));
                }
            }
            Instr::CanonicalUpright { v, x } => values.set(v, apply!(Op::Board(BoardOp::CanonicalUpright), &values[x])),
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
                    stop_if_enough!(attempt!(emit_scalars([ints[a]], host)));
                }
            }
            Instr::MovePair { a, b } => {
                if !mark_known([[ints[a], ints[b]]], host) {
                    stop_if_enough!(attempt!(emit_scalars([ints[a], ints[b]], host)));
                }
            }
            Instr::SplitInt { a, b } => {
                if !mark_known([[ints[a]], [ints[b]]], host) {
                    stop_if_enough!(attempt!(emitter!().emit(Emit::Split(2), &[ints[a], ints[b]], &[])));
                }
            }
            Instr::EndOption => stop_if_enough!(host.emit_summand(Summand::END)),

            Instr::KeyValue { x, is_last } => stop_if_enough!(attempt!(emitter!().state(&[], &[&values[x]], is_last))),
            Instr::KeyNatural { a } => stop_if_enough!(attempt!(emitter!().state(&[ints[a]], &[], true))),
            Instr::KeyEnd => stop_if_enough!(emitter!().push(Summand::END)),
            #[cfg(jit)]
            Instr::Lanes { .. } => {}

            Instr::Site { site } => {
                sites = sites.wrapping_add(1);
                if !SINGLE_STEP && sites.is_multiple_of(SITES_PER_HEAT) {
                    code.warm(1, host.calls().heat_threshold());
                }
                let storage = site::Storage {
                    ints: ints.0,
                    values: values.0,
                    batch: &mut frame.batch,
                    cached: &mut frame.cached,
                };
                stop_if_enough!(attempt!(site::run(code.site(site), &code.caches, storage, host)))
            }
            Instr::Call { site } => exit!(Ok(Exit::Call(site))),
            Instr::Yield { x } | Instr::Return { x } => exit!(Ok(Exit::Value(x))),
            Instr::Done => {
                pc -= 1;
                exit!(Ok(Exit::Done));
            }
        }
        if SINGLE_STEP {
            exit!(Ok(Exit::Done));
        }
    }
}

/// The integer in a value of a scalar type. Such a value owns nothing, so the call of its destructor is saved.
#[inline(always)]
fn scalar(value: Value) -> i64 {
    ManuallyDrop::new(value).int()
}

/// The item at a user's `index`, unless that is negative or too large.
#[inline(always)]
fn item_at<T>(items: &[T], index: i64) -> Option<&T> {
    // One comparison in 64 bits rules out both, also where `usize` is narrower.
    if (index as u64) < items.len() as u64 { Some(&items[index as usize]) } else { None }
}

/// Returns 1 if `collection` contains `item`, and otherwise 0. The item is a scalar or a pair, and needs no destructor.
#[inline(always)]
fn has<H: Host>(collection: &Value, item: Value, host: &H) -> Result<i64> {
    let item = ManuallyDrop::new(item);
    collection.has(&item, host.budget()).map(i64::from)
}

/// Takes the next component off `rest` if that is a small graph or board. Otherwise `rest` is a list of components.
#[inline(always)]
fn next_component(rest: &mut Value, cursor: &mut i64) -> Option<Value> {
    if let Value::Graph(graph) = rest {
        return graph.take_component().map(Value::Graph);
    }
    let Some(board) = Board::of(rest) else { return rest.next(cursor) };
    let (component, others) = board.split_first()?;
    // Only this loop reads the rest, so a `Board` need not be put back in the normal form of a set.
    *rest = if matches!(rest, Value::Board(_)) { Value::Board(others) } else { others.into_value() };
    Some(component)
}
