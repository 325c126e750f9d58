//! Reads a value in the field's notation. Symbols that stand side by side are added, as in `1^*`.
//!
//! ```text
//! text     sum ("where" NAME "=" sum (";" NAME "=" sum)*)?
//! sum      term (("+" | "-") term)*
//! term     "-"? (NUMBER | symbol) symbol*
//! symbol   ups | "*" DIGITS? | "+-" (NUMBER | symbol) | "Tiny(" … ")" | "Miny(" … ")" | "{" … "}" | "(" … ")" | NAME
//! ```

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::calculator::Calculator;
use super::dyadic::Dyadic;
use super::form::Form;
use super::side::Side;
use super::store::FormId;
use super::triple::Triple;
use crate::base::{Budget, Diagnostic};

/// Reading a number takes time in proportion to the square of its length.
const MOST_DIGITS: usize = 100_000;
const DEEPEST: usize = 200;
const EXAMPLES: &str = "values are written like `-3/4`, `*2`, `^*`, `+-1`, `Tiny(2)`, `{0,*|0}` or `{3||2|1}`";

/// Why a text has not been read.
pub(crate) enum Misreading {
    /// It is wrong from the byte `at` on.
    Mistake { at: usize, problem: String, help: &'static str },
    /// Its value could not be worked out.
    Failure(Diagnostic),
}

impl From<Diagnostic> for Misreading {
    fn from(error: Diagnostic) -> Misreading {
        Misreading::Failure(error)
    }
}

impl From<Misreading> for Diagnostic {
    fn from(misreading: Misreading) -> Diagnostic {
        match misreading {
            Misreading::Mistake { problem, help, .. } => {
                Diagnostic::runtime(format!("this is no value: {problem}")).help(help)
            }
            Misreading::Failure(error) => error,
        }
    }
}

type Reading<T> = Result<T, Misreading>;

pub(crate) fn read(text: &str, budget: &Budget) -> Reading<Form> {
    Calculator::afresh(budget, |calculator| {
        let value = Reader { text, at: 0, depth: 0, names: HashMap::new(), calculator }.whole()?;
        Ok(calculator.export(value)?)
    })
}

/// What stands between two brackets: lists of options, with a run of bars between each two.
struct Lists {
    lists: Vec<Vec<FormId>>,
    /// The length of each run, and where it starts.
    bars: Vec<(usize, usize)>,
}

struct Reader<'a, 'b> {
    text: &'a str,
    at: usize,
    depth: usize,
    names: HashMap<&'a str, FormId>,
    calculator: &'a mut Calculator<'b>,
}

fn mistake<T>(at: usize, problem: impl Into<String>, help: &'static str) -> Reading<T> {
    Err(Misreading::Mistake { at, problem: problem.into(), help })
}

impl<'a> Reader<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blanks(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    /// Moves past the first of the `spellings` that comes next, with no blank before it.
    fn take_attached(&mut self, spellings: &[&str]) -> bool {
        let found = spellings.iter().find(|&&spelling| self.rest().starts_with(spelling));
        self.at += found.map_or(0, |spelling| spelling.len());
        found.is_some()
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        self.skip_blanks();
        self.take_attached(spellings)
    }

    fn unexpected<T>(&self, wanted: &str) -> Reading<T> {
        match self.rest().chars().next() {
            Some(found) => {
                mistake(self.at, format!("expected {wanted}, but found `{}`", found.escape_debug()), EXAMPLES)
            }
            None => mistake(self.at, format!("expected {wanted}, but the text ends"), EXAMPLES),
        }
    }

    fn expect(&mut self, symbol: &str) -> Reading<()> {
        if self.take(&[symbol]) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    /// The names are read first, since the value before them uses them.
    fn whole(&mut self) -> Reading<FormId> {
        let definitions = self.text.find("where");
        if let Some(start) = definitions {
            self.at = start;
            while self.take(if self.names.is_empty() { &["where"] } else { &[";"] }) {
                let Some(name) = self.name() else { return self.unexpected("a name such as `G1`") };
                self.expect("=")?;
                let value = self.sum()?;
                self.names.insert(name, value);
            }
            if !self.rest().is_empty() {
                return self.unexpected("`;` or the end of the value");
            }
        }
        self.at = 0;
        let value = self.sum()?;
        if self.at == definitions.unwrap_or(self.text.len()) {
            Ok(value)
        } else if self.rest().starts_with(['|', ',']) {
            mistake(self.at, "options must stand between braces", "write it as in `{0,*|0}`")
        } else {
            self.unexpected("the end of the value")
        }
    }

    fn digits(&mut self) -> &'a str {
        let rest = self.rest();
        let digits = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        self.at += digits.len();
        digits
    }

