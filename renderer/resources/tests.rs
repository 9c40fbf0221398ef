//! A resource's life, as the render thread hears of it.

use super::*;
use crate::renderer::data::*;
use crate::renderer::error::*;
use crate::renderer::math::*;

fn cube() -> MeshData {
    MeshData::cube(1.0, Color::WHITE)
}

fn describe(reader: &ChangeReader, log: &mut ChangeLog) -> Vec<String> {
    let describe = |change| match change {
        Change::Set { slot, source } => format!("+{:?} {slot}", source.info().kind),
        Change::Drop((kind, slot)) => format!("-{kind:?} {slot}"),
        Change::SetConstants { bytes, .. } => format!("{:?}", &log.constants[bytes]),
        _ => "other".into(),
    };
    log.changes.drain(..).inspect(|it| reader.acknowledge(it)).map(describe).collect()
}

fn read_all(reader: &ChangeReader) -> Vec<String> {
    let mut log = ChangeLog::default();
    reader.take_changes(&mut log, false);
    describe(reader, &mut log)
}

#[test]
fn only_the_last_handle_frees_the_slot() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let first = resources.mesh(cube()).unwrap();
    let second = first.clone();
    drop(first);
    assert_eq!(read_all(&reader), ["+Mesh 0"]);
    drop(second);
    let _next = resources.mesh(cube()).unwrap();
    assert_eq!(read_all(&reader), ["-Mesh 0", "+Mesh 0"]);
}

#[test]
fn a_frame_sees_exactly_the_changes_made_before_it_was_submitted() {
    let ((resources, mut reader), mut frames) =
        (Resources::new(<_>::default(), &<_>::default()), <[ChangeLog; 2]>::default());
    let _mesh = resources.mesh(cube()).unwrap();
    resources.submit_changes(&mut frames[0]);
    let effect = resources.effect(EffectData::default()).unwrap();
    resources.submit_changes(&mut frames[1]);
    drop(effect);

    for (frame, expected) in frames.iter_mut().zip(["+Mesh 0", "+Effect 0"]) {
        assert!(read_all(&reader).is_empty());
        assert_eq!(describe(&reader, frame), [expected]);
        reader.frames_drawn += 1;
    }
    assert_eq!(read_all(&reader), ["-Effect 0"]);
}

#[test]
fn the_reader_does_not_wait_for_a_loader_and_is_signalled_to_try_again() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let _mesh = resources.mesh(cube()).unwrap();
    reader.changed.recv().unwrap();
    let loader = resources.lock();
    assert!(read_all(&reader).is_empty() && reader.changed.try_recv().is_ok());
    drop(loader);
    assert_eq!(read_all(&reader), ["+Mesh 0"]);
}

#[test]
fn a_full_backlog_refuses_until_it_is_read_and_a_model_holds_up_only_models() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let map = TextureData::new([4096; 2], TextureFormat::Srgba8, vec![0; 64 << 20]).unwrap();
    let data = ModelData { textures: vec![map.clone(); 33], ..ModelData::default() };
    resources.model(data.clone()).unwrap();
    resources.mesh(cube()).unwrap();
    assert_eq!(resources.model(data).unwrap_err(), Error::Backlog);
    assert_eq!(read_all(&reader).len(), 2 * (33 + 1), "each is created and dropped");

    // The room is gone with the model: 16 such maps reach the limit.
    assert_eq!(std::iter::from_fn(|| resources.texture(map.clone()).ok()).count(), 16);
    assert_eq!(resources.mesh(cube()), Err(Error::Backlog));
    read_all(&reader);
    assert!(resources.mesh(cube()).is_ok());
}

#[test]
fn an_effect_keeps_its_texture_until_it_has_another_or_goes() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let texture = || resources.texture(TextureData::target([1, 1], TextureFormat::R8)).unwrap();
    let data = EffectData::default().texture(3, &texture());
    let effect = resources.effect(data).unwrap();
    effect.set_texture(3, &texture()).unwrap();
    drop(effect);
    let expected = "+Texture 0,+Effect 0,+Texture 1,+Effect 0,-Texture 0,-Effect 0,-Texture 1";
    assert_eq!(read_all(&reader).join(","), expected);
}

