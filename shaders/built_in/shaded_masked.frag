#version 450
#define SHADED
#define MASKED
#include "material.glsl"
