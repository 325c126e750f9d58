//! A canonical form that stands by itself, with no store.
//!
//! It is the list of its different followers, down to the triples. Their order depends on nothing but the value: by
//! height, and then by their options. So equal values are equal lists, and each follower comes after its options.

use std::sync::Arc;

use hashbrown::HashMap;

use super::calculator::Calculator;
use super::canonical::OptionList;
use super::dyadic::Dyadic;
use super::side::Side;
use super::store::FormId;
use super::triple::{Triple, overflow};
use crate::base::{Budget, Result};
use crate::theory::Outcome;

const TICKS_PER_FOLLOWER: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Follower {
    Triple(Triple),
    /// The indexes of Left's options and of Right's, ascending.
    General([Box<[usize]>; 2]),
}

impl Follower {
    /// The indexes of the options that are in the list: none, for a triple.
    pub fn listed(&self, side: Side) -> &[usize] {
        if let Follower::General(options) = self { &options[side as usize] } else { &[] }
    }
}

/// Its derived order is total, and goes by the stops first. So on numbers it is the order of games.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Form(Arc<Followers>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Followers {
    stops: [Dyadic; 2],
    /// The form itself is the last.
    list: Vec<Follower>,
}

impl From<Triple> for Form {
    fn from(triple: Triple) -> Form {
        let stops = [triple.number.clone(), triple.number.clone()];
        Form(Arc::new(Followers { stops, list: vec![Follower::Triple(triple)] }))
    }
}

impl From<Dyadic> for Form {
    fn from(number: Dyadic) -> Form {
        Triple::from(number).into()
    }
}

impl Form {
    pub(super) fn followers(&self) -> &[Follower] {
        &self.0.list
    }

    /// How many different followers it holds.
    pub fn size(&self) -> usize {
        self.0.list.len()
    }

    pub fn as_triple(&self) -> Option<&Triple> {
        if let [Follower::Triple(triple)] = self.followers() { Some(triple) } else { None }
    }

    pub fn as_number(&self) -> Option<&Dyadic> {
        self.as_triple().filter(|triple| triple.is_number()).map(|triple| &triple.number)
    }

    /// The number that play comes to, if this `side` begins and both stop at the first.
    pub fn stop(&self, side: Side) -> &Dyadic {
        &self.0.stops[side as usize]
    }

    /// The outcome for Left moving first, and for Right.
    pub fn outcomes(&self, budget: &Budget) -> Result<[Outcome; 2]> {
        Calculator::afresh(budget, |calculator| {
            let id = calculator.import(self)?;
            Ok([
                calculator.outcome_against(Side::Left, id, FormId::ZERO)?,
                calculator.outcome_against(Side::Right, id, FormId::ZERO)?,
            ])
        })
    }

    /// Whether in every follower both players can move, or neither.
    pub fn is_all_small(&self) -> bool {
        self.followers().iter().all(|follower| !matches!(follower, Follower::Triple(own) if own.number != Dyadic::ZERO))
    }

    /// The length of its longest play.
    pub fn birthday(&self) -> Result<i64> {
        let mut days: Vec<Dyadic> = Vec::new();
        for follower in self.followers() {
            let latest = Side::BOTH.iter().flat_map(|&side| follower.listed(side)).map(|&option| &days[option]).max();
            days.push(match follower {
                Follower::Triple(triple) => triple.birthday(),
                Follower::General(_) => latest.unwrap_or(&Dyadic::ZERO) + &Dyadic::ONE,
            });
        }
        days.last().and_then(Dyadic::as_i64).ok_or_else(|| overflow("this birthday"))
    }

    /// The canonical options of one `side`, in the order in which they are written. They are made one at a time, since
    /// a nimber may have very many.
    pub fn options<'a>(&'a self, side: Side, budget: &Budget) -> Result<Box<dyn Iterator<Item = Form> + 'a>> {
        if let Some(triple) = self.as_triple() {
            return Ok(Box::new(triple.options(side).map(Form::from)));
        }
        let options: Result<Vec<Form>> = Calculator::afresh(budget, |calculator| {
            let ids = calculator.import_followers(self)?;
            self.followers()[self.size() - 1].listed(side).iter().map(|&index| calculator.export(ids[index])).collect()
        });
        Ok(Box::new(options?.into_iter()))
    }
}

impl Calculator<'_> {
    pub fn import(&mut self, form: &Form) -> Result<FormId> {
        Ok(self.import_followers(form)?[form.size() - 1])
    }

    /// The id of each follower of `form`.
    pub(super) fn import_followers(&mut self, form: &Form) -> Result<Vec<FormId>> {
        let mut ids: Vec<FormId> = Vec::with_capacity(form.size());
        for follower in form.followers() {
            self.budget.tick(4)?;
            let id = match follower {
                Follower::Triple(triple) => self.triple(triple)?,
                Follower::General(options) => {
                    let [mut lefts, mut rights] =
                        options.each_ref().map(|own| own.iter().map(|&index| ids[index]).collect::<OptionList>());
                    self.store.general([&mut lefts, &mut rights], self.budget)?
                }
            };
            ids.push(id);
        }
        Ok(ids)
    }

    pub fn export(&mut self, root: FormId) -> Result<Form> {
        if let Some(triple) = self.node(root).triple() {
            return Ok(triple.into());
        }
        let mut list = Vec::new();
        let mut indexes: HashMap<FormId, usize> = HashMap::new();
        for level in self.followers_by_height(root)? {
            let mut followers = Vec::new();
            for id in level {
                let of_side = |side| -> Result<Box<[usize]>> {
                    let mut own: Box<[usize]> = self.options(id, side)?.iter().map(|option| indexes[option]).collect();
                    own.sort_unstable();
                    Ok(own)
                };
                followers.push(match self.node(id).triple() {
                    Some(triple) => (Follower::Triple(triple), id),
                    None => (Follower::General([of_side(Side::Left)?, of_side(Side::Right)?]), id),
                });
            }
            followers.sort_unstable();
            for (follower, id) in followers {
                indexes.insert(id, list.len());
                list.push(follower);
            }
        }
        Ok(Form(Arc::new(Followers { stops: self.node(root).stops.clone(), list })))
    }

    /// The followers of `root`: first the triples, then the forms whose options are all triples, and so on.
    fn followers_by_height(&self, root: FormId) -> Result<Vec<Vec<FormId>>> {
        let listed = |id: FormId| -> Result<_> {
            let is_triple = self.node(id).infinitesimal().is_some();
            let of_side = |side| if is_triple { Ok(&[][..]) } else { self.options(id, side) };
            Ok(of_side(Side::Left)?.iter().chain(of_side(Side::Right)?))
        };
        let mut heights: HashMap<FormId, usize> = HashMap::from([(root, 0)]);
        let mut found = vec![root];
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            self.budget.tick(TICKS_PER_FOLLOWER)?;
            for &option in listed(id)? {
                if heights.insert(option, 0).is_none() {
                    found.push(option);
                }
            }
            next += 1;
        }
        // A general form is interned after its options, so it has the greater id.
        found.sort_unstable();
        let mut levels: Vec<Vec<FormId>> = Vec::new();
        for id in found {
            let height = listed(id)?.map(|option| heights[option] + 1).max().unwrap_or(0);
            heights.insert(id, height);
            levels.resize_with(levels.len().max(height + 1), Vec::new);
            levels[height].push(id);
        }
        Ok(levels)
    }
}
