//! A frame's passes, and the images and buffers that each reads and writes.
//!
//! An image is tracked whole. A level or a layer that is a texture of its own is taken out of the state that
//! it shares with the whole for one pass at a time, and then put back.

use std::ops::Range;

use super::{
    Access, LoadOp, PassInputs, PassResource, READ, Schedule, Step, StepUse, TransientImage,
};
use crate::renderer::data::{Subresource, TextureFormat, TextureShape};
use crate::renderer::error::limits::MAX_COLOR_TARGETS;
use crate::renderer::frame::{DepthClear, FramePass, TargetSlots, Work, Workgroups};
use crate::renderer::math::Size;
use crate::renderer::shader::SlotKind;

pub(crate) enum Pass {
    /// Draws a run of views that share their targets.
    Render(RenderPass),
    /// Finds the objects of a view's scenes that may hide others.
    CullOccluders(usize),
    /// Draws those, onto the depth that is this of the schedule's uses.
    DrawOccluders(usize, Attachment),
    /// Culls a view's scenes, against that depth if there is one.
    CullScenes(usize, Option<PassResource>),
    /// One of the snapshot's dispatches and copies.
    Work(usize),
    /// Of the texture in this slot.
    GenerateMipmaps(u32),
    Screenshot(PassResource),
    /// From the first to the second, which has another size.
    Stretch(PassResource, PassResource),
    CopyToSwapchain(PassResource),
    /// One of the snapshot's.
    ReadTexture(usize),
    ReadBuffers,
    /// It has only barriers.
    Transition,
}

pub(crate) struct RenderPass {
    /// A part of [`Plan::sequence`](super::Plan::sequence).
    pub views: Range<usize>,
    pub size: Size,
    /// Among the schedule's uses: its colour attachments, and then its depth. With several samples, each that is kept
    /// has the use of the image that it is resolved to just before its own.
    first_attachment: u32,
    colors: u8,
    is_multisampled: bool,
    /// With whether it is resolved.
    depth: Option<bool>,
    /// Whether its depth's load operation does all the clearing of depth and stencil that its first view asks for.
    pub has_cleared_depth: bool,
}

/// Indices among the schedule's uses.
#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub drawn: usize,
    /// Where a multisampled one goes when the pass ends.
    pub resolved: Option<usize>,
}

impl RenderPass {
    pub fn colors(&self) -> impl Iterator<Item = Attachment> {
        (0..self.colors).map(|number| self.attachment(number, self.is_multisampled))
    }

    pub fn depth(&self) -> Option<Attachment> {
        self.depth.map(|is_resolved| self.attachment(self.colors, is_resolved))
    }

    fn attachment(&self, number: u8, is_resolved: bool) -> Attachment {
        let first = self.first_attachment as usize
            + (usize::from(number) << u8::from(self.is_multisampled));
        Attachment {
            drawn: first + usize::from(is_resolved),
            resolved: is_resolved.then_some(first),
        }
    }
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

/// What some views draw into.
#[derive(Clone, Copy)]
struct Framebuffer {
    size: Size,
    samples: u32,
    slots: TargetSlots,
    /// For the window: the image that is kept, and the one for its samples.
    picture: Option<[PassResource; 2]>,
}

impl Schedule<Pass> {
    /// All the passes of a frame. With no `window`, the window's views are left out.
    pub fn plan(&mut self, inputs: PassInputs, window: Option<WindowOutput>) {
        let PassInputs { snapshot, plan, .. } = inputs;
        self.clear();
        let mut done = 0;
        for views in plan.passes(snapshot) {
            let view = &snapshot.views[plan.sequence[views.start]];
            let due = snapshot.passes_before(view);
            self.add_work(inputs, std::mem::replace(&mut done, due)..due);
            match window {
                _ if !view.targets.is_window() => {
                    self.draw_to_textures(inputs, views, view.targets.slots())
                }
                Some(window) => self.draw_to_window(inputs, views, window),
                None => {}
            }
        }
        for (number, slot) in snapshot.read_textures.iter().map(|it| it.slot()).enumerate() {
            if (inputs.texture)(slot).is_some() {
                self.add_copy(inputs, [(slot, Access::CopySource)], Pass::ReadTexture(number));
            }
        }
        for (buffer, _) in &snapshot.read_buffers {
            self.add_use(PassResource::Buffer(buffer.slot()), Access::BufferRead, LoadOp::Load);
        }
        if !snapshot.read_buffers.is_empty() {
            self.add_pass(Pass::ReadBuffers);
        }
        self.resolve();
    }

