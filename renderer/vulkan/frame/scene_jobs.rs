//! What a frame's scenes need of the GPU: patches for their buffers, and a [job](JobConstants) for each view that culls one.
//! All that can fail is done here. `scene_culling.rs` records it.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Kind};
use rustc_hash::FxHashMap;

use super::{IDLE_FRAMES, Stream, allocate_set, descriptor_pool};
use crate::renderer::data::{SceneCounts, TextureFormat};
use crate::renderer::error::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{JobConstants, Planner};
use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::util::{Collection, Footprint, Workers};
use crate::renderer::vulkan::device::{Buffer, Device, ErrorContext, MemoryUsage, Owned, Uploader};
use crate::renderer::vulkan::resources::{BuiltInCompute, GpuResources, PipelineCache};

/// The bindings of `scene.glsl`, and then the depths that a pyramid is made from.
const KINDS: [Kind; 6] = [
    Kind::UNIFORM_BUFFER,
    Kind::STORAGE_BUFFER,
    Kind::STORAGE_BUFFER,
    Kind::STORAGE_BUFFER,
    Kind::STORAGE_BUFFER,
    Kind::SAMPLED_IMAGE,
];

#[derive(Clone, Copy)]
pub(super) enum SceneShader {
    Patch,
    Cull,
    Scan,
    Write,
    Pyramid,
    PyramidOfSamples,
}

macro_rules! shaders {
    ($($name:literal),+) => { &[$(include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".comp.spv"))),+] };
}
const SHADERS: &[&[u8]] = shaders!(
    "scene_patch",
    "scene_cull",
    "scene_scan",
    "scene_write",
    "depth_pyramid",
    "depth_pyramid_samples"
);

/// Where a binding may start. No device asks for a coarser alignment.
const ALIGNMENT: usize = 256;
/// In mapped memory a job has its constants, and from here on the two counts that it gives back.
const COUNTS: usize = size_of::<JobConstants>().next_multiple_of(ALIGNMENT);
const JOB_BYTES: usize = COUNTS + ALIGNMENT;
/// As in `scene_patch.comp`.
type Patch = [u32; 16];
const PATCH_WORDS: usize = 14;
const ACTION: &str = "making room to cull a scene";

pub(crate) struct SceneJobs {
    pub(super) shaders: BuiltInCompute,
    /// For each of the plan's. One whose scene has no buffer, or whose view has no pixel, is left out.
    pub(crate) jobs: Vec<Option<Job>>,
    /// For each scene that has changed: its slot, its set, and its part of the mapped words and how many patches that has.
    pub(super) patches: Vec<(u32, vk::DescriptorSet, [u32; 2])>,
    /// A depth pyramid, and then the memory of each job of one render pass. Barriers let all passes and frames share it.
    pub(crate) work: Option<Buffer>,
    /// Those in a row that have had no scene. After many, the GPU has long finished with all this memory.
    idle_frames: u64,
    /// Working memory: a count for the slots of some scenes.
    seen: FxHashMap<u32, usize>,
    /// Whether each job keeps its memory for the whole frame, to be read back.
    pub(crate) keeps_work: bool,
    frames: [Option<FrameJobs>; FRAMES_IN_FLIGHT],
    /// Of the last frame that the GPU has finished.
    pub counts: SceneCounts,
}

#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub constants: JobConstants,
    pub set: vk::DescriptorSet,
    /// It gets its image while the frame is recorded, when the other is in use already.
    pub pyramid_set: vk::DescriptorSet,
    /// Where its memory starts, in bytes.
    pub work: usize,
    pub scene: vk::Buffer,
    pub samples: u32,
}

/// For one frame in flight.
struct FrameJobs {
    mapped: Stream,
    sets: Vec<vk::DescriptorSet>,
    /// With the number of sets that it has room for.
    pool: Option<(Owned<vk::DescriptorPool>, usize)>,
    /// Until its counts have been read: its submission, its jobs, and the counts with all that they cull as outside.
    counting: Option<(u64, usize, SceneCounts)>,
}

/// The frame that is being prepared.
pub(crate) struct JobInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub planner: &'a Planner,
    pub resources: &'a GpuResources,
    /// Which of the frames in flight it is. The last that was that one has finished.
    pub index: usize,
    pub window_samples: u32,
}

impl SceneJobs {
    pub fn new(cache: &PipelineCache) -> Self {
        let (jobs, patches, work, idle_frames, seen, keeps_work, frames, counts) = <_>::default();
        Self {
            shaders: BuiltInCompute::new(cache, &KINDS, SHADERS),
            jobs,
            patches,
            work,
            idle_frames,
            seen,
            keeps_work,
            frames,
            counts,
        }
    }

