//! Small problems whose answers are known.

mod support;

use riata::{Convention, Data, Error, Family, Matrix, Options, Run, Solver};
use support::{Case, STORAGES, Storage, answer, assert_close, at};

const A: [f64; 4] = [1.0, -1.0, 1.0, -1.0];
const B: [f64; 4] = [1.0, 1.0, -1.0, -1.0];
const X1: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const X2: [f64; 6] = [2.0, 0.0, 1.0, 3.0, 0.0, 2.0];
const Y: [f64; 6] = [2.0, 1.0, 4.0, 7.0, 4.0, 8.0];
const BASE: [f64; 3] = [-0.24869, 0.97906, 0.86649];

fn base() -> Case {
    Case::new(&[&X1, &X2], &Y)
}

fn lambda_max(case: &Case) -> f64 {
    case.try_fit(&at(0.5)).unwrap().path().lambda_max
}

#[test]
fn orthogonal_columns_are_soft_thresholded() {
    let second = [0.8, -2.4, 1.6, 0.0];
    let examples = [
        (B, [2.5, -3.5, 1.5, -0.5], 2.0, [2.0, -0.5], [1.5, 0.0], 6.0),
        (B, second, 1.6, [1.2, -0.8], [0.8, -0.4], 1.92),
        (B, second, 3.2, [1.2, -0.8], [0.4, 0.0], 5.76),
        (B, second, 4.8, [1.2, -0.8], [0.0, 0.0], 8.96),
        (B.map(|b| 2.0 * b), [3.5, -0.5, -0.5, -2.5], 4.0, [1.5, 0.75], [0.5, 0.5], 6.0),
    ];
    for (b, y, lambda, least_squares, expected, rss) in examples {
        for solver in [Solver::Auto, Solver::ClosedForm, Solver::Coordinate] {
            let (case, options) =
                (Case::new(&[&A, &b], &y), Options { solver, convention: Convention::HalfSse, ..at(lambda) });
            let model = case.fit(&options);
            assert_close(&model.coefficients(), &expected, 1e-12);
            assert_eq!(model.terms.len(), expected.iter().filter(|&&beta| beta != 0.0).count(), "{solver} at {lambda}");
            assert_close(&[4.0 * model.deviance], &[rss], 1e-12);

            let why = case
                .with(Storage::Columns, |data| Run::new(data, &options).explain(&[model], &[0, 1]))
                .unwrap()
                .remove(0);
            let length = 4.0 * b[0] * b[0];
            assert_close(&[why[0].least_squares, why[1].least_squares], &least_squares, 1e-12);
            assert_close(&[why[0].threshold, why[1].threshold], &[lambda / 4.0, lambda / length], 1e-12);
            assert_close(&[why[0].result, why[1].result], &expected, 1e-12);
            assert_close(&[why[1].zero_at.unwrap()], &[length * least_squares[1].abs()], 1e-12);
        }
    }
}

#[test]
fn the_closed_form_names_the_most_correlated_pair() {
    let case = Case::new(&[&X1, &X2, &[1.0, 2.0, 3.0, 4.0, 5.0, 7.0]], &Y);
    let error = case.try_fit(&Options { solver: Solver::ClosedForm, ..at(0.5) }).unwrap_err();
    assert!(matches!(error, Error::NotOrthogonal { first: 0, second: 2, .. }), "{error}");
}

#[test]
fn each_option_gives_its_answer_in_every_storage() {
    let examples = [
        (at(0.5), BASE),
        (Options { standardize: true, ..at(0.5) }, [0.20642, 0.85925, 0.83965]),
        (Options { l1_ratio: 0.5, ..at(0.5) }, [-0.28047, 0.97952, 0.88911]),
        (Options { l1_ratio: 0.0, ..at(0.5) }, [-0.30435, 0.98024, 0.90514]),
        (at(0.0), [-1.28927, 1.12827, 1.25524]),
        (Options { penalty_factors: vec![0.0, 1.0], ..at(0.5) }, [-0.82199, 1.15183, 0.84293]),
        (Options { upper: vec![0.5, f64::INFINITY], ..at(0.5) }, [1.34091, 0.5, 0.93182]),
        (Options { convention: Convention::HalfSse, ..at(3.0) }, BASE),
        (Options { convention: Convention::Mse, ..at(1.0) }, BASE),
    ];
    for (options, expected) in examples {
        for (storage, solver) in
            STORAGES.into_iter().flat_map(|storage| [(storage, Solver::Auto), (storage, Solver::Coordinate)])
        {
            let model =
                base().with(storage, |data| riata::fit(data, &Options { solver, ..options.clone() })).unwrap().model;
            assert!(model.converged);
            assert_close(&answer(&model), &expected, 1e-5);
        }
    }
    assert_close(&[lambda_max(&base())], &[3.5], 1e-12);
}

