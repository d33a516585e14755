//! What each kind of column becomes.

use riata_table::{EncodeOptions, Storage, TargetKind};

use crate::{assert_refused, assert_says, loaded, names, numbers, y};

#[test]
fn text_booleans_and_gaps_become_terms() {
    let text = "pool,lift,x,y\nNone,TRUE,1,1\nBig,false,,2\n,True,5,3\nBig,false,100,NA\n";
    let (learned, design) = loaded(text, &y());
    assert_eq!((learned.rows, learned.rows_without_target), (3, 1));
    assert_eq!(design.origins.iter().map(|origin| origin.row).collect::<Vec<_>>(), [2, 3, 4]);
    assert_says(&learned.notes[0], &["1 row with no target"]);
    let expected = [
        ("pool=Big", [0.0, 1.0, 0.0]),
        ("pool=None", [1.0, 0.0, 0.0]),
        ("pool=(missing)", [0.0, 0.0, 1.0]),
        ("lift=true", [1.0, 0.0, 1.0]),
        ("x", [1.0, 3.0, 5.0]),
        ("x=(missing)", [0.0, 1.0, 0.0]),
    ];
    assert_eq!(numbers((learned, design)).0, expected.map(|(name, column)| (name.to_owned(), column.to_vec())));
}

#[test]
fn dates_are_days_since_1970() {
    let days = [
        ("1970-02-01", 31.0),
        ("1970/02/01", 31.0),
        ("01.02.1970", 31.0),
        ("1 Feb 1970", 31.0),
        ("\"February 1, 1970\"", 31.0),
        ("1/31/70", 30.0),
        ("31/1/1970 6:00 PM", 30.75),
        ("1970-01-02 12:00:00", 1.5),
        ("1970-01-02T12:00:00Z", 1.5),
        ("1970-01-02T12:00:00+06:00", 1.25),
    ];
    for (date, day) in days {
        assert_eq!(loaded(format!("d,y\n{date},1\n"), &y()).1.x.column(0), [day], "{date}");
    }
    assert_eq!(loaded("d,y\n02/01/1970,1\n13/01/1970,2\n", &y()).1.x.column(0), [1.0, 12.0]);
    assert_refused("d,y\n2024-01-01,1\n2024-02-30,2\n2024-01-03,3\n", &y(), &["row 3", "2024-02-30", "not a date"]);
}

#[test]
fn row_labels_are_left_out_until_asked_for() {
    let text = "Id,name,x,y\n1,a,1,1\n2,b,2,2\n5,c,3,3\n7,d,4,4\n";
    let (learned, _) = loaded(text, &y());
    assert_eq!(learned.encoder.term_names(), ["x"]);
    assert_eq!(learned.notes.iter().filter(|note| note.left_out).count(), 2);
    let asked = EncodeOptions { features: names(&["Id"]), categorical: names(&["name"]), ..y() };
    assert_eq!(loaded(text, &asked).0.encoder.term_names(), ["Id", "name=a", "name=b", "name=c", "name=d"]);
    assert_eq!(loaded("Id,y\n2,1\n1,2\n", &y()).0.encoder.term_names(), ["Id"]);
    assert_refused(text, &EncodeOptions { drop: names(&["x"]), ..y() }, &["no column is left", "--features"]);
}

#[test]
fn a_slip_among_numbers_never_makes_levels() {
    let text = "x,y\n10,1\n1O5,2\n9.0,3\n";
    assert_refused(text, &y(), &["row 3", "column \"x\"", "\"1O5\"", "--categorical"]);
    let asked = EncodeOptions { categorical: names(&["x"]), ..y() };
    assert_eq!(loaded(text, &asked).0.encoder.term_names(), ["x=9", "x=10", "x=1O5"]);
    assert_refused("x,y\n1,1\ninf,2\n3,3\n", &y(), &["row 3", "\"inf\""]);

    let rows = |cell: fn(i32) -> String| (0..90).fold("x,y\n".to_owned(), |text, i| text + &cell(i) + ",1\n");
    assert_refused(rows(|i| if i < 30 { i.to_string() } else { "?".into() }), &y(), &["row 32", "--missing"]);
    assert_refused(rows(|i| format!("{} kg", i % 30)), &y(), &["\"0 kg\" is not a number"]);
}

