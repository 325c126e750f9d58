//! A position as lines of text: a heap as stones, a board as a grid, a graph as lists of neighbours.

use std::collections::BTreeMap;

use crate::analysis::picture::{Extent, Marks, Panel, Picture, Scene, Square, Storyboard};
use crate::base::{abridge, counted};
use crate::lang::value::Graph;
use crate::render::layout::{Style, TextCell, printable, width};
use crate::render::naming::Naming;

/// A larger Nim heap is not drawn stone by stone.
pub(super) const MOST_STONES: i64 = 60;
const MOST_VERTICES: usize = 100;
const MOST_NEIGHBOURS: usize = 80;
/// How many characters of its name stand for a part that has no picture.
const WIDEST_NAME: usize = 48;

/// Whether a picture stands alone, with all that is needed to name a move in it, or is one of many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Full,
    Small,
}

/// The board with the piece on each square. In full, it has the numbers of its rows and columns.
fn grid(board: &BTreeMap<Square, String>, Extent { rows, columns }: Extent, detail: Detail) -> Vec<String> {
    let piece = |square: Square| {
        board.get(&square).filter(|piece| !piece.is_empty()).map_or(".".to_owned(), |piece| printable(piece))
    };
    let mut lines: Vec<Vec<String>> =
        rows.clone().map(|row| columns.clone().map(|column| piece((row, column))).collect()).collect();
    let mut headings = vec![String::new(); lines.len()];
    if detail == Detail::Full {
        lines.insert(0, columns.map(|column| column.to_string()).collect());
        headings = [String::new()].into_iter().chain(rows.map(|row| row.to_string())).collect();
    }
    let room = lines.iter().flatten().map(|cell| width(cell)).max().unwrap_or(0);
    let margin = headings.iter().map(String::len).max().unwrap_or(0);
    let line = |(cells, heading): (&Vec<String>, &String)| {
        let cells: Vec<String> = cells.iter().map(|cell| TextCell::right(cell).padded(room, Style::PLAIN)).collect();
        if margin == 0 { cells.join(" ") } else { format!("{heading:>margin$} {}", cells.join(" ")) }
    };
    lines.iter().zip(&headings).map(line).collect()
}

fn neighbours(graph: &Graph, marks: &Marks) -> Vec<String> {
    let marked = |mark: Option<&String>| mark.map_or(String::new(), |mark| format!(" ({})", printable(mark)));
    let line = |vertex: i64| {
        let edge_to = |end: i64| format!(" {end}{}", marked(marks.edges.get(&(vertex.min(end), vertex.max(end)))));
        let mut ends: Vec<String> = graph.ends(vertex).take(MOST_NEIGHBOURS + 1).map(edge_to).collect();
        if let Some(one_too_many) = ends.get_mut(MOST_NEIGHBOURS) {
            *one_too_many = " …".to_owned();
        }
        format!("{vertex}{}:{}", marked(marks.vertices.get(&vertex)), ends.concat())
    };
    let mut lines: Vec<String> = graph.vertices().take(MOST_VERTICES).map(line).collect();
    if lines.is_empty() {
        lines.push("no vertex".to_owned());
    } else if graph.vertices().nth(MOST_VERTICES).is_some() {
        lines.push("…".to_owned());
    }
    lines
}

pub(super) fn panel(storyboard: &Storyboard, panel: &Panel, detail: Detail) -> Vec<String> {
    match &panel.picture {
        None => vec![abridge(&panel.part.brief(), WIDEST_NAME)],
        Some(Picture::Heap(0)) if detail == Detail::Small => vec!["-".to_owned()],
        Some(Picture::Heap(size @ 1..=MOST_STONES)) => {
            let stones = "o".repeat(*size as usize);
            vec![if detail == Detail::Full { format!("{stones} ({size})") } else { stones }]
        }
        Some(Picture::Heap(size)) => vec![counted(size, "stone")],
        Some(Picture::Lines(lines)) if lines.is_empty() => vec![String::new()],
        Some(Picture::Lines(lines)) => lines.iter().map(|line| printable(&line.replace('\t', "    "))).collect(),
        Some(Picture::Board(board)) => match storyboard.backdrop(panel).extent_for(board) {
            Some(extent) => grid(board, extent, detail),
            None => vec!["no cell".to_owned()],
        },
        Some(Picture::Graph(graph, marks)) => neighbours(graph, marks),
    }
}

/// What each part of the `scene` is called. A part that is alone needs no name.
pub(super) fn titles(scene: &Scene, detail: Detail) -> Vec<String> {
    let are_heaps = scene.panels.iter().all(|panel| panel.part.star_size().is_some());
    let naming = if are_heaps { Naming::Heaps } else { Naming::Source };
    let title = |index: usize| match detail {
        // The picture is that of the game itself.
        _ if scene.panels[index].part.negative_of().is_some() => format!("{}, swapped:", naming.number(index)),
        _ if scene.panels.len() == 1 => String::new(),
        Detail::Full => naming.number(index) + ":",
        Detail::Small if are_heaps => String::new(),
        Detail::Small => format!("{}:", index + 1),
    };
    (0..scene.panels.len()).map(title).collect()
}

#[cfg(feature = "page")]
pub(crate) fn full_titles(scene: &Scene) -> Vec<String> {
    titles(scene, Detail::Full)
}

/// The last line of a scene that does not show all its parts, or has none.
pub(super) fn remark(scene: &Scene) -> Option<String> {
    match scene.hidden {
        0 => scene.panels.is_empty().then(|| "nothing".to_owned()),
        hidden => Some(format!("and {}", counted(hidden, "more part"))),
    }
}

fn lines(storyboard: &Storyboard, scene: &Scene, detail: Detail) -> Vec<String> {
    let titles = titles(scene, detail);
    let margin = titles.iter().map(|title| title.len() + usize::from(!title.is_empty())).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (one, title) in scene.panels.iter().zip(&titles) {
        for (index, line) in panel(storyboard, one, detail).into_iter().enumerate() {
            lines.push(format!("{:margin$}{line}", if index == 0 { title } else { "" }).trim_end().to_owned());
        }
    }
    lines.extend(remark(scene));
    lines
}

/// The lines of a `scene` that is one of many.
pub(in crate::render) fn small(storyboard: &Storyboard, scene: &Scene) -> Vec<String> {
    lines(storyboard, scene, Detail::Small)
}

/// The last scene of the `storyboard`, with `indent` before each line.
pub(crate) fn latest(storyboard: &Storyboard, indent: &str) -> String {
    let lines = storyboard.scenes.last().map(|scene| lines(storyboard, scene, Detail::Full)).unwrap_or_default();
    lines.iter().map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n").collect()
}
