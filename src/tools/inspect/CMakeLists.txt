lockstep_component(inspect USES lockstep_images)
# The C++ API exports its entry point.
set_target_properties(lockstep_inspect PROPERTIES CXX_VISIBILITY_PRESET default)