#[test]
fn two_classes_of_any_type() {
    let binary = EncodeOptions { target_kind: TargetKind::TwoClasses, ..y() };
    for (low, high) in [("no", "yes"), ("FALSE", "true"), ("-1", "1"), ("9", "10.0")] {
        assert_eq!(loaded(format!("x,y\n1,{high}\n2,{low}\n3,\n"), &binary).1.y, [1.0, 0.0]);
    }
    let text = "x,y\n1,yes\n2,no\n";
    let (learned, design) = loaded(text, &EncodeOptions { event: Some("no".into()), ..binary.clone() });
    assert_eq!((learned.encoder.classes().unwrap()[1].as_str(), design.y), ("no", vec![0.0, 1.0]));
    assert_refused(text, &EncodeOptions { event: Some("si".into()), ..binary.clone() }, &["\"si\"", "--event"]);
    assert_refused(text, &y(), &["--family binomial"]);
    assert_refused("x,y\n1,a\n2,a\n", &binary, &["only the value \"a\""]);
    assert_refused("x,y\n1,a\n2,b\n3,c\n", &binary, &["3 values"]);
}

#[test]
fn columns_with_a_job_are_no_predictors() {
    let some = |name: &str| Some(name.to_owned());
    let options = EncodeOptions {
        weights: some("w"),
        offset: some("o"),
        exposure: some("e"),
        groups: some("g"),
        fold_column: some("f"),
        log_target: true,
        ..y()
    };
    let text = "x,w,o,e,g,f,y\n1,2,0.5,1,a,10,1\n2,0,1,2,b,9,2\n3,1,0,1,a,10,1\n";
    let (learned, design) = loaded(text, &options);
    assert_eq!(learned.encoder.term_names(), ["x"]);
    assert_eq!(design.y, [0.0, 2f64.ln(), 0.0]);
    assert_eq!(design.weights.unwrap(), [2.0, 0.0, 1.0]);
    assert_eq!(design.offset.unwrap(), [0.5, 1.0 + 2f64.ln(), 0.0]);
    assert_eq!(design.folds.unwrap(), [1, 0, 1]);
    let groups = design.groups.unwrap();
    assert!(groups[0] == groups[2] && groups[0] != groups[1]);

    let with_row = |row: &str| format!("{text}{row}\n");
    assert_refused(with_row("1,-1,0,1,a,9,1"), &options, &["row 5", "\"w\"", "weight"]);
    assert_refused(with_row("1,1,,1,a,9,1"), &options, &["row 5", "\"o\"", "missing"]);
    assert_refused(with_row("1,1,0,0,a,9,1"), &options, &["row 5", "\"e\"", "exposure"]);
    assert_refused(with_row("1,1,0,1,,9,1"), &options, &["row 5", "\"g\"", "missing"]);
    assert_refused(with_row("1,1,0,1,a,,1"), &options, &["row 5", "\"f\"", "fold"]);
    assert_refused(with_row("1,1,0,1,a,9,0"), &options, &["row 5", "--log-target"]);
    assert_refused(text, &EncodeOptions { weights: some("y"), ..y() }, &["--target", "--weights"]);
}

#[test]
fn interactions_pair_terms_of_different_columns() {
    let text = "a,b,c,y\n1,4,u,1\n2,,v,2\n3,6,w,3\n";
    let (learned, design) = loaded(text, &EncodeOptions { interactions: true, ..y() });
    let encoder = &learned.encoder;
    assert_eq!(encoder.term_names()[6..], ["a*b", "a*c=u", "a*c=v", "a*c=w", "b*c=u", "b*c=v", "b*c=w"]);
    assert_eq!((design.x.column(6), design.x.column(11)), (vec![4.0, 10.0, 18.0], vec![0.0, 5.0, 0.0]));
    assert_eq!(encoder.columns_of(11), ["b", "c"]);
    assert_eq!(
        ["b", "c", "c=v", "a*b"].map(|name| encoder.terms_of(name).unwrap()),
        [vec![1], vec![3, 4, 5], vec![4], vec![6]]
    );
}

#[test]
fn many_levels_are_sparse() {
    let text = (0..200).fold("c,y\n".to_owned(), |text, i| text + &format!("k{:02},{i}\n", i % 50));
    let (learned, design) = loaded(text, &y());
    assert_eq!(learned.encoder.storage(), Storage::Sparse);
    let codes: Vec<f64> = (0..50).map(f64::from).collect();
    assert_eq!(design.x.times(&codes), codes.repeat(4));
}

#[test]
fn a_misspelt_name_suggests_the_nearest() {
    let text = "LotArea,SalePrice\n1,2\n3,4\n";
    assert_refused(text, &EncodeOptions::for_target("SalesPrice"), &["--target", "Did you mean \"SalePrice\"?"]);
    let (learned, _) = loaded(text, &EncodeOptions::for_target("saleprice"));
    assert_says(learned.encoder.terms_of("LotAera").unwrap_err(), &["Did you mean \"LotArea\"?"]);
}
