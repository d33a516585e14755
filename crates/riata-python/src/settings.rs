//! The keywords that only tables have.

use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use riata::Options;
use riata_analysis::Settings;
use riata_table::ReadOptions;

use crate::errors::analysis_error;
use crate::options::{count, typed};

/// Which columns do what.
pub fn parse(keywords: &Bound<PyDict>, options: Options) -> PyResult<Settings> {
    let mut settings = Settings { options, ..Settings::default() };
    for (name, value) in keywords {
        let (name, value, columns) = (name.cast::<PyString>()?.to_str()?, &value, &mut settings.columns);
        let flag = || typed::<bool>(name, value, "True or False");
        let column = || typed(name, value, "a column's name").map(Some);
        let names = || typed(name, value, "a list of column names");
        let by_name = || typed(name, value, "a number for each name");
        match name {
            "target" => columns.target = column()?,
            "event" => columns.event = column()?,
            "log_target" => columns.log_target = flag()?,
            "drop" => columns.drop = names()?,
            "features" => columns.features = names()?,
            "categorical" => columns.categorical = names()?,
            "interactions" => columns.interactions = flag()?,
            "weights" => columns.weights = column()?,
            "offset" => columns.offset = column()?,
            "exposure" => columns.exposure = column()?,
            "groups" => columns.groups = column()?,
            "fold_column" => columns.fold_column = column()?,
            "unpenalized" => settings.unpenalized = names()?,
            "penalty_factors" => settings.penalty_factors = by_name()?,
            "lower" => settings.lower = by_name()?,
            "upper" => settings.upper = by_name()?,
            "nonnegative" => settings.nonnegative = flag()?,
            "stream" => settings.stream = Some(flag()?),
            "memory_limit" => columns.memory_limit = count::<u64>(name, value)?.saturating_mul(1 << 20),
            "stability" => settings.stability = flag()?,
            _ => return Err(unexpected(name)),
        }
    }
    Ok(settings)
}

/// How to read a file.
pub fn reading(keywords: &Bound<PyDict>) -> PyResult<ReadOptions> {
    let mut options = ReadOptions::default();
    for (name, value) in keywords {
        let (name, value) = (name.cast::<PyString>()?.to_str()?, &value);
        let text = || typed::<String>(name, value, "text");
        match name {
            "delimiter" => options.delimiter = parsed(&text()?)?,
            "decimal" => options.decimal = parsed(&text()?)?,
            "header" => options.header = Some(typed(name, value, "True or False")?),
            "skip_rows" => options.skip_rows = Some(count(name, value)?),
            "sheet" => options.sheet = Some(text()?),
            "encoding" => options.encoding = Some(text()?),
            "date_order" => options.date_order = parsed(&text()?)?,
            "missing" => options.missing = typed(name, value, "a list of texts")?,
            _ => return Err(unexpected(name)),
        }
    }
    Ok(options)
}

fn parsed<T: FromStr<Err = riata_table::Error>>(text: &str) -> PyResult<Option<T>> {
    text.parse().map(Some).map_err(analysis_error)
}

fn unexpected(name: &str) -> PyErr {
    PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))
}
