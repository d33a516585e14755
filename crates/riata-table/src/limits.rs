//! The sizes past which a table is refused, so that a damaged file cannot exhaust time or memory.

/// Bytes in one row of text.
pub const ROW_BYTES: usize = 64 << 20;
/// Columns in a table, and the largest LIBSVM index.
pub const COLUMNS: usize = 2_000_000;
/// Levels of a text column. One with more is left out, unless it is asked for by name.
pub const LEVELS: usize = 1_000;
/// Levels of a column that is asked for by name.
pub const NAMED_LEVELS: usize = 100_000;
/// Terms in a design.
pub const TERMS: usize = 4_000_000;
/// Pairwise products in a design.
pub const PRODUCTS: usize = 500_000;
/// How many times its own size a gzip file may unpack to, once it is past [`GZIP_FREE_BYTES`].
pub const GZIP_RATIO: u64 = 800;
/// Bytes that any gzip file may unpack to.
pub const GZIP_FREE_BYTES: u64 = 256 << 20;
/// Bytes that a workbook may unpack to.
pub const WORKBOOK_BYTES: u64 = 2 << 30;
