use twinframe::prelude::*;

fn draw_rocks(frame: &mut Frame, queues: &mut [DrawQueue; 4], places: &[Transform], rock: &Mesh, stone: &Effect) {
    let share = places.len().div_ceil(4).max(1);
    std::thread::scope(|scope| {
        for (queue, places) in queues.iter_mut().zip(places.chunks(share)) {
            scope.spawn(move || places.iter().for_each(|&place| queue.draw(rock, stone, place)));
        }
    });
    queues.iter_mut().for_each(|queue| frame.draw_queue(queue));
}
