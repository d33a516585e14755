//! Coordinate descent against subgradient descent, pass by pass.

use riata::{Family, Options, Result, Solver};
use serde::Serialize;

use crate::number::round;
use crate::runner::{Runner, Stage};

/// Each method gets the passes that visit about this many entries of the matrix, within these limits.
const ENTRIES: usize = 200_000_000;
const PASSES: (usize, usize) = (20, 500);

#[derive(Serialize)]
pub(crate) struct Race {
    coordinate: Course,
    subgradient: Course,
}

/// The state at the start and after each pass.
#[derive(Serialize)]
struct Course {
    gap: Vec<f64>,
    zeros: Vec<usize>,
    converged: bool,
}

/// The textbook methods are for squared error only.
pub(crate) fn replay(runner: &mut Runner, options: &Options, lambda: f64) -> Result<Option<Race>> {
    if options.family != Family::Gaussian {
        return Ok(None);
    }
    let x = runner.studio.data.x;
    let limit = (ENTRIES / x.rows() / x.columns()).clamp(PASSES.0, PASSES.1);
    let mut course = |solver: Solver| -> Result<Course> {
        let options = Options { solver, lambda: Some(lambda), ..options.clone() };
        let passes = runner.run(Stage::Solvers, &options)?.trace(limit)?;
        Ok(Course {
            gap: passes.iter().map(|pass| round(pass.gap)).collect(),
            zeros: passes.iter().map(|pass| pass.zeros).collect(),
            converged: passes.last().is_some_and(|pass| pass.gap <= options.tol),
        })
    };
    let race = course(Solver::Coordinate)
        .and_then(|coordinate| Ok(Race { coordinate, subgradient: course(Solver::Subgradient)? }));
    runner.optional("The replay of the solvers", race)
}
