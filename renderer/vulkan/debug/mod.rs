//! Looking inside a frame: timestamps, occlusion queries, read-backs for captures, and the probe behind `explain`.

#[cfg(feature = "capture")]
mod fetch;
#[cfg(feature = "capture")]
mod outcomes;
#[cfg(feature = "capture")]
mod probe;
#[cfg(feature = "capture")]
mod probe_shader;
mod queries;

#[cfg(feature = "capture")]
pub(crate) use probe::*;
#[cfg(feature = "capture")]
pub(crate) use probe_shader::*;
pub(crate) use queries::*;
