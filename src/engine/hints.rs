//! Takes positions through their hints, to the nodes whose values they have.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::Engine;
use super::routines::Purpose;
use crate::base::{DefId, Diagnostic, InstanceId, Result, Span};
use crate::lang::ir::{Emit, Stage};
use crate::lang::value::{Part, Position};
use crate::solve::Node;
use crate::syntax::ast::HintKind;
use crate::theory::Nimber;

/// A position as the solver sees it: some nodes, and a Nim heap.
#[derive(Default)]
pub(super) struct Resolved {
    pub nodes: SmallVec<[Node; 2]>,
    pub heap: Nimber,
    /// Whether it came through a `worth`.
    pub is_trusted: bool,
}

/// One use of a hint.
pub(crate) struct Applied {
    pub kind: HintKind,
    pub from: Part,
    pub to: Position,
    pub span: Span,
}

/// Takes a part, and the games whose hints led to it.
type Arrival<'a> = dyn FnMut(&mut Engine, &Part, &[DefId]) -> Result<()> + 'a;

/// One trip through the hints.
struct Trip<'a> {
    /// Where the parts of other games start.
    start: Stage,
    /// The games whose hints have led here.
    chain: SmallVec<[DefId; 4]>,
    /// Receives each part that no further hint applies to.
    arrive: &'a mut Arrival<'a>,
    applied: Vec<Applied>,
}

impl Engine {
    /// The first hint of this `kind` that applies to the legal `part`.
    pub(super) fn hint_for(&mut self, part: &Part, kind: HintKind) -> Result<Option<Applied>> {
        let Some(game) = self.program.game(part.game.id).filter(|game| game.hints_of(kind).next().is_some()).cloned()
        else {
            return Ok(None);
        };
        let found = self.consult(part, Purpose::Hint(kind))?;
        let Ok(index) = usize::try_from(found.field(0).int()) else { return Ok(None) };
        let (to, span) = (found.field(1).position().clone(), game.hints[index].target.span.clone());
        if let Some((illegal, fault)) = self.first_fault(&to)? {
            let message = format!("this hint leads to {}, which is not a legal position: {fault}", illegal.brief());
            let error = Diagnostic::runtime(message).at(&span).note(format!("in the position {}", part.brief()));
            return Err(error.help("give the hint an `if`, so that it applies only where it is legal"));
        }
        Ok(Some(Applied { kind, from: part.clone(), to, span }))
    }

    fn follow(&mut self, part: &Part, stage: Stage, trip: &mut Trip) -> Result<()> {
        for (kind, applies, next) in
            [(HintKind::Worth, Stage::Worth, Stage::SameAs), (HintKind::SameAs, Stage::SameAs, Stage::Moves)]
        {
            if stage <= applies
                && let Some(applied) = self.hint_for(part, kind)?
            {
                let (to, span) = (applied.to.clone(), applied.span.clone());
                trip.applied.push(applied);
                trip.chain.push(part.game.id);
                self.follow_hinted(&to, next, trip)
                    .map_err(|error| if error.is_stop() { error } else { error.at(&span) })?;
                trip.chain.pop();
                return Ok(());
            }
        }
        (trip.arrive)(self, part, &trip.chain)
    }

    /// Follows what a hint of the last game in the chain gave. Its own parts go on at `stage`.
    fn follow_hinted(&mut self, position: &Position, stage: Stage, trip: &mut Trip) -> Result<()> {
        for part in position.parts() {
            self.budget.tick(8)?;
            if trip.chain.last() == Some(&part.game.id) {
                self.follow(part, stage, trip)?;
            } else if trip.chain.contains(&part.game.id) {
                let mut games: Vec<&str> =
                    trip.chain.iter().map(|&id| self.program.signature(id).name.as_str()).collect();
                games.dedup();
                return Err(Diagnostic::runtime(format!(
                    "hints lead round a cycle of games: {} → {}",
                    games.join(" → "),
                    part.game.name
                ))
                .help("remove one of these hints, so that one game is solved by its moves"));
            } else {
                self.nested(|engine| engine.follow(part, trip.start, trip))?;
            }
        }
        Ok(())
    }

