function __lockstep_candidates
    set -l typed (commandline -ct)
    lockstep --complete (commandline -opc)[2..] "$typed" 2>/dev/null
end
complete -c lockstep -f -n '__lockstep_candidates | string length -q' -a '(__lockstep_candidates)'
