//! The state of the compiler, and what all its parts use: instructions, labels, registers, variables and boxing.

use std::collections::HashMap;

use crate::base::Span;
use crate::exec::vm::bytecode::{Action, Bytecode, NamedPlace, Site};
use crate::exec::vm::index::{IntReg, SiteId, Target, ValueReg};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
#[cfg(jit)]
use crate::exec::vm::words::{WordLayout, Words};
use crate::lang::builtin::{Fold, Op};
#[cfg(jit)]
use crate::lang::ir::{Expr, Head};
use crate::lang::ir::{Routine, Var, VarId};
use crate::lang::value::{Type, Value};

/// What a value register holds until it is first written.
const UNWRITTEN: Value = Value::Int(0);

/// The address of a label that has not been placed. The verifier rejects a jump to it.
const UNPLACED: Target = Target::new(u32::MAX as usize);

/// A point in the code that jumps can name before its address is known.
#[derive(Clone, Copy)]
pub(super) struct Label(usize);

impl Label {
    /// What stands for the label in a jump, until [`Compiler::finish`] replaces it by the address.
    pub fn target(self) -> Target {
        Target::new(self.0)
    }
}

#[derive(Clone)]
pub(super) struct Local {
    pub place: Place,
    /// For a deferred value, the `Force` that must run before the place is read.
    pub force: Option<Instr>,
}

/// A fold whose flow is being compiled.
#[derive(Clone)]
pub(super) struct OpenFold {
    pub fold: Fold,
    pub result: Place,
    /// For `Last`, `Min` and `Max`: 1 once there has been an item.
    pub found: IntReg,
    /// Where the result is complete.
    pub end: Label,
    pub span: Span,
}

/// A [`Head::Loop`](crate::lang::ir::Head::Loop) whose body is being compiled.
#[derive(Clone)]
pub(super) struct OpenLoop {
    pub variable: Place,
    /// The number of the round, from 1.
    pub round: IntReg,
    pub top: Label,
}

pub(super) struct Compiler {
    pub code: Bytecode,
    pub locals: HashMap<VarId, Local>,
    /// The folds around the node that is being compiled, innermost last.
    pub folds: Vec<OpenFold>,
    pub loops: Vec<OpenLoop>,
    /// For the id that a cache has in the IR, its index.
    pub caches: HashMap<usize, usize>,
    /// The address of each label.
    labels: Vec<Target>,
    /// The register of each integer constant.
    constants: HashMap<i64, IntReg>,
    /// The type of each value register, where it is known. It decides whether the register can be unboxed.
    types: HashMap<ValueReg, Type>,
    /// The span of the node that is being compiled.
    span: Span,
}

impl Compiler {
    /// A compiler that has given the first registers to the parameters of `routine`.
    pub fn new(routine: &Routine) -> Compiler {
        let mut compiler = Compiler {
            code: Bytecode::default(),
            locals: HashMap::new(),
            folds: Vec::new(),
            loops: Vec::new(),
            caches: HashMap::new(),
            labels: Vec::new(),
            constants: HashMap::new(),
            types: HashMap::new(),
            span: routine.body.span.clone(),
        };
        for param in &routine.params {
            let place = compiler.place(&param.ty);
            compiler.locals.insert(param.id, Local { place: place.clone(), force: None });
            compiler.code.params.push(place);
        }
        compiler.code.int_params = compiler.code.ints.len();
        compiler.code.value_params = compiler.code.values.len();
        compiler
    }

    pub fn finish(mut self) -> Bytecode {
        self.emit(Instr::Done);
        #[cfg(jit)]
        self.set_words_aside();
        for to in self.code.instrs.iter_mut().filter_map(Instr::target_mut) {
            *to = self.labels[to.index()];
        }
        self.code.bindings.sort_by_key(|binding| binding.scope.start);
        self.code
    }

    /// Adds integer registers for the words of each value register whose type can be unboxed.
    #[cfg(jit)]
    fn set_words_aside(&mut self) {
        for register in (0..self.code.values.len()).map(ValueReg::new) {
            let layout = self.types.get(&register).and_then(|ty| WordLayout::of(ty, self.code.board_frame));
            let first = IntReg::new(self.code.ints.len());
            self.code.words.push(layout.map(|layout| Words { layout, first }));
            self.code.ints.resize(first.index() + layout.map_or(0, WordLayout::word_count), 0);
        }
    }

    pub fn emit(&mut self, instr: Instr) {
        self.code.instrs.push(instr);
        self.code.spans.push(self.span.clone());
    }

    /// Adds a site, and emits the instruction that carries it out.
    pub fn emit_site(&mut self, action: Action, ints: Vec<IntReg>, values: Vec<ValueReg>) {
        let site = SiteId::new(self.code.sites.len());
        self.emit(if matches!(action, Action::Call { .. }) { Instr::Call { site } } else { Instr::Site { site } });
        self.code.sites.push(Site { action, ints, values });
    }

    /// Emits a site that applies a built-in to `args`, and returns the register of its result.
    pub fn emit_op(&mut self, op: Op, args: Vec<ValueReg>) -> ValueReg {
        let result = self.value_register();
        self.emit_site(Action::Op { op, result }, vec![], args);
        result
    }

