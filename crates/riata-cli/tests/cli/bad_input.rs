//! Each kind of bad input gets its status, and an error that says where it is and what to do.

use crate::support::*;

#[test]
fn bad_usage_exits_with_2() {
    let cases: &[(&str, &[&str])] = &[
        ("--lambda -1", &["--lambda", "not negative"]),
        ("--lambda -1e-3", &["--lambda", "not negative"]),
        ("--lambda NaN", &["--lambda", "finite"]),
        ("--lambda soon", &["--lambda", "soon"]),
        ("--lambdas 1,-1", &["--lambdas"]),
        ("--lambda 1 --lambdas 1,2", &["--lambdas", "together"]),
        ("--lambda 1 --select min", &["--lambda", "--select"]),
        ("--l1-ratio 2", &["--l1-ratio", "between 0 and 1"]),
        ("--l1-ratio 0.5,1 --lambda 1", &["--l1-ratio", "cross-validation"]),
        ("--lambda 1 --lower x2=2 --upper x2=1", &["\"x2\"", "crossed bounds"]),
        ("--lambda 1 --nonnegative --upper x1=-1", &["\"x1\"", "crossed bounds"]),
        ("--folds 1", &["--folds", "at least 2"]),
        ("--tol 0", &["--tol"]),
        ("--threads 0", &["--threads"]),
        ("--n-lambdas 0", &["--n-lambdas"]),
        ("--min-ratio 1", &["--min-ratio"]),
        ("--stability --cutoff 0.2", &["--cutoff"]),
        ("--family gamma", &["gaussian, binomial, poisson"]),
        ("--metric auc", &["--metric", "binomial"]),
        ("--family poisson --solver coordinate", &["--solver", "squared error"]),
        ("--family poisson --log-target", &["--log-target"]),
        ("--event 1", &["--event", "--family binomial"]),
        ("--exposure x1", &["--exposure", "--family poisson"]),
        ("--groups x1 --fold-column x2", &["--groups", "--fold-column"]),
        ("--lower x1", &["--lower", "COLUMN=NUMBER"]),
        ("--lambda 1 --penalty-factors x1=-1", &["--penalty-factors", "not negative"]),
        ("--drop y", &["--target", "--drop"]),
        ("--delimiter many", &["--delimiter", "semicolon"]),
        ("--lamda 1", &["--lambda"]),
        ("-o data.csv", &["overwrite", "data.csv"]),
    ];
    let folder = Folder::with(BASE);
    for (options, words) in cases {
        folder.run(&format!("fit data.csv --target y {options}")).fails(2, words);
    }
    folder.run("fit data.csv").fails(2, &["--target"]);
    assert_eq!(folder.run("").status, 2);
    assert_eq!(folder.read("data.csv"), BASE);
}

#[test]
fn options_that_the_table_cannot_meet_exit_with_1() {
    let cases: &[(&str, &[&str])] = &[
        ("data.csv --target y", &["data.csv", "--folds", "rows, 6"]),
        ("examples/houses.csv --target prise", &["houses.csv", "Did you mean \"price\""]),
        ("examples/houses.csv --target price --drop gardn", &["--drop", "Did you mean \"garden\""]),
        ("examples/houses.csv --target price --unpenalized aera", &["--unpenalized", "Did you mean \"area\""]),
        ("absent.csv --target y", &["absent.csv"]),
        ("examples --target y", &["examples"]),
        ("data.csv --target y --lambda 1 -o absent/model.json", &["absent/model.json", "folder"]),
        ("data.csv --target y --lambda 1 -o examples", &["examples", "directory"]),
    ];
    let folder = Folder::with(BASE);
    cases.iter().for_each(|(arguments, words)| folder.run(&format!("fit {arguments}")).fails(1, words));
}

#[test]
fn bad_data_exits_with_1_and_leaves_an_old_model_alone() {
    let typo = table("x,y", 30, |row, _| if row == 20 { "1O5,1".to_owned() } else { format!("{row},{}", row % 7) });
    let cases: &[(&str, &str, &[&str])] = &[
        ("", "", &[]),
        ("x,y\n", "", &["no rows"]),
        ("x,y\n1,NA\n2,\n", "", &["\"y\"", "missing in every row"]),
        ("x,y\n1,2\ninf,3\n2,4\n", "", &["row 3", "\"x\""]),
        ("x,y\n1,2\n2,inf\n3,4\n", "", &["row 3", "\"y\""]),
        ("x,y\n1,2\n2,3,4\n3,4\n", "", &["row 3"]),
        ("x,x,y\n1,2,3\n2,3,5\n", "", &["two columns", "\"x\""]),
        ("y\n1\n2\n", "", &["no column"]),
        (&typo, "", &["row 22", "\"x\"", "1O5", "--categorical"]),
        ("x,y\n1,2\n2,0\n3,4\n", "--log-target", &["row 3", "--log-target"]),
        ("x,w,y\n1,1,2\n2,-1,3\n", "--weights w", &["row 3", "\"w\""]),
        ("x,w,y\n1,1,2\n2,NaN,3\n", "--weights w", &["row 3", "\"w\"", "missing"]),
        ("x,w,y\n1,0,2\n2,0,3\n", "--weights w", &["--weights", "all zero"]),
        ("x,y\n1,no\n2,yes\n", "", &["--family binomial"]),
        ("x,y\n1,1\n2,1\n", "--family binomial", &["\"y\"", "only the value"]),
        ("x,y\n1,a\n2,b\n3,c\n", "--family binomial", &["\"y\"", "3 values"]),
        ("x,y\n1,no\n2,yes\n", "--family binomial --event maybe", &["maybe", "--event"]),
        ("x,y\n1,0\n2,0\n3,0\n4,1\n5,1\n6,1\n", "--family binomial", &["separation", "--lambda"]),
        ("x,y\n1,2\n2,-1\n", "--family poisson", &["row 3", "count"]),
        ("x,y\n1,0\n2,0\n", "--family poisson", &["\"y\"", "counts of 0"]),
        ("x,t,y\n1,1,2\n2,0,1\n", "--family poisson --exposure t", &["row 3", "\"t\"", "exposure"]),
    ];
    for (data, options, words) in cases {
        let folder = Folder::with(data);
        folder.write("model.json", "old");
        let words = [words, &["data.csv"][..]].concat();
        folder.run(&format!("fit data.csv --target y --lambda 0 -o model.json {options}")).fails(1, &words);
        assert_eq!(folder.read("model.json"), "old");
        assert_eq!(folder.files(), ["data.csv", "model.json"]);
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    Folder::with("1 1:1 99999999:1\n0 2:1\n").run("fit data.csv --lambda 1").fails(1, &["data.csv", "limit"]);
}

#[test]
fn a_model_file_that_cannot_be_used_says_why() {
    let folder = Folder::with(BASE);
    folder.run("fit data.csv --target y --lambda 0.5 -o model.json").ok();
    let model = folder.read("model.json");
    let cases = [
        (model[..model.len() / 2].to_owned(), "damaged"),
        (model.replace("\"version\": 1", "\"version\": 2"), "newer"),
        (folder.json("fit data.csv --target y --lambda 0.5").to_string(), "not a riata model"),
        (BASE.to_owned(), "not a riata model"),
    ];
    for (text, word) in cases {
        folder.write("other.json", text);
        folder.run("predict other.json data.csv").fails(1, &["other.json", word]);
    }
    folder.run("predict absent.json data.csv").fails(1, &["absent.json"]);
    folder.run("predict model.json data.csv --class").fails(2, &["--class", "binomial"]);
    folder.run("predict model.json data.csv -o model.json").fails(2, &["overwrite"]);
}
