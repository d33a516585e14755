//! The engine hides a method that fails behind the next one, so each is tested by itself here.

use fastrand::Rng;

use super::*;
use crate::problem::Problem;
use crate::study::{Plan, Study};
use crate::watch::Watch;
use crate::{Data, Family, Matrix, Options};

const TOL: f64 = 1e-8;

/// Solves eight lambdas, and then one, with `method`, and compares each answer with Newton's.
fn check(method: Method, (rows, columns): (usize, usize), l1_ratio: f64, budget: usize) {
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let family = [Family::Gaussian, Family::Binomial, Family::Poisson][seed as usize % 3];
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for _ in 0..columns {
            let scale = 10f64.powi(random.i32(-30..30));
            indices.extend((0..rows as u32).filter(|_| random.u8(..4) == 0));
            values.resize_with(indices.len(), || scale * (random.f64() - 0.2));
            starts.push(indices.len());
        }
        let x = Matrix::csc(rows, columns, &starts, &indices, &values).unwrap();
        let y: Vec<f64> = (0..rows).map(|row| (row % if family == Family::Binomial { 2 } else { 5 }) as f64).collect();
        let weights: Vec<f64> = (0..rows).map(|_| f64::from(random.u8(..8))).collect();
        let offset: Vec<f64> = (0..rows).map(|_| random.f64() - 0.5).collect();
        let data = Data { weights: Some(&weights), offset: Some(&offset), ..Data::new(&x, &y) };
        let options = Options {
            family,
            l1_ratio,
            fit_intercept: seed % 4 > 0,
            penalty_factors: (0..columns).map(|column| f64::from(column > 0 || seed % 2 == 0)).collect(),
            lower: (0..columns).map(|at| if at % 3 == 1 && seed >= 12 { 0.0 } else { f64::NEG_INFINITY }).collect(),
            ..Default::default()
        };
        let watch = Watch::default();
        let study = Study::of_data(data, &options, Plan { lambdas: 1, fits: 1, folded: false }, &watch).unwrap();
        let all = study.observations.as_ref().unwrap();
        let problem = Problem::from_rows(all.rows(all.shares.as_slice().into()), &options, &watch).unwrap();
        let working = Working::new(&problem, problem.rows().unwrap(), (0..columns).collect());
        let mut start = working.place(&Point::null(&problem));
        working.evaluate(std::slice::from_mut(&mut start));

        let lambdas: Vec<f64> = (0..9).map(|at| 0.05 / l1_ratio.max(0.05) * 0.9f64.powi(at)).collect();
        let expected = Newton::default().solve(&working, &lambdas, &start, TOL);
        for (part, from) in [(1..9, 0), (8..9, 4)] {
            let (lambdas, starts) = (&lambdas[part.clone()], vec![expected[from].iterate.clone(); part.len()]);
            let (found, steps) = Engine::default().iterate(method, &working, lambdas, &starts, TOL, budget);
            assert_eq!(found.len(), part.len(), "seed {seed}: gave up after {steps} steps");
            for (found, expected) in found.iter().zip(&expected[part]) {
                assert!(found.verdict.error <= TOL, "seed {seed}: {} after {steps} steps", found.verdict.error);
                for ((found, expected), scale) in
                    found.iterate.beta.iter().zip(&expected.iterate.beta).zip(&working.scales)
                {
                    assert!((found - expected).abs() * scale < 1e-5, "seed {seed}: {found} is not {expected}");
                    assert_eq!(*found == 0.0, *expected == 0.0, "seed {seed}");
                }
                assert!((found.iterate.level - expected.iterate.level).abs() < 1e-5, "seed {seed}");
            }
        }
    }
}

#[test]
fn conjugate_gradients_agree_with_newton() {
    check(Method::Conjugate, (200, 40), 1.0, 200);
    check(Method::Conjugate, (200, 40), 0.0, 200);
}

#[test]
fn sweeps_agree_with_newton() {
    check(Method::Sweeps, (200, 80), 1.0, 100);
    check(Method::Sweeps, (200, 80), 0.3, 100);
}

#[test]
fn the_dual_agrees_with_newton() {
    check(Method::Dual, (40, 400), 0.05, 30);
    check(Method::Dual, (40, 400), 0.0, 30);
}
