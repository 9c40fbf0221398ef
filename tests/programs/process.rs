//! Starts programs, and reads what they leave.

use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use twinframe::Image;

use crate::fixtures;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// `mygame`, with no display unless the test gives it one.
pub fn mygame(flags: &str) -> Command {
    program(Path::new(env!("CARGO_BIN_EXE_mygame")), flags)
}

pub fn tool(words: &str) -> Command {
    program(Path::new(env!("CARGO_BIN_EXE_twinframe")), words)
}

pub fn fixture(name: &str, flags: &str) -> Command {
    let mut command = program(&std::env::current_exe().unwrap(), flags);
    command.env(fixtures::VARIABLE, name);
    command
}

pub fn program(path: &Path, flags: &str) -> Command {
    let mut command = Command::new(path);
    command.args(flags.split_whitespace());
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "RUST_LOG"] {
        command.env_remove(name);
    }
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// Asks again and again until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(answer) = ask() {
            return answer;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}

/// A process that is killed if the test ends first.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
    errors: std::fs::File,
}

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let errors = tempfile::tempfile().unwrap();
        let child = command.stdout(Stdio::piped()).stderr(errors.try_clone().unwrap()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (output, (send, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|l| send.send(l))
        });
        Self { child, lines, errors }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn next_line(&self) -> String {
        self.lines().next().expect("the program said no more")
    }

    /// Until it ends, or falls silent.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.lines_within(PATIENCE)
    }

    /// Until it has said nothing for this long.
    pub fn lines_within(&self, pause: Duration) -> impl Iterator<Item = String> {
        std::iter::from_fn(move || self.lines.recv_timeout(pause).ok())
    }

    /// Skips lines until this one.
    #[track_caller]
    pub fn expect(&self, line: &str) {
        let mut skipped = Vec::new();
        while skipped.last().is_none_or(|last| last != line) {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(next) => skipped.push(next),
                Err(_) => panic!("expected {line:?}, but saw only {skipped:?}"),
            }
        }
    }

    pub fn wait(&mut self) -> Option<i32> {
        eventually("the program to end", || self.child.try_wait().unwrap()).code()
    }

    pub fn end(mut self) -> Ended {
        let code = self.wait();
        let mut errors = String::new();
        self.errors.rewind().and_then(|()| self.errors.read_to_string(&mut errors)).unwrap();
        Ended { code, output: Vec::from_iter(self.lines.iter()).join("\n"), errors }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn run(command: &mut Command) -> Ended {
    Running::start(command).end()
}

impl Ended {
    /// Its standard output.
    #[track_caller]
    pub fn succeeded(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.errors);
        self.output
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeded()).unwrap()
    }

    #[track_caller]
    pub fn failed(self, code: i32, cause: &str) {
        assert!(self.code == Some(code) && self.errors.contains(cause), "{self:#?}");
    }
}

/// The last frame of a validated run.
#[track_caller]
pub fn screenshot(command: &mut Command) -> Image {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a shot, é.png");
    run(command.arg("--validate").arg("--screenshot").arg(&path)).succeeded();
    read_png(&path)
}

pub fn read_png(path: &Path) -> Image {
    Image::load(path).unwrap()
}
