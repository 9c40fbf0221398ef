//! Draws of parts of meshes, and draws that buffers feed.

use twinframe::prelude::*;
use twinframe::{ColorMask, DrawIndexedIndirect, DrawIndirect, VertexLayout};

use crate::support::*;

/// Four columns, each a quarter of the view wide, with six indices each.
fn columns() -> MeshData {
    let colors = [Color::RED, Color::GREEN, Color::BLUE, Color::WHITE];
    let vertices = (0..4).flat_map(|column| {
        [[0.0, -1.0], [0.5, -1.0], [0.5, 1.0], [0.0, 1.0]]
            .map(|[x, y]| ColorVertex::new([x + 0.5 * column as f32 - 1.0, y, 0.0], colors[column]))
    });
    let indices = (0..4).flat_map(|column| [0, 1, 2, 0, 2, 3].map(|it| 4 * column + it));
    MeshData::new(Vec::from_iter(vertices), Vec::from_iter(indices)).unwrap()
}

fn only(shown: &[u32]) -> impl Fn(u32, u32) -> [u8; 3] {
    |x, _| {
        if shown.contains(&(x / 16)) { [RED, GREEN, BLUE, WHITE][x as usize / 16] } else { BLACK }
    }
}

#[test]
fn parts_of_a_mesh_share_a_command_and_follow_its_replacement() {
    let mut stage = Stage::new();
    let mesh = stage.mesh(columns());
    let picture = stage.picture(|frame, _, plain| {
        [0..3, 0..6, 12..24]
            .into_iter()
            .for_each(|it| frame.draw_call(DrawCall::mesh(&mesh, plain).range(it)));
    });
    assert_picture(&picture, only(&[0, 2, 3]));
    assert_eq!(stage.renderer.stats().vulkan_draw_commands, 1);
    let picture = stage.picture(|frame, _, plain| {
        frame.draw_call(DrawCall::mesh(&mesh, plain).range(12..24));
        mesh.replace(MeshData::cube(9.0, Color::RED).bounds([0.0; 3], [0.0; 3])).unwrap();
        mesh.replace(MeshData::rectangle(2.0, 2.0, Color::RED)).unwrap();
    });
    assert_picture(&picture, |_, _| BLACK);
}

#[test]
fn a_scissor_cuts_its_own_draw_alone() {
    let mut stage = Stage::new();
    let mesh = stage.mesh(columns());
    let triangle = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]
        .map(|[x, y]| ColorVertex::new([x, y, 0.5], Color::WHITE));
    let picture = stage.picture(|frame, square, plain| {
        frame.draw_call(DrawCall::mesh(&mesh, plain).range(6..24).scissor([-5, -5, 37, 99]));
        frame.draw_call(DrawCall::mesh(&mesh, plain).scissor([70, 0, 9, 9]));
        frame.draw_call(DrawCall::transient(&triangle, &[0, 1, 2], plain).scissor([48, 0, 99, 64]));
        frame.draw(
            square,
            plain,
            Transform::at(-0.75, 0.0, 0.0).stretched([0.5, 2.0, 1.0]).tinted(Color::RED),
        );
    });
    assert_picture(&picture, only(&[0, 1, 3]));
}

#[test]
fn buffers_feed_vertices_indices_and_indirect_commands_to_a_built_in_effect() {
    let (mut stage, data) = (Stage::new(), columns());
    let (vertices, wide) =
        (stage.buffer(data.vertex_bytes()), stage.buffer(&Vec::from_iter(data.indices())));
    let short = stage.buffer(&Vec::from_iter(data.indices().map(|it| it as u16)));
    let command = |first_index, base_vertex| DrawIndexedIndirect {
        index_count: 6,
        instance_count: 1,
        first_index,
        base_vertex,
        first_instance: 0,
    };
    let indexed = stage.buffer(&[command(6, 0), command(0, 0), command(6, 8)]);
    let plain_commands = stage.buffer(&[DrawIndirect {
        vertex_count: 3,
        instance_count: 1,
        first_vertex: 4,
        first_instance: 0,
    }]);
    let effect = stage.plain.clone();
    let call = || DrawCall::vertices(&vertices, &effect);
    let mut draw = |call: DrawCall| stage.picture(|frame, _, _| frame.draw_call(call));
    assert_picture(&draw(call().indices(&wide)), only(&[0, 1, 2, 3]));
    assert_picture(&draw(call().short_indices(&short).range(6..18)), only(&[1, 2]));
    assert_picture(&draw(call().indices(&wide).indirect(&indexed, 20, 2)), only(&[0, 3]));
    assert_picture(&draw(call().indices(&wide).indirect(&indexed, 0, 0)), only(&[]));
    let mirrored = Transform::IDENTITY.stretched([-1.0, 1.0, 1.0]).tinted(Color::BLUE);
    assert_picture(
        &draw(call().indices(&wide).range(18..24).at(mirrored)),
        patch([0, 0, 16, 64], BLUE),
    );
    for call in [call().range(4..7), call().indirect(&plain_commands, 0, 1)] {
        let picture = draw(call);
        assert_computed([(30, 60), (17, 4)].map(|(x, y)| rgb(&picture, x, y)), [GREEN, BLACK]);
    }
}

