//! A frame with one of everything that a capture holds, each in a cell of its own.

use twinframe::SpriteData;
use twinframe::prelude::*;

use crate::support::*;
use crate::{captured, cell, cell_rect};

const YELLOW: [u8; 3] = [255, 255, 0];
const CYAN: [u8; 3] = [0, 255, 255];
const MAGENTA: [u8; 3] = [255, 0, 255];

/// The colour of each cell. The last is the background's.
pub const CELLS: [[u8; 3]; 16] = [
    RED,
    YELLOW,
    GREEN,
    CYAN,
    BLUE,
    MAGENTA,
    RED,
    GREEN,
    CYAN,
    YELLOW,
    [188, 0, 0],
    GREEN,
    MAGENTA,
    WHITE,
    RED,
    [0, 0, 128],
];

pub fn capture(stage: &mut Stage) -> (twinframe::Capture, Image) {
    let resources = stage.resources.clone();
    let shade = "TF_CONSTANTS Own { vec4 base; }; TF_PER_DRAW(0) vec4 extra;
        layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(at); color = base + extra * tf_frame.simulation_seconds; }";
    let valued = stage
        .effect(with_vertex_shader::<ColorVertex>(shade).constants(&[0.0_f32; 4]).label("valued"));
    valued.set_constants(&[0.0_f32, 1.0, 0.0, 1.0]).unwrap();
    let texture = stage
        .texture(TextureData::new([2, 2], TextureFormat::Srgba8, [0; 16]).unwrap().mipmaps(true));
    texture.write(texture.size(), &[0, 255, 255, 255].repeat(4)).unwrap();
    let (cube, lit) =
        (stage.mesh(MeshData::lit_cube(1.0)), stage.effect(Material::lit().color_map(&texture)));
    let replaced = stage.mesh(MeshData::cube(9.0, Color::RED).label("replaced"));
    replaced.replace(MeshData::rectangle(1.0, 1.0, Color::GREEN)).unwrap();

    let palette = Palette::new([Color::BLACK, Color::RED, Color::GREEN]);
    let masked =
        Sprite::upload(&resources, SpriteData::indexed([1, 1], [1], &palette).unwrap()).unwrap();
    let mut remap = Remap::new();
    remap.replace(1..=1, [2]);
    let folder = Folder::new();
    let swap = "#version 450\n#define TF_SPRITE\n#include \"twinframe.glsl\"\nlayout(location = 0) out vec4 pixel;
        void main() { pixel = tf_sprite_color().gbra; }";
    let swap = stage.effect(EffectData::sprite(compiled(&folder.write("swap.frag", swap))));

    let mut queue = DrawQueue::new().label("scenery");
    queue.draw_sprite(masked.fit(cell_rect(7)).remap(&remap).layer(1));
    queue.draw_sprite(masked.fit(cell_rect(6)));
    queue.draw(&stage.square, &stage.plain, cell(5).tinted([1.0, 0.0, 1.0]));
    queue.draw_with(&stage.square, &valued, cell(8), [0.0_f32, 0.0, 0.5, 0.0]);
    let frozen = queue.freeze(&resources).unwrap();

    // An earlier frame leaves a picture that is added to, one that is only read, and depths.
    let target = |format| TextureData::target([SIDE, SIDE], format);
    let trail = stage.texture(target(TextureFormat::Rgba16Float).samples(4).label("trail"));
    let (kept, depth) =
        (stage.texture(target(TextureFormat::Srgba8)), stage.texture(target(TextureFormat::Depth)));
    let fresh = stage.texture(target(TextureFormat::Srgba8).label("fresh"));
    let glow = stage.effect(EffectData::vertex_color().blend(Blend::Additive));
    let add_a_quarter = |frame: &mut Frame, square: &Mesh| {
        frame.begin_view(View::new().target(&trail));
        frame.draw(
            square,
            &glow,
            Transform::IDENTITY.scaled(2.0).tinted(Color::from_linear([0.25, 0.0, 0.0, 1.0])),
        );
    };
    stage.picture(|frame, square, plain| {
        add_a_quarter(frame, square);
        frame.begin_view(View::new().target(&kept).background(Color::GREEN));
        frame.begin_view(View::new().depth_target(&depth));
        frame.draw(square, plain, Transform::at(0.0, 0.0, 0.4).scaled(4.0));
    });

    captured(stage, |frame, square, plain| {
        frame.set_time(7.0, 2.0);
        frame.set_background(Color::hex(0x80));
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw(square, plain, cell(0).tinted(Color::RED));
        frame.draw_with(square, &valued, cell(1), [0.5_f32, 0.0, 0.0, 0.0]);
        frame.draw_frozen(&frozen);
        frame.draw(&replaced, plain, cell(2));
        frame.draw(&cube, &lit, cell(3));
        let corners = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]];
        frame.draw_transient(
            &corners.map(|at| ColorVertex::new(at, Color::BLUE)),
            &[0, 1, 2, 0, 2, 3],
            plain,
            cell(4),
        );
        frame.draw_sprite(Sprite::new(&texture).fit(cell_rect(9)).effect(&swap));
        for (target, number) in [(&trail, 10), (&kept, 11), (&fresh, 12)] {
            frame.draw_sprite(Sprite::new(target).fit(cell_rect(number)));
        }
        frame.draw_sprite(SpriteDraw::rect(cell_rect(10)).tinted(Color::BLACK).layer(-1));
        frame.set_clip(Some(cell_rect(13).into()));
        frame.fill_rect([0.0, 0.0, 64.0, 64.0], Color::WHITE);

        add_a_quarter(frame, square);
        frame.begin_view(
            View::new()
                .target(&fresh)
                .background([1.0, 0.0, 1.0])
                .depth_target(&depth)
                .clear_depth(None),
        );
        frame.draw(square, plain, Transform::IDENTITY.scaled(2.0));
        let zoomed = Camera2d::new().zoom(16.0);
        frame.begin_view(
            View::new()
                .viewport(Region::new(32, 48, 32, 16))
                .scissor(Region::new(0, 0, 48, 64))
                .camera_2d(zoomed),
        );
        frame.fill_rect([0.0, 0.0, 2.0, 1.0], Color::RED);
    })
}
