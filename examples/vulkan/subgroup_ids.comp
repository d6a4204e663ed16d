// No register holds these. A lane counts the lanes below it, and its subgroup follows from its
// place in the work-group.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Out { uint ids[]; };

void main() { ids[gl_LocalInvocationIndex] = 100 * gl_SubgroupID + gl_SubgroupInvocationID; }
