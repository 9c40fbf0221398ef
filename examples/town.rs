//! A town to fly through, as one `Scene`. A frame moves the cars and draws the scene, and the GPU does the rest: it
//! leaves out what is outside the view or behind a house, and picks each tree's level of detail.

use std::f32::consts::{PI, TAU};

use twinframe::SceneCounts;
use twinframe::glam::{EulerRot, Quat, Vec3};
use twinframe::prelude::*;

/// From one street's middle to the next, and the side of the block between.
const PITCH: f32 = 40.0;
const BLOCK: f32 = 30.0;
const STOREY: f32 = 3.0;
const CAR_SPEED: f32 = 9.0;
const SKY: Color = Color::hex(0xa9c9ec);
const HELP: &str = "W A S D fly   Space and Shift rise and sink   arrows or a drag look   O occlusion culling   Esc quits";

struct Car {
    /// Its body and its cabin.
    parts: [ObjectId; 2],
    start: Transform,
    color: Color,
}

struct Town {
    scene: Scene,
    cars: Vec<Car>,
    side: f32,
    font: Font,
    eye: Vec3,
    yaw: f32,
    pitch: f32,
    has_occlusion_culling: bool,
}

/// Inserts boxes and trees. The scene keeps the meshes and the materials alive.
struct Builder<'a> {
    scene: &'a Scene,
    cube: Mesh,
    crown: Mesh,
    matte: Effect,
    glossy: Effect,
    random: fastrand::Rng,
}

impl Builder<'_> {
    /// `explain` then names the caller's line.
    #[track_caller]
    fn add_box(&self, center: Vec3, size: [f32; 3], color: u32) -> twinframe::Result<ObjectId> {
        let at = Transform::IDENTITY.stretched(size).translated(center);
        self.scene.insert(&self.cube, &self.matte, at.tinted(Color::hex(color)))
    }

    fn pick(&mut self, colors: &[u32]) -> u32 {
        colors[self.random.u32(..colors.len() as u32) as usize]
    }

    fn add_house(&mut self, foot: Vec3) -> twinframe::Result<()> {
        let storeys = 3 + self.random.u32(..3) * self.random.u32(1..4);
        let height = STOREY * storeys as f32;
        let color = self.pick(&[0xe3cfae, 0xc98f70, 0xd9d4c7, 0xa9b7a0, 0xb9675a, 0xe8d58f]);
        self.add_box(foot.with_y(height / 2.0), [12.0, height, 12.0], color)?;
        self.add_box(foot.with_y(height + 0.2), [12.6, 0.4, 12.6], 0x5b5552)?;
        for n in 0..12 * storeys {
            let (wall, column, storey) = (n % 4, n / 4 % 3, n / 12);
            let window =
                Transform::at(3.6 * (column as f32 - 1.0), STOREY * (storey as f32 + 0.55), 6.0);
            let at = Transform::IDENTITY.rotated(Vec3::Y, wall as f32 * PI / 2.0)
                * window.stretched([1.7, 1.6, 0.2]);
            let pane = Color::hex(self.pick(&[0x2c3f55, 0x35506b, 0x24303f, 0x4a6b88]));
            self.scene.insert(
                &self.cube,
                &self.glossy,
                (Transform::IDENTITY.translated(foot) * at).tinted(pane),
            )?;
        }
        Ok(())
    }

    fn add_tree(&mut self, foot: Vec3) -> twinframe::Result<()> {
        self.add_box(foot.with_y(1.2), [0.3, 2.4, 0.3], 0x5a4030)?;
        let at =
            Transform::IDENTITY.scaled(1.1 + 0.5 * self.random.f32()).translated(foot.with_y(3.2));
        let green = Color::hex(self.pick(&[0x4f8a3c, 0x6a9c42, 0x3f7540]));
        self.scene.insert(&self.crown, &self.matte, at.tinted(green)).map(drop)
    }

    fn add_block(&mut self, center: Vec3) -> twinframe::Result<()> {
        self.add_box(center, [BLOCK, 0.3, BLOCK], 0xa8a59e)?;
        for quarter in 0..4 {
            let turned = |x, z| {
                center + Quat::from_rotation_y(quarter as f32 * PI / 2.0) * Vec3::new(x, 0.0, z)
            };
            self.add_house(turned(6.5, 6.5))?;
            [-9.0, 0.0, 9.0]
                .into_iter()
                .try_for_each(|x| self.add_tree(turned(x, BLOCK / 2.0 - 0.7)))?;
        }
        Ok(())
    }

    /// It drives along -Z from `start`.
    fn add_car(&mut self, start: Transform) -> twinframe::Result<Car> {
        let part = || self.scene.insert(&self.cube, &self.glossy, start);
        let parts = [part()?, part()?];
        let color = Color::hex(self.pick(&[0xc0392b, 0xf1f1ec, 0x2e6fb0, 0xe6b422]));
        Ok(Car { parts, start, color })
    }
}

/// A ball of radius 1, with so many rows of triangles.
fn ball(rows: u32) -> twinframe::Result<MeshData> {
    let (columns, grid) =
        (2 * rows, |across, down| (0..down).flat_map(move |y| (0..across).map(move |x| (x, y))));
    let vertices = grid(columns + 1, rows + 1).map(|(x, y)| {
        let turn = Quat::from_euler(
            EulerRot::YXZ,
            TAU * x as f32 / columns as f32,
            PI * y as f32 / rows as f32,
            0.0,
        );
        ModelVertex::new(turn * Vec3::Y, turn * Vec3::Y, [0.0; 2])
    });
    let indices = grid(columns, rows).flat_map(|(x, y)| {
        let [top, bottom] = [y, y + 1].map(|row| row * (columns + 1) + x);
        [bottom, bottom + 1, top + 1, bottom, top + 1, top]
    });
    MeshData::new(Vec::from_iter(vertices), Vec::from_iter(indices))
}

