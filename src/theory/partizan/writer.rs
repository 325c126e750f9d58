//! Writes a value in the notation of CGSuite, such as `{3||2*|1*}`, `+-{0,*}` or `2Tiny(2)`.
//!
//! A form may have few different followers and yet millions in its tree. So its exact text names those that repeat:
//! `{G1|0,G1} where G1 = {2|1}`.

use std::fmt::{self, Write};

use hashbrown::HashMap;

use super::dyadic::Dyadic;
use super::form::{Follower, Form};
use super::side::Side;
use super::triple::Triple;
use crate::base::{Budget, Result, abridge};

/// An exact text that would have more bytes than this, or deeper nesting, names its parts.
const LONGEST_UNNAMED: usize = 10_000;
const DEEPEST: usize = 100;
/// An option that has a run of so many bars keeps its braces.
const MOST_BARS: usize = 8;
const TICKS_PER_FOLLOWER: usize = 64;

/// The way in which a follower is written.
#[derive(Clone, PartialEq)]
enum Look {
    Triple,
    /// `number + ↑[order]`, the sum of the first so many of ↑, ↑², ↑³ and so on, in favour of a `side`.
    UpSum(Uptimal),
    /// `number + ↑^order` alone.
    UpPower(Uptimal),
    /// `number` plus tiny `size` if it favours Left, and otherwise plus miny `size`.
    Tiny {
        number: Dyadic,
        side: Side,
        size: Triple,
    },
    /// It is its own negative.
    Switch,
    Braces,
}

#[derive(Clone, PartialEq)]
struct Uptimal {
    number: Dyadic,
    side: Side,
    order: usize,
    has_star: bool,
}

struct Writer<'a> {
    followers: &'a [Follower],
    looks: Vec<Look>,
    /// The number in the name of each follower that has one.
    names: Vec<Option<usize>>,
    /// The longest run of bars in each follower that is written in braces.
    bars: Vec<usize>,
    text: String,
    /// The writing fails once the text has more bytes than this.
    room: usize,
}

/// Whether each follower is its own negative.
fn symmetric(followers: &[Follower]) -> Vec<bool> {
    let indexes: HashMap<&Follower, usize> = followers.iter().zip(0..).collect();
    // The negative of each, if that is a follower too.
    let mut negatives: Vec<Option<usize>> = Vec::new();
    for follower in followers {
        let negated = |side: Side| {
            let mut options: Box<[usize]> =
                follower.listed(side).iter().map(|&option| negatives[option]).collect::<Option<_>>()?;
            options.sort_unstable();
            Some(options)
        };
        let negative = match follower {
            Follower::Triple(triple) => Some(Follower::Triple(triple.negated())),
            Follower::General(_) => {
                negated(Side::Right).zip(negated(Side::Left)).map(|own| Follower::General(own.into()))
            }
        };
        negatives.push(negative.and_then(|negative| indexes.get(&negative).copied()));
    }
    negatives.into_iter().zip(0..).map(|(negative, index)| negative == Some(index)).collect()
}

impl<'a> Writer<'a> {
    fn new(form: &'a Form, room: usize) -> Writer<'a> {
        let followers = form.followers();
        let names = vec![None; followers.len()];
        let mut writer = Writer { followers, looks: vec![], names, bars: vec![], text: String::new(), room };
        for (follower, is_symmetric) in followers.iter().zip(symmetric(followers)) {
            let special = |side| writer.as_uptimal(follower, side).or_else(|| writer.as_tiny(follower, side));
            let look = match follower {
                Follower::Triple(_) => Look::Triple,
                Follower::General(_) if is_symmetric => Look::Switch,
                Follower::General(_) => Side::BOTH.into_iter().find_map(special).unwrap_or(Look::Braces),
            };
            writer.looks.push(look);
        }
        writer.count_bars();
        writer
    }

    fn triple(&self, index: usize) -> Option<&'a Triple> {
        if let Follower::Triple(triple) = &self.followers[index] { Some(triple) } else { None }
    }

    /// The follower with this `index` as a sum of powers of up. One up is the first such sum.
    fn as_up_sum(&self, index: usize) -> Option<Uptimal> {
        match (&self.looks[index], self.triple(index)) {
            (Look::UpSum(uptimal), _) => Some(uptimal.clone()),
            (_, Some(Triple { number, ups: ups @ (1 | -1), star: star @ (0 | 1) })) => {
                let side = if *ups > 0 { Side::Left } else { Side::Right };
                Some(Uptimal { number: number.clone(), side, order: 1, has_star: *star == 1 })
            }
            _ => None,
        }
    }

