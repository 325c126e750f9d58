//! Thermographs: the stops of a game as it is cooled by each `t ≥ 0`.
//!
//! A player's *scaffold* is the best of the opponent's walls among that player's options, taxed by `t`. The walls
//! follow the scaffolds up to the temperature, where those meet, and go on as one mast at the mean. Their slopes are 0
//! and ±1 and their corners dyadic, so all of this is exact.

use std::collections::BTreeSet;

use super::dyadic::Dyadic;
use super::form::{Follower, Form};
use super::side::Side;
use crate::base::{Budget, Result};

const TICKS_PER_PIECE: usize = 24;

/// A straight stretch that starts at the temperature `from`.
#[derive(Clone)]
struct Piece {
    from: Dyadic,
    height: Dyadic,
    slope: i64,
}

impl Piece {
    fn at(&self, t: &Dyadic) -> Dyadic {
        &self.height + &(t - &self.from).times(self.slope)
    }

    fn starting_at(&self, t: &Dyadic) -> Piece {
        Piece { from: t.clone(), height: self.at(t), slope: self.slope }
    }

    /// Where this piece, which starts no lower than the `other` does and falls against it, comes to meet it.
    fn meeting(&self, other: &Piece) -> Option<Dyadic> {
        let gap = &self.height - &other.height;
        match other.slope - self.slope {
            1 => Some(&self.from + &gap),
            2 => Some(&self.from + &gap.half()),
            _ => None,
        }
    }
}

/// A continuous function of `t ≥ 0`. Its first piece starts at 0, and its last has no end.
#[derive(Clone, Default)]
struct Trajectory(Vec<Piece>);

impl Trajectory {
    fn push(&mut self, piece: Piece) {
        self.0.pop_if(|last| last.from == piece.from);
        if self.0.last().is_none_or(|last| last.slope != piece.slope) {
            self.0.push(piece);
        }
    }

    fn piece_at(&self, t: &Dyadic) -> &Piece {
        &self.0[self.0.partition_point(|piece| piece.from <= *t).saturating_sub(1)]
    }

    /// The function times `sign`, plus `tilt` times `t`.
    fn skewed(&self, sign: i64, tilt: i64) -> Trajectory {
        let skewed = |Piece { from, height, slope }: &Piece| Piece {
            from: from.clone(),
            height: &height.times(sign) + &from.times(tilt),
            slope: slope * sign + tilt,
        };
        Trajectory(self.0.iter().map(skewed).collect())
    }

    /// The stretches on which both are straight: a piece of each, and where they end.
    fn beside(&self, other: &Trajectory) -> Vec<([Piece; 2], Option<Dyadic>)> {
        let mut starts: Vec<&Dyadic> = self.0.iter().chain(&other.0).map(|piece| &piece.from).collect();
        starts.sort();
        starts.dedup();
        let stretch = |(index, t): (usize, &&Dyadic)| {
            ([self, other].map(|own| own.piece_at(t).starting_at(t)), starts.get(index + 1).map(|&end| end.clone()))
        };
        starts.iter().enumerate().map(stretch).collect()
    }

    fn max(&self, other: &Trajectory) -> Trajectory {
        let mut greatest = Trajectory::default();
        for ([first, second], end) in self.beside(other) {
            let (upper, lower) = if first.height >= second.height { (first, second) } else { (second, first) };
            let crossing = upper.meeting(&lower).filter(|t| end.as_ref().is_none_or(|end| t < end));
            greatest.push(upper);
            if let Some(t) = crossing {
                greatest.push(lower.starting_at(&t));
            }
        }
        greatest
    }

    /// The same up to `t`, and level from there on.
    fn frozen_at(mut self, t: &Dyadic) -> Trajectory {
        let mast = Piece { slope: 0, ..self.piece_at(t).starting_at(t) };
        self.0.retain(|piece| piece.from < *t);
        self.push(mast);
        self
    }
}