impl Town {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let (resources, blocks) = (ctx.resources(), ctx.option("blocks").unwrap_or(20_u8));
        let (scene, side) = (resources.scene("town")?, PITCH * f32::from(blocks));
        let crown =
            ball(16)?.add_level_of_detail(&ball(6)?, 60.0)?.add_level_of_detail(&ball(3)?, 15.0)?;
        let mut builder = Builder {
            scene: &scene,
            cube: resources.mesh(MeshData::lit_cube(1.0).label("cube"))?,
            crown: resources.mesh(crown.label("crown"))?,
            matte: resources.effect(Material::lit().roughness(0.9).label("matte"))?,
            glossy: resources.effect(Material::lit().roughness(0.3).label("glossy"))?,
            random: fastrand::Rng::with_seed(1),
        };
        builder.add_box(
            Vec3::new(side / 2.0, -0.1, side / 2.0),
            [side + 2000.0, 0.2, side + 2000.0],
            0x55565a,
        )?;
        let mut cars = Vec::new();
        for [x, z] in (0..blocks)
            .flat_map(|x| (0..blocks).map(move |z| [x, z].map(|it| PITCH * f32::from(it))))
        {
            builder.add_block(Vec3::new(x + PITCH / 2.0, 0.0, z + PITCH / 2.0))?;
            for (lane, turn) in [(2.0, 0.0), (-2.0, PI)] {
                let start = Transform::at(x + lane, 0.0, z + 30.0 * builder.random.f32());
                cars.push(builder.add_car(start.rotated(Vec3::Y, turn))?);
            }
        }
        let eye = Vec3::new(PITCH * f32::from(blocks / 2) - 1.0, 5.0, side - PITCH + 3.0);
        let font = Font::built_in(resources);
        Ok(Self {
            scene,
            cars,
            side,
            font,
            eye,
            yaw: -0.3,
            pitch: 0.08,
            has_occlusion_culling: true,
        })
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    fn move_cars(&self, seconds: f32) -> twinframe::Result<()> {
        let shapes = [
            Transform::at(0.0, 0.6, 0.0).stretched([1.8, 0.8, 4.2]),
            Transform::at(0.0, 1.25, 0.3).stretched([1.6, 0.5, 2.1]),
        ];
        for Car { parts, start, color } in &self.cars {
            let [x, _, z] = start.transform_point([0.0, 0.0, -CAR_SPEED * seconds]);
            let at = Transform::at(x, 0.0, z.rem_euclid(self.side));
            self.scene.set_instance(parts[0], (at * shapes[0]).tinted(*color))?;
            self.scene.set_instance(parts[1], (at * shapes[1]).tinted(Color::hex(0x24303f)))?;
        }
        Ok(())
    }
}

impl Game for Town {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let (input, seconds) = (ctx.input(), ctx.clock().step_seconds());
        let axis = |less, more| f32::from(input.is_down(more)) - f32::from(input.is_down(less));
        let [right, down] =
            if input.is_mouse_down(MouseButton::Left) { input.mouse_motion() } else { [0.0; 2] };
        self.yaw -= 1.5 * seconds * axis(Key::Left, Key::Right) + 0.004 * right;
        self.pitch =
            (self.pitch + seconds * axis(Key::Down, Key::Up) - 0.004 * down).clamp(-1.5, 1.5);
        let ahead = self.rotation() * Vec3::new(axis(Key::A, Key::D), 0.0, axis(Key::W, Key::S));
        self.eye += 30.0 * seconds * (ahead + axis(Key::Shift, Key::Space) * Vec3::Y);
        self.eye.y = self.eye.y.max(1.0);

        self.has_occlusion_culling ^= input.was_pressed(Key::O);
        self.scene.set_occlusion_culling(self.has_occlusion_culling);
        if input.by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        self.move_cars(ctx.clock().simulation_seconds() as f32)?;
        let camera = Camera::perspective(1.0, 0.2, f32::INFINITY).reversed_depth();
        frame.set_camera(camera.placed(Transform::from(self.rotation()).translated(self.eye)));
        frame.set_background(SKY);
        frame.add_light(Light::directional([0.55, -0.7, -0.45], Color::hex(0xfff1d6), 1.1));
        frame.add_light(Light::ambient(SKY, 0.5));
        frame.draw_scene(&self.scene);

        let SceneCounts { drawn, outside_view, occluded, .. } = ctx.scene_counts();
        let counts = format!(
            "{} objects: {drawn} drawn, {outside_view} outside the view, {occluded} occluded",
            self.scene.len()
        );
        frame.fill_rect([0.0, 0.0, frame.size().width as f32, 50.0], Color::BLACK.with_alpha(0.8));
        frame.draw_text(self.font.text(&counts, 16.0).at([10.0, 6.0]));
        frame.draw_text(self.font.text(HELP, 12.0).at([10.0, 29.0]));
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("A town to fly through")
        .option::<u8>("blocks", "COUNT", "Blocks along each side [default: 20]")
        .run(Town::new)
}
