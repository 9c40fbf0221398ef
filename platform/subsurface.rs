//! A surface for the render thread to present to, on Wayland compositors that have only whole scales.
//!
//! There winit sets the window's buffer scale as soon as it hears of a change, while the render thread may
//! be waiting inside a present. If the size of that image is no multiple of the new scale, the compositor
//! ends the program. So frames go to a subsurface instead, whose viewport stretches an image of any size
//! over the window. The window's own surface has one black pixel, and only this thread commits it.
#![allow(unsafe_code, reason = "winit gives its connection and its surface only as raw pointers")]

use std::cell::RefCell;
use std::error::Error;
use std::os::fd::AsFd;
use std::ptr::NonNull;

use raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, WaylandWindowHandle,
    WindowHandle,
};
use wayland_client::backend::{Backend, ObjectId};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{
    wl_buffer::WlBuffer,
    wl_compositor::WlCompositor,
    wl_region::WlRegion,
    wl_registry,
    wl_shm::{Format, WlShm},
    wl_shm_pool::WlShmPool,
    wl_subcompositor::WlSubcompositor,
    wl_subsurface::WlSubsurface,
    wl_surface::WlSurface,
};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::wp::viewporter::client::{
    wp_viewport::WpViewport, wp_viewporter::WpViewporter,
};
use winit::window::Window;

/// It must be dropped before its window.
pub(super) struct Subsurface {
    surface: WlSurface,
    role: WlSubsurface,
    parent: WlSurface,
    black_pixel: WlBuffer,
    /// The subsurface's and the parent's.
    viewports: [WpViewport; 2],
    queue: RefCell<EventQueue<NoEvents>>,
}

impl Subsurface {
    /// `None` where the window's own surface will do, or there is no viewporter.
    pub fn new(window: &Window) -> Result<Option<Self>, Box<dyn Error>> {
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(parent)) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw())
        else {
            return Ok(None);
        };
        // SAFETY: both are the window's, which outlives all that is made from them.
        let (backend, parent) = unsafe {
            (
                Backend::from_foreign_display(display.display.as_ptr().cast()),
                ObjectId::from_ptr(WlSurface::interface(), parent.surface.as_ptr().cast())?,
            )
        };
        let connection = Connection::from_backend(backend);
        let (globals, queue) = registry_queue_init(&connection)?;
        let has =
            |name| globals.contents().with_list(|all| all.iter().any(|it| it.interface == name));
        // With fractional scales, winit uses a viewport itself.
        if has("wp_fractional_scale_manager_v1") || !has("wp_viewporter") {
            return Ok(None);
        }
        let events = &queue.handle();
        let compositor: WlCompositor = globals.bind(events, 1..=4, ())?;
        let subcompositor: WlSubcompositor = globals.bind(events, 1..=1, ())?;
        let viewporter: WpViewporter = globals.bind(events, 1..=1, ())?;
        let shm: WlShm = globals.bind(events, 1..=1, ())?;
        let memory = rustix::fs::memfd_create("black pixel", rustix::fs::MemfdFlags::CLOEXEC)?;
        rustix::fs::ftruncate(&memory, 4)?;
        let parent = WlSurface::from_id(&connection, parent)?;

        let pool = shm.create_pool(memory.as_fd(), 4, events, ());
        let black_pixel = pool.create_buffer(0, 1, 1, 4, Format::Xrgb8888, events, ());
        pool.destroy();
        let surface = compositor.create_surface(events, ());
        let role = subcompositor.get_subsurface(&surface, &parent, events, ());
        role.set_desync();
        // The pointer's events go on to the parent.
        let nowhere = compositor.create_region(events, ());
        surface.set_input_region(Some(&nowhere));
        nowhere.destroy();
        let viewports = [&surface, &parent].map(|it| viewporter.get_viewport(it, events, ()));
        Ok(Some(Self { surface, role, parent, black_pixel, viewports, queue: queue.into() }))
    }

    /// Applies what winit has set for the window. The subsurface follows at the next present.
    pub fn commit(&self, window: &Window) {
        let size = window.inner_size().to_logical::<i32>(window.scale_factor());
        self.viewports
            .iter()
            .for_each(|it| it.set_destination(size.width.max(1), size.height.max(1)));
        self.parent.set_buffer_scale(1);
        // Weston takes a new state, such as fullscreen, only from a commit that has a buffer.
        self.parent.attach(Some(&self.black_pixel), 0, 0);
        self.parent.damage(0, 0, 1, 1);
        self.parent.commit();
        // If the connection has failed, the event loop says so.
        self.queue.borrow_mut().dispatch_pending(&mut NoEvents).ok();
    }

    pub fn handle(&self) -> Option<WindowHandle<'_>> {
        let surface = NonNull::new(self.surface.id().as_ptr().cast())?;
        // SAFETY: the surface lives as long as `self`.
        Some(unsafe { WindowHandle::borrow_raw(WaylandWindowHandle::new(surface).into()) })
    }
}

impl Drop for Subsurface {
    fn drop(&mut self) {
        self.viewports.iter().for_each(WpViewport::destroy);
        self.role.destroy();
        self.surface.destroy();
        self.black_pixel.destroy();
    }
}

struct NoEvents;

delegate_noop!(NoEvents: WlCompositor);
delegate_noop!(NoEvents: WlRegion);
delegate_noop!(NoEvents: WlShmPool);
delegate_noop!(NoEvents: WlSubcompositor);
delegate_noop!(NoEvents: WlSubsurface);
delegate_noop!(NoEvents: WpViewport);
delegate_noop!(NoEvents: WpViewporter);
delegate_noop!(NoEvents: ignore WlBuffer);
delegate_noop!(NoEvents: ignore WlShm);
delegate_noop!(NoEvents: ignore WlSurface);

impl Dispatch<wl_registry::WlRegistry, GlobalListContents> for NoEvents {
    fn event(
        _: &mut Self,
        _: &wl_registry::WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
