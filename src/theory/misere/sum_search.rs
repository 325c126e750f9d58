//! The search for the winner of a misère sum, where there is no formula.
//!
//! Each part is first replaced by *atoms*: the first component with its canonical form, or such a one and a star. Two
//! stars cancel. So many sums that look different are one.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::components::{Components, Index};
use super::forms::{FormId, Forms};
use super::kept_sums::KeptSums;
use crate::base::{Budget, Metered, Result};

/// What the form of a component may cost, and that again for each of its options. One that is dearer is an atom.
const TICKS_PER_FORM: u64 = 50_000;
const TICKS_PER_OPTION_OF_A_FORM: u64 = 200;

/// Different atoms with the greatest first, each with how many there are of it.
pub(super) type AtomSum = SmallVec<[(Index, u32); 4]>;

type Atoms = SmallVec<[Index; 2]>;

/// A sum whose options are being searched.
struct Open {
    sum: AtomSum,
    /// Those that may still be lost, with the next to try last.
    options: Vec<AtomSum>,
}

#[derive(Default)]
pub(super) struct SumSearch {
    forms: Forms,
    /// By component, as far as they have been replaced.
    form_of: Vec<Option<FormId>>,
    atoms_of: Vec<Atoms>,
    atoms_by_form: HashMap<FormId, Atoms>,
    star: Option<Index>,
    /// By atom: its different options, once they have been needed.
    options: HashMap<Index, Vec<Atoms>>,
    is_lost: HashMap<AtomSum, bool>,
    pub kept: Option<KeptSums>,
}

impl SumSearch {
    pub fn len(&self) -> usize {
        self.is_lost.len()
    }

    pub fn bytes_held(&self) -> usize {
        self.forms.bytes_held() + self.is_lost.allocation_size()
    }

    /// Finds the atoms of all the `components`.
    fn cover(&mut self, components: &Components, mut budget: &Budget) -> Result<()> {
        for component in self.atoms_of.len() as Index..components.len() as Index {
            let ticks = TICKS_PER_FORM + TICKS_PER_OPTION_OF_A_FORM * components.breadth(component) as u64;
            let forms = budget.turn(ticks, |budget| {
                let form = self.forms.of_component((components, component), &self.form_of, budget)?;
                form.map(|form| Ok([form, self.forms.add(form, FormId::STAR, budget)?])).transpose()
            })?;
            let atoms = match forms.flatten() {
                Some([FormId::ZERO, _]) => smallvec![],
                Some([form, _]) if let Some(atoms) = self.atoms_by_form.get(&form) => atoms.clone(),
                Some([form, with_star]) => {
                    // The first form after 0 is the star, as it has no other option.
                    let star = *self.star.get_or_insert(component);
                    self.atoms_by_form.insert(form, smallvec![component]);
                    self.atoms_by_form.entry(with_star).or_insert(smallvec![component, star]);
                    smallvec![component]
                }
                None => smallvec![component],
            };
            self.form_of.push(forms.flatten().map(|[form, _]| form));
            self.atoms_of.push(atoms);
        }
        Ok(())
    }

    #[inline(always)]
    fn add(star: Option<Index>, sum: &mut AtomSum, atom: Index, count: u32) {
        let place = sum.iter().take_while(|&&(own, _)| own > atom).count();
        if sum.get(place).is_none_or(|&(own, _)| own != atom) {
            sum.insert(place, (atom, 0));
        }
        sum[place].1 += count;
        if star == Some(atom) {
            sum[place].1 %= 2;
        }
        if sum[place].1 == 0 {
            sum.remove(place);
        }
    }

