//! Canonical labelling of graphs, by individualisation and refinement (McKay, *Practical graph isomorphism*, 1981).
//!
//! Colours are refined until each class looks the same from every other. While a class has several vertices, each in
//! turn is given a colour of its own. Every branch ends in a numbering. The one with the least sizes of classes on its
//! way wins, and among those the least edge list. Two branches with the same edge list show an automorphism, which
//! spares the branches that are its images.

use std::cmp::Ordering;

use super::colouring::Colouring;
use super::lists::ListGraph;
use crate::base::{Budget, Diagnostic, Result, limits};

/// The same graph on the vertices from 0, numbered alike for all graphs isomorphic to it.
pub(super) fn canonical(graph: &ListGraph, budget: &Budget) -> Result<ListGraph> {
    // Each component is labelled by itself. Sorting them makes their order canonical too.
    let components = graph.components().into_iter().map(|component| least_numbering(&component, budget));
    let mut components: Vec<ListGraph> = components.collect::<Result<_>>()?;
    components.sort_unstable();
    let mut components = components.into_iter();
    let mut whole = components.next().unwrap_or_default();
    for component in components {
        let offset = whole.vertices().len();
        for index in 0..component.vertices().len() {
            whole.push((offset + index) as i64, component.ends_at(index).iter().map(|end| offset as u32 + end));
        }
    }
    Ok(whole)
}

/// A connected `graph` in its canonical numbering.
fn least_numbering(graph: &ListGraph, budget: &Budget) -> Result<ListGraph> {
    let vertices = 0..graph.vertices().len() as u32;
    let mut colouring = Colouring::new(vertices.len());
    let mut loops: Vec<u32> = vertices.clone().map(|vertex| count_loops(graph, vertex) as u32).collect();
    colouring.split_by(&mut vertices.filter(|&vertex| loops[vertex as usize] > 0).collect(), &mut loops);
    let mut tree = SearchTree { graph, best: None, least_sizes: vec![], automorphisms: vec![], path: vec![], budget };
    tree.explore(colouring, 0)?;
    Ok(tree.best.map(|leaf| leaf.numbered).unwrap_or_default())
}

fn count_loops(graph: &ListGraph, vertex: u32) -> usize {
    graph.ends_at(vertex as usize).iter().filter(|&&end| end == vertex).count()
}

/// The end of a branch, where every vertex has a colour of its own.
struct Leaf {
    /// The graph with those colours as its vertices.
    numbered: ListGraph,
    /// The vertex of each colour.
    order: Vec<u32>,
    /// The [`SearchTree::path`] that led here.
    path: Vec<u32>,
}

/// The search for the least leaf. Vertices are given by their indexes.
struct SearchTree<'a> {
    graph: &'a ListGraph,
    best: Option<Leaf>,
    /// The sizes of the classes at each node on the way to the best leaf, or to the current node if that is better.
    least_sizes: Vec<Vec<u32>>,
    /// The automorphisms found so far, each as the image of every vertex.
    automorphisms: Vec<Vec<u32>>,
    /// The vertices that were given colours of their own on the way to the current node.
    path: Vec<u32>,
    budget: &'a Budget,
}

impl SearchTree<'_> {
    /// Whether swapping `u` and `v` alone is an automorphism.
    fn are_twins(&self, u: u32, v: u32) -> bool {
        let others = |of: u32| self.graph.ends_at(of as usize).iter().filter(move |&&end| end != u && end != v);
        others(u).eq(others(v)) && count_loops(self.graph, u) == count_loops(self.graph, v)
    }

    /// Searches the subtree of the node that has this `colouring`. Returns the length of the path at which the search
    /// goes on, which is less than the present one if an automorphism has shown that the nodes between hold nothing
    /// new.
    fn explore(&mut self, mut colouring: Colouring, depth: usize) -> Result<usize> {
        if depth > limits::REENTRY {
            return Err(Diagnostic::limit("limit reached: this graph has too many symmetries for `canonical`"));
        }
        let class = loop {
            self.budget.tick(colouring.order.len() + colouring.refine(self.graph))?;
            let Some(class) = colouring.first_crowded().map(<[u32]>::to_vec) else { break vec![] };
            if !class[1..].iter().all(|&v| self.are_twins(class[0], v)) {
                break class;
            }
            // Twins may be numbered in any order.
            for &twin in &class[1..] {
                colouring.split_off(&[twin]);
            }
        };
        if !self.may_lead_to_best(&colouring, depth) {
            return Ok(self.path.len());
        }
        if class.is_empty() {
            return Ok(self.reach_leaf(colouring));
        }
        let mut tried: Vec<u32> = Vec::new();
        for &vertex in &class {
            if !tried.is_empty() && self.is_image(vertex, &tried, &colouring.colours)? {
                continue;
            }
            tried.push(vertex);
            let mut next = colouring.clone();
            next.split_off(&[vertex]);
            self.path.push(vertex);
            let resume = self.explore(next, depth + 1)?;
            self.path.pop();
            if resume < self.path.len() {
                return Ok(resume);
            }
        }
        Ok(self.path.len())
    }

    /// Compares the sizes of the classes at this `depth` with the least so far. Less than those beats the best leaf.
    fn may_lead_to_best(&mut self, colouring: &Colouring, depth: usize) -> bool {
        let order = self.least_sizes.get(depth).map_or(Ordering::Less, |least| colouring.sizes.cmp(least));
        if order == Ordering::Less {
            self.least_sizes.truncate(depth);
            self.least_sizes.push(colouring.sizes.clone());
            self.best = None;
        }
        order != Ordering::Greater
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
    fn reach_leaf(&mut self, Colouring { order, places, .. }: Colouring) -> usize {
        let numbered = self.graph.renumbered(&order, &places);
        match &self.best {
            Some(best) if best.numbered == numbered => {
                self.automorphisms.push(places.iter().map(|&place| best.order[place as usize]).collect());
                // The whole branch since the two paths parted is an image of one that is done.
                return self.path.iter().zip(&best.path).take_while(|(a, b)| a == b).count();
            }
            Some(best) if best.numbered < numbered => {}
            Some(_) | None => self.best = Some(Leaf { numbered, order, path: self.path.clone() }),
        }
        self.path.len()
    }
}
