//! The steps of a [`Walker`]: it enters a position, looks at its options, searches those that wait, and concludes.

use std::sync::atomic::Ordering::Relaxed;

use super::bounds::{Bounds, Question, Tally};
use super::horizon::Horizon;
use super::look::{Look, Sight, Waiting, WonMarks};
use super::order::{self, MoveOrder, Trail};
use super::store::{Entry, LAST_RANK, Store};
use super::walker::{HIGH_STACK, OpenPosition, Scene, Step, Walker};
use crate::base::{Budget, Result};
use crate::graph::{Component, Key, Successors, Worth};
use crate::theory::Convention;

/// How many options of one position may wait at first: if they are hashed, in a grid, and once the stack is high. In a
/// grid a known option costs a small part of an unknown one, so it is cheaper to look again than to look far.
const HASHED_ROOM: usize = 1 << 12;
const DENSE_ROOM: usize = 8;
const TIGHT_ROOM: usize = 2;
/// A position is marked as busy if its search is likely to expand this many.
const WORTH_SHARING: usize = 24;
/// Replies are counted if the search of one option is likely to expand this many times as many as the counting does.
const EXPANSIONS_PER_COUNTED: usize = 6;
/// What is known by other means is looked up for a position whose search is likely to expand this many.
const WORTH_LOOKING_UP: usize = 8;
/// Every so many expansions, a thread checks whether another has answered one of its first open questions.
const EXPANSIONS_PER_CHECK: u32 = 128;
const CHECKED_DEPTH: usize = 128;
/// The cache is told that a search of a position has begun if that is likely to expand this many.
const WORTH_RETRACING: usize = 500;
const TICKS_PER_EXPANSION: usize = 6;

impl Walker {
    /// Searches on until there is something to report.
    #[inline(always)]
    pub fn walk<G: Successors, S: Store>(&mut self, rules: &mut G, store: &mut S, scene: Scene) -> Result<Step> {
        Walk { walker: self, rules, store, scene }.run()
    }
}

/// A walker at work, with all that it works on.
struct Walk<'a, G, S> {
    walker: &'a mut Walker,
    rules: &'a mut G,
    store: &'a mut S,
    scene: Scene<'a>,
}

