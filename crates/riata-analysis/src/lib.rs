//! From a table to a model, its report and its file: what riata's command line and Python package share.
//!
//! | job | call |
//! |---|---|
//! | encode a table, in memory or as a stream, with options by column name | [`Analysis::new`] |
//! | fit, with notes, stability and explanations | [`Analysis::fit`], [`Analysis::path`] |
//! | keep a model | [`Model::save`], [`Model::load`] |
//! | predict | [`Model::predict_table`], [`Model::predict`] |
//!
//! ```
//! use riata_analysis::{Analysis, Model, PredictOptions, Settings, unwatched};
//! use riata_table::{ReadOptions, Table};
//!
//! let text = "town,area,price\nBern,80,700\nChur,70,450\nBern,60,520\nChur,90,630\n";
//! let table = Table::from_bytes("flats.csv", text, &ReadOptions::default())?;
//! let mut settings = Settings::for_target("price");
//! settings.options.lambda = Some(0.0);
//! let report = Analysis::new(&table, &settings)?.fit(&mut unwatched)?;
//!
//! let model = Model::from_json(report.model.to_json()?.as_bytes(), "flats.json")?;
//! let mut prices = Vec::new();
//! model.predict_table(&table, &PredictOptions::default(), |batch| {
//!     prices.extend(batch.predictions);
//!     Ok::<(), riata_analysis::Error>(())
//! })?;
//! assert!((prices[0] - 700.0).abs() < 1e-6);
//! # Ok::<(), riata_analysis::Error>(())
//! ```

mod analysis;
mod atomic;
mod diagnose;
mod error;
mod held_out;
mod json;
mod labels;
mod model;
mod model_file;
mod note;
mod outline;
mod predict;
mod report;
mod residence;
mod rows;
mod scores;
mod settings;
mod stream;

pub use analysis::{Analysis, Stage, Watcher, unwatched};
pub use atomic::{check_writable, write_atomically};
pub use error::{Error, Result};
pub use model::{Class, Inputs, Model, Penalty};
pub use note::{Note, Topic};
pub use predict::{PredictOptions, Predictions};
pub use report::{Candidate, FitReport, KeptTerm, PathReport};
pub use riata_table::{ErrorKind, Spelling};
pub use settings::Settings;
