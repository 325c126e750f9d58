//! What keeps a game that is searched from a faster way, beyond the shape of its moves, and how to write it instead.
//! Only `explain` asks.

use super::plan::Refusal;
use crate::base::{Result, Tuning};
use crate::graph::{Component, FEW_DIMENSIONS, Key};
use crate::lang::builtin::{GraphOp, Op};
use crate::lang::ir::generator::Endings;
use crate::lang::ir::{Emit, Expr, Game, Head, Labels, Routine, Stage, shape};
use crate::lang::value::{Board, Part, Short, Type, Value};
use crate::rules::{Evaluator, Instance, Rules, moves, specialise};
use crate::syntax::ast::HintKind;

const SWEEPS: &str = "the sweeps";
const COMPACT_KEYS: &str = "compact keys";
const COMPILED_MOVES: &str = "compiled moves";
const PRUNED_SEARCH: &str = "pruned search";

/// How many options of the position are looked at, and what that may cost.
const SAMPLED_OPTIONS: usize = 100;
const SAMPLE_TICKS: u64 = 100_000;

/// What slows the search from `root` down.
pub(super) fn slowdowns(rules: &mut Rules, root: Component) -> Result<Vec<Refusal>> {
    let part = rules.part(root)?;
    let (Some(instance), Some(game)) = (rules.instances.get(root.instance), rules.evaluator.program.game(part.game.id))
    else {
        return Ok(vec![]);
    };
    let (instance, game) = (instance.clone(), game.clone());
    let evaluator = &mut rules.evaluator;
    let generator = specialise(evaluator, &instance.joint, &instance.fixed, instance.stage, Endings::AtTheSource)?;
    let by_state = match unchanged_in_fact(&game, &part, evaluator)? {
        None if root.key.as_bits().is_none() => too_large_for_a_key(&game, &part, &generator, evaluator.tuning),
        None => not_nats(&game, &instance),
        found => found,
    };
    let by_pruning = not_pruned(&game, &instance, evaluator)?;
    Ok([by_state, interpreted_move(&generator, evaluator), by_pruning].into_iter().flatten().collect())
}

/// A collection that is part of the state though the moves of this position all leave it as it is.
fn unchanged_in_fact(game: &Game, part: &Part, evaluator: &mut Evaluator) -> Result<Option<Refusal>> {
    let list =
        |evaluator: &mut Evaluator| moves::first(evaluator, &part.clone().into(), Labels::Without, SAMPLED_OPTIONS);
    let options = evaluator.aside(SAMPLE_TICKS, list)?.unwrap_or_default();
    let targets: Vec<&Part> =
        options.iter().flat_map(|option| option.left.parts()).filter(|target| target.game.id == part.game.id).collect();
    let is_unchanged = |&index: &usize| {
        let ty = &game.params[index].ty;
        let is_collection = !game.fixed[index] && !ty.is_of_scalars() && !ty.holds(&Type::Position);
        is_collection && targets.len() > 1 && targets.iter().all(|target| target.args[index] == part.args[index])
    };
    Ok((0..part.args.len()).find(is_unchanged).map(|index| {
        let name = &game.params[index].name;
        let reason = format!("`{name}` is part of the state, though no move of this position changes it");
        Refusal::hindered(
            "a table for each constant",
            reason,
            format!("pass `{name}` on by its bare name in every move, if none ever does"),
        )
    }))
}

/// A parameter of a few numbers that is no `nat`.
fn not_nats(game: &Game, instance: &Instance) -> Option<Refusal> {
    if !instance.codec.values.is_empty()
        || instance.codec.naturals.len() > FEW_DIMENSIONS
        || instance.joint.members.len() > 1
    {
        return None;
    }
    let param = game.state_of(&game.signature.params).find(|param| param.ty != Type::Nat)?;
    let name = &param.name;
    let rewrite = if param.ty == Type::Int {
        format!("drop the type of `{name}`, if it is never negative")
    } else if let Type::Tuple(_) = param.ty {
        format!("give each number of `{name}` a parameter with no type")
    } else {
        format!("leave `{name}` out, if the moves do not depend on it")
    };
    Some(Refusal::hindered(SWEEPS, format!("they read only `nat`s, and `{name}` has the type `{}`", param.ty), rewrite))
}

/// Why the state of `part` is not its own key.
fn too_large_for_a_key(game: &Game, part: &Part, generator: &Routine, tuning: Tuning) -> Option<Refusal> {
    let is_renumbered = generator.body.any(&|node| matches!(node.head, Head::Op(Op::Graph(GraphOp::Canonical))));
    let mut state = game.state_of(&game.params).zip(game.state_of(&part.args));
    if state.clone().any(
        |(_, value)| matches!(value, Value::Graph(graph) if is_renumbered || !Instance::is_worth_a_mask(graph, tuning)),
    ) {
        return None;
    }
    let by_one_param = state.find_map(|(param, value)| {
        let (problem, rewrite) = misfit(value, &param.ty)?;
        Some(Refusal::hindered(COMPACT_KEYS, format!("`{}` {problem}", param.name), rewrite))
    });
    by_one_param.or_else(|| {
        let reason = format!("its state needs more than {} bits", Key::DIRECT_BITS);
        Some(Refusal::hindered(
            COMPACT_KEYS,
            reason,
            "leave out what can be computed from the rest, and number items from 0",
        ))
    })
}

