//! What may be cached: an expression that depends on nothing but a few scalars, such as the variables of loops.

use std::collections::{HashMap, HashSet};

use super::{Expr, Head, MOST_CACHE_KEYS, Var, VarId};
use crate::lang::value::Type;

/// An expression that has been copied into another is no larger than this.
const LARGEST_COPIED: usize = 400;
/// Each cache takes memory in each frame.
const MOST_CACHES: usize = 96;

/// An expression, and the scalars that are all that it reads.
#[derive(Clone)]
pub(super) struct Keyed {
    pub expr: Expr,
    pub keys: Vec<Expr>,
}

/// What is known of the variables around an expression, and the caches that have been given out.
#[derive(Default)]
pub(super) struct Surroundings {
    /// To read one of these as a key might compute it when nothing needs it.
    deferred: HashSet<VarId>,
    /// The variables that are no scalars, but depend on scalars alone.
    derived: HashMap<VarId, (Var, Expr)>,
    caches: usize,
}

/// Adds the scalars that `value` is made of to the `keys`.
fn add_scalars(value: Expr, keys: &mut Vec<Expr>) {
    let Type::Tuple(fields) = &value.ty else { return keys.push(value) };
    (0..fields.len()).for_each(|index| add_scalars(value.clone().field(index), keys));
}

impl Surroundings {
    /// Takes in the variable of a `binding`, if that is a `Let` or a `Defer`.
    pub fn note(&mut self, binding: &Expr) {
        match &binding.head {
            Head::Defer(var) => {
                self.deferred.insert(var.id);
            }
            Head::Let(var) if !var.ty.is_of_scalars() => {
                let keyed = self.keyed(&binding.args[0], &[]).filter(|keyed| keyed.expr.size() <= LARGEST_COPIED);
                self.derived.extend(keyed.map(|keyed| (var.id, (var.clone(), keyed.expr))));
            }
            _ => {}
        }
    }

    pub fn is_deferred(&self, read: &Expr) -> bool {
        matches!(read.head, Head::Local(id) if self.deferred.contains(&id))
    }

    /// A copy of `expr` that reads only a few scalars and the `ignored` variables, if there is one.
    pub fn keyed(&self, expr: &Expr, ignored: &[&Var]) -> Option<Keyed> {
        let id_of = |read: &Expr| if let Head::Local(id) = read.head { Some(id) } else { None };
        let reads = expr.free_reads();
        let is_scalars = |read: &Expr| read.ty.is_of_scalars() && !self.is_deferred(read);
        let derivation = |read: &Expr| self.derived.get(&id_of(read)?);
        if !reads.iter().all(|read| is_scalars(read) || derivation(read).is_some()) || expr.emits() {
            return None;
        }
        let bind = |inner, (var, value): &(Var, Expr)| Expr::bind(var.clone(), value.clone(), inner);
        let whole = reads.into_iter().filter_map(derivation).fold(expr.clone(), bind).copied();
        let mut keys = Vec::new();
        for read in whole.free_reads().into_iter().filter(|read| !ignored.iter().any(|var| read.is(var))) {
            add_scalars(read.clone(), &mut keys);
        }
        (keys.len() <= MOST_CACHE_KEYS).then_some(Keyed { expr: whole, keys })
    }

    /// A cache with these `keys`, unless there are too many already.
    pub fn new_cache(&mut self, keys: Vec<Expr>) -> Option<Cache> {
        self.caches += 1;
        (self.caches <= MOST_CACHES).then_some(Cache { id: self.caches, keys })
    }
}

pub(super) struct Cache {
    id: usize,
    keys: Vec<Expr>,
}

impl Cache {
    /// Reads so many `values` of the type of `like`, for a `body` that is given the tuple of [`Head::Recall`].
    pub fn recall(&self, values: usize, like: &Expr, body: impl FnOnce(Expr) -> Expr) -> Expr {
        let types = [Type::Bool].into_iter().chain(std::iter::repeat_n(like.ty.clone(), values));
        Expr::new(Head::Recall(self.id), self.keys.clone(), Type::Tuple(types.collect()), &like.span).share(body)
    }

    /// Keeps the `earlier` values and the `last`, and gives that.
    pub fn remember(&self, earlier: impl IntoIterator<Item = Expr>, last: Expr) -> Expr {
        let (ty, span) = (last.ty.clone(), last.span.clone());
        Expr::new(Head::Remember(self.id), self.keys.iter().cloned().chain(earlier).chain([last]).collect(), ty, &span)
    }
}
