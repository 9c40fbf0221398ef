// Valid GLSL with every kind of branch and call. Its picture means nothing.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

struct Ray { vec3 from, to; float steps[2]; bool is_alive; };
const Ray FIRST = Ray(vec3(0), vec3(1), float[](1, 2), true);
float total = 1;

void never_called() { total = dFdx(total); }

bool advance(inout Ray ray, out float length, const in int n) {
    length = 0;
    for (int i = 0; i < n; i++) {
        if (ray.steps[i & 1] > uv.x) return false;
        ray.from += ray.to;
    }
    return ray != FIRST;
}

Ray pick(Ray a, Ray b) {
    if (uv.y > 1) return a; else return uv.x > 0 ? a : b;
}

void main() {
    Ray ray = FIRST;
    float length;
    int n = int(gl_FragCoord.x) % 8;
    while (n < 9 && advance(ray, length, n++)) {
        switch (n) {
            case 0: total += 1;
            case 1: case 2: if (uv.x > 0.5) break; total *= 2;
            default: if (uv.y > 0.5) continue; break;
            case 5: do { total -= 1; if (total < -9) discard; } while (total > 0 || n++ < 3);
            case 6: switch (uint(total)) { case 1u: return; default: break; }
        }
        for (;;) { if (++total > 3) break; else continue; }
    }
    do { if (gl_FrontFacing) break; total++; } while (false);
    for (int i = 0; i < 2; i += uv.x > 0 ? 1 : 2) { ray = pick(ray, FIRST); }
    switch (n) { default: break; }
    while (true) { pixel = vec4(ray.from, total); gl_FragDepth = length; return; }
}
