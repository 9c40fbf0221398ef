//! The model viewer's animations: which one plays, the list of them, and a bar to scrub with.

use twinframe::prelude::*;
use twinframe::{Clip, NodeTree, printable};

use crate::common::Seconds;

/// In logical pixels.
const ROW: f32 = 22.0;
const LIST_WIDTH: f32 = 260.0;
/// How far `,` and `.` go.
const NUDGE_SECONDS: f32 = 1.0 / 30.0;

pub struct ClipPanel {
    clips: Vec<Clip>,
    /// `None` is the model at rest.
    chosen: Option<usize>,
    /// As of the last step.
    seconds: f32,
    is_paused: bool,
    /// Whether the mouse's button went down on the panel, and whether that was on the bar.
    drag: Option<bool>,
    /// A headless picture has only the model.
    font: Option<Font>,
}

impl ClipPanel {
    pub fn new(ctx: &Context, tree: &NodeTree) -> GameResult<Self> {
        let clips = tree.clips().to_vec();
        let chosen = ctx.option::<String>("animation").map(|it| find(tree, &it)).transpose()?;
        let held = ctx.option("time").map(|Seconds(it)| it as f32);
        let font =
            (!ctx.is_headless() && !clips.is_empty()).then(|| Font::built_in(ctx.resources()));
        Ok(Self {
            clips,
            chosen,
            seconds: held.unwrap_or(0.0),
            is_paused: held.is_some(),
            drag: None,
            font,
        })
    }

    pub fn clip(&self) -> Option<&Clip> {
        self.chosen.map(|it| &self.clips[it])
    }

    pub fn has_mouse(&self) -> bool {
        self.drag.is_some()
    }

    pub fn update(&mut self, ctx: &Context) {
        let (input, [list, bar]) = (ctx.input(), self.places(ctx));
        let (mouse, rows) = (input.mouse_position(), self.clips.len() + 1);
        let mut row = self.chosen.map_or(0, |it| it + 1);
        if input.was_typed(Key::Tab) {
            row = (row + if input.is_down(Key::Shift) { rows - 1 } else { 1 }) % rows;
        }
        if input.was_mouse_pressed(MouseButton::Left) && self.font.is_some() {
            let is_on_bar = self.chosen.is_some() && bar.contains(mouse);
            self.drag = (is_on_bar || list.contains(mouse)).then_some(is_on_bar);
            if self.drag == Some(false) {
                row = (self.first_row(ctx) + (mouse[1] / bar.height) as usize).min(rows - 1);
            }
        }
        if std::mem::replace(&mut self.chosen, row.checked_sub(1)) != self.chosen {
            self.seconds = 0.0;
        }

        let length = self.clip().map_or(0.0, Clip::seconds);
        let typed = |key| f32::from(input.by_layout().was_typed(key));
        let nudge = NUDGE_SECONDS * (typed(Key::Period) - typed(Key::Comma));
        self.is_paused ^= input.was_pressed(Key::Space);
        if self.drag == Some(true) {
            (self.seconds, self.is_paused) =
                (length * (mouse[0] / bar.width).clamp(0.0, 1.0), true);
        } else if nudge != 0.0 {
            (self.seconds, self.is_paused) = ((self.seconds + nudge).clamp(0.0, length), true);
        } else if !self.is_paused {
            self.seconds = self.looped(self.seconds + ctx.clock().step_seconds());
        }
        self.drag = self.drag.filter(|_| input.is_mouse_down(MouseButton::Left));
    }

    fn looped(&self, seconds: f32) -> f32 {
        self.clip()
            .filter(|it| it.seconds() > 0.0)
            .map_or(0.0, |it| seconds.rem_euclid(it.seconds()))
    }

    /// The time to show, which may lie between two steps.
    pub fn seconds(&self, ctx: &Context) -> f32 {
        let ahead = ctx.clock().step_fraction() * ctx.clock().step_seconds();
        if self.is_paused { self.seconds } else { self.looped(self.seconds + ahead) }
    }

    /// Of the list, and of the bar, which is one row high.
    fn places(&self, ctx: &Context) -> [Rect; 2] {
        let (scale, size) = (ctx.scale_factor() as f32, ctx.size());
        let (row, bottom) = (ROW * scale, size.height as f32 - ROW * scale);
        let rows = (bottom / row).floor().clamp(1.0, self.clips.len() as f32 + 1.0);
        [
            Rect::new(0.0, 0.0, LIST_WIDTH * scale, rows * row),
            Rect::new(0.0, bottom, size.width as f32, row),
        ]
    }

    /// A list that is too long goes a page at a time.
    fn first_row(&self, ctx: &Context) -> usize {
        let [list, bar] = self.places(ctx);
        let page = (list.height / bar.height).round() as usize;
        self.chosen.map_or(0, |it| it + 1) / page * page
    }

    pub fn draw(&self, ctx: &Context, frame: &mut Frame) {
        let Some(font) = &self.font else { return };
        let ([list, bar], shade) = (self.places(ctx), Color::BLACK.with_alpha(0.6));
        let write = |frame: &mut Frame, text: &str, y: f32, color| {
            frame.draw_text(
                font.text(text, 0.65 * bar.height)
                    .at([0.3 * bar.height, y + 0.1 * bar.height])
                    .tinted(color),
            );
        };
        frame.fill_rect(list, shade);
        let tops = (0..).map(|it| it as f32 * bar.height).take_while(|&it| it + 1.0 < list.height);
        for (row, y) in (self.first_row(ctx)..=self.clips.len()).zip(tops) {
            let text = row.checked_sub(1).map_or("at rest (Tab for the next)".into(), |number| {
                let clip = &self.clips[number];
                format!(
                    "{number}  {:.20}  {:.2} s",
                    printable(clip.name()).to_string(),
                    clip.seconds()
                )
            });
            write(
                frame,
                &text,
                y,
                if row.checked_sub(1) == self.chosen { Color::YELLOW } else { Color::WHITE },
            );
        }
        let Some(clip) = self.clip() else { return };
        let seconds = self.seconds(ctx).min(clip.seconds());
        frame.fill_rect(bar, shade);
        frame.fill_rect(
            Rect { width: bar.width * seconds / clip.seconds().max(1e-6), ..bar },
            Color::hex(0x3060a0),
        );
        write(
            frame,
            &format!("{seconds:.2} s   drag here or , . to scrub, Space pauses"),
            bar.y,
            Color::WHITE,
        );
    }
}

/// By its name, or else by its number.
fn find(tree: &NodeTree, wanted: &str) -> GameResult<usize> {
    let (clips, number) = (tree.clips(), wanted.parse::<usize>().ok());
    match (tree.clip(wanted), number) {
        (Ok(clip), _) => Ok(clips.iter().take_while(|&it| it != clip).count()),
        (Err(_), Some(number)) if number < clips.len() => Ok(number),
        (Err(_), Some(number)) => Err(format!(
            "the model has no animation {number}; it has {}, counted from 0",
            clips.len()
        )
        .into()),
        (Err(error), None) => Err(error.into()),
    }
}
