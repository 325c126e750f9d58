//! The rules of every instance, as one graph for the solvers.
//!
//! An instance starts on its game's general option generator. Once it is hot it gets one of its own, in which its fixed
//! arguments are constants.

use std::sync::Arc;

use super::asked::Asked;
use super::evaluator::{Evaluates, Evaluator};
use super::generation::Generation;
use super::hints::Origin;
use super::instance::Instance;
use super::instances::{Instances, Resolved, States};
use super::legality::require_impartial;
use super::moves::{self, Visit};
use super::routines::RoutineId;
use crate::base::cache::Marks;
use crate::base::{Budget, Diagnostic, InstanceId, Metered, Native, Result};
use crate::exec::{self, Frame, Tracing};
use crate::graph::{Component, KeyJournal, OptionSink, Packing, Successors, Summand, Topic, Worth};
use crate::lang::ir::generator::{self, Endings};
use crate::lang::ir::{Labels, Stage};
use crate::lang::value::{Part, Position};
use crate::theory::partizan::Side;

/// The work after which an instance's rules are worth specialising.
const HOT_TICKS: u64 = 5_000;
/// What a run of the general generator costs beyond the ticks that it counts.
const TICKS_PER_GENERAL_RUN: u64 = 16;

pub(crate) struct Rules {
    pub evaluator: Evaluator,
    pub instances: Instances,
    pub asked: Asked,
    /// By instance.
    run_states: Vec<RunState>,
    /// The general generator that has run last, ready for another state of the same instance.
    general: Option<General>,
}

/// A game's option generator as written, with the fixed arguments of one instance in its frame.
struct General {
    instance: Arc<Instance>,
    stage: Stage,
    frame: Box<Frame>,
}

fn general_routine(instance: &Instance, stage: Stage) -> RoutineId {
    RoutineId::Options { joint: instance.joint.id(), members: instance.joint.members.len(), stage }
}

impl General {
    fn new(instance: Arc<Instance>, worth: Worth, evaluator: &mut Evaluator) -> General {
        let stage = stage_for(instance.stage, worth);
        let mut frame = evaluator.frame(general_routine(&instance, stage), || {
            let routine = generator::routine(&instance.joint, stage, Endings::AtTheSource, &mut |code, _| code.clone());
            exec::compile(&routine, instance.delivery().mode(), Tracing::Off)
        });
        frame.bind(instance.fixed.iter());
        General { instance, stage, frame }
    }

    fn serves(&self, id: InstanceId, worth: Worth) -> bool {
        self.instance.id == id && self.stage == stage_for(self.instance.stage, worth)
    }

    fn recycle(self, evaluator: &mut Evaluator) {
        let General { instance, stage, frame } = self;
        evaluator.recycle(general_routine(&instance, stage), frame);
    }
}

enum RunState {
    /// The instance has cost so many ticks on the general generator.
    Cold(u64),
    Hot(Specialised),
}

struct Specialised {
    instance: Arc<Instance>,
    frame: Box<Frame>,
    is_closed: bool,
}

impl Rules {
    pub fn new(evaluator: Evaluator) -> Rules {
        Rules { evaluator, instances: Instances::default(), asked: Asked::default(), run_states: vec![], general: None }
    }

    /// The components of the legal `position`, after all its hints.
    pub fn resolve(&mut self, position: &Position) -> Result<Resolved> {
        self.resolve_from(position, self.evaluator.first_stage())
    }

    /// The components of the legal `position`, after the hints from `start` on. Every solver of impartial games starts
    /// here, so a partizan position is refused.
    pub fn resolve_from(&mut self, position: &Position, start: Stage) -> Result<Resolved> {
        require_impartial(position)?;
        self.resolve_any(position, start)
    }

    /// As [`Rules::resolve_from`], for a position that may be partizan.
    pub fn resolve_any(&mut self, position: &Position, start: Stage) -> Result<Resolved> {
        self.asked.note(position);
        self.instances.resolve(&mut self.evaluator, position, start, Origin::Play)
    }

