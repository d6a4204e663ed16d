"""Random compute shaders, whose every result Vulkan defines, and the model of their subgroups.

Each has 64 invocations, and each of those writes 16 words to binding 0.
"""

import random

THREADS, WORDS = 64, 16
HEADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint words[]; };
uint mixed(uint x) { x = (x ^ x >> 15) * 0x2c1b3c6du; return x ^ x >> 12; }
"""

# {u}, {i}, {l}, {f} and {v} are expressions of uint, int, uint64_t, float and uvec3. A float is
# a small multiple of a quarter, so that sums and products are exact, fused or not.
FORMS = {
    "u": """({u} + {u}); ({u} * {u}); ({u} ^ ~{u}); ({u} >> ({u} & 31)); ({u} << ({u} & 31))
        ({u} / ({u} | 1)); ({u} % ({u} | 1)); min({u}, {u}); clamp({u}, 9u, 0x9000000u); uint({i})
        bitfieldReverse({u}); bitfieldExtract({u}, int({u} % 17), int({u} % 16)); uint({l} >> 29)
        bitfieldInsert({u}, {u}, int({u} % 17), int({u} % 16)); uint(uint8_t({u}) * uint8_t({u}))
        uint(uint16_t({u}) >> uint16_t({u} & 15)); ({b} ? {u} : {u}); {v}[{u} % 3]; table[{u} % 5]
        floatBitsToUint({f} * {f} + {f} + 8192); packHalf2x16(vec2({f}, {f}) + 64); uint(abs({f}))
        packUnorm4x8(unpackUnorm4x8({u}).wzxy); packSnorm2x16(unpackSnorm2x16({u} | 0x10001u))
        pack32(unpack8({u}).zwyx); high({u}, {u}); carry({u}, {u}); own[{u} % 4]""",
    "i": """int({u}); -{i}; ({i} >> ({u} & 31)); (({i} >> 1) / int({u} % 99 + 1)); abs({i} >> 1)
        sign({i}); max({i}, {i}); findMSB({i}); findMSB({u}); findLSB({u}); bitCount({u})
        bitfieldExtract({i}, int({u} % 17), int({u} % 16)); int(int8_t({i})); int({f}); exponent({f})
        int(int16_t({i}) / int16_t(7)); int(roundEven({f})); int(dot(vec2({f}, {f}), vec2({f}, 4)))
        int((mat2({f}, {f}, {f}, {f}) * vec2({f}, 2)).y); int(determinant(mat2({f}, 1, {f}, {f})))
        int(cross(vec3({f}, {f}, 1), vec3(2, {f}, {f})).y)
        int((transpose(outerProduct(vec2({f}, 1), vec3(2, {f}, 3))) * mat2({f}, 1, 2, 3))[1].y)""",
    "l": """uint64_t({u}); uint64_t(int64_t({i})); ({l} * {l}); ({l} - {l}); ({l} << ({u} & 63))
        ({l} / ({l} | 1)); uint64_t(int64_t({l}) >> ({u} & 63)); max({l}, {l})
        doubleBitsToUint64(double({u}) * 0.5lf + double({i}) + 1e10lf)""",
    "f": """(float({i} >> 25) * 0.25); floor({f}); ceil({f}); trunc({f}); fract({f}); -{f}
        min({f}, {f}); sign({f}); step({f}, {f}); mix({f}, {f}, {b}); mod({f}, 4); whole({f})
        float(float16_t({f})); clamp({f}, -2, 3.5); ldexp(floor({f}), -int({b}))""",
    "v": """uvec3({u}, {u}, {u}); ({v} + {v}.zxy); ({v} * {u}); min({v}, {v})
        mix({v}, {v}, lessThan({v}, {v}))""",
    "b": """({u} < {u}); ({i} >= {i}); ({f} > {f}); ({l} <= {l}); ({b} && {b}); ({b} || !{b})
        any(greaterThan({v}, {v})); (({u} & 3) == 0)""",
}
LEAVES = {
    "u": ["a", "b", "c", "id", "0xfedcba98u", "7u"],
    "i": ["int(a)", "int(b)", "int(id) - 30"],
    "l": ["pack64(uvec2(a, c))"],
    "f": ["(float(int(b) >> 25) * 0.25)", "1.5"],
    "v": ["uvec3(c, b, a)"],
    "b": ["(a < b)", "((c & 4) == 0)"],
}
HELPERS = """const uint table[5] = uint[](3, 0x80000000u, 77, 0xffffffffu, 12345678);
uint high(uint x, uint y) { uint h, l; int sh, sl; umulExtended(x, y, h, l);
  imulExtended(int(x), int(y), sh, sl); return h * 3 + l + uint(sh); }
