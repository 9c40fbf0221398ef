//! Loads models on other threads.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use crossbeam_channel::{Receiver, bounded};
use parking_lot::Mutex;

use super::Model;
use crate::renderer::assets::{LoadProgress, load_model};
use crate::renderer::data::ModelData;
use crate::renderer::error::{Error, Result};
use crate::renderer::resources::{Preload, Resources};
use crate::renderer::util::{debug_as, yield_to_frames};

/// The share of the progress that is reading and decoding. The rest is uploads and pipelines.
const READING: f32 = 0.7;
const BACKLOG_PAUSE: Duration = Duration::from_millis(10);

/// A model on its way, from [`Resources::start_model_load`]. Dropping it cancels the load.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn f(resources: &Resources, frame: &mut Frame) -> twinframe::Result<()> {
/// let mut castle = resources.start_model_load("castle.glb");
///
/// // In each frame:
/// match castle.poll()? {
///     Some(model) => frame.draw_model(model, Transform::IDENTITY),
///     None => frame.fill_rect([0.0, 0.0, 400.0 * castle.progress(), 20.0], Color::WHITE),
/// }
/// # Ok(()) }
/// ```
#[must_use = "dropping it cancels the load"]
pub struct ModelLoad {
    stage: Stage,
    progress: Arc<LoadProgress>,
    resources: Resources,
    path: PathBuf,
}

enum Stage {
    Reading(Receiver<Result<Stage>>),
    /// Where timing must not show, resources are made in the order of the calls to `poll`.
    Read(Box<ModelData>),
    Uploading(Model, Preload),
    Ready(Model),
    Failed(Error),
}

impl Resources {
    /// Starts to [read](ModelData::load) a model and to [make](Self::model) it, on another thread. Any number may be
    /// started. They take turns on half the cores.
    pub fn start_model_load(&self, path: impl AsRef<Path>) -> ModelLoad {
        self.start_load(path.as_ref(), None)
    }

    /// The same for [`ModelData::load_within`].
    pub fn start_model_load_within(
        &self,
        path: impl AsRef<Path>,
        root: impl AsRef<Path>,
    ) -> ModelLoad {
        self.start_load(path.as_ref(), Some(root.as_ref().into()))
    }

    fn start_load(&self, path: &Path, root: Option<PathBuf>) -> ModelLoad {
        let (progress, resources) = (Arc::<LoadProgress>::default(), self.clone());
        let (own, own_path) = (progress.clone(), path.to_owned());
        let load = move || {
            own.check().map_err(|cause| Error::file(&own_path, cause))?;
            let data = load_model(&own_path, root.as_deref(), &own)?;
            if resources.is_deterministic() {
                return Ok(Stage::Read(Box::new(data)));
            }
            while !resources.has_backlog_room() && !own.is_cancelled() {
                thread::sleep(BACKLOG_PAUSE);
            }
            own.check().map_err(|cause| Error::file(&own_path, cause))?;
            Ok(Stage::uploading(resources.admitted_model(data)))
        };
        let (sender, answer) = bounded(1);
        let own_path = path.to_owned();
        let queued = Loaders::queue(Box::new(move || {
            let panicked = |_| Err(Error::file(&own_path, "its loader panicked"));
            sender.send(catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(panicked)).ok();
        }));
        let stage = match queued {
            Ok(()) => Stage::Reading(answer),
            Err(cause) => Stage::Failed(Error::file(path, cause)),
        };
        ModelLoad { stage, progress, resources: self.clone(), path: path.into() }
    }
}

impl Stage {
    fn uploading(model: Result<Model>) -> Self {
        model.map_or_else(Self::Failed, |it| Self::Uploading(it.clone(), Preload::new().model(&it)))
    }
}

impl ModelLoad {
    /// The model, once it [is ready](Model::is_ready), so that drawing it holds up no frame. After a failure, each call
    /// gives that error. It waits only for a [deterministic](crate::Config::deterministic) renderer.
    pub fn poll(&mut self) -> Result<Option<&Model>> {
        let waits = self.resources.is_deterministic();
        loop {
            let (stage, is_stuck) =
                match std::mem::replace(&mut self.stage, Stage::Failed(Error::ShutDown)) {
                    Stage::Reading(answer) if waits || !answer.is_empty() => {
                        let read = answer.recv().unwrap_or(Err(Error::ShutDown));
                        (read.unwrap_or_else(Stage::Failed), false)
                    }
                    Stage::Read(data) => {
                        (Stage::uploading(self.resources.admitted_model(*data)), false)
                    }
                    Stage::Uploading(model, preload) if preload.is_ready() => {
                        (Stage::Ready(model), false)
                    }
                    other => (other, true),
                };
            self.stage = stage;
            if is_stuck {
                return match &self.stage {
                    Stage::Ready(model) => Ok(Some(model)),
                    Stage::Failed(error) => Err(error.clone()),
                    _ => Ok(None),
                };
            }
        }
    }

    /// How far it is, from 0 to 1. It is 1 once [`poll`](Self::poll) has the model or an error.
    pub fn progress(&self) -> f32 {
        match &self.stage {
            Stage::Reading(_) | Stage::Read(_) if self.resources.is_deterministic() => 0.0,
            Stage::Reading(_) | Stage::Read(_) => READING * self.progress.share(),
            Stage::Uploading(_, preload) => READING + (0.999 - READING) * preload.progress(),
            Stage::Ready(_) | Stage::Failed(_) => 1.0,
        }
    }
}

impl Drop for ModelLoad {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

debug_as!(ModelLoad, |it| "ModelLoad({})", it.path.display());

/// The loads that wait, and the threads that take them. Those are few, so that the game keeps its cores and its memory,
/// and each ends when no load is left.
struct Loaders {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
}

static LOADERS: Mutex<Loaders> = Mutex::new(Loaders { waiting: VecDeque::new(), threads: 0 });

impl Loaders {
    fn queue(load: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let mut loaders = LOADERS.lock();
        if loaders.threads < cores.div_ceil(2) {
            let work = || {
                yield_to_frames();
                std::iter::from_fn(Self::next).for_each(|load| load());
            };
            thread::Builder::new().name("loader".into()).spawn(work)?;
            loaders.threads += 1;
        }
        loaders.waiting.push_back(load);
        Ok(())
    }

    fn next() -> Option<Box<dyn FnOnce() + Send>> {
        let mut loaders = LOADERS.lock();
        let load = loaders.waiting.pop_front();
        loaders.threads -= usize::from(load.is_none());
        load
    }
}
