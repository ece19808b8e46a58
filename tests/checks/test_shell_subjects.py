"""What a check sees of a shell line: the text of each command, and the files that it reads."""

import pytest

from team_pitfalls.checks.shell.script import read_shell


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("HUSKY=0 git commit -m 'a b'", "HUSKY=0 git commit -m a b"),
        ("A=1 sudo -u x env B=2 ./run.sh", "A=1 sudo -u x env B=2 ./run.sh"),
        ("npx prettier@3 --write .", "npx prettier --write ."),
        ("A=1 sh -c 'true; make'", "A=1 make"),
        ("A=1 true; make", "make"),
        ("psql <<'E'\nSELECT 1\nE", "psql\nSELECT 1"),
    ],
)
def test_a_commands_text_has_its_variables_wrappers_and_input_but_no_quotes(line, text):
    assert read_shell(line).commands[-1].text == text


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("cat a b", ["a", "b"]),
        ("cd x && head -n 5 a", ["x/a"]),
        ("grep -n KEY a", ["a"]),
        ("grep a b", ["b"]),
        ("sed -n 1,5p a", ["a"]),
        ("wc -l < a", ["a"]),
        (". ./a", ["a"]),
        ("git show HEAD:a", ["a"]),
        ("echo cat a; ls a; grep -l x a; sed -i s/x/y/ a", []),
    ],
)
def test_a_file_counts_as_read_only_if_the_line_uses_its_content(line, paths):
    script = read_shell(line)

    assert [path.replace("./", "") for path in script.reads] == paths
