// nvcuda::wmma: a warp multiplies small matrices. Which lane holds which element is unspecified.
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#ifdef __LOCKSTEP_SINGLE_SOURCE__

#ifdef __LOCKSTEP_AMDGCN__
#include "lockstep/wmma/amdgcn.h"
#else
#include "lockstep/wmma/nvptx.h"
#endif

#endif

#endif