    /// Recognises these canonical forms, with any number added, and their negatives:
    ///
    /// ```text
    /// ↑[n] = {↑[n-1] | *}     ↑[n]* = {0, ↑[n-1]* | 0}     ↑^n = {0 | ↓[n-1]*}     ↑^n* = {0, * | ↓[n-1]}
    /// ```
    fn as_uptimal(&self, follower: &Follower, side: Side) -> Option<Look> {
        let (own, &[other]) = (follower.listed(side), follower.listed(side.opponent())) else { return None };
        let are = |options: &[usize], number: &Dyadic, stars: &[u64]| {
            let is = |(&option, &star): (&usize, &u64)| {
                self.triple(option) == Some(&Triple { number: number.clone(), ups: 0, star })
            };
            options.len() == stars.len() && options.iter().zip(stars).all(is)
        };
        if let Some(below) = self.as_up_sum(other).filter(|below| below.side != side)
            && are(own, &below.number, if below.has_star { &[0] } else { &[0, 1] })
        {
            return Some(Look::UpPower(Uptimal { side, order: below.order + 1, has_star: !below.has_star, ..below }));
        }
        let (at, below) = own.iter().enumerate().find_map(|(at, &option)| Some((at, self.as_up_sum(option)?)))?;
        let rest = [&own[..at], &own[at + 1..]].concat();
        let [own_stars, other_stars]: [&[u64]; 2] = if below.has_star { [&[0], &[0]] } else { [&[], &[1]] };
        let fits =
            below.side == side && are(&rest, &below.number, own_stars) && are(&[other], &below.number, other_stars);
        fits.then(|| Look::UpSum(Uptimal { order: below.order + 1, ..below }))
    }

    /// Recognises `x + Tiny(G) = {x || x | x - G}` and its mirror image, for a triple `G` above some positive number.
    fn as_tiny(&self, follower: &Follower, side: Side) -> Option<Look> {
        let (&[own], &[other]) = (follower.listed(side), follower.listed(side.opponent())) else { return None };
        let threat = &self.followers[other];
        let (&[answer], &[carried_out]) = (threat.listed(side), threat.listed(side.opponent())) else { return None };
        let number = self.triple(own).filter(|triple| triple.is_number() && answer == own)?;
        let loss = number.plus(&self.triple(carried_out)?.negated()).ok()?;
        let size = if side == Side::Left { loss } else { loss.negated() };
        (size.number > Dyadic::ZERO).then(|| Look::Tiny { number: number.number.clone(), side, size })
    }

    /// The one option among `options`, if it is written without its braces and with fewer bars.
    fn bare_option(&self, options: &[usize]) -> Option<usize> {
        let &[only] = options else { return None };
        (self.is_in_braces(only) && self.bars[only] < MOST_BARS).then_some(only)
    }

    fn is_in_braces(&self, index: usize) -> bool {
        self.looks[index] == Look::Braces && self.names[index].is_none()
    }

    fn count_bars(&mut self) {
        self.bars.clear();
        for follower in self.followers {
            let inner = Side::BOTH.iter().filter_map(|&side| self.bare_option(follower.listed(side)));
            let longest = inner.map(|option| self.bars[option]).max().unwrap_or(0);
            self.bars.push(longest + 1);
        }
    }

