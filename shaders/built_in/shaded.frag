#version 450
#define SHADED
#include "material.glsl"
