; RUN: %S/Inputs/inspect-body %s --dependencies | FileCheck %s

; The columns after the address are the VGPRs and SGPRs that are live before the instruction.
  v_mov_b32 v1, s2                    ; CHECK: [[A:0x[0-9a-f]+]] 1 3 v_mov_b32_e32 v1, s2
  v_add_nc_u32 v2, v1, v0             ; CHECK: [[B:0x[0-9a-f]+]] 2 2 v_add_nc_u32_e32 v2
                                      ; CHECK: RAW v1 [[A]]{{$}}
  v_mov_b32 v1, 5                     ; CHECK: 2 2 v_mov_b32_e32 v1, 5
                                      ; CHECK: WAR v1 [[B]], WAW v1 [[A]]{{$}}

; The lanes that skip the branch keep their v1, although the others overwrite it.
  v_cmp_eq_u32 vcc_lo, 0, v2          ; CHECK: 3 2 v_cmp_eq_u32
  s_and_saveexec_b32 s3, vcc_lo       ; CHECK: 2 3 s_and_saveexec_b32
  v_mov_b32 v1, 7                     ; CHECK: 2 3 | v_mov_b32_e32 v1, 7
  s_or_b32 exec_lo, exec_lo, s3       ; CHECK: 2 3 s_or_b32
  global_store_b32 v0, v1, s[0:1]     ; CHECK: 2 2 global_store_b32
  s_endpgm                            ; CHECK: 0 0 s_endpgm
