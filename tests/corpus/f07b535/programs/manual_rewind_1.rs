use twinframe::prelude::*;

fn main() -> twinframe::Result<()> {
    let config = Config::default().rewind(std::time::Duration::from_secs(5));
    let mut renderer = Renderer::headless([64, 64], config)?;
    for x in 0..3 {
        let mut frame = renderer.begin_frame()?;
        frame.fill_rect([x as f32, 0.0, 1.0, 1.0], Color::RED);
        frame.submit()?;
    }

    let capture = renderer.rewind().capture()?;
    assert_eq!((capture.frame_count(), capture.frame_number()), (3, 2));
    assert!(!capture.frame(0)?.diff(&capture).is_empty());
    capture.save("past.tfcap")
}
