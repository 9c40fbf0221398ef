use twinframe::prelude::*;

fn plant(resources: &Resources, tree: &Model, places: &[Transform]) -> twinframe::Result<FrozenQueue> {
    let mut queue = DrawQueue::new();
    places.iter().for_each(|&place| queue.draw_model(tree, place));
    queue.freeze(resources)
}

fn draw(frame: &mut Frame, forest: &FrozenQueue) {
    frame.draw_frozen(forest);
}
