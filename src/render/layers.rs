//! Lays a directed graph out in layers, from the top down, after Sugiyama, Tagawa and Toda (1981).
//!
//! 1. An edge that would close a cycle is turned round, and each node goes one layer below its lowest source.
//! 2. An edge gets a slot of its own in every layer that it crosses, so that it passes beside the nodes. If there are
//!    labels, an extra layer lies between each two layers of nodes, and a label is its edge's slot in one of those.
//! 3. Each layer is sorted by the mean place of its neighbours, in sweeps down and up. The order with the fewest
//!    crossings is kept.
//! 4. Each slot moves toward its neighbours as far as the others of its layer let it.

use super::drawing::Point;
use crate::base::{Budget, Result};

pub(super) const LABEL_HEIGHT: f64 = 14.0;
/// The least space beside a node or a label, and between two edges.
const NODE_GAP: f64 = 18.0;
const EDGE_GAP: f64 = 8.0;
const ORDERING_ROUNDS: usize = 12;
const PLACING_ROUNDS: usize = 40;
/// Two slots of one edge pull on each other this much harder than on a node, which keeps long edges straight.
const STRAIGHTNESS: f64 = 4.0;
/// A slight pull to the middle, which gives a node with no edge a place too.
const CENTRING: f64 = 1e-6;
/// The least height between two layers, without labels and with them, and the most.
const LEAST_DROP: f64 = 40.0;
const LEAST_DROP_WITH_LABELS: f64 = 26.0;
const MOST_DROP: f64 = 140.0;
/// How much of a node's side is kept free of edges for its round corners, and the most space between two edges there.
const CORNERS_WIDTH: f64 = 16.0;
const WIDEST_PORT_GAP: f64 = 22.0;

pub(super) struct Node {
    pub width: f64,
    /// Room to keep free at its right.
    pub margin: f64,
}

/// An edge between two different nodes.
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub label_width: Option<f64>,
}

pub(super) struct Route {
    /// From the border of the edge's source to that of its target. The line is upright at each of these.
    pub points: Vec<Point>,
    /// The centre of the label.
    pub label: Option<Point>,
}

pub(super) struct Layout {
    /// One for each node.
    pub centres: Vec<Point>,
    /// One for each edge.
    pub routes: Vec<Route>,
}

/// A node, or the place where an edge crosses a layer. The nodes come first, under their own numbers.
#[derive(Default)]
struct LayerSlot {
    layer: usize,
    /// How far the slot reaches to the left and to the right of `x`, with half of each gap.
    reach_left: f64,
    reach_right: f64,
    /// The slots that it is joined to in the layer above, and in the layer below.
    above: Vec<usize>,
    below: Vec<usize>,
    /// While the layers are ordered, its index in its layer. Afterwards, its place in the picture.
    x: f64,
}

/// The slots of one edge from the top down, its two nodes included.
struct Chain {
    slots: Vec<usize>,
    /// Whether the edge points upward.
    is_turned: bool,
    /// The slot that holds the label.
    label: Option<usize>,
}

struct Layers {
    slots: Vec<LayerSlot>,
    /// The slots of each layer, from left to right.
    rows: Vec<Vec<usize>>,
    node_count: usize,
}

