// Valid GLSL with every kind of variable. Its picture means nothing.
struct Bone { mat3x4 pose; vec2 weights[2]; bool is_used; };
TF_CONSTANTS Skeleton { Bone bones[3]; layout(row_major) mat4 frames[2]; ivec3 picks; };
layout(set = 2, binding = 0) buffer Counts { uint total; Bone spare[]; };
layout(set = 2, binding = 1) uniform Several { vec4 value; } several[2];
TF_PER_DRAW(0) mat4 own;
TF_TEXTURE(0) sampler2D heights;

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 0) out Block { flat int number; noperspective vec2 uv[2]; } block;
layout(location = 3, component = 1) centroid out vec2 part;
invariant gl_Position;

void main() {
    Bone bone = bones[joints.x], all[3] = bones;
    spare[spare.length() - 1] = all[picks.y];
    precise vec4 moved = bone.is_used ? bone.pose * position : frames[picks.x] * own[joints.y];
    block.number = gl_VertexIndex + gl_InstanceIndex + int(atomicAdd(total, 1u));
    block.uv = bone.weights;
    part = several[1].value.xy + texture(heights, position.xy).xy;
    memoryBarrier();
    gl_Position = tf_local_to_clip(moved.xyz);
    gl_PointSize = 2;
}
