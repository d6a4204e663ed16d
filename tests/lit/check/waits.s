; RUN: %expect %s --kernel k --grid 1 --block 64 --arg 'u32[256]'

; Each rule of the counters, kept and then broken. A finding counts as its own cure.
  .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
  .amdhsa_code_object_version 5
  .text
  .globl k
  .p2align 8
  .type k,@function
k:
  s_load_b64 s[4:5], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v9, 128, v1
  s_waitcnt lgkmcnt(0)
  v_add_co_u32 v10, vcc_lo, s4, v1
  v_add_co_ci_u32 v11, vcc_lo, s5, 0, vcc_lo

  ; Vector loads return in order, and stores are on a counter of their own.
  global_load_b32 v2, v1, s[4:5]
  global_load_b32 v3, v1, s[4:5]
  global_store_b32 v1, v0, s[4:5] offset:256
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v2
  v_mov_b32 v4, v3                              ; BUG: waitcnt

  ; One load may follow another into a register, but nothing else may write it.
  global_load_b32 v2, v1, s[4:5]
  global_load_b32 v2, v1, s[4:5]
  v_mov_b32 v2, 0                               ; BUG: waitcnt

  ; Every register of a wide load, also as an address or as a store's data.
  global_load_b128 v[4:7], v1, s[4:5] offset:512
  global_store_b32 v1, v7, s[4:5]               ; BUG: waitcnt
  global_load_b32 v2, v1, s[4:5] offset:512
  global_load_b32 v3, v2, s[4:5] offset:512     ; BUG: waitcnt
  s_waitcnt_vmcnt null, 0
  v_mov_b32 v4, v3

  ; The halves of a register are loaded apart.
  global_load_d16_b16 v2, v1, s[4:5]
  global_load_d16_hi_b16 v2, v1, s[4:5]
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v2                              ; BUG: waitcnt

  ; An atomic counts as a load if it returns a value.
  global_atomic_add_u32 v2, v1, v0, s[4:5] glc
  global_atomic_add_u32 v1, v0, s[4:5]
  s_waitcnt vmcnt(1)
  v_mov_b32 v4, v2                              ; BUG: waitcnt

  ; Scalar loads return in any order, and so may overtake an LDS load.
  s_load_b32 s6, s[4:5], 512
  s_load_b32 s7, s[4:5], 516
  s_waitcnt lgkmcnt(1)
  s_mov_b32 s8, s6                              ; BUG: waitcnt
  s_waitcnt lgkmcnt(0)
  ds_store_b32 v1, v0
  ds_load_b32 v2, v1
  s_load_b32 s6, s[4:5], 512
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v4, v2                              ; BUG: waitcnt
  ds_load_b32 v2, v1
  ds_store_b32 v1, v0
  s_waitcnt lgkmcnt(1)
  v_mov_b32 v4, v2
  s_waitcnt lgkmcnt(0)

  ; The wrong counter, and a flat load, which needs both.
  ds_bpermute_b32 v2, v1, v0
  s_waitcnt vmcnt(0)
  v_mov_b32 v4, v2                              ; BUG: waitcnt
  flat_load_b32 v2, v[10:11]
  s_waitcnt vmcnt(0)
  v_mov_b32 v4, v2                              ; BUG: waitcnt

  ; A load that is still on its way when the loop comes round.
  s_mov_b32 s8, 2
again:
  v_mov_b32 v4, v2                              ; BUG: waitcnt
  global_load_b32 v2, v1, s[4:5]
  s_sub_u32 s8, s8, 1
  s_cmp_lg_u32 s8, 0
  s_cbranch_scc1 again
  s_waitcnt vmcnt(0)

  ; A barrier waits for no counter.
  ds_store_b32 v1, v1
  s_barrier
  ds_load_b32 v2, v9                            ; BUG: waitcnt
  s_waitcnt lgkmcnt(0)
  s_barrier
  ds_load_b32 v2, v9
  s_barrier
  ds_store_b32 v1, v0                           ; BUG: waitcnt
  s_waitcnt lgkmcnt(0)
  s_barrier

  ; The waves of a block may be on either unit of a WGP, and then see only stores that are complete.
  global_store_b32 v1, v0, s[4:5] offset:512
  s_waitcnt_vscnt null, 0
  s_barrier
  global_load_b32 v2, v9, s[4:5] offset:512
  global_store_b32 v1, v0, s[4:5] offset:768
  s_barrier
  global_load_b32 v2, v9, s[4:5] offset:768     ; BUG: waitcnt
  s_waitcnt vmcnt(0)

  ; A flat access goes to the memory that its base is in.
  s_mov_b64 s[8:9], src_shared_base
  v_mov_b32 v7, s9
  v_mov_b32 v6, v1
  flat_store_b32 v[6:7], v1 offset:4
  v_sub_co_u32 v6, vcc_lo, v1, 256
  v_subrev_co_ci_u32 v7, vcc_lo, 0, v7, vcc_lo
  flat_store_b32 v[6:7], v1 offset:512          ; BUG: out-of-bounds
  s_waitcnt lgkmcnt(0)
  s_barrier

  ; A wave's lanes are in step, and its waves are not. LDS ends where the descriptor says.
  ds_store_b32 v1, v1
  v_xor_b32 v8, 4, v1
  ds_load_b32 v3, v8
  ds_store_b32 v1, v0 offset:256                ; BUG: race
  ds_load_b32 v5, v9 offset:256                 ; BUG: race BUG: uninitialized
  ds_load_b32 v6, v1 offset:516                 ; BUG: out-of-bounds
  s_waitcnt lgkmcnt(0)
  v_add3_u32 v3, v3, v5, v6
  global_store_b32 v1, v3, s[4:5]
  s_endpgm
  .size k, . - k

  .rodata
  .p2align 6
  .amdhsa_kernel k
    .amdhsa_group_segment_fixed_size 512
    .amdhsa_kernarg_size 8
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr 12
    .amdhsa_next_free_sgpr 16
  .end_amdhsa_kernel

  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 512
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 32
    .sgpr_count: 18
    .vgpr_count: 12
...
  .end_amdgpu_metadata
