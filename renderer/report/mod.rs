//! What the renderer costs: [`SizeofReport`] from the compiler, and [`Stats`] from a run.

#[cfg(feature = "json")]
mod baseline;
mod sizeof;
mod stats;
mod table;

#[cfg(feature = "json")]
pub use baseline::SizeComparison;
pub use sizeof::{SizeofReport, sizeof_report};
pub use stats::{MemoryUse, Stats, ThreadTime};

#[cfg(feature = "capture")]
pub(crate) use {stats::label_table, table::Table};