/// All the `nodes` have one height.
pub(super) fn lay_out(nodes: &[Node], node_height: f64, edges: &[Edge], budget: &Budget) -> Result<Layout> {
    let downward = turn_cycles(nodes.len(), edges, budget)?;
    let has_labels = edges.iter().any(|edge| edge.label_width.is_some());
    let spacing = if has_labels { 2 } else { 1 };
    let mut layers = Layers::of_nodes(nodes, &downward, spacing, budget)?;
    let chains: Vec<Chain> = edges.iter().zip(&downward).map(|(edge, &ends)| layers.add_chain(edge, ends)).collect();
    layers.order(budget)?;
    layers.place(budget)?;

    let bands = layers.bands(spacing, node_height);
    let centre = |slot: usize| {
        let (top, bottom) = bands[layers.slots[slot].layer];
        (layers.slots[slot].x, (top + bottom) / 2.0)
    };
    let route = |index: usize| {
        let chain = &chains[index];
        let mut points = Vec::new();
        for &slot in &chain.slots {
            let LayerSlot { x, layer, .. } = layers.slots[slot];
            points.extend([(x, bands[layer].0), (x, bands[layer].1)]);
        }
        // The edge ends at the borders of its nodes.
        points.remove(0);
        points.pop();
        let last = points.len() - 1;
        points[0].0 += layers.port(&chains, index, EdgeEnd::Upper, nodes);
        points[last].0 += layers.port(&chains, index, EdgeEnd::Lower, nodes);
        if chain.is_turned {
            points.reverse();
        }
        Route { points, label: chain.label.map(centre) }
    };
    Ok(Layout { centres: (0..nodes.len()).map(centre).collect(), routes: (0..edges.len()).map(route).collect() })
}

/// The upper and the lower end of each edge. Earlier edges keep their direction in preference to later ones.
fn turn_cycles(node_count: usize, edges: &[Edge], budget: &Budget) -> Result<Vec<(usize, usize)>> {
    let mut successors = vec![Vec::new(); node_count];
    let mut downward = Vec::new();
    for edge in edges {
        let mut is_reached = vec![false; node_count];
        let mut waiting = vec![edge.to];
        while let Some(node) = waiting.pop() {
            budget.tick(1)?;
            if !std::mem::replace(&mut is_reached[node], true) {
                waiting.extend(&successors[node]);
            }
        }
        let (upper, lower) = if is_reached[edge.from] { (edge.to, edge.from) } else { (edge.from, edge.to) };
        successors[upper].push(lower);
        downward.push((upper, lower));
    }
    Ok(downward)
}

#[derive(Clone, Copy)]
enum EdgeEnd {
    Upper,
    Lower,
}

impl Chain {
    /// The node at this `end`, and the slot next to it.
    fn at(&self, end: EdgeEnd) -> (usize, usize) {
        match end {
            EdgeEnd::Upper => (self.slots[0], self.slots[1]),
            EdgeEnd::Lower => (self.slots[self.slots.len() - 1], self.slots[self.slots.len() - 2]),
        }
    }
}

impl Layers {
    /// Each node is `spacing` layers below the lowest one with an edge to it.
    fn of_nodes(nodes: &[Node], downward: &[(usize, usize)], spacing: usize, budget: &Budget) -> Result<Layers> {
        let slot = |node: &Node| {
            let half = (node.width + NODE_GAP) / 2.0;
            LayerSlot { reach_left: half, reach_right: half + node.margin, ..LayerSlot::default() }
        };
        let mut slots: Vec<LayerSlot> = nodes.iter().map(slot).collect();
        while let Some(&(upper, lower)) =
            downward.iter().find(|&&(upper, lower)| slots[lower].layer < slots[upper].layer + spacing)
        {
            budget.tick(downward.len())?;
            slots[lower].layer = slots[upper].layer + spacing;
        }
        let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
        for (index, slot) in slots.iter().enumerate() {
            rows[slot.layer].push(index);
        }
        Ok(Layers { slots, rows, node_count: nodes.len() })
    }

    /// Adds a slot for the `edge` to each layer between its `upper` and its `lower` node.
    fn add_chain(&mut self, edge: &Edge, (upper, lower): (usize, usize)) -> Chain {
        let is_turned = upper != edge.from;
        let crossed = self.slots[upper].layer + 1..self.slots[lower].layer;
        let mut chain = Chain { slots: vec![upper], is_turned, label: None };
        for layer in crossed.clone() {
            // A label stands next to the edge's source, where the reader looks for the choices.
            let is_by_source = layer == if is_turned { crossed.end - 1 } else { crossed.start };
            let label_width = if is_by_source { edge.label_width } else { None };
            let half = (label_width.unwrap_or(0.0) + EDGE_GAP) / 2.0;
            if label_width.is_some() {
                chain.label = Some(self.slots.len());
            }
            chain.slots.push(self.slots.len());
            self.rows[layer].push(self.slots.len());
            self.slots.push(LayerSlot { layer, reach_left: half, reach_right: half, ..LayerSlot::default() });
        }
        chain.slots.push(lower);
        for pair in chain.slots.windows(2) {
            self.slots[pair[0]].below.push(pair[1]);
            self.slots[pair[1]].above.push(pair[0]);
        }
        chain
    }

