//! Canonical labelling of graphs, by individualisation and refinement (McKay, *Practical graph isomorphism*, 1981).
//!
//! Colours are refined until each class looks the same from every other. While a class has several vertices, each in
//! turn is given a colour of its own. Every branch ends in a numbering, and the least edge list wins. Two branches
//! with the same edge list show an automorphism, which spares the branches that are its images.

use super::lists::ListGraph;
use crate::base::{Budget, Diagnostic, Result, limits};

type Edges = Vec<(u32, u32)>;

/// The same graph on the vertices from 0, numbered alike for all graphs isomorphic to it.
pub(super) fn canonical(graph: &ListGraph, budget: &Budget) -> Result<ListGraph> {
    // Each component is labelled by itself. Sorting them makes their order canonical too.
    let mut components = Vec::new();
    for component in graph.components() {
        components.push((component.vertices().len() as i64, least_edges(&component, budget)?));
    }
    components.sort_unstable();
    let mut offset = 0;
    let mut edges = Vec::new();
    for (vertex_count, own_edges) in components {
        edges.extend(own_edges.iter().map(|&(u, v)| (offset + i64::from(u), offset + i64::from(v))));
        offset += vertex_count;
    }
    Ok(ListGraph::new(0..offset, edges))
}

/// The edges of `graph` in its canonical numbering.
fn least_edges(graph: &ListGraph, budget: &Budget) -> Result<Edges> {
    let indices = |&v: &i64| graph.ends(v).filter_map(|end| Some(graph.index_of(end)? as u32)).collect();
    let ends: Vec<Vec<u32>> = graph.vertices().iter().map(indices).collect();
    let loops: Vec<u64> = (0..).zip(&ends).map(|(v, ends)| count_loops(v, ends) as u64).collect();
    let mut colours = vec![0; ends.len()];
    split_classes(&mut colours, &loops);
    let mut tree = SearchTree { ends, best: None, automorphisms: vec![], path: vec![], budget };
    tree.explore(colours, 0)?;
    Ok(tree.best.map(|leaf| leaf.edges).unwrap_or_default())
}

fn count_loops(vertex: u32, ends: &[u32]) -> usize {
    ends.iter().filter(|&&end| end == vertex).count()
}

/// The end of a branch, where every vertex has a colour of its own.
struct Leaf {
    /// The edges in the new numbering, ascending.
    edges: Edges,
    /// The new number of each vertex.
    numbers: Vec<u32>,
    /// The [`SearchTree::path`] that led here.
    path: Vec<u32>,
}

/// The search for the least leaf. Vertices are given by their indexes, and a vertex's colour is the number of vertices
/// in lesser classes.
struct SearchTree<'a> {
    /// For each vertex, the far ends of its edges, ascending.
    ends: Vec<Vec<u32>>,
    best: Option<Leaf>,
    /// The automorphisms found so far, each as the image of every vertex.
    automorphisms: Vec<Vec<u32>>,
    /// The vertices that were given colours of their own on the way to the current node.
    path: Vec<u32>,
    budget: &'a Budget,
}

impl SearchTree<'_> {
    /// Splits classes by the colours of their vertices' neighbours, until none splits.
    ///
    /// The signature is a hash, but any function of the neighbours' colours is sound here: a collision only leaves more
    /// for the search to do.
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
    fn are_twins(&self, u: u32, v: u32) -> bool {
        let others = |of: u32| self.ends[of as usize].iter().filter(move |&&end| end != u && end != v);
        let loops = |of: u32| count_loops(of, &self.ends[of as usize]);
        others(u).eq(others(v)) && loops(u) == loops(v)
    }

    /// Searches the subtree of the node that has these `colours`. Returns the length of the path at which the search
    /// goes on, which is less than the present one if an automorphism has shown that the nodes between hold nothing new.
    fn explore(&mut self, mut colours: Vec<u32>, depth: usize) -> Result<usize> {
        if depth > limits::REENTRY {
            return Err(Diagnostic::limit("limit reached: this graph has too many symmetries for `canonical`"));
        }
        let class = loop {
            self.refine(&mut colours)?;
            let mut sizes = vec![0; colours.len()];
            for &colour in &colours {
                sizes[colour as usize] += 1;
            }
            let Some(colour) = sizes.iter().position(|&size| size > 1) else { return Ok(self.reach_leaf(colours)) };
            let class: Vec<u32> = (0..colours.len() as u32).filter(|&v| colours[v as usize] == colour as u32).collect();
            if !class[1..].iter().all(|&v| self.are_twins(class[0], v)) {
                break class;
            }
            // Twins may be numbered in any order.
            for (offset, &v) in (0..).zip(&class) {
                colours[v as usize] += offset;
            }
        };
        let mut tried: Vec<u32> = Vec::new();
        for &vertex in &class {
            if self.is_image(vertex, &tried, &colours)? {
                continue;
            }
            tried.push(vertex);
            let mut next = colours.clone();
            for &other in class.iter().filter(|&&other| other != vertex) {
                next[other as usize] += 1;
            }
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
            if !seen[at as usize] {
                seen[at as usize] = true;
                reached.extend(maps.iter().map(|map| map[at as usize]));
            }
        }
        Ok(tried.iter().any(|&other| seen[other as usize]))
    }

    /// Compares a numbering with the best so far. Returns what [`SearchTree::explore`] does.
    fn reach_leaf(&mut self, numbers: Vec<u32>) -> usize {
        let arcs = numbers.iter().zip(&self.ends).flat_map(|(&u, ends)| ends.iter().map(move |&end| (u, end)));
        let mut edges: Edges = arcs.map(|(u, end)| (u, numbers[end as usize])).filter(|(u, v)| u <= v).collect();
        edges.sort_unstable();
        match &self.best {
            Some(best) if best.edges == edges => {
                let mut by_number = vec![0; numbers.len()];
                for (v, &number) in (0..).zip(&best.numbers) {
                    by_number[number as usize] = v;
                }
                self.automorphisms.push(numbers.iter().map(|&number| by_number[number as usize]).collect());
                // The whole branch since the two paths parted is an image of one that is done.
                return self.path.iter().zip(&best.path).take_while(|(a, b)| a == b).count();
            }
            Some(best) if best.edges < edges => {}
            Some(_) | None => self.best = Some(Leaf { edges, numbers, path: self.path.clone() }),
        }
        self.path.len()
    }
}

/// A hash of a colour, mixed well enough that sums of different colours seldom agree.
fn scramble(colour: u32) -> u64 {
    let x = (u64::from(colour) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}

/// Splits each class by the signatures of its vertices. Returns true if any class was split.
fn split_classes(colours: &mut [u32], signatures: &[u64]) -> bool {
    let mut order: Vec<(u32, u64, usize)> = (0..colours.len()).map(|v| (colours[v], signatures[v], v)).collect();
    order.sort_unstable();
    let mut before = 0;
    let mut changed = false;
    for class in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        changed |= class[0].0 != before;
        for &(_, _, v) in class {
            colours[v] = before;
        }
        before += class.len() as u32;
    }
    changed
}
