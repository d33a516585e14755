//! Tables without borders, built a column at a time.

use comfy_table::{CellAlignment, presets};

use super::text::number;

pub struct Column {
    header: String,
    cells: Vec<String>,
    alignment: CellAlignment,
}

impl Column {
    pub fn left(header: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self { header: header.to_owned(), cells: cells.into_iter().collect(), alignment: CellAlignment::Left }
    }

    pub fn right(header: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self { alignment: CellAlignment::Right, ..Self::left(header, cells) }
    }

    /// Numbers to some significant digits, with their decimal points in line. `None` is an empty cell.
    pub fn numbers(header: &str, digits: usize, values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Self {
        let text = |value: Option<f64>| value.map(|value| number(value, digits)).unwrap_or_default();
        let cells: Vec<String> = values.into_iter().map(|value| text(value.into())).collect();
        let fraction = |cell: &String| cell.find(['.', 'e']).map_or(0, |point| cell.len() - point);
        let longest = cells.iter().map(fraction).max().unwrap_or(0);
        Self::right(header, cells.iter().map(|cell| cell.clone() + &" ".repeat(longest - fraction(cell))))
    }
}

/// Leaves out the columns that are empty, and fills short ones with empty cells.
pub fn render(mut columns: Vec<Column>) -> String {
    columns.retain(|column| column.cells.iter().any(|cell| !cell.is_empty()));
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|column| &column.header));
    for row in 0..columns.iter().map(|column| column.cells.len()).max().unwrap_or(0) {
        table.add_row(columns.iter().map(|column| column.cells.get(row).map_or("", String::as_str)));
    }
    for (drawn, column) in table.column_iter_mut().zip(&columns) {
        drawn.set_padding((2, 0)).set_cell_alignment(column.alignment);
    }
    table.trim_fmt() + "\n"
}
