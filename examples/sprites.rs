//! A bunnymark. Hold Space or the mouse button for more bunnies, and watch the frame rate.

use twinframe::SpriteData;
use twinframe::glam::Vec2;
use twinframe::prelude::*;

/// Two frames side by side: sitting, and leaping. A letter is an index into the palette.
const BUNNY: [&str; 14] = [
    "...aa.aa......aa.aa.....",
    "..abcabca....abcabca....",
    "..abcabca.....abcabca...",
    "..abcabca......abcabca..",
    "..abbbbba......abbbbbba.",
    ".abbbbbbba....abbbbbbbba",
    ".abbabbaba....abbbabbaba",
    ".abbbbcbbba..aabbbbbcbba",
    "..addddda..aabbbddddda..",
    ".abbbbdbba..abbbbbdbbba.",
    "abbbbbdbba..abbbbbbaabba",
    "abbbbbbbba..abbaaaa..aa.",
    ".abbbabbba..abba........",
    "..aaa.aaa....aa.........",
];
const OUTLINE_FUR_PINK_SCARF: [u32; 4] = [0x3a2f45, 0xfaf4ec, 0xf2a0b4, 0xe04848];
const SCARF: u8 = 4;
const SCALE: f32 = 2.0;

struct Bunny {
    place: Vec2,
    speed: Vec2,
}

struct Bunnymark {
    bunnies: Vec<Bunny>,
    hop: Animation,
    scarves: [Palette; 4],
    font: Font,
    random: fastrand::Rng,
    /// When the rate was last worked out, the frames by then, and that rate.
    rate: (f64, u64, f64),
}

impl Bunnymark {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let index = |letter: u8| if letter == b'.' { 0 } else { letter - b'a' + 1 };
        let indices = Vec::from_iter(BUNNY.concat().bytes().map(index));
        let palette = Palette::new([0].into_iter().chain(OUTLINE_FUR_PINK_SCARF).map(Color::hex));
        let picture =
            Sprite::upload(ctx.resources(), SpriteData::indexed([24, 14], indices, &palette)?)?;
        let scarves = [0xe04848, 0x3c8ce0, 0x40b060, 0xf0b020].map(|color| {
            let mut palette = palette.clone();
            palette.replace(SCARF..=SCARF, [Color::hex(color)]);
            palette
        });
        let mut game = Self {
            bunnies: Vec::new(),
            hop: Sheet::new(&picture, [12, 14])?.animation([0, 1], 0.2)?,
            scarves,
            font: Font::built_in(ctx.resources()),
            random: fastrand::Rng::with_seed(1),
            rate: (0.0, 0, 0.0),
        };
        game.add(ctx.option("bunnies").unwrap_or(200), Vec2::new(100.0, 80.0));
        Ok(game)
    }

    fn add(&mut self, count: usize, place: Vec2) {
        let mut speed = || 900.0 * (Vec2::new(self.random.f32(), self.random.f32()) - 0.5);
        self.bunnies.extend((0..count).map(|_| Bunny { place, speed: speed() }));
    }
}

impl Game for Bunnymark {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let (input, step) = (ctx.input(), ctx.clock().step_seconds());
        if input.is_down(Key::Space) || input.is_mouse_down(MouseButton::Left) {
            self.add(100, input.mouse_position().into());
        }
        let walls = Vec2::new(ctx.size().width as f32, ctx.size().height as f32)
            - SCALE * Vec2::new(12.0, 14.0);
        for Bunny { place, speed } in &mut self.bunnies {
            speed.y += 900.0 * step;
            *place += *speed * step;
            if place.x < 0.0 || place.x > walls.x {
                speed.x = speed.x.abs().copysign(-place.x);
            }
            if place.y > walls.y {
                speed.y = -400.0 - 600.0 * self.random.f32();
            }
            *place = place.min(walls).max(Vec2::new(0.0, -100.0));
        }

        let (now, frames, (since, frames_then, _)) =
            (ctx.clock().system_seconds(), ctx.clock().frames(), self.rate);
        if now - since > 0.5 {
            self.rate = (now, frames, (frames - frames_then) as f64 / (now - since));
        }
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(Color::hex(0x8fc7a0));
        frame.set_camera_2d(Camera2d::new().filter(Filter::Nearest));

        // Drawn first and shown on top, by its layer.
        let counter = format!("{} bunnies\n{:.0} frames a second", self.bunnies.len(), self.rate.2);
        let text = self.font.text(&counter, 20.0).at([16.0, 12.0]).layer(1);
        let [width, height] = text.measure();
        frame.draw_sprite(
            SpriteDraw::rect([8.0, 8.0, width + 16.0, height + 8.0])
                .tinted([0.0, 0.0, 0.0, 0.85])
                .layer(1),
        );
        frame.draw_text(text);

        for (number, bunny) in self.bunnies.iter().enumerate() {
            let pose = self.hop.frame_with_phase(ctx.clock().simulation_seconds(), number / 4);
            let draw = pose.at(bunny.place).scaled(SCALE).flip_x(bunny.speed.x < 0.0);
            frame.draw_sprite(draw.palette(&self.scarves[number % 4]));
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Bunnymark - hold Space or the mouse button for more, Esc quits")
        .option::<usize>("bunnies", "N", "How many to start with")
        .run(Bunnymark::new)
}
