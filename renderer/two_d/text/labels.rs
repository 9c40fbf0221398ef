//! Text in the 3D world. Each glyph is a quad, whose shader reads its outline from the frame's data.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::color_glyph::Layer;
use super::draw::Text;
use super::glyphs::Piece;
use crate::{
    Attribute, Blend, Color, DrawError, Effect, EffectData, Frame, Outline, Rect, Resources,
    Result, Shader, Texture, Transform, Vertex, VertexFormat,
};

/// How a [label](Text3d) stands in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextPlacement {
    /// It faces the camera, and its units are pixels, so it is as large at any distance.
    #[default]
    Screen,
    /// It faces the camera, and its units are the world's.
    Billboard,
    /// It lies in its transform's XY plane, to be read from +Z, as a sign does.
    Flat,
}

/// Draws [`Text`] in the 3D world, where nearer things hide it. It is sharp at any distance and angle.
///
/// ```no_run
/// # use twinframe::{prelude::*, TextPlacement, Text3d};
/// # fn draw(frame: &mut Frame, labels: &mut Text3d, font: &Font) {
/// let name = font.text("Guard", 16.0).align(Align::Center).outlined(1.5, Color::BLACK);
/// labels.draw(frame, name, Transform::at(0.0, 2.2, 0.0), TextPlacement::Screen);
/// # }
/// ```
#[derive(Debug)]
pub struct Text3d {
    glyphs: [Effect; 2],
    /// Made for the first emoji that is a picture.
    pictures: Option<[Effect; 2]>,
    resources: Resources,
    is_on_top: bool,
    vertices: Vec<LabelVertex>,
    indices: Vec<u32>,
    /// By the addresses of their words, the outlines that a frame has been given, and their indices in its data.
    added: FxHashMap<usize, (Outline, u32)>,
    frame: Option<u64>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct LabelVertex {
    /// In the text's units. Z is 0.
    position: [f32; 3],
    color: [u8; 4],
    uv: [f32; 2],
    /// Its outline's index, and its placement.
    numbers: [u32; 2],
}

impl Vertex for LabelVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x3, offset_of!(Self, position)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, color)),
        Attribute::new(2, VertexFormat::Float32x2, offset_of!(Self, uv)),
        Attribute::new(3, VertexFormat::Uint32x2, offset_of!(Self, numbers)),
    ];
}

const QUAD: [u32; 6] = [0, 1, 2, 2, 3, 0];

/// How far a glyph's quad reaches past it, in ems, so that its edge pixels are drawn even at 8 pixels to the em.
const MARGIN: f32 = 1.0 / 12.0;

macro_rules! shader {
    ($name:literal) => {
        Shader::from_spirv($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")))
    };
}

/// For labels that nearer things hide, and for those on top.
fn effects(
    resources: &Resources,
    fragment: Shader,
    picture: Option<&Texture>,
) -> Result<[Effect; 2]> {
    let data = EffectData::new::<LabelVertex>(shader!("label.vert")?, fragment);
    let data = picture.into_iter().fold(data, |data, it| data.texture(0, it));
    let data = data.blend(Blend::Alpha).two_sided(true).label("labels");
    Ok([resources.effect(data.clone())?, resources.effect(data.depth_test(false))?])
}

impl Text3d {
    /// Makes their effects.
    pub fn new(resources: &Resources) -> Result<Self> {
        let (glyphs, resources) =
            (effects(resources, shader!("label.frag")?, None)?, resources.clone());
        let (pictures, is_on_top, vertices, indices, added, frame) = Default::default();
        Ok(Self { glyphs, pictures, resources, is_on_top, vertices, indices, added, frame })
    }

    /// Whether those that follow show through nearer things.
    pub fn on_top(&mut self, is_on_top: bool) -> &mut Self {
        self.is_on_top = is_on_top;
        self
    }

    /// Draws a text with its 0, 0 at the transform's origin. It takes its place among the view's blended draws. An emoji's
    /// gradient is drawn as its first colour.
    #[track_caller]
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        text: Text<'_>,
        transform: Transform,
        placement: TextPlacement,
    ) {
        if self.frame.replace(frame.serial()) != self.frame {
            self.added.clear();
        }
        let mut cache = text.font.0.cache.lock();
        let (placed, pieces) = match text.in_ems().and_then(|it| cache.find(&it)) {
            Ok(found) => found,
            Err(cause) => return frame.report_error(cause),
        };
        let to_text = text.placement();
        self.vertices.clear();
        for placed in placed.pieces.iter().filter(|it| it.scale.min_element() > 0.0) {
            let quad = |Rect { x, y, width, height }, margin: f32, color, index| {
                let (size, color) =
                    (Vec2::new(width, height), text.color(placed, color).to_bytes());
                [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from).map(|corner| {
                    let uv = corner + (2.0 * corner - 1.0) * margin / (size * placed.scale);
                    let position = to_text.transform_point2(
                        placed.position + (Vec2::new(x, y) + uv * size) * placed.scale,
                    );
                    LabelVertex {
                        position: position.extend(0.0).into(),
                        color,
                        uv: uv.into(),
                        numbers: [index, placement as u32],
                    }
                })
            };
            match &pieces[placed.piece as usize] {
                Piece::Layer(Layer { outline, color, .. }) => {
                    let known = self.added.entry(outline.words().as_ptr().addr());
                    let index = known
                        .or_insert_with(|| (outline.clone(), frame.add_data(outline.words())))
                        .1;
                    self.vertices.extend(
                        quad(outline.bounds(), MARGIN, *color, index)
                            .into_iter()
                            .filter(|_| index != 0),
                    );
                }
                Piece::Picture(sprite, place) => match self.showing(sprite.texture()) {
                    Ok(effect) => frame.draw_transient(
                        &quad(*place, 0.0, Some(Color::WHITE), 0),
                        &QUAD,
                        effect,
                        transform,
                    ),
                    Err(error) => frame.report_error(DrawError::Text(error.to_string())),
                },
            }
        }
        let quads = self.vertices.len() / 4;
        let missing = self.indices.len() as u32 / 6..quads as u32;
        self.indices.extend(missing.flat_map(|quad| QUAD.map(|it| 4 * quad + it)));
        if quads > 0 {
            frame.draw_transient(
                &self.vertices,
                &self.indices[..6 * quads],
                &self.glyphs[usize::from(self.is_on_top)],
                transform,
            );
        }
    }

    fn showing(&mut self, picture: &Texture) -> Result<&Effect> {
        let both = match &mut self.pictures {
            Some(both) => both,
            none => none.insert(effects(
                &self.resources,
                shader!("label_picture.frag")?,
                Some(picture),
            )?),
        };
        let effect = &both[usize::from(self.is_on_top)];
        effect.set_texture(0, picture).map(|()| effect)
    }
}
