//! Builds expressions, and the steps and patterns inside them.
//!
//! The grammar delivers an expression as a flat list of operands and operators. Precedence climbing makes a tree of it.

use super::ast::{Argument, Brackets, Expr, ExprKind, Pattern, Step};
use super::precedence::{Infix, Precedence};
use super::{Builder, Children, Pair, Rule, literal, too_deep};
use crate::base::{Diagnostic, Result, Span, limits};

/// Makes a node of the tree. Fails if the tree becomes too high for later passes to recurse over.
fn node(kind: ExprKind, span: Span) -> Result<Expr> {
    let mut below = 0;
    kind.each_child(|child| below = below.max(child.height));
    // The checker nests each link of a chain and each step of a comprehension inside the one before.
    let own = match &kind {
        ExprKind::Chain(_, links) => links.len(),
        ExprKind::Comprehension(_, _, steps) => steps.len(),
        _ => 1,
    };
    let height = below as usize + own;
    if height > limits::EXPRESSION_HEIGHT {
        return Err(too_deep(&span));
    }
    Ok(Expr { kind, span, height: height as u32 })
}

impl<'a> Builder<'a> {
    pub(super) fn expr(&mut self, pair: Pair<'a>) -> Result<Expr> {
        self.climb(&mut Children::of(pair), Precedence::Loosest)
    }

    pub(super) fn optional_expr(&mut self, children: &mut Children<'a>) -> Result<Option<Expr>> {
        children.optional(Rule::expr).map(|pair| self.expr(pair)).transpose()
    }

    /// Reads an operand, and every following operator that binds tighter than `level`.
    fn climb(&mut self, tokens: &mut Children<'a>, level: Precedence) -> Result<Expr> {
        let first = tokens.required();
        self.nested(first, |builder, first| {
            let mut left = builder.operand(first, tokens)?;
            while let Some(operator) = tokens.next_if(|token| Infix::of(token.as_str()).precedence() > level) {
                left = builder.operation(left, &operator, tokens)?;
            }
            Ok(left)
        })
    }

    /// Reads the right side of `operator`, and joins it to `left`.
    fn operation(&mut self, left: Expr, operator: &Pair, tokens: &mut Children<'a>) -> Result<Expr> {
        let infix = Infix::of(operator.as_str());
        let right = self.climb(tokens, infix.right_operand_level())?;
        let mut span = left.span.to(&right.span);
        let kind = match infix {
            Infix::Binary(op) => ExprKind::Binary(op, Box::new([left, right])),
            Infix::Relation(relation) => {
                let mut links = vec![(relation, right)];
                while let Some(Infix::Relation(relation)) = tokens.peek().map(|token| Infix::of(token.as_str())) {
                    tokens.next();
                    let next = self.climb(tokens, Precedence::Relation)?;
                    span = span.to(&next.span);
                    links.push((relation, next));
                }
                ExprKind::Chain(Box::new(left), links)
            }
            Infix::Range { inclusive } => {
                let mut step = None;
                if tokens.next_if(|token| token.as_str() == "by").is_some() {
                    let stride = self.climb(tokens, Precedence::Range)?;
                    span = span.to(&stride.span);
                    step = Some(Box::new(stride));
                }
                ExprKind::Range { ends: Box::new([left, right]), inclusive, step }
            }
            Infix::By => {
                let error = Diagnostic::syntax(&self.span(operator), "`by` must follow a range");
                return Err(error.help("write `a..b by 2`"));
            }
        };
        node(kind, span)
    }

    /// Reads the operand that starts with `first`, with its prefix operators and its indexes.
    fn operand(&mut self, first: Pair<'a>, tokens: &mut Children<'a>) -> Result<Expr> {
        if first.as_rule() == Rule::prefix {
            let is_not = first.as_str() == "not";
            let operand = Box::new(self.climb(tokens, if is_not { Precedence::Not } else { Precedence::Negate })?);
            let span = self.span(&first).to(&operand.span);
            return node(if is_not { ExprKind::Not(operand) } else { ExprKind::Negate(operand) }, span);
        }
        let mut operand = self.primary(first)?;
        while let Some(index) = tokens.optional(Rule::index) {
            operand = self.index(operand, index)?;
        }
        Ok(operand)
    }

