"""Seeded bash scripts, made of awkward parts, whose only effect is to run the program `stub`.

Each `stub` has a number of its own as its first argument. In a plain script, every one that bash
could reach does run. With `branching`, which ones run depends on which ones fail.
"""

import random
import shlex

# Every script starts with this line, which sets the variables that WORDS use.
PRELUDE = "A='x y'; B=one; E=; L=(p 'q r'); set -- s 't u'\n"
# The arguments that a stub can get.
WORDS = [
    # Unquoted words, some of which look like syntax.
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
    # Quotes and escapes.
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
    '"\\$(stub 0)"',
    "'`stub 0`'",
    '"a\\b"',
    '"\\\\"',
    "$'a\\tb'",
    "$'it\\'s'",
    "$'\\x41'",
    "$",
    # Variables, arrays and arguments.
    '"$A"',
    "$A",
    "${B}s",
    '"${B}"s',
    "$E",
    '"$E"',
    "a$A",
    "${E:-d}",
    "${B:-d}",
    '"${E-d}"',
    '"${L[@]}"',
    "${L[@]}",
    '"${L[*]}"',
    "${L[1]}",
    '"$@"',
    "$1",
    '"$2"',
    '"$*"',
    '"a$@b"',
    # Braces.
    "{a,b}",
    "x{a,b{c,d}}y",
    "{1..3}",
    "{a}",
    "{a,b",
    "'{a,b}'",
    "a{,b}",
    "{a,'b c'}",
    "{08..10}",
    # Substitutions, line breaks and quoted operators.
    "$(echo a b)",
    '"$(echo a  b)"',
    "`echo c`",
    '"$(printf %s-%s a b)"',
    "lo\\\nng",
    '"a\nb"',
    "\"$(cat <<'END'\nit's (x\nEND\n)\"",
    '"$(echo ")")"',
    "$(echo 'a' # )\n)",
    '"a;b|c&d"',
]
# Statements that run no stub, although many mention one.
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
# Templates for a statement. Their placeholders are:
#   {0}, {1}   nested statements
#   {c}        a call of the stub, a new one each time
#   {q}        statement {0} in quotes
#   {p}        the same after the prelude, for a new shell that lacks our variables
#   {n}        a number that is not used elsewhere
PLAIN = [
    # Lists, pipes and groups.
    "{0}\n{1}",
    "{c}; {0}",
    "{c} && {c}",
    "{c} &&\n  # why\n  {c}",
    "{c} | {c} |& {c}",
    "( {0}\n)",
    "{{ {0}\n}} >/dev/null 2>&1",
    "{c} & wait",
    "! {c}",
    "time -p {c}",
    "( ({c}); {c})",
    "(({c}); {c})",
    # Substitutions and redirections.
    "x=$( {0}\n)",
    ': "$( {0}\n)"',
    ": $(({c}) | cat)",
    ": ${{U:-$({c})}}",
    "cat <( {0}\n) >/dev/null",
    "cat >/dev/null <<END\n  $({c})\nEND",
    "X=1 {c} </dev/null",
    # Conditions, loops and functions.
    "if {c}; then {0}\nfi",
    "if false\nthen :\nelif true; then {0}\nelse stub 0; fi",
    "for x in 1 2; do {0}\ndone",
    "for x in 1\ndo\n{0}\ndone",
    "while true; do {0}\nbreak; done",
    "until {c}; do :; done",
    "for ((i = 0; i < 1; i++)); do {c}; done",
    ">/dev/null {c} 2>&1",
    "case a in (b|c) ;; a) {0}\n;; esac",
    "case a in\n*) {c}\nesac",
    "f{n}() {{ {0}\n}}; f{n} s 't u'",
    # A command on the line that opens a here-document.
    "cat <<END >/dev/null; {c}\ntext\nEND",
    "cat <<END | {c}\ntext\nEND",
    # Code that is run by another command.
    "eval {q}",
    "bash -c {p}",
    "env X=1 timeout 9 bash -c {p}",
    "echo {p} | bash",
    "bash <<< {p}",
    "echo {p} > s{n}.sh; bash s{n}.sh",
    "source <(echo {q})",
    "command nice -n 1 {c}",
    "echo z | xargs {c}",
    "C=stub; $C {n}",
    'r{n}() {{ "$@"; }}; r{n} {c}',
    ": `stub {n}`",
]
# Templates in which what runs next depends on whether a stub fails.
BRANCHING = [
    "{c} || {c}",
    "{c} || exit 1",
    "{c} || exit",
    "{c} && exit 0",
    "{c} || true",
    "set -e",
    "set +e",
    "set -o pipefail",
    "if {0}\nthen {1}\nelse {c}; fi",
    "if ! {c}; then exit 2; fi",
    "{{ {0}\n}} || {c}",
    "( {0}\n) && {c}",
    "{c} && {c} || {c}",
    "bash -ec {p}",
    "x=$({c}) && {c}",
    "g{n}() {{ {c} || return; {0}\n}}; g{n} s 't u' && {c}",
    "{c} && {{ {0}\n}}",
    "for x in 1 2; do {c} || continue; {c} && break; done",
    "while {c}; do {0}\nbreak; done",
]


def generate_script(seed, branching=False):
    generator = _Generator(seed, branching)
    length = generator.rng.randint(1, 4)
    statements = [generator.make_statement(depth=3) for _ in range(length)]
    return PRELUDE + "\n".join(statements) + "\n"


class _Generator:
    def __init__(self, seed, branching):
        self.rng = random.Random(seed)
        self.last_number = 0
        self.templates = PLAIN
        if branching:
            # An `until` loop would never end if its stub failed.
            finite_templates = [template for template in PLAIN if "until" not in template]
            self.templates = finite_templates + BRANCHING * 3

    def make_statement(self, depth):
        roll = self.rng.random()
        if roll < 0.15:
            return self.rng.choice(NOISE)
        if depth == 0 or roll < 0.3:
            return self.make_stub_call()

        template = self.rng.choice(self.templates)
        while "{c}" in template:
            # Braces are doubled so that `format`, below, leaves them in the call.
            call = self.make_stub_call().replace("{", "{{").replace("}", "}}")
            template = template.replace("{c}", call, 1)

        first = self.make_statement(depth - 1)
        second = self.make_statement(depth - 1)
        self.last_number += 1
        return template.format(
            first, second, n=self.last_number, q=shlex.quote(first), p=shlex.quote(PRELUDE + first)
        )

    def make_stub_call(self):
        self.last_number += 1
        program = self.rng.choice(["stub", "stub", "\\stub", "'st'ub", "st\\\nub"])
        arguments = self.rng.choices(WORDS, k=self.rng.randint(0, 3))
        return " ".join([program, str(self.last_number), *arguments])
