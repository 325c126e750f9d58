//! Some components, and all that is known of their sums in misère play.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::components::{Components, Index, listable_size};
use super::extension::QuotientSearch;
use super::forms::{FormId, Forms};
use super::kept_sums::KeptSums;
use super::monoid::{Element, IDENTITY, Monoid};
use super::presentation::Presentation;
use super::sum_search::{AtomSum, SumSearch};
use super::tame::{TameValue, TameValues};
use crate::base::{Budget, Diagnostic, ErrorKind, Journal, Metered, Result};
use crate::theory::Nimber;
use crate::theory::period::{self, Period};

/// No search could finish a sum with more parts, a larger heap that splits, or a larger heap of any kind.
const MOST_SEARCHED_PARTS: u64 = 100_000;
const LARGEST_SEARCHED_SPLIT: u64 = 256;
const LARGEST_SEARCHED_HEAP: u64 = 4_096;
const FIRST_TURN_TICKS: u64 = 20_000;
/// A quotient answers every later question too, and explains them, so it may take this much longer than a search.
const HEAD_START_TICKS: u64 = 300_000;

/// One part of a sum. A heap need not be among the components, and may be far too large for that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Component(Index),
    NimHeap(Nimber),
    Heap { game: usize, size: u64 },
}

/// A sum: its parts, each with how many there are of it.
pub(crate) type Tally = SmallVec<[(Term, u64); 1]>;

/// All that matters of a sum, for the outcome of any sum that holds it and has a gist of the same kind.
#[derive(Clone, Copy)]
pub(crate) enum Gist {
    Tame(TameValue),
    Image(Element),
}

pub(crate) struct Family {
    pub components: Components,
    tame: TameValues,
    quotient: QuotientSearch,
    /// By heap game: the period of its images, if that is proved in the present quotient.
    periods: HashMap<usize, Period>,
    /// Set once the search for the quotient has outgrown a limit of its own.
    is_quotient_abandoned: bool,
    search: SumSearch,
    /// The ticks that the quotient and the search have had in their turns.
    spent: [u64; 2],
    /// The names of the methods that have answered.
    pub answered_by: Vec<&'static str>,
}

impl Family {
    pub fn new(budget: &Budget) -> Result<Family> {
        let components = Components::default();
        Ok(Family {
            quotient: QuotientSearch::new(&components, budget)?,
            components,
            tame: TameValues::default(),
            periods: HashMap::new(),
            is_quotient_abandoned: false,
            search: SumSearch::default(),
            spent: [0, HEAD_START_TICKS],
            answered_by: vec![],
        })
    }

    /// Keeps its two searches in the `journal`, unless it has one or has begun without.
    pub fn keep_in(&mut self, journal: impl FnOnce() -> Result<Option<Journal>>) -> Result<()> {
        if self.quotient.wants_journal()
            && let Some(journal) = journal()?
        {
            self.search.kept = Some(KeptSums::new(journal.part(&[])));
            self.quotient.keep_in(journal);
        }
        Ok(())
    }

    /// The monoid of the last quotient that has been verified.
    pub fn monoid(&self) -> &Arc<Monoid> {
        self.quotient.quotient.monoid()
    }

    pub fn presentation(&self) -> Presentation {
        Presentation::of(&self.quotient.quotient)
    }

    /// How many components with a move that quotient covers.
    pub fn covered(&self) -> usize {
        self.quotient.covered() - 1
    }

    /// How many heaps of a `game` it covers, from 0 on.
    pub fn covered_heaps(&self, game: usize) -> usize {
        let heaps = &self.components.game(game).heaps;
        heaps.iter().take_while(|&&heap| (heap as usize) < self.quotient.covered()).count()
    }

    pub fn positions(&self) -> usize {
        self.components.len() + self.search.len()
    }

    pub fn bytes_held(&self) -> usize {
        self.quotient.quotient.bytes_held() + self.search.bytes_held()
    }

