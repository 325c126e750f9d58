//! The frame of a translation: blocks, registers, entries and exits, and the way out to the interpreter.

use std::collections::{BTreeSet, HashMap};
use std::mem::offset_of;
use std::sync::Mutex;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, MemFlagsData, SigRef, Value as Word};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use super::holding::{Holding, Usage};
use super::machine::{GridKind, Machine};
use super::{Context, Entry, FAILED, FUEL};
use crate::exec::vm::Code;
use crate::exec::vm::bounds::Bounds;
use crate::exec::vm::code::{Action, Instr, Reg};

/// Longer code takes longer to translate than it is likely to save.
const LONGEST: usize = 4_000;

pub(super) const MEMORY: MemFlagsData = MemFlagsData::trusted();

/// The first words of the context, in their order there.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Ints,
    Values,
    Batch,
    Marks,
    Grid,
    Rows,
    Columns,
    Top,
    Fuel,
}

const _: () = assert!(
    offset_of!(Context, fuel) == 8 * Field::Fuel as usize && offset_of!(Context, extent) == 8 * Field::Rows as usize
);

pub(super) struct Translator<'a> {
    pub f: FunctionBuilder<'a>,
    pub code: &'a Code,
    pub grid: GridKind,
    pub context: Word,
    /// The context's first fields, by [`Field`].
    fields: [Variable; 9],
    /// Whether the blocks that are being made are off the common path.
    is_cold: bool,
    /// The instructions before this one are.
    pub cold_until: usize,
    /// The integer registers that are not constants.
    variables: HashMap<Reg, Variable>,
    /// For the counter of each loop that goes in strips: where the strip ends, or `i64::MIN` if none has begun.
    pub strips: HashMap<Reg, Variable>,
    pub bounds: Vec<Bounds>,
    pub holding: &'a Holding,
    usage: &'a Usage,
    pub blocks: Vec<Block>,
    failure: Block,
    /// `(context, pc)` and `(operation, a, b)`, each to a word.
    pub signatures: [SigRef; 2],
    /// The instruction being translated, and the block that interprets it, once something needs that.
    pub pc: usize,
    slow: Option<Block>,
}

pub(super) fn is_possible(code: &Code) -> bool {
    code.instrs.len() <= LONGEST && cfg!(all(target_pointer_width = "64", target_endian = "little"))
}

