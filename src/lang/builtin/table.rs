//! Every built-in, by group.

use super::{
    Arith, Ask, BoardOp, Builtin, ChoiceOp, Example, Fold, FormOp, GraphOp, Group, ListOp, Lowering, MapOp, NumberOp,
    Op, Overload, PositionOp, TextOp, Unary,
};
use crate::lang::value::Signature;
use crate::theory::partizan::Side;

/// Makes an array of built-ins from rows of the form `[signature => lowering, …] about, example => its output;`.
macro_rules! builtins {
    ($([$($signature:literal => $lowering:expr),+] $about:literal, $input:literal => $output:literal;)+) => {
        [$(Builtin {
            overloads: &[$(Overload { signature: $signature, lowering: $lowering }),+],
            about: $about,
            example: Example { input: $input, output: $output },
        }),+]
    };
}

const fn unary(op: Unary) -> Lowering {
    Lowering::Op(Op::Unary(op))
}

const fn number(op: NumberOp) -> Lowering {
    Lowering::Op(Op::Number(op))
}

const fn reduce(op: Arith, start: i64) -> Lowering {
    Lowering::Fold(Fold::Reduce(op, start))
}

const fn list(op: ListOp) -> Lowering {
    Lowering::Op(Op::Lists(op))
}

const fn map(op: MapOp) -> Lowering {
    Lowering::Op(Op::Map(op))
}

const fn choice(op: ChoiceOp) -> Lowering {
    Lowering::Op(Op::Choice(op))
}

const fn text(op: TextOp) -> Lowering {
    Lowering::Op(Op::Text(op))
}

const fn board(op: BoardOp) -> Lowering {
    Lowering::Op(Op::Board(op))
}

const fn graph(op: GraphOp) -> Lowering {
    Lowering::Op(Op::Graph(op))
}

const fn form(op: FormOp) -> Lowering {
    Lowering::Op(Op::Form(op))
}

const fn ask(op: Ask) -> Lowering {
    Lowering::Op(Op::Ask(op))
}

pub(crate) static GROUPS: [Group; 13] = [
    Group { title: "Integers", builtins: &INTEGERS },
    Group { title: "Totals", builtins: &TOTALS },
    Group { title: "Lists", builtins: &LISTS },
    Group { title: "Maps", builtins: &MAPS },
    Group { title: "Choices", builtins: &CHOICES },
    Group { title: "Strings", builtins: &STRINGS },
    Group { title: "Boards", builtins: &BOARDS },
    Group { title: "Graphs", builtins: &GRAPHS },
    Group { title: "Positions", builtins: &POSITIONS },
    Group { title: "Questions", builtins: &QUESTIONS },
    Group { title: "Misère", builtins: &MISERE },
    Group { title: "Partizan", builtins: &PARTIZAN },
    Group { title: "Values", builtins: &VALUES },
];

