//! The syntax tree of a file or a command, as written. Names are not yet resolved, and nothing has a type.

use std::path::PathBuf;

use smol_str::SmolStr;

use super::command_table::Verb;
use crate::base::Span;
use crate::theory::Outcome;
use crate::theory::partizan::Side;

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of this subtree. The parser limits it, so a later pass may recurse over the tree.
    pub height: u32,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Int(i64),
    Bool(bool),
    Text(SmolStr),
    /// `value"…"`, with the place of the text between its quotes.
    ValueLiteral(Span),
    /// A string with insertions: its literal stretches and inserted expressions, in order.
    Template(Vec<Expr>),
    Name(Name),
    Call(Name, Vec<Argument>),
    Tuple(Vec<Expr>),
    Collection(Brackets, Vec<Expr>),
    /// `[item for x in xs]`: the item, and the steps.
    Comprehension(Brackets, Box<Expr>, Vec<Step>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// `a < b <= c`: the first operand, then each relation with its right operand. `a < b` is a chain too.
    Chain(Box<Expr>, Vec<(Relation, Expr)>),
    /// `a..b`, or `a..<b` if not `inclusive`, with an optional `by step`.
    Range {
        ends: Box<[Expr; 2]>,
        inclusive: bool,
        step: Option<Box<Expr>>,
    },
    /// `xs[i]`: the collection, and the index.
    Index(Box<[Expr; 2]>),
    /// `xs[a..b]`, in which either bound may be left out.
    Slice {
        of: Box<Expr>,
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    /// The condition, and the two branches.
    If(Box<[Expr; 3]>),
    /// `let pattern = value; body`: the value, and the body.
    Let(Pattern, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Brackets {
    List,
    Set,
    /// The items are tuples of a key and a value.
    Map,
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
    /// A name, or `_` to discard the value.
    Name(Name),
    Tuple(Vec<Pattern>, Span),
    /// Matches a list of just that length.
    List(Vec<Pattern>, Span),
}

/// A step of a move, a comprehension or a command. Each step encloses those after it, like nested loops.
#[derive(Debug)]
pub(crate) enum Step {
    For(Pattern, Expr),
    If(Expr),
    Let(Pattern, Expr),
}

/// A type as written.
#[derive(Debug)]
pub(crate) enum TypeExpr {
    Named(Name),
    List(Box<TypeExpr>),
    Set(Box<TypeExpr>, Span),
    /// The types of the keys and of the values.
    Map(Box<[TypeExpr; 2]>, Span),
    Tuple(Vec<TypeExpr>, Span),
}

#[derive(Debug)]
pub(crate) struct ParamDecl {
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HintKind {
    /// `worth`: the target has the same Grundy value.
    Worth,
    /// `same as`: the target is the very same game.
    SameAs,
}

/// A clause of a game. An `Ending` is `lose if`, `win if` or `draw if`, with its condition.
#[derive(Debug)]
pub(crate) enum Clause {
    /// With no `owner` it is for both players.
    Move {
        owner: Option<Side>,
        label: Option<Expr>,
        steps: Vec<Step>,
        target: Expr,
    },
    Let(Pattern, Expr),
    Require {
        condition: Expr,
        reason: Option<Expr>,
    },
    Ending(Outcome, Expr),
    /// `left wins if` or `right wins if`.
    Victory(Side, Expr),
    Players([Name; 2]),
    Goal(Expr),
    Hint {
        kind: HintKind,
        target: Expr,
        condition: Option<Expr>,
    },
    Show(Expr),
}

/// A `game`, `sum`, `state`, `fn`, `const` or `data`.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    /// The `##` lines above the declaration.
    pub help: String,
    pub params: Vec<ParamDecl>,
    pub body: Body,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Body {
    Game(Vec<Clause>),
    Sum(Expr),
    /// The members of the type.
    State(Vec<Name>),
    /// The declared type of the result, and the body.
    Fn(Option<TypeExpr>, Expr),
    Const(Option<TypeExpr>, Expr),
    Data(TypeExpr, DataPath),
}

/// Where a `data` declaration reads from.
#[derive(Debug)]
pub(crate) struct DataPath {
    /// `None` stands for standard input.
    pub file: Option<PathBuf>,
    pub span: Span,
}

/// A command that is about an expression.
#[derive(Debug)]
pub(crate) struct Query {
    pub verb: Verb,
    pub subject: Expr,
    pub steps: Vec<Step>,
    pub span: Span,
}

/// A query in a file, which `grundy test` runs.
#[derive(Debug)]
pub(crate) struct Test {
    pub query: Query,
    pub snapshot: bool,
    pub slow: bool,
}

#[derive(Debug, Default)]
pub(crate) struct File {
    /// The path of each `use`.
    pub uses: Vec<Name>,
    pub declarations: Vec<Declaration>,
    pub tests: Vec<Test>,
    /// Names whose declarations did not parse. A use of one is not a second mistake.
    pub broken: Vec<SmolStr>,
}

impl File {
    /// The path of each file that a `data` declaration reads, for a loader to make it relative to this file.
    pub fn data_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.declarations.iter_mut().filter_map(|declaration| match &mut declaration.body {
            Body::Data(_, path) => path.file.as_mut(),
            _ => None,
        })
    }
}

impl Name {
    /// Whether this is `_`, which binds nothing.
    pub fn is_discard(&self) -> bool {
        self.text == "_"
    }
}

impl Declaration {
    /// The members of a `state`. Other declarations have none.
    pub fn members(&self) -> &[Name] {
        if let Body::State(members) = &self.body { members } else { &[] }
    }

    /// The names that this declaration defines: its own, then those of its members.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        std::iter::once(&self.name).chain(self.members())
    }

    pub fn defines(&self, name: &str) -> bool {
        self.names().any(|own| own.text == name)
    }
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
    /// The names that the pattern binds, from left to right.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) if name.is_discard() => vec![],
            Pattern::Name(name) => vec![name],
            Pattern::Tuple(fields, _) | Pattern::List(fields, _) => fields.iter().flat_map(Pattern::names).collect(),
        }
    }
}

impl ExprKind {
    /// Visits the expressions directly inside, in written order.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            ExprKind::Int(_)
            | ExprKind::Bool(_)
            | ExprKind::Text(_)
            | ExprKind::ValueLiteral(_)
            | ExprKind::Name(_) => {}
            ExprKind::Template(items) | ExprKind::Tuple(items) | ExprKind::Collection(_, items) => {
                items.iter().for_each(visit);
            }
            ExprKind::Call(_, args) => args.iter().map(|arg| &arg.value).for_each(visit),
            ExprKind::Comprehension(_, item, steps) => {
                visit(item);
                steps.iter().map(Step::expr).for_each(visit);
            }
            ExprKind::Negate(operand) | ExprKind::Not(operand) => visit(operand),
            ExprKind::Binary(_, two) | ExprKind::Index(two) | ExprKind::Let(_, two) => two.iter().for_each(visit),
            ExprKind::Chain(first, rest) => {
                visit(first);
                rest.iter().map(|(_, operand)| operand).for_each(visit);
            }
            ExprKind::Range { ends, step, .. } => ends.iter().chain(step.as_deref()).for_each(visit),
            ExprKind::Slice { of, start, end, .. } => {
                visit(of);
                for bound in [start, end].into_iter().flatten() {
                    visit(bound);
                }
            }
            ExprKind::If(three) => three.iter().for_each(visit),
        }
    }
}
