//! A model whose parts are objects of a scene.

use super::posed_model::PosedModel;
use crate::{Error, Instance, Model, ObjectId, Result, Scene, Transform};

/// A [`Model`] in a [`Scene`], with an object for each part. Dropping this leaves them there.
///
/// Its nodes can move and be hidden, as a door's or a lift's do. A part that is skinned or morphed keeps its shape at rest, so draw
/// characters as [`PosedModel`]s.
#[derive(Debug)]
pub struct SceneModel {
    scene: Scene,
    model: Model,
    instance: Instance,
    /// Each with its transform within the model.
    objects: Vec<(ObjectId, Transform)>,
}

impl SceneModel {
    /// Inserts it, at rest. If a part is refused, none stays.
    #[track_caller]
    pub fn new(scene: &Scene, model: &Model, instance: impl Into<Instance>) -> Result<Self> {
        let mut own = Self {
            scene: scene.clone(),
            model: model.clone(),
            instance: instance.into(),
            objects: Vec::new(),
        };
        for part in model.parts() {
            match scene.insert(&part.mesh, &part.effect, own.instance.child(part.transform)) {
                Ok(id) => own.objects.push((id, part.transform)),
                Err(error) => return own.remove().and(Err(error)),
            }
        }
        Ok(own)
    }

    /// Its objects, in the order of the model's parts.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().map(|it| it.0)
    }

    /// The number of the node that an object belongs to, if it is one of this model's.
    pub fn node_of(&self, object: ObjectId) -> Option<usize> {
        // Ids sort in the order of insertion.
        let part = self.objects.binary_search_by_key(&object, |it| it.0).ok()?;
        Some(self.model.parts()[part].node)
    }

    /// Gives all of it another transform and tint.
    #[track_caller]
    pub fn set_instance(&mut self, instance: impl Into<Instance>) -> Result<()> {
        let instance = instance.into();
        for &(id, transform) in &self.objects {
            self.scene.set_instance(id, instance.child(transform))?;
        }
        self.instance = instance;
        Ok(())
    }

    /// Moves and hides its nodes as they are in a pose of the same model. Only what has changed costs the next frame anything.
    #[track_caller]
    pub fn follow(&mut self, posed: &PosedModel) -> Result<()> {
        if !posed.model().is_copy_of(&self.model) {
            return Err(Error::NodeTreeMismatch);
        }
        for ((id, old), part) in self.objects.iter_mut().zip(self.model.parts()) {
            let is_skinned = part.posed.as_ref().is_some_and(|it| it.skin.is_some());
            let new = if is_skinned {
                *old
            } else {
                part.transform_under(posed.node_transform(part.node))
            };
            if std::mem::replace(old, new) != new {
                self.scene.set_instance(*id, self.instance.child(new))?;
            }
            self.scene.set_visible(*id, posed.is_visible(part.node))?;
        }
        Ok(())
    }

    /// Takes it out of the scene. If one of its objects had been removed already, the others still are.
    pub fn remove(self) -> Result<()> {
        self.objects().map(|it| self.scene.remove(it)).fold(Ok(()), Result::and)
    }
}
