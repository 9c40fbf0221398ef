//! Users' own shaders and vertex types.

use twinframe::prelude::*;
use twinframe::{Attribute, Error, InterfaceError, ShaderError, Vertex, VertexFormat};

use crate::support::*;

const OUT: &str = "layout(location = 0) out vec4 pixel;";

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Lit([f32; 2], f32);

impl Vertex for Lit {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x2, 0),
        Attribute::new(5, VertexFormat::Float32, 8),
    ];
}

#[test]
fn own_shaders_and_vertices_are_instanced_however_they_were_compiled() {
    let vertex = "layout(location = 0) in vec2 place; layout(location = 5) in float light;
        layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(vec3(place, 0)); color = light * tf_tint(); }";
    let fragment = format!("layout(location = 0) in vec4 c; {OUT} void main() {{ pixel = c; }}");
    let corners = [[-0.5, -1.0], [0.5, -1.0], [0.5, 1.0], [-0.5, 1.0]].map(|at| Lit(at, 0.25));

    let mut stage = Stage::new();
    let mesh = stage.mesh(MeshData::new(corners, [0, 1, 2, 0, 2, 3]).unwrap());
    for flags in [&[][..], &["-O"], &["-g"], &["--target-env=vulkan1.3"]] {
        let load = |name, body| Shader::from_spirv(name, &spirv(name, body, flags)).unwrap();
        let (vertex, fragment) = (load("a.vert", vertex), load("a.frag", &fragment));
        let effect = stage.effect(EffectData::new::<Lit>(vertex, fragment));
        let picture = stage.picture(|frame, _, _| {
            frame.draw(&mesh, &effect, Transform::at(-0.5, 0.0, 0.0).tinted(Color::RED));
            frame.draw(&mesh, &effect, Transform::at(0.5, 0.0, 0.0).tinted(Color::BLUE));
        });
        let light = |x| if x < 32 { [0.25, 0.0, 0.0] } else { [0.0, 0.0, 0.25] };
        assert_picture(&picture, |x, _| srgb(light(x)));
        assert_eq!(stage.renderer.stats().vulkan_draw_commands, 1);
    }
}

#[test]
fn shaders_see_both_times_and_the_viewport() {
    let body = "void main() { pixel = vec4(tf_frame.system_seconds, tf_frame.simulation_seconds,
        tf_frame.viewport_size.x / tf_frame.viewport_size.y, 1); }";
    let mut stage = Stage::new();
    let fragment = shader("times.frag", &format!("{OUT} {body}"));
    let effect = stage.effect(EffectData::vertex_color().fragment_shader(fragment));
    stage.renderer.resize([30, 40]).unwrap();
    let picture = stage.picture(|frame, square, _| {
        frame.set_time(0.25, 0.5);
        frame.draw(square, &effect, Transform::IDENTITY);
    });
    assert_near(middle(&picture), srgb([0.25, 0.5, 0.75]));
}

#[test]
fn a_shader_that_does_not_fit_is_refused_by_name() {
    use InterfaceError::*;

    let stage = Stage::new();
    let refusal = |data| match stage.resources.effect(data) {
        Err(Error::Interface { shader, cause, .. }) if shader.starts_with("bad.") => cause,
        other => panic!("{other:?}"),
    };
    let white = shader("white.frag", &format!("{OUT} void main() {{ pixel = vec4(1); }}"));
    let vertex = |declaration: &str| {
        let body = format!("{declaration} void main() {{ gl_Position = vec4(it); }}");
        refusal(EffectData::new::<ColorVertex>(shader("bad.vert", &body), white.clone()))
    };
    let fragment = |declaration: &str| {
        let body = format!("{declaration} {OUT} void main() {{ pixel = vec4(it); }}");
        refusal(EffectData::vertex_color().fragment_shader(shader("bad.frag", &body)))
    };

    let missing = vertex("layout(location = 2) in float it;");
    assert!(matches!(missing, MissingAttribute { name, location: 2, .. } if name == "it"));
    assert!(matches!(vertex("layout(location = 1) in uvec4 it;"), InputType { location: 1, .. }));
    assert!(matches!(
        fragment("layout(location = 3) in vec4 it;"),
        MissingOutput { location: 3, .. }
    ));
    assert!(matches!(fragment("layout(location = 0) in float it;"), InputType { .. }));
    assert_eq!(fragment("layout(location = 7) out vec4 far[2]; const float it = 1;"), ColorOutput);
    let unbound = fragment("layout(set = 3, binding = 1) uniform Mine { float it; };");
    assert!(matches!(unbound, UnknownBinding { name, set: 3, binding: 1, .. } if name == "Mine"));

    let swapped = shader("bad.frag", &format!("{OUT} void main() {{ pixel = vec4(1); }}"));
    assert_eq!(refusal(EffectData::new::<ColorVertex>(swapped, white.clone())), NotVertexShader);
}

#[test]
fn what_the_renderer_does_not_offer_is_refused_when_the_shader_is_read() {
    for (name, body, what) in [
        ("a.frag", "layout(push_constant) uniform P { vec4 it; };", "PushConstant"),
        ("a.frag", "layout(location = 0) flat in double it;", "Float64"),
    ] {
        let bytes = spirv(name, &format!("{body} {OUT} void main() {{ pixel = vec4(it); }}"), &[]);
        let Err(Error::Shader { cause, .. }) = Shader::from_spirv(name, &bytes) else { panic!() };
        assert!(matches!(cause, ShaderError::Unsupported(text) if text.contains(what)));
    }
}
