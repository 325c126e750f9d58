//! Any graph, as the sorted list of its vertices, and for each the far ends of its edges.
//!
//! The ends are indexes into that list, so that no pass over the graph has to look a vertex up.

/// Stands for no index.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ListGraph {
    /// Ascending.
    vertices: Vec<i64>,
    /// For each vertex, where its ends stop in `ends`.
    stops: Vec<u32>,
    /// Ascending for each vertex. An edge stands here from both ends, and a loop once.
    ends: Vec<u32>,
}

/// A vertex on the path of a depth-first search. Vertices are given by their indexes.
struct PathEntry<Ends> {
    vertex: usize,
    /// The far ends of the edges that are still to be followed.
    ends: Ends,
    /// The parent, until the edge back to it has been skipped. A second edge to the parent closes a cycle.
    came_from: Option<usize>,
}

impl ListGraph {
    /// The ends of the edges count as vertices, listed or not.
    pub fn new(vertices: impl IntoIterator<Item = i64>, edges: impl IntoIterator<Item = (i64, i64)>) -> ListGraph {
        let both_ways = |(u, v)| [(u, v), (v, u)].into_iter().take(if u == v { 1 } else { 2 });
        let mut arcs: Vec<(i64, i64)> = edges.into_iter().flat_map(both_ways).collect();
        arcs.sort_unstable();
        let mut vertices: Vec<i64> = vertices.into_iter().chain(arcs.iter().map(|arc| arc.0)).collect();
        vertices.sort();
        vertices.dedup();
        let mut graph = ListGraph { vertices, ..ListGraph::default() };
        let mut arcs = arcs.into_iter().peekable();
        for &vertex in &graph.vertices {
            while let Some((_, end)) = arcs.next_if(|arc| arc.0 == vertex) {
                graph.ends.push(graph.vertices.partition_point(|&other| other < end) as u32);
            }
            graph.stops.push(graph.ends.len() as u32);
        }
        graph
    }

    /// A graph with no vertex yet, and with room for as many vertices and edges as `like` has.
    fn with_room_of(like: &ListGraph) -> ListGraph {
        let count = like.vertices.len();
        ListGraph {
            vertices: Vec::with_capacity(count),
            stops: Vec::with_capacity(count),
            ends: Vec::with_capacity(like.ends.len()),
        }
    }

    /// Adds a `vertex` that is greater than all so far, whose edges go to those with these indexes.
    #[inline(always)]
    pub fn push(&mut self, vertex: i64, ends: impl Iterator<Item = u32>) {
        self.vertices.push(vertex);
        self.ends.extend(ends);
        self.stops.push(self.ends.len() as u32);
    }

    pub fn vertices(&self) -> &[i64] {
        &self.vertices
    }

    /// The indexes of the far ends of the edges at the vertex with this `index`, ascending.
    #[inline(always)]
    pub fn ends_at(&self, index: usize) -> &[u32] {
        let start = index.checked_sub(1).map_or(0, |before| self.stops[before]);
        &self.ends[start as usize..self.stops[index] as usize]
    }