    pub fn part(&self, component: Component) -> Result<Part> {
        self.instances.part(component, &self.evaluator.program)
    }

    /// The instance of the legal `part` with no hint applied, if that is of an impartial game.
    pub fn instance_of(&mut self, part: &Part) -> Result<Option<InstanceId>> {
        let Some(game) = self.evaluator.program.game(part.game.id).filter(|_| !part.is_partizan()).cloned() else {
            return Ok(None);
        };
        Ok(Some(self.instances.component_of(&mut self.evaluator, &game, &part.args)?.0.instance))
    }

    /// The same position as `component` in the instance of its own game, if it is that of a guest.
    #[inline]
    pub fn at_home(&mut self, component: Component) -> Result<Option<Component>> {
        let Some(instance) = self.instances.get(component.instance).filter(|instance| instance.joint.guests > 0) else {
            return Ok(None);
        };
        let part = instance.part(component.key, &self.evaluator.program)?;
        if instance.joint.hosts().any(|host| host.signature.id == part.game.id) {
            return Ok(None);
        }
        Ok(self.resolve_from(&part.into(), Stage::Moves)?.components.first().copied())
    }

    /// Whether the value of a `solved` position may rest on a `worth`, there or further down.
    pub fn rests_on_worth(&self, solved: &Resolved) -> bool {
        self.instances.rests_on_worth(solved, &self.evaluator)
    }

    /// Whether values of the instances `ids` have come from the cache, and may rest on any of these `marks`.
    pub fn has_recalled(&self, ids: &[InstanceId], marks: Marks) -> bool {
        self.instances.has_recalled(ids, marks, &self.evaluator)
    }

    /// Whether the general generator has run for the instance `id`.
    pub fn has_run(&self, id: InstanceId) -> bool {
        !matches!(self.run_states.get(id.index()), None | Some(RunState::Cold(0)))
    }

    #[inline]
    pub fn is_hot(&self, id: InstanceId) -> bool {
        matches!(self.run_states.get(id.index()), Some(RunState::Hot(_)))
    }

    /// Finds the words for an `error` of the option generator at `component`, by listing its moves.
    #[cold]
    pub fn replay(&mut self, component: Component, worth: Worth, error: Diagnostic) -> Diagnostic {
        if error.is_stop() {
            return error;
        }
        let Ok(part) = self.part(component) else { return error };
        let stage = stage_for(self.evaluator.first_stage(), worth);
        let replayed = moves::each(self, &part.into(), Labels::Without, &mut |rules, found| {
            rules.resolve_any(&found.left, stage)?;
            Ok(Visit::Next)
        });
        replayed.err().unwrap_or(error)
    }

    /// Emits each player's options in a partizan part that has no generator, by listing its moves.
    fn listed_options(&mut self, component: Component, worth: Worth, sink: &mut impl OptionSink) -> Result<()> {
        let position = self.part(component)?.into();
        let stage = stage_for(self.evaluator.first_stage(), worth);
        for mover in Side::BOTH.map(Some) {
            sink.add(Summand::signal(mover));
            moves::each_of(self, &position, mover, Labels::Without, &mut |rules, found| {
                let option = rules.instances.resolve(&mut rules.evaluator, &found.left, stage, Origin::Play)?;
                rules.instances.note_option(component.instance, &option, &rules.evaluator);
                option.components.into_iter().for_each(|part| sink.add_component(part));
                sink.add(Summand::heap(option.heap));
                sink.add(Summand::END);
                Ok(Visit::Next)
            })?;
        }
        Ok(())
    }

