//! A fixture that uses its window as a tool does, and prints what it sees.

use std::time::Duration;

use twinframe::prelude::*;
use twinframe::{Cursor, Error, InputEvent};

pub fn start(ctx: &mut Context) -> GameResult<StateStack> {
    ctx.set_redraw_on_demand(true);
    Ok(StateStack::new((), Editor::default()))
}

#[derive(Default)]
struct Editor {
    is_typing: bool,
    is_unsaved: bool,
    is_failing: bool,
    /// The steps that an animation has left.
    moving: u32,
}

impl State for Editor {
    fn update(&mut self, ctx: &mut Context, _: &mut States) -> GameResult {
        let input = ctx.input().clone();
        let keys = input.by_layout();
        if self.is_typing {
            input.text().chars().for_each(|character| println!("typed {character}"));
        } else if keys.was_pressed(Key::T) {
            self.is_typing = true;
            ctx.set_input_method(true);
            ctx.set_input_method_area([30.0, 40.0, 2.0, 16.0]);
            println!("typing");
        }
        for event in input.events() {
            match event {
                InputEvent::KeyDown { key, layout_key, .. } if key != layout_key => {
                    println!("{key:?} is {layout_key:?}")
                }
                InputEvent::Preedit { preedit, .. } => {
                    println!("composing {:?} {:?}", preedit.text, preedit.cursor)
                }
                _ => {}
            }
        }
        input.dropped_files().for_each(|path| println!("dropped {}", path.display()));
        for (key, cursor) in
            [(Key::F5, Cursor::Arrow), (Key::F6, Cursor::Text), (Key::F7, Cursor::Hidden)]
        {
            if keys.was_pressed(key) {
                ctx.set_cursor(cursor);
            }
        }
        self.is_failing |= keys.was_pressed(Key::E);
        if keys.was_pressed(Key::U) {
            self.is_unsaved = true;
            println!("unsaved");
        }
        if keys.was_pressed(Key::F1) {
            ctx.redraw_after(Duration::from_secs(2));
        }
        if keys.was_pressed(Key::F2) {
            let waker = ctx.waker();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_secs(2));
                waker.wake();
            });
        }
        self.moving = if keys.was_pressed(Key::M) { 60 } else { self.moving };
        if self.moving > 0 {
            self.moving -= 1;
            ctx.keep_running();
            if self.moving == 0 {
                println!("arrived");
            }
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, (): &mut (), frame: &mut Frame) -> GameResult {
        frame.set_background(Color::GREEN);
        if self.is_failing {
            frame.report_error(twinframe::DrawError::Color);
        }
        println!("frame at {:.3}", ctx.clock().system_seconds());
        println!("fraction {:.3}", ctx.clock().step_fraction());
        Ok(())
    }

    fn handle_error(&mut self, _: &mut Context, (): &mut (), _: Error) -> GameResult {
        Ok(())
    }

    fn may_close(&mut self, _: &mut Context, states: &mut States) -> GameResult<bool> {
        if self.is_unsaved {
            states.push(Question);
        }
        Ok(!self.is_unsaved)
    }

    fn exit(&mut self, _: &mut Context, (): &mut ()) -> GameResult {
        println!("exit");
        Ok(())
    }
}

struct Question;

impl State for Question {
    fn enter(&mut self, _: &mut Context, _: &mut States) -> GameResult {
        println!("really?");
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
        if ctx.input().was_pressed(Key::Y) {
            states.quit();
        }
        Ok(())
    }

    fn may_close(&mut self, _: &mut Context, _: &mut States) -> GameResult<bool> {
        println!("still asking");
        Ok(false)
    }
}
