//! Cross-validation, information criteria and stability selection, against the same jobs done by hand.

mod support;

use std::ops::ControlFlow;

use fastrand::Rng;
use riata::{Choice, CrossValidation, Data, Error, Family, Metric, Options, Run, Select};
use support::{Case, Storage, answer, assert_close, at, normal};

fn cv(case: &Case, options: &Options) -> CrossValidation {
    case.with(Storage::Columns, |data| riata::cv(data, options)).unwrap()
}

fn gaussian(seed: u64, shape: (usize, usize)) -> Case {
    Case::random(&mut Rng::with_seed(seed), shape, Family::Gaussian, 0.3, 1.0)
}

#[test]
fn cross_validation_is_a_separate_path_for_each_fold() {
    let setups = [
        (Family::Gaussian, (120, 8), Storage::Rows, false),
        (Family::Gaussian, (120, 8), Storage::Columns, true),
        (Family::Gaussian, (50, 400), Storage::Columns, false),
        (Family::Gaussian, (50, 400), Storage::Csr, true),
        (Family::Binomial, (120, 8), Storage::Csc, false),
        (Family::Poisson, (120, 30), Storage::Rows, false),
    ];
    for (seed, (family, shape, storage, relax)) in (0..).zip(setups) {
        let random = &mut Rng::with_seed(seed);
        let mut case = Case::random(random, shape, family, 0.3, 0.8);
        case.weights = Some((0..shape.0).map(|_| f64::from(random.u8(..4))).collect());
        case.offset = Some((0..shape.0).map(|_| 0.2 * normal(random)).collect());
        case.folds = Some((0..shape.0).map(|_| 10 * random.u64(..4)).collect());
        let options = Options {
            family,
            relax,
            lambdas: Some(vec![0.15, 0.6, 0.3]),
            tol: 1e-9,
            held_out: true,
            ..Default::default()
        };
        let found = case.with(storage, |data| riata::cv(data, &options)).unwrap();
        assert_eq!(found.path.lambdas(), [0.15, 0.6, 0.3]);

        let by_hand = |fold: u64, lambda: f64| {
            let (held, kept): (Vec<usize>, Vec<usize>) =
                (0..shape.0).partition(|&row| case.folds.as_ref().unwrap()[row] == fold);
            let model = case.rows(&kept).fit(&Options { lambda: Some(lambda), lambdas: None, ..options.clone() });
            (held.iter().map(|&row| case.weight(row)).sum::<f64>(), case.rows(&held).deviance(&model))
        };
        for (index, lambda) in [0.15, 0.6, 0.3].into_iter().enumerate() {
            let folds = [0, 10, 20, 30].map(|fold| by_hand(fold, lambda));
            let total: f64 = folds.iter().map(|fold| fold.0).sum();
            let mean = folds.iter().map(|(weight, loss)| weight * loss).sum::<f64>() / total;
            let variance = folds.iter().map(|(weight, loss)| weight * (loss - mean).powi(2)).sum::<f64>() / total;
            assert_close(&[found.mean_loss[index], found.std_error[index]], &[mean, (variance / 3.0).sqrt()], 1e-6);
            let pooled = case.with(storage, |data| found.held_out_loss(data, index, Metric::Deviance)).unwrap();
            assert_close(&[pooled], &[mean], 1e-6);
        }
    }
}

#[test]
fn one_standard_error_picks_the_largest_lambda_within_it() {
    let found = cv(&gaussian(0, (100, 20)), &Options::default());
    let limit = found.mean_loss[found.index_min] + found.std_error[found.index_min];
    assert!(found.mean_loss.iter().all(|&loss| loss >= found.mean_loss[found.index_min]));
    assert!(
        found.mean_loss[found.index_1se] <= limit
            && found.mean_loss[..found.index_1se].iter().all(|&loss| loss > limit)
    );
    assert!(found.lambda_1se() > found.lambda_min() && found.null_loss > limit);
}

#[test]
fn the_grid_goes_on_while_its_last_lambda_is_the_best() {
    let mut case = gaussian(1, (60, 100));
    let random = &mut Rng::with_seed(9);
    case.y = case.columns[0].iter().zip(&case.columns[1]).map(|(a, b)| 300.0 * a + b + 0.1 * normal(random)).collect();
    let found = cv(&case, &Options::default());
    assert!(found.index_min >= 100 && found.index_min + 1 < found.mean_loss.len());
    assert_eq!(cv(&case, &Options { min_ratio: Some(0.01), ..Default::default() }).index_min, 99);
}

