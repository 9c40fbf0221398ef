use std::mem::offset_of;
use twinframe::bytemuck::{Pod, Zeroable};
use twinframe::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "twinframe::bytemuck")]
#[repr(C)]
struct Packed {
    position: [i16; 4],
    normal: u32,
}

impl Vertex for Packed {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Snorm16x4, offset_of!(Packed, position)),
        Attribute::new(1, VertexFormat::Unorm10_10_10_2, offset_of!(Packed, normal)),
    ];
}
