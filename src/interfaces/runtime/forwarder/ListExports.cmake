# cmake -DNM=... -DLIBRARY=... -DOUTPUT=... -P: writes FORWARD(name) for each function of LIBRARY.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[0-9a-f]+ . ([A-Za-z0-9_]+)" "FORWARD(\\1)" lines "${symbols}")
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${lines}")
