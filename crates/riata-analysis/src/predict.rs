//! Predictions for new rows.

use std::sync::Arc;

use riata_table::{Encoder, ErrorKind, NewRows, Surprise, Table, Text};

use crate::error::{Error, Result};
use crate::labels::Names;
use crate::model::{Inputs, Model};
use crate::rows::view;

/// How to predict from a table.
#[derive(Clone, Debug, Default)]
pub struct PredictOptions {
    /// Columns whose text is handed back beside the predictions.
    pub keep: Vec<String>,
    /// The column of offsets, for a model that was fitted to a matrix with offsets. Any other knows its own.
    pub offset: Option<String>,
    /// The number of threads; by default one per core.
    pub threads: Option<usize>,
}

/// The predictions for some rows.
#[derive(Clone, Debug)]
pub struct Predictions {
    /// In the target's units, or the probability of the event.
    pub predictions: Vec<f64>,
    /// The linear predictors, from which [`Model::class`] gives the classes.
    pub linear: Vec<f64>,
    /// The text of each column of [`PredictOptions::keep`].
    pub kept: Vec<Text>,
}

impl Model {
    /// Predicts from a matrix with a column for each term.
    pub fn predict(&self, x: &riata::Matrix, offset: Option<&[f64]>) -> Result<Predictions> {
        let names = Names { terms: self.inputs.names().unwrap_or_default(), ..Names::default() };
        self.core
            .linear_predictor(x, offset)
            .and_then(|linear| self.finish(linear, Vec::new()))
            .map_err(|error| names.error(&error))
    }

    /// Predicts every row of a table, in order, a batch at a time and in bounded memory.
    ///
    /// The table needs only the columns that the model kept. Returns the cells unlike those that it was fitted to.
    pub fn predict_table<E: From<Error> + From<riata_table::Error> + Send>(
        &self,
        table: &Table,
        options: &PredictOptions,
        mut each: impl FnMut(Predictions) -> Result<(), E> + Send,
    ) -> Result<Vec<Surprise>, E> {
        let (encoder, terms) = self.encoder_for(table, options.offset.as_deref())?;
        // The batches hold only the kept terms.
        let kept = self.core.terms.iter().map(|&(_, coefficient)| coefficient).enumerate().collect();
        let compact = riata::Model { terms: kept, columns: terms.len(), ..self.core.clone() };
        let predict = |NewRows { x, offset, kept, origins }| {
            let linear = view(&x).and_then(|x| compact.linear_predictor(&x, Some(&offset)));
            let names = Names { files: &table.file_names(), origins: &origins, ..Names::default() };
            each(linear.and_then(|linear| self.finish(linear, kept)).map_err(|error| names.error(&error))?)
        };
        let threads = riata::Options { threads: options.threads, ..Default::default() };
        let pool = threads.validate().and_then(|()| riata::pool(options.threads));
        pool.map_err(|error| Names::default().error(&error))?
            .install(|| encoder.apply(table, &terms, &options.keep, predict))
    }

    fn finish(&self, linear: Vec<f64>, kept: Vec<Text>) -> riata::Result<Predictions> {
        let predictions: Vec<f64> = linear.iter().map(|&linear| self.prediction(linear)).collect();
        match predictions.iter().position(|prediction| !prediction.is_finite()) {
            Some(row) => {
                let problem = "the prediction is too large to be a number. Check the row's values and their units";
                Err(riata::Error::Row { name: "x", row, problem: problem.to_owned() })
            }
            None => Ok(Predictions { predictions, linear, kept }),
        }
    }

    /// An encoder, and those of its terms that the model kept.
    fn encoder_for(&self, table: &Table, offset: Option<&str>) -> Result<(Arc<Encoder>, Vec<usize>)> {
        let kept = self.core.terms.iter().map(|&(term, _)| term);
        let must_be_told = self.core.needs_offset && !matches!(self.inputs, Inputs::Table(_));
        if must_be_told != offset.is_some() {
            return Err(Error::spelt(ErrorKind::Usage, |spelling| match spelling.option("offset") {
                option if must_be_told => {
                    format!("the model was fitted with an offset. Name its column with {option}.")
                }
                option if self.core.needs_offset => format!("the model knows its offset's column. Leave out {option}."),
                option => format!("the model was fitted without an offset. Leave out {option}."),
            }));
        }
        let columns: Vec<&String> = match &self.inputs {
            Inputs::Table(encoder) => return Ok((encoder.clone(), kept.collect())),
            Inputs::Named(names) => kept.filter_map(|term| names.get(term)).collect(),
            Inputs::Numbered(count) => {
                let is_offset = |name: &str| offset.is_some_and(|offset| offset.eq_ignore_ascii_case(name));
                let names: Vec<&String> = table.column_names().iter().filter(|name| !is_offset(name)).collect();
                if names.len() != *count {
                    let (file, found) = (table.file_name(0), names.len());
                    return Err(Error::new(
                        ErrorKind::Data,
                        format!(
                            "{file}: it has {found} columns, but the model was fitted to {count} without names. Give \
                             the same columns in the same order."
                        ),
                    ));
                }
                kept.filter_map(|term| names.get(term).copied()).collect()
            }
        };
        Ok((Arc::new(Encoder::of_numbers(table, &columns, offset)?), Vec::from_iter(0..columns.len())))
    }
}
