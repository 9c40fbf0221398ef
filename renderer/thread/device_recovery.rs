//! Keeps a working back end. When the device is lost, as on waking from sleep or after a driver
//! update, it makes a new one, fills it from the sources, and does the interrupted work again.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Streaming;
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::frame::Snapshot;
use crate::renderer::resources::{Change, Resources};
use crate::renderer::vulkan::{Backend, FrameStats, Host};

/// A GPU that is being reset cannot be opened for a moment.
const OPENING_TRIES: u32 = 10;
const OPENING_PAUSE: Duration = Duration::from_millis(200);

/// The GPU was lost, and the renderer has carried on with a new device. Every handle still works.
///
/// Targets have lost their pictures, and read-backs that were on their way give an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recovery {
    /// How many meshes, textures, buffers and frozen queues must be supplied again, since their sources were
    /// not [kept](crate::Config::keep_sources), there was no room, or [passes had written them](crate::Buffer::needs_data).
    /// Each one's `needs_data` is true.
    pub needing_data: usize,
}

pub(super) struct DeviceRecovery {
    /// `None` if none was wanted, or it could not be replaced.
    pub backend: Option<Backend>,
    pub host: Host,
    pub streaming: Streaming,
    /// When the device was lost, within the last minute, or during the work in hand.
    losses: VecDeque<Instant>,
    pub recoveries: u32,
    /// The last one, until it is passed on.
    pub recovery: Option<Recovery>,
    /// What the application has been promised.
    max_texture_size: u32,
    device_name: String,
}

impl DeviceRecovery {
    pub fn new(host: Host, backend: Option<Backend>, resources: &Resources) -> Self {
        let (streaming, max_texture_size) =
            (Streaming::new(resources, &host.config), resources.max_texture_size());
        let (losses, device_name) =
            (VecDeque::new(), backend.iter().map(Backend::device_name).collect());
        Self {
            backend,
            host,
            streaming,
            losses,
            recoveries: 0,
            recovery: None,
            max_texture_size,
            device_name,
        }
    }

    pub fn attempt<T>(&mut self, mut work: impl FnMut(&mut Backend) -> Result<T>) -> Result<T> {
        self.attempt_with(|backend, _| work(backend))
    }

    pub fn attempt_with<T>(
        &mut self,
        mut work: impl FnMut(&mut Backend, &mut Streaming) -> Result<T>,
    ) -> Result<T> {
        self.losses.retain(|time| time.elapsed() < Duration::from_secs(60));
        loop {
            match work(self.backend.as_mut().ok_or(Error::ShutDown)?, &mut self.streaming) {
                Err(loss @ Error::DeviceLost { .. }) => self.recover(loss)?,
                outcome => return outcome,
            }
        }
    }

    pub fn draw(&mut self, snapshot: &Snapshot) -> Result<FrameStats> {
        let drawn = self.attempt_with(|backend, streaming| {
            streaming.prepare_frame(backend, snapshot)?;
            backend.draw(snapshot)
        });
        let written = self.backend.iter().flat_map(Backend::written_buffers);
        written.for_each(|slot| self.streaming.sources.note_written(slot));
        self.streaming.end_frame();
        drawn
    }

    pub fn apply(&mut self, change: Change, constants: &[u8]) -> Result<()> {
        if let Some(id) = self.streaming.defers(&change) {
            self.streaming.sources.update(&change, constants, false);
            self.streaming.queue.add_write(id, change);
            return self.attempt_with(|backend, streaming| streaming.bound_writes(backend, id));
        }
        let applied =
            self.attempt_with(|backend, streaming| streaming.apply(backend, &change, constants));
        let dropped = if let Change::Drop(id) = change {
            self.streaming.sources.get(id).cloned()
        } else {
            None
        };
        self.streaming.sources.update(&change, constants, applied.is_err());
        self.backend.iter_mut().zip(dropped).for_each(|(backend, source)| backend.discard(source));
        applied.map_err(|error| error.about(change.label()))?;
        self.streaming.note_effect(self.backend.as_ref(), &change);
        change.contents().try_for_each(|(slot, source)| {
            self.attempt_with(|backend, streaming| {
                streaming.add_contents(backend, (source.kind(), slot))
            })
        })
    }

    fn recover(&mut self, loss: Error) -> Result<()> {
        let scenes = self.backend.as_mut().map(Backend::take_scenes).unwrap_or_default();
        loop {
            // First, since a window can have only one swapchain, and a driver stays loaded while an instance uses it.
            self.backend = None;
            self.losses.push_back(Instant::now());
            if self.losses.len() > limits::MAX_RECOVERIES_PER_MINUTE {
                return Err(loss);
            }
            log::warn!("{loss}; making a new device");
            match self.rebuild() {
                Err(Error::DeviceLost { .. }) => {}
                outcome => {
                    self.backend
                        .iter_mut()
                        .zip([scenes])
                        .for_each(|(it, scenes)| it.set_scenes(scenes));
                    return outcome.map_err(Error::fatal);
                }
            }
        }
    }

    fn rebuild(&mut self) -> Result<()> {
        let mut opened = Backend::new(&self.host);
        for _ in 1..OPENING_TRIES {
            // Another GPU is taken only if this one does not come back.
            match opened {
                Ok(ref backend) if backend.device_name() == self.device_name => break,
                Err(Error::WindowLost) => break,
                _ => drop(opened),
            }
            std::thread::sleep(OPENING_PAUSE);
            opened = Backend::new(&self.host);
        }
        let mut backend = opened?;
        if backend.gpu().max_texture_size < self.max_texture_size {
            let cause = format!("{} cannot hold such large images", backend.device_name());
            return Err(Error::Vulkan { action: "replacing a lost GPU", cause });
        }

        let mut refused = Vec::new();
        let Streaming { sources, queue, .. } = &mut self.streaming;
        for change in sources.replay() {
            match backend.apply(&change, &[]) {
                Ok(()) => change.contents().for_each(|(slot, it)| {
                    queue.set_contents((it.kind(), slot), it.upload_bytes())
                }),
                Err(error) if error.is_fatal() || sources.is_required(&change) => {
                    return Err(error);
                }
                Err(_) => {
                    change.contents().for_each(|(slot, it)| queue.cancel((it.kind(), slot)));
                    refused.push(change);
                }
            }
        }
        let needing_data = sources.count_losses(&refused);
        if needing_data > 0 {
            log::warn!(
                "{needing_data} resources went with the old device, and must be supplied again"
            );
        }
        backend.has_new_pipelines = true;
        self.device_name = backend.device_name().into();
        self.backend = Some(backend);
        self.recoveries += 1;
        self.recovery = Some(Recovery { needing_data });
        Ok(())
    }

    /// Destroys everything, and checks that nothing was left.
    pub fn close(self) -> Result<()> {
        let closed = self.backend.map_or(Ok(()), Backend::close);
        closed.and(self.host.close())
    }
}
