// Fills the level `step` of the depth pyramid. The file that includes this has `depth_at`, for a pixel.

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 3, std430) buffer Pyramid { float pyramid[]; };

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = pyramid_size(step);
    if (any(greaterThanEqual(cell, size))) return;
    ivec2 below = step == 0 ? job.target_size : pyramid_size(step - 1);
    uint start = pyramid_start(max(step, 1) - 1);
    float farthest = -1.0;
    for (int part = 0; part < 16; part++) {
        ivec2 at = min(4 * cell + ivec2(part & 3, part >> 2), below - 1);
        if (step == 0) {
            // What the view cannot touch must not make a cell far.
            farthest = max(farthest, depth_at(clamp(at, job.area.xy, job.area.zw)));
        } else {
            farthest = max(farthest, pyramid[start + at.y * below.x + at.x]);
        }
    }
    pyramid[pyramid_start(step) + cell.y * size.x + cell.x] = farthest;
}
