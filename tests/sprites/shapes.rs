//! Shapes, paths and gradients. The expected coverage is counted on the CPU, from 256 points in each pixel.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use twinframe::ShapeError;
use twinframe::glam::{Vec2, vec2};

use super::*;

/// White on black, where a pixel's number is its coverage. `slack` is the most that one may be out by, apart from what
/// comes of a driver that rounds vertices to a sixteenth of a pixel.
#[track_caller]
fn assert_covers(picture: &Image, slack: f32, is_inside: impl Fn(Vec2) -> bool) {
    let (mut drawn, mut expected) = (0.0, 0.0);
    for (x, y) in (0..SIDE * SIDE).map(|n| (n % SIDE, n / SIDE)) {
        let seen = f32::from(rgb(picture, x, y)[0]) / 255.0;
        // A lattice that has each column and each row once.
        let share_of = |count: u32| {
            let point = |n| {
                vec2(x as f32, y as f32)
                    + (vec2(n as f32, (n * 75 % count) as f32) + 0.5) / count as f32
            };
            (0..count).filter(|&n| is_inside(point(n))).count() as f32 / count as f32
        };
        let share = if seen.fract() == 0.0 && share_of(16) == seen { seen } else { share_of(256) };
        assert!((seen - share).abs() <= slack + 1.0 / 32.0, "{x},{y}: {seen} for {share}");
        (drawn, expected) = (drawn + seen, expected + share);
    }
    assert!(expected > 5.0 && (drawn / expected - 1.0).abs() < 0.04, "{drawn} for {expected}");
}

fn to_segment(point: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    point.distance(
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
    )
}

fn winding(point: Vec2, ring: &[Vec2]) -> i32 {
    let edges = ring
        .iter()
        .zip(ring.iter().cycle().skip(1))
        .filter(|(a, b)| (a.y <= point.y) != (b.y <= point.y));
    let right = edges.filter(|(a, b)| a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x);
    right.map(|(a, b)| if b.y > a.y { 1 } else { -1 }).sum()
}

const MIDDLE: Vec2 = vec2(31.3, 32.6);

#[test]
fn each_shape_covers_what_its_geometry_says_at_any_zoom() {
    let mut stage = Stage::new();
    for zoom in [1.0, 40.0, 0.01] {
        let (at, unit) = (MIDDLE / zoom, 1.0 / zoom);
        let rect = SpriteDraw::rect([at.x, at.y, 50.0 * unit, 30.0 * unit]).centered();
        let to_box =
            |it: Vec2, radius: f32| (it.abs() - vec2(25.0, 15.0) + radius).max(Vec2::ZERO).length();
        let hexagon = |it: Vec2| {
            (0..6).map(|n| it.dot(Vec2::from_angle(n as f32 * TAU / 6.0))).fold(0.0, f32::max)
        };
        let line = [vec2(-20.0, -9.0), vec2(22.0, 14.0)];
        let cases: [(SpriteDraw, &dyn Fn(Vec2) -> bool); 10] = [
            (SpriteDraw::circle(at, 20.0 * unit), &|it| it.length() < 20.0),
            (SpriteDraw::circle(at, 20.0 * unit).outlined(3.0 * unit), &|it| {
                (17.0..20.0).contains(&it.length())
            }),
            (SpriteDraw::circle(at, 9.0 * unit).stretched([3.0, 1.0]), &|it| {
                (it / vec2(27.0, 9.0)).length() < 1.0
            }),
            (SpriteDraw::arc(at, 25.0 * unit, 0.5..2.0).stretched([1.0, 0.5]), &|it| {
                (it * vec2(1.0, 2.0)).length() < 25.0
                    && (0.5..2.0).contains(&(it * vec2(1.0, 2.0)).to_angle())
            }),
            (SpriteDraw::arc(at, 25.0 * unit, 2.0..-2.5).outlined(4.0 * unit), &|it| {
                (21.0..25.0).contains(&it.length()) && (-2.5..2.0).contains(&it.to_angle())
            }),
            (rect.rounded(8.0 * unit).rotated(0.3), &|it| {
                to_box(Vec2::from_angle(-0.3).rotate(it), 8.0) < 8.0
            }),
            (rect.outlined(2.0 * unit), &|it| to_box(it, 0.0) == 0.0 && to_box(it, 2.0) > 0.0),
            (SpriteDraw::regular_polygon(at, 24.0 * unit, 6), &|it| {
                hexagon(it) < 24.0 * (PI / 6.0).cos()
            }),
            (SpriteDraw::capsule(at + line[0] * unit, at + line[1] * unit, 7.0 * unit), &|it| {
                to_segment(it, line) < 3.5
            }),
            (SpriteDraw::capsule(at + line[0] * unit, at + line[1] * unit, 0.3 * unit), &|it| {
                to_segment(it, line) < 0.15
            }),
        ];
        for (draw, is_inside) in cases {
            let picture = stage.smooth(|frame| {
                frame.set_camera_2d(Camera2d::new().zoom(zoom));
                frame.draw_sprite(draw);
            });
            // At a corner, the nearer edge alone decides.
            assert_covers(&picture, 0.26, |it| is_inside(it - MIDDLE));
        }
    }
}

