//! Every fit meets the optimality conditions, over random shapes, storages and options.

mod support;

use fastrand::Rng;
use riata::{Convention, Error, Family, Options};
use support::{Case, STORAGES, Storage, at, normal};

const FAMILIES: [Family; 3] = [Family::Gaussian, Family::Binomial, Family::Poisson];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn random_case(random: &mut Rng, shape: (usize, usize), family: Family) -> Case {
    let (correlation, density) = (pick(random, &[0.0, 0.5, 0.99]), pick(random, &[1.0, 1.0, 0.3, 0.05]));
    let mut case = Case::random(random, shape, family, correlation, density);
    let (rows, columns) = shape;
    if columns > 4 && random.bool() {
        case.columns[columns - 1] = case.columns[0].clone();
        case.columns[columns - 2] = vec![0.5; rows];
        case.columns[columns - 3] = case.columns[1].iter().map(|&value| f64::from((value + 1e4) as f32)).collect();
    }
    if columns > 12 && random.bool() {
        (0..4).for_each(|level| case.columns[5 + level] = (0..rows).map(|row| f64::from(row % 4 == level)).collect());
    }
    if random.bool() {
        case.weights =
            Some((0..rows).map(|row| if row < 4 { 1.0 } else { pick(random, &[0.0, 0.5, 1.0, 7.0]) }).collect());
    }
    if random.u8(..3) == 0 {
        case.offset = Some((0..rows).map(|_| 0.5 * normal(random)).collect());
    }
    case
}

fn random_options(random: &mut Rng, columns: usize, family: Family) -> Options {
    let mut options = Options {
        family,
        l1_ratio: pick(random, &[1.0, 1.0, 1.0, 0.5, 0.02, 0.0]),
        standardize: random.bool(),
        fit_intercept: random.u8(..4) > 0,
        convention: pick(random, &[Convention::HalfMse, Convention::HalfSse, Convention::Mse]),
        n_lambdas: pick(random, &[2, 7, 40]),
        ..Default::default()
    };
    if random.u8(..3) == 0 {
        let factor =
            |column: usize| if column < 2 { pick(random, &[0.0, 1.0]) } else { pick(random, &[0.3, 1.0, 4.0]) };
        options.penalty_factors = (0..columns).map(factor).collect();
    }
    if random.u8(..3) == 0 {
        let bounds = |column: usize| match column {
            0..4 => pick(random, &[(0.05, 0.3), (-0.2, -0.2), (-0.1, 0.1), (-1e6, 1e6)]),
            _ => pick(random, &[(0.0, f64::INFINITY), (-0.1, 0.1), (f64::NEG_INFINITY, f64::INFINITY)]),
        };
        (options.lower, options.upper) = (0..columns).map(bounds).unzip();
    }
    options
}

fn check_path(case: &Case, storage: Storage, options: &Options, label: &str) {
    let path = match case.with(storage, |data| riata::path(data, options)) {
        Err(Error::Separation) if options.penalty_factors.contains(&0.0) => return,
        path => path.unwrap(),
    };
    for (index, model) in path.models.iter().enumerate() {
        assert!(model.converged, "{label}, model {index}: gap {}", model.gap);
        let breach = case.breach(options, model);
        assert!(breach < 1e-3, "{label}, model {index}: breach {breach}");
        assert!((model.deviance - case.deviance(model)).abs() <= 1e-6 * (1.0 + model.deviance), "{label}: deviance");
    }
    // The last model again, from a cold start.
    let last = path.models.last().unwrap();
    let cold = case.with(storage, |data| riata::fit(data, &Options { lambda: Some(last.lambda), ..options.clone() }));
    let cold = cold.unwrap().model;
    assert!(cold.converged && case.breach(options, &cold) < 1e-3, "{label}, cold: gap {}", cold.gap);
}

/// `RIATA_TEST_ROUNDS` multiplies the number of cases.
fn check_random_paths(cases: u64, shape: impl Fn(&mut Rng) -> (usize, usize)) {
    let rounds: u64 = std::env::var("RIATA_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 0..cases * rounds {
        let random = &mut Rng::with_seed(seed);
        let (shape, family, storage) = (shape(random), pick(random, &FAMILIES), pick(random, &STORAGES));
        let (case, options) = (random_case(random, shape, family), random_options(random, shape.1, family));
        // Without an intercept, a far column that is kept from zero makes counts that no number can hold.
        let options = Options {
            fit_intercept: options.fit_intercept || (family == Family::Poisson && options.lower.len() > 1),
            ..options
        };
        let label = format!("seed {seed}, {shape:?}, {family}, {storage:?}, l1_ratio {}", options.l1_ratio);
        check_path(&case, storage, &options, &label);
    }
}

#[test]
fn small_problems() {
    check_random_paths(600, |random| (random.usize(5..60), random.usize(1..40)));
}

#[test]
fn wide_problems() {
    check_random_paths(60, |random| (random.usize(10..70), random.usize(150..900)));
}

