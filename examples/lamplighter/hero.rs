//! The player's character, and the camera that follows it.

use twinframe::glam::{Quat, Vec2, Vec3};
use twinframe::prelude::*;
use twinframe::{Input, PoseMask};

use super::art::Art;
use super::crowd::Figure;
use super::land;

const SPEED: f32 = 7.0;
const SWING_SECONDS: f32 = 0.5;

/// What moves in steps. A frame shows a moment between the last two.
#[derive(Clone, Copy)]
struct Stance {
    at: Vec2,
    /// The angles about Y of the body, and of the camera.
    facing: f32,
    yaw: f32,
    /// From 1 down to 0, while the torch is swung.
    swing: f32,
}

pub struct Hero {
    figure: Figure,
    now: Stance,
    before: Stance,
    velocity: Vec2,
    /// The arm that holds the torch does not swing with the legs.
    arm: PoseMask,
    rest: Pose,
}

impl Hero {
    pub fn new(art: &Art, at: Vec2) -> GameResult<Self> {
        let (tree, now) =
            (art.walker.tree(), Stance { at, facing: std::f32::consts::PI, yaw: 0.0, swing: 0.0 });
        let mut rest = Pose::new(tree);
        rest.nodes_mut()[tree.find_node("arm.R")?].rotation =
            Quat::from_rotation_y(-0.9) * Quat::from_rotation_x(-0.5);
        rest.nodes_mut()[tree.find_node("forearm.R")?].rotation = Quat::from_rotation_x(-0.9);
        let (figure, arm) =
            (Figure::new(art, Color::hex(0xd8382c))?, PoseMask::new(tree).with("arm.R", 1.0)?);
        Ok(Self { figure, now, before: now, velocity: Vec2::ZERO, arm, rest })
    }

    pub fn at(&self) -> Vec2 {
        self.now.at
    }

    /// Returns whether it has begun to swing the torch.
    pub fn update(&mut self, input: &Input, seconds: f32) -> GameResult<bool> {
        self.before = self.now;
        let (pad, now) = (input.gamepad(), &mut self.now);
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let dragged =
            if input.is_mouse_down(MouseButton::Right) { input.mouse_motion()[0] } else { 0.0 };
        now.yaw -=
            2.2 * seconds * (axis(Key::Left, Key::Right) + pad.right_stick()[0]) + 0.005 * dragged;

        let stick =
            Vec2::new(axis(Key::A, Key::D), axis(Key::W, Key::S)) + Vec2::from(pad.left_stick());
        let wanted = SPEED * Vec2::from_angle(-now.yaw).rotate(stick.clamp_length_max(1.0));
        self.velocity = self.velocity.move_towards(wanted, 40.0 * seconds);
        now.at = land::push_out(now.at + seconds * self.velocity);
        if wanted != Vec2::ZERO {
            let turn = Vec2::from_angle(now.facing).angle_to(Vec2::new(wanted.y, wanted.x));
            now.facing += turn.clamp(-12.0 * seconds, 12.0 * seconds);
        }
        match self.velocity.length() {
            0.0 => self.figure.stand(),
            speed => self.figure.play(if speed > 3.0 { "Run" } else { "Walk" })?,
        }
        self.figure.player.advance(seconds);

        let swings = now.swing == 0.0
            && (input.was_pressed(Key::Space) || pad.was_pressed(GamepadButton::South));
        now.swing = (now.swing - seconds / SWING_SECONDS).max(0.0);
        if swings {
            (now.swing, self.before.swing) = (1.0, 1.0);
        }
        Ok(swings)
    }

    fn stance(&self, fraction: f32) -> Stance {
        let (before, now, mix) = (self.before, self.now, |a: f32, b: f32| a + (b - a) * fraction);
        Stance {
            at: before.at.lerp(now.at, fraction),
            facing: mix(before.facing, now.facing),
            yaw: mix(before.yaw, now.yaw),
            swing: mix(before.swing, now.swing),
        }
    }

    /// With the way that it is turned.
    pub fn camera(&self, fraction: f32) -> (Camera, Quat) {
        let Stance { at, yaw, .. } = self.stance(fraction);
        let turn = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-0.15);
        let distance = land::room_behind(at, Vec2::new(yaw.sin(), yaw.cos()), 6.2).max(1.2);
        let mut eye = land::on_ground(at) + Vec3::Y * 1.9 + turn * Vec3::new(0.0, 0.4, distance);
        eye.y = eye.y.max(land::height(Vec2::new(eye.x, eye.z)) + 1.0);
        (Camera::perspective(0.9, 0.2, 400.0).placed(Transform::from(turn).translated(eye)), turn)
    }

    /// Poses it, and returns where it stands and where its torch is held.
    fn pose(&mut self, fraction: f32) -> GameResult<[Transform; 2]> {
        let Stance { at, facing, swing, .. } = self.stance(fraction);
        let pose = self.figure.player.pose(fraction)?;
        pose.blend(&self.rest, 1.0, Some(&self.arm))?;
        self.figure.body.set_pose(pose)?;
        let place = Transform::IDENTITY
            .translated(land::on_ground(at))
            .rotated(Vec3::Y, facing + std::f32::consts::TAU * swing * swing);
        let hand = self.figure.body.model().tree().find_node("hand.R")?;
        Ok([place, place * self.figure.body.node_transform(hand)])
    }

    /// As of the last step.
    pub fn flame(&mut self) -> GameResult<Vec3> {
        Ok(self.pose(1.0)?[1].transform_point([0.0, 0.0, 0.78]).into())
    }

    /// Returns where the flame is.
    pub fn draw(&mut self, frame: &mut Frame, art: &Art, fraction: f32) -> GameResult<Vec3> {
        let [place, hand] = self.pose(fraction)?;
        self.figure.draw(frame, art, place);
        frame.draw(&art.torch, &art.matte, hand);
        Ok(hand.transform_point([0.0, 0.0, 0.9]).into())
    }
}
