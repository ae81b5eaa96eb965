"""One module for each family of failure output. Each lists its `SHAPES`, and is found by being here."""

# Parts of RE2 patterns that several families share.
SOURCE_FILE = r"(?:[A-Za-z]:)?[^\s:：`'\"(\[]*\.(?:cpp|cc|cxx|c|h|hpp|hh|inc|def|tcc|cu|mm)"  # noqa: RUF001
SITE = rf"(?P<file>{SOURCE_FILE}):(?P<line>\d{{1,7}})"
OP_NAME = r"[A-Za-z_]\w*\.[\w.]*\w"
