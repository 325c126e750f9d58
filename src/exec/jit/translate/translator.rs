//! The state of a translation, and the basic moves: registers, fields of the context, branches, entry and exit.

use std::collections::HashMap;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, MemFlagsData, SigRef, Signature, Value as Word};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Variable};

use crate::exec::jit::context::{FAILED, RunContext};
use crate::exec::jit::dense::GridKind;
use crate::exec::jit::unboxing::{IntUsage, Unboxed, Unboxing};
use crate::exec::vm::Code;
use crate::exec::vm::bounds::RegisterBounds;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::graph::MOST_DIMENSIONS;

/// The flags of every load and store: the address is aligned and valid.
pub(super) const MEMORY: MemFlagsData = MemFlagsData::trusted();

/// The end of a strip that has not begun. No counter is below it.
const NO_STRIP: i64 = i64::MIN;

/// What one translation may assume, besides what the verifier has established about its code.
#[derive(Clone, Copy)]
pub(crate) struct Specialisation<'a> {
    /// The addresses at which it is entered.
    pub starts: &'a [usize],
    pub grid: GridKind,
    pub bounds: &'a RegisterBounds,
    pub unboxing: &'a Unboxing,
    pub usage: &'a IntUsage,
}

/// An instruction has no fast path, so the interpreter is to do it. Nothing has been written for it.
pub(super) struct NoFastPath;

pub(super) type FastPath<T = ()> = Result<T, NoFastPath>;

/// The fields of the [`RunContext`] that machine code keeps in variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ContextField {
    Ints,
    Values,
    Batch,
    Marks,
    Cells,
    MarkBound,
    Fuel,
    /// The side of the grid along this axis, of which the first is the slowest.
    Side(usize),
}

impl ContextField {
    const NAMED: [ContextField; 7] = {
        use ContextField::*;
        [Ints, Values, Batch, Marks, Cells, MarkBound, Fuel]
    };

    fn all() -> impl Iterator<Item = ContextField> {
        ContextField::NAMED.into_iter().chain((0..MOST_DIMENSIONS).map(ContextField::Side))
    }

    fn offset(self) -> i32 {
        let offset = match self {
            ContextField::Ints => offset_of!(RunContext, ints),
            ContextField::Values => offset_of!(RunContext, values),
            ContextField::Batch => offset_of!(RunContext, batch),
            ContextField::Marks => offset_of!(RunContext, marks),
            ContextField::Cells => offset_of!(RunContext, cells),
            ContextField::MarkBound => offset_of!(RunContext, mark_bound),
            ContextField::Fuel => offset_of!(RunContext, fuel),
            ContextField::Side(axis) => offset_of!(RunContext, sides) + axis * size_of::<usize>(),
        };
        offset as i32
    }
}

pub(super) struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub code: &'a Code,
    pub grid: GridKind,
    pub bounds: &'a RegisterBounds,
    pub usage: &'a IntUsage,
    unboxing: &'a Unboxing,

    /// The function's first argument, the address of the [`RunContext`].
    pub context: Word,
    /// The function's second argument, the address of the instruction to start at.
    start: Word,
    /// The signature of the helpers that take the context and an instruction's address.
    pub helper_signature: SigRef,
    /// The signature of the pure helpers, which take three words.
    pub pure_signature: SigRef,

    fields: HashMap<ContextField, Variable>,
    /// The variable of each integer register that is not a constant.
    variables: HashMap<IntReg, Variable>,
    /// For the counter of each strip-mined loop, where its current strip ends. See the `control` module.
    pub strip_ends: HashMap<IntReg, Variable>,

    /// The tables that have been made of constant collections.
    pub tables: Vec<Box<[i64]>>,

    /// The block of each instruction.
    pub blocks: Vec<Block>,
    /// The block that returns [`FAILED`].
    pub failure: Block,
    /// The address of the instruction that is being translated.
    pub pc: usize,
    /// The slow path of that instruction, once its fast path has needed one.
    pub slow_path: Option<Block>,
    /// Whether the blocks that are being made are rarely run, so that Cranelift should lay them out of the way.
    pub is_cold: bool,
    /// The instructions from the current one up to this address are rarely run.
    pub cold_until: usize,
}