    /// Resolves a legal position, or with `within` one that a hint of that game gave, whose own parts go on as it says.
    fn trace(
        &mut self,
        position: &Position,
        start: Stage,
        within: Option<(DefId, Stage)>,
    ) -> Result<(Resolved, Vec<Applied>)> {
        let mut resolved = Resolved::default();
        let mut arrive = |engine: &mut Engine, part: &Part, chain: &[DefId]| {
            match (engine.program.game(part.game.id).cloned(), part.misere_of()) {
                (Some(game), _) => resolved.nodes.push(engine.node_of(&game, &part.args)?),
                (None, Some(inner)) => resolved.nodes.push(engine.whole_node(inner, true, chain)?),
                (None, None) => resolved.heap ^= part.star_size().unwrap_or(0) as Nimber,
            }
            Ok(())
        };
        let mut trip =
            Trip { start, chain: within.iter().map(|own| own.0).collect(), arrive: &mut arrive, applied: vec![] };
        self.follow_hinted(position, within.map_or(start, |own| own.1), &mut trip)?;
        let applied = trip.applied;
        resolved.is_trusted = applied.iter().any(|hint| hint.kind == HintKind::Worth);
        Ok((resolved, applied))
    }

    pub(super) fn resolve(&mut self, position: &Position, start: Stage) -> Result<Resolved> {
        self.trace(position, start, None).map(|(resolved, _)| resolved)
    }

    /// The hints that the value of the legal `position` is looked up through.
    pub fn hints_applied(&mut self, position: &Position) -> Result<Vec<Applied>> {
        self.trace(position, self.first_stage(), None).map(|(_, applied)| applied)
    }

    /// The parts of the very same game, after `same as`. `chain` lists the games whose hints led here.
    pub(super) fn normal_parts(&mut self, position: &Position, chain: &[DefId]) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        let mut arrive = |_: &mut Engine, part: &Part, _: &[DefId]| {
            parts.push(part.clone());
            Ok(())
        };
        let start = self.first_stage().max(Stage::SameAs);
        let mut trip = Trip { start, chain: chain.into(), arrive: &mut arrive, applied: vec![] };
        self.follow_hinted(position, if chain.is_empty() { start } else { Stage::Moves }, &mut trip)?;
        Ok(parts)
    }

    /// Tells the solver about a position that the rules of `family` have built.
    pub(super) fn emit_position(&mut self, emit: Emit, family: InstanceId, position: &Position) -> Result<()> {
        let start = self.families.stage.unwrap_or(self.family(family).stage);
        if self.first_fault(position)?.is_some() {
            let is_dropped = emit == Emit::Target && position.parts().len() == 1;
            return if is_dropped {
                Ok(())
            } else {
                Err(Diagnostic::runtime("a move or a hint reaches an illegal position"))
            };
        }
        let own = self.family(family).game.as_ref().map(|game| game.signature.id);
        let within = if let Emit::Hinted(stage) = emit { own.map(|game| (game, stage)) } else { None };
        let (resolved, _) = self.trace(position, start, within)?;
        let own = &mut self.families.all[family.index()];
        if resolved.is_trusted || emit == Emit::Trust {
            own.trusts = true;
            self.store.survey.trust();
        }
        for node in resolved.nodes {
            if node.family != family && !own.leads_to.iter().rev().take(16).any(|&other| other == node.family) {
                own.leads_to.push(node.family);
                if own.leads_to.len() == own.leads_to.capacity() {
                    own.leads_to.sort_unstable();
                    own.leads_to.dedup();
                    own.leads_to.reserve(own.leads_to.len());
                }
            }
            self.store.add_part(node);
        }
        self.store.survey.add_value(resolved.heap);
        if emit == Emit::Target {
            self.store.survey.end_option();
        }
        Ok(())
    }

    /// The families that play from the solved `position` may come to, ascending.
    pub(super) fn families_reached(&mut self, position: &Position) -> Result<Vec<InstanceId>> {
        let resolved = self.resolve(position, self.first_stage())?;
        Ok(self.families_from(&resolved))
    }

    fn families_from(&self, resolved: &Resolved) -> Vec<InstanceId> {
        let mut waiting: Vec<InstanceId> = resolved.nodes.iter().map(|node| node.family).collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(&self.family(id).leads_to);
            }
        }
        reached.into_iter().collect()
    }

    /// Whether the value of the solved `position` may rest on a `worth`, here or further down.
    pub fn rests_on_worth(&mut self, position: &Position) -> Result<bool> {
        let resolved = self.resolve(position, self.first_stage())?;
        Ok(resolved.is_trusted || self.families_from(&resolved).into_iter().any(|id| self.family(id).trusts))
    }
}
