//! The kit for testing a game, used as a game's own tests would use it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use twinframe::prelude::*;
use twinframe::{Error, GameTest, Tolerance};

/// It moves right while Right is down, and keeps the rest of its input.
#[derive(Default)]
struct Runner {
    x: [f32; 2],
    text: String,
    wheel: [f32; 2],
    motion: Vec<[f32; 2]>,
    exits: Rc<Cell<u32>>,
    fails_at_exit: bool,
}

impl Game for Runner {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let input = ctx.input();
        self.x = [self.x[1], self.x[1] + if input.is_down(Key::Right) { 4.0 } else { 0.0 }];
        self.text += input.text();
        self.wheel = [0, 1].map(|axis| self.wheel[axis] + input.wheel()[axis]);
        self.motion.extend(Some(input.mouse_motion()).filter(|&it| it != [0.0; 2]));
        assert!(!input.was_pressed(Key::A), "an assertion of the game's");
        if input.was_pressed(Key::E) {
            return Err("an error of the game's".into());
        }
        if input.was_pressed(Key::Escape) {
            ctx.quit();
        }
        ctx.report("x", self.x[1])
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let x = self.x[0] + (self.x[1] - self.x[0]) * ctx.clock().step_fraction();
        frame.fill_rect([x, 2.0, 4.0, 4.0], Color::RED);
        Ok(())
    }

    fn exit(&mut self, _: &mut Context) -> GameResult {
        self.exits.set(self.exits.get() + 1);
        assert!(!self.fails_at_exit, "an assertion at exit");
        Ok(())
    }
}

fn start(flags: &str) -> GameTest<Runner> {
    let flags = Vec::from_iter(["--size", "64x8"].into_iter().chain(flags.split(' ')));
    App::new("Runner").test(&flags, |_| Ok(Runner::default()))
}

fn failure(test: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(test)).expect_err("the test passed");
    let text = payload.downcast_ref::<&str>().map(|it| it.to_string());
    text.or(payload.downcast_ref::<String>().cloned()).unwrap()
}

fn first_red(picture: &Image) -> Option<u32> {
    (0..64).find(|&x| picture.pixel(x, 3) == Some([255, 0, 0, 255]))
}

#[test]
fn a_script_gives_the_state_and_the_picture_of_its_last_frame() {
    for threads in ["--threads", "--no-threads"] {
        let mut test = start(&format!("--validate {threads}"));
        test.run(3).play("0 down right\n5 up right");
        assert_eq!((test.game().x[1], test.context().clock().frames()), (20.0, 9));
        assert_eq!([first_red(&test.picture()), first_red(&test.picture())], [Some(20); 2]);
        test.play("0 down right").run_until(9, |game| game.x[1] == 32.0);
        assert_eq!((first_red(&test.picture()), test.reported("x")), (Some(28), 32.0));
        assert_eq!((test.stats().frames, test.stats().sprites), (12, 1));

        test.play("1 down escape").run(5);
        assert!(test.has_quit() && test.context().clock().frames() == 14);
        assert_eq!(first_red(&test.picture()), Some(36));
    }
}

#[test]
fn whatever_goes_wrong_in_the_game_fails_the_test_after_its_exit() {
    type Action = fn(&mut GameTest<Runner>);
    let cases: [(Action, &str); 8] = [
        (|test| _ = test.play("0 down escape\n5 down right"), "quit before the script's end"),
        (|test| _ = test.play("2 down a"), "an assertion of the game's"),
        (|test| _ = test.play("2 down e"), "an error of the game's"),
        (|test| test.game_mut().fails_at_exit = true, "an assertion at exit"),
        (|test| _ = test.play("\n2 jump"), "line 2 of the script"),
        (|test| _ = test.run_until(3, |_| false), "after 3 frames"),
        (|test| _ = test.run(1).picture(), "--no-gpu"),
        (|test| _ = test.run(1).reported::<String>("x"), "report of \"x\""),
    ];
    for (action, message) in cases {
        let mut test = start("--no-gpu");
        let exits = test.game().exits.clone();
        let failure = failure(move || action(&mut test));
        assert!(failure.contains(message) && exits.get() == 1, "{failure}");
    }
    assert!(failure(|| drop(start("--no-such-flag"))).contains("--no-such-flag"));
    let stillborn = |_: &mut Context| -> GameResult<Runner> { panic!("no level") };
    assert_eq!(failure(|| drop(App::new("").test(&["--no-gpu"], stillborn))), "no level");
}

