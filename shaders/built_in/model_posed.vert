#version 450
#define TF_POSED
#include "model_stage.glsl"
