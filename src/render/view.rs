//! An answer as blocks for the web page or a notebook to lay out: paragraphs, code, tables and pictures.

use serde_json::{Value as Json, json};

use super::layout::{Style, printable};
use super::page::Page;
use super::prose::{self, Block};
use super::sheet::{Row, Sheet, SheetCell};
use crate::base::{Budget, Result, abridge, counted};
use crate::query::{Answer, AnswerTable, Format, Settings};

/// A browser is slow to lay out more than this.
const MOST_CELLS: usize = 6_000;
const MOST_COLUMNS: usize = 100;
const WIDEST_CELL: usize = 400;
const LONGEST_TEXT: usize = 50_000;
const CUT_NOTE: &str = if cfg!(feature = "page") {
    "This is only the first part. A download has all of it."
} else {
    "This is only the first part. `print(report)` has all of it."
};
const TO_SEE_A_LARGE_GRAPH: &str = if cfg!(feature = "page") { "Download it" } else { "Take `report.format(\"dot\")`" };

fn paragraph(text: &str) -> Json {
    json!({"kind": "paragraph", "text": abridge(text, LONGEST_TEXT)})
}

fn code(text: &str) -> Vec<Json> {
    let shown = abridge(text.trim_end(), LONGEST_TEXT);
    let mut blocks = vec![json!({"kind": "code", "text": shown})];
    if shown != text.trim_end() {
        blocks.push(paragraph(CUT_NOTE));
    }
    blocks
}

fn cells(row: &Row) -> Json {
    let cell = |cell: &SheetCell| {
        let kind = if cell.is_losing {
            "losing"
        } else if cell.is_number {
            "number"
        } else {
            "text"
        };
        json!({"kind": kind, "text": abridge(&printable(&cell.text), WIDEST_CELL)})
    };
    row.iter().take(MOST_COLUMNS).map(cell).collect()
}

fn table(header: Option<&Row>, rows: &[Row], is_grid: bool) -> Json {
    let rows: Json = rows.iter().map(cells).collect();
    json!({"kind": "table", "header": header.map(cells), "rows": rows, "isGrid": is_grid})
}

fn sheet(answer: &Answer, budget: &Budget) -> Result<Vec<Json>> {
    let mut sheet = Sheet::for_reading(answer, budget)?;
    let rows = sheet.next_rows(MOST_CELLS / sheet.width().clamp(1, MOST_COLUMNS));
    let mut blocks = vec![if rows.is_empty() {
        paragraph("There is no row.")
    } else {
        table(Some(&sheet.header), &rows, sheet.is_grid)
    }];
    if sheet.width() > MOST_COLUMNS || !sheet.next_rows(1).is_empty() {
        blocks.push(paragraph(CUT_NOTE));
    }
    Ok(blocks)
}

fn text(answer: &Answer, budget: &Budget) -> Result<Vec<Json>> {
    let mut blocks = Vec::new();
    for block in prose::blocks(answer, Style::UNSET, budget)? {
        match block {
            Block::Paragraph(line) => blocks.push(paragraph(&line)),
            Block::Code(line) => blocks.extend(code(line.strip_prefix("  ").unwrap_or(&line))),
            Block::Rows(all) => {
                let shown = all.iter().take(MOST_CELLS / all[0].len().max(1));
                let rows: Vec<Row> = shown.map(|row| row.iter().map(|cell| SheetCell::read(cell)).collect()).collect();
                blocks.push(table(None, &rows, false));
                if rows.len() < all.len() {
                    blocks.push(paragraph(CUT_NOTE));
                }
            }
        }
    }
    Ok(blocks)
}

/// The whole of `answer`, in the format of the `settings`. A table that was stopped has the rows that it has finished.
pub(crate) fn written(answer: &Answer, settings: &Settings) -> Result<String> {
    let budget = answer.writing_budget(&settings.limits);
    let mut text = String::new();
    let mut append = |more: &str| {
        text += more;
        Ok(())
    };
    let mut page = Page::new(&mut append, Style::PLAIN, &budget);
    page.offset = settings.offset;
    super::write(answer, super::format_of(answer, settings.format()), &mut page)?;
    page.flush()?;
    Ok(text)
}