    /// Builds `of[…]`. The grammar reads `xs[a..b]` as an index that is a range, and sees the dots itself only where a
    /// bound is left out.
    fn index(&mut self, of: Expr, pair: Pair<'a>) -> Result<Expr> {
        let span = of.span.to(&self.span(&pair));
        let mut children = Children::of(pair);
        let start = self.optional_expr(&mut children)?;
        let dots = children.optional(Rule::dots).map(|dots| dots.as_str());
        let end = self.optional_expr(&mut children)?.map(Box::new);
        let kind = match (start, dots) {
            (Some(Expr { kind: ExprKind::Range { ends, inclusive, step }, .. }), None) => {
                if let Some(step) = step {
                    return Err(Diagnostic::syntax(&step.span, "a slice has no step")
                        .help("write `[xs[i] for i in a..b by s]`, or `reverse(xs)`"));
                }
                let [start, end] = ends.map(|bound| Some(Box::new(bound)));
                ExprKind::Slice { of: Box::new(of), start, end, inclusive }
            }
            (Some(index), None) => ExprKind::Index(Box::new([of, index])),
            (start, dots) => {
                ExprKind::Slice { of: Box::new(of), start: start.map(Box::new), end, inclusive: dots == Some("..") }
            }
        };
        node(kind, span)
    }

    fn primary(&mut self, pair: Pair<'a>) -> Result<Expr> {
        let span = self.span(&pair);
        let rule = pair.as_rule();
        if rule == Rule::string {
            return self.string(pair);
        }
        let mut children = Children::of(pair);
        let kind = match rule {
            Rule::integer => ExprKind::Int(literal::integer(&span)?),
            Rule::boolean => ExprKind::Bool(span.text() == "true"),
            Rule::value_literal => ExprKind::ValueLiteral(self.span(&children.required())),
            Rule::call => {
                let name = self.name(&children.required());
                match children.optional(Rule::args) {
                    Some(args) => ExprKind::Call(name, self.arguments(args)?),
                    None => ExprKind::Name(name),
                }
            }
            Rule::parens => match <[Expr; 1]>::try_from(self.exprs(&mut children)?) {
                Ok([inner]) => return Ok(Expr { span, ..inner }),
                Err(fields) => ExprKind::Tuple(fields),
            },
            Rule::if_expr => {
                let mut next = || self.expr(children.required());
                ExprKind::If(Box::new([next()?, next()?, next()?]))
            }
            Rule::let_expr => {
                let (pattern, value) = self.binding(children.required())?;
                ExprKind::Let(pattern, Box::new([value, self.expr(children.required())?]))
            }
            Rule::list => self.collection(Brackets::List, children, &span)?,
            Rule::set if children.has(Rule::entry_value) || children.has(Rule::no_entries) => self.map(children)?,
            Rule::set => self.collection(Brackets::Set, children, &span)?,
            _ => unreachable!("{rule:?} is not an operand"),
        };
        node(kind, span)
    }

    fn exprs(&mut self, children: &mut Children<'a>) -> Result<Vec<Expr>> {
        let mut exprs = Vec::new();
        while let Some(expr) = self.optional_expr(children)? {
            exprs.push(expr);
        }
        Ok(exprs)
    }

    fn collection(&mut self, brackets: Brackets, mut children: Children<'a>, span: &Span) -> Result<ExprKind> {
        let mut items = self.exprs(&mut children)?;
        let steps = self.steps(&mut children)?;
        if !steps.is_empty() {
            return Ok(ExprKind::Comprehension(brackets, Box::new(items.remove(0)), steps));
        }
        // `[1..5]` is refused. In `[(1..5)]` the item starts before its first operand, and is plainly meant as an item.
        if let [Expr { kind: ExprKind::Range { ends, .. }, span: range, .. }] = &items[..]
            && range.start == ends[0].span.start
        {
            let range = range.brief();
            return Err(Diagnostic::syntax(span, "a range is already a list, so it needs no brackets").help(format!(
                "write `{range}` for the list, `set({range})` for the set, or `[({range})]` for a list of one list"
            )));
        }
        Ok(ExprKind::Collection(brackets, items))
    }

    fn map(&mut self, mut children: Children<'a>) -> Result<ExprKind> {
        let mut entries = Vec::new();
        while let Some(key) = self.optional_expr(&mut children)? {
            let Some(value) = children.optional(Rule::entry_value) else {
                return Err(Diagnostic::syntax(&key.span, "this key has no value")
                    .help("write each entry of a map as `key: value`"));
            };
            let value = self.expr(Children::of(value).required())?;
            let span = key.span.to(&value.span);
            entries.push(node(ExprKind::Tuple(vec![key, value]), span)?);
        }
        let steps = self.steps(&mut children)?;
        if steps.is_empty() {
            return Ok(ExprKind::Collection(Brackets::Map, entries));
        }
        Ok(ExprKind::Comprehension(Brackets::Map, Box::new(entries.remove(0)), steps))
    }

