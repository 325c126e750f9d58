//! Finds the free names of a body: those that no parameter or pattern of its own binds.
//!
//! They decide the order in which a file's declarations are checked, and what a change at the prompt outdates.

use super::definition::Mention;
use super::locals::Locals;
use super::symbols::{PROMPT, SymbolTable};
use crate::base::ScopeId;
use crate::syntax::ast::{
    Argument, Body, Clause, Declaration, Expr, ExprKind, Name, ParamDecl, Pattern, Step, TypeExpr,
};

#[derive(Default)]
pub(super) struct FreeNames<'a> {
    /// The names that are bound at the present point of the walk.
    bound: Locals<()>,
    /// Each use of a name in an expression, with its arguments if it is called.
    pub values: Vec<(&'a Name, &'a [Argument])>,
    types: Vec<&'a Name>,
}

impl<'a> FreeNames<'a> {
    /// The free names of everything in `declaration` but the defaults of its parameters.
    pub fn of_declaration(declaration: &'a Declaration) -> FreeNames<'a> {
        let mut free = FreeNames::with_params(&declaration.params);
        match &declaration.body {
            Body::Game(clauses) => {
                for clause in clauses {
                    free.clause(clause);
                }
            }
            Body::Sum(body) => free.expr(body),
            Body::Fn(result, body) | Body::Const(result, body) => {
                if let Some(ty) = result {
                    free.ty(ty);
                }
                free.expr(body);
            }
            Body::Data(ty, _) => free.ty(ty),
            Body::State(_) => {}
        }
        free
    }

    /// The free names of the default of the parameter `index`, which sees the parameters before it.
    pub fn of_default(declaration: &'a Declaration, index: usize) -> FreeNames<'a> {
        let mut free = FreeNames::with_params(&declaration.params[..index]);
        free.optional_expr(&declaration.params[index].default);
        free
    }

    pub fn of_expr(expr: &'a Expr) -> FreeNames<'a> {
        let mut free = FreeNames::default();
        free.expr(expr);
        free
    }

    /// What each name means in `scope` at present. Only the prompt's names can change their meaning, so for any other
    /// scope nothing needs to be kept.
    pub fn to_mentions(&self, symbols: &mut SymbolTable, scope: ScopeId) -> Vec<Mention> {
        if scope != PROMPT {
            return vec![];
        }
        let names = self.values.iter().map(|(name, _)| name).chain(&self.types);
        names
            .map(|name| Mention { name: name.text.clone(), meant: symbols.lookup_definition(scope, &name.text) })
            .collect()
    }

    fn with_params(params: &'a [ParamDecl]) -> FreeNames<'a> {
        let mut free = FreeNames::default();
        for param in params {
            free.bound.push(&param.name.text, ());
            if let Some(ty) = &param.ty {
                free.ty(ty);
            }
        }
        free
    }

    fn ty(&mut self, ty: &'a TypeExpr) {
        match ty {
            TypeExpr::Named(name) => self.types.push(name),
            TypeExpr::List(item) | TypeExpr::Set(item, _) => self.ty(item),
            TypeExpr::Tuple(fields, _) => fields.iter().for_each(|field| self.ty(field)),
            TypeExpr::Map(entry, _) => entry.iter().for_each(|side| self.ty(side)),
        }
    }

    fn bind(&mut self, pattern: &'a Pattern) {
        for name in pattern.names() {
            self.bound.push(&name.text, ());
        }
    }

    /// Walks the `steps`, and then `inside` with the names that they bind.
    fn under_steps(&mut self, steps: &'a [Step], inside: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        for step in steps {
            self.expr(step.expr());
            if let Some(pattern) = step.pattern() {
                self.bind(pattern);
            }
        }
        inside(self);
        self.bound.truncate(outer);
    }

    fn clause(&mut self, clause: &'a Clause) {
        match clause {
            Clause::Move { label, steps, target, .. } => self.under_steps(steps, |this| {
                this.optional_expr(label);
                this.expr(target);
            }),
            Clause::Let(pattern, value) => {
                self.expr(value);
                self.bind(pattern);
            }
            Clause::Require { condition, reason } => {
                self.optional_expr(reason);
                self.expr(condition);
            }
            Clause::Hint { target, condition, .. } => {
                self.optional_expr(condition);
                self.expr(target);
            }
            Clause::Ending(_, expr) | Clause::Victory(_, expr) | Clause::Goal(expr) | Clause::Show(expr) => {
                self.expr(expr)
            }
            Clause::Players(_) => {}
        }
    }

    fn optional_expr(&mut self, expr: &'a Option<Expr>) {
        if let Some(expr) = expr {
            self.expr(expr);
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Name(name) if self.bound.get(&name.text).is_none() => self.values.push((name, &[])),
            // A local cannot be called, so it does not hide the name of a function.
            ExprKind::Call(name, args) => {
                self.values.push((name, args));
                expr.kind.each_child(|child| self.expr(child));
            }
            ExprKind::Comprehension(_, item, steps) => self.under_steps(steps, |this| this.expr(item)),
            ExprKind::Let(pattern, parts) => {
                let [value, body] = &**parts;
                let outer = self.bound.len();
                self.expr(value);
                self.bind(pattern);
                self.expr(body);
                self.bound.truncate(outer);
            }
            kind => kind.each_child(|child| self.expr(child)),
        }
    }
}
