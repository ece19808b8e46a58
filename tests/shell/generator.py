"""Seeded bash scripts, made of awkward parts, whose only effect is to run the program `stub`.

Each `stub` has a number of its own as its first argument. In a plain script, every one that bash
could reach does run. With `branching`, which ones run depends on which ones fail.
"""

import random
import shlex

# Words whose values follow from the script's first line.
PRELUDE = "A='x y'; B=one; E=; L=(p 'q r'); set -- s 't u'\n"
WORDS = [
    *(
        "plain",
        "-f",
        "--key=value",
        "订单",
        "a#b",
        "50%",
        "x=y",
        "if",
        "done",
        "}",
        "{}",
        "[",
        "]]",
    ),
    *(
        "'a b'",
        '"a b"',
        "a\\ b",
        "''",
        '"it\'s"',
        "'say \"hi\"'",
        "a'b'\"c\"",
        "\\;",
        "'$A'",
        "\\$A",
    ),
    *('"\\$(stub 0)"', "'`stub 0`'", '"a\\b"', '"\\\\"', "$'a\\tb'", "$'it\\'s'", "$'\\x41'", "$"),
    *('"$A"', "$A", "${B}s", '"${B}"s', "$E", '"$E"', "a$A", "${E:-d}", "${B:-d}", '"${E-d}"'),
    *('"${L[@]}"', "${L[@]}", '"${L[*]}"', "${L[1]}", '"$@"', "$1", '"$2"', '"$*"', '"a$@b"'),
    *(
        "{a,b}",
        "x{a,b{c,d}}y",
        "{1..3}",
        "{a}",
        "{a,b",
        "'{a,b}'",
        "a{,b}",
        "{a,'b c'}",
        "{08..10}",
    ),
    *("$(echo a b)", '"$(echo a  b)"', "`echo c`", '"$(printf %s-%s a b)"', "lo\\\nng", '"a\nb"'),
    *("\"$(cat <<'END'\nit's (x\nEND\n)\"", '"$(echo ")")"', "$(echo 'a' # )\n)", '"a;b|c&d"'),
]
# None of these runs a stub.
NOISE = [
    "# don't; stub 0",
    "echo stub 0 >/dev/null",
    "echo \"${PWD##*/} ${#PWD} ${B/o/'}'} ${B:1:2}\" >/dev/null",
    ": $((1 + (2 << 3))) $(( B == 1 ? 2 : 3 ))",
    "(( n = 1 << 2 ))",
    "[[ -n ${HOME:-} && ( a < b || $B =~ ^(o|#)n ) ]]",
    "files=(a\n  'b c' # )\n)",
    "declare -a more=(stub 0)",
    "unused() { stub 0; }",
    "function other {\n stub 0\n}",
    "cat >/dev/null <<'END'\n$(stub 0)\n END\nEND",
    "cat <<-A >/dev/null <<B\n\tstub 0\n\tA\n\\$(stub 0) it's \\\nB\nB",
    "cat <<< 'stub 0' | cat | cat >/dev/null 2>&1",
    "false && stub 0",
    "true || stub 0",
    "if false; then stub 0; fi",
    "for x in; do stub 0; done",
    "(exit 0; stub 0)",
    "command -v stub >/dev/null",
    "bash -n -c 'stub 0'",
]
# `{0}` and `{1}` are statements, `{c}` a simple command, and `{q}` a statement in quotes.
PLAIN = [
    *("{0}\n{1}", "{c}; {0}", "{c} && {c}", "{c} &&\n  # why\n  {c}", "{c} | {c} |& {c}"),
    *(
        "( {0}\n)",
        "{{ {0}\n}} >/dev/null 2>&1",
        "{c} & wait",
        "! {c}",
        "time -p {c}",
        "( ({c}); {c})",
    ),
    *("(({c}); {c})", "x=$( {0}\n)", ': "$( {0}\n)"', ": $(({c}) | cat)", ": ${{U:-$({c})}}"),
    *("cat <( {0}\n) >/dev/null", "cat >/dev/null <<END\n  $({c})\nEND", "X=1 {c} </dev/null"),
    *("if {c}; then {0}\nfi", "if false\nthen :\nelif true; then {0}\nelse stub 0; fi"),
    *("for x in 1 2; do {0}\ndone", "for x in 1\ndo\n{0}\ndone", "while true; do {0}\nbreak; done"),
    *("until {c}; do :; done", "for ((i = 0; i < 1; i++)); do {c}; done", ">/dev/null {c} 2>&1"),
    *(
        "case a in (b|c) ;; a) {0}\n;; esac",
        "case a in\n*) {c}\nesac",
        "f{n}() {{ {0}\n}}; f{n} s 't u'",
    ),
    *("cat <<END >/dev/null; {c}\ntext\nEND", "cat <<END | {c}\ntext\nEND", "eval {q}"),
    *("bash -c {p}", "env X=1 timeout 9 bash -c {p}", "echo {p} | bash", "bash <<< {p}"),
    *("echo {p} > s{n}.sh; bash s{n}.sh", "source <(echo {q})", "command nice -n 1 {c}"),
    *("echo z | xargs {c}", "C=stub; $C {n}", 'r{n}() {{ "$@"; }}; r{n} {c}', ": `stub {n}`"),
]
BRANCHING = [
    *(
        "{c} || {c}",
        "{c} || exit 1",
        "{c} || exit",
        "{c} && exit 0",
        "{c} || true",
        "set -e",
        "set +e",
    ),
    *("set -o pipefail", "if {0}\nthen {1}\nelse {c}; fi", "if ! {c}; then exit 2; fi"),
    *(
        "{{ {0}\n}} || {c}",
        "( {0}\n) && {c}",
        "{c} && {c} || {c}",
        "bash -ec {p}",
        "x=$({c}) && {c}",
    ),
    *("g{n}() {{ {c} || return; {0}\n}}; g{n} s 't u' && {c}", "{c} && {{ {0}\n}}"),
    *("for x in 1 2; do {c} || continue; {c} && break; done", "while {c}; do {0}\nbreak; done"),
]


def script(seed, branching=False):
    maker = _Maker(seed, branching)
    return PRELUDE + "\n".join(maker.statement(3) for _ in range(maker.chance.randint(1, 4))) + "\n"


class _Maker:
    def __init__(self, seed, branching):
        self.chance = random.Random(seed)
        self.count = 0
        self.forms = PLAIN
        if branching:  # in which a stub that fails would never end an `until`
            self.forms = [form for form in PLAIN if "until" not in form] + BRANCHING * 3

    def statement(self, depth):
        roll = self.chance.random()
        if roll < 0.15:
            return self.chance.choice(NOISE)
        if depth == 0 or roll < 0.3:
            return self.command()

        form = self.chance.choice(self.forms)
        while "{c}" in form:
            form = form.replace("{c}", self.command().replace("{", "{{").replace("}", "}}"), 1)
        inner = [self.statement(depth - 1) for _ in range(2)]
        self.count += 1
        quoted = {"q": shlex.quote(inner[0]), "p": shlex.quote(PRELUDE + inner[0])}
        return form.format(*inner, n=self.count, **quoted)

    def command(self):
        self.count += 1
        program = self.chance.choice(["stub", "stub", "\\stub", "'st'ub", "st\\\nub"])
        words = self.chance.choices(WORDS, k=self.chance.randint(0, 3))
        return " ".join([program, str(self.count), *words])
