"""Proposing a folder to a board on GitHub, with the user's own `git` and `gh`."""

import shlex
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from taxbench.common.errors import TaxbenchError

MAY_PUSH = ("ADMIN", "MAINTAIN", "WRITE")
BODY = "Calls and costs on the standard suite. The check scores them, and shows what they do to the board."


def proposing(clone: Path, place: Path, classifier: str, write: Callable[[Path], None]) -> str:
    """Commit what `write` puts at `place` on a branch, push it, and give the address of its pull request.

    The branch starts from the board's own, in a scratch work tree, so nothing else of the clone is sent.
    """
    for program in ("git", "gh"):
        if not shutil.which(program):
            raise TaxbenchError(f"--pull-request needs {program}.\nInstall it, or leave --pull-request out.")
    if not (clone / ".git").exists():
        raise TaxbenchError(f"{clone} is not a clone of a board.\nClone the board, and name it with --out.")
    branch, title = _branch(place), _title(classifier)
    permission = _run(clone, "gh", "repo", "view", "--json", "viewerPermission", "--jq", ".viewerPermission")
    if not _run(clone, "git", "branch", "--list", branch):
        _run(clone, "git", "fetch", "origin", "HEAD")
        _run(clone, "git", "branch", "--no-track", branch, "FETCH_HEAD")
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        _run(clone, "git", "worktree", "add", str(tree := Path(scratch, "board")), branch)
        try:
            write(tree)
            _run(tree, "git", "add", "--force", "--", str(place))
            if _run(tree, "git", "status", "--porcelain", "--", str(place)):
                _run(tree, "git", "commit", "--message", title)
            if permission not in MAY_PUSH:
                _run(clone, "gh", "repo", "fork", "--remote")  # The fork becomes origin.
            _run(tree, "git", "push", "--set-upstream", "origin", branch)
            query = ["--author", "@me", "--head", branch, "--json", "url", "--jq", ".[].url"]
            return _run(tree, "gh", "pr", "list", *query) or _run(
                tree, "gh", "pr", "create", "--title", title, "--body", BODY
            )
        finally:
            _run(clone, "git", "worktree", "remove", "--force", str(tree))


def by_hand(clone: Path, place: Path, classifier: str) -> str:
    """What is left to do with a folder that was only written."""
    if not (clone / ".git").exists():
        return f"To send it, put it at {place} in a clone of the board, and open a pull request."
    steps = [
        *([] if clone == Path() else [["cd", str(clone)]]),
        ["git", "switch", "--create", _branch(place)],
        ["git", "add", str(place)],
        ["git", "commit", "--message", _title(classifier), str(place)],
        ["gh", "pr", "create", "--fill"],
    ]
    return "\n  ".join(["To send it, run this again with --pull-request, or:", *map(shlex.join, steps)])


def _branch(place: Path) -> str:
    return f"submit-{place.name}"


def _title(classifier: str) -> str:
    return f"Submit {classifier}"


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise TaxbenchError(
            f"`{shlex.join(command[:3])}` failed:\n{done.stderr.strip()}\n"
            "Put that right and run this again, or leave --pull-request out to only write the files."
        )
    return done.stdout.strip()
