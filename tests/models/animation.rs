//! Clips, poses and the player, with no GPU.

use std::f32::consts::{FRAC_PI_2, PI};

use twinframe::glam::{Quat, Vec3};
use twinframe::{Error, NodePose, NodeTree, PoseMask};

use super::*;

fn sampled(tree: &NodeTree, clip: usize, seconds: f32) -> Pose {
    let mut pose = Pose::new(tree);
    pose.sample(&tree.clips()[clip], seconds).unwrap();
    pose
}

#[track_caller]
fn assert_close(seen: f32, expected: f32) {
    assert!((seen - expected).abs() < 2e-4, "{seen} is not {expected}");
}

fn along_x(all: &[f32]) -> Vec<[f32; 3]> {
    all.iter().map(|&x| [x, 0.0, 0.0]).collect()
}

fn about_z(angle: f32) -> [f32; 4] {
    Quat::from_rotation_z(angle).into()
}

fn angle(node: NodePose) -> f32 {
    let Vec3 { x, y, .. } = node.rotation * Vec3::X;
    y.atan2(x)
}

#[test]
fn each_interpolation_gives_its_curve_and_holds_its_ends() {
    let mut file = Gltf::square();
    file.clip((0, "translation", "STEP"), &[1.0, 3.0], &along_x(&[2.0, 6.0]))
        .clip((0, "translation", "LINEAR"), &[1.0, 3.0], &along_x(&[2.0, 6.0]))
        // The cube of the time, which a spline with the right tangents is exactly.
        .clip(
            (0, "translation", "CUBICSPLINE"),
            &[1.0, 3.0],
            &along_x(&[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]),
        )
        .clip((0, "translation", "LINEAR"), &[1.0, 2.0, 2.0, 3.0], &along_x(&[0.0, 1.0, 5.0, 6.0]));
    let data = file.load();
    for (seconds, expected) in [
        (0.0, [2.0, 2.0, 1.0, 0.0]),
        (1.5, [2.0, 3.0, 3.375, 0.5]),
        (2.0, [2.0, 4.0, 8.0, 5.0]),
        (3.0, [6.0, 6.0, 27.0, 6.0]),
        (9.0, [6.0, 6.0, 27.0, 6.0]),
    ] {
        (0..4).for_each(|it| {
            assert_close(sampled(data.tree(), it, seconds).nodes()[0].translation.x, expected[it])
        });
    }
    assert_eq!(data.tree().clips()[0].seconds(), 3.0);
}

#[test]
fn a_rotation_turns_evenly_and_the_shorter_way() {
    for whole in [0.01, 0.28, 0.3, 1.0, 3.0] {
        for sign in [1.0, -1.0] {
            let keys = [about_z(0.0), about_z(whole).map(|it| sign * it)];
            let data = Gltf::square().clip((0, "rotation", "LINEAR"), &[0.0, 1.0], &keys).load();
            for share in [0.2, 0.5, 0.8] {
                let node = sampled(data.tree(), 0, share).nodes()[0];
                assert_close(angle(node), share * whole);
                assert!(node.rotation.is_normalized());
            }
        }
    }
}

#[test]
fn morph_weights_follow_all_three_interpolations() {
    let mut file = Gltf::rigged();
    file.set(
        "meshes/0/primitives/0/targets/1",
        file.json["meshes"][0]["primitives"][0]["targets"][0].clone(),
    );
    let plain = [0.0, 1.0, 1.0, 0.0].map(|it| [it]);
    let spline = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0].map(|it| [it]);
    file.clip((0, "weights", "STEP"), &[0.0, 1.0], &plain)
        .clip((0, "weights", "LINEAR"), &[0.0, 1.0], &plain)
        .clip((0, "weights", "CUBICSPLINE"), &[0.0, 1.0], &spline);
    let data = file.load();
    for (clip, first) in [0.0, 0.25, 0.15625].into_iter().enumerate() {
        assert_eq!(sampled(data.tree(), clip, 0.25).weights(0), [first, 1.0 - first]);
    }
}

/// Its clips turn the root by a right angle, move the tip from 0 to 4 along X, and widen the square. Each takes 2 seconds.
fn moving() -> ModelData {
    Gltf::rigged()
        .clip((2, "rotation", "LINEAR"), &[0.0, 2.0], &[about_z(0.0), about_z(FRAC_PI_2)])
        .clip((1, "translation", "LINEAR"), &[0.0, 2.0], &along_x(&[0.0, 4.0]))
        .clip((0, "weights", "LINEAR"), &[0.0, 2.0], &[[0.0], [1.0]])
        .load()
}

