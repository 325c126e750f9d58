//! Brings a game whose options are canonical to its own canonical form.
//!
//! 1. Dominated options are dropped.
//! 2. If a number fits between the options, the game is the simplest that does.
//! 3. Reversible options are bypassed, and what is then dominated is dropped.
//! 4. What is left is a triple, or else a general form.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::calculator::Calculator;
use super::dyadic::Dyadic;
use super::side::Side;
use super::store::{FormId, Kind};
use super::triple::{Triple, checked_ups};
use crate::base::Result;
use crate::theory::mex;

const TICKS_PER_FORM: usize = 24;
/// The sizes up to which the caches grow as they fill.
const AMPLE_COMPARISONS: usize = 1 << 18;
const AMPLE_SUMS: usize = 1 << 16;

pub(super) type OptionList = SmallVec<[FormId; 16]>;

/// A game that is no number, and has no id yet.
struct Pending<'a> {
    options: [&'a [FormId]; 2],
    stops: [&'a Dyadic; 2],
    /// The answers of [`Calculator::is_as_good_as_pending`] that have needed a search.
    known: HashMap<(Side, FormId), bool>,
}

impl Calculator<'_> {
    /// The canonical form of the game with these `options` for Left and for Right.
    pub fn form(&mut self, options: [&[FormId]; 2]) -> Result<FormId> {
        self.budget.tick(TICKS_PER_FORM + options[0].len() + options[1].len())?;
        self.memo.comparisons.trust(AMPLE_COMPARISONS);
        self.memo.sums.trust(AMPLE_SUMS);
        if let Some(nimber) = self.as_mex(options) {
            return self.triple(&nimber);
        }
        let best = [self.undominated(Side::Left, options[0])?, self.undominated(Side::Right, options[1])?];
        let best = [&best[0][..], &best[1][..]];
        let stops = Side::BOTH.map(|side| self.store.best_stop(side, best[side as usize]));
        let stops = match (self.fitting_number(best, stops)?, stops) {
            (Some(number), _) => return self.number(number),
            (None, [Some(left), Some(right)]) => [left, right],
            (None, _) => unreachable!("an integer fits if a player has no option"),
        };
        let mut game = Pending { options: best, stops, known: HashMap::new() };
        let mut lefts = self.without_reversible(Side::Left, &mut game)?;
        let mut rights = self.without_reversible(Side::Right, &mut game)?;
        match self.as_triple([&lefts, &rights])? {
            Some(triple) => self.triple(&triple),
            None => self.store.general([&mut lefts, &mut rights], self.budget),
        }
    }

    /// The value, if every option is one number plus a nimber and both players' nimbers have the same mex.
    fn as_mex(&self, options: [&[FormId]; 2]) -> Option<Triple> {
        let number = self.node(*options[0].first()?).stop(Side::Left);
        let star = |&id: &FormId| match self.node(id).infinitesimal() {
            Some((0, star)) if self.node(id).stop(Side::Left) == number => Some(star),
            _ => None,
        };
        if options[1].is_empty() || !options.iter().all(|ids| ids.iter().all(|id| star(id).is_some())) {
            return None;
        }
        let [left, right] = options.map(|ids| mex(ids.iter().filter_map(star)));
        (left == right).then(|| Triple { number: number.clone(), ups: 0, star: left })
    }

    /// Those of the `options` of a `side` that no other is as good as, each once.
    fn undominated(&mut self, side: Side, options: &[FormId]) -> Result<OptionList> {
        let mut kept = OptionList::new();
        'options: for &option in options {
            if kept.contains(&option) {
                continue;
            }
            self.budget.tick(2 * kept.len())?;
            for &other in &kept {
                if self.is_as_good(side, other, option)? {
                    continue 'options;
                }
            }
            for index in (0..kept.len()).rev() {
                if self.is_as_good(side, option, kept[index])? {
                    kept.swap_remove(index);
                }
            }
            kept.push(option);
        }
        Ok(kept)
    }

    /// The simplest number that no option of Left is at least, and no option of Right at most, if there is one. Such
    /// numbers lie between the best `stops` that the two can reach.
    fn fitting_number(&mut self, options: [&[FormId]; 2], stops: [Option<&Dyadic>; 2]) -> Result<Option<Dyadic>> {
        let mut simplest = match stops {
            [Some(low), Some(high)] if low > high => return Ok(None),
            [Some(low), Some(high)] if low == high => None,
            [low, high] => Some(Dyadic::simplest_between(low, high)),
        };
        'ends: for end in stops.into_iter().flatten() {
            if simplest.as_ref().is_some_and(|simplest| !end.is_simpler_than(simplest)) {
                continue;
            }
            let id = self.number(end.clone())?;
            for side in Side::BOTH {
                for &option in options[side as usize] {
                    if self.is_as_good(side, option, id)? {
                        continue 'ends;
                    }
                }
            }
            simplest = Some(end.clone());
        }
        Ok(simplest)
    }

    /// The options of a `side`, with each reversible one replaced by that side's options in what it reverses through.
    fn without_reversible(&mut self, side: Side, game: &mut Pending) -> Result<OptionList> {
        let mut waiting = OptionList::from_slice(game.options[side as usize]);
        let mut kept = OptionList::new();
        let mut bypassed = OptionList::new();
        'options: while let Some(option) = waiting.pop() {
            self.budget.tick(1 + bypassed.len() / 4)?;
            for &reply in self.options(option, side.opponent())? {
                if self.is_as_good_as_pending(side.opponent(), reply, game)? {
                    if !bypassed.contains(&reply) {
                        bypassed.push(reply);
                        waiting.extend_from_slice(self.options(reply, side)?);
                    }
                    continue 'options;
                }
            }
            kept.push(option);
        }
        if bypassed.is_empty() { Ok(kept) } else { self.undominated(side, &kept) }
    }

    /// Whether the `side` likes `form` at least as much as the pending `game`.
    fn is_as_good_as_pending(&mut self, side: Side, form: FormId, game: &mut Pending) -> Result<bool> {
        let node = self.node(form);
        let is_worse = |own: &Dyadic, other: &Dyadic| if side == Side::Left { own < other } else { own > other };
        if is_worse(&node.stops[0], game.stops[0]) || is_worse(&node.stops[1], game.stops[1]) {
            return Ok(false);
        }
        if is_worse(game.stops[side as usize], node.stop(side.opponent())) {
            return Ok(true);
        }
        self.budget.tick(game.options[side as usize].len())?;
        for &option in game.options[side as usize] {
            if self.is_as_good(side, option, form)? {
                return Ok(false);
            }
        }
        // No one need move in a number beside a game that is none.
        if node.kind == Kind::Number {
            return Ok(true);
        }
        if let Some(&known) = game.known.get(&(side, form)) {
            return Ok(known);
        }
        let mut holds = true;
        for &reply in self.options(form, side.opponent())? {
            if self.deeper(|this| this.is_as_good_as_pending(side.opponent(), reply, game))? {
                holds = false;
                break;
            }
        }
        game.known.insert((side, form), holds);
        Ok(holds)
    }

    /// The triple whose canonical `options` these are, if there is one. They are not those of a number.
    fn as_triple(&self, options: [&[FormId]; 2]) -> Result<Option<Triple>> {
        for (side, up) in [(Side::Left, 1), (Side::Right, -1)] {
            let &[other] = options[side.opponent() as usize] else { continue };
            let Some(other) = self.node(other).triple() else { continue };
            let is = |id: FormId, star| self.node(id).triple() == Some(other.with(0, star));
            match *options[side as usize] {
                [own] if other.ups * up >= 0 && !other.is_number() && is(own, 0) => {
                    return Ok(Some(other.with(checked_ups(other.ups.checked_add(up))?, other.star ^ 1)));
                }
                [first, second]
                    if other.is_number() && (is(first, 0) && is(second, 1) || is(first, 1) && is(second, 0)) =>
                {
                    return Ok(Some(other.with(up, 1)));
                }
                _ => {}
            }
        }
        Ok(self.as_mex(options))
    }
}
