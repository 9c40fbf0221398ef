//! Shadows, held to rays that the CPU casts.

use twinframe::DrawError;
use twinframe::glam::Quat;

use super::*;

/// The centres and the sizes of some boxes: one on the ground, a thin wall, and one in the air.
const BOXES: [[Vec3; 2]; 3] = [
    [Vec3::new(-1.5, 0.5, 0.0), Vec3::ONE],
    [Vec3::new(1.0, 0.75, -3.0), Vec3::new(3.0, 1.5, 0.02)],
    [Vec3::new(1.5, 1.2, 1.0), Vec3::new(0.6, 0.2, 1.5)],
];

/// Whether a ray meets any of them within a distance, when each is larger by this margin.
fn is_blocked([origin, way]: [Vec3; 2], distance: f32, margin: f32) -> bool {
    BOXES.into_iter().any(|[center, size]| {
        let half = (size / 2.0 + margin).max(Vec3::splat(0.005));
        let [a, b] = [center - half, center + half].map(|it| (it - origin) / way);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(distance)
    })
}

/// `light` gives the direction to it from a point, the distance, and what arrives from it.
#[track_caller]
fn assert_shadows(
    studio: &mut Studio,
    camera: Camera,
    (lights, lamps): (&[Light], &[Lamp]),
    light: impl Fn(Vec3) -> (Vec3, f32, f32),
) {
    let picture = studio.shoot(camera, lamps, |frame, studio| {
        lights.iter().for_each(|&it| frame.add_light(it));
        studio.draw_tiles(frame, &studio.chalk);
        for [center, size] in BOXES {
            frame.draw(&studio.cube, &studio.chalk, HERE.stretched(size).translated(center));
        }
    });
    let mut counts = [0; 2];
    for (seen, ray) in picture.with_rays(camera).filter(|it| !is_blocked(it.1, f32::MAX, 0.01)) {
        let Some(point) = on_ground(ray).filter(|it| it.length() < 12.0) else { continue };
        let (way, distance, arriving) = light(point);
        // Between the two lies the soft edge.
        let [is_near_shadow, is_in_shadow] =
            [0.1, -0.1].map(|margin| is_blocked([point, way], distance, margin));
        if is_near_shadow == is_in_shadow {
            let expected = if is_in_shadow { 0.0 } else { arriving * way.y };
            check((seen.x - expected).abs() <= 0.002 + 0.02 * expected, (point, seen.x, expected));
            counts[usize::from(is_in_shadow)] += usize::from(arriving > 0.0);
        }
    }
    assert!(counts[0] > 100 && counts[1] > 5, "{counts:?}");
}

fn overview() -> Camera {
    Camera::perspective(0.9, 0.1, 200.0).look_at([2.0, 7.0, 6.0], [0.0, 0.0, -1.0])
}

#[test]
fn the_suns_shadows_fall_where_rays_say_with_no_acne_or_leak_at_the_defaults() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default());
    let parallel = Camera::orthographic(12.0, 0.0, 30.0).look_at([4.0, 5.0, 6.0], [0.0; 3]);
    let endless = Camera::perspective(0.9, 0.1, f32::INFINITY)
        .look_at([0.0, 3.0, 6.0], [0.0; 3])
        .reversed_depth();
    for (camera, to_sun) in
        [(overview(), [0.5, 0.6, -0.6]), (endless, [-0.3, 0.2, -0.9]), (parallel, [0.0, 1.0, 0.0])]
    {
        let to_sun = Vec3::from(to_sun).normalize();
        let lights = [
            Light::point([0.0; 3], Color::BLACK, 0.0),
            Light::directional(-to_sun, Color::WHITE, 1.0),
        ];
        assert_shadows(&mut studio, camera, (&lights, &[]), |_| (to_sun, f32::MAX, 1.0));
    }
}

