#version 450
#define SHADED
#define LAYERED
#define MASKED
#include "material.glsl"
