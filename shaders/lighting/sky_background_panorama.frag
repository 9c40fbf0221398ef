#version 450
#include "sky_background.glsl"
