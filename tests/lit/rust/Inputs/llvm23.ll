; The source of llvm23.bc, which LLVM 23.1 wrote. It has an attribute with an operand that 22 does
; not know, and a longer compile unit.
target triple = "x86_64-unknown-linux-gnu"

@name = private constant [5 x i8] c"newer"

declare void @lockstep.rust.begin_kernel(ptr, i64, ptr, i64, ptr, i64, i64)

define void @store(ptr dead_on_return(4) align 4 %place, i32 range(i32 0, 50) %value) {
  store volatile i32 %value, ptr %place
  ret void
}

define void @entry() !dbg !3 {
  call void @lockstep.rust.begin_kernel(ptr @name, i64 5, ptr @name, i64 0, ptr @name, i64 0, i64 0), !dbg !5
  call void @store(ptr inttoptr (i64 4096 to ptr), i32 42), !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "newer.rs", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "entry", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 7, scope: !3)
