//! Short partizan games straight from the definitions, as trees that are never simplified. It shares no code with the
//! library.

use std::collections::HashMap;

/// An index into [`Trees`].
pub type Tree = usize;

/// Left is side 0, and Right side 1.
pub type Options = [Vec<Tree>; 2];

/// Temperatures and stops are counted in these parts of 1.
pub const UNIT: i64 = 1 << 8;
const HOTTEST: i64 = 8 * UNIT;

#[derive(Default)]
pub struct Trees {
    options: Vec<Options>,
    indexes: HashMap<Options, Tree>,
    order: HashMap<(Tree, Tree), bool>,
    sums: HashMap<(Tree, Tree), Tree>,
}

/// The stops of a game when it is cooled by each of `0..=HOTTEST`.
pub struct Walls {
    pub stops: Vec<[i64; 2]>,
    /// `None` for a number.
    pub temperature: Option<i64>,
}

impl Trees {
    pub fn tree(&mut self, mut options: Options) -> Tree {
        for own in &mut options {
            own.sort_unstable();
            own.dedup();
        }
        *self.indexes.entry(options.clone()).or_insert_with(|| {
            self.options.push(options);
            self.options.len() - 1
        })
    }

    pub fn options(&self, game: Tree) -> Options {
        self.options[game].clone()
    }

    fn mapped(&mut self, game: Tree, mut change: impl FnMut(&mut Trees, usize, Tree) -> Tree) -> Options {
        [0, 1].map(|side| self.options(game)[side].iter().map(|&option| change(self, side, option)).collect())
    }

    pub fn nimber(&mut self, size: usize) -> Tree {
        let smaller: Vec<Tree> = (0..size).map(|smaller| self.nimber(smaller)).collect();
        self.tree([smaller.clone(), smaller])
    }

    /// The number of so many `units`.
    pub fn number(&mut self, units: i64) -> Tree {
        let step = (units & -units).min(UNIT);
        let has_option = [units > 0, units < 0].map(|is_ahead| is_ahead || units % UNIT != 0);
        let neighbours = [units - step, units + step];
        let options = [0, 1].map(|side| has_option[side].then(|| self.number(neighbours[side])).into_iter().collect());
        self.tree(options)
    }

    pub fn negative(&mut self, game: Tree) -> Tree {
        let [lefts, rights] = self.mapped(game, |trees, _, option| trees.negative(option));
        self.tree([rights, lefts])
    }

    pub fn sum(&mut self, first: Tree, second: Tree) -> Tree {
        if let Some(&known) = self.sums.get(&(first, second)) {
            return known;
        }
        let in_first = self.mapped(first, |trees, _, option| trees.sum(option, second));
        let in_second = self.mapped(second, |trees, _, option| trees.sum(first, option));
        let sum = self.tree([0, 1].map(|side| [&in_first[side][..], &in_second[side][..]].concat()));
        self.sums.insert((first, second), sum);
        sum
    }

    pub fn is_at_most(&mut self, lesser: Tree, greater: Tree) -> bool {
        if let Some(&known) = self.order.get(&(lesser, greater)) {
            return known;
        }
        let holds = !self.options(lesser)[0].iter().any(|&left| self.is_at_most(greater, left))
            && !self.options(greater)[1].iter().any(|&right| self.is_at_most(right, lesser));
        self.order.insert((lesser, greater), holds);
        holds
    }

    pub fn are_equal(&mut self, first: Tree, second: Tree) -> bool {
        self.is_at_most(first, second) && self.is_at_most(second, first)
    }

    fn is_as_good(&mut self, side: usize, first: Tree, second: Tree) -> bool {
        if side == 0 { self.is_at_most(second, first) } else { self.is_at_most(first, second) }
    }