static INTEGERS: [Builtin; 13] = builtins! {
    ["abs(n: int) -> int" => unary(Unary::Abs)] "The absolute value.", "abs(-3)" => "3";
    ["sign(n: int) -> int" => unary(Unary::Sign)] "-1, 0 or 1.", "sign(-3)" => "-1";
    ["isqrt(n: int) -> int" => unary(Unary::Isqrt)] "The square root, rounded down.", "isqrt(24)" => "4";
    ["is_square(n: int) -> bool" => unary(Unary::IsSquare)] "Whether it is a perfect square.", "is_square(49)" => "true";
    ["is_prime(n: int) -> bool" => unary(Unary::IsPrime)] "Whether it is prime.", "is_prime(91)" => "false";
    ["popcount(n: int) -> int" => unary(Unary::Popcount)] "The number of ones in binary, ignoring the sign.", "popcount(11)" => "3";
    ["bit_length(n: int) -> int" => unary(Unary::BitLength)] "The number of binary digits, ignoring the sign; 0 for 0.", "bit_length(8)" => "4";
    ["trailing_zeros(n: int) -> int" => unary(Unary::TrailingZeros)] "How often 2 divides it. An error for 0.", "trailing_zeros(40)" => "3";
    ["nim_mul(a: int, b: int) -> int" => Lowering::Op(Op::Arith(Arith::NimMultiply))] "The nim product.", "nim_mul(4, 4)" => "6";
    ["divisors(n: int) -> [int]" => number(NumberOp::Divisors)] "The divisors, ascending; none for 0.", "divisors(12)" => "[1, 2, 3, 4, 6, 12]";
    ["factors(n: int) -> [int]" => number(NumberOp::Factors)] "The prime factors, ascending, with repeats; none for 0 and 1.", "factors(12)" => "[2, 2, 3]";
    ["primes(n: int) -> [int]" => number(NumberOp::Primes)] "The primes up to and with n.", "primes(11)" => "[2, 3, 5, 7, 11]";
    ["digits(n: int) -> [int]" => number(NumberOp::Digits), "digits(n: int, base: int) -> [int]" => number(NumberOp::Digits)]
        "The digits, highest first; [0] for 0.", "digits(6, 2)" => "[1, 1, 0]";
};

static TOTALS: [Builtin; 17] = builtins! {
    ["min(...xs: seq<T>) -> T" => Lowering::Fold(Fold::Min)] "The least item, in the order of `sort`; of values, in the order of games.", "min(3, 1, 2)" => "1";
    ["max(...xs: seq<T>) -> T" => Lowering::Fold(Fold::Max)] "The greatest item, likewise.", "max(1..5)" => "5";
    ["sum(...xs: seq<int>) -> int" => reduce(Arith::Add, 0), "sum(...xs: [position]) -> position" => Lowering::Op(Op::Position(PositionOp::Sum)),
        "sum(...xs: seq<value>) -> value" => form(FormOp::Sum)]
        "The sum of integers, of positions or of values.", "sum(star(n) for n in 1..2)" => "star(1) + star(2)";
    ["product(...xs: seq<int>) -> int" => reduce(Arith::Multiply, 1)] "The product.", "product(1..5)" => "120";
    ["gcd(...xs: seq<int>) -> int" => reduce(Arith::Gcd, 0)] "The greatest common divisor.", "gcd(12, 18)" => "6";
    ["lcm(...xs: seq<int>) -> int" => reduce(Arith::Lcm, 1)] "The least common multiple.", "lcm(4, 6)" => "12";
    ["mex(...xs: seq<int>) -> int" => number(NumberOp::Mex)] "The least natural number that is missing.", "mex(0, 1, 3)" => "2";
    ["nim_sum(...xs: seq<int>) -> int" => reduce(Arith::Xor, 0)] "The xor of all the items.", "nim_sum(3, 4, 5)" => "2";
    ["len(m: {K: V}) -> int" => map(MapOp::Len), "len(xs: seq<T>) -> int" => list(ListOp::Len)]
        "The number of items.", "len(\"abc\")" => "3";
    ["all(xs: seq<bool>) -> bool" => Lowering::Fold(Fold::All)] "Whether every item is true. Stops at the first that is not.", "all(n > 0 for n in 1..9)" => "true";
    ["any(xs: seq<bool>) -> bool" => Lowering::Fold(Fold::Any)] "Whether some item is true. Stops at the first.", "any(n > 9 for n in 1..9)" => "false";
    ["first(xs: seq<T>) -> T" => Lowering::Fold(Fold::First)] "The first item. Later ones are not computed.", "first(n for n in 1..1e18 if n * n > 50)" => "8";
    ["last(xs: seq<T>) -> T" => Lowering::Fold(Fold::Last)] "The last item.", "last([4, 5, 6])" => "6";
    ["count(xs: seq<bool>) -> int" => reduce(Arith::Add, 0), "count(xs: seq<T>, x: T) -> int" => list(ListOp::Count)]
        "How many items are true, or equal x.", "count([1, 1, 2], 1)" => "2";
    ["min_or(xs: seq<T>, default: T) -> T" => Lowering::Fold(Fold::Min)] "The least item, or the default if there is none.", "min_or([], 7)" => "7";
    ["max_or(xs: seq<T>, default: T) -> T" => Lowering::Fold(Fold::Max)] "The greatest item, or the default if there is none.", "max_or([1, 2], 7)" => "2";
    ["first_or(xs: seq<T>, default: T) -> T" => Lowering::Fold(Fold::First)] "The first item, or the default if there is none.", "first_or(\"\", \"?\")" => "\"?\"";
};

