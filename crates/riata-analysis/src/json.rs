//! Results as JSON, with terms by name. A number that is not finite is `null`.

use riata::{Choice, Criterion, CrossValidation, Explanation, Stability, StandIn, StandIns};
use riata_table::Spelling;
use serde_json::{Value, json};

use crate::note::Note;
use crate::report::{FitReport, PathReport};

impl FitReport {
    /// What `riata fit --json` prints.
    pub fn to_json(&self, spelling: Spelling) -> Value {
        let (model, core, kept) = (&self.model, &self.model.core, self.kept());
        let criterion = if let Choice::Criterion(criterion) = &self.fit.choice { Some(criterion) } else { None };
        json!({
            "family": core.family,
            "target": model.target(),
            "log_target": model.log_target,
            "classes": model.classes,
            "rows": model.rows,
            "terms": core.columns,
            "l1_ratio": model.penalty.l1_ratio,
            "convention": model.penalty.convention,
            "relax": model.penalty.relax,
            "select": self.options.lambda.is_none().then_some(self.options.select),
            "lambda": core.lambda,
            "lambda_max": self.fit.path().lambda_max,
            "intercept": core.intercept,
            "coefficients": self.by_name(core.terms.iter().copied()),
            "effects": self.by_name(kept.iter().map(|term| (term.index, term.effect))),
            "gap": core.gap,
            "converged": core.converged,
            "deviance": core.deviance,
            "deviance_explained": core.deviance_explained,
            "cv": self.fit.cv().map(|cv| self.cv_json(cv)),
            "criterion": criterion.map(criterion_json),
            "stability": self.stability.as_ref().map(|stability| self.stability_json(stability)),
            "explain": self.explanations.as_ref().map(|all| self.by_name(all.iter().map(explanation_json))),
            "notes": notes_json(&self.notes, spelling),
        })
    }

    fn by_name(&self, values: impl Iterator<Item = (usize, impl Into<Value>)>) -> Value {
        values.map(|(term, value)| (self.model.term_name(term), value)).collect()
    }

    fn cv_json(&self, cv: &CrossValidation) -> Value {
        let mix = |&(l1_ratio, loss): &(f64, f64)| json!({"l1_ratio": l1_ratio, "min_loss": loss});
        json!({
            "folds": cv.fold_losses.len(),
            "metric": cv.metric,
            "lambda_min": cv.lambda_min(),
            "lambda_1se": cv.lambda_1se(),
            "null_loss": cv.null_loss,
            "held_out": self.candidates.map(|[one_se, min]| json!({"1se": one_se, "min": min})),
            "l1_ratios": Value::from_iter(cv.mixes.iter().map(mix)),
            "lambdas": cv.path.lambdas(),
            "terms": Value::from_iter(cv.path.models.iter().map(|model| model.terms.len())),
            "mean_loss": cv.mean_loss,
            "std_error": cv.std_error,
        })
    }

    fn stability_json(&self, stability: &Stability) -> Value {
        let other =
            |other: &StandIn| (other.column, json!({"correlation": other.correlation, "replaces": other.replaces}));
        let group = |group: &StandIns| {
            let others = self.by_name(group.others.iter().map(other));
            (group.column, json!({"group_frequency": group.group_frequency, "others": others}))
        };
        json!({
            "pairs": stability.pairs,
            "cutoff": stability.cutoff,
            "terms_per_sample": stability.terms_per_sample,
            "false_selections": stability.false_selections,
            "selected": Value::from_iter(stability.selected.iter().map(|&term| self.model.term_name(term))),
            "frequency": self.by_name(stability.frequency.iter().copied().enumerate()),
            "stand_ins": self.by_name(stability.stand_ins.iter().map(group)),
        })
    }
}

fn criterion_json(criterion: &Criterion) -> Value {
    json!({
        "variance": criterion.variance,
        "lambdas": criterion.path.lambdas(),
        "values": criterion.values,
        "degrees_of_freedom": criterion.degrees_of_freedom,
    })
}

fn explanation_json(
    &Explanation { column, least_squares, threshold, shrinkage, result, zero_at }: &Explanation,
) -> (usize, Value) {
    let fields = json!({
        "least_squares": least_squares,
        "threshold": threshold,
        "shrinkage": shrinkage,
        "result": result,
        "zero_at": zero_at,
    });
    (column, fields)
}

fn notes_json(notes: &[Note], spelling: Spelling) -> Value {
    notes.iter().map(|note| json!({"topic": note.topic, "column": note.column, "text": note.spell(spelling)})).collect()
}

impl PathReport {
    /// What `riata path --json` prints.
    pub fn to_json(&self, spelling: Spelling) -> Value {
        let names = self.encoder.term_names();
        let point = |model: &riata::Model| {
            json!({
                "lambda": model.lambda,
                "intercept": model.intercept,
                "coefficients": Value::from_iter(model.terms.iter().map(|&(term, value)| (&names[term], value))),
                "gap": model.gap,
                "converged": model.converged,
                "deviance_explained": model.deviance_explained,
            })
        };
        json!({
            "target": self.encoder.target(),
            "rows": self.rows,
            "terms": names.len(),
            "l1_ratio": self.path.l1_ratio,
            "lambda_max": self.path.lambda_max,
            "points": Value::from_iter(self.path.models.iter().map(point)),
            "notes": notes_json(&self.notes, spelling),
        })
    }
}
