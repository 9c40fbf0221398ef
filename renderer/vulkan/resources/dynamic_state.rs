//! Sets the render state that no pipeline has built in.

use ash::vk::{self, DynamicState, StencilFaceFlags as Face};

use crate::renderer::data::{Compare, Cull, RenderState, Stencil};
use crate::renderer::vulkan::device::Commands;

pub(super) const DYNAMIC_STATES: &[DynamicState] = &[
    DynamicState::VIEWPORT,
    DynamicState::SCISSOR,
    DynamicState::FRONT_FACE,
    DynamicState::CULL_MODE,
    DynamicState::DEPTH_TEST_ENABLE,
    DynamicState::DEPTH_WRITE_ENABLE,
    DynamicState::DEPTH_COMPARE_OP,
    DynamicState::DEPTH_BIAS_ENABLE,
    DynamicState::DEPTH_BIAS,
    DynamicState::STENCIL_TEST_ENABLE,
    DynamicState::STENCIL_OP,
    DynamicState::STENCIL_COMPARE_MASK,
    DynamicState::STENCIL_WRITE_MASK,
    DynamicState::STENCIL_REFERENCE,
    DynamicState::BLEND_CONSTANTS,
];

impl Commands {
    /// What few effects change is set only where it differs from the state `before`.
    pub fn set_render_state(
        &self,
        state: &RenderState,
        mirrored: bool,
        before: Option<&RenderState>,
    ) {
        let RenderState { compare, depth_write, depth_bias, cull, stencil, blend_constant } =
            *state;
        let (device, raw, [bias, slope_bias]) =
            (self.device(), self.raw, depth_bias.map(f32::from_bits));
        let front =
            if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        let cull = match cull {
            Cull::None => vk::CullModeFlags::NONE,
            Cull::Front => vk::CullModeFlags::FRONT,
            Cull::Back => vk::CullModeFlags::BACK,
        };
        // SAFETY: the buffer is recording, and Vulkan 1.3 has all of these.
        unsafe {
            device.cmd_set_front_face(raw, front);
            device.cmd_set_cull_mode(raw, cull);
            // Vulkan writes depth only while it tests.
            device.cmd_set_depth_test_enable(raw, state.tests_depth() || depth_write);
            device.cmd_set_depth_write_enable(raw, depth_write);
            device.cmd_set_depth_compare_op(raw, compare_op(compare.unwrap_or_default()));
            device.cmd_set_depth_bias_enable(raw, bias != 0.0 || slope_bias != 0.0);
            device.cmd_set_depth_bias(raw, bias, 0.0, slope_bias);
            if before.is_none_or(|it| it.blend_constant != blend_constant) {
                device.cmd_set_blend_constants(raw, &blend_constant.map(f32::from_bits));
            }
        }
        if before.is_none_or(|it| it.stencil != stencil) {
            self.set_stencil(stencil);
        }
    }

    pub fn set_stencil(&self, stencil: Option<[Stencil; 2]>) {
        let (device, raw) = self.parts();
        // SAFETY: the buffer is recording, and Vulkan 1.3 has all of these.
        unsafe {
            device.cmd_set_stencil_test_enable(raw, stencil.is_some());
            for (face, side) in
                [Face::FRONT, Face::BACK].into_iter().zip(stencil.unwrap_or_default())
            {
                let [fail, pass, depth_fail] = [side.fail, side.pass, side.depth_fail]
                    .map(|it| vk::StencilOp::from_raw(it as i32));
                device.cmd_set_stencil_op(
                    raw,
                    face,
                    fail,
                    pass,
                    depth_fail,
                    compare_op(side.compare),
                );
                device.cmd_set_stencil_compare_mask(raw, face, side.read_mask.into());
                device.cmd_set_stencil_write_mask(raw, face, side.write_mask.into());
                device.cmd_set_stencil_reference(raw, face, side.reference.into());
            }
        }
    }
}

fn compare_op(compare: Compare) -> vk::CompareOp {
    vk::CompareOp::from_raw(compare as i32)
}
