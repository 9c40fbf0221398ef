use twinframe::prelude::*;

fn draw_rocks(frame: &mut Frame, queues: &mut [DrawQueue; 4], transforms: &[Transform], rock: &Mesh, stone: &Effect) {
    let share = transforms.len().div_ceil(4).max(1);
    std::thread::scope(|scope| {
        for (queue, transforms) in queues.iter_mut().zip(transforms.chunks(share)) {
            scope.spawn(move || transforms.iter().for_each(|&transform| queue.draw(rock, stone, transform)));
        }
    });
    queues.iter_mut().for_each(|queue| frame.draw_queue(queue));
}
