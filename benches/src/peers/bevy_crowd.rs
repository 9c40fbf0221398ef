//! Bevy's `crowd`, as its own `many_foxes` has it: a glTF scene for each fox, each with a player, and no shadows.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::camera::visibility::NoCpuCulling;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use super::bevy::{Bevy, Culling, SETTLING_FRAMES};
use crate::{Result, crowd, town};

#[derive(Component)]
struct Ahead(f32);

impl Bevy {
    pub fn crowd(path: &Path, culling: Culling, device: &str) -> Result<Self> {
        let Self { mut app, target } = Self::new(device, |app| {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        })?;
        let world = app.world_mut();
        let assets = world.resource::<AssetServer>().clone();
        let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(path.to_owned()));
        let clip = assets.load(GltfAssetLabel::Animation(crowd::CLIP).from_asset(path.to_owned()));
        let (graph, node) = AnimationGraph::from_clip(clip);
        let graph = AnimationGraphHandle(world.add_asset(graph));
        for (place, ahead) in crowd::foxes() {
            let place = Transform::from_translation(place.to_array().into())
                .with_scale(Vec3::splat(crowd::SCALE));
            world.spawn((WorldAssetRoot(scene.clone()), place, Ahead(ahead)));
        }
        let projection = PerspectiveProjection {
            fov: crowd::FIELD_OF_VIEW,
            near: crowd::NEAR,
            far: crowd::FAR,
            ..default()
        };
        world.spawn((
            Camera3d::default(),
            RenderTarget::from(target.clone()),
            Projection::from(projection),
            Transform::from_translation(crowd::EYE.to_array().into())
                .looking_at(Vec3::ZERO, Vec3::Y),
            (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        ));
        let sun = Transform::IDENTITY.looking_to(Vec3::from(town::SUN.to_array()), Vec3::Y);
        world.spawn((DirectionalLight { illuminance: 2200.0, ..default() }, sun));

        let deadline = Instant::now() + Duration::from_secs(60);
        while all_with::<AnimationPlayer>(&mut app).len() < crowd::FOXES {
            if Instant::now() > deadline {
                return Err("Bevy did not load the fox".into());
            }
            app.update();
        }
        for entity in all_with::<AnimationPlayer>(&mut app) {
            let world = app.world_mut();
            let mut above =
                std::iter::successors(Some(entity), |&it| Some(world.get::<ChildOf>(it)?.parent()));
            let ahead = above.find_map(|it| world.get::<Ahead>(it)).ok_or("a player has no fox")?.0;
            let mut player = AnimationPlayer::default();
            player.play(node).repeat().seek_to(ahead);
            world.entity_mut(entity).insert((player, graph.clone()));
        }
        if culling == Culling::Gpu {
            for entity in [all_with::<Mesh3d>(&mut app), all_with::<Camera>(&mut app)].concat() {
                app.world_mut().entity_mut(entity).insert(NoCpuCulling);
            }
        }
        (0..SETTLING_FRAMES).for_each(|_| app.update());
        Ok(Self { app, target })
    }
}

fn all_with<T: Component>(app: &mut App) -> Vec<Entity> {
    let world = app.world_mut();
    world.query_filtered::<Entity, With<T>>().iter(world).collect()
}
