//! Delimited text as people save it.

use std::io::Write;

use riata_table::{DateOrder, Decimal, EncodeOptions, ErrorKind, ReadOptions, Spelling, limits};

use crate::{assert_refused, assert_says, loaded, numbers, try_load, y};

const CLEAN: &str = "town,area,y\nZürich,1200.5,1\nBern,80,2.5\nZürich,NA,3\nBern,-4,4\n";

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_gives_the_clean_design() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let forms: Vec<Vec<u8>> = vec![
        CLEAN.replace(',', ";").into(),
        CLEAN.replace(',', "\t").into(),
        CLEAN.replace(',', "|").into(),
        CLEAN.replace(',', "   ").into(),
        CLEAN.replace(',', " , ").into(),
        CLEAN.replace(',', ";").replace('.', ",").into(),
        CLEAN.replace(',', " ").replace('.', ",").into(),
        CLEAN.replace(',', ";").replace("1200.5", "1.200,50 €").replace("2.5", "2,5").into(),
        CLEAN.replace("1200.5", "\"$1,200.50\"").replace("-4", "(4)").replace("80", "8000%").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', "\n\n").into(),
        CLEAN.replace('\n', ",\n").into(),
        CLEAN.replace("NA", "#N/A").replacen('ü', "u\u{308}", 1).into(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}").into(),
        format!("Flats, by town\n\n{CLEAN}").into(),
        format!("Flats,,\nExported,2024-01-01,\n,,\n{CLEAN},,\n").into(),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace('.', ",")).into(),
        CLEAN.lines().zip(["", "0", "1", "2", "3"]).map(|(line, i)| format!("{i},{line}\n")).collect::<String>().into(),
        CLEAN
            .lines()
            .zip(["", "a,", "b,", "c,", "d,"])
            .map(|(line, i)| format!("{i}{line}\n"))
            .collect::<String>()
            .into(),
        utf16(&format!("\u{feff}{CLEAN}")),
        CLEAN.chars().map(|character| character as u8).collect(),
        gzip(CLEAN.as_bytes()),
    ];
    let clean = numbers(loaded(CLEAN, &y()));
    assert_eq!(clean.0[0], ("town=Zürich".to_owned(), vec![1.0, 0.0, 1.0, 0.0]));
    for form in forms {
        let shown = String::from_utf8_lossy(&form).into_owned();
        let found = try_load(form, &ReadOptions::default(), &y()).map(numbers).map_err(|error| error.to_string());
        assert_eq!(found.as_ref(), Ok(&clean), "{shown}");
    }
}

#[test]
fn columns_without_a_header_are_numbered() {
    let (learned, design) = loaded("0.5 2 7\n1.5 3 8\n", &EncodeOptions::for_target("3"));
    assert_eq!(learned.encoder.term_names(), ["1", "2"]);
    assert_eq!(design.y, [7.0, 8.0]);
    assert_refused("0.5 2 7\n1.5 3 8\n", &y(), &["no header", "--header"]);
}

#[test]
fn ambiguity_names_the_option_that_settles_it() {
    let read = ReadOptions::default;
    let cases = [
        ("x;y\n1,234;1\n2,345;2\n", "--decimal", ReadOptions { decimal: Some(Decimal::Comma), ..read() }, 1.234),
        ("x;y\n1.234;1\n7;2\n", "--decimal", ReadOptions { decimal: Some(Decimal::Comma), ..read() }, 1234.0),
        (
            "x,y\n02/01/1970,1\n03/01/1970,2\n",
            "--date-order",
            ReadOptions { date_order: Some(DateOrder::DayFirst), ..read() },
            1.0,
        ),
        ("x~y\n5~1\n6~2\n", "--delimiter", ReadOptions { delimiter: "~".parse().ok(), ..read() }, 5.0),
        ("a,a\nx,y\n5,1\n6,2\n", "--skip-rows", ReadOptions { skip_rows: Some(1), ..read() }, 5.0),
        ("x,y\n5,1\n?,2\n6,3\n", "--missing", ReadOptions { missing: vec!["?".into()], ..read() }, 5.0),
    ];
    for (text, option, settled, first) in cases {
        assert_refused(text, &y(), &[option]);
        assert_eq!(try_load(text, &settled, &y()).unwrap().1.x.column(0)[0], first, "{text}");
    }
    assert_refused("0,1,2\n5,6,7\n", &y(), &["--header", "--no-header"]);
}

#[test]
fn options_are_spelt_for_python_too() {
    let error = try_load("0,1,2\n5,6,7\n", &ReadOptions::default(), &y()).unwrap_err();
    assert_says(error.spell(Spelling::Python), &["header=True", "header=False"]);
}

#[test]
fn damage_is_refused_with_its_row() {
    assert_refused("a,b,y\n1,2,3\n\n4,5\n6,7,8\n", &y(), &["t.csv", "row 4", "2 cells"]);
    assert_refused("a,b,y\n1,2,3\n4,5,6,7\n6,7,8\n", &y(), &["row 3", "4 cells"]);
    assert_refused("a,y\nu,1\n\"v,2\nw,3\n", &y(), &["row 3", "never closed"]);
    assert_refused("a,a,y\n1,2,3\n", &y(), &["two columns are named \"a\""]);
    assert_refused("a,y\nu,1\nv,2\nu,4\nTotal,7\n", &y(), &["row 5", "totals"]);
    assert_refused("", &y(), &["empty"]);
    assert_refused("a,y\n", &y(), &["no rows"]);
    assert_refused(vec![0; 1000], &y(), &["not text"]);
    assert_refused(&gzip(CLEAN.as_bytes())[..30], &y(), &["gzip", "cut short"]);
}

#[test]
fn limits_are_enforced() {
    let kind = |content: Vec<u8>, encode| try_load(content, &ReadOptions::default(), &encode).unwrap_err().kind();
    assert_eq!(kind(vec![b'x'; limits::ROW_BYTES + 1], y()), ErrorKind::Limit);
    assert_eq!(kind(vec![b','; limits::COLUMNS + 1], y()), ErrorKind::Limit);
    assert_eq!(kind("1 99999999999:1\n".into(), EncodeOptions::default()), ErrorKind::Limit);
    assert_eq!(
        kind("1 1:1 2000:1\n".into(), EncodeOptions { interactions: true, ..Default::default() }),
        ErrorKind::Limit
    );
    assert_eq!(kind(CLEAN.into(), EncodeOptions { memory_limit: 100, ..y() }), ErrorKind::Limit);
}

#[test]
fn a_gzip_bomb_is_refused() {
    let megabyte = gzip(format!("1,{}1\n", "0".repeat(1 << 20)).as_bytes());
    let bomb = [gzip(b"x,y\n"), megabyte.repeat(300)].concat();
    assert_refused(bomb, &y(), &["unpacks to more than"]);
}
