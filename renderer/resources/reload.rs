//! Hot reload: an effect follows its shader files as they are saved.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, thread};

use crossbeam_channel::{Receiver, Sender, select};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Effect;
use crate::renderer::data::{EffectError, Error, Result, Shader};

/// An editor saves in several steps, so a reload waits until the files have been still this long.
const QUIET: Duration = Duration::from_millis(50);

/// Reloads an effect's shaders until it is dropped. See [`Effect::watch`].
#[must_use = "the watching stops when this is dropped"]
pub struct ShaderWatcher {
    /// The watching thread sends how each reload went.
    outcomes: Receiver<Result<()>>,
    /// Never sent on. Closing it ends that thread.
    _alive: Sender<()>,
}

impl ShaderWatcher {
    /// How the latest reload went, if one has failed or changed something since the last call.
    pub fn poll(&self) -> Option<Result<()>> {
        self.outcomes.try_iter().last()
    }
}

impl fmt::Debug for ShaderWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ShaderWatcher")
    }
}

impl Effect {
    /// Reloads the shaders that came from [`Shader::load`] whenever their files, or files that
    /// they include, are saved. That happens on a thread of its own.
    ///
    /// If the new ones do not compile or do not fit, the effect keeps the last good ones, and
    /// the error is logged and given to [`ShaderWatcher::poll`].
    pub fn watch(&self) -> Result<ShaderWatcher> {
        let shaders = self.shaders();
        let files = Vec::from_iter(shaders.iter().flat_map(Shader::files).cloned());
        let first = files.first().ok_or(EffectError::NothingToWatch)?.clone();
        let (send_event, events) = crossbeam_channel::unbounded();
        let watcher = notify::recommended_watcher(move |event| _ = send_event.send(event));
        let watcher = watcher.map_err(|error| Error::file(&first, error))?;

        let mut reloader = Reloader { effect: self.clone(), watcher, events, files: Vec::new() };
        reloader.follow(files)?;
        let (report, outcomes) = crossbeam_channel::unbounded();
        let (_alive, alive) = crossbeam_channel::bounded(0);
        let thread = thread::Builder::new().name("shader reload".into());
        thread.spawn(move || reloader.run(&alive, &report)).map_err(|e| Error::file(&first, e))?;
        Ok(ShaderWatcher { outcomes, _alive })
    }
}

struct Reloader {
    effect: Effect,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    files: Vec<PathBuf>,
}

impl Reloader {
    fn run(&mut self, alive: &Receiver<()>, report: &Sender<Result<()>>) {
        // A file may have been saved between its loading and now.
        let mut due = crossbeam_channel::after(Duration::ZERO);
        let mut had_failed = false;
        loop {
            select! {
                recv(alive) -> _ => return,
                recv(self.events) -> event => match event {
                    Ok(Ok(event)) if self.matters(&event) => due = crossbeam_channel::after(QUIET),
                    Ok(_) => {}
                    Err(_) => return,
                },
                recv(due) -> _ => {
                    let before = self.effect.shaders();
                    let outcome = self.reload().inspect_err(|error| log::error!("{error}"));
                    let is_news = had_failed || outcome.is_err() || self.effect.shaders() != before;
                    had_failed = outcome.is_err();
                    if is_news {
                        report.send(outcome).ok();
                    }
                }
            }
        }
    }

    fn matters(&self, event: &Event) -> bool {
        !event.kind.is_access() && event.paths.iter().any(|path| self.files.contains(path))
    }

    fn reload(&mut self) -> Result<()> {
        let [vertex, fragment] = self.effect.shaders().map(|old| {
            let Some(path) = old.files().first() else { return Ok(old) };
            // Followed even if it fails, since the mend may be in a file that it newly includes.
            let mut files = Vec::new();
            let loaded = Shader::load_noting(old.name(), path, &mut files);
            self.follow(files).and(loaded)
        });
        self.effect.set_shaders(vertex?, fragment?)
    }

    /// Watches their folders, because many editors save by putting a new file in the old one's place.
    fn follow(&mut self, files: Vec<PathBuf>) -> Result<()> {
        for file in files {
            if !self.files.contains(&file) {
                let folder = file.parent().unwrap_or(Path::new("."));
                let watched = self.watcher.watch(folder, RecursiveMode::NonRecursive);
                watched.map_err(|error| Error::file(folder, error))?;
                self.files.push(file);
            }
        }
        Ok(())
    }
}