#[test]
fn max_terms_ends_the_grid() {
    let (case, options) = (gaussian(2, (80, 30)), Options { max_terms: Some(6), ..Default::default() });
    let (short, whole) = (cv(&case, &options), cv(&case, &Options::default()));
    let count = whole.path.models.iter().position(|model| model.terms.len() > 6).unwrap();
    assert_close(&short.mean_loss, &whole.mean_loss[..count], 1e-9);
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    for (family, shape) in
        [(Family::Gaussian, (6000, 40)), (Family::Gaussian, (60, 3000)), (Family::Binomial, (3000, 30))]
    {
        let case = Case::random(&mut Rng::with_seed(0), shape, family, 0.3, 1.0);
        let with = |threads, seed| {
            cv(&case, &Options { family, threads, seed, folds: 4, n_lambdas: 20, ..Default::default() })
        };
        assert!(with(Some(1), 0) == with(Some(3), 0));
        assert_ne!(with(None, 0).folds, with(None, 1).folds);
    }
}

#[test]
fn folds_are_stratified_and_keep_groups_whole() {
    let mut case = gaussian(3, (200, 4));
    case.y = (0..200).map(|row| f64::from(row % 20 == 3)).collect();
    let options = Options { family: Family::Binomial, n_lambdas: 5, ..Default::default() };
    let events = |folds: &[u32], fold: u32| (0..200).filter(|&row| folds[row] == fold && row % 20 == 3).count();
    let folds = cv(&case, &options).folds;
    assert!(
        (0..10).all(|fold| events(&folds, fold) == 1 && folds.iter().filter(|&&other| other == fold).count() == 20)
    );

    case.groups = Some((0..200).map(|row| 1000 - row / 5).collect());
    let folds = cv(&case, &options).folds;
    assert!((0..10).all(|fold| events(&folds, fold) == 1) && folds.chunks(5).all(|group| group == [group[0]; 5]));
}

#[test]
fn class_metrics_count_pairs_and_mistakes() {
    let case = Case::random(&mut Rng::with_seed(4), (90, 5), Family::Binomial, 0.0, 0.3);
    let options =
        Options { family: Family::Binomial, lambdas: Some(vec![0.05]), folds: 3, held_out: true, ..Default::default() };
    for metric in [Metric::Auc, Metric::Error, Metric::Mae] {
        let found = cv(&case, &Options { metric, ..options.clone() });
        let linear = case.with(Storage::Columns, |data| found.held_out(data, 0)).unwrap();
        let rows: Vec<usize> = (0..90).filter(|&row| found.folds[row] == 0).collect();
        let pairs =
            rows.iter().flat_map(|&a| rows.iter().map(move |&b| (a, b))).filter(|&(a, b)| case.y[a] > case.y[b]);
        let losses: Vec<f64> = match metric {
            Metric::Auc => pairs
                .map(|(a, b)| (f64::from(linear[a] < linear[b]) + f64::from(linear[a] <= linear[b])) / 2.0)
                .collect(),
            Metric::Error => rows.iter().map(|&row| (f64::from(linear[row] > 0.0) - case.y[row]).abs()).collect(),
            _ => rows.iter().map(|&row| (Family::Binomial.mean(linear[row]) - case.y[row]).abs()).collect(),
        };
        assert_close(&found.fold_losses[0], &[losses.iter().sum::<f64>() / losses.len() as f64], 1e-9);
    }
}

#[test]
fn the_best_mix_is_chosen_on_the_same_folds() {
    let case = gaussian(5, (70, 40));
    let each = [0.0, 0.5, 1.0].map(|l1_ratio| cv(&case, &Options { l1_ratio, ..Default::default() }));
    let found = cv(&case, &Options { l1_ratios: Some(vec![0.0, 0.5, 1.0]), ..Default::default() });
    assert_eq!(found.mixes, each.iter().map(|cv| cv.mixes[0]).collect::<Vec<_>>());
    assert_eq!(found.path, each.iter().min_by(|a, b| a.mixes[0].1.total_cmp(&b.mixes[0].1)).unwrap().path);
}

