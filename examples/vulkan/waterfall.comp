// A descriptor must lie in scalar registers. Where lanes choose different buffers, the compiler
// loops: it takes the first lane's descriptor, serves every lane that shares it, and goes round.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Bin { uint slots[]; } bins[];

void main() {
  uint i = gl_LocalInvocationIndex;
  bins[nonuniformEXT(i % 2)].slots[i / 2] = 10 + i;
}
