//! [`Scene`], and the calls that change it.

use std::panic::Location;
use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{ObjectId, SceneObjects};
use crate::renderer::error::{DrawError, Error, Result};
use crate::renderer::records::{FrozenSprites, Instance, Line};
use crate::renderer::resources::{
    Check, Effect, Mesh, Resources, SceneSource, Source, Texture, check_fit, check_mesh,
    check_owner, check_values, handle, labels,
};
use crate::renderer::util::{footprint, shared_bytes};

/// Objects that stay on the GPU, which culls them and picks their levels of detail. A frame then costs the CPU what
/// has changed, and not what exists. Make one with [`Resources::scene`], and draw it with
/// [`Frame::draw_scene`](crate::Frame::draw_scene).
///
/// Clones are the same scene, and any thread may change it. It keeps its objects' meshes and effects alive.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn f(resources: &Resources, frame: &mut Frame, barrel: &Mesh, wood: &Effect) -> twinframe::Result<()> {
/// let level = resources.scene("level")?;
/// let rolling = level.insert(barrel, wood, Transform::IDENTITY)?;
///
/// // In each frame:
/// level.set_instance(rolling, Transform::at(1.0, 0.0, 0.0))?;
/// frame.draw_scene(&level);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Scene {
    block: Arc<SceneBlock>,
}
handle!(Scene, SceneBlock);

pub(crate) struct SceneBlock {
    pub owner: Resources,
    pub slot: u32,
    pub objects: Mutex<SceneObjects>,
    /// Only a frozen queue has any.
    pub sprites: Arc<FrozenSprites>,
    pub sprite_handles: SpriteHandles,
}

/// What frozen sprites name by slot.
#[derive(Default)]
pub(crate) struct SpriteHandles {
    pub effects: FxHashSet<Effect>,
    pub textures: FxHashSet<Texture>,
}
footprint!(SpriteHandles: effects, textures);

impl Resources {
    /// Makes an empty scene. Errors, captures and the [memory report](Self::memory_by_label) call it by its label.
    pub fn scene(&self, label: &str) -> Result<Scene> {
        let source = SceneSource { label: Some(label.into()), ..<_>::default() };
        Scene::new(self, source, SpriteHandles::default())
    }
}

impl Scene {
    pub(crate) fn new(
        owner: &Resources,
        mut source: SceneSource,
        sprite_handles: SpriteHandles,
    ) -> Result<Self> {
        source.sprites.shrink_to_fit();
        let sprites = source.layout.clone();
        source.handle_bytes = (sprites.footprint() + sprite_handles.footprint()).reserved
            + shared_bytes::<FrozenSprites>()
            + shared_bytes::<Mutex<Vec<Option<Line>>>>();
        let objects = Mutex::new(SceneObjects::new(owner, &source));
        let slot = owner.create::<SceneBlock>(Source::Scene(Arc::new(source)))?;
        let block = SceneBlock { owner: owner.clone(), slot, objects, sprites, sprite_handles };
        Ok(Self { block: Arc::new(block) })
    }

    /// Adds an object, which is drawn as [`Frame::draw`](crate::Frame::draw) would draw it.
    #[track_caller]
    pub fn insert(
        &self,
        mesh: &Mesh,
        effect: &Effect,
        instance: impl Into<Instance>,
    ) -> Result<ObjectId> {
        self.insert_checked((mesh, effect), instance.into(), Ok(&[]))
    }

    /// The same with values of its own, as in [`Frame::draw_with`](crate::Frame::draw_with).
    #[track_caller]
    pub fn insert_with<T: Pod>(
        &self,
        mesh: &Mesh,
        effect: &Effect,
        instance: impl Into<Instance>,
        values: T,
    ) -> Result<ObjectId> {
        let values = check_values::<T>(effect).map(|()| bytemuck::bytes_of(&values));
        self.insert_checked((mesh, effect), instance.into(), values)
    }

    #[track_caller]
    fn insert_checked(
        &self,
        (mesh, effect): (&Mesh, &Effect),
        Instance(instance): Instance,
        values: Check<&[u8]>,
    ) -> Result<ObjectId> {
        let (SceneBlock { owner, objects, .. }, at) = (self.block(), Location::caller());
        let line = Some(Line { number: at.line(), file: at.file() });
        let checks = check_mesh(mesh, owner).and(check_owner(effect, owner)).and(instance.check());
        let checked = checks.and_then(|()| check_fit(mesh, effect)).and(values);
        checked
            .and_then(|values| objects.lock().insert((mesh, effect), (instance, values), line))
            .map_err(|cause| Error::Draw {
                cause,
                at,
                label: labels([mesh.label(), effect.label()]),
            })
    }

    /// Gives an object another transform and tint.
    #[inline]
    #[track_caller]
    pub fn set_instance(&self, object: ObjectId, instance: impl Into<Instance>) -> Result<()> {
        let Instance(instance) = instance.into();
        self.edit(|all| all.set_instance(object, instance))
    }

    /// Gives it other values of its own.
    #[track_caller]
    pub fn set_values<T: Pod>(&self, object: ObjectId, values: T) -> Result<()> {
        self.edit(|all| all.set_values(object, &values))
    }

    /// Hides it, or shows it again. A hidden object costs a frame nothing.
    #[track_caller]
    pub fn set_visible(&self, object: ObjectId, is_visible: bool) -> Result<()> {
        self.edit(|all| all.set_visible(object, is_visible))
    }

    /// Takes it out. The scene lets go of a mesh or an effect that no object has when it is next drawn.
    #[track_caller]
    pub fn remove(&self, object: ObjectId) -> Result<()> {
        self.edit(|all| all.remove(object))
    }

    /// Its transform and tint, or `None` if it is not in this scene.
    pub fn instance(&self, object: ObjectId) -> Option<Instance> {
        self.block.objects.lock().instance(object).map(Instance)
    }

    /// A list of the objects that are not hidden.
    pub fn visible_objects(&self) -> Vec<(ObjectId, Mesh, Instance)> {
        let all = self.block.objects.lock();
        all.visible().map(|(id, mesh, instance)| (id, mesh.clone(), Instance(instance))).collect()
    }

    /// The objects in it, hidden ones too.
    pub fn len(&self) -> usize {
        self.block.objects.lock().len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the GPU leaves out objects that lie behind others. It starts on, and changes no pixel. It costs a
    /// depth pass of the large objects, so turn it off for a scene in which little is ever hidden.
    pub fn set_occlusion_culling(&self, is_on: bool) {
        self.block.objects.lock().has_occlusion_culling = is_on;
    }

    #[inline]
    #[track_caller]
    fn edit(&self, edit: impl FnOnce(&mut SceneObjects) -> Check) -> Result<()> {
        let edited = edit(&mut self.block.objects.lock());
        match edited {
            Ok(()) => Ok(()),
            Err(cause) => Err(self.refusal(cause)),
        }
    }

    #[cold]
    #[track_caller]
    fn refusal(&self, cause: DrawError) -> Error {
        Error::skipped(cause).about(self.label())
    }
}
