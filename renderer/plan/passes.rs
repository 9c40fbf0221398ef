//! A frame's passes, and the images that each reads and writes. Shader reflection supplies the reads.

use std::ops::Range;

use slab::Slab;

use super::{Access, ImageId, LoadOp, Plan, Schedule, TransientImage};
use crate::renderer::data::TextureShape;
use crate::renderer::frame::Snapshot;
use crate::renderer::math::Size;
use crate::renderer::records::Bindings;
use crate::renderer::resources::Texture;

pub(crate) enum Pass {
    /// Draws a run of views that share their targets.
    Render(RenderPass),
    /// Of the texture in this slot.
    GenerateMipmaps(u32),
    Screenshot(ImageId),
    /// From the first to the second, which has another size.
    Stretch(ImageId, ImageId),
    CopyToSwapchain(ImageId),
    ReadTextures,
}

pub(crate) struct RenderPass {
    /// A part of [`Plan::sequence`].
    pub views: Range<usize>,
    pub size: Size,
    pub color: Option<Attachment>,
    pub depth: Option<Attachment>,
}

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    /// Its index among the schedule's uses.
    pub drawn: usize,
    /// Where a multisampled one goes when the pass ends.
    pub resolved: Option<ImageId>,
}

/// How a frame reaches the screen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WindowOutput {
    /// What the frame was built for, and is drawn at.
    pub size: Size,
    pub samples: u32,
    /// Whether it is drawn into a transient image, and not straight into the swapchain's.
    pub is_offscreen: bool,
    /// Of the image that it goes to, if there is one.
    pub swapchain_size: Option<Size>,
}

/// A planned frame, and what its numbers refer to.
#[derive(Clone, Copy)]
pub(crate) struct PassInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub plan: &'a Plan,
    pub bindings: &'a Slab<Bindings>,
    /// Of the texture in a slot, unless the GPU had no room for it.
    pub shape_of: &'a dyn Fn(u32) -> Option<TextureShape>,
}

impl Schedule<Pass> {
    /// All the passes of a frame. With no `window`, the window's views are left out.
    pub fn plan(&mut self, inputs: PassInputs, window: Option<WindowOutput>) {
        let PassInputs { snapshot, plan, shape_of, .. } = inputs;
        self.clear();
        for views in plan.passes(snapshot) {
            let targets = &snapshot.views[plan.sequence[views.start]].targets;
            match window {
                _ if !targets.is_window() => self.draw_to_textures(inputs, views, targets.slots()),
                Some(window) => self.draw_to_window(inputs, views, window),
                None => {}
            }
        }
        for slot in
            snapshot.read_textures.iter().map(Texture::slot).filter(|&it| shape_of(it).is_some())
        {
            self.add_use(ImageId::Texture(slot), Access::CopySource, LoadOp::Load);
        }
        if !snapshot.read_textures.is_empty() {
            self.add_pass(Pass::ReadTextures);
        }
        self.resolve();
    }

    /// `slots` are those of the colour target and the depth target.
    pub fn draw_to_textures(
        &mut self,
        inputs: PassInputs,
        views: Range<usize>,
        slots: [Option<u32>; 2],
    ) {
        let shapes = slots.map(|slot| (inputs.shape_of)(slot?));
        let is_whole = shapes.map(|it| it.is_some()) == slots.map(|it| it.is_some());
        let Some(TextureShape { size, samples, .. }) = shapes[0].or(shapes[1]).filter(|_| is_whole)
        else {
            return;
        };
        let images =
            slots.map(|slot| Some((ImageId::Texture(slot?), ImageId::Multisampled(slot?))));
        self.draw(inputs, views, (size, samples), images);
        if let Some(slot) = slots[0].filter(|_| shapes[0].is_some_and(|it| it.levels() > 1)) {
            self.add_use(ImageId::Texture(slot), Access::CopyDestination, LoadOp::Load);
            self.add_pass(Pass::GenerateMipmaps(slot));
        }
    }

