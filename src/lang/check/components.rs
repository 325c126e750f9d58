//! The strongly connected components of a directed graph, by Tarjan's algorithm.
//!
//! The search keeps its path in a vector, because a file may chain any number of declarations. A node is numbered by
//! its place on the stack of unfinished nodes, counted from 1, which orders the nodes on it as their times of discovery
//! do.

/// The low-link of a node that the search has not reached.
const UNSEEN: usize = 0;
/// The low-link of a node whose component is complete. It lowers no other low-link.
const DONE: usize = usize::MAX;

/// A node on the path of the depth-first search.
struct PathNode {
    node: usize,
    /// Its place on the stack.
    number: usize,
    /// The index of the next edge to follow.
    next_edge: usize,
}

/// The components of the graph in which `edges[v]` lists the successors of `v`. Each comes after all that it leads to.
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut low = vec![UNSEEN; edges.len()];
    let mut stack = Vec::new();
    let mut path = Vec::new();
    let mut components = Vec::new();
    for root in 0..edges.len() {
        let mut reached = Some(root);
        loop {
            if let Some(node) = reached
                && low[node] == UNSEEN
            {
                stack.push(node);
                low[node] = stack.len();
                path.push(PathNode { node, number: stack.len(), next_edge: 0 });
            }
            let Some(current) = path.last_mut() else { break };
            let successors = &edges[current.node];
            reached = successors.get(current.next_edge).copied();
            if reached.is_some() {
                current.next_edge += 1;
                continue;
            }
            low[current.node] = successors.iter().map(|&next| low[next]).fold(current.number, usize::min);
            // A node that reaches nothing below itself on the stack is the first of its component.
            if low[current.node] == current.number {
                let members = stack.split_off(current.number - 1);
                for &member in &members {
                    low[member] = DONE;
                }
                components.push(members);
            }
            path.pop();
        }
    }
    components
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_component_comes_after_those_that_it_leads_to() {
        let edges = [vec![1], vec![2, 3], vec![1], vec![3], vec![0, 3]];
        assert_eq!(super::components(&edges), [vec![3], vec![1, 2], vec![0], vec![4]]);
    }
}
