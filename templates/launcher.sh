#!/bin/sh
# Runs team-pitfalls: the `pitfalls` on the PATH if that is no older than the release which
# requirements.txt pins, and else that release, which is installed once in the user's cache folder.
# Called as `pitfalls hook CLIENT`, it always exits 0, and installs only at a conversation's start.

self=$0
while [ -L "$self" ]; do
    link=$(readlink "$self")
    case $link in /*) self=$link ;; *) self=$(dirname "$self")/$link ;; esac
done
case $self in /* | ?:*) ;; *) self=$PWD/${self#./} ;; esac
kb=${self%/*}/..
requirements=$kb/scripts/requirements.txt
cache=${XDG_CACHE_HOME:-$HOME/.cache}/team-pitfalls
case ${OSTYPE-} in msys* | cygwin*) bin=Scripts ;; *) bin=bin ;; esac # in an environment
export PITFALLS_FALLBACK_KB="$kb"

# This runs before every tool call, so the usual path starts hardly any other program.
read_pin() {
    pin='' version=0.3.0
    [ -f "$requirements" ] && while read -r line || [ -n "$line" ]; do
        line=${line%[![:print:]]} # a carriage return
        case $line in
        *'# team-pitfalls '[0-9]*) version=${line#*pitfalls } version=${version%%[!0-9.]*} ;;
        '#'* | ???'#'* | '') ;; # also after a byte order mark
        *) pin="$pin${pin:+ }${line%% #*}" ;;
        esac
    done <"$requirements"
    commit=${pin##*@}
    case $commit in "$pin" | *[/:\ ]*) commit='' ;; esac
    url=${pin%"@$commit"}
}

# Asking takes a start of Python, so the answer is kept until the program changes.
installed_is_recent() {
    [ -x "$installed" ] && ! [ "$installed" -ef "$self" ] || return
    [ "$cache/installed" -nt "$installed" ] && read -r found path <"$cache/installed"
    if [ "${path-}" != "$installed" ]; then
        found=$("$installed" --version </dev/null 2>/dev/null) || return
        found=${found##* }
        { mkdir -p "$cache" && printf '%s %s\n' "$found" "$installed" >"$cache/installed"; } 2>/dev/null
    fi
    [ "$found" = "$version" ] ||
        [ "$(printf '%s\n' "$found" "$version" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$version" ]
}

# Each clone remembers the URL and the program that it last used, where no commit can change them.
read_last_use() {
    git_folder=$kb/../.git
    if [ -e "$kb/.git" ] || ! [ -d "$git_folder" ]; then
        git_folder=$(git -C "$kb" rev-parse --git-common-dir 2>/dev/null) || git_folder=.
        case $git_folder in .) git_folder=$cache ;; /* | ?:/*) ;; *) git_folder=$kb/$git_folder ;; esac
    fi
    last_use=$git_folder/pitfalls/last-release
    last_url=$url last_program=''
    [ -s "$last_use" ] && { read -r last_url && read -r last_program; } <"$last_use"
}

remember_use() {
    [ "$last_url" = "$url" ] && [ "$last_program" != "$program" ] || return 0
    { mkdir -p "${last_use%/*}" && printf '%s\n' "$url" "$program" >"$last_use"; } 2>/dev/null
}

# `ready` names an environment, and is written only once that is whole.
find_pinned() {
    [ -s "$release/ready" ] && read -r name <"$release/ready" &&
        [ -x "$release/$name/$bin/python" ] && program=$release/$name/$bin/pitfalls
}

# The Pythons for which our libraries have wheels come first.
find_python() {
    for python in ${PYTHON:+"$PYTHON"} python3.14 python3.13 python3.12 python3.11 python3 python py; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    python=''
    return 1
}

build_environment() {
    export GIT_TERMINAL_PROMPT=0 SSH_ASKPASS_REQUIRE=never
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE PYTHONPATH
    cd "$release" || return # so that none of the project's settings or modules apply
    if command -v uv >/dev/null; then
        uv venv --quiet --no-project --python "${PYTHON:->=3.11,<3.15}" "$1" &&
            uv pip install --quiet --python "$1" --requirement "$requirements" && return
    fi
    # A library's newest release may have no wheel for this system, and need a compiler.
    find_python && "$python" -m venv --clear "$1" && "$1/$bin/python" -m pip install --quiet \
        --disable-pip-version-check --no-input --retries 1 --prefer-binary -r "$requirements"
}

# Each process builds in a folder of its own, so a kill or a lost lock spoils nothing.
install_pinned() {
    trouble="$release cannot be written"
    mkdir -p "$release" 2>/dev/null && [ -w "$release" ] || return
    waited=0
    until (set -C && echo $$ >"$release/lock") 2>/dev/null; do
        owner=$(cat "$release/lock" 2>/dev/null)
        if [ "$waited" -gt 120 ]; then
            break
        elif [ -n "$owner" ] && ! kill -0 "$owner" 2>/dev/null; then
            rm -rf "$release/lock" "$release/env-$owner" 2>/dev/null
        else
            sleep 1
        fi
        waited=$((waited + 1))
    done
    if ! find_pinned; then
        if (build_environment "$release/env-$$") </dev/null >"$release/log" 2>&1 &&
            [ -x "$release/env-$$/$bin/pitfalls" ]; then
            echo "env-$$" >"$release/ready-$$" && mv "$release/ready-$$" "$release/ready"
        else
            trouble="$(grep -iE 'fatal:|error:|×' "$release/log" | head -n 1 | cut -c 1-200) (see $release/log)"
            rm -rf "$release/env-$$"
        fi
    fi
    rm -f "$release/lock"
    find_pinned
}

# Sets `program`, or else `trouble`.
set_up() {
    if [ -z "$pin" ]; then
        trouble="$requirements pins no release."
    elif [ "$last_url" != "$url" ]; then
        trouble="the pin now names $url, and this clone used $last_url. Nothing was installed."
        trouble="$trouble If you trust the change, delete $last_use"
    elif ! command -v uv >/dev/null && ! find_python; then
        trouble="it needs Python 3.11 or newer, or uv, and found neither."
    elif ! install_pinned; then
        trouble="$pin could not be installed: $trouble. The next conversation tries again."
    fi
    trouble=$(printf %s "${trouble-}" | sed 's|\(https*://\)[^/ ]*@|\1|g') # no password is shown
    [ -n "$program" ]
}

# Prints a message in the form that a client takes. Where it shows none, the model passes it on.
tell_user() {
    text=$(printf %s "$2" | LC_ALL=C tr -d '\000-\037' | sed 's/[\\"]/\\&/g')
    case $1 in
    copilot) printf '{"systemMessage":"%s","additionalContext":"Tell the user: %s"}\n' "$text" "$text" ;;
    cursor) printf '{"user_message":"%s","additional_context":"Tell the user: %s"}\n' "$text" "$text" ;;
    opencode | openclaw) printf '{"notice":"%s"}\n' "$text" ;;
    *) printf '{"systemMessage":"%s"}\n' "$text" ;;
    esac
}

starts_a_conversation() {
    printf %s "$1" | grep -qE '"hook_?[eE]vent_?[nN]ame": *"[sS]essionStart"|^\{"first":true' &&
        ! printf %s "$1" | grep -qE '"source": *"compact"'
}

read_pin
read_last_use
installed=$(command -v pitfalls) program=''
if installed_is_recent; then
    program=$installed
else
    export PITFALLS_LAUNCHER="$self" # so that the agent is told how to run us
    release=$cache/$(printf '%.150s@%s' "${url#*://*@}" "$commit" | LC_ALL=C tr -cs 'A-Za-z0-9.' -)
    [ "$last_url" = "$url" ] && find_pinned
fi

if [ "${1-}" != hook ]; then
    if [ -z "$program" ]; then
        echo "pitfalls: setting up (once); this takes about half a minute" >&2
        set_up || { printf 'pitfalls: %s\n' "$trouble" >&2 && exit 2; }
    fi
    remember_use
    exec "$program" "$@"
fi

cannot_run='team-pitfalls could not start, so no lesson is in force. Run: sh .lessons/scripts/pitfalls doctor'
if [ -n "$program" ]; then
    remember_use
    "$program" "$@" || tell_user "${2-}" "$cannot_run"
    exit 0
fi

event=$(cat)
if ! starts_a_conversation "$event"; then
    program=$last_program # such as after a switch to a branch with another pin
elif ! set_up; then
    tell_user "${2-}" "team-pitfalls: $trouble"
    exit 0
else
    remember_use
fi
if [ -x "$program" ]; then
    printf '%s\n' "$event" | "$program" "$@" || tell_user "${2-}" "$cannot_run"
else
    echo '{}'
fi
exit 0
