//! Games that call one another, as one game with a tag.
//!
//! Its parameters are called *slots*. The first is the tag, which tells the member. The members share the others as far
//! as their types agree, and one that a member does not use holds a blank. So the moves from one member to another stay
//! within one instance, and are compiled like any other.
//!
//! A game of a few numbers that a member calls in a loop, and that never calls back, is taken in as a *guest*, so that
//! those calls are look-ups in the same table. A guest has an instance of its own too, for the methods that it may
//! have.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Expr, Game, Head, Program, Var};
use crate::base::{DefId, Result};
use crate::lang::builtin::{Arith, Op};
use crate::lang::value::{Graph, Map, Param, Part, Position, StateType, Type, Value};
use crate::syntax::ast::HintKind;
use crate::theory::partizan::Dyadic;

const MOST_MEMBERS: usize = 32;
/// A game that leads to more games than this stays alone, so that the search for its members is short.
const MOST_REACHED: usize = 256;
/// Guests gain only where the states index a grid.
const MOST_SLOTS_WITH_GUESTS: usize = 4;
const LARGEST_OFFSET: u64 = 1_000;

pub(crate) struct Slot {
    pub var: Var,
    /// The type as it was declared, so it may hold `nat`.
    pub ty: Type,
    /// Whether every move passes it on unchanged. Those select an instance; the rest are the state.
    pub is_fixed: bool,
}

pub(crate) struct Member {
    pub game: Arc<Game>,
    /// The slot of each of its parameters.
    pub slots: Vec<usize>,
}

/// One game alone, whose slots are its parameters; or several that call one another.
pub(crate) struct JointGame {
    /// Those that call one another, and then the guests, each in the order of their definitions.
    pub members: Vec<Member>,
    pub guests: usize,
    pub slots: Vec<Slot>,
}

/// Calls `visit` with each position that is written out in the clauses of `game`.
fn each_call<'a>(game: &'a Game, mut visit: impl FnMut(DefId, &'a [Expr])) {
    for expr in game.exprs() {
        expr.walk(&mut |node| {
            if let Head::Part(callee) = &node.head {
                visit(callee.id, &node.args);
            }
        });
    }
}

/// The games that `start` calls and is called by, directly or through others, and itself.
fn calling_one_another(start: DefId, program: &Program) -> BTreeSet<DefId> {
    let mut reached = BTreeSet::from([start]);
    let mut calls = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(caller) = waiting.pop() {
        if reached.len() > MOST_REACHED {
            return BTreeSet::from([start]);
        }
        let Some(game) = program.game(caller) else { continue };
        each_call(game, |callee, _| {
            calls.insert((callee, caller));
            if reached.insert(callee) {
                waiting.push(callee);
            }
        });
    }
    let mut members = BTreeSet::from([start]);
    waiting.push(start);
    while let Some(member) = waiting.pop() {
        let callers = calls.iter().filter(|(callee, _)| *callee == member).map(|&(_, caller)| caller);
        waiting.extend(callers.filter(|&caller| members.insert(caller)));
    }
    members
}

/// The games that the `hosts` call in loops with numbers about as large as their own, and those that these call so.
fn guests_of(hosts: &BTreeSet<DefId>, program: &Program) -> BTreeSet<DefId> {
    let may_be_far_larger = |node: &Expr| match node.head {
        Head::Op(Op::Arith(op)) => matches!(op, Arith::Power | Arith::ShiftLeft),
        Head::Literal(_) => node.as_int().is_some_and(|number| number.unsigned_abs() > LARGEST_OFFSET),
        _ => matches!(node.head, Head::Call(_)),
    };
    let mut guests = BTreeSet::new();
    let mut waiting: Vec<DefId> = hosts.iter().copied().collect();
    while let Some(caller) = waiting.pop().filter(|_| guests.len() < MOST_MEMBERS) {
        let mut take_in = |node: &Expr| {
            if let Head::Part(callee) = &node.head
                && program.game(callee.id).is_some()
                && callee.is_partizan() == program.signature(caller).is_partizan()
                && !hosts.contains(&callee.id)
                && !node.any(&may_be_far_larger)
                && guests.insert(callee.id)
            {
                waiting.push(callee.id);
            }
        };
        for flow in program.game(caller).iter().flat_map(|game| game.flows(None)) {
            flow.walk(&mut |node| {
                if matches!(node.head, Head::For(_)) && !node.args[0].free_reads().is_empty() {
                    node.args[1].walk(&mut take_in);
                }
            });
        }
    }
    guests
}