#[test]
fn weights_are_repeated_rows() {
    let weighted = Case { weights: Some(vec![1.0, 3.0, 0.0, 2.0, 1.0, 1.0]), ..base() };
    for case in [weighted, base().rows(&[0, 1, 1, 1, 3, 3, 4, 5])] {
        for storage in STORAGES {
            let model = case.with(storage, |data| riata::fit(data, &at(0.5))).unwrap().model;
            assert_close(&answer(&model), &[-0.66923, 1.00769, 1.01538], 1e-5);
        }
        assert_close(&[lambda_max(&case)], &[3.90625], 1e-12);
    }
}

#[test]
fn lone_twin_and_constant_columns_are_ordinary() {
    assert_close(&answer(&Case::new(&[&X1], &Y).fit(&at(0.5))), &[0.73333, 1.02857], 1e-5);
    let twins = Case::new(&[&X1, &X1, &X2], &Y);
    assert_close(&[twins.fit(&at(0.5)).coefficients()[..2].iter().sum()], &[0.97906], 1e-5);
    assert_close(&twins.fit(&Options { l1_ratio: 0.5, ..at(0.5) }).coefficients()[..2], &[0.51001; 2], 1e-5);
    let constant = Case::new(&[&X1, &X2, &[0.1; 6]], &Y).fit(&Options { standardize: true, ..at(0.5) });
    assert_close(&answer(&constant), &[0.20642, 0.85925, 0.83965, 0.0], 1e-5);
    assert_eq!(constant.terms.len(), 2);
}

#[test]
fn origins_and_units_do_not_matter() {
    for (shift, storage) in
        [(1e8, Storage::Columns), (1e8, Storage::Rows), (1e8, Storage::Csc), (1e4, Storage::SingleRows)]
    {
        for solver in [Solver::Auto, Solver::Coordinate] {
            let case = Case::new(&[&X1.map(|x| x + shift), &X2], &Y);
            let model = case.with(storage, |data| riata::fit(data, &Options { solver, ..at(0.5) })).unwrap().model;
            assert_close(&model.coefficients(), &BASE[1..], 1e-5);
        }
    }
    for scale in [1e6, 1e-6] {
        let model = Case::new(&[&X1, &X2], &Y.map(|y| y * scale)).fit(&at(0.5 * scale));
        assert_close(&answer(&model), &BASE.map(|value| value * scale), 1e-5 * scale);
    }
    assert_close(&Case::new(&[&X1, &X2], &Y.map(|y| y + 1e12)).fit(&at(0.5)).coefficients(), &BASE[1..], 1e-5);
}

#[test]
fn sparse_entries_may_be_split_and_unsorted() {
    let rows: Vec<i64> = [5, 4, 3, 2, 1, 0].repeat(4);
    let values: Vec<f64> = rows.iter().enumerate().map(|(at, &row)| [X1, X2][at / 12][row as usize] / 2.0).collect();
    let x = Matrix::csc(6, 2, &[0i64, 12, 24], &rows, &values).unwrap();
    assert_close(&answer(&riata::fit(&Data::new(&x, &Y), &at(0.5)).unwrap().model), &BASE, 1e-5);
}

#[test]
fn flat_outcomes_run() {
    let three = Options { folds: 3, ..Default::default() };
    assert!(Case::new(&[&X1, &X2], &[0.0, 0.0, 0.0, 0.0, 0.0, 5.0]).try_fit(&three).unwrap().converged());
    for options in [three, at(0.5), at(0.0)] {
        assert_eq!(answer(&Case::new(&[&X1, &X2], &[0.1; 6]).fit(&options)), [0.1, 0.0, 0.0]);
    }
}