    /// Adds these of the snapshot's dispatches and copies.
    pub fn add_work(&mut self, inputs: PassInputs, numbers: Range<usize>) {
        for number in numbers.filter(|&it| (inputs.is_bound)(Step::Pass(it))) {
            let (FramePass { view, work }, step) =
                (&inputs.snapshot.passes[number], Step::Pass(number));
            let (pass, mut use_buffer) = (Pass::Work(number), |slot, access| {
                self.add_use(PassResource::Buffer(slot), access, LoadOp::Load);
            });
            match work {
                Work::Dispatch { effect, groups } => {
                    let slot = inputs.snapshot.draws.effects.slots[*effect as usize];
                    let uses = inputs.uses_of(
                        step,
                        inputs.effects[slot as usize].bindings,
                        *view as usize,
                    );
                    let counts = match groups {
                        Workgroups::Indirect(buffer, _) => Some((step, READ, buffer.slot())),
                        Workgroups::Direct(_) => None,
                    };
                    self.add_shaded(
                        inputs,
                        uses.chain(counts).chain(inputs.lighting_uses(*view as usize)),
                        TargetSlots::default(),
                        |_| pass,
                    );
                }
                Work::CopyTexture { from, to, .. } => {
                    let (from, to) = (from.0.slot(), to.0.slot());
                    let uses = [(from, Access::CopySource), (to, Access::CopyDestination)];
                    self.add_copy(inputs, uses, pass);
                }
                Work::GenerateMipmaps(target) => {
                    self.add_copy(inputs, [(target.slot(), Access::CopyDestination)], pass);
                }
                Work::CopyBuffer { from, to } => {
                    use_buffer(from.0.slot(), Access::BufferRead);
                    use_buffer(to.0.slot(), Access::BufferWrite);
                    self.add_pass(pass);
                }
                Work::FillBuffer { to, .. } => {
                    use_buffer(to.0.slot(), Access::BufferWrite);
                    self.add_pass(pass);
                }
            }
        }
    }

    pub fn draw_to_textures(
        &mut self,
        inputs: PassInputs,
        views: Range<usize>,
        slots: TargetSlots,
    ) {
        let shapes = slots.iter().map(|slot| (inputs.texture)(slot).map(|it| it.0));
        if let Some(Some(TextureShape { size, samples, .. })) = shapes.reduce(Option::and) {
            self.draw(inputs, views, Framebuffer { size, samples, slots, picture: None });
        }
    }

    fn draw_to_window(&mut self, inputs: PassInputs, views: Range<usize>, window: WindowOutput) {
        let WindowOutput { size, samples, is_offscreen, swapchain_size } = window;
        let transient = |size, samples| {
            PassResource::Transient(TransientImage {
                size,
                samples,
                depth: None,
                is_sampled: false,
            })
        };
        let mut picture = if is_offscreen { transient(size, 1) } else { PassResource::Swapchain };
        let (slots, images) = (TargetSlots::default(), [picture, transient(size, samples)]);
        self.draw(inputs, views, Framebuffer { size, samples, slots, picture: Some(images) });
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
            self.add_use(PassResource::Swapchain, Access::CopyDestination, LoadOp::DontCare);
            self.add_pass(Pass::CopyToSwapchain(picture));
        }
    }

    /// A view that writes a buffer, or has a storage image, is a pass of its own.
    fn draw(&mut self, inputs: PassInputs, views: Range<usize>, target: Framebuffer) {
        let PassInputs { snapshot, plan, .. } = inputs;
        let is_stored =
            |(_, used, _): StepUse| used.writes || SlotKind::of(used.slot) == SlotKind::Image;
        let stores = |view: usize| inputs.has_storage && inputs.uses_in(view).any(is_stored);
        // As is the rest of a view, after the dispatch that ends it.
        let is_idle = |&number: &usize| {
            let view = &snapshot.views[number];
            (view.clear_depth, view.clear_stencil, view.clears_target())
                == (DepthClear::Keep, None, false)
                && plan.views[number].is_empty()
                && plan.sprites.views[number].is_empty()
        };
        let mut start = views.start;
        for numbers in plan.sequence[views].chunk_by(|&a, &b| !stores(a) && !stores(b)) {
            let views = start..start + numbers.len();
            start = views.end;
            if !numbers.iter().all(is_idle) {
                numbers.iter().for_each(|&view| self.cull_scenes(inputs, view, target));
                let uses = numbers.iter().flat_map(|&view| inputs.uses_in(view));
                self.add_shaded(inputs, uses, target.slots, |it| it.attach(inputs, views, target));
            }
        }
    }