impl<G: Successors, S: Store> Walk<'_, G, S> {
    fn run(&mut self) -> Result<Step> {
        loop {
            if self.store.is_full() {
                return Ok(Step::StoreIsFull);
            }
            let step = match self.walker.path.last() {
                None => self.ask_root()?,
                Some(open) if open.tally.is_cut_off() => self.conclude()?,
                Some(open) if self.walker.waiting.stack.len() > open.first as usize => self.try_next_option()?,
                Some(open) if open.room_for_rerun > 0 && !open.tally.has_open_option() => self.look_again()?,
                Some(_) => self.conclude()?,
            };
            if let Some(step) = step {
                return Ok(step);
            }
        }
    }

    #[inline(always)]
    fn ask_root(&mut self) -> Result<Option<Step>> {
        let root = self.walker.root;
        let bounds = self.store.get(root).bounds;
        if let Some(outcome) = bounds.outcome() {
            return Ok(Some(Step::Found(outcome)));
        }
        if std::mem::take(&mut self.walker.has_failed) && !self.walker.horizon.as_mut().is_some_and(Horizon::move_out) {
            self.walker.has_failed = true;
            return Ok(Some(Step::Undecided));
        }
        self.enter(root, if Question::IsWon.is_answered_by(bounds) { Question::IsLost } else { Question::IsWon })
    }

    /// Searches the next waiting option of the last position on the path.
    #[inline(always)]
    fn try_next_option(&mut self) -> Result<Option<Step>> {
        let Walker { path, waiting, horizon, deepest, .. } = &mut *self.walker;
        let depth = path.len();
        let open = &mut path[depth - 1];
        let options = &mut waiting.stack[open.first as usize..];
        if let Some(busy) = self.scene.busy.filter(|_| open.has_begun && open.is_marked) {
            let is_free = |key: Key| {
                let (mark, bits) = busy.mark_of(key);
                mark.load(Relaxed) != bits
            };
            if let Some(free) = options.iter().rposition(|option| is_free(option.key)) {
                options[free..].rotate_left(1);
            }
        }
        let option = options[options.len() - 1];
        if option.key.high == 0 {
            return Ok(Some(Step::Needs(waiting.compounds[option.key.low as usize].clone())));
        }

        // Before the first option is searched, the look has just shown that it is not known.
        let question = open.tally.question.for_options();
        let entry = if open.has_begun { self.store.get(option.key) } else { Entry::default() };
        let is_tried = || horizon.as_ref().is_some_and(|horizon| horizon.has_tried(option.key, question, depth));
        if question.is_answered_by(entry.bounds) || is_tried() {
            open.tally.add(entry.bounds);
            waiting.stack.pop();
            self.walker.clock = self.walker.clock.max(entry.rank);
            return Ok(None);
        }
        open.has_begun = true;

        // Brent's test: a path that goes round a cycle for ever comes back to its place at a power of two.
        if horizon.is_none() && path[(1 << depth.ilog2()) - 1].key == option.key {
            return Ok(Some(Step::Cycle));
        }
        if depth >= *deepest {
            return Ok(Some(Step::Deep));
        }
        waiting.stack.pop();
        let entered = self.enter(option.key, question);
        if entered.is_err() {
            self.put_back(option.key, depth);
        }
        entered
    }

    /// Undoes the entering of the option `key` at this `depth`, which an error has stopped.
    #[cold]
    fn put_back(&mut self, key: Key, depth: usize) {
        let Walker { path, waiting, horizon, .. } = &mut *self.walker;
        match horizon {
            // Its rules may be what has used up the turn, and would then use up every other.
            Some(horizon) => {
                horizon.has_left_out = true;
                path[depth - 1].tally.add(Bounds::UNKNOWN);
            }
            None => waiting.stack.push(Waiting { key, priority: 0 }),
        }
    }

    /// Asks a `question` about `key`, which is answered at once or else joins the path. An error changes nothing.
    #[inline(always)]
    fn enter(&mut self, key: Key, question: Question) -> Result<Option<Step>> {
        let depth = self.walker.path.len();
        let entered_at = self.walker.expansions;
        if let Some(outcome) = self
            .scene
            .known
            .filter(|_| self.walker.order.may_expect(depth, WORTH_LOOKING_UP))
            .and_then(|known| known(key))
        {
            self.record(key, Bounds::of(outcome))?;
            self.hand_back(key, question, Bounds::of(outcome), entered_at);
            return Ok(None);
        }
        let waiting = &self.walker.waiting;
        let mut open = OpenPosition {
            key,
            tally: Tally::new(question),
            has_begun: false,
            is_marked: false,
            first: waiting.stack.len() as u32,
            first_compound: waiting.compounds.len() as u32,
            room_for_rerun: 0,
            entered_at,
        };
        let room = match &mut self.walker.horizon {
            Some(horizon) => {
                horizon.note_try(key, question, depth, self.rules.budget())?;
                horizon.room
            }
            None if waiting.stack.len() + depth > HIGH_STACK => TIGHT_ROOM,
            None if self.store.grid().is_some() => DENSE_ROOM,
            None => HASHED_ROOM,
        };
        if let Some(step) = self.fill(&mut open, depth, room)? {
            return Ok(Some(step));
        }
        if let Some(busy) = self.scene.busy.filter(|_| self.walker.order.expects(depth, WORTH_SHARING)) {
            let (mark, bits) = busy.mark_of(key);
            mark.store(bits, Relaxed);
            open.is_marked = true;
        }
        if let Some(journal) = self.scene.journal
            && self.walker.horizon.is_none()
            && self.walker.order.expects(depth, WORTH_RETRACING)
        {
            journal.note(key, Trail::WORD, self.rules.budget());
        }
        self.walker.path.push(open);
        if self.scene.busy.is_some()
            && entered_at / EXPANSIONS_PER_CHECK != self.walker.expansions / EXPANSIONS_PER_CHECK
        {
            self.drop_overtaken();
        }
        Ok(None)
    }

    /// Looks at more of the options of the last position on the path, all of whose waiting ones have been searched.
    #[inline(never)]
    fn look_again(&mut self) -> Result<Option<Step>> {
        let depth = self.walker.path.len() - 1;
        let mut open = self.walker.path[depth];
        self.walker.waiting.compounds.truncate(open.first_compound as usize);
        let room = open.room_for_rerun as usize;
        let step = self.fill(&mut open, depth, room)?;
        self.walker.path[depth] = open;
        Ok(step)
    }

    /// Looks at the options of the `open` position at this `depth`, and leaves up to `room` of them waiting in order.
    /// After an error none is.
    #[inline(always)]
    fn fill(&mut self, open: &mut OpenPosition, depth: usize, room: usize) -> Result<Option<Step>> {
        let first = open.first as usize;
        let sight = self.look(open.key, open.tally, room)?;
        if sight.has_sum && !self.scene.accepts_sums && !sight.tally.is_cut_off() {
            self.walker.waiting.stack.truncate(first);
            return Ok(Some(Step::Sum));
        }
        open.tally = sight.tally;
        let count = self.walker.waiting.stack.len() - first;
        let is_partial = sight.is_partial || count > room;
        if let Some(horizon) = &mut self.walker.horizon {
            horizon.expanded += 1;
            let is_beyond = depth >= horizon.depth && count > 0;
            if is_partial || is_beyond {
                horizon.has_left_out = true;
                open.tally.add(Bounds::UNKNOWN);
            }
            if is_beyond {
                self.walker.waiting.stack.truncate(first);
                return Ok(None);
            }
        }
        open.room_for_rerun = if is_partial { u32::try_from(room.saturating_mul(4)).unwrap_or(u32::MAX) } else { 0 };
        if count > 1 && !open.tally.is_cut_off() {
            if let Err(error) = self.put_in_order(open, depth) {
                self.walker.waiting.stack.truncate(first);
                return Err(error);
            }
            self.walker.waiting.stack.drain(first..first + count.saturating_sub(room));
        }
        Ok(None)
    }

    /// Runs the rules of `key`, and adds its known options to the `tally`. After an error no option is left waiting.
    #[inline(always)]
    fn look(&mut self, key: Key, tally: Tally, room: usize) -> Result<Sight> {
        let Walker { waiting, won_marks, clock, expansions, horizon, .. } = &mut *self.walker;
        let Scene { instance, convention, offers_view, .. } = self.scene;
        let first = waiting.stack.len();
        let position = Component { key, instance };
        let marks = if offers_view { Some(won_marks.get_or_insert_with(WonMarks::new)) } else { None };
        let mut look = Look::new((position, convention), tally, room, self.store, waiting, marks);
        let looked = self.rules.options(position, Worth::Trusted, &mut look);
        let has_known = look.has_known();
        let mut sight = look.sight;
        *clock = look.rank.max(*clock);
        *expansions = expansions.wrapping_add(1);
        let count = waiting.stack.len() - first;
        if let Err(error) = looked.and_then(|()| self.rules.budget().tick(TICKS_PER_EXPANSION + count)) {
            waiting.stack.truncate(first);
            if error.is_stop() || horizon.is_none() {
                return Err(error);
            }
            // The proof may not need this position.
            sight.tally.add(Bounds::UNKNOWN);
        } else if convention == Convention::Misere && !has_known && count == 0 {
            // The player who cannot move claims the win.
            sight.tally.add(Bounds::LOST);
        }
        Ok(sight)
    }

    /// Sorts the waiting options of the `open` position at this `depth`. On the way one may turn out to decide it.
    #[inline(always)]
    fn put_in_order(&mut self, open: &mut OpenPosition, depth: usize) -> Result<()> {
        let first = open.first as usize;
        let Walker { waiting, order, horizon, .. } = &mut *self.walker;
        let options = &mut waiting.stack[first..];
        if let Some((_, packing)) = self.store.grid() {
            MoveOrder::by_distance(packing, open.key, options);
        } else {
            order.by_history(open.key, depth, options);
            let is_near_horizon = horizon.as_ref().is_some_and(|horizon| depth + 2 >= horizon.depth);

            if order.expects(depth + 1, EXPANSIONS_PER_COUNTED * options.len()) && !is_near_horizon {
                self.count_replies(open)?;
            }
        }
        self.scene.trail.put_first(open.key, &mut self.walker.waiting.stack[first..]);
        order::sort(&mut self.walker.waiting.stack[first..]);
        Ok(())
    }

    /// Looks at each waiting option of the `open` position, to rank it by how many replies it leaves open.
    #[inline(never)]
    fn count_replies(&mut self, open: &mut OpenPosition) -> Result<()> {
        let end = self.walker.waiting.stack.len();
        let compounds = self.walker.waiting.compounds.len();
        for index in open.first as usize..end {
            let key = self.walker.waiting.stack[index].key;
            if key.high == 0 {
                continue;
            }
            let sight = self.look(key, Tally::new(open.tally.question.for_options()), HASHED_ROOM)?;
            let waiting = &mut self.walker.waiting;
            let replies = waiting.stack.len() - end;
            waiting.stack.truncate(end);
            waiting.compounds.truncate(compounds);
            // An option that is known to be of no use is passed over later for the price of a look-up.
            let is_answered = sight.tally.is_cut_off() || replies == 0 && !sight.has_sum;
            let option = &mut waiting.stack[index];
            option.priority = if is_answered { 0 } else { MoveOrder::with_replies(option.priority, replies) };
            if is_answered && !self.store.is_full() {
                let bounds = sight.tally.conclusion();
                self.record(key, bounds)?;
                open.has_begun = true;
                if bounds.implies(Bounds::NOT_WON) && sight.tally.question.is_answered_by(bounds) {
                    open.tally.add(bounds);
                }
                if open.tally.is_cut_off() {
                    break;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, key: Key, bounds: Bounds) -> Result<()> {
        if bounds == Bounds::UNKNOWN {
            return Ok(());
        }
        let budget: &Budget = self.rules.budget();
        let clock = &mut self.walker.clock;
        *clock = (*clock + u32::from(bounds == Bounds::LOST)).min(LAST_RANK);
        budget.count_positions(1);
        let entry = Entry { bounds, rank: *clock };
        if let Some(journal) = self.scene.journal {
            journal.note(key, entry.kept_word(), budget);
        }
        self.store.record(key, entry, budget)
    }

    /// Finishes the last position on the path.
    #[inline(always)]
    fn conclude(&mut self) -> Result<Option<Step>> {
        let depth = self.walker.path.len() - 1;
        let OpenPosition { key, mut tally, entered_at, room_for_rerun, .. } = self.walker.path[depth];
        if room_for_rerun > 0 {
            tally.add(Bounds::UNKNOWN);
        }
        let bounds = tally.conclusion();
        self.record(key, bounds)?;
        self.unwind_to(depth);
        self.hand_back(key, tally.question, bounds, entered_at);
        Ok(None)
    }

    /// Counts the `bounds` that a `question` about `key` has found, for the position whose option that is.
    #[inline(always)]
    fn hand_back(&mut self, key: Key, question: Question, bounds: Bounds, entered_at: u32) {
        let Walker { path, order, expansions, has_failed, .. } = &mut *self.walker;
        let depth = path.len();
        let Some(parent) = path.last_mut() else {
            *has_failed = !question.is_answered_by(bounds);
            return;
        };
        parent.tally.add(bounds);
        if self.store.grid().is_none() {
            order.note_move(parent.key, key, depth - 1, parent.tally.is_cut_off());
            order.note_size(depth, expansions.wrapping_sub(entered_at));
        }
    }

    /// Shortens the path to this `depth`.
    #[inline(always)]
    fn unwind_to(&mut self, depth: usize) {
        let Walker { path, waiting, .. } = &mut *self.walker;
        waiting.stack.truncate(path[depth].first as usize);
        waiting.compounds.truncate(path[depth].first_compound as usize);
        if let Some(busy) = self.scene.busy {
            for open in path[depth..].iter().filter(|open| open.is_marked) {
                busy.mark_of(open.key).0.store(0, Relaxed);
            }
        }
        path.truncate(depth);
    }

    /// Leaves the outermost open question that another thread has answered, if there is one.
    #[inline(never)]
    fn drop_overtaken(&mut self) {
        for depth in 0..self.walker.path.len().min(CHECKED_DEPTH) {
            let OpenPosition { key, tally, entered_at, .. } = self.walker.path[depth];
            let entry = self.store.get(key);
            if tally.question.is_answered_by(entry.bounds) {
                self.walker.clock = self.walker.clock.max(entry.rank);
                self.unwind_to(depth);
                return self.hand_back(key, tally.question, entry.bounds, entered_at);
            }
        }
    }
}
