//! Tables of many batches.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::sync::mpsc;

use riata_table::{Error, ErrorKind, ReadOptions, Table, learn, load};

use crate::{assert_says, table, y};

const ROWS: usize = 120_000;

/// A few megabytes, sorted, in which `code` looks like a number for the whole first batch.
fn long_table(last_row: &str) -> String {
    let mut text = "key,big,code,kind,y\n".to_owned();
    for row in 0..ROWS {
        let code = if row < ROWS / 3 { "07" } else { "x" };
        let target = if row % 10 == 0 { String::new() } else { row.to_string() };
        writeln!(text, "key-{row},{},{code},{},{target}", 1e8 + (row % 10) as f64, ["a", "b"][row % 2]).unwrap();
    }
    text + last_row
}

#[test]
fn streaming_gives_the_design_that_memory_gives() {
    let table = table(long_table("last,,x,late,1\n"));
    let (learned, whole) = load(&table, &y()).unwrap();
    let terms = ["big", "big=(missing)", "code=x", "kind=a", "kind=b", "kind=late"];
    assert_eq!(learned.encoder.term_names(), terms);
    assert_eq!(whole.x.column(2).iter().filter(|&&value| value == 0.0).count(), ROWS / 3 * 9 / 10);
    assert!((whole.x.column(0).last().unwrap() - (1e8 + 5.0)).abs() < 1e-7);

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let encoder = one_thread.install(|| learn(&table, &y())).unwrap().encoder;
    assert_eq!(encoder, learned.encoder);
    let mut batches = Vec::new();
    let collect = |blocks: Vec<_>| {
        batches.extend(blocks);
        Ok::<_, Error>(())
    };
    encoder.stream(&table, 1000, 2, collect).unwrap();
    assert!(batches.len() > 2);
    assert!(batches.iter().flat_map(|batch| &batch.y).eq(&whole.y));
    assert!(batches.iter().flat_map(|batch| &batch.origins).eq(&whole.origins));
    for term in 0..encoder.term_count() {
        assert!(batches.iter().flat_map(|batch| batch.x.column(term)).eq(whole.x.column(term)));
    }
}

#[test]
fn a_bad_cell_in_the_last_row_is_found() {
    let table = table(long_table("last,1O5,x,a,1\n"));
    let message = learn(&table, &y()).unwrap_err().to_string();
    assert_says(&message, &[&format!("row {}", ROWS + 2), "\"1O5\""]);
    assert_eq!(load(&table, &y()).unwrap_err().to_string(), message);
}

#[test]
fn an_accent_in_the_last_row_is_decoded() {
    let table = table([long_table("").as_bytes(), b"last,1,x,Z\xfcrich,1\n"].concat());
    assert!(learn(&table, &y()).unwrap().encoder.terms_of("kind=Zürich").is_ok());
}

#[test]
fn progress_reaches_the_end_and_can_cancel() {
    let (sender, receiver) = mpsc::channel();
    let watched = table(long_table("")).watch(move |progress| {
        sender.send(progress).unwrap();
        ControlFlow::Continue(())
    });
    learn(&watched, &y()).unwrap();
    assert_eq!(receiver.try_iter().last().unwrap().bytes_read, watched.total_bytes());
    let cancelled = watched.watch(|_| ControlFlow::Break(()));
    assert_eq!(learn(&cancelled, &y()).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn several_files_are_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let (a, b, c) = (write("a", "x,y\n1,2\n"), write("b", "y;x\n4;3,5\n"), write("c", "z,y\n1,2\n"));
    let table = Table::open(&[&a, &b], &ReadOptions::default()).unwrap();
    let (_, design) = load(&table, &y()).unwrap();
    assert_eq!((design.x.column(0), design.y, design.origins[1].file), (vec![1.0, 3.5], vec![2.0, 4.0], 1));
    assert_says(Table::open(&[&a, &c], &ReadOptions::default()).unwrap_err(), &["column \"x\""]);

    write("a", "x,y\n1,2\n5,6\n");
    assert_says(load(&table, &y()).unwrap_err(), &["changed"]);
    assert_eq!(
        Table::open(&[folder.path().join("absent")], &ReadOptions::default()).unwrap_err().kind(),
        ErrorKind::Io
    );
}
