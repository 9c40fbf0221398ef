fn statements() -> impl Sized {
use twinframe::prelude::*;

let mut renderer = Renderer::headless([64, 64], Config::default())?;
let meshes = [renderer.resources().mesh(MeshData::cube(1.0, Color::RED))?];
let effects = [renderer.resources().effect(EffectData::vertex_color())?];

let mut frame = renderer.begin_frame()?;
frame.draw_pairs(&meshes, &effects);

// A test can read what the frame holds.
let snapshot = frame.snapshot();
assert_eq!((snapshot.meshes(), snapshot.effects()), (&meshes[..], &effects[..]));
assert_eq!(snapshot.draws(0).next().unwrap().2.transform(), Transform::IDENTITY);
assert_eq!((snapshot.views().len(), snapshot.sprite_count(0)), (1, 0));
frame.submit()?;
Ok::<(), twinframe::Error>(())
}
