//! Arrow, Parquet, xlsx and LIBSVM.

use std::sync::Arc;

use riata_table::arrow_array::types::{Int8Type, Int32Type};
use riata_table::arrow_array::*;
use riata_table::{Decimal, EncodeOptions, ReadOptions, Table, TargetKind, load};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{assert_refused, assert_says, loaded, names, numbers, try_load, y};

const AS_TEXT: &str = "town,pool,lift,day,time,cost,y\n\
                       Bern,None,true,1970-01-03,1970-01-01 12:00,1.25,1\n\
                       Chur,,false,1970-01-05,1970-01-02 00:00,,2\n\
                       Bern,Big,true,,1970-01-03 06:00,3.5,3\n";

fn as_arrow() -> RecordBatch {
    let hours = TimestampMillisecondArray::from_iter_values([12, 24, 54].map(|hours| hours * 3_600_000));
    let cents = Decimal128Array::from(vec![Some(125), None, Some(350)]);
    let columns: [(&str, ArrayRef); 7] = [
        ("town", Arc::new(DictionaryArray::<Int32Type>::from_iter(["Bern", "Chur", "Bern"]))),
        ("pool", Arc::new(StringViewArray::from(vec![Some("None"), None, Some("Big")]))),
        ("lift", Arc::new(BooleanArray::from(vec![true, false, true]))),
        ("day", Arc::new(Date32Array::from(vec![Some(2), Some(4), None]))),
        ("time", Arc::new(hours.with_timezone("Europe/Zurich"))),
        ("cost", Arc::new(cents.with_precision_and_scale(9, 2).unwrap())),
        ("y", Arc::new(Int64Array::from(vec![1, 2, 3]))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn as_parquet() -> Vec<u8> {
    let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), as_arrow().schema(), None).unwrap();
    writer.write(&as_arrow()).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn arrow_and_parquet_give_what_text_gives() {
    let (batch, read) = (as_arrow(), ReadOptions::default());
    let pieces = || {
        RecordBatchIterator::new([0..1, 1..1, 1..3].map(|rows| Ok(batch.slice(rows.start, rows.len()))), batch.schema())
    };
    let tables = [
        Table::from_record_batch("frame", batch.clone(), &read),
        Table::from_arrow("frame", pieces(), &read),
        Table::from_arrow_stream("frame", pieces(), &read),
        Table::from_reader("file", &as_parquet()[..], &read),
    ];
    for table in tables.map(Result::unwrap) {
        for options in [y(), EncodeOptions { categorical: names(&["day"]), groups: Some("time".into()), ..y() }] {
            assert_eq!(numbers(load(&table, &options).unwrap()), numbers(loaded(AS_TEXT, &options)));
        }
    }
}

#[test]
fn arrow_types_are_respected() {
    let load_with = |x: ArrayRef| {
        let batch = RecordBatch::try_from_iter([("x", x), ("y", Arc::new(Int8Array::from(vec![1, 2, 3])))]).unwrap();
        load(&Table::from_record_batch("frame", batch, &ReadOptions::default())?, &y())
    };
    let codes = DictionaryArray::<Int8Type>::new(vec![0, 1, 2].into(), Arc::new(Int32Array::from(vec![5, 6, 7])));
    assert_eq!(load_with(Arc::new(codes)).unwrap().0.encoder.term_names(), ["x=5", "x=6", "x=7"]);
    let infinite = Float64Array::from(vec![1.0, f64::INFINITY, 2.0]);
    assert_says(load_with(Arc::new(infinite)).unwrap_err(), &["row 2", "\"inf\""]);
    let lists = ListArray::from_iter_primitive::<Int8Type, _, _>([[1], [2], [3]].map(|list| Some(list.map(Some))));
    assert_says(load_with(Arc::new(lists)).unwrap_err(), &["column \"x\"", "--drop"]);
}

#[test]
fn a_sheet_gives_what_text_gives() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Flats").unwrap();
    sheet.write(0, 1, "A title").unwrap().write_row(2, 1, ["town", "day", "lift", "y"]).unwrap();
    for (row, town) in [(3, "Bern, \"BE\""), (5, "Chur")] {
        let day = ExcelDateTime::from_ymd(2024, 1, row as u8).unwrap();
        sheet.write_with_format(row, 2, &day, &Format::new().set_num_format("dd/mm/yy")).unwrap();
        sheet.write(row, 1, town).unwrap().write(row, 3, row == 3).unwrap().write(row, 4, 1.234).unwrap();
    }
    workbook.add_worksheet();
    let expected = numbers(loaded(
        "town,day,lift,y\n\"Bern, \"\"BE\"\"\",2024-01-03,true,1.234\nChur,2024-01-05,false,1.234\n",
        &y(),
    ));
    let found = loaded(workbook.save_to_buffer().unwrap(), &y());
    assert_eq!(found.1.origins[1].row, 6);
    assert_eq!(numbers(found), expected);

    workbook.add_worksheet().write(0, 0, "notes").unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_refused(&bytes[..], &y(), &["\"Flats\"", "--sheet"]);
    assert_refused(&bytes[..200], &y(), &["xlsx"]);
    let read = ReadOptions { sheet: Some("Flats".into()), ..ReadOptions::default() };
    assert_eq!(numbers(try_load(bytes, &read, &y()).unwrap()), expected);
}

#[test]
fn a_sheet_may_hold_decimal_commas_as_text() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["x", "y"]).unwrap();
    sheet.write_row(1, 0, ["10,5", "1"]).unwrap().write_row(2, 0, [1.234, 2.0]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_refused(&bytes[..], &y(), &["--decimal"]);
    let read = ReadOptions { decimal: Some(Decimal::Comma), ..ReadOptions::default() };
    assert_eq!(try_load(bytes, &read, &y()).unwrap().1.x.column(0), [10.5, 1.234]);
}

#[test]
fn libsvm_needs_no_target() {
    let binary = EncodeOptions { target_kind: TargetKind::TwoClasses, ..EncodeOptions::default() };
    let (terms, target) = numbers(loaded("# made by hand\n+1 qid:4 3:0.5 1:2\nNA 1:7\n-1\n1 3:1 # last\n", &binary));
    let expected = [("1", [2.0, 0.0, 0.0]), ("2", [0.0; 3]), ("3", [0.5, 0.0, 1.0])];
    assert_eq!(terms, expected.map(|(name, column)| (name.to_owned(), column.to_vec())));
    assert_eq!(target, [1.0, 0.0, 1.0]);
    assert_eq!(loaded("1 0:1\n0 1:1\n", &binary).0.encoder.term_names(), ["0", "1"]);
    assert_refused("1 1:1\n0 2:x\n", &binary, &["row 2", "\"2:x\""]);
    assert_refused("1 1:1\n0 2:1 2:3\n", &binary, &["row 2", "twice"]);
}
