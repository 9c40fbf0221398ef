//! Text in other scripts and fonts. Debian's fonts are the samples, and HarfBuzz's `hb-shape` says what is right.

use std::path::{Path, PathBuf};

use super::*;

const AMIRI: &str = "opentype/fonts-hosny-amiri/Amiri-Regular.ttf";
const DEVANAGARI: &str = "truetype/noto/NotoSansDevanagari-Regular.ttf";
const THAI: &str = "truetype/noto/NotoSansThai-Regular.ttf";
const HEBREW: &str = "truetype/noto/NotoSansHebrew-Regular.ttf";
const EMOJI: &str = "truetype/noto/NotoColorEmoji.ttf";
const VARIABLE: &str = "truetype/inter-vf/Inter-roman.var.ttf";

fn installed(path: PathBuf) -> Option<PathBuf> {
    if !path.exists() {
        let message = format!("skipped the tests that need {}\n", path.display());
        std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
    }
    Some(path).filter(|it| it.exists())
}

fn debian_font(name: &str) -> Option<PathBuf> {
    installed(Path::new("/usr/share/fonts").join(name))
}

/// The left, top, right and bottom of each glyph that has ink, from the left. An em is 1000, and Y is from the baseline.
fn as_harfbuzz_shapes(font: &Path, text: &str, weight: f32) -> Option<Vec<[f32; 4]>> {
    let mut command = std::process::Command::new(installed("/usr/bin/hb-shape".into())?);
    command.args([
        "--output-format=json",
        "--show-extents",
        "--font-size=16000",
        &format!("--variations=wght={weight}"),
    ]);
    let points = Vec::from_iter(text.chars().map(|it| format!("{:x}", u32::from(it)))).join(",");
    let output = command.arg(font).arg(format!("--unicodes={points}")).output().unwrap().stdout;
    let mut pen = 0.0;
    let glyphs = serde_json::from_slice::<Vec<serde_json::Value>>(&output)
        .unwrap()
        .into_iter()
        .map(|glyph| {
            let [dx, dy, ax, xb, yb, w, h] = ["dx", "dy", "ax", "xb", "yb", "w", "h"]
                .map(|it| glyph[it].as_f64().unwrap() as f32 / 16.0);
            pen += ax;
            [pen - ax + dx + xb, -dy - yb, pen - ax + dx + xb + w, -dy - yb - h]
        });
    Some(glyphs.filter(|it| it[2] > it[0]).collect())
}

#[test]
#[cfg_attr(windows, ignore = "it starts a Linux program")]
fn glyphs_lie_where_harfbuzz_puts_them() {
    let mut stage = Stage::new();
    for (file, text, weight) in [
        (DEVANAGARI, "हिन्दी धर्म", 400.0),
        (DEVANAGARI, "क्षत्रिय र्कि", 400.0),
        (THAI, "น้ำ ที่ปู่", 400.0),
        (AMIRI, "السَّلَامُ عَلَيْكُمْ", 400.0),
        (HEBREW, "שָׁלוֹם עולם", 400.0),
        (VARIABLE, "Waffle", 137.0),
        (VARIABLE, "Waffle", 820.0),
    ] {
        let Some((file, expected)) = debian_font(file)
            .and_then(|it| Some((it.clone(), as_harfbuzz_shapes(&it, text, weight)?)))
        else {
            return;
        };
        let font = Font::load(&stage.resources, file).unwrap();
        let seen = stage.glyphs(font.text(text, 1000.0).weight(weight));
        let drop = |(a, b): (&[f32; 4], &[f32; 4])| a[1] + a[3] - b[1] - b[3];
        let mut drops = Vec::from_iter(seen.iter().zip(&expected).map(drop));
        drops.sort_by(f32::total_cmp);
        let baseline = drops[drops.len() / 2] / 2.0;
        // HarfBuzz's boxes take in the control points, and so may be a little larger.
        let is_near = |a: &[f32; 4], b: &[f32; 4]| {
            let inwards = |n: usize| {
                (a[n] - b[n] - baseline * (n % 2) as f32) * if n < 2 { 1.0 } else { -1.0 }
            };
            (0..4).all(|n| (-4.0..40.0).contains(&inwards(n)))
        };
        assert!(
            seen.len() == expected.len()
                && expected.iter().all(|b| seen.iter().any(|a| is_near(a, b))),
            "{text}: {seen:?} {expected:?}"
        );
    }
}

#[test]
fn what_a_font_lacks_comes_from_its_fallbacks_and_then_from_the_built_in_one() {
    let Some((thai, hindi)) = debian_font(THAI).zip(debian_font(DEVANAGARI)) else { return };
    let mut stage = Stage::new();
    let ([thai, hindi], built_in) = (
        [thai, hindi].map(|it| Font::load(&stage.resources, it).unwrap()),
        Font::built_in(&stage.resources),
    );
    let both = thai.with_fallback(&hindi);
    let mut widths = |font: &Font, text| {
        Vec::from_iter(
            stage.glyphs(font.text(text, 100.0)).iter().map(|it| (it[2] - it[0]).round()),
        )
    };
    assert_eq!(
        widths(&both, "น้ำधर्मЖ"),
        [widths(&thai, "น้ำ"), widths(&hindi, "धर्म"), widths(&built_in, "Ж")].concat()
    );

    // Thai has no spaces, so its words come from a dictionary.
    let width = |text| thai.text(text, 20.0).measure()[0];
    let wrapped = thai.text("ประเทศสวยงาม", 20.0).wrap(width("ประเทศส") + 1.0).measure()[0];
    assert!((wrapped - width("ประเทศ").max(width("สวยงาม"))).abs() < 0.1, "{wrapped}");
}

#[test]
fn an_emoji_that_is_a_picture_is_one_sprite_in_its_own_colours() {
    let Some(file) = debian_font(EMOJI) else { return };
    let mut stage = Stage::new();
    let font = Font::built_in(&stage.resources)
        .with_fallback(&Font::load(&stage.resources, file).unwrap());
    for joined in ["😀", "👩‍👩‍👧", "🇯🇵", "👍🏽", "❤️", "1️⃣"] {
        let [[left, _, right, _]] = stage.glyphs(font.text(joined, 100.0))[..] else {
            panic!("{joined}")
        };
        assert!((120.0..130.0).contains(&(right - left)), "{joined}: {left} to {right}");
    }
    let [red, green, blue] = rgb(
        &stage.smooth(|frame| frame.draw_text(font.text("🟥", 50.0).tinted(Color::BLUE))),
        30,
        30,
    );
    assert!(red > 200 && green.max(blue) < 90);
    let mut labels = twinframe::Text3d::new(&stage.resources).unwrap();
    let both = font.text("🟥🟦", 24.0).align(Align::Center);
    let picture = stage.smooth(|frame| {
        labels.draw(frame, both, Transform::IDENTITY, twinframe::TextPlacement::Screen)
    });
    assert!(is_near(rgb(&picture, 17, 46), [red, green, blue]) && rgb(&picture, 47, 46)[2] > 190);
    assert_eq!(
        font.text("1 #", 9.0).measure(),
        Font::built_in(&stage.resources).text("1 #", 9.0).measure()
    );
}