    /// The period of the images of the heaps of a `game`, if that has been proved.
    pub fn period(&self, game: usize) -> Option<Period> {
        self.periods.get(&game).copied()
    }

    fn known_component(&self, term: Term) -> Option<Index> {
        match term {
            Term::Component(component) => Some(component),
            Term::NimHeap(size) => self.components.known_nim_heap(size),
            Term::Heap { game, size } => self.components.game(game).heaps.get(usize::try_from(size).ok()?).copied(),
        }
    }

    /// The component that a `term` is. It is added with its followers, if need be.
    fn component(&mut self, term: Term, budget: &Budget) -> Result<Index> {
        match term {
            Term::Component(component) => Ok(component),
            Term::NimHeap(size) => self.components.nim_heap(size, budget),
            Term::Heap { game, size } => {
                let size = listable_size(size)?;
                while self.components.game(game).heaps.len() <= size {
                    budget.tick(1)?;
                    self.components.add_heap(game);
                }
                Ok(self.components.game(game).heaps[size])
            }
        }
    }

    fn known_image(&self, term: Term) -> Option<Element> {
        let term = match term {
            Term::Heap { game, size } if let Some(period) = self.period(game) => {
                Term::Heap { game, size: period.term(size, |first| Some(first as u64))? }
            }
            other => other,
        };
        self.quotient.quotient.images().get(self.known_component(term)? as usize).copied()
    }

    /// The image of a sum in the quotient, if that covers its parts.
    pub fn known_product(&self, tally: &[(Term, u64)]) -> Option<Element> {
        let monoid = self.monoid();
        let times = |product, &(term, count)| Some(monoid.times(product, monoid.power(self.known_image(term)?, count)));
        tally.iter().try_fold(IDENTITY, times)
    }

    /// The value of a sum, if its parts have been found to be tame.
    pub fn known_tame_value(&self, tally: &[(Term, u64)]) -> Option<TameValue> {
        let value = |term: Term| match term {
            Term::NimHeap(size) => Some(TameValue::of_nim_heap(size)),
            Term::Component(_) | Term::Heap { .. } => self.tame.known(self.known_component(term)?),
        };
        tally.iter().try_fold(TameValue::ZERO, |sum, &(term, count)| Some(sum.plus(value(term)?.times(count))))
    }

    /// The gist of a sum, if that takes no work.
    pub fn known_gist(&self, tally: &[(Term, u64)]) -> Option<Gist> {
        self.known_tame_value(tally).map(Gist::Tame).or_else(|| self.known_product(tally).map(Gist::Image))
    }

    /// The gist of `rest` with a sum beside it, if that sum has one of the same kind.
    pub fn joined(&self, rest: Gist, tally: &[(Term, u64)]) -> Option<Gist> {
        let own = match rest {
            Gist::Tame(_) => Gist::Tame(self.known_tame_value(tally)?),
            Gist::Image(_) => Gist::Image(self.known_product(tally)?),
        };
        self.sum_of(rest, own)
    }

    /// `None` if the two are not of one kind.
    pub fn sum_of(&self, first: Gist, second: Gist) -> Option<Gist> {
        match (first, second) {
            (Gist::Tame(first), Gist::Tame(second)) => Some(Gist::Tame(first.plus(second))),
            (Gist::Image(first), Gist::Image(second)) => Some(Gist::Image(self.monoid().times(first, second))),
            _ => None,
        }
    }

    pub fn is_losing(&self, gist: Gist) -> bool {
        match gist {
            Gist::Tame(value) => value.misere() == 0,
            Gist::Image(image) => self.monoid().is_losing(image),
        }
    }

    fn is_searchable(&self, term: Term) -> bool {
        match term {
            Term::Component(_) => true,
            Term::Heap { game, size } if !self.components.game(game).rule.breaks.is_empty() => {
                size <= LARGEST_SEARCHED_SPLIT
            }
            Term::NimHeap(size) | Term::Heap { size, .. } => size <= LARGEST_SEARCHED_HEAP,
        }
    }