fn picture(answer: &Answer, description: &str, settings: &Settings) -> Result<Json> {
    let mut settings = settings.clone();
    settings.set("format", "svg")?;
    Ok(json!({"kind": "picture", "svg": written(answer, &settings)?, "description": description}))
}

fn of_table(answer: &Answer, table: &AnswerTable, settings: &Settings, budget: &Budget) -> Result<Vec<Json>> {
    if table.is_bare {
        return Ok(code(&written(answer, settings)?));
    }
    if table.shows_outcomes {
        return sheet(&Answer::Table(table.of_outcomes(budget)?), budget);
    }
    let mut blocks = if table.rows == 0 && table.losing.is_some() { vec![] } else { sheet(answer, budget)? };
    if let Some(count) = table.losing {
        let first = if table.stop().is_some() { "the first " } else { "" };
        blocks.push(paragraph(&format!("{} of {first}{}", counted(count.lost, "losing position"), count.tried)));
    }
    Ok(blocks)
}

pub(crate) fn blocks(answer: &Answer, settings: &Settings) -> Result<Vec<Json>> {
    let budget = &answer.writing_budget(&settings.limits);
    if settings.format() != Format::Text && !matches!(answer, Answer::Done { .. }) {
        return Ok(code(&written(answer, settings)?));
    }
    Ok(match answer {
        Answer::Value { .. } | Answer::Page(_) => code(&super::text::answer(answer, Style::UNSET, budget)?),
        Answer::Table(table) => of_table(answer, table, settings, budget)?,
        Answer::Games(_) => sheet(answer, budget)?,
        Answer::Plot { title, .. } => vec![picture(answer, &format!("A plot of {title}"), settings)?],
        Answer::Show(shown) => vec![picture(answer, &super::scene::text::latest(&shown.storyboard, ""), settings)?],
        Answer::Graph(graph) if graph.can_be_drawn => {
            vec![picture(answer, &format!("The positions and moves of {}", graph.name.brief()), settings)?]
        }
        Answer::Graph(graph) => {
            let size = counted(graph.vertices.len(), "position");
            vec![paragraph(&format!(
                "With {size} the graph is too large to draw. {TO_SEE_A_LARGE_GRAPH}, or try `set depth 1`."
            ))]
        }
        Answer::Thermograph(_) => [vec![picture(answer, "The thermograph", settings)?], text(answer, budget)?].concat(),
        Answer::Line(line) if line.pictures().is_some() => {
            [text(answer, budget)?, vec![picture(answer, "The position after each move", settings)?]].concat()
        }
        _ => text(answer, budget)?,
    })
}

/// The formats that `answer` can be downloaded in.
#[cfg(feature = "page")]
pub(crate) fn formats(answer: &Answer) -> Vec<Format> {
    use Format::{Bfile, Csv, Dot, Json, Latex, Markdown, Svg, Text, Tikz};
    let mut formats = vec![Text, Json, Csv, Markdown, Latex];
    match answer {
        Answer::Nothing
        | Answer::Quit
        | Answer::Done { .. }
        | Answer::Page(_)
        | Answer::Settings(_)
        | Answer::Stats { .. } => formats.clear(),
        Answer::Graph(graph) if graph.can_be_drawn => formats = vec![Svg, Tikz, Latex, Dot, Json],
        Answer::Graph(_) => formats = vec![Dot, Json],
        Answer::Show(_) => formats = vec![Svg, Tikz, Latex, Text, Json],
        Answer::Line(line) if line.storyboard.is_some() => formats.extend([Svg, Tikz]),
        Answer::Thermograph(_) => formats.extend([Svg, Tikz]),
        Answer::Table(table) | Answer::Plot { table, .. } => {
            if table.is_sequence() {
                formats.push(Bfile);
            }
            let has_points = table.losing.is_some() && table.rows > 0 && table.columns.len() <= 2;
            if has_points || matches!(answer, Answer::Plot { .. }) {
                formats.extend([Svg, Tikz]);
            }
        }
        _ => {}
    }
    formats
}
