//! The model file, and prediction from what it holds.

use std::path::Path;

use riata::{Data, Family, Matrix, Options};
use riata_analysis::{
    Analysis, Class, Error, ErrorKind, Model, Penalty, PredictOptions, Settings, Spelling, unwatched, write_atomically,
};
use riata_table::{ReadOptions, Table};
use serde_json::{Value, json};

/// Files of format version 1, which every later release must still read. They never change.
const TABLE_V1: &str = include_str!("fixtures/table-v1.json");
const NAMED_V1: &str = include_str!("fixtures/named-v1.json");
const NUMBERED_V1: &str = include_str!("fixtures/numbered-v1.json");

fn table(text: &str) -> Table {
    Table::from_bytes("new.csv", text, &ReadOptions::default()).unwrap()
}

fn read(text: &str) -> Result<Model, Error> {
    Model::from_json(text.as_bytes(), "model.json")
}

fn linear(model: &Model, text: &str, offset: Option<&str>) -> Result<Vec<f64>, Error> {
    let (mut all, options) = (Vec::new(), PredictOptions { offset: offset.map(str::to_owned), ..Default::default() });
    model.predict_table(&table(text), &options, |batch| {
        all.extend(batch.linear);
        Ok::<_, Error>(())
    })?;
    Ok(all)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{words:?} is not in {message:?}");
}

#[test]
fn version_1_files_keep_their_meaning_and_their_text() {
    let model = read(TABLE_V1).unwrap();
    let rows = "town,area,sold,fee\nBern,40,02/01/1970,0.5\n,?,03/01/1970,0\n";
    assert_eq!(linear(&model, rows, None).unwrap(), [1.0 + 10.0 + 0.5 + 2.0 - 5.0 + 0.5, 1.0 + 15.0 - 4.0 + 1.0 + 8.0]);
    assert_eq!(model.prediction(1.0), 1.0_f64.exp());

    let model = read(NAMED_V1).unwrap();
    assert_eq!(linear(&model, "dose,note\n1,a\n0,b\n", None).unwrap(), [1.0, -1.0]);
    assert_eq!(model.class(1.0), Some(&Class::Text("ill".to_owned())));

    let model = read(NUMBERED_V1).unwrap();
    let x = Matrix::csc(1, 1_000_000, &Vec::from_iter((0..=1_000_000).map(|at| at / 1_000_000)), &[0], &[4.0]).unwrap();
    assert_eq!(model.predict(&x, Some(&[0.5])).unwrap().predictions, [(0.5_f64 - 1.0 + 0.5).exp()]);

    for text in [TABLE_V1, NAMED_V1, NUMBERED_V1] {
        assert_eq!(read(text).unwrap().to_json().unwrap(), text.replace("\r\n", "\n"));
    }
}

#[test]
fn fitted_models_round_trip_exactly() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut line =
        |_| format!("{},{},{},{}\n", random.f64() / 3.0, 1e9 * random.f64(), random.char('a'..='c'), random.u8(1..3));
    let text = "small,large,kind,y\n".to_owned() + &String::from_iter((0..50).map(&mut line));
    let folder = tempfile::tempdir().unwrap();
    for family in [Family::Gaussian, Family::Binomial, Family::Poisson] {
        let mut settings = Settings::for_target("y");
        settings.options = Options { family, lambda: Some(1e-3), l1_ratio: 0.3, ..Default::default() };
        let model = Analysis::new(&table(&text), &settings).unwrap().fit(&mut unwatched).unwrap().model;
        model.save(&folder.path().join("model.json")).unwrap();
        assert_eq!(Model::load(&folder.path().join("model.json")).unwrap(), model);
    }
}

fn matrix_model(family: Family, offset: Option<&[f64]>, names: Option<[&str; 2]>) -> Model {
    let x = Matrix::column_major(4, 2, &[1.0, 2.0, 3.0, 4.0, 0.0, 1.0, 1.0, 0.0]).unwrap();
    let options = Options { family, lambda: Some(0.01), ..Default::default() };
    let core = riata::fit(&Data { offset, ..Data::new(&x, &[3.0, 7.0, 7.0, 7.0]) }, &options).unwrap().model;
    Model::of_matrix(core, Penalty::of(&options, 1.0), 4, names.map(|names| names.map(str::to_owned).to_vec()))
}

