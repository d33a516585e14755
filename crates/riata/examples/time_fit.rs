//! Prints the seconds that a default fit takes: `time_fit FILE ROWS`, where the file holds the doubles of y and then
//! those of X, row by row. `bench/interfaces.py` calls it.

use std::time::Instant;

use riata::{Data, Matrix, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, rows] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: time_fit FILE ROWS".into());
    };
    let numbers: Vec<f64> = std::fs::read(file)?.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect();
    let (y, values) = numbers.split_at_checked(rows.parse()?).ok_or("the file is too short")?;
    let x = Matrix::row_major(y.len(), values.len() / y.len().max(1), values)?;

    let mut times = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        riata::fit(&Data::new(&x, y), &Options::default())?;
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", times[2].as_secs_f64());
    Ok(())
}
