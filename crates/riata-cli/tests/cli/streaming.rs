//! A streamed table gives what it gives in memory.

use serde_json::Value;

use crate::support::*;

/// Several blocks of rows, sorted, with an id, gaps, a column whose mean is 1e8, and a level only in the last row.
fn awkward() -> String {
    const ROWS: usize = 10_000;
    table("key,big,x,noise,town,w,fold,years,y,event,count", ROWS, |row, random| {
        let (trend, x, town) = (row as f64 / ROWS as f64, random.f64(), random.usize(..3));
        let signal = trend - x + 0.3 * town as f64;
        let (y, event, count) =
            (signal + random.f64(), u8::from(signal + random.f64() > 1.0), (signal + 4.0 * random.f64()) as u8);
        let x = if row % 17 == 0 { String::new() } else { x.to_string() };
        let town = if row + 1 == ROWS { "late" } else { ["a", "b", "c"][town] };
        // The first fold has no weight, and the long key makes the file several batches.
        let (weight, fold, years, noise) = (row % 4 * (1 + row % 3), row % 4, 1.0 + random.f64(), random.f64());
        format!("key-{row:0>300},{},{x},{noise},{town},{weight},{fold},{years},{y},{event},{count}", 1e8 + trend)
    })
}

#[track_caller]
fn assert_alike(streamed: &Value, held: &Value, tolerance: f64, place: &str) {
    match (streamed, held) {
        (Value::Object(streamed), Value::Object(held)) => {
            assert_eq!(streamed.len(), held.len(), "{place}");
            for (key, held) in held.iter().filter(|(key, _)| !["gap", "notes"].contains(&key.as_str())) {
                assert_alike(&streamed[key], held, tolerance, &format!("{place} {key}"));
            }
        }
        (Value::Array(streamed), Value::Array(held)) => {
            assert_eq!(streamed.len(), held.len(), "{place}");
            streamed.iter().zip(held).for_each(|(streamed, held)| assert_alike(streamed, held, tolerance, place));
        }
        (Value::Number(_), Value::Number(_)) => {
            let apart = (number(streamed) - number(held)).abs();
            assert!(apart <= tolerance * number(held).abs().max(1.0), "{place}: {streamed} is not {held}");
        }
        _ => assert_eq!(streamed, held, "{place}"),
    }
}

fn notes<'a>(fit: &'a Value, topic: &str) -> Vec<&'a str> {
    let on_topic = fit["notes"].as_array().unwrap().iter().filter(|note| note["topic"] == topic);
    on_topic.map(|note| note["text"].as_str().unwrap()).collect()
}

/// Compares all that the two ways print, and gives the streamed result.
#[track_caller]
fn compare(folder: &Folder, command: &str, tolerance: f64) -> Value {
    let (streamed, held) = (folder.json(&format!("{command} --stream")), folder.json(command));
    assert_has(&notes(&streamed, "table").concat(), &["is streamed"]);
    assert!(!notes(&held, "table").concat().contains("is streamed"));
    assert_alike(&streamed, &held, tolerance, command);
    assert_eq!(notes(&streamed, "warning"), notes(&held, "warning"));
    streamed
}

#[test]
fn squared_error_is_the_same() {
    let folder = Folder::with(&awkward());
    for options in [
        "fit --seed 3 --explain",
        "fit --weights w --offset years --l1-ratio 0.2,1",
        "fit --weights w --fold-column fold --relax",
        "fit --select bic",
        "fit --lambda 0.01 --groups fold --nonnegative",
        "path",
    ] {
        compare(
            &folder,
            &format!("{options} data.csv --target y --drop event,count --min-ratio 0.01 --tol 1e-10"),
            1e-6,
        );
    }
}

#[test]
fn likelihoods_are_the_same() {
    let folder = Folder::with(&awkward());
    for options in [
        "--target event --family binomial --drop count --folds 3",
        "--target event --family binomial --drop count --weights w --fold-column fold",
        "--target count --family poisson --drop event --exposure years --folds 3",
    ] {
        compare(&folder, &format!("fit data.csv {options} --drop y --n-lambdas 6 --min-ratio 0.02 --tol 1e-10"), 2e-4);
    }
}

#[test]
fn threads_make_no_difference() {
    let folder = Folder::with(&awkward());
    let fit = |threads| {
        folder.json(&format!(
            "fit data.csv --target event --family binomial --drop y --lambda 0.01 --stream --threads {threads}"
        ))
    };
    assert_eq!(fit(1), fit(3));
}

#[test]
fn warnings_are_the_same() {
    let folder = Folder::with(&table("x,copy,y,two", 200, |row, random| {
        let x = random.f64();
        let y = 1.0 + x + 0.1 * random.f64() + if row == 150 { 3.0 } else { 0.0 };
        format!("{x},{},{y},{}", 2.0 * y, row % 2)
    }));
    for (options, warning) in
        [("y --drop copy", "row 152 causes"), ("y --log-target", "all but equals"), ("two", "only two values")]
    {
        let fit = compare(&folder, &format!("fit data.csv --tol 1e-10 --target {options}"), 1e-6);
        assert_has(&notes(&fit, "warning").concat(), &[warning]);
    }
}

#[test]
fn what_does_not_fit_is_streamed_or_refused() {
    let folder = Folder::with(&table("x,g,y", 60_000, |row, random| {
        format!("{},{},{}", random.u8(..), row % 50, random.u8(..))
    }));
    let fit = "fit data.csv --target y --memory-limit 2";
    assert_has(&folder.run(fit).ok().stderr, &["is streamed"]);
    for option in ["--stability", "--groups", "--no-stream"] {
        let given = if option == "--groups" { "--groups g" } else { option };
        folder.run(&format!("{fit} {given}")).fails(1, &["data.csv", "MiB of memory", "--memory-limit", option]);
    }
    folder.run(&format!("{fit} --categorical x")).fails(1, &["MiB of memory", "too many terms"]);
    folder.run(&format!("{fit} --stream --stability")).fails(2, &["--stream", "--stability"]);
}

#[test]
fn paths_too_large_to_keep_still_name_the_row_that_dominates() {
    let header = (0..2000).fold("y".to_owned(), |header, column| format!("{header},x{column}"));
    let folder = Folder::with(&table(&header, 30, |row, random| {
        let y = if row == 7 { 100.0 } else { random.f64() };
        (0..2000).fold(y.to_string(), |line, _| format!("{line},{}", random.u8(..)))
    }));
    let fit = folder.json("fit data.csv --target y --l1-ratio 0 --folds 30 --n-lambdas 300 --min-ratio 0.5");
    assert_has(&notes(&fit, "warning").concat(), &["row 9 causes"]);
}

#[test]
fn a_bad_last_row_is_named() {
    let folder = Folder::new();
    for (last, words) in [("k,1O5,0,0,a,1,1,1,1,1,1", "\"1O5\""), ("k,1e8,0,0,a,-1,1,1,1,1,1", "weight")] {
        folder.write("data.csv", awkward() + last);
        folder.run("fit data.csv --target y --weights w --stream -o model.json").fails(1, &["row 10002", words]);
    }
    assert_eq!(folder.files(), ["data.csv"]);
}