    fn arguments(&mut self, pair: Pair<'a>) -> Result<Vec<Argument>> {
        let mut children = Children::of(pair);
        let mut args: Vec<Argument> = Vec::new();
        while let Some(argument) = children.optional(Rule::argument) {
            let mut parts = Children::of(argument);
            let name = parts.optional(Rule::name).map(|name| self.name(&name));
            let mut value = self.expr(parts.required())?;
            let steps = self.steps(&mut children)?;
            if let Some(last) = steps.last() {
                let span = value.span.to(&last.expr().span);
                if children.peek().is_some() {
                    let message = "a comprehension without brackets must be the only argument";
                    return Err(Diagnostic::syntax(&span, message).help(format!("write `[{}]`", span.brief())));
                }
                value = node(ExprKind::Comprehension(Brackets::List, Box::new(value), steps), span)?;
            }
            if name.is_none() && args.last().is_some_and(|before| before.name.is_some()) {
                return Err(Diagnostic::syntax(&value.span, "an unnamed argument cannot follow a named one")
                    .help("name this one too, or move it forward; to compare two values, write `==`"));
            }
            args.push(Argument { name, value });
        }
        Ok(args)
    }

    pub(super) fn string(&mut self, pair: Pair<'a>) -> Result<Expr> {
        let span = self.span(&pair);
        let text_node = |text: String| node(ExprKind::Text(text.into()), span.clone());
        let mut segments = Vec::new();
        // The text since the last insertion.
        let mut text = String::new();
        for child in pair.into_inner() {
            match child.as_rule() {
                Rule::escape => text.push(literal::unescape(&self.span(&child))?),
                Rule::plain_text | Rule::curly_text => text.push_str(child.as_str()),
                Rule::insertion => {
                    segments.push(text_node(std::mem::take(&mut text))?);
                    segments.push(self.expr(Children::of(child).required())?);
                }
                Rule::quote | Rule::curly_quote => {}
                rule => unreachable!("{rule:?} is not part of a string"),
            }
        }
        if segments.is_empty() {
            return text_node(text);
        }
        segments.push(text_node(text)?);
        node(ExprKind::Template(segments), span)
    }

    /// The steps that come next, if any do.
    pub(super) fn steps(&mut self, children: &mut Children<'a>) -> Result<Vec<Step>> {
        let Some(pair) = children.optional(Rule::steps) else { return Ok(vec![]) };
        let span = self.span(&pair);
        let steps: Vec<Step> = Children::of(pair).map(|step| self.step(step)).collect::<Result<_>>()?;
        // The checker nests each step inside the one before.
        if steps.len() > limits::EXPRESSION_HEIGHT { Err(too_deep(&span)) } else { Ok(steps) }
    }

    fn step(&mut self, pair: Pair<'a>) -> Result<Step> {
        match pair.as_rule() {
            Rule::for_step => self.binding(pair).map(|(pattern, collection)| Step::For(pattern, collection)),
            Rule::let_step => self.binding(pair).map(|(pattern, value)| Step::Let(pattern, value)),
            Rule::if_step => self.expr(Children::of(pair).required()).map(Step::If),
            rule => unreachable!("{rule:?} is not a step"),
        }
    }

    /// The two sides of `pattern in collection` or of `let pattern = value`.
    pub(super) fn binding(&mut self, pair: Pair<'a>) -> Result<(Pattern, Expr)> {
        let mut children = Children::of(pair);
        Ok((self.pattern(children.required())?, self.expr(children.required())?))
    }

    fn pattern(&mut self, pair: Pair<'a>) -> Result<Pattern> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        if let Some(name) = children.optional(Rule::name) {
            return Ok(Pattern::Name(self.name(&name)));
        }
        if let Some(list) = children.optional(Rule::list_pattern) {
            let items = Children::of(list).map(|item| self.nested(item, Self::pattern));
            return Ok(Pattern::List(items.collect::<Result<_>>()?, span));
        }
        let mut fields: Vec<Pattern> =
            children.map(|field| self.nested(field, Self::pattern)).collect::<Result<_>>()?;
        Ok(if fields.len() == 1 { fields.remove(0) } else { Pattern::Tuple(fields, span) })
    }
}
