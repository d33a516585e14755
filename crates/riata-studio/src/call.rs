//! The command or Python call that reproduces a model.

/// The start of what a user types to fit this data again, quoted as its language needs.
///
/// It holds every option that shapes the model, but for lambda and `l1_ratio`, which the page adds. It leaves out
/// those that choose lambda or lay out the grid, as they cannot go with a fixed lambda.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    /// Such as `riata fit houses.csv --target price --relax`.
    Command(&'a str),
    /// Such as `riata.fit(X, y, relax=True`, with the bracket left open.
    Python(&'a str),
}

impl<'a> Call<'a> {
    pub(crate) fn start(self) -> &'a str {
        match self {
            Self::Command(start) | Self::Python(start) => start,
        }
    }

    /// What follows the start. Numbers keep all their digits, so that the very same problem is solved.
    pub(crate) fn ending(self, l1_ratio: f64, lambda: f64) -> String {
        let (mix, lambda) = match self {
            Self::Command(_) => (format!(" --l1-ratio {l1_ratio:?}"), format!(" --lambda {lambda:?}")),
            Self::Python(_) => (format!(", l1_ratio={l1_ratio:?}"), format!(", lam={lambda:?})")),
        };
        if l1_ratio == 1.0 { lambda } else { mix + &lambda }
    }
}
