//! Makes a list of the rows or the fields of a text.

use std::num::IntErrorKind;
use std::ops::ControlFlow;

use super::misfit;
use super::rows::{self, DELIMITERS, Row, RowVisitor, Separator};
use crate::base::{Budget, Diagnostic, Result, counted};
use crate::lang::value::{Graph, Type, Value, print};

/// The delimiter is chosen by this many rows from the top.
const SAMPLED_ROWS: usize = 200;
const TICKS_PER_FIELD: usize = 8;
/// The characters of a field that an error quotes.
const QUOTED_WIDTH: usize = 40;
/// The memory that an edge takes while a graph is built.
const EDGE_BYTES: usize = 48;

/// What the items of the list are. Each type here is that of one field.
#[derive(Debug)]
pub(super) enum TableShape {
    /// `[T]`: every field.
    Fields(Type),
    /// `[[T]]`: a list for each row.
    Lists(Type),
    /// `[(A, B, …)]`: a tuple for each row.
    Tuples(Vec<Type>),
}

/// Why a row does not fit its type.
enum RowError {
    Misfit { problem: String, help: &'static str },
    Stopped(Diagnostic),
}

fn is_field_type(ty: &Type) -> bool {
    ty.is_scalar() || matches!(ty, Type::Str | Type::Graph)
}

/// Whether `field` is a number in any notation, such as `2.5`, `1,000` or `1e3`, and so no part of a header.
fn is_number(field: &str) -> bool {
    let starts_with_digit = field.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(char::is_numeric);
    starts_with_digit && !field.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'))
}

fn integer(field: &str) -> Result<i64, &'static str> {
    let parsed = match field.strip_prefix('−') {
        Some(digits) => format!("-{digits}").parse(),
        None => field.parse(),
    };
    parsed.map_err(|error: std::num::ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => "does not fit 64 bits",
        IntErrorKind::Empty => "is empty",
        _ => "is not an integer",
    })
}

/// The value of type `ty` that a `field` spells, or the end of a sentence that says why there is none.
fn field_value(field: &str, ty: &Type) -> Result<Value, String> {
    match ty {
        Type::Int | Type::Hole => Ok(Value::Int(integer(field)?)),
        Type::Nat => match integer(field)? {
            ..0 => Err("is negative, but the type says `nat`".to_owned()),
            number => Ok(Value::Int(number)),
        },
        Type::Bool => match field.to_lowercase().as_str() {
            "true" | "1" => Ok(Value::bool(true)),
            "false" | "0" => Ok(Value::bool(false)),
            _ => Err("is neither true nor false".to_owned()),
        },
        Type::State(state) => match state.members.iter().position(|member| member == field) {
            Some(index) => Ok(Value::Int(index as i64)),
            None => Err(format!("is not a member of `{}`", state.name)),
        },
        Type::Str => Ok(Value::str(field)),
        Type::Graph => Graph::from_graph6(field).map(Value::from).map_err(|why| format!("is not graph6: {why}")),
        Type::Tuple(_) | Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Form | Type::Position => {
            unreachable!("a shape has only types of fields")
        }
    }
}

/// The value of the field at `index` of a row.
fn read_field(index: usize, field: &str, ty: &Type, budget: &Budget) -> Result<Value, RowError> {
    budget.tick(TICKS_PER_FIELD).map_err(RowError::Stopped)?;
    if *ty == Type::Graph {
        budget.reserve_items(Graph::most_edges_in_graph6(field), EDGE_BYTES).map_err(RowError::Stopped)?;
    }
    field_value(field, ty).map_err(|why| {
        let quoted = print::brief(&Value::str(field), &Type::Str, QUOTED_WIDTH);
        let help = if field.is_empty() {
            "fill it in, or remove that row or column"
        } else if field.contains([',', ';']) && is_number(field) {
            "a number holds no separator; commas or semicolons part fields only in a file named .csv"
        } else {
            "mend that field, or read it as a `str`"
        };
        RowError::Misfit { problem: format!("field {}, {quoted}, {why}", index + 1), help }
    })
}

impl TableShape {
    /// `None` if text cannot be read as the `declared` type.
    pub fn of(declared: &Type) -> Option<TableShape> {
        let Type::List(item) = declared else { return None };
        if is_field_type(item) {
            return Some(TableShape::Fields(Type::clone(item)));
        }
        if !item.children().iter().all(is_field_type) {
            return None;
        }
        if let Type::List(field) = &**item {
            return Some(TableShape::Lists(Type::clone(field)));
        }
        matches!(**item, Type::Tuple(_)).then(|| TableShape::Tuples(item.children().to_vec()))
    }

    fn asks_for_numbers(&self) -> bool {
        let is_integer = |ty: &Type| matches!(ty, Type::Int | Type::Nat);
        match self {
            TableShape::Fields(ty) | TableShape::Lists(ty) => is_integer(ty),
            TableShape::Tuples(types) => types.iter().any(is_integer),
        }
    }

