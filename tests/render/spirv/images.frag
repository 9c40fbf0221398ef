// Valid GLSL with every way to read a texture. Its picture means nothing.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;
TF_TEXTURE(0) sampler2D flat_one;
TF_TEXTURE(1) sampler2DArray layers;
TF_TEXTURE(2) sampler2DShadow shadow;
TF_TEXTURE(3) sampler2DArrayShadow shadows;
TF_TEXTURE(4) samplerCube cube;
TF_TEXTURE(5) sampler3D volume;
TF_TEXTURE(6) usampler2D numbers;
TF_TEXTURE(7) sampler2DMS samples;
TF_TEXTURE(8) texture2D bare[2];
TF_TEXTURE(9) samplerShadow comparing;
TF_TEXTURE(10) sampler plain;
TF_TEXTURE(11) samplerCubeShadow round_shadow;
layout(set = 1, binding = 12, rgba8) uniform image2D stored;

vec4 through(sampler2D picture) { return texture(picture, uv, 1.0); }

void main() {
    const ivec2 by = ivec2(1, -1);
    vec3 p = uv.xyx;
    ivec2 at = ivec2(uv);
    pixel = through(flat_one) + textureLod(flat_one, uv, 1) + textureGrad(flat_one, uv, uv, uv)
        + textureOffset(flat_one, uv, by, 2.0) + textureLodOffset(layers, p, 1, by) + textureGradOffset(layers, p, uv, uv, by)
        + textureProj(flat_one, p) + textureProj(flat_one, p.xyzz) + textureProjLod(volume, p.xyzz, 1)
        + textureProjGradOffset(flat_one, p, uv, uv, by) + texelFetch(flat_one, at, 0) + texelFetchOffset(layers, at.xyx, 1, by)
        + texelFetch(samples, at, 2) + texelFetch(numbers, at, 0) + texture(numbers, uv) + textureGather(flat_one, uv, 2)
        + textureGatherOffset(layers, p, by) + textureGather(shadow, uv, 0.5) + textureGather(cube, p)
        + texture(cube, p) + textureGrad(cube, p, p, p) + textureOffset(volume, p, ivec3(1))
        + texture(sampler2D(bare[1], plain), uv) + imageLoad(stored, at);
    pixel.x += texture(shadow, p) + textureLod(shadow, p, 0) + textureProj(shadow, p.xyzz) + textureProjLod(shadow, p.xyzz, 0)
        + texture(shadows, p.xyzz) + textureGrad(shadows, p.xyzz, uv, uv) + texture(round_shadow, p.xyzz)
        + texture(sampler2DShadow(bare[0], comparing), p) + textureQueryLevels(layers) + textureSamples(samples);
    pixel.xy += textureSize(flat_one, 0) + textureSize(cube, 1) + textureSize(samples) + imageSize(stored)
        + textureQueryLod(layers, uv) + textureQueryLod(cube, p) + (textureSize(layers, 0) + textureSize(volume, 0)).yz;
    imageStore(stored, at, pixel);
}
