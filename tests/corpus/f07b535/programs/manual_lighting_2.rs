use twinframe::prelude::*;

fn torch(position: [f32; 3], direction: [f32; 3]) -> Lamp {
    let (intensity, range) = (20.0, 15.0);
    Lamp::point(position, Color::WHITE, intensity, range).spot(direction, 0.3, 0.5).shadows(true)
}
