//! The part of a game that an outcome search has met, with its edges reversed, so that a win or a loss can be passed
//! back to the positions that it decides.

use crate::base::pages::prefer_huge;
use crate::theory::Outcome;

/// What is known of a node: that it is won, that it is lost, or else how many of its options are not yet won.
///
/// It is one word and not an enum, since the search waits mostly for memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeStatus(u32);

impl NodeStatus {
    pub const WON: NodeStatus = NodeStatus(u32::MAX);
    pub const LOST: NodeStatus = NodeStatus(u32::MAX - 1);
    /// Undecided. No edge leaves a node that is not yet expanded, so nothing counts this down.
    const UNEXPANDED: NodeStatus = NodeStatus(1);

    /// The status of a node with no lost option, and with `count` that are not yet won.
    #[inline(always)]
    pub fn waiting_for(count: u32) -> NodeStatus {
        if count == 0 { NodeStatus::LOST } else { NodeStatus(count) }
    }

    #[inline(always)]
    pub fn is_undecided(self) -> bool {
        self.0 < NodeStatus::LOST.0
    }

    #[inline(always)]
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            NodeStatus::WON => Some(Outcome::Win),
            NodeStatus::LOST => Some(Outcome::Lose),
            _ => None,
        }
    }
}

/// The number of an edge, counted from 1. A list of edges ends with [`NO_EDGE`].
type EdgeLink = u32;
const NO_EDGE: EdgeLink = 0;

#[derive(Clone, Copy)]
struct ProofNode {
    status: NodeStatus,
    /// The head of the linked list of the edges into this node.
    last_edge: EdgeLink,
}

/// A move, in the list of the node that it leads to.
#[derive(Clone, Copy)]
struct BackEdge {
    source: u32,
    previous: EdgeLink,
}

/// Nodes are numbered from 0, in the order in which they were added.
#[derive(Default)]
pub(super) struct ProofGraph {
    nodes: Vec<ProofNode>,
    edges: Vec<BackEdge>,
    /// The work list of [`ProofGraph::set_status`], kept for its allocation.
    newly_decided: Vec<u32>,
}

/// The nodes with a move to one node, given the `link` at the head of its list.
#[inline(always)]
fn sources(edges: &[BackEdge], mut link: EdgeLink) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        // `NO_EDGE` wraps around, so that one test serves for the end of the list and for the bounds.
        let edge = edges.get((link as usize).wrapping_sub(1))?;
        link = edge.previous;
        Some(edge.source)
    })
}

impl ProofGraph {
    /// With fewer edges than this, no count of options can be taken for a win or a loss.
    pub const MOST_EDGES: usize = NodeStatus::LOST.0 as usize;

    #[inline(always)]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..])
    }

    pub fn prefer_huge_pages(&self) {
        prefer_huge(&self.edges);
        prefer_huge(&self.nodes);
    }

    #[inline(always)]
    pub fn status(&self, node: usize) -> NodeStatus {
        self.nodes[node].status
    }

    /// Reads the `nodes` for no other purpose than to bring them into the cache, many at once.
    #[inline(always)]
    pub fn fetch(&self, nodes: impl Iterator<Item = usize>) {
        std::hint::black_box(nodes.fold(0, |all, node| all ^ self.nodes[node].status.0));
    }

    #[inline(always)]
    pub fn add_node(&mut self) {
        self.nodes.push(ProofNode { status: NodeStatus::UNEXPANDED, last_edge: NO_EDGE });
    }

    #[inline(always)]
    pub fn add_edge(&mut self, source: usize, target: usize) {
        let target = &mut self.nodes[target];
        self.edges.push(BackEdge { source: source as u32, previous: target.last_edge });
        target.last_edge = self.edges.len() as EdgeLink;
    }

    /// Sets the status of a `node` that has just been expanded. A win or a loss is passed back as far as it goes.
    #[inline(always)]
    pub fn set_status(&mut self, node: usize, status: NodeStatus) {
        self.nodes[node].status = status;
        if !status.is_undecided() {
            self.pass_back(node);
        }
    }

    fn pass_back(&mut self, decided: usize) {
        self.newly_decided.push(decided as u32);
        while let Some(option) = self.newly_decided.pop() {
            let option = self.nodes[option as usize];
            for source in sources(&self.edges, option.last_edge) {
                let status = &mut self.nodes[source as usize].status;
                if !status.is_undecided() {
                    continue;
                }
                *status = if option.status == NodeStatus::LOST {
                    NodeStatus::WON
                } else {
                    NodeStatus::waiting_for(status.0 - 1)
                };
                if !status.is_undecided() {
                    self.newly_decided.push(source);
                }
            }
        }
    }

    /// For each node, whether it is a draw: undecided, with no way through undecided nodes to one of the `incomplete`,
    /// whose options are not all in the graph.
    pub fn draws(&self, incomplete: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut is_draw: Vec<bool> = self.nodes.iter().map(|node| node.status.is_undecided()).collect();
        let mut in_doubt: Vec<u32> = incomplete.collect();
        in_doubt.retain(|&node| std::mem::take(&mut is_draw[node as usize]));
        while let Some(node) = in_doubt.pop() {
            for source in sources(&self.edges, self.nodes[node as usize].last_edge) {
                if std::mem::take(&mut is_draw[source as usize]) {
                    in_doubt.push(source);
                }
            }
        }
        is_draw
    }
}