    /// The edges by the indexes of their ends, ascending, each with its lesser end first.
    pub fn indexed_edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        let arcs_from = |u: usize| self.ends_at(u).iter().map(move |&v| (u, v as usize));
        (0..self.vertices.len()).flat_map(arcs_from).filter(|(u, v)| u <= v)
    }

    /// The edges, ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> + Clone + '_ {
        self.indexed_edges().map(|(u, v)| (self.vertices[u], self.vertices[v]))
    }

    pub fn has_repeated_edge(&self) -> bool {
        (0..self.vertices.len()).any(|index| self.ends_at(index).windows(2).any(|two| two[0] == two[1]))
    }

    /// The number of vertices and arcs together, which is the cost of one pass.
    pub fn size(&self) -> usize {
        self.vertices.len() + self.ends.len()
    }

    pub fn index_of(&self, vertex: i64) -> Option<usize> {
        self.vertices.binary_search(&vertex).ok()
    }

    /// The far end of each edge at `vertex`, ascending.
    pub fn ends(&self, vertex: i64) -> impl Iterator<Item = i64> + Clone + '_ {
        self.index_of(vertex)
            .map_or(&[][..], |index| self.ends_at(index))
            .iter()
            .map(|&end| self.vertices[end as usize])
    }

    /// The graph without some vertices, which it need not have.
    pub fn without(&self, gone: impl Iterator<Item = i64>) -> ListGraph {
        let mut new_indexes = vec![0; self.vertices.len()];
        for index in gone.filter_map(|vertex| self.index_of(vertex)) {
            new_indexes[index] = NONE;
        }
        for (new, slot) in (0..).zip(new_indexes.iter_mut().filter(|slot| **slot != NONE)) {
            *slot = new;
        }
        let mut rest = ListGraph::with_room_of(self);
        for index in (0..self.vertices.len()).filter(|&index| new_indexes[index] != NONE) {
            let ends = self.ends_at(index).iter().map(|&end| new_indexes[end as usize]);
            rest.push(self.vertices[index], ends.filter(|&end| end != NONE));
        }
        rest
    }

    /// The graph without one copy of the edge, if it has one.
    pub fn cut(&self, (u, v): (i64, i64)) -> Option<ListGraph> {
        let (u, v) = (self.index_of(u)?, self.index_of(v)?);
        let mut rest = self.clone();
        for (from, to) in [(u, v), (v, u)].into_iter().take(if u == v { 1 } else { 2 }) {
            let own = rest.ends_at(from);
            let from_last = own.len() - own.binary_search(&(to as u32)).ok()?;
            rest.ends.remove(rest.stops[from] as usize - from_last);
            rest.stops[from..].iter_mut().for_each(|stop| *stop -= 1);
        }
        Some(rest)
    }

    /// The same graph on the vertices from 0, in this `order` of their indexes. `numbers` is the inverse of that.
    pub fn renumbered(&self, order: &[u32], numbers: &[u32]) -> ListGraph {
        let mut next_end = Vec::with_capacity(order.len());
        let mut total = 0;
        for &old in order {
            next_end.push(total);
            total += self.ends_at(old as usize).len() as u32;
        }
        // Each vertex is written into the lists of its neighbours, in the new order, which sorts those lists.
        let mut ends = vec![0; self.ends.len()];
        for (new, &old) in (0..).zip(order) {
            for &end in self.ends_at(old as usize) {
                let place = &mut next_end[numbers[end as usize] as usize];
                ends[*place as usize] = new;
                *place += 1;
            }
        }
        ListGraph { vertices: (0..order.len() as i64).collect(), stops: next_end, ends }
    }

    /// The edges that lie on no cycle, ascending.
    ///
    /// This is Tarjan's method: an edge of a depth-first tree is a bridge if no other edge leads from the subtree below
    /// it to a vertex above.
    pub fn bridges(&self) -> Vec<(i64, i64)> {
        // A root has depth 1, and a vertex that has not been reached has 0.
        let mut depth = vec![0; self.vertices.len()];
        // For each vertex, the least depth that an edge outside the tree reaches from its subtree.
        let mut low = vec![usize::MAX; self.vertices.len()];
        let mut bridges = Vec::new();
        let entry = |vertex: usize, came_from| PathEntry { vertex, ends: self.ends_at(vertex).iter(), came_from };
        for root in 0..self.vertices.len() {
            if depth[root] > 0 {
                continue;
            }
            depth[root] = 1;
            let mut path = vec![entry(root, None)];
            while let Some(last) = path.last_mut() {
                let at = last.vertex;
                match last.ends.next().map(|&end| end as usize) {
                    Some(next) if last.came_from == Some(next) => last.came_from = None,
                    Some(next) if depth[next] > 0 => low[at] = low[at].min(depth[next]),
                    Some(next) => {
                        depth[next] = depth[at] + 1;
                        path.push(entry(next, Some(at)));
                    }
                    None => {
                        path.pop();
                        let Some(&PathEntry { vertex: parent, .. }) = path.last() else { break };
                        low[parent] = low[parent].min(low[at]);
                        if low[at] >= depth[at] {
                            bridges.push((self.vertices[parent.min(at)], self.vertices[parent.max(at)]));
                        }
                    }
                }
            }
        }
        bridges.sort_unstable();
        bridges
    }

    /// The components, in the order of their least vertices.
    pub fn components(&self) -> Vec<ListGraph> {
        let mut component_of = vec![NONE; self.vertices.len()];
        let mut components: Vec<ListGraph> = Vec::new();
        let mut reached = Vec::with_capacity(self.vertices.len());
        for root in 0..self.vertices.len() {
            if component_of[root] != NONE {
                continue;
            }
            component_of[root] = components.len() as u32;
            reached.clear();
            reached.push(root as u32);
            let (mut visited, mut arcs) = (0, 0);
            while let Some(&at) = reached.get(visited) {
                visited += 1;
                arcs += self.ends_at(at as usize).len();
                for &next in self.ends_at(at as usize) {
                    if std::mem::replace(&mut component_of[next as usize], components.len() as u32) == NONE {
                        reached.push(next);
                    }
                }
            }
            if visited == self.vertices.len() {
                return vec![self.clone()];
            }
            components.push(ListGraph {
                vertices: Vec::with_capacity(visited),
                stops: Vec::with_capacity(visited),
                ends: Vec::with_capacity(arcs),
            });
        }
        // The vertices come in order, so the lists of each component stay sorted.
        let mut sizes = vec![0; components.len()];
        let next_index = |&component: &u32| {
            sizes[component as usize] += 1;
            sizes[component as usize] - 1
        };
        let new_indexes: Vec<u32> = component_of.iter().map(next_index).collect();
        for (index, &vertex) in self.vertices.iter().enumerate() {
            let ends = self.ends_at(index).iter().map(|&end| new_indexes[end as usize]);
            components[component_of[index] as usize].push(vertex, ends);
        }
        components
    }
}
