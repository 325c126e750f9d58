//! Makes a mask of a test on the items of a set, if it depends only on the item and on a few scalars.
//!
//! For each value of those scalars a cache has two masks: the items that have been tested, and those that have passed.
//! So `{y for y in left if y % x != 0}` soon costs one `and`, and no item is ever tested that the rule would not test.

use super::cacheable::{Cache, Keyed, Surroundings};
use super::{Expr, Head, Var};
use crate::lang::builtin::{Arith, Fold, ListOp, Op, SetOp};
use crate::lang::value::{Range, Type, Value};

/// A loop over a set, as far as its first test.
struct TestedLoop<'a> {
    var: &'a Var,
    set: &'a Expr,
    /// The `let`s at the start of its body.
    lets: Vec<(&'a Var, &'a Expr)>,
    /// What follows those.
    rest: &'a Expr,
}

impl<'a> TestedLoop<'a> {
    fn of(flow: &'a Expr) -> Option<TestedLoop<'a>> {
        let (Head::For(var), [set, body]) = (&flow.head, &flow.args[..]) else { return None };
        let mut found = TestedLoop { var, set, lets: vec![], rest: body };
        while let (Head::Let(var), [value, rest]) = (&found.rest.head, &found.rest.args[..]) {
            found.lets.push((var, value));
            found.rest = rest;
        }
        set.ty.is_mask().then_some(found)
    }

    fn under_lets(&self, inner: Expr) -> Expr {
        self.lets.iter().rfold(inner, |inner, &(var, value)| Expr::bind(var.clone(), value.clone(), inner))
    }

    /// The `test`, which stands after the `let`s, with the scalars that it depends on besides the item.
    fn keyed(&self, test: Expr, surroundings: &Surroundings) -> Option<Keyed> {
        surroundings.keyed(&self.under_lets(test), &[self.var])
    }

    /// Whether `expr`, which stands after the `let`s, is the item: itself, or its fields in their order.
    fn is_item(&self, expr: &Expr) -> bool {
        let meaning = |expr: &'_ Expr| self.lets.iter().find(|(var, _)| expr.is(var)).map(|&(_, value)| value);
        let is_field = |(index, field): (usize, &Expr)| {
            meaning(field).unwrap_or(field).as_op(&Op::Field(index)).is_some_and(|tuple| tuple[0].is(self.var))
        };
        expr.is(self.var)
            || expr
                .as_op(&Op::Tuple)
                .is_some_and(|fields| expr.ty == self.var.ty && fields.iter().enumerate().all(is_field))
    }
}

/// The `test` of the loop's variable `var`, on another `item`.
fn test_of(test: &Expr, var: &Var, item: Expr) -> Expr {
    Expr::bind(var.clone(), item, test.clone()).copied()
}

/// The items of `set` that pass the `test` of `var`.
fn passing(set: Expr, var: &Var, test: &Expr, cache: &Cache) -> Expr {
    set.share(|set| {
        cache.recall(2, &set, |entry| {
            let (tested, passed) = (entry.clone().field(1), entry.field(2));
            let untested = set.clone().sets(SetOp::Difference, tested.clone());
            let newly_passed = untested.walking(|item| test_of(test, var, item.clone()).guard(item.yielded()));
            let all_passed = passed.clone().sets(SetOp::Union, newly_passed.folded(Fold::Set, set.ty.clone()));
            let learnt = cache.remember([tested.clone().sets(SetOp::Union, set.clone())], all_passed);
            set.clone().sets(SetOp::Intersection, set.clone().subset_of(tested).choose(passed, learnt))
        })
    })
}

/// Whether any item of `set` passes the `test` of `var`. None after the first that does is tested.
fn any_passes(set: Expr, var: &Var, test: &Expr, cache: &Cache) -> Expr {
    let learn = |item: Expr, tested: Expr, passed: Expr| {
        let more = test_of(test, var, item.clone())
            .choose(passed.clone().sets(SetOp::Union, item.clone().singleton()), passed);
        item.clone().member_of(cache.remember([tested.sets(SetOp::Union, item.singleton())], more))
    };
    set.share(|set| {
        cache.recall(2, &set, |entry| {
            let (tested, passed) = (entry.clone().field(1), entry.field(2));
            let candidates =
                set.clone().sets(SetOp::Difference, tested.clone().sets(SetOp::Difference, passed.clone()));
            let passes = |item: Expr| {
                let newly =
                    cache.recall(2, &set, |latest| learn(item.clone(), latest.clone().field(1), latest.field(2)));
                item.member_of(passed).or(newly).yielded()
            };
            candidates.walking(passes).folded(Fold::Any, Type::Bool)
        })
    })
}

/// The loop `flow` with its first test made part of its collection, if that asks whether the item is in a set that
/// stands in a variable: `for x in s if x not in used` walks `s - used`. A constant range is taken as a set for that.
pub(super) fn without_membership_test(flow: &Expr) -> Option<Expr> {
    let (Head::For(var), [collection, body]) = (&flow.head, &flow.args[..]) else { return None };
    let set = match collection.as_literal() {
        Some(range @ Value::Range(Range { start: 0.., step: 1, len })) if *len <= 128 => {
            let set = Some(Value::set(range.items())).filter(|set| matches!(set, Value::Bits(_)))?;
            Expr::literal(set, Type::set(Type::Int), &collection.span)
        }
        _ if collection.ty.is_mask() => collection.clone(),
        _ => return None,
    };
    let (Head::If, [test, then, otherwise]) = (&body.head, &body.args[..]) else { return None };
    let tests = test.conjuncts();
    let (op, membership) =
        tests[0].as_negation().map_or((SetOp::Intersection, tests[0]), |test| (SetOp::Difference, test));
    let [item, other @ Expr { head: Head::Local(_), .. }] = membership.as_op(&Op::Lists(ListOp::Contains))? else {
        return None;
    };
    (item.is(var) && other.ty == set.ty && otherwise.is_nothing()).then(|| {
        let rest = tests[1..].iter().map(|&test| test.clone()).reduce(Expr::and);
        flow.with_args(vec![
            set.sets(op, other.clone()),
            rest.map_or_else(|| then.clone(), |rest| rest.guard(then.clone())),
        ])
    })
}

/// The loop `flow` over just those items that pass its first tests, if these can be a mask. It must run to its end.
pub(super) fn sifted_loop(flow: &Expr, surroundings: &mut Surroundings) -> Option<Expr> {
    let found = TestedLoop::of(flow)?;
    let (Head::If, [test, then, otherwise]) = (&found.rest.head, &found.rest.args[..]) else { return None };
    let tests = test.conjuncts();
    let all_of = |tests: &[&Expr]| tests.iter().map(|&test| test.clone()).fold(Expr::bool(true, &test.span), Expr::and);
    let keyed = |count| Some((count, found.keyed(all_of(&tests[..count]), surroundings)?));
    let (count, Keyed { expr, keys }) = (1..=tests.len()).rev().find_map(keyed).filter(|_| otherwise.is_nothing())?;
    let set = passing(found.set.clone(), found.var, &expr, &surroundings.new_cache(keys)?);
    let body = if count == tests.len() { then.clone() } else { all_of(&tests[count..]).guard(then.clone()) };
    Some(flow.with_args(vec![set, found.under_lets(body)]))
}

/// The loop of a `fold` that is `any`, `all` or `count` over a set, and the test that decides or counts.
fn test_of_fold<'a>(fold: &'a Expr, surroundings: &Surroundings) -> Option<(TestedLoop<'a>, Keyed)> {
    let Head::Fold(kind @ (Fold::Any | Fold::All | Fold::Reduce(Arith::Add, 0))) = fold.head else { return None };
    let found = TestedLoop::of(&fold.args[0])?;
    let (guard, leaf) = match (&found.rest.head, &found.rest.args[..]) {
        (Head::If, [guard, then, otherwise]) if otherwise.is_nothing() => (guard.clone(), then),
        _ => (Expr::bool(true, &fold.span), found.rest),
    };
    let (Head::Yield, [item @ Expr { ty: Type::Bool, .. }]) = (&leaf.head, &leaf.args[..]) else { return None };
    let test = guard.and(if kind == Fold::All { item.clone().negated() } else { item.clone() });
    let keyed = found.keyed(test, surroundings)?;
    Some((found, keyed))
}

