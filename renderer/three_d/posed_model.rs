//! A model in a pose: its nodes' transforms, and what the GPU needs to skin and morph it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Vec3;

use crate::{
    DrawError, Frame, Instance, MeshData, Model, ModelPart, Pose, Result, Transform, TriangleMesh,
};

/// A [`Model`] in a [`Pose`], with some nodes perhaps hidden. It starts at rest.
///
/// Setting the pose does the arithmetic, on any thread, and drawing copies the result into the frame. Neither allocates. The GPU
/// moves the vertices, and all the draws of one model are instanced, whatever their poses.
#[derive(Clone, Debug)]
pub struct PosedModel {
    model: Model,
    /// By node, within the model.
    transforms: Vec<Transform>,
    is_hidden: Vec<bool>,
    /// Whether neither it nor a node above it is hidden.
    is_shown: Vec<bool>,
    /// By part.
    parts: Vec<PartPose>,
    /// Where each skin's joints are in `data`.
    skins: Vec<Range<usize>>,
    /// What `TF_POSED` reads: a header for each part that is skinned or morphed, then the joints, and then the morph weights.
    data: Vec<[f32; 4]>,
}

#[derive(Clone, Debug)]
struct PartPose {
    /// Within the model. For a posed part it is that of a box round it, so that culling and sorting follow the pose.
    transform: Transform,
    /// These two are in `data`, if it is posed. The weights are counted in floats.
    header: usize,
    weights: Range<usize>,
}

/// What a shader with `TF_POSED` takes for each draw.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct ValuesAndPose<T>(T, u32);

/// In `vec4`s.
const HEADER: usize = 2;
const JOINT: usize = 3;

impl PosedModel {
    /// The model at rest.
    pub fn new(model: &Model) -> Self {
        let (tree, rest) = (model.tree(), Pose::new(model.tree()));
        let mut end = HEADER * model.parts().iter().filter(|it| it.posed.is_some()).count();
        let mut take = |count: usize| {
            end += count;
            end - count..end
        };
        let skins = tree.skins().iter().map(|it| take(JOINT * it.joints.len())).collect();
        let (mut parts, mut header, mut last) = (Vec::new(), 0, (usize::MAX, 0..0));
        for part in model.parts() {
            // The parts of one node share its weights.
            if part.posed.is_some() && last.0 != part.node {
                let count = rest.weights(part.node).len();
                let start = 4 * take(count.div_ceil(4)).start;
                last = (part.node, start..start + count);
            }
            parts.push(PartPose { transform: part.transform, header, weights: last.1.clone() });
            header += HEADER * usize::from(part.posed.is_some());
        }
        let [is_hidden, is_shown] = [false, true].map(|it| vec![it; tree.nodes().len()]);
        let (model, data) = (model.clone(), vec![[0.0; 4]; end]);
        let mut posed =
            Self { model, transforms: Vec::new(), is_hidden, is_shown, parts, skins, data };
        posed.set_pose(&rest).expect("that pose is the model's own");
        posed
    }

    /// What it poses.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Takes this pose. One of a model with other nodes is an error.
    pub fn set_pose(&mut self, pose: &Pose) -> Result<()> {
        let Self { model, transforms, parts, skins, data, .. } = self;
        pose.node_transforms(model.tree(), transforms)?;
        for (skin, place) in model.tree().skins().iter().zip(&*skins) {
            for (out, &(node, unbind)) in
                data[place.clone()].as_chunks_mut().0.iter_mut().zip(&skin.joints)
            {
                *out = (transforms[node] * unbind).to_rows();
            }
        }
        for (part, own) in model.parts().iter().zip(parts) {
            own.transform = part.transform_under(transforms[part.node]);
            let Some(posed) = &part.posed else { continue };
            let (joints, weights) = (
                posed.skin.map_or(own.header..own.header, |it| skins[it].clone()),
                pose.weights(part.node),
            );
            data.as_flattened_mut()[own.weights.clone()].copy_from_slice(weights);

            let matrices = cast_slice(&data[joints.clone()]);
            let [min, max] = posed.bounds(matrices, weights).map(Vec3::from);
            let (center, half_size) = (min.midpoint(max), (max - min) / 2.0);
            // A flat box has no inverse.
            let mut half_size = half_size.max(Vec3::splat(1e-6 + 1e-3 * half_size.max_element()));
            // The shader undoes this with the rest, but the draw's transform is what says which side is the front.
            half_size.x *= if posed.is_mirrored(matrices) { -1.0 } else { 1.0 };
            own.transform =
                own.transform * Transform::IDENTITY.stretched(half_size).translated(center);
            data[own.header] = center.extend((joints.start - own.header) as f32).into();
            data[own.header + 1] =
                half_size.recip().extend((own.weights.start / 4 - own.header) as f32).into();
        }
        Ok(())
    }

    /// Where a node is within the model. To hang a sword on a hand, draw it at `hero * posed.node_transform(hand)`.
    ///
    /// Like a slice, this and the next two panic at a number that is no node's.
    #[track_caller]
    pub fn node_transform(&self, node: usize) -> Transform {
        self.transforms[node]
    }

