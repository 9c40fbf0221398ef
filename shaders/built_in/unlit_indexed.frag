#version 450
#extension GL_EXT_nonuniform_qualifier : require
#define INDEXED
#include "material.glsl"
