//! Compiles the reading and the writing of caches.

use super::builder::Compiler;
use crate::exec::vm::bytecode::Action;
use crate::exec::vm::cache::Cache;
use crate::exec::vm::place::Place;
use crate::exec::vm::words::WordLayout;
use crate::lang::ir::Expr;
use crate::lang::value::Type;

impl Compiler {
    /// Compiles [`Head::Recall`](crate::lang::ir::Head::Recall), whose result has the type `ty`. The first one with an
    /// `id` makes its cache.
    pub(super) fn recall(&mut self, id: usize, keys: &[Expr], ty: &Type) -> Place {
        let types = &ty.children()[1..];
        let Some(layout) = WordLayout::of(&types[0], self.code.board_frame) else {
            unreachable!("only values that have words are cached")
        };
        let caches = &mut self.code.caches;
        let cache = *self.caches.entry(id).or_insert_with(|| {
            let start = caches.last().map_or(0, Cache::end);
            caches.push(Cache { start, keys: keys.len(), values: types.len(), layout });
            caches.len() - 1
        });
        let keys = keys.iter().map(|key| self.int_operand(key)).collect();
        let found = self.int_register();
        let results: Vec<_> = types.iter().map(|ty| self.typed_register(ty)).collect();
        self.emit_site(Action::Recall { cache, found, results: results.clone() }, keys, vec![]);
        let values = results.into_iter().zip(types).map(|(register, ty)| self.unbox(register, ty));
        Place::Tuple([Place::Int(found)].into_iter().chain(values).collect())
    }

    /// Compiles [`Head::Remember`](crate::lang::ir::Head::Remember), and returns the place of its last value.
    pub(super) fn remember(&mut self, id: usize, args: &[Expr]) -> Place {
        let cache = self.caches[&id];
        let (keys, values) = args.split_at(self.code.caches[cache].keys);
        let keys = keys.iter().map(|key| self.int_operand(key)).collect();
        let mut places: Vec<Place> = values.iter().map(|value| self.value(value)).collect();
        let values = places.iter().map(|place| self.box_place(place)).collect();
        self.emit_site(Action::Remember { cache }, keys, values);
        places.pop().unwrap_or_else(|| unreachable!("a cache has a value"))
    }
}
