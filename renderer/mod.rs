//! The renderer: all that an engine links. A draw moves one way through it:
//! `frame -> handoff -> plan -> vulkan`.

// Each module imports only from those above it.
pub(crate) mod util;

pub(crate) mod pacing;

pub(crate) mod math;

pub(crate) mod error;

pub(crate) mod shader;

pub(crate) mod data;

pub(crate) mod records;

pub(crate) mod assets;

pub(crate) mod resources;

pub(crate) mod frame;

mod handoff;

pub(crate) mod pool;

pub(crate) mod plan;

pub(crate) mod vulkan;

pub(crate) mod report;

#[cfg(feature = "capture")]
pub(crate) mod capture;

pub(crate) mod thread;

pub(crate) mod two_d;

pub(crate) mod three_d;
