//! The tree of a file or a command, as written.

use smol_str::SmolStr;

use super::command::Verb;
use crate::base::Span;
use crate::theory::Outcome;

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Bounded by the parser, which bounds every later walk over the tree.
    pub height: u32,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Int(i64),
    Bool(bool),
    Text(SmolStr),
    /// A string with insertions: the pieces to be joined.
    Template(Vec<Expr>),
    Name(Name),
    Call(Name, Vec<Argument>),
    Tuple(Vec<Expr>),
    Collection(Brackets, Vec<Expr>),
    Comprehension(Brackets, Box<Expr>, Vec<Step>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Chain(Box<Expr>, Vec<(Relation, Expr)>),
    Range {
        ends: Box<[Expr; 2]>,
        inclusive: bool,
        step: Option<Box<Expr>>,
    },
    Index(Box<[Expr; 2]>),
    Slice {
        of: Box<Expr>,
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    If(Box<[Expr; 3]>),
    Let(Pattern, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Brackets {
    List,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Or,
    And,
    BitOr,
    Xor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

#[derive(Debug)]
pub(crate) struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    /// `_` among them.
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Debug)]
pub(crate) enum Step {
    For(Pattern, Expr),
    If(Expr),
    Let(Pattern, Expr),
}

#[derive(Debug)]
pub(crate) enum TypeExpr {
    Named(Name),
    List(Box<TypeExpr>),
    Set(Box<TypeExpr>, Span),
    Tuple(Vec<TypeExpr>, Span),
}

#[derive(Debug)]
pub(crate) struct Param {
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HintKind {
    Worth,
    SameAs,
}

#[derive(Debug)]
pub(crate) enum Clause {
    Move { label: Option<Expr>, steps: Vec<Step>, target: Expr },
    Let(Pattern, Expr),
    Require { condition: Expr, reason: Option<Expr> },
    Ending(Outcome, Expr),
    Goal(Expr),
    Hint { kind: HintKind, target: Expr, condition: Option<Expr> },
    Show(Expr),
}

/// A declaration that gives a name.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    pub help: String,
    pub params: Vec<Param>,
    pub body: Body,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Body {
    Game(Vec<Clause>),
    Sum(Expr),
    State(Vec<Name>),
    Fn(Option<TypeExpr>, Expr),
    Const(Option<TypeExpr>, Expr),
}

/// A command that is about an expression.
#[derive(Debug)]
pub(crate) struct Query {
    pub verb: Verb,
    pub subject: Expr,
    pub steps: Vec<Step>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub query: Query,
    pub snapshot: bool,
    pub slow: bool,
}

#[derive(Debug, Default)]
pub(crate) struct File {
    pub uses: Vec<Name>,
    pub declarations: Vec<Declaration>,
    pub tests: Vec<Test>,
    /// Names whose declarations did not parse. A use of one is not a second mistake.
    pub broken: Vec<SmolStr>,
}

impl Step {
    pub fn expr(&self) -> &Expr {
        match self {
            Step::For(_, expr) | Step::If(expr) | Step::Let(_, expr) => expr,
        }
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Step::For(pattern, _) | Step::Let(pattern, _) => Some(pattern),
            Step::If(_) => None,
        }
    }
}

impl Pattern {
    /// The names that it binds, from left to right.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) if name.text == "_" => vec![],
            Pattern::Name(name) => vec![name],
            Pattern::Tuple(fields, _) => fields.iter().flat_map(Pattern::names).collect(),
        }
    }
}

impl ExprKind {
    /// Visits the expressions directly inside, in written order.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Text(_) | ExprKind::Name(_) => {}
            ExprKind::Template(items) | ExprKind::Tuple(items) | ExprKind::Collection(_, items) => {
                items.iter().for_each(visit);
            }
            ExprKind::Call(_, args) => args.iter().map(|arg| &arg.value).for_each(visit),
            ExprKind::Comprehension(_, item, steps) => {
                [&**item].into_iter().chain(steps.iter().map(Step::expr)).for_each(visit)
            }
            ExprKind::Negate(operand) | ExprKind::Not(operand) => visit(operand),
            ExprKind::Binary(_, two) | ExprKind::Index(two) | ExprKind::Let(_, two) => two.iter().for_each(visit),
            ExprKind::Chain(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).for_each(visit)
            }
            ExprKind::Range { ends, step, .. } => ends.iter().chain(step.as_deref()).for_each(visit),
            ExprKind::Slice { of, start, end, .. } => {
                [&**of].into_iter().chain(start.as_deref()).chain(end.as_deref()).for_each(visit);
            }
            ExprKind::If(three) => three.iter().for_each(visit),
        }
    }
}