#[test]
fn tall_problems() {
    check_random_paths(24, |random| (random.usize(1500..5000), random.usize(3..50)));
}

#[test]
fn large_sparse_problems() {
    for (seed, family) in (0..).zip(FAMILIES) {
        let case = Case::random(&mut Rng::with_seed(seed), (1200, 1800), family, 0.0, 0.005);
        let options = Options { family, n_lambdas: 12, min_ratio: Some(0.03), ..Default::default() };
        check_path(&case, Storage::Csc, &options, &family.to_string());
    }
}

#[test]
fn a_long_sparse_path_starts_empty_and_is_the_same_on_any_threads() {
    for (seed, family) in (0..).zip(FAMILIES) {
        let case = Case::random(&mut Rng::with_seed(seed), (1500, 1000), family, 0.0, 0.01);
        let options = |threads| Options { family, threads: Some(threads), min_ratio: Some(0.02), ..Default::default() };
        let [one, three] =
            [1, 3].map(|threads| case.with(Storage::Csc, |data| riata::path(data, &options(threads)).unwrap()));
        assert!(one.converged() && one.models[0].terms.is_empty() && one == three, "{family}");
        assert!(one.models.iter().step_by(9).all(|model| case.breach(&options(1), model) < 1e-3), "{family}");
    }
}

#[test]
fn the_automatic_grid_starts_at_the_last_empty_model() {
    for seed in 0..90 {
        let random = &mut Rng::with_seed(seed);
        let family = pick(random, &FAMILIES);
        let case = random_case(random, (80, 12), family);
        let options =
            Options { l1_ratio: 0.7, n_lambdas: 2, min_ratio: Some(0.999), ..random_options(random, 12, family) };
        let Ok(path) = case.with(Storage::Columns, |data| riata::path(data, &options)) else { continue };
        let moved = |at: usize| {
            let of = |list: &[f64], column: usize| list[column.min(list.len() - 1)];
            let is_moved = |(column, beta): (usize, &f64)| {
                of(&options.penalty_factors, column) > 0.0
                    && *beta != 0f64.clamp(of(&options.lower, column), of(&options.upper, column))
            };
            path.models[at].coefficients().iter().enumerate().any(is_moved)
        };
        assert!(!moved(0) && moved(1), "seed {seed}");
    }
}

#[test]
fn hard_likelihoods_converge_from_a_cold_start() {
    let random = &mut Rng::with_seed(1);
    let plain = Case::random(random, (400, 10), Family::Gaussian, 0.3, 1.0);
    let with = |outcome: &dyn Fn(usize, f64) -> f64| Case {
        y: plain.y.iter().enumerate().map(|(row, &y)| outcome(row, y)).collect(),
        ..plain.clone()
    };
    let cases = [
        (Family::Binomial, with(&|row, _| f64::from(row < 2))),
        (Family::Binomial, with(&|row, _| f64::from(plain.columns[0][row] > plain.columns[0][0]))),
        (Family::Poisson, with(&|_, y| (1e9 * y.exp()).round())),
        (Family::Poisson, with(&|row, _| if row == 7 { 1e7 } else { (row % 3) as f64 })),
    ];
    for (index, (family, case)) in cases.into_iter().enumerate() {
        for lambda in [1e-2, 1e-5, 1e-8] {
            let options = Options { family, ..at(lambda) };
            let model = case.fit(&options);
            assert!(case.breach(&options, &model) < 1e-3, "case {index} at {lambda}");
        }
    }
}

#[test]
fn a_start_far_on_the_wrong_side_is_left() {
    let mut case = Case::random(&mut Rng::with_seed(2), (50, 3), Family::Binomial, 0.0, 1.0);
    (case.columns[0], case.offset) = (vec![1.0; 50], Some(vec![550.0; 50]));
    let options = Options { family: Family::Binomial, fit_intercept: false, ..at(1e-3) };
    assert!(case.breach(&options, &case.fit(&options)) < 1e-3);
}

#[test]
fn a_tolerance_out_of_reach_is_reported() {
    let case = Case::random(&mut Rng::with_seed(0), (30, 8), Family::Gaussian, 0.9, 1.0);
    assert!(!case.try_fit(&Options { tol: 1e-30, ..at(0.1) }).unwrap().model.converged);
    let model = case.try_fit(&Options { solver: riata::Solver::Subgradient, ..at(0.1) }).unwrap().model;
    assert!(!model.converged && model.terms.len() == 8);

    // The gap is a true bound on how much better the optimum is.
    let objective =
        |model: &riata::Model| 0.5 * case.deviance(model) + 0.1 * model.terms.iter().map(|t| t.1.abs()).sum::<f64>();
    let excess = 1.0 - objective(&case.fit(&at(0.1))) / objective(&model);
    assert!(0.0 < excess && excess <= model.gap, "{excess} against {}", model.gap);
}
