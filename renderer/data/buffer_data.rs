//! The description of a buffer, and the commands that one can hold.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Constants;
use crate::renderer::error::Label;
use crate::renderer::util::{debug_as, measured};

/// What a [`Buffer`](crate::Buffer) is made from. Cloning it shares the bytes.
#[derive(Clone)]
#[must_use]
pub struct BufferData {
    /// Empty if they are all 0.
    pub(crate) bytes: Arc<Vec<u8>>,
    pub(crate) size: usize,
    pub(crate) keep_source: Option<bool>,
    pub(crate) label: Label,
}
measured!(BufferData: bytes, size, keep_source, label);

impl BufferData {
    /// A copy of a slice, or of one value.
    pub fn new(contents: &(impl Constants + ?Sized)) -> Self {
        let bytes = contents.constant_bytes();
        Self { bytes: Arc::new(bytes.into()), ..Self::zeroed(bytes.len()) }
    }

    /// So many bytes of zeros, which take no main memory.
    pub fn zeroed(bytes: usize) -> Self {
        Self { bytes: Arc::default(), size: bytes, keep_source: None, label: None }
    }

    /// Overrides [`Config::keep_sources`](crate::Config::keep_sources) for this buffer.
    pub fn keep_source(self, keep: bool) -> Self {
        Self { keep_source: Some(keep), ..self }
    }

    /// Its [label](crate::MeshData::label), which Vulkan debuggers show too.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }
}

debug_as!(BufferData, |it| "BufferData({} bytes)", it.size);

/// One command of an [indirect draw](crate::DrawCall::indirect) with no indices. Shaders have it as `TfDrawIndirect`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[expect(missing_docs, reason = "the names say it")]
#[repr(C)]
pub struct DrawIndirect {
    pub vertex_count: u32,
    pub instance_count: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}

/// The same with [indices](crate::DrawCall::indices). Shaders have it as `TfDrawIndexedIndirect`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[expect(missing_docs, reason = "the names say it")]
#[repr(C)]
pub struct DrawIndexedIndirect {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    /// It is added to each index.
    pub base_vertex: i32,
    pub first_instance: u32,
}
