// Even and odd lanes take different arms, and meet at the merge block, where all of them vote.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Halves { uint halves[]; };
layout(binding = 1) buffer Roots { float roots[]; };
layout(binding = 2) buffer Votes { uint votes[]; };

void main() {
  uint i = gl_LocalInvocationIndex, square = (i + 2) * (i + 2);
  if (square % 2 == 0) {
    halves[i] = square / 2;
  } else {
    roots[i] = sqrt(square);
  }
  votes[i] = subgroupBallot(true).x;
}
