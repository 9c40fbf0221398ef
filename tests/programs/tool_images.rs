//! `twinframe info`, `view`, `compare` and `offsets`, on images.

use std::fs;
use std::path::PathBuf;

use libtest_mimic::Trial;
use twinframe::{Size, SpriteData};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        info_gives_an_images_size_offsets_and_mask,
        view_places_a_sprite_by_its_offsets_and_recolours_it,
        view_shows_one_tile,
        compare_counts_pixels_and_exits_as_diff_does,
        a_bad_image_is_named_with_its_cause,
        offsets_are_listed_and_set_and_all_else_is_kept,
        offsets_are_restored_from_a_file_or_a_folder,
        offsets_from_old_files_fill_only_what_is_missing,
        a_failure_of_offsets_damages_no_file,
    ]
}

const NOTE: (&[u8; 4], &[u8]) = (b"tEXt", b"Comment\0keep me");

/// Two grey pixels at -3, 2. The second has the company's darkest colour, which is blue.
fn bus(folder: &Folder) -> PathBuf {
    let chunks: &[(_, &[u8])] = &[NOTE, (b"tEXt", b"x_offs\0-3"), (b"tEXt", b"y_offs\0+2")];
    folder.write("busm.png", png_file(2, &[0, 0xc6], &[BLUE; 256], [&[]; 2]));
    folder.write(
        "bus.png",
        png_file(
            2,
            &[64, 64, 64, 255].repeat(2),
            &[],
            [chunks, &[(b"tEXt", b"x_offs\x009"), NOTE]],
        ),
    )
}

fn info_gives_an_images_size_offsets_and_mask() {
    let folder = Folder::new();
    let info = run(tool("info --json").arg(bus(&folder))).json();
    assert_eq!(["width", "height", "x_offs", "y_offs"].map(|key| &info[key]), [2, 1, -3, 2]);
    assert_eq!(info["mask"], true);
    folder.write("busm.png", png_file(1, &[0], &[BLUE], [&[]; 2]));
    let ended = run(tool("info").arg(folder.path("bus.png")));
    assert!(
        ended.errors.contains("busm.png: it is 1x1")
            && ended.succeeded().ends_with("mask    false")
    );
}

fn view_places_a_sprite_by_its_offsets_and_recolours_it() {
    let folder = Folder::new();
    for (flags, size, (left, top), second) in [
        ("--size 11x9", Size::new(11, 9), (2, 6), BLUE),
        ("--company red", Size::new(6, 6), (0, 5), [0x5c, 0, 0]),
        ("--company Pale-Green --keep-brightness", Size::new(6, 6), (0, 5), [0x08, 0x1a, 0x0c]),
    ] {
        let picture = screenshot(
            tool(&format!("view --headless --background 00ff00 {flags}")).arg(bus(&folder)),
        );
        assert_eq!(picture.size(), size);
        assert_picture(&picture, |x, y| match (x.wrapping_sub(left), y == top) {
            (0, true) => [64; 3],
            (1, true) => second,
            _ => GREEN,
        });
    }
}

fn view_shows_one_tile() {
    let folder = Folder::new();
    let texels = Vec::from_iter((0..7 * 5).flat_map(|n| [n, 0, 255, 255]));
    let path = folder.write("sheet.png", png_file(7, &texels, &[], [&[]; 2]));
    let view = |flags: &str| {
        let mut command =
            tool(&format!("view --headless --background 000000 --spacing 1 --margin 1 {flags}"));
        command.arg(&path);
        command
    };
    let picture = screenshot(&mut view("--tile 2x1 --index 3"));
    assert_picture(&picture, |x, y| if x >= 2 && y == 1 { [23 + x as u8, 0, 255] } else { BLACK });
    run(&mut view("--tile 2x1 --index 4")).failed(1, "sheet.png: there is no tile 4: there are 4");
    run(&mut view("--tile 0x1 --index 0")).failed(1, "sheet.png: no tile of 0x1");
    run(&mut view("--tile 2x1")).failed(2, "--index");
    run(&mut view("--company gold")).failed(2, "dark-blue");
}

