use twinframe::prelude::*;
use twinframe::raw_window_handle::{HasDisplayHandle, HasWindowHandle};

fn show(renderer: &mut Renderer, window: impl HasWindowHandle + HasDisplayHandle + 'static) -> twinframe::Result<()> {
    let mut map = renderer.add_window(window, [300, 200])?;
    // Whenever its size changes. An empty size means minimised.
    map.resize([400, 300])?;

    let mut frame = renderer.begin_frame()?;
    frame.begin_view(View::new().target(map.texture()).background(Color::BLUE));
    frame.submit()
}
