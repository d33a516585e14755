//! The model file. Files outlive the code that wrote them: any change to [`Version1`], or to a type within it, needs a
//! new version and a migration from this one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use riata::Family;
use riata_table::{ErrorKind, quote};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::atomic::write_atomically;
use crate::error::{Error, Result};
use crate::model::{Class, Inputs, Model, Penalty};

const FORMAT: &str = "riata-model";
const VERSION: u64 = 1;

/// What every version has.
#[derive(Deserialize)]
struct Header {
    format: Option<Value>,
    version: Option<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1 {
    format: String,
    version: u64,
    family: Family,
    log_target: bool,
    classes: Option<[Class; 2]>,
    needs_offset: bool,
    intercept: f64,
    coefficients: Map<String, Value>,
    lambda: f64,
    penalty: Penalty,
    training: Training,
    inputs: Inputs,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Training {
    rows: u64,
    gap: f64,
    deviance: f64,
    deviance_explained: f64,
}

impl Model {
    /// Writes the model file, whole or not at all. A model that has not converged is refused.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = self.to_json()?;
        write_atomically(path, |file| file.write_all(text.as_bytes()))
    }

    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let read = || {
            let (mut file, mut bytes) = (BufReader::new(File::open(path)?), Vec::new());
            // A large table that was given by mistake is not read to its end.
            let is_object = start_of_json(file.fill_buf()?).starts_with(b"{");
            file.take(if is_object { u64::MAX } else { 1 }).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = read().map_err(|cause| Error::new(ErrorKind::Io, format!("{name}: cannot be read: {cause}")))?;
        Self::from_json(&bytes, &name)
    }

    /// The text of the model file.
    pub fn to_json(&self) -> Result<String> {
        let refuse = |problem: &str| Error::new(ErrorKind::Data, format!("the model cannot be saved: {problem}"));
        let core = &self.core;
        if !core.converged {
            return Err(refuse("its fit has not converged"));
        }
        let file = Version1 {
            format: FORMAT.to_owned(),
            version: VERSION,
            family: core.family,
            log_target: self.log_target,
            classes: self.classes.clone(),
            needs_offset: core.needs_offset,
            intercept: core.intercept,
            coefficients: core.terms.iter().map(|&(term, value)| (self.term_name(term).into(), value.into())).collect(),
            lambda: core.lambda,
            penalty: self.penalty,
            training: Training {
                rows: self.rows,
                gap: core.gap,
                deviance: core.deviance,
                deviance_explained: core.deviance_explained,
            },
            inputs: self.inputs.clone(),
        };
        let text = serde_json::to_string_pretty(&file).map_err(|cause| refuse(&cause.to_string()))? + "\n";
        // The fields are public, so only reading the text back shows that it can be read.
        match parse(text.as_bytes()).map_err(|problem| refuse(&problem))?.core {
            read if (read.columns, &read.terms) == (core.columns, &core.terms) => Ok(text),
            _ => Err(refuse("its coefficients do not match its inputs")),
        }
    }

    /// Reads the text of a model file, which messages call `name`.
    pub fn from_json(text: &[u8], name: &str) -> Result<Self> {
        let refuse = |problem: &str| Error::new(ErrorKind::Data, format!("{name}: {problem}"));
        let damaged = |problem: String| {
            refuse(&format!("the model file is damaged: {problem}. Restore it from a copy, or fit the model again."))
        };
        let foreign = || {
            Error::spelt(ErrorKind::Data, |spelling| {
                let writer = match spelling {
                    riata_table::Spelling::CommandLine => "`riata fit -o MODEL.json`",
                    riata_table::Spelling::Python => "a model's save()",
                };
                format!("{name}: this is not a riata model file, as {writer} writes it")
            })
        };
        let text = start_of_json(text);
        if !text.starts_with(b"{") {
            return Err(foreign());
        }
        let header: Header = serde_json::from_slice(text).map_err(|cause| damaged(cause.to_string()))?;
        if header.format.is_none_or(|format| format != FORMAT) {
            return Err(foreign());
        }
        match header.version.as_ref().and_then(Value::as_u64) {
            Some(VERSION) => parse(text).map_err(damaged),
            Some(newer) if newer > VERSION => Err(refuse(&format!(
                "the model file has format version {newer}, which is newer than the version {VERSION} that this riata \
                 reads. Upgrade riata."
            ))),
            _ => Err(damaged("it has no valid version".to_owned())),
        }
    }
}

/// Some editors save a byte-order mark.
fn start_of_json(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start()
}

fn parse(text: &[u8]) -> Result<Model, String> {
    let file: Version1 = serde_json::from_slice(text).map_err(|cause| cause.to_string())?;
    file.check()?;
    let core = riata::Model {
        family: file.family,
        lambda: file.lambda,
        intercept: file.intercept,
        terms: file.terms()?,
        columns: file.inputs.term_count(),
        gap: file.training.gap,
        converged: true,
        deviance: file.training.deviance,
        deviance_explained: file.training.deviance_explained,
        classes: file.classes.as_ref().map(|classes| match *classes {
            [Class::Number(other), Class::Number(event)] => [other, event],
            [Class::Integer(other), Class::Integer(event)] => [other as f64, event as f64],
            _ => [0.0, 1.0],
        }),
        needs_offset: file.needs_offset,
    };
    let Version1 { penalty, training, log_target, classes, inputs, .. } = file;
    Ok(Model { core, penalty, rows: training.rows, log_target, classes, inputs })
}

impl Version1 {
    fn check(&self) -> Result<(), &'static str> {
        let has_two_classes = self.classes.as_ref().is_some_and(|[other, event]| other != event);
        if if self.family == Family::Binomial { !has_two_classes } else { self.classes.is_some() } {
            return Err("a binomial model has two classes, and no other has any");
        }
        if self.log_target && self.family != Family::Gaussian {
            return Err("only a gaussian model can have a log target");
        }
        if self.lambda < 0.0 || !(0.0..=1.0).contains(&self.penalty.l1_ratio) {
            return Err("its lambda or l1_ratio is out of range");
        }
        match &self.inputs {
            Inputs::Table(encoder)
                if (encoder.log_target(), encoder.has_offset(), &Class::of_encoder(encoder))
                    != (self.log_target, self.needs_offset, &self.classes) =>
            {
                Err("its inputs disagree with its log_target, classes or needs_offset")
            }
            Inputs::Numbered(count) if !(1..=i32::MAX as usize).contains(count) => {
                Err("its number of columns is out of range")
            }
            _ => Ok(()),
        }
    }

    fn terms(&self) -> Result<Vec<(usize, f64)>, String> {
        let mut positions = HashMap::new();
        for (position, name) in self.inputs.names().unwrap_or_default().iter().enumerate() {
            if positions.insert(name, position).is_some() {
                return Err(format!("two columns are named {}", quote(name)));
            }
        }
        let position = |name: &String| match self.inputs {
            Inputs::Numbered(count) => {
                let number = name.parse::<usize>().ok().filter(|number| number.to_string() == *name)?;
                (1..=count).contains(&number).then(|| number - 1)
            }
            _ => positions.get(name).copied(),
        };
        let term = |(name, value): (&String, &Value)| {
            let position = position(name).ok_or_else(|| format!("{} is not among its inputs", quote(name)))?;
            Ok((position, value.as_f64().ok_or_else(|| format!("the coefficient of {} is not a number", quote(name)))?))
        };
        let mut terms = self.coefficients.iter().map(term).collect::<Result<Vec<_>, String>>()?;
        terms.sort_by_key(|&(position, _)| position);
        Ok(terms)
    }
}
