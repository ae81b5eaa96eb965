"""A small C compiler's git history, in which each commit builds, crashes or does not as a test asks."""

import subprocess
from collections import Counter

from tests.support.needs import program

BUG, OTHER_CRASH, BROKEN, REJECTING = "bug", "other crash", "broken", "rejecting"
INPUT = "func.func @f(%a: i32) -> i32 {\n  %0 = arith.divsi %a, %a : i32\n  return %0 : i32\n}\n"
IR = "define i32 @f(i32 %a) {\n  %b = sdiv i32 %a, %a\n  ret i32 %b\n}\n"
SOURCE = r"""#include <assert.h>
#include <stdio.h>
#include <string.h>

static const int revision = {number};

static void foldDivision(int width) {{
  assert(width > 0 && "division has no width");
}}

static void verifyRegion(int blocks) {{
  assert(blocks == 1 && "region must have one block");
}}

int main(int argc, char **argv) {{
  char text[4096] = "";
  FILE *input = NULL;
  int folds = 0;
  for (int i = 1; i < argc; i++) {{
    {answers}
    if (!strcmp(argv[i], "--fold-division")) folds = 1;
    else if (!(input = fopen(argv[i], "r"))) return fprintf(stderr, "cannot open %s\n", argv[i]), 2;
  }}
  fread(text, 1, sizeof text - 1, input ? input : stdin);
  if ({rejects}) return fprintf(stderr, "input.mlir:2:8: error: unknown operation\n"), 1;
  verifyRegion({blocks});
  if (folds && strstr(text, "div")) foldDivision({width});
  fputs(text, stdout);
  return revision < 0{semicolon}
}}
"""
ANSWERS = r"""if (!strcmp(argv[i], "--version"))
      return puts("LLVM version {version}\nOptimized build with assertions."), 0;
    if (!strcmp(argv[i], "--help")) return puts("OPTIONS:\n      --fold-division - Fold"), 0;"""


def report(tool="mlir-opt"):
    language, name, text = ("llvm", "input.ll", IR) if tool == "opt" else ("mlir", "input.mlir", INPUT)
    return (
        f"```{language}\n{text}```\n\n```\n$ {tool} {name} --fold-division\n"
        f'{tool}: opt.c:8: foldDivision: Assertion `width > 0 && "division has no width"\' failed.\nAborted\n```\n'
    )


def states(count, culprit, **others):
    """For each commit, what is wrong with it. `others` gives the commits that are `broken`, and so on."""
    kinds = {"broken": BROKEN, "crashing": OTHER_CRASH, "rejecting": REJECTING}
    return [
        {kinds[name] for name, numbers in others.items() if number in numbers} | ({BUG} if number >= culprit else set())
        for number in range(count)
    ]


class Project:
    """Its tool answers `--version` and `--help` only where a commit is given a version."""

    def __init__(self, folder, history=(), tool="mlir-opt"):
        program("git")
        self.folder, self.tool, self.log, self.commits = folder / "source", tool, folder / "builds.log", []
        self.compile = f'{program("cc")} -w opt.c -o "$OUTPUT/bin/{tool}"'
        self.command = f'echo "$COMMIT" >> {self.log} && {self.compile}'
        self.folder.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")
        for state in history:
            self.commit(state)

    def git(self, *arguments):
        identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.org", "-c", "commit.gpgsign=false")
        ended = subprocess.run(["git", *identity, *arguments], cwd=self.folder, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    def commit(self, state=(), version=None, subject=None):
        number = len(self.commits)
        text = SOURCE.format(
            number=number,
            answers=ANSWERS.format(version=version) if version else "",
            rejects=int(REJECTING in state),
            blocks=2 if OTHER_CRASH in state else 1,
            width=0 if BUG in state else 32,
            semicolon="" if BROKEN in state else ";",
        )
        (self.folder / "opt.c").write_text(text)
        if not number:
            self.git("add", "opt.c")
        self.git("commit", "--quiet", "--all", "--message", subject or f"Change {number} (#{1000 + number})")
        self.commits.append(self.git("rev-parse", "HEAD"))
        return self.commits[-1]

    @property
    def built(self):
        """How often the command was started on each commit."""
        return Counter(self.log.read_text().split() if self.log.exists() else ())
