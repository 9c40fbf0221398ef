//! Rays, and what they hit.

use serde_json::json;
use twinframe::glam::Vec3;
use twinframe::{Error, Ray, SceneModel};

use super::*;

fn down_z(x: f32, y: f32) -> Ray {
    Ray::new([x, y, 10.0], [0.0, 0.0, -3.0])
}

#[test]
fn a_hit_has_its_distance_point_normal_and_side() {
    let (cube, turned) = (
        MeshData::lit_cube(2.0),
        Transform::IDENTITY.rotated(Vec3::Y, std::f32::consts::FRAC_PI_4),
    );
    let hit = cube.pick_at(down_z(0.5, 0.25), turned).unwrap().unwrap();
    assert!(hit.point.abs_diff_eq(Vec3::new(0.5, 0.25, 2_f32.sqrt() - 0.5), 1e-5) && hit.is_front);
    assert!(hit.normal.abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-5));
    assert!(down_z(0.5, 0.25).at(hit.distance).abs_diff_eq(hit.point, 1e-5));

    let inside = cube.pick(Ray::new([0.0; 3], Vec3::X)).unwrap().unwrap();
    assert_eq!((inside.distance, inside.normal, inside.is_front), (1.0, Vec3::NEG_X, false));
    for stretch in [[-1.0, 1.0, 1.0], [1.0, 1.0, 0.0]] {
        let hit = MeshData::lit_rectangle(1.0, 1.0)
            .pick_at(down_z(0.0, 0.0), Transform::IDENTITY.stretched(stretch));
        assert!(hit.unwrap().is_some_and(|it| it.is_front && it.distance == 10.0));
    }
    for miss in
        [down_z(1.01, 0.0), Ray::new([0.0, 0.0, 5.0], Vec3::Z), Ray::new([0.0; 3], [0.0; 3])]
    {
        assert_eq!(cube.pick(miss), Ok(None));
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let ball = MeshData::lit_sphere(1.0);
    let mut all = twinframe::TriangleMesh::default();
    all.add(&ball, Transform::IDENTITY).unwrap();
    for corner in all.positions.iter().step_by(7) {
        let hit = all.pick(Ray::new([0.0; 3], *corner)).unwrap();
        assert!(hit.is_some_and(|it| (it.distance - 1.0).abs() < 1e-3), "{corner:?}");
    }
}

#[test]
fn the_ray_of_a_pixel_hits_a_posed_model_just_where_that_is_drawn() {
    let mut stage = Stage::new();
    let model = stage.resources.model(walker()).unwrap().flat(Color::WHITE).unwrap();
    let (mut posed, mut pose) = (PosedModel::new(&model), Pose::new(model.tree()));
    pose.sample(model.tree().clip("Run").unwrap(), 0.2).unwrap();
    posed.set_pose(&pose).unwrap();
    let place = Transform::at(0.2, -0.9, 0.0).rotated(Vec3::Y, 1.0);
    let perspective =
        Camera::perspective(0.7, 0.1, f32::INFINITY).look_at([1.0, 1.0, 3.0], [0.0; 3]);
    for camera in [perspective, perspective.reversed_depth(), Camera::default()] {
        let picture = stage.picture(|frame, _, _| {
            frame.set_camera(camera);
            posed.draw(frame, place);
        });
        let (mut hits, mut wrong) = (0, 0);
        for [x, y] in (0..SIDE * SIDE).step_by(5).map(|it| [it % SIDE, it / SIDE]) {
            let hit = posed.pick_at(camera.ray([x as f32, y as f32], [SIDE; 2]), place).unwrap();
            assert!(hit.is_none_or(|it| it.node == model.tree().find_node("body").ok()));
            hits += usize::from(hit.is_some());
            wrong += usize::from(hit.is_some() != (rgb(&picture, x, y) == WHITE));
        }
        // A driver snaps vertices to a fraction of a pixel.
        assert!(hits > 50 && wrong <= 4, "{hits} {wrong}");
    }
}

#[test]
fn the_nearest_node_is_picked_in_a_model_and_in_a_scene_unless_it_is_hidden() {
    let (stage, mut file) = (Stage::new(), Gltf::square());
    file.set("nodes/1", json!({"mesh": 0, "translation": [0.25, 0, 1]}));
    let (model, scene) =
        (stage.resources.model(file.load()).unwrap(), stage.resources.scene("").unwrap());
    let node = |hit: twinframe::Result<Option<twinframe::Hit>>| hit.unwrap().and_then(|it| it.node);
    assert_eq!([0.1, 0.3, 0.9].map(|x| node(model.pick(down_z(x, 0.1)))), [Some(0), Some(1), None]);
    let mut posed = PosedModel::new(&model);
    posed.set_visible(1, false);
    assert_eq!(node(posed.pick(down_z(0.3, 0.1))), Some(0));

    let wall = scene
        .insert(&stage.square, &stage.plain, Transform::at(0.0, 0.0, -5.0).scaled(99.0))
        .unwrap();
    let mut placed = SceneModel::new(&scene, &model, Transform::at(7.0, 0.0, 0.0)).unwrap();
    let object = |x| scene.pick(down_z(x, 0.1)).unwrap().unwrap().object.unwrap();
    assert_eq!([7.1, 7.3, 0.3].map(|x| placed.node_of(object(x))), [Some(0), Some(1), None]);
    placed.follow(&posed).unwrap();
    assert_eq!((placed.node_of(object(7.3)), object(7.6)), (Some(0), wall));
}

#[test]
fn a_mesh_is_picked_by_its_latest_contents_if_those_are_kept() {
    let stage = Stage::new();
    assert_eq!(stage.square.pick(down_z(0.9, 0.0)), Ok(None));
    stage.square.replace(MeshData::rectangle(2.0, 2.0, Color::RED)).unwrap();
    assert!(stage.square.pick(down_z(0.9, 0.0)).unwrap().is_some());
    stage.square.replace(MeshData::rectangle(2.0, 2.0, Color::RED).keep_source(false)).unwrap();
    assert!(matches!(stage.square.pick(down_z(0.9, 0.0)), Err(Error::NoTriangles { .. })));
    let scene = stage.resources.scene("").unwrap();
    scene.insert(&stage.square, &stage.plain, Transform::IDENTITY).unwrap();
    assert_eq!(scene.pick(down_z(1.1, 0.0)), Ok(None));
}
