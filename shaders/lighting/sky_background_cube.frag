#version 450
#define CUBE
#include "sky_background.glsl"
