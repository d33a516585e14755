//! Random problems, and the optimality conditions worked out from scratch with plain loops.

#![allow(dead_code, reason = "each test program uses its own part")]

use fastrand::Rng;
use riata::{Convention, Data, Family, Matrix, Model, Options};

#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Columns,
    Rows,
    SingleColumns,
    SingleRows,
    Csc,
    Csr,
}

pub const STORAGES: [Storage; 6] =
    [Storage::Columns, Storage::Rows, Storage::SingleColumns, Storage::SingleRows, Storage::Csc, Storage::Csr];

#[derive(Clone, Default)]
pub struct Case {
    pub columns: Vec<Vec<f64>>,
    pub y: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    pub offset: Option<Vec<f64>>,
    pub groups: Option<Vec<u64>>,
    pub folds: Option<Vec<u64>>,
}

pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

pub fn at(lambda: f64) -> Options {
    Options { lambda: Some(lambda), standardize: false, ..Default::default() }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], within: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within), "{found:?} is not {expected:?}");
}

/// The intercept, then the coefficients.
pub fn answer(model: &Model) -> Vec<f64> {
    [vec![model.intercept], model.coefficients()].concat()
}

impl Case {
    pub fn new(columns: &[&[f64]], y: &[f64]) -> Self {
        Self { columns: columns.iter().map(|column| column.to_vec()).collect(), y: y.to_vec(), ..Self::default() }
    }

    /// Columns that share a factor and differ in mean and scale. Single precision holds every value exactly.
    pub fn random(
        random: &mut Rng,
        (rows, columns): (usize, usize),
        family: Family,
        correlation: f64,
        density: f64,
    ) -> Self {
        let shared: Vec<f64> = (0..rows).map(|_| normal(random)).collect();
        let (mut case, mut signal) = (Self::default(), vec![0.0; rows]);
        for column in 0..columns {
            let (mean, scale) = (normal(random), normal(random).exp());
            let value = |shared: &f64| {
                let value = mean + correlation.sqrt() * shared + (1.0 - correlation).sqrt() * normal(random);
                if random.f64() < density { f64::from((value * scale) as f32) } else { 0.0 }
            };
            let values: Vec<f64> = shared.iter().map(value).collect();
            if column < 5 {
                let effect = if column % 2 == 0 { 0.6 } else { -0.6 } / scale;
                signal.iter_mut().zip(&values).for_each(|(signal, value)| *signal += effect * value);
            }
            case.columns.push(values);
        }
        let mean = signal.iter().sum::<f64>() / rows as f64;
        let outcome = |(row, signal): (usize, &f64)| match family {
            Family::Gaussian => signal + 0.5 * normal(random),
            // Some rows are fixed, so that every fold's training rows have both kinds.
            _ if row < 4 => (row % 2) as f64,
            Family::Binomial => f64::from(random.f64() < family.mean(2.0 * (signal - mean))),
            Family::Poisson => (2.0 * random.f64() * (signal - mean + 0.5).min(5.0).exp()).floor(),
        };
        case.y = signal.iter().enumerate().map(outcome).collect();
        case
    }

    pub fn rows(&self, keep: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| keep.iter().map(|&row| values[row]).collect::<Vec<f64>>();
        let (weights, offset) = (self.weights.as_ref().map(pick), self.offset.as_ref().map(pick));
        Self { columns: self.columns.iter().map(pick).collect(), y: pick(&self.y), weights, offset, ..Self::default() }
    }

