//! Cooling, heating, the reduced canonical form and the atomic weight.

use hashbrown::HashMap;

use super::calculator::Calculator;
use super::canonical::OptionList;
use super::dyadic::Dyadic;
use super::form::{Follower, Form};
use super::side::Side;
use super::store::{FormId, Kind};
use super::thermograph::Thermograph;
use super::triple::Triple;
use crate::base::Result;

impl Calculator<'_> {
    /// `form` with `bonus` in favour of a `side`: added for Left, and taken away for Right.
    fn favouring(&mut self, side: Side, form: FormId, bonus: FormId) -> Result<FormId> {
        if side == Side::Left { self.add(form, bonus) } else { self.subtract(form, bonus) }
    }

    /// The result for `form`, where `step` finds that of each follower from those of its options.
    fn bottom_up(
        &mut self,
        form: &Form,
        mut step: impl FnMut(&mut Self, usize, [OptionList; 2]) -> Result<FormId>,
    ) -> Result<FormId> {
        let mut results: Vec<FormId> = Vec::new();
        for (index, follower) in form.followers().iter().enumerate() {
            let options = Side::BOTH.map(|side| follower.listed(side).iter().map(|&option| results[option]).collect());
            results.push(step(self, index, options)?);
        }
        Ok(results[form.size() - 1])
    }

    /// Favours each player by `bonus` in that player's own `options`.
    fn favour_movers(&mut self, options: &mut [OptionList; 2], bonus: FormId) -> Result<()> {
        for side in Side::BOTH {
            for option in &mut options[side as usize] {
                *option = self.favouring(side, *option, bonus)?;
            }
        }
        Ok(())
    }

    /// `form` with a tax of `t ≥ 0` on every move. A follower that is colder than `t` freezes to its mean.
    pub fn cool(&mut self, form: &Form, t: &Dyadic) -> Result<FormId> {
        let thermographs = Thermograph::of_followers(form, self.budget)?;
        let tax = self.number(-t)?;
        self.bottom_up(form, |this, index, mut options| match &form.followers()[index] {
            _ if thermographs[index].temperature < *t => this.number(thermographs[index].mean.clone()),
            Follower::Triple(triple) => this.triple(triple),
            Follower::General(_) => {
                this.favour_movers(&mut options, tax)?;
                this.form([&options[0], &options[1]])
            }
        })
    }

    /// `form` with a reward of `t` for every move in a follower that is no number.
    pub fn heat(&mut self, form: FormId, t: FormId) -> Result<FormId> {
        self.heat_with(form, t, &mut HashMap::new())
    }

    fn heat_with(&mut self, form: FormId, t: FormId, known: &mut HashMap<FormId, FormId>) -> Result<FormId> {
        if self.node(form).kind == Kind::Number {
            return Ok(form);
        }
        if let Some(&heated) = known.get(&form) {
            return Ok(heated);
        }
        let mut options = self.map_options(form, |this, _, option| this.heat_with(option, t, known))?;
        self.favour_movers(&mut options, t)?;
        let heated = self.form([&options[0], &options[1]])?;
        known.insert(form, heated);
        Ok(heated)
    }

    /// Whether the `side` likes `first` at least as much as `second`, give or take an infinitesimal.
    fn is_nearly_as_good(&mut self, side: Side, first: FormId, second: FormId) -> Result<bool> {
        let (lesser, greater) = if side == Side::Left { (second, first) } else { (first, second) };
        let difference = self.subtract(greater, lesser)?;
        Ok(*self.node(difference).stop(Side::Right) >= Dyadic::ZERO)
    }

    /// The simplest game that differs from `form` by an infinitesimal (Grossman and Siegel, *Reductions of partizan
    /// games*, 2009).
    pub fn reduced(&mut self, form: &Form) -> Result<FormId> {
        let ids = self.import_followers(form)?;
        self.bottom_up(form, |this, index, [lefts, rights]| {
            let [left_stop, right_stop] = &this.node(ids[index]).stops;
            if left_stop == right_stop {
                return this.number(left_stop.clone());
            }
            let lefts = this.reduced_options(Side::Left, ids[index], lefts)?;
            let rights = this.reduced_options(Side::Right, ids[index], rights)?;
            this.form([&lefts, &rights])
        })
    }

    /// The `waiting` options of a `side` in a hot `game`, which are reduced themselves, without those that are nearly
    /// reversible or nearly dominated.
    fn reduced_options(&mut self, side: Side, game: FormId, mut waiting: OptionList) -> Result<OptionList> {
        let mut kept = OptionList::new();
        'options: while let Some(option) = waiting.pop() {
            for &reply in self.options(option, side.opponent())? {
                if self.is_nearly_as_good(side.opponent(), reply, game)? {
                    waiting.extend_from_slice(self.options(reply, side)?);
                    continue 'options;
                }
            }
            for &other in &kept {
                if self.is_nearly_as_good(side, other, option)? {
                    continue 'options;
                }
            }
            for index in (0..kept.len()).rev() {
                if self.is_nearly_as_good(side, option, kept[index])? {
                    kept.swap_remove(index);
                }
            }
            kept.push(option);
        }
        Ok(kept)
    }

    /// The atomic weight of a `form` that is all small, by the calculus of *Winning Ways*, chapter 7.
    pub fn atomic_weight(&mut self, form: &Form) -> Result<FormId> {
        let ids = self.import_followers(form)?;
        let stars = ids.iter().filter_map(|&id| self.node(id).infinitesimal());
        // The followers of an up have its nimber, and that plus a star.
        let remote_star = stars.map(|(_, star)| star | 1).max().unwrap_or(1).saturating_add(1);
        let remote_star = self.triple(&Triple::infinitesimal(0, remote_star))?;
        let minus_two = self.number((-2).into())?;
        self.bottom_up(form, |this, index, mut options| {
            if let Some((ups, _)) = this.node(ids[index]).infinitesimal() {
                return this.number(ups.into());
            }
            this.favour_movers(&mut options, minus_two)?;
            let guess = this.form([&options[0], &options[1]])?;
            if this.node(guess).kind != Kind::Number || !this.node(guess).stop(Side::Left).is_integer() {
                return Ok(guess);
            }
            for side in Side::BOTH {
                if this.is_as_good(side, ids[index], remote_star)? {
                    return this.best_integer_short_of(side, &options[side.opponent() as usize]);
                }
            }
            Ok(FormId::ZERO)
        })
    }

    /// The integer that a `side` likes best, among those that it does not like as much as any of the `bounds`.
    fn best_integer_short_of(&mut self, side: Side, bounds: &[FormId]) -> Result<FormId> {
        let sign = if side == Side::Left { 1 } else { -1 };
        let stop = self.store.best_stop(side.opponent(), bounds).unwrap_or(&Dyadic::ZERO);
        let candidate = stop.times(sign).floor().times(sign);
        let id = self.number(candidate.clone())?;
        for &bound in bounds {
            if self.is_as_good(side, id, bound)? {
                return self.number(&candidate - &sign.into());
            }
        }
        Ok(id)
    }
}
