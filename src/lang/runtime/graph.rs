//! The built-ins on graphs.

use super::integer::natural;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::GraphOp;
use crate::lang::value::{Graph, Type, Value, print};

/// The memory for one edge: two arcs, and the vertices that they name before repeats are dropped.
const EDGE_BYTES: usize = 48;
/// The memory that a graph takes however small it is. Each vertex may be a component of its own.
const COMPONENT_BYTES: usize = 256;
/// The cost of the canonical labelling of a graph that is held as bits.
const CANONICAL_TICKS: usize = 100;

pub(super) fn apply(op: GraphOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    // For the operations whose first argument is a graph.
    let graph = || args[0].graph();
    Ok(match op {
        GraphOp::New => {
            room_for_edges(args.iter().map(|arg| arg.len() as u128).sum(), budget)?;
            // The edges come last, after a list of vertices or alone.
            let vertices = args[..args.len() - 1].iter().flat_map(|list| list.items()).map(|vertex| vertex.int());
            Graph::new(vertices, args[args.len() - 1].items().map(|edge| edge.cell())).into()
        }
        GraphOp::FromAdjacency => {
            room_for_edges(args[0].items().map(|list| 1 + list.len() as u128).sum(), budget)?;
            from_adjacency(args[0]).into()
        }
        GraphOp::Vertices => {
            pay_for_bits_or_pass(graph(), 1, budget)?;
            graph().vertex_set()
        }
        GraphOp::Neighbors => graph().neighbours(vertex_of(graph(), args[1])?),
        GraphOp::Edges => {
            pay_for_pass(graph(), budget)?;
            Value::list(graph().edges().map(Value::from))
        }
        GraphOp::Degree => {
            let vertex = vertex_of(graph(), args[1])?;
            Value::Int(graph().ends(vertex).map(|end| if end == vertex { 2 } else { 1 }).sum())
        }
        GraphOp::Bridges => {
            pay_for_pass(graph(), budget)?;
            Value::list(graph().bridges().into_iter().map(Value::from))
        }
        GraphOp::Cut => {
            pay_for_pass(graph(), budget)?;
            let (u, v) = args[1].cell();
            let Some(rest) = graph().cut((u, v)) else {
                return Err(Diagnostic::runtime(format!("the graph has no edge ({u}, {v})"))
                    .help("take the edge from `edges(g)`"));
            };
            rest.into()
        }
        GraphOp::Without => {
            if let Value::Bits(_) = args[1] {
                pay_for_bits_or_pass(graph(), 1, budget)?;
            } else {
                budget.tick(args[1].len())?;
                pay_for_bits_or_pass(graph(), 1, budget)?;
            }
            graph().without(args[1]).into()
        }
        GraphOp::Component => {
            pay_for_pass(graph(), budget)?;
            graph().component(vertex_of(graph(), args[1])?).into()
        }
        GraphOp::Components => {
            budget.reserve(graph().size().saturating_mul(COMPONENT_BYTES))?;
            Value::list(graph().components().into_iter().map(Value::from))
        }
        GraphOp::Canonical => {
            pay_for_bits_or_pass(graph(), CANONICAL_TICKS, budget)?;
            graph().canonical(budget)?.into()
        }
        GraphOp::CanonicalMarked => {
            pay_for_pass(graph(), budget)?;
            let (renumbered, marks) = graph().canonical_marked(&args[1].items().collect::<Vec<_>>(), budget)?;
            Value::tuple(vec![renumbered.into(), Value::list(marks)])
        }
        GraphOp::FromGraph6 => {
            room_for_edges(Graph::most_edges_in_graph6(args[0].text()), budget)?;
            Graph::from_graph6(args[0].text())
                .map_err(|problem| {
                    Diagnostic::runtime(format!("{} is not graph6: {problem}", print::brief(args[0], &Type::Str, 60)))
                        .help("give one line as `geng` writes it, such as \"DQc\"")
                })?
                .into()
        }
        GraphOp::ToGraph6 => Value::str(graph().to_graph6(budget)?),
        GraphOp::Path => {
            let n = natural("path_graph", args[0])?;
            room_for_edges(n as u128, budget)?;
            Graph::new(0..n, (1..n).map(|v| (v - 1, v))).into()
        }
        GraphOp::Cycle => {
            let n = natural("cycle_graph", args[0])?;
            room_for_edges(n as u128, budget)?;
            Graph::new(0..n, (0..n).map(|v| (v, (v + 1) % n))).into()
        }
        GraphOp::Complete => {
            let n = natural("complete_graph", args[0])?;
            room_for_edges(n as u128 * n as u128 / 2, budget)?;
            Graph::new(0..n, (0..n).flat_map(|v| (0..v).map(move |u| (u, v)))).into()
        }
        GraphOp::Grid => {
            let rows = natural("grid_graph", args[0])?;
            let columns = natural("grid_graph", args[1])?;
            room_for_edges(2 * rows as u128 * columns as u128, budget)?;
            let n = rows * columns;
            let across = (0..n).filter(|v| v % columns > 0).map(|v| (v - 1, v));
            let down = (columns..n).map(|v| (v - columns, v));
            Graph::new(0..n, across.chain(down)).into()
        }
    })
}

fn room_for_edges(count: u128, budget: &Budget) -> Result<()> {
    budget.reserve_items(count, EDGE_BYTES)?;
    Ok(())
}

/// Counts the time and memory of an operation that passes over the whole `graph` and may copy it.
fn pay_for_pass(graph: &Graph, budget: &Budget) -> Result<()> {
    budget.reserve(graph.size().saturating_mul(EDGE_BYTES))
}

/// Counts an operation that takes so many `ticks` on a graph that is held as bits, and a pass over any other.
#[inline]
fn pay_for_bits_or_pass(graph: &Graph, ticks: usize, budget: &Budget) -> Result<()> {
    if graph.is_bits() { budget.tick(ticks) } else { pay_for_pass(graph, budget) }
}

/// The number of `vertex`, which must be one of the `graph`.
#[inline]
fn vertex_of(graph: &Graph, vertex: &Value) -> Result<i64> {
    let vertex = vertex.int();
    if !graph.has(vertex) {
        let error = Diagnostic::runtime(format!("the graph has no vertex {vertex}"));
        return Err(error.help("test with `v in vertices(g)`"));
    }
    Ok(vertex)
}

/// The graph of some adjacency `lists`. An edge has as many copies as the end that lists it more often says.
fn from_adjacency(lists: &Value) -> Graph {
    // Each mention of an edge, and whether its greater end made it.
    let mut mentions = Vec::new();
    for (v, list) in (0..).zip(lists.items()) {
        for u in list.items().map(|u| u.int()) {
            mentions.push(((u.min(v), u.max(v)), u < v));
        }
    }
    mentions.sort_unstable();
    let edges = mentions.chunk_by(|(a, _), (b, _)| a == b).flat_map(|same| {
        let (edge, _) = same[0];
        let by_greater_end = same.iter().filter(|&&(_, is_by_greater_end)| is_by_greater_end).count();
        std::iter::repeat_n(edge, by_greater_end.max(same.len() - by_greater_end))
    });
    Graph::new(0..lists.count(), edges)
}
