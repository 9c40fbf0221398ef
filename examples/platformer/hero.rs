//! The fox: how it runs and jumps, and how it looks.

use twinframe::Input;
use twinframe::glam::Vec2;
use twinframe::prelude::*;

/// In pixels and seconds.
const SPEED: f32 = 100.0;
const JUMP: f32 = 280.0;
const GRAVITY: f32 = 720.0;
/// A jump still works this long after it has run off an edge.
const GRACE: f32 = 0.1;
/// The corners of its body, from between its feet.
const BODY: [Vec2; 4] =
    [Vec2::new(-4.0, -0.01), Vec2::new(4.0, -0.01), Vec2::new(-4.0, -13.0), Vec2::new(4.0, -13.0)];

pub struct Hero {
    /// In the last step and in this one.
    feet: [Vec2; 2],
    velocity: Vec2,
    seconds_in_air: f32,
    faces_left: bool,
    idle: Animation,
    run: Animation,
    jump: Animation,
}

impl Hero {
    pub fn new(resources: &Resources, feet: Vec2) -> GameResult<Self> {
        let picture = Sprite::upload(
            resources,
            Image::decode("hero.png", include_bytes!("assets/hero.png"))?,
        )?;
        let sheet = Sheet::new(&picture, [16, 16])?;
        let (idle, run, jump) =
            (sheet.animation(0..2, 0.5)?, sheet.animation(2..6, 0.09)?, sheet.animation([6], 1.0)?);
        Ok(Self {
            feet: [feet; 2],
            velocity: Vec2::ZERO,
            seconds_in_air: 0.0,
            faces_left: false,
            idle,
            run,
            jump,
        })
    }

    pub fn feet(&self) -> Vec2 {
        self.feet[1]
    }

    pub fn place(&mut self, feet: Vec2) {
        (self.feet, self.velocity) = ([feet; 2], Vec2::ZERO);
    }

    pub fn begin_step(&mut self) {
        self.feet[0] = self.feet[1];
    }

    pub fn step(&mut self, input: &Input, seconds: f32, is_solid: impl Fn(Vec2) -> bool) {
        let pad = input.gamepad();
        let held = |key, button| f32::from(input.is_down(key) || pad.is_down(button));
        let run = held(Key::Right, GamepadButton::Right) - held(Key::Left, GamepadButton::Left)
            + pad.left_stick()[0];
        self.velocity.x = SPEED * run.clamp(-1.0, 1.0);
        self.faces_left = run < 0.0 || self.faces_left && run == 0.0;

        if (input.was_pressed(Key::Space) || pad.was_pressed(GamepadButton::South))
            && self.seconds_in_air < GRACE
        {
            (self.velocity.y, self.seconds_in_air) = (-JUMP, GRACE);
        }
        // Letting go early makes a lower jump.
        let is_cut_short = self.velocity.y < 0.0 && held(Key::Space, GamepadButton::South) == 0.0;
        self.velocity.y += GRAVITY * seconds * if is_cut_short { 3.0 } else { 1.0 };
        self.seconds_in_air += seconds;

        // One axis at a time, so that it slides along walls. No move is as long as a tile.
        for axis in [0, 1] {
            let mut to = self.feet[1];
            to[axis] += (self.velocity[axis] * seconds).clamp(-8.0, 8.0);
            if BODY.iter().any(|&corner| is_solid(to + corner)) {
                if axis == 1 && self.velocity.y > 0.0 {
                    (self.feet[1].y, self.seconds_in_air) = ((to.y / 16.0).floor() * 16.0, 0.0);
                }
                self.velocity[axis] = 0.0;
            } else {
                self.feet[1] = to;
            }
        }
    }

    pub fn draw(&self, frame: &mut Frame, seconds: f64, between: f32) {
        let animation = match self.feet[0].x != self.feet[1].x {
            _ if self.seconds_in_air > 0.0 => &self.jump,
            true => &self.run,
            false => &self.idle,
        };
        let feet = self.feet[0].lerp(self.feet[1], between);
        frame.draw_sprite(
            animation.frame(seconds).at(feet).origin([8.0, 16.0]).flip_x(self.faces_left),
        );
    }
}
