//! The genus of a game: its Grundy value, and its misère values beside 0, 1, 2, … Nim heaps of two (*Winning Ways*,
//! chapter 13).

use std::fmt;

use hashbrown::HashMap;

use super::forms::{FormId, Forms};
use super::tame::TameValue;
use crate::base::{Budget, Result};
use crate::theory::{Nimber, mex};

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Genus {
    normal: Nimber,
    /// As few as can be, given that the last two then alternate for ever.
    terms: Vec<Nimber>,
}

impl Genus {
    fn term(&self, index: usize) -> Nimber {
        let last_two = self.terms.len() - 2;
        self.terms[index.checked_sub(last_two).map_or(index, |past| last_two + past % 2)]
    }

    fn of_options(options: &[&Genus]) -> Genus {
        let of_options = |index: usize| options.iter().map(move |option| option.term(index));
        let mut terms = vec![if options.is_empty() { 1 } else { mex(of_options(0)) }];
        // Once the options alternate, a term follows from the one before it and from the parity of its index.
        let settled = options.iter().map(|option| option.terms.len()).max().unwrap_or(0) + 2;
        let alternates = |terms: &[Nimber]| matches!(terms, [.., earlier, _, last] if earlier == last);
        while terms.len() < settled || !alternates(&terms) {
            // A move in a heap of two leaves none of it, or a heap of one, which flips the last bit.
            let last = terms[terms.len() - 1];
            terms.push(mex(of_options(terms.len()).chain([last, last ^ 1])));
        }
        while alternates(&terms) {
            terms.pop();
        }
        Genus { normal: mex(options.iter().map(|option| option.normal)), terms }
    }

    /// The genus of `root`, and whether it and each of its followers has that of a Nim position.
    pub fn of_form(forms: &Forms, root: FormId, budget: &Budget) -> Result<(Genus, bool)> {
        let mut genera: HashMap<FormId, Genus> = HashMap::new();
        let mut is_tame = true;
        for form in forms.followers(root, budget)? {
            let options: Vec<&Genus> = forms.options(form).iter().map(|option| &genera[option]).collect();
            let genus = Genus::of_options(&options);
            budget.tick((4 + options.len()) * genus.terms.len())?;
            let is_fickle = genus.normal < 2 && genus.normal != genus.terms[0];
            is_tame &= genus == TameValue { normal: genus.normal, is_fickle }.into();
            genera.insert(form, genus);
        }
        Ok((genera[&root].clone(), is_tame))
    }
}

impl From<TameValue> for Genus {
    fn from(value: TameValue) -> Genus {
        let TameValue { normal, is_fickle } = value;
        let terms = if is_fickle { vec![normal ^ 1, normal ^ 2, normal] } else { vec![normal, normal ^ 2] };
        Genus { normal, terms }
    }
}

/// `4^146`, or `8^(8,10)` once a term passes 9.
impl fmt::Display for Genus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let terms: Vec<String> = self.terms.iter().map(Nimber::to_string).collect();
        if self.terms.iter().all(|&term| term <= 9) {
            write!(out, "{}^{}", self.normal, terms.concat())
        } else {
            write!(out, "{}^({})", self.normal, terms.join(","))
        }
    }
}
