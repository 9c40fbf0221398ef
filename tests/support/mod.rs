//! What the tests share. They all run on a real driver with validation on, and fail without one.
#![allow(dead_code, reason = "each test program uses a part")]

mod files;
mod glslc;
#[cfg(feature = "models")]
mod gltf_files;
mod passes;
#[cfg(feature = "lighting")]
mod showroom;
mod texture_files;

use twinframe::Vertex;
use twinframe::prelude::*;

#[allow(unused_imports, reason = "each test program uses a part")]
pub use self::{files::*, glslc::*, passes::*, texture_files::*};
#[cfg(feature = "models")]
#[allow(unused_imports, reason = "each test program uses a part")]
pub use gltf_files::*;
#[cfg(feature = "lighting")]
#[allow(unused_imports, reason = "each test program uses a part")]
pub use showroom::*;

pub const SIDE: u32 = 64;

pub const BLACK: [u8; 3] = [0, 0, 0];
pub const WHITE: [u8; 3] = [255, 255, 255];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

/// Wine hides the validation layer. `scripts/test-on windows` puts it under Wine instead, and fails on its errors.
pub fn config() -> Config {
    let is_under_wine = cfg!(windows) && std::env::var_os("WINEPREFIX").is_some();
    Config::default().render_thread(true).validation(!is_under_wine)
}

/// AMD's driver on a pretended card, which draws nothing. A test there checks its calls and not its pixels.
pub fn is_pretended_card() -> bool {
    std::env::var_os("AMDGPU_GPU_ID").is_some()
}

/// A headless renderer with a white square of side 1. A validation error, or anything left
/// allocated, fails the test when this is dropped.
pub struct Stage {
    pub renderer: Renderer,
    pub resources: Resources,
    pub square: Mesh,
    pub plain: Effect,
}

impl Stage {
    pub fn new() -> Self {
        Self::with(config())
    }

    pub fn with(config: Config) -> Self {
        let renderer = Renderer::headless([SIDE, SIDE], config).unwrap();
        let resources = renderer.resources().clone();
        // Nothing is uploaded unless it is forced, so every test checks that its frames force all that they use.
        resources.set_upload_budget(0);
        let square = resources.mesh(MeshData::rectangle(1.0, 1.0, Color::WHITE)).unwrap();
        let plain = resources.effect(EffectData::vertex_color()).unwrap();
        Self { renderer, resources, square, plain }
    }

    pub fn effect(&self, data: impl Into<EffectData>) -> Effect {
        self.resources.effect(data).unwrap()
    }

    pub fn mesh(&self, data: MeshData) -> Mesh {
        self.resources.mesh(data).unwrap()
    }

    pub fn texture(&self, data: TextureData) -> Texture {
        self.resources.texture(data).unwrap()
    }

    pub fn buffer<T: twinframe::bytemuck::Pod>(&self, contents: &[T]) -> Buffer {
        self.resources.buffer(BufferData::new(contents)).unwrap()
    }

    /// A buffer's words as they are after a frame.
    pub fn words(&mut self, buffer: &Buffer, build: impl FnOnce(&mut Frame)) -> Vec<u32> {
        let mut readback = None;
        self.picture(|frame, _, _| {
            readback = Some(frame.read_buffer(buffer, ..));
            build(frame);
        });
        readback.unwrap().wait().unwrap()
    }

    /// A texture as it is after a frame.
    pub fn read(
        &mut self,
        texture: &Texture,
        build: impl FnOnce(&mut Frame, &Mesh, &Effect),
    ) -> TextureData {
        let mut readback = None;
        self.picture(|frame, square, plain| {
            readback = Some(frame.read_texture(texture));
            build(frame, square, plain);
        });
        readback.unwrap().wait().unwrap()
    }

    /// The picture of one frame. `build` is given the square and the plain effect.
    pub fn picture(&mut self, build: impl FnOnce(&mut Frame, &Mesh, &Effect)) -> Image {
        let (submitted, picture) = self.try_picture(build);
        submitted.unwrap();
        picture
    }

    /// The same, with what `submit` said.
    pub fn try_picture(
        &mut self,
        build: impl FnOnce(&mut Frame, &Mesh, &Effect),
    ) -> (twinframe::Result<()>, Image) {
        let mut frame = self.renderer.begin_frame().unwrap();
        build(&mut frame, &self.square, &self.plain);
        let screenshot = frame.screenshot();
        let submitted = frame.submit();
        self.renderer.wait_idle().unwrap();
        (submitted, screenshot.wait().unwrap())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.renderer.shutdown().unwrap();
        }
    }
}