    /// Runs the game's rules as written, which serve all its instances.
    #[inline(never)]
    fn general_options(&mut self, component: Component, worth: Worth, sink: &mut impl OptionSink) -> Result<()> {
        let Rules { evaluator, instances, run_states, general, .. } = self;
        let General { instance, stage, frame } = match general {
            Some(last) if last.serves(component.instance, worth) => last,
            _ => {
                let instance = match instances.states_mut(component.instance) {
                    States::Game(instance) => instance.clone(),
                    States::Sums(sums) => return sums.options(evaluator, component.key, sink),
                    States::Parts(_) => return self.listed_options(component, worth, sink),
                };
                if instance.is_recoded() {
                    let run_state = run_state_of(run_states, instance.id);
                    let frame = &mut run_state.specialise(&instance, evaluator)?.frame;
                    let generation = &mut Generation {
                        evaluator,
                        instance: &instance,
                        instances: Some(instances),
                        stage: instance.stage,
                        sink,
                    };
                    return generation.run(frame, component.key);
                }
                if let Some(last) = general.take() {
                    last.recycle(evaluator);
                }
                general.insert(General::new(instance, worth, evaluator))
            }
        };
        let started = evaluator.budget.ticks();
        let result = Generation { evaluator, instance, instances: Some(instances), stage: *stage, sink }
            .run(frame, component.key);
        let cost = TICKS_PER_GENERAL_RUN + evaluator.budget.ticks() - started;

        run_state_of(run_states, instance.id).warm(cost, instance, evaluator)?;
        result
    }
}

fn run_state_of(run_states: &mut Vec<RunState>, id: InstanceId) -> &mut RunState {
    if run_states.len() <= id.index() {
        run_states.resize_with(id.index() + 1, || RunState::Cold(0));
    }
    &mut run_states[id.index()]
}

impl RunState {
    /// Adds so many `ticks` to the heat of an instance, and specialises it if that makes it hot.
    #[inline]
    fn warm(&mut self, ticks: u64, instance: &Arc<Instance>, evaluator: &mut Evaluator) -> Result<()> {
        let RunState::Cold(heat) = self else { return Ok(()) };
        *heat += ticks;
        if !instance.is_plain && (*heat > HOT_TICKS || evaluator.tuning.native == Native::Eager) {
            self.specialise(instance, evaluator)?;
        }
        Ok(())
    }

    fn specialise(&mut self, instance: &Arc<Instance>, evaluator: &mut Evaluator) -> Result<&mut Specialised> {
        let generator = instance.generator(instance.delivery(), evaluator)?;
        let frame = Frame::new(&generator.code);
        *self = RunState::Hot(Specialised { instance: instance.clone(), frame, is_closed: generator.is_closed });
        let RunState::Hot(specialised) = self else { unreachable!("it has just been set") };
        Ok(specialised)
    }
}

/// Where a target starts among the hints, if it would start at `first` with `worth` trusted.
fn stage_for(first: Stage, worth: Worth) -> Stage {
    match worth {
        Worth::Trusted => first,
        Worth::Ignored => first.max(Stage::SameAs),
    }
}

impl Metered for Rules {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.evaluator.budget
    }
}

impl Evaluates for Rules {
    fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.evaluator
    }
}

impl Successors for Rules {
    fn packing(&self, instance: InstanceId) -> Packing {
        self.instances.packing(instance)
    }

    #[inline]
    fn options(&mut self, component: Component, worth: Worth, sink: &mut impl OptionSink) -> Result<()> {
        let Rules { evaluator, instances, run_states, .. } = self;
        let result = match run_states.get_mut(component.instance.index()) {
            // Specialised code has its hints copied in, so unless it is closed it may go through a `worth`.
            Some(RunState::Hot(Specialised { instance, frame, is_closed }))
                if worth == Worth::Trusted || *is_closed || instance.is_recoded() =>
            {
                Generation { evaluator, instance, instances: Some(instances), stage: instance.stage, sink }
                    .run(frame, component.key)
            }
            _ => self.general_options(component, worth, sink),
        };
        result.map_err(|error| self.replay(component, worth, error))
    }

    fn journal(&self, id: InstanceId, topic: Topic) -> Result<Option<KeyJournal>> {
        self.instances.get(id).map_or(Ok(None), |instance| instance.key_journal(topic, &self.evaluator))
    }

    fn mark(&self, id: InstanceId, marks: Marks) {
        self.instances.mark(id, marks, &self.evaluator);
    }

    fn size(&self, component: Component) -> usize {
        self.instances.get(component.instance).map_or(0, |instance| instance.codec.size(component.key))
    }
}
