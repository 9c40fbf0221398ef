//! Hot reload: effects follow their shader files as they are saved.
//!
//! All watched effects share one [`Reloader`], with one file watcher and one thread. It starts with
//! the first [`ShaderWatcher`] and ends with the last.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Effect;
use crate::renderer::error::{EffectError, Error, Result};
use crate::renderer::shader::{Shader, SurfaceShader};
use crate::renderer::util::debug_as;

/// An editor saves in several steps, so a reload waits until the files have been still this long.
const DEBOUNCE: Duration = Duration::from_millis(50);

static RELOADER: Mutex<Weak<Mutex<Reloader>>> = Mutex::new(Weak::new());

/// Reloads an effect's shaders until it is dropped. See [`Effect::watch`].
#[must_use = "the watching stops when this is dropped"]
pub struct ShaderWatcher {
    reloader: Arc<Mutex<Reloader>>,
    id: Id,
}

impl ShaderWatcher {
    /// How the latest reload went, if one has failed or changed something since the last call.
    pub fn poll(&self) -> Option<Result<()>> {
        self.reloader.lock().watched.get_mut(&self.id)?.news.take()
    }
}

impl Drop for ShaderWatcher {
    fn drop(&mut self) {
        self.reloader.lock().remove(self.id);
    }
}

debug_as!(ShaderWatcher, |_| "ShaderWatcher");

impl Effect {
    /// Reloads the shaders that came from [`Shader::load`] or [`SurfaceShader::load`] whenever their files, or files that
    /// they include, are saved. That happens on a thread that all watched effects share.
    ///
    /// If the new ones do not compile or do not fit, the effect keeps the last good ones, and
    /// the error is logged and given to [`ShaderWatcher::poll`].
    pub fn watch(&self) -> Result<ShaderWatcher> {
        let shaders = self.shaders();
        let files = Vec::from_iter(shaders.iter().flat_map(Shader::files).cloned());
        let first = files.first().ok_or(EffectError::NothingToWatch)?;
        let reloader = Reloader::shared().map_err(|error| Error::file(first, error))?;
        let id = reloader.lock().add(self.clone());
        let watcher = ShaderWatcher { reloader, id };
        watcher.reloader.lock().follow(id, files)?;
        // A file may have been saved between its loading and now.
        watcher.reloader.lock().added.send(id).ok();
        Ok(watcher)
    }
}

/// The number of a call to [`Effect::watch`].
type Id = u64;

struct Watched {
    effect: Effect,
    files: FxHashSet<PathBuf>,
    has_failed: bool,
    news: Option<Result<()>>,
}

struct Reloader {
    watcher: RecommendedWatcher,
    /// Tells the thread of a new effect. Closing it ends the thread.
    added: Sender<Id>,
    last_id: Id,
    watched: FxHashMap<Id, Watched>,
    /// Who follows each file, by its [`key`].
    followers: FxHashMap<String, BTreeSet<Id>>,
    /// How many followed files each watched folder has.
    folders: FxHashMap<PathBuf, usize>,
}

impl Reloader {
    fn shared() -> notify::Result<Arc<Mutex<Self>>> {
        let mut shared = RELOADER.lock();
        if let Some(running) = shared.upgrade() {
            return Ok(running);
        }
        let (send_event, events) = crossbeam_channel::unbounded();
        let watcher = notify::recommended_watcher(move |event| _ = send_event.send(event))?;
        let (added, new_ids) = crossbeam_channel::unbounded();
        let (last_id, watched, followers, folders) = Default::default();
        let new =
            Arc::new(Mutex::new(Self { watcher, added, last_id, watched, followers, folders }));
        let (weak, thread) = (Arc::downgrade(&new), thread::Builder::new());
        thread.name("shader reload".into()).spawn(move || run(&weak, &events, &new_ids))?;
        *shared = Arc::downgrade(&new);
        Ok(new)
    }

    fn add(&mut self, effect: Effect) -> Id {
        self.last_id += 1;
        let watched = Watched { effect, files: <_>::default(), has_failed: false, news: None };
        self.watched.insert(self.last_id, watched);
        self.last_id
    }

