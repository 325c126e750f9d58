//! Turns a call of a function that recurses only in its last step into a loop.
//!
//! The last step may be the call itself, or may join a list, unite a set or add an integer to its result:
//!
//! ```text
//! fn ray(p) = if p in free then [p] + ray(p + d) else []     loop p: if p in free { yield p; again(p + d) }
//! ```
//! Such a function is no longer memoized, so after a few rounds the loop calls it after all. One whose list grows in
//! every round needs no memo, since each call would copy that much anyway. It goes on as long as the recursion could.

use super::fusion::items_of;
use super::{Expr, Head, Routine, Var};
use crate::base::{DefId, limits};
use crate::lang::builtin::{Arith, Fold, ListOp, Op, SetOp};
use crate::lang::value::Type;

const ROUNDS_WITHOUT_MEMO: usize = 128;
/// So many terms up to this size have a sum that fits.
const SMALL_TERM: u64 = 1 << 40;

/// The call of the function `id`, whose `routine` this is, on the variables `args`, as a loop.
pub(super) fn as_loop(id: DefId, routine: &Routine, args: &[Var]) -> Option<Expr> {
    let mut calls = Vec::new();
    routine.body.walk(&mut |node| calls.extend(is_call_of(id, node).then_some(&node.args)));

    let is_changed = |&index: &usize| calls.iter().any(|args| !args[index].is(&routine.params[index]));
    let changed: Vec<usize> = (0..args.len()).filter(is_changed).collect();
    if changed.is_empty() {
        return None;
    }
    let mut params = args.to_vec();
    for &index in &changed {
        params[index] = Var::new("", args[index].ty.clone());
    }
    let body = routine.body.instantiate(&routine.params, &params);
    let folds = [Fold::First, Fold::List, Fold::Set, Fold::Reduce(Arith::Add, 0)];
    let mut growing_calls = 0;
    body.walk(&mut |node| growing_calls += usize::from(lengthens_call_of(id, node)));
    let always_grows = growing_calls == calls.len();
    let as_flow =
        |fold| Some((fold, LoopBuilder { id, fold, params: &params, changed: &changed, always_grows }.flow(&body)?));
    let (fold, flow) = folds.into_iter().find_map(as_flow)?;

    let first = Expr::tuple(changed.iter().map(|&index| args[index].read(&body.span)).collect(), &body.span);
    let whole = first.looping(|state| {
        let bind = |inner, (place, &index): (usize, &usize)| {
            Expr::bind(params[index].clone(), state.clone().field(place), inner)
        };
        changed.iter().enumerate().rfold(flow, bind)
    });
    Some(if fold == Fold::First { whole.first_item(body.ty) } else { whole.folded(fold, body.ty) })
}

fn is_call_of(id: DefId, expr: &Expr) -> bool {
    matches!(expr.head, Head::Call(callee) if callee == id)
}

/// Whether `expr` puts at least one item before the list that the function `id` gives.
fn lengthens_call_of(id: DefId, expr: &Expr) -> bool {
    let Some([first, rest]) = expr.as_op(&Op::Lists(ListOp::Join)) else { return false };
    let has_items = first.as_op(&Op::List).is_some_and(|items| !items.is_empty())
        || first.as_literal().is_some_and(|items| items.len() > 0);
    has_items && is_call_of(id, rest)
}

/// Whether an integer is surely small. A loop adds its terms in the other order than the recursion does, and only
/// with small ones can that not overflow where the recursion would not.
fn is_small(term: &Expr) -> bool {
    match (&term.head, &term.args[..]) {
        (Head::If | Head::Let(_), [_, results @ ..]) => results.iter().all(is_small),
        (Head::Op(Op::Arith(Arith::Remainder)), [_, divisor]) => is_small(divisor),
        (Head::Op(Op::Arith(Arith::And)), [_, mask]) => is_small(mask) && mask.as_int() > Some(0),
        _ => term.as_int().is_some_and(|number| number.unsigned_abs() <= SMALL_TERM),
    }
}

struct LoopBuilder<'a> {
    id: DefId,
    /// How the results of the rounds are combined.
    fold: Fold,
    params: &'a [Var],
    /// The indexes of the parameters that some call changes. The variable of the loop is the tuple of those.
    changed: &'a [usize],
    /// Whether every round adds an item to a list.
    always_grows: bool,
}

impl LoopBuilder<'_> {
    fn recurses(&self, expr: &Expr) -> bool {
        expr.any(&|node| is_call_of(self.id, node))
    }

    /// The flow that yields what `result` adds to the fold, unless it recurses in any other way.
    fn flow(&self, result: &Expr) -> Option<Expr> {
        if !self.recurses(result) {
            return Some(self.share_of(result));
        }
        match (&result.head, &result.args[..]) {
            (Head::If | Head::Let(_), [value, branches @ ..]) if !self.recurses(value) => {
                let flows = branches.iter().map(|branch| self.flow(branch));
                let args = [Some(value.clone())].into_iter().chain(flows).collect::<Option<_>>()?;
                Some(Expr::flow(result.head.clone(), args, &result.span))
            }
            (Head::Call(_), args) if !args.iter().any(|arg| self.recurses(arg)) => Some(self.next_round(result)),
            (Head::Op(op), [left, right]) if self.is_combined_by(op, &result.ty) => {
                let may_swap = self.fold != Fold::List && self.recurses(left);
                let (first, rest) = if may_swap { (right, left) } else { (left, right) };
                if self.recurses(first) || matches!(self.fold, Fold::Reduce(..)) && !is_small(first) {
                    return None;
                }
                Some(Expr::each(vec![self.share_of(first), self.flow(rest)?], &result.span))
            }
            _ => None,
        }
    }

    /// Whether the fold combines two results of type `ty` as `op` does.
    fn is_combined_by(&self, op: &Op, ty: &Type) -> bool {
        match self.fold {
            Fold::List => *op == Op::Lists(ListOp::Join) && *ty != Type::Str,
            Fold::Set => *op == Op::Sets(SetOp::Union),
            Fold::Reduce(arith, _) => *op == Op::Arith(arith),
            Fold::First | Fold::Last | Fold::Min | Fold::Max | Fold::All | Fold::Any => false,
        }
    }

    /// As [`LoopBuilder::flow`], for a `result` that is computed as it stands.
    fn share_of(&self, result: &Expr) -> Expr {
        match (self.fold, result.as_op(&Op::Set)) {
            (Fold::Set, Some(items)) => Expr::each(items.iter().cloned().map(Expr::yielded).collect(), &result.span),
            (Fold::List | Fold::Set, _) => items_of(result),
            _ => result.clone().yielded(),
        }
    }

    fn next_round(&self, call: &Expr) -> Expr {
        let span = &call.span;
        Expr::bind_all(self.changed.iter().map(|&index| call.args[index].clone()).collect(), |next| {
            let state = Expr::tuple(next.iter().map(|var| var.read(span)).collect(), span);
            if self.always_grows {
                let failure = Expr::fail_for_replay(Type::Bool, span).guard(Expr::each(vec![], span));
                return state.again(limits::CALL_DEPTH, failure);
            }

            let mut args: Vec<Expr> = self.params.iter().map(|param| param.read(span)).collect();
            for (&index, var) in self.changed.iter().zip(next) {
                args[index] = var.read(span);
            }
            state.again(ROUNDS_WITHOUT_MEMO, self.share_of(&call.with_args(args)))
        })
    }
}
