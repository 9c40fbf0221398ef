//! The Vulkan set-up that the raw contestant needs. None of it is timed, except `submit`.

use ash::vk::{
    self, BufferUsageFlags as Usage, ImageAspectFlags as Aspect, ImageLayout as Layout,
    MemoryPropertyFlags as Memory,
};

use crate::Result;
use crate::scene::SIDE;

pub const COLOR_FORMAT: vk::Format = vk::Format::B8G8R8A8_SRGB;
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

const EXTENT: vk::Extent3D = vk::Extent3D { width: SIDE, height: SIDE, depth: 1 };

pub struct Gpu {
    pub device: ash::Device,
    queue: vk::Queue,
    pool: vk::CommandPool,
    memory: vk::PhysicalDeviceMemoryProperties,
}

pub struct Mapped {
    pub buffer: vk::Buffer,
    pub bytes: &'static mut [u8],
}

pub struct Picture {
    image: vk::Image,
    pub view: vk::ImageView,
    range: vk::ImageSubresourceRange,
}

impl Gpu {
    pub fn open(name: &str) -> Result<Self> {
        unsafe {
            let entry = Box::leak(Box::new(ash::Entry::load()?));
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry.create_instance(&info, None)?;
            let is_wanted = |&device: &vk::PhysicalDevice| {
                let properties = instance.get_physical_device_properties(device);
                properties.device_name_as_c_str().is_ok_and(|it| it.to_bytes() == name.as_bytes())
            };
            let physical = instance.enumerate_physical_devices()?.into_iter().find(is_wanted);
            let physical = physical.ok_or("the device has gone")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let draws = |family: &vk::QueueFamilyProperties| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS)
            };
            let family = families.iter().position(draws).ok_or("the device cannot draw")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let mut features = vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(family);
            Ok(Self {
                queue: device.get_device_queue(family, 0),
                pool: device.create_command_pool(&info, None)?,
                memory: instance.get_physical_device_memory_properties(physical),
                device,
            })
        }
    }

    /// Memory of the first kind in `choices` that the device has.
    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        choices: &[Memory],
    ) -> Result<vk::DeviceMemory> {
        let kind = choices.iter().find_map(|&wanted| {
            let kinds = (0..).zip(self.memory.memory_types_as_slice());
            kinds
                .filter(|(n, _)| needs.memory_type_bits >> n & 1 == 1)
                .find(|(_, kind)| kind.property_flags.contains(wanted))
        });
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(kind.ok_or("the device has no such memory")?.0);
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }

    fn buffer(
        &self,
        bytes: usize,
        usage: Usage,
        choices: &[Memory],
    ) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        unsafe {
            let buffer = self.device.create_buffer(&info, None)?;
            // The null driver asks for less than a large buffer's size.
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let memory = self.allocate(needs.size(needs.size.max(bytes as u64)), choices)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            Ok((buffer, memory))
        }
    }

    pub fn mapped(&self, bytes: usize, usage: Usage) -> Result<Mapped> {
        let host = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        let (buffer, memory) = self.buffer(bytes, usage, &[host | Memory::DEVICE_LOCAL, host])?;
        unsafe {
            let start = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, <_>::default())?;
            Ok(Mapped { buffer, bytes: std::slice::from_raw_parts_mut(start.cast(), bytes) })
        }
    }

    /// A buffer in the device's own memory. `bytes` is at most 64 KiB.
    pub fn upload(&self, bytes: &[u8], usage: Usage) -> Result<vk::Buffer> {
        let (buffer, _) =
            self.buffer(bytes.len(), usage | Usage::TRANSFER_DST, &[Memory::DEVICE_LOCAL])?;
        self.run(|commands| unsafe { self.device.cmd_update_buffer(commands, buffer, 0, bytes) })?;
        Ok(buffer)
    }

    pub fn picture(&self, aspect: Aspect) -> Result<Picture> {
        use vk::ImageUsageFlags as Use;

        let (format, usage) = match aspect {
            Aspect::COLOR => (COLOR_FORMAT, Use::COLOR_ATTACHMENT | Use::TRANSFER_SRC),
            _ => (DEPTH_FORMAT, Use::DEPTH_STENCIL_ATTACHMENT),
        };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(EXTENT)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1);
        unsafe {
            let image = self.device.create_image(&info, None)?;
            let needs = self.device.get_image_memory_requirements(image);
            self.device.bind_image_memory(
                image,
                self.allocate(needs, &[Memory::DEVICE_LOCAL])?,
                0,
            )?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(range);
            Ok(Picture { image, view: self.device.create_image_view(&info, None)?, range })
        }
    }

    /// A pipeline layout of one uniform buffer, and a set that holds `buffer`.
    pub fn bind_uniforms(
        &self,
        buffer: vk::Buffer,
    ) -> Result<(vk::PipelineLayout, vk::DescriptorSet)> {
        let (device, ty) = (&self.device, vk::DescriptorType::UNIFORM_BUFFER);
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(ty)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::ALL_GRAPHICS)];
        let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
        let buffers = [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .descriptor_type(ty)
                .buffer_info(&buffers);
            device.update_descriptor_sets(&[write], &[]);
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts);
            Ok((device.create_pipeline_layout(&info, None)?, set))
        }
    }

    pub fn stage(
        &self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        let module = unsafe { self.device.create_shader_module(&info, None) }?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    pub fn command_buffer(&self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        Ok(unsafe { self.device.allocate_command_buffers(&info) }?[0])
    }

    pub fn signalled_fence(&self) -> Result<vk::Fence> {
        let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        Ok(unsafe { self.device.create_fence(&info, None) }?)
    }

    pub fn submit(
        &self,
        commands: vk::CommandBuffer,
        fence: vk::Fence,
        record: impl FnOnce(),
    ) -> Result {
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        unsafe {
            self.device.begin_command_buffer(commands, &once)?;
            record();
            self.device.end_command_buffer(commands)?;
            self.device.reset_fences(&[fence])?;
            let buffers = [commands];
            let info = vk::SubmitInfo::default().command_buffers(&buffers);
            Ok(self.device.queue_submit(self.queue, &[info], fence)?)
        }
    }

    /// Records, submits and waits.
    fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result {
        let commands = self.command_buffer()?;
        self.submit(commands, self.signalled_fence()?, || record(commands))?;
        Ok(unsafe { self.device.device_wait_idle() }?)
    }

    pub fn transition(
        &self,
        commands: vk::CommandBuffer,
        picture: &Picture,
        from: Layout,
        to: Layout,
    ) {
        let (stage, access) =
            (vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::MEMORY_WRITE);
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(stage)
            .src_access_mask(access)
            .dst_stage_mask(stage)
            .dst_access_mask(access | vk::AccessFlags2::MEMORY_READ)
            .old_layout(from)
            .new_layout(to)
            .image(picture.image)
            .subresource_range(picture.range)];
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        unsafe { self.device.cmd_pipeline_barrier2(commands, &info) }
    }

    /// The bytes of a colour picture that has been drawn into.
    pub fn read(&self, picture: &Picture) -> Result<&'static [u8]> {
        let Mapped { buffer, bytes } =
            self.mapped(4 * (SIDE * SIDE) as usize, Usage::TRANSFER_DST)?;
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(Aspect::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT);
        let source = Layout::TRANSFER_SRC_OPTIMAL;
        self.run(|commands| unsafe {
            self.transition(commands, picture, Layout::ATTACHMENT_OPTIMAL, source);
            self.device.cmd_copy_image_to_buffer(
                commands,
                picture.image,
                source,
                buffer,
                &[region],
            );
        })?;
        Ok(bytes)
    }
}
