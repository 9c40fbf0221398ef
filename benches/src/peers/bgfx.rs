//! bgfx, with its render thread and a `submit` for each object. Its default view mode sorts those
//! by program and then by depth, where the mesh is given. A process has one bgfx, which is never shut down.

use std::ptr::null;

use bgfx_sys::*;
use twinframe::glam::{Mat4, Vec3, Vec4};

use crate::Result;
use crate::race::{Contestant, Pixels};
use crate::scene::{CUBE_INDICES, Object, SIDE, Scene};

const EDGE: u16 = SIDE as u16;
const STATE: u64 = (BGFX_STATE_WRITE_RGB | BGFX_STATE_WRITE_A | BGFX_STATE_DEPTH_TEST_LEQUAL)
    as u64
    | BGFX_STATE_WRITE_Z
    | BGFX_STATE_CULL_CW;

pub struct Bgfx {
    objects: Vec<Object>,
    meshes: Vec<bgfx_vertex_buffer_handle_t>,
    indices: bgfx_index_buffer_handle_t,
    programs: Vec<bgfx_program_handle_t>,
    tint: bgfx_uniform_handle_t,
    color: bgfx_texture_handle_t,
}

fn copy(bytes: &[u8]) -> *const bgfx_memory_t {
    unsafe { bgfx_copy(bytes.as_ptr().cast(), bytes.len() as u32) }
}

fn texture(format: bgfx_texture_format_t, flags: u64) -> bgfx_texture_handle_t {
    unsafe { bgfx_create_texture_2d(EDGE, EDGE, false, 1, format, flags, null()) }
}

/// The crate has no shader compiler, so this wraps SPIR-V in bgfx's container. A uniform is its
/// name and its number of `vec4`s.
fn shader(
    tag: &[u8],
    spirv: &[u8],
    uniforms: &[(&str, u16)],
    inputs: &[u16],
) -> bgfx_shader_handle_t {
    let mut bytes = [tag, &[11], &[0; 8], &(uniforms.len() as u16).to_le_bytes()].concat();
    let mut offset = 0_u16;
    for &(name, registers) in uniforms {
        let kind = if registers == 4 { BGFX_UNIFORM_TYPE_MAT4 } else { BGFX_UNIFORM_TYPE_VEC4 };
        bytes.extend([&[name.len() as u8], name.as_bytes(), &[kind as u8, 1]].concat());
        bytes.extend([offset, registers, 0, 0].map(u16::to_le_bytes).concat());
        offset += 16 * registers;
    }
    bytes.extend([&(spirv.len() as u32).to_le_bytes(), spirv, &[0, inputs.len() as u8]].concat());
    bytes.extend(inputs.iter().chain([&offset]).flat_map(|it| it.to_le_bytes()));
    unsafe { bgfx_create_shader(copy(&bytes)) }
}

