//! The lambdas that the slider stops at, each with its model.

use riata::{CrossValidation, Fit, Model, Options, Result};

use crate::runner::{Runner, Stage};

/// A longer path is thinned to about this many.
const MAX_STOPS: usize = 120;

pub(crate) struct Stops {
    /// From the largest lambda down.
    pub models: Vec<Model>,
    /// The position of the model that the page opens at.
    pub chosen: usize,
    /// How many there were before thinning.
    pub solved: usize,
    pub cv: Option<CrossValidation>,
    /// The same folds at a given lambda, which is not on their grid.
    aside: Option<CrossValidation>,
}

impl Stops {
    pub fn around(runner: &mut Runner, fit: &Fit) -> Result<Self> {
        let options = Options { lambda: None, ..runner.studio.options.clone() };
        let cv = match fit.cv() {
            Some(cv) => Some(cv.clone()),
            None => {
                let cv = runner.run(Stage::Fit, &options)?.cv();
                runner.optional("Cross-validation", cv)?
            }
        };
        let aside = match runner.studio.options {
            given if cv.is_some() && given.lambda.is_some_and(|lambda| lambda > 0.0) => {
                let aside = runner.run(Stage::Fit, given)?.cv();
                runner.optional("The held-out loss at the given lambda", aside)?.filter(|aside| aside.converged)
            }
            _ => None,
        };
        let path = match &cv {
            Some(cv) => cv.path.models.clone(),
            None => runner.run(Stage::Fit, &options)?.path()?.models,
        };
        let others = path.into_iter().filter(|model| !same(model.lambda, fit.model.lambda));
        let mut models: Vec<Model> = others.chain([fit.model.clone()]).collect();
        models.sort_by(|a, b| b.lambda.total_cmp(&a.lambda));
        models.dedup_by_key(|model| model.lambda);

        let (solved, last) = (models.len(), models[models.len() - 1].lambda);
        let mut marked = vec![fit.model.lambda, last];
        marked.extend(cv.iter().flat_map(|cv| [cv.lambda_min(), cv.lambda_1se()]));
        let stays = |(at, model): &(usize, Model)| {
            at * MAX_STOPS % solved < MAX_STOPS || marked.iter().any(|&mark| same(mark, model.lambda))
        };
        let models: Vec<Model> = models.into_iter().enumerate().filter(stays).map(|(_, model)| model).collect();
        Ok(Self { chosen: position(&models, fit.model.lambda).unwrap_or(0), models, solved, cv, aside })
    }

    /// The held-out loss at a lambda, and its standard error.
    pub fn loss(&self, lambda: f64) -> Option<[f64; 2]> {
        let lookup =
            |cv: &CrossValidation| position(&cv.path.models, lambda).map(|at| [cv.mean_loss[at], cv.std_error[at]]);
        self.cv.iter().chain(&self.aside).find_map(lookup)
    }

    pub fn lambdas(&self) -> Vec<f64> {
        self.models.iter().map(|model| model.lambda).collect()
    }
}

pub(crate) fn position(models: &[Model], lambda: f64) -> Option<usize> {
    models.iter().position(|model| same(model.lambda, lambda))
}

/// The automatic grids of a path and of a cross-validation differ by rounding.
fn same(lambda: f64, other: f64) -> bool {
    (lambda - other).abs() <= 1e-10 * lambda
}

pub(crate) fn coefficient(model: &Model, column: usize) -> f64 {
    model.terms.binary_search_by_key(&column, |term| term.0).map_or(0.0, |at| model.terms[at].1)
}
