//! The vertex pool, which places meshes in a few large buffers, and the range allocator under it. It
//! only decides, so it is tested with no device.

mod backend;
mod compaction;
mod pages;
mod ranges;
#[cfg(test)]
mod tests;
mod vertex_pool;

pub(crate) use backend::*;
use pages::*;
pub use ranges::*;
pub(crate) use vertex_pool::*;
