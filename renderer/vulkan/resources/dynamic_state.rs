//! Sets the render state that no pipeline has built in.

use ash::vk::{self, DynamicState};

use crate::renderer::data::{Compare, RenderState};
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
];

impl Commands {
    pub fn set_render_state(&self, state: RenderState, mirrored: bool) {
        let RenderState { compare, depth_write, depth_bias, two_sided } = state;
        let (device, raw, [bias, slope_bias]) =
            (self.device(), self.raw, depth_bias.map(f32::from_bits));
        let front =
            if mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        let cull = if two_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
        // SAFETY: the buffer is recording, and Vulkan 1.3 has all of these.
        unsafe {
            device.cmd_set_front_face(raw, front);
            device.cmd_set_cull_mode(raw, cull);
            // Vulkan writes depth only while it tests.
            device.cmd_set_depth_test_enable(raw, compare != Compare::Always || depth_write);
            device.cmd_set_depth_write_enable(raw, depth_write);
            device.cmd_set_depth_compare_op(raw, compare_op(compare));
            device.cmd_set_depth_bias_enable(raw, bias != 0.0 || slope_bias != 0.0);
            device.cmd_set_depth_bias(raw, bias, 0.0, slope_bias);
        }
    }
}

fn compare_op(compare: Compare) -> vk::CompareOp {
    match compare {
        Compare::Never => vk::CompareOp::NEVER,
        Compare::Less => vk::CompareOp::LESS,
        Compare::Equal => vk::CompareOp::EQUAL,
        Compare::LessOrEqual => vk::CompareOp::LESS_OR_EQUAL,
        Compare::Greater => vk::CompareOp::GREATER,
        Compare::NotEqual => vk::CompareOp::NOT_EQUAL,
        Compare::GreaterOrEqual => vk::CompareOp::GREATER_OR_EQUAL,
        Compare::Always => vk::CompareOp::ALWAYS,
    }
}
