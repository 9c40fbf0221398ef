//! Generates levels of detail, with meshoptimizer's simplifier.

use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, Workspace, simplify_with_attributes,
};

use super::{MeshData, ModelVertex, VertexLayout};
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::math::Topology;

/// How much a change counts, beside a move by the mesh's whole size: of the normal, of `uv` and of the colour.
const WEIGHTS: [f32; 8] = [0.1, 0.1, 0.1, 1.0, 1.0, 0.3, 0.3, 0.3];

/// A level that is exact is drawn below this size, which no view reaches.
const ALWAYS: f32 = 1e6;

impl MeshData {
    /// Adds [levels of detail](Self::add_level_of_detail) that each have about half the triangles of the one before. Each
    /// is drawn where it is off by about a pixel at most. They share the mesh's vertices, and keep its open edges in place.
    ///
    /// Lines, points and a mesh that has levels already stay as they are.
    pub fn generate_levels_of_detail(mut self) -> Result<Self> {
        if self.topology != Topology::Triangles || self.levels.is_some() {
            return Ok(self);
        }
        let (positions, vertices) = (self.positions()?, self.vertices.clone());
        let is_model = self.layout == VertexLayout::of::<ModelVertex>();
        let attributes = Vec::from_iter(self.typed().take_while(|_| is_model).flat_map(attributes));
        let weights = if is_model { &WEIGHTS[..] } else { &[] };
        let (count, mut workspace) = (weights.len(), Workspace::default());
        let (mut indices, mut error, mut pixels) = (Vec::from_iter(self.indices()), 0.0, ALWAYS);

        while self.levels_of_detail().len() + 1 < limits::MAX_LEVELS_OF_DETAIL {
            let settings = SimplifySettings {
                target_index_count: indices.len() / 6 * 3,
                target_error: self.bounds.radius.min(f32::MAX) / 2.0,
                options: SimplifyOptions::LOCK_BORDER
                    | SimplifyOptions::PERMISSIVE
                    | SimplifyOptions::ERROR_ABSOLUTE,
            };
            let points = Positions::from_packed(&positions);
            let coarser =
                Attributes::from_interleaved(&attributes, positions.len(), count, count, 0)
                    .and_then(|it| {
                        simplify_with_attributes(
                            &indices,
                            points,
                            it,
                            weights,
                            None,
                            settings,
                            &mut workspace,
                        )
                    });
            let cause = "it is too large to simplify, or has numbers that are not finite";
            let coarser =
                coarser.map_err(|_| Error::LevelOfDetail { cause, label: self.label.clone() })?;
            if coarser.indices.is_empty() || coarser.indices.len() > indices.len() / 4 * 3 {
                break;
            }
            (indices, error) = (coarser.indices, error + coarser.error);
            pixels = (2.0 * self.bounds.radius / error).min(0.99 * pixels);
            let level = Self::with_layout(self.layout, self.topology, &vertices, &indices)?;
            self = self.add_level_of_detail(&level, pixels)?;
        }
        Ok(self)
    }
}

fn attributes(ModelVertex { normal: [x, y, z], uv: [u, v], color, .. }: ModelVertex) -> [f32; 8] {
    let [r, g, b, _] = color.map(|it| f32::from(it) / 255.0);
    [x, y, z, u, v, r, g, b].map(|it| if it.is_finite() { it } else { 0.0 })
}
