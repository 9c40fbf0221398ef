//! The command line: the flags of every game, and a game's own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::GameResult;
use super::game_flags::{self, GameFlags};
use crate::renderer::data::check_samples;
use crate::{Clock, Config, Key, Size, limits, printable};

pub(super) struct Flags {
    pub standard: StandardFlags,
    own: GameFlags,
    matches: ArgMatches,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None, next_help_heading = "Flags of every Twinframe game")]
pub(super) struct StandardFlags {
    /// Open no window. Time is virtual, one step a frame, and one frame is run unless --frames or --input is given
    #[arg(long)]
    pub headless: bool,
    /// With --headless: each frame lasts 1/N of a second, so that frames fall between steps
    #[arg(long, value_name = "N", value_parser = parse_virtual_rate, requires = "headless")]
    pub virtual_fps: Option<f64>,
    /// With --headless: build and check each frame, and draw nothing. Needs no Vulkan driver
    #[arg(long, requires = "headless", conflicts_with_all = ["screenshot", "capture", "rewind", "record", "validate", "gpu"])]
    pub no_gpu: bool,
    /// Stop after N frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// The size in pixels, such as 1280x720
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    /// Smooth edges with N samples in each pixel (MSAA): 1, 2, 4 or 8
    #[arg(long, value_name = "N", value_parser = parse_samples)]
    samples: Option<u32>,
    /// Fill the display
    #[arg(long, conflicts_with = "headless")]
    pub fullscreen: bool,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Save the last frame as a capture, for `twinframe replay`, `explain` and `diff`. F12 saves any frame
    #[arg(long, value_name = "FILE")]
    pub capture: Option<PathBuf>,
    /// Keep the frames of the last SECONDS, and save them as one capture on a panic, an error, a lost device or F12, or for --capture
    #[arg(long, value_name = "SECONDS", value_parser = parse_rewind, allow_negative_numbers = true)]
    rewind: Option<Duration>,
    /// Write the run as an animated GIF
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Write the threads' and the GPU's timeline in Chrome's trace format, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Start with the overlay showing. F3 shows and hides it
    #[arg(long)]
    pub overlay: bool,
    /// Render on the application thread (the default on a single core)
    #[arg(long, overrides_with = "threads")]
    no_threads: bool,
    /// Render on a thread of its own, even on a single core
    #[arg(long)]
    threads: bool,
    /// Never build a frame before the last one is on its way to the screen
    #[arg(long)]
    low_latency: bool,
    /// With vsync, begin each frame as early as possible, and not when it is due
    #[arg(long)]
    no_pacing: bool,
    /// Draw at most N frames a second
    #[arg(long, value_name = "N", value_parser = parse_frame_limit)]
    pub fps: Option<f64>,
    /// Do not wait for the display's refresh
    #[arg(long)]
    no_vsync: bool,
    /// Simulate as fast as possible
    #[arg(long)]
    pub fast_forward: bool,
    /// Hold these keys throughout, such as shift,space
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub hold: Vec<Key>,
    /// Play scripted input: lines of `FRAME down KEY`, `up KEY`, `move X,Y`, `scroll NOTCHES` or `type TEXT`, with frames from 0
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Use the GPU that has NAME in its name
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// Turn on Vulkan's validation layer, and fail if it reports an error or is missing
    #[arg(long)]
    validate: bool,
    /// Print frame statistics and memory use at exit
    #[arg(long)]
    pub stats: bool,
    /// Print the sizeof report and exit. Needs no display and no Vulkan driver
    #[arg(long)]
    pub sizeof: bool,
    /// With --sizeof: print what differs from a saved JSON report, and exit with 1 if anything grew
    #[arg(long, value_name = "FILE", requires = "sizeof")]
    pub baseline: Option<PathBuf>,
    /// Print reports as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl StandardFlags {
    /// The flags that name a file to write, each with its file.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let all = [
            ("screenshot", &self.screenshot),
            ("capture", &self.capture),
            ("record", &self.record),
            ("trace", &self.trace),
        ];
        all.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// One that was given, and needs a last frame.
    pub fn needing_frame(&self) -> Option<&'static str> {
        self.files().map(|(flag, _)| flag).find(|&flag| flag != "trace")
    }

    pub fn apply_to(&self, mut config: Config) -> Config {
        if self.threads || self.no_threads {
            config = config.render_thread(self.threads);
        }
        if let Some(name) = &self.gpu {
            config = config.gpu(name);
        }
        if let Some(samples) = self.samples {
            config = config.samples(samples);
        }
        // A headless run, as in a test, leaves no file that it was not asked for.
        if !self.headless && config.pipeline_cache.is_none() {
            config.pipeline_cache = default_pipeline_cache();
        }
        config.rewind = self.rewind.or(config.rewind);
        config.no_gpu |= self.no_gpu;
        config.low_latency |= self.low_latency;
        config.vsync &= !self.no_vsync;
        config.frame_pacing &= !self.no_pacing;
        config.validation |= self.validate;
        config
    }
}

