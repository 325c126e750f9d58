//! Builds expressions: precedence, literals, steps and patterns.

use super::ast::{Argument, BinaryOp, Brackets, Expr, ExprKind, Pattern, Relation, Step};
use super::{Builder, Children, Pair, Rule, too_deep};
use crate::base::{Diagnostic, Result, Span, limits};

const NOT: u8 = 3;
const RANGE: u8 = 5;
const NEGATE: u8 = 12;

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Relation(Relation),
    Range { inclusive: bool },
    By,
}

/// An operator and its precedence; the greater binds tighter.
fn infix(token: &str) -> (Infix, u8) {
    let binary = |op, level| (Infix::Binary(op), level);
    let relation = |relation| (Infix::Relation(relation), 4);
    match token {
        "or" => binary(BinaryOp::Or, 1),
        "and" => binary(BinaryOp::And, 2),
        "==" => relation(Relation::Equal),
        "!=" | "≠" => relation(Relation::NotEqual),
        "<" => relation(Relation::Less),
        "<=" | "≤" => relation(Relation::LessOrEqual),
        ">" => relation(Relation::Greater),
        ">=" | "≥" => relation(Relation::GreaterOrEqual),
        "in" | "∈" => relation(Relation::In),
        ".." | "..<" => (Infix::Range { inclusive: token == ".." }, RANGE),
        "by" => (Infix::By, RANGE),
        "|" => binary(BinaryOp::BitOr, 6),
        "xor" | "⊕" => binary(BinaryOp::Xor, 7),
        "&" => binary(BinaryOp::BitAnd, 8),
        "<<" => binary(BinaryOp::ShiftLeft, 9),
        ">>" => binary(BinaryOp::ShiftRight, 9),
        "+" => binary(BinaryOp::Add, 10),
        "-" | "−" => binary(BinaryOp::Subtract, 10),
        "*" | "×" => binary(BinaryOp::Multiply, 11),
        "/" => binary(BinaryOp::Divide, 11),
        "%" => binary(BinaryOp::Remainder, 11),
        "**" => binary(BinaryOp::Power, 13),
        _ => relation(Relation::NotIn),
    }
}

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

fn integer(span: &Span) -> Result<i64> {
    let digits = span.text().replace('_', "").to_ascii_lowercase();
    let (radix, body) = match digits.split_at_checked(2) {
        Some(("0x", body)) => (16, body),
        Some(("0b", body)) => (2, body),
        _ => (10, digits.as_str()),
    };
    let (mantissa, exponent) = body.split_once('e').filter(|_| radix == 10).unwrap_or((body, "0"));
    if [mantissa, exponent].iter().any(|part| part.is_empty() || !part.chars().all(|c| c.is_digit(radix))) {
        return Err(Diagnostic::syntax(span, format!("`{}` is not a number", span.brief()))
            .help("write numbers as `12`, `1_000`, `1e9`, `0b101` or `0xff`, and a product as `2 * n`"));
    }
    let value = || i64::from_str_radix(mantissa, radix).ok()?.checked_mul(10i64.checked_pow(exponent.parse().ok()?)?);
    value().ok_or_else(|| {
        Diagnostic::syntax(span, "this number is too large")
            .help(format!("integers have 64 bits and end at {}", i64::MAX))
    })
}

fn unescape(span: &Span) -> Result<char> {
    let code =
        |text: &str| char::from_u32(u32::from_str_radix(text.strip_prefix("\\u{")?.strip_suffix('}')?, 16).ok()?);
    match span.text() {
        "{{" => Ok('{'),
        "}}" => Ok('}'),
        "\\\"" => Ok('"'),
        "\\\\" => Ok('\\'),
        "\\n" => Ok('\n'),
        "\\t" => Ok('\t'),
        other => code(other).ok_or_else(|| {
            Diagnostic::syntax(span, format!("`{}` is not an escape", span.brief()))
                .help("the escapes are `{{`, `}}`, `\\\"`, `\\\\`, `\\n`, `\\t` and `\\u{1b}`")
        }),
    }
}

impl<'a> Builder<'a> {
    pub(super) fn expr(&mut self, pair: Pair<'a>) -> Result<Expr> {
        self.climb(&mut Children::of(pair), 0)
    }

    pub(super) fn optional_expr(&mut self, children: &mut Children<'a>) -> Result<Option<Expr>> {
        children.optional(Rule::expr).map(|pair| self.expr(pair)).transpose()
    }

    /// Reads an operand, and every following operator of at least the precedence `least`.
    fn climb(&mut self, tokens: &mut Children<'a>, least: u8) -> Result<Expr> {
        let first = tokens.required();
        self.nested(first, |builder, first| {
            let mut left = builder.operand(first, tokens)?;
            while let Some(token) = tokens.0.next_if(|token| infix(token.as_str()).1 >= least) {
                left = builder.apply(left, &token, tokens)?;
            }
            Ok(left)
        })
    }

