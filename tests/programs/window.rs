//! Games in real windows, under X11 and Wayland.

use libtest_mimic::Trial;
use twinframe::Size;

use crate::command_line::shows;
use crate::process::*;
use crate::support::*;
use crate::trials;
use crate::weston::Weston;
use crate::xvfb::Display;

pub fn tests() -> Vec<Trial> {
    trials![
        real_keys_give_the_four_pictures_and_escape_quits,
        keys_text_mouse_and_wheel_arrive,
        real_debug_keys_work_and_a_closed_window_leaves_its_files,
        a_title_stays_text,
        a_grabbed_cursor_stays_in_the_window,
        fullscreen_goes_both_ways_and_closing_still_saves_the_screenshot,
        sizes_are_physical_on_a_dense_display,
        a_failure_on_either_thread_closes_the_window,
        fast_forward_is_not_held_by_the_frame_limit,
        a_minimised_window_skips_only_its_own_views,
        a_window_keeps_a_pipeline_cache_and_a_headless_run_does_not,
        wayland_gives_the_same_picture,
        states_exit_when_the_window_closes_or_the_game_fails,
        sokobomber_is_played_from_the_title_through_a_pause_to_a_win,
    ]
}

fn real_keys_give_the_four_pictures_and_escape_quits() {
    for mode in ["--threads", "--no-threads", "--threads --low-latency --no-vsync --samples 4"] {
        let display = Display::new();
        let (game, window) = display.open(&mut mygame(&format!("--size 200x100 --fps 100 {mode}")));
        let title = display.xdotool(&format!("getwindowname {window}"));
        assert!(["Shift", "Space", "Esc"].iter().all(|key| title.contains(key)));
        for (action, square, rectangle) in [
            ("key a", true, false),
            ("keydown space", true, true),
            ("keydown Shift_R", false, true),
            ("keyup space", false, false),
            ("keyup Shift_R", true, false),
        ] {
            display.xdotool(action);
            eventually(action, || {
                display.picture(window).filter(|it| shows(it, square, rectangle))
            });
        }
        display.xdotool("key Escape");
        game.end().succeeded();
    }
}

fn real_debug_keys_work_and_a_closed_window_leaves_its_files() {
    let (display, folder) = (Display::new(), Folder::new());
    let mut game = mygame(
        "--size 400x300 --fps 100 --threads --record a.gif --capture last --screenshot last.png",
    );
    let (game, window) = display.open(game.current_dir(folder.path("")));
    let plain =
        eventually("a frame", || display.picture(window).filter(|it| rgb(it, 2, 2) != BLACK));
    display.xdotool("key F12");
    eventually("F12's file", || twinframe::Capture::load(folder.path("mygame-1.tfcap")).ok());
    display.xdotool("key F3");
    eventually("the overlay", || {
        display.picture(window).filter(|it| rgb(it, 2, 2) != rgb(&plain, 2, 2))
    });
    display.xdotool("key Escape");
    game.end().succeeded();
    assert!(
        screenshot(tool("replay --headless").arg(folder.path("last")))
            == read_png(&folder.path("last.png"))
    );
    let gif =
        gif::DecodeOptions::new().read_info(std::fs::File::open(folder.path("a.gif")).unwrap());
    assert!(gif.unwrap().into_iter().map(Result::unwrap).count() > 1);
}

fn probe(display: &Display, flags: &str) -> (Running, u32) {
    let (game, window) =
        display.open(&mut fixture("probe", &format!("--fps 100 --threads {flags}")));
    game.expect("size 200x100 scale 1");
    (game, window)
}

fn keys_text_mouse_and_wheel_arrive() {
    let display = Display::new();
    let (game, window) = probe(&display, "");
    for (action, line) in [
        ("key --delay 0 a", "pressed A"),
        ("key shift+2", "typed @"),
        (&format!("mousemove --window {window} 30 40 click 3"), "clicked [30.0, 40.0]"),
        ("click 4", "wheel up"),
        ("click 5", "wheel down"),
        ("mousemove_relative -- -5 0", "moved left"),
        ("keydown q", "pressed Q"),
    ] {
        display.xdotool(action);
        game.expect(line);
    }
    display.xdotool("keyup q key ctrl+s key shift+3 keydown q");
    let typed = game.lines().find(|line| line.starts_with("typed") && !line.ends_with('q'));
    assert_eq!(typed.unwrap(), "typed #");
    game.expect("pressed Q");
    let _other = probe(&display, "");
    game.expect("released Q");
}

fn a_title_stays_text() {
    let display = Display::new();
    let (_game, window) = display.open(&mut fixture("probe", ""));
    assert_eq!(display.xdotool(&format!("getwindowname {window}")).trim(), r"Probe\u{0} <&>");
}

fn a_grabbed_cursor_stays_in_the_window() {
    let display = Display::new();
    let (game, window) = probe(&display, "");
    display.xdotool(&format!("mousemove --window {window} 50 50 key F1"));
    game.expect("grabbed");
    let place = display.xdotool("mousemove_relative 400 300 getmouselocation");
    assert!(place.starts_with("x:199 y:99 "), "{place}");
}

pub fn assert_fills(display: &Display, window: u32, size: Size) {
    let is_green = |picture: &twinframe::Image| picture.bytes().chunks(4).all(|p| p[..3] == GREEN);
    eventually("a full picture", || {
        display.picture(window).filter(|p| p.size() == size && is_green(p))
    });
}

