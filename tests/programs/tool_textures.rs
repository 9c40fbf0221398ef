//! `twinframe info` and `view`, on texture files.

use std::process::Command;

use libtest_mimic::Trial;
use serde_json::json;
use twinframe::Size;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        info_gives_a_textures_shape_with_no_gpu,
        view_shows_one_layer_of_one_level,
        view_shows_each_family_of_formats,
        view_says_what_a_texture_does_not_have,
    ]
}

const R8_UNORM: u32 = 9;

/// Two levels, of 4x4 and of 2x2 texels. Each texel is its place in the file's order.
fn counted(depth: u32, layers: u32, is_cube: bool) -> Vec<u8> {
    let images = layers.max(1) * if is_cube { 6 } else { 1 };
    let [top, next] = [16 * depth.max(1), 4 * (depth / 2).max(1)].map(|it| (it * images) as u8);
    let ktx2 = Ktx2 { format: R8_UNORM, size: [4, 4, depth], layers, is_cube, ..Ktx2::default() };
    ktx2.file(&[&Vec::from_iter(0..top), &Vec::from_iter(top..top + next)])
}

fn view(folder: &Folder, flags: &str, file: &[u8]) -> Command {
    let mut command = tool(&format!("view --headless --background 00ff00 {flags}"));
    command.arg(folder.write("a.bin", file));
    command
}

fn info_gives_a_textures_shape_with_no_gpu() {
    let folder = Folder::new();
    for (file, shape, [layers, faces, depth]) in [
        (counted(0, 0, false), "2d", [1, 1, 1]),
        (counted(0, 3, false), "2d-array", [3, 1, 1]),
        (counted(0, 0, true), "cube", [1, 6, 1]),
        (counted(0, 2, true), "cube-array", [2, 6, 1]),
        (counted(5, 0, false), "3d", [1, 1, 5]),
    ] {
        let mut info = tool("info --json");
        info.arg(folder.write("a.obj", file))
            .env("VK_ICD_FILENAMES", "none")
            .env("VK_DRIVER_FILES", "none");
        let expected = json!({
            "kind": "texture", "shape": shape, "width": 4, "height": 4, "format": "R8", "levels": 2,
            "layers": layers, "faces": faces, "depth": depth,
        });
        assert_eq!(run(&mut info).json(), expected);
    }
    let sky = folder.write("sky.hdr", radiance_file(&[[128; 4]]));
    assert!(run(tool("info").arg(sky)).succeeded().contains("format  Rgba16Float\n"));
    let cut = folder.write("cut.ktx2", &counted(0, 0, false)[..90]);
    run(tool("info").arg(cut)).failed(1, "cut.ktx2: it is cut off");
}

fn view_shows_one_layer_of_one_level() {
    let folder = Folder::new();
    for (file, flags, side, first) in [
        (counted(0, 0, true), "", 4, 0),
        (counted(0, 2, true), "--layer 7", 4, 7 * 16),
        (counted(0, 3, false), "--level 1 --layer 2", 2, 3 * 16 + 2 * 4),
        (counted(5, 0, false), "--level 1 --layer 1", 2, 5 * 16 + 4),
    ] {
        let picture = screenshot(&mut view(&folder, flags, &file));
        assert_eq!(picture.size(), Size::new(side, side));
        assert_picture(&picture, |x, y| [(first + y * side + x) as u8; 3]);
    }
    let picture = screenshot(&mut view(&folder, "--size 9x6", &counted(0, 0, false)));
    let texel = |x, y| [((y - 1) * 4 + x - 2) as u8; 3];
    assert_picture(&picture, |x, y| if inside([2, 1, 6, 5], x, y) { texel(x, y) } else { GREEN });
}

fn view_shows_each_family_of_formats() {
    let folder = Folder::new();
    let cases: [(u32, &[u8], [u8; 3]); 13] = [
        (43, &[10, 100, 200, 255], [10, 100, 200]),
        (43, &[10, 100, 200, 0], GREEN),
        (23, &[10, 100, 200], [10, 100, 200]),
        (16, &[10, 100], [10, 100, 0]),
        (17, &[0x81, 127], [0, 255, 0]),
        (100, &0.25_f32.to_le_bytes(), srgb([0.25; 3])),
        (83, &[0, 0x38, 0, 0x44], srgb([0.5, 4.0, 0.0])),
        (123, &(15_u32 << 27 | 256).to_le_bytes(), srgb([0.5, 0.0, 0.0])),
        (41, &[10, 100, 200, 0], [10, 100, 200]),
        (21, &[0x80, 2], [0, 130, 0]),
        // 1000 and 200.
        (81, &[0xe8, 3, 200, 0], [255, 51, 0]),
        (99, &i32::MIN.to_le_bytes(), BLACK),
        (139, &[90, 0, 0, 0, 0, 0, 0, 0], [90; 3]),
    ];
    for (format, texel, expected) in cases {
        let file = Ktx2::plain(format, [1, 1]).file(&[texel]);
        assert_near(middle(&screenshot(&mut view(&folder, "", &file))), expected);
    }
}

fn view_says_what_a_texture_does_not_have() {
    let (folder, volume) = (Folder::new(), counted(5, 0, false));
    for (flags, cause) in [
        ("--level 2", "has levels 0 to 1"),
        ("--layer 5", "has layers 0 to 4"),
        ("--level 1 --layer 2", "--layer 2 is too high: level 1 of"),
        ("--tile 2x2", "are for an image"),
        ("--sprite a", "are for an atlas"),
    ] {
        run(&mut view(&folder, flags, &volume)).failed(2, cause);
    }
    let image = png_file(1, &[9; 4], &[], [&[]; 2]);
    run(&mut view(&folder, "--level 0", &image)).failed(2, "are for a texture");
}
