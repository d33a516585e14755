//! Seeded random input for the parsers.

use fastrand::Rng;
use riata_table::{Decimal, EncodeOptions, Error, ReadOptions, Storage, Table};

use crate::{loaded, names, try_load, y};

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

#[test]
fn quoted_text_survives_any_cut_into_blocks() {
    let encoder = loaded("x,y\n1,1\n2,2\n", &y()).0.encoder;
    for (seed, delimiter) in [",", ";", "\t", " "].into_iter().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let (mut text, mut expected, mut line) = (format!("note{delimiter}x\n"), Vec::new(), 2);
        while text.len() < 3 << 20 {
            let pieces = ["a", "é", "\"", "\"\"", ",", ";", "\t", " ", "\n", "1.5", "long enough to be cut"];
            let cell: String = (0..rng.usize(..8)).map(|_| pick(&mut rng, &pieces)).collect();
            let (cell, written) = match rng.u8(..4) {
                0 => ("5\"pipe".to_owned(), "5\"pipe".to_owned()),
                _ => (cell.clone(), format!("\"{}\"", cell.replace('"', "\"\""))),
            };
            let x = f64::from_bits(rng.u64(..0x7ff0 << 48));
            text += &format!("{written}{delimiter}{x:e}{}", pick(&mut rng, &["\n", "\r\n", "\r"]));
            let lines = 1 + cell.matches('\n').count() as u64;
            expected.push((cell, x, line));
            line += lines;
        }
        let read = ReadOptions { delimiter: delimiter.parse().ok(), ..ReadOptions::default() };
        let mut expected = expected.into_iter();
        let compare = |rows: riata_table::NewRows| {
            for ((note, x), origin) in rows.kept[0].iter().zip(rows.x.column(0)).zip(&rows.origins) {
                assert_eq!(Some((note.to_owned(), x, origin.row)), expected.next());
            }
            Ok::<_, Error>(())
        };
        encoder.apply(&Table::from_bytes("t", text, &read).unwrap(), &[0], &names(&["note"]), compare).unwrap();
        assert_eq!(expected.next(), None);
    }
}

#[test]
fn formatted_numbers_keep_their_value() {
    let mut rng = Rng::with_seed(1);
    for (decimal, mark, separators) in
        [(Decimal::Point, '.', [",", "'", ""]), (Decimal::Comma, ',', [".", "\u{a0}", ""])]
    {
        let (mut text, mut expected) = ("x;y\n".to_owned(), Vec::new());
        for _ in 0..2000 {
            let groups: Vec<String> =
                (0..rng.usize(1..4)).map(|i| format!("{:03}", rng.u32(if i == 0 { 100 } else { 0 }..1000))).collect();
            let (sign, cents) = (pick(&mut rng, &["", "-"]), rng.u32(10..100));
            let (before, after) = [("", ""), ("$", ""), ("", " €")][rng.usize(..3)];
            text += &format!("{sign}{before}{}{mark}{cents}{after};1\n", groups.join(pick(&mut rng, &separators)));
            expected.push(format!("{sign}{}.{cents}", groups.concat()).parse::<f64>().unwrap());
        }
        for decimal in [None, Some(decimal)] {
            let read = ReadOptions { decimal, ..ReadOptions::default() };
            assert_eq!(try_load(&*text, &read, &y()).unwrap().1.x.column(0), expected);
        }
    }
}

#[test]
fn libsvm_gives_the_matrix_that_was_written() {
    let mut rng = Rng::with_seed(2);
    let (mut text, mut expected) = (String::new(), vec![vec![0.0; 500]; 40]);
    for row in 0..500 {
        text += "1";
        for (column, index) in expected.iter_mut().zip(1..).filter(|&(_, index)| (row + index) % 11 == 0) {
            column[row] = rng.f64() - 0.5;
            text += &format!(" {index}:{}", column[row]);
        }
        text += "\n";
    }
    let (learned, design) = loaded(text, &EncodeOptions::default());
    assert_eq!(learned.encoder.storage(), Storage::Sparse);
    assert_eq!((0..40).map(|term| design.x.column(term)).collect::<Vec<_>>(), expected);
}

/// Returns whether the content loaded.
fn assert_sound_or_refused(content: Vec<u8>, options: &EncodeOptions) -> bool {
    let shown = String::from_utf8_lossy(&content).into_owned();
    match try_load(content, &ReadOptions::default(), options) {
        Ok((learned, design)) => {
            assert_eq!(
                (design.x.rows(), design.x.columns()),
                (design.y.len(), learned.encoder.term_count()),
                "{shown:?}"
            );
            let cells = (0..design.x.columns()).flat_map(|term| design.x.column(term));
            assert!(cells.chain(design.y.iter().copied()).all(f64::is_finite), "{shown:?}");
            true
        }
        Err(error) => {
            let message = error.to_string();
            assert!(message.starts_with("t.csv") && !message.contains(char::is_control), "{message:?} for {shown:?}");
            false
        }
    }
}

#[test]
fn damaged_text_loads_soundly_or_is_refused() {
    let samples = [
        ("a,b,d,y\n1.5,u,2024-01-31,1\n2,\"v\",2024-02-01 10:00,2\n,u,1 Feb 2024,3\n", "y"),
        ("a b y\nr1 1,5 2 3\nr2 4 5 6\n", "y"),
        ("1;2;3\n4;5;6\n", "1"),
        ("1 1:2 3:4\n0 2:1e3\n", "label"),
    ];
    let pieces = [
        ",", ";", "\t", " ", "\n", "\r", "\"", ".", "-", ":", "/", "%", "(", "€", "é", "\0", "\u{1}", "\u{feff}", "NA",
        "e308", "9", "T", "#", "=", "\u{a0}",
    ];
    let (mut rng, mut loads) = (Rng::with_seed(3), 0);
    for _ in 0..20_000 {
        let (sample, target) = samples[rng.usize(..samples.len())];
        let mut content = sample.as_bytes().to_vec();
        for _ in 0..rng.usize(1..6) {
            let start = rng.usize(..=content.len());
            let end = content.len().min(start + rng.usize(..4));
            content.splice(start..end, pick(&mut rng, &pieces).bytes());
        }
        let options = EncodeOptions { interactions: rng.bool(), ..EncodeOptions::for_target(target) };
        loads += usize::from(assert_sound_or_refused(content, &options));
    }
    assert!(loads > 500, "only {loads} inputs got as far as the encoder");
}

#[test]
fn damaged_parquet_loads_soundly_or_is_refused() {
    let (mut rng, sound) = (Rng::with_seed(4), crate::formats::as_parquet());
    for _ in 0..300 {
        let mut content = sound.clone();
        content[rng.usize(4..sound.len())] = rng.u8(..);
        assert_sound_or_refused(content, &y());
    }
}
