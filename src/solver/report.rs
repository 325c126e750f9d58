//! What the solver holds and how it has found that, for `stats` and `explain`.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::misere;
use super::partizan_state::PartizanState;
use super::plan::Plan;
pub(crate) use super::plan::Refusal;
use super::slowdowns::slowdowns;
use super::values::Solver;
use crate::base::{InstanceId, Result, counted};
use crate::graph::Component;
use crate::lang::ir::shape::Obstacle;
use crate::lang::value::{Position, Signature, print};
use crate::rules::{Instance, SumPlay, Technique};
use crate::theory::misere::{Family, Gist};

/// With more instances than this, `stats` has one row for each game.
const MOST_INSTANCES_LISTED: usize = 40;

/// What has run an instance's option generator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BackEnd {
    Interpreter,
    MachineCode,
}

impl BackEnd {
    pub fn name(self) -> &'static str {
        match self {
            BackEnd::Interpreter => "interpreter",
            BackEnd::MachineCode => "machine code",
        }
    }
}

/// What has really done the work on one instance, or on several.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Means {
    /// The names of the methods that have answered something.
    pub methods: Vec<&'static str>,
    /// `None` if no option generator has had to run.
    pub back_end: Option<BackEnd>,
    /// The most threads that have worked at once.
    pub threads: usize,
    /// What its compiled rules have been given.
    pub techniques: BTreeSet<Technique>,
}

impl Means {
    fn add(&mut self, other: Means) {
        for method in other.methods {
            if !self.methods.contains(&method) {
                self.methods.push(method);
            }
        }
        self.back_end = self.back_end.max(other.back_end);
        self.threads = self.threads.max(other.threads);
        self.techniques.extend(other.techniques);
    }
}

/// One row of `stats`.
#[derive(Default)]
pub(crate) struct TableSummary {
    pub name: String,
    pub positions: usize,
    pub bytes: usize,
    pub means: Means,
}

/// How the values of one game are found.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct MethodReport {
    pub game: String,
    pub description: String,
    pub means: Means,
    /// The methods that the planner has tried in vain, in its order.
    pub refusals: Vec<Refusal>,
}

pub(crate) fn tables(solver: &Solver) -> Vec<TableSummary> {
    let instances = &solver.rules.instances;
    let mut rows = IndexMap::<String, TableSummary>::new();
    for id in instances.ids() {
        let cutoff = solver.cutoffs.summary(id);
        let name = match instances.get(id) {
            Some(instance) if instances.ids().len() <= MOST_INSTANCES_LISTED => name_with_arguments(instance),
            Some(instance) => name_of_games(instance),
            None if solver.tables.positions(id) + cutoff.positions == 0 => continue,
            None if instances.sum_play(id) == Some(SumPlay::ByTurns) => "sums, by turns".to_owned(),
            None => Signature::built_in(Signature::MISERE).name.clone(),
        };
        let methods = || solver.planner.existing(id).into_iter().flat_map(Plan::methods);
        let in_methods: usize = methods().map(|(method, _)| method.bytes_held()).sum();
        let row = rows.entry(name.clone()).or_insert_with(|| TableSummary { name, ..TableSummary::default() });
        row.positions +=
            methods().map(|(method, _)| method.positions()).fold(solver.solved(id).max(cutoff.positions), usize::max);
        row.bytes += solver.tables.bytes_held(id) + instances.bytes_held(id) + in_methods + cutoff.bytes;
        if let Some(forms) = solver.partizan.tables.existing(id).filter(|forms| forms.is_followed) {
            row.positions += forms.slots.len();
            row.bytes += forms.slots.bytes_held();
        }
        row.means.add(means(solver, id));
    }
    for family in solver.misere.iter().map(|clan| &clan.family).filter(|family| !family.answered_by.is_empty()) {
        let name = Signature::built_in(Signature::MISERE).name.clone();
        let row = rows.entry(name.clone()).or_insert_with(|| TableSummary { name, ..TableSummary::default() });
        row.positions += family.positions();
        row.bytes += family.bytes_held();
        row.means.add(means_of_theory(family));
    }
    let PartizanState { store, memo, .. } = &solver.partizan;
    if store.len() > 1 {
        let name = "partizan values".to_owned();
        let bytes = store.bytes_held() + memo.bytes_held();
        rows.insert(name.clone(), TableSummary { name, positions: store.len(), bytes, ..TableSummary::default() });
    }
    rows.into_values().collect()
}

/// A report for each game that the value of the legal `position` comes from.
pub(crate) fn methods_used(solver: &mut Solver, position: &Position) -> Result<Vec<MethodReport>> {
    if let Some(sum) = misere::suited(solver, position)?
        && misere::has_listed(solver, sum)?
        && let Some(clan) = solver.misere.iter().last().filter(|clan| !clan.family.answered_by.is_empty())
    {
        let means = means_of_theory(&clan.family);
        let description = match misere::formula(solver, position)?.map(|formula| formula.gist) {
            Some(Gist::Tame(_)) => "its parts are tame, so it is played as Nim is",
            Some(Gist::Image(_)) => "a quotient that the checker has verified",
            None => "a search of whole sums, with one part for each canonical form, since misère values do not add",
        };
        let game = Signature::built_in(Signature::MISERE).name.clone();
        return Ok(vec![MethodReport { game, description: description.to_owned(), means, refusals: vec![] }]);
    }
    let resolved = solver.rules.resolve(position)?;
    let mut reports = IndexSet::new();
    for &component in &resolved.components {
        let game = solver.rules.part(component)?.game.name.clone();
        reports.insert(method_report(solver, component, game)?);
    }
    if resolved.heap != 0 || position.parts().iter().any(|part| part.star_size().is_some()) {
        reports.insert(MethodReport {
            game: Signature::built_in(Signature::STAR).name.clone(),
            description: "a Nim heap is worth its size".to_owned(),
            means: Means { threads: 1, ..Means::default() },
            refusals: vec![],
        });
    }
    Ok(reports.into_iter().collect())
}