    /// The passes that come before a view that has scenes. They order their own use of buffers.
    fn cull_scenes(
        &mut self,
        inputs: PassInputs,
        view: usize,
        Framebuffer { size, samples, .. }: Framebuffer,
    ) {
        let (plan, mut depths) = (inputs.plan, None);
        let jobs = &plan.jobs[plan.jobs_of(view)];
        if jobs.iter().any(|it| it.has_occlusion) {
            let image = TransientImage {
                size,
                samples,
                depth: Some(TextureFormat::Depth),
                is_sampled: true,
            };
            let (image, far) =
                (PassResource::Transient(image), inputs.snapshot.views[view].constants.far_depth);
            self.add_pass(Pass::CullOccluders(view));
            let is_occluder = |it: &StepUse| match it.0 {
                Step::Batch(number) => plan.batches[number].state.is_occluder,
                step => matches!(step, Step::Lighting),
            };
            self.add_shaded(
                inputs,
                inputs.uses_in(view).filter(is_occluder),
                TargetSlots::default(),
                |it| {
                    let drawn = it.add_use(
                        image,
                        Access::DepthAttachment,
                        LoadOp::Clear([far.to_bits(), 0, 0, 0]),
                    );
                    Pass::DrawOccluders(view, Attachment { drawn, resolved: None })
                },
            );
            self.add_use(image, Access::Sampled, LoadOp::Load);
            depths = Some(image);
        }
        if !jobs.is_empty() {
            self.add_pass(Pass::CullScenes(view, depths));
        }
    }

    /// Declares the attachments of a render pass.
    fn attach(&mut self, inputs: PassInputs, views: Range<usize>, target: Framebuffer) -> Pass {
        let (PassInputs { snapshot, plan, .. }, Framebuffer { size, samples, slots, picture }) =
            (inputs, target);
        let number = plan.sequence[views.start];
        let (first, format) = (&snapshot.views[number], plan.depth_formats[number]);
        // A first view that clears only a part of the target does that inside the pass.
        let clear =
            |value: Option<_>| value.filter(|_| first.area(size) == size.into()).map(LoadOp::Clear);
        let depth_value = |depth: f32, stencil: u8| [depth.to_bits(), stencil.into(), 0, 0];
        let stencil = first.clear_stencil.or((format == Some(TextureFormat::Depth)).then_some(0));
        let clear_depth =
            clear(first.depth_clear_value().zip(stencil).map(|it| depth_value(it.0, it.1)));
        // The pool's depth still has what the last render pass left, if that had the same targets.
        let last = self
            .works()
            .rev()
            .find_map(|it| if let Pass::Render(it) = it { Some(it) } else { None });
        let is_continued = last.is_some_and(|it| {
            let last = plan.sequence[it.views.start];
            (&snapshot.views[last].targets, plan.depth_formats[last]) == (&first.targets, format)
        });

        let (first_attachment, is_multisampled) = (self.uses.len() as u32, samples > 1);
        let mut attach =
            |[kept, multisampled]: [PassResource; 2], access, clear: Option<LoadOp>| {
                if is_multisampled {
                    self.add_use(kept, access, LoadOp::DontCare);
                }
                let drawn = if is_multisampled { multisampled } else { kept };
                self.add_use(drawn, access, clear.unwrap_or(LoadOp::Load));
            };
        let images = |slot| [PassResource::Texture(slot), PassResource::Multisampled(slot)];
        let all = picture.into_iter().chain(slots.colors.into_iter().flatten().map(images));
        let mut colors = 0;
        for (images, number) in all.zip(0..MAX_COLOR_TARGETS) {
            attach(images, Access::ColorAttachment, clear(snapshot.clear_value(first, number)));
            colors += 1;
        }
        let mut depth = slots.depth.map(|slot| {
            attach(images(slot), Access::DepthAttachment, clear_depth);
            is_multisampled
        });
        if depth.is_none() && format.is_some() {
            let fresh = LoadOp::Clear(depth_value(first.constants.far_depth, 0));
            let load = clear_depth.unwrap_or(if is_continued { LoadOp::Load } else { fresh });
            let image = TransientImage { size, samples, depth: format, is_sampled: false };
            self.add_use(PassResource::Transient(image), Access::DepthAttachment, load);
            depth = Some(false);
        }
        let has_cleared_depth = clear_depth.is_some();
        Pass::Render(RenderPass {
            views,
            size,
            first_attachment,
            colors,
            is_multisampled,
            depth,
            has_cleared_depth,
        })
    }

