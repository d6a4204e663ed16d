# cmake -DINPUT=in.ll -DOUTPUT=out.ll [-DANY_TARGET=ON] -P make_portable.cmake
#
# Removes what ties LLVM text to one GPU model, wave size or denormal mode: the library's functions
# take those from the program that they are linked into. ANY_TARGET is for libclc, and also unties it
# from its vendor.

file(READ ${INPUT} text)
string(REGEX REPLACE " \"(frame-pointer|target-cpu|target-features|denormal-fp-math(-f32)?|uniform-work-group-size)\"=\"[^\"]*\""
       "" text "${text}")
string(REGEX REPLACE "\n!(llvm\\.module\\.flags|llvm\\.ident|nvvm[a-z.]*|opencl[a-z.]*) = [^\n]*" "" text "${text}")
string(REGEX REPLACE "\n@(__hip_cuid_[0-9a-f]*|llvm\\.compiler\\.used) = [^\n]*" "" text "${text}")
# OpenCL lets division and square roots be inexact.
string(REGEX REPLACE ", !fpmath ![0-9]+" "" text "${text}")
if(ANY_TARGET)
  string(REGEX REPLACE "\ntarget (triple|datalayout) = [^\n]*" "" text "${text}")
  # Always fused, whatever the target and optimisation level.
  string(REGEX REPLACE "\ndeclare [a-z]+ @llvm\\.fmuladd[^\n]*" "" text "${text}")
  string(REPLACE "@llvm.fmuladd." "@llvm.fma." text "${text}")
  # Tables move to global memory: the constant bank is small, and slow when lanes differ.
  string(REPLACE "addrspace(4)" "addrspace(1)" text "${text}")
endif()
file(WRITE ${OUTPUT} "${text}")
