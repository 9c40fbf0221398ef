//! Programs with several windows, under X11, under Wayland and headless.

use libtest_mimic::Trial;
use twinframe::prelude::*;

use crate::process::*;
use crate::several_windows_fixtures::{COLORS, MARK};
use crate::support::*;
use crate::sway::Sway;
use crate::trials;
use crate::weston::Weston;
use crate::xvfb::Display;

pub fn tests() -> Vec<Trial> {
    trials![
        several_windows_each_have_their_own_picture_and_size,
        of_several_windows_each_gets_its_own_input_unless_its_state_is_covered,
        of_several_windows_one_closes_and_the_first_ends_the_game,
        of_several_windows_an_unmapped_one_holds_up_no_other,
        of_several_windows_a_destroyed_one_is_only_closed,
        several_windows_come_and_go_and_leave_nothing,
        several_windows_are_drawn_through_raw_handles,
        several_windows_on_wayland_have_their_own_scales_and_may_be_hidden,
        several_windows_on_weston_take_its_scale,
        several_windows_are_plain_targets_in_a_headless_run,
        several_windows_of_the_example_are_steered_apart,
    ]
}

pub const FIRST: [u32; 2] = [200, 100];
pub const FURTHER: [u32; 2] = [120, 80];

/// Whether it is all that the fixture paints in a window of this size, with this background.
fn is_painted(picture: &Image, [width, height]: [u32; 2], color: usize) -> bool {
    let mark = [width - 2 * MARK, height - 2 * MARK, width - MARK, height - MARK];
    let expected = |x, y| if inside(mark, x, y) { WHITE } else { COLORS[color % COLORS.len()] };
    picture.size() == Size::new(width, height)
        && (0..height).all(|y| (0..width).all(|x| is_near(rgb(picture, x, y), expected(x, y))))
}

#[track_caller]
pub fn assert_shows(display: &Display, window: u32, size: [u32; 2], color: usize) {
    eventually("the window's picture", || {
        display.picture(window).filter(|it| is_painted(it, size, color))
    });
}

/// Gives the window of this title the focus, and waits until it is ready for keys.
pub fn focus(display: &Display, title: &str) -> u32 {
    let window = display.focus(&format!("--name ^{title}"));
    display.catch_up(window);
    window
}

/// The fixture's two windows, side by side. The further one has the focus.
pub fn open(display: &Display, command: &mut std::process::Command) -> (Running, [u32; 2]) {
    let game =
        Running::start(command.env("DISPLAY", display.name()).args(["--validate", "--fps", "60"]));
    let [first, further] = ["Probe", "further1"].map(|title| focus(display, title));
    display.xdotool(&format!("windowmove {first} 10 30 windowmove {further} 300 30"));
    (game, [first, further])
}

fn assert_gone(display: &Display, window: u32) {
    eventually("the window to go", || (!display.has_window(window)).then_some(()));
}

fn several_windows_each_have_their_own_picture_and_size() {
    for flags in
        ["--threads", "--no-threads --on-demand", "--threads --on-demand --no-vsync --samples 4"]
    {
        let display = Display::new();
        let (game, [first, second]) = open(&display, &mut fixture("several", flags));
        assert_shows(&display, first, FIRST, 0);
        assert_shows(&display, second, FURTHER, 1);
        display.xdotool(&format!("windowsize {second} 151 203"));
        game.expect("1 is 151x203 at 1");
        assert_shows(&display, second, [151, 203], 1);

        display.xdotool("key n");
        let third = focus(&display, "further2");
        // It opens over the first, which must then be drawn again.
        display.xdotool(&format!("windowmove {third} 0 300"));
        for turns in 0..2 {
            assert_shows(&display, first, FIRST, turns);
            assert_shows(&display, second, [151, 203], turns + 1);
            assert_shows(&display, third, FURTHER, turns + 2);
            display.xdotool("key space");
        }
        display.xdotool(&format!("windowunmap --sync {second} windowmap --sync {second}"));
        assert_shows(&display, second, [151, 203], 3);
        display.xdotool("key Escape");
        game.end().succeeded();
    }
}

