//! A platformer: a Tiled level with parallax, an animated hero, a camera that follows, a menu in three scripts, and a gamepad.
//!
//! Real gamepads need `--features gamepads`. Its files are built into it, so the program is all that there is to ship.

// A release for Windows opens no console.
#![cfg_attr(not(any(debug_assertions, test)), windows_subsystem = "windows")]

mod hero;
mod menu;

use twinframe::glam::Vec2;
use twinframe::prelude::*;
use twinframe::{MapContent, MapObject};

use self::hero::Hero;
use self::menu::{Choice, Menu};

const SCREEN: Vec2 = Vec2::new(320.0, 180.0);

macro_rules! assets {
    ($($name:literal),+) => { &[$(($name, include_bytes!(concat!("assets/", $name)))),+] };
}
const LEVEL: &[(&str, &[u8])] =
    assets!("level.tmx", "tiles.png", "clouds.png", "mountains.png", "hills.png");

pub(crate) struct Platformer {
    map: TileMap,
    hero: Hero,
    /// Where the camera looked in the last step and in this one.
    camera: [Vec2; 2],
    coins: usize,
    menu: Menu,
    font: Font,
    sky: Gradient,
}

impl Platformer {
    pub(crate) fn new(ctx: &mut Context) -> GameResult<Self> {
        let resources = &ctx.resources().clone();
        let map = TileMap::upload(resources, MapData::decode(LEVEL)?)?;
        let start = Vec2::from(object(&map, "start")?.position);
        let (hero, camera) = (Hero::new(resources, start)?, [within(&map, start); 2]);
        let sky = Gradient::linear(
            [0.0, 0.0],
            [0.0, 0.7],
            [(0.0, Color::hex(0x6db6f2)), (1.0, Color::hex(0xffe9d1))],
        )?;
        Ok(Self {
            map,
            hero,
            camera,
            coins: 0,
            menu: Menu::new(resources)?,
            font: Font::built_in(resources),
            sky,
        })
    }

    fn play(&mut self, ctx: &mut Context) -> GameResult {
        let (level, seconds) = (self.map.data(), ctx.clock().step_seconds());
        let (ground, coins) = (level.find_layer("ground")?, level.find_layer("coins")?);
        let is_solid = |point: Vec2| {
            level.tile(ground, level.grid.cell_at(point)).is_some()
                || !(0.0..level.bounds().width).contains(&point.x)
        };
        self.hero.step(ctx.input(), seconds, is_solid);
        if self.hero.feet().y > level.bounds().height + 32.0 {
            self.hero.place(object(&self.map, "start")?.position.into());
        }

        let cell = level.grid.cell_at(self.hero.feet() - 8.0 * Vec2::Y);
        if level.tile(coins, cell).is_some() {
            self.map.set_tile(coins, cell, None)?;
            self.coins += 1;
        }
        if self.hero.feet().x > object(&self.map, "flag")?.position[0] {
            self.menu.win();
        }
        self.camera[1] = self.camera[1].lerp(within(&self.map, self.hero.feet()), 6.0 * seconds);
        Ok(())
    }
}

impl Game for Platformer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        self.camera[0] = self.camera[1];
        self.hero.begin_step();
        match self.menu.update(ctx.input()) {
            Choice::Playing => self.play(ctx)?,
            Choice::Waiting => {}
            Choice::Again => *self = Self { menu: self.menu.clone(), ..Self::new(ctx)? },
            Choice::Quit => ctx.quit(),
        }
        ctx.report("coins", self.coins)?;
        ctx.report("won", self.menu.has_won())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let (seconds, between) = (ctx.clock().smooth_seconds(), ctx.clock().step_fraction());
        let screen = Camera2d::new().logical_size(SCREEN.as_uvec2().to_array());
        frame.set_background(Color::BLACK);
        frame.set_camera_2d(screen.look_at(self.camera[0].lerp(self.camera[1], between)));
        frame.draw_sprite(SpriteDraw::rect(frame.visible_2d()).gradient(&self.sky));
        let front = self.map.data().find_layer("front")?;
        self.map.draw_layers(frame, ..front, seconds)?;
        self.hero.draw(frame, seconds, between);
        self.map.draw_layers(frame, front.., seconds)?;

        frame.set_camera_2d(screen);
        let MapContent::Tiles(left) =
            &self.map.data().layers[self.map.data().find_layer("coins")?].content
        else {
            return Err("the layer of coins must be one of tiles".into());
        };
        let score = format!("{} / {}", self.coins, self.coins + left.tiles().count());
        frame.draw_sprite(
            SpriteDraw::rect([4.0, 4.0, 54.0, 14.0])
                .rounded(7.0)
                .tinted(Color::BLACK.with_alpha(0.6)),
        );
        frame.fill_circle([11.0, 11.0], 4.5, Color::hex(0xffd84a));
        frame.draw_text(self.font.text(&score, 8.0).at([20.0, 6.0]));
        self.menu.draw(frame, &self.font, SCREEN);
        Ok(())
    }
}

fn object<'a>(map: &'a TileMap, name: &str) -> GameResult<&'a MapObject> {
    Ok(map
        .data()
        .objects()
        .find(|it| it.name == name)
        .ok_or_else(|| format!("the level has no object called {name}"))?)
}

/// The nearest point that the camera can look at, and see nothing outside the level.
fn within(map: &TileMap, point: Vec2) -> Vec2 {
    let Rect { width, height, .. } = map.data().bounds();
    point.min(Vec2::new(width, height) - SCREEN / 2.0).max(SCREEN / 2.0)
}

pub(crate) fn app() -> App {
    App::new("Foxtrot").size([960, 540])
}

pub(crate) fn main() -> std::process::ExitCode {
    app().run(Platformer::new)
}
