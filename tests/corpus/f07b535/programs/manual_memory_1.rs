fn statements() -> impl Sized {
use twinframe::{App, layout_of};

struct Bullet {
    position: [f32; 2],
    is_hostile: bool,
}

let app = App::new("Shooter").measure(layout_of!(Bullet: position, is_hostile));
}
