//! Lines and outlines of any width. Each segment is a quad, which its vertex shader widens on the screen.

use std::f32::consts::TAU;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};

use crate::{
    Attribute, Blend, Camera, Color, DrawError, Effect, EffectData, Frame, MemoryAccount,
    Resources, Result, Shader, Size, Transform, Vertex, VertexFormat,
};

const CIRCLE_SEGMENTS: u16 = 48;

/// Collects lines and outlines in the world, for editors and for debugging. They are as wide on the screen at
/// any distance, and [`draw`](Self::draw) takes at most two commands for them all.
///
/// ```
/// # use twinframe::{prelude::*, DebugLines};
/// # fn draw(frame: &mut Frame, lines: &mut DebugLines) {
/// lines.color(Color::GREEN).width(3.0).cuboid([-1.0; 3], [1.0; 3]).sphere([0.0; 3], 1.0);
/// lines.on_top(true).axes(Transform::IDENTITY, 2.0);
/// lines.draw(frame);
/// # }
/// ```
#[derive(Debug)]
pub struct DebugLines {
    /// For those that nearer things hide, and for those on top.
    lists: [(Effect, Vec<LineVertex>); 2],
    indices: Vec<u32>,
    pen: Pen,
    first_error: Option<DrawError>,
    memory: MemoryAccount,
}

#[derive(Clone, Copy, Debug)]
struct Pen {
    color: Color,
    width: f32,
    on_top: bool,
    transform: Transform,
}

const FIRST_PEN: Pen =
    Pen { color: Color::WHITE, width: 1.0, on_top: false, transform: Transform::IDENTITY };

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct LineVertex {
    position: [f32; 3],
    color: [u8; 4],
    /// The segment's other end, and how many pixels to the left of the way there this corner lies.
    other: [f32; 4],
}

impl Vertex for LineVertex {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x3, offset_of!(Self, position)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, color)),
        Attribute::new(2, VertexFormat::Float32x4, offset_of!(Self, other)),
    ];
}

impl DebugLines {
    /// One with no lines. They start white, one pixel wide, and hidden by nearer things.
    pub fn new(resources: &Resources) -> Result<Self> {
        let vertex = include_bytes!(concat!(env!("OUT_DIR"), "/debug_lines.vert.spv"));
        let fragment = include_bytes!(concat!(env!("OUT_DIR"), "/vertex_color.frag.spv"));
        let data = EffectData::new::<LineVertex>(
            Shader::from_spirv("debug_lines.vert", vertex)?,
            Shader::from_spirv("vertex_color.frag", fragment)?,
        );
        let data = data.blend(Blend::Alpha).two_sided(true).label("debug lines");
        let [hidden, on_top] = [data.clone().depth_write(true), data.depth_test(false)];
        let lists =
            [(resources.effect(hidden)?, Vec::new()), (resources.effect(on_top)?, Vec::new())];
        let memory = resources.memory_account();
        Ok(Self { lists, indices: Vec::new(), pen: FIRST_PEN, first_error: None, memory })
    }

    /// The colour of the lines that follow.
    pub fn color(&mut self, color: impl Into<Color>) -> &mut Self {
        let color = color.into();
        match [color.r, color.g, color.b, color.a].iter().any(|&it| it > 16.0) {
            true => _ = self.first_error.get_or_insert(DrawError::Color),
            false => self.pen.color = color,
        }
        self
    }

    /// Their width in pixels.
    pub fn width(&mut self, pixels: f32) -> &mut Self {
        match pixels > 0.0 && pixels.is_finite() {
            true => self.pen.width = pixels,
            false => {
                _ = self
                    .first_error
                    .get_or_insert(DrawError::Call("a line's width must be above 0"))
            }
        }
        self
    }

    /// Whether they show through what is in front of them.
    pub fn on_top(&mut self, on_top: bool) -> &mut Self {
        self.pen.on_top = on_top;
        self
    }

    /// What takes their points to the world.
    pub fn transform(&mut self, transform: impl Into<Transform>) -> &mut Self {
        self.pen.transform = transform.into();
        self
    }

