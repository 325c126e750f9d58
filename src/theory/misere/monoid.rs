//! Finite commutative monoids in which some elements are marked as losing.

use super::components::{Index, Sum};
use crate::base::cache::{Reader, Writer};
use crate::base::{Budget, Diagnostic, Result};

/// An element of a [`Monoid`]. The identity is 0.
pub(crate) type Element = u16;

pub(crate) const IDENTITY: Element = 0;

/// Elements are numbered in the order of their least positions.
pub(crate) struct Monoid {
    /// Row by row.
    products: Vec<Element>,
    pub losing: Vec<bool>,
}

impl Monoid {
    /// That of the game with no move, which the player to move wins.
    pub fn trivial() -> Monoid {
        Monoid { products: vec![IDENTITY], losing: vec![false] }
    }

    /// The monoid in which generator `g` takes `x` to `steps[g][x]`. Each element but the first must be a step from an
    /// earlier one.
    pub fn generated(steps: &[Vec<Element>], losing: Vec<bool>, budget: &Budget) -> Result<Monoid> {
        let order = losing.len();
        budget.reserve((order * order).saturating_mul(size_of::<Element>()))?;
        let mut origins = vec![None; order];
        for step in steps {
            for (from, &to) in step.iter().enumerate().filter(|&(from, &to)| from < usize::from(to)) {
                origins[usize::from(to)].get_or_insert((from, step));
            }
        }
        let mut products = Vec::with_capacity(order * order);
        products.extend((0..order).map(|element| element as Element));
        for (from, step) in origins.into_iter().flatten() {
            budget.tick(order / 16)?;
            products.extend_from_within(from * order..(from + 1) * order);
            let row = products.len() - order;
            products[row..].iter_mut().for_each(|product| *product = step[usize::from(*product)]);
        }
        Ok(Monoid { products, losing })
    }

    /// Writes it for the cache.
    pub fn write(&self, out: &mut Writer) {
        out.list(self.losing.iter().map(|&is_losing| is_losing.into())).count(size_of_val(&self.products[..]));
        out.bytes.extend(self.products.iter().flat_map(|product| product.to_le_bytes()));
    }

    pub fn read(page: &mut Reader) -> Monoid {
        let losing = page.list().map(|flag| flag != 0).collect();
        Monoid {
            losing,
            products: page.chunk().as_chunks().0.iter().map(|&bytes| Element::from_le_bytes(bytes)).collect(),
        }
    }

    pub fn order(&self) -> usize {
        self.losing.len()
    }

    pub fn elements(&self) -> impl Iterator<Item = Element> + use<> {
        (0..self.order()).map(|element| element as Element)
    }

    pub fn is_losing(&self, element: Element) -> bool {
        self.losing[usize::from(element)]
    }

    /// The products of `element` with each in turn.
    #[inline(always)]
    pub fn row(&self, element: Element) -> &[Element] {
        &self.products[usize::from(element) * self.order()..][..self.order()]
    }

    #[inline(always)]
    pub fn times(&self, first: Element, second: Element) -> Element {
        self.products[usize::from(first) * self.order() + usize::from(second)]
    }

    pub fn power(&self, base: Element, exponent: u64) -> Element {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(IDENTITY, |power, bit| {
            let square = self.times(power, power);
            if exponent >> bit & 1 == 1 { self.times(square, base) } else { square }
        })
    }

    /// The image of a `sum`, given the `images` of the components.
    #[inline(always)]
    pub fn image(&self, images: &[Element], sum: &[Index]) -> Element {
        let factors = sum.iter().map(|&part| images[part as usize]);
        factors.reduce(|product, factor| self.times(product, factor)).unwrap_or(IDENTITY)
    }

    /// The least sums of the `components` that lead from `start` to each element, given the `images` of all.
    pub fn least_sums(&self, start: Element, components: impl Iterator<Item = Index>, images: &[Element]) -> LeastSums {
        let mut is_taken = vec![false; self.order()];
        let is_first = |&own: &Index| !std::mem::replace(&mut is_taken[usize::from(images[own as usize])], true);
        let step = |from: usize, own: Index| self.times(images[own as usize], from as Element).into();
        LeastSums::new(self.order(), start.into(), components.filter(is_first), step)
    }
}

#[cold]
pub(super) fn too_many_elements() -> Diagnostic {
    Diagnostic::limit(format!("limit reached: the quotient may have more than {} elements", Element::MAX))
}

/// For each state that can be reached from one start by adding components, the least sum that does it.
pub(crate) struct LeastSums {
    /// The states in the order of those sums, from the start on.
    pub reached: Vec<usize>,
    /// By state: the one before it, and the component that is then added.
    origins: Vec<Option<(u32, Index)>>,
}

impl LeastSums {
    /// The states are below `count`, and the `components` ascend.
    pub fn new(
        count: usize,
        start: usize,
        components: impl Iterator<Item = Index>,
        step: impl Fn(usize, Index) -> usize,
    ) -> LeastSums {
        let (mut reached, mut origins) = (vec![start], vec![None; count]);
        for component in components {
            // What is added in this loop is walked too, which gives the sums with several of the component.
            let mut next = 0;
            while let Some(&from) = reached.get(next) {
                let to = step(from, component);
                if to != start && origins[to].is_none() {
                    origins[to] = Some((from as u32, component));
                    reached.push(to);
                }
                next += 1;
            }
        }
        LeastSums { reached, origins }
    }

    pub fn reaches(&self, state: usize) -> bool {
        state == self.reached[0] || self.origins[state].is_some()
    }

    /// The least sum for a `state` that is reached.
    pub fn to(&self, state: usize) -> Sum {
        let steps = std::iter::successors(self.origins[state], |&(from, _)| self.origins[from as usize]);
        steps.map(|(_, component)| component).collect()
    }
}
