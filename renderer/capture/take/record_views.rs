//! A snapshot's views, passes and draw calls in the file's types, but with slots in place of the file's numbers.

use crate::renderer::capture::format::{
    self, BufferAt, Call, FrozenDraw, List, Named, Pass, Run, Settings, Slot, StoredRegion,
    TextureAt, View,
};
use crate::renderer::data::{IndexType, TextureFormat};
use crate::renderer::frame::{self, CallRecord, Objects, Snapshot, SnapshotView, Work, Workgroups};
use crate::renderer::math::{Camera2d, Color, Rect, Region, Size};
use crate::renderer::records::Phases;
use crate::renderer::resources::{Bindable, Buffer, Texture};
use crate::renderer::shader::FIRST_VIEW_SLOT;

pub(super) struct RecordedView {
    /// Its items are empty.
    pub stored: View,
    /// What was submitted in it, and what it draws.
    pub own: Objects,
    pub drawn: Vec<Objects>,
    /// A bit for each of its [targets](Settings::targets) that it clears whole.
    pub cleared: u16,
    /// How many of the frame's passes run before it.
    pub passes_before: usize,
}

impl RecordedView {
    pub fn refill(all: &mut Vec<Self>, snapshot: &Snapshot) {
        all.clear();
        // Where each view's own runs start, and where the last one's end.
        let ends =
            snapshot.views.iter().filter_map(|view| Some(snapshot.lists_of(view).last()?.end));
        let bounds = Vec::from_iter([0].into_iter().chain(ends));
        for number in 0..snapshot.views.len() {
            all.push(Self::new(snapshot, all, &bounds[..number + 2]));
        }
        for (number, it) in snapshot.passes.iter().enumerate() {
            let is_after = number >= snapshot.views[it.view as usize].passes_before as usize;
            all[it.view as usize].stored.passes[usize::from(is_after)]
                .push(pass(snapshot, &it.work));
        }
    }

    /// `bounds` are where the runs of each view up to this one start, and where its own end.
    fn new(snapshot: &Snapshot, earlier: &[Self], bounds: &[u32]) -> Self {
        let (number, view) = (earlier.len(), &snapshot.views[earlier.len()]);
        let (start, end) = (bounds[number], bounds[number + 1]);
        let (own, runs) =
            (snapshot.objects(start..end), &snapshot.runs[start as usize..end as usize]);
        let first = runs[0].starts;
        let frozen = snapshot.scenes[own.scenes.clone()].iter().map(|it| FrozenDraw {
            queue: it.scene.slot(),
            has_occlusion_culling: it.has_occlusion_culling,
            draws_before: it.draws_before - first[0],
            sprites_before: it.sprites_before - first[1],
            clip: it.clip.map(numbers),
            offset: it.offset.into(),
        });
        let run = |it: &frame::Run| Run {
            starts: [0, 1, 2].map(|n| it.starts[n] - first[n]),
            layers: it.layers,
        };
        // Only the last can be empty.
        let end = [own.draws.end, own.sprites.end, own.scenes.end].map(|it| it as u32);
        let runs = Vec::from_iter(runs.iter().filter(|it| it.starts != end).map(run));
        let runs = Some(runs).filter(|it| it != &[Run::FIRST]);

        // A list is cut where it runs from one view into the next.
        let lists = snapshot.lists_of(view).iter().flat_map(|list| {
            let owners = bounds.partition_point(|&it| it <= list.start) - 1..number;
            owners.take_while(|&owner| bounds[owner] < list.end).map(|owner| {
                let ends = [list.start.max(bounds[owner]), list.end.min(bounds[owner + 1])];
                let count = earlier[owner].stored.run_count();
                List { view: owner as u32, runs: ends.map(|it| count.min(it - bounds[owner])) }
            })
        });
        let stored = View {
            settings: settings(snapshot, view),
            frozen: frozen.collect(),
            runs: runs.unwrap_or_default(),
            lists: lists.filter(|it| it.runs[0] < it.runs[1]).collect(),
            ..View::default()
        };
        Self {
            stored,
            own,
            drawn: snapshot.objects_of(number).collect(),
            cleared: cleared(snapshot, view),
            passes_before: snapshot.passes_before(view),
        }
    }

    /// What it points to.
    pub fn bytes(&self) -> usize {
        let View { settings, frozen, runs, lists, passes: [before, after], .. } = &self.stored;
        let blobs = settings.constants.iter().chain(&settings.lighting).map(|it| it.len());
        let arrays = [
            size_of_val(&settings.lights[..]) + size_of_val(&settings.slots[..]),
            size_of_val(&frozen[..]) + size_of_val(&runs[..]) + size_of_val(&lists[..]),
            size_of_val(&before[..]) + size_of_val(&after[..]) + size_of_val(&self.drawn[..]),
        ];
        // They have room to grow.
        2 * arrays.into_iter().chain(blobs).sum::<usize>()
    }
}

fn cleared(snapshot: &Snapshot, view: &SnapshotView) -> u16 {
    let is_whole = view.targets.size().is_some_and(|size| view.area(size) == size.into());
    let clears = |(index, target): (usize, &Texture)| match target.format() {
        TextureFormat::Depth => view.depth_clear_value().is_some(),
        TextureFormat::DepthStencil => view.depth_clear_value().and(view.clear_stencil).is_some(),
        _ => snapshot.clear_value(view, index).is_some(),
    };
    let targets = view.targets.colors().chain(view.depth_target()).enumerate();
    targets.filter(|&it| is_whole && clears(it)).map(|it| 1 << it.0).sum()
}