    /// Adds the items of one `row`. After an error, some of them may have been added.
    fn add_row(&self, row: &Row, items: &mut Vec<Value>, budget: &Budget) -> Result<(), RowError> {
        let fields = row.fields.iter().enumerate();
        match self {
            TableShape::Fields(ty) => {
                for (index, field) in fields.filter(|(_, field)| !field.is_empty()) {
                    items.push(read_field(index, field, ty, budget)?);
                }
            }
            TableShape::Lists(ty) => {
                let values = fields.map(|(index, field)| read_field(index, field, ty, budget));
                items.push(Value::compact_list(values.collect::<Result<_, _>>()?));
            }
            TableShape::Tuples(types) => {
                if !(row.fields.len()..=row.width).contains(&types.len()) {
                    let problem = format!(
                        "this row has {}, but the type has {}",
                        counted(row.fields.len(), "field"),
                        types.len()
                    );
                    let help = "mend that row, or read rows of any length as `[[int]]` or `[[str]]`";
                    return Err(RowError::Misfit { problem, help });
                }
                let value = |(index, ty)| read_field(index, row.fields.get(index).copied().unwrap_or(""), ty, budget);
                items.push(Value::tuple(types.iter().enumerate().map(value).collect::<Result<_, _>>()?));
            }
        }
        Ok(())
    }

    /// The delimiter with which the most rows at the top of `text` fit. Among equals it is one that parts most of those
    /// rows, and failing that the `usual` one.
    fn delimiter(&self, text: &str, usual: u8, budget: &Budget) -> u8 {
        let merit = |delimiter: u8| {
            let mut sampled = 0;
            let mut fitting = 0;
            let mut parted = 0;
            let _ = rows::by_delimiter(text, delimiter, &mut |row| {
                sampled += 1;
                fitting += usize::from(self.add_row(&row, &mut Vec::new(), budget).is_ok());
                parted += usize::from(row.width > 1);
                if sampled < SAMPLED_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            (fitting, if 2 * parted > sampled { parted } else { 0 }, delimiter == usual)
        };
        let best = || DELIMITERS.into_iter().max_by_key(|&delimiter| merit(delimiter)).unwrap_or(usual);
        rows::declared_delimiter(text).unwrap_or_else(best)
    }

    /// Whether `row` is as wide as the rows of data, if those have one width and a field that need not be a number.
    fn could_be_data(&self, row: &Row) -> bool {
        matches!(self, TableShape::Tuples(types) if types.contains(&Type::Str) && (row.fields.len()..=row.width).contains(&types.len()))
    }

    /// The list that `text` holds, and a warning if a row that was skipped may be data. Errors call the text by `name`.
    pub fn read(
        &self,
        name: &str,
        text: &str,
        separator: Separator,
        budget: &Budget,
    ) -> Result<(Value, Option<Diagnostic>)> {
        let mut items = Vec::new();
        // The error of the last row that was taken for a title or a header.
        let mut skipped = None;
        let mut has_header = false;
        let mut doubt = None;
        let visit: &mut RowVisitor<Diagnostic> = &mut |row| {
            let is_at_top = items.is_empty();
            match self.add_row(&row, &mut items, budget) {
                Ok(()) => ControlFlow::Continue(()),
                Err(RowError::Stopped(stop)) => ControlFlow::Break(stop),
                Err(RowError::Misfit { problem, help }) => {
                    let error = misfit(name, row.line, &problem).help(help);
                    if !is_at_top || !self.asks_for_numbers() {
                        return ControlFlow::Break(error);
                    }
                    if row.fields.iter().any(|field| is_number(field)) {
                        return ControlFlow::Break(
                            error.note("a row that holds a number is not skipped as a title or a header"),
                        );
                    }
                    if has_header && self.could_be_data(&row) {
                        let warning = Diagnostic::warning(format!(
                            "{name}, line {}: this row is skipped, as a second header",
                            row.line
                        ));
                        doubt = Some(warning.note(problem).help("if it is data, give it its number"));
                    }
                    has_header |= self.could_be_data(&row) && row.fields.len() == row.width;
                    skipped = Some(error);
                    ControlFlow::Continue(())
                }
            }
        };
        let ended = match separator {
            Separator::WhiteSpace => rows::by_white_space(text, visit),
            Separator::Usually(usual) => rows::by_delimiter(text, self.delimiter(text, usual, budget), visit),
        };
        match (ended, skipped) {
            (ControlFlow::Break(error), _) => Err(error),
            (_, Some(error)) if items.is_empty() => Err(error.note("no row of the file fits the type")),
            _ => {
                budget.reserve_items(items.len() as u128, 0)?;
                Ok((Value::compact_list(items), doubt))
            }
        }
    }
}
