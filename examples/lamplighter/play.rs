//! The rules. The torch burns down, a beacon fills it again, wisps drain it, and each villager has a little oil.

use twinframe::glam::{Vec2, Vec3};
use twinframe::prelude::*;

use super::art::{Art, FLAME};
use super::crowd::Crowd;
use super::hero::Hero;
use super::hud::Hud;
use super::land::{self, BEACONS};
use super::menu::Menu;
use super::sparks::{self, Sparks};
use super::wisps::Wisps;
use super::{Shared, daylight};

/// These three are in seconds of flame.
const FULL_TORCH: f32 = 18.0;
const WISP_BITE: f32 = 2.5;
const OIL: f32 = 1.5;
/// How far a swing reaches, and a click.
const SWING: f32 = 4.5;
const THROW: f32 = 24.0;
/// How long the last beacon burns before the menu comes.
const ENDING_SECONDS: f32 = 1.5;

pub struct Play {
    hero: Hero,
    crowd: Crowd,
    wisps: Wisps,
    sparks: Sparks,
    lit: [bool; BEACONS],
    torch: f32,
    seconds: f32,
    /// When the last beacon was lit.
    won_at: Option<f32>,
    /// The farthest that the hero has come, which sets the time of day.
    progress: f32,
}

fn bowl(beacon: usize) -> Vec3 {
    land::on_ground(land::beacon(beacon)) + 3.3 * Vec3::Y
}

fn progress_at(at: Vec2) -> f32 {
    at.y / land::beacon(BEACONS - 1).y
}

impl Play {
    pub fn new(art: &Art, lit: usize) -> GameResult<Self> {
        let start =
            Vec2::new(0.0, lit.checked_sub(1).map_or(-12.0, |it| land::beacon(it).y + 13.0));
        Ok(Self {
            hero: Hero::new(art, start)?,
            crowd: Crowd::new(art)?,
            wisps: Wisps::new(lit),
            sparks: Sparks::new(),
            lit: std::array::from_fn(|it| it < lit),
            torch: FULL_TORCH,
            seconds: 0.0,
            won_at: None,
            progress: progress_at(start),
        })
    }

    fn light(&mut self, beacon: usize) {
        if !std::mem::replace(&mut self.lit[beacon], true) {
            self.torch = FULL_TORCH;
            self.sparks.emit(sparks::EMBER, bowl(beacon), 150);
        }
    }

    fn swing(&mut self) {
        let hero = self.hero.at();
        self.wisps.scatter(&mut self.sparks, |it| it.distance(hero) < SWING);
        let near = (0..BEACONS).find(|&it| land::beacon(it).distance(hero) < SWING + 1.0);
        near.into_iter().for_each(|it| self.light(it));
    }

    /// On a beacon it throws a spark, and of a villager it asks for oil. A tree or a house can be in the way.
    fn click(&mut self, ctx: &Context, Shared { world, .. }: &Shared) -> GameResult {
        let ray = self.hero.camera(1.0).0.ray(ctx.input().mouse_position(), ctx.size());
        let solid = world.scene.pick(ray)?.filter(|it| it.distance < THROW);
        let farthest = solid.as_ref().map_or(THROW, |it| it.distance);
        if let Some((distance, villager)) =
            self.crowd.pick(ray, self.hero.at())?.filter(|it| it.0 < farthest)
        {
            if self.crowd.greet(villager) {
                self.torch = FULL_TORCH.min(self.torch + OIL);
                self.sparks.emit(sparks::EMBER, ray.at(distance), 12);
            }
        } else if let Some(beacon) =
            solid.and_then(|hit| world.beacons.iter().position(|&it| Some(it) == hit.object))
        {
            self.light(beacon);
        }
        Ok(())
    }

    fn burning(&self) -> impl Iterator<Item = Vec3> + use<> {
        let (lit, hero) = (self.lit, self.hero.at());
        (0..BEACONS)
            .filter(move |&it| lit[it] && land::beacon(it).distance(hero) < 1.5 * land::LEG)
            .map(bowl)
    }

    fn outcome(&self) -> &'static str {
        match self.won_at {
            Some(_) => "won",
            None if self.torch <= 0.0 => "lost",
            None => "playing",
        }
    }
}

impl State<Shared> for Play {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        let (input, step) = (ctx.input(), ctx.clock().step_seconds());
        self.seconds += step;
        self.sparks.update(step);
        if self.hero.update(input, step)? {
            self.swing();
        }
        if input.was_mouse_pressed(MouseButton::Left) {
            self.click(ctx, states.shared())?;
        }
        let hero = self.hero.at();
        self.progress = self.progress.max(progress_at(hero));
        self.crowd.update(hero, &self.lit, step)?;
        self.torch -= step + WISP_BITE * self.wisps.update(hero, step, &mut self.sparks) as f32;
        if self.won_at.is_none() && self.lit == [true; BEACONS] {
            self.won_at = Some(self.seconds);
        }

        self.sparks.emit(sparks::TORCH, self.hero.flame()?, 1 + usize::from(self.torch > 5.0));
        for bowl in self.burning() {
            self.sparks.emit(sparks::BLAZE, bowl, 1);
            self.sparks.emit(sparks::EMBER, bowl, 1);
        }

        let pauses = input.by_layout().was_pressed(Key::Escape)
            || input.gamepad().was_pressed(GamepadButton::Start);
        match self.won_at {
            Some(time) if self.seconds > time + ENDING_SECONDS => states.push(Menu::won(time)),
            None if self.torch <= 0.0 => states.push(Menu::lost()),
            _ if pauses => states.push(Menu::paused()),
            _ => {}
        }
        ctx.report("lit", self.lit.iter().filter(|&&it| it).count())?;
        ctx.report("torch", self.torch.max(0.0))?;
        ctx.report("outcome", self.outcome())
    }

    fn submit(&mut self, ctx: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        let (Shared { art, world, daylight }, fraction) = (shared, ctx.clock().step_fraction());
        let ((camera, turn), glow) = (self.hero.camera(fraction), daylight::glow(self.progress));
        frame.set_camera(camera);
        world.stream(self.hero.at())?;
        art.glass.update_material(|it| it.emissive(FLAME, 3.5 * glow))?;
        frame.draw_scene(&world.scene);
        let flame = self.hero.draw(frame, art, fraction)?;
        self.crowd.draw(frame, art, self.hero.at(), fraction)?;
        self.sparks.draw(frame, art, turn, fraction * ctx.clock().step_seconds());

        let flicker = 0.9 + 0.2 * land::noise(Vec2::new(9.0 * self.seconds, 0.0));
        let strength = flicker * (self.torch / 5.0).clamp(0.1, 1.0);
        let mut lamps = vec![Lamp::point(flame, FLAME, 1.3 * strength, 10.0)];
        lamps.extend(
            self.burning().map(|it| {
                Lamp::point(it + 1.6 * Vec3::Y, FLAME, 30.0 * flicker, 26.0).shadows(true)
            }),
        );
        lamps.extend(world.lamps(glow).chain(self.wisps.lamps()));
        daylight.render(frame, self.progress, &lamps)?;

        let next =
            self.lit.iter().position(|&it| !it).map(|it| land::beacon(it).distance(self.hero.at()));
        if self.seconds > 0.0 {
            Hud { lit: self.lit, torch: self.torch / FULL_TORCH, next }.draw(frame, &art.font);
        }
        Ok(())
    }
}
