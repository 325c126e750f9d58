//! Writes the built-ins that list every way to do something as nests of loops, where the depth of that is known.

use super::Expr;
use crate::lang::builtin::{Arith, ChoiceOp, Comparison, ListOp, Op};
use crate::lang::value::Type;

const DEEPEST_NEST: i64 = 5;

/// How many loops the items of `list` take, if it is such a built-in.
pub(super) fn depth(list: &Expr) -> Option<usize> {
    if list
        .as_op(&Op::Lists(ListOp::Zip))
        .is_some_and(|lists| lists.iter().all(|list| !matches!(list.ty, Type::Set(_))))
    {
        return Some(1);
    }
    let args = list.as_op(&Op::Choice(ChoiceOp::Partitions)).or_else(|| list.as_op(&Op::Choice(ChoiceOp::Choose)))?;
    let [from, count] = args else { return None };
    let has_order =
        from.ty != Type::Str && !matches!(&from.ty, Type::Set(item) if !item.is_scalar() && !item.is_scalar_pair());
    count.as_int().filter(|count| has_order && (1..=DEEPEST_NEST).contains(count)).map(|count| count as usize)
}

/// The flow that yields the items of such a `list`, in their order.
pub(super) fn items_of(list: &Expr) -> Option<Expr> {
    let nest = Nest { depth: depth(list)?, item: list.ty.item()? };
    let span = &list.span;
    Some(list.args[0].clone().share(|from| {
        if list.as_op(&Op::Lists(ListOp::Zip)).is_none() {
            return nest.deeper(&from, vec![], None);
        }
        list.args[1].clone().share(|other| {
            let last = Expr::arith(Arith::Min, from.clone().len(), other.clone().len(), span).minus(Expr::int(1, span));
            let pair = |index: Expr| Expr::tuple(vec![from.index(index.clone()), other.index(index)], span).yielded();
            Expr::range(Expr::int(0, span), last).walking(pair)
        })
    }))
}

struct Nest {
    depth: usize,
    /// The type of one whole choice.
    item: Type,
}

impl Nest {
    /// The loops that complete a choice `from` a collection or a partition of a number. `latest` is the variable of the
    /// loop around them.
    fn deeper(&self, from: &Expr, chosen: Vec<Expr>, latest: Option<Expr>) -> Expr {
        let span = &from.span;
        let int = |number: usize| Expr::int(number as i64, span);
        let missing = self.depth - chosen.len();
        let with = |item: Expr, counter: Expr| self.deeper(from, [&chosen[..], &[item]].concat(), Some(counter));
        if missing == 0 {
            let op = if matches!(self.item, Type::Set(_)) { Op::Set } else { Op::List };
            return Expr::op(op, chosen, self.item.clone(), span).yielded();
        }
        if let Type::Set(_) = from.ty {
            let follows = |item: &Expr| {
                latest.map_or(Expr::bool(true, span), |latest| item.clone().compare(Comparison::Greater, latest))
            };
            return from.clone().walking(|item| follows(&item).guard(with(item.clone(), item)));
        }
        if let Type::List(_) = from.ty {
            let first = latest.map_or(int(0), |latest| latest.plus(int(1)));
            let indexes = Expr::range(first, from.clone().len().minus(int(missing)));
            return indexes.walking(|index| from.clone().index(index.clone()).share(|item| with(item, index)));
        }
        // The parts ascend, so none may take more than its share of what is left.
        let rest = chosen.iter().cloned().fold(from.clone(), Expr::minus);
        match latest {
            Some(_) if missing == 1 => rest.share(|last| with(last.clone(), last)),
            None if missing == 1 => rest.clone().compare(Comparison::Greater, int(0)).guard(with(rest.clone(), rest)),
            _ => {
                let parts = Expr::range(latest.unwrap_or(int(1)), Expr::arith(Arith::Divide, rest, int(missing), span));
                parts.walking(|part| with(part.clone(), part))
            }
        }
    }
}
