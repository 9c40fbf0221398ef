use twinframe::prelude::*;

fn main() -> twinframe::Result<()> {
    let mut renderer = Renderer::headless([800, 600], Config::default())?;
    let mut frame = renderer.begin_frame()?;
    let capture = frame.capture();
    frame.fill_rect([10.0, 10.0, 50.0, 50.0], Color::RED);
    frame.submit()?;

    let capture = capture.wait()?;
    assert_eq!(capture.explain([20, 20], &Config::default())?[0].kind, "sprite");
    capture.save("frame.tfcap")
}