/// A file for each program, so that none grows with the others' shaders.
fn default_pipeline_cache() -> Option<PathBuf> {
    let mut name = std::env::current_exe().ok()?.file_stem()?.to_owned();
    name.push(".pipelines");
    Some(dirs::cache_dir()?.join("twinframe").join(name))
}

fn parse_samples(text: &str) -> Result<u32, String> {
    let samples = text.parse().map_err(|_| "give 1, 2, 4 or 8")?;
    check_samples(samples).map(|()| samples).map_err(|error| error.to_string())
}

fn parse_rewind(text: &str) -> Result<Duration, &'static str> {
    let past = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    past.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0, such as 5")
}

fn parse_size(text: &str) -> Result<Size, String> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
        Some(Size::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    let size = sides.ok_or("give a width and a height in pixels, such as 1280x720")?;
    size.check(limits::MAX_TEXTURE_SIZE).map_err(|error| error.to_string())
}

fn parse_frame_limit(text: &str) -> Result<f64, String> {
    let limit = text.parse().map_err(|_| "give a number, such as 60")?;
    Clock::new(false).set_frame_limit(Some(limit)).map_err(|error| error.to_string())?;
    Ok(limit)
}

fn parse_virtual_rate(text: &str) -> Result<f64, &'static str> {
    parse_frame_limit(text).or(Err("give a number from 0.001 to 1000000, such as 240"))
}

/// The words to read, and the flags that the game accepts.
#[derive(Debug)]
pub(super) struct CommandLine {
    pub words: Vec<OsString>,
    pub accepts_standard: bool,
    pub own: GameFlags,
}

impl CommandLine {
    pub fn set_for_test(&mut self, flags: &[&str]) {
        let is_taken = self.own.args().any(|flag| flag.get_long() == Some("headless"));
        let headless = if is_taken { "--twinframe-headless" } else { "--headless" };
        self.words = ["test", headless].iter().chain(flags).map(OsString::from).collect();
        self.accepts_standard = true;
    }

    pub fn of_process() -> Self {
        Self {
            words: std::env::args_os().collect(),
            accepts_standard: true,
            own: GameFlags::default(),
        }
    }
}

impl Flags {
    /// Reads the command line. Wrong usage, and `--help`, are a [`clap::Error`].
    pub fn parse(line: &CommandLine, title: &str) -> GameResult<Self> {
        let (accept_standard, own) = (line.accepts_standard, &line.own);
        let mut command = Command::new("game").args_override_self(true);
        for flag in own.args() {
            let is_taken = command.get_arguments().any(|other| other.get_id() == flag.get_id());
            if is_taken || flag.get_long() == Some("help") {
                return Err(format!("the flag {} is defined twice", flag.get_id()).into());
            }
            let is_optional_path = |other: &Arg| other.is_positional() && !other.is_required_set();
            if flag.is_required_set() && command.get_arguments().any(is_optional_path) {
                return Err(format!("the path {} follows an optional one", flag.get_id()).into());
            }
            command = command.arg(flag);
        }
        if accept_standard {
            // A standard flag gives way to a game's own, so that adding one breaks no game.
            command = StandardFlags::augment_args(command).mut_args(|flag| {
                let is_same_name = |own: &Arg| own.get_long() == flag.get_long() && *own != flag;
                match flag.get_long().filter(|_| own.args().any(is_same_name)) {
                    Some(name) => flag.clone().long(format!("twinframe-{name}")),
                    None if flag.is_required_set() => {
                        flag.required(false).required_unless_present("sizeof")
                    }
                    None => flag,
                }
            });
        }

        let mut command = command.about(title.to_owned());
        let matches =
            command.try_get_matches_from_mut(&line.words).map_err(with_printable_words)?;
        let standard = match accept_standard {
            true => StandardFlags::from_arg_matches(&matches)?,
            false => StandardFlags::default(),
        };
        if let Some(flag) = standard.needing_frame().filter(|_| standard.frames == Some(0)) {
            let message = format!("--{flag} needs a frame, and --frames is 0");
            return Err(command.error(ErrorKind::ArgumentConflict, message).into());
        }
        Ok(Self { standard, own: own.clone(), matches })
    }

    #[track_caller]
    pub fn own<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        self.own.check::<T>(name);
        self.matches.get_one(&game_flags::id(name)).cloned()
    }

    /// The paths that were given to the game's own flags.
    pub fn own_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.own.args().filter_map(|flag| self.matches.try_get_one(flag.get_id().as_str()).ok()?)
    }
}

/// clap quotes the words that it refuses as they are, and one may be a file's name.
fn with_printable_words(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue] {
        let Some(ContextValue::String(word)) = error.get(kind) else { continue };
        let shown = printable(word).to_string();
        if shown != *word {
            error.insert(kind, ContextValue::String(shown));
            // A tip would quote it again.
            error.remove(ContextKind::Suggested);
        }
    }
    error
}
