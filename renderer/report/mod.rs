//! What the renderer costs: [`SizeofReport`] from the compiler, and [`Stats`] from a run.

#[cfg(feature = "json")]
mod baseline;
mod budget;
mod frame_times;
mod per_item;
mod sizeof;
mod sizeof_text;
mod stats;
mod table;

#[cfg(feature = "json")]
pub use baseline::SizeComparison;
pub use sizeof::SizeofReport;
pub(crate) use sizeof::measure;
pub use stats::{MemoryUse, Stats, ThreadTime};

pub use frame_times::*;
#[cfg(feature = "capture")]
pub(crate) use {stats::label_table, table::Table};
