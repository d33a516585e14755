//! Small problems whose answers are known.

use crate::support::*;

const ORTHOGONAL: &str = "--target y --convention half-sse --no-standardize";
const LITERAL: &str = "fit data.csv --target y --no-standardize --tol 1e-12";

#[test]
fn every_exact_solver_soft_thresholds_orthogonal_columns() {
    let first = "a,b,y\n1,1,2.5\n-1,1,-3.5\n1,-1,1.5\n-1,-1,-0.5\n";
    let second = "a,b,y\n1,1,0.8\n-1,1,-2.4\n1,-1,1.6\n-1,-1,0\n";
    let unequal = "a,b,y\n1,2,3.5\n-1,2,-0.5\n1,-2,-0.5\n-1,-2,-2.5\n";
    let cases = [
        (first, 2.0, vec![("a", 1.5)], 6.0),
        (second, 1.6, vec![("a", 0.8), ("b", -0.4)], 1.92),
        (second, 3.2, vec![("a", 0.4)], 5.76),
        (second, 4.8, vec![], 8.96),
        (unequal, 4.0, vec![("a", 0.5), ("b", 0.5)], 6.0),
    ];
    for (data, lambda, terms, squares) in cases {
        for solver in ["auto", "closed-form", "coordinate"] {
            let fit =
                Folder::with(data).json(&format!("fit data.csv {ORTHOGONAL} --lambda {lambda} --solver {solver}"));
            assert_model(&fit, 0.0, &terms);
            assert_near(4.0 * number(&fit["deviance"]), squares, 1e-9);
        }
    }
}

#[test]
fn each_option_gives_its_known_answer() {
    let cases = [
        ("--lambda 0.5", -0.24869, 0.97906, 0.86649),
        ("--lambda 0.5 --solver coordinate", -0.24869, 0.97906, 0.86649),
        ("--lambda 3 --convention half-sse", -0.24869, 0.97906, 0.86649),
        ("--lambda 1 --convention mse", -0.24869, 0.97906, 0.86649),
        ("--lambda 0.5 --l1-ratio 0.5", -0.28047, 0.97952, 0.88911),
        ("--lambda 0.5 --l1-ratio 0", -0.30435, 0.98024, 0.90514),
        ("--lambda 0", -1.28927, 1.12827, 1.25524),
        ("--lambda 0.5 --relax", -1.28927, 1.12827, 1.25524),
        ("--lambda 0.5 --unpenalized x1", -0.82199, 1.15183, 0.84293),
        ("--lambda 0.25 --penalty-factors x1=0,x2=2", -0.82199, 1.15183, 0.84293),
        ("--lambda 0.5 --upper x1=0.5", 1.34091, 0.5, 0.93182),
    ];
    let folder = Folder::with(BASE);
    for (options, intercept, x1, x2) in cases {
        assert_model(&folder.json(&format!("{LITERAL} {options}")), intercept, &[("x1", x1), ("x2", x2)]);
    }
    let standardised = folder.json("fit data.csv --target y --lambda 0.5");
    assert_model(&standardised, 0.20642, &[("x1", 0.85925), ("x2", 0.83965)]);
    assert!(standardised["cv"].is_null() && standardised["rows"] == 6);
    for alone in ["--features x1", "--drop x2"] {
        let fit = folder.json(&format!("{LITERAL} --lambda 0.5 {alone}"));
        assert_model(&fit, 0.73333, &[("x1", 1.02857)]);
        assert_near(number(&fit["lambda_max"]), 3.5, 1e-12);
    }
}

#[test]
fn weights_count_as_repeated_rows() {
    let folder = Folder::with("x1,x2,y,w\n1,2,2,1\n2,0,1,3\n3,1,4,0\n4,3,7,2\n5,0,4,1\n6,2,8,1\n");
    let fit = folder.json(&format!("{LITERAL} --lambda 0.5 --weights w"));
    assert_model(&fit, -0.66923, &[("x1", 1.00769), ("x2", 1.01538)]);
    assert_near(number(&fit["lambda_max"]), 3.90625, 1e-12);
}

#[test]
fn bounds_offsets_and_no_intercept_reach_the_solver() {
    let folder = Folder::with("x,o,y\n1,10,8\n2,30,26\n3,20,14\n");
    let fit = |options: &str| folder.json(&format!("{LITERAL} --lambda 0 --offset o {options}"));
    assert_model(&fit("--no-intercept"), 0.0, &[("x", -2.0)]);
    assert_model(&fit("--nonnegative"), -4.0, &[]);
    assert_model(&fit("--nonnegative --lower x=-1"), -2.0, &[("x", -1.0)]);
}

