//! A quotient by generators and relations, which gives each element a name such as `ab^2`.

use super::checker::Quotient;
use super::components::{Index, Sum};
use super::monoid::{Element, IDENTITY, LeastSums, Monoid};

pub(crate) struct Presentation {
    /// The name of each generator, and the first component that pretends to be it. None can be left out.
    pub generators: Vec<(String, Index)>,
    /// By element: the least word for it.
    pub names: Vec<String>,
    /// Each word that is not least, though all that divide it are; and the element that it is.
    pub relations: Vec<(String, Element)>,
}

fn generator_name(number: usize) -> String {
    ('a'..='z').chain('A'..='Z').nth(number).map_or_else(|| format!("z{}", number + 1), String::from)
}

/// The word for a `product` of generators.
fn word(product: &Sum) -> String {
    let power = |run: &[Index]| match run.len() {
        1 => generator_name(run[0] as usize),
        exponent => format!("{}^{exponent}", generator_name(run[0] as usize)),
    };
    if product.is_empty() { "1".to_owned() } else { product.chunk_by(|a, b| a == b).rev().map(power).collect() }
}

fn products(monoid: &Monoid, generators: &[Element]) -> LeastSums {
    monoid.least_sums(IDENTITY, 0..generators.len() as Index, generators)
}

/// Images that generate the quotient, of which none is a product of the others.
fn generators_of(quotient: &Quotient) -> Vec<Element> {
    let monoid = quotient.monoid();
    let mut generators = Vec::new();
    let mut generated = products(monoid, &generators);
    for &image in quotient.images() {
        if !generated.reaches(image.into()) {
            generators.push(image);
            generated = products(monoid, &generators);
        }
    }
    for index in (0..generators.len()).rev() {
        let others = [&generators[..index], &generators[index + 1..]].concat();
        if products(monoid, &others).reaches(generators[index].into()) {
            generators = others;
        }
    }
    generators
}

impl Presentation {
    pub(super) fn of(quotient: &Quotient) -> Presentation {
        let (monoid, generators) = (quotient.monoid(), generators_of(quotient));
        let least = products(monoid, &generators);
        let is_least = |product: &Sum| least.to(monoid.image(&generators, product).into()) == *product;
        let mut relations: Vec<Sum> = Vec::new();
        for element in monoid.elements() {
            let product = least.to(element.into());
            for generator in product.first().copied().unwrap_or(0)..generators.len() as Index {
                let longer = [&[generator], &product[..]].concat();
                let without = |index: usize| [&longer[..index], &longer[index + 1..]].concat();
                if !is_least(&longer) && (1..longer.len()).all(|index| is_least(&without(index))) {
                    relations.push(longer);
                }
            }
        }
        relations.sort();
        let first_with = |image: Element| quotient.images().iter().take_while(|&&own| own != image).count() as Index;
        Presentation {
            generators: generators.iter().enumerate().map(|(at, &own)| (generator_name(at), first_with(own))).collect(),
            names: monoid.elements().map(|element| word(&least.to(element.into()))).collect(),
            relations: relations.iter().map(|own| (word(own), monoid.image(&generators, own))).collect(),
        }
    }

    pub fn name(&self, element: Element) -> &str {
        &self.names[usize::from(element)]
    }
}
