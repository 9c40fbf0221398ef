//! A thousand characters, each at its own time in its own clip. Add `--stats` to see them leave as a few Vulkan commands.
//!
//! Click one: it glows, is handed a flag, and fades to its next clip. Give a model's path to see a crowd of that.

use std::f32::consts::TAU;
use std::path::PathBuf;

use twinframe::glam::Vec3;
use twinframe::prelude::*;

/// Between two characters, which are scaled to a size of 2.
const SPACING: f32 = 1.7;

struct Character {
    place: Transform,
    player: AnimationPlayer,
    clip: usize,
    body: PosedModel,
}

pub(crate) struct Crowd {
    characters: Vec<Character>,
    pub(crate) chosen: Option<usize>,
    /// The model in one colour, and seen through anything.
    highlight: Model,
    /// The node that holds the flag, if the model has one of that name.
    hand: Option<usize>,
    cube: Mesh,
    paint: Effect,
    /// Half the width of the field.
    reach: f32,
}

impl Crowd {
    pub(crate) fn new(ctx: &mut Context) -> GameResult<Self> {
        let data = match ctx.option::<PathBuf>("model") {
            Some(path) => ModelData::load(path)?,
            None => ModelData::decode("walker.glb", include_bytes!("walker.glb"), |it| {
                std::fs::read(it)
            })?,
        };
        let (resources, count) = (ctx.resources(), ctx.option("count").unwrap_or(1000_u16));
        let model = resources.model(data.centered())?;
        let [min, max] = model.bounds().map(Vec3::from);
        let scale = 2.0 / (max - min).max_element().max(f32::MIN_POSITIVE);

        let (side, mut random) = (f32::from(count).sqrt().ceil(), fastrand::Rng::with_seed(1));
        let reach = SPACING * side / 2.0;
        let characters = (0..count).map(f32::from).map(|number| {
            let [x, z] = [number % side, (number / side).floor()]
                .map(|it| SPACING * (it + 0.3 + 0.4 * random.f32()) - reach);
            let place = Transform::at(x, -min.y * scale, z)
                .scaled(scale)
                .rotated(Vec3::Y, TAU * random.f32());
            let (mut player, clips) = (AnimationPlayer::new(model.tree()), model.tree().clips());
            let clip = random.usize(..clips.len().max(1));
            if let Some(clip) = clips.get(clip) {
                player.play(clip, 0.0);
                player.seek(clip.seconds() * random.f32());
                player.set_speed(0.8 + 0.4 * random.f32());
            }
            Character { place, player, clip, body: PosedModel::new(&model) }
        });
        let glow = model.flat(Color::YELLOW.with_alpha(0.25))?;
        Ok(Self {
            characters: characters.collect(),
            chosen: None,
            highlight: glow.map_effects(|_, data| Some(data.depth_test(false)))?,
            hand: model.tree().find_node("hand.R").ok(),
            cube: resources.mesh(MeshData::lit_cube(1.0))?,
            paint: resources.effect(Material::lit().roughness(0.9))?,
            reach,
        })
    }

    fn camera(&self, ctx: &Context) -> Camera {
        let (sin, cos) = (0.05 * ctx.clock().smooth_seconds() as f32).sin_cos();
        let distance = 0.8 * self.reach + 4.0;
        let eye = [distance * sin, 0.15 * self.reach + 3.0, distance * cos];
        Camera::perspective(0.8, 0.1, 4.0 * distance)
            .look_at(eye, [0.25 * eye[0], 0.5, 0.25 * eye[2]])
    }

    /// The nearest character under the mouse.
    fn pick(&self, ctx: &Context) -> GameResult<Option<usize>> {
        let (ray, mut hits) =
            (self.camera(ctx).ray(ctx.input().mouse_position(), ctx.size()), Vec::new());
        for (number, it) in self.characters.iter().enumerate() {
            hits.extend(it.body.pick_at(ray, it.place)?.map(|hit| (hit.distance, number)));
        }
        Ok(hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1))
    }
}

impl Game for Crowd {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        if ctx.input().was_mouse_pressed(MouseButton::Left) {
            self.chosen = self.pick(ctx)?;
            let clips = self.highlight.tree().clips();
            if let Some(it) =
                self.chosen.filter(|_| !clips.is_empty()).map(|it| &mut self.characters[it])
            {
                it.clip = (it.clip + 1) % clips.len();
                it.player.play(&clips[it.clip], 0.4);
            }
        }
        self.characters.iter_mut().for_each(|it| it.player.advance(ctx.clock().step_seconds()));
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(Color::hex(0xa9c9e8));
        frame.set_camera(self.camera(ctx));
        frame.add_light(Light::ambient(Color::hex(0xdde8ff), 0.4));
        frame.add_light(Light::directional([-0.5, -1.0, -0.6], Color::hex(0xfff2dc), 0.8));
        let width = 2.0 * self.reach + SPACING;
        let ground = Transform::at(0.0, -0.5, 0.0).stretched([width, 1.0, width]);
        frame.draw(&self.cube, &self.paint, ground.tinted(Color::hex(0x6f9455)));

        for (number, it) in self.characters.iter_mut().enumerate() {
            it.body.set_pose(it.player.pose(ctx.clock().step_fraction())?)?;
            let tint = [0.37, 0.59, 0.83].map(|step| 0.82 + 0.18 * (step * number as f32).fract());
            it.body.draw(frame, it.place.tinted(tint));
        }

        let Some(it) = self.chosen.map(|it| &self.characters[it]) else { return Ok(()) };
        it.body.draw_as(frame, &self.highlight, it.place);
        if let Some(hand) = self.hand.map(|hand| it.place * it.body.node_transform(hand)) {
            let pole = Transform::at(0.0, -0.06, 0.35).stretched([0.03, 0.03, 1.0]);
            let cloth = Transform::at(0.0, -0.26, 0.72).stretched([0.01, 0.4, 0.26]);
            frame.draw(&self.cube, &self.paint, hand * pole);
            frame.draw(&self.cube, &self.paint, (hand * cloth).tinted(Color::RED));
        }
        Ok(())
    }
}

pub(crate) fn app() -> App {
    App::new("A crowd. Click a character. Esc quits")
        .optional_path_argument("model", "A glTF file, in place of the built-in character")
        .option::<u16>("count", "N", "How many characters there are [default: 1000]")
}

pub(crate) fn main() -> std::process::ExitCode {
    app().run(Crowd::new)
}