#[test]
fn relaxing_refits_the_kept_columns_alone() {
    for (family, shape) in [(Family::Gaussian, (80, 10)), (Family::Gaussian, (60, 500)), (Family::Binomial, (200, 10))]
    {
        let case = Case::random(&mut Rng::with_seed(6), shape, family, 0.3, 1.0);
        let options = Options { family, lambda: Some(0.1), ..Default::default() };
        let kept = case.fit(&options).terms.iter().map(|term| case.columns[term.0].clone()).collect();
        let expected = answer(&Case { columns: kept, ..case.clone() }.fit(&Options { family, ..at(0.0) }));
        let found = case.fit(&Options { relax: true, ..options });
        assert_close(
            &[vec![found.intercept], found.terms.iter().map(|term| term.1).collect()].concat(),
            &expected,
            1e-6,
        );
    }
}

fn criterion(case: &Case, options: &Options) -> riata::Criterion {
    match case.try_fit(options).unwrap().choice {
        Choice::Criterion(criterion) => criterion,
        other => panic!("{other:?}"),
    }
}

#[test]
fn criteria_count_the_rank_and_never_saturate() {
    let mut case = gaussian(7, (100, 8));
    let residual = 100.0 * case.fit(&at(0.0)).deviance;
    case.columns.push(case.columns[0].clone());
    let bic = criterion(&case, &Options { select: Select::Bic, lambdas: Some(vec![1e-6, 1e3]), ..Default::default() });
    assert_close(&[bic.variance, bic.values[0]], &[residual / 91.0, 91.0 + 9.0 * 100f64.ln()], 1e-6);
    assert_eq!(bic.degrees_of_freedom, [9.0, 1.0]);

    for select in [Select::Aic, Select::Bic] {
        let terms = gaussian(8, (150, 400)).fit(&Options { select, ..Default::default() }).terms.len();
        assert!((3..75).contains(&terms), "{terms} terms");
    }
}

#[test]
fn ridge_has_effective_degrees_of_freedom() {
    // Copies of two orthogonal columns of unit variance: two eigenvalues, each the number of copies.
    for copies in [1, 6] {
        let columns = [&[1.0, -1.0, 1.0, -1.0][..], &[1.0, 1.0, -1.0, -1.0]].repeat(copies);
        let options = Options {
            select: Select::Aic,
            l1_ratio: 0.0,
            standardize: false,
            lambdas: Some(vec![2.0]),
            folds: 2,
            ..Default::default()
        };
        let found = criterion(&Case::new(&columns, &[2.5, -3.5, 1.5, -0.5]), &options).degrees_of_freedom;
        assert_close(&found, &[1.0 + 2.0 * copies as f64 / (copies as f64 + 2.0)], 1e-9);
    }
}

#[test]
fn stability_selection_finds_planted_terms_within_its_bound() {
    let (mut found, mut false_ones) = (0, 0);
    for seed in 0..10 {
        let case = Case::random(&mut Rng::with_seed(seed), (160, 300), Family::Gaussian, 0.2, 1.0);
        let stability = case.with(Storage::Columns, |data| Run::new(data, &Options::default()).stability()).unwrap();
        assert_eq!((stability.terms_per_sample, stability.false_selections, stability.converged), (12, 0.96, true));
        assert_close(&[stability.frequency.iter().sum()], &[12.0], 1e-9);
        found += stability.selected.iter().filter(|&&column| column < 5).count();
        false_ones += stability.selected.iter().filter(|&&column| column >= 5).count();
    }
    assert!(found >= 40 && false_ones <= 9, "{found} of 50 found, with {false_ones} false");
}

#[test]
fn near_twins_stand_in_for_each_other() {
    let (mut case, random) = (gaussian(9, (200, 100)), &mut Rng::with_seed(1));
    let original = case.columns[0].clone();
    for twin in [0, 50] {
        case.columns[twin] = original.iter().map(|value| value + 1e-3 * normal(random)).collect();
    }
    case.y = original.iter().map(|value| value + 0.1 * normal(random)).collect();
    let stability = case.with(Storage::Rows, |data| Run::new(data, &Options::default()).stability()).unwrap();
    let group = stability.stand_ins.iter().find(|group| group.column == 0).unwrap();
    assert!(group.others.len() == 1 && group.others[0].column == 50 && group.others[0].correlation > 0.99);
    assert!(group.group_frequency > 0.95 && stability.frequency[0] < 0.95);
}

#[test]
fn the_callback_can_cancel() {
    let case = Case::random(&mut Rng::with_seed(0), (300, 300), Family::Gaussian, 0.9, 1.0);
    let endless = Options { solver: riata::Solver::Subgradient, ..Default::default() };
    let run = |data: &Data| Run::new(data, &endless).on_progress(|_| ControlFlow::Break(())).cv();
    assert_eq!(case.with(Storage::Columns, run).unwrap_err(), Error::Cancelled);
}