fn fullscreen_goes_both_ways_and_closing_still_saves_the_screenshot() {
    let (display, folder) = (Display::managed(), tempfile::tempdir().unwrap());
    let path = folder.path().join("last.png");
    let (game, window) = display.open(fixture("probe", "--fps 100 --screenshot").arg(&path));
    game.expect("size 200x100 scale 1");
    for size in [Size::new(640, 480), Size::new(200, 100)] {
        display.xdotool("key F2");
        game.expect(&format!("size {size} scale 1"));
        assert_fills(&display, window, size);
    }
    display.xdotool("key alt+F4");
    game.end().succeeded();
    assert_picture(&read_png(&path), |_, _| GREEN);
}

fn sizes_are_physical_on_a_dense_display() {
    let display = Display::new();
    for (scale, size) in [("1.5", Size::new(1200, 900)), ("2", Size::new(1600, 1200))] {
        let dense = [("DISPLAY", display.name()), ("WINIT_X11_SCALE_FACTOR", scale)];
        let said = run(fixture("probe", "--frames 1").envs(dense)).succeeded();
        assert_eq!(said, format!("size 200x100 scale {scale}"));
        assert_eq!(screenshot(mygame("--frames 1").envs(dense)).size(), size);
    }
}

fn a_failure_on_either_thread_closes_the_window() {
    let display = Display::new();
    for (key, cause) in [("F3", "out of cheese"), ("F4", "out of crackers"), ("F5", "sabotage")] {
        let (game, _) = probe(&display, "");
        display.xdotool(&format!("key {key}"));
        game.end().failed(1, cause);
    }
    run(fixture("stillborn", "").env("DISPLAY", display.name())).failed(1, "no level to play");
}

/// At their own pace these steps would take an hour.
fn fast_forward_is_not_held_by_the_frame_limit() {
    let display = Display::new();
    let mut game = fixture("probe", "--validate --fast-forward --fps 1 --steps 216000");
    let output = run(game.env("DISPLAY", display.name())).succeeded();
    assert!(output.ends_with("quit at step 216000"), "{output}");
}

fn a_minimised_window_skips_only_its_own_views() {
    let display = Display::new();
    let output = run(fixture("minimised", "").env("DISPLAY", display.name())).succeeded();
    assert_eq!(output, "[0, 255, 0, 255] by 1");
}

fn a_window_keeps_a_pipeline_cache_and_a_headless_run_does_not() {
    let (display, folder) = (Display::new(), tempfile::tempdir().unwrap());
    for (flags, is_kept) in [("--headless", false), ("--frames 1", true)] {
        let mut game = mygame(flags);
        run(game.env("DISPLAY", display.name()).env("XDG_CACHE_HOME", folder.path())).succeeded();
        assert_eq!(folder.path().join("twinframe/mygame.pipelines").exists(), is_kept);
    }
}

fn wayland_gives_the_same_picture() {
    let weston = Weston::new(1);
    let mut game = mygame("--size 200x100 --frames 10 --hold space");
    assert!(shows(&screenshot(weston.serve(&mut game)), true, true));
}

fn states_exit_when_the_window_closes_or_the_game_fails() {
    let display = Display::managed();
    for (key, code) in [("alt+F4", 0), ("F3", 1), ("F4", 1), ("F5", 1)] {
        let (game, _) = display.open(&mut fixture("states", "--fps 100 --threads"));
        game.expect("ready");
        display.xdotool(&format!("key {key}"));
        let ended = game.end();
        assert_eq!((ended.code, &ended.output[..]), (Some(code), crate::fixtures::EXITS), "{key}");
    }
}

fn sokobomber_is_played_from_the_title_through_a_pause_to_a_win() {
    let (display, data) = (Display::new(), Folder::new());
    let mut command = fixture("sokobomber", "--size 512x352 --fps 60 --json");
    let (game, window) = display.open(command.env("XDG_DATA_HOME", data.path("")));
    let go = |action: &str, screen: &str| {
        display.xdotool(action);
        let title = || display.xdotool(&format!("getwindowname {window}"));
        eventually(screen, || title().ends_with(screen).then_some(()));
    };
    let shows = |x, y, color: [u8; 3]| {
        eventually("the picture", || {
            display.picture(window).filter(|it| it.pixel(x, y).is_some_and(|it| it[..3] == color))
        });
    };
    const GOLD: [u8; 3] = [0xff, 0xc8, 0x38];
    shows(185, 250, GOLD);
    go("key Return", "Levels");
    go("key Return", "A gentle push");
    go("key Right Right Down Right Right Escape", "Paused");
    shows(156, 200, [0x1a, 0x16, 0x26]);
    // These move in the menu, and would be two more turns in the level.
    go("key Up Down Return", "A gentle push");
    go("key Right z Up Up Right Right Right Right", "You won");
    shows(155, 200, [0x70, 0xf0, 0xcc]);
    // A click that came at once would be taken for the second of a double click.
    go(&format!("mousemove --window {window} 256 270 sleep 1 click 1"), "Levels");
    go("key Escape", "SokoBomber");
    display.xdotool("key Escape");
    let expected = serde_json::json!({"level": 1, "levels": 12, "turns": 11, "outcome": "won"});
    assert_eq!(game.end().json(), expected);
    assert!(data.path("sokobomber/progress.json").is_file());
}
