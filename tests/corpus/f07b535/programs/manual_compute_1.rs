use twinframe::prelude::*;

fn main() -> twinframe::Result<()> {
    let mut renderer = Renderer::headless([1, 1], Config::default())?;
    let resources = renderer.resources();
    let numbers = resources.buffer(BufferData::new(&[1.0_f32, 2.0, 3.0]))?;
    let double = resources.effect(EffectData::compute(Shader::load("double.comp")?).buffer(0, &numbers))?;

    let mut frame = renderer.begin_frame()?;
    frame.dispatch(&double, [1, 1, 1]);
    let doubled = frame.read_buffer::<f32>(&numbers, ..);
    frame.submit()?;
    assert_eq!(doubled.wait()?, [2.0, 4.0, 6.0]);
    Ok(())
}
