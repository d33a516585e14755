//! Decides from its survey what a column is.

use super::roles::Role;
use super::survey::{Numbers, Other, Survey};
use crate::cell::{self, Marks};
use crate::encode::{Encoding, Scale, Target};
use crate::error::{Error, Result, counted, option, quote, quote_some};
use crate::limits;
use crate::options::{DateOrder, EncodeOptions, TargetKind};
use crate::read::UNNAMED_INDEX;

/// A column as the whole table shows it.
pub(super) struct Surveyed<'a> {
    pub file: &'a str,
    pub name: &'a str,
    pub survey: &'a Survey,
    pub rows: u64,
    /// The file itself says that the column is a category.
    pub is_declared_category: bool,
}

pub(super) enum Decision {
    /// With the number of non-zero cells that its terms will have, and what to tell the user.
    Encode {
        encoding: Encoding,
        nonzero: u64,
        note: Option<String>,
    },
    LeaveOut(String),
}

impl Surveyed<'_> {
    pub fn as_predictor(&self, role: Role, date_order: Option<DateOrder>) -> Result<Decision> {
        let numbers = &self.survey.numbers;
        let bring_back = |why: &str| Decision::LeaveOut(format!("{why} ({} brings it back)", option("features")));
        if self.survey.present() == 0 {
            return Ok(Decision::LeaveOut("it has no values".to_owned()));
        }
        if role == Role::Candidate && is_unnamed_index(self.name) {
            return Ok(bring_back("it is an index without a name"));
        }
        match self.survey.other.as_deref() {
            Some(other) if role == Role::Categorical || self.is_declared_category => self.as_category(other, role),
            Some(other) if other.count > 0 => {
                if numbers.count > other.count {
                    return Err(self.not_a_number(other, true));
                }
                match self.as_dates(other, date_order)? {
                    Some(decision) => Ok(decision),
                    None => self.check_is_text(other).and_then(|()| self.as_category(other, role)),
                }
            }
            _ if role == Role::Candidate && numbers.rising && numbers.count == self.rows && names_rows(self.name) => {
                Ok(bring_back("it numbers the rows"))
            }
            _ => Ok(self.encode_scale(numbers, None, Encoding::Number)),
        }
    }

    fn encode_scale(&self, numbers: &Numbers, kind: Option<&str>, encoding: impl Fn(Scale) -> Encoding) -> Decision {
        let missing = self.rows - numbers.count;
        let filled =
            (missing > 0).then(|| format!("the mean and an indicator for {}", counted(missing, "missing cell")));
        let notes: Vec<&str> = kind.into_iter().chain(filled.as_deref()).collect();
        Decision::Encode {
            encoding: encoding(Scale { mean: numbers.mean, min: numbers.min, max: numbers.max, missing: missing > 0 }),
            nonzero: numbers.nonzero + 2 * missing,
            note: (!notes.is_empty()).then(|| notes.join("; ")),
        }
    }

    fn as_dates(&self, other: &Other, given: Option<DateOrder>) -> Result<Option<Decision>> {
        let [day_first, month_first] = other.dates.map(|dates| dates.count);
        let present = self.survey.present();
        if !other.is_mostly_dates(present) {
            return Ok(None);
        }
        let order = match (given, &other.first_ambiguous_date) {
            (_, None) => None,
            (Some(order), _) => Some(order),
            (None, Some(example)) if day_first == month_first => {
                let (cell, dmy, mdy) =
                    (example.describe(self.name), option("date_order=dmy"), option("date_order=mdy"));
                return Err(Error::data(format!("{cell} could have the day or the month first. Give {dmy} or {mdy}.")));
            }
            (None, _) => Some(if day_first > month_first { DateOrder::DayFirst } else { DateOrder::MonthFirst }),
        };
        let (index, kind) = match order {
            None => (0, "dates, as days since 1970"),
            Some(DateOrder::DayFirst) => (0, "dates with the day first, as days since 1970"),
            Some(DateOrder::MonthFirst) => (1, "dates with the month first, as days since 1970"),
        };
        if other.dates[index].count < present {
            let cell = match &other.first_not_date[index] {
                Some(example) => example.describe(self.name),
                None => format!("{}: column {}: a plain number", self.file, quote(self.name)),
            };
            let (categorical, drop) = (option("categorical"), option("drop"));
            return Err(Error::data(format!(
                "{cell} is not a date like the rest. Fix it, or give the column to {categorical} or {drop}."
            )));
        }
        Ok(Some(self.encode_scale(&other.dates[index], Some(kind), |scale| Encoding::Date { scale, order })))
    }

    /// Refuses text that is really measurements: among many copies of one filler, with a unit, or ambiguous.
    fn check_is_text(&self, other: &Other) -> Result<()> {
        const FEW: usize = 10;
        let levels = || other.levels.keys();
        let numeric = levels().filter(|level| Marks::Unknown.parse(level).is_some()).count();
        let unit_of = |level: &str| {
            let (number, unit) = level.rsplit_once(' ')?;
            Marks::Point.parse(number).or(Marks::Comma.parse(number)).map(|_| unit.to_owned())
        };
        let unit = levels().next().and_then(|level| unit_of(level));
        let has_unit = levels().len() > FEW && unit.is_some() && levels().all(|level| unit_of(level) == unit);
        let first_is_ambiguous = other.first_not_number.as_ref().is_some_and(|first| is_ambiguous_number(&first.text));
        let is_measured = numeric > FEW && numeric > 2 * (levels().len() - numeric);
        let is_ambiguous = first_is_ambiguous && levels().all(|level| is_ambiguous_number(level));
        if is_measured || has_unit || is_ambiguous { Err(self.not_a_number(other, true)) } else { Ok(()) }
    }

    fn as_category(&self, other: &Other, role: Role) -> Result<Decision> {
        let (present, count) = (self.survey.present(), other.levels.len() as u64);
        let bring_back = |why: &str| Decision::LeaveOut(format!("{why} ({} brings it back)", option("categorical")));
        let is_label = count > 3 && 10 * count >= 9 * present && (present >= 20 || 2 * present > self.rows);
        match role {
            Role::Candidate if other.too_many_levels => {
                return Ok(bring_back(&format!("it has more than {} levels", limits::LEVELS)));
            }
            Role::Candidate if is_label => return Ok(bring_back("it has nearly a level per row")),
            _ if other.too_many_levels => return Err(self.too_many_levels()),
            _ => {}
        }
        let (levels, missing) = (other.sorted_levels(), present < self.rows);
        let (note, nonzero) = match (&levels[..], missing) {
            ([only], false) => return Ok(Decision::LeaveOut(format!("every row is {}", quote(only)))),
            ([_, one], false) | ([one], true) => (format!("two values; {} is 1", quote(one)), other.levels[one]),
            (_, false) => (format!("{count} levels, a term each"), self.rows),
            (_, true) => (format!("{count} levels and missing, a term each"), self.rows),
        };
        Ok(Decision::Encode { encoding: Encoding::Category { levels, missing }, nonzero, note: Some(note) })
    }

    pub fn as_target(&self, options: &EncodeOptions) -> Result<Target> {
        let mut target = Target { column: self.name.to_owned(), log: options.log_target, count: false, classes: None };
        match (options.target_kind, self.survey.other.as_deref()) {
            (TargetKind::TwoClasses, Some(other)) => {
                target.classes = Some(self.classes(other, options.event.as_deref())?)
            }
            (_, Some(other)) if other.count > 0 && other.levels.len() == 2 && self.survey.numbers.count == 0 => {
                let (classes, binomial) = (quote_some(&other.sorted_levels()), option("family=binomial"));
                return Err(self.error(&format!("holds {classes}, not numbers. For two classes, give {binomial}.")));
            }
            (_, Some(other)) if other.count > 0 => return Err(self.not_a_number(other, false)),
            (kind, _) => target.count = kind == TargetKind::Count,
        }
        Ok(target)
    }

    fn classes(&self, other: &Other, event: Option<&str>) -> Result<[String; 2]> {
        let mut classes: [String; 2] = other.sorted_levels().try_into().map_err(|levels: Vec<String>| {
            let found = match levels.len() {
                0 => format!("more than {} values", limits::LEVELS),
                1 => format!("only the value {}", quote(&levels[0])),
                count => format!("{count} values ({})", quote_some(&levels)),
            };
            self.error(&format!("has {found}, but {} needs a target of exactly two", option("family=binomial")))
        })?;
        match event.map(|event| (event, cell::level(event))) {
            Some((_, level)) if level == classes[0] => classes.reverse(),
            Some((event, level)) if level != classes[1] => {
                let (event, classes) = (quote(event), quote_some(&classes));
                return Err(self.error(&format!("has no value {event} for {}. It has {classes}.", option("event"))));
            }
            _ => {}
        }
        Ok(classes)
    }

    pub fn as_folds(&self) -> Result<Vec<String>> {
        match self.survey.other.as_deref() {
            Some(other) if other.too_many_levels => Err(self.too_many_levels()),
            Some(other) if other.levels.len() > 1 => Ok(other.sorted_levels()),
            _ => Err(self.error(&format!("needs at least two values to serve as {}", option("fold_column")))),
        }
    }

    fn not_a_number(&self, other: &Other, is_predictor: bool) -> Error {
        let Some(example) = &other.first_not_number else { return self.error("is not all numbers") };
        let (cell, missing) = (example.describe(self.name), option("missing"));
        let in_all = if other.count > 1 { format!(" ({} such cells in all)", other.count) } else { String::new() };
        Error::data(if is_ambiguous_number(&example.text) {
            let (point, comma) = (option("decimal=point"), option("decimal=comma"));
            let categorical = format!(", or give the column to {} if it holds categories", option("categorical"));
            let otherwise = if is_predictor { &categorical } else { "" };
            format!("{cell} leaves the decimal mark in doubt. Give {point} or {comma}{otherwise}.")
        } else if is_predictor {
            format!(
                "{cell} is not a number{in_all}. Fix it, give it to {missing} if it marks a gap, or give the column \
                 to {} if it holds categories.",
                option("categorical")
            )
        } else {
            format!("{cell} is not a number{in_all}, as a target must be. Fix it, or give it to {missing}.")
        })
    }

    fn too_many_levels(&self) -> Error {
        let (name, limit) = (quote(self.name), limits::NAMED_LEVELS);
        Error::limit(format!("column {name} has more levels than the limit of {limit}. Merge some, or leave it out."))
            .at(self.file)
    }

    fn error(&self, problem: &str) -> Error {
        Error::data(format!("column {} {problem}", quote(self.name))).at(self.file)
    }
}

/// Whether a cell that was not read as a number would be one with the right decimal mark.
fn is_ambiguous_number(cell: &str) -> bool {
    Marks::Point.parse(cell).or(Marks::Comma.parse(cell)).is_some()
}

fn is_unnamed_index(name: &str) -> bool {
    [UNNAMED_INDEX, "...1"].contains(&name) || name.starts_with("Unnamed: 0") || name.starts_with("__index_level_")
}

fn names_rows(name: &str) -> bool {
    const LABELS: [&str; 15] = [
        "",
        "id",
        "idx",
        "index",
        "row",
        "rowname",
        "rownames",
        "rowid",
        "rownum",
        "rownumber",
        "no",
        "nr",
        "obs",
        "observation",
        "record",
    ];
    let lowercase = name.to_lowercase();
    LABELS.contains(&&*lowercase.replace([' ', '_', '.', '-', '#'], ""))
        || ["_id", " id", ".id"].iter().any(|ending| lowercase.ends_with(ending))
        || ["Id", "ID"]
            .iter()
            .any(|ending| name.strip_suffix(ending).is_some_and(|stem| stem.ends_with(char::is_lowercase)))
}
