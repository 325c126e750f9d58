//! Static types.

use std::fmt;
use std::sync::{Arc, LazyLock};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Int,
    /// An `int` that is tested for being negative. Only the declared types of parameters hold it.
    Nat,
    Bool,
    Str,
    Tuple(Arc<[Type]>),
    List(Arc<Type>),
    Set(Arc<Type>),
    Graph,
    Position,
    State(Arc<StateType>),
    /// The items of `[]` or `{}`, until the surroundings say what they are.
    Hole,
}

#[derive(Debug)]
pub(crate) struct StateType {
    pub name: String,
    pub members: Vec<String>,
}

/// Two declarations are two types, even under one name.
impl PartialEq for StateType {
    fn eq(&self, other: &StateType) -> bool {
        std::ptr::eq(self, other)
    }
}

pub(crate) static OUTCOME: LazyLock<Arc<StateType>> = LazyLock::new(|| {
    Arc::new(StateType { name: "Outcome".into(), members: ["Win", "Lose", "Draw"].map(String::from).into() })
});

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn set(item: Type) -> Type {
        Type::Set(Arc::new(item))
    }

    pub fn pair(first: Type, second: Type) -> Type {
        Type::Tuple(Arc::new([first, second]))
    }

    pub fn cell() -> Type {
        Type::pair(Type::Int, Type::Int)
    }

    pub fn board() -> Type {
        Type::set(Type::cell())
    }

    /// The type of what walking a value of this type gives.
    pub fn item(&self) -> Option<Type> {
        match self {
            Type::List(item) | Type::Set(item) => Some(Type::clone(item)),
            Type::Str => Some(Type::Str),
            _ => None,
        }
    }

    /// Whether a value of this type is one machine word.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Int | Type::Nat | Type::Bool | Type::State(_) | Type::Hole)
    }

    pub fn children(&self) -> &[Type] {
        match self {
            Type::Tuple(fields) => fields,
            Type::List(item) | Type::Set(item) => std::slice::from_ref(item),
            _ => &[],
        }
    }

    /// Whether `leaf` is this type or stands anywhere inside it.
    pub fn holds(&self, leaf: &Type) -> bool {
        self == leaf || self.children().iter().any(|child| child.holds(leaf))
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Type::size).sum::<usize>()
    }

    /// The type as expressions see it: `nat` is `int`, and so is an item type that nothing decided.
    pub fn settled(&self) -> Type {
        match self {
            Type::Nat | Type::Hole => Type::Int,
            Type::Tuple(fields) => Type::Tuple(fields.iter().map(Type::settled).collect()),
            Type::List(item) => Type::list(item.settled()),
            Type::Set(item) => Type::set(item.settled()),
            other => other.clone(),
        }
    }

    /// The one type that both can be, filling the holes of each from the other.
    pub fn unify(&self, other: &Type) -> Option<Type> {
        match (self, other) {
            (Type::Hole, known) | (known, Type::Hole) => Some(known.clone()),
            (a, b) if a == b => Some(a.clone()),
            (Type::List(a), Type::List(b)) => a.unify(b).map(Type::list),
            (Type::Set(a), Type::Set(b)) => a.unify(b).map(Type::set),
            (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).map(|(a, b)| a.unify(b)).collect::<Option<_>>().map(Type::Tuple)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int | Type::Hole => f.write_str("int"),
            Type::Nat => f.write_str("nat"),
            Type::Bool => f.write_str("bool"),
            Type::Str => f.write_str("str"),
            Type::Tuple(fields) => write!(f, "({})", fields.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")),
            Type::List(item) => write!(f, "[{item}]"),
            Type::Set(item) if **item == Type::cell() => f.write_str("board"),
            Type::Set(item) => write!(f, "{{{item}}}"),
            Type::Graph => f.write_str("graph"),
            Type::Position => f.write_str("position"),
            Type::State(state) => f.write_str(&state.name),
        }
    }
}
