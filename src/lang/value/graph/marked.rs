//! Canonical labelling of a graph together with some sets of its vertices, such as roots or colours.
//!
//! Vertices are of one *kind* if they have as many loops and lie in the same sets. Each vertex is given as many loops
//! as the rank of its kind, which no renumbering changes. The canonical form of that graph then tells the kinds too.

use std::collections::BTreeSet;

use super::Graph;
use crate::base::{Budget, Result};
use crate::lang::value::Value;

/// The memory that a loop takes while the graph is labelled.
const LOOP_BYTES: usize = 48;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    loops: usize,
    /// The indexes of the sets that hold the vertex.
    marks: Vec<usize>,
}

impl Graph {
    fn loops_at(&self, vertex: i64) -> usize {
        self.ends(vertex).filter(|&end| end == vertex).count()
    }

    /// This graph with so many `loops` at each vertex, in place of its own.
    fn with_loops(&self, loops: impl Iterator<Item = usize>) -> Graph {
        let added = self.vertices().zip(loops).flat_map(|(vertex, count)| std::iter::repeat_n((vertex, vertex), count));
        Graph::new(self.vertices(), self.edges().filter(|(u, v)| u != v).chain(added))
    }

    /// As [`Graph::canonical`], and the `marks` in the new numbers. What is no vertex is left out of them.
    pub fn canonical_marked(&self, marks: &[Value], budget: &Budget) -> Result<(Graph, Vec<Value>)> {
        let mut kinds = Vec::new();
        for vertex in self.vertices() {
            budget.tick(marks.len())?;
            let holding = (0..marks.len()).filter(|&index| marks[index].contains(&Value::Int(vertex)));
            kinds.push(Kind { loops: self.loops_at(vertex), marks: holding.collect() });
        }
        let by_rank: Vec<&Kind> = kinds.iter().collect::<BTreeSet<_>>().into_iter().collect();
        let ranks = kinds.iter().map(|kind| by_rank.partition_point(|&other| other < kind));
        budget.reserve_items(ranks.clone().map(|rank| rank as u128).sum(), LOOP_BYTES)?;

        let numbered = self.with_loops(ranks).canonical(budget)?;
        let kind_of = |vertex: i64| by_rank[numbered.loops_at(vertex)];
        let mut members = vec![Vec::new(); marks.len()];
        for vertex in numbered.vertices() {
            for &index in &kind_of(vertex).marks {
                members[index].push(Value::Int(vertex));
            }
        }
        let graph = numbered.with_loops(numbered.vertices().map(|vertex| kind_of(vertex).loops));
        Ok((graph, members.into_iter().map(Value::set).collect()))
    }
}
