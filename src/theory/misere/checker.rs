//! The proof that a monoid tells the misère outcome of every sum of some components. It trusts nothing of the search.
//!
//! Each component has an *image* in the monoid, and a sum has the product of those. By induction on play, the sums with
//! a losing image are just the lost ones if the identity is not losing, and:
//!
//! 1. no move leads from a losing image to a losing image;
//! 2. every sum that has a move, and whose image is not losing, has a move to a losing image.
//!
//! Call the product of the other parts of a sum the *context* of a part. A part is *stuck* in a context if the whole is
//! not losing, and yet no move in that part makes it so. The second condition fails just if some sum is stuck in the
//! context 1. Where `X + Y` is stuck follows from the images of `X` and `Y` and where each is stuck, so a finite walk
//! covers all sums (after Plambeck and Siegel, *Misère quotients for impartial games*, 2008).

use std::sync::Arc;

use super::components::{Components, Index, Sum};
use super::monoid::{Element, IDENTITY, Monoid};
use crate::base::cache::{Reader, Writer};
use crate::base::{Budget, Result};

/// A set of elements, as bits.
type Contexts = Box<[u64]>;

fn contexts(row: &[Element], holds: &[bool]) -> Contexts {
    let word = |chunk: &[Element]| chunk.iter().rfold(0, |word, &own| word << 1 | u64::from(holds[usize::from(own)]));
    row.chunks(64).map(word).collect()
}

#[inline(always)]
pub(super) fn holds(set: &[u64], element: Element) -> bool {
    set[usize::from(element) / 64] >> (element % 64) & 1 == 1
}

/// The contexts in which a component has a move to a losing image.
pub(super) struct WinningContexts {
    pub set: Contexts,
    pub has_moves: bool,
}

/// A sum that is stuck somewhere.
struct StuckSum {
    image: Element,
    stuck: Contexts,
    /// The index of the sum without its last component, if that leaves any; and that component.
    origin: (Option<usize>, Index),
}

/// A monoid, and the images of the first few components, for whose sums the second condition holds.
pub(super) struct Checker {
    pub monoid: Arc<Monoid>,
    /// By element: the contexts in which it is losing.
    losing_in: Vec<Contexts>,
    /// In ascending order. A sum is left out if an earlier one has its image, and is stuck wherever it is.
    sums: Vec<StuckSum>,
    by_image: Vec<Vec<usize>>,
}

impl Checker {
    pub fn new(monoid: Arc<Monoid>, budget: &Budget) -> Result<Checker> {
        budget.tick(monoid.order().pow(2) / 16)?;
        let losing_in = monoid.elements().map(|element| contexts(monoid.row(element), &monoid.losing)).collect();
        Ok(Checker { by_image: vec![vec![]; monoid.order()], losing_in, sums: vec![], monoid })
    }

    pub fn bytes_held(&self) -> usize {
        let order = self.monoid.order();
        2 * order * order + (order + self.sums.len()) * (order / 8 + size_of::<StuckSum>())
    }

    /// `images` are those of the components before this one.
    pub fn winning_contexts(
        &self,
        (components, component): (&Components, Index),
        images: &[Element],
        budget: &Budget,
    ) -> Result<WinningContexts> {
        let monoid = &*self.monoid;
        budget.tick((components.breadth(component) + monoid.order()) / 4)?;
        let mut is_option = vec![false; monoid.order()];
        components.each_option(component, |option| is_option[usize::from(monoid.image(images, option))] = true);
        let mut set: Contexts = vec![0; monoid.order().div_ceil(64)].into();
        for (own, _) in self.losing_in.iter().zip(&is_option).filter(|&(_, &is_option)| is_option) {
            set.iter_mut().zip(own).for_each(|(word, more)| *word |= more);
        }
        Ok(WinningContexts { set, has_moves: is_option.contains(&true) })
    }

    /// The first condition, for a component with this `image`.
    pub fn never_moves_within_losing(&self, image: Element, winning: &WinningContexts) -> bool {
        self.losing_in[usize::from(image)].iter().zip(&winning.set).all(|(losing, winning)| losing & winning == 0)
    }

    /// The second condition, for the sums that hold the next `component`. It is taken in if that holds, and otherwise
    /// the least sum that fails is returned. So may any sum be that is past the `bound`.
    pub fn walk(
        &mut self,
        (component, image): (Index, Element),
        winning: &WinningContexts,
        bound: Option<&Sum>,
        budget: &Budget,
    ) -> Result<Option<Sum>> {
        if !winning.has_moves {
            return Ok((image != IDENTITY).then(|| vec![component]));
        }
        let known = self.sums.len();
        let failure = self.add_sums((component, image), winning, bound, budget);
        if !matches!(failure, Ok(None)) {
            for sum in self.sums.drain(known..) {
                self.by_image[usize::from(sum.image)].pop();
            }
        }
        failure
    }