#[test]
fn classes_keep_their_type() {
    let mut model = matrix_model(Family::Binomial, None, None);
    assert_eq!(read(&model.to_json().unwrap()).unwrap(), model);
    for classes in
        [[3, 7].map(Class::Integer), [false, true].map(Class::Boolean), ["3", "7"].map(|c| Class::Text(c.into()))]
    {
        model.classes = Some(classes);
        assert_eq!(read(&model.to_json().unwrap()).unwrap().classes, model.classes);
    }
}

#[test]
fn a_matrix_model_predicts_from_tables_but_fills_no_gaps() {
    let (named, numbered) =
        (matrix_model(Family::Gaussian, None, Some(["a", "b"])), matrix_model(Family::Gaussian, None, None));
    let expected = named.predict(&Matrix::row_major(1, 2, &[5.0, 2.0]).unwrap(), None).unwrap().linear;
    assert_eq!(linear(&named, "b,a\n2,5\n", None).unwrap(), expected);
    assert_eq!(linear(&numbered, "5,2\n", None).unwrap(), expected);
    assert_refused(linear(&named, "b,a\n2,5\nNA,5\n", None), "row 3, column \"b\"");
    assert_refused(linear(&numbered, "5,2,1\n", None), "3 columns");
    assert_refused(linear(&named, "b,a\n2,5\n", Some("a")), "without an offset");

    let offset = matrix_model(Family::Gaussian, Some(&[0.0; 4]), None);
    assert_refused(linear(&offset, "5,2\n", None), "--offset");
    assert!((linear(&offset, "o,p,q\n10,5,2\n", Some("o")).unwrap()[0] - expected[0] - 10.0).abs() < 1e-9);
}

#[test]
fn a_model_that_could_not_be_read_back_is_not_saved() {
    let broken = |damage: fn(&mut Model)| {
        let mut model = matrix_model(Family::Gaussian, None, None);
        damage(&mut model);
        model.to_json()
    };
    assert_refused(broken(|model| model.core.converged = false), "not converged");
    assert_refused(broken(|model| model.core.terms[0].1 = f64::NAN), "not a number");
    assert_refused(broken(|model| model.core.columns = 3), "do not match");
    assert_refused(matrix_model(Family::Gaussian, None, Some(["a", "a"])).to_json(), "two columns are named \"a\"");
}

#[test]
fn damage_is_named() {
    let cases = [
        ("/version", json!(7), "version 7, which is newer"),
        ("/version", json!("1"), "no valid version"),
        ("/format", json!("other"), "not a riata model"),
        ("/family", json!("binomial"), "two classes"),
        ("/intercept", Value::Null, "damaged"),
        ("/lambda", json!(-1), "out of range"),
        ("/coefficients", json!({"aera": 1}), "\"aera\" is not among its inputs"),
        ("/coefficients/area", json!("big"), "\"area\" is not a number"),
        ("/needs_offset", json!(false), "disagree"),
        ("/inputs", json!({"numbered": 0}), "out of range"),
        ("/inputs/table/features/0/mean", json!(1e9), "\"area\" is damaged"),
    ];
    for (place, value, words) in cases {
        let mut file: Value = serde_json::from_str(TABLE_V1).unwrap();
        *file.pointer_mut(place).unwrap() = value;
        assert_refused(read(&file.to_string()), words);
    }
    for end in 0..TABLE_V1.trim_end().len() {
        assert_refused(read(&TABLE_V1[..end]), "model.json: ");
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    std::fs::write(&path, "old").unwrap();
    let fail_halfway = |file: &mut (dyn std::io::Write + Send)| {
        file.write_all(b"new").and(Err::<(), _>(std::io::ErrorKind::StorageFull.into()))
    };
    assert_refused(write_atomically(&path, fail_halfway), "model.json: cannot be written");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(Model::load(Path::new("absent.json")).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn errors_are_spelt_for_each_interface() {
    let mut settings = Settings::for_target("y");
    settings.options.l1_ratio = 2.0;
    let error = settings.validate().unwrap_err();
    assert!(error.spell(Spelling::CommandLine).starts_with("--l1-ratio must"));
    assert!(error.spell(Spelling::Python).starts_with("l1_ratio must"));
}