#[test]
fn binomial_edges() {
    let binomial = |lambda: f64| Options { family: Family::Binomial, ..at(lambda) };
    let mostly = Case::new(&[&X1, &X2], &[0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert_close(&answer(&mostly.fit(&binomial(10.0))), &[1.60944, 0.0, 0.0], 1e-5);
    let separable = Case::new(&[&X1, &X2], &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    assert!(separable.breach(&binomial(1e-8), &separable.fit(&binomial(1e-8))) < 1e-3);
    assert_eq!(separable.try_fit(&binomial(0.0)).unwrap_err(), Error::Separation);

    // A level without events separates its own rows only; with one event, the fit is the two groups' log odds.
    let level = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    let partly = Case::new(&[&level], &[0.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
    assert_eq!(partly.try_fit(&binomial(0.0)).unwrap_err(), Error::Separation);
    assert_eq!(partly.try_fit(&Options { family: Family::Poisson, ..at(0.0) }).unwrap_err(), Error::Separation);
    let mixed = Case::new(&[&level], &[0.0, 1.0, 1.0, 0.0, 1.0, 1.0]);
    assert_close(&answer(&mixed.fit(&binomial(0.0))), &[3f64.ln(), -(3f64.ln())], 1e-8);
}

#[test]
fn a_million_mostly_empty_columns_are_cheap() {
    let mut random = fastrand::Rng::with_seed(0);
    let columns: Vec<u32> = (0..500).map(|_| random.u32(..1_000_000)).collect();
    let (starts, values): (Vec<usize>, Vec<f64>) =
        ((0..=50).map(|row| 10 * row).collect(), (0..500).map(|_| random.f64()).collect());
    let (x, y) =
        (Matrix::csr(50, 1_000_000, &starts, &columns, &values).unwrap(), (0..50).map(f64::from).collect::<Vec<_>>());
    let path = riata::path(&Data::new(&x, &y), &Options::default()).unwrap();
    assert!(path.converged() && path.models[99].deviance_explained > 0.99);
}

#[test]
fn least_squares_keeps_its_digits_on_a_polynomial() {
    // Every coefficient is 1. The residual is a sixth difference, which no polynomial of degree five can follow.
    let powers: Vec<Vec<f64>> = (1..=5).map(|power| (0..21).map(|x| f64::from(x).powi(power)).collect()).collect();
    let residual = |row: usize| 1e6 * [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0][row % 7];
    let y = (0..21).map(|row| 1.0 + powers.iter().map(|column| column[row]).sum::<f64>() + residual(row)).collect();
    assert_close(&answer(&Case { columns: powers, y, ..Case::default() }.fit(&at(0.0))), &[1.0; 6], 1e-7);
}

#[test]
fn explanations_give_the_coefficients() {
    for (seed, family) in (0..).zip([Family::Gaussian, Family::Binomial, Family::Poisson]) {
        let case = Case::random(&mut fastrand::Rng::with_seed(seed), (90, 9), family, 0.5, 1.0);
        let options = Options { family, l1_ratio: 0.6, upper: vec![0.2], lambda: Some(0.2), ..Default::default() };
        let (model, columns) = (case.fit(&options), (0..9).collect::<Vec<_>>());
        let expected = model.coefficients();
        let why =
            case.with(Storage::Csc, |data| Run::new(data, &options).explain(&[model], &columns)).unwrap().remove(0);
        let by_hand =
            why.iter().map(|why| (riata::soft_threshold(why.least_squares, why.threshold) * why.shrinkage).min(0.2));
        assert_close(&by_hand.collect::<Vec<_>>(), &expected, 1e-5);
        assert!(why.iter().all(|why| why.zero_at.is_none()) && expected.contains(&0.0));
    }
}

#[test]
fn coordinate_descent_reaches_zeros_and_subgradient_descent_does_not() {
    let case = Case::random(&mut fastrand::Rng::with_seed(3), (60, 12), Family::Gaussian, 0.3, 1.0);
    let trace =
        |solver| case.with(Storage::Columns, |data| Run::new(data, &Options { solver, ..at(0.2) }).trace(300)).unwrap();
    let (coordinate, subgradient) =
        (trace(Solver::Coordinate).pop().unwrap(), trace(Solver::Subgradient).pop().unwrap());
    assert!(coordinate.gap <= 1e-6 && coordinate.zeros == 12 - case.fit(&at(0.2)).terms.len());
    assert!(subgradient.gap > 1e-6 && subgradient.zeros == 0 && subgradient.objective < 1.05 * coordinate.objective);
}