fn method_report(solver: &mut Solver, component: Component, game: String) -> Result<MethodReport> {
    let id = component.instance;
    let solved = counted(solver.solved(id), "position");
    let means = means(solver, id);
    let mut report = MethodReport { game, description: String::new(), means, refusals: vec![] };
    for method in solver.planner.plan(id, &mut solver.rules)?.value_methods() {
        if let Some(description) = method.describe_at(component, &mut solver.rules)? {
            return Ok(MethodReport { description, ..report });
        }
    }
    match solver.rules.instances.get(id) {
        None if solver.rules.instances.sum_play(id) == Some(SumPlay::ByTurns) => {
            report.description = "the values of the parts, or else a search of whole sums".to_owned();
        }
        None => {
            report.description = format!("a search of whole sums, since misère values do not add ({solved} so far)")
        }
        Some(instance) if instance.is_plain => report.description = format!("the plain definition ({solved} so far)"),
        Some(_) => {
            let plan = solver.planner.plan(id, &mut solver.rules)?;
            report.refusals = plan.refusals.clone();
            if let Some(chosen) = &plan.sieve
                && let Some(Obstacle(reason)) = chosen.method.obstacle()
            {
                report.refusals.push(Refusal::unsuited(chosen.name, reason.clone()));
            }
            let description = plan.for_values.as_ref().and_then(|chosen| chosen.method.describe(&solved));
            if !solver.planner.would_sweep(component, &mut solver.rules)? {
                report.refusals.extend(slowdowns(&mut solver.rules, component)?);
            }
            report.description =
                description.unwrap_or_else(|| format!("a search of the positions that it reaches ({solved} so far)"));
        }
    }
    Ok(report)
}

fn means_of_theory(family: &Family) -> Means {
    Means { methods: family.answered_by.clone(), threads: 1, ..Means::default() }
}

fn means(solver: &Solver, id: InstanceId) -> Means {
    let instance = solver.rules.instances.get(id);
    // Whole sums have no generator of their own: their options come from listed moves, which are always interpreted.
    let has_run = instance.is_none() || solver.rules.has_run(id);
    let mut means = Means { back_end: has_run.then_some(BackEnd::Interpreter), threads: 1, ..Means::default() };
    if has_run && solver.tables.positions(id) > 0 {
        means.methods.push("general search");
    }
    for (method, name) in solver.planner.existing(id).into_iter().flat_map(Plan::methods) {
        means.methods.extend(name);
        means.threads = means.threads.max(method.threads());
    }
    if let Some(forms) = solver.partizan.tables.existing(id).filter(|forms| forms.is_followed) {
        means.methods.push("canonical forms");
        means.threads = means.threads.max(forms.threads);
    }
    let cutoff = solver.cutoffs.summary(id);
    if cutoff.has_answered {
        means.methods.push("cut-off search");
        means.threads = means.threads.max(cutoff.threads);
    }
    for generator in instance.into_iter().flat_map(|instance| instance.generators()) {
        means.techniques.extend(&generator.techniques);
        let is_native = generator.code.has_run_as_machine_code();
        means.back_end = means.back_end.max(Some(if is_native { BackEnd::MachineCode } else { BackEnd::Interpreter }));
    }
    means
}

/// `kayles`, or `grow and shrink` for games that call one another.
fn name_of_games(instance: &Instance) -> String {
    let names: IndexSet<&str> = instance.joint.hosts().map(|game| game.signature.name.as_str()).collect();
    let is_by_turns = instance.joint.hosts().any(|game| game.signature.turn_of.is_some());
    Vec::from_iter(names).join(" and ") + if is_by_turns { " by turns" } else { "" }
}

/// `subtraction, takes = [1, 3, 4]`
fn name_with_arguments(instance: &Instance) -> String {
    let joint = &instance.joint;
    let mut name = name_of_games(instance);
    for (slot, value) in joint.fixed_of(&joint.slots).zip(&instance.fixed) {
        name += &format!(", {} = {}", slot.var.name, print::brief(value, &slot.var.ty, 30));
    }
    name
}

/// A report for each partizan game that the value of the legal `position` comes from.
pub(crate) fn partizan_methods(solver: &mut Solver, position: &Position) -> Result<Vec<MethodReport>> {
    let resolved = solver.rules.resolve_any(position, solver.rules.evaluator.first_stage())?;
    let mut reports = IndexSet::new();
    for id in solver.rules.instances.reached_from(&resolved) {
        let forms = solver.partizan.tables.existing(id).filter(|forms| forms.is_followed);
        let (Some(instance), Some(forms)) = (solver.rules.instances.get(id), forms) else { continue };
        let solved = counted(forms.slots.len(), "position");
        let description = format!("the canonical form of each position that it reaches ({solved} so far)");
        reports.insert(MethodReport {
            game: name_of_games(instance),
            description,
            means: means(solver, id),
            refusals: vec![],
        });
    }
    Ok(reports.into_iter().collect())
}