    fn remove(&mut self, id: Id) {
        for file in self.watched.remove(&id).into_iter().flat_map(|it| it.files) {
            let (key, folder) = (key(&file), folder_of(&file));
            if self.followers.get_mut(&key).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.followers.remove(&key);
            }
            self.folders.entry(folder.into()).and_modify(|count| *count -= 1);
            if self.folders.get(folder) == Some(&0) {
                self.folders.remove(folder);
                self.watcher.unwatch(folder).ok();
            }
        }
    }

    /// Watches their folders, because many editors save by putting a new file in the old one's
    /// place. Returns whether any file is new.
    fn follow(&mut self, id: Id, files: Vec<PathBuf>) -> Result<bool> {
        let Some(watched) = self.watched.get_mut(&id) else { return Ok(false) };
        let before = watched.files.len();
        for file in files {
            if !watched.files.contains(&file) {
                let folder = folder_of(&file);
                let watching = self.watcher.watch(folder, RecursiveMode::NonRecursive);
                watching.map_err(|error| Error::file(folder, error))?;
                *self.folders.entry(folder.into()).or_default() += 1;
                self.followers.entry(key(&file)).or_default().insert(id);
                watched.files.insert(file);
            }
        }
        Ok(watched.files.len() > before)
    }

    /// Those whose files it has changed.
    fn affected_by(&self, event: &Event) -> Vec<Id> {
        let paths = event.paths.iter().filter(|_| !event.kind.is_access());
        paths.filter_map(|path| self.followers.get(&key(path))).flatten().copied().collect()
    }
}

/// A missing include may be saved in another letter case, and is found all the same.
fn key(file: &Path) -> String {
    file.to_string_lossy().to_lowercase()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

/// The reloading thread.
fn run(
    reloader: &Weak<Mutex<Reloader>>,
    events: &Receiver<notify::Result<Event>>,
    added: &Receiver<Id>,
) {
    let (mut stale, mut due) = (BTreeSet::new(), None);
    loop {
        select! {
            recv(added) -> id => {
                let Ok(id) = id else { return };
                stale.insert(id);
                due.get_or_insert_with(Instant::now);
            }
            recv(events) -> event => {
                let (Ok(event), Some(reloader)) = (event, reloader.upgrade()) else { return };
                for id in event.iter().flat_map(|event| reloader.lock().affected_by(event)) {
                    stale.insert(id);
                    due = Some(Instant::now() + DEBOUNCE);
                }
            }
            recv(due.map_or_else(crossbeam_channel::never, crossbeam_channel::at)) -> _ => {
                let Some(reloader) = reloader.upgrade() else { return };
                std::mem::take(&mut stale).into_iter().for_each(|id| reload(&reloader, id));
                due = None;
            }
        }
    }
}

/// Loads `old` again, from the file that `named` came from, if it did.
fn load_again<T: Clone>(
    (old, named): (&T, &Shader),
    load: fn(&str, &Path, &mut Vec<PathBuf>) -> Result<T>,
    follow: impl Fn(Vec<PathBuf>) -> Result<bool>,
) -> Result<T> {
    let Some(path) = named.files().first() else { return Ok(old.clone()) };
    loop {
        let mut files = Vec::new();
        let loaded = load(named.name(), path, &mut files);
        // Followed even if it fails, since the fix may be in a file that it newly includes.
        // Such a file may have been saved just before it was followed, so it is read again.
        if !follow(files)? {
            return loaded;
        }
    }
}

/// Compiles without the lock, so that the game never waits for the compiler.
fn reload(reloader: &Mutex<Reloader>, id: Id) {
    let Some(effect) = reloader.lock().watched.get(&id).map(|it| it.effect.clone()) else { return };
    let before = effect.shaders();
    let follow = |files| reloader.lock().follow(id, files);
    let outcome = if let Some(old) = &effect.pipeline().surface {
        let new = load_again((old, old.fragment(false)), SurfaceShader::load_with_includes, follow);
        new.and_then(|it| effect.set_surface_shader(&it))
    } else {
        let load = |old: &Shader| load_again((old, old), Shader::load_with_includes, follow);
        let vertex = load(&before[0]);
        // A compute effect has one shader in both places.
        let fragment = if before[0].is(&before[1]) { vertex.clone() } else { load(&before[1]) };
        vertex.and_then(|vertex| effect.set_shaders(vertex, fragment?))
    };
    match &outcome {
        Err(Error::Compile { message }) => message.lines().for_each(|line| log::error!("{line}")),
        Err(error) => log::error!("{error}"),
        Ok(()) => {}
    }
    let has_changed = effect.shaders() != before;
    if let Some(watched) = reloader.lock().watched.get_mut(&id) {
        let had_failed = std::mem::replace(&mut watched.has_failed, outcome.is_err());
        if had_failed || outcome.is_err() || has_changed {
            watched.news = Some(outcome);
        }
    }
}
