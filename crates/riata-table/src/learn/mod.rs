//! Learns an encoder in one pass. Fitting in memory differs from streaming only in keeping the batches.

mod decide;
mod holding;
mod roles;
mod survey;

use crate::batch::{Batch, Column, Want};
use crate::encode::{Design, Encoder, Feature, Folds, Saved, Storage};
use crate::error::{Error, Note, Result, counted, quote};
use crate::limits;
use crate::options::{EncodeOptions, TargetKind};
use crate::table::Table;
use decide::{Decision, Surveyed};
pub use holding::{Held, memory_limit};
use roles::{Role, Roles};
use survey::Survey;

/// An encoder, and what was found on the way to it.
#[derive(Clone, Debug)]
pub struct Learned {
    /// Turns this table, or a later one, into numbers.
    pub encoder: Encoder,
    /// Each decision that was taken, for the report.
    pub notes: Vec<Note>,
    /// The rows that have a target.
    pub rows: u64,
    /// The rows that have none, and are left out.
    pub rows_without_target: u64,
    /// About how much memory it takes to load the table: its design, and the rows as they were read.
    pub memory_bytes: u64,
}

/// Learns how to encode a table, in memory that does not grow with its rows.
///
/// This is one pass, or two if a column of text holds a long run of numbers.
pub fn learn(table: &Table, options: &EncodeOptions) -> Result<Learned> {
    learn_holding(table, options, 0).map(|(learned, _)| learned)
}

/// As [`learn`], and holds on to the rows if they take no more than `bytes`.
pub fn learn_holding(table: &Table, options: &EncodeOptions, bytes: u64) -> Result<(Learned, Held)> {
    learn_within(table, options, Budget { held: bytes, refused: u64::MAX })
}

/// As [`learn`], and also encodes the whole table, without reading it again.
pub fn load(table: &Table, options: &EncodeOptions) -> Result<(Learned, Design)> {
    let limit = memory_limit(options);
    // A table that is far too large is refused on its first rows. A near miss is left to the exact count.
    let (learned, held) = learn_within(table, options, Budget { held: limit, refused: limit.saturating_mul(2) })?;
    let design = held.into_design(table, &learned, options)?;
    Ok((learned, design))
}

/// The bytes of rows past which they are let go, and past which the table is refused.
#[derive(Clone, Copy)]
struct Budget {
    held: u64,
    refused: u64,
}

#[derive(Default)]
struct Findings {
    surveys: Vec<Survey>,
    rows: u64,
    rows_without_target: u64,
    total_row: Option<String>,
}

fn learn_within(table: &Table, options: &EncodeOptions, budget: Budget) -> Result<(Learned, Held)> {
    let roles = Roles::assign(table, options)?;
    let want = |(column, role): (usize, &Role)| match role {
        Role::Candidate | Role::Feature if table.is_declared_category(column) => Want::Text,
        Role::Unused => Want::Nothing,
        Role::Categorical | Role::Folds => Want::Text,
        Role::Target if options.target_kind == TargetKind::TwoClasses => Want::Text,
        _ => Want::Typed,
    };
    let mut wants: Vec<Want> = roles.of_column.iter().enumerate().map(want).collect();
    if let Some(groups) = roles.groups {
        wants[groups] = Want::Text;
    }
    let (mut findings, mut held) = survey_table(table, options, &roles, &wants, budget)?;
    if findings.surveys.iter().any(Survey::needs_its_text) {
        drop(held);
        let incomplete = wants.iter_mut().zip(findings.surveys);
        incomplete.filter(|(_, survey)| survey.needs_its_text()).for_each(|(want, _)| *want = Want::Text);
        (findings, held) = survey_table(table, options, &roles, &wants, budget)?;
    }
    Ok((conclude(table, options, &roles, &findings, held.bytes)?, held))
}

fn survey_table(
    table: &Table,
    options: &EncodeOptions,
    roles: &Roles,
    wants: &[Want],
    budget: Budget,
) -> Result<(Findings, Held)> {
    let level_cap = |column: usize| match roles.of_column[column] {
        Role::Feature | Role::Categorical | Role::Folds => limits::NAMED_LEVELS,
        _ => limits::LEVELS,
    };
    let survey_batch = |mut batch: Batch| {
        let rows_without_target = batch.drop_rows_without(roles.target) as u64;
        let survey = |column: usize| match roles.of_column[column] {
            Role::Unused => Survey::default(),
            _ if matches!(batch.columns.get(column), Some(Column::Skipped)) && !table.is_libsvm() => Survey::default(),
            _ => Survey::of(&batch, column, wants[column] == Want::Text, level_cap(column)),
        };
        let surveys = (0..wants.len()).map(survey).collect();
        let ends_with_total = batch.total_row.is_some() && batch.total_row == batch.rows.last().copied();
        let (rows, total_row) = (batch.len() as u64, ends_with_total.then(|| batch.place(batch.len() - 1)));
        Ok((Findings { surveys, rows, rows_without_target, total_row }, batch))
    };
    let mut all = Findings { surveys: vec![Survey::default(); wants.len()], ..Findings::default() };
    let mut held = Held::up_to(budget.held);
    let still_wanted = Want::cells(wants);
    table.scan(&still_wanted, &[], survey_batch, |(found, mut batch)| {
        for (column, survey) in found.surveys.into_iter().enumerate() {
            if still_wanted[column].get() == Want::Nothing {
                continue;
            }
            // An id is the dearest column to read, and its first batch shows that it will be left out.
            if all.rows == 0 && roles.of_column[column] == Role::Candidate && survey.is_only_labels() {
                still_wanted[column].set(Want::Nothing);
            }
            all.surveys[column].merge(survey, level_cap(column));
        }
        // How many batches were under way depends on the threads, and what is held must not.
        let given_up = batch.columns.iter_mut().zip(&still_wanted).filter(|(_, want)| want.get() == Want::Nothing);
        given_up.for_each(|(column, _)| *column = Column::Skipped);
        all.rows += found.rows;
        all.rows_without_target += found.rows_without_target;
        all.total_row = found.total_row;
        match held.push(batch) {
            // The design takes about as much again.
            bytes if bytes > budget.refused => {
                Err(holding::too_large(table, "the table", bytes.saturating_mul(2), options))
            }
            _ => Ok(()),
        }
    })?;
    Ok((all, held))
}

