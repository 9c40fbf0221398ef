//! Damaged files, for each reader that the project wrote itself. None may panic, or allocate much
//! for a small file. `TWINFRAME_FUZZ_ROUNDS` makes it go on for longer.
//!
//! The allocator's counts are the whole process's, so the tests take turns on the main thread.

#[path = "../examples/sokobomber/level.rs"]
#[allow(dead_code)]
mod level;
#[path = "../examples/sokobomber/rules.rs"]
#[allow(dead_code)]
mod rules;
mod support;

use std::alloc::System;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use serde_json::json;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use support::*;
use twinframe::prelude::*;
use twinframe::{Capture, SpriteData, SurfaceShader, sizeof_report};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const MOST_BYTES: usize = 100 << 20;

fn main() {
    let tests = trials![
        obj_and_mtl,
        gltf,
        rigs_and_meshopt,
        draco,
        png,
        textures,
        palettes,
        atlases,
        maps,
        fonts,
        shaders,
        captures,
        levels_and_baselines,
        huge_claims
    ];
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, tests)
        .exit();
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    const NUMBERS: &str = "0 1 2 3 4 5 -1 -9 255 5121 5123 5125 5126 16384 65535 65536 30000000 2147483647 \
        -2147483648 4294967295 18446744073709551615 1e38 -1e-40 nan inf 0.5";
    let at = random.usize(..=bytes.len());
    let end = random.usize(at..=bytes.len().min(at + 40));
    let is_text = bytes.is_ascii();
    match random.u32(..16) {
        0 => bytes.truncate(at),
        1 => _ = bytes.drain(at..end),
        2 => {
            let (piece, to) = (bytes[at..end].to_vec(), random.usize(..=bytes.len()));
            bytes.splice(to..to, piece);
        }
        3 if at < end => bytes[at] = random.u8(..),
        // Most changes keep the syntax, to reach what lies behind it.
        _ if is_text => {
            let start = at + bytes[at..].iter().take_while(|it| !it.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            let numbers = Vec::from_iter(NUMBERS.split(' '));
            bytes.splice(start..end, random.choice(numbers).unwrap().bytes());
        }
        4..8 if at < end => bytes[at] ^= 1 << random.u32(..8),
        _ => {
            let word = random.u32(..) >> random.u32(..32);
            let word = if random.bool() { word.to_le_bytes() } else { word.to_be_bytes() };
            bytes.iter_mut().skip(at / 4 * 4).zip(word).for_each(|(byte, new)| *byte = new);
        }
    }
    mend_png_checksums(bytes);
}

fn mend_png_checksums(bytes: &mut [u8]) {
    let mut rest = if bytes.starts_with(b"\x89PNG") { bytes.get_mut(8..) } else { None };
    while let Some((length, after)) = rest.and_then(|it| it.split_first_chunk_mut())
        && let Some((body, after)) =
            after.split_at_mut_checked(4 + u32::from_be_bytes(*length) as usize)
        && let Some((checksum, after)) = after.split_first_chunk_mut()
    {
        (*checksum, rest) = (crc32fast::hash(body).to_be_bytes(), Some(after));
    }
}

/// `None` if it panicked or allocated too much, and else whether it was accepted.
fn survives(read: impl FnOnce() -> bool) -> Option<bool> {
    let region = stats_alloc::Region::new(HEAP);
    let is_accepted = panic::catch_unwind(AssertUnwindSafe(read)).ok()?;
    (region.change().bytes_allocated < MOST_BYTES).then_some(is_accepted)
}

