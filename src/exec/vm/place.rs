//! Where a value of the language lives among the registers.

use super::index::{IntReg, ValueReg};
use crate::lang::value::Value;

/// The registers of one value. Its type decides: a scalar is in the integer bank, a tuple is always taken apart, and
/// anything else is in the value bank.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Int(IntReg),
    Value(ValueReg),
    Tuple(Vec<Place>),
}

impl Place {
    /// The register of a place that was made for a scalar type.
    pub fn int_register(&self) -> IntReg {
        let Place::Int(register) = *self else { unreachable!("the type is a scalar") };
        register
    }

    /// The register of a place that was made for a collection type.
    pub fn value_register(&self) -> ValueReg {
        let Place::Value(register) = *self else { unreachable!("the type is a collection") };
        register
    }

    /// The two registers of a pair of scalars.
    pub fn as_pair(&self) -> Option<(IntReg, IntReg)> {
        let Place::Tuple(fields) = self else { return None };
        if let [Place::Int(a), Place::Int(b)] = fields[..] { Some((a, b)) } else { None }
    }

    /// Appends each register of the place to the list for its bank, in the order in which a state's key holds them.
    pub fn flatten(&self, ints: &mut Vec<IntReg>, values: &mut Vec<ValueReg>) {
        match self {
            Place::Int(register) => ints.push(*register),
            Place::Value(register) => values.push(*register),
            Place::Tuple(fields) => {
                for field in fields {
                    field.flatten(ints, values);
                }
            }
        }
    }

    pub fn read(&self, ints: &[i64], values: &[Value]) -> Value {
        match self {
            Place::Int(register) => Value::Int(ints[*register]),
            Place::Value(register) => values[*register].clone(),
            Place::Tuple(fields) => Value::tuple(fields.iter().map(|field| field.read(ints, values)).collect()),
        }
    }

    pub fn write(&self, value: &Value, ints: &mut [i64], values: &mut [Value]) {
        match self {
            Place::Int(register) => ints[*register] = value.int(),
            Place::Value(register) => values[*register] = value.clone(),
            Place::Tuple(fields) => {
                for (place, field) in fields.iter().zip(value.items()) {
                    place.write(&field, ints, values);
                }
            }
        }
    }
}
