//! Shows how a table is encoded: `cargo run -p riata-table --example encode -- FILE [TARGET]`.

use std::process::ExitCode;

use riata_table::{EncodeOptions, ReadOptions, Result, Table, load};

fn describe(file: &str, target: Option<String>) -> Result<()> {
    let table = Table::open(&[file], &ReadOptions::default())?;
    let (learned, design) = load(&table, &EncodeOptions { target, ..EncodeOptions::default() })?;
    learned.notes.iter().for_each(|note| eprintln!("{note}"));
    eprintln!("{} rows, {} terms, {:?}", design.x.rows(), design.x.columns(), learned.encoder.storage());

    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    println!("target: mean {:.6}", mean(&design.y));
    for (term, name) in learned.encoder.term_names().iter().enumerate() {
        println!("{name}: mean {:.6}", mean(&design.x.column(term)));
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().unwrap_or_else(|| "-".to_owned());
    match describe(&file, arguments.next()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
