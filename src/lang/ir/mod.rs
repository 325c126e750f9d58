//! The typed intermediate form, and the passes over it.
//!
//! Every node is a head with arguments, so a pass needs to name only the heads that it cares about. Nodes that have
//! no value (loops, and what they hold) are called *flows*. A flow runs for what it yields or emits.

mod build;
mod cacheable;
pub(crate) mod caching;
mod choices;
pub(crate) mod columns;
pub(crate) mod fingerprint;
mod fusion;
mod game;
pub(crate) mod generator;
mod joint;
pub(crate) mod loop_bounds;
mod polynomial;
mod program;
mod ranges;
mod recursion;
pub(crate) mod refute;
pub(crate) mod runs;
pub(crate) mod shape;
mod sifting;
pub(crate) mod signed;
pub(crate) mod simplify;
pub(crate) mod subgraphs;
pub(crate) mod turns;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smol_str::SmolStr;

use crate::base::{DefId, Span};
use crate::lang::builtin::{Arith, Ask, Comparison, Fold, ListOp, Op, PositionOp};
use crate::lang::value::{Signature, Type, Value};
pub(crate) use game::{Ending, Game, Hint, Labels, MoveClause, Requirement};
pub(crate) use joint::JointGame;
pub(crate) use program::{Checked, Program};

/// The most states that an option of a run has.
pub(crate) const MOST_RUN_PARTS: usize = 4;
/// The most scalars that a cache has as its keys.
pub(crate) const MOST_CACHE_KEYS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VarId(u64);

/// A local binding. No two share an id, so moving an expression never captures a name.
#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub id: VarId,
    /// Empty if the user did not write it.
    pub name: SmolStr,
    pub ty: Type,
}

impl Var {
    pub fn new(name: &str, ty: Type) -> Var {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Var { id: VarId(NEXT.fetch_add(1, Ordering::Relaxed)), name: name.into(), ty }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub head: Head,
    pub args: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Head {
    Literal(Value),
    Local(VarId),
    /// A function, a named sum or a constant.
    Call(DefId),
    /// A position of one game.
    Part(Arc<Signature>),
    Op(Op),
    /// Condition, then, else.
    If,
    /// Value, body.
    Let(Var),
    /// As `Let`, but the value is computed when it is first needed.
    Defer(Var),
    /// Its arguments are a flow that yields the items, and then for `First`, `Last`, `Min` and `Max` the answer if
    /// there are none.
    Fold(Fold),
    /// A flow: collection, body.
    For(Var),
    /// A flow: the first value of the variable, and a body that runs once unless it ends in an `Again`.
    Loop(Var),
    /// A flow that starts the next round of the nearest `Loop`: the next value of its variable, and the flow to run
    /// instead once there have been so many rounds. Nothing follows it in the body of that loop.
    Again {
        most_rounds: usize,
    },
    /// A flow: each argument in turn.
    Each,
    /// A flow: hands an item to the nearest fold, or with none around, to whoever runs the routine.
    Yield,
    /// A flow: label, target. It stands only in [`Game::moves`].
    Move,
    /// A flow that emits an option, or a part of one, to a solver.
    Emit(Emit),
    /// Marks the options of a run that have known values, from the first on, and gives how many those were. Each option
    /// is a sum of so many states. The arguments are the number of options, the scalars of the first, and what is added
    /// to each of those for the next.
    MarkRun {
        parts: usize,
    },
    /// Reads the cache with this id by some scalars. Gives a tuple: whether it had them, and then its values, which are
    /// zeros or empty if it had not.
    Recall(usize),
    /// Its arguments are those scalars, and then values for that cache, which may keep them. Gives the last.
    Remember(usize),
}

/// Which hints a position has still to go through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    Worth,
    SameAs,
    Moves,
}

/// What an option generator emits. An option is either emitted at once, or part by part and then ended. A "state" is
/// the arguments that moves change, and "this game" is a [`JointGame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Emit {
    /// A whole option: this game in a state. It is dropped if a `nat` of it is negative.
    Move,
    /// A whole option: this game in so many states, which are several. A negative `nat` is an illegal move.
    Split(usize),
    /// A whole option: any position, to be tested and taken through its hints.
    Target,
    /// A part: this game in a legal state.
    Part,
    /// A part: a Nim heap of a legal size.
    Star,
    /// Parts: any position that is the target of a hint of the given game. Those of that game go on at the given stage.
    Hinted(DefId, Stage),
    /// The option rests on a `worth`.
    Trust,
    /// Ends the option whose parts have been emitted.
    End,
    /// An illegal position where none may be. The labelled move generator is then run to word the error.
    IllegalMove,
}

