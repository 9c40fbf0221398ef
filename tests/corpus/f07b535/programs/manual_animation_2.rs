use twinframe::prelude::*;
use twinframe::{NodeTree, PoseMask, glam::Quat};

/// Runs with its legs, waves from its chest up, and looks to one side.
fn run_and_wave(tree: &NodeTree, seconds: f32) -> twinframe::Result<Pose> {
    let (mut pose, mut waving) = (Pose::new(tree), Pose::new(tree));
    let [run, wave] = [tree.clip("Run")?, tree.clip("Wave")?];
    pose.sample(run, seconds % run.seconds())?;
    waving.sample(wave, seconds % wave.seconds())?;
    pose.blend(&waving, 1.0, Some(&PoseMask::new(tree).with("chest", 1.0)?))?;
    pose.nodes_mut()[tree.find_node("head")?].rotation *= Quat::from_rotation_y(0.5);
    Ok(pose)
}
