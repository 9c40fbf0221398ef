// What the functions of a surface shader are given.

// For `void vertex(inout TfVertex vertex)`. It has been posed, and moved by the draw's transform.
struct TfVertex {
    vec3 position;
    vec3 normal;
    vec4 color; // the vertex's, times the tint and the material's
    vec2 uv;
    vec4 custom; // for `surface`; it starts as the position within the mesh, and 1
};

// For `void surface(inout TfFragment fragment, inout TfSurface surface, inout TfExtras extras)`.
struct TfFragment {
    vec2 uv;
    vec2 second_uv;
    vec4 tangent;
    vec4 custom;
    float alpha;
};
