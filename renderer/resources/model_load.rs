//! Loads a model on a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Model, Preload, Resources};
use crate::renderer::assets::{LoadProgress, load_model};
use crate::renderer::data::ModelData;
use crate::renderer::error::{Error, Result};
use crate::renderer::util::debug_as;

/// The share of the progress that is reading and decoding. The rest is uploads and pipelines.
const READING: f32 = 0.7;
const BACKLOG_PAUSE: Duration = Duration::from_millis(10);

/// A model on its way, from [`Resources::load_model`]. Dropping it cancels the load.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn f(resources: &Resources, frame: &mut Frame) -> twinframe::Result<()> {
/// let mut castle = resources.load_model("castle.glb");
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
    Reading(JoinHandle<Result<Stage>>),
    /// Where timing must not show, resources are made in the order of the calls to `poll`.
    Read(Box<ModelData>),
    Uploading(Model, Preload),
    Ready(Model),
    Failed(Error),
}

impl Resources {
    /// Starts to [read](ModelData::load) a model and to [make](Self::model) it, on another thread. Any number may be
    /// started. They take turns on half the cores.
    pub fn load_model(&self, path: impl AsRef<Path>) -> ModelLoad {
        self.start_load(path.as_ref(), None)
    }

    /// The same for [`ModelData::load_within`].
    pub fn load_model_within(&self, path: impl AsRef<Path>, root: impl AsRef<Path>) -> ModelLoad {
        self.start_load(path.as_ref(), Some(root.as_ref().into()))
    }

    fn start_load(&self, path: &Path, root: Option<PathBuf>) -> ModelLoad {
        let (progress, resources) = (Arc::<LoadProgress>::default(), self.clone());
        let (own, own_path) = (progress.clone(), path.to_owned());
        let load = move || {
            let _turn = Turn::wait();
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
        let thread = thread::Builder::new().name("loader".into()).spawn(load);
        let stage = thread.map_or_else(|it| Stage::Failed(Error::file(path, it)), Stage::Reading);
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
                    Stage::Reading(thread) if waits || thread.is_finished() => {
                        let panicked = |_| Err(Error::file(&self.path, "its loader panicked"));
                        (
                            thread.join().unwrap_or_else(panicked).unwrap_or_else(Stage::Failed),
                            false,
                        )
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

/// The right to read a model. There are only so many, so that loads leave the game its cores and its memory.
struct Turn;

static FREE_TURNS: LazyLock<(Mutex<usize>, Condvar)> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (Mutex::new(cores.div_ceil(2)), Condvar::new())
});

impl Turn {
    fn wait() -> Self {
        let mut free = FREE_TURNS.0.lock();
        FREE_TURNS.1.wait_while(&mut free, |it| *it == 0);
        *free -= 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *FREE_TURNS.0.lock() += 1;
        FREE_TURNS.1.notify_one();
    }
}
