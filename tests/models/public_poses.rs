//! Khronos's tests of animations and skins, held to what their READMEs say.

use std::path::Path;

use twinframe::glam::{Quat, Vec3};
use twinframe::{NodePose, TriangleMesh};

use super::*;

fn load(folder: &Path, name: &str) -> ModelData {
    let (set, _) = name.split_once('_').unwrap();
    let data =
        ModelData::load(folder.join(format!("Animation_{set}/Animation_{name}.gltf"))).unwrap();
    assert_eq!(data.warnings(), [""; 0]);
    data
}

fn pose_at(data: &ModelData, clip: usize, seconds: f32) -> Pose {
    let mut pose = Pose::new(data.tree());
    data.tree().clips().get(clip).into_iter().for_each(|it| pose.sample(it, seconds).unwrap());
    pose
}

/// The first letters of the properties of a node that differ between two poses.
fn changes(a: NodePose, b: NodePose) -> String {
    let differ = [
        !a.translation.abs_diff_eq(b.translation, 1e-4),
        a.rotation.dot(b.rotation).abs() < 1.0 - 1e-4,
        !a.scale.abs_diff_eq(b.scale, 1e-4),
    ];
    "trs".chars().zip(differ).filter(|it| it.1).map(|it| it.0).collect()
}

#[test]
fn each_node_test_moves_what_it_says_when_it_says() {
    let Some(folder) = test_data("gltf-animation") else { return };
    for (name, clip, times, expected) in [
        ("Node_00", 0, [0.1, 0.4], "t"),
        ("Node_01", 0, [0.1, 0.4], "r"),
        ("Node_02", 0, [0.1, 0.4], "s"),
        ("Node_03", 0, [0.1, 0.4], ""),
        ("Node_03", 0, [0.4, 1.1], "t"),
        ("Node_04", 0, [0.1, 0.4], "t"),
        ("Node_05", 0, [0.1, 0.4], "r"),
        ("NodeMisc_00", 0, [0.1, 0.4], "tr"),
        ("NodeMisc_01", 0, [0.0, 1.0], ""),
        ("NodeMisc_01", 0, [1.0, 1.5], "r"),
        ("NodeMisc_02", 0, [0.0, 1.0], ""),
        ("NodeMisc_02", 0, [1.0, 1.9], "r"),
        ("NodeMisc_02", 0, [2.1, 2.9], "tr"),
        ("NodeMisc_02", 0, [5.0, 5.9], "t"),
        ("NodeMisc_03", 0, [0.0, 9.0], ""),
        ("NodeMisc_05", 0, [0.0, 9.0], ""),
        ("NodeMisc_06", 0, [0.1, 0.4], "t"),
        ("NodeMisc_07", 0, [0.1, 0.4], "r"),
        ("NodeMisc_07", 1, [0.1, 0.4], "t"),
    ] {
        let data = load(&folder, name);
        let [a, b] = times.map(|it| pose_at(&data, clip, it).nodes()[0]);
        assert_eq!(changes(a, b), expected, "{name} {times:?}");
    }
    let node = |name, number| pose_at(&load(&folder, name), 0, 0.5).nodes()[number];
    assert_eq!(node("NodeMisc_03", 0).translation, Vec3::new(-0.1, 0.0, 0.0));
    assert!(
        node("NodeMisc_05", 0).rotation.abs_diff_eq(Quat::from_xyzw(0.0, -0.5, 0.0, 0.866), 1e-3)
    );
    assert!(
        node("NodeMisc_06", 0).rotation.abs_diff_eq(Quat::from_xyzw(0.0, 0.5, 0.0, 0.866), 1e-3)
    );
    // The README has the two axes of these the other way round than their files do.
    for (name, number, axis) in
        [("NodeMisc_04", 0, Vec3::Y), ("NodeMisc_04", 1, Vec3::X), ("NodeMisc_08", 0, Vec3::X)]
    {
        assert!(
            node(name, number).rotation.xyz().normalize().abs().abs_diff_eq(axis, 1e-4),
            "{name}"
        );
    }
    for name in ["SamplerType_01", "SamplerType_02"] {
        assert_eq!(changes(node(name, 0), node("SamplerType_00", 0)), "");
    }
}

#[test]
fn each_skin_test_has_the_shape_that_it_says() {
    let Some(folder) = test_data("gltf-animation") else { return };
    let stage = Stage::new();
    let shape = |name: &str, seconds| {
        let data = load(&folder, name);
        let pose = pose_at(&data, 0, seconds);
        let mut posed = PosedModel::new(&stage.resources.model(data).unwrap());
        posed.set_pose(&pose).unwrap();
        posed.triangles().unwrap()
    };
    let is_alike = |a: &TriangleMesh, b: &TriangleMesh| {
        let mut pairs = a.positions.iter().zip(&b.positions);
        a.triangles == b.triangles
            && pairs.all(|(&a, &b)| Vec3::from(a).abs_diff_eq(b.into(), 3e-3))
    };
    for number in 0..12 {
        let name = format!("Skin_{number:02}");
        assert_eq!(
            !is_alike(&shape(&name, 0.0), &shape(&name, 0.7)),
            [1, 4, 7, 9].contains(&number),
            "{name}"
        );
    }
    // The skinned node's own transform is ignored, and a joint may be a root.
    for name in ["Skin_02", "Skin_06"] {
        assert!(is_alike(&shape(name, 0.0), &shape("Skin_00", 0.0)), "{name}");
    }
    for name in ["SkinType_01", "SkinType_02", "SkinType_03"] {
        assert!(is_alike(&shape(name, 0.7), &shape("SkinType_00", 0.7)), "{name}");
    }
    let twice = shape("Skin_11", 0.0).positions;
    assert_ne!(twice[..twice.len() / 2], twice[twice.len() / 2..]);
}
