//! The resources that a frame names, which must be on the GPU before it is drawn.

use crate::renderer::frame::{Snapshot, Work, Workgroups};
use crate::renderer::resources::{Bindable, Buffer, ResourceId, ResourceKind};

/// What a frame does with a resource.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// A shader samples it, so its small levels can stand for it.
    Sampled,
    Whole,
}

impl Snapshot {
    /// Some come many times. What its effects bind, and what its scenes' objects have, is left to the caller.
    pub(super) fn for_each_use(&self, mut visit: impl FnMut(ResourceId, Use)) {
        let inputs = self.view_inputs.iter().flat_map(|it| it.slots.iter().flatten());
        inputs.for_each(|input| match input {
            Bindable::Texture(it) => visit(it.id(), Use::Sampled),
            Bindable::Buffer(it) => visit(it.id(), Use::Whole),
        });
        let mut whole = |id| visit(id, Use::Whole);
        self.draws.meshes.slots.iter().for_each(|&it| whole((ResourceKind::Mesh, it)));
        self.draws.effects.slots.iter().for_each(|&it| whole((ResourceKind::Effect, it)));
        for material in &self.sprites.materials {
            material.textures.iter().flatten().for_each(|it| whole(it.id()));
            material.effect.iter().for_each(|it| whole(it.id()));
        }
        for scene in self.scenes.iter().map(|it| &it.scene) {
            let handles = &scene.block().sprite_handles;
            whole(scene.id());
            handles.textures.iter().for_each(|it| whole(it.id()));
            handles.effects.iter().for_each(|it| whole(it.id()));
        }
        let targets = self.views.iter().flat_map(|it| it.targets.iter());
        targets.chain(&self.read_textures).for_each(|it| whole(it.id()));
        self.read_buffers.iter().for_each(|it| whole(it.0.id()));
        for call in &self.calls {
            let (indices, indirect) =
                (call.indices.iter().map(|it| &it.0), call.indirect.iter().map(|it| &it.0));
            let buffers = call.vertices.iter().chain(call.streams.iter().flatten());
            buffers.chain(indices).chain(indirect).map(Buffer::id).for_each(&mut whole);
        }
        for pass in &self.passes {
            match &pass.work {
                Work::Dispatch { groups: Workgroups::Direct(_), .. } => {}
                Work::Dispatch { groups: Workgroups::Indirect(it, _), .. } => whole(it.id()),
                Work::CopyTexture { from, to, .. } => {
                    [from, to].iter().for_each(|it| whole(it.0.id()))
                }
                Work::GenerateMipmaps(it) => whole(it.id()),
                Work::CopyBuffer { from, to } => {
                    [&from.0, &to.0].iter().for_each(|it| whole(it.id()))
                }
                Work::FillBuffer { to, .. } => whole(to.0.id()),
            }
        }
    }
}
