//! Fuses a list that is built only to be walked with the loop that walks it.

use super::{Expr, Head, Var, choices};
use crate::lang::builtin::{Fold, ListOp, Op};
use crate::lang::value::Type;

/// Whether `list` is built item by item, at least in part, so that [`items_of`] saves building it.
pub(super) fn is_built(list: &Expr) -> bool {
    match (&list.head, &list.args[..]) {
        (Head::Fold(Fold::List), _) => true,
        (Head::Op(Op::Lists(ListOp::Join)), _) => list.ty != Type::Str,
        (Head::Op(Op::Lists(ListOp::Flatten)), [lists]) => is_built(lists),
        (Head::If | Head::Let(_), [_, branches @ ..]) => {
            branches.iter().any(|branch| is_built(branch) || branch.as_op(&Op::List).is_some())
        }
        _ => choices::depth(list).is_some(),
    }
}

/// The flow that yields the items of a `collection`, in their order.
pub(super) fn items_of(collection: &Expr) -> Expr {
    let span = &collection.span;
    match (&collection.head, &collection.args[..]) {
        (Head::Op(Op::List), items) => Expr::each(items.iter().cloned().map(Expr::yielded).collect(), span),
        (Head::Literal(items), _) if items.len() == 0 => Expr::each(vec![], span),
        _ if !is_built(collection) => collection.clone().into_flow(),
        (Head::Op(Op::Lists(ListOp::Join)), halves) => Expr::each(halves.iter().map(items_of).collect(), span),
        (Head::Op(Op::Lists(ListOp::Flatten)), [lists]) => {
            items_of(lists).map_leaves(&mut |leaf| items_of(&leaf.args[0]))
        }
        (Head::If | Head::Let(_), _) => collection.with_branch_flows(items_of),
        _ => choices::items_of(collection).unwrap_or_else(|| collection.clone().into_flow()),
    }
}

/// The flow that runs `body` wherever `items` yields, with `var` bound to the item.
pub(super) fn fused(var: &Var, items: &Expr, body: &Expr) -> Expr {
    items.map_leaves(&mut |leaf| {
        let own = Var::new(&var.name, var.ty.clone());
        let round = body.instantiate(std::slice::from_ref(var), std::slice::from_ref(&own));
        Expr::bind(own, leaf.args[0].clone(), round)
    })
}

/// `body` with a `list` in place of `var`, if that is read once, and as the collection of a loop that is within no
/// other.
pub(super) fn with_list_in_its_loop(var: &Var, list: &Expr, body: &Expr) -> Option<Expr> {
    let mut reads = 0;
    body.walk(&mut |node| reads += usize::from(node.is(var)));
    if reads != 1 {
        return None;
    }
    let mut has_replaced = false;
    let replaced = body.rewrite(&mut |node| match node.head {
        Head::For(_) if node.args[0].is(var) => {
            has_replaced = true;
            Some(node.with_args(vec![list.clone(), node.args[1].clone()]))
        }
        Head::For(_) | Head::Loop(_) => Some(node.clone()),
        _ => None,
    });
    has_replaced.then_some(replaced)
}
