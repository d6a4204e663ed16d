// The symbol behind each driver function whose interface has changed over time, or that has a
// variant in which stream 0 means the calling thread's own stream.
#ifndef __LOCKSTEP_DRIVER_SYMBOLS_H__
#define __LOCKSTEP_DRIVER_SYMBOLS_H__

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __LOCKSTEP_PTDS(symbol) symbol##_ptds
#define __LOCKSTEP_PTSZ(symbol) symbol##_ptsz
#else
#define __LOCKSTEP_PTDS(symbol) symbol
#define __LOCKSTEP_PTSZ(symbol) symbol
#endif

#define cuGetProcAddress cuGetProcAddress_v2
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#define cuDeviceTotalMem cuDeviceTotalMem_v2
#define cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2
#define cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2
#define cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2
#define cuCtxCreate cuCtxCreate_v4
#define cuCtxDestroy cuCtxDestroy_v2
#define cuCtxPushCurrent cuCtxPushCurrent_v2
#define cuCtxPopCurrent cuCtxPopCurrent_v2
#define cuModuleGetGlobal cuModuleGetGlobal_v2
#define cuLinkCreate cuLinkCreate_v2
#define cuLinkAddData cuLinkAddData_v2
#define cuLinkAddFile cuLinkAddFile_v2
#define cuLaunchKernel __LOCKSTEP_PTSZ(cuLaunchKernel)
#define cuLaunchCooperativeKernel __LOCKSTEP_PTSZ(cuLaunchCooperativeKernel)
#define cuLaunchKernelEx __LOCKSTEP_PTSZ(cuLaunchKernelEx)
#define cuLaunchHostFunc __LOCKSTEP_PTSZ(cuLaunchHostFunc)
#define cuMemAlloc cuMemAlloc_v2
#define cuMemAllocPitch cuMemAllocPitch_v2
#define cuMemFree cuMemFree_v2
#define cuMemAllocHost cuMemAllocHost_v2
#define cuMemHostRegister cuMemHostRegister_v2
#define cuMemHostGetDevicePointer cuMemHostGetDevicePointer_v2
#define cuMemGetInfo cuMemGetInfo_v2
#define cuMemGetAddressRange cuMemGetAddressRange_v2
#define cuMemPrefetchAsync __LOCKSTEP_PTSZ(cuMemPrefetchAsync_v2)
#define cuMemAdvise cuMemAdvise_v2
#define cuStreamAttachMemAsync __LOCKSTEP_PTSZ(cuStreamAttachMemAsync)
#define cuMemAllocAsync __LOCKSTEP_PTSZ(cuMemAllocAsync)
#define cuMemAllocFromPoolAsync __LOCKSTEP_PTSZ(cuMemAllocFromPoolAsync)
#define cuMemFreeAsync __LOCKSTEP_PTSZ(cuMemFreeAsync)
#define cuMemcpy __LOCKSTEP_PTDS(cuMemcpy)
#define cuMemcpyHtoD __LOCKSTEP_PTDS(cuMemcpyHtoD_v2)
#define cuMemcpyDtoH __LOCKSTEP_PTDS(cuMemcpyDtoH_v2)
#define cuMemcpyDtoD __LOCKSTEP_PTDS(cuMemcpyDtoD_v2)
#define cuMemcpyPeer __LOCKSTEP_PTDS(cuMemcpyPeer)
#define cuMemcpyPeerAsync __LOCKSTEP_PTSZ(cuMemcpyPeerAsync)
#define cuMemcpy2D __LOCKSTEP_PTDS(cuMemcpy2D_v2)
#define cuMemcpy2DUnaligned __LOCKSTEP_PTDS(cuMemcpy2DUnaligned_v2)
#define cuMemcpy3D __LOCKSTEP_PTDS(cuMemcpy3D_v2)
#define cuMemcpyAsync __LOCKSTEP_PTSZ(cuMemcpyAsync)
#define cuMemcpyHtoDAsync __LOCKSTEP_PTSZ(cuMemcpyHtoDAsync_v2)
#define cuMemcpyDtoHAsync __LOCKSTEP_PTSZ(cuMemcpyDtoHAsync_v2)
#define cuMemcpyDtoDAsync __LOCKSTEP_PTSZ(cuMemcpyDtoDAsync_v2)
#define cuMemcpy2DAsync __LOCKSTEP_PTSZ(cuMemcpy2DAsync_v2)
#define cuMemcpy3DAsync __LOCKSTEP_PTSZ(cuMemcpy3DAsync_v2)
#define cuMemsetD8 __LOCKSTEP_PTDS(cuMemsetD8_v2)
#define cuMemsetD2D8 __LOCKSTEP_PTDS(cuMemsetD2D8_v2)
#define cuMemsetD16 __LOCKSTEP_PTDS(cuMemsetD16_v2)
#define cuMemsetD2D16 __LOCKSTEP_PTDS(cuMemsetD2D16_v2)
#define cuMemsetD32 __LOCKSTEP_PTDS(cuMemsetD32_v2)
#define cuMemsetD2D32 __LOCKSTEP_PTDS(cuMemsetD2D32_v2)
#define cuMemsetD8Async __LOCKSTEP_PTSZ(cuMemsetD8Async)
#define cuMemsetD2D8Async __LOCKSTEP_PTSZ(cuMemsetD2D8Async)
#define cuMemsetD16Async __LOCKSTEP_PTSZ(cuMemsetD16Async)
#define cuMemsetD2D16Async __LOCKSTEP_PTSZ(cuMemsetD2D16Async)
#define cuMemsetD32Async __LOCKSTEP_PTSZ(cuMemsetD32Async)
#define cuMemsetD2D32Async __LOCKSTEP_PTSZ(cuMemsetD2D32Async)
#define cuStreamDestroy cuStreamDestroy_v2
#define cuStreamGetFlags __LOCKSTEP_PTSZ(cuStreamGetFlags)
#define cuStreamGetPriority __LOCKSTEP_PTSZ(cuStreamGetPriority)
#define cuStreamGetId __LOCKSTEP_PTSZ(cuStreamGetId)
#define cuStreamGetCtx __LOCKSTEP_PTSZ(cuStreamGetCtx)
#define cuStreamGetDevice __LOCKSTEP_PTSZ(cuStreamGetDevice)
#define cuStreamQuery __LOCKSTEP_PTSZ(cuStreamQuery)
#define cuStreamSynchronize __LOCKSTEP_PTSZ(cuStreamSynchronize)
#define cuStreamWaitEvent __LOCKSTEP_PTSZ(cuStreamWaitEvent)
#define cuStreamAddCallback __LOCKSTEP_PTSZ(cuStreamAddCallback)
#define cuEventDestroy cuEventDestroy_v2
#define cuEventRecord __LOCKSTEP_PTSZ(cuEventRecord)
#define cuEventRecordWithFlags __LOCKSTEP_PTSZ(cuEventRecordWithFlags)
#define cuEventElapsedTime cuEventElapsedTime_v2
#define cuStreamBeginCapture __LOCKSTEP_PTSZ(cuStreamBeginCapture_v2)
#define cuStreamEndCapture __LOCKSTEP_PTSZ(cuStreamEndCapture)
#define cuStreamIsCapturing __LOCKSTEP_PTSZ(cuStreamIsCapturing)
#define cuStreamGetCaptureInfo __LOCKSTEP_PTSZ(cuStreamGetCaptureInfo_v3)
#define cuGraphAddKernelNode cuGraphAddKernelNode_v2
#define cuGraphAddDependencies cuGraphAddDependencies_v2
#define cuGraphKernelNodeSetParams cuGraphKernelNodeSetParams_v2
#define cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2
#define cuGraphExecUpdate cuGraphExecUpdate_v2
#define cuGraphUpload __LOCKSTEP_PTSZ(cuGraphUpload)
#define cuGraphLaunch __LOCKSTEP_PTSZ(cuGraphLaunch)
#define cuArrayCreate cuArrayCreate_v2
#define cuArray3DCreate cuArray3DCreate_v2
#define cuArrayGetDescriptor cuArrayGetDescriptor_v2
#define cuArray3DGetDescriptor cuArray3DGetDescriptor_v2
#define cuMemcpyHtoA __LOCKSTEP_PTDS(cuMemcpyHtoA_v2)
#define cuMemcpyDtoA __LOCKSTEP_PTDS(cuMemcpyDtoA_v2)
#define cuMemcpyAtoH __LOCKSTEP_PTDS(cuMemcpyAtoH_v2)
#define cuMemcpyAtoD __LOCKSTEP_PTDS(cuMemcpyAtoD_v2)
#define cuMemcpyAtoA __LOCKSTEP_PTDS(cuMemcpyAtoA_v2)
#define cuMemcpyHtoAAsync __LOCKSTEP_PTSZ(cuMemcpyHtoAAsync_v2)
#define cuMemcpyAtoHAsync __LOCKSTEP_PTSZ(cuMemcpyAtoHAsync_v2)
#define cuGraphInstantiate cuGraphInstantiateWithFlags

#endif
