//! Any graph, as sorted lists of its vertices and arcs. An arc is an edge as seen from one of its ends.

#[derive(Clone, Debug, Default)]
pub(super) struct ListGraph {
    /// Ascending.
    vertices: Vec<i64>,
    /// Ascending. An edge stands here from both ends, and a loop once.
    arcs: Vec<(i64, i64)>,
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
        ListGraph { vertices, arcs }
    }

    pub fn vertices(&self) -> &[i64] {
        &self.vertices
    }

    /// The edges, ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> + Clone + '_ {
        self.arcs.iter().copied().filter(|(u, v)| u <= v)
    }

    pub fn has_repeated_edge(&self) -> bool {
        self.arcs.windows(2).any(|two| two[0] == two[1])
    }

    /// The number of vertices and arcs together, which is the cost of one pass.
    pub fn size(&self) -> usize {
        self.vertices.len() + self.arcs.len()
    }

    pub fn index_of(&self, vertex: i64) -> Option<usize> {
        self.vertices.binary_search(&vertex).ok()
    }

    /// The far end of each edge at `vertex`, ascending.
    pub fn ends(&self, vertex: i64) -> impl Iterator<Item = i64> + Clone + '_ {
        let from = self.arcs.partition_point(|arc| arc.0 < vertex);
        self.arcs[from..].iter().take_while(move |arc| arc.0 == vertex).map(|arc| arc.1)
    }

    /// The subgraph on the vertices that `keep` accepts.
    pub fn induced(&self, keep: impl Fn(i64) -> bool) -> ListGraph {
        ListGraph {
            vertices: self.vertices.iter().copied().filter(|&v| keep(v)).collect(),
            arcs: self.arcs.iter().copied().filter(|&(u, v)| keep(u) && keep(v)).collect(),
        }
    }

    /// The graph without one copy of the edge, if it has one.
    pub fn cut(&self, (u, v): (i64, i64)) -> Option<ListGraph> {
        let mut rest = self.clone();
        rest.arcs.remove(rest.arcs.binary_search(&(u, v)).ok()?);
        if u != v {
            rest.arcs.remove(rest.arcs.binary_search(&(v, u)).ok()?);
        }
        Some(rest)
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
        let entry = |vertex: usize, came_from| PathEntry { vertex, ends: self.ends(self.vertices[vertex]), came_from };
        for root in 0..self.vertices.len() {
            if depth[root] > 0 {
                continue;
            }
            depth[root] = 1;
            let mut path = vec![entry(root, None)];
            while let Some(last) = path.last_mut() {
                let at = last.vertex;
                match last.ends.next().and_then(|end| self.index_of(end)) {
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
        const UNREACHED: usize = usize::MAX;
        let mut component_of = vec![UNREACHED; self.vertices.len()];
        let mut components: Vec<ListGraph> = Vec::new();
        let mut pending = Vec::new();
        for (index, &vertex) in self.vertices.iter().enumerate() {
            if component_of[index] == UNREACHED {
                component_of[index] = components.len();
                pending.push(vertex);
                while let Some(at) = pending.pop() {
                    for next in self.ends(at).filter_map(|end| self.index_of(end)) {
                        if component_of[next] == UNREACHED {
                            component_of[next] = components.len();
                            pending.push(self.vertices[next]);
                        }
                    }
                }
                components.push(ListGraph::default());
            }
            // The vertices come in order, so the lists of each component stay sorted.
            let component = &mut components[component_of[index]];
            component.vertices.push(vertex);
            component.arcs.extend(self.ends(vertex).map(|end| (vertex, end)));
        }
        components
    }
}