fn of_several_windows_each_gets_its_own_input_unless_its_state_is_covered() {
    let display = Display::new();
    let (game, [first, further]) = open(&display, &mut fixture("several", "--threads"));
    game.expect("1 is 120x80 at 1");
    let hear = |action: &str, line: &str| {
        display.xdotool(action);
        let is_news = |it: &String| it == line || !it.ends_with("moved left");
        assert_eq!(game.lines().find(is_news).unwrap(), line);
    };
    hear("key a", "1 typed a");
    hear(&format!("mousemove --window {further} 30 40 click 1"), "1 clicked [30.0, 40.0]");
    hear("mousemove_relative -- -5 0", "1 moved left");
    hear(&format!("mousemove --window {first} 5 6 click 1"), "0 clicked [5.0, 6.0]");
    focus(&display, "Probe");
    hear("key b", "0 typed b");
    hear("key p", "0 typed p");
    game.expect("covered");
    focus(&display, "further1");
    display.xdotool("key x");
    focus(&display, "Probe");
    hear("key p", "uncovered");
    focus(&display, "further1");
    hear("key y", "1 typed y");
}

fn of_several_windows_one_closes_and_the_first_ends_the_game() {
    for flags in ["--threads --on-demand", "--no-threads --on-demand"] {
        let display = Display::managed();
        let (game, [first, second]) = open(&display, &mut fixture("several", flags));
        display.xdotool("key u");
        game.expect("1 typed u");
        display.ask_to_close(second);
        game.expect("1 kept");
        assert_shows(&display, second, FURTHER, 1);
        display.ask_to_close(second);
        game.expect("1 closed");
        assert_gone(&display, second);

        focus(&display, "Probe");
        display.xdotool("key space key n");
        assert_shows(&display, focus(&display, "further2"), FURTHER, 3);
        display.ask_to_close(first);
        game.end().succeeded();
    }
}

fn of_several_windows_an_unmapped_one_holds_up_no_other() {
    for (display, hide, flags) in [
        (Display::new(), "windowunmap", "--threads"),
        (Display::managed(), "windowminimize", "--threads"),
        (Display::managed(), "windowminimize", "--threads --on-demand"),
    ] {
        let (game, [first, further]) = open(&display, &mut fixture("several", flags));
        display.xdotool(&format!("{hide} --sync {first}"));
        focus(&display, "further1");
        display.xdotool("key space");
        assert_shows(&display, further, FURTHER, 2);
        display.xdotool(&format!("windowmap --sync {first} {hide} --sync {further}"));
        focus(&display, "Probe");
        display.xdotool("key space");
        assert_shows(&display, first, FIRST, 2);
        display.xdotool(&format!("windowmap --sync {further}"));
        assert_shows(&display, further, FURTHER, 3);
        display.xdotool("key Escape");
        game.end().succeeded();
    }
}

fn of_several_windows_a_destroyed_one_is_only_closed() {
    let display = Display::new();
    let (game, [first, further]) = open(&display, &mut fixture("several", "--threads"));
    assert_shows(&display, further, FURTHER, 1);
    display.xdotool(&format!("windowclose {further}"));
    game.expect("1 closed");
    focus(&display, "Probe");
    display.xdotool("key space");
    assert_shows(&display, first, FIRST, 1);
    display.xdotool("key Escape");
    game.end().succeeded();
}

fn several_windows_come_and_go_and_leave_nothing() {
    for mode in ["--threads", "--no-threads"] {
        let display = Display::new();
        let mut game = fixture("churn", &format!("{mode} --validate --stats --json"));
        let game = Running::start(game.env("DISPLAY", display.name()));
        game.expect("done");
        eventually("the windows to go", || {
            display.try_xdotool("search --name passing").is_none().then_some(())
        });
        focus(&display, "Probe");
        display.xdotool("key Escape");
        let report = game.end().json();
        assert_eq!(report["textures"], 0, "{report}");
    }
}

fn several_windows_are_drawn_through_raw_handles() {
    for mode in ["--threads", "--no-threads"] {
        let display = Display::new();
        let game = Running::start(fixture("raw-handles", mode).env("DISPLAY", display.name()));
        let [first, further] =
            ["first", "further1"].map(|it| display.focus(&format!("--name {it}")));
        assert_shows(&display, first, FIRST, 0);
        assert_shows(&display, further, FURTHER, 1);
        display.xdotool(&format!("windowsize {further} 77 50"));
        assert_shows(&display, first, FIRST, 2);
        display.xdotool(&format!("windowsize {further} 201 99"));
        assert_shows(&display, further, [201, 99], 1);
        display.xdotool(&format!("windowsize {further} 50 50"));
        game.end().succeeded();
    }
}

