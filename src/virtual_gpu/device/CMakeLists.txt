lockstep_component(device USES lockstep_engine lockstep_interpreter lockstep_settings)
# For lockstep/device/launch_abi.h.
target_include_directories(lockstep_device SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/sdk/include)