static LISTS: [Builtin; 12] = builtins! {
    ["list(xs: seq<T>) -> [T]" => list(ListOp::ToList)] "The items as a list.", "list({2, 1})" => "[1, 2]";
    ["set(xs: seq<T>) -> {T}" => list(ListOp::ToSet)] "The items as a set.", "set([2, 1, 2])" => "{1, 2}";
    ["sort(xs: seq<T>) -> [T]" => list(ListOp::Sort)] "The items, ascending.", "sort([2, 1, 2])" => "[1, 2, 2]";
    ["reverse(xs: str) -> str" => list(ListOp::Reverse), "reverse(xs: seq<T>) -> [T]" => list(ListOp::Reverse)]
        "The items, last first.", "reverse(1..3)" => "[3, 2, 1]";
    ["flatten(xs: seq<seq<T>>) -> [T]" => list(ListOp::Flatten)] "The items of the items.", "flatten([[1], [], [2, 3]])" => "[1, 2, 3]";
    ["indices(xs: seq<T>) -> [int]" => Lowering::Indices] "The range 0..<len(xs).", "indices(\"abc\")" => "[0, 1, 2]";
    ["enumerate(xs: seq<T>) -> [(int, T)]" => list(ListOp::Enumerate)] "Each item with its index.", "enumerate([7, 8])" => "[(0, 7), (1, 8)]";
    ["zip(xs: seq<T>, ys: seq<U>) -> [(T, U)]" => list(ListOp::Zip)] "The items in pairs, as far as the shorter goes.", "zip([1, 2], [5, 6, 7])" => "[(1, 5), (2, 6)]";
    ["put(xs: str, i: int, x: str) -> str" => list(ListOp::Put), "put(m: {K: V}, k: K, v: V) -> {K: V}" => map(MapOp::Put),
        "put(xs: seq<T>, i: int, x: T) -> [T]" => list(ListOp::Put)]
        "A copy with x in place of item i, or with v as the value of k.", "put([1, 2], 0, 9)" => "[9, 2]";
    ["remove_at(xs: str, i: int) -> str" => list(ListOp::RemoveAt), "remove_at(xs: seq<T>, i: int) -> [T]" => list(ListOp::RemoveAt)]
        "A copy without item i.", "remove_at(\"abc\", 0)" => "\"bc\"";
    ["insert(xs: str, i: int, x: str) -> str" => list(ListOp::Insert), "insert(xs: seq<T>, i: int, x: T) -> [T]" => list(ListOp::Insert)]
        "A copy with x before item i, or at the end if i is the length.", "insert([1, 2], 2, 9)" => "[1, 2, 9]";
    ["index_of(xs: seq<T>, x: T) -> int" => list(ListOp::IndexOf)] "The first index of x, or -1.", "index_of([5, 6, 6], 6)" => "1";
};

static MAPS: [Builtin; 4] = builtins! {
    ["get(m: {K: V}, k: K, default: V) -> V" => map(MapOp::Get)] "The value of k, or the default if it has none.", "get({1: 5}, 2, 0)" => "0";
    ["keys(m: {K: V}) -> {K}" => map(MapOp::Keys)] "The keys.", "keys({2: 5, 1: 6})" => "{1, 2}";
    ["values(m: {K: V}) -> [V]" => map(MapOp::Values)] "The values, in the order of their keys.", "values({2: 5, 1: 6})" => "[6, 5]";
    ["group(pairs: seq<(K, V)>) -> {K: [V]}" => map(MapOp::Group)]
        "Each key's values, in order. Of edges, it makes a directed graph.", "group([(1, 3), (2, 3), (1, 2)])" => "{1: [3, 2], 2: [3]}";
};

