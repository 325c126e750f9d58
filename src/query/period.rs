//! `period`: whether the subject repeats as the variable of the last loop grows.
//!
//! If the subject is one heap of a game that has a sweep, that may prove a period by a theorem. Otherwise every term of
//! the range is computed, and a period that shows among them is reported as only observed.

use super::Recipient;
use super::answer::{Answer, AnswerTable, Datum, FoundPeriod, PeriodProof, PeriodReport, TableEnd};
use super::cases::each_yielded;
use crate::analysis::{self, Analyst};
use crate::base::{Diagnostic, Metered, Result};
use crate::exec::{self, Mode};
use crate::lang::builtin::{Arith, Ask, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::{Range, Signature, Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};
use crate::solver::periods::{HeapSequence, ProvedPeriod};
use crate::theory::period::{self, Period};
use crate::theory::subtraction::Terms;
use crate::theory::{Convention, GrundyValue};

const MOST_EXCEPTIONS: usize = 1_000;
/// About how much memory the search for a period takes for each term.
const BYTES_PER_TERM: usize = 20;
/// The columns that follow those of the outer loops.
const COLUMNS: [&str; 4] = ["preperiod", "period", "gain", "proved"];

/// One sequence that is asked about.
struct Sequence<'a> {
    /// Its only free variable is `var`.
    subject: Expr,
    var: &'a Var,
    range: Range,
}

/// A subject that is about one game, in which one parameter is the loop's variable plus a constant.
struct GrowingHeap {
    heaps: HeapSequence,
    offset: i64,
    /// `None` if the subject is the position itself.
    question: Option<Ask>,
}

/// The subject if it is a scalar, and its Grundy value if it is a position. `None` if that value is infinite.
pub(super) fn number_of(analyst: &mut Analyst, subject: &Value) -> Result<Option<i64>> {
    let Value::Position(position) = subject else { return Ok(Some(subject.int())) };
    require_legal(analyst.evaluator(), position)?;
    Ok(analyst.solver.value(position)?.finite().map(|value| value as i64))
}

/// The constant by which `heap` exceeds `var`, if it is of that form.
fn offset_from(var: &Var, heap: &Expr) -> Option<i64> {
    match (&heap.head, &heap.args[..]) {
        (Head::Op(Op::Arith(Arith::Add)), [a, b] | [b, a]) if a.is(var) => b.as_int(),
        (Head::Op(Op::Arith(Arith::Subtract)), [a, b]) if a.is(var) => b.as_int()?.checked_neg(),
        _ => heap.is(var).then_some(0),
    }
}