fn conclude(
    table: &Table,
    options: &EncodeOptions,
    roles: &Roles,
    findings: &Findings,
    read_bytes: u64,
) -> Result<Learned> {
    let &Findings { ref surveys, rows, rows_without_target, .. } = findings;
    let names = table.column_names();
    let surveyed = |column: usize| Surveyed {
        file: table.file_name(0),
        name: &names[column],
        survey: &surveys[column],
        rows,
        is_declared_category: table.is_declared_category(column),
    };
    check_rows(table, &names[roles.target], findings)?;

    let target = surveyed(roles.target).as_target(options)?;
    let mut notes = table.notes();
    if rows_without_target > 0 {
        let message = format!("left out {} with no target", counted(rows_without_target, "row"));
        notes.push(Note::about(&target.column, &message).leaving_out());
    }
    if let Some([other, event]) = &target.classes {
        notes.push(Note::about(&target.column, &format!("the event is {}, against {}", quote(event), quote(other))));
    }

    let (mut features, mut densities) = (Vec::new(), Vec::new());
    for (column, &role) in roles.of_column.iter().enumerate() {
        // Most LIBSVM files count from 1.
        let is_unused_zero = table.is_libsvm() && names[column] == "0" && surveys[column].numbers.nonzero == 0;
        if !matches!(role, Role::Candidate | Role::Feature | Role::Categorical) || is_unused_zero {
            continue;
        }
        let name = &names[column];
        match surveyed(column).as_predictor(role, table.options.date_order)? {
            Decision::LeaveOut(why) => notes.push(Note::about(name, &format!("left out, as {why}")).leaving_out()),
            Decision::Encode { encoding, nonzero, note } => {
                notes.extend(note.map(|note| Note::about(name, &note)));
                features.push(Feature { column: name.clone(), encoding });
                densities.push(nonzero as f64 / rows as f64);
            }
        }
    }
    if features.is_empty() {
        let reasons: String = notes.iter().filter(|note| note.left_out).take(3).map(|note| note.as_clause()).collect();
        return Err(table.error(format!("no column is left to predict from{reasons}")));
    }

    let name_of = |role| roles.column_with(role).map(|column| names[column].clone());
    let folds = |column: usize| Ok(Folds { column: names[column].clone(), levels: surveyed(column).as_folds()? });
    let mut encoder = Encoder::try_from(Saved {
        target,
        features,
        interactions: options.interactions,
        storage: Storage::Dense,
        naming: table.naming(),
        missing: table.options.missing.clone(),
        weights: name_of(Role::Weights),
        offset: name_of(Role::Offset),
        exposure: name_of(Role::Exposure),
        groups: roles.groups.map(|column| names[column].clone()),
        folds: roles.column_with(Role::Folds).map(folds).transpose()?,
    })
    .map_err(|error| error.at(table.file_name(0)))?;
    let bytes_per_row = encoder.choose_storage(&densities);
    if options.interactions {
        notes.push(Note::new(format!("added {}", counted(encoder.product_count() as u64, "pairwise product"))));
    }
    let memory_bytes = read_bytes.saturating_add((bytes_per_row * rows as f64) as u64);
    Ok(Learned { encoder, notes, rows, rows_without_target, memory_bytes })
}

fn check_rows(table: &Table, target: &str, findings: &Findings) -> Result<()> {
    // A last value that equals the sum of the others is half the sum of them all.
    let ends_with_its_sum = |Survey { numbers, .. }: &Survey| {
        numbers.count > 2
            && (numbers.mean * numbers.count as f64 - 2.0 * numbers.last).abs() < 1e-3 * numbers.last.abs()
    };
    match findings {
        Findings { rows: 0, rows_without_target: 0, .. } => Err(table.error("there are no rows of data".to_owned())),
        Findings { rows: 0, .. } => Err(table.error(format!("the target {} is missing in every row", quote(target)))),
        Findings { total_row: Some(place), surveys, .. } if surveys.iter().any(ends_with_its_sum) => {
            Err(Error::data(format!("{place} holds the totals of the rows above it. Remove it.")))
        }
        _ => Ok(()),
    }
}
