//! A whole program round a [`Game`]: flags, a window or none, the loop, and the exit code.

mod console;
mod context;
mod flags;
mod further_windows;
mod game;
mod game_flags;
mod game_test;
mod game_window;
mod headless;
mod interrupt;
mod numbered_captures;
mod overlay;
mod overwrite_check;
mod recorder;
mod redraw;
mod result;
mod saved_files;
mod script;
mod session;
mod states;
mod windowed;

use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;
use std::str::FromStr;

pub use context::Context;
pub use game::Game;
pub use game_test::GameTest;
pub use game_window::GameWindow;
pub use redraw::Waker;
pub use result::GameResult;
pub use states::{State, StateStack, States};

use self::flags::{CommandLine, Flags};
use self::overwrite_check::OutputFiles;
use self::script::Script;
use self::session::Launch;
use crate::{Config, Size, TypeLayout, limits};

/// Runs a [`Game`]: reads the command line, opens the window, and keeps the loop going.
///
/// ```no_run
/// use twinframe::prelude::*;
///
/// fn main() -> std::process::ExitCode {
///     App::new("A square").run(|ctx| {
///         let square = ctx.resources().mesh(MeshData::rectangle(1.0, 1.0, Color::RED))?;
///         let effect = ctx.resources().effect(EffectData::vertex_color())?;
///         Ok(move |_: &Context, frame: &mut Frame| {
///             frame.draw(&square, &effect, Transform::IDENTITY);
///             Ok(())
///         })
///     })
/// }
/// ```
#[derive(Debug)]
#[must_use = "nothing happens until `run` is called"]
pub struct App {
    title: String,
    size: Option<Size>,
    fullscreen: bool,
    config: Config,
    debug_keys: Option<bool>,
    command_line: CommandLine,
    own_types: Vec<TypeLayout>,
}

