//! The kind of target that a pipeline draws into.

use ash::vk;

use crate::renderer::data::{TextureFormat, TextureShape};
use crate::renderer::error::limits::MAX_COLOR_TARGETS;
use crate::renderer::records::Phase;
use crate::renderer::vulkan::device::{Adapter, without_srgb};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Formats {
    /// Vulkan's numbers, up to the first 0.
    pub colors: [u8; MAX_COLOR_TARGETS],
    pub depth: Option<TextureFormat>,
    /// Whether it has at most one colour target, which can be blended.
    pub is_usual: bool,
    pub samples: vk::SampleCountFlags,
}

impl Formats {
    pub const COMPUTE: Self = Self {
        colors: [0; MAX_COLOR_TARGETS],
        depth: None,
        is_usual: true,
        samples: vk::SampleCountFlags::TYPE_1,
    };

    /// With depth.
    pub fn new(
        adapter: &Adapter,
        colors: impl Iterator<Item = TextureFormat>,
        samples: u32,
    ) -> Self {
        let (depth, samples) = (Some(TextureFormat::Depth), adapter.samples(samples));
        let mut new = Self { depth, samples, ..Self::COMPUTE };
        for (number, format) in colors.enumerate() {
            new.colors[number] = format.number();
            new.is_usual = number == 0 && adapter.info.format(format).blended;
        }
        new
    }

    /// For a colour target with depth, or a depth target alone.
    pub fn of(adapter: &Adapter, TextureShape { format, samples, .. }: TextureShape) -> Self {
        match format.is_depth() {
            true => Self { depth: Some(format), ..Self::new(adapter, [].into_iter(), samples) },
            false => Self::new(adapter, [format].into_iter(), samples),
        }
    }

    pub fn window(format: vk::Format, samples: vk::SampleCountFlags) -> Self {
        let mut new = Self { depth: Some(TextureFormat::Depth), samples, ..Self::COMPUTE };
        new.colors[0] = format.as_raw() as u8;
        new
    }

    pub fn colors(self) -> impl Iterator<Item = vk::Format> {
        self.colors.into_iter().take_while(|&it| it != 0).map(|it| vk::Format::from_raw(it.into()))
    }

    /// For blending in sRGB.
    pub fn without_srgb(mut self) -> Self {
        self.colors[0] = self
            .colors()
            .next()
            .and_then(without_srgb)
            .map_or(self.colors[0], |it| it.as_raw() as u8);
        self
    }

    pub fn has_color(self) -> bool {
        self.colors[0] != 0
    }

    /// The passes on such a target that an effect may meet. One that tests no depth may be alone in its pass.
    pub fn passes(self, phase: Phase) -> impl Iterator<Item = Self> {
        let is_optional = self.has_color() && phase == Phase::Overlay;
        let has_stencil = self.has_color() && phase == Phase::Stenciled;
        let depth = if has_stencil { phase.depth_format() } else { self.depth };
        [Self { depth, ..self }]
            .into_iter()
            .chain(is_optional.then_some(Self { depth: None, ..self }))
    }
}