    fn draw_to_window(&mut self, inputs: PassInputs, views: Range<usize>, window: WindowOutput) {
        let WindowOutput { size, samples, is_offscreen, swapchain_size } = window;
        let transient =
            |size, samples| ImageId::Transient(TransientImage { size, samples, is_depth: false });
        let mut picture = if is_offscreen { transient(size, 1) } else { ImageId::Swapchain };
        self.draw(
            inputs,
            views,
            (size, samples),
            [Some((picture, transient(size, samples))), None],
        );
        if !inputs.snapshot.screenshots.is_empty() {
            self.add_use(picture, Access::CopySource, LoadOp::Load);
            self.add_pass(Pass::Screenshot(picture));
        }
        if let Some(shown) = swapchain_size.filter(|_| is_offscreen) {
            if shown != size {
                // Not straight to the swapchain's image: if that is not sRGB, a blit would darken it.
                let stretched = transient(shown, 1);
                self.add_use(picture, Access::CopySource, LoadOp::Load);
                self.add_use(stretched, Access::CopyDestination, LoadOp::DontCare);
                self.add_pass(Pass::Stretch(picture, stretched));
                picture = stretched;
            }
            self.add_use(picture, Access::CopySource, LoadOp::Load);
            self.add_use(ImageId::Swapchain, Access::CopyDestination, LoadOp::DontCare);
            self.add_pass(Pass::CopyToSwapchain(picture));
        }
    }

    /// The colour and the depth target each have the image that is kept, and the one for its samples.
    fn draw(
        &mut self,
        inputs: PassInputs,
        views: Range<usize>,
        (size, samples): (Size, u32),
        [color, depth]: [Option<(ImageId, ImageId)>; 2],
    ) {
        let numbers = &inputs.plan.sequence[views.clone()];
        let is_own = |image| [color, depth].iter().flatten().any(|it| it.0 == image);
        // Only a target can have been written in this frame. A batch that samples its own is left out.
        for slot in numbers.iter().flat_map(|&view| inputs.sampled_in(view)) {
            if (inputs.shape_of)(slot).is_some_and(|it| it.is_target)
                && !is_own(ImageId::Texture(slot))
            {
                self.add_use(ImageId::Texture(slot), Access::Sampled, LoadOp::Load);
            }
        }

        // A first view that clears only a part of the target does that inside the pass.
        let first = &inputs.snapshot.views[numbers[0]];
        let clear =
            |value: Option<_>| value.filter(|_| first.area(size) == size.into()).map(LoadOp::Clear);
        let (clear_color, clear_depth) =
            (clear(first.clear_color()), clear(first.clear_depth.map(|it| [it; 4])));
        let mut attach = |(kept, multisampled), access, clear: Option<LoadOp>| {
            let resolved = (samples > 1).then_some(kept);
            resolved
                .into_iter()
                .for_each(|image| _ = self.add_use(image, access, LoadOp::DontCare));
            let drawn = if samples > 1 { multisampled } else { kept };
            Attachment {
                drawn: self.add_use(drawn, access, clear.unwrap_or(LoadOp::Load)),
                resolved,
            }
        };
        let color = color.map(|images| attach(images, Access::ColorAttachment, clear_color));
        let mut depth = depth.map(|images| attach(images, Access::DepthAttachment, clear_depth));
        if depth.is_none() && inputs.plan.has_depth[numbers[0]] {
            let image = ImageId::Transient(TransientImage { size, samples, is_depth: true });
            let load = clear_depth.unwrap_or(LoadOp::Clear([1.0; 4]));
            depth = Some(Attachment {
                drawn: self.add_use(image, Access::DepthAttachment, load),
                resolved: None,
            });
        }
        self.add_pass(Pass::Render(RenderPass { views, size, color, depth }));
    }
}

impl PassInputs<'_> {
    /// The slots of the textures that a view's batches sample, some of them many times.
    fn sampled_in(&self, view: usize) -> impl Iterator<Item = u32> {
        let (meshes, sprites) = (self.plan.batches_of(view), self.plan.sprite_batches_of(view));
        let numbers = meshes
            .iter()
            .map(|it| it.state.bindings)
            .chain(sprites.iter().map(|it| it.effect.bindings));
        let bindings =
            numbers.flatten().flat_map(|it| &self.bindings[Bindings::index(it)].textures);
        bindings.map(|it| it.texture).chain(sprites.iter().flat_map(|it| it.run.textures)).flatten()
    }
}