    /// Starts to build what a scene in a window of so many samples needs.
    pub fn start_shaders(&mut self, samples: u32, workers: &mut Workers) {
        use SceneShader::*;
        for shader in
            [Cull, Scan, Write, Patch, if samples > 1 { PyramidOfSamples } else { Pyramid }]
        {
            self.shaders.start(shader as usize, workers);
        }
    }

    pub fn prepare(&mut self, inputs: &JobInputs, uploader: &mut Uploader) -> Result<()> {
        self.idle_frames = if inputs.snapshot.scenes.is_empty() { self.idle_frames + 1 } else { 0 };
        if self.idle_frames == IDLE_FRAMES {
            (self.work, self.frames) = <_>::default();
        }
        self.jobs.clear();
        self.patches.clear();
        let JobInputs { snapshot, planner, resources, index, .. } = *inputs;
        if snapshot.scenes.is_empty() {
            return Ok(());
        }
        self.count(uploader.queue.poll()?);
        let (device, work_bytes) =
            (uploader.device.clone(), self.place_jobs(inputs, &uploader.device));
        let mut mapped_bytes = JOB_BYTES * self.jobs.len();
        self.seen.clear();
        for (number, slot) in snapshot.scenes.iter().map(|it| it.scene.slot()).enumerate() {
            let parts = planner.scenes.of(snapshot, number).stale_parts(PATCH_WORDS);
            if parts > 0
                && resources.scenes.objects(slot).is_some()
                && self.seen.insert(slot, 0).is_none()
            {
                self.patches.push((slot, <_>::default(), [mapped_bytes as u32 / 4, 0]));
                mapped_bytes += parts * size_of::<Patch>();
            }
        }
        let layout = self.build_shaders(planner)?;
        if work_bytes > self.work.as_ref().map_or(0, Buffer::size) {
            let usage = Usage::STORAGE_BUFFER
                | Usage::VERTEX_BUFFER
                | Usage::INDIRECT_BUFFER
                | Usage::TRANSFER_SRC
                | Usage::TRANSFER_DST;
            uploader.retire(self.work.take());
            self.work = Some(Buffer::new(
                &device,
                work_bytes + work_bytes / 8,
                usage,
                MemoryUsage::GpuOnly,
                ACTION,
            )?);
        }
        let frame = self.frames[index].take().map_or_else(|| FrameJobs::new(&device), Ok)?;
        let frame = self.frames[index].insert(frame);
        frame.mapped.reserve(&device, mapped_bytes)?;
        if let Some(layout) = layout {
            frame.allocate_sets(&device, layout, 2 * self.jobs.len() + self.patches.len())?;
        }
        self.fill(inputs, &device, mapped_bytes);
        Ok(())
    }

    /// Returns the bytes of working memory that they need.
    fn place_jobs(&mut self, inputs: &JobInputs, device: &Device) -> usize {
        let JobInputs { snapshot, planner, resources, window_samples, .. } = *inputs;
        let (plan, mut pyramid_bytes) = (planner.latest(), 0);
        self.seen.clear();
        for job in &plan.jobs {
            let (view, scene) = (&snapshot.views[job.view], &snapshot.scenes[job.scene].scene);
            let size = view.targets.size().unwrap_or(snapshot.screen.size);
            let buffer = resources
                .scenes
                .objects(scene.slot())
                .filter(|_| !view.area(size).size().is_empty());
            self.jobs.push(buffer.map(|buffer| {
                let history = match job.has_occlusion {
                    true => *self.seen.entry(scene.slot()).and_modify(|it| *it += 1).or_default(),
                    false => 0,
                };
                let mut constants = JobConstants::new(
                    planner.scenes.of(snapshot, job.scene),
                    (view, size),
                    history,
                );
                let formats = [plan.depth_formats[job.view], Some(TextureFormat::Depth)];
                constants.depth_step = formats
                    .into_iter()
                    .flatten()
                    .map(|it| depth_step(device.adapter.format(it)))
                    .sum();
                if job.has_occlusion {
                    pyramid_bytes = pyramid_bytes.max(4 * constants.pyramid_words as usize);
                }
                let samples = view.targets.iter().next().map_or(window_samples, |it| {
                    device.adapter.samples(it.shape().samples).as_raw()
                });
                Job {
                    constants,
                    set: <_>::default(),
                    pyramid_set: <_>::default(),
                    work: 0,
                    scene: buffer,
                    samples,
                }
            }));
        }
        let first = pyramid_bytes.max(1).next_multiple_of(ALIGNMENT);
        let (mut end, mut most) = (first, 0);
        for views in plan.passes(snapshot) {
            for &view in &plan.sequence[views] {
                for job in self.jobs[plan.jobs_of(view)].iter_mut().flatten() {
                    job.work = end;
                    end = end.saturating_add(
                        (4 * job.constants.out_words as usize).next_multiple_of(ALIGNMENT),
                    );
                    most = most.max(end);
                }
            }
            end = if self.keeps_work { end } else { first };
        }
        most
    }

