//! Saving an encoder, and applying it to new rows.

use riata_table::{EncodeOptions, Encoder, Error, NewRows, ReadOptions, Result, Surprise, SurpriseKind};

use crate::{assert_says, loaded, names, table, try_load, y};

const TRAINING: &str =
    "zip,x,when,y\n01,0.1,13/01/1970,1\nN1,0.2,14/01/1970,2\nN2,0.4,15/01/1970,3\nN2,0.4,01/02/1970,3\n";

fn encoder() -> Encoder {
    loaded(TRAINING, &y()).0.encoder
}

fn apply(encoder: &Encoder, text: &str, terms: &[usize], keep: &[&str]) -> Result<(NewRows, Vec<Surprise>)> {
    let mut batches = Vec::new();
    let surprises = encoder.apply(&table(text), terms, &names(keep), |rows| {
        batches.push(rows);
        Ok::<_, Error>(())
    })?;
    assert_eq!(batches.len(), 1);
    Ok((batches.remove(0), surprises))
}

#[test]
fn the_encoder_round_trips_and_is_checked_on_load() {
    let json = serde_json::to_string(&encoder()).unwrap();
    assert_eq!(serde_json::from_str::<Encoder>(&json).unwrap(), encoder());
    assert_says(&json, &[r#"{"column":"zip","type":"category","levels":["01","N1","N2"],"missing":false}"#]);
    for (from, to) in [("\"N1\"", "\"N2\""), ("\"min\":0.1", "\"min\":9"), ("\"x\"", "\"zip\""), ("\"log\"", "\"lag\"")]
    {
        assert!(serde_json::from_str::<Encoder>(&json.replace(from, to)).is_err(), "{to}");
    }
}

#[test]
fn the_encoder_decides_the_types_of_a_single_row() {
    let (rows, surprises) =
        apply(&encoder(), "when,extra,zip\n02/01/1970,0.50,01\n", &[4, 0, 1], &["extra", "zip"]).unwrap();
    assert_eq!([0, 1, 2].map(|column| rows.x.column(column)[0]), [1.0, 1.0, 0.0]);
    assert_eq!([rows.kept[0].get(0), rows.kept[1].get(0)], ["0.50", "01"]);
    assert_eq!(surprises, []);
}

#[test]
fn every_row_is_encoded_and_surprises_are_reported() {
    let (rows, surprises) = apply(&encoder(), "x,zip\n9,N1\n,\n0.3,Q\n-9,R\n", &[1, 3], &["x"]).unwrap();
    assert_eq!(rows.x.column(0), [1.0, 0.0, 0.0, 0.0]);
    assert!((rows.x.column(1)[1] - 0.275).abs() < 1e-15);
    let found: Vec<_> =
        surprises.iter().map(|found| (&*found.column, found.kind, found.rows, found.first.row)).collect();
    let (missing, far, unseen) = (SurpriseKind::Missing, SurpriseKind::FarOutside, SurpriseKind::UnseenLevel);
    assert_eq!(found, [("x", missing, 1, 3), ("x", far, 2, 2), ("zip", unseen, 2, 4), ("zip", missing, 1, 3)]);
}

#[test]
fn a_blank_line_in_one_column_is_a_row() {
    assert_eq!(apply(&encoder(), "x\n0.1\n\n0.2\n\n", &[3], &[]).unwrap().0.x.rows(), 3);
    assert_eq!(apply(&encoder(), "zip\nN1\nNew York\n", &[1], &[]).unwrap().0.x.column(0), [1.0, 0.0]);
}

#[test]
fn bad_new_rows_are_refused() {
    let refusal = |text, term| apply(&encoder(), text, &[term], &[]).unwrap_err();
    assert_says(refusal("a,b\n1,2\n", 3), &["no column \"x\"", "model needs"]);
    assert_says(refusal("x,b\nabc,2\n", 3), &["row 2", "\"abc\" is not a number"]);
    assert_says(refusal("when,b\n45000,2\n", 4), &["row 2", "must hold dates"]);
}

#[test]
fn unnamed_columns_cannot_shift() {
    let fitted = |target| loaded("1,2,3\n4,5,7\n", &EncodeOptions::for_target(target)).0.encoder;
    assert_eq!(apply(&fitted("3"), "8,9\n", &[1], &[]).unwrap().0.x.column(0), [9.0]);
    assert_says(apply(&fitted("1"), "8,9\n", &[0], &[]).unwrap_err(), &["2 columns", "fitted to 3"]);
}

#[test]
fn spellings_of_missing_are_remembered() {
    let read = ReadOptions { missing: names(&["-999"]), ..ReadOptions::default() };
    let encoder = try_load("x,y\n1,1\n-999,2\n3,3\n", &read, &y()).unwrap().0.encoder;
    assert_eq!(apply(&encoder, "x\n-999\n", &[0], &[]).unwrap().0.x.column(0), [2.0]);
}

#[test]
fn libsvm_columns_that_are_not_mentioned_are_zero() {
    let encoder = loaded("1 1:2 5:1\n0 2:1\n", &EncodeOptions::default()).0.encoder;
    assert_eq!(apply(&encoder, "0 1:3\n0\n", &[0, 4], &[]).unwrap().0.x.times(&[1.0, 10.0]), [3.0, 0.0]);
}
