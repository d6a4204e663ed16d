#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint ADDEND = 1;
layout(binding = 0) readonly buffer In { uint source[]; };
layout(binding = 1) writeonly buffer Out { uint target[]; };

void main() {
  uint value = source[gl_GlobalInvocationID.x];
  target[gl_GlobalInvocationID.x] = value + ADDEND;
}
