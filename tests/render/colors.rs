//! Colours that are mistyped, very bright, or see-through.

use twinframe::DrawError;
use twinframe::prelude::*;

use crate::support::*;

type Build<'a> = &'a dyn Fn(&mut Frame, &Mesh, &Effect);

const HERE: Transform = Transform::IDENTITY;
const CORNFLOWER: Color = Color::rgb(100.0, 149.0, 237.0);

#[test]
fn a_tint_or_a_light_from_0_to_255_is_refused_with_its_line() {
    let mut stage = Stage::new();
    let wrong_calls: [fn(&mut Frame, &Mesh, &Effect); 6] = [
        |frame, square, plain| frame.draw(square, plain, HERE.scaled(2.0).tinted(CORNFLOWER)),
        |frame, square, plain| frame.draw(square, plain, HERE.tinted(Color::RED.with_alpha(255.0))),
        |frame, square, plain| {
            let mut queue = DrawQueue::new();
            queue.draw(square, plain, HERE);
            queue.draw(square, plain, HERE.scaled(2.0).tinted(CORNFLOWER));
            frame.draw_queue(&mut queue);
        },
        |frame, _, plain| {
            frame.draw_transient(&[ColorVertex::new([0.0; 3], CORNFLOWER)], &[0; 3], plain, HERE)
        },
        |frame, _, _| frame.fill_rect([0.0, 0.0, 9.0, 9.0], CORNFLOWER),
        |frame, _, _| frame.add_light(Light::ambient(CORNFLOWER, 1.0)),
    ];
    for wrong in wrong_calls {
        let (submitted, picture) = stage.try_picture(|frame, square, plain| {
            frame.draw(square, plain, HERE.tinted(Color::rgb(16.0, 2.0, 1.0)));
            wrong(frame, square, plain);
        });
        assert_eq!(skipped(submitted), DrawError::Color);
        assert_picture(&picture, patch([16, 16, 48, 48], WHITE));
    }
    assert!(DrawError::Color.to_string().contains("Color::from_bytes"));
}

#[test]
fn so_is_such_a_colour_of_a_vertex_or_a_material() {
    let Stage { resources, square, .. } = &Stage::new();
    let wrong = || MeshData::rectangle(1.0, 1.0, CORNFLOWER);
    for refused in [
        resources.mesh(wrong()).map(drop),
        square.replace(wrong()),
        resources.effect(Material::lit().color(CORNFLOWER)).map(drop),
        resources.effect(Material::lit().emissive(CORNFLOWER, 1.0)).map(drop),
    ] {
        assert_eq!(skipped(refused), DrawError::Color);
    }
}

#[test]
fn any_bytes_are_a_tint() {
    // These are the ones that mark a mistyped colour, together with a place that is not a number.
    let tint = HERE.tinted(CORNFLOWER).tint().to_bytes();
    let picture = Stage::new()
        .picture(|frame, square, plain| frame.draw(square, plain, HERE.tinted_bytes(tint)));
    assert_near(middle(&picture), [tint[0], tint[1], tint[2]]);
}

#[test]
#[should_panic(expected = "six digits, 0xRRGGBB. For opacity, add `with_alpha`")]
fn eight_hex_digits_panic() {
    let _ = Color::hex(std::hint::black_box(0xff00_0080));
}

#[test]
fn only_the_targets_range_limits_light() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([1, 1], TextureFormat::Rgba16Float));
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0, 2.0));
    let matt = stage.effect(Material::lit().roughness(1.0));
    let mut red_under = |intensity: f32| {
        let texel = stage.read(&target, |frame, _, _| {
            frame.begin_view(View::new().target(&target));
            frame.add_light(Light::directional([0.0, 0.0, -1.0], Color::WHITE, intensity));
            frame.draw(&mesh, &matt, HERE);
        });
        let half = u16::from_ne_bytes([texel.bytes()[0], texel.bytes()[1]]);
        (1.0 + f32::from(half & 0x3ff) / 1024.0) * (f32::from(half >> 10) - 15.0).exp2()
    };
    // Face on, it sends 96% as diffuse light, and a quarter of the other 4%.
    assert!((red_under(20_000.0) / 20_000.0 - 0.97).abs() < 0.002);
    assert_eq!(red_under(1e9), 65_504.0);
}

#[test]
fn a_see_through_target_reads_back_with_straight_alpha() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([4, 4], TextureFormat::Srgba8));
    let [glass, glow] = [Blend::Alpha, Blend::Additive]
        .map(|it| stage.effect(EffectData::vertex_color().blend(it)));
    for color in [[255, 255, 255, 128], [200, 100, 0, 200]] {
        let (tint, whole) = (Color::from_bytes(color), HERE.scaled(2.0));
        let ways: [Build; 4] = [
            &|frame, _, _| frame.fill_rect([0.0, 0.0, 4.0, 4.0], tint),
            &|frame, square, _| frame.draw(square, &glass, whole.tinted(tint)),
            &|frame, _, _| frame.set_background(tint),
            &|frame, square, plain| frame.draw(square, plain, whole.tinted(tint)),
        ];
        for draw in ways {
            let read = stage.read(&target, |frame, square, plain| {
                frame.begin_view(View::new().target(&target).background(Color::TRANSPARENT));
                draw(frame, square, plain);
            });
            let texel = &read.bytes()[..4];
            assert!(texel.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 1), "{texel:?}");
        }
    }
    let added = stage.read(&target, |frame, square, _| {
        frame.begin_view(View::new().target(&target).background(Color::TRANSPARENT));
        frame.draw(square, &glow, HERE.scaled(2.0).tinted(Color::RED.with_alpha(0.2)));
    });
    assert_eq!(added.bytes()[..4], [255, 0, 0, 51]);
}

#[test]
fn a_see_through_background_covers_as_much_as_its_alpha_says() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([SIDE; 2], TextureFormat::Srgba8));
    let picture = stage.picture(|frame, _, _| {
        frame.draw_sprite(Sprite::new(&target).at([0.0; 2]));
        frame.begin_view(View::new().target(&target).background(Color::WHITE.with_alpha(0.25)));
    });
    assert_near(middle(&picture), srgb([0.25; 3]));
}