impl Sequence<'_> {
    /// Restates a `period`, which counts indexes into the range, in terms of the loop's variable.
    fn describe(&self, period: Period, terms: &[i64], proof: Option<PeriodProof>) -> FoundPeriod {
        let mut exceptions = period.exceptions(|index| terms[index]).map(|index| self.range.at(index as i64));
        let listed: Vec<i64> = exceptions.by_ref().take(MOST_EXCEPTIONS).collect();
        FoundPeriod {
            start: self.range.at(period.start as i64),
            length: period.length as i64 * self.range.step,
            gain: period.gain,
            exception_count: listed.len() + exceptions.count(),
            exceptions: listed,
            cycle: terms[period.start..][..period.length].to_vec(),
            proof,
        }
    }

    /// Adds to a limit's `error` how many terms had been found.
    fn note_progress(&self, error: Diagnostic, count: usize) -> Diagnostic {
        if !error.is_stop() || count == 0 {
            return error;
        }
        let last = self.range.at((count as i64).min(self.range.len) - 1);
        error.note(format!("the values up to {} = {last} were found, and no period was proved", self.var.name))
    }

    /// `None` unless the subject has that form, and is about a legal position all along the range.
    fn growing_heap(&self, analyst: &mut Analyst) -> Result<Option<GrowingHeap>> {
        let Sequence { var, range, .. } = *self;
        let subject = simplify(&self.subject, [], Order::AsWritten, analyst.evaluator());
        let (question, position) = match subject.head {
            Head::Op(Op::Ask(ask @ (Ask::Grundy | Ask::Wins | Ask::Loses | Ask::Outcome))) => {
                (Some(ask), &subject.args[0])
            }
            _ => (None, &subject),
        };
        let (convention, position) = match &position.head {
            Head::Part(game) if game.id == Signature::MISERE => (Convention::Misere, &position.args[0]),
            _ => (Convention::Normal, position),
        };
        let Head::Part(signature) = &position.head else { return Ok(None) };
        let Some(game) = analyst.evaluator().program.game(signature.id).cloned() else { return Ok(None) };
        let growing: Vec<usize> =
            (0..position.args.len()).filter(|&index| position.args[index].mentions(var)).collect();
        let [heap_param] = growing[..] else { return Ok(None) };
        let Some(offset) = offset_from(var, &position.args[heap_param]) else { return Ok(None) };

        // A theorem never builds the positions that it speaks of. The heap grows with the variable, so they all exist
        // if the first and the last do.
        let mut position_at = |case: i64| {
            let bound = Expr::bind(var.clone(), Expr::int(case, &position.span), position.clone());
            analysis::evaluate(analyst, &bound).map_err(|error| error.note(format!("at {} = {case}", var.name)))
        };
        let first = position_at(range.start)?.position().clone();
        position_at(range.last())?;
        require_legal(analyst.evaluator(), &first)?;

        let terms = if matches!(question, None | Some(Ask::Grundy)) { Terms::Values } else { Terms::Winners };
        let heaps = HeapSequence { part: first.parts()[0].clone(), heap_param, convention, terms };
        // With a `require`, a later heap of the range might not be a position at all.
        Ok(game.requires_nothing_of(&game.params[heap_param]).then_some(GrowingHeap { heaps, offset, question }))
    }

    /// The period by a theorem, if one applies and the range would show that period too.
    fn proved(&self, analyst: &mut Analyst) -> Result<Option<FoundPeriod>> {
        let Some(GrowingHeap { heaps, offset, question }) = self.growing_heap(analyst)? else { return Ok(None) };
        let (Ok(first), 1) = (u64::try_from(self.range.start + offset), self.range.step) else { return Ok(None) };
        let sizes = first..=first + (self.range.len - 1) as u64;
        let proved = analyst.solver.prove_period(&heaps, sizes, &|error, count| self.note_progress(error, count))?;
        let Some(ProvedPeriod { period, mut terms, theorem, last_heap }) = proved else { return Ok(None) };
        // Saturating is safe: any period that fits in memory shows in `usize::MAX` cases.
        if !period.shows_in(usize::try_from(self.range.len).unwrap_or(usize::MAX)) {
            return Ok(None);
        }
        if let Some(ask) = question.filter(|_| heaps.terms == Terms::Winners) {
            for term in &mut terms {
                *term = analysis::from_outcome(ask, GrundyValue::Finite(*term as u64).outcome());
            }
        }
        let proof = (last_heap as i64).checked_sub(offset).map(|up_to| PeriodProof { theorem, up_to });
        Ok(proof.map(|proof| self.describe(period, &terms, Some(proof))))
    }

    /// The period that the terms of the range show, if they show one.
    fn observed(&self, analyst: &mut Analyst) -> Result<Option<FoundPeriod>> {
        let cases = Expr::literal(Value::Range(self.range), Type::list(Type::Int), &self.subject.span);
        let flow = Expr::for_each(self.var.clone(), cases, self.subject.clone().yielded());
        let mut frame = analyst.evaluator().start(&flow, Mode::Flow);
        let mut terms = Vec::new();
        loop {
            let mut next = || {
                let Some(subject) = exec::resume(&mut frame, analyst)? else { return Ok(None) };
                analyst.budget().reserve_items(terms.len() as u128, 0)?;
                number_of(analyst, &subject)?.map(Some).ok_or_else(|| {
                    Diagnostic::runtime("this position has no finite value, so there is no period of values")
                        .help("`table` shows them, and `period outcome(…)` looks at who wins")
                })
            };
            match next() {
                Ok(Some(term)) => terms.push(term),
                Ok(None) => break,
                Err(error) => {
                    let case = format!("at {} = {}", self.var.name, self.range.at(terms.len() as i64));
                    return Err(self.note_progress(error.note(case), terms.len()));
                }
            }
        }
        let reserved = analyst.budget().reserve(terms.len().saturating_mul(BYTES_PER_TERM));
        reserved.map_err(|error| self.note_progress(error, terms.len()))?;
        Ok(period::observe(&terms).map(|period| self.describe(period, &terms, None)))
    }

    fn period(&self, analyst: &mut Analyst) -> Result<Option<FoundPeriod>> {
        match self.proved(analyst)? {
            None => self.observed(analyst),
            proved => Ok(proved),
        }
    }
}

