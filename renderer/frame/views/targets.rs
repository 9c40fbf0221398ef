//! The textures that a view draws into.

use crate::renderer::data::{TextureFormat, TextureKind};
use crate::renderer::error::{DrawError, limits::MAX_COLOR_TARGETS};
use crate::renderer::math::Size;
use crate::renderer::resources::{
    Check, Effect, Resources, Scene, SceneBlock, SpriteHandles, Texture,
};

/// With none, a view draws to the window.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Targets {
    /// With no gaps.
    pub colors: [Option<Texture>; MAX_COLOR_TARGETS],
    pub depth: Option<Texture>,
}

/// The slots of [`Targets`].
#[derive(Clone, Copy, Default)]
pub(crate) struct TargetSlots {
    pub colors: [Option<u32>; MAX_COLOR_TARGETS],
    pub depth: Option<u32>,
}

impl Targets {
    #[inline]
    pub fn colors(&self) -> impl Iterator<Item = &Texture> + Clone {
        self.colors.iter().map_while(Option::as_ref)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Texture> + Clone {
        self.colors().chain(&self.depth)
    }

    /// Whether drawing the effect into these would run a shader that samples one of them.
    #[inline]
    pub fn is_sampled_by(&self, effect: &Effect) -> bool {
        self.iter().any(|target| effect.samples(target, self.colors[0].is_some()))
    }

    #[inline]
    pub fn overlap(&self, texture: &Texture) -> bool {
        self.iter().any(|it| it.overlaps(texture))
    }

    pub fn slots(&self) -> TargetSlots {
        let slot = |it: &Option<Texture>| it.as_ref().map(Texture::slot);
        TargetSlots { colors: self.colors.each_ref().map(slot), depth: slot(&self.depth) }
    }

    /// As shaders see them.
    pub fn color_formats(&self) -> [Option<TextureFormat>; MAX_COLOR_TARGETS] {
        let mut formats = self.colors.each_ref().map(|it| Some(it.as_ref()?.shape().format));
        formats[0] = formats[0].or(self.is_window().then_some(TextureFormat::Srgba8));
        formats
    }

    /// `None` for the window.
    pub fn size(&self) -> Option<Size> {
        self.iter().next().map(Texture::size)
    }

    #[inline]
    pub fn is_window(&self) -> bool {
        self.colors[0].is_none() && self.depth.is_none()
    }

    pub fn has_color(&self) -> bool {
        self.colors[0].is_some() || self.depth.is_none()
    }

    pub fn check(&self, resources: &Resources) -> Result<(), DrawError> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(DrawError::View(rule));
        if self.iter().any(|texture| !texture.block().owner.is(resources)) {
            return Err(DrawError::ForeignHandle("texture"));
        }
        let shapes = || self.iter().map(Texture::shape);
        require(
            shapes().all(|shape| shape.is_target),
            "its targets must be made with `TextureData::target`",
        )?;
        require(
            shapes().all(|shape| shape.kind == TextureKind::D2),
            "each target must be one image; see `Texture::layer`",
        )?;
        require(
            self.colors().all(|it| !it.format().is_depth()),
            "a depth texture goes in `depth_target`, not `target`",
        )?;
        require(
            self.depth.iter().all(|it| it.format().is_depth()),
            "its `depth_target` must have the format `Depth` or `DepthStencil`",
        )?;
        require(
            shapes().zip(shapes().skip(1)).all(|(a, b)| (a.size, a.samples) == (b.size, b.samples)),
            "its targets must have the same size and samples",
        )?;
        let is_repeated = |(n, it)| self.colors().take(n).any(|earlier| earlier.overlaps(it));
        require(!self.colors().enumerate().any(is_repeated), "it has one target twice")?;
        let (gpu, count) = (resources.gpu(), self.colors().count() as u64);
        gpu.check_limit("colour targets in a view", count, gpu.max_color_targets.into())
            .map_err(|error| DrawError::Unsupported(error.into()))
    }
}

impl TargetSlots {
    pub fn iter(self) -> impl Iterator<Item = u32> + Clone + use<> {
        self.colors.into_iter().flatten().chain(self.depth)
    }
}

/// Passes unless drawing a scene into these would sample one of them.
pub(crate) fn check_scene(scene: &Scene, targets: &Targets) -> Check {
    let SceneBlock { owner, objects, sprite_handles: SpriteHandles { effects, textures }, .. } =
        scene.block();
    let samples = !targets.is_window()
        && (textures.iter().any(|it| targets.overlap(it))
            || objects
                .lock()
                .sampling_effects(owner)
                .chain(effects)
                .any(|it| targets.is_sampled_by(it)));
    if samples { Err(DrawError::SamplesOwnTarget) } else { Ok(()) }
}
