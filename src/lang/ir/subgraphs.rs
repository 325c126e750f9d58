//! Holds a graph that only loses vertices and edges as a mask over its first value, the *whole* graph.
//!
//! ```text
//! | a bit for each vertex, at its number | a bit for each edge, if the rules `cut` any |
//! ```
//! Each built-in on such a graph becomes a few operations on sets, with tables of what the whole graph has.

use std::collections::HashSet;

use super::{Emit, Expr, Head, Routine, Var, VarId};
use crate::base::{Span, ones};
use crate::lang::builtin::{Comparison, Fold, GraphOp, ListOp, Op, SetOp};
use crate::lang::value::{Graph, Mask, Type, Value};

/// No walk through a mask has more rounds than this.
const MOST_ROUNDS: usize = u128::BITS as usize + 1;

pub(crate) struct WholeGraph {
    graph: Graph,
    vertices: u128,
    /// The edges that have bits, ascending. Without them, a subgraph has every edge between its vertices.
    edges: Option<Vec<(i64, i64)>>,
}

impl WholeGraph {
    /// The `graph` as a whole whose masks have at most so many `bits`, if it has no loop and no repeated edge.
    pub fn new(graph: &Graph, rules: &Expr, bits: usize) -> Option<WholeGraph> {
        let Value::Bits(vertices) = graph.vertex_set() else { return None };
        let cuts = rules.any(&|node| matches!(node.head, Head::Op(Op::Graph(GraphOp::Cut))));
        let whole =
            WholeGraph { graph: graph.clone(), vertices: vertices.get(), edges: cuts.then(|| graph.edges().collect()) };
        let fits = whole.first_edge_bit() + whole.edges.as_ref().map_or(0, Vec::len) <= bits;
        (fits && graph.is_bits() && graph.edges().all(|(u, v)| u != v)).then_some(whole)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn has_edge_bits(&self) -> bool {
        self.edges.is_some()
    }

    fn first_edge_bit(&self) -> usize {
        (u128::BITS - self.vertices.leading_zeros()) as usize
    }

    /// Each edge that has a bit, with the number of that.
    fn numbered_edges(&self) -> impl Iterator<Item = (usize, (i64, i64))> {
        (self.first_edge_bit()..).zip(self.edges.iter().flatten().copied())
    }

    /// The mask of a `graph`, if it is one of the subgraphs that have one.
    pub fn mask_of(&self, graph: &Graph) -> Option<Value> {
        let Value::Bits(vertices) = graph.vertex_set() else { return None };
        if vertices.get() & !self.vertices != 0 {
            return None;
        }
        let mut bits = vertices.get();
        match &self.edges {
            Some(_) if !graph.is_bits() => return None,
            Some(edges) => {
                for edge in graph.edges() {
                    bits |= 1 << (self.first_edge_bit() + edges.binary_search(&edge).ok()?);
                }
            }
            None if !graph.edges().eq(self.induced(bits).edges()) => return None,
            None => {}
        }
        Some(mask(bits))
    }

    fn induced(&self, kept: u128) -> Graph {
        self.graph.without(&mask(!kept))
    }

    /// The reverse of [`WholeGraph::mask_of`].
    pub fn subgraph(&self, bits: u128) -> Graph {
        if self.edges.is_none() {
            return self.induced(bits);
        }
        let edges = self.numbered_edges().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, edge)| edge);
        Graph::new(ones(bits & self.vertices).map(i64::from), edges)
    }

    /// The option `generator` with a mask for its one graph, unless that has a use that masks cannot serve.
    pub fn on_masks(&self, generator: &Routine) -> Option<Routine> {
        let mut pass = Masker { whole: self, masks: HashSet::new(), span: generator.body.span.clone() };
        let as_mask = |param: &Var| if param.ty == Type::Graph { pass.as_mask(param) } else { param.clone() };
        let params = generator.params.iter().map(as_mask).collect();
        Some(Routine { params, body: pass.expr(&generator.body)? })
    }
}

fn mask(bits: u128) -> Value {
    Value::Bits(Mask::new(bits))
}

/// The type with a set in place of each graph.
fn masked_type(ty: &Type) -> Type {
    match ty {
        Type::Graph => Type::set(Type::Int),
        Type::List(item) => Type::list(masked_type(item)),
        Type::Tuple(fields) => Type::Tuple(fields.iter().map(masked_type).collect()),
        Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Str
        | Type::Set(_)
        | Type::Map(_)
        | Type::Position
        | Type::State(_)
        | Type::Hole => ty.clone(),
    }
}

struct Masker<'a> {
    whole: &'a WholeGraph,
    /// The variables whose graphs have become masks.
    masks: HashSet<VarId>,
    span: Span,
}

