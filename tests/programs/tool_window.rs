//! What an editor needs of its window, under X11.

use std::process::Command;
use std::time::Duration;

use libtest_mimic::Trial;
use twinframe::Size;

use crate::process::*;
use crate::support::*;
use crate::trials;
use crate::window::assert_fills;
use crate::xvfb::Display;

pub fn tests() -> Vec<Trial> {
    trials![
        a_state_can_refuse_to_close_but_not_a_signal,
        on_demand_there_are_frames_only_after_a_change,
        a_dropped_file_arrives_with_its_whole_name,
        the_cursor_takes_its_shape,
        remapped_keys_have_the_layouts_names,
        the_key_that_opens_a_text_box_stays_out_of_it_while_it_repeats,
        a_second_window_is_refused_with_the_cause,
    ]
}

fn editor(display: &Display) -> (Running, u32) {
    let (game, window) = display.open(&mut fixture("editor", "--threads --fps 200"));
    assert_fills(display, window, Size::new(200, 100));
    (game, window)
}

fn a_state_can_refuse_to_close_but_not_a_signal() {
    let display = Display::managed();
    let (game, _) = editor(&display);
    display.xdotool("key alt+F4");
    assert!(game.end().succeeded().ends_with("exit"));

    for (ending, code) in [("y", 0), ("a signal", 130)] {
        let (game, _) = editor(&display);
        for (key, line) in [("u", "unsaved"), ("alt+F4", "really?"), ("alt+F4", "still asking")] {
            display.xdotool(&format!("key {key}"));
            game.expect(line);
        }
        match ending {
            "y" => _ = display.xdotool("key y"),
            _ => {
                _ = run(Command::new("sh").args(["-c", &format!("kill {}", game.id())])).succeeded()
            }
        }
        let ended = game.end();
        assert!(ended.code == Some(code) && ended.output.ends_with("exit"), "{ended:?}");
    }
}

fn on_demand_there_are_frames_only_after_a_change() {
    let display = Display::new();
    let (game, window) = editor(&display);
    let falls_asleep = || assert!(game.lines_within(Duration::from_secs(1)).nth(500).is_none());
    falls_asleep();
    display.xdotool(&format!("windowsize {window} 220 110"));
    assert_fills(&display, window, Size::new(220, 110));
    falls_asleep();
    display.xdotool("key m");
    game.expect("arrived");
    let last = game.lines_within(Duration::from_secs(1)).take(1000).last();
    assert_eq!(last.as_deref(), Some("fraction 1.000"));
    // From here on, each frame has an error.
    display.xdotool("key e");
    falls_asleep();
    display.xdotool(&format!(
        "windowunmap --sync {window} windowmap --sync {window} windowfocus --sync {window}"
    ));
    display.catch_up(window);
    assert_fills(&display, window, Size::new(220, 110));

    // A timer and another thread each ask for a frame two seconds after their key.
    for key in ["F1", "F2"] {
        falls_asleep();
        display.xdotool(&format!("key {key}"));
        let mut times =
            game.lines().filter_map(|it| it.strip_prefix("frame at ")?.parse::<f64>().ok());
        let first = times.next().unwrap();
        assert!(times.take(20).any(|time| time > first + 1.9), "{key}");
    }
    falls_asleep();
}

fn a_dropped_file_arrives_with_its_whole_name() {
    let (display, folder) = (Display::new(), Folder::new());
    let (game, window) = editor(&display);
    let path = folder.write("a level é.txt", "").canonicalize().unwrap();
    let address =
        format!("file://{}\r\n", path.display()).replace(' ', "%20").replace('é', "%C3%A9");
    display.drop_on(window, &address);
    game.expect(&format!("dropped {}", path.display()));
}

fn the_cursor_takes_its_shape() {
    let display = Display::new();
    let (_game, window) = editor(&display);
    display.xdotool(&format!("mousemove --window {window} 50 50"));
    let mut shapes = vec![display.cursor()];
    for key in ["F6", "F7", "F5", "F6"] {
        display.xdotool(&format!("key {key}"));
        let new = eventually(key, || Some(display.cursor()).filter(|it| Some(it) != shapes.last()));
        shapes.push(new);
    }
    let is_visible = |pixels: &Vec<u32>| pixels.iter().any(|it| it >> 24 != 0);
    assert_eq!(Vec::from_iter(shapes[1..].iter().map(is_visible)), [true, false, true, true]);
    assert!(shapes[1] == shapes[4]);
}

fn remapped_keys_have_the_layouts_names() {
    const CAPS_LOCK: u32 = 66;
    const BESIDE_LEFT_SHIFT: u32 = 52;
    let display = Display::new();
    // The keyboard that xdotool types on takes the layout only once it has been used.
    display.xdotool("key Shift_L");
    run(Command::new("setxkbmap").args([
        "-display",
        display.name(),
        "de",
        "-option",
        "caps:escape",
    ]))
    .succeeded();
    let (game, _) = editor(&display);
    for (code, line) in [(CAPS_LOCK, "CapsLock is Escape"), (BESIDE_LEFT_SHIFT, "Z is Y")] {
        display.xdotool(&format!("key {code}"));
        game.expect(line);
    }
    let (game, _) = display.open(&mut mygame("--size 99x99"));
    display.xdotool(&format!("key {CAPS_LOCK}"));
    game.end().succeeded();
}

fn the_key_that_opens_a_text_box_stays_out_of_it_while_it_repeats() {
    let display = Display::new();
    let (game, _) = editor(&display);
    display.xdotool("keydown t");
    game.expect("typing");
    display.xdotool("sleep 1 keyup t key h key t");
    let typed = Vec::from_iter(game.lines().filter(|it| it.starts_with("typed")).take(2));
    assert_eq!(typed, ["typed h", "typed t"]);
}

fn a_second_window_is_refused_with_the_cause() {
    let display = Display::new();
    run(fixture("twice", "--frames 1").env("DISPLAY", display.name()))
        .failed(1, "Call `App::run` once");
}
