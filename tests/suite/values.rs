//! Boards and graphs in their fast forms, against definitions written on plain lists.

use proptest::prelude::*;

use crate::support::{holds, seeded, session};

const PLAIN: &str = "
    fn ordered(cs: [(int, int)]) = sort([cs[i] for i in indices(cs) if index_of(cs, cs[i]) == i])
    fn home(cs: [(int, int)]) = [c - (min(r for (r, _) in cs), min(k for (_, k) in cs)) for c in cs]
    fn images(cs: [(int, int)]) = [home([if t then (c * y, r * x) else (r * x, c * y) for (r, c) in cs]) for t in [true, false], x in [1, -1], y in [1, -1]]
    fn grown(cs: [(int, int)], part: [(int, int)]) -> [(int, int)] =
      let more = [c for c in cs if any(abs(c[0] - p[0]) + abs(c[1] - p[1]) <= 1 for p in part)];
      if more == part then part else grown(cs, more)
    game shed(b: board) { move if len(b) > 0 -> shed(b - {first(b)}) }
    fn renamed(g: graph, to: [int]) = graph([to[v] for v in vertices(g)], [(to[u], to[v]) for (u, v) in edges(g)])
    fn orders(xs: [int]) -> [[int]] = if xs == [] then [xs] else [[xs[i]] + rest for i in indices(xs), rest in orders(remove_at(xs, i))]";

fn cells() -> impl Strategy<Value = Vec<(i32, i32)>> {
    let frames = prop::sample::select(vec![
        (0, 4, 4),
        (0, 16, 8),
        (0, 3, 16),
        (-3, 6, 6),
        (5, 11, 11),
        (0, 1, 130),
        (40_000, 3, 3),
        (0, 20, 20),
    ]);
    frames
        .prop_flat_map(|(from, rows, columns)| prop::collection::vec((from..from + rows, from..from + columns), 0..24))
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn boards_behave_alike_in_every_form(a in cells(), b in cells()) {
        let mut session = session(&format!("{PLAIN} const XS: [(int, int)] = {a:?} const YS: [(int, int)] = {b:?} const X = set(XS) const Y = set(YS)"), &[]);
        holds(&mut session, "check list(X | Y) == ordered(XS + YS) and list(X & Y) == ordered([c for c in XS if c in YS]) and (X xor Y) == (X - Y | Y - X)");
        holds(&mut session, "check {c for c in XS} == X and len({{c for c in reverse(XS)}, X}) == 1 and grundy(shed({c for c in XS})) == len(X) % 2");
        holds(&mut session, "check list(X - Y) == ordered([c for c in XS if c not in YS]) and list(trim(X)) == ordered(home(XS))");
        holds(&mut session, "check list(shift(X, d)) == ordered([c + d for c in XS]) for d in [(0, 1), (-2, -1), (9, 0), (1e6, 3)]");
        holds(&mut session, "check canonical(X) in [set(cs) for cs in images(XS)] and all(canonical(cs) == canonical(X) for cs in images(XS))");
        holds(&mut session, "check [list(part) for part in components(X)] == sort({grown(ordered(XS), [c]) for c in XS})");
    }

    #[test]
    fn a_canonical_graph_is_one_numbering_for_all(edges in prop::collection::vec((0..6, 0..6), 0..10), swap in Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle()) {
        let mut session = session(&format!("{PLAIN} const NET = graph(0..5, {edges:?})"), &[]);
        holds(&mut session, &format!("check canonical(renamed(NET, {swap:?})) == canonical(NET)"));
        holds(&mut session, "check any(renamed(NET, to) == canonical(NET) for to in orders(0..5))");
        holds(&mut session, "check bridges(NET) == [e for e in edges(NET) if len(components(cut(NET, e))) > len(components(NET))]");
    }

    #[test]
    fn graphs_behave_alike_as_bits_and_as_lists(edges in prop::collection::btree_set((0..14, 0..14), 0..22), swap in Just((0..14).map(|v| 10 + 9 * v).collect::<Vec<_>>()).prop_shuffle()) {
        let edges: Vec<_> = edges.into_iter().filter(|(u, v)| u <= v).collect();
        let far = "fn far(g: graph) = graph([v + 500 for v in vertices(g)], [e + (500, 500) for e in edges(g)])";
        let mut session = session(&format!("{PLAIN} {far} const NET = renamed(graph(0..13, {edges:?}), {swap:?}) const FAR = far(NET)"), &[]);
        holds(&mut session, "check [far(part) for part in components(NET)] == components(FAR) and far(NET - {10, 127, 900}) == FAR - {510, 627}");
        holds(&mut session, "check far(component(NET, v)) == component(FAR, v + 500) and {u + 500 for u in neighbors(NET, v)} == neighbors(FAR, v + 500) for v in vertices(NET)");
        holds(&mut session, "check far(cut(NET, e)) == cut(FAR, e + (500, 500)) for e in edges(NET)");
        holds(&mut session, &format!("check canonical(NET) == canonical(FAR) == canonical(graph(0..13, {edges:?}))"));
        holds(&mut session, "check sort([degree(g, v) for v in vertices(g)]) == sort([degree(NET, v) for v in vertices(NET)]) for g in [canonical(NET)]");
    }

    #[test]
    fn regular_graphs_are_labelled_alike(steps in prop::collection::vec(1..7, 1..3), swap in Just((0..12).collect::<Vec<_>>()).prop_shuffle()) {
        let mut session = session(&format!("{PLAIN} const NET = graph([(v, (v + s) % 12) for v in 0..11, s in {steps:?}])"), &[]);
        holds(&mut session, &format!("check canonical(renamed(NET, {swap:?})) == canonical(NET)"));
    }
}

#[test]
fn an_empty_list_takes_any_type_that_it_is_given() {
    let mut session = session(
        "fn count_all(boards: [board], pair: (board, {str})) = sum(len(b) for b in boards) + len(pair[0])",
        &[],
    );
    holds(
        &mut session,
        "check count_all([[], []], ([], [])) == 0 and trim([]) == {} and first_or([], (1, \"a\")) == (1, \"a\")",
    );
    holds(
        &mut session,
        "check (0, 1) not in [] and ({(0, 1)} - []) == {(0, 1)} and len(components([])) == 0 and zip([], [1]) == []",
    );
}

#[test]
fn components_are_walked_to_the_edge_of_what_bits_can_hold() {
    let mut session = session("fn three(t) = {(t, t), (t + 2, t), (t + 2, t + 1), (t + 4, t + 3)}", &[]);
    holds(&mut session, "check [len(part) for part in components(three(t))] == [1, 2, 1] for t in 32760..32770");
}
