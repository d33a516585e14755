//! The numbers that a page holds, read back from its HTML.

use std::ops::ControlFlow;

use riata::{Data, Error, Family, Matrix, Options, Select, Solver, soft_threshold};
use riata_studio::{Call, Page, Stage, Studio, Target};
use serde_json::Value;

/// Independent columns, of which the last three make the outcome.
struct Table {
    x: Vec<f64>,
    y: Vec<f64>,
    names: Vec<String>,
}

impl Table {
    fn new(rows: usize, columns: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let x: Vec<f64> = (0..rows * columns).map(|_| random.f64() - 0.5).collect();
        let y = x.chunks(columns).map(|row| 3.0 * row.iter().rev().take(3).sum::<f64>() + random.f64() - 0.5).collect();
        Self { x, y, names: (0..columns).map(|column| format!("x{column}")).collect() }
    }

    fn with<T>(&self, options: &Options, work: impl FnOnce(Studio) -> T) -> T {
        let x = Matrix::row_major(self.y.len(), self.names.len(), &self.x).unwrap();
        let (data, call) = (Data::new(&x, &self.y), Call::Python("riata.fit(X, y"));
        work(Studio { data, options, names: &self.names, target: Target::named("y"), call })
    }

    fn render(&self, options: &Options) -> (Page, Value) {
        let page = self.with(options, |studio| studio.render()).unwrap();
        let (_, rest) = page.html.split_once(r#"id="report">"#).unwrap();
        let report = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        (page, report)
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn at(series: &Value, stop: usize) -> f64 {
    list(series).get(stop).unwrap_or(&series[0]).as_f64().unwrap()
}

fn opening(report: &Value) -> &Value {
    &report["stops"][report["chosen"].as_u64().unwrap() as usize]
}

#[test]
fn every_coefficient_is_its_thresholded_least_squares_value() {
    for (family, l1_ratio) in [(Family::Gaussian, 1.0), (Family::Binomial, 0.3), (Family::Poisson, 0.0)] {
        let mut table = Table::new(150, 8);
        if family != Family::Gaussian {
            table.y.iter_mut().for_each(|y| *y = f64::from(*y > 0.0));
        }
        let (page, report) = table.render(&Options { family, l1_ratio, tol: 1e-9, ..Default::default() });
        assert!(page.fit.converged() && page.notes.is_empty(), "{:?}", page.notes);
        assert_eq!(report["race"].is_object(), family == Family::Gaussian);
        for (term, stop) in list(&report["terms"]).iter().flat_map(|term| [0, 20, 50].map(|stop| (term, stop))) {
            let [z, threshold, shrinkage, coefficient] =
                ["leastSquares", "threshold", "shrinkage", "coefficient"].map(|key| at(&term[key], stop));
            assert!((soft_threshold(z, threshold) * shrinkage - coefficient).abs() < 1e-3, "{family} at {stop}");
        }
    }
}

#[test]
fn it_opens_at_the_model_that_fit_gives() {
    let table = Table::new(80, 6);
    for options in [
        Options { select: Select::Bic, ..Default::default() },
        Options { lambda: Some(0.0), ..Default::default() },
        Options { lambda: Some(0.123), relax: true, ..Default::default() },
        Options { lambdas: Some(vec![0.01, 0.5, 0.01, 0.1]), ..Default::default() },
        Options { l1_ratios: Some(vec![0.2, 0.9]), n_lambdas: 700, ..Default::default() },
    ] {
        let model = table.with(&options, |studio| riata::fit(&studio.data, &options)).unwrap().model;
        let report = table.render(&options).1;
        assert_eq!(opening(&report)["lambda"], model.lambda);
        assert_eq!(opening(&report)["intercept"], model.intercept);
        assert!(opening(&report)["callEnding"].as_str().unwrap().ends_with(&format!(", lam={:?})", model.lambda)));
        assert_eq!(opening(&report)["loss"].is_array(), model.lambda > 0.0);
        let stops = list(&report["stops"]);
        assert!(stops.len() < 130 && stops.is_sorted_by(|a, b| a["lambda"].as_f64() > b["lambda"].as_f64()));
    }
}

#[test]
fn a_large_table_gives_a_small_page_with_the_terms_that_matter() {
    for (rows, columns) in [(60, 3000), (5000, 10), (600, 250)] {
        let (page, report) = Table::new(rows, columns).render(&Options { pairs: 5, folds: 3, ..Default::default() });
        assert!(page.html.len() < 8_000_000);
        assert_eq!(list(&report["sample"]["actual"]).len(), rows.min(500));
        assert_eq!(list(&report["terms"]).len(), columns.min(200));
        for real in columns - 3..columns {
            assert!(list(&report["terms"])[..3].iter().any(|term| term["name"] == format!("x{real}")));
        }
    }
}

#[test]
fn the_fullest_page_is_under_8_mb_in_any_units() {
    let options = Options { l1_ratio: 0.01, relax: true, n_lambdas: 130, folds: 2, pairs: 1, ..Default::default() };
    for unit in [1e-12, 1e14] {
        let mut table = Table::new(500, 200);
        table.y.iter_mut().for_each(|y| *y *= unit);
        let size = table.render(&options).0.html.len();
        assert!(size < 8_000_000, "{size} bytes");
    }
}

#[test]
fn names_cannot_leave_their_script_element() {
    let mut table = Table::new(30, 2);
    table.names = vec!["</script><!-- plotly --><script>".to_owned(), "é".repeat(100_000)];
    let (page, report) = table.render(&Options::default());
    assert!(!page.html.contains(&table.names[0]));
    let names: Vec<&str> = list(&report["terms"]).iter().map(|term| term["name"].as_str().unwrap()).collect();
    assert!(names.contains(&table.names[0].as_str()) && names.iter().all(|name| name.len() < 300));
}

#[test]
fn what_cannot_be_computed_is_noted_and_the_rest_is_shown() {
    let (page, report) = Table::new(1, 2).render(&Options { lambda: Some(0.1), ..Default::default() });
    assert!(report["cv"].is_null() && report["stability"].is_null());
    assert!(page.notes[0].starts_with("Cross-validation is left out"), "{:?}", page.notes);
    assert_eq!(opening(&report)["lambda"], 0.1);
}

#[test]
fn a_fit_that_has_not_converged_is_marked() {
    let options =
        Options { solver: Solver::Subgradient, lambda: Some(0.3), n_lambdas: 2, folds: 2, ..Default::default() };
    let (page, report) = Table::new(30, 6).render(&options);
    assert!(!page.fit.converged());
    assert_eq!(opening(&report)["converged"], false);
}

#[test]
fn every_stage_can_be_cancelled() {
    let table = Table::new(40, 4);
    for last in [Stage::Fit, Stage::Stability, Stage::Paths, Stage::Thresholds, Stage::Predictions, Stage::Solvers] {
        let stop = |stage, _| if stage == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        assert_eq!(table.with(&Options::default(), |studio| studio.render_with(stop)).err(), Some(Error::Cancelled));
    }
}

#[test]
fn a_name_is_needed_for_each_column() {
    let result = Table::new(20, 3).with(&Options::default(), |studio| Studio { names: &[], ..studio }.render());
    assert!(matches!(result, Err(Error::Input { name: "names", .. })));
}
