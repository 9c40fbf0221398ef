#version 450
#define EXTENDED
#define TF_POSED
#include "material_stage.glsl"