    /// Returns the layout of their set, unless none is needed.
    fn build_shaders(&mut self, planner: &Planner) -> Result<Option<vk::DescriptorSetLayout>> {
        use SceneShader::*;
        let jobs = self
            .jobs
            .iter()
            .zip(&planner.latest().jobs)
            .filter_map(|(job, planned)| job.as_ref().zip(Some(planned)));
        let of_jobs = jobs.flat_map(|(job, planned)| {
            [Cull, Scan, Write]
                .into_iter()
                .chain(planned.has_occlusion.then(|| job.pyramid_shader()))
        });
        let mut all = self.patches.first().map(|_| Patch).into_iter().chain(of_jobs);
        all.try_fold(None, |_, shader| self.shaders.build(shader as usize).map(Some))
    }

    /// Writes the mapped memory and the sets.
    fn fill(&mut self, inputs: &JobInputs, device: &Device, mapped_bytes: usize) {
        let JobInputs { snapshot, planner, resources, index, .. } = *inputs;
        let Some(FrameJobs { mapped, sets, counting, .. }) = &mut self.frames[index] else {
            return;
        };
        let (plan, raw, mut sets) = (planner.latest(), mapped.buffer.raw(), sets.iter().copied());
        let part = |buffer, start: usize, bytes: usize| vk::DescriptorBufferInfo {
            buffer,
            offset: start as u64,
            range: bytes as u64,
        };
        let scene = |slot| {
            let bytes = planner.scenes.all.get(slot).map_or(0, |it| it.layout.bytes());
            part(resources.scenes.objects(slot).unwrap_or_default(), 0, bytes)
        };
        let (words, work) = (
            bytemuck::cast_slice_mut(mapped.bytes(mapped_bytes)),
            self.work.as_ref().map(Buffer::raw),
        );
        let mut counts = SceneCounts {
            drawn: plan.whole_scene_objects,
            outside_view: plan.culled_scene_objects,
            occluded: 0,
        };

        for ((job, planned), number) in self.jobs.iter_mut().zip(&plan.jobs).zip(0..) {
            let own: &mut [u32] = &mut words[number * JOB_BYTES / 4..][..JOB_BYTES / 4];
            own[COUNTS / 4..][..2].fill(0);
            let (Some(job), Some(work)) = (job, work) else { continue };
            own[..size_of::<JobConstants>() / 4]
                .copy_from_slice(bytemuck::cast_slice(&[job.constants]));
            counts.outside_view += job.constants.out_room as usize;
            job.set = sets.next().expect("there is a set for each");
            let pyramid_words = if planned.has_occlusion { job.constants.pyramid_words } else { 1 };
            let constants = (0, part(raw, number * JOB_BYTES, size_of::<JobConstants>()));
            let pyramid = (3, part(work, 0, 4 * pyramid_words as usize));
            if planned.has_occlusion {
                job.pyramid_set = sets.next().expect("there is a set for each");
                write_set(device, job.pyramid_set, [constants, pyramid]);
            }
            write_set(
                device,
                job.set,
                [
                    constants,
                    (1, scene(snapshot.scenes[planned.scene].scene.slot())),
                    (2, part(work, job.work, 4 * job.constants.out_words as usize)),
                    pyramid,
                    (4, part(raw, number * JOB_BYTES + COUNTS, 8)),
                ],
            );
        }
        *counting = Some((u64::MAX, self.jobs.len(), counts));

        for (slot, set, [start, count]) in &mut self.patches {
            let (own, mut written) = (words[*start as usize..].as_chunks_mut::<16>().0, 0);
            let changed =
                planner.scenes.all.get(*slot).expect("a frame's scenes are updated first");
            changed.write_stale(&resources.records(), |to, bytes| {
                for (bytes, to) in
                    bytes.chunks(4 * PATCH_WORDS).zip((to as u32..).step_by(PATCH_WORDS))
                {
                    let patch: &mut Patch = &mut own[written];
                    (patch[0], patch[1], written) = (to, bytes.len() as u32 / 4, written + 1);
                    bytemuck::cast_slice_mut(&mut patch[2..])[..bytes.len()].copy_from_slice(bytes);
                }
            });
            (*set, *count) = (sets.next().expect("there is a set for each"), written as u32);
            // A binding starts at a multiple of the alignment.
            let before = 4 * *start as usize / ALIGNMENT * ALIGNMENT;
            *start -= before as u32 / 4;
            let bytes = 4 * *start as usize + written.max(1) * size_of::<Patch>();
            write_set(device, *set, [(1, scene(*slot)), (4, part(raw, before, bytes))]);
        }
    }