#[test]
fn poses_blend_add_and_are_masked_on_any_thread() {
    let data = moving();
    let tree = data.tree().clone();
    let work = move || {
        let [root, tip] = ["root", "tip"].map(|it| tree.find_node(it).unwrap());
        let (rest, mut all) = (Pose::new(&tree), Pose::new(&tree));
        tree.clips().iter().for_each(|it| all.apply(it, 2.0).unwrap());
        all.nodes_mut()[tip].scale = Vec3::splat(3.0);
        let check = |pose: &Pose, [turn, x, scale, weight]: [f32; 4]| {
            assert_close(angle(pose.nodes()[root]), turn);
            assert_close(pose.nodes()[tip].translation.x, x);
            assert_close(pose.nodes()[tip].scale.y, scale);
            assert_close(pose.weights(0)[0], weight);
        };

        let mut pose = rest.clone();
        pose.blend(&all, 0.25, None).unwrap();
        check(&pose, [PI / 8.0, 1.0, 1.5, 0.25]);
        pose.add(&all, &rest, 0.5, None).unwrap();
        check(&pose, [3.0 * PI / 8.0, 3.0, 3.0, 0.75]);

        let mask = PoseMask::new(&tree).with("root", 1.0).unwrap().with("tip", 0.5).unwrap();
        pose.reset();
        pose.blend(&all, 1.0, Some(&mask)).unwrap();
        check(&pose, [FRAC_PI_2, 2.0, 2.0, 0.0]);
        pose.sample(&tree.clips()[2], 1.0).unwrap();
        check(&pose, [0.0, 0.0, 1.0, 0.5]);
    };
    std::thread::spawn(work).join().unwrap();
}

