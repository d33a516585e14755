//! Arrays and models, borrowed from Python.

use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use riata::{Data, Index, Matrix, Model, Value};

use crate::errors::value_error;
use crate::options::choice;

pub type Vector<'py, T = f64> = PyReadonlyArray1<'py, T>;

/// Makes the core's matrix. That can take a pass over sparse entries, so it is put off until the GIL is released.
pub type Builder<'a> = Box<dyn FnOnce() -> riata::Result<Matrix<'a>> + Send + 'a>;

#[derive(FromPyObject)]
pub enum MatrixInput<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
    Sparse(SparseInput<'py>),
}

#[derive(FromPyObject)]
pub struct SparseInput<'py> {
    format: String,
    shape: (usize, usize),
    indptr: Indices<'py>,
    indices: Indices<'py>,
    data: Values<'py>,
}

#[derive(FromPyObject)]
enum Indices<'py> {
    Narrow(Vector<'py, i32>),
    Wide(Vector<'py, i64>),
}

#[derive(FromPyObject)]
enum Values<'py> {
    Double(Vector<'py>),
    Single(Vector<'py, f32>),
}

impl MatrixInput<'_> {
    pub fn builder(&self) -> PyResult<Builder<'_>> {
        match self {
            Self::Double(array) => dense(array),
            Self::Single(array) => dense(array),
            Self::Sparse(sparse) => match (&sparse.indptr, &sparse.indices) {
                (Indices::Narrow(starts), Indices::Narrow(indices)) => sparse.with_indices(starts, indices),
                (Indices::Wide(starts), Indices::Wide(indices)) => sparse.with_indices(starts, indices),
                _ => Err(PyValueError::new_err("X is not a valid sparse matrix: indptr and indices differ in type")),
            },
        }
    }
}

fn dense<'a, T: Value + Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<Builder<'a>> {
    let (rows, columns, values) = (array.shape()[0], array.shape()[1], array.as_slice()?);
    let build = if array.is_fortran_contiguous() { Matrix::column_major } else { Matrix::row_major };
    Ok(Box::new(move || build(rows, columns, values)))
}

impl SparseInput<'_> {
    fn with_indices<'a, I: Index + Element>(
        &'a self,
        starts: &'a Vector<I>,
        indices: &'a Vector<I>,
    ) -> PyResult<Builder<'a>> {
        let (starts, indices) = (starts.as_slice()?, indices.as_slice()?);
        Ok(match &self.data {
            Values::Double(values) => self.with_values(starts, indices, values.as_slice()?),
            Values::Single(values) => self.with_values(starts, indices, values.as_slice()?),
        })
    }

    fn with_values<'a, I: Index + Sync>(
        &self,
        starts: &'a [I],
        indices: &'a [I],
        values: &'a [impl Value],
    ) -> Builder<'a> {
        let (rows, columns) = self.shape;
        match self.format.as_str() {
            "csc" => Box::new(move || Matrix::csc(rows, columns, starts, indices, values)),
            _ => Box::new(move || Matrix::csr(rows, columns, starts, indices, values)),
        }
    }
}

pub fn optional_slice<'a, T: Element>(vector: &'a Option<Vector<T>>) -> PyResult<Option<&'a [T]>> {
    Ok(vector.as_ref().map(Vector::as_slice).transpose()?)
}

/// The attributes of `riata._inputs.Data`.
#[derive(FromPyObject)]
pub struct DataInput<'py> {
    x: MatrixInput<'py>,
    y: Vector<'py>,
    weights: Option<Vector<'py>>,
    offset: Option<Vector<'py>>,
    groups: Option<Vector<'py, u64>>,
    folds: Option<Vector<'py, u64>>,
    names: Option<Bound<'py, PyAny>>,
}

impl DataInput<'_> {
    /// Does `work` on the data without the GIL.
    pub fn detached<T: Send>(&self, work: impl FnOnce(&Data) -> riata::Result<T> + Send) -> PyResult<T> {
        let (matrix, y) = (self.x.builder()?, self.y.as_slice()?);
        let (weights, offset) = (optional_slice(&self.weights)?, optional_slice(&self.offset)?);
        let (groups, folds) = (optional_slice(&self.groups)?, optional_slice(&self.folds)?);
        let result = self.y.py().detach(|| work(&Data { x: &matrix()?, y, weights, offset, groups, folds }));
        result.map_err(|error| value_error(&error, self.names.as_ref()))
    }
}

/// The attributes of `riata.Model` that its predictions depend on.
#[derive(FromPyObject)]
pub struct ModelInput<'py> {
    family: Bound<'py, PyAny>,
    lam: f64,
    intercept: f64,
    coef: Vector<'py>,
    needs_offset: bool,
}

impl ModelInput<'_> {
    pub fn model(&self) -> PyResult<Model> {
        let coefficients = self.coef.as_slice()?;
        Ok(Model {
            family: choice("family", &self.family)?,
            lambda: self.lam,
            intercept: self.intercept,
            terms: coefficients.iter().copied().enumerate().filter(|term| term.1 != 0.0).collect(),
            columns: coefficients.len(),
            needs_offset: self.needs_offset,
            // The core measures these anew wherever it needs them.
            gap: f64::INFINITY,
            converged: false,
            deviance: 0.0,
            deviance_explained: 0.0,
            classes: None,
        })
    }
}
