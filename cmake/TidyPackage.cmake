# Run by CPack on the files of a package, which must serve any machine and any user.

cmake_policy(VERSION 3.25)
set(root ${CPACK_TEMPORARY_DIRECTORY})

# A link to this machine's copy of CCCL would lead nowhere on another.
file(GLOB_RECURSE files ${root}/*)
foreach(file IN LISTS files)
  if(IS_SYMLINK ${file})
    file(READ_SYMLINK ${file} destination)
    if(IS_ABSOLUTE ${destination})
      file(REMOVE ${file})
    endif()
  endif()
endforeach()

# Whatever the builder's umask was.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