    /// `G`, with any digits after it.
    fn name(&mut self) -> Option<&'a str> {
        if !self.take(&["G"]) {
            return None;
        }
        let start = self.at - 1;
        self.digits();
        Some(&self.text[start..self.at])
    }

    /// The count that comes next, if one does.
    fn count(&mut self) -> Reading<Option<i64>> {
        let start = self.at;
        match self.digits() {
            "" => Ok(None),
            digits => digits.parse().map(Some).or_else(|_| mistake(start, "this count does not fit 64 bits", EXAMPLES)),
        }
    }

    fn natural(&mut self) -> Reading<Option<BigInt>> {
        self.skip_blanks();
        let start = self.at;
        let digits = self.digits();
        if digits.len() > MOST_DIGITS {
            return mistake(start, format!("this number has more than {MOST_DIGITS} digits"), "write a shorter one");
        }
        self.calculator.budget.tick(digits.len() * (1 + digits.len() / 100))?;
        Ok(digits.parse().ok())
    }

    fn number(&mut self) -> Reading<Option<FormId>> {
        const DYADIC: &str = "the numbers among short games have a power of two below the line, as `3/8` has";
        let Some(numerator) = self.natural()? else { return Ok(None) };
        if self.rest().starts_with('.') {
            return mistake(self.at, "a value has no decimal point", DYADIC);
        }
        let mut exponent = 0;
        if self.take(&["/"]) {
            let start = self.at;
            let Some(denominator) = self.natural()? else { return self.unexpected("a denominator") };
            match denominator.trailing_zeros() {
                Some(zeros) if zeros + 1 == denominator.bits() => exponent = zeros,
                _ => return mistake(start, "this denominator is no power of two", DYADIC),
            }
        }
        Ok(Some(self.calculator.number(Dyadic::new(numerator, exponent))?))
    }

    /// Reads on to the next thing that is no part of the sum, past any blanks.
    fn sum(&mut self) -> Reading<FormId> {
        let mut sum = self.term()?;
        while self.take(&["+"]) || self.rest().starts_with(['-', '−']) {
            let term = self.term()?;
            sum = self.calculator.add(sum, term)?;
        }
        Ok(sum)
    }

    /// A minus belongs to the first symbol alone: `-1^` is `-1` and `^`.
    fn term(&mut self) -> Reading<FormId> {
        let is_negative = self.take(&["-", "−"]);
        let mut term = self.number_or_symbol()?;
        if is_negative {
            term = self.calculator.negate(term)?;
        }
        while let Some(symbol) = self.symbol()? {
            term = self.calculator.add(term, symbol)?;
        }
        Ok(term)
    }

    fn number_or_symbol(&mut self) -> Reading<FormId> {
        match self.number()? {
            Some(number) => Ok(number),
            None => self.symbol()?.map_or_else(|| self.unexpected("a value"), Ok),
        }
    }

    fn symbol(&mut self) -> Reading<Option<FormId>> {
        if self.depth == DEEPEST {
            let help = "name a part of it, as in `{0|G1} where G1 = {0|-1}`";
            return mistake(self.at, format!("this value is nested more than {DEEPEST} deep"), help);
        }
        self.calculator.budget.tick(8)?;
        self.depth += 1;
        let symbol = self.any_symbol();
        self.depth -= 1;
        symbol
    }

    fn any_symbol(&mut self) -> Reading<Option<FormId>> {
        let value = if self.take(&["*", "∗"]) {
            let size = self.count()?.unwrap_or(1);
            self.calculator.triple(&Triple::infinitesimal(0, size.cast_unsigned()))?
        } else if self.take(&["^", "↑"]) {
            self.ups()?
        } else if self.take(&["v", "↓"]) {
            let ups = self.ups()?;
            self.calculator.negate(ups)?
        } else if self.take(&["⇑"]) {
            self.calculator.triple(&Triple::infinitesimal(2, 0))?
        } else if self.take(&["⇓"]) {
            self.calculator.triple(&Triple::infinitesimal(-2, 0))?
        } else if self.take(&["+-", "+−", "±"]) {
            self.switch()?
        } else if self.take(&["Tiny", "tiny", "⧾"]) {
            self.tiny()?
        } else if self.take(&["Miny", "miny", "⧿"]) {
            let tiny = self.tiny()?;
            self.calculator.negate(tiny)?
        } else if self.take(&["{"]) {
            let start = self.at - 1;
            let Lists { lists, bars } = self.lists("}")?;
            if bars.is_empty() {
                return mistake(start, "these braces have no `|`", "write Left's options, a bar and Right's: `{1|0}`");
            }
            self.split(&lists, &bars)?
        } else if self.take(&["("]) {
            self.one_value()?
        } else if let Some(name) = self.name() {
            let help = "say what it stands for, before any other name that uses it: `{0|G1} where G1 = {0|-1}`";
            let unknown = || mistake(self.at - name.len(), format!("`{name}` stands for nothing"), help);
            self.names.get(name).copied().map_or_else(unknown, Ok)?
        } else {
            return Ok(None);
        };
        Ok(Some(value))
    }

    /// What follows an arrow, as if that pointed up: nothing, a count, `<order>` or `[order]`.
    fn ups(&mut self) -> Reading<FormId> {
        let is_power = self.take_attached(&["<"]);
        if !is_power && !self.take_attached(&["["]) {
            let count = self.count()?.unwrap_or(1);
            return Ok(self.calculator.triple(&Triple::infinitesimal(count, 0))?);
        }
        let start = self.at;
        let Some(order @ 1..) = self.count()? else {
            return mistake(start, "an uptimal needs an order from 1 up", "write `^<2>` for up-second, or `^[2]`");
        };
        self.expect(if is_power { ">" } else { "]" })?;
        let calculator = &mut *self.calculator;
        let star = calculator.triple(&Triple::infinitesimal(0, 1))?;
        // ↑[n] is {↑[n-1] | *}, and ↑^n is {0 | ↓[n-1] + *}.
        let mut sum = FormId::ZERO;
        for _ in 1..order {
            sum = calculator.form([&[sum], &[star]])?;
        }
        if is_power {
            let reply = calculator.subtract(star, sum)?;
            return Ok(calculator.form([&[FormId::ZERO], &[reply]])?);
        }
        Ok(calculator.form([&[sum], &[star]])?)
    }

    /// What follows `+-`: Left's options, whose negatives are Right's.
    fn switch(&mut self) -> Reading<FormId> {
        let close = [("{", "}"), ("(", ")")].into_iter().find(|(open, _)| self.take(&[open])).map(|(_, close)| close);
        let lefts = match close.map(|close| self.lists(close)).transpose()? {
            None => vec![self.number_or_symbol()?],
            Some(Lists { mut lists, bars }) if bars.is_empty() => lists.swap_remove(0),
            Some(Lists { lists, bars }) => vec![self.split(&lists, &bars)?],
        };
        let rights: Vec<FormId> = lefts.iter().map(|&left| self.calculator.negate(left)).collect::<Result<_, _>>()?;
        Ok(self.calculator.form([&lefts, &rights])?)
    }

    /// What follows `Tiny`. Tiny `G` is `{0||0|-G}`.
    fn tiny(&mut self) -> Reading<FormId> {
        self.expect("(")?;
        let size = self.one_value()?;
        let loss = self.calculator.negate(size)?;
        let threat = self.calculator.form([&[FormId::ZERO], &[loss]])?;
        Ok(self.calculator.form([&[FormId::ZERO], &[threat]])?)
    }

    /// What follows a `(`. A game there needs no braces.
    fn one_value(&mut self) -> Reading<FormId> {
        let start = self.at - 1;
        let Lists { lists, bars } = self.lists(")")?;
        match lists[0][..] {
            _ if !bars.is_empty() => self.split(&lists, &bars),
            [only] => Ok(only),
            _ => mistake(start, "these parentheses must hold one value", EXAMPLES),
        }
    }

    /// Reads up to and past the bracket that will `close` the one before.
    fn lists(&mut self, close: &str) -> Reading<Lists> {
        let mut found = Lists { lists: vec![], bars: vec![] };
        loop {
            let mut list = Vec::new();
            self.skip_blanks();
            let is_empty = self.rest().starts_with(['|', '‖']) || self.rest().starts_with(close);
            while !is_empty && (list.is_empty() || self.take(&[","])) {
                list.push(self.sum()?);
            }
            found.lists.push(list);
            if self.take(&[close]) {
                return Ok(found);
            }
            let start = self.at;
            self.at = self.text.len() - self.rest().trim_start_matches(['|', '‖']).len();
            match self.text[start..self.at].chars().map(|bar| if bar == '|' { 1 } else { 2 }).sum() {
                0 => return self.unexpected(&format!("`,`, `|` or `{close}`")),
                length => found.bars.push((length, start)),
            }
        }
    }

    /// The game of some `lists` with these runs of `bars` between them, of which the longest parts first.
    fn split(&mut self, lists: &[Vec<FormId>], bars: &[(usize, usize)]) -> Reading<FormId> {
        self.calculator.budget.tick(bars.len())?;
        let longest = bars.iter().map(|&(length, _)| length).max().unwrap_or(0);
        let mut places = (0..bars.len()).filter(|&place| bars[place].0 == longest);
        let (place, second) = (places.next().unwrap_or(0), places.next());
        if let Some(second) = second {
            let help = "make the run that parts Left from Right the longest, as in `{3||2|1}`, or use braces";
            return mistake(bars[second].1, "two runs of bars are the longest, so neither parts first", help);
        }
        if self.depth + longest > DEEPEST {
            return mistake(bars[place].1, "this run of bars is too long", "use braces");
        }
        let mut options = [vec![], vec![]];
        for (side, lists, bars) in
            [(Side::Left, &lists[..=place], &bars[..place]), (Side::Right, &lists[place + 1..], &bars[place + 1..])]
        {
            options[side as usize] = if bars.is_empty() { lists[0].clone() } else { vec![self.split(lists, bars)?] };
        }
        Ok(self.calculator.form([&options[0], &options[1]])?)
    }
}