    fn apply(&mut self, left: Expr, token: &Pair, tokens: &mut Children<'a>) -> Result<Expr> {
        let (op, level) = infix(token.as_str());
        let right = self.climb(tokens, if token.as_str() == "**" { NEGATE } else { level + 1 })?;
        let mut span = left.span.to(&right.span);
        let kind = match op {
            Infix::Binary(op) => ExprKind::Binary(op, Box::new([left, right])),
            Infix::Relation(relation) => {
                let mut links = vec![(relation, right)];
                while let Some((Infix::Relation(relation), _)) = tokens.0.peek().map(|token| infix(token.as_str())) {
                    tokens.required();
                    let next = self.climb(tokens, level + 1)?;
                    span = span.to(&next.span);
                    links.push((relation, next));
                }
                ExprKind::Chain(Box::new(left), links)
            }
            Infix::Range { inclusive } => {
                let by = tokens.0.next_if(|token| token.as_str() == "by");
                let step = by.map(|_| self.climb(tokens, RANGE + 1)).transpose()?.map(Box::new);
                span = step.as_ref().map_or(span.clone(), |step| span.to(&step.span));
                ExprKind::Range { ends: Box::new([left, right]), inclusive, step }
            }
            Infix::By => {
                return Err(Diagnostic::syntax(&self.span(token), "`by` must follow a range").help("write `a..b by 2`"));
            }
        };
        node(kind, span)
    }

    fn operand(&mut self, first: Pair<'a>, tokens: &mut Children<'a>) -> Result<Expr> {
        if first.as_rule() == Rule::prefix {
            let is_not = first.as_str() == "not";
            let operand = Box::new(self.climb(tokens, if is_not { NOT } else { NEGATE })?);
            let span = self.span(&first).to(&operand.span);
            return node(if is_not { ExprKind::Not(operand) } else { ExprKind::Negate(operand) }, span);
        }
        let mut operand = self.primary(first)?;
        while let Some(index) = tokens.optional(Rule::index) {
            operand = self.index(operand, index)?;
        }
        Ok(operand)
    }

    fn index(&mut self, of: Expr, pair: Pair<'a>) -> Result<Expr> {
        let span = of.span.to(&self.span(&pair));
        let mut children = Children::of(pair);
        let start = self.optional_expr(&mut children)?;
        let dots = children.optional(Rule::dots).map(|dots| dots.as_str() == "..");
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
                ExprKind::Slice { of: Box::new(of), start: start.map(Box::new), end, inclusive: dots == Some(true) }
            }
        };
        node(kind, span)
    }

    fn primary(&mut self, pair: Pair<'a>) -> Result<Expr> {
        let (span, rule) = (self.span(&pair), pair.as_rule());
        if rule == Rule::string {
            return self.string(pair);
        }
        let mut children = Children::of(pair);
        let kind = match rule {
            Rule::integer => ExprKind::Int(integer(&span)?),
            Rule::boolean => ExprKind::Bool(span.text() == "true"),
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
            _ => self.collection(if rule == Rule::list { Brackets::List } else { Brackets::Set }, children, &span)?,
        };
        node(kind, span)
    }

    fn exprs(&mut self, children: &mut Children<'a>) -> Result<Vec<Expr>> {
        std::iter::from_fn(|| self.optional_expr(children).transpose()).collect()
    }

    fn collection(&mut self, brackets: Brackets, mut children: Children<'a>, span: &Span) -> Result<ExprKind> {
        let mut items = self.exprs(&mut children)?;
        let steps = self.steps(&mut children)?;
        if !steps.is_empty() {
            return Ok(ExprKind::Comprehension(brackets, Box::new(items.remove(0)), steps));
        }
        // In parentheses, the range is plainly meant as an item.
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
                if children.0.peek().is_some() {
                    return Err(Diagnostic::syntax(
                        &span,
                        "a comprehension without brackets must be the only argument",
                    )
                    .help(format!("write `[{}]`", span.brief())));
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
        let (mut pieces, mut text) = (Vec::new(), String::new());
        let literal = |text: String| node(ExprKind::Text(text.into()), span.clone());
        for piece in pair.into_inner() {
            match piece.as_rule() {
                Rule::escape => text.push(unescape(&self.span(&piece))?),
                Rule::plain_text | Rule::curly_text => text.push_str(piece.as_str()),
                Rule::insertion => {
                    pieces.push(literal(std::mem::take(&mut text))?);
                    pieces.push(self.expr(Children::of(piece).required())?);
                }
                _ => {}
            }
        }
        if pieces.is_empty() {
            return literal(text);
        }
        pieces.push(literal(text)?);
        node(ExprKind::Template(pieces), span)
    }

    /// The steps that come next, if any do.
    pub(super) fn steps(&mut self, children: &mut Children<'a>) -> Result<Vec<Step>> {
        let Some(pair) = children.optional(Rule::steps) else { return Ok(vec![]) };
        let span = self.span(&pair);
        let steps = Children::of(pair).0.map(|step| match step.as_rule() {
            Rule::for_step => self.binding(step).map(|(pattern, list)| Step::For(pattern, list)),
            Rule::let_step => self.binding(step).map(|(pattern, value)| Step::Let(pattern, value)),
            _ => self.expr(Children::of(step).required()).map(Step::If),
        });
        let steps: Vec<Step> = steps.collect::<Result<_>>()?;
        if steps.len() > limits::EXPRESSION_HEIGHT { Err(too_deep(&span)) } else { Ok(steps) }
    }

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
        let mut fields: Vec<Pattern> =
            children.0.map(|field| self.nested(field, Self::pattern)).collect::<Result<_>>()?;
        Ok(if fields.len() == 1 { fields.remove(0) } else { Pattern::Tuple(fields, span) })
    }
}
