# cmake -DNM=... -DLIBRARIES=... -DOUTPUT=... -P: writes FORWARD("library", name) for each function.
set(lines "")
foreach(library IN LISTS LIBRARIES)
  execute_process(COMMAND ${NM} --dynamic --defined-only ${library}
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  get_filename_component(file ${library} NAME)
  string(REGEX MATCHALL " [TWi] (cu|__|hip|nv|nccl)[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " . (.+)" "FORWARD(\"${file}\", \\1)\n")
  string(APPEND lines ${names})
endforeach()
string(REPLACE "cublas.so.13\", cublasLt" "cublasLt.so.13\", cublasLt" lines "${lines}")
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${lines}")