    /// Whether the `side` wins by moving first, found by playing. In `misere` play, who cannot move wins.
    pub fn wins(&self, side: usize, game: Tree, misere: bool, known: &mut HashMap<(usize, Tree), bool>) -> bool {
        if let Some(&wins) = known.get(&(side, game)) {
            return wins;
        }
        let own = &self.options[game][side];
        let wins = misere && own.is_empty() || own.iter().any(|&option| !self.wins(1 - side, option, misere, known));
        known.insert((side, game), wins);
        wins
    }

    /// Whether no follower has a dominated or a reversible option.
    pub fn is_canonical(&mut self, game: Tree) -> bool {
        self.options(game).iter().enumerate().all(|(side, own)| {
            own.iter().all(|&option| {
                !own.iter().any(|&other| other != option && self.is_as_good(side, other, option))
                    && !self.options(option)[1 - side].iter().any(|&reply| self.is_as_good(1 - side, reply, game))
                    && self.is_canonical(option)
            })
        })
    }

    pub fn birthday(&self, game: Tree) -> usize {
        self.options[game].iter().flatten().map(|&option| self.birthday(option) + 1).max().unwrap_or(0)
    }

    /// The units of a canonical `game`, if it is a number.
    fn as_number(&self, game: Tree) -> Option<i64> {
        match [&self.options[game][0][..], &self.options[game][1][..]] {
            [[], []] => Some(0),
            [&[left], []] => Some(self.as_number(left)? + UNIT),
            [[], &[right]] => Some(self.as_number(right)? - UNIT),
            [&[left], &[right]] => {
                let (left, right) = (self.as_number(left)?, self.as_number(right)?);
                (left < right).then_some((left + right) / 2)
            }
            _ => None,
        }
    }

    /// The walls of a canonical `game`, point by point.
    pub fn walls(&self, game: Tree) -> Walls {
        if let Some(number) = self.as_number(game) {
            return Walls { stops: vec![[number; 2]; HOTTEST as usize + 1], temperature: None };
        }
        let [lefts, rights] = self.options(game).map(|own| own.iter().map(|&own| self.walls(own)).collect::<Vec<_>>());
        let mut walls = Walls { stops: vec![], temperature: None };
        for t in 0..=HOTTEST {
            let left = lefts.iter().map(|option| option.stops[t as usize][1] - t).max().unwrap();
            let right = rights.iter().map(|option| option.stops[t as usize][0] + t).min().unwrap();
            walls.stops.push(walls.temperature.map_or([left, right], |frozen| walls.stops[frozen as usize]));
            walls.temperature = walls.temperature.or((left == right).then_some(t));
        }
        walls
    }

    /// A canonical `game` with a tax of `t` units on each move.
    pub fn cooled(&mut self, game: Tree, t: i64) -> Tree {
        let walls = self.walls(game);
        if walls.temperature.is_none_or(|temperature| temperature < t) {
            return self.number(walls.stops[t as usize][0]);
        }
        self.with_reward(game, -t, |trees, option| trees.cooled(option, t))
    }

    /// A canonical `game` with a reward of `t` units for each move.
    pub fn heated(&mut self, game: Tree, t: i64) -> Tree {
        match self.as_number(game) {
            Some(_) => game,
            None => self.with_reward(game, t, |trees, option| trees.heated(option, t)),
        }
    }

    fn with_reward(&mut self, game: Tree, units: i64, change: impl Fn(&mut Trees, Tree) -> Tree) -> Tree {
        let options = self.mapped(game, |trees, side, option| {
            let (changed, reward) = (change(trees, option), trees.number(if side == 0 { units } else { -units }));
            trees.sum(changed, reward)
        });
        self.tree(options)
    }

    /// The tree that is written as `(`, Left's options, `|`, Right's options and `)`.
    pub fn read(&mut self, text: &mut std::iter::Peekable<std::str::Chars>) -> Tree {
        assert_eq!(text.next(), Some('('));
        let options = ['|', ')'].map(|end| {
            std::iter::from_fn(|| text.next_if_eq(&end).is_none().then(|| self.read(text))).collect::<Vec<Tree>>()
        });
        self.tree(options)
    }
}
