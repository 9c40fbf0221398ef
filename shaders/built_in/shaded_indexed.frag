#version 450
#extension GL_EXT_nonuniform_qualifier : require
#define INDEXED
#define SHADED
#include "material.glsl"