/// What a slot of this type holds for a member that does not use it.
fn blank(ty: &Type) -> Value {
    match ty {
        Type::Int | Type::Nat | Type::Bool | Type::State(_) | Type::Hole => Value::Int(0),
        Type::Str => Value::str(""),
        Type::Tuple(fields) => Value::tuple(fields.iter().map(blank).collect()),
        Type::List(_) => Value::EMPTY_LIST,
        Type::Set(_) => Value::EMPTY_SET,
        Type::Map(_) => Value::Map(Map::default()),
        Type::Graph => Graph::new(std::iter::empty(), std::iter::empty()).into(),
        Type::Position => Value::Position(Position::default()),
        Type::Form => Value::Form(Dyadic::ZERO.into()),
    }
}

impl JointGame {
    pub fn alone(game: &Arc<Game>) -> JointGame {
        let slot = |index: usize| Slot {
            var: game.params[index].clone(),
            ty: game.signature.params[index].ty.clone(),
            is_fixed: game.fixed[index],
        };
        let indexes = 0..game.params.len();
        JointGame {
            members: vec![Member { game: game.clone(), slots: indexes.clone().collect() }],
            guests: 0,
            slots: indexes.map(slot).collect(),
        }
    }

    /// The joint game that `game` is a member of, other than as a guest. Every such member gives the same.
    pub fn of(game: &Arc<Game>, program: &Program) -> JointGame {
        let hosts = calling_one_another(game.signature.id, program);
        let suits_a_grid = |joint: &JointGame| {
            joint.slots.iter().all(|slot| slot.ty.is_scalar())
                && joint.state_of(&joint.slots).count() <= MOST_SLOTS_WITH_GUESTS
        };
        JointGame::joining(&hosts, &guests_of(&hosts, program), program)
            .filter(suits_a_grid)
            .or_else(|| JointGame::joining(&hosts, &BTreeSet::new(), program))
            .unwrap_or_else(|| JointGame::alone(game))
    }

    /// The joint game of several games, unless they are better kept apart.
    fn joining(hosts: &BTreeSet<DefId>, guests: &BTreeSet<DefId>, program: &Program) -> Option<JointGame> {
        let games: Vec<&Arc<Game>> = hosts.iter().chain(guests).filter_map(|&id| program.game(id)).collect();
        let is_mixed = games.windows(2).any(|pair| pair[0].signature.is_partizan() != pair[1].signature.is_partizan());
        if is_mixed || !(2..=MOST_MEMBERS).contains(&games.len()) {
            return None;
        }
        let names = games.iter().map(|game| game.signature.name.clone()).collect();
        let tag = Type::State(Arc::new(StateType { name: String::new(), members: names }));
        let tag = Slot { var: Var::new("", tag.clone()), ty: tag, is_fixed: false };
        let mut joint = JointGame { members: vec![], guests: guests.len(), slots: vec![tag] };
        for game in games {
            joint.add_member(game);
        }
        for slot in 1..joint.slots.len() {
            joint.slots[slot].is_fixed = joint.is_passed_on(slot);
        }
        (!joint.unfixes_a_collection()).then_some(joint)
    }

    /// Gives each parameter of `game` a slot of its type: one of the same name if there is one, since that is the
    /// likeliest to be passed on.
    fn add_member(&mut self, game: &Arc<Game>) {
        let params = &game.signature.params;
        let namesake =
            |param: &Param| self.slots.iter().position(|slot| slot.var.name == param.name && slot.ty == param.ty);
        let namesakes: Vec<Option<usize>> = params.iter().map(namesake).collect();
        let mut slots = Vec::new();
        for (param, &namesake) in params.iter().zip(&namesakes) {
            let is_free = |slot: &usize| !slots.contains(slot) && !namesakes.contains(&Some(*slot));
            let free = || (1..self.slots.len()).filter(is_free).find(|&slot| self.slots[slot].ty == param.ty);
            let slot = namesake.or_else(free).unwrap_or(self.slots.len());
            if slot == self.slots.len() {
                self.slots.push(Slot {
                    var: Var::new(&param.name, param.ty.settled()),
                    ty: param.ty.clone(),
                    is_fixed: false,
                });
            }
            slots.push(slot);
        }
        self.members.push(Member { game: game.clone(), slots });
    }