#[test]
fn a_clip_fits_another_model_only_by_the_names_of_its_nodes() {
    let (data, again) = (moving(), moving());
    let other = Gltf::square().set("nodes/1", serde_json::json!({"name": "tip"})).load();
    let (clip, mut pose) = (&data.tree().clips()[1], Pose::new(other.tree()));
    assert_eq!(Pose::new(again.tree()).sample(clip, 1.0), Ok(()));
    assert_eq!(pose.sample(clip, 1.0), Err(Error::NodeTreeMismatch));
    assert_eq!(pose.blend(&Pose::new(data.tree()), 1.0, None), Err(Error::NodeTreeMismatch));
    assert_eq!(
        pose.clone().blend(&pose, 1.0, Some(&PoseMask::new(data.tree()))),
        Err(Error::NodeTreeMismatch)
    );

    pose.sample(&clip.retargeted(data.tree(), other.tree()).unwrap(), 1.0).unwrap();
    assert_eq!(pose.nodes()[1].translation, Vec3::new(2.0, 0.0, 0.0));
    let unfit = data.tree().clips()[0].retargeted(data.tree(), other.tree()).unwrap_err();
    assert_eq!(unfit.to_string(), r#"the model has no node "root"; it has "square", "tip""#);
}

#[test]
fn a_player_loops_changes_speed_and_shows_the_moments_between_steps() {
    let data = moving();
    let (tree, mut player) = (data.tree(), AnimationPlayer::new(data.tree()));
    let (clip, tip) = (tree.clip("translation").unwrap(), tree.find_node("tip").unwrap());
    let x = |player: &mut AnimationPlayer, fraction| {
        player.pose(fraction).unwrap().nodes()[tip].translation.x
    };
    player.play(clip, 0.0);
    player.advance(1.5);
    player.play(clip, 0.0);
    player.advance(1.0);
    for (fraction, expected) in [(0.0, 3.0), (0.25, 3.5), (0.75, 0.5), (1.0, 1.0)] {
        assert_close(x(&mut player, fraction), expected);
    }
    player.set_speed(-2.0);
    player.advance(0.5);
    assert_eq!((player.seconds(), player.is_finished()), (1.5, false));

    // After a year, a time in 32 bits would move in steps of two seconds.
    player.set_speed(1.0);
    player.advance(32_000_000.0);
    player.advance(0.125);
    assert_eq!(player.seconds(), 1.625);

    player.play_once(clip, 0.0);
    player.advance(1.5);
    assert!(!player.is_finished());
    player.advance(1.5);
    assert_eq!((x(&mut player, 1.0), player.is_finished()), (4.0, true));
    for left in [3.0, 2.0, 1.0, 0.0] {
        player.stop(1.0);
        player.advance(0.25);
        assert_eq!((x(&mut player, 1.0), player.clip()), (left, None));
    }
    player.advance(0.25);
    assert_eq!(*player.pose(0.5).unwrap(), Pose::new(tree));
}

#[test]
fn a_fade_takes_its_time_and_one_that_is_cut_short_does_not_jump() {
    let data = moving();
    let (tree, mut player) = (data.tree(), AnimationPlayer::new(data.tree()));
    let weight =
        |player: &mut AnimationPlayer, fraction| player.pose(fraction).unwrap().weights(0)[0];
    player.set_speed(0.0);
    player.play_once(tree.clip("weights").unwrap(), 2.0);
    player.seek(2.0);
    player.advance(1.0);
    assert_eq!([0.0, 0.5, 1.0].map(|it| weight(&mut player, it)), [0.0, 0.25, 0.5]);

    player.play(tree.clip("rotation").unwrap(), 4.0);
    player.advance(1.0);
    assert_eq!([0.0, 1.0].map(|it| weight(&mut player, it)), [0.5, 0.75]);
    (0..3).for_each(|_| player.advance(1.0));
    assert_eq!((weight(&mut player, 1.0), player.clip()), (0.0, tree.clip("rotation").ok()));
}

#[test]
fn a_centred_model_moves_as_it_did_but_for_its_place() {
    let spline = along_x(&[1.0, 2.0, 1.0, 1.0, 4.0, 1.0]);
    let data = Gltf::rigged().clip((2, "translation", "CUBICSPLINE"), &[0.0, 1.0], &spline).load();
    let tip = |data: &ModelData| {
        let mut all = Vec::new();
        sampled(data.tree(), 0, 0.3).node_transforms(data.tree(), &mut all).unwrap();
        Vec3::from(all[data.tree().find_node("tip").unwrap()].transform_point([0.0; 3]))
    };
    assert!(
        (tip(&data) - tip(&data.clone().centered())).abs_diff_eq(Vec3::new(0.25, 0.25, 0.0), 1e-6)
    );
}

#[test]
fn a_channel_of_an_unknown_property_is_a_warning() {
    let data =
        Gltf::square().clip((0, "Rotation", "STEP"), &[0.0], &[[0.0; 4]]).try_load().unwrap();
    assert_warning(&data, "an animation of \"Rotation\" is left out");
}

#[test]
fn damaged_rigs_and_keys_are_refused_with_their_cause() {
    let clip = |times: &[f32], values: &[f32]| {
        Gltf::rigged().clip((1, "translation", "LINEAR"), times, &along_x(values)).clone()
    };
    let whole = || clip(&[0.0, 1.0], &[0.0, 1.0]);
    clip(&[0.0, 2.0, 1.0], &[0.0; 3]).assert_refused(
        "animation 0 \"translation\", channel 0: its keys are out of order: key 1 is at 2 s",
    );
    clip(&[0.0, f32::NAN], &[0.0; 2]).assert_refused("time 1 of its keys is NaN");
    clip(&[0.0, 1.0], &[0.0, f32::INFINITY]).assert_refused("value 1 of its keys is inf");
    clip(&[0.0, 1.0], &[0.0]).assert_refused("its 2 keys need 6 numbers, and have 3");
    whole().set("animations/0/channels/0/target/node", 7).assert_refused("there is no node 7");
    whole()
        .set("animations/0/channels/0/target/path", "rotation")
        .assert_refused("3 numbers in each element, and not 4");
    whole().set("animations/0/channels/0/sampler", 1).assert_refused("its sampler is not there");
    whole()
        .joints([[0; 4], [2, 0, 0, 0], [0; 4], [0; 4]])
        .assert_refused("vertex 1 has joint 2, which is out of range: its skin has 2");
    whole().set("skins/0/joints/1", 3).assert_refused("there is no node 3");
    whole().attribute("WEIGHTS_0", &[[f32::NAN; 4]; 4]).assert_refused("weight of vertex 0 is NaN");
    whole().set("nodes/1/children", serde_json::json!([2])).assert_refused("their own ancestors");
}
