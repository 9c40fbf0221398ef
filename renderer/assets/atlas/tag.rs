//! One of Aseprite's tags, and the order in which it plays its frames.

use serde::Deserialize;

use super::parsed::Read;
use super::values::Unsigned;
use crate::renderer::data::AtlasAnimation;

#[derive(Deserialize)]
pub(super) struct Tag {
    pub name: String,
    /// Frames of the document, of which a sheet may hold only some.
    pub from: Unsigned,
    pub to: Unsigned,
    direction: Option<String>,
    /// How many times it plays, where each way of a ping-pong is one. 0 is for ever.
    repeat: Option<Unsigned>,
}

impl Tag {
    pub fn repeats(&self) -> u32 {
        self.repeat.unwrap_or_default().0
    }

    pub fn animation(&self, mut pass: Vec<usize>) -> Read<AtlasAnimation> {
        let written = self.direction.as_deref().unwrap_or_default();
        let (is_reversed, bounces) = match &*written.to_lowercase().replace(['_', '-', ' '], "") {
            "forward" | "" => (false, false),
            "reverse" => (true, false),
            "pingpong" => (false, true),
            "pingpongreverse" => (true, true),
            _ => {
                let (name, known) = (&self.name, "forward, reverse, pingpong or pingpong_reverse");
                let cause =
                    format!("the tag \"{name}\" has the direction \"{written}\", not {known}");
                return Err(cause.into());
            }
        };
        if is_reversed {
            pass.reverse();
        }
        let (bounces, loops) = (bounces && pass.len() > 1, self.repeats() == 0);
        let passes = if loops { 1 + u32::from(bounces) } else { self.repeats() };
        let mut frames = pass.clone();
        for _ in 1..passes {
            if bounces {
                pass.reverse();
            }
            // The frame at which it turns is shown once.
            frames.extend(&pass[usize::from(bounces)..]);
        }
        if loops && bounces {
            frames.pop();
        }
        Ok(AtlasAnimation { name: self.name.clone(), frames, loops })
    }
}
