//! The built-ins on graphs.

use super::integer::negative;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::GraphOp;
use crate::lang::value::{Graph, Value};

/// Two arcs, and the vertices that they name before repeats are shed.
const EDGE_BYTES: usize = 48;
/// What a graph takes however small it is. Each vertex may be a component of its own.
const COMPONENT_BYTES: usize = 256;
const CANONICAL_TICKS: usize = 100;

pub(super) fn apply(op: GraphOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let passed = || budget.reserve(EDGE_BYTES * args[0].graph().size()).map(|()| args[0].graph());
    // What works on the bits of a graph, if it has them, costs little whatever its size.
    let by_bits =
        |ticks| if args[0].graph().is_bits() { budget.tick(ticks).map(|()| args[0].graph()) } else { passed() };
    let vertex = || {
        let vertex = args[1].int();
        args[0].graph().has(vertex).then_some(vertex).ok_or_else(|| {
            Diagnostic::runtime(format!("the graph has no vertex {vertex}")).help("test with `v in vertices(g)`")
        })
    };
    let size = |name: &str, index: usize| {
        Some(args[index].int()).filter(|&n| n >= 0).ok_or_else(|| negative(name, args[index].int()))
    };
    let room = |count: u128| budget.reserve_items(count, EDGE_BYTES);
    Ok(match op {
        GraphOp::New => {
            room(args.iter().map(|arg| arg.len() as u128).sum())?;
            let vertices = args[..args.len() - 1].iter().flat_map(|list| list.items()).map(|vertex| vertex.int());
            Graph::new(vertices, args[args.len() - 1].items().map(|edge| edge.cell())).into()
        }
        GraphOp::FromAdjacency => {
            room(args[0].items().map(|list| 1 + list.len() as u128).sum())?;
            from_adjacency(args[0]).into()
        }
        GraphOp::Vertices => by_bits(1)?.vertex_set(),
        GraphOp::Neighbors => args[0].graph().neighbours(vertex()?),
        GraphOp::Edges => Value::list(passed()?.edges().map(Value::from)),
        GraphOp::Degree => {
            Value::Int(args[0].graph().ends(vertex()?).map(|end| 1 + i64::from(end == args[1].int())).sum())
        }
        GraphOp::Bridges => Value::list(passed()?.bridges().into_iter().map(Value::from)),
        GraphOp::Cut => {
            let (u, v) = args[1].cell();
            let missing = || {
                Diagnostic::runtime(format!("the graph has no edge ({u}, {v})")).help("take the edge from `edges(g)`")
            };
            passed()?.cut((u, v)).ok_or_else(missing)?.into()
        }
        GraphOp::Without if matches!(args[1], Value::Bits(_)) => by_bits(1)?.without(args[1]).into(),
        GraphOp::Without => passed()?.without(args[1]).into(),
        GraphOp::Component => passed()?.component(vertex()?).into(),
        GraphOp::Components => {
            budget.reserve(COMPONENT_BYTES * args[0].graph().size())?;
            Value::list(args[0].graph().components().into_iter().map(Value::from))
        }
        GraphOp::Canonical => by_bits(CANONICAL_TICKS)?.canonical(budget)?.into(),
        GraphOp::Path => {
            let n = room(size("path_graph", 0)? as u128)? as i64;
            Graph::new(0..n, (1..n).map(|v| (v - 1, v))).into()
        }
        GraphOp::Cycle => {
            let n = room(size("cycle_graph", 0)? as u128)? as i64;
            Graph::new(0..n, (0..n).map(|v| (v, (v + 1) % n))).into()
        }
        GraphOp::Complete => {
            let n = size("complete_graph", 0)?;
            room(n as u128 * n as u128 / 2)?;
            Graph::new(0..n, (0..n).flat_map(|v| (0..v).map(move |u| (u, v)))).into()
        }
        GraphOp::Grid => {
            let (rows, columns) = (size("grid_graph", 0)?, size("grid_graph", 1)?);
            let n = room(2 * rows as u128 * columns as u128)? as i64 / 2;
            let across = (0..n).filter(|v| v % columns > 0).map(|v| (v - 1, v));
            Graph::new(0..n, across.chain((columns..n).map(|v| (v - columns, v)))).into()
        }
    })
}

/// An edge has as many copies as the end that lists it more often says.
fn from_adjacency(lists: &Value) -> Graph {
    let mut listed = Vec::new();
    for (v, list) in (0..).zip(lists.items()) {
        listed.extend(list.items().map(|u| ((u.int().min(v), u.int().max(v)), u.int() < v)));
    }
    listed.sort_unstable();
    let edges = listed.chunk_by(|a, b| a.0 == b.0).flat_map(|same| {
        let from_above = same.iter().filter(|listing| listing.1).count();
        std::iter::repeat_n(same[0].0, from_above.max(same.len() - from_above))
    });
    Graph::new(0..lists.len() as i64, edges)
}
