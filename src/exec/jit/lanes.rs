//! A map over a list of up to 16 bytes, with an item in each lane of one vector.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I64X2};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Value as Word};

use super::translate::Translator;
use crate::exec::vm::code::Instr;
use crate::exec::vm::form::Form;
use crate::exec::vm::lanes::{Lane, Map};
use crate::lang::builtin::{Arith, Comparison};

const LANES: u8 = 16;

/// A node in every lane.
#[derive(Clone, Copy)]
struct Column {
    bytes: Word,
    /// All ones where the node is not 0.
    is_true: Word,
    /// All ones where it has left the range of a byte, if it can.
    is_wrong: Option<Word>,
}

fn unsigned(comparison: Comparison) -> IntCC {
    match comparison {
        Comparison::Equal => IntCC::Equal,
        Comparison::NotEqual => IntCC::NotEqual,
        Comparison::Less => IntCC::UnsignedLessThan,
        Comparison::LessOrEqual => IntCC::UnsignedLessThanOrEqual,
        Comparison::Greater => IntCC::UnsignedGreaterThan,
        Comparison::GreaterOrEqual => IntCC::UnsignedGreaterThanOrEqual,
    }
}

impl Translator<'_> {
    fn vector(&mut self, lane: impl Fn(u8) -> u8) -> Word {
        let constant = self.f.func.dfg.constants.insert((0..LANES).map(lane).collect::<ConstantData>());
        self.f.ins().vconst(I8X16, constant)
    }

    fn spread(&mut self, word: Word) -> Word {
        let byte = self.f.ins().ireduce(I8, word);
        self.f.ins().splat(I8X16, byte)
    }

    fn either(&mut self, masks: [Option<Word>; 3]) -> Option<Word> {
        masks.into_iter().flatten().reduce(|all, mask| self.f.ins().bor(all, mask))
    }

    /// The result, and where it does not fit.
    fn arith_lanes(&mut self, op: Arith, a: Word, b: Word) -> (Word, Option<Word>) {
        let ins = self.f.ins();
        let result = match op {
            Arith::Add => ins.iadd(a, b),
            Arith::Subtract => ins.isub(a, b),
            Arith::Min => ins.umin(a, b),
            Arith::Max => ins.umax(a, b),
            Arith::And => ins.band(a, b),
            Arith::Or => ins.bor(a, b),
            Arith::Xor => ins.bxor(a, b),
            _ => unreachable!("a map holds no other operation"),
        };
        let wrapped = match op {
            Arith::Add => Some((result, a)),
            Arith::Subtract => Some((a, b)),
            _ => None,
        };
        (result, wrapped.map(|(lesser, greater)| self.f.ins().icmp(IntCC::UnsignedLessThan, lesser, greater)))
    }

    fn columns(&mut self, map: &Map, [index, items]: [Word; 2]) -> Column {
        let (mut columns, zero) = (Vec::<Column>::new(), self.vector(|_| 0));
        for &lane in &map.nodes {
            let mut is_true = None;
            let (bytes, is_wrong) = match lane {
                Lane::Index => (index, None),
                Lane::Item => (items, None),
                Lane::Scalar(register) => {
                    let word = self.get(register);
                    let is_byte = self.test(IntCC::UnsignedLessThan, word, 256);
                    self.unless(is_byte, self.blocks[self.pc + 1]);
                    (self.spread(word), None)
                }
                Lane::Arith(op, a, b) => {
                    let (result, wrapped) = self.arith_lanes(op, columns[a].bytes, columns[b].bytes);
                    (result, self.either([wrapped, columns[a].is_wrong, columns[b].is_wrong]))
                }
                Lane::Compare(comparison, a, b) => {
                    let holds = self.f.ins().icmp(unsigned(comparison), columns[a].bytes, columns[b].bytes);
                    is_true = Some(holds);
                    (self.f.ins().ineg(holds), self.either([None, columns[a].is_wrong, columns[b].is_wrong]))
                }
                Lane::If(condition, then, otherwise) => {
                    let [condition, then, otherwise] = [condition, then, otherwise].map(|node| columns[node]);
                    let chosen = then.is_wrong.or(otherwise.is_wrong).map(|_| {
                        self.f.ins().bitselect(
                            condition.is_true,
                            then.is_wrong.unwrap_or(zero),
                            otherwise.is_wrong.unwrap_or(zero),
                        )
                    });
                    let bytes = self.f.ins().bitselect(condition.is_true, then.bytes, otherwise.bytes);
                    (bytes, self.either([None, chosen, condition.is_wrong]))
                }
            };
            let is_true = is_true.unwrap_or_else(|| self.f.ins().icmp(IntCC::NotEqual, bytes, zero));
            columns.push(Column { bytes, is_true, is_wrong });
        }
        columns[map.result]
    }

    /// Whatever does not fit the lanes is left to the loop that follows.
    pub(super) fn lanes(&mut self, instr: Instr) -> bool {
        let Instr::Lanes { v, map, to } = instr else { return false };
        let (map, plain_loop) = (&self.code.lanes[map as usize], self.blocks[self.pc + 1]);
        let Some((v, list)) = self.held_as(v, Form::Short).zip(self.held_as(map.list, Form::Short)) else {
            return self.done();
        };
        let (length, [low, high, last]) = (self.length(list), self.words(list));
        let fits = self.test(IntCC::UnsignedLessThanOrEqual, length, LANES.into());
        self.unless(fits, plain_loop);
        let order = MemFlagsData::new().with_endianness(Endianness::Little);
        let items = self.f.ins().scalar_to_vector(I64X2, low);
        let items = self.f.ins().insertlane(items, high, 1);
        let (index, items, length) =
            (self.vector(|lane| lane), self.f.ins().bitcast(I8X16, order, items), self.spread(length));
        let (result, is_used) =
            (self.columns(map, [index, items]), self.f.ins().icmp(IntCC::SignedLessThan, index, length));
        if let Some(is_wrong) = result.is_wrong {
            let is_wrong = self.f.ins().band(is_wrong, is_used);
            let any = self.f.ins().vany_true(is_wrong);
            let none = self.test(IntCC::Equal, any, 0);
            self.unless(none, plain_loop);
        }
        let bytes = self.f.ins().band(result.bytes, is_used);
        let halves = self.f.ins().bitcast(I64X2, order, bytes);
        let words = [self.f.ins().extractlane(halves, 0), self.f.ins().extractlane(halves, 1), last];
        self.set_words(v, &words);
        self.go(to as usize);
        self.cold_until = to as usize;
        true
    }
}
