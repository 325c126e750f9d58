//! Has an option generator compute only once whatever depends on nothing but a few scalars.
//!
//! In a game of sets or boards, the cells that a piece covers or attacks depend on where it stands and not on the
//! position. So they are a mask that is made when it is first needed, and then found in a cache.
//!
//! Such a set often reaches past the edge of the board, where no bits are. If it only meets a set that lies within the
//! edge, as in `free - attacked` or `piece <= free`, any one cell outside does as well as those. So it is *clipped*:
//! they are replaced by the last bit, which is kept for that.

use super::cacheable::{Keyed, Surroundings};
use super::{Expr, Head, sifting};
use crate::lang::builtin::{Arith, ListOp, Op, SetOp, Unary};
use crate::lang::value::{BoardFrame, Mask, Type, Value};

/// What a look-up in a cache costs, in the units of [`cost`].
const LOOK_UP_COST: usize = 12;
const ITEM_COST: usize = 4;
const DIVISION_COST: usize = 6;

/// `flow` with its caches, for boards that lie in this `frame`. No other pass may follow, since they change as it runs.
pub(crate) fn with_caches(flow: &Expr, frame: BoardFrame) -> Expr {
    Cacher { frame, surroundings: Surroundings::default(), may_be_left: false }.expr(flow)
}

/// About how many instructions of machine code `expr` takes. A loop or a call counts as more than a look-up.
fn cost(expr: &Expr) -> usize {
    let own = match &expr.head {
        Head::Literal(_) | Head::Local(_) | Head::Let(_) | Head::Op(Op::Tuple | Op::Field(_)) => 0,
        Head::Op(Op::Set | Op::List) => ITEM_COST * expr.args.len(),
        Head::Op(Op::Arith(Arith::Divide | Arith::Remainder)) => DIVISION_COST,
        Head::Op(
            Op::Arith(Arith::Power | Arith::Gcd | Arith::Lcm | Arith::NimMultiply)
            | Op::Unary(Unary::IsPrime | Unary::IsSquare),
        ) => LOOK_UP_COST,
        Head::If | Head::Op(Op::Arith(_) | Op::Unary(_) | Op::Compare(_) | Op::Sets(_) | Op::Subset) => 1,
        Head::Op(Op::Lists(ListOp::Index | ListOp::Len)) => 2,
        Head::Op(Op::Lists(ListOp::Contains)) if expr.args[0].ty.is_scalar() || expr.args[1].ty.is_mask() => ITEM_COST,
        _ => LOOK_UP_COST,
    };
    own + expr.args.iter().map(cost).sum::<usize>()
}

/// Whether the values of `expr` may have words, which is what a cache keeps. A range is never built, and needs none.
fn has_words(expr: &Expr) -> bool {
    let is_range = matches!(expr.head, Head::Op(Op::Lists(ListOp::Range { .. })));
    let is_sequence = expr.ty == Type::Str || matches!(&expr.ty, Type::List(item) if item.is_scalar());
    expr.ty != Type::Hole && !is_range && (expr.ty.is_scalar() || expr.ty.is_mask() || is_sequence)
}

/// Whether the set `expr` may have items that the sets of the state cannot, since it computes some.
fn may_reach_outside(expr: &Expr) -> bool {
    match expr.head {
        Head::Literal(_) | Head::Local(_) | Head::Op(Op::Lists(ListOp::Index) | Op::Field(_)) => false,
        Head::Op(Op::Set | Op::Tuple | Op::Sets(_)) | Head::Let(_) => expr.args.iter().any(may_reach_outside),
        _ => true,
    }
}

struct Cacher {
    frame: BoardFrame,
    surroundings: Surroundings,
    /// Whether the innermost fold may stop before a loop in it has run to its end.
    may_be_left: bool,
}

impl Cacher {
    fn expr(&mut self, expr: &Expr) -> Expr {
        if let Some(cached) = self.cached_if_dear(expr).or_else(|| self.with_clipped_side(expr)) {
            return cached;
        }
        // To walk all the bits of a small set costs less than to make a list of its ends.
        if let (Head::For(_), [narrowed, body]) = (&expr.head, &expr.args[..])
            && matches!(narrowed.head, Head::Op(Op::Lists(ListOp::Extremes | ListOp::Tail)))
            && narrowed.args[0].ty.is_mask()
        {
            return self.expr(&expr.with_args(vec![narrowed.args[0].clone(), body.clone()]));
        }
        self.surroundings.note(expr);
        let outer = self.may_be_left;
        if let Head::Fold(fold) = expr.head {
            self.may_be_left = fold.may_stop_early();
        }
        let rewritten = match &expr.head {
            Head::Fold(_) => self.fold(expr),
            Head::For(_) if !self.may_be_left => self.whole_loop(expr),
            Head::Let(_) => self.binding(expr),
            _ => self.parts(expr),
        };
        self.may_be_left = outer;
        rewritten
    }