/// The signature of a function from so many words to one.
fn signature(words: usize, call_conv: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64); words], returns: vec![AbiParam::new(I64)], call_conv }
}

impl<'a> Translator<'a> {
    pub fn new(
        mut builder: FunctionBuilder<'a>,
        code: &'a Code,
        Specialisation { grid, bounds, unboxing, usage, starts: _ }: Specialisation<'a>,
        call_conv: CallConv,
    ) -> Translator<'a> {
        builder.func.signature = signature(2, call_conv);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        Translator {
            code,
            grid,
            bounds,
            usage,
            unboxing,
            context: builder.block_params(entry)[0],
            start: builder.block_params(entry)[1],
            helper_signature: builder.import_signature(signature(2, call_conv)),
            pure_signature: builder.import_signature(signature(3, call_conv)),
            variables: usage.variables.iter().map(|&register| (register, builder.declare_var(I64))).collect(),
            fields: ContextField::all().map(|field| (field, builder.declare_var(I64))).collect(),
            strip_ends: HashMap::new(),
            tables: Vec::new(),
            failure: builder.create_block(),
            blocks: code.instrs.iter().map(|_| builder.create_block()).collect(),
            pc: 0,
            slow_path: None,
            is_cold: false,
            cold_until: 0,
            builder,
        }
    }

    /// Finds which of the `starts` the function was called with, loads what is live there, and jumps to it.
    pub fn prologue(&mut self, starts: &[usize]) {
        self.load_fields();
        for &pc in starts {
            let here = self.builder.create_block();
            let elsewhere = self.builder.create_block();
            let is_here = self.test(IntCC::Equal, self.start, pc as i64);
            self.builder.ins().brif(is_here, here, &[], elsewhere, &[]);
            self.builder.switch_to_block(here);
            self.reload(&self.usage.live[pc]);
            self.jump(pc);
            self.builder.switch_to_block(elsewhere);
        }
        self.builder.ins().jump(self.failure, &[]);
        self.builder.switch_to_block(self.failure);
        self.builder.set_cold_block(self.failure);
        self.return_number(FAILED);
    }

    /// Returns to Rust with the frame up to date, so that the interpreter can carry out this instruction as an exit.
    pub fn exit(&mut self) {
        self.save_state(self.pc);
        self.return_number(self.pc as i64);
    }

    fn return_number(&mut self, result: i64) {
        let result = self.number(result);
        self.builder.ins().return_(&[result]);
    }

    pub fn field(&mut self, field: ContextField) -> Word {
        self.builder.use_var(self.fields[&field])
    }

    pub fn set_field(&mut self, field: ContextField, word: Word) {
        self.builder.def_var(self.fields[&field], word);
    }

    pub fn load_fields(&mut self) {
        for field in ContextField::all() {
            let word = self.builder.ins().load(I64, MEMORY, self.context, field.offset());
            self.set_field(field, word);
        }
    }

    /// Stores the registers that are live at `pc` in the frame, and the fields that change in the context.
    pub fn save_state(&mut self, pc: usize) {
        self.spill(&self.usage.live[pc]);
        for field in [ContextField::MarkBound, ContextField::Fuel] {
            let word = self.field(field);
            self.builder.ins().store(MEMORY, word, self.context, field.offset());
        }
    }

    /// Stores these registers in the frame. Constants are there already, or else are words that are never read there.
    pub fn spill(&mut self, registers: impl IntoIterator<Item = &'a IntReg>) {
        for &register in registers {
            if self.variables.contains_key(&register) {
                let word = self.get(register);
                let ints = self.field(ContextField::Ints);
                self.builder.ins().store(MEMORY, word, ints, offset_in_bank(register));
            }
        }
    }

    /// Loads these registers from the frame.
    pub fn reload(&mut self, registers: impl IntoIterator<Item = &'a IntReg>) {
        for &register in registers {
            if self.variables.contains_key(&register) {
                let ints = self.field(ContextField::Ints);
                let word = self.builder.ins().load(I64, MEMORY, ints, offset_in_bank(register));
                self.set(register, word);
            }
        }
    }

    pub fn number(&mut self, value: i64) -> Word {
        self.builder.ins().iconst(I64, value)
    }

    pub fn get(&mut self, register: IntReg) -> Word {
        match self.variables.get(&register) {
            Some(&variable) => self.builder.use_var(variable),
            None => self.number(self.usage.initial[register]),
        }
    }

    /// Writes `register`. If it is the counter of a strip-mined loop, that also ends its strip.
    pub fn set(&mut self, register: IntReg, word: Word) {
        self.builder.def_var(self.variables[&register], word);
        if let Some(&strip_end) = self.strip_ends.get(&register) {
            let none = self.number(NO_STRIP);
            self.builder.def_var(strip_end, none);
        }
    }

    /// The unboxed form of `register`. Most instructions on a boxed one have no fast path.
    pub fn unboxed(&self, register: ValueReg) -> FastPath<Unboxed> {
        self.unboxing.get(register).ok_or(NoFastPath)
    }

    pub fn unboxed_as(&self, register: ValueReg, layout: WordLayout) -> FastPath<Unboxed> {
        self.unboxing.get(register).filter(|unboxed| unboxed.layout() == layout).ok_or(NoFastPath)
    }

    pub fn unboxed_board(&self, register: ValueReg) -> FastPath<Unboxed> {
        self.unboxed_as(register, WordLayout::Cells(self.code.board_frame))
    }

    /// The unboxed form of `register`, if it holds a set.
    pub fn unboxed_mask(&self, register: ValueReg) -> FastPath<Unboxed> {
        self.unboxing.get(register).filter(|unboxed| unboxed.layout().is_mask()).ok_or(NoFastPath)
    }

    /// The unboxed form of `register`, if it holds a list or a string.
    pub fn unboxed_sequence(&self, register: ValueReg) -> FastPath<Unboxed> {
        self.unboxing.get(register).filter(|unboxed| unboxed.layout().is_sequence()).ok_or(NoFastPath)
    }

    /// The first `N` words of an unboxed register.
    pub fn words<const N: usize>(&mut self, unboxed: Unboxed) -> [Word; N] {
        assert!(N <= unboxed.layout().word_count());
        std::array::from_fn(|index| self.get(IntReg::new(unboxed.words.first.index() + index)))
    }

    pub fn all_words(&mut self, unboxed: Unboxed) -> Vec<Word> {
        unboxed.words.registers().map(|register| self.get(register)).collect()
    }

    pub fn set_words(&mut self, unboxed: Unboxed, words: &[Word]) {
        for (register, &word) in unboxed.words.registers().zip(words) {
            self.set(register, word);
        }
    }

    /// Compares `word` with a `constant`.
    pub fn test(&mut self, condition: IntCC, word: Word, constant: i64) -> Word {
        self.builder.ins().icmp_imm_s(condition, word, constant)
    }

    /// Ends the current block with a jump to the instruction at `pc`.
    pub fn jump(&mut self, pc: usize) {
        self.builder.ins().jump(self.blocks[pc], &[]);
    }

    /// Goes on in a new block if `condition` is not 0, and otherwise jumps to the block `otherwise`.
    pub fn continue_if(&mut self, condition: Word, otherwise: Block) {
        let next = self.builder.create_block();
        if self.is_cold {
            self.builder.set_cold_block(next);
        }
        self.builder.ins().brif(condition, next, &[], otherwise, &[]);
        self.builder.switch_to_block(next);
    }

    /// Goes on with this instruction if `condition` is not 0, and otherwise falls through to the next one.
    pub fn fall_through_unless(&mut self, condition: Word) {
        self.continue_if(condition, self.blocks[self.pc + 1]);
    }

    /// Goes on if `condition` is not 0, and otherwise takes the slow path. So nothing may have been written yet.
    pub fn require(&mut self, condition: Word) {
        let slow_path = *self.slow_path.get_or_insert_with(|| self.builder.create_block());
        self.builder.set_cold_block(slow_path);
        self.continue_if(condition, slow_path);
    }

    /// As [`Translator::require`], for a comparison of `word` with a `constant`.
    pub fn require_that(&mut self, condition: IntCC, word: Word, constant: i64) {
        let holds = self.test(condition, word, constant);
        self.require(holds);
    }
}

/// The byte offset of `register` in the frame's integer bank.
fn offset_in_bank(register: IntReg) -> i32 {
    (size_of::<i64>() * register.index()) as i32
}
