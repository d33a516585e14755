//! Reads real tables and encodes them as design matrices.
//!
//! A [`Table`] is delimited text, Parquet, xlsx, LIBSVM or Arrow data that can be read any number of times. One pass
//! over it gives an [`Encoder`], which turns its rows, or those of a later table, into a [`Design`].
//!
//! | job | call |
//! |---|---|
//! | fit in memory | [`load`] |
//! | fit in bounded memory | [`learn`], then [`Encoder::stream`] once per pass |
//! | choose between those once the size is known | [`learn_holding`] |
//! | predict | [`Encoder::apply`] |
//!
//! ```
//! use riata_table::{EncodeOptions, ReadOptions, Table, load};
//!
//! let text = "town;area;price\nBern;80,5;700\nChur;NA;450\nBern;60;520\n";
//! let table = Table::from_bytes("flats.csv", text, &ReadOptions::default())?;
//! let (learned, design) = load(&table, &EncodeOptions::for_target("price"))?;
//!
//! assert_eq!(learned.encoder.term_names(), ["town=Chur", "area", "area=(missing)"]);
//! assert_eq!(design.x.column(1), [80.5, 70.25, 60.0]);
//! assert_eq!(design.y, [700.0, 450.0, 520.0]);
//! # Ok::<(), riata_table::Error>(())
//! ```

mod batch;
mod cell;
mod encode;
mod error;
mod learn;
pub mod limits;
mod names;
mod options;
mod read;
mod table;

pub use arrow_array;
pub use batch::Text;
pub use encode::{Design, Encoder, Matrix, NewRows, Origin, Storage, Surprise, SurpriseKind};
pub use error::{Error, ErrorKind, Note, Result, Spelling, counted, quote};
pub use learn::{Held, Learned, learn, learn_holding, load, memory_limit};
pub use options::{DateOrder, Decimal, Delimiter, EncodeOptions, ReadOptions, TargetKind};
pub use table::{Progress, Table};