static CHOICES: [Builtin; 4] = builtins! {
    ["choose(xs: str, k: int) -> [str]" => choice(ChoiceOp::Choose), "choose(xs: [T], k: int) -> [[T]]" => choice(ChoiceOp::Choose),
     "choose(xs: {T}, k: int) -> [{T}]" => choice(ChoiceOp::Choose)]
        "Every choice of k items, lexicographic by index.", "choose([3, 1, 2], 2)" => "[[3, 1], [3, 2], [1, 2]]";
    ["subsets(xs: str) -> [str]" => choice(ChoiceOp::Subsets), "subsets(xs: [T]) -> [[T]]" => choice(ChoiceOp::Subsets),
     "subsets(xs: {T}) -> [{T}]" => choice(ChoiceOp::Subsets)]
        "Every choice of each size, from 0 up.", "subsets({1, 2})" => "[{}, {1}, {2}, {1, 2}]";
    ["cartesian(lists: seq<seq<T>>) -> [[T]]" => choice(ChoiceOp::Cartesian)]
        "Every way to take one item from each list, lexicographic.", "cartesian([[1, 2], [3]])" => "[[1, 3], [2, 3]]";
    ["partitions(n: int) -> [[int]]" => choice(ChoiceOp::Partitions), "partitions(n: int, k: int) -> [[int]]" => choice(ChoiceOp::Partitions)]
        "Every ascending list of positive parts, or of k of them, with the sum n.", "partitions(6, 2)" => "[[1, 5], [2, 4], [3, 3]]";
};

static STRINGS: [Builtin; 5] = builtins! {
    ["str(x: T) -> str" => Lowering::Str] "A string itself; anything else as it prints.", "str((0, 1))" => "\"(0, 1)\"";
    ["int(s: str) -> int" => text(TextOp::Parse)] "The integer that the decimal digits spell.", "int(\"42\")" => "42";
    ["join(xs: seq<str>, separator: str) -> str" => text(TextOp::Join)] "The strings with the separator between them.", "join([\"a\", \"b\"], \"-\")" => "\"a-b\"";
    ["split(s: str, separator: str) -> [str]" => text(TextOp::Split)] "The pieces between the separators, empty ones too.", "split(\"a,,b\", \",\")" => "[\"a\", \"\", \"b\"]";
    ["replace(s: str, old: str, new: str) -> str" => text(TextOp::Replace)] "A copy with every old replaced.", "replace(\"a.b\", \".\", \"--\")" => "\"a--b\"";
};

static BOARDS: [Builtin; 8] = builtins! {
    ["rect(rows: int, cols: int) -> board" => board(BoardOp::Rect)] "A full rectangle of cells from (0, 0).", "rect(1, 2)" => "{(0, 0), (0, 1)}";
    ["cells(picture: str) -> board" => board(BoardOp::Cells)]
        "The cells of a picture: # is a cell, . a gap, and | or a line break ends a row.", "cells(\"#.|.#\")" => "{(0, 0), (1, 1)}";
    ["shift(b: board, by: (int, int)) -> board" => board(BoardOp::Shift)] "The board moved down and right.", "shift({(0, 1)}, (2, 3))" => "{(2, 4)}";
    ["transpose(b: board) -> board" => board(BoardOp::Transpose)] "The board with rows and columns swapped.", "transpose({(0, 1)})" => "{(1, 0)}";
    ["trim(b: board) -> board" => board(BoardOp::Trim)] "The board moved to the origin.", "trim({(4, 5), (5, 5)})" => "{(0, 0), (1, 0)}";
    ["components(b: board) -> [board]" => board(BoardOp::Components), "components(g: graph) -> [graph]" => graph(GraphOp::Components)]
        "The connected pieces, by least cell or vertex. Cells are joined by their edges; vertices keep their numbers.",
        "components(cells(\"#.#\"))" => "[{(0, 0)}, {(0, 2)}]";
    ["canonical(b: board) -> board" => board(BoardOp::Canonical), "canonical(g: graph) -> graph" => graph(GraphOp::Canonical),
        "canonical(g: graph, marks: [{int}]) -> (graph, [{int}])" => graph(GraphOp::CanonicalMarked)]
        "One fixed choice among a board's 8 trimmed rotations and reflections, or among a graph's numberings. Which one is not promised. Marks, such as roots or colours, are renumbered with the graph, and lose what is no vertex of it.",
        "canonical(rect(2, 3)) == canonical(rect(3, 2))" => "true";
    ["canonical_upright(b: board) -> board" => board(BoardOp::CanonicalUpright)]
        "As `canonical`, with no quarter turn or transposition: rows stay rows.",
        "canonical_upright(rect(2, 3)) == canonical_upright(rect(3, 2))" => "false";
};

