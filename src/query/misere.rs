//! `quotient`, and the reasons that `explain` gives for a misère sum.

use super::answer::{Answer, Datum, MisereReason, NamedQuotient, PretendingPeriod, QuotientReport};
use super::cases::each_subject;
use crate::analysis::Analyst;
use crate::base::{Budget, Diagnostic, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Part, Position};
use crate::rules::legality::{require_impartial, require_legal};
use crate::rules::{Evaluates, Visit};
use crate::solver::Solver;
use crate::solver::misere::{self, Clan};
use crate::theory::misere::{Gist, Presentation, Tally, Term};

/// Once a period is proved, no more cases than these are listed.
const MOST_CASES_PAST_A_PROOF: usize = 10_000;

fn named(clan: &Clan, presentation: &Presentation) -> Result<NamedQuotient> {
    let monoid = clan.family.monoid();
    let name = |element| presentation.name(element).to_owned();
    let generators = presentation.generators.iter().map(|(name, own)| Ok((name.clone(), clan.part(*own)?.into())));
    Ok(NamedQuotient {
        order: monoid.order(),
        generators: generators.collect::<Result<_>>()?,
        relations: presentation.relations.iter().map(|(word, element)| [word.clone(), name(*element)]).collect(),
        losing: monoid.elements().filter(|&element| monoid.is_losing(element)).map(name).collect(),
    })
}

fn require_plain_play(analyst: &mut Analyst, position: &Position) -> Result<()> {
    require_legal(analyst.evaluator(), position)?;
    require_impartial(position)?;
    match position.parts() {
        [only] if let Some(inner) = only.misere_of() => {
            Err(Diagnostic::runtime("a quotient is of misère play already").help(format!(
                "leave out `misere`, as in `quotient {}`",
                inner.parts().first().map_or("zero".to_owned(), Part::brief)
            )))
        }
        _ => Ok(()),
    }
}

/// The game, if a case is one heap of one.
fn heap_game(tally: &Tally) -> Option<usize> {
    if let [(Term::Heap { game, .. }, 1)] = tally[..] { Some(game) } else { None }
}

/// Whether the subject is a position of the same game with the same fixed arguments, whatever the case.
fn stays_one_game(analyst: &mut Analyst, query: &CheckedQuery) -> bool {
    let subject = simplify(&query.subject, [], Order::AsWritten, analyst.evaluator());
    let Head::Part(signature) = &subject.head else { return false };
    let Some(game) = analyst.evaluator().program.game(signature.id) else { return false };
    let varies = |arg: &&Expr| query.loops.iter().flatten().chain(&query.lets).any(|var| arg.mentions(var));
    game.state_of(&subject.args).filter(varies).count() == subject.args.iter().filter(varies).count()
}

/// Covers all the `cases` again. A later one may have enlarged the quotient, in which a period must be proved anew.
fn cover_again(clan: &mut Clan, cases: &[(Vec<Datum>, Tally)], budget: &Budget) -> Result<()> {
    while let Some((_, tally)) = cases.iter().rfind(|(_, tally)| clan.family.known_product(tally).is_none()) {
        budget.tick(cases.len())?;
        clan.family.product(tally, budget)?;
    }
    Ok(())
}

pub(super) fn quotient(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let mut clan = Clan::new(&analyst.solver.rules)?;
    let columns: Vec<String> = query.loops.iter().flatten().map(|var| var.name.to_string()).collect();
    let mut cases: Vec<(Vec<Datum>, Tally)> = Vec::new();
    // The one game of which every case so far is a heap.
    let mut sole_game = None;
    let mut is_cut = false;
    let is_one_game = stays_one_game(analyst, query);
    let finished = each_subject(analyst, query, |analyst, case, subject| {
        require_plain_play(analyst, subject.position())?;
        let Solver { rules, misere, .. } = &mut analyst.solver;
        let tally = misere.tally_in(&mut clan, rules, subject.position())?;
        sole_game = heap_game(&tally).filter(|&game| cases.is_empty() || sole_game == Some(game));
        let is_proved = sole_game.and_then(|game| clan.family.period(game)).is_some();
        is_cut = is_proved && is_one_game && cases.len() >= MOST_CASES_PAST_A_PROOF;
        if is_cut {
            return Ok(Visit::Stop);
        }
        clan.family.product(&tally, rules.budget())?;
        cases.push((case.data().take(columns.len()).collect(), tally));
        Ok(Visit::Next)
    });
    let stop = match finished.and_then(|_| cover_again(&mut clan, &cases, analyst.budget())) {
        Err(error) if !error.is_stop() => return Err(error),
        other => other.err(),
    };
    let period = sole_game.and_then(|game| {
        clan.family.look_for_period(game);
        let (period, theorem) = (clan.family.period(game)?, clan.family.components.game(game).rule.theorem()?);
        Some(PretendingPeriod { start: period.start, length: period.length, theorem })
    });
    let presentation = clan.family.presentation();
    let with_element = |(data, tally): (Vec<Datum>, Tally)| {
        Some((data, presentation.name(clan.family.known_product(&tally)?).to_owned()))
    };
    Ok(Answer::Quotient(Box::new(QuotientReport {
        quotient: named(&clan, &presentation)?,
        columns,
        pretending: cases.into_iter().map_while(with_element).collect(),
        games: clan.family.covered(),
        last_heap: sole_game.and_then(|game| clan.family.covered_heaps(game).checked_sub(1)),
        period,
        is_cut,
        stop,
    })))
}

/// Why the legal `position` has its outcome, if it is a misère sum with a formula.
pub(super) fn reason(solver: &mut Solver, position: &Position) -> Result<Option<MisereReason>> {
    let Some(formula) = misere::formula(solver, position)? else { return Ok(None) };
    let (mut values, mut images) = (Vec::new(), Vec::new());
    for gist in formula.gists(solver) {
        match gist {
            Gist::Tame(value) => values.push(value),
            Gist::Image(image) => images.push(image),
        }
    }
    Ok(Some(match formula.gist {
        Gist::Tame(total) => MisereReason::Tame { parts: values, total },
        Gist::Image(product) => {
            let clan = formula.clan(solver);
            let presentation = clan.family.presentation();
            let name = |element| presentation.name(element).to_owned();
            let parts = images.into_iter().map(name).collect();
            MisereReason::Product { quotient: named(clan, &presentation)?, parts, product: name(product) }
        }
    }))
}