#[test]
fn each_change_of_constants_carries_its_own_bytes() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let effect = resources.effect(EffectData::default().constants(&[0_u8; 2])).unwrap();
    read_all(&reader);
    [[1_u8, 2], [3, 4]].iter().for_each(|new| effect.set_constants(new).unwrap());
    assert!(matches!(effect.set_constants(&0_u32), Err(Error::Effect { .. })));
    assert_eq!(read_all(&reader), ["[1, 2]", "[3, 4]"]);
}

#[test]
fn handles_outlive_the_reader() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let mesh = resources.mesh(cube()).unwrap();
    drop(reader);
    assert_eq!(resources.mesh(cube()), Err(Error::ShutDown));
    drop(mesh);
    assert_eq!(resources.counts(), [0; 4]);
}

#[test]
fn no_draw_takes_a_lock() {
    use crate::renderer::frame::{Sprite, View, tests::Fixture};
    let mut fixture = Fixture::new();
    let (resources, mesh, effect) = (fixture.resources.clone(), fixture.mesh(), fixture.effect());
    let target = || resources.texture(TextureData::target([4, 4], TextureFormat::Rgba8)).unwrap();
    let (picture, target) = (target(), target());
    let material = resources.effect(Material::unlit().color_map(&picture)).unwrap();
    let (ball, sprite) =
        (resources.mesh(MeshData::lit_sphere(1.0)).unwrap(), Sprite::new(&picture));

    let mut frame = fixture.frame();
    material.update_material(|it| it.color(Color::RED)).unwrap();
    // A draw that took one of these would never return.
    let locks = (resources.lock(), effect.block().data.lock(), material.block().data.lock());
    frame.begin_view(View::new().target(&target));
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    frame.draw(&ball, &material, Transform::IDENTITY);
    let corner = ColorVertex::new([0.0; 3], Color::RED);
    frame.draw_transient(&[corner], &[0, 0, 0], &effect, Transform::IDENTITY);
    frame.draw_sprite(sprite.at([0.0, 0.0]));
    drop(locks);
    frame.submit().unwrap();
    assert_eq!(fixture.snapshot.borrow().counts(), (3, 1));
}

#[test]
fn a_loaders_backlog_holds_up_loaders_and_none_of_the_games_own_changes() {
    let (resources, reader) = Resources::new(<_>::default(), &<_>::default());
    let map = TextureData::new([4096; 2], TextureFormat::Srgba8, vec![0; 64 << 20]).unwrap();
    let effect = resources.effect(EffectData::default().constants(&0_u32)).unwrap();
    let (mesh, page) = (resources.mesh(cube()).unwrap(), resources.texture(map.clone()).unwrap());
    let elsewhere = |work: &(dyn Fn() -> Result<()> + Sync)| {
        std::thread::scope(|it| it.spawn(work).join().unwrap())
    };
    let load = || resources.texture(map.clone()).map(drop);
    assert_eq!(std::iter::from_fn(|| elsewhere(&load).ok()).count(), 15);
    assert_eq!(elsewhere(&|| mesh.replace(cube())), Err(Error::Backlog));

    let small = || effect.set_constants(&1_u32).and(page.write(Size::new(1, 1), &[0; 4]));
    assert_eq!(
        [small(), elsewhere(&small), mesh.replace(cube()), load()],
        [Ok(()), Ok(()), Ok(()), Ok(())]
    );

    // What the render side has queued still counts.
    read_all(&reader);
    let mut queue = UploadQueue::new(&resources);
    queue.set_contents(page.id(), limits::MAX_BACKLOG_BYTES + 1);
    assert_eq!([elsewhere(&load), small(), load()], [Err(Error::Backlog), Ok(()), Ok(())]);
    queue.cancel(page.id());
    assert_eq!(elsewhere(&load), Ok(()));
}
