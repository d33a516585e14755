//! Which terms the page shows, when there are too many to show all.

use std::collections::HashSet;

use riata::{Model, Stability};

use crate::stops::Stops;

/// The terms that the table can list and the thresholding picture explain.
const MAX_TERMS: usize = 200;
/// The terms that have a line in the path charts: the first of those.
pub(crate) const MAX_LINES: usize = 40;

/// The columns that matter, most important first.
pub(crate) fn columns(stops: &Stops, scales: &[f64], stability: Option<&Stability>) -> Vec<usize> {
    let kept = by_size(&stops.models[stops.chosen], scales);
    let entering = distinct(stops.models.iter().flat_map(|model| by_size(model, scales)));
    let stable = stability.iter().flat_map(|stability| &stability.selected);
    let groups = stability.iter().flat_map(|stability| &stability.stand_ins);
    let stand_ins = groups.filter(|group| kept.contains(&group.column)).flat_map(|group| &group.others);
    // Each kind gets a share before any takes the rest, so that the page is of use at both ends of the slider.
    let candidates = (kept.iter().take(MAX_LINES * 3 / 4))
        .chain(stable)
        .chain(entering.iter().take(MAX_LINES))
        .chain(kept.iter().take(MAX_TERMS * 3 / 4))
        .chain(stand_ins.map(|other| &other.column).take(MAX_LINES))
        .chain(&kept)
        .chain(&entering);
    distinct(candidates.copied().chain(0..scales.len()))
}

/// A model's columns, the largest standardised effect first.
fn by_size(model: &Model, scales: &[f64]) -> Vec<usize> {
    let mut sizes: Vec<_> = model.terms.iter().map(|&(column, value)| (column, value.abs() * scales[column])).collect();
    sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
    sizes.into_iter().map(|size| size.0).collect()
}

fn distinct(columns: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    columns.filter(|&column| seen.insert(column)).take(MAX_TERMS).collect()
}
