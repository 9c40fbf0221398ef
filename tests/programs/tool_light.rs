//! The `twinframe` program: lighting a model, and compiling a surface shader.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        view_lights_a_model_with_a_sky_or_its_own_lights,
        the_pictures_are_nearer_to_cycles_than_those_of_three_js,
        compile_writes_a_surface_shader_and_include_prints_what_a_shader_needs,
    ]
}

fn view_lights_a_model_with_a_sky_or_its_own_lights() {
    let (folder, mut file) = (Folder::new(), Gltf::square());
    file.set("materials/0", json!({"pbrMetallicRoughness": {"roughnessFactor": 0}}));
    folder.write("data.bin", &file.buffer);
    let mirror = folder.write("mirror.gltf", file.text());
    let light =
        json!([{"type": "directional", "intensity": std::f32::consts::PI, "color": [1, 0, 0]}]);
    file.set("materials/0", json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}))
        .set("extensions/KHR_lights_punctual/lights", light)
        .set("nodes/0/extensions/KHR_lights_punctual/light", 0);
    let lit = folder.write("lit.gltf", file.text());
    // One texel, with a green of 0.25.
    let sky =
        folder.write("sky.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\0\x80\0\x7f");
    let view = |flags: &str| {
        tool(&format!("view --headless --validate --size 64x64 --tone-map none {flags}"))
    };

    for (flags, model, corner) in [
        ("", srgb([0.0, 0.25, 0.0]), srgb([0.0, 0.25, 0.0])),
        ("--exposure=2 --background 123456", GREEN, [0x12, 0x34, 0x56]),
    ] {
        let picture = screenshot(view(flags).arg(&mirror).arg("--environment").arg(&sky));
        assert_near(middle(&picture), model);
        assert_near(rgb(&picture, 0, 0), corner);
    }
    assert_near(middle(&screenshot(view("--lights").arg(&lit))), RED);
    run(view("--lights").arg(&mirror)).failed(2, "has lights");
    run(view("--exposure bright").arg(&mirror)).failed(2, "a number");
    run(view("--environment none.hdr").arg(&mirror)).failed(1, "none.hdr");
    run(view("").arg(&sky)).failed(2, "for a model");
    run(tool("view --tone-map filmic").arg(&mirror)).failed(2, "aces or agx");
}

fn the_pictures_are_nearer_to_cycles_than_those_of_three_js() {
    let Some(folder) = test_data("looks") else { return };
    let cases: Value =
        serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let ratios = Vec::from_iter(cases["lighting"].as_array().unwrap().iter().map(|case| {
        let [name, model] = ["name", "model"].map(|it| case[it].as_str().unwrap());
        let [eye, target] = ["eye", "look_at"].map(|it| case[it].to_string().replace(['[', ']'], ""));
        let mut view = tool(&format!("view --headless --size 256x256 --tone-map neutral --samples 4 --fov 45 --eye={eye} --look-at={target}"));
        let ours = screenshot(view.arg(folder.join(format!("{model}.glb"))).arg("--environment").arg(folder.join("spiaggia_di_mondello_1k.hdr")));
        let [traced, mask] = ["", "-mask"].map(|it| twinframe::Image::load(folder.join(format!("{name}{it}.png"))).unwrap());
        let pixels = (0..256 * 256).map(|n| (n % 256, n / 256)).filter(|&(x, y)| rgb(&mask, x, y) == WHITE);
        let errors = Vec::from_iter(pixels.flat_map(|(x, y)| rgb(&ours, x, y).into_iter().zip(rgb(&traced, x, y)).map(|(a, b)| f64::from(a.abs_diff(b)))));
        let error = errors.iter().sum::<f64>() / errors.len() as f64;
        println!("{name}: {error:.2}");
        error / case["three_js_error"].as_f64().unwrap()
    }));
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    assert!(
        !ratios.is_empty() && mean <= 0.9 && ratios.iter().all(|&it| it <= 1.25),
        "{mean}: {ratios:?}"
    );
}

fn compile_writes_a_surface_shader_and_include_prints_what_a_shader_needs() {
    let folder = Folder::new();
    let source =
        folder.write("wave.surface", "void vertex(inout TfVertex it) { it.position.y += 1.0; }");
    assert!(run(tool("compile").arg(&source)).succeeded().ends_with("wave.tfsurface"));
    twinframe::SurfaceShader::load(folder.path("wave.tfsurface")).unwrap();
    run(tool("compile")
        .arg(folder.write("bad.surface", "void vertex(inout TfVertex it) {\n oops; }")))
    .failed(1, "bad.surface:2");
    run(tool("compile").arg(&source).env("PATH", "")).failed(1, "glslc");

    for name in ["twinframe.glsl", "twinframe_shading.glsl", "material.frag"] {
        folder.write(name, run(&mut tool(&format!("include {name}"))).succeeded() + "\n");
    }
    run(std::process::Command::new("glslc").arg("material.frag").current_dir(folder.path("")))
        .succeeded();
}
