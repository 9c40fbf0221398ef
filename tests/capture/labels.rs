//! Labels, in the memory report and in errors.

use twinframe::prelude::*;

use crate::support::*;

#[test]
fn memory_is_summed_by_label_for_as_long_as_resources_live() {
    let stage = Stage::new();
    let report = || {
        Vec::from_iter(
            stage
                .resources
                .memory_by_label()
                .into_iter()
                .filter(|it| !it.label.is_empty())
                .map(|it| (it.label, it.kind, it.count, it.bytes)),
        )
    };
    let [first, second] =
        [(); 2].map(|()| stage.mesh(MeshData::rectangle(1.0, 1.0, Color::RED).label("tile")));
    let sky = stage.texture(TextureData::target([8, 8], TextureFormat::Srgba8).label("sky\0"));
    assert_eq!(
        report(),
        [("sky\0".into(), "texture", 1, 256), ("tile".into(), "mesh", 2, 2 * (4 * 16 + 6 * 2))]
    );
    drop((first, sky));
    second.replace(MeshData::cube(1.0, Color::RED)).unwrap();
    let _in_the_same_slot = stage.mesh(MeshData::cube(1.0, Color::RED));
    assert_eq!(report(), [("tile".into(), "mesh", 1, 8 * 16 + 36 * 2)]);
}

#[test]
fn errors_start_with_the_label() {
    let mut stage = Stage::with(config().pool_limit(1 << 20));
    let (rock, stone) = (
        stage.mesh(MeshData::cube(1.0, Color::RED).label("rock")),
        stage.effect(Material::lit().label("stone")),
    );
    let sky = stage.texture(TextureData::target([8, 8], TextureFormat::Srgba8).label("sky"));
    let huge =
        MeshData::new(vec![ColorVertex::new([0.0; 3], Color::RED); 99_000], [0, 1, 2]).unwrap();
    let errors = [
        (rock.replace(MeshData::lit_cube(1.0)), "rock: the mesh cannot be replaced"),
        (stone.set_constants(&0_u8), "stone: the effect has"),
        (stone.set_texture(99, &sky), "stone: there is no texture slot 99"),
        (sky.write(sky.size(), &[]), "sky: a target is changed only"),
        (
            stage
                .resources
                .effect(showing(&sky).texture(0, &sky).constants(&[0_u8; 32768]).label("big"))
                .map(drop),
            "big: 32768 bytes",
        ),
        (
            stage.try_picture(|frame, _, _| frame.draw(&rock, &stone, Transform::IDENTITY)).0,
            "rock, with stone: the mesh is",
        ),
        (rock.replace(huge).and_then(|()| stage.renderer.wait_idle()), "rock: out of memory"),
    ];
    for (outcome, expected) in errors {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