    fn add_sums(
        &mut self,
        (component, image): (Index, Element),
        winning: &WinningContexts,
        bound: Option<&Sum>,
        budget: &Budget,
    ) -> Result<Option<Sum>> {
        let monoid = self.monoid.clone();
        let losing = &self.losing_in[usize::from(image)];
        let is_stuck: Vec<bool> =
            monoid.elements().map(|own| !holds(losing, own) && !holds(&winning.set, own)).collect();
        if is_stuck[usize::from(IDENTITY)] {
            return Ok(Some(vec![component]));
        }
        let alone = StuckSum { image, stuck: contexts(monoid.row(IDENTITY), &is_stuck), origin: (None, component) };
        if !self.keep(alone, budget)? {
            return Ok(None);
        }
        // By the image of a sum: the contexts of the whole in which the component beside it is stuck.
        let mut stuck_beside: Vec<Option<Contexts>> = vec![None; monoid.order()];
        let step = monoid.row(image);
        let mut next = 0;
        while let Some(sum) = self.sums.get(next) {
            budget.tick(monoid.order() / 32)?;
            let beside = &mut stuck_beside[usize::from(sum.image)];
            let mut stuck = beside.get_or_insert_with(|| contexts(monoid.row(sum.image), &is_stuck)).clone();
            for (word, step) in stuck.iter_mut().zip(step.chunks(64)) {
                let mut rest = *word;
                while rest != 0 {
                    let bit = rest.trailing_zeros();
                    *word ^= u64::from(!holds(&sum.stuck, step[bit as usize])) << bit;
                    rest &= rest - 1;
                }
            }
            let origin = (Some(next), component);
            if holds(&stuck, IDENTITY) || next % 64 == 0 && bound.is_some_and(|bound| self.sum_of(origin) > *bound) {
                return Ok(Some(self.sum_of(origin)));
            }
            self.keep(StuckSum { image: step[usize::from(sum.image)], stuck, origin }, budget)?;
            next += 1;
        }
        Ok(None)
    }

    /// Returns false if the `sum` is left out, since whatever fails with it fails sooner without.
    fn keep(&mut self, sum: StuckSum, budget: &Budget) -> Result<bool> {
        let alike = &mut self.by_image[usize::from(sum.image)];
        budget.tick(1 + alike.len() / 4)?;
        let covers =
            |&other: &usize| sum.stuck.iter().zip(&self.sums[other].stuck).all(|(own, other)| own & !other == 0);
        if sum.stuck.iter().all(|&word| word == 0) || alike.iter().any(covers) {
            return Ok(false);
        }
        alike.push(self.sums.len());
        self.sums.push(sum);
        Ok(true)
    }

    fn sum_of(&self, origin: (Option<usize>, Index)) -> Sum {
        let origins = std::iter::successors(Some(origin), |&(rest, _)| Some(self.sums[rest?].origin));
        origins.map(|(_, component)| component).collect()
    }
}

/// A monoid that is proved to tell the outcome of every sum of the first few components. Only this file can make or
/// extend one.
pub(crate) struct Quotient {
    checker: Checker,
    images: Vec<Element>,
}

impl Quotient {
    /// The quotient with these `images`, if they pass.
    pub(super) fn verified(
        monoid: Arc<Monoid>,
        components: &Components,
        images: &[Element],
        budget: &Budget,
    ) -> Result<Option<Quotient>> {
        if !is_commutative_monoid(&monoid, images, budget)? || monoid.is_losing(IDENTITY) {
            return Ok(None);
        }
        let mut quotient = Quotient { checker: Checker::new(monoid, budget)?, images: vec![] };
        for &image in images {
            if !quotient.extend(components, [image], budget)? {
                return Ok(None);
            }
        }
        Ok(Some(quotient))
    }

