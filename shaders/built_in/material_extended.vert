#version 450
#define EXTENDED
#include "material_stage.glsl"
