//! A frame with one of every kind of pass, draw call and target, each of which colours a cell of a grid of 4 by 4.

use std::sync::LazyLock;

use twinframe::prelude::*;
use twinframe::{ColorMask, Compare, DrawIndirect, Result, Stencil};

use super::*;

static EFFECTS: LazyLock<[EffectData; 4]> = LazyLock::new(|| {
    let declared =
        "TF_BUFFER(0) buffer A { TfDrawIndirect command; }; TF_BUFFER(1) buffer B { uint frames; };
        TF_IMAGE(0, rgba8) writeonly image3D volume;";
    let step = "command = TfDrawIndirect(6, 1, 0, 0); frames++; imageStore(volume, ivec3(0, 0, 1), vec4(0, 1, 1, 1));";
    let square = "layout(location = 0) out vec4 color;
        void main() {
            vec2 corner = vec2[](vec2(0), vec2(1, 0), vec2(1), vec2(0), vec2(1), vec2(0, 1))[gl_VertexIndex];
            gl_Position = tf_local_to_clip(vec3(corner - 0.5, 0));
            color = tf_tint();
        }";
    let both = "layout(location = 0) out vec4 color; layout(location = 1) out uvec4 id;
        void main() { color = vec4(1, 1, 0, 1); id = uvec4(7); }";
    let show = "TF_BUFFER(0) readonly buffer B { uint frames; }; TF_TEXTURE(0) usampler2D ids;
        TF_TEXTURE(1) samplerCube cube; TF_TEXTURE(2) sampler3D volume; TF_VIEW_TEXTURE(0) sampler2D copied;
        TF_VIEW_CONSTANTS Own { vec4 own; };
        void main() {
            ivec2 cell = ivec2(4 * uv);
            switch (4 * cell.y + cell.x) {
                case 0: pixel = vec4(0, 0, texelFetch(ids, ivec2(0), 0).r == 7, 1); break;
                case 1: pixel = textureLod(cube, vec3(0, 1, 0), 1); break;
                case 2: pixel = texelFetch(volume, ivec3(0, 0, 1), 0); break;
                case 3: pixel = texelFetch(copied, ivec2(0), 0); break;
                case 4: pixel = own; break;
                case 15: pixel = vec4(frames & 1, frames >> 1 & 1, frames >> 2 & 1, 1); break;
                default: discard;
            }
        }";
    let show = fullscreen(show);
    [compute(declared, step), with_vertex_shader::<()>(square), with_outputs(both), show]
});

pub struct Passes {
    /// Only the GPU writes it. Its lowest three bits show in the last cell.
    pub frames: Buffer,
    pub vertices: Buffer,
    indices: Buffer,
    groups: Buffer,
    command: Buffer,
    face: Texture,
    ids: Texture,
    level: Texture,
    stretched: Texture,
    copied: Texture,
    halves: Mesh,
    effects: [Effect; 7],
}

impl Passes {
    /// The colours of the first cells.
    pub const WHOLE: [[u8; 3]; 9] =
        [BLUE, [255, 255, 0], [0, 255, 255], [255, 0, 255], WHITE, GREEN, RED, BLUE, GREEN];

