#version 450
#define LIT
#include "material.glsl"
