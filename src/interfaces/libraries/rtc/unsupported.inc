// To add one of these, define it and take it off this list.
// clang-format off
UNSUPPORTED(nvrtcGetLTOIR) UNSUPPORTED(nvrtcGetLTOIRSize) UNSUPPORTED(nvrtcGetOptiXIR)
UNSUPPORTED(nvrtcGetOptiXIRSize) UNSUPPORTED(nvrtcGetPCHCreateStatus)
UNSUPPORTED(nvrtcGetPCHHeapSize) UNSUPPORTED(nvrtcGetPCHHeapSizeRequired)
UNSUPPORTED(nvrtcSetFlowCallback) UNSUPPORTED(nvrtcSetPCHHeapSize)