    pub fn with<T>(&self, storage: Storage, run: impl FnOnce(&Data) -> T) -> T {
        let (rows, columns) = (self.columns.first().map_or(0, Vec::len), self.columns.len());
        let lines: Vec<Vec<f64>> = match storage {
            Storage::Columns | Storage::SingleColumns | Storage::Csc => self.columns.clone(),
            _ => (0..rows).map(|row| self.columns.iter().map(|column| column[row]).collect()).collect(),
        };
        let dense = lines.concat();
        let single: Vec<f32> = dense.iter().map(|&value| value as f32).collect();
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for line in &lines {
            for (index, &value) in line.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                indices.push(index as u32);
                values.push(value);
            }
            starts.push(values.len());
        }
        let x = match storage {
            Storage::Columns => Matrix::column_major(rows, columns, &dense),
            Storage::Rows => Matrix::row_major(rows, columns, &dense),
            Storage::SingleColumns => Matrix::column_major(rows, columns, &single),
            Storage::SingleRows => Matrix::row_major(rows, columns, &single),
            Storage::Csc => Matrix::csc(rows, columns, &starts, &indices, &values),
            Storage::Csr => Matrix::csr(rows, columns, &starts, &indices, &values),
        };
        run(&Data {
            weights: self.weights.as_deref(),
            offset: self.offset.as_deref(),
            groups: self.groups.as_deref(),
            folds: self.folds.as_deref(),
            ..Data::new(&x.unwrap(), &self.y)
        })
    }

    pub fn try_fit(&self, options: &Options) -> riata::Result<riata::Fit> {
        self.with(Storage::Columns, |data| riata::fit(data, options))
    }

    #[track_caller]
    pub fn fit(&self, options: &Options) -> Model {
        let model = self.try_fit(options).unwrap().model;
        assert!(model.converged, "gap {}", model.gap);
        model
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        let rows = (0..self.y.len()).filter(|&row| self.weight(row) > 0.0);
        rows.clone().map(|row| self.weight(row) * value(row)).sum::<f64>()
            / rows.map(|row| self.weight(row)).sum::<f64>()
    }

    fn offset(&self, row: usize) -> f64 {
        self.offset.as_ref().map_or(0.0, |offset| offset[row])
    }

    pub fn linear(&self, model: &Model) -> Vec<f64> {
        let terms =
            |row: usize| model.terms.iter().map(|&(column, beta)| beta * self.columns[column][row]).sum::<f64>();
        (0..self.y.len()).map(|row| model.intercept + self.offset(row) + terms(row)).collect()
    }

    pub fn deviance(&self, model: &Model) -> f64 {
        let linear = self.linear(model);
        self.mean(|row| match (model.family, self.y[row], linear[row]) {
            (Family::Gaussian, y, eta) => (y - eta).powi(2),
            (Family::Binomial, y, eta) => 2.0 * (eta.max(0.0) + (-eta.abs()).exp().ln_1p() - y * eta),
            (Family::Poisson, y, eta) => 2.0 * (eta.exp() - y + if y > 0.0 { y * (y.ln() - eta) } else { 0.0 }),
        })
    }

    /// The largest breach of the optimality conditions, relative to the penalty's slope.
    pub fn breach(&self, options: &Options, model: &Model) -> f64 {
        let spread = |value: &dyn Fn(usize) -> f64| {
            let centre = if options.fit_intercept { self.mean(value) } else { 0.0 };
            (centre, self.mean(|row| (value(row) - centre).powi(2)).sqrt())
        };
        let lambda = match options.convention {
            Convention::HalfMse => model.lambda,
            Convention::Mse => model.lambda / 2.0,
            Convention::HalfSse => model.lambda / (0..self.y.len()).map(|row| self.weight(row)).sum::<f64>(),
        };
        let residual: Vec<f64> =
            self.linear(model).iter().zip(&self.y).map(|(&eta, y)| y - options.family.mean(eta)).collect();
        let y_spread =
            spread(&|row| self.y[row] - if options.family == Family::Gaussian { self.offset(row) } else { 0.0 }).1;
        let ridge_unit = if options.standardize && options.family == Family::Gaussian { y_spread } else { 1.0 };
        let largest = |column: usize| self.columns[column].iter().fold(0.0, |largest, value| value.abs().max(largest));
        let rounding = 1e-8 * y_spread
            + 1e-11 * model.terms.iter().map(|&(column, beta)| beta.abs() * largest(column)).sum::<f64>();
        let mut worst = if options.fit_intercept { 0.1 * self.mean(|row| residual[row]).abs() / y_spread } else { 0.0 };
        for (column, (values, beta)) in self.columns.iter().zip(model.coefficients()).enumerate() {
            let of = |list: &[f64]| list[column.min(list.len() - 1)];
            let (factor, lower, upper) = (of(&options.penalty_factors), of(&options.lower), of(&options.upper));
            assert!(lower <= beta && beta <= upper, "{beta} is outside {lower}..{upper}");
            let (centre, deviation) = spread(&|row| values[row]);
            if deviation <= 1e-13 * centre.abs() {
                assert_eq!(beta, 0f64.clamp(lower, upper), "a constant column moved");
                continue;
            }
            let scale = if options.standardize { deviation } else { 1.0 };
            let l1 = lambda * factor * options.l1_ratio * scale;
            let l2 = lambda * factor * (1.0 - options.l1_ratio) * scale * scale / ridge_unit;
            let pull = self.mean(|row| (values[row] - centre) * residual[row]) - l2 * beta;
            let up = if beta < upper { pull - if beta >= 0.0 { l1 } else { -l1 } } else { 0.0 };
            let down = if beta > lower { -pull - if beta <= 0.0 { l1 } else { -l1 } } else { 0.0 };
            let size = if l1 > 0.0 { l1 + l2 * beta.abs() + deviation * rounding } else { deviation * y_spread };
            worst = f64::max(worst, up.max(down) / size);
        }
        worst
    }
}
