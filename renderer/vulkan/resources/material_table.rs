//! The material table: a row for each built-in material, at its effect's slot. Each draw tells the shaders its
//! row, so materials that share a pipeline share a command. A row is written only when it changes.

use bytemuck::{Pod, Zeroable};

use super::StaleRows;
use crate::renderer::data::{MAPS, MaterialConstants};
use crate::renderer::util::{footprint, reach};

/// `MaterialRow` in `material_stage.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MaterialRow {
    constants: MaterialConstants,
    /// Its maps' entries in the texture table, if it uses that.
    entries: [u16; MAPS],
    padding: u16,
    /// A bit for each map that it has.
    maps: u32,
}

#[derive(Default)]
pub(crate) struct MaterialTable {
    rows: Vec<MaterialRow>,
    stale: StaleRows,
}
footprint!(MaterialTable: rows, stale);

impl MaterialTable {
    pub fn set(&mut self, slot: u32, constants: &[u8], entries: [u16; MAPS]) {
        reach(&mut self.rows, slot, MaterialRow::zeroed).entries = entries;
        self.set_constants(slot, constants);
    }

    pub fn set_constants(&mut self, slot: u32, constants: &[u8]) {
        let row = &mut self.rows[slot as usize];
        row.constants = bytemuck::pod_read_unaligned(&constants[..size_of::<MaterialConstants>()]);
        row.maps =
            row.constants.maps.iter().rfold(0, |bits, it| bits << 1 | u32::from(it.present > 0.0));
        self.stale.add(slot as usize);
    }

    pub fn entries(&self, slot: u32) -> [u16; MAPS] {
        self.rows[slot as usize].entries
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    /// Brings one frame's copy up to date.
    pub fn update(&mut self, copy: usize, is_new: bool, mapped: &mut [u8]) {
        let to: &mut [MaterialRow] = bytemuck::cast_slice_mut(mapped);
        self.stale.drain(copy, is_new, |row| to[row] = self.rows[row]);
    }
}
