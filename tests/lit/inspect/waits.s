; RUN: %S/Inputs/inspect-body %s --code | FileCheck %s

; Vector loads finish in order, and stores have a counter of their own.
  global_load_b32 v1, v0, s[0:1]           ; CHECK: [[A:0x[0-9a-f]+]] {{.*}} global_load_b32 v1
  global_store_b32 v0, v0, s[0:1]          ; CHECK: [[STORE:0x[0-9a-f]+]] {{.*}} global_store
  global_atomic_add_u32 v2, v0, v0, s[0:1] glc ; CHECK: [[B:0x[0-9a-f]+]] {{.*}} global_atomic
  global_atomic_add_u32 v0, v0, s[0:1]     ; CHECK: [[BLIND:0x[0-9a-f]+]] {{.*}} global_atomic
  global_load_b32 v3, v0, s[0:1]           ; CHECK: [[C:0x[0-9a-f]+]] {{.*}} global_load_b32 v3
  s_waitcnt vmcnt(1)                       ; CHECK: vmcnt 3 -> 1: waits for [[A]], [[B]]{{$}}
  s_waitcnt vmcnt(1)                       ; CHECK: vmcnt 1 -> 1: nothing to wait for
  s_waitcnt vmcnt(0)                       ; CHECK: vmcnt 1 -> 0: waits for [[C]]{{$}}
  s_waitcnt_vscnt null, 0                  ; CHECK: vscnt 2 -> 0: waits for [[STORE]], [[BLIND]]{{$}}

; Scalar loads finish in any order; LDS loads in order.
  s_load_b32 s4, s[0:1], 0                 ; CHECK: [[A:0x[0-9a-f]+]] {{.*}} s_load_b32 s4
  s_load_b32 s5, s[0:1], 4                 ; CHECK: [[B:0x[0-9a-f]+]] {{.*}} s_load_b32 s5
  s_waitcnt lgkmcnt(1)                     ; CHECK: lgkmcnt 2 -> 1: no load is sure to be done
  s_waitcnt lgkmcnt(0)                     ; CHECK: -> 0: waits for [[A]], [[B]]{{$}}
  ds_load_b32 v1, v0                       ; CHECK: [[A:0x[0-9a-f]+]] {{.*}} ds_load_b32 v1
  ds_load_b32 v2, v0                       ; CHECK: [[B:0x[0-9a-f]+]] {{.*}} ds_load_b32 v2
  s_waitcnt lgkmcnt(1)                     ; CHECK: lgkmcnt 2 -> 1: waits for [[A]]{{$}}

; A flat load is in both counters.
  flat_load_b32 v3, v[4:5]                 ; CHECK: [[FLAT:0x[0-9a-f]+]] {{.*}} flat_load_b32
  s_waitcnt vmcnt(0) lgkmcnt(0)            ; CHECK: vmcnt 1 -> 0: waits for [[FLAT]]{{$}}
                                           ; CHECK: lgkmcnt 2 -> 0: waits for [[B]], [[FLAT]]{{$}}

; The first trip waits for the load before the loop, and the others for the previous trip's.
  global_load_b32 v1, v0, s[0:1]           ; CHECK: [[A:0x[0-9a-f]+]] {{.*}} global_load_b32 v1
.Lloop:
  s_waitcnt vmcnt(0)                       ; CHECK: vmcnt 1 -> 0: waits for [[A]], [[B:0x[0-9a-f]+]]
                                           ; CHECK-NEXT: stalls ~319 cycles
  global_load_b32 v1, v1, s[0:1]           ; CHECK: [[B]] {{.*}} global_load_b32 v1
  s_cbranch_scc1 .Lloop
  s_endpgm
