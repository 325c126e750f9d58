//! Any graph, as sorted lists of its vertices and arcs.

#[derive(Clone, Debug, Default)]
pub(super) struct ListGraph {
    /// Ascending.
    vertices: Vec<i64>,
    /// Ascending. An edge stands here from both ends, and a loop once.
    arcs: Vec<(i64, i64)>,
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

    /// Ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> + Clone + '_ {
        self.arcs.iter().copied().filter(|(u, v)| u <= v)
    }

    pub fn has_repeated_edge(&self) -> bool {
        self.arcs.windows(2).any(|two| two[0] == two[1])
    }

    /// Vertices and arcs together: the cost of one pass.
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

    /// The edges that lie on no cycle, ascending: in a depth-first tree, those that nothing below reaches back over.
    pub fn bridges(&self) -> Vec<(i64, i64)> {
        let (mut depth, mut low) = (vec![0; self.vertices.len()], vec![usize::MAX; self.vertices.len()]);
        let mut bridges = Vec::new();
        for root in 0..self.vertices.len() {
            // Each entry: a vertex, its ends still to see, and the way it came until that edge has been passed over.
            let mut path = vec![(root, self.ends(self.vertices[root]), None)];
            path.retain(|_| depth[root] == 0);
            while let (height, Some((at, ends, came_from))) = (path.len(), path.last_mut()) {
                let at = *at;
                depth[at] = height;
                match ends.next().and_then(|end| self.index_of(end)) {
                    Some(next) if came_from.take_if(|parent| *parent == next).is_some() => {}
                    Some(next) if depth[next] > 0 => low[at] = low[at].min(depth[next]),
                    Some(next) => path.push((next, self.ends(self.vertices[next]), Some(at))),
                    None => {
                        path.pop();
                        let Some(&(parent, ..)) = path.last() else { break };
                        low[parent] = low[parent].min(low[at]);
                        bridges.extend(
                            (low[at] >= height).then(|| (self.vertices[parent.min(at)], self.vertices[parent.max(at)])),
                        );
                    }
                }
            }
        }
        bridges.sort_unstable();
        bridges
    }

    /// Listed by least vertex.
    pub fn components(&self) -> Vec<ListGraph> {
        let mut owner = vec![usize::MAX; self.vertices.len()];
        let mut parts: Vec<ListGraph> = Vec::new();
        let mut reached = Vec::new();
        for (first, &vertex) in self.vertices.iter().enumerate() {
            if owner[first] == usize::MAX {
                owner[first] = parts.len();
                reached.push(vertex);
                while let Some(at) = reached.pop() {
                    for next in self.ends(at).filter_map(|end| self.index_of(end)) {
                        if std::mem::replace(&mut owner[next], parts.len()) == usize::MAX {
                            reached.push(self.vertices[next]);
                        }
                    }
                }
                parts.push(ListGraph::default());
            }
            let part = &mut parts[owner[first]];
            part.vertices.push(vertex);
            part.arcs.extend(self.ends(vertex).map(|end| (vertex, end)));
        }
        parts
    }
}