impl Masker<'_> {
    fn as_mask(&mut self, var: &Var) -> Var {
        self.masks.insert(var.id);
        Var { ty: masked_type(&var.ty), ..var.clone() }
    }

    /// `expr` with a mask for each graph that it holds.
    fn expr(&mut self, expr: &Expr) -> Option<Expr> {
        let has_graph = |expr: &Expr| expr.ty.holds(&Type::Graph);
        let head = match &expr.head {
            Head::Literal(Value::Graph(graph)) => Head::Literal(self.whole.mask_of(graph)?),
            // A constant graph that is only looked at may stay as it is.
            Head::Op(Op::Graph(_)) if !has_graph(expr) && expr.args[0].as_literal().is_some() => {
                let others = expr.args[1..].iter().map(|arg| self.expr(arg));
                return Some(
                    expr.with_args([Some(expr.args[0].clone())].into_iter().chain(others).collect::<Option<_>>()?),
                );
            }
            &Head::Op(Op::Graph(op)) => {
                let args = expr.args.iter().map(|arg| self.expr(arg)).collect::<Option<_>>()?;
                let vars: Vec<Var> = Vec::from_iter(expr.args.iter().map(|arg| Var::new("", masked_type(&arg.ty))));
                let reads: Vec<Expr> = vars.iter().map(|var| var.read(&expr.span)).collect();
                let body = self.built_in(op, &reads)?;
                return Some(Expr::bind_each(vars, args, body));
            }
            Head::Let(var) => Head::Let(self.as_mask(var)),
            Head::Defer(var) => Head::Defer(self.as_mask(var)),
            Head::For(var) => Head::For(self.as_mask(var)),
            Head::Loop(var) => Head::Loop(self.as_mask(var)),
            Head::Local(id) if has_graph(expr) && !self.masks.contains(id) => return None,
            // These pass graphs on, or tell only whether they are equal.
            Head::Local(_)
            | Head::If
            | Head::Yield
            | Head::Again { .. }
            | Head::Fold(Fold::List | Fold::First | Fold::Last)
            | Head::Emit(Emit::Move | Emit::Part | Emit::Split(_))
            | Head::Op(Op::Tuple | Op::Field(_) | Op::List | Op::Fail | Op::Lists(ListOp::Len | ListOp::Index))
            | Head::Op(Op::Compare(Comparison::Equal | Comparison::NotEqual)) => expr.head.clone(),
            _ if has_graph(expr) || expr.args.iter().any(has_graph) => return None,
            other => other.clone(),
        };
        let args = expr.args.iter().map(|arg| self.expr(arg)).collect::<Option<_>>()?;
        Some(Expr::new(head, args, masked_type(&expr.ty), &expr.span))
    }

    fn set(&self, bits: u128) -> Expr {
        Expr::literal(mask(bits), Type::set(Type::Int), &self.span)
    }

    /// The set that `bits_of` gives for the `vertex`, from a table.
    fn by_vertex(&self, vertex: &Expr, bits_of: impl Fn(i64) -> u128) -> Expr {
        let sets = (0..self.whole.first_edge_bit() as i64)
            .map(|vertex| if self.whole.graph.has(vertex) { bits_of(vertex) } else { 0 });
        Expr::literal(Value::list(sets.map(mask)), Type::list(Type::set(Type::Int)), &self.span).index(vertex.clone())
    }

    /// The number that `number_of` gives for the ends of the edge with this `bit`, from a table.
    fn by_edge(&self, bit: &Expr, number_of: impl Fn(i64, i64) -> i64) -> Expr {
        let numbers = self.whole.numbered_edges().map(|(_, (u, v))| number_of(u, v));
        let table = Value::ints(std::iter::repeat_n(0, self.whole.first_edge_bit()).chain(numbers));
        Expr::literal(table, Type::list(Type::Int), &self.span).index(bit.clone())
    }

    fn vertices(&self, graph: &Expr) -> Expr {
        if self.whole.edges.is_none() {
            graph.clone()
        } else {
            graph.clone().sets(SetOp::Intersection, self.set(self.whole.vertices))
        }
    }

    /// What leads away from a `vertex` of the `graph`: its edges if those have bits, and otherwise its neighbours.
    fn links(&self, graph: &Expr, vertex: &Expr) -> Expr {
        let bits_of = |vertex: i64| match self.whole.edges {
            None => self.whole.graph.ends(vertex).fold(0, |all, end| all | 1 << end),
            Some(_) => {
                let incident = self.whole.numbered_edges().filter(|&(_, (u, v))| u == vertex || v == vertex);
                incident.fold(0, |all, (bit, _)| all | 1 << bit)
            }
        };
        self.by_vertex(vertex, bits_of).sets(SetOp::Intersection, graph.clone())
    }

    fn neighbours(&self, graph: &Expr, vertex: &Expr) -> Expr {
        let links = self.links(graph, vertex);
        if self.whole.edges.is_none() {
            return links;
        }
        let far_end = |edge: Expr| self.by_edge(&edge, |u, v| u + v).minus(vertex.clone()).yielded();
        links.walking(far_end).folded(Fold::Set, graph.ty.clone())
    }

    /// The `result`, or an error if the `graph` does not have this `vertex`.
    fn if_it_has(&self, graph: &Expr, vertex: &Expr, result: Expr) -> Expr {
        let failure = Expr::fail_for_replay(result.ty.clone(), &self.span);
        vertex.clone().member_of(self.vertices(graph)).choose(result, failure)
    }

    fn built_in(&self, op: GraphOp, args: &[Expr]) -> Option<Expr> {
        Some(match (op, args) {
            (GraphOp::Vertices, [graph]) => self.vertices(graph),
            (GraphOp::Neighbors, [graph, vertex]) => self.if_it_has(graph, vertex, self.neighbours(graph, vertex)),
            (GraphOp::Degree, [graph, vertex]) => self.if_it_has(graph, vertex, self.links(graph, vertex).len()),
            (GraphOp::Component, [graph, vertex]) => {
                self.if_it_has(graph, vertex, self.component(graph, vertex.clone()))
            }
            (GraphOp::Edges, [graph]) => self.edges(graph).folded(Fold::List, Type::list(Type::cell())),
            (GraphOp::Without, [graph, gone]) => self.without(graph, gone),
            (GraphOp::Cut, [graph, edge]) => self.cut(graph, edge),
            (GraphOp::Components, [graph]) => self.components(graph).folded(Fold::List, Type::list(graph.ty.clone())),
            _ => return None,
        })
    }

    /// The flow that yields the edges of the `graph`, ascending.
    fn edges(&self, graph: &Expr) -> Expr {
        let pair = |u, v| Expr::tuple(vec![u, v], &self.span).yielded();
        if self.whole.edges.is_some() {
            let edges = graph.clone().sets(SetOp::Difference, self.set(self.whole.vertices));
            return edges.walking(|edge| pair(self.by_edge(&edge, |u, _| u), self.by_edge(&edge, |_, v| v)));
        }
        let greater_ends = |u: i64| self.whole.graph.ends(u).filter(|&v| v > u).fold(0, |all, v| all | 1 << v);
        graph.clone().walking(|u| {
            self.by_vertex(&u, greater_ends).sets(SetOp::Intersection, graph.clone()).walking(|v| pair(u.clone(), v))
        })
    }

    fn without(&self, graph: &Expr, gone: &Expr) -> Expr {
        if self.whole.edges.is_none() {
            return graph.clone().sets(SetOp::Difference, gone.clone());
        }
        let own = self.vertices(graph).sets(SetOp::Intersection, gone.clone());
        let with_edges = |vertex: Expr| {
            Expr::each(vec![vertex.clone().yielded(), self.links(graph, &vertex).into_flow()], &self.span)
        };
        graph.clone().sets(SetOp::Difference, own.walking(with_edges).folded(Fold::Set, graph.ty.clone()))
    }

    fn cut(&self, graph: &Expr, edge: &Expr) -> Expr {
        let [u, v] = [0, 1].map(|end| edge.clone().field(end));
        let has_ends = u.clone().member_of(self.vertices(graph)).and(v.clone().member_of(self.vertices(graph)));
        let are_two = has_ends.and(u.clone().compare(Comparison::NotEqual, v.clone()));
        let failure = || Expr::fail_for_replay(graph.ty.clone(), &self.span);
        let shared = self.links(graph, &u).sets(SetOp::Intersection, self.links(graph, &v));
        let rest = shared
            .share(|edge| edge.clone().has_items().choose(graph.clone().sets(SetOp::Difference, edge), failure()));
        are_two.choose(rest, failure())
    }

    /// The component of a `vertex` of the `graph`. Each round follows the links of one vertex that has been reached.
    fn component(&self, graph: &Expr, vertex: Expr) -> Expr {
        let nothing = || Expr::each(vec![], &self.span);
        let start = vertex.singleton().share(|start| Expr::tuple(vec![start.clone(), start], &self.span));
        let search = start.looping(|state| {
            let (reached, waiting) = (state.clone().field(0), state.field(1));
            let next_round = waiting.clone().into_flow().first_item(Type::Int).share(|at| {
                self.neighbours(graph, &at).sets(SetOp::Difference, reached.clone()).share(|new| {
                    let mut more = reached.clone().sets(SetOp::Union, new.clone());
                    if self.whole.edges.is_some() {
                        more = more.sets(SetOp::Union, self.links(graph, &at));
                    }
                    let still_waiting =
                        waiting.clone().sets(SetOp::Difference, at.clone().singleton()).sets(SetOp::Union, new);
                    Expr::tuple(vec![more, still_waiting], &self.span).again(MOST_ROUNDS, nothing())
                })
            });
            waiting.has_items().choose(next_round, reached.yielded())
        });
        search.first_item(graph.ty.clone())
    }

    /// The flow that yields the components of the `graph`, in the order of their least vertices.
    fn components(&self, graph: &Expr) -> Expr {
        graph.clone().looping(|rest| {
            let least = rest.clone().into_flow().first_item(Type::Int);
            let next_round = self.component(&rest, least).share(|component| {
                let others = rest.clone().sets(SetOp::Difference, component.clone());
                let again = others.again(MOST_ROUNDS, Expr::each(vec![], &self.span));
                Expr::each(vec![component.yielded(), again], &self.span)
            });
            rest.has_items().guard(next_round)
        })
    }
}
