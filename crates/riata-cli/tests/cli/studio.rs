//! The command that writes the page. The page itself is tested in a browser, with its own crate.

use crate::support::*;

#[test]
fn the_page_repeats_the_options_that_shape_the_model() {
    let folder = Folder::new();
    folder.run(&format!("studio {HOUSES} --drop heating --folds 5 --select min --pairs 5 -o page.html")).ok();
    let page = folder.read("page.html");
    assert!(page.starts_with("<!doctype html>") && page.contains("district=Centre"));
    assert!(page.contains(&format!("riata fit {HOUSES} --drop heating\"")));
}

#[test]
fn no_page_is_written_for_bad_input() {
    let folder = Folder::with(BASE);
    folder.run("studio data.csv --target y -o page.html").fails(1, &["--folds", "rows, 6"]);
    folder.run("studio data.csv --target y").fails(2, &["--output"]);
    assert_eq!(folder.files(), ["data.csv"]);
}