    fn parts(&mut self, expr: &Expr) -> Expr {
        expr.with_args(expr.args.iter().map(|arg| self.expr(arg)).collect())
    }

    fn fold(&mut self, fold: &Expr) -> Expr {
        if let Some(set) = sifting::tested_set(fold, &self.surroundings) {
            let set = self.expr(set);
            return sifting::sifted_fold(fold, set, &mut self.surroundings).unwrap_or_else(|| fold.clone());
        }
        let fold = self.parts(fold);
        sifting::without_loop(&fold).unwrap_or(fold)
    }

    fn whole_loop(&mut self, flow: &Expr) -> Expr {
        // A deferred set might be computed though the loop has no round.
        let reads_deferred = |narrowed: &Expr| self.surroundings.is_deferred(&narrowed.args[0].args[1]);
        if let Some(narrowed) = sifting::without_membership_test(flow).filter(|narrowed| !reads_deferred(narrowed)) {
            return self.whole_loop(&narrowed);
        }
        let flow = flow.with_args(vec![self.expr(&flow.args[0]), flow.args[1].clone()]);
        let mut flow = sifting::sifted_loop(&flow, &mut self.surroundings).unwrap_or(flow);
        flow.args[1] = self.expr(&flow.args[1]);
        flow
    }

    /// A `let` whose set is read only to be clipped is computed for nothing but its errors, and clipped too.
    fn binding(&mut self, binding: &Expr) -> Expr {
        let (Some(var), [value, body]) = (binding.head.binds(), &binding.args[..]) else { return self.parts(binding) };
        let body = self.expr(body);
        let clipped = if var.ty.is_mask() && !body.mentions(var) { self.cached_and_clipped(value) } else { None };
        binding.with_args(vec![clipped.unwrap_or_else(|| self.expr(value)), body])
    }

    fn cached_if_dear(&mut self, expr: &Expr) -> Option<Expr> {
        if !has_words(expr) || matches!(expr.head, Head::Op(Op::Fail)) || cost(expr) < LOOK_UP_COST {
            return None;
        }
        let keyed = self.surroundings.keyed(expr, &[])?;
        self.cached(keyed)
    }

    fn cached(&mut self, Keyed { expr, keys }: Keyed) -> Option<Expr> {
        let cache = self.surroundings.new_cache(keys)?;
        Some(
            cache.recall(1, &expr, |entry| {
                entry.clone().field(0).choose(entry.field(1), cache.remember([], expr.clone()))
            }),
        )
    }

    /// For sets like this one: all the items that have a bit but the last, and that last one.
    fn inside_and_outside(&self, like: &Expr) -> [Expr; 2] {
        let is_board = like.ty.item().is_some_and(|item| !item.is_scalar());
        let inside = if is_board { self.frame.all_bits() } else { u128::MAX } >> 1;
        [inside, inside + 1].map(|bits| {
            let set = if is_board { self.frame.board(bits) } else { Value::Bits(Mask::new(bits)) };
            Expr::literal(set, like.ty.clone(), &like.span)
        })
    }

    fn cached_and_clipped(&mut self, set: &Expr) -> Option<Expr> {
        let Keyed { expr, keys } = self.surroundings.keyed(set, &[])?;
        let [inside, outside] = self.inside_and_outside(set);
        let is_inside = |item: Value| inside.as_literal().is_some_and(|inside| inside.contains(&item));
        if !expr.as_literal().map_or_else(|| may_reach_outside(&expr), |constant| !constant.items().all(is_inside)) {
            return None;
        }
        let clipped = expr.share(|whole| {
            let within = whole.clone().sets(SetOp::Intersection, inside.clone());
            whole.subset_of(inside).choose(within.clone(), within.sets(SetOp::Union, outside))
        });
        self.cached(Keyed { expr: clipped, keys })
    }

    /// The `operation` on two sets with one of them clipped, where the other lies within the edge.
    fn with_clipped_side(&mut self, operation: &Expr) -> Option<Expr> {
        let sides: &[usize] = match operation.head {
            Head::Op(Op::Sets(SetOp::Difference)) => &[1],
            Head::Op(Op::Sets(SetOp::Intersection)) => &[1, 0],
            Head::Op(Op::Subset) => &[0],
            _ => return None,
        };
        let is_mask = |side: &&usize| operation.args[**side].ty.is_mask();
        let (side, clipped) = sides
            .iter()
            .filter(is_mask)
            .find_map(|&side| Some((side, self.cached_and_clipped(&operation.args[side])?)))?;
        let whole = self.surroundings.keyed(&operation.args[side], &[])?.expr;
        let [inside, _] = self.inside_and_outside(&whole);
        Some(self.expr(&operation.args[1 - side]).share(|other| {
            let with = |set: Expr| {
                operation.with_args(if side == 0 { vec![set, other.clone()] } else { vec![other.clone(), set] })
            };
            other.clone().subset_of(inside).choose(with(clipped), with(whole))
        }))
    }
}
