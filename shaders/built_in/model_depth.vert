#version 450
#include "model_depth_stage.glsl"
