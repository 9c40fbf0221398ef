//! One render pass: the images that a run of views draws into, and the barriers round it.

use ash::vk::{self, AttachmentLoadOp as Load, AttachmentStoreOp as Store, ResolveModeFlags};

use super::barrier::{self, Usage};
use super::image::{self, Image, ImageRef};
use super::queue::Commands;
use super::textures::{GpuTexture, Textures};
use crate::renderer::data::{Region, Size, TextureFormat};
use crate::renderer::frame::{SnapshotView, Targets};

pub(super) struct Pass<'a> {
    pub color: Option<Attachment<'a>>,
    pub depth: Attachment<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Attachment<'a> {
    drawn: ImageRef,
    /// Where a multisampled one goes when the pass ends.
    resolved: Option<ImageRef>,
    /// The texture that this is, if it is one. Only a texture keeps its contents between passes.
    texture: Option<&'a GpuTexture>,
}

impl<'a> Attachment<'a> {
    /// An image that starts each pass with nothing in it, and is drawn through `multisampled`.
    pub fn fresh(image: ImageRef, multisampled: Option<ImageRef>) -> Self {
        let (drawn, resolved) = (multisampled.unwrap_or(image), multisampled.map(|_| image));
        Self { drawn, resolved, texture: None }
    }

    fn of(texture: &'a GpuTexture) -> Self {
        let multisampled = texture.multisampled.as_ref().map(Image::as_ref);
        Self { texture: Some(texture), ..Self::fresh(texture.image.as_ref(), multisampled) }
    }

    /// Waits for the images' last use, and describes them. `clear` is given if the pass starts by
    /// clearing everything.
    fn begin(
        &self,
        commands: &Commands,
        clear: Option<vk::ClearValue>,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let is_depth = self.drawn.aspect == vk::ImageAspectFlags::DEPTH;
        let plain = if is_depth { barrier::DEPTH } else { barrier::COLOR };
        let usage = self.texture.map_or(plain, GpuTexture::drawn_as);
        let (last_use, samples_last_use): (Usage, Usage) = match self.texture {
            Some(_) => (barrier::SAMPLED, usage),
            None => (usage.or(barrier::COPY_FROM).discarded(), usage.discarded()),
        };
        commands.transition(self.resolved.unwrap_or(self.drawn), last_use, usage);

        let is_kept = self.texture.is_some() || !is_depth && self.resolved.is_none();
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.drawn.view)
            .image_layout(usage.layout)
            .load_op(if clear.is_some() { Load::CLEAR } else { Load::LOAD })
            .clear_value(clear.unwrap_or_default())
            .store_op(if is_kept { Store::STORE } else { Store::DONT_CARE });
        let Some(resolved) = self.resolved else { return info };
        commands.transition(self.drawn, samples_last_use, usage);
        let mode = if is_depth { ResolveModeFlags::SAMPLE_ZERO } else { ResolveModeFlags::AVERAGE };
        info.resolve_mode(mode).resolve_image_view(resolved.view).resolve_image_layout(usage.layout)
    }
}

impl<'a> Pass<'a> {
    /// `None` for the window, or if a target could not be made.
    pub fn of(targets: &Targets, textures: &'a Textures) -> Option<Self> {
        let [color, depth] = [&targets.color, &targets.depth]
            .map(|target| target.as_ref().map_or(Some(None), |it| textures.of(it).map(Some)));
        Self::onto(color?, depth?)
    }

    /// `None` if it is given neither.
    pub fn onto(color: Option<&'a GpuTexture>, depth: Option<&'a GpuTexture>) -> Option<Self> {
        let own_depth = || Some(Attachment::fresh(color?.depth.as_ref()?.as_ref(), None));
        let depth = depth.map(Attachment::of).or_else(own_depth)?;
        Some(Self { color: color.map(Attachment::of), depth })
    }

    pub fn size(&self) -> Size {
        self.depth.drawn.size
    }

    /// Begins the pass, and clears for its first view.
    pub fn begin(&self, commands: &Commands, first: &SnapshotView) {
        let whole = Region::from(self.size());
        let clears_all = first.area(self.size()) == whole;
        let background = self.background(first).filter(|_| clears_all);
        let depth = first.clear_depth.filter(|_| clears_all);
        let depth = depth.or(self.depth.texture.is_none().then_some(1.0)).map(depth_value);

        let color = self.color.map(|color| color.begin(commands, background));
        let depth = self.depth.begin(commands, depth);
        let info = vk::RenderingInfo::default()
            .render_area(image::rect(whole))
            .layer_count(1)
            .color_attachments(color.as_slice())
            .depth_attachment(&depth);
        // SAFETY: the images are of one size, and have just been put in these layouts.
        unsafe { commands.device().cmd_begin_rendering(commands.raw, &info) };
        if !clears_all {
            self.clear(commands, first);
        }
    }

    /// Clears what the view asks for, within its area.
    pub fn clear(&self, commands: &Commands, view: &SnapshotView) {
        let area = view.area(self.size());
        let rects =
            [vk::ClearRect { rect: image::rect(area), base_array_layer: 0, layer_count: 1 }];
        let clears = [
            (vk::ImageAspectFlags::COLOR, self.background(view)),
            (vk::ImageAspectFlags::DEPTH, view.clear_depth.map(depth_value)),
        ];
        for (aspect, value) in clears {
            if let Some(value) = value.filter(|_| !area.size().is_empty()) {
                let clear = vk::ClearAttachment::default().aspect_mask(aspect).clear_value(value);
                // SAFETY: the pass has begun, and the rectangle is within its area.
                unsafe { commands.device().cmd_clear_attachments(commands.raw, &[clear], &rects) };
            }
        }
    }

    /// Vulkan takes it in linear light. An sRGB target gets it multiplied by its alpha, as blending would
    /// leave it. The window has no alpha, and other formats may hold anything.
    fn background(&self, view: &SnapshotView) -> Option<vk::ClearValue> {
        let (texture, [r, g, b, a]) = (self.color?.texture, view.background?.to_linear());
        let is_picture = texture.is_some_and(|it| it.shape.format == TextureFormat::Srgba8);
        let float32 = if is_picture { [r * a, g * a, b * a, a] } else { [r, g, b, a] };
        Some(vk::ClearValue { color: vk::ClearColorValue { float32 } })
    }

    /// Ends the pass, and leaves its textures ready for later passes to sample.
    pub fn end(&self, commands: &Commands) {
        // SAFETY: the pass has begun.
        unsafe { commands.device().cmd_end_rendering(commands.raw) };
        for texture in self.color.iter().chain([&self.depth]).filter_map(|it| it.texture) {
            commands.finish_texture(&texture.image, 0..1, texture.drawn_as());
        }
    }
}

fn depth_value(depth: f32) -> vk::ClearValue {
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
}
