//! Nine-slice panels, tiling, and atlases that are packed from loose files.

use super::*;

/// Each of 4 by 4 texels has a colour of its own.
fn texel(x: u32, y: u32) -> [u8; 3] {
    [40 + 60 * x as u8, 40 + 60 * y as u8, 99]
}

fn numbered(stage: &Stage) -> Sprite {
    stage.sprite(4, &Vec::from_iter((0..16).map(|n| texel(n % 4, n / 4))))
}

#[test]
fn a_panel_keeps_its_corners_and_stretches_or_repeats_the_rest() {
    let mut stage = Stage::new();
    let panel = Panel::new(&numbered(&stage), [1; 4]).unwrap();
    let stretched: fn(u32) -> u32 = |at| 1 + at / 22;
    let cases = [(panel.clone(), stretched), (panel.clone().tiled(), |at| 1 + at / 3 % 2)];
    for (panel, middle) in cases {
        let picture =
            stage.crisp(|frame| frame.draw_panel(panel.fit([5.0, 5.0, 50.0, 50.0]).scaled(3.0)));
        let along = |at: u32| {
            if at < 8 {
                0
            } else if at < 52 {
                middle(at - 8)
            } else {
                3
            }
        };
        assert_picture(&picture, |x, y| {
            if inside([5, 5, 55, 55], x, y) { texel(along(x), along(y)) } else { BLACK }
        });
        assert_eq!(stage.commands(), 1);
    }
    let squeezed =
        stage.crisp(|frame| frame.draw_panel(panel.fit([0.0, 0.0, 8.0, 8.0]).scaled(9.0)));
    assert_picture(
        &squeezed,
        cells([0, 0], 4, 2, &[texel(0, 0), texel(3, 0), texel(0, 3), texel(3, 3)]),
    );
    assert!(matches!(
        refusal(Panel::new(&numbered(&stage), [2, 0, 2, 0])).1,
        SpriteError::Borders { .. }
    ));
}

#[test]
fn a_tiled_pattern_scrolls_by_parts_of_a_texel() {
    let mut stage = Stage::new();
    let wall = Panel::new(&numbered(&stage), [0; 4]).unwrap().tiled();
    for (scroll, width) in [(0, 57), (3, 57), (-47, 57), (1, 2)] {
        let draw = wall
            .fit([2.0, 2.0, width as f32, 57.0])
            .scaled(5.0)
            .scrolled([scroll as f32, -scroll as f32]);
        let along = |at: u32, scroll: i32| (at as i32 - 2 - scroll).rem_euclid(20) as u32 / 5;
        assert_picture(&stage.crisp(|frame| frame.draw_panel(draw)), |x, y| {
            if inside([2, 2, 2 + width, 59], x, y) {
                texel(along(x, scroll), along(y, -scroll))
            } else {
                BLACK
            }
        });
    }
    for draw in
        [wall.fit([0.0, 0.0, 1e9, 1e9]), wall.fit([f32::NAN; 4]), wall.fit([1.0; 4]).scaled(0.0)]
    {
        assert!(matches!(
            skipped(stage.try_picture(|frame, _, _| frame.draw_panel(draw)).0),
            DrawError::Sprite(_)
        ));
    }
}

#[test]
fn a_folder_of_loose_files_is_one_texture_with_names_and_animations() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let square = |side: u32, [r, g, b]: [u8; 3]| {
        png_file(side, &[r, g, b, 255].repeat((side * side) as usize), &[], [&[]; 2])
    };
    folder.write("art/hero/walk_10.png", square(8, BLUE));
    folder.write("art/hero/walk_2.PNG", square(8, GREEN));
    folder.write("art/cafe\u{301}.png", square(30, RED));
    folder.write("art/._cafe.png", "what macOS leaves in a zip file");
    folder.write("art/notes.txt", "no picture");
    let atlas = Atlas::load_folder(&stage.resources, folder.path("art")).unwrap();
    let (walk, cafe) = (atlas.animation("hero/walk", 1.0).unwrap(), atlas.sprite("café").unwrap());
    assert!(
        atlas.sprites().len() == 3 && atlas.sprites().all(|it| it.1.texture() == cafe.texture())
    );
    let picture = stage.smooth(|frame| {
        for (sprite, x) in [(walk.frame(0.0), 0.0), (walk.frame(1.0), 8.0), (cafe, 16.0)] {
            frame.draw_sprite(sprite.fit([x, 0.0, 8.0, 8.0]));
        }
    });
    assert_picture(&picture, cells([0, 0], 8, 3, &[GREEN, BLUE, RED]));

    let indexed = |index: u8| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(&[0, 0, 0, 255, 0, 0][..]);
        encoder.write_header().unwrap().write_image_data(&[0, index]).unwrap();
        bytes
    };
    folder.write("named/far.png", indexed(0));
    folder.write("named/farm.png", indexed(1));
    assert!(
        Atlas::load_folder(&stage.resources, folder.path("named")).unwrap().sprite("farm").is_ok()
    );

    folder.write("art/broken.png", "no picture");
    for (name, cause) in
        [("art", "broken.png"), ("nowhere", "nowhere"), ("art/notes.txt", "not a folder")]
    {
        let error =
            Atlas::load_folder(&stage.resources, folder.path(name)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let deep = folder.write("deep.xml", "<TextureAtlas>".repeat(100_000));
    assert!(Atlas::load(&stage.resources, deep).unwrap_err().to_string().contains("nest"));
}
