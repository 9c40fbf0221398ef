//! wgpu, in three styles. Each writes its records once a frame, straight into wgpu's staging memory.

use std::collections::VecDeque;

use twinframe::ColorVertex;
use twinframe::glam::Mat4;
use wgpu::hal::Instance as _;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages as Usage, TextureFormat, TextureUsages};

use crate::Result;
use crate::race::{Contestant, Pixels};
use crate::scene::{CUBE_INDICES, Object, Record, SIDE, Scene};

const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const EXTENT: wgpu::Extent3d =
    wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A vertex buffer for each mesh, and a draw for each object as it comes.
    Naive,
    /// A counting sort in each frame, and an instanced draw for each (pipeline, mesh).
    ByHand,
    /// The same draws, of objects that were sorted before the clock started.
    Presorted,
}

pub struct Wgpu {
    style: Style,
    device: wgpu::Device,
    queue: wgpu::Queue,
    objects: Vec<Object>,
    meshes: usize,
    /// The objects by (effect, mesh), and where each such pair's end.
    order: Vec<u32>,
    ends: Vec<u32>,
    pipelines: Vec<wgpu::RenderPipeline>,
    camera: wgpu::BindGroup,
    vertices: Vec<wgpu::Buffer>,
    indices: wgpu::Buffer,
    records: wgpu::Buffer,
    targets: [wgpu::TextureView; 2],
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

fn open(name: &str) -> Result<(wgpu::Device, wgpu::Queue)> {
    let flags = wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
    let settings = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { flags, ..settings });
    let adapter = unsafe {
        let vulkan = instance.as_hal::<wgpu::hal::api::Vulkan>().ok_or("wgpu has no Vulkan")?;
        let found = vulkan.enumerate_adapters(None).into_iter().find(|it| it.info.name == name);
        let mut found = found.ok_or("wgpu does not offer the device")?;
        // The null driver reports these as 0.
        let limits = &mut found.capabilities.limits;
        limits.max_buffer_size = 1 << 28;
        limits.max_uniform_buffer_binding_size = 1 << 14;
        limits.max_storage_buffer_binding_size = 1 << 27;
        instance.create_adapter_from_hal(found)
    };
    let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..<_>::default() };
    Ok(pollster::block_on(adapter.request_device(&wanted))?)
}

