#version 450
#define TF_POSED
#include "model_depth_stage.glsl"
