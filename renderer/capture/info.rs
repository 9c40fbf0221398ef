//! What a capture holds, and how large each part is.

use std::fmt;

use serde::Serialize;

use super::file::VERSION;
use super::format::{Capture, Contents, Geometry, View};
use crate::renderer::error::printable;
use crate::renderer::records::Phases;
use crate::renderer::report::{Table, label_table};
use crate::renderer::resources::LabelUse;

/// What a [`Capture`] holds. Print it for aligned tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaptureInfo {
    /// The version of its file's format, or the one that it would be saved in.
    pub version: u32,
    /// The GPU that drew it.
    pub device: String,
    /// How many it has.
    pub frames: usize,
    /// The one that it [stands for](Capture::frame_number), and that the rest is of.
    pub frame: usize,
    /// Of its picture.
    pub width: u32,
    /// Of its picture.
    pub height: u32,
    /// In each pixel of the window.
    pub samples: u32,
    /// In all of its views, frozen ones too.
    pub draws: usize,
    /// Likewise.
    pub sprites: usize,
    /// In the order that they were begun.
    pub views: Vec<ViewInfo>,
    /// The bytes that it stores before compression, the largest first. What has no label has an
    /// empty one, and there are three more kinds: `"shader"`, `"palette"` and `"transient geometry"`.
    pub resources: Vec<LabelUse>,
}

/// One view of a [`CaptureInfo`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ViewInfo {
    /// The texture that it draws into, or `None` for the window.
    pub target: Option<String>,
    /// Frozen ones and those of its lists too.
    pub draws: usize,
    /// Likewise.
    pub sprites: usize,
    /// The dispatches and copies that were submitted in it.
    pub passes: usize,
}

impl Capture {
    /// Its contents and their sizes.
    pub fn info(&self) -> CaptureInfo {
        let all = &*self.0;
        // Views that share a list by its phases count it once between them.
        let has =
            |view: &View, phases| view.settings.phases.is_none_or(|it| Phases(it).meets(phases));
        let views = Vec::from_iter(all.views.iter().map(|view| {
            ViewInfo {
                target: all.target_name(view),
                draws: all
                    .items_of(view)
                    .filter(|_| has(view, Phases::OPAQUE))
                    .map(|it| it.0.len())
                    .fold(0, usize::saturating_add),
                sprites: all
                    .items_of(view)
                    .filter(|_| has(view, Phases::OVERLAY))
                    .map(|it| it.1.len())
                    .fold(0, usize::saturating_add),
                passes: view.passes.iter().map(Vec::len).sum(),
            }
        }));

        let mut sizes = Vec::new();
        let mut add = |kind, label: Option<_>, bytes| {
            sizes.push((label.map_or("", String::as_str), kind, bytes, None))
        };
        let bytes = |it: &Geometry| it.vertices.len() + it.indices.len();
        all.meshes.iter().for_each(|it| add("mesh", it.label.as_ref(), bytes(&it.geometry)));
        all.effects.iter().for_each(|it| add("effect", it.label.as_ref(), it.constants.len()));
        all.buffers.iter().for_each(|it| add("buffer", it.label.as_ref(), it.bytes.len()));
        all.shaders.iter().for_each(|it| add("shader", Some(&it.name), it.spirv.len()));
        all.tables.iter().for_each(|it| add("palette", None, it.len()));
        for it in &all.textures {
            add("texture", it.label.as_ref(), it.texels.as_ref().map_or(0, |texels| texels.len()));
        }
        for it in &all.queues {
            add(it.kind(), it.label.as_ref(), rmp_serde::to_vec_named(it).map_or(0, |it| it.len()));
        }
        let transients =
            all.views.iter().flat_map(|it| &it.items.draws).flat_map(|it| &it.transient);
        transients.for_each(|it| add("transient geometry", None, bytes(it)));

        CaptureInfo {
            version: all.file_version.unwrap_or(VERSION),
            device: all.device.clone(),
            frames: self.frame_count(),
            frame: self.frame_number(),
            width: all.screen.size[0],
            height: all.screen.size[1],
            samples: all.screen.samples,
            draws: views.iter().map(|it| it.draws).fold(0, usize::saturating_add),
            sprites: views.iter().map(|it| it.sprites).fold(0, usize::saturating_add),
            views,
            resources: LabelUse::sum(sizes.into_iter()),
        }
    }
}

impl Contents {
    pub(super) fn target_name(&self, view: &View) -> Option<String> {
        view.settings.target.or(view.settings.depth_target).map(|it| self.texture_name(it))
    }

    pub(super) fn texture_name(&self, number: u32) -> String {
        self.textures[number as usize].label.clone().unwrap_or_else(|| format!("#{number}"))
    }
}

impl fmt::Display for CaptureInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, width, height, samples, .. } = self;
        let device = printable(&self.device);
        writeln!(
            f,
            "A capture of version {version}: {width}x{height}, samples {samples}, drawn by {device}\n"
        )?;
        if self.frames > 1 {
            writeln!(f, "This is frame {} of 0 to {}.\n", self.frame, self.frames - 1)?;
        }
        let mut views = Table::new(["View", "Draws", "Sprites", "Passes"]);
        for (number, view) in self.views.iter().enumerate() {
            let name = format!("{number}: {}", view.target.as_deref().unwrap_or("the window"));
            views.row([&name, &view.draws, &view.sprites, &view.passes]);
        }
        let passes = self.views.iter().map(|it| it.passes).sum::<usize>();
        writeln!(f, "{}", views.row([&"all", &self.draws, &self.sprites, &passes]))?;
        write!(f, "{}", label_table(&self.resources).trim_end())
    }
}
