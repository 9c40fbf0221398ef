#version 450
#include "material_stage.glsl"
