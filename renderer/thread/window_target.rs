//! A further window, as the application holds it.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::renderer::data::{TextureData, TextureFormat};
use crate::renderer::error::Result;
use crate::renderer::math::Size;
use crate::renderer::resources::{Resources, Texture};
use crate::renderer::util::debug_as;
use crate::renderer::vulkan::WindowState;

/// A further window, from [`Renderer::add_window`](crate::Renderer::add_window). It shows a
/// [target](Self::texture), after each frame that writes that. Dropping it lets the window go.
///
/// ```
/// # use twinframe::{prelude::*, WindowTarget};
/// # fn draw(frame: &mut Frame, map: &WindowTarget) {
/// frame.begin_view(View::new().target(map.texture()).background(Color::BLACK));
/// # }
/// ```
pub struct WindowTarget {
    texture: Texture,
    pub(super) state: Arc<WindowState>,
}

impl WindowTarget {
    /// One that no window shows yet.
    pub(crate) fn new(resources: &Resources, size: Size, samples: u32) -> Result<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let number = NonZeroU32::MIN.saturating_add(MADE.fetch_add(1, Relaxed));
        let (is_closed, is_lost) = Default::default();
        let state = WindowState { number, size: Arc::new(Mutex::new(size)), is_closed, is_lost };
        let size = if size.is_empty() { Size::new(1, 1) } else { size };
        Ok(Self { texture: texture(resources, number, size, samples)?, state: Arc::new(state) })
    }

    /// What the window shows: an `Srgba8` target with the renderer's [samples](crate::Config::samples). It is
    /// another after each [`resize`](Self::resize).
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// That of its texture. It is never empty: a minimised window keeps its last size.
    pub fn size(&self) -> Size {
        self.texture.size()
    }

    /// Whether its window has gone, or has proved to be one that the GPU cannot draw to. It is only a target from then
    /// on, and the other windows carry on.
    pub fn is_lost(&self) -> bool {
        self.state.is_lost.load(Relaxed)
    }

    /// A hidden window is shown nothing, as a minimised one is.
    #[cfg(feature = "app")]
    pub(crate) fn set_hidden(&self, hidden: bool) {
        *self.state.size.lock() = if hidden { Size::default() } else { self.size() };
    }

    /// Call it when the window's size changes. An empty size means minimised, and nothing is shown.
    pub fn resize(&mut self, size: impl Into<Size>) -> Result<()> {
        let (size, block) = (size.into(), self.texture.block());
        if !size.is_empty() && size != self.size() {
            self.texture = texture(&block.owner, self.state.number, size, block.shape.samples)?;
        }
        *self.state.size.lock() = size;
        Ok(())
    }
}

fn texture(resources: &Resources, window: NonZeroU32, size: Size, samples: u32) -> Result<Texture> {
    let data =
        TextureData::target(size, TextureFormat::Srgba8).samples(samples).label("a further window");
    resources.texture(TextureData { window: Some(window), ..data })
}

impl Drop for WindowTarget {
    fn drop(&mut self) {
        self.state.is_closed.store(true, Relaxed);
        self.texture.block().owner.wake();
    }
}

debug_as!(WindowTarget, |it| "WindowTarget({})", it.size());
