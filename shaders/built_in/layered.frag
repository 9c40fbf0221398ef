#version 450
#define SHADED
#define LAYERED
#include "material.glsl"
