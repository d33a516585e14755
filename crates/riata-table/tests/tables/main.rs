//! Tests of the crate through its public interface, in one program so that they link once.

mod columns;
mod formats;
mod prediction;
mod random;
mod streaming;
mod text;

use riata_table::{Design, EncodeOptions, Learned, ReadOptions, Result, Table, load};

fn table(content: impl Into<Vec<u8>>) -> Table {
    Table::from_bytes("t.csv", content, &ReadOptions::default()).unwrap()
}

fn y() -> EncodeOptions {
    EncodeOptions::for_target("y")
}

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|&name| name.to_owned()).collect()
}

fn try_load(content: impl Into<Vec<u8>>, read: &ReadOptions, encode: &EncodeOptions) -> Result<(Learned, Design)> {
    load(&Table::from_bytes("t.csv", content, read)?, encode)
}

fn loaded(content: impl Into<Vec<u8>>, encode: &EncodeOptions) -> (Learned, Design) {
    load(&table(content), encode).unwrap()
}

/// All that a solver sees: each term's name and column, and the target.
fn numbers((learned, design): (Learned, Design)) -> (Vec<(String, Vec<f64>)>, Vec<f64>) {
    let terms = learned.encoder.term_names().iter().enumerate();
    (terms.map(|(term, name)| (name.clone(), design.x.column(term))).collect(), design.y)
}

#[track_caller]
fn assert_says(message: impl ToString, pieces: &[&str]) {
    let message = message.to_string();
    for piece in pieces {
        assert!(message.contains(piece), "{piece:?} is not in {message:?}");
    }
}

#[track_caller]
fn assert_refused(content: impl Into<Vec<u8>>, encode: &EncodeOptions, pieces: &[&str]) {
    assert_says(try_load(content, &ReadOptions::default(), encode).map(numbers).unwrap_err(), pieces);
}
