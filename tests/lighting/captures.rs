//! A lit frame is captured, replayed and explained as any other.

use twinframe::{Capture, Replay};

use super::surface_shaders::with_surface;
use super::*;

#[test]
fn a_frame_with_every_part_replays_with_its_pixels_and_explains_its_draws() {
    let mut stage = Stage::new();
    let mut showroom = Showroom::new(&stage.resources).unwrap();
    let own = "TF_CONSTANTS Own { float shift; }; void vertex(inout TfVertex it) { it.position.x -= shift; }";
    let own = stage.effect(
        with_surface(Material::lit().color(Color::GREEN), own, "surface.metallic = shift / 2;")
            .constants(&2.0_f32),
    );
    // The first frame filters the sky, and the second finds it done.
    for number in 0..2 {
        let mut capture = None;
        let picture = stage.picture(|frame, _, _| {
            capture = Some(frame.capture());
            frame.draw(&showroom.ball, &own, HERE.scaled(0.5));
            showroom.draw(frame).unwrap();
        });
        let folder = Folder::new();
        capture.unwrap().wait().unwrap().save(folder.path("a.tfcap")).unwrap();
        let (capture, mut other) = (Capture::load(folder.path("a.tfcap")).unwrap(), Stage::new());
        let mut replay = Replay::new(&other.resources, &capture).unwrap();
        (0..2).for_each(|_| {
            assert_picture(&other.picture(|frame, _, _| replay.draw(frame)), |x, y| {
                rgb(&picture, x, y)
            })
        });
        if number == 1 && !is_pretended_card() {
            let found = capture.explain([32, 32], &config()).unwrap();
            let shown = found
                .iter()
                .find(|it| it.hidden.is_none() && it.effect.as_deref() == Some("paint"));
            assert!(
                shown.is_some_and(|it| it
                    .file
                    .as_ref()
                    .is_some_and(|it| it.ends_with("showroom.rs"))),
                "{found:#?}"
            );
            let hidden = capture.explain_hidden(&config()).unwrap();
            assert!(
                hidden.iter().all(|it| it.effect.as_deref() != Some("glass") && it.kind == "draw"),
                "{hidden:#?}"
            );
        }
    }
}