    /// The frame has gone to the GPU, with its patches.
    pub fn expect(&mut self, (index, submission): (usize, u64), planner: &mut Planner) {
        for (slot, ..) in self.patches.drain(..) {
            planner.scenes.all.get_mut(slot).into_iter().for_each(|it| it.set_all_stale(false));
        }
        if let Some(frame) = &mut self.frames[index] {
            let own = frame.counting.filter(|it| it.0 == u64::MAX);
            frame.counting =
                Some(own.map_or((submission, 0, <_>::default()), |it| (submission, it.1, it.2)));
        }
    }

    /// Reads the counts of the frames that have finished.
    pub fn count(&mut self, finished: u64) {
        let mut latest = 0;
        for FrameJobs { mapped, counting, .. } in self.frames.iter_mut().flatten() {
            let Some((submission, jobs, mut counts)) = counting.take_if(|it| it.0 <= finished)
            else {
                continue;
            };
            for job in mapped.bytes(jobs * JOB_BYTES).chunks(JOB_BYTES) {
                let [drawn, with_occluded] =
                    bytemuck::pod_read_unaligned::<[u32; 2]>(&job[COUNTS..][..8])
                        .map(|it| it as usize);
                counts.drawn += drawn;
                counts.occluded += with_occluded.saturating_sub(drawn);
                counts.outside_view = counts.outside_view.saturating_sub(with_occluded);
            }
            if submission >= latest {
                (latest, self.counts) = (submission, counts);
            }
        }
    }

    pub fn footprint(&self) -> Footprint {
        let sets = self.frames.iter().flatten().map(|it| it.sets.footprint());
        self.jobs.footprint() + self.seen.footprint() + self.patches.footprint() + sets.sum()
    }
}

impl Job {
    pub(super) fn pyramid_shader(&self) -> SceneShader {
        if self.samples > 1 { SceneShader::PyramidOfSamples } else { SceneShader::Pyramid }
    }
}

impl FrameJobs {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let mapped = Stream::mapped(device, Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)?;
        Ok(Self { mapped, sets: Vec::new(), pool: None, counting: None })
    }

    /// They are new in each frame. lavapipe 22 reads even the descriptors that a shader does not, and old ones may dangle.
    fn allocate_sets(
        &mut self,
        device: &Arc<Device>,
        layout: vk::DescriptorSetLayout,
        count: usize,
    ) -> Result<()> {
        let new = || descriptor_pool(device, &KINDS, 2 * count as u32).map(|it| (it, 2 * count));
        let pool = self.pool.take().filter(|it| it.1 >= count).map_or_else(new, Ok)?;
        let (pool, _) = &*self.pool.insert(pool);
        // SAFETY: the last frame that used its sets has finished.
        unsafe { device.reset_descriptor_pool(**pool, <_>::default()) }.context(ACTION)?;
        self.sets.clear();
        (0..count).try_for_each(|_| allocate_set(pool, layout).map(|it| self.sets.push(it)))
    }
}

/// The least difference that a format of whole numbers tells apart, twice over.
fn depth_step(format: vk::Format) -> f32 {
    match format {
        vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT => 0.0,
        vk::Format::D16_UNORM | vk::Format::D16_UNORM_S8_UINT => 2_f32.powi(-15),
        _ => 2_f32.powi(-23),
    }
}

fn write_set<const N: usize>(
    device: &Device,
    set: vk::DescriptorSet,
    buffers: [(u32, vk::DescriptorBufferInfo); N],
) {
    let writes = buffers.each_ref().map(|(binding, buffer)| {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(*binding);
        write.descriptor_type(KINDS[*binding as usize]).buffer_info(std::slice::from_ref(buffer))
    });
    // SAFETY: the last frame that used the set has finished, and each range is within its buffer.
    unsafe { device.update_descriptor_sets(&writes, &[]) }
}
