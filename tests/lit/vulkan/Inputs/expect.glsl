// A false condition prints its line. `one` hides values from the optimiser.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(push_constant) uniform Hidden { uint one; };
#define EXPECT(condition) if (!(condition)) debugPrintfEXT("line %d is wrong", __LINE__)
#define NEAR(a, b) EXPECT(distance(a, b) < 1e-5)
