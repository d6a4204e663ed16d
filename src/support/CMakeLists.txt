lockstep_component(support USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} ${LOCKSTEP_XXHASH}
                   ${LOCKSTEP_ELF}
                   EXCLUDE guest/guest.cpp)
target_include_directories(lockstep_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