impl Wgpu {
    pub fn new(scene: &Scene, style: Style, device_name: &str) -> Result<Self> {
        let (device, queue) = open(device_name)?;
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let target = |format| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: EXTENT,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&<_>::default())
        };

        // wgpu's Y is up, where Vulkan's is down.
        let camera =
            [Mat4::IDENTITY, Mat4::from_scale([1.0, -1.0, 1.0].into()) * Scene::projection()];
        let camera = buffer(bytemuck::cast_slice(&camera), Usage::UNIFORM);
        let entry = wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::VERTEX,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: wgpu::BufferSize::new(camera.size()),
            },
            count: None,
        };
        let camera_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[entry],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&camera_layout)],
            ..<_>::default()
        });
        let meshes_in_a_buffer = if style == Style::Naive { 1 } else { scene.meshes.len() };
        let vertices = scene.meshes.chunks(meshes_in_a_buffer);
        let record_bytes = vec![0; scene.objects.len() * size_of::<Record>()];

        let mut wgpu = Self {
            style,
            objects: scene.objects.clone(),
            meshes: scene.meshes.len(),
            order: vec![0; scene.objects.len()],
            ends: vec![0; scene.meshes.len() * scene.effects.len()],
            pipelines: scene.effects.iter().map(|_| pipeline(&device, &layout)).collect(),
            camera: device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &camera_layout,
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: camera.as_entire_binding(),
                }],
            }),
            vertices: vertices.map(|it| buffer(bytemuck::cast_slice(it), Usage::VERTEX)).collect(),
            indices: buffer(bytemuck::cast_slice(&CUBE_INDICES), Usage::INDEX),
            records: buffer(&record_bytes, Usage::VERTEX | Usage::COPY_DST),
            targets: [COLOR, DEPTH].map(target),
            in_flight: VecDeque::new(),
            device,
            queue,
        };
        if style == Style::Presorted {
            wgpu.sort();
            wgpu.objects = wgpu.order.iter().map(|&n| scene.objects[n as usize]).collect();
        }
        Ok(wgpu)
    }

    fn sort(&mut self) {
        let Self { objects, meshes, order, ends, .. } = self;
        let (order, ends, meshes) = (&mut order[..], &mut ends[..], *meshes);
        let pair = |object: &Object| usize::from(object.effect) * meshes + usize::from(object.mesh);
        ends.fill(0);
        objects.iter().for_each(|object| ends[pair(object)] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for (object, number) in objects.iter().zip(0..) {
            let cursor = &mut ends[pair(object)];
            order[*cursor as usize] = number;
            *cursor += 1;
        }
    }

    fn write_records<'a>(&self, objects: impl Iterator<Item = &'a Object>, frame: u32) -> Result {
        let size = wgpu::BufferSize::new(self.records.size()).ok_or("there are no objects")?;
        let mut staging =
            self.queue.write_buffer_with(&self.records, 0, size).ok_or("no staging")?;
        let (places, _) = staging.slice(..).into_chunks::<{ size_of::<Record>() }>();
        let spin = Scene::spin(frame);
        places.write_iter(objects.map(|object| bytemuck::cast(object.record(spin))));
        Ok(())
    }

    fn record(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(0, &self.camera, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.vertices[0].slice(..));
        pass.set_vertex_buffer(1, self.records.slice(..));
        let (mut bound_mesh, mut start) = (0, 0);
        if self.style == Style::Naive {
            for (object, number) in self.objects.iter().zip(0..) {
                pass.set_pipeline(&self.pipelines[usize::from(object.effect)]);
                if std::mem::replace(&mut bound_mesh, object.mesh) != object.mesh {
                    pass.set_vertex_buffer(0, self.vertices[usize::from(object.mesh)].slice(..));
                }
                pass.draw_indexed(0..36, 0, number..number + 1);
            }
            return;
        }
        for (pipeline, ends) in self.pipelines.iter().zip(self.ends.chunks(self.meshes)) {
            pass.set_pipeline(pipeline);
            for (&end, mesh) in ends.iter().zip(0..) {
                pass.draw_indexed(0..36, 8 * mesh, std::mem::replace(&mut start, end)..end);
            }
        }
    }
}

impl Contestant for Wgpu {
    fn draw(&mut self, frame: u32) -> Result {
        if self.in_flight.len() == 2 {
            let submission_index = self.in_flight.pop_front();
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        }
        if self.style == Style::ByHand {
            self.sort();
            self.write_records(self.order.iter().map(|&n| &self.objects[n as usize]), frame)?;
        } else {
            self.write_records(self.objects.iter(), frame)?;
        }

        let mut encoder = self.device.create_command_encoder(&<_>::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &self.targets[0],
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                ..<_>::default()
            },
        };
        let clear =
            wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard };
        self.record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.targets[1],
                depth_ops: Some(clear),
                stencil_ops: None,
            }),
            ..<_>::default()
        }));
        self.in_flight.extend(self.queue.submit([encoder.finish()]));
        Ok(())
    }

    fn finish(&mut self) -> Result {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    fn picture(&mut self, frame: u32) -> Result<Option<Pixels>> {
        self.draw(frame)?;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * SIDE * SIDE),
            usage: Usage::COPY_DST | Usage::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..<_>::default() };
        let mut encoder = self.device.create_command_encoder(&<_>::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.targets[0].texture().as_image_copy(), to, EXTENT);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.finish()?;
        Ok(Some(buffer.get_mapped_range(..)?.as_chunks().0.to_vec()))
    }
}

fn pipeline(device: &wgpu::Device, layout: &wgpu::PipelineLayout) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("cubes.wgsl"));
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<ColorVertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
    };
    let records = wgpu::VertexBufferLayout {
        array_stride: size_of::<Record>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Unorm8x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: <_>::default(),
            buffers: &[Some(vertices), Some(records)],
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..<_>::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: <_>::default(),
            bias: <_>::default(),
        }),
        multisample: <_>::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: <_>::default(),
            targets: &[Some(COLOR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
