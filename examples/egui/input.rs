//! Tells egui of the window, the keys and the mouse.

use egui::{Event, Modifiers, PointerButton, Pos2};
use twinframe::InputEvent;
use twinframe::prelude::*;

/// What egui must be told again with each event.
#[derive(Default)]
pub struct Listener {
    modifiers: Modifiers,
}

impl Listener {
    /// All that has happened since the last frame. `zoom` is egui's own.
    pub fn raw_input(&mut self, ctx: &Context, zoom: f32) -> egui::RawInput {
        let (density, size) = (zoom * ctx.scale_factor() as f32, ctx.size());
        let points = egui::vec2(size.width as f32, size.height as f32) / density;
        let events = ctx.input().events().iter();
        let mut raw = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(Pos2::ZERO, points)),
            max_texture_side: Some(ctx.resources().max_texture_size() as usize),
            time: Some(ctx.clock().system_seconds()),
            events: events.filter_map(|event| self.translate(event, density)).collect(),
            ..Default::default()
        };
        let window = raw.viewports.entry(raw.viewport_id).or_default();
        window.native_pixels_per_point = Some(ctx.scale_factor() as f32);
        raw
    }

    fn translate(&mut self, event: &InputEvent, density: f32) -> Option<Event> {
        let point = |position| Pos2::from(position) / density;
        match *event {
            InputEvent::KeyDown { layout_key, .. } | InputEvent::KeyRepeat { layout_key, .. } => {
                self.key(layout_key, true)
            }
            InputEvent::KeyUp { layout_key, .. } => self.key(layout_key, false),
            InputEvent::Text { character, .. } => Some(Event::Text(character.into())),
            InputEvent::MouseDown { button, position, .. } => {
                self.button(button, point(position), true)
            }
            InputEvent::MouseUp { button, position, .. } => {
                self.button(button, point(position), false)
            }
            InputEvent::MouseMoved { position, .. } => Some(Event::PointerMoved(point(position))),
            InputEvent::Wheel { notches, .. } => Some(Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: notches.into(),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: self.modifiers,
            }),
            _ => None,
        }
    }

    fn key(&mut self, key: Key, pressed: bool) -> Option<Event> {
        let Modifiers { shift, alt, ctrl, command, .. } = &mut self.modifiers;
        match key {
            Key::LeftShift | Key::RightShift => *shift = pressed,
            Key::LeftAlt | Key::RightAlt => *alt = pressed,
            Key::LeftControl | Key::RightControl => (*ctrl, *command) = (pressed, pressed),
            _ => {
                // The two libraries give their keys the same names. egui finds repeats by itself.
                let (key, modifiers) = (egui::Key::from_name(&format!("{key:?}"))?, self.modifiers);
                return Some(Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                });
            }
        }
        Some(Event::ModifiersChanged(self.modifiers))
    }

    fn button(&self, button: MouseButton, pos: Pos2, pressed: bool) -> Option<Event> {
        let button = match button {
            MouseButton::Left => PointerButton::Primary,
            MouseButton::Right => PointerButton::Secondary,
            MouseButton::Middle => PointerButton::Middle,
            _ => return None,
        };
        Some(Event::PointerButton { pos, button, pressed, modifiers: self.modifiers })
    }
}
