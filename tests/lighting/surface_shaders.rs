//! Surface shaders, and whole shaders that call `tf_shade`.

use twinframe::SurfaceShader;

use super::*;

const SURFACE: &str =
    "void surface(inout TfFragment fragment, inout TfSurface surface, inout TfExtras extras)";

/// Through a compiled file.
fn try_compile(source: impl AsRef<[u8]>) -> twinframe::Result<SurfaceShader> {
    let folder = Folder::new();
    folder.write("parts/gain.glsl", "\u{feff}const float GAIN = 0.5;\r\n");
    SurfaceShader::compile(folder.write("a b é.surface", source), folder.path("out/a.tfsurface"))?;
    SurfaceShader::load(folder.path("out/a.tfsurface"))
}

pub fn with_surface(material: Material, declarations: &str, body: &str) -> EffectData {
    EffectData::from(material)
        .surface_shader(&try_compile(format!("{declarations}\n{SURFACE} {{ {body} }}")).unwrap())
}

#[test]
fn one_function_changes_a_material_that_still_takes_lights_shadows_maps_and_batching() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().cascades(1).size(512));
    let [yellow, white] = [[255, 255, 0, 255], [255; 4]].map(|it| {
        studio.stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, it).unwrap())
    });
    let own = "#include \"twinframe.glsl\"\n#include \"parts/gain.glsl\"\nTF_CONSTANTS Own { float blue; }; TF_TEXTURE(5) sampler2D color_map;";
    let body = "if (fragment.custom.x > 0.5) discard;
        surface.color *= GAIN * texture(color_map, fragment.uv).rgb; extras.emissive.b = blue + 0.0 * fwidth(fragment.uv.x); extras.specular = 0;";
    let effect = studio.stage.effect(
        with_surface(Material::lit().color_map(&yellow), own, body)
            .constants(&0.0_f32)
            .texture(5, &white),
    );
    effect.set_constants(&0.25_f32).unwrap();
    effect.update_material(|it| it.color(Color::GREEN)).unwrap();
    let draw = |frame: &mut Frame, panel: &Mesh| {
        frame.add_light(Light::directional(Vec3::NEG_Z, Color::WHITE, 1.0));
        frame.draw(panel, &effect, HERE);
        frame.draw(panel, &effect, Transform::at(-1.0, 0.0, 200.0));
    };
    // The one behind the camera shades up to -0.5.
    let picture = studio.shoot(head_on(), &[], |frame, it| draw(frame, &it.panel));
    for (x, expected) in [(8, [0.0, 0.0, 0.25]), (24, [0.0, 0.5, 0.25]), (56, [0.0; 3])] {
        assert_light(picture.at(x, 32), expected, 0.01);
    }
    let plain = studio
        .stage
        .picture(|frame, _, _| (0..9).for_each(|_| frame.draw(&studio.panel, &effect, HERE)));
    check(middle(&plain)[1] > 100, middle(&plain));
    assert_eq!(studio.stage.renderer.stats().vulkan_draw_commands, 1);
}

#[test]
fn a_vertex_function_moves_still_and_posed_meshes_and_their_shadows_and_a_mask_still_cuts() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().cascades(1).size(512));
    let source = "// void surface\nTF_PER_DRAW(0) float lift;\nvoid vertex(inout TfVertex vertex) { vertex.position.y += lift - 1.0; }";
    let shader = try_compile(source).unwrap();
    let model = studio.stage.resources.model(Gltf::rigged().load()).unwrap();
    let model = model.map_effects(|_, data| Some(data.surface_shader(&shader))).unwrap();
    let (mut posed, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
    pose.nodes_mut()[model.tree().find_node("root").unwrap()].translation.x = -0.75;
    posed.set_pose(&pose).unwrap();
    let faint = Material::unlit().color(Color::WHITE.with_alpha(0.4)).alpha_mask(0.5);
    let cut = studio.stage.effect(EffectData::from(faint).surface_shader(&shader));
    let picture = studio.shoot(head_on(), &[], |frame, it| {
        frame.add_light(Light::directional(Vec3::NEG_Z, Color::RED, 1.0));
        frame.draw(&it.panel, &it.chalk, Transform::at(0.0, 0.0, -1.0));
        frame.draw_model(&model, HERE);
        posed.draw_with(frame, &model, HERE, 0.5_f32);
        posed.draw_with(frame, &model, Transform::at(0.0, 0.0, 12.0), 1.5_f32);
        frame.draw(&it.panel, &cut, Transform::at(0.0, 1.0, 1.0));
    });
    for ([x, y], expected) in
        [([40, 56], Vec3::ONE), ([16, 40], Vec3::ONE), ([16, 8], Vec3::ZERO), ([40, 24], Vec3::X)]
    {
        assert_light(picture.at(x, y), expected, 0.01);
    }
}

