//! What the warnings need to know of the target and of some terms. The outlines of blocks of rows merge.

use riata_table::Design;

/// The least and the greatest of some numbers.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub least: f64,
    pub most: f64,
}

impl Extent {
    const EMPTY: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn of(values: impl Iterator<Item = f64>) -> Self {
        values.fold(Self::EMPTY, |extent, value| extent.join(Self { least: value, most: value }))
    }

    fn join(self, other: Self) -> Self {
        Self {
            least: if other.least < self.least { other.least } else { self.least },
            most: if other.most > self.most { other.most } else { self.most },
        }
    }
}

/// A column's mean, and its sums of products about the means: with itself, and with each form of the target.
#[derive(Clone, Copy)]
struct Column {
    extent: Extent,
    mean: f64,
    square: f64,
    cross: [f64; 2],
}

impl Column {
    /// `targets` are centred.
    fn of(values: &[f64], targets: &[[f64; 2]]) -> Self {
        // Summing from the first value keeps the digits of a column with a large mean.
        let (first, mut extent, mut sum, mut square, mut cross) = (values[0], Extent::EMPTY, 0.0, 0.0, [0.0; 2]);
        for (&value, target) in values.iter().zip(targets) {
            let apart = value - first;
            extent = extent.join(Extent { least: value, most: value });
            (sum, square) = (sum + apart, square + apart * apart);
            cross = [cross[0] + apart * target[0], cross[1] + apart * target[1]];
        }
        let shift = sum / values.len() as f64;
        Self { extent, mean: first + shift, square: square - sum * shift, cross }
    }
}

#[derive(Default)]
pub(crate) struct Outline {
    rows: f64,
    /// The target in its own units and as it is fitted, and then the terms.
    columns: Vec<Column>,
    /// The first few distinct values of the target.
    pub target_values: Vec<f64>,
    pub largest_weight: f64,
    pub total_weight: f64,
    /// Of the target less the offset.
    response: Option<Extent>,
}

const TARGETS: usize = 2;

impl Outline {
    /// Of a design that has rows. The other methods count terms by their place in `terms`.
    pub fn of(design: &Design, terms: &[usize], log_target: bool) -> Self {
        let (y, rows) = (&design.y, design.y.len() as f64);
        let original: Vec<f64> = y.iter().map(|&y| if log_target { y.exp() } else { y }).collect();
        let means = [&original, y].map(|values| values.iter().map(|value| value - values[0]).sum::<f64>() / rows);
        let centre = |(a, b): (&f64, &f64)| [a - original[0] - means[0], b - y[0] - means[1]];
        let centred: Vec<[f64; 2]> = original.iter().zip(y).map(centre).collect();
        let targets = [&original, y].map(|values| Column::of(values, &centred));
        let offset = |row: usize| design.offset.as_ref().map_or(0.0, |offset| offset[row]);
        let weights = design.weights.as_deref();
        Self {
            rows,
            columns: targets
                .into_iter()
                .chain(terms.iter().map(|&term| Column::of(&design.x.column(term), &centred)))
                .collect(),
            target_values: few_values(y),
            largest_weight: weights.map_or(1.0, |weights| Extent::of(weights.iter().copied()).most),
            total_weight: weights.map_or(rows, |weights| weights.iter().sum()),
            response: Some(Extent::of((0..y.len()).map(|row| y[row] - offset(row)))),
        }
    }

    pub fn merge(&mut self, later: Self) {
        if self.rows == 0.0 {
            *self = later;
            return;
        }
        let share = later.rows / (self.rows + later.rows);
        let targets_apart = [0, 1].map(|target| later.columns[target].mean - self.columns[target].mean);
        for (ours, theirs) in self.columns.iter_mut().zip(later.columns) {
            let apart = theirs.mean - ours.mean;
            let pull = apart * self.rows * share;
            *ours = Column {
                extent: ours.extent.join(theirs.extent),
                mean: ours.mean + share * apart,
                square: ours.square + theirs.square + pull * apart,
                cross: [0, 1].map(|target| ours.cross[target] + theirs.cross[target] + pull * targets_apart[target]),
            };
        }
        self.rows += later.rows;
        self.target_values = few_values(&[&self.target_values[..], &later.target_values].concat());
        self.largest_weight = self.largest_weight.max(later.largest_weight);
        self.total_weight += later.total_weight;
        self.response = self.response.zip(later.response).map(|(ours, theirs)| ours.join(theirs));
    }

    /// A term's correlation with the target in its own units, and as it is fitted. NaN if either is constant.
    pub fn correlations(&self, term: usize) -> [f64; 2] {
        let term = &self.columns[TARGETS + term];
        [0, 1].map(|target| term.cross[target] / (term.square.sqrt() * self.columns[target].square.sqrt()))
    }

    /// A bound on the size of any row's residual, for squared error and an outline of all terms.
    pub fn largest_residual(&self, model: &riata::Model) -> f64 {
        let Some(Extent { mut least, mut most }) = self.response else { return 0.0 };
        for &(term, coefficient) in &model.terms {
            let extent = self.columns[TARGETS + term].extent;
            let part = Extent::of([extent.least, extent.most].into_iter().map(|value| coefficient * value));
            (least, most) = (least - part.most, most - part.least);
        }
        (least - model.intercept).abs().max((most - model.intercept).abs())
    }
}

/// The first three distinct values, which is enough to tell whether there are just two.
pub(crate) fn few_values(values: &[f64]) -> Vec<f64> {
    let mut distinct = Vec::new();
    for value in values {
        if !distinct.contains(value) {
            distinct.push(*value);
        }
        if distinct.len() == 3 {
            break;
        }
    }
    distinct
}
