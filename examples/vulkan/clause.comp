// Three loads from one buffer leave as a clause, and each wait lets the later ones stay in flight.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { float planes[]; };
layout(binding = 1) writeonly buffer Out { float grey[]; };
layout(push_constant) uniform Image { uint pixels; float gain; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  grey[i] = (0.25 * planes[i] + 0.5 * planes[pixels + i]) * gain + planes[2 * pixels + i] + 1;
}
