//! Keywords as the core's [`Options`], which alone knows their defaults and ranges.

use std::str::FromStr;

use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use riata::Options;
use strum::VariantNames;

use crate::input::Vector;

/// A keyword that is `None` keeps its default.
pub fn parse(keywords: &Bound<PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    for (name, value) in keywords.iter().filter(|(_, value)| !value.is_none()) {
        let (name, value) = (name.cast::<PyString>()?.to_str()?, &value);
        let number = || typed::<f64>(name, value, "a number");
        let flag = || typed::<bool>(name, value, "True or False");
        let numbers = || list(name, value, "a list of numbers");
        match name {
            "family" => options.family = choice(name, value)?,
            "l1_ratio" => match value.extract() {
                Ok(l1_ratio) => options.l1_ratio = l1_ratio,
                Err(_) => options.l1_ratios = Some(list(name, value, "a number or a list of numbers")?),
            },
            "standardize" => options.standardize = flag()?,
            "fit_intercept" => options.fit_intercept = flag()?,
            "penalty_factors" => options.penalty_factors = numbers()?,
            "lower" => options.lower = numbers()?,
            "upper" => options.upper = numbers()?,
            "convention" => options.convention = choice(name, value)?,
            "lam" => options.lambda = Some(number()?),
            "lambdas" => options.lambdas = Some(numbers()?),
            "n_lambdas" => options.n_lambdas = count(name, value)?,
            "min_ratio" => options.min_ratio = Some(number()?),
            "max_terms" => options.max_terms = Some(count(name, value)?),
            "folds" => options.folds = count(name, value)?,
            "seed" => options.seed = count(name, value)?,
            "metric" => options.metric = choice(name, value)?,
            "select" => options.select = choice(name, value)?,
            "held_out" => options.held_out = flag()?,
            "relax" => options.relax = flag()?,
            "pairs" => options.pairs = count(name, value)?,
            "cutoff" => options.cutoff = number()?,
            "solver" => options.solver = choice(name, value)?,
            "tol" => options.tol = number()?,
            "threads" => options.threads = Some(count(name, value)?),
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
        }
    }
    Ok(options)
}

fn must_be(name: &str, kind: &str, value: &Bound<PyAny>) -> String {
    format!("{name} must be {kind}, not {value:?}")
}

pub fn typed<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>, kind: &str) -> PyResult<T> {
    value.extract().map_err(|_| PyTypeError::new_err(must_be(name, kind, value)))
}

fn list(name: &str, value: &Bound<PyAny>, kind: &str) -> PyResult<Vec<f64>> {
    Ok(typed::<Vector>(name, value, kind)?.as_array().to_vec())
}

pub fn count<T: TryFrom<i128>>(name: &str, value: &Bound<PyAny>) -> PyResult<T> {
    let whole: i128 = typed(name, value, "a whole number")?;
    whole.try_into().map_err(|_| PyValueError::new_err(must_be(name, "neither negative nor huge", value)))
}

pub fn choice<T: FromStr + VariantNames>(name: &str, value: &Bound<PyAny>) -> PyResult<T> {
    let chosen = value.extract::<&str>().ok().and_then(|text| text.parse().ok());
    chosen.ok_or_else(|| PyValueError::new_err(must_be(name, &format!("one of '{}'", T::VARIANTS.join("', '")), value)))
}
