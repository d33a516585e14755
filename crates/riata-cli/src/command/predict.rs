//! `riata predict`.

use std::io::{self, IsTerminal, Write};

use riata_analysis::{Model, PredictOptions, Predictions, write_atomically};
use riata_table::{Surprise, SurpriseKind, Table};

use super::{check_output, open};
use crate::args::{PredictArgs, column_names};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::show::text::spreadsheet_safe;

pub fn predict(args: &PredictArgs) -> Outcome {
    let console = Console::new(args.run.quiet);
    args.output.as_ref().map(|output| check_output(output, args.data.iter().chain([&args.model]))).transpose()?;
    let model = Model::load(&args.model)?;
    if args.class && model.classes.is_none() {
        return Err(Failure::usage(format!("--class needs a binomial model, and this one is {}", model.core.family)));
    }
    // A bar would be drawn among the predictions.
    let on_screen = args.output.is_none() && io::stdout().is_terminal();
    let table = open(&args.data, &args.reading, &Console::new(args.run.quiet || on_screen))?;
    table.notes().iter().for_each(|note| console.tell("note", &note.to_string()));

    let surprises = match &args.output {
        Some(output) => write_atomically(output, |file| Ok(write_csv(file, &model, &table, args)?))?,
        None => write_csv(&mut io::stdout(), &model, &table, args)?,
    };
    drop(table);
    surprises.iter().for_each(|surprise| console.tell("warning", &surprise.to_string()));
    if surprises.iter().any(|surprise| surprise.kind != SurpriseKind::FarOutside) {
        console.tell("note", "a missing number counts as its column's mean, and an unknown level as 0 in every term");
    }
    Ok(())
}

fn write_csv(out: &mut (dyn Write + Send), model: &Model, table: &Table, args: &PredictArgs) -> Outcome<Vec<Surprise>> {
    let keep = column_names(&args.keep, table.column_names());
    let added = [Some("prediction"), args.class.then_some("class"), args.linear.then_some("linear")];
    let kept_name = |name: &String| match added.contains(&Some(name)) {
        true => format!("{name}_input"),
        false => spreadsheet_safe(name).into_owned(),
    };
    let header: Vec<String> =
        keep.iter().map(kept_name).chain(added.into_iter().flatten().map(str::to_owned)).collect();

    // The header waits for the first rows, so that a table that is refused leaves no output.
    let (mut csv, mut header) = (csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out), Some(header));
    let options = PredictOptions { keep, offset: args.offset.clone(), threads: args.run.threads };
    let surprises = model.predict_table(table, &options, |batch| -> Outcome {
        header.take().map(|header| csv.write_record(header)).transpose().map_err(io_error)?;
        Ok(write_rows(&mut csv, model, &batch, args).map_err(io_error)?)
    })?;
    header.map(|header| csv.write_record(header)).transpose().map_err(io_error)?;
    csv.flush()?;
    Ok(surprises)
}

fn write_rows(
    csv: &mut csv::Writer<impl Write>,
    model: &Model,
    batch: &Predictions,
    args: &PredictArgs,
) -> csv::Result<()> {
    for (row, (prediction, &linear)) in batch.predictions.iter().zip(&batch.linear).enumerate() {
        batch.kept.iter().try_for_each(|text| csv.write_field(&*spreadsheet_safe(text.get(row))))?;
        csv.write_field(format!("{prediction:?}"))?;
        if let Some(class) = model.class(linear).filter(|_| args.class) {
            csv.write_field(&*spreadsheet_safe(&class.to_string()))?;
        }
        if args.linear {
            csv.write_field(format!("{linear:?}"))?;
        }
        csv.write_record(None::<&[u8]>)?;
    }
    Ok(())
}

/// The library's own conversion hides the kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