#[test]
fn so_do_those_of_point_and_spot_lamps_in_any_tile() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().size(1024));
    let (position, range, axis) =
        (Vec3::new(0.2, 3.0, -0.5), 20.0, Vec3::new(0.1, -1.0, 0.1).normalize());
    for (cone, others) in [(None, 0), (Some([0.7, 0.9]), 5), (Some([1.2, 1.5]), 3)] {
        let lamp = Lamp::point(position, Color::WHITE, 9.0, range).shadows(true);
        let mut lamps = vec![
            Lamp::point([0.0, 1.0, 0.0], Color::BLACK, 0.0, 3.0)
                .spot(Vec3::X, 0.1, 0.2)
                .shadows(true);
            others
        ];
        lamps.push(cone.map_or(lamp, |[inner, outer]| lamp.spot(axis, inner, outer)));
        assert_shadows(&mut studio, overview(), (&[], &lamps), |point| {
            let (way, distance) = (position - point).normalize_and_length();
            let within = cone.map_or(1.0, |[inner, outer]: [f32; 2]| {
                ((-way.dot(axis) - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0)
            });
            (way, distance, 9.0 * (within * (1.0 - (distance / range).powi(4)) / distance).powi(2))
        });
    }
}

#[test]
fn a_shadows_soft_edge_stays_where_it_is_as_the_camera_moves_and_turns() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().size(64).cascades(1).distance(12.0));
    // Each step is of whole pixels, or a quarter turn, so the same points of the ground are seen.
    let mut shoot = |pixels: f32, turn: f32| {
        let rotation =
            Quat::from_rotation_y(turn) * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
        let camera = Camera::orthographic(8.0, 0.0, 20.0)
            .placed(Transform::from(rotation).translated([pixels / 8.0, 6.0, 0.0]));
        studio.shoot(camera, &[], |frame, studio| {
            frame.add_light(Light::directional([-0.6, -0.8, 0.0], Color::WHITE, 1.25));
            frame.draw(&studio.panel, &studio.chalk, ground());
            frame.draw(
                &studio.cube,
                &studio.chalk,
                Transform::at(5.25, 7.0, 0.0).scaled(1.5).rotated(Vec3::ONE, 0.5),
            );
        })
    };
    let first = shoot(0.0, 0.0);
    check(first.0.iter().filter(|it| (0.1..0.9).contains(&it.x)).count() > 50, "its edge is hard");
    for pixels in [1, 2, 7] {
        let moved = shoot(pixels as f32, 0.0);
        (0..SIDE * 50).for_each(|n| {
            assert_light(moved.at(n / SIDE, n % SIDE), first.at(n / SIDE + pixels, n % SIDE), 0.01)
        });
    }
    let turned = shoot(0.0, std::f32::consts::FRAC_PI_2);
    (0..SIDE * SIDE).for_each(|n| {
        assert_light(turned.at(SIDE - 1 - n % SIDE, n / SIDE), first.at(n / SIDE, n % SIDE), 0.01)
    });
}

/// What is drawn at a Z of 12, behind the camera, shades the panel in front of it.
fn shadow_of(studio: &mut Studio, draw: impl FnOnce(&mut Frame, &Studio, Transform)) -> Lit {
    studio.shoot(head_on(), &[], |frame, studio| {
        frame.add_light(Light::directional(Vec3::NEG_Z, Color::WHITE, 1.0));
        frame.draw(&studio.panel, &studio.chalk, HERE);
        draw(frame, studio, Transform::at(0.0, 0.0, 12.0));
    })
}

#[test]
fn cut_outs_posed_meshes_scenes_and_the_backs_of_walls_cast_their_shape() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().cascades(1).size(512));
    let halves =
        TextureData::new([2, 1], TextureFormat::Srgba8, [255, 255, 255, 255, 0, 0, 0, 0]).unwrap();
    let halves = studio.stage.texture(halves.filter(Filter::Nearest));
    for material in [Material::lit(), Material::unlit(), Material::lit().clearcoat(1.0, 0.0)] {
        let leaf = studio.stage.effect(material.color_map(&halves).alpha_mask(0.5));
        let picture =
            shadow_of(&mut studio, |frame, studio, at| frame.draw(&studio.panel, &leaf, at));
        assert_light(Vec3::new(picture.at(16, 32).x, picture.at(48, 32).x, 0.0), Vec3::Y, 0.01);
    }

    let model = studio.stage.resources.model(Gltf::rigged().load()).unwrap();
    let (mut posed, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
    pose.nodes_mut()[model.tree().find_node("root").unwrap()].translation.x = -0.75;
    posed.set_pose(&pose).unwrap();
    let picture = shadow_of(&mut studio, |frame, _, at| posed.draw(frame, at));
    assert_light(Vec3::new(picture.at(16, 24).x, picture.at(40, 24).x, 0.0), Vec3::Y, 0.01);

    let scene = studio.stage.resources.scene("wall").unwrap();
    scene
        .insert(
            &studio.panel,
            &studio.chalk,
            Transform::at(0.0, 0.0, 12.0).rotated(Vec3::Y, std::f32::consts::PI),
        )
        .unwrap();
    for (shadows, expected) in [
        (Shadows::default(), 0.0),
        (Shadows::default().two_sided(false), 1.0),
        (Shadows::default().layers(1), 1.0),
    ] {
        studio.renderer.set_shadows(shadows.cascades(1).size(512));
        let picture = shadow_of(&mut studio, |frame, _, _| {
            frame.set_layers(2);
            frame.draw_scene(&scene);
        });
        assert_light(picture.middle(), Vec3::splat(expected), 0.01);
    }
}

