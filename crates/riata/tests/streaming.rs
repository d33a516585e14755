//! Fits from moments and passes agree with those of the rows in memory.

mod support;

use fastrand::Rng;
use riata::{Error, Family, Fit, Metric, Options, Probe, Run, Select, Summary};
use support::{Case, Storage, assert_close, at, normal};

const ROWS: usize = 600;

fn case(seed: u64, family: Family) -> Case {
    let random = &mut Rng::with_seed(seed);
    let mut case = Case::random(random, (ROWS, 8), family, 0.5, 0.7);
    case.columns[1].iter_mut().for_each(|value| *value += 1e8);
    case.columns[7] = (0..ROWS).map(|row| f64::from(row % 250 == 1)).collect();
    case.weights = Some((0..ROWS).map(|row| (row % 3) as f64).collect());
    case.offset = Some((0..ROWS).map(|_| 0.3 * normal(random)).collect());
    case.folds = Some((0..ROWS).map(|row| [0, 1, 3, 4][row % 4]).collect());
    case
}

/// The fit from batches of all kinds, and the passes that it took.
fn streamed(case: &Case, options: &Options) -> (riata::Result<Fit>, usize) {
    let parts =
        [(0..1, Storage::Rows), (1..170, Storage::Csc), (170..170, Storage::Columns), (170..ROWS, Storage::Rows)];
    let batches = parts.map(|(rows, storage)| {
        let folds = case.folds.as_ref().map(|folds| folds[rows.clone()].to_vec());
        (Case { folds, ..case.rows(&rows.collect::<Vec<_>>()) }, storage)
    });
    let (mut summary, mut passes) = (Summary::new(8, 5), 0);
    for (batch, storage) in &batches {
        let mut part = Summary::new(8, 5);
        batch.with(*storage, |data| part.add(data)).unwrap();
        summary.merge(&Summary::from_numbers(&part.to_numbers()).unwrap()).unwrap();
    }
    let pass = |probe: &Probe| {
        passes += 1;
        let tallies = batches.iter().map(|(batch, storage)| batch.with(*storage, |data| probe.tally(data)).unwrap());
        tallies.reduce(|sum, tally| sum.iter().zip(tally).map(|(a, b)| a + b).collect())
    };
    let fit = Run::on_summary(&summary, options).with_passes(pass).fit();
    (fit, passes)
}

#[test]
fn the_model_is_that_of_the_rows_in_memory() {
    for (seed, family) in (0..).zip([Family::Gaussian, Family::Binomial, Family::Poisson]) {
        let (case, plain) =
            (case(seed, family), Options { family, n_lambdas: 30, min_ratio: Some(0.003), ..Default::default() });
        let metric = if family == Family::Gaussian { Metric::Deviance } else { Metric::Mae };
        let variants = [
            Options { l1_ratio: 0.4, metric, lower: vec![-0.1], ..plain.clone() },
            Options { penalty_factors: [vec![0.0], vec![1.0; 7]].concat(), max_terms: Some(5), ..plain.clone() },
            Options { select: Select::Bic, ..plain.clone() },
            Options { lambda: Some(0.01), ..plain.clone() },
            plain,
        ];
        for options in variants {
            let ((found, passes), expected) = (streamed(&case, &options), case.try_fit(&options).unwrap());
            let found = found.unwrap();
            assert!(found.converged() && passes <= if family == Family::Gaussian { 0 } else { 60 }, "{passes} passes");
            assert_close(&found.path().lambdas(), &expected.path().lambdas(), 1e-7);
            assert_close(&found.model.coefficients(), &expected.model.coefficients(), 1e-4);
            if let (Some(found), Some(expected)) = (found.cv(), expected.cv()) {
                assert_close(&found.mean_loss, &expected.mean_loss, 1e-4);
                assert_close(&[found.null_loss], &[expected.null_loss], 1e-7);
            }
        }
    }
}

#[test]
fn sparse_moments_are_the_dense_ones() {
    let mut case = Case::random(&mut Rng::with_seed(0), (3000, 150), Family::Gaussian, 0.3, 0.02);
    case.columns[1].iter_mut().for_each(|value| *value += 1e8);
    case.columns[7] = vec![0.1; 3000];
    case.columns[8] = (0..3000).map(|row| if row == 5 { 0.0 } else { 0.3 }).collect();
    case.weights = Some((0..3000).map(|row| f64::from(row % 3)).collect());
    let options = Options { folds: 3, n_lambdas: 40, ..Default::default() };
    let [sparse, dense] =
        [Storage::Csc, Storage::Columns].map(|storage| case.with(storage, |data| riata::cv(data, &options)).unwrap());
    assert_close(&sparse.mean_loss, &dense.mean_loss, 1e-7);
    assert_close(&sparse.path.models[39].coefficients(), &dense.path.models[39].coefficients(), 1e-10);
    assert_eq!(sparse.path.scales[7], 0.0);
}

#[test]
fn separation_is_told_from_a_finite_optimum() {
    let (mut case, options) = (case(1, Family::Binomial), Options { family: Family::Binomial, ..at(0.0) });
    (case.y[1], case.y[251]) = (0.0, 1.0);
    assert_close(&streamed(&case, &options).0.unwrap().model.coefficients(), &case.fit(&options).coefficients(), 1e-6);
    case.y[251] = 0.0;
    assert_eq!(streamed(&case, &options).0.unwrap_err(), Error::Separation);
}

#[test]
fn what_needs_the_rows_is_refused() {
    let options = Options { family: Family::Binomial, metric: Metric::Auc, ..Default::default() };
    assert_eq!(options.needs_rows(), Some("metric"));
    assert!(streamed(&case(1, Family::Binomial), &options).0.unwrap_err().to_string().contains("metric"));
    assert!(Summary::from_numbers(&Summary::new(3, 2).to_numbers()[1..]).is_err());
}
