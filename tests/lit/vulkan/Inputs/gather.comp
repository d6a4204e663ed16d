#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 3) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(binding = 0) uniform Scale { uint scale; };
layout(binding = 3) readonly buffer Part { uint first; } parts[3];
layout(push_constant) uniform Where { Words result; };

void main() {
  uint i = gl_LocalInvocationIndex;
  result.words[i] = scale * parts[nonuniformEXT(i)].first;
  result.words[3] = gl_SubgroupSize;
}