    /// Gives the next component the first of the `candidates` that passes, if one does.
    pub(super) fn extend(
        &mut self,
        components: &Components,
        candidates: impl IntoIterator<Item = Element>,
        budget: &Budget,
    ) -> Result<bool> {
        let component = self.images.len() as Index;
        let winning = self.checker.winning_contexts((components, component), &self.images, budget)?;
        for image in candidates {
            if self.checker.never_moves_within_losing(image, &winning)
                && self.checker.walk((component, image), &winning, None, budget)?.is_none()
            {
                self.images.push(image);
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn monoid(&self) -> &Arc<Monoid> {
        &self.checker.monoid
    }

    /// The pretending function: the image of each component that it covers.
    pub fn images(&self) -> &[Element] {
        &self.images
    }

    pub fn bytes_held(&self) -> usize {
        self.checker.bytes_held() + size_of_val(&self.images[..])
    }
}

/// How far a quotient had got before a step.
pub(super) struct Extent {
    monoid: Arc<Monoid>,
    images: usize,
    sums: usize,
}

/// The steps that the cache keeps. Each has passed the checker when it was first taken.
impl Quotient {
    pub(super) fn extent(&self) -> Extent {
        Extent { monoid: self.monoid().clone(), images: self.images.len(), sums: self.checker.sums.len() }
    }

    /// Writes what it has gained since it had that extent `before`: all of itself, if its monoid is another.
    pub(super) fn write_step(&self, before: &Extent, out: &mut Writer) {
        let is_new = !Arc::ptr_eq(&before.monoid, self.monoid());
        out.flag(is_new);
        if is_new {
            self.monoid().write(out);
        }
        let (images, sums) = if is_new { (0, 0) } else { (before.images, before.sums) };
        out.list(self.images[images..].iter().map(|&image| image.into()));
        for StuckSum { image, stuck, origin: (rest, last) } in &self.checker.sums[sums..] {
            out.number((*image).into())
                .count(rest.map_or(0, |index| index + 1))
                .number((*last).into())
                .list(stuck.iter().copied());
        }
    }

    pub(super) fn read_step(&mut self, step: &mut Reader, budget: &Budget) -> Result<()> {
        if step.flag() {
            *self = Quotient { checker: Checker::new(Monoid::read(step).into(), budget)?, images: vec![] };
        }
        self.images.extend(step.list().map(|image| image as Element));
        while !step.is_finished() {
            let image = step.number() as Element;
            let origin = (step.count().checked_sub(1), step.number() as Index);
            self.checker.by_image[usize::from(image)].push(self.checker.sums.len());
            self.checker.sums.push(StuckSum { image, stuck: step.list().collect(), origin });
        }
        Ok(())
    }
}

/// By Light's test, it is enough that the `images` generate it and each associates with every two elements.
fn is_commutative_monoid(monoid: &Monoid, images: &[Element], budget: &Budget) -> Result<bool> {
    let sums = monoid.least_sums(IDENTITY, 0..images.len() as Index, images);
    let mut generators: Vec<Index> = sums.reached.iter().filter_map(|&own| sums.to(own).first().copied()).collect();
    generators.dedup();
    for x in monoid.elements() {
        budget.tick((1 + generators.len()) * monoid.order() / 32)?;
        let row = monoid.row(x);
        let associates = |generator: &Index| {
            let step = monoid.row(images[*generator as usize]);
            monoid.row(step[usize::from(x)]).iter().zip(step).all(|(&product, &y)| product == row[usize::from(y)])
        };
        let commutes = |y: Element| row[usize::from(y)] == monoid.times(y, x);
        if row[usize::from(IDENTITY)] != x || !monoid.elements().all(commutes) || !generators.iter().all(associates) {
            return Ok(false);
        }
    }
    Ok(sums.reached.len() == monoid.order())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether Nim heaps of 0, 1 and 2 pass with these `images` in `⟨a, b | a² = 1, b³ = b⟩`, whose elements are
    /// 1, a, b, ab, b², ab².
    fn passes(images: [Element; 3], losing: &[usize]) -> bool {
        let budget = &Budget::unlimited();
        let mut components = Components::default();
        components.nim_heap(2, budget).unwrap();
        let steps = [vec![1, 0, 3, 2, 5, 4], vec![2, 3, 4, 5, 2, 3]];
        let monoid = Monoid::generated(&steps, (0..6).map(|own| losing.contains(&own)).collect(), budget).unwrap();
        Quotient::verified(monoid.into(), &components, &images, budget).unwrap().is_some()
    }

    #[test]
    fn of_all_markings_only_that_of_misere_nim_passes() {
        for marks in 0..64 {
            let losing: Vec<usize> = (0..6).filter(|element| marks >> element & 1 == 1).collect();
            assert_eq!(passes([0, 1, 2], &losing), losing == [1, 4], "{losing:?}");
        }
    }

    #[test]
    fn a_wrong_image_fails() {
        for images in [[1, 1, 2], [0, 0, 2], [0, 1, 4], [0, 2, 1], [0, 5, 2]] {
            assert!(!passes(images, &[1, 4]), "{images:?}");
        }
    }
}