impl Bgfx {
    pub fn new(scene: &Scene) -> Result<Self> {
        let vertex = crate::glslc::compile("peers/bgfx.vert")?;
        unsafe {
            let mut init = std::mem::zeroed();
            bgfx_init_ctor(&mut init);
            init.type_ = BGFX_RENDERER_TYPE_VULKAN;
            (init.resolution.width, init.resolution.height) = (0, 0);
            if !bgfx_init(&init) || bgfx_get_renderer_type() != BGFX_RENDERER_TYPE_VULKAN {
                return Err("bgfx did not start on Vulkan".into());
            }

            let targets = [
                texture(BGFX_TEXTURE_FORMAT_RGBA8, BGFX_TEXTURE_RT | BGFX_TEXTURE_SRGB),
                texture(BGFX_TEXTURE_FORMAT_D32F, BGFX_TEXTURE_RT_WRITE_ONLY),
            ];
            bgfx_set_view_frame_buffer(
                0,
                bgfx_create_frame_buffer_from_handles(2, targets.as_ptr(), false),
            );
            bgfx_set_view_rect(0, 0, 0, EDGE, EDGE);
            bgfx_set_view_clear(0, (BGFX_CLEAR_COLOR | BGFX_CLEAR_DEPTH) as u16, 255, 1.0, 0);
            // bgfx's Y is up, where Vulkan's is down.
            let projection = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * Scene::projection();
            bgfx_set_view_transform(0, null(), (&raw const projection).cast());

            let mut layout = std::mem::zeroed();
            bgfx_vertex_layout_begin(&mut layout, BGFX_RENDERER_TYPE_VULKAN);
            bgfx_vertex_layout_add(
                &mut layout,
                BGFX_ATTRIB_POSITION,
                3,
                BGFX_ATTRIB_TYPE_FLOAT,
                false,
                false,
            );
            bgfx_vertex_layout_add(
                &mut layout,
                BGFX_ATTRIB_COLOR0,
                4,
                BGFX_ATTRIB_TYPE_UINT8,
                true,
                false,
            );
            bgfx_vertex_layout_end(&mut layout);
            let mesh = |it| bgfx_create_vertex_buffer(copy(bytemuck::bytes_of(it)), &layout, 0);

            let tint = bgfx_create_uniform(c"u_tint".as_ptr(), BGFX_UNIFORM_TYPE_VEC4, 1);
            let uniforms = [("u_modelViewProj", 4), ("u_tint", 1)];
            // The inputs are bgfx's numbers for a position and a colour.
            let vertex = shader(b"VSH", &vertex, &uniforms, &[1, 5]);
            let program =
                |it: &Vec<u8>| bgfx_create_program(vertex, shader(b"FSH", it, &[], &[]), false);
            Ok(Self {
                objects: scene.objects.clone(),
                meshes: scene.meshes.iter().map(mesh).collect(),
                indices: bgfx_create_index_buffer(copy(bytemuck::bytes_of(&CUBE_INDICES)), 0),
                programs: scene.effects.iter().map(program).collect(),
                tint,
                color: targets[0],
            })
        }
    }
}

impl Contestant for Bgfx {
    fn draw(&mut self, frame: u32) -> Result {
        let [x, y, z] = Scene::spin(frame).to_rows();
        let spin = Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose();
        unsafe {
            for object in &self.objects {
                let model = Mat4 { w_axis: Vec3::from(object.position).extend(1.0), ..spin };
                let tint = Vec4::from(object.tint.map(f32::from)) / 255.0;
                bgfx_set_transform((&raw const model).cast(), 1);
                bgfx_set_uniform(self.tint, (&raw const tint).cast(), 1);
                bgfx_set_vertex_buffer(0, self.meshes[usize::from(object.mesh)], 0, 8);
                bgfx_set_index_buffer(self.indices, 0, 36);
                bgfx_set_state(STATE, 0);
                bgfx_submit(
                    0,
                    self.programs[usize::from(object.effect)],
                    object.mesh.into(),
                    BGFX_DISCARD_ALL as u8,
                );
            }
            bgfx_frame(false);
        }
        Ok(())
    }

    /// Empty frames push the last ones through its render thread and its frames in flight.
    fn finish(&mut self) -> Result {
        (0..5).for_each(|_| _ = unsafe { bgfx_frame(false) });
        Ok(())
    }

    fn picture(&mut self, frame: u32) -> Result<Option<Pixels>> {
        self.draw(frame)?;
        let mut pixels = vec![[0; 4]; (SIDE * SIDE) as usize];
        let flags = BGFX_TEXTURE_BLIT_DST | BGFX_TEXTURE_READ_BACK | BGFX_TEXTURE_SRGB;
        let readable = texture(BGFX_TEXTURE_FORMAT_RGBA8, flags);
        unsafe {
            bgfx_blit(1, readable, 0, 0, 0, 0, self.color, 0, 0, 0, 0, EDGE, EDGE, 1);
            let due = bgfx_read_texture(readable, pixels.as_mut_ptr().cast(), 0);
            while bgfx_frame(false) < due {}
        }
        Ok(Some(pixels))
    }
}
