//! Draw queues.

use super::*;

#[test]
fn a_queue_is_drawn_where_the_game_chooses_and_is_then_empty() {
    let mut stage = Stage::new();
    let (mut on_top, mut unwanted) = (DrawQueue::new(), DrawQueue::new());
    let picture = stage.smooth(|frame| {
        on_top.fill_rect([0.0, 0.0, 3.0, 1.0], Color::GREEN);
        on_top.draw_sprite(SpriteDraw::rect([0.0, 0.0, 5.0, 1.0]).layer(-1));
        unwanted.fill_rect(frame.size(), Color::YELLOW);
        frame.fill_rect([0.0, 0.0, 4.0, 1.0], Color::RED);
        assert_eq!((on_top.len(), frame.snapshot().sprite_count(0)), (2, 1));
        frame.draw_queue(&mut on_top);
        frame.fill_rect([0.0, 0.0, 2.0, 1.0], Color::BLUE);
        unwanted.clear();
        frame.draw_queue(&mut unwanted);
        frame.draw_queue(&mut on_top);
    });
    assert_picture(&picture, cells([0, 0], 1, 5, &[BLUE, BLUE, GREEN, RED, WHITE]));
    assert!(on_top.is_empty() && stage.commands() == 1);
}

#[test]
fn queues_filled_on_other_threads_give_the_pixels_of_direct_draws() {
    let mut stage = Stage::new();
    let palette = Palette::new((0..=255).map(|n| color([n, 99, 255 - n])));
    let sprite =
        Sprite::upload(&stage.resources, SpriteData::indexed([2, 1], [1, 2], &palette).unwrap())
            .unwrap();
    let font = Font::built_in(&stage.resources);
    fn fill(canvas: &mut impl Canvas, sprite: &Sprite, font: &Font, seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..50 {
            let remap = Remap::from([rng.u8(..); 256]);
            canvas.set_clip(rng.bool().then(|| Rect::new(20.0 * rng.f32(), 5.0, 40.0, 50.0)));
            canvas.draw_sprite(
                sprite
                    .at([50.0 * rng.f32(), 60.0 * rng.f32()])
                    .scaled(6.0)
                    .remap(&remap)
                    .layer(rng.i32(0..3)),
            );
        }
        canvas.set_clip(None);
        canvas.draw_text(font.text("Queue", 14.0).at([5.0, 15.0 * seed as f32]).layer(2));
    }
    let mut queues = [(); 3].map(|()| DrawQueue::new());
    std::thread::scope(|scope| {
        for (queue, seed) in queues.iter_mut().zip(0..) {
            let (sprite, font) = (&sprite, &font);
            scope.spawn(move || fill(queue, sprite, font, seed));
        }
    });
    let queued = stage.smooth(|frame| queues.iter_mut().for_each(|queue| frame.draw_queue(queue)));
    assert!(
        queued == stage.smooth(|frame| (0..3).for_each(|seed| fill(frame, &sprite, &font, seed)))
    );
    assert_ne!(middle(&queued), BLACK);
}

#[test]
fn a_queue_keeps_its_sprites_alive_is_clipped_by_the_frame_and_reports_its_mistakes() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let mut queue = DrawQueue::new();
    queue.set_clip(Some(Rect::new(0.0, 0.0, 20.0, 20.0)));
    queue.draw_sprite(stage.sprite(1, &[GREEN]).at([0.0; 2]).scaled(64.0));
    queue.draw_sprite(other.sprite(1, &[RED]).at([0.0; 2]).scaled(64.0));
    let (submitted, picture) = stage.try_picture(|frame, _, _| {
        frame.set_clip(Some(Rect::new(10.0, 5.0, 50.0, 50.0)));
        frame.draw_queue(&mut queue);
    });
    assert_eq!(skipped(submitted), DrawError::ForeignHandle("sprite"));
    assert_picture(&picture, patch([10, 5, 20, 20], GREEN));

    let line = line!() + 1;
    queue.draw_sprite(SpriteDraw::rect([0.0; 4]).effect(&stage.plain));
    let (submitted, _) = stage.try_picture(|frame, _, _| frame.draw_queue(&mut queue));
    assert!(submitted.unwrap_err().to_string().starts_with(&format!("{}:{line}: ", file!())));
}

#[test]
fn frozen_sprites_give_the_pixels_of_direct_draws_among_other_layers_clips_and_palettes() {
    let mut stage = Stage::new();
    let palette = Palette::new((0..=255).map(|n| color([n, 99, 255 - n])));
    let indexed = SpriteData::indexed([2, 1], [1, 2], &palette).unwrap();
    let mut sprites = Vec::from_iter((0..11).map(|n| stage.sprite(2, &[[20 * n, 0, 9], GREEN])));
    sprites.extend(vec![Sprite::upload(&stage.resources, indexed).unwrap(); 5]);
    fn fill(canvas: &mut impl Canvas, sprites: &[Sprite], seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..60 {
            let remap = Remap::from([rng.u8(..); 256]);
            canvas.set_clip((rng.u8(..9) == 0).then(|| Rect::new(20.0, 5.0, 40.0, 50.0)));
            let draw = sprites[rng.usize(..16)].at([60.0 * rng.f32(), 60.0 * rng.f32()]);
            canvas.draw_sprite(draw.scaled(9.0).remap(&remap).layer(rng.i32(0..3)));
        }
        canvas.set_clip(None);
    }
    let mut queue = DrawQueue::new();
    fill(&mut queue, &sprites, 1);
    let frozen = queue.freeze(&stage.resources).unwrap();

    for filter in [Filter::Linear, Filter::Nearest] {
        let [direct, with_frozen] = [false, true].map(|is_frozen| {
            stage.picture(|frame, _, _| {
                frame.set_camera_2d(Camera2d::new().filter(filter).look_at([30.0; 2]).rotated(0.2));
                fill(frame, &sprites, 0);
                frame.set_clip(Some(Rect::new(0.0, 0.0, 50.0, 40.0)));
                fill(&mut queue, &sprites, 1);
                if is_frozen {
                    frame.draw_frozen(&frozen)
                } else {
                    frame.draw_queue(&mut queue)
                }
                queue.clear();
                fill(frame, &sprites, 2);
            })
        });
        assert!(direct == with_frozen && stage.renderer.stats().sprites == 180);
    }

    for (x, is_seen) in [(60.0, true), (200.0, false)] {
        stage.picture(|frame, _, _| {
            frame.set_camera_2d(Camera2d::new().look_at([x, 30.0]));
            frame.draw_frozen(&frozen);
        });
        assert_eq!(stage.commands() > 0, is_seen);
    }
}