impl App {
    /// An application whose window has this title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            size: None,
            fullscreen: false,
            config: Config::default(),
            debug_keys: None,
            command_line: CommandLine::of_process(),
            own_types: Vec::new(),
        }
    }

    /// The size to start at, in physical pixels, unless `--size` says otherwise. By default it
    /// is 800 by 600 times the display's scale factor.
    pub fn size(self, size: impl Into<Size>) -> Self {
        Self { size: Some(size.into()), ..self }
    }

    /// Whether to start in fullscreen.
    pub fn fullscreen(self, fullscreen: bool) -> Self {
        Self { fullscreen, ..self }
    }

    /// The renderer's settings, which flags may override. Its `on_ready` is not used. Unless
    /// it names a pipeline cache, a window keeps one in the user's cache folder.
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// Whether to accept `--headless`, `--stats` and the rest. A shipped game may turn them off.
    pub fn standard_flags(mut self, standard_flags: bool) -> Self {
        self.command_line.accepts_standard = standard_flags;
        self
    }

    /// Whether F3 shows the overlay, and F12 saves a capture. Unless you say, they work when the
    /// [standard flags](Self::standard_flags) do.
    pub fn debug_keys(self, debug_keys: bool) -> Self {
        Self { debug_keys: Some(debug_keys), ..self }
    }

    /// Adds a type of the game's own to `--sizeof`, and so to its baseline: `.measure(layout_of!(Bullet: position, speed))`.
    pub fn measure(mut self, layout: TypeLayout) -> Self {
        self.own_types.push(layout);
        self
    }

    /// Adds the flag `--name`. Read it with [`Context::switch`].
    pub fn switch(mut self, name: &str, help: &str) -> Self {
        self.command_line.own.add_switch(name, help);
        self
    }

    /// Adds the flag `--name VALUE`, whose value must parse as a `T`. Read it with
    /// [`Context::option`].
    pub fn option<T>(mut self, name: &str, value_name: &str, help: &str) -> Self
    where
        T: FromStr + Clone + Send + Sync + 'static,
        T::Err: Display,
    {
        self.command_line.own.add_option::<T>(name, value_name, help);
        self
    }

    /// Adds a path that the command line must give, with no flag. Read it with [`Context::option`],
    /// as a `PathBuf`.
    pub fn path_argument(mut self, name: &str, help: &str) -> Self {
        self.command_line.own.add_path(name, help, true);
        self
    }

    /// The same for a path that may be left out.
    pub fn optional_path_argument(mut self, name: &str, help: &str) -> Self {
        self.command_line.own.add_path(name, help, false);
        self
    }

    /// For the tool, and no part of the API: reads these words instead of the process's command line.
    #[doc(hidden)]
    pub fn command_line(mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.command_line.words = words.into_iter().map(Into::into).collect();
        self
    }

    /// For the tool, and no part of the API: an option's value, ahead of `run`. It is `None` if it was
    /// not given, or if the command line is wrong, which `run` reports.
    #[doc(hidden)]
    #[track_caller]
    pub fn peek<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        self.command_line.own.check::<T>(name);
        Flags::parse(&self.command_line, &self.title).ok()?.own(name)
    }

    /// For the tool, and no part of the API: whether `--headless` was given.
    #[doc(hidden)]
    pub fn peek_headless(&self) -> bool {
        Flags::parse(&self.command_line, &self.title).is_ok_and(|it| it.standard.headless)
    }

    /// Makes the game with `start`, once there is a renderer, and runs it to its end. Call this on
    /// the main thread, and return its result from `main`.
    ///
    /// The exit code is 0 for done, 1 for a failure, whose cause is printed, 2 for wrong
    /// usage, and 130 after Ctrl-C. Unless the program has a logger already, warnings are printed; `RUST_LOG=info`
    /// shows more.
    #[must_use = "a failure shows only in the exit code: return it from `main`, or in a test use `App::test`"]
    pub fn run<G: Game>(self, start: impl FnOnce(&mut Context) -> GameResult<G>) -> ExitCode {
        console::exit_code(self.try_run(start))
    }

    /// Starts the game with no window, for a test to run. `flags` are as on the command line, such
    /// as `["--size", "320x240"]`, and the standard ones are always among them.
    ///
    /// # Panics
    ///
    /// If the flags are wrong, there is no driver, or the game fails to start.
    #[track_caller]
    pub fn test<G: Game>(
        mut self,
        flags: &[&str],
        start: impl FnOnce(&mut Context) -> GameResult<G>,
    ) -> GameTest<G> {
        console::start_logger();
        let debug_keys = self.debug_keys.unwrap_or(false);
        self.command_line.set_for_test(flags);
        let flags = console::or_panic(Flags::parse(&self.command_line, &self.title));
        let launch = console::or_panic(self.debug_keys(debug_keys).launch(flags));
        console::or_panic(GameTest::start(launch, start))
    }

    /// For the tool, and no part of the API: `run`, with the error returned and not printed.
    #[doc(hidden)]
    pub fn try_run<G: Game>(self, start: impl FnOnce(&mut Context) -> GameResult<G>) -> GameResult {
        console::start_logger();
        let flags = Flags::parse(&self.command_line, &self.title)?;
        if flags.standard.sizeof {
            return console::sizeof(&flags.standard, self.own_types);
        }
        let launch = self.launch(flags)?;
        if launch.flags.standard.headless {
            headless::run(launch, start)
        } else {
            windowed::run(launch, start)
        }
    }

    fn launch(self, flags: Flags) -> GameResult<Launch> {
        let standard = &flags.standard;
        let outputs = OutputFiles::check(&flags)?;
        let script = standard.input.as_deref().map(Script::load).transpose()?.unwrap_or_default();
        outputs.check_unread()?;
        Ok(Launch {
            config: standard.apply_to(self.config),
            title: self.title,
            size: standard
                .size
                .or(self.size)
                .map(|size| size.check(limits::MAX_TEXTURE_SIZE))
                .transpose()?,
            fullscreen: standard.fullscreen || self.fullscreen,
            debug_keys: self.debug_keys.unwrap_or(self.command_line.accepts_standard),
            script,
            outputs,
            flags,
        })
    }
}
