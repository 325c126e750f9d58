//! Places the vertices of a graph so that their distances on the page are near to those in the graph.
//!
//! Classical scaling gives a start, and stress majorization improves it (Gansner, Koren and North, 2004). So a path
//! comes out straight, a cycle round, and a grid as a grid. Nothing is random, so a graph always looks the same.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::base::{Budget, Result};
use crate::render::drawing::Point;

const SCALING_ROUNDS: usize = 100;
const STRESS_ROUNDS: usize = 150;
/// The least distance between two vertices, where an edge is about 1 long. The picture is enlarged to keep it.
const LEAST_DISTANCE: f64 = 0.7;
const MOST_ENLARGED: f64 = 4.0;
/// Separate pieces stand side by side, in rows that are about this long.
const ROW_LENGTH: f64 = 8.0;
/// The golden angle. Its multiples point in directions that are all different.
const GOLDEN_ANGLE: f64 = 2.399_963;

/// The distance from `start` to each vertex that it reaches.
fn distances_from(start: i64, neighbours: &BTreeMap<i64, Vec<i64>>) -> BTreeMap<i64, f64> {
    let mut distances = BTreeMap::from([(start, 0.0)]);
    let mut waiting = VecDeque::from([start]);
    while let Some(vertex) = waiting.pop_front() {
        let further = distances[&vertex] + 1.0;
        for &next in &neighbours[&vertex] {
            distances.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                further
            });
        }
    }
    distances
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The two leading eigenvectors of the doubly centred matrix of squared `distances`, by power iteration.
fn classical_scaling(distances: &[Vec<f64>]) -> Vec<Point> {
    let count = distances.len();
    let squares: Vec<Vec<f64>> =
        distances.iter().map(|row| row.iter().map(|length| length * length).collect()).collect();
    let centred = |vector: Vec<f64>| {
        let mean = vector.iter().sum::<f64>() / count as f64;
        vector.into_iter().map(|entry| entry - mean).collect::<Vec<f64>>()
    };
    let mut axes: Vec<(Vec<f64>, f64)> = Vec::new();
    for wave in [f64::cos, f64::sin] {
        let mut axis = centred((0..count).map(|index| wave(GOLDEN_ANGLE * index as f64)).collect());
        let mut eigenvalue = 0.0;
        for _ in 0..SCALING_ROUNDS {
            let mut next = centred(squares.iter().map(|row| -0.5 * dot(row, &axis)).collect());
            for (earlier, _) in &axes {
                let share = dot(&next, earlier);
                next.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= share * earlier);
            }
            eigenvalue = dot(&next, &next).sqrt();
            axis = next.into_iter().map(|entry| entry / eigenvalue.max(1e-9)).collect();
        }
        axes.push((axis, eigenvalue.sqrt()));
    }
    let coordinate = |axis: usize, index: usize| axes[axis].0[index] * axes[axis].1;
    // Vertices with the same neighbours get the same place, and a small nudge lets them part.
    let nudge = |index: usize| (GOLDEN_ANGLE * index as f64).sin_cos();
    (0..count)
        .map(|index| (coordinate(0, index) + 0.01 * nudge(index).0, coordinate(1, index) + 0.01 * nudge(index).1))
        .collect()
}

fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

/// Moves each vertex to the weighted mean of where the others would have it.
fn reduce_stress(places: &mut [Point], distances: &[Vec<f64>]) {
    for (index, wanted) in distances.iter().enumerate() {
        let own = places[index];
        let (mut sum, mut total_weight) = ((0.0, 0.0), 0.0);
        for (&other, &wanted) in places.iter().zip(wanted).filter(|(_, wanted)| **wanted > 0.0) {
            let weight = wanted.powi(-2);
            let stretch = wanted / distance(own, other).max(1e-9);
            sum.0 += weight * (other.0 + stretch * (own.0 - other.0));
            sum.1 += weight * (other.1 + stretch * (own.1 - other.1));
            total_weight += weight;
        }
        if total_weight > 0.0 {
            places[index] = (sum.0 / total_weight, sum.1 / total_weight);
        }
    }
}

