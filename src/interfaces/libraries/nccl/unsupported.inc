// To add one of these, define it and take it off this list.
// clang-format off
UNSUPPORTED(ncclCommInitRankScalable) UNSUPPORTED(ncclCommRevoke) UNSUPPORTED(ncclCommShrink)
UNSUPPORTED(ncclCommSplit) UNSUPPORTED(ncclCommWindowDeregister) UNSUPPORTED(ncclCommWindowRegister)
UNSUPPORTED(ncclGroupSimulateEnd) UNSUPPORTED(ncclRedOpCreatePreMulSum)
UNSUPPORTED(ncclRedOpDestroy) UNSUPPORTED(ncclResetDebugInit)
