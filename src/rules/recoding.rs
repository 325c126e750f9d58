//! How an instance may hold its states otherwise than its game writes them. Its codec and its generators then know only
//! what is held, and the game's general generator cannot run on its states.

use crate::lang::ir::subgraphs::WholeGraph;
use crate::lang::value::pack::{unzigzag, zigzag};
use crate::lang::value::{Type, Value};

pub(super) enum Recoding {
    None,
    /// Its one graph is a mask over this one.
    Subgraphs(WholeGraph),
    /// Its `int`s are in zigzag code.
    Zigzag,
}

/// `value` with each part of it that is `declared` to be an `int` changed.
fn with_ints(value: &Value, declared: &Type, change: fn(i64) -> i64) -> Value {
    if let Type::Tuple(fields) = declared {
        return Value::tuple(
            value.items().zip(fields.iter()).map(|(field, ty)| with_ints(&field, ty, change)).collect(),
        );
    }
    if *declared == Type::Int { Value::Int(change(value.int())) } else { value.clone() }
}

impl Recoding {
    /// What is held for a `value` of the state, unless it is a graph that has no mask.
    pub fn held(&self, value: &Value, declared: &Type) -> Option<Value> {
        match (self, value) {
            (Recoding::Subgraphs(whole), Value::Graph(graph)) => whole.mask_of(graph),
            (Recoding::Zigzag, _) => Some(with_ints(value, declared, zigzag)),
            _ => Some(value.clone()),
        }
    }

    /// The reverse of [`Recoding::held`].
    pub fn written(&self, held: Value, declared: &Type) -> Value {
        match (self, held) {
            (Recoding::Subgraphs(whole), Value::Bits(mask)) if *declared == Type::Graph => {
                whole.subgraph(mask.get()).into()
            }
            (Recoding::Zigzag, held) => with_ints(&held, declared, unzigzag),
            (_, held) => held,
        }
    }
}
