//! Reads the elements of an accessor: of any type, interleaved or sparse.

use gltf::json::accessor::ComponentType;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

use super::document::Document;
use crate::renderer::assets::model::builder::Read;

/// An accessor with no buffer view is all zeros, and could claim any length. It may have this many
/// elements, or one for each byte of the file's buffers.
const FREE_ELEMENTS: usize = 1 << 16;

pub(super) struct Accessor<'a> {
    pub count: usize,
    pub components: usize,
    kind: ComponentType,
    normalized: bool,
    /// The bytes from the first element on, and the stride.
    dense: Option<(&'a [u8], usize)>,
    /// The elements that replace those.
    sparse: FxHashMap<usize, &'a [u8]>,
}

impl Document<'_> {
    /// The accessor, if it lies within its buffers and has `least` elements.
    pub fn accessor(&self, index: Index<json::Accessor>, least: usize) -> Read<Accessor<'_>> {
        let read = self.check(self.get(index, "accessor")?, least);
        read.map_err(|cause| format!("accessor {index}: {cause}").into())
    }

    fn check(&self, source: &json::Accessor, least: usize) -> Read<Accessor<'_>> {
        let (Checked::Valid(kind), Checked::Valid(shape)) = (source.component_type, source.type_)
        else {
            return Err("its type is unknown".into());
        };
        let (count, components) = (usize::try_from(source.count.0)?, shape.multiplicity());
        let size = kind.0.size() * components;
        if count < least {
            return Err(format!("it has {count} elements, and {least} are needed").into());
        }
        if source.buffer_view.is_none() && count > FREE_ELEMENTS.max(self.buffer_bytes) {
            return Err(format!("it reserves {count} elements, and has no data for them").into());
        }
        let offset = source.byte_offset.unwrap_or_default();
        let dense =
            source.buffer_view.map(|view| self.run(view, offset, count, size)).transpose()?;

        let mut sparse = FxHashMap::default();
        if let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) = &source.sparse
        {
            let Checked::Valid(index_kind) = indices.component_type else {
                return Err("the type of its sparse indices is unknown".into());
            };
            let (count, width) = (usize::try_from(count.0)?, index_kind.0.size());
            let (places, _) = self.run(indices.buffer_view, indices.byte_offset, count, width)?;
            let (values, _) = self.run(values.buffer_view, values.byte_offset, count, size)?;
            let places = places.chunks_exact(width).map(|it| number(index_kind.0, it) as usize);
            sparse.extend(places.zip(values.chunks_exact(size)).take(count));
        }
        Ok(Accessor {
            count,
            components,
            kind: kind.0,
            normalized: source.normalized,
            dense,
            sparse,
        })
    }

    /// The bytes of a view from `offset` on, and its stride, if `count` elements fit there.
    fn run(
        &self,
        view: Index<json::buffer::View>,
        offset: USize64,
        count: usize,
        size: usize,
    ) -> Read<(&[u8], usize)> {
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(size);
        let needed =
            count.checked_sub(1).map_or(0, |n| n.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(usize::try_from(offset.0)?..).filter(|it| it.len() >= needed);
        Ok((
            bytes.ok_or_else(|| format!("its {count} elements reach past buffer view {view}"))?,
            stride,
        ))
    }
}

impl Accessor<'_> {
    /// The first numbers of an element, with zeros for those that it lacks.
    pub fn floats<const N: usize>(&self, element: usize) -> [f32; N] {
        let full = match self.kind {
            _ if !self.normalized => None,
            ComponentType::I8 => Some(127.0),
            ComponentType::U8 => Some(255.0),
            ComponentType::I16 => Some(32_767.0),
            ComponentType::U16 => Some(65_535.0),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        self.numbers(element).map(|it| full.map_or(it, |full| (it / full).max(-1.0)) as f32)
    }

    /// The elements that may be other than zero, in any order.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        let dense = 0..if self.dense.is_some() { self.count } else { 0 };
        dense.chain(self.sparse.keys().copied().filter(|_| self.dense.is_none()))
    }

    pub fn filled_count(&self) -> usize {
        if self.dense.is_some() { self.count } else { self.sparse.len() }
    }

    pub fn index(&self, element: usize) -> u32 {
        self.numbers::<1>(element)[0] as u32
    }

    fn numbers<const N: usize>(&self, element: usize) -> [f64; N] {
        let dense = || self.dense.map(|(bytes, stride)| &bytes[element * stride..]);
        let bytes = self.sparse.get(&element).copied().or_else(dense).unwrap_or_default();
        let mut parts = bytes.chunks_exact(self.kind.size()).take(self.components);
        std::array::from_fn(|_| parts.next().map_or(0.0, |part| number(self.kind, part)))
    }
}

fn number(kind: ComponentType, bytes: &[u8]) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    match kind {
        ComponentType::I8 => (bits as i8).into(),
        ComponentType::I16 => (bits as i16).into(),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits.into(),
        ComponentType::F32 => f32::from_bits(bits).into(),
    }
}