/// The set that a `fold` walks, if [`sifted_fold`] can make a mask of its test.
pub(super) fn tested_set<'a>(fold: &'a Expr, surroundings: &Surroundings) -> Option<&'a Expr> {
    test_of_fold(fold, surroundings).map(|(found, _)| found.set)
}

/// The `fold` as operations on masks, with another expression for its `set`.
pub(super) fn sifted_fold(fold: &Expr, set: Expr, surroundings: &mut Surroundings) -> Option<Expr> {
    let (found, Keyed { expr, keys }) = test_of_fold(fold, surroundings)?;
    let cache = surroundings.new_cache(keys)?;
    Some(match fold.head {
        Head::Fold(Fold::Any) => any_passes(set, found.var, &expr, &cache),
        Head::Fold(Fold::All) => any_passes(set, found.var, &expr, &cache).negated(),
        _ => passing(set, found.var, &expr, &cache).len(),
    })
}

/// The set or its size, if that is all that a `fold` over its items makes of them.
pub(super) fn without_loop(fold: &Expr) -> Option<Expr> {
    let found = TestedLoop::of(fold.args.first()?)?;
    let (Head::Yield, [item]) = (&found.rest.head, &found.rest.args[..]) else { return None };
    let only_takes_apart = found
        .lets
        .iter()
        .all(|(_, value)| !value.any(&|node| !matches!(node.head, Head::Local(_) | Head::Op(Op::Field(_)))));
    match fold.head {
        Head::Fold(Fold::Set) if only_takes_apart && found.is_item(item) => Some(found.set.clone()),
        Head::Fold(Fold::Reduce(Arith::Add, 0)) if only_takes_apart && item.as_int() == Some(1) => {
            Some(found.set.clone().len())
        }
        _ => None,
    }
}
