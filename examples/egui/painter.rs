//! Draws what egui gives: transient geometry, with a view for each clip rectangle.

use std::collections::HashMap;
use std::mem::offset_of;

use bytemuck::{Pod, TransparentWrapper, Zeroable};
use egui::epaint::{self, ImageDelta, Primitive};
use egui::{TextureFilter, TextureId, TextureWrapMode};
use twinframe::Result;
use twinframe::prelude::*;

const VERTEX_SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/egui.vert.spv"));
const FRAGMENT_SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/egui.frag.spv"));

/// Rust lets only a type of our own implement `Vertex`.
#[derive(Clone, Copy, Pod, Zeroable, TransparentWrapper)]
#[repr(transparent)]
struct UiVertex(epaint::Vertex);

impl Vertex for UiVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x2, offset_of!(epaint::Vertex, pos)),
        Attribute::new(1, VertexFormat::Float32x2, offset_of!(epaint::Vertex, uv)),
        Attribute::new(2, VertexFormat::Unorm8x4, offset_of!(epaint::Vertex, color)),
    ];
}

pub struct Painter {
    resources: Resources,
    /// All but its texture.
    effect: EffectData,
    textures: HashMap<TextureId, (Texture, Effect)>,
}

impl Painter {
    pub fn new(resources: &Resources) -> Result<Self> {
        let vertex = Shader::from_spirv("egui.vert", VERTEX_SHADER)?;
        let fragment = Shader::from_spirv("egui.frag", FRAGMENT_SHADER)?;
        // With no depth test, draws keep the order of their calls.
        let effect = EffectData::new::<UiVertex>(vertex, fragment)
            .blend(Blend::Premultiplied)
            .depth_test(false)
            .two_sided(true)
            .label("egui");
        Ok(Self { resources: resources.clone(), effect, textures: HashMap::new() })
    }

    pub fn paint(
        &mut self,
        frame: &mut Frame,
        egui: &egui::Context,
        mut output: egui::FullOutput,
    ) -> Result<()> {
        let freed = std::mem::take(&mut output.textures_delta.free);
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            changes.iter().try_for_each(|change| self.change_texture(id, change))?;
        }

        let (density, Size { width, height }) = (output.pixels_per_point, frame.size());
        let to_clip = [2.0 * density / width as f32, 2.0 * density / height as f32, 1.0];
        let to_clip = Transform::at(-1.0, -1.0, 0.0).stretched(to_clip);
        for part in egui.tessellate(output.shapes, density) {
            let Primitive::Mesh(mesh) = part.primitive else { continue };
            let Some((_, effect)) = self.textures.get(&mesh.texture_id) else { continue };
            let clip = part.clip_rect.intersect(egui.viewport_rect()) * density;
            let (min, size) = (clip.min.round(), clip.max.round() - clip.min.round());
            let scissor = [min.x, min.y, size.x, size.y].map(|it| it as i32);
            frame.begin_view(View::new().scissor(scissor).clear_depth(None));
            frame.draw_transient(
                UiVertex::wrap_slice(&mesh.vertices),
                &mesh.indices,
                effect,
                to_clip,
            );
        }

        // The frame keeps what it has drawn with.
        self.textures.retain(|id, _| !freed.contains(id));
        Ok(())
    }

    fn change_texture(&mut self, id: TextureId, change: &ImageDelta) -> Result<()> {
        let egui::ImageData::Color(image) = &change.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        if let Some(([x, y], (texture, _))) = change.pos.zip(self.textures.get(&id)) {
            return texture.write(Region::new(x as i32, y as i32, width, height), image.as_raw());
        }

        let filter = |filter| match filter {
            TextureFilter::Nearest => Filter::Nearest,
            TextureFilter::Linear => Filter::Linear,
        };
        let data = TextureData::new([width, height], TextureFormat::Rgba8, image.as_raw())?
            .filter(filter(change.options.magnification))
            .min_filter(filter(change.options.minification))
            .mipmaps(change.options.mipmap_mode.is_some())
            .wrap(match change.options.wrap_mode {
                TextureWrapMode::ClampToEdge => Wrap::Clamp,
                TextureWrapMode::Repeat => Wrap::Repeat,
                TextureWrapMode::MirroredRepeat => Wrap::Mirror,
            });
        let texture = self.resources.texture(data.label("egui"))?;
        let effect = self.resources.effect(self.effect.clone().texture(0, &texture))?;
        self.textures.insert(id, (texture, effect));
        Ok(())
    }
}