    /// Gives each slot of `layer` its index there as its `x`.
    fn number(&mut self, layer: usize) {
        for (index, &slot) in self.rows[layer].iter().enumerate() {
            self.slots[slot].x = index as f64;
        }
    }

    /// How many pairs of edges of the slots `left` and `right` cross on the side that `neighbours` picks.
    fn crossings_between(&self, left: usize, right: usize, neighbours: fn(&LayerSlot) -> &[usize]) -> usize {
        let further_left = |&of_left: &usize| {
            neighbours(&self.slots[right]).iter().filter(|&&other| self.slots[other].x < self.slots[of_left].x).count()
        };
        neighbours(&self.slots[left]).iter().map(further_left).sum()
    }

    fn crossings(&self, budget: &Budget) -> Result<usize> {
        let mut count = 0;
        for row in &self.rows {
            budget.tick(row.len() * row.len())?;
            for (index, &left) in row.iter().enumerate() {
                count += row[index + 1..]
                    .iter()
                    .map(|&right| self.crossings_between(left, right, |slot| &slot.below))
                    .sum::<usize>();
            }
        }
        Ok(count)
    }

    /// Orders each layer so that few edges cross.
    fn order(&mut self, budget: &Budget) -> Result<()> {
        let height = self.rows.len();
        for layer in 0..height {
            self.number(layer);
        }
        let mut fewest = self.crossings(budget)?;
        let mut best = self.rows.clone();
        for round in 0..ORDERING_ROUNDS {
            for step in 0..height {
                if round % 2 == 0 {
                    self.sort_by_neighbours(step, |slot| &slot.above);
                } else {
                    self.sort_by_neighbours(height - 1 - step, |slot| &slot.below);
                }
            }
            for layer in 0..height {
                self.swap_neighbours(layer);
            }
            let count = self.crossings(budget)?;
            if count < fewest {
                fewest = count;
                best = self.rows.clone();
            }
        }
        self.rows = best;
        Ok(())
    }

    /// Sorts `layer` by the mean place of each slot's `neighbours`. A slot with none stays about where it is.
    fn sort_by_neighbours(&mut self, layer: usize, neighbours: fn(&LayerSlot) -> &[usize]) {
        let slots = &self.slots;
        let mean = |slot: usize| match neighbours(&slots[slot]) {
            [] => slots[slot].x,
            others => others.iter().map(|&other| slots[other].x).sum::<f64>() / others.len() as f64,
        };
        self.rows[layer].sort_by(|&a, &b| mean(a).total_cmp(&mean(b)));
        self.number(layer);
    }

    /// Swaps each two slots that stand side by side, if fewer edges then cross.
    fn swap_neighbours(&mut self, layer: usize) {
        for index in 1..self.rows[layer].len() {
            let (left, right) = (self.rows[layer][index - 1], self.rows[layer][index]);
            let crossings = |left: usize, right: usize| {
                self.crossings_between(left, right, |slot| &slot.above)
                    + self.crossings_between(left, right, |slot| &slot.below)
            };
            if crossings(right, left) < crossings(left, right) {
                self.rows[layer].swap(index - 1, index);
            }
        }
        self.number(layer);
    }

