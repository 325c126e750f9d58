//! The built-ins on boards. One that is held as bits takes the bit operations of [`Board`], and any other is worked
//! on cell by cell.

use std::collections::BTreeSet;

use super::integer::{arith, negative};
use super::{VALUE_BYTES, room_for};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::{Arith, BoardOp};
use crate::lang::value::{Board, Cell, Type, Value, print};

pub(super) fn apply(op: BoardOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    if let Some(board) = Board::of(args[0])
        && let Some(result) = by_bits(op, board, args)
    {
        return Ok(result);
    }
    room_for(args[0].len().saturating_mul(2), budget)?;
    match op {
        BoardOp::Rect => rectangle(args[0].int(), args[1].int(), budget),
        BoardOp::Cells => read_picture(args[0].text()),
        BoardOp::Shift => moved(&cells_of(args[0]), Arith::Add, args[1].cell()),
        BoardOp::Transpose => Ok(board(cells_of(args[0]).into_iter().map(|(row, column)| (column, row)))),
        BoardOp::Trim => trimmed(&cells_of(args[0])),
        BoardOp::Components => Ok(components(cells_of(args[0]))),
        BoardOp::Canonical => canonical(&cells_of(args[0])),
        BoardOp::CanonicalUpright => canonical_upright(&cells_of(args[0])),
    }
}

/// The result of `op` on `board`, which is `args[0]`, if bit operations can find it.
#[inline]
fn by_bits(op: BoardOp, board: Board, args: &[&Value]) -> Option<Value> {
    match op {
        BoardOp::Shift => board.shift(args[1].cell()),
        BoardOp::Trim => board.trim(),
        BoardOp::Canonical => board.canonical(),
        BoardOp::CanonicalUpright => Some(board.canonical_upright()),

        BoardOp::Components => {
            let splits = std::iter::successors(board.split_first(), |(_, rest)| rest.split_first());
            Some(Value::list(splits.map(|(component, _)| component)))
        }
        BoardOp::Rect | BoardOp::Cells | BoardOp::Transpose => None,
    }
}

fn board(cells: impl IntoIterator<Item = Cell>) -> Value {
    Value::set(cells.into_iter().map(Value::from))
}

fn cells_of(board: &Value) -> Vec<Cell> {
    board.items().map(|cell| cell.cell()).collect()
}

fn rectangle(rows: i64, columns: i64, budget: &Budget) -> Result<Value> {
    if rows < 0 || columns < 0 {
        return Err(negative("rect", rows.min(columns)));
    }
    let count = budget.reserve_items(rows as u128 * columns as u128, VALUE_BYTES)? as i64;
    Ok(board((0..count).map(|index| (index / columns, index % columns))))
}

/// The board of the `cells` with an offset added or subtracted, as `op` says. Overflow is an error.
fn moved(cells: &[Cell], op: Arith, (rows, columns): Cell) -> Result<Value> {
    let cells = cells.iter().map(|&(row, column)| Ok((arith(op, row, rows)?, arith(op, column, columns)?)));
    cells.collect::<Result<Vec<Cell>>>().map(board)
}

/// The board of the `cells`, moved to the origin.
fn trimmed(cells: &[Cell]) -> Result<Value> {
    let top = cells.iter().map(|&(row, _)| row).min().unwrap_or(0);
    let left = cells.iter().map(|&(_, column)| column).min().unwrap_or(0);
    moved(cells, Arith::Subtract, (top, left))
}

/// One fixed choice among the eight rotations and reflections of the `cells`, each moved to the origin. It is the
/// choice that bits make: of those that are no wider than they are tall, the least if the cells are read from the last.
fn canonical(cells: &[Cell]) -> Result<Value> {
    let mut image = cells_of(&trimmed(cells)?);
    let mut upright = Vec::new();
    // Transposing and turning upside down by turns runs through all the images.
    for turn in 0..8 {
        for cell in &mut image {
            let (row, column) = *cell;
            *cell = if turn % 2 == 0 { (column, row) } else { (-row, column) };
        }
        let at_origin = cells_of(&trimmed(&image)?);
        if at_origin.iter().map(|&(row, _)| row).max() >= at_origin.iter().map(|&(_, column)| column).max() {
            upright.push(at_origin);
        }
    }
    Ok(least_from_the_last(upright))
}

/// The least of the `images`, if their cells are read from the last. As bits, that is the least number.
fn least_from_the_last(images: Vec<Vec<Cell>>) -> Value {
    board(images.into_iter().min_by(|a, b| a.iter().rev().cmp(b.iter().rev())).unwrap_or_default())
}

/// The least of the four images of the `cells` in which rows stay rows, each moved to the origin.
fn canonical_upright(cells: &[Cell]) -> Result<Value> {
    let at_origin = cells_of(&trimmed(cells)?);
    let mut images = Vec::new();
    for (down, right) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
        let mirrored: Vec<Cell> = at_origin.iter().map(|&(row, column)| (down * row, right * column)).collect();
        images.push(cells_of(&trimmed(&mirrored)?));
    }
    Ok(least_from_the_last(images))
}

/// The list of the components, in the order of their least cells. Each is found by breadth-first search.
fn components(cells: Vec<Cell>) -> Value {
    let mut rest: BTreeSet<Cell> = cells.into_iter().collect();
    Value::list(std::iter::from_fn(|| {
        let mut component = vec![rest.pop_first()?];
        let mut next = 0;
        while let Some(&(row, column)) = component.get(next) {
            for (down, right) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
                if let Some(neighbour) = row.checked_add(down).zip(column.checked_add(right))
                    && rest.remove(&neighbour)
                {
                    component.push(neighbour);
                }
            }
            next += 1;
        }
        Some(board(component))
    }))
}

/// The board that a picture such as `#.|.#` shows. Spaces and empty rows are ignored.
fn read_picture(text: &str) -> Result<Value> {
    let mut cells = Vec::new();
    for (row, line) in (0..).zip(text.split(['|', '\n']).filter(|line| !line.trim().is_empty())) {
        for (column, mark) in (0..).zip(line.chars().filter(|mark| !mark.is_whitespace())) {
            match mark {
                '#' => cells.push((row, column)),
                '.' => {}
                _ => {
                    let mark = print::brief(&Value::str(mark.to_string()), &Type::Str, 20);
                    return Err(Diagnostic::runtime(format!("{mark} in row {row} is not part of a picture"))
                        .help("`#` is a cell, `.` a gap, and `|` or a line break ends a row"));
                }
            }
        }
    }
    Ok(board(cells))
}
