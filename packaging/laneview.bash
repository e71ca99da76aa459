# shellcheck shell=bash
# Bash completion. Commands and options are taken from the program's own help, so they cannot go out of date.
_laneview() {
    local current=${COMP_WORDS[COMP_CWORD]} commands command='' words=''
    commands=$("$1" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')
    [ "$COMP_CWORD" -gt 1 ] && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && command=${COMP_WORDS[1]}
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --align) words='auto step raw' ;;
    --renderer) words='auto gl software' ;;
    --theme) words='dark light' ;;
    --scaling) words='strong weak' ;;
    --colour) words='kind class duration' ;;
    --by) words='kind class' ;;
    --format | --swift-release) words=$("$1" stats "$3" '?' 2>&1 | sed 's/.*one of //; s/ (.*//; s/,//g') ;;
    *)
        if [[ $current == -* ]]; then
            words=$("$1" ${command:+"$command"} --help 2>&1 | grep -E '^ +-' | grep -oE ' --?[a-z][a-z-]*')
        elif [ "$COMP_CWORD" = 1 ]; then
            words=$commands
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    [[ $words == "$commands" ]] && mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$current")
    return 0
}

# Starting this one would start MPI, so its options are taken from those of laneview.
_laneview_mpi() {
    if [ "$COMP_CWORD" = 1 ]; then mapfile -t COMPREPLY < <(compgen -W "pack stats explain" -- "$2"); else _laneview "${1%-mpi}" "$2" "$3"; fi
}
complete -o default -o filenames -F _laneview laneview
complete -o default -o filenames -F _laneview_mpi laneview-mpi