#[derive(Clone)]
pub(crate) struct Thermograph {
    /// Left's wall and Right's.
    walls: [Trajectory; 2],
    /// For a number with the denominator `2 ** k` it is `-1 / 2 ** k`.
    pub temperature: Dyadic,
    pub mean: Dyadic,
}

impl Thermograph {
    /// The thermograph of each follower of `form`.
    pub(super) fn of_followers(form: &Form, budget: &Budget) -> Result<Vec<Thermograph>> {
        let mut all: Vec<Thermograph> = Vec::new();
        for follower in form.followers() {
            let thermograph = match follower {
                Follower::Triple(triple) => {
                    let mean = triple.number.clone();
                    let mast = Trajectory(vec![Piece { from: Dyadic::ZERO, height: mean.clone(), slope: 0 }]);
                    let temperature = if triple.is_number() { -&Dyadic::unit(mean.exponent()) } else { Dyadic::ZERO };
                    Thermograph { walls: [mast.clone(), mast], temperature, mean }
                }
                Follower::General(_) => {
                    let [left, right] = Side::BOTH.map(|side| scaffold(side, follower.listed(side), &all, budget));
                    Thermograph::between(left?, right?)
                }
            };
            all.push(thermograph);
        }
        Ok(all)
    }

    pub fn of(form: &Form, budget: &Budget) -> Result<Thermograph> {
        Ok(Thermograph::of_followers(form, budget)?.swap_remove(form.size() - 1))
    }

    /// The thermograph with these scaffolds, of a game that is no number. Left's starts no lower than Right's.
    fn between(left: Trajectory, right: Trajectory) -> Thermograph {
        let meeting = left.beside(&right).into_iter().find_map(|([left, right], end)| {
            let t = if left.height <= right.height { left.from } else { left.meeting(&right)? };
            end.is_none_or(|end| t <= end).then_some(t)
        });
        let Some(temperature) = meeting else { unreachable!("in the end one scaffold falls and the other rises") };
        let mean = left.piece_at(&temperature).at(&temperature);
        Thermograph { walls: [left, right].map(|scaffold| scaffold.frozen_at(&temperature)), temperature, mean }
    }

    /// The stop of this `side` once the game is cooled by `t ≥ 0`.
    pub fn wall_at(&self, side: Side, t: &Dyadic) -> Dyadic {
        self.walls[side as usize].piece_at(t).at(t)
    }

    /// The temperatures at which either wall has a corner, ascending from 0.
    pub fn turning_points(&self) -> Vec<Dyadic> {
        let corners = Side::BOTH.into_iter().flat_map(|side| self.corners(side));
        corners.map(|(t, _)| t).collect::<BTreeSet<Dyadic>>().into_iter().collect()
    }

    /// The temperature and the stop at each corner of a wall, from `t = 0` up to the foot of the mast.
    pub fn corners(&self, side: Side) -> Vec<(Dyadic, Dyadic)> {
        let mut turns: Vec<&Dyadic> = self.walls[side as usize].0.iter().map(|piece| &piece.from).collect();
        if turns.last().is_some_and(|&last| *last < self.temperature) {
            turns.push(&self.temperature);
        }
        turns.into_iter().map(|t| (t.clone(), self.wall_at(side, t))).collect()
    }
}

/// The scaffold of a `side` with these `options`, which are indexes into the `known` thermographs.
fn scaffold(side: Side, options: &[usize], known: &[Thermograph], budget: &Budget) -> Result<Trajectory> {
    // Right's best is the least, so his walls are turned over while they are compared.
    let sign = if side == Side::Left { 1 } else { -1 };
    let mut best: Option<Trajectory> = None;
    for &option in options {
        let wall = known[option].walls[side.opponent() as usize].skewed(sign, -1);
        budget.tick(wall.0.iter().map(|piece| TICKS_PER_PIECE + piece.height.cost()).sum())?;
        best = Some(best.map_or_else(|| wall.clone(), |best| best.max(&wall)));
    }
    Ok(best.unwrap_or_else(|| unreachable!("a form with no option for one player is an integer")).skewed(sign, 0))
}
