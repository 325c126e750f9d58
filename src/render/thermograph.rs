//! Draws a thermograph, as text and as shapes. As is the custom, temperature goes up, and values grow to the left.

use super::colour::{INK, of_piece};
use super::drawing::{Anchor, Drawing, Lettering, Medium, Paint, Pen, Point, Segment, Shape};
use super::layout::{Ink, Style, TextCell, columns, paragraph, printable_players, width};
use super::partizan::{mean_and_temperature, number};
use crate::base::abridge;
use crate::query::ThermographReport;
use crate::theory::partizan::{Dyadic, Side, Thermograph};

/// The walls take at most so many lines of text, and one step of temperature is two columns wide.
const MOST_STEPS: i64 = 12;
const COLUMNS_PER_STEP: i64 = 2;
const MAST_LINES: i64 = 2;
const MOST_CORNERS: usize = 40;
const WIDEST_VALUE: usize = 60;
const WIDEST_LABEL: usize = 12;

const AXIS: Pen = Pen::solid(INK, 1.0);
const GUIDE: Pen = Pen { colour: [170, 170, 170], width: 0.8, is_dashed: true };
const LABEL: Lettering = Lettering::plain(12.0);
const TITLE: Lettering = Lettering::plain(14.0);

fn label(number: &Dyadic) -> String {
    abridge(&number.to_string(), WIDEST_LABEL)
}

fn heading(report: &ThermographReport, style: Style) -> String {
    let value = style.paint(Ink::Strong, &style.value(&report.value.brief(WIDEST_VALUE)));
    report.title.as_ref().map_or(value.clone(), |title| format!("{} = {value}", super::printable(title)))
}

pub(super) fn text(report: &ThermographReport, style: Style) -> String {
    let thermograph = &report.thermograph;
    let players = printable_players(&report.players);
    let stops = |t: &Dyadic| Side::BOTH.map(|side| thermograph.wall_at(side, t));
    let header = ["t".to_owned()].into_iter().chain(Side::BOTH.map(|side| format!("{}'s wall", players.name(side))));
    let mut rows: Vec<Vec<TextCell>> = vec![header.map(|word| TextCell::right(word).inked(Ink::Faint)).collect()];
    let turns = thermograph.turning_points();
    for t in turns.iter().rev().take(MOST_CORNERS) {
        rows.push([t].into_iter().chain(&stops(t)).map(|own| TextCell::right(number(own, style))).collect());
    }
    let cut = if turns.len() > MOST_CORNERS { "The colder corners are left out; CSV has them all.\n" } else { "" };
    // A format that lays the text out itself draws the picture too.
    let picture = if style.has_tabs { String::new() } else { in_characters(thermograph) };
    let summary = paragraph(&mean_and_temperature(thermograph, style), style);
    format!("{}\n{picture}{summary}{}{cut}", heading(report, style), columns(&rows, style))
}

/// The least power of two of which the `temperature` is at most [`MOST_STEPS`], if it is positive.
fn step_for(temperature: &Dyadic) -> Dyadic {
    if *temperature <= Dyadic::ZERO {
        return Dyadic::ONE;
    }
    let eighth = temperature.leading_bit().half().half().half();
    if eighth.times(MOST_STEPS) >= *temperature { eighth } else { eighth.times(2) }
}

fn in_characters(thermograph: &Thermograph) -> String {
    let step = step_for(&thermograph.temperature);
    let greatest = thermograph.wall_at(Side::Left, &Dyadic::ZERO);
    // The stops are at most twice the temperature apart.
    let span = 2 * MOST_STEPS;
    let column = |value: &Dyadic| {
        2 + ((&greatest - value).share_of(&step.times(span)) * (span * COLUMNS_PER_STEP) as f64).round() as usize
    };
    let steps = (0..=MOST_STEPS).find(|&count| step.times(count) >= thermograph.temperature).unwrap_or(MOST_STEPS);
    let temperatures: Vec<Dyadic> = (0..steps + MAST_LINES).rev().map(|count| step.times(count)).collect();
    let margin = temperatures.iter().map(|t| width(&label(t))).max().unwrap_or(0);
    let mut text = String::new();
    for t in &temperatures {
        let mut line = Vec::new();
        for (side, slant) in [(Side::Left, '/'), (Side::Right, '\\')] {
            let stop = thermograph.wall_at(side, t);
            let is_upright = stop == thermograph.wall_at(side, &(t + &step));
            put(&mut line, column(&stop), &String::from(if is_upright { '|' } else { slant }));
        }
        text += &format!("  {:>margin$} ┤{}\n", label(t), String::from_iter(line));
    }
    let stops = Side::BOTH.map(|side| thermograph.wall_at(side, &Dyadic::ZERO));
    let mut axis = vec!['─'; column(&stops[1]) + 3];
    let mut labels = Vec::new();
    for value in [&stops[0], &stops[1], &thermograph.mean] {
        let (at, name) = (column(value), label(value));
        let start = at.saturating_sub(width(&name) / 2);
        let is_free = labels.iter().skip(start.saturating_sub(1)).take(width(&name) + 2).all(|&c| c == ' ');
        if is_free {
            put(&mut axis, at, "┬");
            put(&mut labels, start, &name);
        }
    }
    let blank = "";
    text + &format!(
        "  {blank:margin$} └{}\n  {blank:margin$}  {}\n",
        String::from_iter(axis),
        String::from_iter(labels)
    )
}

