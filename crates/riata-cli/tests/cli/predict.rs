//! Predictions from a saved model.

use crate::support::*;

/// A model that predicts 1 + 2 x, and 10 more in Chur.
fn fitted() -> Folder {
    let folder = Folder::with("x,town,flat,y\n1,Bern,5,3\n2,Chur,5,15\n3,Bern,5,7\n4,Chur,5,19\n");
    folder.run("fit data.csv --target y --lambda 0 -o model.json").ok();
    folder
}

#[track_caller]
fn assert_predicts(output: &Output, expected: &[f64]) {
    let found = output.numbers("prediction");
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, &expected)| assert_near(found, expected, 1e-6));
}

#[test]
fn columns_match_by_name_and_only_kept_ones_are_needed() {
    let folder = fitted();
    assert_predicts(&folder.pipe("extra,town,x\nq,Chur,0.5\n", "predict model.json -").ok(), &[12.0]);
    assert_predicts(&folder.pipe("town;x\nBern;2,5\n;\n", "predict model.json -").ok(), &[6.0, 6.0]);
    assert_eq!(folder.pipe("town,x\n", "predict model.json - --keep x").ok().stdout, "x,prediction\n");
    folder.pipe("town,z\nBern,1\n", "predict model.json -").fails(1, &["\"x\"", "model needs"]);
    folder.run("predict model.json data.csv --keep twon").fails(1, &["--keep", "Did you mean \"town\""]);
}

#[test]
fn unseen_levels_and_far_values_are_reported() {
    let output = fitted().pipe("x,town\n1,Bern\n1,Oslo\n500,Bern\n", "predict model.json -").ok();
    assert_predicts(&output, &[3.0, 3.0, 1001.0]);
    assert_has(&output.stderr, &["\"Oslo\" in row 3", "far outside", "row 4"]);
}

#[test]
fn kept_text_stays_text_and_numbers_stay_numbers() {
    let notes = ["=1+1", "@SUM(A1)", "-2+3", "+x", "-1.5", "007", "a,\"b\"", "red\x1b[31m"];
    let data =
        table("x,town,=note,prediction", 8, |row, _| format!("1,Bern,\"{}\",0", notes[row].replace('"', "\"\"")));
    let output = fitted().pipe(&data, "predict model.json - --keep =note,prediction").ok();
    assert!(output.stdout.starts_with("'=note,prediction_input,prediction\n"));
    let expected = ["'=1+1", "'@SUM(A1)", "'-2+3", "'+x", "-1.5", "007", "a,\"b\"", "red\\u{1b}[31m"];
    assert_eq!(output.column("'=note"), expected);
}

#[test]
fn a_log_target_is_predicted_in_its_own_units() {
    let folder = Folder::with("x,y\n1,10\n2,100\n3,1000\n");
    folder.run("fit data.csv --target y --log-target --lambda 0 -o model.json").ok();
    assert_predicts(&folder.pipe("x\n4\n", "predict model.json -").ok(), &[1e4]);
    folder.pipe("x\n4\n4000\n", "predict model.json -").fails(1, &["row 3", "too large"]);
}

#[test]
fn products_are_rebuilt_from_new_rows() {
    let folder =
        Folder::with(&table("a,b,y", 9, |row, _| format!("{},{},{}", row / 3, row % 3, (row / 3) * (row % 3))));
    folder.run("fit data.csv --target y --interactions --lambda 0 -o model.json").ok();
    assert_predicts(&folder.pipe("b,a\n1.5,3\n", "predict model.json -").ok(), &[4.5]);
}

#[test]
fn a_long_table_keeps_its_order_and_a_bad_last_row_leaves_no_file() {
    let folder = fitted();
    let long = table("x,town", 120_000, |row, _| format!("{row},Bern"));
    folder.write("long.csv", &long);
    folder.run("predict model.json long.csv -o out.csv --quiet").ok();
    let found: Vec<f64> = folder.read("out.csv").lines().skip(1).map(|line| line.parse().unwrap()).collect();
    assert!(found.len() == 120_000 && found.is_sorted());

    folder.write("long.csv", long + "oops,Bern\n");
    folder.run("predict model.json long.csv -o bad.csv").fails(1, &["row 120002", "oops"]);
    assert_eq!(folder.files(), ["data.csv", "long.csv", "model.json", "out.csv"]);
}

#[test]
fn libsvm_needs_no_target() {
    let folder = Folder::with("3 1:1\n5 1:2\n4 2:1\n1\n");
    let fit = folder.json("fit data.csv --lambda 0 -o model.json");
    assert_model(&fit, 1.0, &[("1", 2.0), ("2", 3.0)]);
    assert_predicts(&folder.pipe("0 1:3\n", "predict model.json -").ok(), &[7.0]);
}