    /// Whether the player to move loses the sum of so many copies of each of the `parts`. `by_formula` tells that of
    /// the sums that need no search.
    pub fn is_lost(
        &mut self,
        parts: &[(Index, u32)],
        components: &Components,
        by_formula: impl Fn(&AtomSum) -> Option<bool>,
        budget: &Budget,
    ) -> Result<bool> {
        self.cover(components, budget)?;
        if let Some(kept) = &mut self.kept {
            kept.cover(components, |component| self.atoms_of[component as usize][..] == [component], budget)?;
            // To grow by steps would take longer than to read them. Where there is no room, `enter` finds that.
            if kept.unread() > 0
                && budget.apart().reserve(kept.unread().saturating_mul(2 * size_of::<(AtomSum, bool)>())).is_ok()
            {
                self.is_lost.reserve(kept.unread());
            }
            kept.restore(budget, |sum, is_lost, budget| enter(&mut self.is_lost, sum.into(), is_lost, budget))?;
        }
        let mut root = AtomSum::new();
        for &(part, count) in parts {
            self.atoms_of[part as usize].iter().for_each(|&atom| SumSearch::add(self.star, &mut root, atom, count));
        }
        // The root is the one option of a position that is not recorded.
        let mut path = vec![Open { sum: AtomSum::new(), options: vec![root] }];
        loop {
            let depth = path.len();
            let open = &mut path[depth - 1];
            let is_lost = match open.options.pop() {
                None => true,
                Some(option) => match by_formula(&option).or_else(|| self.is_lost.get(&option).copied()) {
                    Some(true) => false,
                    Some(false) => continue,
                    None => {
                        open.options.push(option.clone());
                        path.push(self.open(option, components, &by_formula, budget)?);
                        continue;
                    }
                },
            };
            match path.pop().filter(|_| depth > 1) {
                Some(Open { sum, .. }) => self.record(sum, is_lost, budget)?,
                None => return Ok(!is_lost),
            }
        }
    }

    fn record(&mut self, sum: AtomSum, is_lost: bool, budget: &Budget) -> Result<()> {
        if let Some(kept) = &self.kept {
            kept.note(&sum, is_lost, budget);
        }
        enter(&mut self.is_lost, sum, is_lost, budget)
    }

    /// Lists the options of a `sum` that is not empty. If one is known to be lost, that is the only one.
    fn open(
        &mut self,
        sum: AtomSum,
        components: &Components,
        by_formula: &impl Fn(&AtomSum) -> Option<bool>,
        budget: &Budget,
    ) -> Result<Open> {
        let mut options = Vec::new();
        for (place, &(atom, _)) in sum.iter().enumerate() {
            let mut rest = AtomSum::from_slice(&sum);
            rest[place].1 -= 1;
            rest.retain(|&mut (_, count)| count > 0);
            let own = self.options.entry(atom).or_insert_with(|| options_of(atom, components, &self.atoms_of));
            budget.tick(own.len() * (2 + sum.len() / 4))?;
            for atoms in own {
                let mut option = AtomSum::from_slice(&rest);
                atoms.iter().for_each(|&atom| SumSearch::add(self.star, &mut option, atom, 1));
                match by_formula(&option).or_else(|| self.is_lost.get(&option).copied()) {
                    Some(true) => return Ok(Open { sum, options: vec![option] }),
                    Some(false) => {}
                    None => options.push(option),
                }
            }
        }
        // The least sums have the least play in them.
        options.sort_unstable_by(|first, second| second.cmp(first));
        Ok(Open { sum, options })
    }
}

fn enter(finished: &mut HashMap<AtomSum, bool>, sum: AtomSum, is_lost: bool, budget: &Budget) -> Result<()> {
    if finished.len() == finished.capacity() {
        budget.reserve(2 * finished.allocation_size())?;
    }
    budget.count_positions(1);
    finished.insert(sum, is_lost);
    Ok(())
}

fn options_of(atom: Index, components: &Components, atoms_of: &[Atoms]) -> Vec<Atoms> {
    let mut options = Vec::new();
    components.each_option(atom, |option| {
        let mut atoms: Atoms = option.iter().flat_map(|&part| &atoms_of[part as usize]).copied().collect();
        atoms.sort_unstable();
        options.push(atoms);
    });
    options.sort_unstable();
    options.dedup();
    options
}
