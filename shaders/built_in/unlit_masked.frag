#version 450
#define MASKED
#include "material.glsl"
