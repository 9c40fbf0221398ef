#version 450
#include "sky_copy.glsl"
