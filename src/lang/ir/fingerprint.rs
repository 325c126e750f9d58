//! The fingerprint of some games: all that their values depend on, and as little else as may be.
//!
//! It covers the checked IR of the games and of every definition that they reach, with the contents of their data.
//! Definitions and variables go by the order in which they are met, so names, comments and layout do not count. Nor do
//! labels, pictures and the words of errors.
//!
//! But a rule can look at those: it can print a position or a state, or read the labels of `moves`. Such a rule is
//! *reflective*, and its fingerprint covers the names, the labels and the order of the definitions too. So does that of
//! any rule that does more with a position than to build, add and hold it.
//!
//! What is written here is a part of the cache's format. That includes the name of each variant of [`Op`] and [`Fold`].

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Expr, Game, Head, Program, Stage, Var, VarId};
use crate::base::cache::{Fingerprint, Writer};
use crate::base::{Budget, DefId, Result};
use crate::lang::builtin::{Ask, Fold, ListOp, Op, PositionOp};
use crate::lang::value::pack::pack;
use crate::lang::value::{Signature, Type, Value};

pub(crate) struct RulePrint {
    pub fingerprint: Fingerprint,
    /// The built-in games, and then the games themselves and all that they reach. A definition's number is its index.
    pub reach: IndexSet<DefId>,
}

fn is_built_in(id: DefId) -> bool {
    id.index() < Signature::all_built_in().len()
}

impl RulePrint {
    /// The fingerprint of the `games`, whose hints apply from this `stage` on.
    pub fn of(games: &[DefId], stage: Stage, program: &Program, budget: &Budget) -> Result<RulePrint> {
        let written = |is_reflective| {
            let built_in = Signature::all_built_in().iter().map(|signature| signature.id);
            let mut scribe = Scribe {
                out: Writer::default(),
                reach: built_in.chain(games.iter().copied()).collect(),
                variables: HashMap::new(),
                has_hints: stage != Stage::Moves,
                is_reflective,
                budget,
            };
            scribe.definitions(program).map(|()| scribe)
        };
        let mut scribe = written(false)?;
        if scribe.is_reflective {
            scribe = written(true)?;
        }
        Ok(RulePrint { fingerprint: scribe.out.digest(), reach: scribe.reach })
    }

    /// Writes a `value`, whose positions must be of the games that this print was made of.
    pub fn write_value(&self, value: &Value, out: &mut Writer, budget: &Budget) -> Result<()> {
        write_value(value, out, &mut |game| self.reach.get_index_of(&game).unwrap_or(usize::MAX), budget)
    }
}

/// Adds to `games` each game with rules that has a position inside `value`, which is of type `ty`.
pub(crate) fn add_games(value: &Value, ty: &Type, games: &mut IndexSet<DefId>) {
    if let Value::Position(position) = value {
        for part in position.parts() {
            if !is_built_in(part.game.id) {
                games.insert(part.game.id);
            }
            part.args.iter().zip(&part.game.params).for_each(|(arg, param)| add_games(arg, &param.ty, games));
        }
    } else if ty.holds(&Type::Position) {
        value.items().zip(ty.children().iter().cycle()).for_each(|(item, ty)| add_games(&item, ty, games));
    }
}

