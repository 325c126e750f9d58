//! Random well-typed expressions and games, from a seed.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Bool,
    List,
    Set,
    Board,
    Cell,
}

const KINDS: [Kind; 6] = [Kind::Int, Kind::Bool, Kind::List, Kind::Set, Kind::Board, Kind::Cell];

/// Each capital letter in braces stands for an expression: Int, Bool, List, Set, boarD, Cell, a small Number, or an
/// Elementary integer.
#[rustfmt::skip]
fn forms(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Int => &[
            "({I} + {I})", "({I} - {I})", "({I} * {I})", "({I} / {I})", "({I} % {I})", "({I} / 3)", "({I} % 7)", "({I} xor {I})", "({I} & {I})",
            "({I} | {I})", "({I} << {N})", "({I} >> {I})", "({I} ** {N})", "(-{I})", "abs({I})", "popcount({I})", "isqrt(abs({I}))", "gcd({I}, {I})",
            "min({I}, {I})", "max({I}, {I})", "len({L})", "len({S})", "len({D})", "({L} + [1, 2])[{N}]", "{C}[0]", "{C}[1]", "max_or({L}, {I})",
            "first_or({S}, {I})", "mex({S})", "helper({I}, {I})", "steps({N})", "(if {B} then {I} else {I})", "sum({L})", "last([0] + {L})",
            "(let {I=i}; {I})", "sum([{L>i} {I}])", "nim_sum([{D>c} {I}])", "count([{S>i} {B}])", "min_or([{L>i} {I}], 0)",
        ],
        Kind::Bool => &[
            "({I} < {I})", "({I} == {I})", "({I} != {I})", "({I} <= {I} < {I})", "({B} and {B})", "({B} or {B})", "(not {B})", "({I} in {S})",
            "({I} in {L})", "({C} in {D})", "({S} <= {S})", "({D} == {D})", "({L} < {L})", "({C} < {C})", "any([{L>i} {B}])", "all([{D>c} {B}])",
        ],
        Kind::List => &[
            "[{I}, {I}]", "({N}..{N} + 3)", "({N} + 4..<{N} by -1)", "({L} + {L})", "sort({L})", "reverse({L})", "list({S})", "put({L} + [0], 0, {I})",
            "{L}[{N}..]", "([{I}] * 22)", "[{L<i} {I}]", "[{L<i} if {E} < {E} then {E} - {E} else min({E}, {E} + {E})]", "[{L<i} max({E}, {E}) xor {E}]", "[{L>i} {I}]", "[{S>i} {I}]", "[{D>c} {I}]", "(if {B} then {L} else {L})",
        ],
        Kind::Set => &["{{I}, {I}}", "set({L})", "({S} | {S})", "({S} & {S})", "({S} - {S})", "({S} xor {S})", "set([{L>i} {I}])", "(if {B} then {S} else {S})"],
        Kind::Board => &[
            "{{C}, {C}}", "rect({N}, {N})", "({D} | {D})", "({D} & {D})", "({D} - {D})", "({D} xor {D})", "shift({D}, {C})", "canonical({D})",
            "transpose({D})", "set([{D>c} {C}])", "first_or([canonical(p) for p in components({D}) if len(p) > 1], {D})",
        ],
        Kind::Cell => &["({I}, {I})", "({C} + {C})", "({C} - {C})", "first_or({D}, {C})", "(if {B} then {C} else {C})"],
    }
}

