//! How two captures differ.

use twinframe::prelude::*;

use crate::support::*;
use crate::{captured, cell};

#[test]
fn it_names_the_draws_constants_and_resources_that_differ_and_no_others() {
    let mut stage = Stage::new();
    let body = "TF_CONSTANTS Own { vec2 gain; }; void main() { pixel = gain.xyxy; }";
    let post = stage.effect(fullscreen(body).constants(&[1.0_f32, 2.0]).label("post"));
    let [hill, tree] =
        ["hill", "tree"].map(|label| stage.mesh(MeshData::cube(1.0, Color::RED).label(label)));
    let first = line!();
    let mut capture = |has_tree: bool, tint: Color, x: f32| {
        let build = |frame: &mut Frame, square: &Mesh, plain: &Effect| {
            frame.set_time(0.0, 0.0);
            has_tree.then(|| frame.draw(&tree, plain, cell(0)));
            frame.draw(&hill, plain, Transform::at(x, 0.0, 0.0));
            (0..50).for_each(|n| frame.draw(square, plain, cell(n).tinted(tint)));
            frame.draw_fullscreen(&post);
        };
        captured(&mut stage, build).0
    };
    let before = capture(false, Color::RED, f32::NAN);
    assert_eq!(before.diff(&capture(false, Color::RED, f32::NAN)), [""; 0]);

    let all_tinted = before.diff(&capture(false, Color::BLUE, f32::NAN));
    let place = |draw, line| format!("view 0, draw {draw} ({}:{})", file!(), first + line);
    assert_eq!(all_tinted[0], format!("{}: tint [255,0,0,255] -> [0,0,255,255]", place(1, 6)));
    assert_eq!(all_tinted[10..], ["view 0, draw: 40 more like those"]);

    post.set_constants(&[1.0_f32, 2.5]).unwrap();
    hill.replace(MeshData::cube(1.0, Color::BLUE)).unwrap();
    let found = before.diff(&capture(true, Color::RED, 0.5));
    let expected = [
        "mesh \"tree\": only in the second".into(),
        "mesh \"hill\": vertices 128 bytes".into(),
        "effect \"post\": constants[1] 2 -> 2.5".into(),
        format!("{}: only in the second: effect #0, mesh \"tree\"", place(0, 4)),
        format!("{}: position [none,0.0,0.0] -> [0.5,0.0,0.0]", place(1, 5)),
    ];
    assert!(
        found.len() == 5
            && found.iter().zip(expected).all(|(it, start): (_, String)| it.starts_with(&start)),
        "{found:#?}"
    );
}

#[test]
fn order_views_and_frozen_queues_count() {
    let mut stage = Stage::new();
    let resources = stage.resources.clone();
    let mut capture = |order: [u32; 2], layer, views| {
        let mut queue = DrawQueue::new().label("map");
        queue.draw_sprite(SpriteDraw::rect([0.0, 0.0, 1.0, 1.0]).layer(layer));
        let build = |frame: &mut Frame, square: &Mesh, plain: &Effect| {
            frame.set_time(0.0, 0.0);
            order.into_iter().for_each(|it| frame.draw(square, plain, cell(it)));
            frame.draw_frozen(&queue.freeze(&resources).unwrap());
            (1..views).for_each(|_| frame.begin_view(View::new()));
        };
        captured(&mut stage, build).0
    };
    let before = capture([0, 1], 0, 1);
    assert_eq!(before.diff(&capture([1, 0], 0, 1)), ["view 0, draws: their order differs"]);
    assert_eq!(before.diff(&capture([0, 1], 0, 3)), ["the frame: views: 1 -> 3"]);
    let [only] = &before.diff(&capture([0, 1], 4, 1))[..] else { panic!() };
    assert!(only.starts_with("frozen queue \"map\", sprite 0") && only.ends_with("layer 0 -> 4"));
}