    /// The options that are written out in the text of the follower with this `index`.
    fn written_options(&self, index: usize) -> impl Iterator<Item = usize> + use<'a> {
        let sides = match self.looks[index] {
            Look::Braces => &Side::BOTH[..],
            Look::Switch => &Side::BOTH[..1],
            Look::Triple | Look::UpSum(_) | Look::UpPower(_) | Look::Tiny { .. } => &[],
        };
        let follower = &self.followers[index];
        sides.iter().flat_map(|&side| follower.listed(side)).copied()
    }

    /// Names each follower that would be written out twice, or too deep.
    fn name_parts(&mut self) {
        let count = self.followers.len();
        let mut uses = vec![0usize; count];
        let mut depths = vec![0; count];
        let mut is_named = vec![false; count];
        for index in (0..count).rev() {
            if uses[index] == 0 && index + 1 < count {
                continue;
            }
            let has_options = self.written_options(index).next().is_some();
            is_named[index] = has_options && (uses[index] > 1 || depths[index] >= DEEPEST / 2);
            for option in self.written_options(index) {
                uses[option] += 1;
                depths[option] = if is_named[index] { 1 } else { depths[index] + 1 };
            }
        }
        for (number, index) in (1..).zip((0..count).filter(|&index| is_named[index])) {
            self.names[index] = Some(number);
        }
        self.count_bars();
    }

    fn option(&mut self, index: usize, depth: usize) -> fmt::Result {
        match self.names[index] {
            Some(number) => write!(self.text, "G{number}"),
            None => self.follower(index, depth + 1),
        }
    }

    fn list(&mut self, options: &[usize], depth: usize) -> fmt::Result {
        for (place, &option) in options.iter().enumerate() {
            self.text += if place > 0 { "," } else { "" };
            self.option(option, depth)?;
        }
        Ok(())
    }

    /// What stands between the braces of a follower.
    fn sides(&mut self, index: usize, depth: usize) -> fmt::Result {
        for side in Side::BOTH {
            if side == Side::Right {
                self.text += &"|".repeat(self.bars[index]);
            }
            let options = self.followers[index].listed(side);
            match self.bare_option(options) {
                Some(only) => self.sides(only, depth + 1)?,
                None => self.list(options, depth)?,
            }
        }
        Ok(())
    }

    fn offset(&mut self, number: &Dyadic) -> fmt::Result {
        if *number == Dyadic::ZERO { Ok(()) } else { write!(self.text, "{number}") }
    }

    fn uptimal(&mut self, uptimal: &Uptimal, [open, close]: [char; 2]) -> fmt::Result {
        self.offset(&uptimal.number)?;
        let arrow = if uptimal.side == Side::Left { '^' } else { 'v' };
        write!(self.text, "{arrow}{open}{}{close}{}", uptimal.order, if uptimal.has_star { "*" } else { "" })
    }

    /// Fails if there is no more room, or the text is nested too deep.
    fn follower(&mut self, index: usize, depth: usize) -> fmt::Result {
        if self.text.len() > self.room || depth > DEEPEST {
            return Err(fmt::Error);
        }
        let lefts = self.followers[index].listed(Side::Left);
        match (self.looks[index].clone(), lefts) {
            (Look::Triple, _) => self.triple(index).map_or(Ok(()), |triple| write!(self.text, "{triple}")),
            (Look::UpSum(uptimal), _) => self.uptimal(&uptimal, ['[', ']']),
            (Look::UpPower(uptimal), _) => self.uptimal(&uptimal, ['<', '>']),
            (Look::Tiny { number, side, size }, _) => {
                self.offset(&number)?;
                write!(self.text, "{}({size})", if side == Side::Left { "Tiny" } else { "Miny" })
            }
            (Look::Switch, _) => {
                let [open, close] = match *lefts {
                    [only] if self.is_in_braces(only) || self.triple(only).is_some_and(Triple::is_number) => ["", ""],
                    [_] => ["(", ")"],
                    _ => ["{", "}"],
                };
                write!(self.text, "+-{open}")?;
                self.list(lefts, depth)?;
                self.text.write_str(close)
            }
            (Look::Braces, _) => {
                self.text.push('{');
                self.sides(index, depth)?;
                self.text.write_char('}')
            }
        }
    }

    /// The whole form, and then what each name stands for.
    fn with_names(&mut self) -> fmt::Result {
        self.follower(self.followers.len() - 1, 0)?;
        for index in 0..self.followers.len() {
            if let Some(number) = self.names[index] {
                write!(self.text, "{} G{number} = ", if number == 1 { " where" } else { ";" })?;
                self.follower(index, 0)?;
            }
        }
        Ok(())
    }
}

impl Form {
    /// A text for reading, cut to at most `width` characters.
    pub fn brief(&self, width: usize) -> String {
        let mut writer = Writer::new(self, width);
        if writer.with_names().is_err() {
            writer.text.push('…');
        }
        abridge(&writer.text, width)
    }

    /// The text that reads back as this form. Its length is in proportion to the number of different followers.
    pub fn exact(&self, budget: &Budget) -> Result<String> {
        budget.tick(TICKS_PER_FOLLOWER * self.size())?;
        let mut writer = Writer::new(self, LONGEST_UNNAMED);
        if writer.with_names().is_err() {
            writer.text.clear();
            writer.room = usize::MAX;
            writer.name_parts();
            writer
                .with_names()
                .unwrap_or_else(|_| unreachable!("with names there is room, and nothing is nested deep"));
        }
        budget.reserve(writer.text.len())?;
        Ok(writer.text)
    }
}
