//! Some sparse columns in a small copy that coordinate descent can run through: scaled, in single precision.

use super::{Matrix, Profile};
use crate::numeric::singles::Singles;

pub struct Compact {
    starts: Vec<usize>,
    entries: Vec<(u32, f32)>,
    /// The centre of each column as it is stored.
    pub centres: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Column<'a>(pub &'a [(u32, f32)]);

impl Compact {
    /// These columns over their standard deviations, on the rows that have weight.
    pub fn new(matrix: &Matrix, columns: &[usize], profile: &Profile, weights: &[f64]) -> Self {
        let mut entries = Vec::with_capacity(columns.iter().map(|&column| matrix.column_entries(column)).sum());
        let (mut starts, mut centres) = (vec![0], Vec::with_capacity(columns.len()));
        for &column in columns {
            let (origin, per_scale) = (profile.origin(column), profile.variance[column].sqrt().recip());
            matrix.visit_column(
                column,
                origin,
                #[inline(always)]
                |row, value| {
                    if weights[row] > 0.0 {
                        entries.push((row as u32, (value * per_scale) as f32));
                    }
                },
            );
            starts.push(entries.len());
            centres.push((profile.centre[column] - origin) * per_scale);
        }
        Self { starts, entries, centres }
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.starts.windows(2).map(|ends| Column(&self.entries[ends[0]..ends[1]]))
    }
}

impl Column<'_> {
    /// Two running sums, so that each addition need not wait for the last.
    #[inline(always)]
    pub fn dot<const N: usize>(self, vector: &[Singles<N>]) -> Singles<N> {
        let ((pairs, last), mut even, mut odd) = (self.0.as_chunks(), Singles::ZERO, Singles::ZERO);
        for &[first, second] in pairs {
            even += vector[first.0 as usize] * first.1;
            odd += vector[second.0 as usize] * second.1;
        }
        last.iter().fold(even + odd, |sum, &(row, value)| sum + vector[row as usize] * value)
    }
}
