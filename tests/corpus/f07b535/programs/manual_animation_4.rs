use twinframe::prelude::*;
use twinframe::SceneModel;

fn add_castle(resources: &Resources, scene: &Scene) -> twinframe::Result<SceneModel> {
    let castle = resources.model(ModelData::load("castle.glb")?.generate_levels_of_detail()?)?;
    SceneModel::new(scene, &castle, Transform::at(40.0, 0.0, 0.0))
}
