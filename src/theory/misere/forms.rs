//! Misère canonical forms (Grundy and Smith, 1956). They are interned, so two games have one id just when no sum tells
//! them apart.

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::components::{Components, Index};
use crate::base::{Budget, Result, id_type};

/// A form with a longer text than this has its followers named.
const LONGEST_NESTED: usize = 200;

id_type! {
    /// A form in one [`Forms`]. It is greater than its options.
    FormId
}

impl FormId {
    pub const ZERO: FormId = FormId::new(0);
    pub const STAR: FormId = FormId::new(1);
}

pub(crate) struct Forms {
    /// By id: its options, ascending.
    options: IndexSet<Box<[FormId]>, hashbrown::DefaultHashBuilder>,
    /// By id: whether the player to move loses it in misère play.
    is_lost: Vec<bool>,
    sums: HashMap<[FormId; 2], FormId>,
}

impl Default for Forms {
    fn default() -> Forms {
        let options = [Box::default(), [FormId::ZERO].into()].into_iter().collect();
        Forms { options, is_lost: vec![false, true], sums: HashMap::new() }
    }
}

impl Forms {
    pub fn options(&self, form: FormId) -> &[FormId] {
        &self.options[form.index()]
    }

    /// The form of the game with these `options`.
    fn form(&mut self, mut options: Vec<FormId>, budget: &Budget) -> Result<FormId> {
        budget.tick(8 + 2 * options.len())?;
        options.sort_unstable();
        options.dedup();
        if let Some(index) = self.options.get_index_of(&options[..]) {
            return Ok(FormId::new(index));
        }
        let is_won = options.iter().any(|option| self.is_lost[option.index()]);
        // A game is a simpler one if it has all of that one's options, and each of its others reverses to that one.
        let simplifies_to = |&&simpler: &&FormId| {
            let own = self.options(simpler);
            let is_covered =
                |option| own.binary_search(option).or(self.options(*option).binary_search(&simpler)).is_ok();
            (is_won || simpler != FormId::ZERO)
                && options.binary_search(&simpler).is_err()
                && own.iter().all(|option| options.binary_search(option).is_ok())
                && options.iter().all(is_covered)
        };
        // The greatest option is then among the others.
        if let Some(&simpler) = options.last().and_then(|&last| self.options(last).iter().find(simplifies_to)) {
            return Ok(simpler);
        }
        self.is_lost.push(!is_won);
        Ok(FormId::new(self.options.insert_full(options.into()).0))
    }

    fn known_sum(&self, first: FormId, second: FormId) -> Option<FormId> {
        let terms = [first.min(second), first.max(second)];
        if terms[0] == FormId::ZERO { Some(terms[1]) } else { self.sums.get(&terms).copied() }
    }

    pub fn add(&mut self, first: FormId, second: FormId, budget: &Budget) -> Result<FormId> {
        let mut waiting = vec![[first, second]];
        let mut sum = FormId::ZERO;
        while let Some(&[first, second]) = waiting.last() {
            if let Some(known) = self.known_sum(first, second) {
                sum = known;
                waiting.pop();
                continue;
            }
            let in_first = self.options(first).iter().map(|&option| [option, second]);
            let (before, mut options) = (waiting.len(), Vec::new());
            for terms in in_first.chain(self.options(second).iter().map(|&option| [first, option])) {
                match self.known_sum(terms[0], terms[1]) {
                    Some(option) => options.push(option),
                    None => waiting.push(terms),
                }
            }
            budget.tick(options.len() + waiting.len() - before)?;
            if waiting.len() == before {
                let form = self.form(options, budget)?;
                self.sums.insert([first.min(second), first.max(second)], form);
            }
        }
        Ok(sum)
    }

    /// The form of a `component`, given those of the earlier ones. It is `None` if it needs one that is missing.
    pub(super) fn of_component(
        &mut self,
        (components, component): (&Components, Index),
        earlier: &[Option<FormId>],
        budget: &Budget,
    ) -> Result<Option<FormId>> {
        let mut sums: Vec<Vec<FormId>> = Vec::new();
        let is_missing = components.any_option(component, |option| {
            let parts: Option<Vec<FormId>> = option.iter().map(|&part| earlier[part as usize]).collect();
            parts.map(|parts| sums.push(parts)).is_none()
        });
        if is_missing {
            return Ok(None);
        }
        let sum =
            |parts: Vec<FormId>| parts.into_iter().try_fold(FormId::ZERO, |sum, part| self.add(sum, part, budget));
        let options = sums.into_iter().map(sum).collect::<Result<_>>()?;
        self.form(options, budget).map(Some)
    }