uint carry(uint x, uint y) { uint k, m; uint s = uaddCarry(x, y, k) ^ usubBorrow(x, y, m);
  return s + 2 * k + m; }
int exponent(float x) { int e; float m = frexp(x, e); return e + int(m * 1024); }
float whole(float x) { float w; float part = modf(x, w); return w - part; }
"""


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.1:
        return f"({rng.choice(LEAVES[kind])})"
    forms = [form.strip() for line in FORMS[kind].split("\n") for form in line.split(";")]
    first, *rest = rng.choice(forms).split("{")
    return f"({first}{''.join(expression(rng, part[0], depth - 1) + part[2:] for part in rest)})"


def statements(rng, depth, in_loop=False):
    text = ""
    for _ in range(rng.randint(1, 3)):
        roll, value = rng.random(), expression(rng, "u", 3)
        if depth == 0 or roll < 0.45:
            target = rng.choice(["a", "b", "c", "own[a % 4]"])
            text += f"{{ uint next = {value}; {target} = mixed(next + {target}); }}\n"
        elif roll < 0.65:
            arms = [statements(rng, depth - 1, in_loop) for _ in range(2)]
            text += f"if ({expression(rng, 'b', 2)}) {{\n{arms[0]}}} else {{\n{arms[1]}}}\n"
        elif roll < 0.8:
            body = statements(rng, depth - 1, True)
            text += f"for (uint n = {value} % 4; n > 0; n--) {{\n{body}}}\n"
        elif roll < 0.9 or not in_loop:
            arms = [statements(rng, depth - 1, in_loop) for _ in range(3)]
            text += f"switch ({value} % 4) {{ case 0: {arms[0]} case 2: {arms[1]} break;"
            text += f" default: {arms[2]} }}\n"
        else:
            text += f"if ({expression(rng, 'b', 2)}) {rng.choice(['break', 'continue'])};\n"
    return text


def arithmetic_shader(seed):
    rng = random.Random(seed)
    body = "".join(
        statements(rng, 2 if word % 4 == 0 else 0) + f"words[id * {WORDS} + {word}] = a ^ b ^ c;\n"
        for word in range(WORDS)
    )
    return f"""{HEADER}{HELPERS}void main() {{
uint id = gl_LocalInvocationIndex, a = mixed(id + {seed}u), b = mixed(a), c = mixed(b);
uint own[4] = uint[](a, b, c, id);
{body}}}
"""


MASK = 0xFFFFFFFF


def mixed(x):
    x = (x ^ x >> 15) * 0x2C1B3C6D & MASK
    return x ^ x >> 12


# Each gives a lane's result, from the values of the lanes that are together.
SUBGROUP_OPERATIONS = {
    "subgroupAdd(a)": lambda values, lane: sum(values.values()),
    "subgroupMin(a)": lambda values, lane: min(values.values()),
    "subgroupInclusiveAdd(a)": lambda values, lane: sum(v for k, v in values.items() if k <= lane),
    "subgroupExclusiveMax(a)": lambda values, lane: max(
        (v for k, v in values.items() if k < lane), default=0
    ),
    "subgroupBroadcastFirst(a)": lambda values, lane: values[min(values)],
    "subgroupBallotBitCount(subgroupBallot(true))": lambda values, lane: len(values),
    "uint(subgroupElect())": lambda values, lane: lane == min(values),
    "uint(subgroupAny(a % 7 == 0))": lambda values, lane: any(v % 7 == 0 for v in values.values()),
}


class SubgroupShader:
    """Subgroup operations in random control flow, under SPIR-V's maximal reconvergence."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.seed = seed
        self.helper = self.block(2, ["return"], may_call=False)
        self.main = self.block(3, ["return"]) + self.block(3, [])

    def block(self, depth, exits, may_call=True):
        rng, steps = self.rng, []
        for _ in range(rng.randint(2, 3)):
            roll, bit = rng.random(), 1 << rng.randrange(20)
            if depth == 0 or roll < 0.35:
                steps.append(("use", rng.choice(list(SUBGROUP_OPERATIONS))))
            elif roll < 0.55:
                arms = [self.block(depth - 1, exits, may_call) for _ in range(2)]
                steps.append(("if", bit, *arms))
            elif roll < 0.7:
                steps.append(
                    ("loop", self.block(depth - 1, [*exits, "break", "continue"], may_call))
                )
            elif roll < 0.78 and may_call:
                steps.append(("call",))
            elif exits:
                steps.append(("if", bit, [*self.block(0, []), (rng.choice(exits),)], []))
        return steps

    def spell(self, steps):
        text = ""
        for kind, *rest in steps:
            if kind == "use":
                text += f"a = mixed(a + {rest[0]});\n"
            elif kind == "if":
                text += f"if ((a & {rest[0]}u) != 0) {{\n{self.spell(rest[1])}}}"
                text += f" else {{\n{self.spell(rest[2])}}}\n"
            elif kind == "loop":
                text += f"for (uint n = a % 4; n > 0; n--) {{\n{self.spell(rest[0])}}}\n"
            else:
                text += "helper();\n" if kind == "call" else f"{kind};\n"
        return text

    def source(self):
        return f"""{HEADER}uint a;
void helper() {{\n{self.spell(self.helper)}}}
void work() {{\n{self.spell(self.main)}}}
void main() {{
  a = mixed(gl_LocalInvocationIndex + {self.seed}u);
  work();
  words[gl_LocalInvocationIndex * {WORDS}] = a + subgroupAdd(1);
}}
"""

    def run(self, steps, lanes, a, left):
        """Gives the lanes that reach the end. `left` collects the others by how they leave."""
        for kind, *rest in steps:
            if kind == "use":
                values = {lane: a[lane] for lane in lanes}
                for lane in lanes:
                    a[lane] = mixed(a[lane] + SUBGROUP_OPERATIONS[rest[0]](values, lane) & MASK)
            elif kind == "if":
                taken = {lane for lane in lanes if a[lane] & rest[0]}
                lanes = self.run(rest[1], taken, a, left) | self.run(
                    rest[2], lanes - taken, a, left
                )
            elif kind == "loop":
                trips, inside = {lane: a[lane] % 4 for lane in lanes}, lanes
                for trip in range(3):
                    own = {"break": set(), "continue": set(), "return": left["return"]}
                    inside = {lane for lane in inside if trips[lane] > trip}
                    inside = self.run(rest[0], inside, a, own) | own["continue"]
                lanes = lanes - left["return"]
            elif kind == "call":
                self.run(self.helper, lanes, a, {"return": set()})
            else:
                left[kind] |= lanes
                lanes = set()
        return lanes

    def expected(self, size):
        a = [mixed(lane + self.seed) for lane in range(THREADS)]
        for first in range(0, THREADS, size):
            self.run(self.main, set(range(first, first + size)), a, {"return": set()})
        return [word for value in a for word in [value + size & MASK] + [0] * (WORDS - 1)]