/// The sample is left in the folder, whole.
fn fuzz(
    folder: &Folder,
    name: &str,
    sample: impl AsRef<[u8]>,
    mut read: impl FnMut(&Path) -> bool,
) {
    let rounds = std::env::var("TWINFRAME_FUZZ_ROUNDS").map_or(600, |it| it.parse().unwrap());
    for seed in 0..rounds {
        let (mut bytes, mut random) = (sample.as_ref().to_vec(), Rng::with_seed(seed));
        (0..random.u32(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        let path = folder.write(name, &bytes);
        assert!(
            survives(|| read(&path)).is_some(),
            "{name}, seed {seed}: {}",
            bytes.escape_ascii()
        );
    }
    assert!(read(&folder.write(name, sample)), "{name} is no good to begin with");
}

fn picture(side: u32) -> Vec<u8> {
    png_file(side, &vec![200; (4 * side * side) as usize], &[], [&[]; 2])
}

fn obj_and_mtl() {
    let folder = Folder::new();
    folder.write("skin.png", picture(2));
    let obj = "mtllib a.mtl\no thing\nv 0 0 0\nv 1 0 0 1 0 0\nv 1 1 0\nv 0.5 0.2 0\nv 0 1 0\nvt 0 0\nvt 1 \\\n 1\n\
        vn 0 0 1\nusemtl m1\ns 1\nf 1/1/1 2/2/1 3/1/1 4/2/1 5/1/1\ng more\nf -1 -2 -3\nl 1 2 3\np 4\n";
    let mtl = "newmtl m1\nKd 1 0.5 0\nKe 0 0 1\nNs 50\nd 0.5\nmap_Kd -s 2 2 1 -o 0 1 -clamp on skin.png\n";
    folder.write("a.mtl", mtl);
    fuzz(&folder, "a.obj", obj, |path| ModelData::load(path).is_ok());
    fuzz(&folder, "a.mtl", mtl, |_| ModelData::load(folder.path("a.obj")).is_ok());
}

fn model() -> serde_json::Value {
    let floats = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let sparse = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}});
    json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1, 2], "scale": [1, 2, 1]}, {"mesh": 0, "skin": 0}, {"mesh": 0, "rotation": [0, 0, 0, 1]}],
        "skins": [{"joints": [2], "inverseBindMatrices": 3}],
        "meshes": [{"weights": [1], "primitives": [
            {"attributes": {"POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 2}, "mode": 5, "targets": [{"POSITION": 6}]},
            {"attributes": {"POSITION": 6, "NORMAL": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "indices": 5, "material": 0, "targets": [{"POSITION": 0}]},
        ]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 0}}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33071}],
        "images": [{"uri": "skin.png"}],
        "buffers": [{"uri": "data.bin", "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 64}, {"buffer": 0, "byteOffset": 64, "byteLength": 4}],
        "accessors": [
            floats(0, 4, "VEC3"), floats(16, 4, "VEC2"), floats(0, 4, "VEC4"), floats(0, 1, "MAT4"),
            {"componentType": 5121, "count": 4, "type": "VEC4"},
            {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
            {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse},
        ],
    })
}

fn model_folder() -> (Folder, Vec<u8>) {
    let (folder, matrix) = (Folder::new(), twinframe::glam::Mat4::IDENTITY);
    let data = [bytemuck::bytes_of(&matrix), &[0, 1, 2, 3]].concat();
    folder.write("skin.png", picture(2));
    folder.write("data.bin", &data);
    (folder, data)
}

fn gltf() {
    let ((folder, data), load) = (model_folder(), |path: &Path| ModelData::load(path).is_ok());
    fuzz(&folder, "a.gltf", model().to_string(), load);
    fuzz(&folder, "data.bin", &data, |_| load(&folder.path("a.gltf")));

    let mut text = model().to_string().replace(r#","uri":"data.bin""#, "").into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [total, first, second] =
        [28 + text.len() + data.len(), text.len(), data.len()].map(|it| (it as u32).to_le_bytes());
    let glb =
        [&b"glTF\x02\0\0\0"[..], &total, &first, b"JSON", &text, &second, b"BIN\0", &data].concat();
    fuzz(&folder, "a.glb", glb, load);
}

/// Whether it loads. If so, it is posed and simplified too.
fn load_and_pose(path: &Path) -> bool {
    let Ok(data) = ModelData::load(path) else { return false };
    let (mut pose, mut transforms) = (Pose::new(data.tree()), Vec::new());
    for clip in data.tree().clips() {
        pose.sample(clip, 0.3)
            .and_then(|()| pose.node_transforms(data.tree(), &mut transforms))
            .unwrap();
    }
    _ = data.centered().generate_levels_of_detail();
    true
}

fn rigs_and_meshopt() {
    let (folder, mut file) = (Folder::new(), Gltf::rigged());
    folder.write("skin.png", picture(2));
    let (places, texture) = (file.floats(&[[1.0; 3]; 2]), json!({"index": 0}));
    let glossy = json!({"diffuseTexture": texture, "specularGlossinessTexture": texture, "specularFactor": [1, 0, 1]});
    let instanced = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": places}}, "KHR_lights_punctual": {"light": 0}});
    file.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
        .clip((1, "translation", "CUBICSPLINE"), &[0.0, 1.0], &[[1.0; 3]; 6])
        .clip((2, "rotation", "LINEAR"), &[0.0, 1.0], &[[0.5; 4]; 2])
        .clip((0, "weights", "STEP"), &[0.0, 1.0], &[[1.0]; 2])
        .set("nodes/3", json!({"mesh": 0, "camera": 0, "matrix": twinframe::glam::Mat4::IDENTITY.to_cols_array(), "extensions": instanced}))
        .set("cameras/0", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}))
        .set("extensions/KHR_lights_punctual/lights/0/type", "point")
        .set("materials/1", json!({"normalTexture": texture, "extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}))
        .set("meshes/0/primitives/0/extensions/KHR_materials_variants/mappings/0", json!({"material": 1, "variants": [0]}))
        .set("textures/0/source", 0)
        .set("images/0/uri", "skin.png");
    for file in [
        file.with_meshopt(
            "KHR_meshopt_compression",
            meshoptimizer_rs::codec::VertexEncoding::DEFAULT,
        ),
        file,
    ] {
        folder.write("data.bin", &file.buffer);
        fuzz(&folder, "a.gltf", file.text(), load_and_pose);
        fuzz(&folder, "data.bin", &file.buffer, |_| load_and_pose(&folder.path("a.gltf")));
    }
}

fn draco() {
    let (Some(samples), folder) = (test_data("gltf-packed"), Folder::new()) else { return };
    let read = |path: &str| std::fs::read(samples.join(path)).unwrap();
    for (model, buffer) in [("Box", "Box.bin"), ("RiggedSimple", "RiggedSimple0.bin")] {
        let path = folder.write("a.gltf", read(&format!("{model}/glTF-Draco/{model}.gltf")));
        fuzz(&folder, buffer, read(&format!("{model}/glTF-Draco/{buffer}")), |_| {
            load_and_pose(&path)
        });
    }
}

fn png() {
    let folder = Folder::new();
    let chunks: [(&[u8; 4], &[u8]); 3] = [
        (b"tEXt", b"x_offs\0-0x12"),
        (b"iTXt", b"y_offs\0\0\0\0\0+7"),
        (b"zTXt", b"x_offs\0\0\x78\x9c\x33\x05\x00\x00\x36\x00\x36"),
    ];
    fuzz(&folder, "a.png", png_file(2, &[9; 16], &[], [&chunks, &[]]), |path| {
        SpriteData::load(path).is_ok() & SpriteData::write_offset(path, [1, -2]).is_ok()
    });
    fuzz(&folder, "am.png", png_file(2, &[0, 1, 2, 1], &[RED, GREEN, BLUE], [&[]; 2]), |path| {
        SpriteData::load(folder.path("a.png")).is_ok()
            & SpriteData::load_indexed(path).is_ok()
            & Palette::load(path).is_ok()
    });
}

fn textures() {
    for basis in BASIS_FILES {
        fuzz(&Folder::new(), "a.ktx2", basis, |path| TextureData::load(path).is_ok());
    }
    let (folder, load) = (Folder::new(), |path: &Path| TextureData::load(path).is_ok());
    let metadata = &[("KTXorientation", "ru"), ("KTXswizzle", "bgr1")];
    let array = Ktx2 { layers: 2, metadata, ..Ktx2::plain(37, [4, 4]) };
    let levels: &[&[u8]] = &[&Vec::from_iter((0..128).map(|it| it % 11)), &[7; 32]];
    fuzz(&folder, "a.ktx2", array.file(levels), load);
    fuzz(&folder, "zstandard.ktx2", array.compressed(2, zstandard, levels), load);
    fuzz(&folder, "zlib.ktx2", array.compressed(3, zlib, levels), load);
    fuzz(&folder, "bc1.ktx2", Ktx2::plain(131, [5, 3]).file(&[&[255; 16]]), load);
    let cube = Dds { levels: 2, is_cube: true, ..Dds::plain(DdsFormat::Dxgi(71, 1), [4, 4]) };
    fuzz(&folder, "a.dds", cube.file(&[200; 96]), load);
    let format = DdsFormat::Masks(0x41, 16, [0xf00, 0xf0, 0xf, 0xf000]);
    let volume = Dds { format, size: [2, 2, 2], levels: 2, is_cube: false };
    fuzz(&folder, "old.dds", volume.file(&[200; 18]), load);
    fuzz(&folder, "a.hdr", radiance_file(&[*b"abcd"; 9]), load);
    let runs = [2, 2, 0, 9, 137, 128, 137, 64, 137, 32, 2, 1, 2, 135, 129];
    fuzz(&folder, "runs.hdr", [&b"#?RGBE\n\n-Y 1 +X 9\n"[..], &runs].concat(), load);
    fuzz(&folder, "a.exr", exr_file(4, &[0.5; 64]), load);
}

fn palettes() {
    let (folder, load) = (Folder::new(), |path: &Path| Palette::load(path).is_ok());
    fuzz(
        &folder,
        "a.gpl",
        "GIMP Palette\nName: a\nColumns: 2\n# note\n1 2 3 first\n255 0 77\n",
        load,
    );
    fuzz(&folder, "a.act", [200; 772], load);
}

fn atlases() {
    let (folder, mut stage) = (Folder::new(), Stage::with(config().render_thread(false)));
    folder.write("page.png", picture(16));
    let frame = |name, turned| {
        json!({
            "filename": name, "frame": {"x": 2, "y": 3, "w": 4, "h": 5}, "rotated": turned, "trimmed": true, "duration": 100,
            "spriteSourceSize": {"x": 1, "y": 1, "w": 4, "h": 5}, "sourceSize": {"w": 8, "h": 8},
        })
    };
    let tags =
        json!([{"name": "walk", "from": 0, "to": 1, "direction": "pingpong", "repeat": "2"}]);
    let json = json!({"frames": [frame("walk1", false), frame("walk2", true)], "meta": {"image": "page.png", "frameTags": tags}});
    let xml = r#"<TextureAtlas imagePath="page.png"><SubTexture name="walk1" x="1" y="2" width="4" height="5"
        frameX="-1" frameY="-2" frameWidth="8" frameHeight="9" rotated="true"/>
        <SubTexture name="walk2" x="0" y="0" width="3" height="3"/></TextureAtlas>"#;
    for (name, text) in [("a.json", json.to_string()), ("a.xml", xml.into())] {
        fuzz(&folder, name, text, |path| {
            let Ok(atlas) = Atlas::load(&stage.resources, path) else { return false };
            let mut queue = DrawQueue::new();
            for (_, sprite) in atlas.sprites() {
                queue.draw_sprite(
                    sprite.part(Region::new(1, 1, 2, 2)).as_ref().unwrap_or(sprite).at([0.0; 2]),
                );
            }
            stage.renderer.wait_idle().unwrap();
            atlas.animation("walk", 0.1).is_ok_and(|it| !it.frame(1.5).size().is_empty())
        });
    }
}

/// A shader's body is trusted, so what is read here never reaches a driver.
fn shaders() {
    let (folder, mut stage) = (Folder::new(), Stage::new());
    stage.renderer.shutdown().unwrap();
    let vertex = "TF_CONSTANTS Own { mat3 turn; vec4 colors[3]; }; TF_PER_DRAW(0) vec2 shift;
        TF_TEXTURE(1) sampler2DArray heights; layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(turn * at + shift.xyy); color = colors[1] * textureLod(heights, at, 0); }";
    let fragment = shader(
        "a.frag",
        "layout(location = 0) in vec4 color; layout(location = 0) out vec4 pixel; void main() { pixel = color; }",
    );
    fuzz(&folder, "a.vert.spv", spirv("a.vert", vertex, &["-O"]), |path| {
        let Ok(vertex) = Shader::load(path) else { return false };
        let data =
            EffectData::new::<ColorVertex>(vertex, fragment.clone()).constants(&[[0.0_f32; 4]; 6]);
        stage.resources.effect(data).is_err()
    });
    let compute = "layout(local_size_x = 8) in; shared uint sum; TF_IMAGE(0, r32f) image3D volume;
        TF_BUFFER(0) buffer A { uint count; vec4 all[]; };
        void main() { atomicAdd(sum, count); barrier(); imageStore(volume, ivec3(gl_WorkGroupID), all[sum]); }";
    let compute = spirv("a.comp", compute, &["-O", "--target-env=vulkan1.3"]);
    fuzz(&folder, "a.comp.spv", compute, |path| {
        Shader::load(path).is_ok_and(|it| stage.resources.effect(EffectData::compute(it)).is_err())
    });
    let source =
        folder.write("a.surface", "void vertex(inout TfVertex it) { it.position.y += it.uv.x; }");
    SurfaceShader::compile(source, folder.path("a.tfsurface")).unwrap();
    fuzz(&folder, "a.tfsurface", std::fs::read(folder.path("a.tfsurface")).unwrap(), |path| {
        let data = SurfaceShader::load(path)
            .map(|it| EffectData::from(Material::lit()).surface_shader(&it));
        data.is_ok_and(|it| stage.resources.effect(it).is_err())
    });
}

/// The changes are made within the compression and the checksum, to reach what lies behind them.
fn maps() {
    let (folder, mut stage) = (Folder::new(), Stage::with(config().render_thread(false)));
    folder.write("page.png", picture(16));
    let set = r#"<tileset name="a" tilewidth="4" tileheight="4" tilecount="9" columns="3" margin="1" spacing="1">
        <tileoffset x="1" y="2"/><image source="page.png" width="16" height="16"/><tile id="1"><objectgroup><object id="1" x="1"/></objectgroup>
        <animation><frame tileid="2" duration="100"/></animation></tile></tileset>"#;
    let map = r##"<map version="1.10" orientation="hexagonal" width="2" height="2" tilewidth="4" tileheight="4" hexsidelength="2"
        staggeraxis="x" staggerindex="odd" infinite="1" backgroundcolor="#102030"><tileset firstgid="1" source="a.tsx"/>
        <group offsetx="3" parallaxx="0.5"><layer width="2" height="2" opacity="0.5"><data encoding="csv">
        <chunk x="-2" y="0" width="2" height="2">1,2,2147483651,0</chunk></data></layer></group>
        <imagelayer repeatx="1"><image source="page.png" width="16" height="16" trans="ff00ff"/></imagelayer>
        <objectgroup><object id="1" gid="2" x="1" y="2" width="3" height="4" rotation="5"/><object id="2"><polygon points="0,0 1,2"/></object>
        <object id="3" width="20" height="9"><text pixelsize="8" wrap="1">a b</text></object></objectgroup></map>"##;
    folder.write("a.tmx", map);
    for (name, text) in [("a.tsx", set), ("a.tmx", map)] {
        fuzz(&folder, name, text, |_| {
            let Ok(mut map) = TileMap::load(&stage.resources, folder.path("a.tmx")) else {
                return false;
            };
            let (mut frame, _) = (
                stage.renderer.begin_frame().unwrap(),
                map.data().grid.cell_at(map.data().bounds().center()),
            );
            frame.set_clip(Some(Rect::default()));
            map.draw(&mut frame, 1.0).is_ok() & frame.submit().is_ok()
        });
    }
}

fn fonts() {
    let (folder, stage) = (Folder::new(), Stage::with(config().render_thread(false)));
    fuzz(&folder, "a.ttf", include_bytes!("sprites/fonts/blocks.ttf"), |path| {
        let Ok(font) = Font::load(&stage.resources, path) else { return false };
        let (text, mut queue) = (
            font.text("A 😀\t🌈é", 9.0).wrap(20.0).weight(700.0).outlined(1.0, Color::RED),
            DrawQueue::new(),
        );
        queue.draw_text(text);
        text.caret(text.index_at([5.0; 2])).height > 0.0 && !queue.is_empty()
    });
}

fn captures() {
    let (folder, mut stage, mut capture) = (Folder::new(), Stage::new(), None);
    let passes = Passes::new(&stage.resources).unwrap();
    let font =
        Font::from_bytes(&stage.resources, "a", &include_bytes!("sprites/fonts/blocks.ttf")[..])
            .unwrap();
    stage.picture(|frame, _, _| {
        capture = Some(frame.capture());
        passes.draw(frame);
        frame.draw_text(font.text("A🌈", 9.0));
        frame.fill_circle([9.0; 2], 5.0, Color::RED);
    });
    capture.unwrap().wait().unwrap().save(folder.path("passes")).unwrap();
    fuzz_capture(&folder, &std::fs::read(folder.path("passes")).unwrap());
    fuzz_capture(&folder, include_bytes!("capture/version-1.tfcap"));
    rewound().save(folder.path("frames")).unwrap();
    fuzz_capture(&folder, &std::fs::read(folder.path("frames")).unwrap());
}

/// Three frames, with each kind of edit between them.
fn rewound() -> Capture {
    let mut stage = Stage::with(config().rewind(std::time::Duration::MAX));
    let texture = stage.texture(TextureData::new([2, 1], TextureFormat::Srgba8, [9; 8]).unwrap());
    let (buffer, scene) = (stage.buffer(&[0_u32; 4]), stage.resources.scene("a").unwrap());
    let (cube, paint) = (
        stage.mesh(MeshData::lit_rectangle(1.0, 1.0)),
        stage.effect(Material::unlit().color_map(&texture)),
    );
    for _ in 0..3 {
        texture.write(Region::new(1, 0, 1, 1), &[7; 4]).unwrap();
        buffer.write(4, &7_u32).unwrap();
        cube.replace(MeshData::lit_rectangle(1.0, 2.0)).unwrap();
        paint.update_material(|it| it.color(Color::RED)).unwrap();
        scene.insert(&cube, &paint, Transform::IDENTITY).unwrap();
        stage.picture(|frame, _, _| {
            frame.fill_buffer(&buffer, 0..4, 1);
            frame.draw_scene(&scene);
        });
    }
    stage.renderer.rewind().capture().unwrap()
}

fn fuzz_capture(folder: &Folder, whole: &[u8]) {
    let original = Capture::load(folder.write("original", whole)).unwrap();
    let contents = miniz_oxide::inflate::decompress_to_vec(&whole[32..]).unwrap();
    // Most of it is texels and shaders, and the views come last.
    let (bulk, views) = contents.split_at(contents.len() - 3500);
    for (before, part) in [(&[][..], &contents[..]), (bulk, views)] {
        fuzz(folder, "part", part, |path| {
            let contents = [before, &std::fs::read(path).unwrap()].concat();
            let packed = miniz_oxide::deflate::compress_to_vec(&contents, 0);
            let [short, long] = [&packed, &contents].map(|it| (it.len() as u64).to_le_bytes());
            let rest = [&short[..], &long, &packed].concat();
            let file = [&whole[..12], &crc32fast::hash(&rest).to_le_bytes(), &rest].concat();
            let capture = Capture::load(folder.write("a.tfcap", file));
            capture.map(|it| (it.info().to_string(), it.diff(&original), it.frame(0))).is_ok()
        });
    }
}

fn levels_and_baselines() {
    let (folder, text) = (Folder::new(), |path: &Path| twinframe::read_text(path).unwrap());
    let levels =
        "title: a\nhint: b\nsolution: RRDLU\n  #####\n  #@$2.%G\n  #*~O0X\n\ntitle: c\n+*~1G\n";
    fuzz(&folder, "levels.txt", levels, |path| {
        let Ok(levels) = level::parse(&text(path)) else { return false };
        for mut level in levels {
            level
                .solution
                .unwrap_or_default()
                .0
                .into_iter()
                .for_each(|way| _ = level.board.play(way));
        }
        true
    });
    let report = sizeof_report();
    fuzz(&folder, "sizes.json", serde_json::to_string_pretty(&report).unwrap(), |path| {
        report.compare(&text(path)).is_ok_and(|it| !it.to_string().is_empty())
    });
}

/// Each is within the stated limits or past them, and has next to none of the data that it claims.
fn huge_claims() {
    let (folder, _) = model_folder();
    for side in [16_000_u32, 16_385, u32::MAX >> 1] {
        let mut png = picture(2);
        png[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
        mend_png_checksums(&mut png);
        let (short, long) = ((side as u16).to_le_bytes(), side.to_le_bytes());
        let tga = [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0][..], &short, &short, &[32, 8], &[0; 64]]
            .concat();
        let bmp = [
            &b"BM\x80\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0"[..],
            &long,
            &long,
            &[1, 0, 24, 0],
            &[0; 90],
        ]
        .concat();
        for (name, bytes) in [("a.png", png), ("a.tga", tga), ("a.bmp", bmp)] {
            let path = folder.write(name, bytes);
            assert_eq!(survives(|| Image::load(path).is_ok()), Some(false), "{name} of {side}");
        }
    }
    for side in [8000, 16_385, u32::MAX >> 1] {
        let ktx2 = Ktx2::plain(37, [side; 2]).compressed(2, zstandard, &[&[0; 64]]);
        let claimed = side.wrapping_mul(side).wrapping_mul(4);
        let mut exr = exr_file(1, &[0.5; 4]);
        let name = b"displayWindow\0box2i\0";
        let window = exr.windows(name.len()).position(|it| it == name).unwrap() + name.len() + 4;
        exr[window + 8..][..8].copy_from_slice(&[side.to_le_bytes(); 2].concat());
        for (name, bytes) in [
            ("a.ktx2", with_word(&ktx2, 96, claimed)),
            ("a.dds", Dds::plain(DdsFormat::Dxgi(28, 1), [side; 2]).file(&[0; 64])),
            ("a.hdr", format!("#?RADIANCE\n\n-Y {side} +X {side}\nabcd").into()),
            ("a.exr", exr),
        ] {
            let read = || TextureData::decode(name, &bytes).is_ok();
            assert_eq!(survives(read), Some(false), "{name} of {side}");
        }
    }
    // One that really is so dense is still read.
    let blank = folder.path("blank.png");
    image::GrayImage::new(3000, 3000).save(&blank).unwrap();
    assert_eq!(Image::load(blank).unwrap().size(), Size::new(3000, 3000));

    for count in [9_000_000_u64, 1 << 31, 1 << 62] {
        for accessor in [0, 5, 6] {
            let mut model = model();
            model["accessors"][accessor]["count"] = count.into();
            let path = folder.write("a.gltf", model.to_string());
            assert_eq!(
                survives(|| ModelData::load(path).is_ok()),
                Some(false),
                "{count} in {accessor}"
            );
        }
    }
}
