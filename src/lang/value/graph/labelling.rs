//! Canonical labelling of graphs, by individualisation and refinement (McKay, *Practical graph isomorphism*, 1981).
//!
//! Colours are refined until each class looks the same from every other. While a class has several vertices, each in
//! turn is given a colour of its own. Every branch ends in a numbering, and the least edge list wins. Two branches
//! with the same edge list show an automorphism, which spares the branches that are its images.

use super::lists::ListGraph;
use crate::base::{Budget, Diagnostic, Result, limits};

type Edges = Vec<(u32, u32)>;

impl ListGraph {
    /// The same graph on the vertices from 0, numbered alike for all graphs isomorphic to it.
    pub fn canonical(&self, budget: &Budget) -> Result<ListGraph> {
        let mut forms = Vec::new();
        for part in self.components() {
            forms.push((part.vertices().len() as i64, Labelling::least_edges(&part, budget)?));
        }
        forms.sort_unstable();
        let (mut offset, mut edges) = (0, Vec::new());
        for (count, form) in forms {
            edges.extend(form.iter().map(|&(u, v)| (offset + i64::from(u), offset + i64::from(v))));
            offset += count;
        }
        Ok(ListGraph::new(0..offset, edges))
    }
}

struct Leaf {
    edges: Edges,
    numbers: Vec<u32>,
    path: Vec<u32>,
}

struct Labelling<'a> {
    ends: Vec<Vec<u32>>,
    best: Option<Leaf>,
    automorphisms: Vec<Vec<u32>>,
    /// The vertices that were given colours of their own.
    path: Vec<u32>,
    budget: &'a Budget,
}

impl Labelling<'_> {
    fn least_edges(graph: &ListGraph, budget: &Budget) -> Result<Edges> {
        let indices = |&v: &i64| graph.ends(v).filter_map(|end| Some(graph.index_of(end)? as u32)).collect();
        let ends: Vec<Vec<u32>> = graph.vertices().iter().map(indices).collect();
        let mut search = Labelling { ends, best: None, automorphisms: vec![], path: vec![], budget };
        let mut colours = vec![0; graph.vertices().len()];
        let loops: Vec<u64> =
            (0..).zip(&search.ends).map(|(v, e)| e.iter().filter(|&&u| u == v).count() as u64).collect();
        split_classes(&mut colours, &loops);
        search.explore(colours, 0)?;
        Ok(search.best.map(|leaf| leaf.edges).unwrap_or_default())
    }

    /// A vertex's colour is the number of vertices in lesser classes. The signature is a hash, but any function of
    /// the neighbours' colours is sound here: a collision only leaves more for the search to do.
    fn refine(&self, colours: &mut [u32]) -> Result<()> {
        let mut signatures = vec![0; colours.len()];
        loop {
            for (signature, ends) in signatures.iter_mut().zip(&self.ends) {
                self.budget.tick(4 + ends.len())?;
                *signature = ends.iter().fold(0, |sum: u64, &end| sum.wrapping_add(scramble(colours[end as usize])));
            }
            if !split_classes(colours, &signatures) {
                return Ok(());
            }
        }
    }

    /// Whether swapping `u` and `v` alone is an automorphism.
    fn twins(&self, u: u32, v: u32) -> bool {
        let others = |of: u32| self.ends[of as usize].iter().filter(move |&&end| end != u && end != v);
        let loops = |of: u32| self.ends[of as usize].iter().filter(|&&end| end == of).count();
        others(u).eq(others(v)) && loops(u) == loops(v)
    }

    /// Returns the length of the path at which the search must go on.
    fn explore(&mut self, mut colours: Vec<u32>, depth: usize) -> Result<usize> {
        if depth > limits::REENTRY {
            return Err(Diagnostic::limit("limit reached: this graph has too many symmetries for `canonical`"));
        }
        let class = loop {
            self.refine(&mut colours)?;
            let mut sizes = vec![0; colours.len()];
            colours.iter().for_each(|&colour| sizes[colour as usize] += 1);
            let Some(colour) = sizes.iter().position(|&size| size > 1) else { return Ok(self.reach_leaf(colours)) };
            let class: Vec<u32> = (0..colours.len() as u32).filter(|&v| colours[v as usize] == colour as u32).collect();
            if !class[1..].iter().all(|&v| self.twins(class[0], v)) {
                break class;
            }
            // Twins may be numbered in any order.
            (0..).zip(&class).for_each(|(offset, &v)| colours[v as usize] += offset);
        };
        let mut tried: Vec<u32> = Vec::new();
        for &vertex in &class {
            if self.is_image(vertex, &tried, &colours)? {
                continue;
            }
            tried.push(vertex);
            let mut next = colours.clone();
            class.iter().filter(|&&other| other != vertex).for_each(|&other| next[other as usize] += 1);
            self.path.push(vertex);
            let resume = self.explore(next, depth + 1)?;
            self.path.pop();
            if resume < self.path.len() {
                return Ok(resume);
            }
        }
        Ok(self.path.len())
    }

    /// Whether known automorphisms that keep the `colours` carry `vertex` to one that was `tried`.
    fn is_image(&self, vertex: u32, tried: &[u32], colours: &[u32]) -> Result<bool> {
        self.budget.tick(self.automorphisms.len() * colours.len())?;
        let keeps = |map: &&Vec<u32>| map.iter().zip(colours).all(|(&to, &colour)| colours[to as usize] == colour);
        let maps: Vec<&Vec<u32>> = self.automorphisms.iter().filter(keeps).collect();
        let mut seen = vec![false; colours.len()];
        let mut reached = vec![vertex];
        while let Some(at) = reached.pop() {
            if !std::mem::replace(&mut seen[at as usize], true) {
                reached.extend(maps.iter().map(|map| map[at as usize]));
            }
        }
        Ok(tried.iter().any(|&other| seen[other as usize]))
    }

    fn reach_leaf(&mut self, numbers: Vec<u32>) -> usize {
        let arcs = numbers.iter().zip(&self.ends).flat_map(|(&u, ends)| ends.iter().map(move |&end| (u, end)));
        let mut edges: Edges = arcs.map(|(u, end)| (u, numbers[end as usize])).filter(|(u, v)| u <= v).collect();
        edges.sort_unstable();
        match &self.best {
            Some(best) if best.edges == edges => {
                let mut by_number = vec![0; numbers.len()];
                (0..).zip(&best.numbers).for_each(|(v, &number)| by_number[number as usize] = v);
                self.automorphisms.push(numbers.iter().map(|&number| by_number[number as usize]).collect());
                // The whole branch since the two paths parted is an image of one that is done.
                return self.path.iter().zip(&best.path).take_while(|(a, b)| a == b).count();
            }
            Some(best) if best.edges < edges => {}
            _ => self.best = Some(Leaf { edges, numbers, path: self.path.clone() }),
        }
        self.path.len()
    }
}

fn scramble(colour: u32) -> u64 {
    let x = (u64::from(colour) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}

/// Splits each class by signature, and says whether any fell apart.
fn split_classes(colours: &mut [u32], signatures: &[u64]) -> bool {
    let mut order: Vec<(u32, u64, usize)> = (0..colours.len()).map(|v| (colours[v], signatures[v], v)).collect();
    order.sort_unstable();
    let (mut before, mut changed) = (0, false);
    for class in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        changed |= class[0].0 != before;
        class.iter().for_each(|&(_, _, v)| colours[v] = before);
        before += class.len() as u32;
    }
    changed
}
