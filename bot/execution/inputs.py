"""Minimising the input, with a plan for each language."""

from contextlib import AbstractContextManager, suppress
from pathlib import PurePath

from bot.core.reduce import batch, mlir
from bot.core.reduce.drafts import together
from bot.core.reduce.mlir import generic
from bot.core.reduce.text import deletions, forms, names, shapes
from bot.core.reduce.tools import Language
from bot.execution import reducers
from bot.execution.search import Search
from bot.execution.validity import reader

MLIR_TEXT = (
    shapes.splats,
    shapes.plain_constants,
    shapes.smaller_shapes,
    shapes.fewer_types,
    names.ir_names,
    shapes.smaller_numbers,
    deletions.lines,
    names.bypassed_values,
    deletions.repeated_words,
    deletions.brackets,
    deletions.runs,
    deletions.indentation,
    shapes.shorter_scalars,
)
# Tried once, on what is left of the structure: it saves the steps that would each gain a few bytes.
MLIR_TEXT_AT_ONCE = together(
    (names.ir_names, 1), (shapes.smaller_shapes, 5), (shapes.smaller_numbers, 1), (shapes.shorter_scalars, 1)
)
SMALL_INPUT_CHARACTERS = 2_000
LLVM_TEXT = (
    deletions.lines,
    names.bypassed_values,
    names.ir_names,
    shapes.poison_operands,
    shapes.returned_store,
    deletions.repeated_words,
    deletions.brackets,
    deletions.runs,
)
C_TEXT = (deletions.statements, names.c_names, deletions.repeated_words, deletions.brackets, deletions.runs)
GENERIC_FORM = ("--mlir-print-op-generic", "--mlir-print-local-scope")
REPRINTING_RUNS = 8
REPRINTING_SECONDS = 0.75


def minimise_input(search: Search) -> None:
    search.trials.report("Minimising the input")
    case = search.best
    is_ir = PurePath(case.name).suffix in (".ll", ".mir") or case.first.named("import-llvm")
    language = Language.LLVM if is_ir else case.first.family.language
    {Language.MLIR: _minimise_mlir, Language.LLVM: _minimise_llvm, Language.CLANG: _minimise_c}[language](search)
    if len(search.best.text) > len(case.text):
        search.move_to(case)


def _keeping_time_to_reprint(search: Search) -> AbstractContextManager[None]:
    return search.trials.reserving(max(REPRINTING_RUNS * search.oracle.original.seconds, REPRINTING_SECONDS))


def _minimise_mlir(search: Search) -> None:
    if batch.SEPARATOR in search.best.text:
        search.try_inputs(*search.best.text.split(batch.SEPARATOR))
    search.batching = search.oracle.can_batch(search.best)
    _shrink_structure(search)
    _make_readable(search)
    search.shrink_input([deletions.comments])
    if search.batching and len(search.best.text) <= SMALL_INPUT_CHARACTERS:
        search.try_batch(MLIR_TEXT_AT_ONCE)
    search.exhaust(MLIR_TEXT)
    # Simpler types let more values merge, and fewer values let more types be simplified.
    while True:
        before = search.best
        if _shrink_structure(search):
            _make_readable(search)
            search.exhaust(MLIR_TEXT)
        if len(search.best.text) >= len(before.text):
            search.move_to(before)
            return


def _shrink_structure(search: Search) -> bool:
    """Returns whether anything was gained. It may leave the generic form either way."""
    with _keeping_time_to_reprint(search), suppress(generic.NotGenericError):
        printed = _printed(search, *GENERIC_FORM)
        if printed and search.try_inputs(generic.render(generic.parse(printed))):
            return search.exhaust(mlir.REDUCTIONS)
    return False


def _make_readable(search: Search) -> None:
    custom = filter(None, (_printed(search), _printed(search, "--mlir-print-local-scope")))
    readable = sorted((form for text in custom for form in (forms.without_module(text), text)), key=len)
    if not search.try_inputs(*readable):
        search.try_inputs(_printed(search, *GENERIC_FORM))


def _printed(search: Search, *flags: str) -> str | None:
    build = (search.oracle.witness or search.oracle).build
    return search.trials.output_of(build, search.best.running(reader(build, search.best.first).adding(*flags)))


def _minimise_llvm(search: Search) -> None:
    if search.best.name.endswith(".mir"):
        search.exhaust([deletions.lines])
        return
    search.try_inputs(forms.without_llvm_comments(search.best.text))
    _move_triple_to_command(search)
    search.shrink_input([deletions.outer_lines])
    reducers.run_llvm_reduce(search)
    search.exhaust(LLVM_TEXT)


def _move_triple_to_command(search: Search) -> None:
    """Otherwise it would be deleted wherever this machine's own target fails too."""
    case = search.best
    if case.first.tool in ("llc", "opt") and (found := forms.TARGET_TRIPLE.search(case.text)):
        targeted = case.running(case.first.adding(f"-mtriple={found[1]}"), *case.commands[1:])
        search.try_first([targeted.reading(case.text.replace(found[0], "")), targeted])


def _minimise_c(search: Search) -> None:
    search.shrink_input([deletions.comments])
    with _keeping_time_to_reprint(search):
        search.exhaust([deletions.statements])
        search.shrink_input(C_TEXT)
        reducers.run_cvise(search)
        search.exhaust(C_TEXT)
    reducers.run_clang_format(search)
