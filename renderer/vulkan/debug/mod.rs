//! Looking inside a frame: GPU timestamps, read-backs for captures, and the probe behind `explain`.

#[cfg(feature = "capture")]
mod fetch;
mod gpu_timer;
#[cfg(feature = "capture")]
mod probe;
#[cfg(feature = "capture")]
mod probe_shader;

pub(crate) use gpu_timer::*;
#[cfg(feature = "capture")]
pub(crate) use probe::*;
#[cfg(feature = "capture")]
pub(crate) use probe_shader::*;