/// Writes `text` into a `line` from the column `start` on.
fn put(line: &mut Vec<char>, start: usize, text: &str) {
    for (at, c) in (start..).zip(text.chars()) {
        line.resize(line.len().max(at + 1), ' ');
        line[at] = c;
    }
}

pub(super) fn drawing(report: &ThermographReport, medium: Medium) -> Drawing {
    let thermograph = &report.thermograph;
    let height = if medium == Medium::Paper { 130.0 } else { 220.0 };
    // Both axes have one scale, on which the temperature is the height. The mast stands at x = 0, and t = 0 at y = 0.
    let unit = if thermograph.temperature > Dyadic::ZERO { &thermograph.temperature } else { &Dyadic::ONE };
    let place = |t: &Dyadic, value: &Dyadic| -> Point {
        ((&thermograph.mean - value).share_of(unit) * height, -t.share_of(unit) * height)
    };
    let walls = Side::BOTH.map(|side| thermograph.corners(side));
    let [first, last] = walls.each_ref().map(|wall| place(&wall[0].0, &wall[0].1).0);
    let (left, right) = (first.min(-40.0) - 30.0, last.max(40.0) + 30.0);
    let foot = place(&thermograph.temperature.clone().max(Dyadic::ZERO), &thermograph.mean);
    let top = foot.1 - 0.3 * height;
    let mut drawing = Drawing::default();
    drawing.line((left, 0.0), (right, 0.0), AXIS);
    drawing.line((left, 0.0), (left, top), AXIS);
    drawing.text((left, top - 10.0), Anchor::Middle, LABEL, "t");

    // The most telling ticks come first, and a later one is left out if its label would touch theirs.
    let mut heights: Vec<f64> = Vec::new();
    for t in [Dyadic::ZERO].into_iter().chain(thermograph.turning_points().into_iter().rev()) {
        let (x, y) = place(&t, &thermograph.wall_at(Side::Right, &t));
        if heights.iter().all(|other| (other - y).abs() > 1.2 * LABEL.size) {
            heights.push(y);
            if t > Dyadic::ZERO {
                drawing.line((left, y), (x, y), GUIDE);
            }
            drawing.text((left - 6.0, y), Anchor::End, LABEL, &label(&t));
        }
    }
    let mut taken: Vec<(f64, f64)> = Vec::new();
    let ends = [&walls[0][0].1, &walls[1][0].1, &thermograph.mean];
    for value in ends.into_iter().chain(walls.iter().flatten().map(|(_, value)| value)) {
        let (x, reach) = (place(&Dyadic::ZERO, value).0, LABEL.width(&label(value)) / 2.0 + 3.0);
        if taken.iter().all(|(other, other_reach)| (other - x).abs() > reach + other_reach) {
            taken.push((x, reach));
            drawing.line((x, 0.0), (x, 5.0), AXIS);
            drawing.text((x, 16.0), Anchor::Middle, LABEL, &label(value));
        }
    }
    if foot.1 < 0.0 {
        drawing.line((0.0, 0.0), foot, GUIDE);
    }

    let players = printable_players(&report.players);
    for (side, wall) in Side::BOTH.into_iter().zip(&walls).filter(|_| foot.1 < 0.0) {
        let colour = of_piece(side as usize);
        let mut points = wall.iter().map(|(t, value)| place(t, value));
        let segments = points.next().map(Segment::Start).into_iter().chain(points.map(Segment::Line)).collect();
        drawing.add(Shape::Path { segments, paint: Paint::stroked(Pen::solid(colour, 2.5)) });
        let (x, anchor) = if side == Side::Left { (left, Anchor::Start) } else { (right, Anchor::End) };
        drawing.text((x, 36.0), anchor, Lettering { colour, ..LABEL }, &abridge(players.name(side), WIDEST_LABEL));
    }
    drawing.line(foot, (0.0, top), Pen::solid(INK, 2.5));
    let head = [(0.0, top - 9.0), (-4.5, top), (4.5, top)];
    let segments = vec![Segment::Start(head[0]), Segment::Line(head[1]), Segment::Line(head[2]), Segment::Close];
    drawing.add(Shape::Path { segments, paint: Paint::filled(INK) });
    let title = abridge(&heading(report, Style::PLAIN), WIDEST_VALUE);
    drawing.text((left, top - 52.0), Anchor::Start, TITLE, &title);
    let summary = format!("mean {}, temperature {}", label(&thermograph.mean), label(&thermograph.temperature));
    drawing.text((left, top - 33.0), Anchor::Start, LABEL, &summary);
    drawing
}