/// What the interpreter runs.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    pub params: Vec<Var>,
    pub body: Expr,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub routine: Routine,
    /// Recursive functions and constants keep their results.
    pub memoized: bool,
    /// Where it asks a question, itself or through what it uses.
    pub asks: Option<Span>,
    /// Whether it reads a file of data, itself or through what it uses.
    pub reads_data: bool,
}

impl Head {
    /// The variable that a node with this head binds in its last argument.
    pub fn binds(&self) -> Option<&Var> {
        match self {
            Head::Let(var) | Head::Defer(var) | Head::For(var) | Head::Loop(var) => Some(var),
            _ => None,
        }
    }
}

impl Expr {
    /// Visits this node and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
    }

    /// Whether this node or any below it passes the `test`.
    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        1 + self.args.iter().map(Expr::size).sum::<usize>()
    }

    pub fn mentions(&self, var: &Var) -> bool {
        self.any(&|expr| expr.is(var))
    }

    /// Adds the id of every variable that this expression reads.
    pub fn add_reads(&self, reads: &mut HashSet<VarId>) {
        self.walk(&mut |node| {
            if let Head::Local(id) = node.head {
                reads.insert(id);
            }
        });
    }

    /// A read of each variable that this expression does not bind itself, in the order in which they first stand there.
    pub fn free_reads(&self) -> Vec<&Expr> {
        let mut met = HashSet::new();
        let mut reads = Vec::new();
        self.walk(&mut |node| {
            met.extend(node.head.binds().map(|var| var.id));
            if matches!(node.head, Head::Local(id) if met.insert(id)) {
                reads.push(node);
            }
        });
        reads
    }

    /// The variables that the `Defer`s in this expression bind.
    pub fn deferred_vars(&self) -> HashSet<VarId> {
        let mut deferred = HashSet::new();
        self.walk(&mut |node| {
            if let Head::Defer(var) = &node.head {
                deferred.insert(var.id);
            }
        });
        deferred
    }

    /// Whether this expression is cheap, and can fail only by an overflow. It may read no `deferred` variable.
    fn is_plain_arithmetic(&self, deferred: &HashSet<VarId>) -> bool {
        use Arith::{Add, Divide, Max, Min, Multiply, Subtract};
        !self.any(&|node| match node.head {
            Head::Literal(_) | Head::Op(Op::Arith(Add | Subtract | Multiply | Min | Max)) => false,
            Head::Op(Op::Arith(Divide)) => node.args[1].as_int().is_none_or(|divisor| divisor <= 0),
            Head::Local(id) => deferred.contains(&id),
            _ => true,
        })
    }

    pub fn emits(&self) -> bool {
        self.any(&|node| matches!(node.head, Head::Emit(_)))
    }

    /// Whether this option generator may emit an option of several parts.
    pub fn emits_sums(&self) -> bool {
        self.any(&|node| matches!(node.head, Head::Emit(Emit::Split(_) | Emit::Part)))
    }

    /// Whether it has a loop over a range that is not constant.
    pub fn has_growing_loop(&self) -> bool {
        self.any(&|node| {
            matches!(node.head, Head::For(_)) && matches!(node.args[0].head, Head::Op(Op::Lists(ListOp::Range { .. })))
        })
    }

    /// The `Yield`s and `Move`s of this flow, as [`Expr::map_leaves`] meets them.
    pub fn leaves(&self) -> Vec<&Expr> {
        match self.head {
            Head::Yield | Head::Move => vec![self],
            _ => self.args[self.first_inner_flow()..].iter().flat_map(Expr::leaves).collect(),
        }
    }

    /// Whether this node adds positions.
    pub fn is_sum_of_positions(&self) -> bool {
        matches!(self.head, Head::Op(Op::Position(PositionOp::Plus | PositionOp::Sum | PositionOp::Repeat)))
    }

    /// Whether this node is just a read of `var`.
    pub fn is(&self, var: &Var) -> bool {
        matches!(self.head, Head::Local(id) if id == var.id)
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let Head::Literal(value) = &self.head { Some(value) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Head::Literal(Value::Int(value)) = self.head { Some(value) } else { None }
    }

    /// The arguments, if this applies `op`.
    pub fn as_op(&self, op: &Op) -> Option<&[Expr]> {
        matches!(&self.head, Head::Op(own) if own == op).then_some(&self.args)
    }

    /// The question and the position, if this is `wins`, `loses` or `outcome`.
    pub fn winner_question(&self) -> Option<(Ask, &Expr)> {
        match self.head {
            Head::Op(Op::Ask(ask @ (Ask::Wins | Ask::Loses | Ask::Outcome))) => Some((ask, &self.args[0])),
            _ => None,
        }
    }

    /// Whether this is the flow that does nothing.
    pub fn is_nothing(&self) -> bool {
        matches!(self.head, Head::Each) && self.args.is_empty()
    }

    /// The test that this one is `not` of, if it is.
    pub fn as_negation(&self) -> Option<&Expr> {
        let (Head::If, [test, then, otherwise]) = (&self.head, &self.args[..]) else { return None };
        (then.as_int() == Some(0) && otherwise.as_int() == Some(1)).then_some(test)
    }

    /// The comparison of two scalars that this test is, with its sides.
    pub fn as_comparison(&self) -> Option<(Comparison, &Expr, &Expr)> {
        match (&self.head, &self.args[..]) {
            (&Head::Op(Op::Compare(comparison)), [left, right]) if left.ty.is_scalar() => {
                Some((comparison, left, right))
            }
            _ => {
                self.as_negation()?.as_comparison().map(|(comparison, left, right)| (comparison.negated(), left, right))
            }
        }
    }

    /// The tests that this one joins by `and`, in their order.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match (&self.head, &self.args[..]) {
            (Head::If, [first, second, otherwise]) if otherwise.as_int() == Some(0) => {
                [first.conjuncts(), second.conjuncts()].concat()
            }
            _ => vec![self],
        }
    }

    /// Whether this integer is at least `other` at a glance: they are literals, or the same variable.
    fn is_surely_at_least(&self, other: &Expr) -> bool {
        match (&self.head, &other.head) {
            (Head::Literal(Value::Int(own)), Head::Literal(Value::Int(other))) => own >= other,
            (Head::Local(own), Head::Local(other)) => own == other,
            _ => false,
        }
    }

    /// Where the flows start among the arguments of this flow. Those before are values, such as a loop's collection.
    fn first_inner_flow(&self) -> usize {
        match self.head {
            Head::Each => 0,
            Head::If | Head::Let(_) | Head::Defer(_) | Head::For(_) | Head::Loop(_) | Head::Again { .. } => 1,
            _ => self.args.len(),
        }
    }

    /// A copy with each node replaced for which `replace` returns something. It is asked about parents first, and not
    /// about what lies below a node that it has replaced.
    pub fn rewrite(&self, replace: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
        replace(self).unwrap_or_else(|| self.with_args(self.args.iter().map(|arg| arg.rewrite(replace)).collect()))
    }

    pub fn with_args(&self, args: Vec<Expr>) -> Expr {
        Expr { head: self.head.clone(), args, ty: self.ty.clone(), span: self.span.clone() }
    }

    /// A copy with fresh variables, in which each of `params` is read from its place in `args`.
    pub fn instantiate(&self, params: &[Var], args: &[Var]) -> Expr {
        self.renamed(&mut params.iter().zip(args).map(|(param, arg)| (param.id, arg.id)).collect())
    }

    /// A copy that may stand beside this one, since it binds variables of its own.
    pub fn copied(&self) -> Expr {
        self.instantiate(&[], &[])
    }

    /// A copy with a fresh variable for each that it binds. Those are added to the new `names`.
    fn renamed(&self, names: &mut HashMap<VarId, VarId>) -> Expr {
        let mut fresh = |var: &Var| {
            let new = Var::new(&var.name, var.ty.clone());
            names.insert(var.id, new.id);
            new
        };
        let head = match &self.head {
            Head::Let(var) => Head::Let(fresh(var)),
            Head::Defer(var) => Head::Defer(fresh(var)),
            Head::For(var) => Head::For(fresh(var)),
            Head::Loop(var) => Head::Loop(fresh(var)),
            Head::Local(id) => Head::Local(*names.get(id).unwrap_or(id)),
            other => other.clone(),
        };
        let args = self.args.iter().map(|arg| arg.renamed(names)).collect();
        Expr { head, args, ty: self.ty.clone(), span: self.span.clone() }
    }
}
