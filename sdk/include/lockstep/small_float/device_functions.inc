// Maths, shuffles and atomics, which only device code has; see api.inc.

#define __MATH(name, function)                                   \
  __LOCKSTEP_DEVICE __One h##name(__One x) {                     \
    return __NAME(__float2, )(function(__lockstep::floatOf(x))); \
  }                                                              \
  __LOCKSTEP_DEVICE __Two h2##name(__Two pair) { return {h##name(pair.x), h##name(pair.y)}; }
__MATH(ceil, ceilf)
__MATH(floor, floorf)
__MATH(trunc, truncf)
__MATH(rint, rintf)
__MATH(rcp, __frcp_rn)
__MATH(sqrt, sqrtf)
__MATH(rsqrt, rsqrtf)
__MATH(exp, __lockstep_expf)
__MATH(exp2, __lockstep_exp2f)
__MATH(exp10, __lockstep_exp10f)
__MATH(log, __lockstep_logf)
__MATH(log2, __lockstep_log2f)
__MATH(log10, __lockstep_log10f)
__MATH(sin, __lockstep_sinf)
__MATH(cos, __lockstep_cosf)
__MATH(tanh, __lockstep_tanhf)
__MATH(tanh_approx, __lockstep_tanhf)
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