/// Turns the `places` so that the edges are as level or upright as may be, and the whole is wider than tall.
fn square_up(places: &mut [Point], distances: &[Vec<f64>]) {
    // Directions a quarter turn apart count as one, so the mean is taken of four times each angle.
    let (mut sine, mut cosine) = (0.0, 0.0);
    for (from, row) in places.iter().zip(distances) {
        for (to, _) in places.iter().zip(row).filter(|(_, length)| **length == 1.0) {
            let angle = 4.0 * (to.1 - from.1).atan2(to.0 - from.0);
            sine += angle.sin();
            cosine += angle.cos();
        }
    }
    let (sine, cosine) = (f64::atan2(sine, cosine) / 4.0).sin_cos();
    for place in places.iter_mut() {
        *place = (place.0 * cosine + place.1 * sine, place.1 * cosine - place.0 * sine);
    }
    let spread = |places: &[Point], axis: fn(&Point) -> f64| {
        let least = places.iter().map(axis).fold(f64::MAX, f64::min);
        (least, places.iter().map(axis).fold(f64::MIN, f64::max))
    };
    let [(left, right), (top, bottom)] = [spread(places, |place| place.0), spread(places, |place| place.1)];
    // The first vertex goes to the top left quarter.
    let is_mirrored = (2.0 * places[0].0 > left + right, 2.0 * places[0].1 > top + bottom);
    for place in places {
        let x = if is_mirrored.0 { right - place.0 } else { place.0 - left };
        let y = if is_mirrored.1 { bottom - place.1 } else { place.1 - top };
        *place = if bottom - top > right - left + 0.01 { (y, x) } else { (x, y) };
    }
}

/// The places of a connected graph with these `distances`. No coordinate is negative.
fn connected(distances: &[Vec<f64>], budget: &Budget) -> Result<Vec<Point>> {
    let mut places = classical_scaling(distances);
    for _ in 0..STRESS_ROUNDS {
        budget.tick(4 * distances.len().pow(2))?;
        reduce_stress(&mut places, distances);
    }
    square_up(&mut places, distances);
    let gaps = places.iter().enumerate().flat_map(|(index, &a)| places[..index].iter().map(move |&b| distance(a, b)));
    let enlargement = (LEAST_DISTANCE / gaps.fold(f64::MAX, f64::min)).clamp(1.0, MOST_ENLARGED);
    Ok(places.iter().map(|(x, y)| (x * enlargement, y * enlargement)).collect())
}

/// A place for each of the `vertices`, in units of about one edge.
pub(crate) fn places(
    vertices: &BTreeSet<i64>,
    edges: &BTreeSet<(i64, i64)>,
    budget: &Budget,
) -> Result<BTreeMap<i64, (f64, f64)>> {
    let mut neighbours: BTreeMap<i64, Vec<i64>> = vertices.iter().map(|&vertex| (vertex, vec![])).collect();
    for &(a, b) in edges {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let mut places = BTreeMap::new();
    let (mut left, mut top, mut bottom) = (0.0, 0.0, 0.0);
    for &first in vertices {
        if places.contains_key(&first) {
            continue;
        }
        if left > ROW_LENGTH {
            (left, top) = (0.0, bottom + 1.0);
        }
        let piece: Vec<i64> = distances_from(first, &neighbours).into_keys().collect();
        let distances: Vec<Vec<f64>> =
            piece.iter().map(|&vertex| distances_from(vertex, &neighbours).into_values().collect()).collect();
        let corner = (left, top);
        for (vertex, (x, y)) in piece.into_iter().zip(connected(&distances, budget)?) {
            places.insert(vertex, (corner.0 + x, corner.1 + y));
            left = f64::max(left, corner.0 + x + 1.0);
            bottom = f64::max(bottom, corner.1 + y);
        }
    }
    Ok(places)
}
