//! A test for the losing positions in three forms that must agree: source text, words, and a function.

use std::rc::Rc;

use super::quantity::{OfPoint, Quantity};
use super::wording::{in_prose, with_commas};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Connective {
    And,
    Or,
}

impl Connective {
    fn word(self) -> &'static str {
        match self {
            Connective::And => "and",
            Connective::Or => "or",
        }
    }

    fn opposite(self) -> Connective {
        match self {
            Connective::And => Connective::Or,
            Connective::Or => Connective::And,
        }
    }
}

/// Something that is true or false of a case.
#[derive(Clone)]
pub(super) struct Statement {
    pub formula: String,
    pub words: String,
    /// The outermost operator of the formula, if it is one of these.
    connective: Option<Connective>,
}

impl Statement {
    pub fn new(formula: impl Into<String>, words: impl Into<String>) -> Statement {
        Statement { formula: formula.into(), words: words.into(), connective: None }
    }

    /// The statement that all of the `formulas` hold, or that one does.
    pub fn of_several(formulas: &[String], connective: Connective, words: String) -> Statement {
        let formula = formulas.join(&format!(" {} ", connective.word()));
        Statement { formula, words, connective: (formulas.len() > 1).then_some(connective) }
    }

    /// That the expression `subject` is one of the `members`, and that it is none of them.
    pub fn membership(subject: &str, subject_words: &str, members: &[String]) -> [Statement; 2] {
        let (is, is_not) = match members {
            [only] => (format!("{subject} == {only}"), format!("{subject} != {only}")),
            _ => {
                let list = with_commas(members);
                (format!("{subject} in [{list}]"), format!("{subject} not in [{list}]"))
            }
        };
        let listed = in_prose(members, "or");
        [
            Statement::new(is, format!("{subject_words} is {listed}")),
            Statement::new(is_not, format!("{subject_words} is not {listed}")),
        ]
    }

    pub fn joined(&self, connective: Connective, other: &Statement) -> Statement {
        let is_mixed = |side: &Statement| side.connective == Some(connective.opposite());
        let operand =
            |side: &Statement| if is_mixed(side) { format!("({})", side.formula) } else { side.formula.clone() };
        let words = match connective {
            Connective::And if is_mixed(other) => format!("{}, and also {}", self.words, other.words),
            Connective::And => format!("{} and {}", self.words, other.words),
            Connective::Or => format!("{}, or when {}", self.words, other.words),
        };
        Statement::of_several(&[operand(self), operand(other)], connective, words)
    }
}

#[derive(Clone)]
pub(super) struct Condition {
    pub holds: Statement,
    /// The opposite statement, as a person would put it.
    pub fails: Statement,
    /// About how many things one has to remember to state it. Of the conditions that fit, the cheapest is offered.
    pub cost: usize,
    pub support: Support,
    /// If the formula lists the first terms of an endless sequence, the test that a case lies within that list.
    pub reach: Option<String>,
    test: OfPoint<bool>,
}

/// What it takes for a condition to count as a pattern, and not as chance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Support {
    /// Some lost cases and some others must fit it, and so many cases must follow its last exception.
    Cases(usize),
    /// Whatever has fitted it has asked for enough evidence. It takes no exception.
    Settled,
}

impl Condition {
    pub fn new([holds, fails]: [Statement; 2], cost: usize, test: impl Fn(&[i64]) -> Option<bool> + 'static) -> Self {
        Condition { holds, fails, cost, support: Support::Cases(0), reach: None, test: Rc::new(test) }
    }

    /// A condition on one `quantity`, whose cost it adds.
    pub fn on(
        quantity: &Quantity,
        statements: [Statement; 2],
        cost: usize,
        test: impl Fn(i64) -> bool + 'static,
    ) -> Self {
        let quantity = quantity.clone();
        Condition::new(statements, cost + quantity.cost, move |point| quantity.at(point).map(&test))
    }

    /// That the `quantity` is one of the `members`.
    pub fn among(quantity: &Quantity, members: Vec<i64>) -> Condition {
        let texts: Vec<String> = members.iter().map(i64::to_string).collect();
        let statements = Statement::membership(&quantity.formula, &quantity.words, &texts);
        Condition::on(quantity, statements, 2 * members.len(), move |number| members.contains(&number))
    }

    pub fn with_support(self, support: Support) -> Condition {
        Condition { support, ..self }
    }

    /// `None` where the formula would fail.
    pub fn at(&self, point: &[i64]) -> Option<bool> {
        (self.test)(point)
    }

    pub fn negated(&self) -> Condition {
        let test = self.test.clone();
        Condition {
            holds: self.fails.clone(),
            fails: self.holds.clone(),
            cost: self.cost + 1,
            test: Rc::new(move |point| test(point).map(|truth| !truth)),
            ..self.clone()
        }
    }

    /// As in the language, `other` is looked at only if this one leaves the answer open.
    pub fn joined(&self, connective: Connective, other: &Condition) -> Condition {
        let statements =
            [self.holds.joined(connective, &other.holds), self.fails.joined(connective.opposite(), &other.fails)];
        let deciding = connective == Connective::Or;
        let (first, second) = (self.test.clone(), other.test.clone());
        let test = move |point: &[i64]| if first(point)? == deciding { Some(deciding) } else { second(point) };
        Condition { reach: other.reach.clone(), ..Condition::new(statements, self.cost + other.cost + 1, test) }
    }
}
