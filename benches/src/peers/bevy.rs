//! Bevy, and its `town`, with the settings that its own stress tests use. The objects are entities, so a frame touches
//! only those that move.

use std::sync::mpsc;
use std::time::Duration;

use bevy::asset::{RenderAssetUsages, UnapprovedPathMode};
use bevy::camera::RenderTarget;
use bevy::camera::visibility::NoCpuCulling;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{Extent3d, PollType, TextureDimension, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

use crate::race::{Contestant, Pixels};
use crate::scene::SIDE;
use crate::town::{self, Building};
use crate::{Result, crowd};

/// Assets, shaders and pipelines take a few frames to reach the GPU.
pub(super) const SETTLING_FRAMES: usize = 8;

pub struct Bevy {
    pub(super) app: App,
    pub(super) target: Handle<Image>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Culling {
    /// Bevy's default.
    Cpu,
    /// `NoCpuCulling`, on the camera and on every object.
    Gpu,
}

#[derive(Resource)]
struct FrameNumber(u32);

#[derive(Component)]
struct Moving(Building);

impl Bevy {
    /// With nothing in its world. `prepare` adds systems and resources.
    pub(super) fn new(device: &str, prepare: impl FnOnce(&mut App)) -> Result<Self> {
        let windows = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let assets = AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() };
        let mut app = App::new();
        app.add_plugins(DefaultPlugins.set(assets).set(windows).set(render).disable::<LogPlugin>());
        app.insert_resource(ClearColor(Color::BLACK));
        app.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
        prepare(app.insert_resource(FrameNumber(0)));
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let chosen = &world.resource::<RenderAdapterInfo>().name;
        if chosen != device {
            return Err(format!("Bevy chose {chosen}, and not {device}").into());
        }
        let target = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        Ok(Self { target: world.add_asset(target), app })
    }

    pub fn town(culling: Culling, device: &str) -> Result<Self> {
        let Self { mut app, target } = Self::new(device, |app| {
            app.insert_resource(DirectionalLightShadowMap { size: town::CASCADE_SIDE as usize });
            app.add_systems(Update, animate);
        })?;
        let world = app.world_mut();
        spawn_camera(world, &target, culling);
        spawn_sun(world);
        spawn_buildings(world, culling);
        (0..SETTLING_FRAMES).for_each(|_| app.update());
        Ok(Self { app, target })
    }
}

fn spawn_camera(world: &mut World, target: &Handle<Image>, culling: Culling) {
    let projection = PerspectiveProjection {
        fov: town::FIELD_OF_VIEW,
        near: town::NEAR,
        far: town::FAR,
        ..default()
    };
    let mut camera = world.spawn((
        Camera3d::default(),
        RenderTarget::from(target.clone()),
        Projection::from(projection),
        Transform::from_translation(town::EYE.to_array().into()),
        (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
    ));
    if culling == Culling::Gpu {
        camera.insert(NoCpuCulling);
    }
}

fn spawn_sun(world: &mut World) {
    let [first_cascade_far_bound, .., maximum_distance] = town::CASCADE_ENDS;
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: town::CASCADE_ENDS.len(),
        first_cascade_far_bound,
        maximum_distance,
        ..default()
    };
    world.spawn((
        DirectionalLight { illuminance: 2200.0, shadow_maps_enabled: true, ..default() },
        Transform::IDENTITY.looking_to(Vec3::from(town::SUN.to_array()), Vec3::Y),
        cascades.build(),
    ));
}

fn spawn_buildings(world: &mut World, culling: Culling) {
    let meshes = (0..town::MESHES).map(|_| world.add_asset::<Mesh>(Cuboid::from_length(1.0)));
    let meshes = Vec::from_iter(meshes);
    let materials = Vec::from_iter((0..town::MATERIALS).map(|number| {
        let size = Extent3d { width: town::TEXTURE_SIDE, height: town::TEXTURE_SIDE, ..default() };
        let (format, usage) = (TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
        let texture = Image::new(size, TextureDimension::D2, town::texels(number), format, usage);
        let material = StandardMaterial {
            base_color_texture: Some(world.add_asset(texture)),
            perceptual_roughness: town::roughness(number),
            ..default()
        };
        world.add_asset::<StandardMaterial>(material)
    }));
    for building in town::buildings() {
        let mut entity = world.spawn((
            Mesh3d(meshes[building.mesh].clone()),
            MeshMaterial3d(materials[building.material].clone()),
            Transform::from_translation(building.home.to_array().into()),
        ));
        if building.moves {
            entity.insert(Moving(building));
        }
        if culling == Culling::Gpu {
            entity.insert(NoCpuCulling);
        }
    }
}

fn animate(
    frame: Res<FrameNumber>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut moving: Query<(&mut Transform, &Moving), Without<Camera>>,
) {
    camera.rotation = Quat::from_array(town::camera_rotation(frame.0).to_array());
    for (mut transform, Moving(building)) in &mut moving {
        transform.translation = building.position(frame.0).to_array().into();
    }
}

impl Contestant for Bevy {
    fn draw(&mut self, frame: u32) -> Result {
        // The frames that a picture waits for must all show one moment.
        let is_new = self.app.world().resource::<FrameNumber>().0 != frame;
        let step = Duration::from_secs_f32(if is_new { crowd::STEP_SECONDS } else { 0.0 });
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        self.app.insert_resource(FrameNumber(frame)).update();
        Ok(())
    }

    /// Bevy has no call that waits for its render thread, so its last frame may still be on its way.
    fn finish(&mut self) -> Result {
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        Ok(())
    }

    fn picture(&mut self, frame: u32) -> Result<Option<Pixels>> {
        self.draw(frame)?;
        let (sender, pictures) = mpsc::channel();
        let mut screenshot = self.app.world_mut().spawn(Screenshot::image(self.target.clone()));
        screenshot.observe(move |taken: On<ScreenshotCaptured>| {
            _ = sender.send(taken.image.data.clone())
        });
        for _ in 0..SETTLING_FRAMES {
            self.draw(frame)?;
            self.finish()?;
            if let Ok(Some(bytes)) = pictures.try_recv() {
                return Ok(Some(bytes.as_chunks().0.to_vec()));
            }
        }
        Err("Bevy gave no picture".into())
    }
}