pub struct Generator {
    state: u64,
    names: Vec<(String, Kind)>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed, names: vec![] }
    }

    /// SplitMix64.
    pub fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (x ^ x >> 31) as usize % count
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn leaf(&mut self, kind: Kind) -> String {
        let known: Vec<String> = self.names.iter().filter(|name| name.1 == kind).map(|name| name.0.clone()).collect();
        if !known.is_empty() && self.below(4) > 0 {
            return known[self.below(known.len())].clone();
        }
        let edges = [
            "(-1)",
            "(-5)",
            "63",
            "64",
            "127",
            "128",
            "255",
            "256",
            "4611686018427387904",
            "9223372036854775807",
            "(-9223372036854775807 - 1)",
        ];
        match kind {
            Kind::Int if self.below(8) == 0 => self.pick(&edges).to_owned(),
            Kind::Int => (1 + self.below(8)).to_string(),
            Kind::Bool => self.pick(&["true", "false"]).to_owned(),
            Kind::List => self.pick(&["[3, 1, 2]", "(1..0)", "[0, 300]", "(0..5)"]).to_owned(),
            Kind::Set => self.pick(&["{0, 2, 64}", "set(1..0)", "{1, 127}", "{-1, 5, 200}"]).to_owned(),
            Kind::Board => self
                .pick(&["rect(2, 3)", "rect(0, 0)", "{(7, 7), (8, 0), (15, 7)}", "rect(1, 10)", "{(0, 0), (30, -9)}"])
                .to_owned(),
            Kind::Cell => self.pick(&["(0, 1)", "(1, 0)", "(8, 7)", "(-1, 2)"]).to_owned(),
        }
    }

    pub fn expr(&mut self, kind: Kind, depth: usize) -> String {
        if depth == 0 || self.below(6) == 0 {
            return self.leaf(kind);
        }
        let form = self.pick(forms(kind));
        self.fill(form, depth - 1)
    }

    /// Fills the holes of `form`. `{I=i}` is a binding, and `[{L>i} {I}]` a comprehension with its loop written first;
    /// `<` for `>` leaves out its `if`.
    pub fn fill(&mut self, form: &str, depth: usize) -> String {
        let kind_of =
            |letter: u8| "IBLSDC".bytes().position(|own| own == letter.to_ascii_uppercase()).map(|index| KINDS[index]);
        let (outer, mut text, mut rest, mut pending) =
            (self.names.len(), String::new(), form.as_bytes(), String::new());
        loop {
            rest = match rest {
                [b'{', b'N', b'}', rest @ ..] => {
                    text += &format!("({} % 4)", self.expr(Kind::Int, 0));
                    rest
                }
                [b'{', b'E', b'}', rest @ ..] => {
                    text += &self.leaf(Kind::Int);
                    rest
                }
                [b']', rest @ ..] if !pending.is_empty() => {
                    text += &(std::mem::take(&mut pending) + "]");
                    rest
                }
                [b'{', letter @ b'A'..=b'Z', b'}', rest @ ..] => {
                    text += &(self.expr(kind_of(*letter).unwrap(), depth) + &std::mem::take(&mut pending));
                    rest
                }
                [b'{', letter, how @ (b'=' | b'>' | b'<'), bound, b'}', rest @ ..] => {
                    let (value, name) = (self.expr(kind_of(*letter).unwrap(), depth), format!("v{}", self.names.len()));
                    self.names.push((name.clone(), kind_of(*bound).unwrap()));
                    match how {
                        b'=' => text += &format!("{name} = {value}"),
                        b'<' => pending = format!(" for {name} in {value}"),
                        _ => pending = format!(" for {name} in {value} if {}", self.expr(Kind::Bool, depth.min(1))),
                    }
                    rest
                }
                [byte, rest @ ..] => {
                    text.push(char::from(*byte));
                    rest
                }
                [] => break,
            };
        }
        self.names.truncate(outer);
        text
    }

    fn with(&mut self, names: &[(&str, Kind)], form: &str) -> String {
        self.names = names.iter().map(|&(name, kind)| (name.to_owned(), kind)).collect();
        self.fill(form, 2)
    }

    /// A file with a function and a game of finitely many positions, and a question about each.
    pub fn program(&mut self) -> (String, [String; 2]) {
        let (n, m) = (("n", Kind::Int), ("m", Kind::Int));
        let (state, names, moves, start): (_, &[_], &[_], _) = match self.below(5) {
            0 => (
                "n",
                &[n],
                &[
                    "for k in 1..n if {B} -> g(n - k)",
                    "-> g({I} % 40)",
                    "for a in 0..<n if {B} -> g(a) + g((n - a) / 3)",
                    "-> g(n - 1 - {N})",
                ],
                "g(i * 4)",
            ),
            1 => (
                "n, m",
                &[n, m],
                &[
                    "-> g({I} % 9, m - 1)",
                    "for k in 1..m -> g(n, m - k)",
                    "if {B} -> g(m % 9, n % 7)",
                    "-> star({N}) + g(n / 2, m / 2) * 0",
                ],
                "g(i, 5)",
            ),
            2 => (
                "xs: [nat]",
                &[("xs", Kind::List)],
                &[
                    "for k in indices(xs) -> g(put(xs, k, xs[k] - 1))",
                    "if {B} -> g([x / 2 for x in xs])",
                    "for k in 0..2 -> g([if i < k then x else min(x, {E}) - k % 2 for (i, x) in enumerate(xs)])",
                    "-> g(sort(xs))",
                ],
                "g([i * 3, 2, 1])",
            ),
            3 => (
                "s: {nat}",
                &[("s", Kind::Set)],
                &[
                    "for k in s if {B} -> g(s - {k})",
                    "-> g(s & {S})",
                    "for k in s if k < 4 -> g(s xor {k, (k + 1) % 4})",
                ],
                "g({0, 1, 3, i * 21})",
            ),
            _ => (
                "b: board",
                &[("b", Kind::Board)],
                &[
                    "for c in b if c + {C} in b -> g(b - {c})",
                    "for c in b, d in [(0, 1), (1, 0)] if c + d in b -> g(b - {c, c + d})",
                    "-> g(b & {D})",
                ],
                "g(shift(rect(2, 3), (i, i)))",
            ),
        };
        let clauses = [
            "",
            "",
            "lose if {B} and {I} == 3",
            "win if {B} and {I} == 2",
            "draw if {I} == 9",
            "require {I} != 5",
            "let lazy = {I}  move if {B} and lazy > 2 or lazy == 1 -> zero",
        ];
        let mut body = self.pick(&clauses).to_owned();
        for _ in 0..=self.below(3) {
            body += &format!("\n  move {}", self.pick(moves));
        }
        let (game, kind) = (self.with(names, &body), self.pick(&["{I}", "{I}", "{B}", "{L}", "{S}", "{D}", "{C}"]));
        self.names = [("n", Kind::Int), ("xs", Kind::List), ("s", Kind::Set), ("b", Kind::Board)]
            .map(|(name, kind)| (name.to_owned(), kind))
            .into();
        let depth = if self.below(16) == 0 { 4 } else { 1 + self.below(2) };
        let function = self.fill(&format!("({kind}, {{I}})"), depth);
        let source = format!(
            "fn helper(a, b) = if a < b then b - a else a % 5\nfn steps(n) = if n <= 0 then 0 else 1 + steps(n - 1)\n\
             fn f(n, xs: [int], s: {{int}}, b: board) = {function}\ngame g({state}) {{\n  {game}\n}}"
        );
        (
            source,
            [
                "[f(i - 2, [i, 2 * i], {i, 70}, rect(i, 2)) for i in 0..70 if i < 6]".to_owned(),
                format!("table {start} for i in 0..70 if i < 8"),
            ],
        )
    }
}