/// Values that are written alike are equal, if they have one type. `number` tells the games apart.
fn write_value(value: &Value, out: &mut Writer, number: &mut dyn FnMut(DefId) -> usize, budget: &Budget) -> Result<()> {
    budget.tick(1)?;
    match value {
        Value::Int(int) => {
            out.signed(*int);
        }
        Value::Str(_) => pack(value, &Type::Str, &mut out.bytes, budget)?,
        Value::Graph(_) => pack(value, &Type::Graph, &mut out.bytes, budget)?,
        Value::Form(_) => pack(value, &Type::Form, &mut out.bytes, budget)?,
        Value::Position(position) => {
            out.count(position.parts().len());
            for part in position.parts() {
                out.count(number(part.game.id));
                part.args.iter().try_for_each(|arg| write_value(arg, out, number, budget))?;
            }
        }
        // A range may be far too long to walk.
        Value::Range(range) => {
            out.flag(true).signed(range.start).signed(range.step).signed(range.len);
        }
        Value::Pair(..)
        | Value::Tuple(_)
        | Value::Short(_)
        | Value::List(_)
        | Value::Bits(_)
        | Value::Cells(_)
        | Value::Board(_)
        | Value::Set(_)
        | Value::Map(_) => {
            budget.reserve(value.len())?;
            out.flag(false).count(value.len());
            value.items().try_for_each(|item| write_value(&item, out, number, budget))?;
        }
    }
    Ok(())
}

fn holds_state(ty: &Type) -> bool {
    matches!(ty, Type::State(_)) || ty.children().iter().any(holds_state)
}

/// Whether the result of this very node may depend on a name, a label or the order of the definitions.
fn reflects(node: &Expr) -> bool {
    let has_position = || node.args.iter().chain([node]).any(|own| own.ty.holds(&Type::Position));
    match &node.head {
        Head::Op(Op::Print(ty)) => holds_state(ty) || ty.holds(&Type::Position),
        Head::Op(Op::Ask(ask)) => matches!(ask, Ask::Moves | Ask::Fault | Ask::WinningMoves),
        Head::Op(Op::Position(op)) => *op == PositionOp::Parts,
        Head::Op(Op::Tuple | Op::Field(_) | Op::List | Op::Lists(ListOp::Index | ListOp::Join | ListOp::Len)) => false,
        Head::Op(_) | Head::Fold(Fold::Set | Fold::Min | Fold::Max) => has_position(),
        _ => false,
    }
}

/// Writes definitions in a form that no two different ones share.
struct Scribe<'a> {
    out: Writer,
    reach: IndexSet<DefId>,
    /// The numbers of the variables of the definition at hand.
    variables: HashMap<VarId, usize>,
    has_hints: bool,
    /// Set from the start, or else once a node that reflects has been met.
    is_reflective: bool,
    budget: &'a Budget,
}

