//! Gives each column its role, from the options.

use crate::error::{Error, Result, option, quote};
use crate::names::Names;
use crate::options::{EncodeOptions, TargetKind};
use crate::read::LABEL;
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Unused,
    /// A predictor, unless it turns out to be a row label.
    Candidate,
    Feature,
    Categorical,
    Target,
    Weights,
    Offset,
    Exposure,
    Folds,
}

pub(super) struct Roles {
    pub of_column: Vec<Role>,
    pub target: usize,
    /// Apart from the others, as groups may also be named as a predictor.
    pub groups: Option<usize>,
}

impl Roles {
    pub fn assign(table: &Table, options: &EncodeOptions) -> Result<Self> {
        check(options)?;
        let names = Names::new(table.column_names());
        let find = |name: &str, given_to: &str| table.find(&names, name, &format!("for {}", option(given_to)));
        let target = options.target.clone().or_else(|| table.is_libsvm().then(|| LABEL.to_owned()));
        let target =
            target.ok_or_else(|| Error::usage(format!("name the column to predict with {}", option("target"))))?;
        let requests = [
            ("target", std::slice::from_ref(&target), Role::Target),
            ("weights", options.weights.as_slice(), Role::Weights),
            ("offset", options.offset.as_slice(), Role::Offset),
            ("exposure", options.exposure.as_slice(), Role::Exposure),
            ("fold_column", options.fold_column.as_slice(), Role::Folds),
            ("drop", &options.drop, Role::Unused),
            ("features", &options.features, Role::Feature),
            ("categorical", &options.categorical, Role::Categorical),
        ];
        let mut given: Vec<Option<(&str, Role)>> = vec![None; table.column_names().len()];
        for (given_to, columns, role) in requests {
            for name in columns {
                let slot = &mut given[find(name, given_to)?];
                match (*slot, role) {
                    (None, _) | (Some((_, Role::Feature)), Role::Categorical) => *slot = Some((given_to, role)),
                    (Some((_, earlier)), _) if earlier == role => {}
                    // A column with a job is no predictor anyway.
                    (Some((_, earlier)), Role::Unused) if earlier != Role::Target => {}
                    (Some((earlier, _)), _) => {
                        let (name, earlier, later) = (quote(name), option(earlier), option(given_to));
                        return Err(Error::usage(format!(
                            "{name} is given to both {earlier} and {later}. Choose one."
                        )));
                    }
                }
            }
        }
        let groups = options.groups.as_ref().map(|name| find(name, "groups")).transpose()?;
        let role = |(column, given): (usize, &Option<(&str, Role)>)| match given {
            Some((_, role)) => *role,
            None if options.features.is_empty() && groups != Some(column) => Role::Candidate,
            None => Role::Unused,
        };
        Ok(Self { of_column: given.iter().enumerate().map(role).collect(), target: find(&target, "target")?, groups })
    }

    pub fn column_with(&self, role: Role) -> Option<usize> {
        self.of_column.iter().position(|&found| found == role)
    }
}

fn check(options: &EncodeOptions) -> Result<()> {
    let binomial = option("family=binomial");
    match options.target_kind {
        TargetKind::Count | TargetKind::TwoClasses if options.log_target => {
            Err(Error::usage(format!("{} is only for {}", option("log_target=true"), option("family=gaussian"))))
        }
        TargetKind::Number | TargetKind::Count if options.event.is_some() => {
            Err(Error::usage(format!("{} is only for {binomial}", option("event"))))
        }
        _ => Ok(()),
    }
}