    /// A straight line, with square ends.
    pub fn line(&mut self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> &mut Self {
        let Pen { color, width, on_top, transform } = self.pen;
        let [from, to] = [from.into(), to.into()].map(|it| transform.transform_point(it));
        let corner = |position, [x, y, z]: [f32; 3], side: f32| LineVertex {
            position,
            color: color.to_bytes(),
            other: [x, y, z, side * width / 2.0],
        };
        let corners = [
            corner(from, to, 1.0),
            corner(from, to, -1.0),
            corner(to, from, 1.0),
            corner(to, from, -1.0),
        ];
        self.lists[usize::from(on_top)].1.extend(corners);
        self
    }

    /// Lines from each point to the next.
    pub fn path(&mut self, points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> &mut Self {
        points.into_iter().map(Into::into).reduce(|from, to| {
            self.line(from, to);
            to
        });
        self
    }

    /// A line with a head at `to`.
    pub fn arrow(&mut self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> &mut Self {
        let [from, to] = [from.into(), to.into()].map(Vec3::from);
        let (back, (u, v)) =
            (0.2 * (from - to), (to - from).normalize_or(Vec3::Y).any_orthonormal_pair());
        for side in [u, -u, v, -v] {
            self.line(to, to + back + 0.4 * back.length() * side);
        }
        self.line(from, to)
    }

    /// The edges of the box between two corners.
    pub fn cuboid(&mut self, min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> &mut Self {
        let [min, max] = [min.into(), max.into()].map(Vec3::from);
        self.edges(|unit| min + unit * (max - min))
    }

    /// A circle round an axis.
    pub fn circle(
        &mut self,
        center: impl Into<[f32; 3]>,
        axis: impl Into<[f32; 3]>,
        radius: f32,
    ) -> &mut Self {
        let (center, (u, v)) = (
            Vec3::from(center.into()),
            Vec3::from(axis.into()).normalize_or(Vec3::Y).any_orthonormal_pair(),
        );
        self.path((0..=CIRCLE_SEGMENTS).map(|step| {
            let (sine, cosine) = (TAU * f32::from(step) / f32::from(CIRCLE_SEGMENTS)).sin_cos();
            center + radius * (cosine * u + sine * v)
        }))
    }

    /// A sphere, as three circles.
    pub fn sphere(&mut self, center: impl Into<[f32; 3]>, radius: f32) -> &mut Self {
        let center = center.into();
        Vec3::AXES.into_iter().fold(self, |lines, axis| lines.circle(center, axis, radius))
    }

    /// A square of so many cells along each side, round the origin where Y is 0.
    pub fn grid(&mut self, cells: u16, cell_size: f32) -> &mut Self {
        let reach = f32::from(cells) * cell_size / 2.0;
        (0..=cells).map(|step| f32::from(step) * cell_size - reach).fold(self, |lines, at| {
            lines
                .line([at, 0.0, -reach], [at, 0.0, reach])
                .line([-reach, 0.0, at], [reach, 0.0, at])
        })
    }

    /// A transform's X, Y and Z, as red, green and blue arrows.
    pub fn axes(&mut self, transform: impl Into<Transform>, length: f32) -> &mut Self {
        let (transform, color) = (transform.into(), self.pen.color);
        for (axis, color) in Vec3::AXES.into_iter().zip([Color::RED, Color::GREEN, Color::BLUE]) {
            let [from, to] = [Vec3::ZERO, length * axis].map(|it| transform.transform_point(it));
            self.color(color).arrow(from, to);
        }
        self.color(color)
    }

    /// The edges of what a camera sees in a viewport of this size. Its far plane must not be at infinity.
    pub fn frustum(&mut self, camera: Camera, viewport: impl Into<Size>) -> &mut Self {
        match camera.world_to_clip(viewport) {
            Ok(to_clip) => {
                let to_world = Mat4::from_cols_array_2d(&to_clip).inverse_or_zero();
                let place = |Vec3 { x, y, z }| {
                    to_world.project_point3(Vec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, z))
                };
                if !(place(Vec3::ZERO) + place(Vec3::ONE)).is_finite() {
                    self.first_error.get_or_insert(DrawError::Call(
                        "a frustum that has no far plane cannot be drawn",
                    ));
                }
                self.edges(place)
            }
            Err(cause) => {
                self.first_error.get_or_insert(cause);
                self
            }
        }
    }

    /// Draws all the lines in the frame's current view, forgets them, and makes the settings as they were at first.
    /// A wrong setting is reported here.
    #[track_caller]
    pub fn draw(&mut self, frame: &mut Frame) {
        if let Some(cause) = self.first_error.take() {
            frame.report_error(cause);
        }
        for (effect, vertices) in self.lists.iter_mut().filter(|it| !it.1.is_empty()) {
            let quads = self.indices.len() as u32 / 6..vertices.len() as u32 / 4;
            self.indices.extend(quads.flat_map(|quad| [0, 1, 2, 2, 3, 0].map(|it| 4 * quad + it)));
            frame.draw_transient(
                vertices,
                &self.indices[..vertices.len() / 4 * 6],
                effect,
                Transform::IDENTITY,
            );
            vertices.clear();
        }
        self.pen = FIRST_PEN;
        let vertices = self.lists.iter().map(|it| it.1.capacity()).sum::<usize>();
        self.memory
            .set(vertices * size_of::<LineVertex>() + self.indices.capacity() * size_of::<u32>());
    }

    /// Those of the cube from 0 to 1, with each corner where `place` puts it.
    fn edges(&mut self, place: impl Fn(Vec3) -> Vec3) -> &mut Self {
        for (along, [u, v]) in
            Vec3::AXES.into_iter().zip([[Vec3::Y, Vec3::Z], [Vec3::X, Vec3::Z], [Vec3::X, Vec3::Y]])
        {
            for start in [Vec3::ZERO, u, v, u + v] {
                self.line(place(start), place(start + along));
            }
        }
        self
    }
}
