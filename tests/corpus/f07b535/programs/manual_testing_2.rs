fn statements() -> impl Sized {
use twinframe::prelude::*;

let mut test = App::new("A bar").test(&["--no-gpu"], |_| {
    Ok(|_: &Context, frame: &mut Frame| {
        frame.fill_rect([10.0, 10.0, 75.0, 8.0], Color::RED);
        Ok(())
    })
});
let widths = test.inspect(|frame| Vec::from_iter(frame.sprites(0).map(|it| it.bounds.width)));
assert_eq!(widths, [75.0]);
}