#[test]
fn any_polygon_is_filled_by_its_rule_to_the_exact_area() {
    let (mut stage, mut random) = (Stage::new(), fastrand::Rng::with_seed(5));
    for (corners, zoom, turn) in [
        (3, 1.0, 0.0),
        (40, 1.0, 0.0),
        (300, 1.0, 0.0),
        (300, 9.0, 0.0),
        (90, 0.3, 0.0),
        (12, 1.0, 0.7),
    ] {
        let corner = |n| {
            MIDDLE
                + Vec2::from_angle(n as f32 * TAU / corners as f32) * (14.0 + 17.0 * random.f32())
        };
        let (outer, hole) = (
            Vec::from_iter((0..corners).map(corner)),
            [vec2(29.0, 30.0), vec2(35.5, 31.0), vec2(30.0, 37.2)],
        );
        let outline = Path2d::polygon(outer.clone())
            .with(&Path2d::polygon(hole))
            .fill(FillRule::EvenOdd)
            .unwrap();
        let camera = Camera2d::new()
            .look_at(if zoom > 1.0 { outer[7] } else { MIDDLE })
            .zoom(zoom)
            .rotated(turn);
        let picture = stage.smooth(|frame| {
            frame.set_camera_2d(camera);
            frame.draw_sprite(outline.at([0.0; 2]));
        });
        assert_covers(&picture, if turn == 0.0 && zoom >= 1.0 { 0.05 } else { 0.45 }, |it| {
            let point = camera.to_world(it, [SIDE; 2]).into();
            (winding(point, &outer) + winding(point, &hole)) % 2 != 0
        });
    }
    let star =
        Path2d::polygon((0..5).map(|n| MIDDLE + 30.0 * Vec2::from_angle(n as f32 * 0.4 * TAU)));
    for (rule, expected) in [(FillRule::EvenOdd, BLACK), (FillRule::NonZero, WHITE)] {
        let outline = star.fill(rule).unwrap();
        assert_eq!(
            middle(&stage.smooth(|frame| frame.draw_sprite(outline.at([0.0; 2])))),
            expected
        );
    }
}

#[test]
fn a_curve_stays_smooth_when_it_is_enlarged_a_thousand_times() {
    let mut stage = Stage::new();
    let disc = Path2d::new().arc([0.0; 2], 1.0, 0.0..TAU).fill(FillRule::NonZero).unwrap();
    for radius in [3.0, 25.0, 1000.0] {
        let center = MIDDLE - Vec2::from_angle(0.6) * (radius - 3.0);
        let picture = stage.smooth(|frame| frame.draw_sprite(disc.at(center).scaled(radius)));
        assert_covers(&picture, 0.1, |it| it.distance(center) < radius);
    }
    let arch = Path2d::new()
        .move_to([2.0, 60.0])
        .quad_to([32.0, -40.0], [62.0, 60.0])
        .fill(FillRule::NonZero)
        .unwrap();
    let picture = stage.smooth(|frame| frame.draw_sprite(arch.at([0.0; 2])));
    assert_covers(&picture, 0.03, |it| it.y < 60.0 && it.y > 10.0 + (it.x - 32.0).powi(2) / 18.0);
}

