; RUN: %S/Inputs/inspect-body %s --code | FileCheck %s

; The manual's own example.
  v_mov_b32 v3, v0                 ; CHECK: [[MOV:0x[0-9a-f]+]] {{.*}} v_mov_b32_e32 v3
  v_lshlrev_b32 v30, 1, v31
  v_lshlrev_b32 v24, 1, v25
  s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_1)
                                   ; CHECK: [[ADD:0x[0-9a-f]+]] needs the result of [[MOV]]
                                   ; CHECK: [[MUL:0x[0-9a-f]+]] needs the result of [[SUB:0x[0-9a-f]+]]
  v_add_f32 v0, v1, v3             ; CHECK: [[ADD]] {{.*}} v_add_f32
  v_sub_f32 v11, v9, v9            ; CHECK: [[SUB]] {{.*}} v_sub_f32
  v_mul_f32 v10, v13, v11          ; CHECK: [[MUL]] {{.*}} v_mul_f32

; Transcendental instructions are counted apart, and scalar ones are not counted back at all.
  v_rcp_f64 v[4:5], v[2:3]         ; CHECK: [[RCP:0x[0-9a-f]+]] {{.*}} v_rcp_f64
  v_sqrt_f32 v6, v1
  s_mov_b32 s0, 1                  ; CHECK: [[S:0x[0-9a-f]+]] {{.*}} s_mov_b32
  s_delay_alu instid0(SALU_CYCLE_1) ; CHECK: needs the result of [[S]]
  v_mov_b32 v7, s0
  s_delay_alu instid0(TRANS32_DEP_2) | instid1(VALU_DEP_2)
                                   ; CHECK: needs the result of [[RCP]]
                                   ; CHECK: needs the result of [[MUL]]
  v_add_f32 v0, v4, v10            ; CHECK: [[ADD:0x[0-9a-f]+]] {{.*}} v_add_f32

; Instructions that were branched over do not count, so each path has its own producer.
  s_cbranch_scc1 .Lover
  v_mov_b32 v0, 1                  ; CHECK: [[MOV:0x[0-9a-f]+]] {{.*}} v_mov_b32_e32 v0
.Lover:
  s_delay_alu instid0(VALU_DEP_1)  ; CHECK: needs the result of [[ADD]], [[MOV]]
  v_mov_b32 v1, v0
  s_endpgm