    /// Finds the `x` of every slot, in sweeps down and up.
    fn place(&mut self, budget: &Budget) -> Result<()> {
        for slot in &mut self.slots {
            slot.x = 0.0;
        }
        for round in 0..PLACING_ROUNDS {
            budget.tick(8 * self.slots.len())?;
            for step in 0..self.rows.len() {
                self.place_layer(if round % 2 == 0 { step } else { self.rows.len() - 1 - step });
            }
        }
        Ok(())
    }

    /// Puts the slots of `layer` as near to their neighbours as their order and widths allow, by least squares.
    ///
    /// Write each `x` as its offset in the tightly packed layer plus a shift. Then no slots overlap just if the shifts
    /// never fall from left to right. That is isotonic regression, which is solved by pooling adjacent violators.
    fn place_layer(&mut self, layer: usize) {
        /// Adjacent slots that share one shift, which is `weighted_sum / weight`.
        struct SlotPool {
            count: usize,
            weight: f64,
            weighted_sum: f64,
        }
        let mut pools: Vec<SlotPool> = Vec::new();
        let mut offsets = Vec::new();
        let mut right_edge = 0.0;
        for &index in &self.rows[layer] {
            let slot = &self.slots[index];
            let offset = right_edge + slot.reach_left;
            right_edge = offset + slot.reach_right;
            offsets.push(offset);
            let mut pool = SlotPool { count: 1, weight: CENTRING, weighted_sum: -CENTRING * offset };
            for &other in slot.above.iter().chain(&slot.below) {
                let weight = if index.min(other) >= self.node_count { STRAIGHTNESS } else { 1.0 };
                pool.weight += weight;
                pool.weighted_sum += weight * (self.slots[other].x - offset);
            }
            while let Some(before) =
                pools.pop_if(|before| before.weighted_sum / before.weight > pool.weighted_sum / pool.weight)
            {
                pool.count += before.count;
                pool.weight += before.weight;
                pool.weighted_sum += before.weighted_sum;
            }
            pools.push(pool);
        }
        let shifts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.weighted_sum / pool.weight, pool.count));
        for ((&index, offset), shift) in self.rows[layer].iter().zip(offsets).zip(shifts) {
            self.slots[index].x = offset + shift;
        }
    }

    /// The top and the bottom of each layer. Edges that run far sideways get more height to do it in.
    fn bands(&self, spacing: usize, node_height: f64) -> Vec<(f64, f64)> {
        let least_drop = if spacing == 1 { LEAST_DROP } else { LEAST_DROP_WITH_LABELS };
        let mut bands = Vec::new();
        let mut top = 0.0;
        for (layer, row) in self.rows.iter().enumerate() {
            let bottom = top + if layer % spacing == 0 { node_height } else { LABEL_HEIGHT };
            let runs = row
                .iter()
                .map(|&slot| &self.slots[slot])
                .flat_map(|slot| slot.below.iter().map(|&other| (self.slots[other].x - slot.x).abs()));
            bands.push((top, bottom));
            top = bottom + (runs.fold(0.0, f64::max) / 4.0).clamp(least_drop, MOST_DROP);
        }
        bands
    }

    /// How far from the middle of its node the chain at `index` has this `end`. The edges at one side of a node are
    /// spread along it, in the order of where they lead.
    fn port(&self, chains: &[Chain], index: usize, end: EdgeEnd, nodes: &[Node]) -> f64 {
        let node = chains[index].at(end).0;
        let leads_to = |chain: usize| self.slots[chains[chain].at(end).1].x;
        let mut sharing: Vec<usize> = (0..chains.len()).filter(|&other| chains[other].at(end).0 == node).collect();
        sharing.sort_by(|&a, &b| leads_to(a).total_cmp(&leads_to(b)));
        let rank = sharing.iter().position(|&other| other == index).unwrap_or(0);
        let step = ((nodes[node].width - CORNERS_WIDTH) / sharing.len() as f64).min(WIDEST_PORT_GAP);
        step * (rank as f64 - (sharing.len() - 1) as f64 / 2.0)
    }
}
