//! Lays the constant lists of an option generator out in columns of scalars, which machine code reads as flat tables.
//!
//! A loop over such a list then counts through its rows. If it wants only the rows in which something equals a given
//! value, as in `for (from, to) in ROADS if from == at`, the rows are sorted by that, and the loop goes through just
//! one run of them. A list of lists, as in `for to in EXITS[at]`, is laid out in runs too.

use std::collections::HashSet;

use super::simplify::Oracle;
use super::{Expr, Head, Var, VarId};
use crate::base::Span;
use crate::lang::builtin::{Comparison, Fold, ListOp, Op};
use crate::lang::value::{Type, Value};

/// To look through fewer rows than this costs less than to find a run.
const FEWEST_INDEXED: usize = 16;
/// Computing the key of one row may take so many ticks.
const TICKS_PER_KEY: u64 = 64;

pub(crate) struct InColumns {
    pub flow: Expr,
    /// Whether some loop goes through just one run of the rows that it had.
    pub has_index: bool,
}

/// `flow` with its constant lists in columns.
pub(crate) fn in_columns(flow: &Expr, oracle: &mut dyn Oracle) -> InColumns {
    let mut has_index = false;
    InColumns { flow: lay_out(flow, &mut has_index, oracle), has_index }
}

fn lay_out(flow: &Expr, has_index: &mut bool, oracle: &mut dyn Oracle) -> Expr {
    let flow = flow.with_args(flow.args.iter().map(|arg| lay_out(arg, has_index, oracle)).collect());
    let laid_out = match (&flow.head, &flow.args[..]) {
        (Head::For(var), [collection, body]) => {
            match (rows_of(collection), collection.as_op(&Op::Lists(ListOp::Index))) {
                (Some(rows), _) => {
                    indexed_loop(var, collection, body, oracle).inspect(|_| *has_index = true).or_else(|| {
                        let last = Expr::int(rows.len() as i64 - 1, &flow.span);
                        Some(loop_over_rows(var, rows, Expr::int(0, &flow.span), last, body))
                    })
                }
                (None, Some([lists, index])) if !collection.ty.is_mask() => {
                    rows_of(lists).and_then(|runs| loop_over_run(var, runs, index.clone(), body))
                }
                (None, _) => None,
            }
        }
        (Head::Op(Op::Lists(ListOp::Index)), [list, index]) if matches!(flow.ty, Type::Tuple(_)) => {
            rows_of(list).map(|rows| index.clone().share(|index| row(rows, &flow.ty, &index)))
        }
        _ => None,
    };
    laid_out.unwrap_or(flow)
}

/// The items of a constant `list` that holds them in memory.
fn rows_of(list: &Expr) -> Option<&[Value]> {
    if let Value::List(items) | Value::Set(items) = list.as_literal()? {
        Some(&items[..]).filter(|items| !items.is_empty())
    } else {
        None
    }
}

fn column(items: impl IntoIterator<Item = Value>, ty: &Type, span: &Span) -> Expr {
    Expr::literal(Value::list(items), Type::list(ty.clone()), span)
}

/// Reads the one of the `rows`, of type `ty`, that has this `index`.
fn row(rows: &[Value], ty: &Type, index: &Expr) -> Expr {
    let Type::Tuple(fields) = ty else { return column(rows.iter().cloned(), ty, &index.span).index(index.clone()) };
    let field = |(place, ty)| row(&rows.iter().map(|row| row.field(place)).collect::<Vec<Value>>(), ty, index);
    Expr::tuple(fields.iter().enumerate().map(field).collect(), &index.span)
}

/// The loop that runs `body` with `var` bound to each of the `rows` from the index `first` to `last`.
fn loop_over_rows(var: &Var, rows: &[Value], first: Expr, last: Expr, body: &Expr) -> Expr {
    Expr::range(first, last).walking(|index| Expr::bind(var.clone(), row(rows, &var.ty, &index), body.clone()))
}