#[test]
fn a_script_types_scrolls_and_moves() {
    let mut test = start("--no-gpu");
    test.play("0 type Ann, é\n1 type \" #1\"\n1 scroll 2\n2 scroll 1,-0.5\n2 move 10,4");
    test.play("0 move 7,4\n0 move 7,9");
    let Runner { text, wheel, motion, .. } = test.game();
    assert_eq!((&**text, *wheel), ("Ann, é #1", [1.0, 1.5]));
    assert_eq!(*motion, [[10.0, 4.0], [-3.0, 5.0]]);
}

#[test]
fn frames_can_fall_between_steps() {
    let mut test = start("--no-gpu --virtual-fps 240 --fps 0.001");
    // It runs on until a step has seen the key.
    test.play("0 down right");
    assert_eq!((test.context().clock().frames(), test.context().clock().steps()), (4, 1));
    let places = [(); 6].map(|()| test.inspect(|frame| frame.sprites(0).next().unwrap().bounds.x));
    assert_eq!(places, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn with_no_gpu_a_frame_is_still_built_and_checked() {
    for threads in [true, false] {
        let config = Config::default().no_gpu(true).render_thread(threads);
        let mut renderer = Renderer::headless([8, 8], config).unwrap();
        let resources = renderer.resources().clone();
        let cube = resources.mesh(MeshData::cube(1.0, Color::RED)).unwrap();
        let effect = resources.effect(EffectData::default()).unwrap();
        let lines = resources.effect(EffectData::default().topology(Topology::Lines)).unwrap();
        let texture = resources.texture(Image::new([2, 3], [9; 24]).unwrap()).unwrap();
        for _ in 0..5 {
            let mut frame = renderer.begin_frame().unwrap();
            frame.draw(&cube, &effect, Transform::IDENTITY);
            frame.draw(&cube, &lines, Transform::IDENTITY);
            frame.draw_sprite(Sprite::new(&texture).at([5.0, 1.0]).flip_x(true).layer(7));
            let drawn = Vec::from_iter(frame.snapshot().draws(0).map(|it| (it.0, it.1)));
            assert_eq!(drawn, [(&cube, &effect)]);
            let sprite = frame.snapshot().sprites(0).next().unwrap();
            assert_eq!((sprite.texture, sprite.layer), (Some(&texture), 7));
            assert_eq!((sprite.source, sprite.bounds.width), (Region::new(0, 0, 2, 3), 2.0));
            let screenshot = frame.screenshot();
            assert!(matches!(frame.submit(), Err(Error::Draw { .. })));
            assert_eq!(screenshot.wait(), Err(Error::NoPicture));
        }
        renderer.wait_idle().unwrap();
        assert_eq!((renderer.stats().frames, renderer.stats().draws), (5, 1));
        renderer.shutdown().unwrap();
    }
}

#[test]
fn a_golden_image_fails_the_test_and_names_its_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let golden = folder.path().join("runner.png");
    let mut test = start("--validate");
    test.run(1).picture().save_png(&golden).unwrap();
    test.run(1).picture().assert_matches_within(&golden, Tolerance::Levels(0));
    let moved = test.play("0 down right").run(3).picture();
    if std::env::var_os("TWINFRAME_ACCEPT").is_none() {
        let failure = failure(|| moved.assert_matches(&golden));
        assert!(
            failure.contains("32 pixels differ") && failure.contains("runner.diff.png"),
            "{failure}"
        );
        assert_eq!(Image::load(folder.path().join("runner.new.png")).unwrap(), moved);
    }
}