#[test]
fn maps_past_the_limit_are_reported_with_the_line_and_those_out_of_sight_do_not_count() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().size(256).lamp_size(32));
    let most = twinframe::limits::MAX_SHADOW_MAPS / 6;
    let lamp =
        |x: f32| Lamp::point([x, 0.0, 1.0], Color::WHITE, 1.0 / most as f32, 40.0).shadows(true);
    let chalk = studio.chalk.clone();
    let mut draw = |lamps: &[Lamp]| {
        studio.stage.try_picture(|frame, _, _| {
            frame.draw(&studio.panel, &chalk, HERE);
            studio.renderer.render(frame, lamps).unwrap();
        })
    };
    let mut lamps = [vec![lamp(0.0); most], vec![lamp(99.0); 500]].concat();
    let (submitted, picture) = draw(&lamps);
    assert_eq!(submitted, Ok(()));
    assert_near(middle(&picture), WHITE);
    lamps.push(lamp(0.0));
    assert_eq!(skipped(draw(&lamps).0), DrawError::TooManyShadowMaps);
}

#[test]
fn an_orthographic_camera_has_shadows_on_both_sides_of_itself() {
    let mut studio = Studio::new();
    studio.renderer.set_shadows(Shadows::default().distance(5.0).size(512));
    for z in [-3.0, 0.0, 3.0] {
        let lit = studio.shoot(Camera::orthographic(2.0, -500.0, 500.0), &[], |frame, it| {
            frame.add_light(Light::directional([-1.0, 0.0, -1.0], Color::WHITE, 1.0));
            frame.draw(&it.panel, &it.chalk, Transform::at(0.0, 0.0, z));
            frame.draw(&it.panel, &it.chalk, Transform::at(2.0, 0.0, z + 1.0));
        });
        assert_light(lit.at(16, 32), [0.5_f32.sqrt(); 3], 0.02);
        assert_light(lit.at(48, 32), [0.0; 3], 0.02);
    }
}

#[test]
fn a_scenes_object_casts_at_the_level_of_detail_that_the_camera_sees() {
    let mut studio = Studio::new();
    // To the camera it is 90 pixels across, and to this map far fewer.
    studio.renderer.set_shadows(Shadows::default().distance(20.0).cascades(1).size(256));
    let mut mesh = MeshData::lit_rectangle(2.0, 2.0);
    mesh = mesh.add_level_of_detail(&MeshData::empty::<ModelVertex>().unwrap(), 60.0).unwrap();
    let scene = studio.stage.resources.scene("").unwrap();
    scene.insert(&studio.stage.mesh(mesh), &studio.chalk, Transform::at(2.0, 0.0, 1.0)).unwrap();
    let lit = studio.shoot(head_on(), &[], |frame, it| {
        frame.add_light(Light::directional([-1.0, 0.0, -1.0], Color::WHITE, 1.0));
        frame.draw(&it.panel, &it.chalk, HERE);
        frame.draw_scene(&scene);
    });
    assert_light(lit.at(10, 32), [0.5_f32.sqrt(); 3], 0.02);
    assert_light(lit.at(52, 32), [0.0; 3], 0.02);
}
