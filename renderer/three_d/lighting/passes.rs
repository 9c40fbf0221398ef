//! What the passes share: targets that follow the view's size, and full-screen effects. Each is made when it is first needed.

use crate::{
    Constants, Effect, EffectData, Frame, Resources, Result, Shader, Size, Texture, TextureData,
    TextureFormat, View, WhenNotReady,
};

/// One of the shaders in `shaders/lighting/`, read anew.
macro_rules! kit_shader {
    ($file:literal) => {
        crate::Shader::from_spirv(
            $file,
            include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".spv")),
        )?
    };
}
pub(super) use kit_shader;

/// A pass that was left out would spoil all those after it.
pub(super) fn fullscreen(shader: Shader, label: &str) -> EffectData {
    EffectData::fullscreen(shader).when_not_ready(WhenNotReady::Wait).label(label)
}

pub(super) fn made_once<T>(
    home: &mut Option<T>,
    make: impl FnOnce() -> Result<T>,
) -> Result<&mut T> {
    match home {
        Some(known) => Ok(known),
        None => Ok(home.insert(make()?)),
    }
}

/// Begins a view, and covers it with an effect that samples these.
#[track_caller]
pub(super) fn draw_pass(
    frame: &mut Frame,
    view: View,
    effect: &Effect,
    inputs: &[&Texture],
    constants: &(impl Constants + ?Sized),
) {
    // A letterbox is for the sprites, and these passes cover the whole view.
    frame.begin_view(view.camera_2d(crate::Camera2d::new()));
    for (number, texture) in (0..).zip(inputs) {
        frame.set_view_texture(number, texture);
    }
    frame.set_view_constants(constants);
    frame.draw_fullscreen(effect);
}

/// What a [`Target`] is wanted as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shape {
    pub size: Size,
    pub format: TextureFormat,
    pub samples: u32,
    pub has_mipmaps: bool,
}

impl Shape {
    pub fn new(size: Size, format: TextureFormat) -> Self {
        Self { size, format, samples: 1, has_mipmaps: false }
    }
}

#[derive(Debug, Default)]
pub(super) struct Target(Option<(Shape, Texture)>);

impl Target {
    pub fn get(&mut self, resources: &Resources, shape: Shape, label: &str) -> Result<&Texture> {
        self.0.take_if(|it| it.0 != shape);
        let data = || {
            TextureData::target(shape.size, shape.format)
                .samples(shape.samples)
                .mipmaps(shape.has_mipmaps)
                .label(label)
        };
        Ok(&made_once(&mut self.0, || Ok((shape, resources.texture(data())?)))?.1)
    }

    /// The same if it is wanted. If not, its memory is given back.
    pub fn get_if(
        &mut self,
        resources: &Resources,
        shape: Option<Shape>,
        label: &str,
    ) -> Result<Option<&Texture>> {
        self.0.take_if(|_| shape.is_none());
        shape.map(|it| self.get(resources, it, label)).transpose()
    }
}

pub(super) fn halved(size: Size) -> Size {
    Size::new(size.width.div_ceil(2), size.height.div_ceil(2))
}