static GRAPHS: [Builtin; 14] = builtins! {
    ["graph(edges: seq<(int, int)>) -> graph" => graph(GraphOp::New), "graph(vertices: seq<int>, edges: seq<(int, int)>) -> graph" => graph(GraphOp::New)]
        "An undirected graph. Loops and repeated edges are allowed.", "graph([(1, 0)])" => "graph([(0, 1)])";
    ["adjacency_graph(lists: seq<seq<int>>) -> graph" => graph(GraphOp::FromAdjacency)]
        "The graph in which item v lists the neighbours of v. An edge listed from both ends is one.", "adjacency_graph([[1], [0]])" => "graph([(0, 1)])";
    ["graph6(s: str) -> graph" => graph(GraphOp::FromGraph6), "graph6(g: graph) -> str" => graph(GraphOp::ToGraph6)]
        "Reads or writes the format of nauty's `geng`, which numbers the vertices from 0.", "graph6(path_graph(3))" => "\"Bg\"";
    ["vertices(g: graph) -> {int}" => graph(GraphOp::Vertices)] "The vertices.", "vertices(path_graph(3))" => "{0, 1, 2}";
    ["neighbors(g: graph, v: int) -> {int}" => graph(GraphOp::Neighbors)] "The vertices joined to v.", "neighbors(path_graph(3), 1)" => "{0, 2}";
    ["edges(g: graph) -> [(int, int)]" => graph(GraphOp::Edges)] "The edges, sorted, each with its lesser end first.", "edges(path_graph(3))" => "[(0, 1), (1, 2)]";
    ["degree(g: graph, v: int) -> int" => graph(GraphOp::Degree)] "The number of edge ends at v; a loop counts 2.", "degree(graph([(0, 0), (0, 1)]), 0)" => "3";
    ["bridges(g: graph) -> [(int, int)]" => graph(GraphOp::Bridges)] "The edges that lie on no cycle, sorted.", "bridges(graph([(0, 1), (1, 2), (1, 2)]))" => "[(0, 1)]";
    ["cut(g: graph, edge: (int, int)) -> graph" => graph(GraphOp::Cut)] "The graph without one copy of the edge.", "cut(cycle_graph(3), (0, 2))" => "graph([(0, 1), (1, 2)])";
    ["component(g: graph, v: int) -> graph" => graph(GraphOp::Component)] "The connected piece that holds v.", "component(graph([(0, 1), (2, 3)]), 3)" => "graph([(2, 3)])";
    ["path_graph(n: int) -> graph" => graph(GraphOp::Path)] "A path on the vertices 0..<n.", "path_graph(2)" => "graph([(0, 1)])";
    ["cycle_graph(n: int) -> graph" => graph(GraphOp::Cycle)] "A cycle on the vertices 0..<n.", "cycle_graph(3)" => "graph([(0, 1), (0, 2), (1, 2)])";
    ["complete_graph(n: int) -> graph" => graph(GraphOp::Complete)] "Every two of the vertices 0..<n joined.", "len(edges(complete_graph(5)))" => "10";
    ["grid_graph(rows: int, cols: int) -> graph" => graph(GraphOp::Grid)] "A grid, numbered row by row from 0.", "neighbors(grid_graph(2, 3), 0)" => "{1, 3}";
};

