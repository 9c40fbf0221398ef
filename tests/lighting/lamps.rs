//! Clustered lamps.

use serde_json::json;
use twinframe::{DrawError, limits};

use super::*;

#[test]
fn every_pixel_gets_each_lamp_that_reaches_it_under_any_camera() {
    let (mut studio, mut rng) = (Studio::new(), fastrand::Rng::with_seed(22));
    let low = Camera::perspective(1.2, 0.05, 300.0).look_at([0.0, 2.0, 10.0], [1.0, 0.0, 0.0]);
    let tilted = Camera::orthographic(20.0, -30.0, 30.0).look_at([1.0, 2.0, 1.0], [0.0; 3]);
    let scaled = Camera::perspective(1.0, 0.1, f32::INFINITY)
        .placed(Transform::at(0.0, 5.0, 9.0).rotated(Vec3::X, -0.6).scaled(3.0));
    // The last has so many entries that the grid must be made coarser.
    for (camera, count, most_range) in
        [(low, 3000, 2.0), (tilted, 300, 6.0), (scaled.reversed_depth(), 1, 30.0), (low, 300, 90.0)]
    {
        let all = Vec::from_iter((0..count).map(|_| {
            let position =
                Vec3::new(40.0 * rng.f32() - 20.0, 0.3 + rng.f32(), 40.0 * rng.f32() - 20.0);
            let axis = rng.bool().then(|| {
                (
                    Vec3::new(rng.f32() - 0.5, -0.3, rng.f32() - 0.5).normalize(),
                    0.2 + 1.3 * rng.f32(),
                )
            });
            (position, most_range * (0.5 + 0.5 * rng.f32()), axis)
        }));
        let lamps = Vec::from_iter(all.iter().map(|&(position, range, axis)| {
            let lamp = Lamp::point(position, Color::WHITE, 1.0, range);
            axis.map_or(lamp, |(axis, angle)| lamp.spot(axis, 0.0, angle))
        }));
        let picture = studio.shoot(camera, &lamps, |frame, it| it.draw_tiles(frame, &it.chalk));
        let light_at = |point: Vec3| {
            let each = all.iter().map(|&(position, range, axis)| {
                let (way, distance) = (position - point).normalize_and_length();
                let within = axis.map_or(1.0, |(axis, angle)| {
                    ((-way.dot(axis) - angle.cos()) / (1.0 - angle.cos())).max(0.0)
                });
                way.y * (within * (1.0 - (distance / range).powi(4)).max(0.0) / distance).powi(2)
            });
            each.sum::<f32>()
        };
        let mut lit = 0;
        for (n, (seen, ray)) in picture.with_rays(camera).enumerate() {
            let Some(point) = on_ground(ray).filter(|it| it.length() < 20.0) else { continue };
            // Snapping moves a vertex by up to a sixteenth of a pixel, which far off is much ground.
            let [x, y] = [n as u32 % SIDE, n as u32 / SIDE].map(|it| (129 * it + 64) as f32);
            let shifts = (0..=8_i8).flat_map(|it| [it, -it]).map(f32::from);
            let shifts = shifts.flat_map(|down| [0.0, -8.0, 8.0].map(|across| [across, down]));
            let mut nearby = shifts.map(|[across, down]| {
                let ray = camera.ray([x + across, y + down], [129 * SIDE; 2]);
                light_at(on_ground([ray.origin(), ray.direction()]).unwrap())
            });
            let fits = is_pretended_card()
                || nearby.clone().any(|it| seen.x >= 0.96 * it - 0.01)
                    && nearby.any(|it| seen.x <= 1.04 * it + 0.01);
            assert!(fits, "{count}: {point} has {seen}");
            lit += usize::from(seen.x > 0.0 || is_pretended_card());
        }
        assert!(lit > 100, "{count}: {lit}");
    }
}

#[test]
fn a_wrong_lamp_or_one_too_many_is_reported_and_the_others_shine() {
    let mut studio = Studio::new();
    let (good, far) = (
        Lamp::point([0.0, 0.0, 5.0], Color::GREEN, 25.0, 1e3),
        Lamp::point([1e4; 3], Color::RED, 1.0, 1.0),
    );
    let mut cause = |others: &[Lamp]| {
        let (submitted, picture) = studio.stage.try_picture(|frame, _, _| {
            frame.draw(&studio.panel, &studio.chalk, HERE);
            studio.renderer.render(frame, &[&[good], others].concat()).unwrap();
        });
        assert_near(middle(&picture), GREEN);
        skipped(submitted)
    };
    assert_eq!(cause(&vec![far; limits::MAX_LAMPS]), DrawError::TooManyLamps);
    assert_eq!(cause(&[Lamp::point([0.0; 3], [255.0, 0.0, 0.0], 1.0, 1.0)]), DrawError::Color);
    for (wrong, word) in [
        (Lamp::point([f32::NAN; 3], Color::RED, 1.0, 1.0), "position"),
        (Lamp::point([0.0; 3], Color::RED, -1.0, 1.0), "intensity"),
        (Lamp::point([0.0; 3], Color::RED, 1.0, f32::INFINITY), "range"),
        (far.spot([0.0; 3], 0.1, 0.2), "direction"),
        (far.spot(Vec3::X, 20.0, 30.0), "radians"),
        (far.radius(2.0), "radius"),
    ] {
        let cause = cause(&[wrong]);
        assert!(cause.to_string().contains(word), "{word}");
        assert!(matches!(cause, DrawError::Lamp(1, _) | DrawError::Color), "{cause}");
    }
    // With no lamp left, it stays dark.
    assert_light(
        studio.shoot(head_on(), &[], |frame, it| frame.draw(&it.panel, &it.chalk, HERE)).middle(),
        Vec3::ZERO,
        0.0,
    );
}

#[test]
fn a_models_lights_are_converted_from_lux_and_candela_at_any_scale() {
    let mut studio = Studio::new();
    let pi = std::f32::consts::PI;
    let lights = json!([
        {"type": "directional", "intensity": pi, "color": [1, 0, 0]},
        {"type": "point", "intensity": 8.0 * pi, "color": [0, 1, 0]},
        {"type": "spot", "intensity": 12.0 * pi, "color": [0, 0, 1], "range": 99, "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.2}},
    ]);
    let mut file = Gltf::square();
    file.set("extensions/KHR_lights_punctual/lights", lights);
    for light in 0..3 {
        file.push("nodes", json!({"translation": [0, 0, 2], "extensions": {"KHR_lights_punctual": {"light": light}}}));
    }
    let model = studio.stage.resources.model(file.load()).unwrap();
    for scale in [1.0, 3.0] {
        let mut frame = studio.stage.renderer.begin_frame().unwrap();
        let lamps = Vec::from_iter(Lamp::add_model_lights(&mut frame, &model, HERE.scaled(scale)));
        drop(frame);
        let picture = studio.shoot(head_on(), &lamps, |frame, it| {
            assert_eq!(Lamp::add_model_lights(frame, &model, HERE.scaled(scale)).count(), 2);
            frame.draw(&it.panel, &it.chalk, HERE);
        });
        assert_light(picture.middle(), [1.0, 2.0, 3.0], 0.01);
        check((picture.at(0, 32).z == 0.0) == (scale == 1.0), "the spot's cone");
    }
}