    /// Adds a pass whose shaders have these uses. `finish` declares any more.
    fn add_shaded(
        &mut self,
        inputs: PassInputs,
        uses: impl Iterator<Item = StepUse> + Clone,
        targets: TargetSlots,
        finish: impl FnOnce(&mut Self) -> Pass,
    ) {
        let is_image =
            |it: &StepUse| SlotKind::of(it.1.slot) == SlotKind::Image && (inputs.is_bound)(it.0);
        let images =
            inputs.has_storage.then(|| uses.clone().filter(is_image)).into_iter().flatten();
        let held = images.map(|it| (it.2, it.1.writes)).chain(targets.iter().map(|it| (it, true)));
        self.settle_wholes(inputs, held.clone().map(|it| it.0));
        let place = |slot| (inputs.texture)(slot).map(|it| it.1);
        uses.clone().for_each(|(step, used, slot)| {
            let (resource, access) = match SlotKind::of(used.slot) {
                SlotKind::Buffer if used.writes => {
                    (PassResource::Buffer(slot), Access::BufferWrite)
                }
                SlotKind::Buffer => (PassResource::Buffer(slot), Access::BufferRead),
                SlotKind::Image => (PassResource::Texture(slot), Access::Storage),
                // Only a target can have been written. A view with no colour may have its own among its
                // batches' textures, for shaders that do not run.
                SlotKind::Texture => match (inputs.texture)(slot) {
                    Some((shape, own))
                        if shape.is_target
                            && !targets.iter().filter_map(place).any(|it| it.overlaps(own)) =>
                    {
                        (PassResource::Texture(own.root), Access::Sampled)
                    }
                    _ => return,
                },
            };
            if (inputs.is_bound)(step) {
                self.add_use(resource, access, LoadOp::Load);
            }
        });
        let pass = finish(self);
        self.add_pass(pass);
        self.settle(inputs, held);
    }

    fn add_copy<const N: usize>(
        &mut self,
        inputs: PassInputs,
        uses: [(u32, Access); N],
        pass: Pass,
    ) {
        self.settle_wholes(inputs, uses.into_iter().map(|it| it.0));
        for (slot, access) in uses {
            self.add_use(PassResource::Texture(slot), access, LoadOp::Load);
        }
        self.add_pass(pass);
        // With one alone, what is written is its mipmaps.
        self.settle(
            inputs,
            uses.into_iter().map(|it| (it.0, N > 1 && it.1 == Access::CopyDestination)),
        );
    }

    /// Before a pass: makes ready to be sampled the wholes of any of these that are parts.
    fn settle_wholes(&mut self, inputs: PassInputs, slots: impl Iterator<Item = u32>) {
        let whole = |slot| (inputs.texture)(slot).map(|it| it.1.root).filter(|&it| it != slot);
        self.add_transition(slots.filter_map(whole));
    }

    /// After a pass: makes the mipmaps of those that it wrote. Then it makes ready to be sampled those that
    /// later passes take to be so: parts, and what is no target.
    fn settle(&mut self, inputs: PassInputs, held: impl Iterator<Item = (u32, bool)> + Clone) {
        for (slot, _) in held.clone().filter(|it| it.1) {
            let is_done =
                matches!(self.works().next_back(), Some(&Pass::GenerateMipmaps(it)) if it == slot);
            if !is_done && (inputs.texture)(slot).is_some_and(|it| it.0.generates_mipmaps()) {
                self.add_use(PassResource::Texture(slot), Access::CopyDestination, LoadOp::Load);
                self.add_pass(Pass::GenerateMipmaps(slot));
            }
        }
        self.add_transition(held.map(|it| it.0).filter(|&slot| {
            (inputs.texture)(slot)
                .is_some_and(|it| !it.0.is_target || it.1 != Subresource::whole(slot))
        }));
    }

    fn add_transition(&mut self, to_sampled: impl Iterator<Item = u32>) {
        let before = self.uses.len();
        to_sampled.for_each(|it| {
            _ = self.add_use(PassResource::Texture(it), Access::Sampled, LoadOp::Load)
        });
        if self.uses.len() > before {
            self.add_pass(Pass::Transition);
        }
    }

    /// The buffers, or the textures, that its passes write, some of them many times.
    pub fn written(&self) -> impl Iterator<Item = PassResource> {
        self.uses.iter().filter(|it| it.access.writes()).map(|it| it.resource)
    }
}