/// Machine code for `code` on a `grid` of this kind and `params` within these bounds, which can also be entered at `hot`.
pub(super) fn translate(
    code: &Code,
    hot: usize,
    grid: GridKind,
    params: Bounds,
    (holding, usage): (Holding, Usage),
) -> Option<Machine> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let settings = [
        ("opt_level", "speed"),
        ("is_pic", "false"),
        ("use_colocated_libcalls", "false"),
        ("enable_verifier", verify),
        // A frame larger than a page must touch each one in turn, or it could step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in settings {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    let mut module = JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names()));
    let signature = |count: usize| {
        let mut signature = module.make_signature();
        (signature.params, signature.returns) = (vec![AbiParam::new(I64); count], vec![AbiParam::new(I64)]);
        signature
    };
    let (mut unit, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    unit.func.signature = signature(2);
    let resumes =
        (1..code.instrs.len()).filter(|&pc| matches!(code.instrs[pc - 1], Instr::Call { .. } | Instr::Yield { .. }));
    let starts: Vec<usize> = resumes.chain([0, hot]).collect::<BTreeSet<usize>>().into_iter().collect();
    let mut f = FunctionBuilder::new(&mut unit.func, &mut scratch);
    let signatures = [2, 3].map(|count| f.import_signature(signature(count)));
    let mut translator = Translator::begin(f, code, grid, signatures, &starts, (&holding, &usage));
    translator.bounds = code.bounds(params);
    (0..code.instrs.len()).for_each(|pc| translator.instruction(pc));
    translator.f.seal_all_blocks();
    translator.f.finalize(module.target_config());
    let id = module.declare_anonymous_function(&unit.func.signature).ok()?;
    let defined = module.define_function(id, &mut unit);
    debug_assert!(defined.is_ok(), "{defined:?}");
    defined.ok()?;
    module.finalize_definitions().ok()?;
    // SAFETY: the function was declared with two words to one, in the platform's own calling convention.
    let entry = unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
    Some(Machine { entry, starts, holding, module: Mutex::new(Some(module)) })
}

impl<'a> Translator<'a> {
    fn begin(
        mut f: FunctionBuilder<'a>,
        code: &'a Code,
        grid: GridKind,
        signatures: [SigRef; 2],
        starts: &[usize],
        (holding, usage): (&'a Holding, &'a Usage),
    ) -> Translator<'a> {
        let entry = f.create_block();
        f.append_block_params_for_function_params(entry);
        f.switch_to_block(entry);
        let (context, start) = (f.block_params(entry)[0], f.block_params(entry)[1]);
        let variables = usage.variables.iter().map(|&register| (register, f.declare_var(I64))).collect();
        let (fields, failure) = ([(); 9].map(|()| f.declare_var(I64)), f.create_block());
        let strips = super::scalar::tight_loops(code).map(|counter| (counter, f.declare_var(I64))).collect();
        let blocks = code.instrs.iter().map(|_| f.create_block()).collect();
        let mut this = Translator {
            f,
            code,
            grid,
            context,
            fields,
            is_cold: false,
            cold_until: 0,
            bounds: vec![],
            variables,
            strips,
            holding,
            usage,
            blocks,
            failure,
            signatures,
            pc: 0,
            slow: None,
        };
        this.load_fields();
        for &pc in starts {
            let (here, other, is_here) =
                (this.f.create_block(), this.f.create_block(), this.test(IntCC::Equal, start, pc as i64));
            this.f.ins().brif(is_here, here, &[], other, &[]);
            this.f.switch_to_block(here);
            this.reload(&usage.live[pc]);
            this.go(pc);
            this.f.switch_to_block(other);
        }
        this.f.ins().jump(failure, &[]);
        this.f.switch_to_block(failure);
        this.f.set_cold_block(failure);
        this.leave(FAILED);
        this
    }

    fn load_fields(&mut self) {
        for (offset, variable) in (0..).step_by(8).zip(self.fields) {
            let word = self.f.ins().load(I64, MEMORY, self.context, offset);
            self.f.def_var(variable, word);
        }
    }

    fn store_fields(&mut self) {
        for field in [Field::Top, Field::Fuel] {
            let word = self.field(field);
            self.f.ins().store(MEMORY, word, self.context, 8 * field as i32);
        }
    }

    pub fn field(&mut self, field: Field) -> Word {
        self.f.use_var(self.fields[field as usize])
    }

    pub fn set_field(&mut self, field: Field, word: Word) {
        self.f.def_var(self.fields[field as usize], word);
    }

    pub fn number(&mut self, value: i64) -> Word {
        self.f.ins().iconst(I64, value)
    }

    pub fn test(&mut self, condition: IntCC, word: Word, constant: i64) -> Word {
        self.f.ins().icmp_imm_s(condition, word, constant)
    }

    pub fn constant(&self, register: Reg) -> Option<i64> {
        (!self.variables.contains_key(&register)).then(|| self.usage.initial[register as usize])
    }

    pub fn get(&mut self, register: Reg) -> Word {
        match self.constant(register) {
            Some(value) => self.number(value),
            None => self.f.use_var(self.variables[&register]),
        }
    }

    pub fn set(&mut self, register: Reg, word: Word) {
        self.f.def_var(self.variables[&register], word);
        if let Some(&strip) = self.strips.get(&register) {
            let none = self.number(i64::MIN);
            self.f.def_var(strip, none);
        }
    }

    pub fn go(&mut self, pc: usize) {
        self.f.ins().jump(self.blocks[pc], &[]);
    }

    /// Goes on if `condition` holds, and otherwise to `block`.
    pub fn unless(&mut self, condition: Word, block: Block) {
        let next = self.f.create_block();
        if self.is_cold {
            self.f.set_cold_block(next);
        }
        self.f.ins().brif(condition, next, &[], block, &[]);
        self.f.switch_to_block(next);
    }

    /// Goes on if `condition` holds; otherwise the interpreter does the instruction, so nothing may be written yet.
    pub fn require(&mut self, condition: Word) {
        let slow = *self.slow.get_or_insert_with(|| self.f.create_block());
        self.f.set_cold_block(slow);
        self.unless(condition, slow);
    }

    pub fn require_that(&mut self, condition: IntCC, word: Word, constant: i64) {
        let holds = self.test(condition, word, constant);
        self.require(holds);
    }

    fn spill(&mut self, registers: impl IntoIterator<Item = &'a Reg>) {
        for &register in registers {
            if self.constant(register).is_none() {
                let (word, ints) = (self.get(register), self.field(Field::Ints));
                self.f.ins().store(MEMORY, word, ints, 8 * register as i32);
            }
        }
    }

    fn reload(&mut self, registers: impl IntoIterator<Item = &'a Reg>) {
        for &register in registers {
            if self.constant(register).is_none() {
                let ints = self.field(Field::Ints);
                let word = self.f.ins().load(I64, MEMORY, ints, 8 * register as i32);
                self.set(register, word);
            }
        }
    }

    fn leave(&mut self, result: i64) {
        let result = self.number(result);
        self.f.ins().return_(&[result]);
    }

    /// Calls the helper at this `offset` of the context for this instruction, and leaves if it fails.
    pub fn help(&mut self, offset: usize) -> Word {
        let (helper, pc) = (self.f.ins().load(I64, MEMORY, self.context, offset as i32), self.number(self.pc as i64));
        let call = self.f.ins().call_indirect(self.signatures[0], helper, &[self.context, pc]);
        let result = self.f.inst_results(call)[0];
        let is_fine = self.test(IntCC::SignedGreaterThanOrEqual, result, 0);
        self.unless(is_fine, self.failure);
        result
    }

    /// Jumps back to the top of a loop, now and then by way of a poll.
    pub fn repeat(&mut self, to: u32) {
        let one = self.number(1);
        self.repeat_for(to, one);
    }

    /// As [`Translator::repeat`], paying for so many `rounds` at once.
    pub fn repeat_for(&mut self, to: u32, rounds: Word) {
        let fuel = self.field(Field::Fuel);
        let fuel = self.f.ins().isub(fuel, rounds);
        self.set_field(Field::Fuel, fuel);
        let (polling, has_fuel) = (self.f.create_block(), self.test(IntCC::SignedGreaterThan, fuel, 0));
        self.f.set_cold_block(polling);
        self.f.ins().brif(has_fuel, self.blocks[to as usize], &[], polling, &[]);
        self.f.switch_to_block(polling);
        self.call_cold(offset_of!(Context, poll), to as usize);
        let full = self.number(FUEL);
        self.set_field(Field::Fuel, full);
        self.go(to as usize);
        self.is_cold = false;
    }

    /// Calls a helper with what is live at `pc` kept in the frame, so that no hot path has to save it for this call.
    fn call_cold(&mut self, offset: usize, pc: usize) -> Word {
        self.spill(&self.usage.live[pc]);
        self.store_fields();
        self.is_cold = true;
        let result = self.help(offset);
        self.load_fields();
        self.reload(&self.usage.live[pc]);
        result
    }

    /// Has the interpreter do this instruction.
    fn interpret(&mut self, is_cold: bool) {
        let (pc, (read, written)) = (self.pc, &self.usage.touched[self.pc]);
        let next = if is_cold {
            self.call_cold(offset_of!(Context, step), pc)
        } else {
            if self.code.touched_values(pc).1.iter().any(|&register| self.held(register).is_some()) {
                // The interpreter may have to finish the run from here.
                self.spill(&self.usage.live[pc]);
                self.store_fields();
            } else {
                self.spill(read);
            }
            self.help(offset_of!(Context, step))
        };
        self.reload(written);
        self.dispatch(next);
    }

    /// Translates `instr` if it asks a question about scalars. That costs a call, but no trip through the interpreter.
    fn question(&mut self, instr: Instr) -> bool {
        let Instr::Site { site } = instr else { return false };
        let site = &self.code.sites[site as usize];
        if !matches!(site.action, Action::AskScalars(..)) {
            return false;
        }
        self.spill(&site.ints);
        let answer = self.help(offset_of!(Context, ask));
        self.set(site.result, answer);
        self.done()
    }

    /// Goes to the successor of this instruction whose `pc` is `next`.
    pub fn dispatch(&mut self, next: Word) {
        let mut successors = self.code.successors(self.pc);
        let Some(last) = successors.pop() else {
            self.f.ins().jump(self.failure, &[]);
            return;
        };
        for other in successors {
            let differs = self.test(IntCC::NotEqual, next, other as i64);
            self.unless(differs, self.blocks[other]);
        }
        self.go(last);
    }

    fn instruction(&mut self, pc: usize) {
        (self.pc, self.slow, self.is_cold) = (pc, None, pc < self.cold_until);
        if self.is_cold {
            self.f.set_cold_block(self.blocks[pc]);
        }
        self.f.switch_to_block(self.blocks[pc]);
        let instr = self.code.instrs[pc];
        if let Instr::Call { .. } | Instr::Yield { .. } | Instr::Return { .. } | Instr::Done = instr {
            self.spill(&self.usage.live[pc]);
            self.store_fields();
            return self.leave(pc as i64);
        }
        if !(self.control(instr)
            || self.scalar(instr)
            || self.on_values(instr)
            || self.lanes(instr)
            || self.emitting(instr)
            || self.question(instr))
        {
            self.interpret(false);
        }
        if let Some(slow) = self.slow {
            self.f.switch_to_block(slow);
            self.interpret(true);
        }
    }

    /// Ends an instruction that falls through, and says that it was translated.
    pub fn done(&mut self) -> bool {
        self.go(self.pc + 1);
        true
    }
}
