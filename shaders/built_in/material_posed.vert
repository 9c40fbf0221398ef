#version 450
#define TF_POSED
#include "material_stage.glsl"