#[test]
fn a_stroke_has_its_joins_and_caps_and_covers_nothing_twice() {
    let mut stage = Stage::new();
    let points = [vec2(10.0, 14.0), vec2(50.0, 14.0), vec2(50.0, 50.0)];
    let mut picture = |path: &Path2d, stroke: Stroke, tint: Color| {
        let outline = path.stroke(stroke).unwrap();
        stage.smooth(|frame| frame.draw_sprite(outline.at([0.0; 2]).tinted(tint)))
    };
    let (path, pen) = (Path2d::polyline(points), Stroke::new(12.0));
    let in_arms = |it: Vec2, cap: f32| {
        Rect::new(10.0 - cap, 8.0, 46.0 + cap, 12.0).contains(it)
            || Rect::new(44.0, 8.0, 12.0, 42.0 + cap).contains(it)
    };
    assert_covers(&picture(&path, pen, Color::WHITE), 0.01, |it| in_arms(it, 0.0));
    let bevelled = picture(&path, pen.join(Join::Bevel).cap(Cap::Square), Color::WHITE);
    assert_covers(&bevelled, 0.03, |it| in_arms(it, 6.0) && it.x - it.y < 42.0);
    let round = picture(&path, pen.join(Join::Round).cap(Cap::Round), Color::WHITE);
    assert_covers(&round, 0.03, |it| {
        points.windows(2).any(|line| to_segment(it, [line[0], line[1]]) < 6.0)
    });

    assert_covers(
        &picture(&Path2d::polyline([MIDDLE]), pen.cap(Cap::Round), Color::WHITE),
        0.03,
        |it| it.distance(MIDDLE) < 6.0,
    );

    // These turn more tightly than half of the line's width.
    let (small, wide) = (
        [[27.0, 27.0], [37.0, 27.0], [37.0, 37.0], [27.0, 37.0]],
        Stroke::new(40.0).join(Join::Round),
    );
    for square in [Path2d::polygon(small), Path2d::polygon(small.into_iter().rev())] {
        assert_covers(&picture(&square, wide, Color::WHITE), 0.05, |it| {
            ((it - 32.0).abs() - 5.0).max(Vec2::ZERO).length() < 20.0
        });
    }
    for join in [Join::Miter, Join::Round, Join::Bevel] {
        let ring = Path2d::new().arc(MIDDLE, 5.0, 0.0..TAU).close();
        assert_covers(&picture(&ring, wide.join(join), Color::WHITE), 0.1, |it| {
            it.distance(MIDDLE) < 25.0
        });
    }

    let crossing = picture(
        &path.line_to([30.0, 50.0]).line_to([30.0, 2.0]),
        pen,
        Color::WHITE.with_alpha(0.5),
    );
    assert_eq!(rgb(&crossing, 30, 14), rgb(&crossing, 20, 14));
}

#[test]
fn a_gradient_runs_across_whatever_it_colours() {
    let mut stage = Stage::new();
    let stops = [(0.25, Color::RED), (0.75, Color::BLUE), (0.75, Color::GREEN)];
    let expected = |along: f32| match ((along - 0.25) * 2.0).max(0.0) {
        1.0.. => GREEN,
        share => [1.0 - share, 0.0, share].map(|it| (255.0 * it).round() as u8),
    };
    let (linear, radial) = (
        Gradient::linear([0.0; 2], [1.0, 0.0], stops).unwrap(),
        Gradient::radial([0.5; 2], 0.5, stops).unwrap(),
    );
    let (all, white) = ([0.0, 0.0, 64.0, 64.0], stage.sprite(1, &[WHITE]));
    let square = Path2d::polygon([[5.0, 5.0], [6.0, 5.0], [6.0, 6.0], [5.0, 6.0]])
        .fill(FillRule::NonZero)
        .unwrap();
    for draw in
        [SpriteDraw::rect(all), white.fit(all), square.at([32.0; 2]).centered().scaled(64.0)]
    {
        assert_picture(&stage.smooth(|frame| frame.draw_sprite(draw.gradient(&linear))), |x, _| {
            expected((x as f32 + 0.5) / 64.0)
        });
        assert_picture(&stage.smooth(|frame| frame.draw_sprite(draw.gradient(&radial))), |x, y| {
            expected(vec2(x as f32, y as f32).distance(Vec2::splat(31.5)) / 32.0)
        });
    }
}

#[test]
fn shapes_sort_and_batch_with_sprites_in_frames_queues_and_frozen_queues() {
    let mut stage = Stage::new();
    let (sprite, font) = (stage.sprite(1, &[BLUE]), Font::built_in(&stage.resources));
    let wedge =
        Path2d::polygon([[0.0, 0.0], [40.0, 0.0], [0.0, 40.0]]).fill(FillRule::NonZero).unwrap();
    let fade =
        Gradient::linear([0.0; 2], [1.0; 2], [(0.0, Color::WHITE), (1.0, Color::TRANSPARENT)])
            .unwrap();
    fn draw(
        canvas: &mut impl Canvas,
        (sprite, font, wedge, fade): (&Sprite, &Font, &Outline, &Gradient),
    ) {
        canvas.draw_sprite(SpriteDraw::circle([32.0; 2], 6.0).tinted(Color::RED).layer(1));
        canvas.draw_sprite(sprite.fit([20.0, 20.0, 24.0, 24.0]));
        canvas.draw_sprite(wedge.at([2.0, 2.0]).gradient(fade));
        canvas.draw_text(font.text("Ab", 14.0).at([40.0, 46.0]));
        canvas.draw_sprite(
            SpriteDraw::arc([32.0; 2], 30.0, 0.0..FRAC_PI_2).tinted(Color::GREEN).layer(-1),
        );
    }
    let things = (&sprite, &font, &wedge, &fade);
    // Something else has the first of the frame's tables.
    let first = |frame: &mut Frame| frame.draw_text(font.text("xyz", 5.0).at([-99.0; 2]));
    let direct = stage.smooth(|frame| {
        first(frame);
        draw(frame, things);
    });
    assert_eq!(
        (stage.commands(), [32, 41, 46].map(|it| rgb(&direct, it, 40.min(it)))),
        (1, [RED, BLUE, GREEN])
    );

    let mut queue = DrawQueue::new();
    draw(&mut queue, things);
    let frozen = queue.freeze(&stage.resources).unwrap();
    draw(&mut queue, things);
    let (mut capture, mut pictures) = (None, Vec::new());
    for is_frozen in [false, true] {
        pictures.push(stage.smooth(|frame| {
            capture = Some(frame.capture());
            first(frame);
            if is_frozen { frame.draw_frozen(&frozen) } else { frame.draw_queue(&mut queue) }
        }));
        pictures.push(stage.replayed(capture.take()));
    }
    assert!(pictures.iter().all(|it| *it == direct));
}