impl Scribe<'_> {
    fn definitions(&mut self, program: &Program) -> Result<()> {
        let mut next = Signature::all_built_in().len();
        self.out.count(self.reach.len() - next);
        while let Some(&id) = self.reach.get_index(next) {
            self.variables.clear();
            let signature = program.signature(id);
            self.out.count(signature.params.len());
            signature.params.iter().for_each(|param| self.ty(&param.ty));
            self.name(&signature.name);
            signature.params.iter().for_each(|param| self.name(&param.name));
            if let Some(game) = program.game(id) {
                self.out.text("game");
                self.game(game)?;
            } else if let Some(routine) = program.routine(id) {
                self.out.text("function");
                routine.params.iter().for_each(|param| self.variable(param.id));
                self.expr(&routine.body)?;
            }
            next += 1;
        }
        if self.is_reflective {
            let mut order: Vec<u64> = (0..self.reach.len() as u64).collect();
            order.sort_by_key(|&number| self.reach[number as usize]);
            self.out.list(order.into_iter());
        }
        Ok(())
    }

    fn name(&mut self, name: &str) {
        if self.is_reflective {
            self.out.text(name);
        }
    }

    fn game(&mut self, game: &Game) -> Result<()> {
        game.params.iter().for_each(|param| self.variable(param.id));
        self.out.flag(game.players.is_some());
        game.players.iter().flatten().for_each(|player| self.name(player));
        for (var, value) in &game.lets {
            self.out.text("let");
            self.variable(var.id);
            self.expr(value)?;
        }
        for requirement in &game.requirements {
            self.out.text("require");
            self.expr(&requirement.condition)?;
            self.name(&requirement.condition.span.brief());
            if let Some(reason) = requirement.reason.as_ref().filter(|_| self.is_reflective) {
                self.out.text("else");
                self.expr(reason)?;
            }
        }
        for ending in &game.endings {
            let winner = ending.winner.map_or("either", |side| side.name());
            self.out.text("end").text(ending.outcome.word()).text(winner).flag(ending.is_goal);
            self.expr(&ending.condition)?;
        }
        for clause in &game.moves {
            self.out.text("move").text(clause.owner.map_or("either", |side| side.name()));
            self.expr(&clause.flow)?;
        }
        for hint in if self.has_hints { &game.hints[..] } else { &[] } {
            self.out.text("hint").count(hint.kind as usize);
            self.expr(&hint.condition)?;
            self.expr(&hint.target)?;
        }
        self.out.text("done");
        Ok(())
    }

    fn variable(&mut self, id: VarId) {
        let next = self.variables.len();
        self.out.count(*self.variables.entry(id).or_insert(next));
    }

    fn binding(&mut self, word: &str, var: &Var) {
        self.out.text(word);
        self.variable(var.id);
        self.ty(&var.ty);
    }

    fn ty(&mut self, ty: &Type) {
        let word = match ty {
            Type::Int => "int",
            Type::Nat => "nat",
            Type::Bool => "bool",
            Type::Str => "str",
            Type::Tuple(_) => "tuple",
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Graph => "graph",
            Type::Position => "position",
            Type::Form => "value",
            Type::State(_) => "state",
            Type::Hole => "any",
        };
        self.out.text(word).count(ty.children().len());
        ty.children().iter().for_each(|child| self.ty(child));
        if let Type::State(state) = ty {
            self.out.count(state.members.len());
            state.members.iter().for_each(|member| self.name(member));
        }
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        write_value(value, &mut self.out, &mut |game| self.reach.insert_full(game).0, self.budget)
    }

    fn expr(&mut self, expr: &Expr) -> Result<()> {
        self.budget.tick(4)?;
        self.is_reflective |= reflects(expr);
        self.head(&expr.head)?;
        self.ty(&expr.ty);
        let args = match expr.head {
            Head::Op(Op::Fail) => &[],
            Head::Move if !self.is_reflective => &expr.args[1..],
            _ => &expr.args[..],
        };
        self.out.count(args.len());
        args.iter().try_for_each(|arg| self.expr(arg))
    }

    fn head(&mut self, head: &Head) -> Result<()> {
        match head {
            Head::Literal(value) => {
                self.out.text("literal");
                self.value(value)?;
            }
            Head::Op(Op::Data(file)) => {
                self.out.text("data");
                self.value(&file.value(self.budget)?)?;
            }
            Head::Local(id) => {
                self.out.text("local");
                self.variable(*id);
            }
            Head::Call(id) => {
                self.out.text("call").count(self.reach.insert_full(*id).0);
            }
            Head::Part(game) => {
                self.out.text("part").count(self.reach.insert_full(game.id).0);
            }
            Head::Let(var) => self.binding("let", var),
            Head::Defer(var) => self.binding("defer", var),
            Head::For(var) => self.binding("for", var),
            Head::Loop(var) => self.binding("loop", var),
            Head::Op(Op::Print(ty)) => self.typed("print", ty),
            Head::Op(Op::Natural(ty)) => self.typed("natural", ty),
            Head::Op(Op::Lookup(ty)) => self.typed("lookup", ty),
            // These hold no name and no address. The checker makes none of the last four.
            Head::Op(_)
            | Head::If
            | Head::Fold(_)
            | Head::Again { .. }
            | Head::Each
            | Head::Yield
            | Head::Move
            | Head::Emit(_)
            | Head::MarkRun { .. }
            | Head::Recall(_)
            | Head::Remember(_) => {
                self.out.text(&format!("{head:?}"));
            }
        }
        Ok(())
    }

    fn typed(&mut self, word: &str, ty: &Type) {
        self.out.text(word);
        self.ty(ty);
    }
}