    /// Whether a sum is small enough that a search might finish it.
    pub fn is_within_search(&self, tally: &Tally) -> bool {
        tally.iter().all(|&(term, _)| self.is_searchable(term))
            && tally.iter().fold(0, |parts, &(_, count)| count.saturating_add(parts)) <= MOST_SEARCHED_PARTS
    }

    /// The value of a sum, if its parts are tame and it can be seen from all their followers.
    pub fn tame_value(&mut self, tally: &Tally, budget: &Budget) -> Result<Option<TameValue>> {
        for &(term, _) in tally {
            if matches!(term, Term::Heap { .. }) && self.is_searchable(term) {
                self.component(term, budget)?;
            }
        }
        self.tame.cover(&self.components, budget)?;
        let value = self.known_tame_value(tally);
        if value.is_some() {
            self.note("tame sums");
        }
        Ok(value)
    }

    /// Proves the period of a `game` if the heaps that are covered show enough of it. Each heap from there on then has
    /// options of the same images as the one a period earlier, so the quotient holds for them all.
    pub fn look_for_period(&mut self, game: usize) {
        let own = self.components.game(game);
        let images = self.quotient.quotient.images();
        let terms: Vec<Element> = own.heaps.iter().map_while(|&heap| images.get(heap as usize).copied()).collect();
        let is_proved = |period: &Period| own.rule.proof_length(period.start, period.length) <= terms.len();
        let period = own.rule.theorem().and_then(|_| period::nearest(&terms, terms.len())).filter(is_proved);
        self.periods.extend(period.map(|period| (game, period)));
    }

    /// The image of a sum. The quotient is extended as far as that needs, which may take for ever.
    pub fn product(&mut self, tally: &Tally, budget: &Budget) -> Result<Element> {
        loop {
            let Some(&(missing, _)) = tally.iter().find(|&&(term, _)| self.known_image(term).is_none()) else {
                self.note("quotient");
                return Ok(self.known_product(tally).unwrap_or(IDENTITY));
            };
            if self.quotient.covered() < self.components.len() {
                let before = self.monoid().clone();
                self.quotient.extend(&self.components, budget)?;
                if !Arc::ptr_eq(&before, self.monoid()) {
                    self.periods.clear();
                }
            } else if let Term::Heap { game, .. } = missing {
                // A look takes time in proportion to the heaps, so there is one only when they have grown by a part.
                let count = self.components.game(game).heaps.len();
                if count.is_multiple_of((count.next_power_of_two() / 64).max(1)) {
                    budget.tick(count / 4)?;
                    self.look_for_period(game);
                }
                if self.period(game).is_none() {
                    self.components.add_heap(game);
                }
            } else {
                self.component(missing, budget)?;
            }
        }
    }

    fn by_search(&mut self, tally: &Tally, budget: &Budget) -> Result<bool> {
        let part = |&(term, count): &(Term, u64)| Ok((self.component(term, budget)?, count as u32));
        let parts: Vec<(Index, u32)> = tally.iter().map(part).collect::<Result<_>>()?;
        self.tame.cover(&self.components, budget)?;
        let (tame, monoid, images) = (&self.tame, self.quotient.quotient.monoid(), self.quotient.quotient.images());
        let by_formula = |sum: &AtomSum| {
            if sum.first().is_none_or(|&(greatest, _)| (greatest as usize) < images.len()) {
                let power = |&(atom, count): &(Index, u32)| monoid.power(images[atom as usize], count.into());
                return Some(monoid.is_losing(sum.iter().map(power).fold(IDENTITY, |all, own| monoid.times(all, own))));
            }
            let plus =
                |all: TameValue, &(atom, count): &(Index, u32)| Some(all.plus(tame.known(atom)?.times(count.into())));
            sum.iter().try_fold(TameValue::ZERO, plus).map(|value| value.misere() == 0)
        };
        let is_lost = self.search.is_lost(&parts, &self.components, by_formula, budget)?;
        self.note("search of forms");
        Ok(is_lost)
    }