static POSITIONS: [Builtin; 7] = builtins! {
    ["zero: position" => Lowering::Zero] "The empty sum, which has no move.", "grundy(zero)" => "0";
    ["star(n: nat) -> position" => Lowering::Game(Signature::STAR)] "A Nim heap, of any size.", "grundy(star(5) + star(3))" => "6";
    ["misere(p: position) -> position" => Lowering::Game(Signature::MISERE)] "The whole of p as one game in which the player who cannot move wins.", "outcome(misere(star(1)))" => "Lose";
    ["options(p: position) -> [position]" => ask(Ask::Options)] "The position after each move.", "options(star(2))" => "[star(1), star(0)]";
    ["moves(p: position) -> [(str, position)]" => ask(Ask::Moves)] "Each move's label and position.", "moves(star(1))" => "[(\"take 1\", star(0))]";
    ["over(p: position) -> bool" => ask(Ask::Over)] "Whether it has no move, or one claim and nothing else.", "over(star(0))" => "true";
    ["parts(p: position) -> [position]" => Lowering::Op(Op::Position(PositionOp::Parts))] "The parts of a sum.", "parts(star(1) + star(2))" => "[star(1), star(2)]";
};

static QUESTIONS: [Builtin; 9] = builtins! {
    ["grundy(p: position) -> int" => ask(Ask::Grundy)] "The Grundy value. An error if it is infinite.", "grundy(dim(16))" => "5";
    ["finite(p: position) -> bool" => ask(Ask::Finite)] "Whether the Grundy value is finite.", "finite(traffic(C))" => "false";
    ["outcome(p: position) -> Outcome" => ask(Ask::Outcome)] "Win, Lose or Draw, for the player to move.", "outcome(traffic(D))" => "Draw";
    ["wins(p: position) -> bool" => ask(Ask::Wins)] "Whether the player to move wins.", "wins(nim(1, 2, 3))" => "false";
    ["loses(p: position) -> bool" => ask(Ask::Loses)] "Whether the player to move loses.", "loses(nim(1, 2, 3))" => "true";
    ["winning_moves(p: position) -> [(str, position)]" => ask(Ask::WinningMoves)]
        "The moves that reach a lost position, with or without progress.", "winning_moves(heap(3))" => "[(\"take 3\", heap(0))]";
    ["remoteness(p: position) -> int" => ask(Ask::Remoteness)] "The moves left when the winner hurries and the loser delays. An error for a draw.", "remoteness(nim(2, 2))" => "4";
    ["solvable(p: position) -> bool" => ask(Ask::Solvable)] "Whether one player alone can reach a goal.", "solvable(traffic(I))" => "true";
    ["distance(p: position) -> int" => ask(Ask::Distance)] "The fewest moves to a goal. An error if there is no way.", "distance(traffic(A))" => "4";
};

static MISERE: [Builtin; 3] = builtins! {
    ["genus(p: position) -> str" => ask(Ask::Genus)]
        "The Grundy value, and the misère values beside 0, 1, 2, … heaps of two, up to the two that then alternate.", "genus(kayles(5))" => "\"4^146\"";
    ["misere_form(p: position) -> str" => ask(Ask::MisereForm)]
        "The misère canonical form. Two are equal just when no sum tells the games apart.", "misere_form(kayles(6))" => "\"*3\"";
    ["tame(p: position) -> bool" => ask(Ask::Tame)]
        "Whether that form and all its followers have the genus of some Nim position.", "tame(kayles(5))" => "false";
};