    /// Whether every member uses `slot`, and every call from one to another passes it on as it is.
    fn is_passed_on(&self, slot: usize) -> bool {
        self.members.iter().all(|caller| {
            let Some(own) = caller.param_in(slot) else { return false };
            let mut is_unchanged = true;
            each_call(&caller.game, |callee, args| {
                if let Some(callee) = self.member_of(callee) {
                    let passed = self.members[callee].param_in(slot);
                    is_unchanged &= passed.is_some_and(|param| args[param].is(&caller.game.params[own]));
                }
            });
            is_unchanged
        })
    }

    /// Whether a collection that is a constant to one member alone would have to be part of every state.
    fn unfixes_a_collection(&self) -> bool {
        let mut constants = self.members.iter().flat_map(|member| member.game.fixed_of(&member.slots));
        constants.any(|&slot| !self.slots[slot].is_fixed && !self.slots[slot].ty.is_scalar())
    }

    /// The game, if there is only one.
    pub fn sole_game(&self) -> Option<&Arc<Game>> {
        if let [only] = &self.members[..] { Some(&only.game) } else { None }
    }

    pub fn games(&self) -> impl Iterator<Item = &Arc<Game>> + Clone {
        self.members.iter().map(|member| &member.game)
    }

    /// Whether one of its games has a hint of this `kind`.
    pub fn has_hint(&self, kind: HintKind) -> bool {
        self.games().any(|game| game.hints_of(kind).next().is_some())
    }

    /// Whether all its positions are partizan. The members are alike in that.
    pub fn is_partizan(&self) -> bool {
        self.members[0].game.signature.is_partizan()
    }

    /// Whether some of its positions may be partizan, if only by their arguments.
    pub fn may_be_partizan(&self) -> bool {
        self.is_partizan() || self.slots.iter().any(|slot| slot.ty.holds(&Type::Position))
    }

    /// Its games but the guests.
    pub fn hosts(&self) -> impl Iterator<Item = &Arc<Game>> {
        self.games().take(self.members.len() - self.guests)
    }

    /// The first member, which stands for all.
    pub fn id(&self) -> DefId {
        self.members[0].game.signature.id
    }

    /// The place of the game `id` among the members, which is its tag.
    pub fn member_of(&self, id: DefId) -> Option<usize> {
        self.members.iter().position(|member| member.game.signature.id == id)
    }

    /// Of one item for each slot, those for the fixed slots.
    pub fn fixed_of<'a, T>(&'a self, items: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        items.iter().zip(&self.slots).filter(|(_, slot)| slot.is_fixed).map(|(item, _)| item)
    }

    /// Of one item for each slot, those for the state.
    pub fn state_of<'a, T>(&'a self, items: &'a [T]) -> impl Iterator<Item = &'a T> + Clone {
        items.iter().zip(&self.slots).filter(|(_, slot)| !slot.is_fixed).map(|(item, _)| item)
    }

    /// One item for each slot, for the `member` with these `args`. `constant` makes the item of a tag or a blank.
    pub fn in_slots<T: Clone>(&self, member: usize, args: &[T], constant: impl Fn(Value, &Slot) -> T) -> Vec<T> {
        let item = |(index, slot): (usize, &Slot)| match self.members[member].param_in(index) {
            Some(param) => args[param].clone(),
            None if index == 0 => constant(Value::Int(member as i64), slot),
            None => constant(blank(&slot.ty), slot),
        };
        self.slots.iter().enumerate().map(item).collect()
    }

    /// The position with these `fixed` arguments, whose other slots hold the integers of `state`.
    pub fn part_of_numbers(&self, fixed: &[Value], state: &[i64]) -> Result<Part> {
        let mut fixed = fixed.iter().cloned();
        let mut state = state.iter().copied().map(Value::Int);
        let values = self.slots.iter().filter_map(|slot| if slot.is_fixed { fixed.next() } else { state.next() });
        self.part(&values.collect::<Vec<Value>>())
    }

    /// The state of `part`, which must be all scalars, if it is a position of a member.
    pub fn numbers_of(&self, part: &Part) -> Option<Vec<i64>> {
        let slots = self.in_slots(self.member_of(part.game.id)?, &part.args, |value, _| value);
        Some(self.state_of(&slots).map(Value::int).collect())
    }

    /// The position whose slots hold these `values`.
    pub fn part(&self, values: &[Value]) -> Result<Part> {
        let member = &self.members[if self.members.len() == 1 { 0 } else { values[0].int() as usize }];
        Part::new(&member.game.signature, member.slots.iter().map(|&slot| values[slot].clone()))
    }
}

impl Member {
    /// Which of its parameters is in this `slot`.
    fn param_in(&self, slot: usize) -> Option<usize> {
        self.slots.iter().position(|&own| own == slot)
    }
}
