#version 450
#include "material.glsl"
