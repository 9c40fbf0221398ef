//! The Windows builds of MyGame and the fixtures, under Wine. `scripts/test-on windows` builds them, and runs these.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use libtest_mimic::Trial;
use twinframe::Size;

use crate::command_line::shows;
use crate::process::*;
use crate::support::*;
use crate::xvfb::Display;
use crate::{fixtures, trials};

pub fn tests() -> Vec<Trial> {
    let tests = trials![
        under_wine_headless_mygame_has_the_same_pixels,
        under_wine_mygame_takes_keys_a_resize_minimising_and_closing,
        under_wine_a_game_with_a_frame_limit_goes_on_while_its_window_is_dragged,
        under_wine_a_game_exits_when_its_console_closes,
    ];
    tests.into_iter().map(|it| it.with_ignored_flag(true)).collect()
}

/// Wine's own processes stay with the display that they started on, so each test ends them. That would end another
/// test's too, so they take turns.
struct Wine(Display, MutexGuard<'static, ()>);

impl Wine {
    fn on(display: Display) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self(display, TURN.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn command(&self, name: &str, flags: &str) -> Command {
        let folder =
            std::env::var_os("TWINFRAME_TEST_WINDOWS").expect("run scripts/test-on windows");
        let mut wine = program(Path::new("wine"), "");
        wine.arg(Path::new(&folder).join(name))
            .args(flags.split(' '))
            .env("DISPLAY", self.0.name());
        wine
    }

    fn fixture(&self, name: &str, flags: &str) -> Running {
        Running::start(self.command("fixtures.exe", flags).env(fixtures::VARIABLE, name))
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        for flag in ["--kill", "--wait"] {
            Command::new("wineserver").arg(flag).status().ok();
        }
    }
}

/// The validation layer is under Wine, and can only print.
#[track_caller]
fn assert_clean(ended: Ended) {
    assert!(!ended.succeeded().contains("Validation Error"));
}

fn under_wine_headless_mygame_has_the_same_pixels() {
    let (wine, folder) = (Wine::on(Display::new()), Folder::new());
    for keys in ["a", "space", "shift", "shift,space"] {
        let flags = format!("--headless --hold {keys}");
        let mut game = wine.command("mygame.exe", &flags);
        assert_clean(run(game
            .args(["--screenshot", "a shot, é.png"])
            .current_dir(folder.path(""))));
        assert!(
            read_png(&folder.path("a shot, é.png")) == screenshot(&mut mygame(&flags)),
            "{keys}"
        );
    }
    assert_clean(run(&mut wine.command("twinframe.exe", "doctor")));
}

fn under_wine_mygame_takes_keys_a_resize_minimising_and_closing() {
    for (mode, last_key) in [("--threads", "alt+F4"), ("--no-threads", "Escape")] {
        let wine @ Wine(display, _turn) = &Wine::on(Display::managed());
        let game = Running::start(
            &mut wine.command("mygame.exe", &format!("--size 200x100 --fps 60 {mode}")),
        );
        let window = display.focus("--name Shift");
        let gives = |action: &str, width, square, rectangle| {
            display.xdotool(action);
            let size = Size::new(width, width / 2);
            eventually(action, || {
                display
                    .picture(window)
                    .filter(|it| it.size() == size && shows(it, square, rectangle))
            });
        };
        gives("key a", 200, true, false);
        gives("keydown space", 200, true, true);
        gives("keydown Shift_R", 200, false, true);
        gives("keyup space", 200, false, false);
        gives("keyup Shift_R", 200, true, false);
        gives(&format!("windowsize --sync {window} 400 200"), 400, true, false);
        display.xdotool(&format!("windowminimize --sync {window} sleep 1"));
        assert!(display.picture(window).is_none());
        gives(&format!("windowactivate --sync {window} sleep 0.5 keydown space"), 400, true, true);
        display.xdotool(&format!("keyup space key {last_key}"));
        assert_clean(game.end());
    }
}

/// For a window that it does not hand to a window manager, Wine draws the title bar, and runs the modal loop of a drag.
fn under_wine_a_game_with_a_frame_limit_goes_on_while_its_window_is_dragged() {
    let wine @ Wine(display, _turn) = &Wine::on(Display::new());
    let key = r"HKCU\Software\Wine\AppDefaults\fixtures.exe\X11 Driver";
    let mut set = program(Path::new("wine"), "reg add");
    run(set.arg(key).args(["/f", "/v", "Managed", "/d", "N"]).env("DISPLAY", display.name()))
        .succeeded();
    let game = wine.fixture("probe", "--threads --fps 30 --times");
    game.next_line();
    let window = display.focus("--name Probe");
    let place = || display.xdotool(&format!("getwindowgeometry {window}"));
    let before = place();
    display.xdotool(&format!("mousemove --window {window} 70 12 mousedown 1 sleep 0.5"));
    display.xdotool(&["mousemove_relative 9 9 sleep 0.2"; 4].join(" "));
    eventually("the window to follow the mouse", || (place() != before).then_some(()));
    game.lines_within(Duration::ZERO).for_each(drop);
    assert!(game.lines().nth(30).is_some());
    display.xdotool("mouseup 1");
}

fn under_wine_a_game_exits_when_its_console_closes() {
    let wine = Wine::on(Display::new());
    let ended = wine.fixture("console-closes", "--fps 60").end();
    assert!(ended.code == Some(130) && ended.output.ends_with("exit 1\nsaved"), "{ended:?}");
}