fn settings(snapshot: &Snapshot, view: &SnapshotView) -> Settings {
    let mut colors = view.targets.colors().map(|it| it.slot());
    let inputs = view.setup(&snapshot.view_inputs).inputs;
    let slots = inputs.into_iter().flat_map(|it| &it.slots).zip(FIRST_VIEW_SLOT..);
    let slots = slots.filter_map(|(given, number)| {
        let blank = Slot { number, ..Slot::default() };
        Some(match given.as_ref()? {
            Bindable::Texture(it) => Slot { texture: Some(it.slot()), ..blank },
            Bindable::Buffer(it) => Slot { buffer: Some(it.slot()), writes: true, ..blank },
        })
    });
    let Camera2d { center, zoom, rotation, logical_size, made_for, filter, blends_in_srgb } =
        view.camera_2d;
    let lights = snapshot.lights_of(view).iter();
    let (lighting_parts, lighting) = snapshot.lighting_of(view);
    Settings {
        target: colors.next(),
        depth_target: view.depth_target().map(|it| it.slot()),
        viewport: view.viewport.map(stored_region),
        scissor: view.scissor.map(stored_region),
        background: view.background.map(|Color { r, g, b, a }| [r, g, b, a]),
        clear_depth: view.depth_clear_value(),
        world_to_camera: view.constants.world_to_camera,
        camera_to_projected: view.constants.camera_to_projected,
        camera_2d: format::Camera2d {
            center: center.map(Into::into),
            zoom,
            rotation,
            logical_size: logical_size.map(sides),
            made_for: made_for.map(sides),
            filter: Named(filter),
            blends_in_srgb,
        },
        lights: lights.map(|it| format::Light { position: it.position, color: it.color }).collect(),
        layers: Some(view.layers).filter(|&it| it != u32::MAX),
        more_targets: colors.collect(),
        clear_values: inputs
            .filter(|_| view.has_clear_values)
            .map_or(Vec::new(), |it| it.clear_values.into()),
        clear_stencil: view.clear_stencil,
        is_depth_reversed: view.constants.is_depth_reversed(),
        constants: inputs
            .filter(|it| !it.constants.is_empty())
            .map(|it| snapshot.view_constants[it.constants.clone()].into()),
        slots: slots.collect(),
        phases: Some(view.phases).filter(|&it| it != Phases::ALL).map(|it| it.0),
        is_two_sided: view.is_two_sided,
        detail: view.detail,
        lighting_parts,
        lighting: (lighting_parts != 0).then(|| lighting.into()),
        is_overlay: view.is_overlay,
    }
}

fn pass(snapshot: &Snapshot, work: &Work) -> Pass {
    let texture_at = |(texture, region): &(Texture, Region)| TextureAt {
        texture: texture.slot(),
        region: stored_region(*region),
    };
    match work {
        Work::Dispatch { effect, groups } => {
            let effect = snapshot.draws.effects.slots[*effect as usize];
            match groups {
                Workgroups::Direct(workgroups) => {
                    Pass::Dispatch { effect, workgroups: *workgroups }
                }
                Workgroups::Indirect(buffer, offset) => {
                    Pass::DispatchIndirect { effect, workgroups: buffer_at(buffer, *offset) }
                }
            }
        }
        Work::CopyTexture { from, to, filter } => Pass::CopyTexture {
            from: texture_at(from),
            to: texture_at(to),
            filter: filter.map(Named),
        },
        Work::GenerateMipmaps(target) => Pass::GenerateMipmaps { texture: target.slot() },
        Work::CopyBuffer { from: (from, range), to } => Pass::CopyBuffer {
            from: buffer_at(from, range.start),
            to: buffer_at(&to.0, to.1),
            bytes: range.len() as u32,
        },
        Work::FillBuffer { to: (to, range), value } => Pass::FillBuffer {
            to: buffer_at(to, range.start),
            bytes: range.len() as u32,
            value: *value,
        },
    }
}

pub(super) fn call(call: &CallRecord) -> Call {
    Call {
        vertices: call.vertices.as_ref().map(Buffer::slot),
        indices: call.indices.as_ref().map(|it| it.0.slot()),
        has_short_indices: call.indices.as_ref().is_some_and(|it| it.1 == IndexType::U16),
        range: call.range.as_ref().map(|it| [it.start, it.end]),
        instances: call.instances,
        streams: call.streams.iter().flatten().map(Buffer::slot).collect(),
        commands: call.indirect.as_ref().map(|it| (buffer_at(&it.0, it.1), it.2)),
        scissor: call.scissor.map(stored_region),
        query: call.query,
    }
}

fn buffer_at(buffer: &Buffer, offset: usize) -> BufferAt {
    BufferAt { buffer: buffer.slot(), offset: offset as u32 }
}

pub(super) fn sides(Size { width, height }: Size) -> [u32; 2] {
    [width, height]
}

pub(super) fn numbers(Rect { x, y, width, height }: Rect) -> [f32; 4] {
    [x, y, width, height]
}

pub(super) fn stored_region(Region { x, y, width, height }: Region) -> StoredRegion {
    (x, y, width, height)
}
