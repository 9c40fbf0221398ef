//! Scenes are replayed, and `explain` names the line that inserted an object and the test that culled it.

use twinframe::prelude::*;
use twinframe::{CullTest, HiddenReason};

use crate::support::*;
use crate::{captured, cell, cell_middle, replayed};

#[test]
fn each_object_has_its_line_its_level_of_detail_and_the_test_that_culled_it() {
    for config in [config(), config().keep_sources(false)] {
        let mut stage = Stage::with(config);
        let (square, plain) = (stage.square.clone(), stage.plain.clone());
        let glass = stage.effect(EffectData::vertex_color().blend(Blend::Alpha));
        let colored = |color| MeshData::rectangle(1.0, 1.0, color);
        let detailed = stage
            .mesh(colored(Color::RED).add_level_of_detail(&colored(Color::GREEN), 30.0).unwrap());
        let scene = stage.resources.scene("yard").unwrap();
        let first = line!();
        scene.insert(&square, &plain, Transform::IDENTITY).unwrap();
        scene.insert(&square, &plain, Transform::at(0.0, 0.0, -1.0).scaled(0.2)).unwrap();
        scene.insert(&square, &plain, Transform::at(5.0, 0.0, 0.0)).unwrap();
        scene.insert(&detailed, &plain, cell(0)).unwrap();
        scene.insert(&square, &glass, cell(3)).unwrap();
        let moved = scene.insert(&square, &plain, cell(12)).unwrap();
        stage.picture(|frame, _, _| frame.draw_scene(&scene));
        scene.set_instance(moved, cell(15)).unwrap();
        let (capture, picture) = captured(&mut stage, |frame, _, _| frame.draw_scene(&scene));
        assert_eq!(rgb(&picture, 8, 8), GREEN);
        assert!(replayed(&capture).iter().all(|it| *it == picture));
        assert!(
            capture.info().resources.iter().any(|it| (&it.label[..], it.kind) == ("yard", "scene"))
        );

        let facts = |all: Vec<twinframe::ExplainedDraw>| {
            let mut all =
                Vec::from_iter(all.iter().map(|it| {
                    (it.line.unwrap() - first, it.hidden, it.culled_by, it.level_of_detail)
                }));
            all.sort_by_key(|it| it.0);
            all
        };
        let at = |pixel| facts(capture.explain(pixel, &crate::config()).unwrap());
        let behind = (2, Some(HiddenReason::Behind), Some(CullTest::Occlusion), None);
        let outside = (3, Some(HiddenReason::OutsideView), Some(CullTest::Frustum), None);
        assert_eq!(at([32, 32]), [(1, None, None, Some(0)), behind]);
        assert_eq!(at(cell_middle(0)), [(4, None, None, Some(1))]);
        assert_eq!(at(cell_middle(3)), [(5, None, None, None)]);
        assert_eq!(at(cell_middle(15)), [(6, None, None, Some(0))]);
        assert_eq!(facts(capture.explain_hidden(&crate::config()).unwrap()), [behind, outside]);
    }
}