/// What keeps a `value` of type `ty` out of every key, and the way around that.
fn misfit(value: &Value, ty: &Type) -> Option<(&'static str, &'static str)> {
    match ty {
        Type::List(item) if item.is_scalar() => value.as_short().is_none().then_some((
            "is not a list of up to 23 numbers from 0 to 255",
            "give each item a parameter of its own, or keep a set if no item repeats",
        )),
        Type::Set(item) if item.is_scalar() => {
            (!matches!(value, Value::Bits(_))).then_some(("holds a number outside 0..127", "number the items from 0"))
        }
        Type::Set(_) if ty.is_mask() => Board::of(value)
            .is_none()
            .then_some(("spans more than 128 cells", "number the cells that matter from 0, and keep a set of those")),
        Type::Map(_) => Some(("is a map", "number the keys from 0, and keep a list of the values")),
        Type::List(_) | Type::Set(_) => Some((
            "is a collection of more than numbers",
            "keep one flat list of numbers, or a set or a board for each kind of piece",
        )),
        Type::Str => Short::of_text(value.text())
            .is_none()
            .then_some(("is not a string of up to 23 ASCII characters", "keep a set of places for each letter")),
        Type::Graph => Some((
            "is not a small simple graph that only loses vertices and edges",
            "pass the graph on unchanged, and keep a set of the vertices that are left",
        )),
        Type::Position => Some(("is a position", "keep the arguments of that position instead")),
        Type::Form => Some(("is a partizan value", "add `position(v)` beside the game instead")),
        Type::Tuple(fields) => value.items().zip(fields.iter()).find_map(|(field, ty)| misfit(&field, ty)),
        Type::Int | Type::Nat | Type::Bool | Type::State(_) | Type::Hole => None,
    }
}

/// The first thing in an option `generator` for which machine code has to stop.
fn interpreted_move(generator: &Routine, evaluator: &Evaluator) -> Option<Refusal> {
    fn first<'a>(code: &'a Expr, test: &impl Fn(&Expr) -> bool) -> Option<&'a Expr> {
        // What follows the last round of a loop hardly ever runs.
        let args = if let Head::Again { .. } = code.head { &code.args[..1] } else { &code.args[..] };
        if test(code) { Some(code) } else { args.iter().find_map(|arg| first(arg, test)) }
    }
    if let Some(target) = first(&generator.body, &|node| matches!(node.head, Head::Emit(Emit::Target))) {
        let reason = format!("`{}` has to be built as a position and looked up", target.span.brief());
        let rewrite = "name the game in the move itself, and make games that lead to one another one game with a parameter for the phase";
        return Some(Refusal::hindered(COMPILED_MOVES, reason, rewrite));
    }
    let is_recursive = |node: &Expr| matches!(node.head, Head::Call(id) if !node.args.is_empty() && evaluator.program.function(id).memoized);
    let reason = format!(
        "`{}` is a recursive call, which is looked up in a memo",
        first(&generator.body, &is_recursive)?.span.brief()
    );
    Some(Refusal::hindered(
        COMPILED_MOVES,
        reason,
        "let the function recurse only in its last step, as in `[x] + f(…)`, or write a comprehension",
    ))
}

/// Why a game of sets, boards or graphs is not known to end, as pruning for a value needs.
fn not_pruned(game: &Game, instance: &Instance, evaluator: &mut Evaluator) -> Result<Option<Refusal>> {
    let Some(param) = game.state_of(&game.params).find(|param| matches!(param.ty, Type::Set(_) | Type::Graph)) else {
        return Ok(None);
    };
    let name = &param.name;
    if instance.joint.has_hint(HintKind::Worth) {
        return Ok(Some(Refusal::hindered(
            PRUNED_SEARCH,
            "it has a `worth`".to_owned(),
            "try `--no-hints`, or leave the `worth` out",
        )));
    }
    let generator = specialise(evaluator, &instance.joint, &instance.fixed, Stage::Moves, Endings::AtTheSource)?;
    if instance.joint.members.len() > 1 || game.can_draw() || shape::shrinking_parameter(&generator).is_some() {
        return Ok(None);
    }
    let reason = format!("not every move is seen to take something out of `{name}`");
    let rewrite = "keep what is still free, and write each target as `free - {x, …}` for an `x` that a loop or a test has found there";
    Ok(Some(Refusal::hindered(PRUNED_SEARCH, reason, rewrite)))
}
