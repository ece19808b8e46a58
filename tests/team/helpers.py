"""Steps that several of the team tests take."""


def pull(clone, how, code=0):
    clone.git("add", "-A", cwd=clone.kb)
    clone.kb_git("commit", "-qm", "Lessons", code=None)
    return clone.run("git", "pull", how, "--no-edit", cwd=clone.kb, code=code)


def squash(reviewer, branch, reword=None, delete=True):
    reviewer.kb_git("pull", "-q")
    reviewer.kb_git("merge", "--squash", f"origin/{branch}")
    if reword:
        reviewer.pitfalls("update", reword, "--rule", "The reviewer's words.")
    reviewer.commit("Lessons", cwd=reviewer.kb)
    reviewer.kb_git("push", "-q", "origin", "main", *[f":{branch}"] * delete)


def propose(world):
    return world.pitfalls("propose", "--json").json["branch"]
