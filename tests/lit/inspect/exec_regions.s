; RUN: %S/Inputs/inspect-body %s --code | FileCheck %s

; CHECK: branches 1 uniform, 3 divergent {{.*}}, 1 waterfall loop

  s_cbranch_scc0 .Lloop               ; CHECK: s_cbranch_scc0 {{.*}} uniform branch
  s_and_saveexec_b32 s2, vcc_lo       ; CHECK: [[IF:0x[0-9a-f]+]] {{.*}} divergent branch; lanes merge at [[END:0x[0-9a-f]+]]
  s_xor_b32 s2, exec_lo, s2           ; CHECK: {{[0-9]}} | s_xor_b32
  s_mov_b32 s3, exec_lo
  v_cmpx_eq_u32 1, v0                 ; CHECK: [[INNER:0x[0-9a-f]+]] {{.*}} | v_cmpx{{.*}} divergent branch
  v_mov_b32 v1, 1                     ; CHECK: {{[0-9]}} || v_mov_b32_e32 v1, 1
  s_or_b32 exec_lo, exec_lo, s3       ; CHECK: {{[0-9]}} | s_or_b32 {{.*}} merge point of the branch at [[INNER]]
  s_and_not1_saveexec_b32 s2, s2      ; CHECK: other side of the branch at [[IF]]
  v_mov_b32 v1, 2                     ; CHECK: {{[0-9]}} | v_mov_b32_e32 v1, 2
  s_or_b32 exec_lo, exec_lo, s2       ; CHECK: [[END]] {{[0-9 ]+}} s_or_b32 {{.*}} merge point of the branch at [[IF]]

.Lloop:
  v_cmp_eq_u32 vcc_lo, v1, v0
  s_or_b32 s4, vcc_lo, s4
  s_and_not1_b32 exec_lo, exec_lo, s4 ; CHECK: divergent loop: lanes that are done leave; lanes merge at [[END:0x[0-9a-f]+]]
  s_cbranch_execnz .Lloop
  s_or_b32 exec_lo, exec_lo, s4       ; CHECK: [[END]] {{[0-9 ]+}} s_or_b32

  s_mov_b32 s5, exec_lo
.Lwaterfall:
  v_readfirstlane_b32 s6, v0          ; CHECK: [[TOP:0x[0-9a-f]+]] {{.*}} | v_readfirstlane_b32
  v_cmp_eq_u32 vcc_lo, s6, v0
  s_and_saveexec_b32 s7, vcc_lo
  s_xor_b32 exec_lo, exec_lo, s7
  s_cbranch_execnz .Lwaterfall        ; CHECK: waterfall loop from [[TOP]]
  s_mov_b32 exec_lo, s5               ; CHECK: {{[0-9] +}}s_mov_b32 exec_lo, s5
  s_endpgm
