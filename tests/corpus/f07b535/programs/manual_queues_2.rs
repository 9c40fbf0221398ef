use twinframe::prelude::*;

fn plant(resources: &Resources, tree: &Model, transforms: &[Transform]) -> twinframe::Result<FrozenQueue> {
    let mut queue = DrawQueue::new();
    transforms.iter().for_each(|&transform| queue.draw_model(tree, transform));
    queue.freeze(resources)
}

fn draw(frame: &mut Frame, forest: &FrozenQueue) {
    frame.draw_frozen(forest);
}