    /// Runs `compile` with `span` as the span of its instructions.
    pub fn at<T>(&mut self, span: &Span, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span.clone());
        let result = compile(self);
        self.span = outer;
        result
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(UNPLACED);
        Label(self.labels.len() - 1)
    }

    /// Places `label` at the next instruction.
    pub fn here(&mut self, label: Label) {
        self.labels[label.0] = Target::new(self.code.instrs.len());
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(Instr::Jump { to: to.target() });
    }

    pub fn int_register(&mut self) -> IntReg {
        self.code.ints.push(0);
        IntReg::new(self.code.ints.len() - 1)
    }

    pub fn value_register(&mut self) -> ValueReg {
        self.code.values.push(UNWRITTEN);
        ValueReg::new(self.code.values.len() - 1)
    }

    /// A new register for values of type `ty`.
    pub fn typed_register(&mut self, ty: &Type) -> ValueReg {
        let register = self.value_register();
        self.note_type(register, ty);
        register
    }

    pub fn note_type(&mut self, register: ValueReg, ty: &Type) {
        self.types.entry(register).or_insert_with(|| ty.clone());
    }

    /// The register that always holds `value`.
    pub fn constant(&mut self, value: i64) -> IntReg {
        *self.constants.entry(value).or_insert_with(|| {
            let register = IntReg::new(self.code.ints.len());
            self.code.ints.push(value);
            self.code.constant_ints.push(register);
            register
        })
    }

    /// The value of `register`, if it is a constant.
    fn as_constant(&self, register: IntReg) -> Option<i64> {
        let initial = self.code.ints[register.index()];
        if self.constants.get(&initial) == Some(&register) { Some(initial) } else { None }
    }

    /// A new register that always holds `value`.
    pub fn constant_value(&mut self, value: Value) -> ValueReg {
        let register = ValueReg::new(self.code.values.len());
        self.code.values.push(value);
        self.code.constant_values.push(register);
        register
    }

    /// New registers for a value of type `ty`. Those of a pair of scalars are neighbours.
    pub fn place(&mut self, ty: &Type) -> Place {
        if let Type::Tuple(fields) = ty {
            Place::Tuple(fields.iter().map(|field| self.place(field)).collect())
        } else if ty.is_scalar() {
            Place::Int(self.int_register())
        } else {
            Place::Value(self.typed_register(ty))
        }
    }

    /// Compiles `body` with `var` bound to `place`.
    pub fn with_local<T>(&mut self, var: &Var, place: Place, body: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.insert(var.id, Local { place: place.clone(), force: None });
        let start = self.code.instrs.len();
        let result = body(self);
        if !var.name.is_empty() {
            self.code.bindings.push(NamedPlace { var: var.clone(), place, scope: start..self.code.instrs.len() });
        }
        result
    }

    /// The place of `expr`, if it is a variable that is not deferred.
    #[cfg(jit)]
    pub fn computed_place(&self, expr: &Expr) -> Option<Place> {
        let Head::Local(id) = expr.head else { return None };
        self.locals.get(&id).filter(|local| local.force.is_none()).map(|local| local.place.clone())
    }

    pub fn set_int(&mut self, d: IntReg, value: i64) {
        let a = self.constant(value);
        self.emit(Instr::Copy { d, a });
    }

    pub fn copy(&mut self, to: &Place, from: &Place) {
        match (to, from) {
            (&Place::Int(d), &Place::Int(a)) if d != a => self.emit(Instr::Copy { d, a }),
            (&Place::Value(v), &Place::Value(x)) if v != x => self.emit(Instr::CopyValue { v, x }),
            (Place::Tuple(to), Place::Tuple(from)) => {
                for (to, from) in to.iter().zip(from) {
                    self.copy(to, from);
                }
            }
            // The places are the same, or else one is that of an item of an empty collection, which is never reached.
            _ => {}
        }
    }

    /// A value register that holds what is at `place`.
    pub fn box_place(&mut self, place: &Place) -> ValueReg {
        match place {
            Place::Value(x) => *x,
            &Place::Int(a) => {
                if let Some(constant) = self.as_constant(a) {
                    return self.constant_value(Value::Int(constant));
                }
                let v = self.typed_register(&Type::Int);
                self.emit(Instr::BoxInt { v, a });
                v
            }
            Place::Tuple(fields) => {
                if let Some((a, b)) = place.as_pair() {
                    let v = self.value_register();
                    self.emit(Instr::BoxPair { v, a, b });
                    return v;
                }
                let fields = fields.iter().map(|field| self.box_place(field)).collect();
                self.emit_op(Op::Tuple, fields)
            }
        }
    }

    /// Moves the value in `x` to the kind of place that its type `ty` calls for.
    pub fn unbox(&mut self, x: ValueReg, ty: &Type) -> Place {
        if let Type::Tuple(fields) = ty {
            self.unbox_tuple(x, fields)
        } else if ty.is_scalar() {
            Place::Int(self.unbox_int(x))
        } else {
            self.note_type(x, ty);
            Place::Value(x)
        }
    }

    pub fn unbox_int(&mut self, x: ValueReg) -> IntReg {
        let d = self.int_register();
        self.note_type(x, &Type::Int);
        self.emit(Instr::UnboxInt { d, x });
        d
    }

    fn unbox_tuple(&mut self, x: ValueReg, fields: &[Type]) -> Place {
        if matches!(fields, [first, second] if first.is_scalar() && second.is_scalar()) {
            let d = self.int_register();
            let second = self.int_register();
            self.emit(Instr::UnboxPair { d, x });
            return Place::Tuple(vec![Place::Int(d), Place::Int(second)]);
        }
        let mut places = Vec::new();
        for (index, ty) in fields.iter().enumerate() {
            let field = self.emit_op(Op::Field(index), vec![x]);
            places.push(self.unbox(field, ty));
        }
        Place::Tuple(places)
    }
}
