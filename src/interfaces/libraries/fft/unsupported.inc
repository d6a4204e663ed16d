// To add one of these, define it and take it off this list.
// clang-format off
UNSUPPORTED(cufftGetPlanPropertyInt64) UNSUPPORTED(cufftResetPlanProperty)
UNSUPPORTED(cufftSetPlanPropertyInt64) UNSUPPORTED(cufftXtClearCallback)
UNSUPPORTED(cufftXtExecDescriptor) UNSUPPORTED(cufftXtExecDescriptorC2C)
UNSUPPORTED(cufftXtExecDescriptorC2R) UNSUPPORTED(cufftXtExecDescriptorD2Z)
UNSUPPORTED(cufftXtExecDescriptorR2C) UNSUPPORTED(cufftXtExecDescriptorZ2D)
UNSUPPORTED(cufftXtExecDescriptorZ2Z) UNSUPPORTED(cufftXtFree) UNSUPPORTED(cufftXtGetSizeMany)
UNSUPPORTED(cufftXtMalloc) UNSUPPORTED(cufftXtMemcpy) UNSUPPORTED(cufftXtQueryPlan)
UNSUPPORTED(cufftXtSetCallback) UNSUPPORTED(cufftXtSetCallbackSharedSize)
UNSUPPORTED(cufftXtSetGPUs) UNSUPPORTED(cufftXtSetJITCallback) UNSUPPORTED(cufftXtSetWorkArea)
UNSUPPORTED(cufftXtSetWorkAreaPolicy)
