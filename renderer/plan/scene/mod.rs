//! Scenes on the render side: where each object lies, what the GPU's copy lacks, and what is drawn of it.

mod batches;
mod buckets;
mod gpu_copy;
mod job;
mod scenes;

pub(crate) use batches::*;
pub(crate) use buckets::*;
pub(crate) use gpu_copy::*;
pub(crate) use job::*;
pub(crate) use scenes::*;
