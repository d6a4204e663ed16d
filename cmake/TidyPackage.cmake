# Run by CPack on the files of a package, which must serve any machine and any user.

cmake_policy(VERSION 3.25)
set(root ${CPACK_TEMPORARY_DIRECTORY})

# Whatever the builder's umask was.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
