//! Bad input gets an error that says where it is.

mod support;

use fastrand::Rng;
use riata::{Data, Family, Matrix, Options};
use support::{Case, STORAGES, Storage, at};

fn base() -> Case {
    Case::new(&[&[1.0, 2.0, 3.0, 4.0], &[2.0, 0.0, 1.0, 3.0]], &[2.0, 1.0, 4.0, 7.0])
}

#[track_caller]
fn refused(case: &Case, options: &Options, words: &str) {
    let message = case.try_fit(options).unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn a_value_that_is_not_finite_is_located() {
    for (family, shape) in [(Family::Gaussian, (40, 5)), (Family::Gaussian, (12, 400)), (Family::Poisson, (40, 5))] {
        for (value, word, weight) in [(f64::NAN, "NaN", 1.0), (f64::INFINITY, "infinity", 1.0), (f64::NAN, "NaN", 0.0)]
        {
            let mut case = Case::random(&mut Rng::with_seed(0), shape, family, 0.0, 1.0);
            case.columns[3][7] = value;
            case.weights = Some((0..shape.0).map(|row| if row == 7 { weight } else { 1.0 }).collect());
            for storage in STORAGES {
                let error =
                    case.with(storage, |data| riata::cv(data, &Options { family, ..Default::default() })).unwrap_err();
                assert!(error.to_string().contains(&format!("{word} at row 7, column 3")), "{error}");
            }
        }
    }
}

#[test]
fn bad_rows_are_named() {
    let with_y = |y: &[f64]| Case { y: y.to_vec(), ..base() };
    refused(&with_y(&[1.0, f64::NAN, 2.0, 3.0]), &at(1.0), "y, row 1: NaN");
    refused(&with_y(&[1.0]), &at(1.0), "y has 1 values for 4 rows");
    refused(&with_y(&[1e200, 0.0, 0.0, 0.0]), &at(1.0), "rescale");
    refused(&Case::new(&[&[]], &[]), &at(1.0), "no rows");
    refused(&Case::new(&[&[1e170, 0.0]], &[1.0, 2.0]), &at(1.0), "column 0 has values beyond");
    refused(&Case { weights: Some(vec![1.0, 1.0, -1.0, 1.0]), ..base() }, &at(1.0), "weights, row 2: -1 is negative");
    refused(&Case { weights: Some(vec![0.0; 4]), ..base() }, &at(1.0), "all zero");
    refused(&Case { folds: Some(vec![3; 4]), ..base() }, &Options::default(), "at least two folds");
    refused(
        &Case { groups: Some(vec![1, 1, 2, 2]), ..base() },
        &Options { folds: 3, ..Default::default() },
        "number of groups, 2",
    );

    let (binomial, poisson) =
        (Options { family: Family::Binomial, ..at(1.0) }, Options { family: Family::Poisson, ..at(1.0) });
    refused(&base(), &binomial, "row 2: 4 is a third class");
    refused(&with_y(&[1.0; 4]), &binomial, "only one class");
    refused(
        &with_y(&[0.0, 0.0, 0.0, 1.0]),
        &Options { lambda: None, folds: 2, ..binomial },
        "without the rows of cross-validation fold",
    );
    refused(&with_y(&[0.0, -2.0, 1.0, 1.0]), &poisson, "row 1: -2 is negative");
    refused(&with_y(&[0.0; 4]), &poisson, "only counts of 0");
}

#[test]
fn bad_options_are_named() {
    refused(&base(), &at(-1.0), "lambda must be finite and not negative");
    refused(&base(), &Options::default(), "folds is 10, which is more than the number of rows, 4");
    refused(&base(), &Options { l1_ratio: f64::NAN, ..at(1.0) }, "l1_ratio must be between 0 and 1");
    refused(&base(), &Options { lower: vec![0.0, 2.0], upper: vec![1.0], ..at(1.0) }, "column 1 has crossed bounds");
    refused(&base(), &Options { penalty_factors: vec![1.0; 3], ..at(1.0) }, "3 values for 2 columns");
    refused(
        &base(),
        &Options { family: Family::Poisson, solver: riata::Solver::Coordinate, ..at(1.0) },
        "squared error only",
    );
}

#[test]
fn malformed_matrices_are_refused() {
    assert!(Matrix::row_major(2, 2, &[1.0; 3]).is_err());
    assert!(Matrix::csc(2, 1, &[0, 1], &[2], &[1.0]).is_err());
    assert!(Matrix::csc(2, 1, &[0, 1], &[-1], &[1.0]).is_err());
    assert!(Matrix::csr(2, 1, &[0, 2, 1], &[0, 0], &[1.0, 1.0]).is_err());
}

#[test]
fn prediction_checks_its_input() {
    let case = Case { offset: Some(vec![0.5; 4]), ..base() };
    let model = case.fit(&at(0.1));
    let predict = |data: &Data| model.predict(data.x, data.offset).map_err(|error| error.to_string());
    for storage in STORAGES {
        support::assert_close(&case.with(storage, predict).unwrap(), &case.linear(&model), 1e-12);
    }
    assert!(base().with(Storage::Rows, predict).unwrap_err().contains("offset is needed"));
    assert!(Case::new(&[&[1.0]], &[1.0]).with(Storage::Rows, predict).unwrap_err().contains("1 columns"));
}
