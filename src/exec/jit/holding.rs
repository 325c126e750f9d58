//! Which value registers machine code holds as words, and the copying between those and the frame's values.
//!
//! Holding a register is a guess that its values have the [`Form`] of its type. It is tested wherever a value comes
//! in from the interpreter. If it fails, the interpreter finishes the run.

use std::collections::BTreeSet;

use crate::exec::vm::code::Reg;
use crate::exec::vm::dataflow::Touched;
use crate::exec::vm::form::Form;
use crate::exec::vm::{Code, Frame};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Held {
    pub register: Reg,
    pub form: Form,
    /// The first of its integer registers.
    pub shadow: Reg,
    /// Whether an instruction writes it. If none does, the frame's value is always right.
    pub changes: bool,
}

impl Held {
    pub fn shadows(self) -> std::ops::Range<Reg> {
        self.shadow..self.shadow + self.form.words()
    }

    #[inline(always)]
    fn pack(&self, frame: &mut Frame) -> bool {
        self.form.pack(&frame.values[self.register as usize], &mut frame.ints[self.shadow as usize..])
    }

    #[inline(always)]
    fn unpack(&self, frame: &mut Frame) {
        if self.changes {
            frame.values[self.register as usize] = self.form.unpack(&frame.ints[self.shadow as usize..]);
        }
    }
}

/// The held registers around one instruction, but for constants.
#[derive(Default)]
struct Around {
    live: Vec<Held>,
    read: Vec<Held>,
    written: Vec<Held>,
}

pub(super) struct Holding {
    /// By value register.
    pub registers: Vec<Option<Held>>,
    around: Vec<Around>,
}

/// The use of the integer registers, shadows included, for each instruction.
pub(super) struct Usage {
    pub touched: Vec<Touched>,
    pub live: Vec<BTreeSet<Reg>>,
    /// Those that are not constants.
    pub variables: BTreeSet<Reg>,
    /// The value of each at the start.
    pub initial: Vec<i64>,
}

impl Holding {
    /// Holds each register that has a form, unless it is `refused` or its value in `frame` is of another.
    pub fn plan(frame: &Frame, refused: impl Fn(Reg) -> bool) -> (Holding, Usage) {
        let code: &Code = &frame.code;
        let values: Vec<Touched> = (0..code.instrs.len()).map(|pc| code.touched_values(pc)).collect();
        let changing: BTreeSet<Reg> = values.iter().flat_map(|touched| touched.1.iter().copied()).collect();
        let (mut variables, mut given, mut initial) = (Vec::new(), Vec::new(), code.ints.clone());
        code.params.iter().for_each(|param| param.flatten(&mut variables, &mut given));
        let hold = |(register, shadow): (Reg, &Option<(Form, Reg)>)| {
            let (form, shadow) = shadow.filter(|_| !refused(register))?;
            let fits = form.pack(&frame.values[register as usize], &mut initial[shadow as usize..]);
            fits.then(|| Held { register, form, shadow, changes: changing.contains(&register) })
        };
        let registers: Vec<Option<Held>> = (0..).zip(&code.shadows).map(hold).collect();
        let varying = |of: &[Reg]| -> Vec<Held> {
            let held = of.iter().filter_map(|&register| registers[register as usize]);
            held.filter(|held| held.changes || given.contains(&held.register)).collect()
        };
        let mut around: Vec<Around> = values
            .iter()
            .map(|(read, written)| Around { live: vec![], read: varying(read), written: varying(written) })
            .collect();
        let with_shadows = |ints: Vec<Reg>, held: &[Held]| {
            ints.into_iter().chain(held.iter().flat_map(|held| held.shadows())).collect()
        };
        let touched: Vec<Touched> = (around.iter().enumerate())
            .map(|(pc, around)| {
                let (read, written) = code.touched_ints(pc);
                (with_shadows(read, &around.read), with_shadows(written, &around.written))
            })
            .collect();
        let (live, all) = (code.live(&touched), varying(&(0..registers.len() as Reg).collect::<Vec<_>>()));
        for (around, live) in around.iter_mut().zip(&live) {
            around.live = all.iter().copied().filter(|held| live.contains(&held.shadow)).collect();
        }
        let written = touched.iter().flat_map(|touched| touched.1.iter().copied());
        let variables = written.chain(with_shadows(variables, &all)).collect();
        (Holding { registers, around }, Usage { touched, live, variables, initial })
    }

    /// Readies the frame for machine code, or gives a register whose value has another form.
    #[inline(always)]
    pub fn enter(&self, frame: &mut Frame) -> Result<(), Reg> {
        self.around[frame.pc].live.iter().try_for_each(|held| held.pack(frame).then_some(()).ok_or(held.register))
    }

    /// Readies the frame for the interpreter.
    #[inline(always)]
    pub fn leave(&self, frame: &mut Frame) {
        self.around[frame.pc].live.iter().for_each(|held| held.unpack(frame));
    }

    /// Readies the frame for the interpreter to do one instruction.
    #[inline(always)]
    pub fn before_step(&self, frame: &mut Frame) {
        self.around[frame.pc].read.iter().for_each(|held| held.unpack(frame));
    }

    /// Takes what the instruction at `pc` has written. If a register's value has another form, gives that register, and
    /// readies the frame for the interpreter.
    #[inline(always)]
    pub fn after_step(&self, pc: usize, frame: &mut Frame) -> Result<(), Reg> {
        let (written, live) = (&self.around[pc].written, &self.around[frame.pc].live);
        let Some(misfit) = written.iter().find(|held| !held.pack(frame) && live.contains(held)) else { return Ok(()) };
        live.iter().filter(|held| !written.contains(held)).for_each(|held| held.unpack(frame));
        Err(misfit.register)
    }
}
