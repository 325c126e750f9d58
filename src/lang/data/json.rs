//! Reads JSON as a value of a given type, in the form that `--format json` writes.
//!
//! The type steers the parser, so no tree of the whole document is built, and an error has the parser's own place.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};

use super::misfit;
use crate::base::{Budget, Diagnostic, Result, abridge};
use crate::lang::value::{Graph, Map, Type, Value};
use crate::theory::partizan::{self, Dyadic, Misreading};

const TICKS_PER_NODE: usize = 8;
/// The characters of a string that an error quotes.
const QUOTED_WIDTH: usize = 40;
/// The key under which `eval` writes a value.
const ENVELOPE: &str = "value";

/// The value of type `ty` in `text`, bare or as `eval` writes it. Errors call the text by `name`.
pub(super) fn read(name: &str, text: &str, ty: &Type, budget: &Budget) -> Result<Value> {
    let stop = Cell::new(None);
    let reader = JsonReader { ty, budget, stop: &stop, is_in_envelope: false };
    let first_key = text.trim_start().strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"'));
    let is_in_envelope = first_key.and_then(|key| key.split('"').next()) == Some(ENVELOPE);
    let parsed = match (JsonReader { is_in_envelope, ..reader }).document(text) {
        // A bare map may have that word as its first key.
        Err(_) if is_in_envelope && matches!(ty, Type::Map(_)) => reader.document(text),
        parsed => parsed,
    };
    parsed.map_err(|error| {
        stop.take().unwrap_or_else(|| {
            let message = error.to_string();
            let problem = message.strip_suffix(&format!(" at line {} column {}", error.line(), error.column()));
            misfit(name, error.line(), &format!("{}, at column {}", problem.unwrap_or(&message), error.column()))
                .help(format!("the file must hold one `{ty}`, as `--format json` writes that"))
        })
    })
}

/// Reads one value.
#[derive(Clone, Copy)]
struct JsonReader<'a> {
    ty: &'a Type,
    budget: &'a Budget,
    /// The limit that has ended the reading. The parser's own errors have no room for it.
    stop: &'a Cell<Option<Diagnostic>>,
    is_in_envelope: bool,
}

impl JsonReader<'_> {
    fn document(self, text: &str) -> serde_json::Result<Value> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }

    fn of<'b>(&'b self, ty: &'b Type) -> JsonReader<'b> {
        JsonReader { ty, is_in_envelope: false, ..*self }
    }

    fn unless_stopped<T, E: de::Error>(&self, result: Result<T>) -> Result<T, E> {
        result.map_err(|stop| {
            self.stop.set(Some(stop));
            E::custom("stopped")
        })
    }

    fn mismatch<T, E: de::Error>(&self, found: Unexpected) -> Result<T, E> {
        Err(E::invalid_type(found, self))
    }

    fn tuple<'de, A: SeqAccess<'de>>(self, types: &[Type], mut items: A) -> Result<Value, A::Error> {
        let mut fields = Vec::with_capacity(types.len());
        for ty in types {
            let field = items.next_element_seed(self.of(ty))?;
            fields.push(field.ok_or_else(|| de::Error::invalid_length(fields.len(), &self))?);
        }
        match items.next_element::<de::IgnoredAny>()? {
            Some(_) => Err(de::Error::custom(format!("this array has too many items for `{}`", self.ty))),
            None => Ok(Value::tuple(fields)),
        }
    }

    fn map<E: de::Error>(self, pairs: Vec<Value>) -> Result<Value, E> {
        self.unless_stopped(Map::of_pairs(&Value::list(pairs), self.budget)).map(Value::Map)
    }

    /// A map that is written as an object. Other programs write integer keys as strings there.
    fn object<'de, A: MapAccess<'de>>(
        self,
        key_type: &Type,
        value_type: &Type,
        mut members: A,
    ) -> Result<Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some(key) = members.next_key::<String>()? {
            let key = match key.parse() {
                Ok(number) if matches!(key_type, Type::Int | Type::Nat) => self.of(key_type).visit_i64(number)?,
                _ => self.of(key_type).visit_str(&key)?,
            };
            pairs.push(Value::tuple(vec![key, members.next_value_seed(self.of(value_type))?]));
        }
        self.map(pairs)
    }

    fn graph<'de, A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut vertices = Value::EMPTY_LIST;
        let mut edges = None;
        while let Some(key) = members.next_key::<String>()? {
            match key.as_str() {
                "vertices" => vertices = members.next_value_seed(self.of(&Type::list(Type::Int)))?,
                "edges" => edges = Some(members.next_value_seed(self.of(&Type::list(Type::cell())))?),
                other => return Err(de::Error::unknown_field(other, &["vertices", "edges"])),
            }
        }
        let edges = edges.ok_or_else(|| de::Error::missing_field("edges"))?;
        Ok(Graph::new(vertices.items().map(|vertex| vertex.int()), edges.items().map(|edge| edge.cell())).into())
    }
}

impl<'de> DeserializeSeed<'de> for JsonReader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.unless_stopped(self.budget.tick(TICKS_PER_NODE))?;
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for JsonReader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.ty)
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<Value, E> {
        if *self.ty == Type::Bool { Ok(Value::bool(truth)) } else { self.mismatch(Unexpected::Bool(truth)) }
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Value, E> {
        if *self.ty == Type::Form {
            return Ok(Value::Form(Dyadic::from(number).into()));
        }
        let fits = *self.ty == Type::Int || *self.ty == Type::Nat && number >= 0;
        if fits { Ok(Value::Int(number)) } else { self.mismatch(Unexpected::Signed(number)) }
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        self.visit_i64(
            number.try_into().map_err(|_| E::custom(format!("{number} does not fit a signed integer of 64 bits")))?,
        )
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        if let Type::State(state) = self.ty
            && let Some(index) = state.members.iter().position(|member| member == text)
        {
            return Ok(Value::Int(index as i64));
        }
        if *self.ty == Type::Form {
            return match partizan::read(text, self.budget) {
                Ok(form) => Ok(Value::Form(form)),
                Err(Misreading::Mistake { problem, .. }) => Err(E::custom(format!("this is no value: {problem}"))),
                Err(Misreading::Failure(stop)) => self.unless_stopped(Err(stop)),
            };
        }
        if *self.ty == Type::Str {
            Ok(Value::str(text))
        } else {
            self.mismatch(Unexpected::Str(&abridge(text, QUOTED_WIDTH)))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        if let Type::Tuple(types) = self.ty {
            return self.tuple(types, items);
        }
        let (Type::List(item) | Type::Set(item) | Type::Map(item)) = self.ty else {
            return self.mismatch(Unexpected::Other("array"));
        };
        let mut values = Vec::new();
        while let Some(value) = items.next_element_seed(self.of(item))? {
            values.push(value);
        }
        self.unless_stopped(self.budget.reserve_items(values.len() as u128, 0))?;
        if let Type::Map(_) = self.ty {
            self.map(values)
        } else if let Type::Set(_) = self.ty {
            self.unless_stopped(Value::set_within(values, self.budget))
        } else {
            Ok(Value::compact_list(values))
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        if self.is_in_envelope {
            members.next_key::<de::IgnoredAny>()?;
            return members.next_value_seed(self.of(self.ty));
        }
        if let Some((key_type, value_type)) = self.ty.key_and_value() {
            return self.object(key_type, value_type, members);
        }
        if *self.ty == Type::Graph { self.graph(members) } else { self.mismatch(Unexpected::Other("object")) }
    }
}