#[test]
fn a_source_compiles_however_it_was_saved_and_each_mistake_is_named() {
    let text = format!("// café\n{SURFACE} {{\n    surface.color.r = 0.5;\n}}\n");
    let expected = try_compile(&text).unwrap();
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        utf16,
        format!("\u{feff}#version 450\n{text}").replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
    ] {
        assert_eq!(try_compile(bytes).as_ref(), Ok(&expected));
    }
    let message = |source: &str| try_compile(source).unwrap_err().to_string();
    assert!(message(&text.replace("0.5", "oops")).contains("é.surface:3: error"));
    assert!(message("/* void surface() */ void main() {}").contains("needs a function"));
    let moves = "void vertex ( inout TfVertex it ) {}\n";
    for (old, new) in [
        ("void surface", "void Surface"),
        ("void surface", "void surf"),
        ("inout TfSurface", "TfSurface"),
        ("inout TfFragment fragment, ", ""),
    ] {
        let message = message(&(text.replace(old, new) + moves));
        assert!(message.contains("as `void surface(inout TfFragment, "), "{new}: {message}");
    }
    assert!(message(&(text.clone() + &moves.replace("vertex", "vert"))).contains("`void vertex("));
    assert!(!message(&text.replace("0.5", "a; b = 1")).contains('\n'));
    let helper = "void surf(inout TfSurface it) {}\n".to_owned();
    try_compile(helper + &text.replace("surface.color.r = 0.5", "surf(surface)") + moves).unwrap();

    let folder = Folder::new();
    let (source, output) = (folder.write("a.surface", &text), folder.path("a.tfsurface"));
    assert!(
        SurfaceShader::compile(&source, &source).unwrap_err().to_string().contains("not replaced")
    );
    (0..2).for_each(|_| SurfaceShader::compile(&source, &output).unwrap());
    let bytes = std::fs::read(output).unwrap();
    assert!(
        (0..bytes.len()).rev().step_by(997).all(|length| SurfaceShader::from_bytes(
            "a",
            &bytes[..length]
        )
        .is_err())
    );
    assert!(
        SurfaceShader::from_bytes("a", text.as_bytes())
            .unwrap_err()
            .to_string()
            .contains("twinframe compile")
    );
}

#[cfg(feature = "glsl")]
#[test]
fn with_glsl_a_watched_surface_follows_its_file() {
    let (folder, mut studio) = (Folder::new(), Studio::new());
    let save = |body: &str| {
        std::fs::rename(
            folder.write("swap", format!("{SURFACE} {{ {body} }}")),
            folder.path("a.surface"),
        )
        .unwrap()
    };
    save("surface.color = vec3(1, 0, 0);");
    let shader = SurfaceShader::load(folder.path("a.surface")).unwrap();
    let effect = studio.stage.effect(EffectData::from(Material::unlit()).surface_shader(&shader));
    let watcher = effect.watch().unwrap();
    for (body, is_good, expected) in [
        ("surface.color = vec3(0, 1, 0);", true, GREEN),
        ("oops", false, GREEN),
        ("} void vertex(inout TfVertex it) { it.color.rg *= 0.0;", true, BLUE),
    ] {
        save(body);
        let mut polls = (0..12_000).filter_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(5));
            watcher.poll()
        });
        assert_eq!(polls.next().map(|it| it.is_ok()), Some(is_good), "{body}");
        assert_near(
            middle(&studio.stage.picture(|frame, _, _| frame.draw(&studio.panel, &effect, HERE))),
            expected,
        );
    }
}

#[test]
fn a_materials_shader_works_on_a_model_when_it_is_copied_and_changed() {
    let (folder, mut studio) = (Folder::new(), Studio::new());
    let copy = Shader::library_source("material.frag").unwrap().replace(
        "vec4 base = tinted_color * painted;",
        "vec4 base = (tinted_color * painted).grba;",
    );
    // As the first release had it, with the material's numbers as its constants.
    let older = "TF_CONSTANTS Material { vec4 color, rest[12]; }; TF_TEXTURE(2) sampler2D normal_map; layout(location = 0) out vec4 pixel;
        void main() { pixel = color.grba * texture(normal_map, vec2(0)); }";
    let mut file = Gltf::rigged();
    file.set("materials/0", serde_json::json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}}));
    let model = studio.stage.resources.model(file.load()).unwrap();
    for shader in [compiled(&folder.write("copy.frag", copy)), shader("older.frag", older)] {
        let copy = model.map_effects(|_, data| Some(data.fragment_shader(shader.clone()))).unwrap();
        let picture = studio.shoot(head_on(), &[], |frame, _| {
            frame.add_light(Light::ambient(Color::WHITE, 1.0));
            frame.draw_model(&copy, HERE);
            PosedModel::new(&copy).draw(frame, Transform::at(-1.0, 0.0, 0.0));
        });
        [8, 40].into_iter().for_each(|x| assert_light(picture.at(x, 24), Vec3::Y, 0.05));
    }
}

#[test]
fn a_whole_shader_gets_the_views_lighting_from_one_call() {
    let mut studio = Studio::new();
    let body = "#include \"twinframe_shading.glsl\"
        layout(location = 1) in vec3 position; layout(location = 0) out vec4 pixel;
        void main() { TfSurface it = TfSurface(position, vec3(0, 0, 1), vec3(1), 1.0, 0.5); pixel = tf_shade(it, tf_extras(it)); }";
    let effect = studio
        .stage
        .effect(EffectData::from(Material::lit()).fragment_shader(shader("own.frag", body)));
    studio.renderer.set_sky(studio.sky(|_| Vec3::new(0.0, 2.0, 0.0)).visible(false));
    assert_light(
        studio.shoot(head_on(), &[], |frame, it| frame.draw(&it.panel, &effect, HERE)).middle(),
        [0.0, 2.0, 0.0],
        0.02,
    );
}
