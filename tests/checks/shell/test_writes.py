"""The files that a line writes or deletes, and what it puts into them."""

from os.path import normpath

import pytest

from team_pitfalls.checks.shell.script import read_shell


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        # Redirections.
        ("echo X=1 > .env", ".env"),
        ("> a; b 2> c; d &>> e; f >| g; exec 3> h", "a c e g h"),
        ("{ echo a; } > a; (b) >> b; for x in 1; do :; done > c", "a b c"),
        # Paths that depend on the folder, or on a variable.
        ("cd app && date | tee -a a.log b.log", "app/a.log app/b.log"),
        ("(cd app); pushd a; pushd b; popd; touch x", "a/x"),
        ("if test -d a; then cd a; else cd b; fi; touch x", "a/x"),
        ("env -C dist rm a; git -C b --no-pager rm c", "b/c dist/a"),
        ("d=dist; rm -r $d/{a,b}", "dist/a dist/b"),
        # Programs that write to the files which they are given.
        ("sed -i 's/a/b/' x.py; sed -i -e's/a/b/' y.py", "x.py y.py"),
        ("sed -i '' s/a/b/ x; gsed -Ei.bak s/a/b/ y; sed s/a/b/ --in-place z", "x y z"),
        ("perl -0777pi -e 's/a/b/' x; perl -i.bak -pe's/a/b/' y", "x y"),
        ("mv a b; git -c a=b mv c d", "a b c d"),
        ("cp a b; cp -vt c x; cp -td x; install -m 644 x e", "b c d e"),
        ("touch --reference a b; truncate -s 0 c; dd if=x of=d", "b c d"),
        ("curl -fsSLo a URL; wget -O b URL; sort -o c x", "a b c"),
        ("find vendor -delete; find src -name '*.pyc' -exec rm {} +", "src/*.pyc vendor"),
        ("git checkout v1 -- a; git restore -s v1 b", "a b"),
        # Nothing in these lines counts as a write.
        ("git checkout -- a; git checkout main; git restore b; git checkout -b new main", ""),
        ("sed 's/a/b/' x.py; grep .env README.md 2>&1 >/dev/null; a >&2; b < c", ""),
        ("git rm -n a; rm --help b; perl -Mi -e 1 c; [[ a > b ]]; ((a > b)); echo '>' a", ""),
    ],
)
def test_the_files_that_a_line_writes_or_deletes_are_found(line, paths):
    writes = read_shell(line).writes

    written_paths = [normpath(write.path) for write in writes]
    assert sorted(written_paths) == paths.split()


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("echo a  b > f", "a b\n"),
        ("echo -e 'a\\nb' >> f", "old\na\nb\n"),
        ("printf -- '%s=%s\\n' a 1 b 2 > f", "a=1\nb=2\n"),
        ("{ echo a; echo b; } > f", "a\nb\n"),
        ("X=1; cat <<END | tee -a f\n$X \\$X\nEND", "old\n1 $X\n"),
        ("cat > f <<-'END'\n\t$X\n\tEND", "$X\n"),
    ],
)
def test_the_text_that_a_file_holds_after_a_line_is_known(line, text):
    (write,) = read_shell(line).writes

    assert write.edit.apply_to("old\n") == text