/// Why a frame's call was skipped. The error must point at the test's own code.
#[track_caller]
pub fn skipped(submitted: twinframe::Result<()>) -> twinframe::DrawError {
    let Err(twinframe::Error::Draw { cause, at, .. }) = submitted else { panic!("{submitted:?}") };
    assert_eq!(at.file(), std::panic::Location::caller().file());
    cause
}

pub fn rgb(image: &Image, x: u32, y: u32) -> [u8; 3] {
    let [r, g, b, _] = image.pixel(x, y).unwrap();
    [r, g, b]
}

pub fn middle(image: &Image) -> [u8; 3] {
    rgb(image, image.size().width / 2, image.size().height / 2)
}

/// Drivers may round a channel either way.
pub fn is_near(seen: [u8; 3], expected: [u8; 3]) -> bool {
    seen.iter().zip(expected).all(|(seen, expected)| seen.abs_diff(expected) <= 1)
}

#[track_caller]
pub fn assert_near(seen: [u8; 3], expected: [u8; 3]) {
    assert!(is_near(seen, expected) || is_pretended_card(), "{seen:?} should be {expected:?}");
}

/// Checks every pixel.
#[track_caller]
pub fn assert_picture(image: &Image, expected: impl Fn(u32, u32) -> [u8; 3]) {
    for y in (0..image.size().height).filter(|_| !is_pretended_card()) {
        for x in 0..image.size().width {
            let (seen, expected) = (rgb(image, x, y), expected(x, y));
            assert!(is_near(seen, expected), "({x}, {y}) is {seen:?}, and should be {expected:?}");
        }
    }
}

/// A rectangle of one colour on black, from its left, top, right and bottom edges.
pub fn patch(edges: [u32; 4], color: [u8; 3]) -> impl Fn(u32, u32) -> [u8; 3] {
    move |x, y| if inside(edges, x, y) { color } else { BLACK }
}

pub fn inside([left, top, right, bottom]: [u32; 4], x: u32, y: u32) -> bool {
    (left..right).contains(&x) && (top..bottom).contains(&y)
}

/// The sRGB bytes of an amount of linear light.
pub fn srgb(light: [f32; 3]) -> [u8; 3] {
    light.map(|c| {
        let c = c.clamp(0.0, 1.0);
        let encoded = if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        (255.0 * encoded).round() as u8
    })
}

pub fn shader(name: &str, body: &str) -> Shader {
    Shader::from_spirv(name, &spirv(name, body, &[])).unwrap()
}

/// A full-screen effect. `body` has `uv` and `pixel`.
pub fn fullscreen(body: &str) -> EffectData {
    let ends = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 pixel;";
    EffectData::fullscreen(shader("test.frag", &format!("{ends}\n{body}")))
}

/// A full-screen effect that declares its own outputs.
pub fn with_outputs(body: &str) -> EffectData {
    EffectData::fullscreen(shader("test.frag", body))
}

/// A compute effect with one invocation in a workgroup. `body` has that one's number as `at`.
pub fn compute(declarations: &str, body: &str) -> EffectData {
    let main = format!("void main() {{ uvec3 at = gl_GlobalInvocationID; {body} }}");
    EffectData::compute(shader(
        "test.comp",
        &format!("layout(local_size_x = 1) in; {declarations}\n{main}"),
    ))
}

/// The texels as numbers.
pub fn as_numbers<T: twinframe::bytemuck::Pod>(data: &TextureData) -> Vec<T> {
    twinframe::bytemuck::pod_collect_to_vec(data.bytes())
}

/// `assert_eq!` for what the GPU computed.
#[track_caller]
pub fn assert_computed<T: PartialEq<U> + std::fmt::Debug, U: std::fmt::Debug>(
    seen: T,
    expected: U,
) {
    assert!(seen == expected || is_pretended_card(), "{seen:?} should be {expected:?}");
}

/// An effect that shows the `color` that this vertex shader writes.
pub fn with_vertex_shader<V: Vertex>(body: &str) -> EffectData {
    let show = "layout(location = 0) in vec4 color; layout(location = 0) out vec4 pixel;
        void main() { pixel = color; }";
    EffectData::new::<V>(shader("test.vert", body), shader("test.frag", show))
}

/// A full-screen effect that shows a texture.
pub fn showing(texture: &Texture) -> EffectData {
    let body = "TF_TEXTURE(0) sampler2D picture; void main() { pixel = texture(picture, uv); }";
    fullscreen(body).texture(0, texture)
}

/// The functions as tests, for programs that have a `main` of their own.
#[macro_export]
macro_rules! trials {
    ($($test:path),+ $(,)?) => {
        vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),+]
    };
}
