; RUN: %S/Inputs/inspect-body %s --code | FileCheck %s --implicit-check-not='VGPR bank'
; RUN: %S/Inputs/inspect-body %s --json - | FileCheck %s --check-prefix=JSON

; CHECK: 64 bytes of s_code_end, where prefetch needs 256
; JSON: {"version":1,"target":"gfx1100","code_end_bytes":64,"kernels":[{"name":"k",
; JSON-SAME: {"kind":"clause","text":"the next 2 instructions issue together","related":[1,2]}

  s_clause 1                               ; CHECK: the next 2 instructions issue together
  global_load_b128 v[4:7], v0, s[0:1]      ; CHECK: 4 adjacent words in one access
  global_load_b32 v1, v0, s[0:1] glc       ; CHECK: glc: misses the caches before L2
  global_store_b32 v0, v0, s[0:1] slc dlc  ; CHECK: slc: streams through L2
                                           ; CHECK: dlc: not kept in the Infinity Cache
  global_atomic_or_b32 v2, v0, v0, s[0:1] glc ; CHECK: glc: returns the old value
  ds_load_2addr_b64 v[8:11], v0 offset1:4  ; CHECK: two 8-byte accesses in one instruction
  scratch_store_b32 off, v0, off           ; CHECK: scratch memory
  v_dual_mov_b32 v12, v13 :: v_dual_add_f32 v15, v14, v14 ; CHECK: VOPD pair
  v_fma_f32 v0, v17, v21, v25              ; CHECK: v17, v21, v25 share VGPR bank 1
  v_fmac_f32 v18, v22, v23                 ; CHECK: v18, v22 share VGPR bank 2
  v_fma_f32 v16, v16, v16, v17
  s_endpgm
  .fill 16, 4, 0xbf9f0000