    /// Hides the meshes of a node and of all below it, or shows them again. What is hidden is not picked either.
    #[track_caller]
    pub fn set_visible(&mut self, node: usize, is_visible: bool) {
        self.is_hidden[node] = !is_visible;
        let nodes = self.model.tree().nodes();
        for number in nodes[node].subtree.clone() {
            self.is_shown[number] =
                !self.is_hidden[number] && nodes[number].parent.is_none_or(|it| self.is_shown[it]);
        }
    }

    /// Whether neither a node nor one above it is hidden.
    #[track_caller]
    pub fn is_visible(&self, node: usize) -> bool {
        self.is_shown[node]
    }

    /// Draws what is not hidden. Other views see it through [a list](Frame::draw_list), with no further work.
    #[track_caller]
    pub fn draw(&self, frame: &mut Frame, instance: impl Into<Instance>) {
        self.draw_as(frame, &self.model, instance);
    }

    /// The same with the effects of a copy of its model, such as a [flat](Model::flat) one.
    #[track_caller]
    pub fn draw_as(&self, frame: &mut Frame, copy: &Model, instance: impl Into<Instance>) {
        self.draw_with(frame, copy, instance, ());
    }

    /// The same with [values](Frame::draw_with) for the `TF_PER_DRAW` inputs of your own vertex shader, numbered 0 to 2. A part whose
    /// effect has no such inputs ignores them.
    #[track_caller]
    pub fn draw_with<T: Pod>(
        &self,
        frame: &mut Frame,
        copy: &Model,
        instance: impl Into<Instance>,
        values: T,
    ) {
        if !copy.is_copy_of(&self.model) {
            return frame.report_error(DrawError::ModelMismatch);
        }
        let (whole, start) = (instance.into(), frame.add_data(&self.data[..]));
        for (part, own) in self.shown(copy) {
            let (mesh, effect, pose) = match &part.posed {
                None => (&part.mesh, &part.effect, 0),
                // The frame had no room for the pose, and has said so.
                Some(_) if start == 0 => continue,
                Some(it) => (&it.mesh, &it.effect, start + own.header as u32),
            };
            let instance = whole.child(own.transform);
            match (part.posed.is_some() || part.takes_pose, effect.value_bytes()) {
                (true, 4) => frame.draw_with(mesh, effect, instance, pose),
                (true, _) => frame.draw_with(mesh, effect, instance, ValuesAndPose(values, pose)),
                (false, bytes) if bytes == 0 || size_of::<T>() == 0 => {
                    frame.draw(mesh, effect, instance)
                }
                (false, _) => frame.draw_with(mesh, effect, instance, values),
            }
        }
    }

    /// The lowest and the highest corner of a box that holds what is not hidden. It may be somewhat too large.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let corners = self.boxes().flat_map(|(_, to_model)| {
            (0..8).map(move |n| {
                Vec3::from(
                    to_model
                        .transform_point([0, 1, 2].map(|axis| (n >> axis & 1) as f32 * 2.0 - 1.0)),
                )
            })
        });
        let all =
            corners.map(|it| [it, it]).reduce(|[min, max], [it, _]| [min.min(it), max.max(it)]);
        all.unwrap_or_default().map(Into::into)
    }

    /// The triangles that are not hidden, as for a physics crate. Those that are skinned or morphed are worked out on this thread.
    pub fn triangles(&self) -> Result<TriangleMesh> {
        let mut all = TriangleMesh::default();
        self.boxes()
            .try_for_each(|(part, _)| self.with_mesh(part, |mesh, at| all.add(mesh, at)))?;
        Ok(all)
    }

    fn shown<'a>(
        &'a self,
        model: &'a Model,
    ) -> impl Iterator<Item = (&'a ModelPart, &'a PartPose)> {
        model.parts().iter().zip(&self.parts).filter(|it| self.is_shown[it.0.node])
    }

    /// The number of each part that is shown, with what takes the cube from -1 to 1 to a box round it.
    pub(super) fn boxes(&self) -> impl Iterator<Item = (usize, Transform)> {
        let all = self.model.parts().iter().zip(&self.parts).enumerate();
        all.filter(|(_, it)| self.is_shown[it.0.node]).map(|(number, (part, own))| {
            let [min, max] = if part.posed.is_some() {
                [Vec3::NEG_ONE, Vec3::ONE]
            } else {
                part.bounds.map(Vec3::from)
            };
            (number, own.transform * box_between(min, max))
        })
    }

    /// Gives `visit` a part's mesh in this pose, and its transform within the model.
    pub(super) fn with_mesh<T>(
        &self,
        part: usize,
        visit: impl FnOnce(&MeshData, Transform) -> Result<T>,
    ) -> Result<T> {
        let (own, part) = (&self.parts[part], &self.model.parts()[part]);
        let Some(posed) = &part.posed else { return visit(&*part.mesh.data()?, own.transform) };
        let joints =
            posed.skin.map_or(&[][..], |it| cast_slice(&self.data[self.skins[it].clone()]));
        let mesh = posed.baked(joints, &self.data.as_flattened()[own.weights.clone()])?;
        visit(&mesh, part.transform_under(self.transforms[part.node]))
    }
}

/// What takes the cube from -1 to 1 to the box with these corners.
pub(super) fn box_between(min: Vec3, max: Vec3) -> Transform {
    Transform::IDENTITY.stretched((max - min) / 2.0).translated(min.midpoint(max))
}
