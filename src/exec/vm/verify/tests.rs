//! Each test takes small valid bytecode, breaks one thing, and expects the defect for it.

use std::sync::Arc;

use super::DefectKind::*;
use super::{Defect, DefectKind, Role, verify};
use crate::base::{DefId, Source, Span};
use crate::exec::vm::bytecode::{Action, Bytecode, Emission, NamedPlace, Site};
use crate::exec::vm::cache::Cache;
use crate::exec::vm::index::{IntReg, SiteId, Target, ValueReg};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::place::Place;
use crate::exec::vm::words::WordLayout;
use crate::exec::vm::{Code, Tracing};
use crate::lang::builtin::Op;
use crate::lang::ir::{Emit, Var};
use crate::lang::value::{Type, Value};

const INT_PARAM: IntReg = IntReg::new(0);
const INT_CONSTANT: IntReg = IntReg::new(1);
const INT: IntReg = IntReg::new(2);
const LAST_INT: IntReg = IntReg::new(3);
const MISSING_INT: IntReg = IntReg::new(4);

const VALUE_PARAM: ValueReg = ValueReg::new(0);
const VALUE_CONSTANT: ValueReg = ValueReg::new(1);
const VALUE: ValueReg = ValueReg::new(2);
const MISSING_VALUE: ValueReg = ValueReg::new(3);

const START: Target = Target::new(0);
const FIRST_SITE: SiteId = SiteId::new(0);

/// The `instrs` and then `Done`, over the registers that are named above.
fn code(instrs: &[Instr]) -> Bytecode {
    let source = Arc::new(Source { name: String::new(), text: String::new() });
    Bytecode {
        instrs: [instrs, &[Instr::Done]].concat(),
        spans: vec![Span::new(&source, 0, 0); instrs.len() + 1],
        ints: vec![0, 7, 0, 0],
        values: vec![Value::Int(0), Value::EMPTY_LIST, Value::Int(0)],
        constant_ints: vec![INT_CONSTANT],
        constant_values: vec![VALUE_CONSTANT],
        #[cfg(jit)]
        words: vec![None; 3],
        params: vec![Place::Tuple(vec![Place::Int(INT_PARAM), Place::Value(VALUE_PARAM)])],
        int_params: 1,
        value_params: 1,
        ..Bytecode::default()
    }
}

fn with_site(instr: Instr, action: Action, ints: &[IntReg], values: &[ValueReg]) -> Bytecode {
    Bytecode { sites: vec![Site { action, ints: ints.to_vec(), values: values.to_vec() }], ..code(&[instr]) }
}

fn tuple_into(result: ValueReg) -> Action {
    Action::Op { op: Op::Tuple, result }
}

fn defect(code: &Bytecode) -> Option<DefectKind> {
    verify(code).err().map(|defect| defect.kind)
}

#[test]
fn a_defect_names_its_instruction() {
    let valid = Instr::Copy { d: INT, a: INT_PARAM };
    assert_eq!(verify(&code(&[valid])), Ok(()));
    let broken = code(&[valid, Instr::Copy { d: INT, a: MISSING_INT }]);
    assert_eq!(verify(&broken), Err(Defect { kind: NoSuchRegister, pc: Some(1) }));
}

#[test]
#[should_panic(expected = "invalid bytecode")]
fn broken_bytecode_never_becomes_code() {
    Code::new(code(&[Instr::Return { x: MISSING_VALUE }]), Tracing::Off);
}

#[test]
fn the_registers_of_an_instruction_exist() {
    for instr in [
        Instr::Add { d: MISSING_INT, a: INT, b: INT },
        Instr::Add { d: INT, a: INT, b: MISSING_INT },
        Instr::CopyValue { v: MISSING_VALUE, x: VALUE },
        Instr::CopyValue { v: VALUE, x: MISSING_VALUE },
        Instr::NextValue { v: VALUE, x: VALUE_PARAM, cursor: MISSING_INT, to: START },
        Instr::Forced { a: MISSING_INT },
    ] {
        assert_eq!(defect(&code(&[instr])), Some(NoSuchRegister), "{instr:?}");
    }
}

#[test]
fn the_second_register_of_a_pair_exists() {
    assert_eq!(defect(&code(&[Instr::UnboxPair { d: INT, x: VALUE }])), None);
    assert_eq!(defect(&code(&[Instr::UnboxPair { d: LAST_INT, x: VALUE }])), Some(NoSuchRegister));
    let next = Instr::NextPair { d: LAST_INT, x: VALUE, cursor: INT, to: START };
    assert_eq!(defect(&code(&[next])), Some(NoSuchRegister));
}