/// The loop over the items of the one of the `runs` that has this `index`. One outside them is an error.
fn loop_over_run(var: &Var, runs: &[Value], index: Expr, body: &Expr) -> Option<Expr> {
    // A range may be far too long to be written out.
    if runs.iter().any(|run| matches!(run, Value::Range(_) | Value::Str(_)) && run.len() > FEWEST_INDEXED) {
        return None;
    }
    let mut rows = Vec::new();
    let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
    for run in runs {
        firsts.push(Value::Int(rows.len() as i64));
        rows.extend(run.items());
        lasts.push(Value::Int(rows.len() as i64 - 1));
    }
    Some(index.share(|index| {
        let [first, last] = [firsts, lasts].map(|ends| column(ends, &Type::Int, &index.span).index(index.clone()));
        loop_over_rows(var, &rows, first, last, body)
    }))
}

/// A loop that wants only the rows whose `key` is the `wanted` value.
struct Selection {
    /// It reads nothing but the row.
    key: Expr,
    /// It reads nothing that is bound in the loop.
    wanted: Expr,
}

/// What the `body` of the loop of `var` selects by its first test, if that is an equation.
fn selection(var: &Var, body: &Expr) -> Option<Selection> {
    let mut fields: Vec<(&Var, &Expr)> = Vec::new();
    let mut inner = body;
    while let (Head::Let(field), [value, rest]) = (&inner.head, &inner.args[..]) {
        // Anything else might fail on a row that is no longer visited.
        if value.any(&|node| !matches!(node.head, Head::Local(_) | Head::Op(Op::Field(_)))) {
            return None;
        }
        fields.push((field, value));
        inner = rest;
    }
    let (Head::If, [test, _, otherwise]) = (&inner.head, &inner.args[..]) else { return None };
    let sides = test.conjuncts()[0].as_op(&Op::Compare(Comparison::Equal)).filter(|_| otherwise.is_nothing())?;
    let own: HashSet<VarId> = fields.iter().map(|(field, _)| field.id).chain([var.id]).collect();
    let is_own = |read: &&Expr| matches!(read.head, Head::Local(id) if own.contains(&id));
    [(&sides[0], &sides[1]), (&sides[1], &sides[0])].into_iter().find_map(|(key, wanted)| {
        let key =
            fields.iter().rfold(key.clone(), |key, &(field, value)| Expr::bind(field.clone(), value.clone(), key));
        let is_apart = key.free_reads().iter().all(|read| read.is(var)) && !wanted.free_reads().iter().any(is_own);
        is_apart.then(|| Selection { key, wanted: wanted.copied() })
    })
}

/// The loop over a constant `list`, kept to the run of rows that its `body` selects.
fn indexed_loop(var: &Var, list: &Expr, body: &Expr, oracle: &mut dyn Oracle) -> Option<Expr> {
    let rows = rows_of(list).filter(|rows| rows.len() >= FEWEST_INDEXED)?;
    let Selection { key, wanted } = selection(var, body)?;
    let key_type = key.ty.clone();
    let all_keys =
        Expr::for_each(var.clone(), list.clone(), key.yielded()).folded(Fold::List, Type::list(key_type.clone()));
    let keys: Vec<Value> =
        oracle.evaluate_within(&all_keys.copied(), TICKS_PER_KEY * rows.len() as u64)?.items().collect();

    // The sort is stable, so the rows of a run stay in their written order.
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by(|&a, &b| keys[a].cmp(&keys[b]));
    let runs = || order.chunk_by(|&a, &b| keys[a] == keys[b]);
    let distinct = Expr::literal(Value::set(runs().map(|run| keys[run[0]].clone())), Type::set(key_type), &list.span);
    let runs: Vec<Value> = runs().map(|run| Value::list(run.iter().map(|&index| rows[index].clone()))).collect();

    let place = Var::new("", Type::Int);
    let run = loop_over_run(var, &runs, place.read(&list.span), body)?;
    let is_there = place.read(&list.span).natural_test(&Type::Nat);
    let found = Expr::op(Op::Lists(ListOp::IndexOf), vec![distinct, wanted], Type::Int, &list.span);
    Some(Expr::bind(place, found, is_there.guard(run)))
}