static PARTIZAN: [Builtin; 5] = builtins! {
    ["left_first(p: position) -> position" => Lowering::Game(Signature::first(Side::Left))]
        "The whole of p as an ordinary position, in which Left moves first and turns alternate.", "outcome(left_first(domineering(2, 2)))" => "Win";
    ["right_first(p: position) -> position" => Lowering::Game(Signature::first(Side::Right))]
        "The same with Right first.", "outcome(right_first(domineering(2, 1)))" => "Lose";
    ["winner(p: position) -> Winner" => ask(Ask::Winner)]
        "Left or Right if that player wins whoever begins, and otherwise First or Second. An error for a draw.", "winner(domineering(5, 5))" => "Second";
    ["value(p: position) -> value" => ask(Ask::Value), "value(n: int) -> value" => form(FormOp::FromInt), "value(text: str) -> value" => form(FormOp::Parse)]
        "The canonical form of a position with no cycle, of an integer, or of what a text spells.", "value(domineering(2, 3))" => "value\"{2|-1/2}\"";
    ["position(v: value) -> position" => Lowering::Game(Signature::OF_VALUE)]
        "A value as a position to play, to add, or to name in a `worth`.", "winner(position(value\"^\") + star(1))" => "First";
};

static VALUES: [Builtin; 14] = builtins! {
    ["form(lefts: seq<value>, rights: seq<value>) -> value" => form(FormOp::New)] "The value of the game with these options.", "form([0], [1])" => "value\"1/2\"";
    ["left_options(v: value) -> [value]" => form(FormOp::Options(Side::Left))] "Left's options in the canonical form.", "left_options(value\"^*\")" => "[value\"0\", value\"*\"]";
    ["right_options(v: value) -> [value]" => form(FormOp::Options(Side::Right))] "Right's options in the canonical form.", "right_options(value\"1/2\")" => "[value\"1\"]";
    ["confused(a: value, b: value) -> bool" => form(FormOp::Confused)] "Whether neither is at most the other.", "confused(value\"*\", 0)" => "true";
    ["is_number(v: value) -> bool" => form(FormOp::IsNumber)] "Whether it is a number.", "is_number(value\"{0|1}\")" => "true";
    ["birthday(v: value) -> int" => form(FormOp::Birthday)] "The length of the longest play in the canonical form.", "birthday(value\"3/4\")" => "3";
    ["left_stop(v: value) -> value" => form(FormOp::Stop(Side::Left))] "The number that play comes to if Left begins.", "left_stop(value\"{3||2|1}\")" => "value\"3\"";
    ["right_stop(v: value) -> value" => form(FormOp::Stop(Side::Right))] "The number that play comes to if Right begins.", "right_stop(value\"{3||2|1}\")" => "value\"2\"";
    ["mean(v: value) -> value" => form(FormOp::Mean)] "What one copy is worth among very many.", "mean(value\"{3|0}\")" => "value\"3/2\"";
    ["temperature(v: value) -> value" => form(FormOp::Temperature)]
        "How much it is worth to move first. A number with the denominator 2**k has -1/2**k.", "temperature(value\"{3|0}\")" => "value\"3/2\"";
    ["cool(v: value, t: value) -> value" => form(FormOp::Cool)] "The value with a tax of t on each move, for a number t from 0 up.", "cool(value\"{3|0}\", 1)" => "value\"{2|1}\"";
    ["heat(v: value, t: value) -> value" => form(FormOp::Heat)] "The value with a reward of t for each move that is not in a number.", "heat(value\"*\", 1)" => "value\"+-1\"";
    ["reduced(v: value) -> value" => form(FormOp::Reduced)] "The simplest value that differs from it by an infinitesimal.", "reduced(value\"{2*|1^}\")" => "value\"{2|1}\"";
    ["atomic_weight(v: value) -> value" => form(FormOp::AtomicWeight)] "About how many ups it is. An error unless it is all small.", "atomic_weight(value\"^^*\")" => "value\"2\"";
};
