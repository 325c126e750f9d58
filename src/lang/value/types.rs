//! The static types of the language, and their unification.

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
    /// With the type of its entries: a tuple of the key and the value.
    Map(Arc<Type>),
    Graph,
    Position,
    /// `value`: the canonical form of a partizan game.
    Form,
    State(Arc<StateType>),
    /// The item type of `[]` or `{}`, until the surroundings say what it is.
    Hole,
}

/// A `state` declaration. A value of this type is the index of one of its members.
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

/// The built-in `state Outcome`. Its members are in the order of [`crate::theory::Outcome`].
pub(crate) static OUTCOME: LazyLock<Arc<StateType>> = LazyLock::new(|| {
    Arc::new(StateType { name: "Outcome".into(), members: ["Win", "Lose", "Draw"].map(String::from).into() })
});

/// The built-in `state Winner`. Its members are in the order of [`crate::theory::partizan::OutcomeClass`].
pub(crate) static WINNER: LazyLock<Arc<StateType>> = LazyLock::new(|| {
    Arc::new(StateType {
        name: "Winner".into(),
        members: ["Left", "Right", "First", "Second"].map(String::from).into(),
    })
});

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub fn set(item: Type) -> Type {
        Type::Set(Arc::new(item))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new(Type::pair(key, value)))
    }

    /// The types of the keys and of the values, if this is a map.
    pub fn key_and_value(&self) -> Option<(&Type, &Type)> {
        let Type::Map(entry) = self else { return None };
        Some((&entry.children()[0], &entry.children()[1]))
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

    /// The types that a `show` clause may give. A graph may come with the colours of its vertices, or of its edges.
    pub fn drawable() -> [Type; 6] {
        let coloured = |key| Type::pair(Type::Graph, Type::map(key, Type::Str));
        [
            Type::Str,
            Type::board(),
            Type::map(Type::cell(), Type::Str),
            Type::Graph,
            coloured(Type::Int),
            coloured(Type::cell()),
        ]
    }

    /// The type of the items, if a loop can walk a value of this type. A map is first made the list of its entries.
    pub fn item(&self) -> Option<Type> {
        use Type::*;
        match self {
            List(item) | Set(item) => Some(Type::clone(item)),
            Str => Some(Str),
            Int | Nat | Form | Bool | State(_) | Hole | Tuple(_) | Map(_) | Graph | Position => None,
        }
    }

    /// Whether a value of this type is one machine word, held as a `Value::Int`.
    pub fn is_scalar(&self) -> bool {
        use Type::*;
        match self {
            Int | Nat | Bool | State(_) | Hole => true,
            Str | Tuple(_) | List(_) | Set(_) | Map(_) | Graph | Position | Form => false,
        }
    }

    /// Whether it is a scalar, or a tuple of nothing else.
    pub fn is_of_scalars(&self) -> bool {
        self.is_scalar() || matches!(self, Type::Tuple(fields) if fields.iter().all(Type::is_of_scalars))
    }

    /// Whether it is a tuple of two scalars, such as a cell. A value of this type is held as a `Value::Pair`.
    pub fn is_scalar_pair(&self) -> bool {
        matches!(self, Type::Tuple(fields) if fields.len() == 2 && fields.iter().all(Type::is_scalar))
    }

    /// Whether it is a set of scalars or of pairs of them, so that its small values are bits.
    pub fn is_mask(&self) -> bool {
        matches!(self, Type::Set(item) if item.is_scalar() || item.is_scalar_pair())
    }

    /// The types that stand directly inside this one.
    pub fn children(&self) -> &[Type] {
        use Type::*;
        match self {
            Tuple(fields) => fields,
            List(item) | Set(item) | Map(item) => std::slice::from_ref(item),
            Int | Nat | Form | Bool | State(_) | Hole | Str | Graph | Position => &[],
        }
    }

    /// Whether `leaf` is this type or stands anywhere inside it.
    pub fn holds(&self, leaf: &Type) -> bool {
        self == leaf || self.children().iter().any(|child| child.holds(leaf))
    }

    /// The number of nodes in the tree of this type.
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
            Type::Map(entry) => Type::Map(Arc::new(entry.settled())),
            Type::Int | Type::Form | Type::Bool | Type::State(_) | Type::Str | Type::Graph | Type::Position => {
                self.clone()
            }
        }
    }

    /// The one type that both can be, filling the holes of each from the other.
    pub fn unify(&self, other: &Type) -> Option<Type> {
        if self == other || matches!(other, Type::Hole) {
            return Some(self.clone());
        }
        match self {
            Type::Hole => Some(other.clone()),
            Type::List(item) => {
                let Type::List(other_item) = other else { return None };
                item.unify(other_item).map(Type::list)
            }
            Type::Set(item) => {
                let Type::Set(other_item) = other else { return None };
                item.unify(other_item).map(Type::set)
            }
            Type::Map(entry) => {
                let Type::Map(other_entry) = other else { return None };
                entry.unify(other_entry).map(Arc::new).map(Type::Map)
            }
            Type::Tuple(fields) => {
                let Type::Tuple(other_fields) = other else { return None };
                if fields.len() != other_fields.len() {
                    return None;
                }
                fields.iter().zip(other_fields.iter()).map(|(a, b)| a.unify(b)).collect::<Option<_>>().map(Type::Tuple)
            }
            Type::Int
            | Type::Nat
            | Type::Form
            | Type::Bool
            | Type::State(_)
            | Type::Str
            | Type::Graph
            | Type::Position => None,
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
            Type::Map(entry) => write!(f, "{{{}: {}}}", entry.children()[0], entry.children()[1]),
            Type::Graph => f.write_str("graph"),
            Type::Position => f.write_str("position"),
            Type::Form => f.write_str("value"),
            Type::State(state) => f.write_str(&state.name),
        }
    }
}