/// `flow` with its innermost loop, which is its last step, replaced by what `replace` makes of its collection.
fn without_last_loop(flow: &Expr, replace: &mut impl FnMut(&Expr) -> Expr) -> Expr {
    // The steps of a command nest in their second arguments.
    let has_inner_loop =
        std::iter::successors(flow.args.get(1), |step| step.args.get(1)).any(|step| matches!(step.head, Head::For(_)));
    if !has_inner_loop {
        return replace(&flow.args[0]);
    }
    let mut args = flow.args.clone();
    args[1] = without_last_loop(&args[1], replace);
    flow.with_args(args)
}

/// Visits the sequence of each case of the steps before the last, with the values that their loops bind.
fn each_sequence(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    mut visit: impl FnMut(&mut Analyst, Vec<Datum>, Sequence) -> Result<()>,
) -> Result<()> {
    let mut walked = None;
    let flow = without_last_loop(&query.flow, &mut |collection| walked.insert(collection.clone()).clone().yielded());
    let (Some(walked), Some((last, outer))) = (walked, query.loops.split_last()) else {
        unreachable!("the last step is a loop")
    };
    let needs_range = || {
        Diagnostic::typing(&walked.span, "`period` needs a rising range that is not empty")
            .help("write `for n in 0..1000`")
    };
    let var = match &last[..] {
        [var] if var.ty == Type::Int => var,
        _ => return Err(needs_range()),
    };
    let outer = CheckedQuery { flow, loops: outer.to_vec(), ..query.clone() };
    let names = outer.loops.iter().map(Vec::len).sum();
    each_yielded(analyst, &outer, walked.clone().yielded(), |analyst, case, cases| {
        let Value::Range(range @ Range { step: 1.., len: 1.., .. }) = cases else { return Err(needs_range()) };
        visit(
            analyst,
            case.data().take(names).collect(),
            Sequence { subject: case.put_into(&query.subject), var, range },
        )?;
        Ok(Visit::Next)
    })?;
    Ok(())
}

/// With several loops, a row for each case of all but the last. If a limit stops that, the `recipient` keeps those that
/// were finished.
pub(super) fn period(analyst: &mut Analyst, query: &CheckedQuery, recipient: &mut dyn Recipient) -> Result<Answer> {
    let outer = query.loops[..query.loops.len() - 1].iter().flatten().map(|var| var.name.to_string());
    let mut table = AnswerTable::new(outer.chain(COLUMNS.map(String::from)).collect(), vec![]);
    if query.loops.len() == 1 {
        // An `if` step may leave no case at all.
        let mut answer = Answer::Table(AnswerTable { end: TableEnd::Complete, ..table });
        each_sequence(analyst, query, |analyst, _, sequence| {
            let Sequence { var, range, .. } = sequence;
            let ty = if query.subject.ty == Type::Position { Type::Int } else { query.subject.ty.clone() };
            answer = Answer::Period(PeriodReport {
                name: var.name.to_string(),
                first: range.start,
                last: range.last(),
                ty,
                found: sequence.period(analyst)?,
            });
            Ok(())
        })?;
        return Ok(answer);
    }

    let finished = each_sequence(analyst, query, |analyst, mut row, sequence| {
        let found = sequence.period(analyst)?;
        let numbers = found.as_ref().map(|found| [found.start, found.length, found.gain].map(Datum::Int));
        row.extend(numbers.unwrap_or([const { Datum::Missing }; 3]));
        row.push(Datum::new(Value::bool(found.is_some_and(|found| found.proof.is_some())), &Type::Bool));
        table.add_row(&mut row);
        Ok(())
    });
    super::table::finish(table, finished, recipient).map(Answer::Table)
}