    /// Two squares of side 1: a red one, and then a blue one.
    pub fn squares() -> [ColorVertex; 8] {
        let corners = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]];
        std::array::from_fn(|n| ColorVertex::new(corners[n % 4], [Color::RED, Color::BLUE][n / 4]))
    }

    pub fn new(resources: &Resources) -> Result<Self> {
        use {TextureFormat::*, TextureKind::*};
        let order = [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7_u16];
        let target = |kind, side, format| TextureData::target_of_kind(kind, [side; 2], format);
        let frames = resources.buffer(BufferData::zeroed(4).label("frames"))?;
        let command = resources.buffer(BufferData::zeroed(size_of::<DrawIndirect>()))?;
        let vertices = resources.buffer(BufferData::new(&[Self::squares()[0]; 8]))?;
        vertices.write(0, &Self::squares())?;
        let cube = resources.texture(target(Cube, 2, Rgba8).mipmaps(true).label("cube"))?;
        let ids = resources.texture(target(D2, 2, R32Uint))?;
        let volume = resources.texture(target(D3(2), 1, Rgba8).storage(true))?;
        let levels = TextureData::new([2, 2], Rgba8, [0; 16])?.add_level(&[255, 0, 255, 255])?;

        let [step, square, both, show] = EFFECTS.clone();
        let plain = EffectData::vertex_color;
        let effects = [
            step.buffer(0, &command).buffer(1, &frames).image(0, &volume).label("step"),
            square,
            both,
            show.buffer(0, &frames).texture(0, &ids).texture(1, &cube).texture(2, &volume),
            plain().stencil(Stencil::write(3)).color_mask(ColorMask::NONE).depth_test(false),
            plain().stencil(Stencil::test(Compare::Equal, 3)).depth_test(false),
            plain(),
        ];
        let effects = effects.into_iter().map(|it| resources.effect(it));
        let halves = Self::squares().map(|it| ColorVertex::new(it.position, Color::WHITE));
        Ok(Self {
            effects: effects.collect::<Result<Vec<_>>>()?.try_into().unwrap(),
            indices: resources.buffer(BufferData::new(&order))?,
            groups: resources.buffer(BufferData::new(&[1_u32; 3]))?,
            face: cube.layer(2)?,
            level: resources.texture(levels)?.level(1)?,
            stretched: resources.texture(target(D2, 2, Rgba16Float))?,
            copied: resources.texture(target(D2, 1, Rgba16Float))?,
            halves: resources.mesh(MeshData::new(halves, order)?)?,
            frames,
            vertices,
            command,
            ids,
        })
    }

    pub fn draw(&self, frame: &mut Frame) {
        let [step, square, both, show, mark, masked, plain] = &self.effects;
        let cell = |number: u32| {
            let (x, y) = ((number % 4) as f32 / 2.0 - 0.75, 0.75 - (number / 4) as f32 / 2.0);
            Transform::at(x, y, 0.0).scaled(0.5)
        };
        let all = Transform::IDENTITY.scaled(2.0);
        frame.fill_buffer(&self.command, .., 0);
        frame.dispatch_indirect(step, &self.groups, 0);
        frame.blit(&self.level, [0, 0, 1, 1], &self.stretched, [0, 0, 2, 2], Filter::Nearest);
        frame.copy_texture(&self.stretched, [1, 1, 1, 1], &self.copied, [0, 0]);

        frame.set_view_texture(0, &self.copied);
        frame.set_view_constants(&[1.0_f32; 4]);
        frame.draw_fullscreen(show);
        let indirect = DrawCall::procedural(0, square).indirect(&self.command, 0, 1);
        frame.draw_call(indirect.at(cell(5).tinted(Color::GREEN)));
        frame.draw(&self.halves, mark, cell(6));
        frame.draw(&self.halves, masked, all.tinted(Color::RED));
        let blue = DrawCall::vertices(&self.vertices, plain).short_indices(&self.indices);
        frame.draw_call(blue.range(6..12).at(all).scissor([48, 16, 16, 16]).query(0));
        let part = DrawCall::mesh(&self.halves, plain).range(0..6);
        frame.draw_call(part.at(cell(8).tinted(Color::GREEN)));

        frame.begin_view(View::new().targets([&self.face, &self.ids]));
        frame.draw_fullscreen(both);
    }

    pub fn colors(picture: &Image) -> [[u8; 3]; 9] {
        std::array::from_fn(|n| rgb(picture, 16 * (n as u32 % 4) + 8, 16 * (n as u32 / 4) + 8))
    }

    /// The lowest three bits of [`frames`](Self::frames).
    pub fn frames_shown(picture: &Image) -> u8 {
        let [r, g, b] = rgb(picture, 56, 56);
        r & 1 | g & 2 | b & 4
    }
}
