"""What a check sees of a shell line."""

import pytest

from team_pitfalls.shell.script import read_shell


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
def test_the_subject_of_a_command(line, text):
    assert read_shell(line).commands[-1].text == text


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("cat a b", "a b"),
        ("cd x && head -n 5 a", "x/a"),
        ("grep -n KEY a", "a"),
        ("grep a b", "b"),
        ("sed -n 1,5p a", "a"),
        ("wc -l < a", "a"),
        (". ./a", "a"),
        ("git show HEAD:a", "a"),
        ("echo cat a; ls a; grep -l x a; sed -i s/x/y/ a", ""),
    ],
)
def test_plain_reads(line, reads):
    assert [path.replace("./", "") for path in read_shell(line).reads] == reads.split()