fn a_bad_image_is_named_with_its_cause() {
    let folder = Folder::new();
    let whole = fs::read(bus(&folder)).unwrap();
    // A header that claims 40 GB of pixels.
    let mut huge = whole.clone();
    huge[16..24].copy_from_slice(&[100_000_u32.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.to_be_bytes());
    for (bytes, cause) in [
        (&whole[..whole.len() - 70], "the image is damaged or cut off"),
        (b"hello", "this is not a PNG"),
        (&huge, "the size 100000x100000"),
    ] {
        for command in ["info", "view --headless"] {
            run(tool(command).arg(folder.write("bad.png", bytes)))
                .failed(1, &format!("bad.png: {cause}"));
        }
    }
}

fn offsets_are_listed_and_set_and_all_else_is_kept() {
    let folder = Folder::new();
    let path = bus(&folder);
    assert!(run(tool("offsets").arg(&path)).succeeded().ends_with("bus.png: x_offs -3, y_offs 2"));
    run(tool("offsets --set -31,-4").arg(&path)).succeeded();
    let chunks: &[(_, &[u8])] = &[NOTE, (b"tEXt", b"x_offs\0-31"), (b"tEXt", b"y_offs\0-4")];
    assert!(
        fs::read(&path).unwrap()
            == png_file(2, &[64, 64, 64, 255].repeat(2), &[], [chunks, &[NOTE]])
    );
    assert_eq!(run(tool("offsets --json").arg(&path)).json()["files"][0]["x_offs"], -31);
    run(tool("offsets --set 1").arg(&path)).failed(2, "two whole numbers");
}

fn offsets_are_restored_from_a_file_or_a_folder() {
    let (folder, edited) = (Folder::new(), png_file(1, &[7; 4], &[], [&[]; 2]));
    folder.write("old/deep/a.png", fs::read(bus(&folder)).unwrap());
    folder.write("old/plain.png", &edited);
    let [one, deep, plain, fresh] = ["one.png", "new/deep/a.png", "new/plain.png", "new/fresh.png"]
        .map(|it| folder.write(it, &edited));

    run(tool("offsets").arg(&one).arg("--from").arg(folder.path("bus.png"))).succeeded();
    let ended = run(tool("offsets").arg(folder.path("new")).arg("--from").arg(folder.path("old")));
    assert!(ended.errors.contains("fresh.png is left") && ended.succeeded().lines().count() == 1);
    let offsets = [&one, &deep, &plain, &fresh].map(|it| SpriteData::read_offset(it).unwrap());
    assert_eq!(offsets, [Some([-3, 2]), Some([-3, 2]), None, None]);
    run(tool("offsets").arg(&one).arg("--from").arg(&plain)).failed(1, "no offsets to copy");
}

fn offsets_from_old_files_fill_only_what_is_missing() {
    let folder = Folder::new();
    let [x, y]: [(_, &[u8]); 2] = [(b"tEXt", b"x_offs\x005"), (b"tEXt", b"y_offs\x000")];
    let files = [("both", &[x, y][..]), ("half", &[x]), ("none", &[])].map(|(name, chunks)| {
        folder.write(&format!("old/{name}.png"), fs::read(bus(&folder)).unwrap());
        folder.write(&format!("new/{name}.png"), png_file(1, &[7; 4], &[], [chunks, &[]]))
    });
    let ended = run(tool("offsets").arg(folder.path("new")).arg("--from").arg(folder.path("old")));
    assert!(ended.errors.contains("both.png keeps its own offsets"), "{ended:?}");
    run(tool("offsets").arg(&files[0]).arg("--from").arg(bus(&folder))).succeeded();
    let offsets = files.map(|it| SpriteData::read_offset(it).unwrap());
    assert_eq!(offsets, [[5, 0], [5, 2], [-3, 2]].map(Some));
}

fn a_failure_of_offsets_damages_no_file() {
    let folder = Folder::new();
    let good = bus(&folder);
    let before = fs::read(&good).unwrap();
    let cut = folder.write("cut.png", &before[..before.len() - 5]);
    run(tool("offsets --set 1,1").args([&good, &cut]))
        .failed(1, "cut.png: the image is damaged or cut off");
    assert!(
        fs::read(&good).unwrap() == before && fs::read(&cut).unwrap() == before[..before.len() - 5]
    );

    // The write itself fails, as on a full disk.
    if cfg!(unix) {
        let large = folder
            .write("large.png", png_file(1, &[7; 4], &[], [&[(b"tEXt", &[b'a'; 9000])], &[]]));
        let before = fs::read(&large).unwrap();
        let mut limited = std::process::Command::new("sh");
        limited.args([
            "-c",
            "trap '' XFSZ; ulimit -f 4; exec \"$0\" offsets --set 1,1 \"$1\"",
            env!("CARGO_BIN_EXE_twinframe"),
        ]);
        run(limited.arg(&large)).failed(1, "It is unchanged");
        assert!(
            fs::read(&large).unwrap() == before && folder.path("").read_dir().unwrap().count() == 4
        );
    }
}

fn compare_counts_pixels_and_exits_as_diff_does() {
    let folder = Folder::new();
    for (name, dot) in [("a.png", 100), ("faint.png", 103), ("dot.png", 200)] {
        let pixels = (0..25).flat_map(|n| [if n == 7 { dot } else { 100 }, 0, 0, 255]);
        let picture = twinframe::Image::new([5, 5], Vec::from_iter(pixels)).unwrap();
        picture.save_png(folder.path(name)).unwrap();
    }
    let compare = |words: &str| run(tool(&format!("compare {words}")).current_dir(folder.path("")));
    assert!(compare("a.png faint.png --diff diff.png").succeeded().contains("match"));
    assert!(!folder.path("diff.png").exists());
    assert_eq!(compare("a.png faint.png --tolerance 2").code, Some(1));
    assert_eq!(compare("a.png faint.png --tolerance 3 --json").json()["pixels"], 0);

    let ended = compare("a.png dot.png --diff diff.png");
    assert!(
        ended.code == Some(1) && ended.output.contains("1 pixel differs, by 100 levels, at 2,1")
    );
    assert_eq!(rgb(&read_png(&folder.path("diff.png")), 2, 1), [255, 0, 0]);

    compare("a.png nothing.png").failed(2, "nothing.png");
    compare("a.png dot.png --diff ./dot.png").failed(2, "would replace");
    compare("a.png dot.png --diff no/diff.png").failed(2, "diff.png");
    assert_eq!(rgb(&read_png(&folder.path("dot.png")), 2, 1), [200, 0, 0]);
}
