//! Games on a compositor whose scale and size change under them, and that has an input method.

use std::collections::HashMap;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use libtest_mimic::Trial;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_registry, wl_seat::WlSeat};
use wayland_client::{Connection, Dispatch, QueueHandle, delegate_noop};
use wayland_protocols_misc::zwp_input_method_v2::client::{
    zwp_input_method_manager_v2::ZwpInputMethodManagerV2,
    zwp_input_method_v2::{self, ZwpInputMethodV2},
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};

use crate::process::*;
use crate::support::*;
use crate::sway::Sway;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        every_image_is_legal_and_whole_while_the_scale_and_the_size_change,
        an_input_method_composes_and_is_told_where_the_caret_is,
    ]
}

/// The sizes of the buffers that were committed, each with its surface's scale, from libwayland's log.
fn commits(log: &str) -> Vec<[u32; 3]> {
    let (mut buffers, mut attached, mut scales) = (HashMap::new(), HashMap::new(), HashMap::new());
    let requests = log
        .lines()
        .filter_map(|line| line.split_once(" -> ")?.1.strip_suffix(')')?.split_once('('));
    let mut commits = Vec::new();
    for (call, arguments) in requests {
        let ((object, request), arguments) =
            (call.split_once('.').unwrap(), Vec::from_iter(arguments.split(", ")));
        let number = |index: usize| arguments[index].parse::<u32>().unwrap();
        match request {
            "create_buffer" => {
                _ = buffers.insert(&arguments[0]["new id ".len()..], [number(2), number(3)])
            }
            "attach" => _ = attached.insert(object, buffers.get(arguments[0]).copied()),
            "set_buffer_scale" => _ = scales.insert(object, number(0)),
            "commit" => {
                let (size, scale) = (attached.get(object).copied().flatten(), scales.get(object));
                commits.extend(size.map(|[width, height]| [width, height, *scale.unwrap_or(&1)]));
            }
            _ => {}
        }
    }
    commits
}

fn every_image_is_legal_and_whole_while_the_scale_and_the_size_change() {
    let sway = Sway::new();
    let game = Running::start(
        sway.serve(fixture("probe", "--threads --validate").env("WAYLAND_DEBUG", "1")),
    );
    game.expect("size 301x203 scale 1");
    // No size is a multiple of the scale that follows it.
    let outputs = [(302, 202, 2), (303, 201, 3), (305, 203, 1), (303, 207, 3), (301, 203, 1)];
    for (width, height, scale) in outputs.repeat(3) {
        sway.tell(&format!("output * resolution {width}x{height} scale {scale}"));
        game.expect(&format!("size {width}x{height} scale {scale}"));
        let is_whole =
            |picture: &twinframe::Image| picture.bytes().chunks(4).all(|it| it[..3] == GREEN);
        eventually("a whole picture", || Some(sway.picture()).filter(is_whole));
    }
    sway.tell("kill");
    let ended = game.end();
    let commits = commits(&ended.errors);
    assert!(
        ended.code == Some(0) && commits.contains(&[303, 207, 1]),
        "{:?} {commits:?}",
        ended.code
    );
    let illegal = Vec::from_iter(commits.iter().filter(|[x, y, scale]| x % scale + y % scale > 0));
    assert!(illegal.is_empty(), "{illegal:?}");
}

#[derive(Default)]
struct InputMethod {
    is_active: bool,
    serial: u32,
}

fn an_input_method_composes_and_is_told_where_the_caret_is() {
    let (sway, folder) = (Sway::new(), Folder::new());
    let connection = Connection::from_socket(UnixStream::connect(sway.socket()).unwrap()).unwrap();
    let (globals, mut queue) = registry_queue_init(&connection).unwrap();
    let (events, mut state) = (&queue.handle(), InputMethod::default());
    let seat: WlSeat = globals.bind(events, 1..=1, ()).unwrap();
    // winit takes text only from a seat that has some device.
    let keyboards: ZwpVirtualKeyboardManagerV1 = globals.bind(events, 1..=1, ()).unwrap();
    let layout =
        "xkb_keymap { xkb_keycodes { include \"evdev\" }; xkb_types { include \"complete\" };
        xkb_compat { include \"complete\" }; xkb_symbols { include \"pc+us\" }; };\0";
    let file = std::fs::File::open(folder.write("layout", layout)).unwrap();
    keyboards.create_virtual_keyboard(&seat, events, ()).keymap(
        1,
        file.as_fd(),
        layout.len() as u32,
    );
    let methods: ZwpInputMethodManagerV2 = globals.bind(events, 1..=1, ()).unwrap();
    let method = methods.get_input_method(&seat, events, ());
    queue.roundtrip(&mut state).unwrap();

    let mut editor = fixture("editor", "--threads --validate --input");
    editor.arg(folder.write("keys", "5 down t\n6 up t")).env("WAYLAND_DEBUG", "1");
    let game = Running::start(sway.serve(&mut editor));
    game.expect("typing");
    let mut send = |request: &dyn Fn()| {
        eventually("the text field", || {
            queue.roundtrip(&mut state).ok().filter(|_| state.is_active)
        });
        request();
        method.commit(state.serial);
        queue.roundtrip(&mut state).unwrap();
    };
    send(&|| method.set_preedit_string("にほ".into(), 3, 6));
    game.expect("composing \"にほ\" Some(3..6)");
    send(&|| method.commit_string("日本".into()));
    ["typed 日", "typed 本", "composing \"\" None"].iter().for_each(|line| game.expect(line));
    sway.tell("kill");
    let ended = game.end();
    assert!(ended.code == Some(0) && ended.errors.contains("set_cursor_rectangle(30, 40, 2, 16)"));
}

impl Dispatch<ZwpInputMethodV2, ()> for InputMethod {
    fn event(
        state: &mut Self,
        _: &ZwpInputMethodV2,
        event: zwp_input_method_v2::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        state.is_active |= matches!(event, zwp_input_method_v2::Event::Activate);
        state.serial += u32::from(matches!(event, zwp_input_method_v2::Event::Done));
    }
}

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for InputMethod {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(InputMethod: ignore WlSeat);
delegate_noop!(InputMethod: ZwpInputMethodManagerV2);
delegate_noop!(InputMethod: ZwpVirtualKeyboardManagerV1);
delegate_noop!(InputMethod: ZwpVirtualKeyboardV1);