#[test]
fn twin_constant_and_shifted_columns_are_ordinary() {
    let with_third = |third: &dyn Fn(usize) -> f64| {
        let rows: Vec<&str> = BASE.lines().skip(1).collect();
        Folder::with(&table("x1,x2,y,x3", 6, |row, _| format!("{},{}", rows[row], third(row))))
    };
    let twins = with_third(&|row| row as f64 + 1.0).json(&format!("{LITERAL} --lambda 0.5 --l1-ratio 0.5"));
    ["x1", "x3"].iter().for_each(|twin| assert_near(number(&twins["coefficients"][twin]), 0.51001, 2e-5));
    let constant = with_third(&|_| 0.1).json("fit data.csv --target y --lambda 0.5");
    assert_model(&constant, 0.20642, &[("x1", 0.85925), ("x2", 0.83965)]);
    let shifted = with_third(&|row| row as f64 + 1e8).json(&format!("{LITERAL} --lambda 0.5 --drop x1"));
    assert_near(number(&shifted["coefficients"]["x3"]), 0.97906, 2e-5);
}

#[test]
fn degenerate_targets_and_wide_tables_are_reported() {
    let fit = |y: [u8; 6]| {
        let folder = Folder::with(&table("x,y", 6, |row, _| format!("{row},{}", y[row])));
        let report = folder.run("fit data.csv --target y --folds 3 --explain").ok().stdout;
        assert!(!report.contains("NaN") && report.contains("Certified"), "{report}");
        folder.json("fit data.csv --target y --folds 3")
    };
    assert_model(&fit([7; 6]), 7.0, &[]);
    assert_eq!(fit([0, 0, 0, 0, 0, 5])["converged"], true);

    let header = (0..60).fold("y".to_owned(), |header, column| format!("{header},x{column}"));
    let wide = table(&header, 20, |_, random| {
        let x = Vec::from_iter((0..60).map(|_| random.f64()));
        x.iter().fold((9.0 * x[7] + random.f64()).to_string(), |line, value| format!("{line},{value}"))
    });
    assert_eq!(keys(&Folder::with(&wide).json("fit data.csv --target y")["effects"])[0], "x7");
}

#[test]
fn explanations_cover_zeros_and_say_where_terms_vanish() {
    let fit = Folder::new().json(&format!("fit examples/orthogonal.csv {ORTHOGONAL} --lambda 3.2 --explain"));
    for (term, expected) in [("a", [1.2, 0.8, 0.4, 4.8]), ("b", [-0.8, 0.8, 0.0, 3.2])] {
        for (field, value) in ["least_squares", "threshold", "result", "zero_at"].iter().zip(expected) {
            assert_near(number(&fit["explain"][term][field]), value, 1e-12);
        }
    }
}

#[test]
fn the_closed_form_refuses_correlated_columns() {
    let output = Folder::with(BASE).run("fit data.csv --target y --lambda 0.5 --solver closed-form");
    output.fails(1, &["\"x1\"", "\"x2\"", "orthogonal", "--solver"]);
}

#[test]
fn a_fit_that_does_not_converge_is_printed_and_not_saved() {
    let folder = Folder::with(BASE);
    let slow = "data.csv --target y --lambda 2 --no-standardize --solver subgradient --tol 1e-15";
    for command in [format!("fit {slow} -o model.json"), format!("path {slow}")] {
        let output = folder.run(&command);
        assert_eq!(output.status, 1);
        assert_has(&output.stdout, &["NOT CONVERGED"]);
        assert_has(&output.stderr, &["did not converge", "--solver auto"]);
    }
    let output = folder.run(&format!("fit {slow} --json"));
    assert!(output.status == 1 && output.stdout.contains("\"converged\": false"));
    assert_eq!(folder.files(), ["data.csv"]);
}

#[test]
fn a_path_gives_lambdas_back_in_their_order() {
    let folder = Folder::with(BASE);
    let path = folder.json("path data.csv --target y --no-standardize --lambdas 0.5,4,0");
    assert_model(&path["points"][0], -0.24869, &[("x1", 0.97906), ("x2", 0.86649)]);
    assert_model(&path["points"][1], 4.33333, &[]);
    assert_model(&path["points"][2], -1.28927, &[("x1", 1.12827), ("x2", 1.25524)]);

    let grid = folder.json("path data.csv --target y --no-standardize --n-lambdas 3 --min-ratio 0.25");
    (0..3).for_each(|at| assert_near(number(&grid["points"][at]["lambda"]), [3.5, 1.75, 0.875][at], 1e-9));
    let short = folder.run("path data.csv --target y --no-standardize --max-terms 1").ok().stdout;
    assert!(short.contains("+x1") && !short.contains("+x2"), "{short}");
}
