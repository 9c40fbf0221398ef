#version 450
#include "model_stage.glsl"