fn several_windows_on_wayland_have_their_own_scales_and_may_be_hidden() {
    let sway = Sway::new();
    let game = Running::start(sway.serve(&mut fixture("several", "--threads --validate")));
    let assert_shows = |output: &str, size, color| {
        eventually("the output's picture", || {
            Some(sway.picture_of(output)).filter(|it| is_painted(it, size, color))
        });
    };
    // Tiled, it has half of the output.
    game.lines().find(|it| it.starts_with("1 is 15")).unwrap();
    sway.tell("create_output");
    sway.tell("output HEADLESS-2 resolution 240x160 scale 2");
    sway.tell("[title=further1] move container to output HEADLESS-2");
    game.expect("1 is 240x160 at 2");
    assert_shows("HEADLESS-1", [301, 203], 0);
    assert_shows("HEADLESS-2", [240, 160], 1);

    // A window in the scratchpad gets no frame callbacks, and the other must still follow its output.
    sway.tell("[title=Probe] move scratchpad");
    for side in [200, 220, 240] {
        sway.tell(&format!("output HEADLESS-2 resolution {side}x160"));
        assert_shows("HEADLESS-2", [side, 160], 1);
    }
    sway.tell("[title=further1] move scratchpad");
    sway.tell(
        "focus output HEADLESS-1; [title=Probe] scratchpad show; [title=Probe] floating disable",
    );
    for side in [200, 220, 240] {
        sway.tell(&format!("output HEADLESS-1 resolution {side}x160"));
        assert_shows("HEADLESS-1", [side, 160], 0);
    }
    sway.tell("[title=further1] kill");
    game.expect("1 closed");
    eventually("the window to go", || (!sway.has_window("further1")).then_some(()));
    sway.tell("[title=Probe] kill");
    game.end().succeeded();
}

fn several_windows_on_weston_take_its_scale() {
    let weston = Weston::new(2);
    let game = Running::start(weston.serve(&mut fixture("several", "--threads --validate")));
    game.expect("1 is 240x160 at 2");
    let weston = Weston::new(1);
    run(weston.serve(&mut fixture("churn", "--threads --validate --frames 200"))).succeeded();
}

fn several_windows_are_plain_targets_in_a_headless_run() {
    struct Reader(GameWindow, Option<twinframe::Readback<TextureData>>);

    impl Game for Reader {
        fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
            assert!(ctx.input().is_down(Key::A) && !ctx.input_of(&self.0).is_down(Key::A));
            frame.begin_view(self.0.view().background(Color::BLUE));
            self.1 = Some(frame.read_texture(&self.0.texture()));
            Ok(())
        }
    }

    let mut test = App::new("Test").test(&["--hold", "a", "--samples", "8"], |ctx| {
        assert!(
            ctx.open_window("Empty", [0, 9]).is_err()
                && ctx.open_window("Vast", [9, u32::MAX]).is_err()
        );
        Ok(Reader(ctx.open_window("Map", [30, 20])?, None))
    });
    let Reader(window, read) = test.run(2).game_mut();
    assert_eq!(
        (window.size(), window.scale_factor(), window.should_close()),
        (Size::new(30, 20), 1.0, false)
    );
    assert_eq!(read.take().unwrap().wait().unwrap().bytes(), [0, 0, 255, 255].repeat(30 * 20));
}

fn several_windows_of_the_example_are_steered_apart() {
    let display = Display::new();
    let mut game = fixture("windows", "--validate --size 200x100 --fps 30");
    let game = Running::start(game.env("DISPLAY", display.name()));
    let [first, further] = ["Windows", "Camera.1"].map(|title| focus(&display, title));
    display.xdotool(&format!("windowmove {further} 220 0"));
    // The floor's outline depends on the camera alone, and the lowest quarter is clear of the cubes.
    let outline = |window| {
        let picture = display.picture(window)?;
        let (Size { width, height }, sky) = (picture.size(), [0x2b, 0x30, 0x3b]);
        let is_sky = |n| is_near(rgb(&picture, n % width, n / width), sky);
        is_sky(0).then(|| Vec::from_iter((width * height * 3 / 4..width * height).map(is_sky)))
    };
    let [still, before] = [first, further].map(|it| eventually("a picture", || outline(it)));
    display.xdotool("keydown Right");
    eventually("the camera to move", || outline(further).filter(|it| *it != before));
    display.xdotool("keyup Right key n");
    focus(&display, "Camera.2");
    display.xdotool("getwindowfocus windowmove 0 150");
    eventually("the first camera's picture", || outline(first).filter(|it| *it == still));
    display.ask_to_close(further);
    assert_gone(&display, further);
    display.ask_to_close(first);
    game.end().succeeded();
}
