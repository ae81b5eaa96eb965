"""A search for a type's name finds one thing."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import bot

ROOT = Path(bot.__file__).parent
# An alias is spelt like a class. Constants, and type variables such as `T`, have no small letter.
TYPE_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*")


def type_names(source):
    """Classes at any depth, and module-level aliases."""
    module = ast.parse(source)
    yield from (node.name for node in ast.walk(module) if isinstance(node, ast.ClassDef))
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name) and TYPE_NAME.fullmatch(target.id):
                    yield target.id


def test_classes_and_aliases_are_found():
    source = (
        "class Run:\n class _Step: ...\nRuns = list[Run]\nKey: TypeAlias = str\nMOST = 3\nT = TypeVar('T')\nlog = 1"
    )
    assert list(type_names(source)) == ["Run", "_Step", "Runs", "Key"]


def test_no_type_name_is_defined_twice():
    """A leading underscore does not make another name."""
    files = defaultdict(list)
    for path in sorted(ROOT.rglob("*.py")):
        for name in type_names(path.read_text("utf-8")):
            files[name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
