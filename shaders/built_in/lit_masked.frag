#version 450
#define LIT
#define MASKED
#include "material.glsl"
