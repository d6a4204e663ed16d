_lockstep() {
  local word words=()
  # bash makes three words of --engine=jit, and replaces only the last.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" --complete "${words[@]}" "${2#=}" 2>/dev/null)
}
complete -o default -F _lockstep lockstep