#[test]
fn the_registers_of_a_site_exist() {
    let of_site = |action, ints: &[IntReg], values: &[ValueReg]| {
        defect(&with_site(Instr::Site { site: FIRST_SITE }, action, ints, values))
    };
    assert_eq!(of_site(tuple_into(VALUE), &[INT], &[VALUE_PARAM]), None);
    assert_eq!(of_site(tuple_into(VALUE), &[MISSING_INT], &[]), Some(NoSuchRegister));
    assert_eq!(of_site(tuple_into(VALUE), &[], &[MISSING_VALUE]), Some(NoSuchRegister));
    assert_eq!(of_site(tuple_into(MISSING_VALUE), &[], &[]), Some(NoSuchRegister));
    let natural = Action::Natural { declared: Type::Nat, result: MISSING_INT };
    assert_eq!(of_site(natural, &[], &[VALUE]), Some(NoSuchRegister));
}

#[test]
fn the_registers_of_parameters_constants_and_bindings_exist() {
    assert_eq!(defect(&Bytecode { params: vec![Place::Int(MISSING_INT)], ..code(&[]) }), Some(NoSuchRegister));
    assert_eq!(defect(&Bytecode { constant_values: vec![MISSING_VALUE], ..code(&[]) }), Some(NoSuchRegister));
    for place in [Place::Int(MISSING_INT), Place::Tuple(vec![Place::Int(INT), Place::Value(MISSING_VALUE)])] {
        let bindings = vec![NamedPlace { var: Var::new("k", Type::Int), place, scope: 0..1 }];
        assert_eq!(defect(&Bytecode { bindings, ..code(&[]) }), Some(NoSuchRegister));
    }
}

#[test]
fn control_stays_in_the_code() {
    assert_eq!(defect(&code(&[Instr::Jump { to: Target::new(1) }])), None);
    assert_eq!(defect(&code(&[Instr::Jump { to: Target::new(2) }])), Some(NoSuchTarget));
    assert_eq!(defect(&code(&[Instr::CountUp { d: INT, a: INT_PARAM, to: Target::new(2) }])), Some(NoSuchTarget));
    assert_eq!(defect(&Bytecode::default()), Some(LastIsNotDone));
    assert_eq!(defect(&Bytecode { instrs: vec![Instr::Return { x: VALUE }], ..code(&[]) }), Some(LastIsNotDone));
}

#[test]
fn only_force_writes_a_return_address() {
    let force = Instr::Force { d: LAST_INT, a: INT, to: Target::new(1) };
    let forced = Instr::Forced { a: LAST_INT };
    assert_eq!(defect(&code(&[force, forced])), None);
    for writer in [Instr::Copy { d: LAST_INT, a: INT }, Instr::UnboxPair { d: INT, x: VALUE }] {
        assert_eq!(defect(&code(&[writer, forced])), Some(Writes(Role::ReturnAddress)), "{writer:?}");
    }
    assert_eq!(defect(&code(&[Instr::Forced { a: INT_PARAM }])), Some(RolesClash));
    assert_eq!(defect(&Bytecode { ints: vec![0, 7, 0, 9], ..code(&[force, forced]) }), Some(ReturnAddressNotZero));
}

#[test]
fn each_instruction_has_a_span() {
    assert_eq!(defect(&Bytecode { spans: vec![], ..code(&[]) }), Some(WrongTableLength));
}

#[test]
fn each_site_belongs_to_one_instruction_of_its_kind() {
    let site = Instr::Site { site: FIRST_SITE };
    let call = Instr::Call { site: FIRST_SITE };
    let function = || Action::Call { function: DefId::new(0), result: VALUE };
    assert_eq!(defect(&code(&[site])), Some(NoSuchSite));
    assert_eq!(defect(&code(&[call])), Some(NoSuchSite));
    assert_eq!(defect(&with_site(call, function(), &[], &[])), None);
    assert_eq!(defect(&with_site(site, function(), &[], &[])), Some(WrongKindOfSite));
    assert_eq!(defect(&with_site(call, tuple_into(VALUE), &[], &[])), Some(WrongKindOfSite));

    let unused = with_site(Instr::Done, function(), &[], &[]);
    assert_eq!(defect(&unused), Some(TableOutOfStep));
    assert_eq!(defect(&Bytecode { sites: unused.sites, ..code(&[call, call]) }), Some(TableOutOfStep));
}

#[test]
fn parameters_and_constants_are_never_written() {
    for (instr, role) in [
        (Instr::Copy { d: INT_PARAM, a: INT }, Role::Parameter),
        (Instr::Force { d: INT_PARAM, a: INT, to: START }, Role::Parameter),
        (Instr::NextComponent { v: VALUE, x: VALUE_PARAM, cursor: INT, to: START }, Role::Parameter),
        (Instr::CountUp { d: INT_CONSTANT, a: INT, to: START }, Role::Constant),
        (Instr::PushInt { v: VALUE_CONSTANT, a: INT }, Role::Constant),
    ] {
        assert_eq!(defect(&code(&[instr])), Some(Writes(role)), "{instr:?}");
    }
}

