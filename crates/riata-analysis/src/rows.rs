//! Encoded rows, lent to the core without a copy.

use riata::Data;
use riata_table::{Design, Matrix};

/// The encoder's matrix as the core's.
pub(crate) fn view(x: &Matrix) -> riata::Result<riata::Matrix<'_>> {
    match x {
        Matrix::Dense { rows, columns, values } => riata::Matrix::column_major(*rows, *columns, values),
        Matrix::Sparse { rows, starts, indices, values } => {
            riata::Matrix::csc(*rows, x.columns(), starts, indices, values)
        }
    }
}

pub(crate) fn weight(design: &Design, row: usize) -> f64 {
    design.weights.as_ref().map_or(1.0, |weights| weights[row])
}

/// Calls `work` on a design, or on one batch of a design, as the core's data.
pub(crate) fn with_data<T>(design: &Design, work: impl FnOnce(&Data) -> riata::Result<T>) -> riata::Result<T> {
    let folds = design.folds.as_ref().map(|folds| folds.iter().map(|&fold| fold as u64).collect::<Vec<_>>());
    work(&Data {
        x: &view(&design.x)?,
        y: &design.y,
        weights: design.weights.as_deref(),
        offset: design.offset.as_deref(),
        groups: design.groups.as_deref(),
        folds: folds.as_deref(),
    })
}
