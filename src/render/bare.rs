//! The lines of `print`: values with no quotes, brackets or commas, as the judge of a contest wants them.

use super::Page;
use super::layout::printable;
use crate::base::Result;
use crate::lang::value::print::{self, is_unprintable};
use crate::lang::value::{Type, Value};
use crate::query::{AnswerTable, Datum};

pub(super) fn write(table: &AnswerTable, page: &mut Page) -> Result<()> {
    for cell in &table.cells {
        let mut line = BareLine { page, has_word: false };
        match cell {
            Datum::Other(other) => line.value(&other.value, &other.ty)?,
            Datum::Int(_) | Datum::Grundy(_) | Datum::Missing => line.word(&cell.source(line.page.budget)?)?,
        }
        page.put("\n")?;
    }
    Ok(())
}

struct BareLine<'a, 'b> {
    page: &'a mut Page<'b>,
    has_word: bool,
}

impl BareLine<'_, '_> {
    fn word(&mut self, text: &str) -> Result<()> {
        if std::mem::replace(&mut self.has_word, true) {
            self.page.put(" ")?;
        }
        self.page.put(text)
    }

    fn value(&mut self, value: &Value, ty: &Type) -> Result<()> {
        self.page.budget.tick(1)?;
        match ty {
            Type::Str => {
                self.page.budget.tick(value.text().len() / 4)?;
                self.word(&harmless(value.text()))
            }
            Type::Tuple(_) | Type::List(_) | Type::Set(_) | Type::Map(_) => {
                value.items().zip(ty.children().iter().cycle()).try_for_each(|(item, ty)| self.value(&item, ty))
            }
            Type::Form => self.word(&value.form().exact(self.page.budget)?),
            Type::Int | Type::Nat | Type::Hole => self.word(&value.int().to_string()),
            Type::Bool | Type::State(_) | Type::Graph | Type::Position => {
                self.word(&print::source(value, ty, self.page.budget)?)
            }
        }
    }
}

/// As [`printable`], but line breaks and tabs stay.
fn harmless(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    if text.contains(is_unprintable) {
        text.split('\n').map(line).collect::<Vec<_>>().join("\n")
    } else {
        text.to_owned()
    }
}