#[test]
fn a_wrong_path_gradient_or_shape_is_refused() {
    let cause = |result: twinframe::Result<Outline>| match result {
        Err(Error::Shape(cause)) => cause,
        other => panic!("{other:?}"),
    };
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let start = Path2d::new().move_to([1.0, 2.0]);
        for path in [
            start.clone().line_to([bad, 0.0]),
            start.clone().cubic_to([0.0, bad], [1.0; 2], [2.0; 2]),
            start.arc([0.0; 2], bad, 0.0..1.0),
        ] {
            assert_eq!(
                [cause(path.fill(FillRule::NonZero)), cause(path.stroke(Stroke::new(1.0)))],
                [const { ShapeError::NotFinite }; 2]
            );
        }
        assert_eq!(
            cause(Path2d::polyline([[0.0; 2], [1.0; 2]]).stroke(Stroke::new(bad))),
            ShapeError::StrokeWidth
        );
    }
    assert_eq!(
        cause(Path2d::new().arc([0.0; 2], 1.0, 0.0..f32::NAN).fill(FillRule::NonZero)),
        ShapeError::NotFinite
    );
    let mut random = fastrand::Rng::with_seed(1);
    let mut scribble = |points| {
        Path2d::polyline((0..points).map(|_| [500.0 * random.f32(), 500.0 * random.f32()]))
    };
    assert_eq!(cause(scribble(1_000_000).fill(FillRule::EvenOdd)), ShapeError::TooManyCurves);
    assert_eq!(cause(scribble(1_000_000).stroke(Stroke::new(2.0))), ShapeError::TooManyCurves);
    assert_eq!(cause(scribble(90_000).fill(FillRule::EvenOdd)), ShapeError::TooIntricate);
    let plot = Path2d::polyline(
        (0..10_000).map(|n| [n as f32 / 10.0, 100.0 * (n as f32 / 300.0).sin() + (n % 7) as f32]),
    );
    assert!(plot.stroke(Stroke::new(1.5).join(Join::Bevel)).is_ok());
    for stops in [&[][..], &[(1.0, Color::RED), (0.0, Color::RED)], &[(f32::NAN, Color::RED)]] {
        assert!(Gradient::linear([0.0; 2], [1.0; 2], stops.iter().copied()).is_err());
    }
    assert!(Gradient::radial([0.0; 2], 0.0, [(0.0, Color::RED)]).is_err());

    let mut stage = Stage::new();
    let (sprite, circle) = (stage.sprite(1, &[RED]), SpriteDraw::circle([9.0; 2], 5.0));
    let nothing =
        [Path2d::new(), Path2d::polygon([[1.0; 2]]), Path2d::polygon([[1.0, 5.0], [9.0, 5.0]])];
    let nothing = nothing.map(|it| it.fill(FillRule::NonZero).unwrap());
    assert_picture(
        &stage.smooth(|frame| nothing.iter().for_each(|it| frame.draw_sprite(it.at([9.0; 2])))),
        |_, _| BLACK,
    );
    for draw in [
        SpriteDraw::circle([9.0; 2], f32::NAN),
        circle.outlined(-1.0),
        circle.rounded(2.0),
        SpriteDraw::regular_polygon([9.0; 2], 5.0, 2),
        sprite.at([0.0; 2]).rounded(1.0),
        nothing[0].at([0.0; 2]).outlined(1.0),
        circle.snapped(0.0),
    ] {
        assert!(matches!(
            skipped(stage.try_picture(|frame, _, _| frame.draw_sprite(draw)).0),
            DrawError::Sprite(_)
        ));
    }
}