#[test]
fn a_mesh_of_a_run_time_layout_takes_further_streams_by_vertex_and_by_instance() {
    let mut stage = Stage::new();
    let layout = |location, format, stride| {
        VertexLayout::new("test", stride, &[Attribute::new(location, format, 0)]).unwrap()
    };
    let (places, reds, offsets) = (
        layout(0, VertexFormat::Float32x2, 8),
        layout(3, VertexFormat::Float32, 4),
        layout(5, VertexFormat::Float32, 8),
    );
    let vertex = "layout(location = 0) in vec2 place; layout(location = 3) in float red; layout(location = 5) in float offset;
        TF_PER_DRAW(0) float blue; layout(location = 0) out vec4 color;
        void main() {
            gl_Position = tf_local_to_clip(vec3(place.x + offset, place.y, 0));
            color = vec4(red, gl_InstanceIndex, blue, 1);
        }";
    let fragment = "layout(location = 0) in vec4 color; layout(location = 0) out vec4 pixel; void main() { pixel = color; }";
    let effect =
        EffectData::with_layout(places, shader("a.vert", vertex), shader("a.frag", fragment));
    let effect = stage.effect(effect.vertex_stream(reds).instance_stream(offsets));
    let corners: &[[f32; 2]] = &[[0.0, -1.0], [0.5, -1.0], [0.5, 1.0], [0.0, 1.0]];
    let quad = || {
        MeshData::with_layout(
            places,
            Topology::Triangles,
            twinframe::bytemuck::cast_slice(corners),
            [0, 1, 2, 0, 2, 3],
        )
    };
    // The second lies further on in the pool.
    let meshes = [(); 2].map(|()| stage.mesh(quad().unwrap()));
    let (reds, offsets) = (stage.buffer(&[1.0_f32; 4]), stage.buffer(&[0.0_f32, 9.0, 1.0, 9.0]));
    let picture = stage.picture(|frame, square, plain| {
        frame.draw(square, plain, Transform::at(0.0, 0.0, -1.0).tinted(Color::BLACK));
        for (x, blue) in [(-1.0, 0.0_f32), (-0.5, 1.0)] {
            let call =
                DrawCall::mesh(&meshes[1], &effect).stream(&reds).stream(&offsets).instances(2);
            frame.draw_call(call.at(Transform::at(x, 0.0, 0.0)).values(&blue));
        }
    });
    assert_picture(&picture, |x, _| [RED, [255, 0, 255], [255, 255, 0], WHITE][x as usize / 16]);
}

#[test]
fn a_dispatch_writes_the_command_and_the_data_of_a_procedural_draw() {
    let mut stage = Stage::new();
    let (command, lefts) = (stage.buffer(&[DrawIndirect::default()]), stage.buffer(&[0.0_f32; 4]));
    let declared = "TF_BUFFER(0) buffer A { TfDrawIndirect command; }; TF_BUFFER(1) buffer B { float lefts[]; };";
    let pick = "command.vertex_count = 6; if (at.x % 2 == 1) lefts[atomicAdd(command.instance_count, 1)] = 0.5 * at.x - 1;";
    let pick = stage.effect(compute(declared, pick).buffer(0, &command).buffer(1, &lefts));
    let vertex = "TF_BUFFER(0) readonly buffer B { float lefts[]; }; layout(location = 0) out vec4 color;
        void main() {
            vec2 corner = vec2[](vec2(0), vec2(1, 0), vec2(1), vec2(0), vec2(1), vec2(0, 1))[gl_VertexIndex];
            gl_Position = tf_local_to_clip(vec3(lefts[gl_InstanceIndex] + 0.5 * corner.x, 2 * corner.y - 1, 0));
            color = tf_tint();
        }";
    let effect = stage.effect(with_vertex_shader::<()>(vertex).buffer(0, &lefts));
    for _ in 0..3 {
        let picture = stage.picture(|frame, _, _| {
            frame.fill_buffer(&command, .., 0);
            frame.dispatch(&pick, [4, 1, 1]);
            frame.draw_call(
                DrawCall::procedural(0, &effect)
                    .indirect(&command, 0, 1)
                    .at(Transform::IDENTITY.tinted(Color::GREEN)),
            );
        });
        assert_picture(&picture, |x, _| if x / 16 % 2 == 1 { GREEN } else { BLACK });
    }
    let picture =
        stage.picture(|frame, _, _| frame.draw_call(DrawCall::procedural(6, &effect).instances(2)));
    assert_picture(&picture, |x, _| if x / 16 % 2 == 1 { WHITE } else { BLACK });
}

#[test]
fn queries_count_the_samples_that_show_and_add_up_by_number() {
    let mut stage = Stage::new();
    let probe =
        stage.effect(EffectData::vertex_color().color_mask(ColorMask::NONE).depth_write(false));
    let mut counts = None;
    let picture = stage.picture(|frame, square, plain| {
        let query = |x, z, number| {
            DrawCall::mesh(square, &probe).at(Transform::at(x, 0.0, z)).query(number)
        };
        // Half hidden, hidden, outside the view, and two in front.
        [
            query(0.5, -1.0, 0),
            query(0.0, -1.0, 1),
            query(9.0, 0.0, 2),
            query(0.0, 1.0, 4),
            query(0.5, 1.0, 4),
        ]
        .into_iter()
        .for_each(|it| frame.draw_call(it));
        frame.draw(square, plain, Transform::IDENTITY);
        counts = Some(frame.read_queries());
    });
    assert_picture(&picture, patch([16, 16, 48, 48], WHITE));
    assert!(stage.resources.gpu().has_precise_occlusion);
    assert_computed(counts.unwrap().wait().unwrap(), [512, 0, 0, 0, 2048]);
}
