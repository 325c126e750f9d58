//! The instructions on values: on the words of those that are held, and on the others that own no memory in the frame.
//!
//! ```text
//! byte   0     8          16         24       31
//! Pair   tag   first      second
//! Short  tag   items ........................ length
//! ```

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::holding::Held;
use super::translate::{Field, MEMORY, Translator};
use super::{Context, Geometry};
use crate::exec::vm::code::{Action, Instr, Reg, Site};
use crate::exec::vm::form::Form;
use crate::lang::builtin::{Comparison, Op, SetOp};
use crate::lang::value::{Short, Value};

const INT: i64 = 0;
const PAIR: i64 = 1;
/// The tags below this own no memory.
const OWNING: i64 = 7;
/// Where the length is in the last word of a `Short`.
pub(super) const LENGTH_BIT: i64 = 56;

fn at(register: Reg, offset: i32) -> i32 {
    size_of::<Value>() as i32 * register as i32 + offset
}

impl Translator<'_> {
    pub(super) fn held(&self, register: Reg) -> Option<Held> {
        self.holding.registers[register as usize]
    }

    pub(super) fn held_as(&self, register: Reg, form: Form) -> Option<Held> {
        self.held(register).filter(|held| held.form == form)
    }

    /// The first `N` words of a held register.
    pub(super) fn words<const N: usize>(&mut self, held: Held) -> [Word; N] {
        std::array::from_fn(|index| self.get(held.shadow + index as Reg))
    }

    pub(super) fn set_words(&mut self, held: Held, words: &[Word]) {
        held.shadows().zip(words).for_each(|(shadow, &word)| self.set(shadow, word));
    }

    fn require_tag(&mut self, register: Reg, condition: IntCC, tag: i64) {
        let values = self.field(Field::Values);
        let own = self.f.ins().uload8(I64, MEMORY, values, at(register, 0));
        self.require_that(condition, own, tag);
    }

    /// Overwrites a value in the frame, if it needs no destructor. It must be the last thing that can go slow.
    fn put(&mut self, register: Reg, tag: i64, words: &[Word]) {
        self.require_tag(register, IntCC::UnsignedLessThan, OWNING);
        let (values, tag) = (self.field(Field::Values), self.number(tag));
        self.f.ins().istore8(MEMORY, tag, values, at(register, 0));
        for (offset, &word) in (8..).step_by(8).zip(words) {
            self.f.ins().store(MEMORY, word, values, at(register, offset));
        }
    }

    /// The index of the bit for the integer `a`, or for the cell `(a, b)`, and whether it has one.
    fn bit(&mut self, a: Reg, b: Option<Reg>) -> (Word, Word) {
        let first = self.get(a);
        let Some(column) = b.map(|b| self.get(b)) else {
            return (first, self.test(IntCC::UnsignedLessThan, first, 128));
        };
        let (start, twice) = (self.f.ins().ishl_imm_s(first, 3), self.f.ins().ushr_imm_s(first, 1));
        let both = self.f.ins().bor(twice, column);
        (self.f.ins().iadd(start, column), self.test(IntCC::UnsignedLessThan, both, 8))
    }

    fn has(&mut self, d: Reg, x: Held, (bit, is_inside): (Word, Word)) {
        let ([low, high], is_high, none) = (self.words(x), self.f.ins().band_imm_s(bit, 64), self.number(0));
        let word = self.f.ins().select(is_high, high, low);
        let word = self.f.ins().select(is_inside, word, none);
        let shifted = self.f.ins().ushr(word, bit);
        let found = self.f.ins().band_imm_s(shifted, 1);
        self.set(d, found);
    }

    fn add(&mut self, v: Held, (bit, is_inside): (Word, Word)) {
        self.require(is_inside);
        let ([low, high], is_high, one) = (self.words(v), self.f.ins().ushr_imm_s(bit, 6), self.number(1));
        let is_low = self.f.ins().bxor(is_high, one);
        let parts = [self.f.ins().ishl(is_low, bit), self.f.ins().ishl(is_high, bit)];
        let words = [self.f.ins().bor(low, parts[0]), self.f.ins().bor(high, parts[1])];
        self.set_words(v, &words);
    }

    fn combine(&mut self, op: SetOp, x: Held, y: Held) -> Vec<Word> {
        let pairs: Vec<_> =
            x.shadows().zip(y.shadows()).map(|(left, right)| (self.get(left), self.get(right))).collect();
        let word = |(left, right)| match op {
            SetOp::Union => self.f.ins().bor(left, right),
            SetOp::Intersection => self.f.ins().band(left, right),
            SetOp::Difference => self.f.ins().band_not(left, right),
            SetOp::SymmetricDifference => self.f.ins().bxor(left, right),
        };
        pairs.into_iter().map(word).collect()
    }

    /// Goes on with the next set bit of `x` from `cursor`, and moves that on; or leaves the loop.
    fn next_bit(&mut self, x: Held, cursor: Reg) -> Word {
        let ([low, high], from, none, all) = (self.words(x), self.get(cursor), self.number(0), self.number(-1));
        let (in_low, in_either) =
            (self.test(IntCC::UnsignedLessThan, from, 64), self.test(IntCC::UnsignedLessThan, from, 128));
        let ahead = self.f.ins().ishl(all, from);
        let (low_mask, high_mask) =
            (self.f.ins().select(in_low, ahead, none), self.f.ins().select(in_either, ahead, none));
        let high_mask = self.f.ins().select(in_low, all, high_mask);
        let (low, high) = (self.f.ins().band(low, low_mask), self.f.ins().band(high, high_mask));
        let any = self.f.ins().bor(low, high);
        self.unless(any, self.blocks[self.pc + 1]);
        let (first_low, first_high) = (self.f.ins().ctz(low), self.f.ins().ctz(high));
        let first_high = self.f.ins().iadd_imm_s(first_high, 64);
        let bit = self.f.ins().select(low, first_low, first_high);
        let after = self.f.ins().iadd_imm_s(bit, 1);
        self.set(cursor, after);
        bit
    }

    pub(super) fn length(&mut self, list: Held) -> Word {
        let [.., last] = self.words::<3>(list);
        self.f.ins().ushr_imm_s(last, LENGTH_BIT)
    }

    /// The item of a short `list` at an `index` that is below its length.
    fn item(&mut self, list: Held, index: Word) -> Word {
        if !list.changes {
            let values = self.field(Field::Values);
            let address = self.f.ins().iadd(values, index);
            return self.f.ins().uload8(I64, MEMORY, address, at(list.register, 8));
        }
        let ([first, second, third], place) = (self.words(list), self.f.ins().ishl_imm_s(index, 3));
        let (is_second, is_third) = (self.f.ins().band_imm_s(index, 8), self.f.ins().band_imm_s(index, 16));
        let word = self.f.ins().select(is_second, second, first);
        let word = self.f.ins().select(is_third, third, word);
        let shifted = self.f.ins().ushr(word, place);
        self.f.ins().band_imm_s(shifted, 0xff)
    }

    fn push(&mut self, list: Held, a: Reg) {
        let (item, length, none) = (self.get(a), self.length(list), self.number(0));
        self.require_that(IntCC::UnsignedLessThan, item, 256);
        self.require_that(IntCC::UnsignedLessThan, length, Short::CAPACITY as i64);
        let (which, place) = (self.f.ins().ushr_imm_s(length, 3), self.f.ins().ishl_imm_s(length, 3));
        let (item, mut words) = (self.f.ins().ishl(item, place), self.words::<3>(list));
        for (index, word) in (0..).zip(&mut words) {
            let is_here = self.test(IntCC::Equal, which, index);
            let more = self.f.ins().select(is_here, item, none);
            *word = self.f.ins().bor(*word, more);
        }
        words[2] = self.f.ins().iadd_imm_s(words[2], 1 << LENGTH_BIT);
        self.set_words(list, &words);
    }

    fn geometry(&mut self, function: Geometry, [low, high]: [Word; 2]) -> [Word; 2] {
        let (helper, offset) = (self.number(function as *const () as i64), offset_of!(Context, spare) as i32);
        let place = self.f.ins().iadd_imm_s(self.context, i64::from(offset));
        let call = self.f.ins().call_indirect(self.signatures[1], helper, &[low, high, place]);
        [self.f.inst_results(call)[0], self.f.ins().load(I64, MEMORY, self.context, offset)]
    }

    /// The instructions that go round a loop over a held value.
    fn walk(&mut self, instr: Instr) -> Option<()> {
        let to = match instr {
            Instr::NextInt { d, x, cursor, to } => {
                let x = self.held(x)?;
                let item = if x.form == Form::Short {
                    let (index, length) = (self.get(cursor), self.length(x));
                    let has_more = self.f.ins().icmp(IntCC::UnsignedLessThan, index, length);
                    self.unless(has_more, self.blocks[self.pc + 1]);
                    let after = self.f.ins().iadd_imm_s(index, 1);
                    self.set(cursor, after);
                    self.item(x, index)
                } else {
                    self.next_bit(x, cursor)
                };
                self.set(d, item);
                to
            }
            Instr::NextPair { d, x, cursor, to } => {
                let bit = self.next_bit(self.held_as(x, Form::Cells)?, cursor);
                let (row, column) = (self.f.ins().ushr_imm_s(bit, 3), self.f.ins().band_imm_s(bit, 7));
                self.set(d, row);
                self.set(d + 1, column);
                to
            }
            Instr::NextComponent { v, x, to, .. } => {
                let (v, x) = (self.held_as(v, Form::Cells)?, self.held_as(x, Form::Cells)?);
                let rest = self.words(x);
                let any = self.f.ins().bor(rest[0], rest[1]);
                self.unless(any, self.blocks[self.pc + 1]);
                let part = self.geometry(super::first_component, rest);
                self.set_words(v, &part);
                let rest = self.combine(SetOp::SymmetricDifference, x, v);
                self.set_words(x, &rest);
                to
            }
            _ => return None,
        };
        self.repeat(to);
        Some(())
    }

    /// The tests of a held value that have no instruction of their own.
    fn test_site(&mut self, site: &Site) -> Option<()> {
        let x = self.held(*site.values.first()?)?;
        let (op, condition) = match site.action {
            // No form holds a negative number.
            Action::Natural(_) => {
                let yes = self.number(1);
                self.set(site.result, yes);
                return Some(());
            }
            Action::Op(Op::Subset) => (SetOp::Difference, IntCC::Equal),
            Action::Op(Op::Compare(Comparison::Equal)) => (SetOp::SymmetricDifference, IntCC::Equal),
            Action::Op(Op::Compare(Comparison::NotEqual)) => (SetOp::SymmetricDifference, IntCC::NotEqual),
            _ => return None,
        };
        let words = self.combine(op, x, self.held_as(site.values[1], x.form)?);
        let any = words.into_iter().reduce(|all, word| self.f.ins().bor(all, word))?;
        let holds = self.test(condition, any, 0);
        let truth = self.f.ins().uextend(I64, holds);
        self.put(site.result, INT, &[truth]);
        Some(())
    }

    /// The instructions that fall through. Each makes sure of its forms before it writes any code.
    fn operate(&mut self, instr: Instr) -> Option<()> {
        match instr {
            // A small board is its own start for a walk over its components.
            Instr::CopyValue { v, x } | Instr::Components { v, x } => {
                let x = self.held(x)?;
                let v = self.held_as(v, x.form)?;
                let words: Vec<Word> = x.shadows().map(|shadow| self.get(shadow)).collect();
                self.set_words(v, &words);
            }
            Instr::Canonical { v, x } => {
                let (v, board) = (self.held_as(v, Form::Cells)?, self.words(self.held_as(x, Form::Cells)?));
                let form = self.geometry(super::canonical, board);
                self.set_words(v, &form);
            }
            Instr::BoxInt { v, a } => {
                let word = self.get(a);
                self.put(v, INT, &[word]);
            }
            Instr::BoxPair { v, a, b } => {
                let words = [self.get(a), self.get(b)];
                self.put(v, PAIR, &words);
            }
            Instr::UnboxInt { d, x } | Instr::UnboxPair { d, x } => {
                let count = if matches!(instr, Instr::UnboxInt { .. }) { 1 } else { 2 };
                self.require_tag(x, IntCC::Equal, if count == 1 { INT } else { PAIR });
                for (register, offset) in (d..d + count).zip([8, 16]) {
                    let values = self.field(Field::Values);
                    let word = self.f.ins().load(I64, MEMORY, values, at(x, offset));
                    self.set(register, word);
                }
            }
            Instr::Len { d, x } => {
                let x = self.held(x)?;
                let count = if x.form == Form::Short {
                    self.length(x)
                } else {
                    let counts = self.words::<2>(x).map(|word| self.f.ins().popcnt(word));
                    self.f.ins().iadd(counts[0], counts[1])
                };
                self.set(d, count);
            }
            Instr::IndexInt { d, x, a } => {
                let x = self.held_as(x, Form::Short)?;
                let (index, length) = (self.get(a), self.length(x));
                let is_inside = self.f.ins().icmp(IntCC::UnsignedLessThan, index, length);
                self.require(is_inside);
                let item = self.item(x, index);
                self.set(d, item);
            }
            Instr::PushInt { v, a } => self.push(self.held_as(v, Form::Short)?, a),
            Instr::HasInt { d, x, a } => {
                let (x, bit) = (self.held_as(x, Form::Bits)?, self.bit(a, None));
                self.has(d, x, bit);
            }
            Instr::HasPair { d, x, a, b } => {
                let (x, bit) = (self.held_as(x, Form::Cells)?, self.bit(a, Some(b)));
                self.has(d, x, bit);
            }
            Instr::AddInt { v, a } => {
                let (v, bit) = (self.held_as(v, Form::Bits)?, self.bit(a, None));
                self.add(v, bit);
            }
            Instr::AddPair { v, a, b } => {
                let (v, bit) = (self.held_as(v, Form::Cells)?, self.bit(a, Some(b)));
                self.add(v, bit);
            }
            Instr::Sets { op, v, x, y } => {
                let v = self.held(v)?;
                let words = self.combine(op, self.held_as(x, v.form)?, self.held_as(y, v.form)?);
                self.set_words(v, &words);
            }
            Instr::FinishSet { v } => drop(self.held(v)?),
            Instr::Site { site } => self.test_site(&self.code.sites[site as usize])?,
            _ => return None,
        }
        Some(())
    }

    pub(super) fn on_values(&mut self, instr: Instr) -> bool {
        self.walk(instr).is_some() || self.operate(instr).is_some() && self.done()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::value::Mask;

    #[test]
    fn the_layout_is_the_one_that_is_drawn_above() {
        let byte = |value: &Value, offset: usize| {
            // SAFETY: a `repr(u8)` enum starts with its tag, and each offset that is read is within a field.
            i64::from(unsafe { *std::ptr::from_ref(value).cast::<u8>().add(offset) })
        };
        let values =
            [Value::Int(6), Value::Pair(6, 5), Value::str(""), Value::ints([7, 8]), Value::Cells(Mask::new(5))];
        assert_eq!([0, 1, 2].map(|index| byte(&values[index], 0)), [INT, PAIR, OWNING]);
        assert!(values.iter().all(|value| value.is_plain() == (byte(value, 0) < OWNING)));
        assert_eq!([byte(&values[1], 16), byte(&values[3], 9)], [5, 8]);
        assert_eq!(size_of::<Value>(), 32);
    }
}