    /// `root` and all its followers, ascending.
    pub(super) fn followers(&self, root: FormId, budget: &Budget) -> Result<Vec<FormId>> {
        let mut is_reached = vec![false; root.index() + 1];
        is_reached[root.index()] = true;
        let mut followers = Vec::new();
        for form in (0..=root.index()).rev().map(FormId::new) {
            if is_reached[form.index()] {
                budget.tick(1 + self.options(form).len())?;
                self.options(form).iter().for_each(|option| is_reached[option.index()] = true);
                followers.push(form);
            }
        }
        followers.reverse();
        Ok(followers)
    }

    /// The followers of `root`, each as the places of its options in the list. Their order is by birthday and then by
    /// those places, so it depends on nothing but the form.
    fn in_fixed_order(&self, root: FormId, budget: &Budget) -> Result<Vec<Vec<usize>>> {
        let mut birthdays: HashMap<FormId, usize> = HashMap::new();
        let mut days: Vec<Vec<FormId>> = Vec::new();
        for form in self.followers(root, budget)? {
            let birthday = self.options(form).iter().map(|option| birthdays[option] + 1).max().unwrap_or(0);
            birthdays.insert(form, birthday);
            days.resize_with(days.len().max(birthday + 1), Vec::new);
            days[birthday].push(form);
        }
        let (mut list, mut places) = (Vec::new(), HashMap::new());
        for day in days {
            let with_places = |form: FormId| {
                let mut options: Vec<usize> = self.options(form).iter().map(|option| places[option]).collect();
                options.sort_unstable();
                (options, form)
            };
            let mut born: Vec<(Vec<usize>, FormId)> = day.into_iter().map(with_places).collect();
            born.sort_unstable();
            for (options, form) in born {
                budget.tick(4 + options.len())?;
                places.insert(form, list.len());
                list.push(options);
            }
        }
        Ok(list)
    }

    /// `*3`, or the list of its options, `[*2, *3]`. If that is long, `[G1, *2] where G1 = [*2]`.
    pub fn text(&self, root: FormId, budget: &Budget) -> Result<String> {
        let followers = self.in_fixed_order(root, budget)?;
        let mut nim_sizes: Vec<Option<usize>> = Vec::new();
        // The text of each, for as long as they are all short.
        let mut nested: Option<Vec<String>> = Some(Vec::new());
        let (mut names, mut definitions): (Vec<String>, Vec<(String, String)>) = (Vec::new(), Vec::new());
        for options in &followers {
            budget.tick(4 * options.len())?;
            let is_nim_heap = options.iter().enumerate().all(|(size, &option)| nim_sizes[option] == Some(size));
            nim_sizes.push(is_nim_heap.then_some(options.len()));
            let written = |texts: &[String]| match options.len() {
                size if is_nim_heap => nim_heap_text(size as u64),
                _ => format!("[{}]", options.iter().map(|&own| &texts[own][..]).collect::<Vec<_>>().join(", ")),
            };
            nested = nested.and_then(|mut texts| {
                texts.push(Some(written(&texts)).filter(|text| text.len() <= LONGEST_NESTED)?);
                Some(texts)
            });
            let text = written(&names);
            if is_nim_heap {
                names.push(text);
            } else {
                names.push(format!("G{}", definitions.len() + 1));
                definitions.push((format!("G{}", definitions.len() + 1), text));
            }
        }
        if let Some(text) = nested.and_then(|mut texts| texts.pop()) {
            return Ok(text);
        }
        let whole = definitions.pop().map(|(_, text)| text).unwrap_or_default();
        let definitions: Vec<String> = definitions.iter().map(|(name, text)| format!("{name} = {text}")).collect();
        Ok(if definitions.is_empty() { whole } else { format!("{whole} where {}", definitions.join("; ")) })
    }

    pub fn bytes_held(&self) -> usize {
        self.options.iter().map(|own| 32 + size_of_val(&**own)).sum::<usize>() + self.sums.allocation_size()
    }
}

fn nim_heap_text(size: u64) -> String {
    match size {
        0 => "0".to_owned(),
        1 => "*".to_owned(),
        _ => format!("*{size}"),
    }
}
