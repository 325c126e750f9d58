//! The last pass over a unit: finds which of its definitions are partizan, and gives each such game its two
//! [games by turns](crate::lang::ir::turns).
//!
//! A definition is partizan if its text can lead to a clause for one player alone, other than inside a `left_first` or
//! a `right_first`.

use std::sync::Arc;

use hashbrown::HashMap;

use super::components::components;
use super::definition::{Definition, Interface, Kind};
use super::symbols::SymbolTable;
use crate::base::DefId;
use crate::lang::ir::{Expr, Head, turns};
use crate::lang::value::{Partizan, PlayerNames, Signature, Type};
use crate::theory::partizan::Side;

/// Adds the games and the functions whose positions may become a part of the value of `expr`.
fn add_sources(expr: &Expr, sources: &mut Vec<DefId>) {
    let is_flow = expr.ty == Type::Hole;
    if !is_flow && !expr.ty.holds(&Type::Position) {
        return;
    }
    match &expr.head {
        Head::Part(game) if game.mover().is_some() => return,
        Head::Part(game) => sources.push(game.id),
        Head::Call(function) => sources.push(*function),
        _ => {}
    }
    for arg in &expr.args {
        add_sources(arg, sources);
    }
}

fn sources(definition: &Definition) -> Vec<DefId> {
    let mut sources = Vec::new();
    let clauses = definition.game.iter().flat_map(|game| game.exprs());
    for expr in clauses.chain(definition.function.as_ref().map(|function| &function.routine.body)) {
        add_sources(expr, &mut sources);
    }
    sources
}

fn signature(definition: &Definition) -> Option<&Arc<Signature>> {
    if let Interface::Callable { signature, .. } = &definition.interface { Some(signature) } else { None }
}

/// Whether a definition is known to be partizan, with no look at what it leads to.
fn is_partizan(definition: &Definition) -> bool {
    // What a `let` command has named is a literal, and belongs to no unit.
    let body = definition.function.as_ref().map(|function| &function.routine.body);
    body.is_some_and(|body| body.as_literal().is_some_and(|value| value.holds_partizan(&body.ty)))
        || definition.game.as_ref().is_some_and(|game| game.has_sides())
        || signature(definition).is_some_and(|own| own.is_partizan())
}

fn players(definition: &Definition) -> Option<PlayerNames> {
    let own = definition.game.as_ref().and_then(|game| game.players.clone());
    own.or_else(|| signature(definition)?.partizan.get()?.players.clone())
}

/// Marks those of the definitions of a `unit` that are partizan.
pub(super) fn mark(symbols: &mut SymbolTable, unit: &[DefId]) {
    let indexes: HashMap<DefId, usize> = unit.iter().copied().zip(0..).collect();
    let sources: Vec<Vec<DefId>> = unit.iter().map(|&id| sources(symbols.definition(id))).collect();
    let edges: Vec<Vec<usize>> =
        sources.iter().map(|own| own.iter().filter_map(|id| indexes.get(id).copied()).collect()).collect();
    let mut games = Vec::new();
    for group in components(&edges) {
        let reached = || group.iter().flat_map(|&index| [&unit[index]].into_iter().chain(&sources[index]));
        if !reached().any(|&id| is_partizan(symbols.definition(id))) {
            continue;
        }
        let inherited = reached().find_map(|&id| players(symbols.definition(id)));
        for &index in &group {
            let definition = symbols.definition(unit[index]).clone();
            let Some(signature) = signature(&definition) else { continue };
            let by_turns = definition.game.is_some().then(|| Side::BOTH.map(|side| declare(symbols, signature, side)));
            signature
                .partizan
                .get_or_init(|| Partizan { players: players(&definition).or(inherited.clone()), by_turns });
            games.extend(definition.game.clone().zip(by_turns));
        }
    }
    for (game, ids) in games {
        for (mover, id) in Side::BOTH.into_iter().zip(ids) {
            let with_turn = |game: &Signature, side: Side| {
                Some(symbols.signature(game.partizan.get()?.by_turns?[side as usize]).clone())
            };
            let own = turns::with_turn(&game, mover, symbols.signature(id).clone(), &with_turn);
            symbols.definition_mut(id).game = Some(Arc::new(own));
        }
    }
}

/// Adds the definition, with no rules yet, of the `game` with this `mover` to move.
fn declare(symbols: &mut SymbolTable, game: &Arc<Signature>, mover: Side) -> DefId {
    let own = Signature::new(symbols.next_id(), &game.name, game.params.clone());
    let signature = Arc::new(Signature { turn_of: Some((mover, game.clone())), ..own });
    let interface = Interface::Callable { kind: Kind::Game, signature, defaults: vec![], result: Some(Type::Position) };
    symbols.add_unnamed(Definition::new(&game.name, interface))
}
