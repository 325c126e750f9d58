//! Games on explicit graphs, solved by the textbook definitions. Nothing here shares code with the product.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use proptest::prelude::*;

/// For each vertex its options, each a sum of vertices.
pub type Map = Vec<Vec<Vec<usize>>>;

/// Maps with cycles, whose options are single vertices.
pub fn cyclic_maps(most: usize) -> impl Strategy<Value = Map> {
    (1..=most).prop_flat_map(|n| prop::collection::vec(prop::collection::vec((0..n).prop_map(|to| vec![to]), 0..4), n))
}

/// Maps whose options may split into smaller vertices, and on which cycles use only single ones.
pub fn splitting_maps(most: usize) -> impl Strategy<Value = Map> {
    let option = (prop::collection::vec(0..100usize, 0..3), any::<bool>());
    prop::collection::vec(prop::collection::vec(option, 0..4), 1..=most).prop_map(|raw| {
        let n = raw.len();
        let option = |v: usize, (parts, stays): &(Vec<usize>, bool)| match v / 2 * 2 {
            _ if *stays && !parts.is_empty() => vec![(v / 2 * 2 + parts[0] % 2).min(n - 1)],
            0 => vec![],
            below => parts.iter().map(|part| part % below).collect(),
        };
        raw.iter().enumerate().map(|(v, options)| options.iter().map(|raw| option(v, raw)).collect()).collect()
    })
}

/// The game `g(v)` on `map`. A move is labelled with its place among its vertex's options.
pub fn source(map: &Map) -> String {
    format!(
        "const MAP: [[[int]]] = {map:?}\ngame g(v) {{ move \"{{i}}\" for (i, to) in enumerate(MAP[v]) -> sum(g(u) for u in to) }}"
    )
}

/// The same for a map with single options, written so that no position is built for a move.
pub fn direct_source(map: &Map) -> String {
    let lists: Vec<Vec<usize>> = map.iter().map(|options| options.concat()).collect();
    format!("const MAP: [[int]] = {lists:?}\ngame g(v) {{ move \"{{i}}\" for (i, to) in enumerate(MAP[v]) -> g(to) }}")
}

pub fn sum_options(map: &Map, tokens: &[usize]) -> Vec<Vec<usize>> {
    let after = |index: usize, option: &Vec<usize>| {
        let mut left = [&tokens[..index], option, &tokens[index + 1..]].concat();
        left.sort();
        left
    };
    tokens.iter().enumerate().flat_map(|(index, &v)| map[v].iter().map(move |option| after(index, option))).collect()
}

/// Every position that `root` reaches, with `root` first, as lists of indices.
pub fn explore<P: Clone + Eq + Hash>(root: P, options: impl Fn(&P) -> Vec<P>) -> Vec<Vec<usize>> {
    let (mut all, mut graph) = (vec![root.clone()], Vec::new());
    let mut index = HashMap::from([(root, 0)]);
    while let Some(position) = all.get(graph.len()).cloned() {
        let mut number = |option: P| {
            *index.entry(option.clone()).or_insert_with(|| {
                all.push(option);
                all.len() - 1
            })
        };
        graph.push(options(&position).into_iter().map(&mut number).collect());
    }
    graph
}

/// For each position, `None` for a draw, and otherwise whether it is won, and in how many moves.
pub fn retrograde(graph: &[Vec<usize>], stuck_wins: bool) -> Vec<Option<(bool, usize)>> {
    let mut known: Vec<Option<(bool, usize)>> =
        graph.iter().map(|options| options.is_empty().then_some((stuck_wins, 0))).collect();
    for moves in 1.. {
        let before = known.clone();
        for (v, options) in graph.iter().enumerate().filter(|(v, _)| before[*v].is_none()) {
            if options.iter().any(|&u| matches!(before[u], Some((false, _)))) {
                known[v] = Some((true, moves));
            } else if options.iter().all(|&u| before[u].is_some()) {
                known[v] = Some((false, moves));
            }
        }
        if known == before {
            break;
        }
    }
    known
}

/// The result of `tokens` played beside a Nim heap.
pub fn with_heap(map: &Map, tokens: &[usize], heap: usize) -> Option<(bool, usize)> {
    let graph = explore((tokens.to_vec(), heap), |(tokens, heap)| {
        let inside = sum_options(map, tokens).into_iter().map(|left| (left, *heap));
        inside.chain((0..*heap).map(|less| (tokens.clone(), less))).collect()
    });
    retrograde(&graph, false)[0]
}

/// The value by its meaning: the heap beside which the position is lost, or else those beside which it is won.
pub fn value(map: &Map, tokens: &[usize]) -> Result<usize, BTreeSet<usize>> {
    let results: Vec<_> = (0..8).map(|heap| with_heap(map, tokens, heap).map(|result| result.0)).collect();
    results
        .iter()
        .position(|&won| won == Some(false))
        .ok_or_else(|| (0..8).filter(|&heap| results[heap].is_some()).collect())
}

pub fn outcome_word(result: Option<(bool, usize)>) -> &'static str {
    result.map_or("draw", |(won, _)| if won { "win" } else { "lose" })
}
