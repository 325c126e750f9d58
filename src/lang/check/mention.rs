//! The outside names that a declaration mentions, and the order of checking that follows from them.

use super::locals::Locals;
use crate::syntax::ast::{Argument, Body, Clause, Declaration, Expr, ExprKind, Name, Pattern, Step, TypeExpr};

#[derive(Default)]
pub(super) struct Mentions<'a> {
    locals: Locals<()>,
    /// Each name, with its arguments if it is called.
    pub values: Vec<(&'a Name, &'a [Argument])>,
    pub types: Vec<&'a Name>,
}

impl<'a> Mentions<'a> {
    /// Those of the default of parameter `index`, or with `None` those of everything else.
    pub fn of(declaration: &'a Declaration, default: Option<usize>) -> Mentions<'a> {
        let params = &declaration.params[..default.unwrap_or(declaration.params.len())];
        let mut found = Mentions {
            locals: params.iter().map(|param| (param.name.text.clone(), ())).collect(),
            ..Mentions::default()
        };
        params.iter().flat_map(|param| &param.ty).for_each(|ty| found.ty(ty));
        match (default, &declaration.body) {
            (Some(index), _) => declaration.params[index].default.iter().for_each(|value| found.expr(value)),
            (_, Body::Game(clauses)) => clauses.iter().for_each(|clause| found.clause(clause)),
            (_, Body::Sum(body)) => found.expr(body),
            (_, Body::Fn(ty, body) | Body::Const(ty, body)) => {
                ty.iter().for_each(|ty| found.ty(ty));
                found.expr(body);
            }
            (_, Body::State(_)) => {}
        }
        found
    }

    fn ty(&mut self, ty: &'a TypeExpr) {
        match ty {
            TypeExpr::Named(name) => self.types.push(name),
            TypeExpr::List(item) | TypeExpr::Set(item, _) => self.ty(item),
            TypeExpr::Tuple(fields, _) => fields.iter().for_each(|field| self.ty(field)),
        }
    }

    fn bind(&mut self, pattern: &'a Pattern) {
        pattern.names().into_iter().for_each(|name| self.locals.push(&name.text, ()));
    }

    fn under(&mut self, steps: &'a [Step], exprs: impl IntoIterator<Item = &'a Expr>) {
        let outer = self.locals.len();
        for step in steps {
            self.expr(step.expr());
            step.pattern().into_iter().for_each(|pattern| self.bind(pattern));
        }
        exprs.into_iter().for_each(|expr| self.expr(expr));
        self.locals.truncate(outer);
    }

    fn clause(&mut self, clause: &'a Clause) {
        match clause {
            Clause::Move { label, steps, target } => self.under(steps, label.iter().chain([target])),
            Clause::Let(pattern, value) => {
                self.expr(value);
                self.bind(pattern);
            }
            Clause::Require { condition: first, reason: second }
            | Clause::Hint { target: first, condition: second, .. } => {
                self.under(&[], second.iter().chain([first]));
            }
            Clause::Ending(_, expr) | Clause::Goal(expr) | Clause::Show(expr) => self.expr(expr),
        }
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(name) if self.locals.get(&name.text).is_none() => self.values.push((name, &[])),
            ExprKind::Comprehension(_, item, steps) => self.under(steps, [&**item]),
            ExprKind::Let(pattern, parts) => {
                let outer = self.locals.len();
                self.expr(&parts[0]);
                self.bind(pattern);
                self.expr(&parts[1]);
                self.locals.truncate(outer);
            }
            kind => {
                if let ExprKind::Call(name, args) = kind {
                    self.values.push((name, args));
                }
                kind.each_child(|child| self.expr(child));
            }
        }
    }
}

/// The strongly connected components of a graph, each after all that it leads to (Tarjan, on an explicit stack).
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const DONE: usize = usize::MAX;
    let mut low = vec![0; edges.len()];
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        let mut path = vec![(root, 0, 0)];
        while let Some((node, next, height)) = path.pop() {
            if height == 0 {
                if low[node] == 0 {
                    open.push(node);
                    low[node] = open.len();
                    path.push((node, 0, open.len()));
                }
            } else if let Some(&target) = edges[node].get(next) {
                path.extend([(node, next + 1, height), (target, 0, 0)]);
            } else {
                low[node] = edges[node].iter().map(|&target| low[target]).fold(low[node], usize::min);
                if low[node] == height {
                    let members = open.split_off(height - 1);
                    members.iter().for_each(|&member| low[member] = DONE);
                    found.push(members);
                }
            }
        }
    }
    found
}
