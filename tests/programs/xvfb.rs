//! A display of the test's own, with real key and mouse events.

use std::process::Command;

use twinframe::Image;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{self, ConnectionExt, EventMask, ImageFormat, MapState};
use x11rb::protocol::{Event, xfixes};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::process::{Running, eventually, run};

pub struct Display {
    name: String,
    connection: RustConnection,
    _manager: Option<Running>,
    server: Running,
}

impl Display {
    pub fn new() -> Self {
        let flags = "-displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24";
        let server = Running::start(Command::new("Xvfb").args(flags.split(' ')));
        let name = format!(":{}", server.next_line());
        Self { connection: x11rb::connect(Some(&name)).unwrap().0, name, _manager: None, server }
    }

    /// With a window manager, which fullscreen and the close button need.
    pub fn managed() -> Self {
        let mut display = Self::new();
        let mut openbox = Command::new("openbox");
        openbox.env("DISPLAY", &display.name).args(["--sm-disable", "--startup", "echo ready"]);
        display._manager.insert(Running::start(&mut openbox)).expect("ready");
        display
    }

    /// Starts a validated game, and gives its window the focus.
    pub fn start(&self, command: &mut Command) -> (Running, u32) {
        let game = Running::start(command.env("DISPLAY", &self.name).arg("--validate"));
        let window = self.focus(&format!("--pid {}", game.id()));
        (game, window)
    }

    /// The same, and waits until it is ready for keys.
    pub fn open(&self, command: &mut Command) -> (Running, u32) {
        let (game, window) = self.start(command);
        self.catch_up(window);
        (game, window)
    }

    /// Waits until the program has read every event so far, or its window has gone. A key that is down when it
    /// learns of the focus counts as held and not as pressed, so none may be sent before that.
    pub fn catch_up(&self, window: u32) {
        let (x, ping) = (&self.connection, self.atom("_NET_WM_PING"));
        // The answer goes to the root window.
        let listen = xproto::ChangeWindowAttributesAux::new();
        let listen = listen.event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
        x.change_window_attributes(x.setup().roots[0].root, &listen).unwrap();
        let data = [ping, x11rb::CURRENT_TIME, window, 0, 0];
        let message = xproto::ClientMessageEvent::new(32, window, self.atom("WM_PROTOCOLS"), data);
        x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().ignore_error();
        eventually("the answer to a ping", || {
            let is_gone = !self.has_window(window);
            let mut events = std::iter::from_fn(|| x.poll_for_event().unwrap());
            let is_answer =
                |it| matches!(it, Event::ClientMessage(it) if it.data.as_data32() == data);
            (is_gone || events.any(is_answer)).then_some(())
        });
    }

    /// As a window manager does for its close button.
    pub fn ask_to_close(&self, window: u32) {
        let data = [self.atom("WM_DELETE_WINDOW"), x11rb::CURRENT_TIME, 0, 0, 0];
        let message = xproto::ClientMessageEvent::new(32, window, self.atom("WM_PROTOCOLS"), data);
        self.connection
            .send_event(false, window, EventMask::NO_EVENT, message)
            .unwrap()
            .check()
            .unwrap();
    }

    pub fn has_window(&self, window: u32) -> bool {
        self.connection.get_geometry(window).unwrap().reply().is_ok()
    }

    fn atom(&self, name: &str) -> u32 {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    /// Waits for the window that xdotool finds with these flags, and gives it the focus.
    pub fn focus(&self, search: &str) -> u32 {
        let window = eventually("the window", || {
            let found = self.try_xdotool(&format!("search {search}"))?.parse().ok()?;
            let attributes = self.connection.get_window_attributes(found).ok()?.reply().ok()?;
            (attributes.map_state == MapState::VIEWABLE).then_some(found)
        });
        self.xdotool(&format!("windowfocus --sync {window}"));
        window
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn xdotool(&self, words: &str) -> String {
        self.try_xdotool(words).unwrap_or_else(|| panic!("`xdotool {words}` failed"))
    }

    pub fn try_xdotool(&self, words: &str) -> Option<String> {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.name).env("LC_ALL", "C.UTF-8").args(words.split(' '));
        let ended = run(&mut xdotool);
        (ended.code == Some(0)).then_some(ended.output)
    }

    /// The cursor's pixels, as ARGB.
    pub fn cursor(&self) -> Vec<u32> {
        xfixes::query_version(&self.connection, 4, 0).unwrap().reply().unwrap();
        xfixes::get_cursor_image(&self.connection).unwrap().reply().unwrap().cursor_image
    }

    /// Does a file manager's part of XDND.
    pub fn drop_on(&self, window: u32, addresses: &str) {
        let x = &self.connection;
        let atom = |name: &str| self.atom(name);
        let (source, root, class) =
            (x.generate_id().unwrap(), x.setup().roots[0].root, xproto::WindowClass::INPUT_ONLY);
        x.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &<_>::default()).unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let tell = |name, [a, b, c, d]: [u32; 4]| {
            let message =
                xproto::ClientMessageEvent::new(32, window, atom(name), [source, a, b, c, d]);
            x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        tell("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]);
        tell("XdndPosition", [0, 0, 0, atom("XdndActionCopy")]);
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } =
            eventually("the request", || match x.poll_for_event().unwrap()? {
                Event::SelectionRequest(request) => Some(request),
                _ => None,
            });
        x.change_property8(
            xproto::PropMode::REPLACE,
            requestor,
            property,
            target,
            addresses.as_bytes(),
        )
        .unwrap();
        let response_type = xproto::SELECTION_NOTIFY_EVENT;
        let answer = xproto::SelectionNotifyEvent {
            response_type,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property,
        };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        tell("XdndDrop", [0; 4]);
    }

    /// What the window shows.
    pub fn picture(&self, window: u32) -> Option<Image> {
        let place = self.connection.get_geometry(window).ok()?.reply().ok()?;
        let (width, height) = (place.width, place.height);
        let request =
            self.connection.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, width, height, !0);
        let bgrx = request.ok()?.reply().ok()?.data;
        let rgba =
            Vec::from_iter(bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]));
        Image::new([width.into(), height.into()], rgba).ok()
    }
}

/// Asked politely, the server removes its socket and its lock file.
impl Drop for Display {
    fn drop(&mut self) {
        Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status().ok();
        self.server.wait();
    }
}
