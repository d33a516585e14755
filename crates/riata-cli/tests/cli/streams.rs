//! Input, output and the terminal.

use std::io::Read;

use crate::support::*;

#[test]
fn each_way_to_write_a_table_gives_the_same_model() {
    let folder = Folder::with(BASE);
    let fit = |data: &str, options: &str| {
        let output = folder.pipe(data, &format!("fit - --lambda 0.5 --json {options}")).ok();
        serde_json::from_str::<serde_json::Value>(&output.stdout).unwrap()["intercept"].clone()
    };
    let clean = fit(BASE, "--target y");
    assert_eq!(fit(&BASE.replace(',', "|"), "--target y --delimiter '|' --header --encoding utf-8"), clean);
    assert_eq!(fit(&BASE.replace(',', ",000;"), "--target y --decimal comma"), clean);
    assert_eq!(fit(BASE, "--target 3 --no-header --skip-rows 1"), clean);
    assert_eq!(fit(&format!("{BASE}1,1,-999\n"), "--target y --missing -999"), clean);

    folder.write("first.csv", "x1,x2,y\n1,2,2\n2,0,1\n3,1,4\n");
    folder.write("second.csv", "y,x2,x1\n7,3,4\n4,0,5\n8,2,6\n");
    assert_eq!(folder.json("fit first.csv second.csv --target y --lambda 0.5")["intercept"], clean);
}

#[test]
fn quiet_leaves_standard_error_empty() {
    let output = Folder::new().run(&format!("fit {HOUSES} --quiet -o model.json")).ok();
    assert!(output.stderr.is_empty() && output.stdout.contains("Certified"));
}

#[test]
fn a_closed_pipe_is_no_error_and_the_model_is_still_saved() {
    let folder = Folder::with(&table("x,y", 20_000, |row, random| format!("{},{row}", random.f64())));
    for command in
        ["fit data.csv --target y --lambda 0 -o model.json", "predict model.json data.csv", "path data.csv -t y"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = folder.command(&format!("{command} --quiet")).stdout(writer).spawn().unwrap();
        let mut complaints = String::new();
        child.stderr.take().unwrap().read_to_string(&mut complaints).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*complaints), (Some(0), ""), "{command}");
    }
}

#[test]
fn names_and_levels_cannot_drive_the_terminal() {
    let data =
        table("\"x\x1b[2J\",t\u{202e},y", 12, |row, _| format!("{row},\"a\x07\u{9b}\n{}\",{}", row % 3, row * row));
    let folder = Folder::with(&data);
    for command in ["fit data.csv --explain --stability --target y", "path data.csv --target y", "fit data.csv -t z"] {
        let output = folder.run(command);
        let shown = output.stdout + &output.stderr;
        assert!(shown.contains("t\\u{202e}"), "{shown}");
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{shown:?}");
    }
}

#[test]
fn help_has_examples_and_the_core_defaults() {
    let folder = Folder::new();
    for command in ["", "fit", "path", "predict", "studio"] {
        assert_has(&folder.run(&format!("{command} --help")).ok().stdout, &["Example", &format!("riata {command}")]);
    }
    assert_has(&folder.run("fit --help").stdout, &[&format!("folds [default: {}]", riata::Options::default().folds)]);
    assert_eq!(folder.run("--version").ok().stdout.trim(), concat!("riata ", env!("CARGO_PKG_VERSION")));
}
