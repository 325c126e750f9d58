//! Rearranges the items of a list or a string of up to 16 bytes, all at once in one SIMD vector.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I64X2};
use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Value as Word};

use super::lists::LENGTH_BIT;
use super::translator::Translator;
use crate::exec::jit::unboxing::Unboxed;

pub(super) const LANES: u8 = 16;

/// A list in a vector. The lanes past its length are 0.
#[derive(Clone, Copy)]
pub(super) struct ListVector {
    pub items: Word,
    pub len: Word,
}

fn little_endian() -> MemFlagsData {
    MemFlagsData::new().with_endianness(Endianness::Little)
}

impl Translator<'_> {
    /// The bytes of two words as a vector.
    pub(super) fn vector_of_words(&mut self, first: Word, second: Word) -> Word {
        let halves = self.builder.ins().scalar_to_vector(I64X2, first);
        let halves = self.builder.ins().insertlane(halves, second, 1);
        self.builder.ins().bitcast(I8X16, little_endian(), halves)
    }

    /// The first [`LANES`] items of a `sequence`, and its whole length.
    pub(super) fn list_vector(&mut self, sequence: Unboxed) -> ListVector {
        let [first, second] = self.words(sequence);
        ListVector { items: self.vector_of_words(first, second), len: self.list_len(sequence) }
    }

    /// Makes `sequence` the `list`, whose length must be at most [`LANES`].
    pub(super) fn set_list_vector(&mut self, sequence: Unboxed, list: ListVector) {
        let halves = self.builder.ins().bitcast(I64X2, little_endian(), list.items);
        let first = self.builder.ins().extractlane(halves, 0);
        let second = self.builder.ins().extractlane(halves, 1);
        let last = self.builder.ins().ishl_imm_s(list.len, LENGTH_BIT);
        self.set_words(sequence, &[first, second, last]);
    }

    pub(super) fn constant_vector(&mut self, byte_of_lane: impl Fn(u8) -> u8) -> Word {
        let constant = self.builder.func.dfg.constants.insert((0..LANES).map(byte_of_lane).collect::<ConstantData>());
        self.builder.ins().vconst(I8X16, constant)
    }

    /// The low byte of `word` in every lane.
    pub(super) fn splat(&mut self, word: Word) -> Word {
        let byte = self.builder.ins().ireduce(I8, word);
        self.builder.ins().splat(I8X16, byte)
    }

    /// All ones in the first `count` lanes.
    pub(super) fn first_lanes(&mut self, count: Word) -> Word {
        let indexes = self.constant_vector(|lane| lane);
        let counts = self.splat(count);
        self.builder.ins().icmp(IntCC::SignedLessThan, indexes, counts)
    }

    /// The `items`, each moved down by so many `lanes`, which may be negative. Those that come from outside are 0.
    fn moved_down(&mut self, items: Word, lanes: Word) -> Word {
        let indexes = self.constant_vector(|lane| lane);
        let distances = self.splat(lanes);
        let sources = self.builder.ins().iadd(indexes, distances);
        self.builder.ins().swizzle(items, sources)
    }

    /// The items from the index `start` up to, and without, the index `after`. Both are natural.
    pub(super) fn sliced(&mut self, list: ListVector, start: Word, after: Word) -> ListVector {
        let after = self.builder.ins().umin(after, list.len);
        let start = self.builder.ins().umin(start, after);
        let wanted = self.first_lanes(after);
        let kept = self.builder.ins().band(list.items, wanted);
        ListVector { items: self.moved_down(kept, start), len: self.builder.ins().isub(after, start) }
    }

    /// Two lists, one after the other. Together they must fit a vector.
    pub(super) fn joined(&mut self, left: ListVector, right: ListVector) -> ListVector {
        let lanes = self.builder.ins().ineg(left.len);
        let moved = self.moved_down(right.items, lanes);
        ListVector {
            items: self.builder.ins().bor(left.items, moved),
            len: self.builder.ins().iadd(left.len, right.len),
        }
    }

    /// The `list` without the item at one of its indexes.
    pub(super) fn without_item(&mut self, list: ListVector, index: Word) -> ListVector {
        let before = self.first_lanes(index);
        // A lane of the mask is -1, which takes back the step to the next item.
        let next = self.constant_vector(|lane| lane + 1);
        let sources = self.builder.ins().iadd(next, before);
        ListVector {
            items: self.builder.ins().swizzle(list.items, sources),
            len: self.builder.ins().iadd_imm_s(list.len, -1),
        }
    }

    pub(super) fn reversed(&mut self, list: ListVector) -> ListVector {
        let lens = self.splat(list.len);
        let distances = self.constant_vector(|lane| lane + 1);
        let sources = self.builder.ins().isub(lens, distances);
        ListVector { items: self.builder.ins().swizzle(list.items, sources), ..list }
    }

    /// The `list` in ascending order, by Batcher's bitonic network. Its last stage is skipped for up to 8 items.
    pub(super) fn sorted(&mut self, list: ListVector) -> ListVector {
        // The lanes past the end are filled with the greatest byte, so that they stay there.
        let has_item = self.first_lanes(list.len);
        let padded = self.builder.ins().bor_not(list.items, has_item);
        let halves_sorted = [2, 4, 8].into_iter().fold(padded, |items, block| self.merged(items, block));

        let sorted = self.builder.declare_var(I8X16);
        let after = self.builder.create_block();
        self.builder.def_var(sorted, halves_sorted);
        let has_second_half = self.test(IntCC::UnsignedGreaterThan, list.len, (LANES / 2).into());
        self.continue_if(has_second_half, after);
        let whole = self.merged(halves_sorted, LANES);
        self.builder.def_var(sorted, whole);
        self.builder.ins().jump(after, &[]);

        self.builder.switch_to_block(after);
        let sorted = self.builder.use_var(sorted);
        ListVector { items: self.builder.ins().band(sorted, has_item), ..list }
    }

    /// Sorts each `block` of so many lanes, both of whose halves are sorted.
    fn merged(&mut self, mut items: Word, block: u8) -> Word {
        // A lane is compared first with its mirror image in the block, and then with ever nearer lanes.
        let nearer = (0..block.ilog2() - 1).rev().map(|power| 1 << power);
        for difference in [block - 1].into_iter().chain(nearer) {
            let partners = (0..LANES).map(|lane| lane ^ difference).collect::<ConstantData>();
            let partners = self.builder.func.dfg.immediates.push(partners);
            let others = self.builder.ins().shuffle(items, items, partners);
            let lesser = self.builder.ins().umin(items, others);
            let greater = self.builder.ins().umax(items, others);
            let is_upper = self.constant_vector(|lane| if lane > lane ^ difference { u8::MAX } else { 0 });
            let in_upper = self.builder.ins().band(greater, is_upper);
            items = self.builder.ins().umax(lesser, in_upper);
        }
        items
    }
}
