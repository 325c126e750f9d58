//! Runs the rules of a family for a method that keeps its own table, on this thread or another.

use std::sync::{Arc, Mutex, PoisonError};

use super::Engine;
use crate::base::{Budget, DefId, InstanceId, Result};
use crate::exec::vm::{Call, Code, Entered, Exit, Frame, Host};
use crate::lang::builtin::Ask;
use crate::lang::ir::Emit;
use crate::lang::value::{Position, Value};
use crate::solve::{Expander, Interner, Key, Layout, Piece, Store};

/// How a family's states become keys. Every thread uses the one interner, which its table has lent.
pub(super) struct Keys {
    pub layout: Layout,
    pub interner: Mutex<Interner>,
}

impl Keys {
    fn interner(&self) -> std::sync::MutexGuard<'_, Interner> {
        self.interner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct KeyedRules<'a> {
    engine: &'a mut Engine,
    keys: &'a Keys,
    frame: Box<Frame>,
    scratch: Vec<u8>,
}

impl<'a> KeyedRules<'a> {
    /// The `code` must tell of its options by keys alone.
    pub fn new(engine: &'a mut Engine, keys: &'a Keys, code: &Arc<Code>) -> KeyedRules<'a> {
        KeyedRules { engine, keys, frame: Frame::new(code), scratch: vec![] }
    }
}

impl Expander for KeyedRules<'_> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.engine.budget
    }

    #[inline(always)]
    fn expand(&mut self, key: Key, size: usize, take: &mut dyn FnMut(&[Piece]) -> bool) -> Result<()> {
        let KeyedRules { engine, keys, frame, scratch } = self;
        if !keys.layout.direct_state(key, frame.restart()) {
            let games = |id| engine.program.signature(id).clone();
            keys.layout.state(key, frame.restart(), &keys.interner(), &games)?;
        }
        frame.run_rules(size, &mut Relay { engine, keys, scratch, take })
    }

    #[inline]
    fn size(&self, key: Key) -> usize {
        self.keys.layout.size(key)
    }
}

/// The host of one run: the engine, but for where the options go.
struct Relay<'a> {
    engine: &'a mut Engine,
    keys: &'a Keys,
    scratch: &'a mut Vec<u8>,
    take: &'a mut dyn FnMut(&[Piece]) -> bool,
}

impl Host for Relay<'_> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.engine.budget
    }

    fn store_and_budget(&mut self) -> (&mut Store, &Budget) {
        self.engine.store_and_budget()
    }

    #[inline(always)]
    fn hot(&self) -> u32 {
        self.engine.hot()
    }

    #[inline(always)]
    fn accelerate(&mut self, frame: &mut Frame) -> Option<Result<Exit>> {
        super::routines::accelerate(self, frame)
    }

    fn enter(&mut self, function: DefId, args: &[&Value]) -> Result<Entered> {
        self.engine.enter(function, args)
    }

    fn leave(&mut self, call: Call, result: &Value) -> Result<()> {
        self.engine.leave(call, result)
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        self.engine.ask(ask, position)
    }

    fn ask_ints(&mut self, _: Ask, _: DefId, _: &[i64]) -> Result<i64> {
        unreachable!("the checker lets no rule ask a question")
    }

    fn emit(&mut self, _: Emit, _: InstanceId, _: &Position) -> Result<()> {
        unreachable!("these rules tell of their options by keys alone")
    }

    fn key(&mut self, _: InstanceId, ints: &[i64], values: &[&Value]) -> Result<Option<Key>> {
        let (layout, budget) = (&self.keys.layout, &self.engine.budget);
        let intern = |bytes: &[u8]| self.keys.interner().intern(bytes, budget);
        layout.is_legal(ints).then(|| layout.key(ints, values, self.scratch, intern, budget)).transpose()
    }

    #[inline(always)]
    fn take(&mut self, _: InstanceId, pieces: &[Piece]) -> bool {
        (self.take)(pieces)
    }
}

impl Engine {
    /// Does `work` with the keys of the family `id`.
    pub(super) fn with_keys<T>(&mut self, id: InstanceId, work: impl FnOnce(&mut Engine, &Keys) -> T) -> T {
        let table = &mut self.store.tables[id.index()];
        let keys = Keys { layout: table.layout.clone(), interner: Mutex::new(std::mem::take(&mut table.interner)) };
        let result = work(self, &keys);
        self.store.tables[id.index()].interner = std::mem::take(&mut keys.interner());
        result
    }
}
