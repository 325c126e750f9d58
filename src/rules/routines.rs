//! The routines that a definition is compiled to, and the cache of their code.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use crate::base::DefId;
use crate::exec::{self, Code, Frame, Mode, Tracing};
use crate::lang::ir::generator::Endings;
use crate::lang::ir::{Game, Labels, Stage};
use crate::syntax::ast::HintKind;
use crate::theory::partizan::Side;

const MOST_SPARE_FRAMES: usize = 32;

/// How an option generator hands over its options. Any sink can take either, and the choice is one of speed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Delivery {
    /// Through the sink's dense view where that has them, and otherwise one at a time.
    Dense,
    Batches,
    /// In batches, and with the endings tested at the target of each move. This is for a search that cuts off.
    Decisive,
}

impl Delivery {
    pub(super) const COUNT: usize = Delivery::Decisive as usize + 1;

    pub(super) fn endings(self) -> Endings {
        if self == Delivery::Decisive { Endings::AtEachTarget } else { Endings::AtTheSource }
    }

    pub(super) fn mode(self) -> Mode {
        match self {
            Delivery::Dense => Mode::Flow,
            Delivery::Batches | Delivery::Decisive => Mode::Keys,
        }
    }
}

/// One of a game's routines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Fault,
    /// As `Fault`, but only whether there is none.
    Legality,
    Ending,
    /// The labelled moves of one player, or with `None` of either.
    Moves(Labels, Option<Side>),
    /// The labelled moves within some windows of their loops: see [`Game::windowed_move_generator`].
    WindowedMoves,
    Hint(HintKind),
    Picture,
}

impl Purpose {
    pub(super) fn compile(self, game: &Game) -> Arc<Code> {
        match self {
            Purpose::Legality => exec::compile(&game.legality_test(), Mode::Value, Tracing::Off),
            // The others are traced, so that an error can name the bindings around it.
            Purpose::Fault => exec::compile(&game.fault(), Mode::Value, Tracing::On),
            Purpose::Ending => exec::compile(&game.ending(), Mode::Value, Tracing::On),
            Purpose::Moves(labels, mover) => {
                exec::compile(&game.move_generator(labels, mover), Mode::Flow, Tracing::On)
            }
            Purpose::WindowedMoves => exec::compile(&game.windowed_move_generator(), Mode::Flow, Tracing::On),
            Purpose::Hint(kind) => exec::compile(&game.hint(kind), Mode::Value, Tracing::On),
            Purpose::Picture => exec::compile(&game.picture(), Mode::Value, Tracing::On),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RoutineId {
    Game(DefId, Purpose),
    /// The option generator as written, which serves all the instances of a joint game.
    Options {
        joint: DefId,
        members: usize,
        /// Where its targets start among the hints.
        stage: Stage,
    },
    Function(DefId),
    /// A function with its constants folded and its small callees inlined.
    SimplifiedFunction(DefId),
}

/// The code that all the evaluators of one program share.
#[derive(Default)]
struct SharedCode {
    compiled: Mutex<HashMap<RoutineId, Arc<Code>>>,
    /// How many pieces of code have run as machine code.
    as_machine_code: AtomicUsize,
}

struct Pool {
    code: Arc<Code>,
    #[allow(clippy::vec_box, reason = "frames are handed out boxed, and must not be moved each time")]
    spare: Vec<Box<Frame>>,
}

/// One evaluator's frames, over the shared code.
#[derive(Default)]
pub(super) struct Routines {
    shared: Arc<SharedCode>,
    pools: HashMap<RoutineId, Pool>,
}

impl Routines {
    /// The routines of another evaluator, with the same code and no frames yet.
    pub fn sharing(&self) -> Routines {
        Routines { shared: self.shared.clone(), pools: HashMap::new() }
    }

    fn compiled(&self) -> MutexGuard<'_, HashMap<RoutineId, Arc<Code>>> {
        self.shared.compiled.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A frame for the routine `id`, unless no evaluator has compiled that yet.
    #[inline]
    pub fn frame(&mut self, id: RoutineId) -> Option<Box<Frame>> {
        if let Some(Pool { code, spare }) = self.pools.get_mut(&id) {
            return Some(spare.pop().unwrap_or_else(|| Frame::new(code)));
        }
        let code = self.compiled().get(&id)?.clone();
        Some(self.add(id, code))
    }

    /// Keeps the `code` of the routine `id`, and gives a frame for it.
    pub fn add(&mut self, id: RoutineId, code: Arc<Code>) -> Box<Frame> {
        let code = self.compiled().entry(id).or_insert(code).clone();
        let frame = Frame::new(&code);
        self.pools.insert(id, Pool { code, spare: vec![] });
        frame
    }

    /// Keeps a frame that has ended its run, for the next.
    pub fn recycle(&mut self, id: RoutineId, frame: Box<Frame>) {
        if let Some(pool) = self.pools.get_mut(&id)
            && pool.spare.len() < MOST_SPARE_FRAMES
        {
            pool.spare.push(frame);
        }
    }

    #[cfg(jit)]
    pub fn note_machine_code(&self) {
        self.shared.as_machine_code.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count_machine_code(&self) -> usize {
        self.shared.as_machine_code.load(Ordering::Relaxed)
    }
}