#[test]
fn parameters_are_the_first_registers() {
    assert_eq!(defect(&Bytecode { int_params: 2, ..code(&[]) }), Some(ParametersNotFirst));
    assert_eq!(defect(&Bytecode { value_params: 0, ..code(&[]) }), Some(ParametersNotFirst));
    let params = vec![Place::Int(INT), Place::Value(VALUE_PARAM)];
    assert_eq!(defect(&Bytecode { params, ..code(&[]) }), Some(ParametersNotFirst));
    assert_eq!(defect(&Bytecode { constant_ints: vec![INT_PARAM], ..code(&[]) }), Some(RolesClash));
}

#[test]
fn options_go_where_the_code_says() {
    for (instr, needed) in [
        (Instr::KeyValue { x: VALUE, is_last: true }, Emission::Batched),
        (Instr::KeyNatural { a: INT }, Emission::Batched),
        (Instr::KeyEnd, Emission::Batched),
        (Instr::MoveInt { a: INT }, Emission::Direct),
        (Instr::MovePair { a: INT, b: INT }, Emission::Direct),
        (Instr::SplitInt { a: INT, b: INT }, Emission::Direct),
        (Instr::EndOption, Emission::Direct),
    ] {
        for emission in [Emission::None, Emission::Direct, Emission::Batched] {
            let expected = if emission == needed { None } else { Some(WrongEmission) };
            assert_eq!(defect(&Bytecode { emission, ..code(&[instr]) }), expected, "{instr:?} in {emission:?}");
        }
    }
    let star = with_site(Instr::Site { site: FIRST_SITE }, Action::Emit(Emit::Star), &[INT], &[]);
    assert_eq!(defect(&star), Some(WrongEmission));
}

#[cfg(jit)]
#[test]
fn the_words_of_an_unboxed_value_are_its_own() {
    use crate::exec::vm::words::{WordLayout, Words};

    let two_from = |first| Some(Words { layout: WordLayout::Bits, first });
    let of_words = |words, instrs: &[Instr]| defect(&Bytecode { words, ..code(instrs) });
    let valid = vec![None, None, two_from(INT)];
    assert_eq!(of_words(valid.clone(), &[]), None);
    assert_eq!(of_words(vec![None], &[]), Some(WrongTableLength));
    assert_eq!(of_words(vec![None, None, two_from(LAST_INT)], &[]), Some(NoSuchRegister));
    assert_eq!(of_words(vec![None, None, two_from(INT_CONSTANT)], &[]), Some(RolesClash));
    assert_eq!(of_words(vec![two_from(INT), None, two_from(INT)], &[]), Some(RolesClash));
    assert_eq!(of_words(valid.clone(), &[Instr::BoxInt { v: VALUE, a: LAST_INT }]), Some(ReadsUnboxedWord));
    assert_eq!(of_words(valid, &[Instr::Len { d: LAST_INT, x: VALUE }]), Some(Writes(Role::UnboxedWord)));
}

#[cfg(jit)]
#[test]
fn a_lane_map_refers_only_to_what_exists() {
    use crate::exec::vm::index::LaneMapId;
    use crate::exec::vm::lanes::{Lane, LaneMap};
    use crate::lang::builtin::Arith;

    let lanes = Instr::Lanes { v: VALUE, map: LaneMapId::new(0), to: Target::new(1) };
    let of_map = |instrs: &[Instr], list, node, result| {
        let lane_maps = vec![LaneMap { list, nodes: vec![Lane::Index, Lane::Item, node], result }];
        defect(&Bytecode { lane_maps, ..code(instrs) })
    };
    let sum = Lane::Arith(Arith::Add, 0, 1);
    assert_eq!(of_map(&[lanes], VALUE_PARAM, sum, 2), None);
    assert_eq!(defect(&code(&[lanes])), Some(NoSuchLaneMap));
    assert_eq!(of_map(&[], VALUE_PARAM, sum, 2), Some(TableOutOfStep));
    assert_eq!(of_map(&[lanes, lanes], VALUE_PARAM, sum, 2), Some(TableOutOfStep));
    assert_eq!(of_map(&[lanes], MISSING_VALUE, sum, 2), Some(NoSuchRegister));
    assert_eq!(of_map(&[lanes], VALUE_PARAM, Lane::Scalar(MISSING_INT), 2), Some(NoSuchRegister));
    assert_eq!(of_map(&[lanes], VALUE_PARAM, sum, 3), Some(LaneOperandNotEarlier));
    for circular in [Lane::Arith(Arith::Add, 0, 2), Lane::If { condition: 0, then: 1, otherwise: 2 }] {
        assert_eq!(of_map(&[lanes], VALUE_PARAM, circular, 2), Some(LaneOperandNotEarlier));
    }
}

#[test]
fn caches_lie_one_after_another() {
    let first = Cache { start: 0, keys: 1, values: 1, layout: WordLayout::Bits };
    let with_second = |second: Cache| defect(&Bytecode { caches: vec![first, second], ..code(&[]) });
    assert_eq!(with_second(Cache { start: first.end(), ..first }), None);
    assert_eq!(with_second(Cache { start: first.end() - 1, ..first }), Some(MalformedCache));
    assert_eq!(with_second(Cache { start: first.end(), values: 3, ..first }), Some(MalformedCache));
}
