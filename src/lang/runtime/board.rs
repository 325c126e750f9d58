//! Boards of any size. Those that are held as bits take the bit operations of [`Board`].

use std::collections::BTreeSet;

use super::integer::{arith, negative};
use super::{VALUE_BYTES, room_for};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::{Arith, BoardOp};
use crate::lang::value::{Board, Cell, Type, Value, print};

pub(super) fn apply(op: BoardOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let small = Board::of(args[0]).and_then(|board| match op {
        BoardOp::Shift => board.shift(args[1].cell()),
        BoardOp::Trim => board.trim(),
        BoardOp::Canonical => board.canonical(),
        BoardOp::Components => {
            let parts = std::iter::successors(board.split_first(), |(_, rest)| rest.split_first());
            Some(Value::list(parts.map(|(part, _)| part)))
        }
        _ => None,
    });
    small.map_or_else(|| cell_by_cell(op, args, budget), Ok)
}

fn board(cells: impl IntoIterator<Item = Cell>) -> Value {
    Value::set(cells.into_iter().map(Value::from))
}

fn moved(cells: &[Cell], op: Arith, (rows, columns): Cell) -> Result<Value> {
    let cells = cells.iter().map(|&(row, column)| Ok((arith(op, row, rows)?, arith(op, column, columns)?)));
    cells.collect::<Result<Vec<Cell>>>().map(board)
}

fn trimmed(cells: &[Cell]) -> Result<Value> {
    let least = |of: fn(&Cell) -> i64| cells.iter().map(of).min().unwrap_or(0);
    moved(cells, Arith::Subtract, (least(|cell| cell.0), least(|cell| cell.1)))
}

fn cell_by_cell(op: BoardOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    room_for(2 * args[0].len(), budget)?;
    let cells = || args[0].items().map(|cell| cell.cell()).collect::<Vec<Cell>>();
    match op {
        BoardOp::Rect => {
            let (rows, columns) = (args[0].int(), args[1].int());
            if rows < 0 || columns < 0 {
                return Err(negative("rect", rows.min(columns)));
            }
            let count = budget.reserve_items(rows as u128 * columns as u128, VALUE_BYTES)? as i64;
            Ok(board((0..count).map(|index| (index / columns, index % columns))))
        }
        BoardOp::Cells => picture(args[0].text()),
        BoardOp::Shift => moved(&cells(), Arith::Add, args[1].cell()),
        BoardOp::Transpose => Ok(board(cells().into_iter().map(|(row, column)| (column, row)))),
        BoardOp::Trim => trimmed(&cells()),
        BoardOp::Components => Ok(components(cells())),
        BoardOp::Canonical => {
            let home = trimmed(&cells())?;
            // A small board far from the origin must come out as it would near it.
            if let Some(form) = Board::of(&home).and_then(Board::canonical) {
                return Ok(form);
            }
            let mut image: Vec<Cell> = home.items().map(|cell| cell.cell()).collect();
            let mut least = home;
            for turn in 1..8 {
                image
                    .iter_mut()
                    .for_each(|cell| *cell = if turn % 2 == 1 { (cell.1, cell.0) } else { (-cell.0, cell.1) });
                least = least.min(trimmed(&image)?);
            }
            Ok(least)
        }
    }
}

fn components(cells: Vec<Cell>) -> Value {
    let mut rest: BTreeSet<Cell> = cells.into_iter().collect();
    Value::list(std::iter::from_fn(|| {
        let mut part = vec![rest.pop_first()?];
        let mut next = 0;
        while let Some(&(row, column)) = part.get(next) {
            let beside = [(-1, 0), (1, 0), (0, -1), (0, 1)]
                .map(|(down, right)| row.checked_add(down).zip(column.checked_add(right)));
            part.extend(beside.into_iter().flatten().filter(|cell| rest.remove(cell)));
            next += 1;
        }
        Some(board(part))
    }))
}

fn picture(text: &str) -> Result<Value> {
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