    fn note(&mut self, method: &'static str) {
        if !self.answered_by.contains(&method) {
            self.answered_by.push(method);
        }
    }

    /// Whether the player to move loses a sum. The quotient may be infinite and the search too long, so the two get
    /// equal time over all the questions. It is `None` if neither can go on.
    pub fn is_lost(&mut self, tally: &Tally, mut budget: &Budget) -> Result<Option<bool>> {
        if let Some(value) = self.tame_value(tally, budget)? {
            return Ok(Some(value.misere() == 0));
        }
        let may_search = self.is_within_search(tally);
        let is_huge_nim_heap = |&(own, _): &(Term, u64)| matches!(own, Term::NimHeap(_)) && !self.is_searchable(own);
        match tally.iter().copied().partition::<Tally, _>(is_huge_nim_heap) {
            (huge, _) if huge.is_empty() => {}
            (huge, rest) if let [(Term::NimHeap(size), 1)] = huge[..] => {
                return Ok(self.value(&rest, budget)?.map(|value| value == size));
            }
            _ => return Ok(None),
        }
        loop {
            let may_extend = !self.is_quotient_abandoned;
            let is_quotients_turn = match (may_extend, may_search) {
                _ if self.known_product(tally).is_some() => true,
                (true, true) => self.spent[0] <= self.spent[1],
                (false, false) => return Ok(None),
                (may_extend, _) => may_extend,
            };
            let which = usize::from(!is_quotients_turn);
            let started = budget.ticks();
            let ended = budget.turn(FIRST_TURN_TICKS.max(self.spent[which]), |budget| {
                if is_quotients_turn {
                    self.product(tally, budget).map(|image| self.monoid().is_losing(image))
                } else {
                    self.by_search(tally, budget)
                }
            });
            self.spent[which] += budget.ticks() - started;
            match ended {
                Ok(None) => {}
                Err(error) if is_quotients_turn && may_search && is_own_limit(&error, budget) => {
                    self.is_quotient_abandoned = true;
                }
                ended => return ended,
            }
        }
    }

    /// The misère value of a sum: the size of the one Nim heap beside which it is lost.
    pub fn value(&mut self, tally: &Tally, budget: &Budget) -> Result<Option<Nimber>> {
        if let Some(value) = self.tame_value(tally, budget)? {
            return Ok(Some(value.misere()));
        }
        for size in 0..=LARGEST_SEARCHED_HEAP {
            match self.is_lost(&tally.iter().copied().chain([(Term::NimHeap(size), 1)]).collect(), budget)? {
                Some(false) => {}
                settled => return Ok(settled.map(|_| size)),
            }
        }
        Ok(None)
    }

    /// The canonical form of a sum, among the `forms`. Those of the first few components are `known`.
    pub fn form(
        &mut self,
        tally: &Tally,
        (forms, known): (&mut Forms, &mut Vec<Option<FormId>>),
        budget: &Budget,
    ) -> Result<FormId> {
        let mut sum = FormId::ZERO;
        for &(term, count) in tally {
            let last = self.component(term, budget)?;
            for component in known.len() as Index..=last {
                known.push(forms.of_component((&self.components, component), known, budget)?);
            }
            let Some(form) = known[last as usize] else { unreachable!("every earlier component has its form") };
            let count = if form <= FormId::STAR { count % 2 } else { count };
            for _ in 0..count {
                budget.tick(1)?;
                sum = forms.add(sum, form, budget)?;
            }
        }
        Ok(sum)
    }
}

/// Whether the work that met this `error` was too large for itself, while the command may go on.
fn is_own_limit(error: &Diagnostic, budget: &Budget) -> bool {
    error.kind() == ErrorKind::Limit && budget.check_limits().is_ok()
}
