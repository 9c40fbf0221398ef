// Valid GLSL with every kind of arithmetic. Its picture means nothing.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;
layout(constant_id = 1) const int COUNT = 3;
const uint TWICE = uint(COUNT) * 2u;
const bool IS_MANY = COUNT > 2 && TWICE != 7u;

void main() {
    float f = uv.x, whole;
    vec3 v = vec3(uv, f), parts;
    int i = int(f);
    ivec3 iv = ivec3(v);
    uint u = uint(f), carry;
    uvec2 uu = uvec2(uv), high, low;
    bvec3 b = lessThan(v, v.zxy);

    v += round(v) + roundEven(v) + trunc(v) + abs(v) + sign(v) + floor(v) + ceil(v) + fract(v);
    f += radians(f) + degrees(f) + sin(f) + cos(f) + tan(f) + asin(f) + acos(f) + atan(f) + atan(f, uv.y);
    f += sinh(f) + cosh(f) + tanh(f) + asinh(f) + acosh(f) + atanh(f) + pow(f, f) + exp(f) + log(f);
    v += exp2(v) + log2(v) + sqrt(v) + inversesqrt(v) + mod(v, f) + min(v, f) + max(v, v.yzx) - v / f;
    v += clamp(v, 0, 1) + mix(v, -v, f) + mix(v, v * 2, b) + step(f, v) + smoothstep(0, f, v) + fma(v, v, v);
    v += modf(v, parts) + frexp(v, iv) + ldexp(v, iv) + modf(f, whole) + frexp(f, i);
    v += cross(v, parts) + normalize(v) + faceforward(v, v, v) + reflect(v, v) + refract(v, v, f);
    f += length(v) + length(f) + distance(v, parts) + dot(v, v) + dot(f, f) + normalize(f) + refract(f, f, f);
    v += dFdx(v) + dFdy(v) + fwidth(v) + dFdxFine(v) + dFdyCoarse(v) + fwidthFine(f);

    iv += abs(iv) + sign(iv) + min(iv, i) + clamp(iv, 0, i) + iv / i + iv % i - (iv << u) + (iv >> iv);
    uu += max(uu, u) + clamp(uu, 1u, u) + uu / u + uu % u + (uu >> i) + (~uu & uu | uu ^ u) + -uu;
    i += findLSB(u) + findMSB(u) + findMSB(i) + bitCount(u) + bitfieldReverse(i) + bitfieldExtract(i, i, 2);
    uu += bitfieldInsert(uu, uu, i, 3) + bitfieldExtract(uu, 1, i) + uaddCarry(u, u, carry) + usubBorrow(u, 3u, carry);
    umulExtended(uu, uu, high, low);
    imulExtended(i, i, i, iv.x);
    u += packSnorm4x8(v.xyzx) + packUnorm4x8(v.xxyy) + packSnorm2x16(uv) + packUnorm2x16(uv) + packHalf2x16(uv);
    pixel = unpackSnorm4x8(u) + unpackUnorm4x8(u) + vec4(unpackSnorm2x16(u) + unpackUnorm2x16(u), unpackHalf2x16(u));
    f += uintBitsToFloat(u) + intBitsToFloat(i) + floatBitsToInt(f) + floatBitsToUint(v).y + v[i] + (v * 2)[u];
    b = bvec3(any(b) ^^ all(not(b)), isnan(f) || isinf(v).x, v == parts && iv != ivec3(1) && b == b.zyx);
    b = mix(equal(b, greaterThanEqual(iv, iv.zzz)), bvec3(lessThanEqual(uu, high), u > 2u), notEqual(v, parts));

    mat2x3 wide = outerProduct(v, uv);
    mat3x2 tall = transpose(wide) * f;
    mat3 square = inverse(wide * tall) + matrixCompMult(mat3(f), mat3(v, v, parts)) - mat3(mat4(f)) / f;
    square[i][u] = determinant(square) + (v * wide).x + (tall * v).y;
    v.zx = IS_MANY ? uv : vec2(low);

    float table[TWICE];
    table[i] = float[3](1, 2, f)[u];
    pixel += vec4((b.x ? square : -square) * v, table[COUNT] + whole + carry) + vec4(b, f);
}
