//! What a report says of held-out rows, whether they are in memory or go by in one more pass.

use riata::{CrossValidation, Data, Family, Metric};
use riata_table::Design;

use crate::error::Result;
use crate::labels::Names;
use crate::scores::{Prediction, Scores};
use crate::stream::{Digest, Stream};
use crate::{diagnose, rows};

/// The mean held-out losses at one lambda. Only two classes have the last two.
#[derive(Clone, Copy)]
pub(crate) struct Measures {
    pub deviance: f64,
    pub misranked: Option<f64>,
    pub error_rate: Option<f64>,
}

/// The measures at both lambdas, and the scores of the chosen one unless no row can stand out in them.
type Findings = ([Measures; 2], Option<Scores>);

/// Two lambdas of a cross-validation that has kept its folds' models.
pub(crate) struct HeldOut<'a> {
    pub cv: &'a CrossValidation,
    pub places: [usize; 2],
    pub names: Names<'a>,
}

impl HeldOut<'_> {
    pub fn of_design(&self, design: &Design, chosen: usize) -> Result<Findings> {
        let find = |data: &Data| {
            let measures = self.measures(|rule, metric| self.cv.held_out_loss(data, self.places[rule], metric))?;
            let mut scores = Scores::new(self.family());
            scores.add(Prediction::of_rows(design, self.family(), self.cv.held_out(data, self.places[chosen])?));
            Ok((measures, Some(scores)))
        };
        rows::with_data(design, find).map_err(|error| self.names.error(&error))
    }

    pub fn of_stream(&self, stream: &Stream, digest: &Digest, chosen: usize) -> Result<Findings> {
        let (cv, place) = (self.cv, self.places[chosen]);
        let needs_pass = (self.family(), cv.metric) != (Family::Gaussian, Metric::Deviance)
            || diagnose::could_dominate(
                &digest.outline,
                cv.fold_models.iter().map(|path| &path[place]),
                cv.mean_loss[place],
            );
        let mut scores = [(); 2].map(|()| Scores::new(self.family()));
        if needs_pass {
            let predict = |block: &Design, data: &Data| {
                let [first, second] = self.places.map(|place| self.predict(digest, block, data, place));
                Ok([first?, second?])
            };
            let add =
                |both: [Vec<Prediction>; 2]| scores.iter_mut().zip(both).for_each(|(scores, rows)| scores.add(rows));
            stream.pass(digest.deal, self.names, predict, add)?;
        }
        let measures = self.measures(|rule, metric| Ok(scores[rule].mean(metric)));
        Ok((measures.map_err(|error| self.names.error(&error))?, scores.into_iter().nth(chosen).filter(|_| needs_pass)))
    }

    fn family(&self) -> Family {
        self.cv.path.models[0].family
    }

    /// `find` gives a metric at one of the two lambdas, and is asked only for those that the core has not measured.
    fn measures(&self, find: impl Fn(usize, Metric) -> riata::Result<f64>) -> riata::Result<[Measures; 2]> {
        let at = |rule: usize| {
            let loss = |metric| {
                if metric == self.cv.metric { Ok(self.cv.mean_loss[self.places[rule]]) } else { find(rule, metric) }
            };
            let of_classes = |metric| (self.family() == Family::Binomial).then(|| loss(metric)).transpose();
            Ok(Measures {
                deviance: loss(Metric::Deviance)?,
                misranked: of_classes(Metric::Auc)?,
                error_rate: of_classes(Metric::Error)?,
            })
        };
        Ok([at(0)?, at(1)?])
    }

    fn predict(&self, digest: &Digest, block: &Design, data: &Data, place: usize) -> riata::Result<Vec<Prediction>> {
        let folds = (0..).zip(&digest.weighted_folds).filter_map(|(fold, &has_weight)| has_weight.then_some(fold));
        let mut linear = vec![0.0; block.y.len()];
        for (fold, path) in folds.zip(&self.cv.fold_models) {
            let all = path[place].linear_predictor(data.x, data.offset)?;
            let held = block.folds.iter().flatten().enumerate().filter(|(_, of_row)| **of_row == fold);
            held.for_each(|(row, _)| linear[row] = all[row]);
        }
        Ok(Prediction::of_rows(block, self.family(), linear).collect())
    }
}
