// Maths, shuffles and atomics, which only device code has; see api.inc.

// Each computes in float. For the few arguments where that would round the wrong way, the true
// result is listed, rounded to odd.
#define __MATH(name, ...)                                   \
  __LOCKSTEP_DEVICE __One h##name(__One one) {              \
    using namespace __lockstep;                             \
    const float x = floatOf(one);                           \
    return __NAME(__float2, )(unlessKnown(x, __VA_ARGS__)); \
  }                                                         \
  __LOCKSTEP_DEVICE __Two h2##name(__Two pair) { return {h##name(pair.x), h##name(pair.y)}; }
__MATH(ceil, ceilf(x))
__MATH(floor, floorf(x))
__MATH(trunc, truncf(x))
__MATH(rint, rintf(x))
__MATH(rcp, __frcp_rn(x))
__MATH(sqrt, __fsqrt_rn(x))
__MATH(rsqrt, rsqrtf(x))
__MATH(exp, __lockstep_expf(x), Known{0x1.de4p-8f, 0x1.01dffep0f},
       Known{0x1.73cp-6f, 0x1.05dffep0f})
__MATH(exp2, __lockstep_exp2f(x), Known{0x1.714p-11f, 0x1.002002p0f})
__MATH(exp10, __lockstep_exp10f(x), Known{-0x1.2ap-6f, 0x1.eafffep-1f})
__MATH(log, __lockstep_logf(x), Known{0x1.5ep-8f, -0x1.4edffep2f})
__MATH(log2, __lockstep_log2f(x))
__MATH(log10, __lockstep_log10f(x), Known{0x1.e3cp-3f, -0x1.40dffep-1f},
       Known{0x1.fep-3f, -0x1.352002p-1f}, Known{0x1.f84p6f, 0x1.0cdffep1f},
       Known{0x1.74p11f, 0x1.bca002p1f}, Known{0x1.674p13f, 0x1.03dffep2f})
__MATH(sin, __lockstep_sinf(x), Known{0x1.accp-3f, 0x1.a9a002p-3f},
       Known{-0x1.accp-3f, -0x1.a9a002p-3f}, Known{0x1.2cp8f, -0x1.ffdffep-1f},
       Known{-0x1.2cp8f, 0x1.ffdffep-1f})
__MATH(cos, __lockstep_cosf(x), Known{0x1.dfp-5f, 0x1.ff2002p-1f},
       Known{-0x1.dfp-5f, 0x1.ff2002p-1f})
__MATH(tanh, __lockstep_tanhf(x))
__MATH(tanh_approx, __tanhf(x))
#undef __MATH

__LOCKSTEP_SHUFFLES(__One)
__LOCKSTEP_SHUFFLES(__Two)

__LOCKSTEP_DEVICE __One atomicAdd(__One* address, __One value) {
#ifdef __LOCKSTEP_DEVICE_PASS__
  using Native = __Format::Native;
  return __lockstep::bitCast<__One>(__scoped_atomic_fetch_add(
      reinterpret_cast<Native*>(address), __lockstep::bitCast<Native>(value), __ATOMIC_RELAXED,
      __MEMORY_SCOPE_DEVICE));
#else
  __builtin_unreachable();  // The host pass only parses device functions.
#endif
}

// CUDA promises atomicity for each half alone.
__LOCKSTEP_DEVICE __Two atomicAdd(__Two* address, __Two value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}
