import pytest

from bot.core.failures.frames.culprit import MAX_FRAMES, select_frames
from bot.core.failures.frames.formats import RawFrame


def select(*names):
    return select_frames(RawFrame(name) for name in names)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["misnamed", "abort", "std::vector<int>::at", "llvm::cast<A>", "fold", "run"], ["fold", "run"]),
        (["fold", "visit", "fold", "visit", "run", "main", "below"], ["fold", "visit", "run"]),
        (["clang::Parser::A", "one", "two", "clang::Parser::B", "three"], ["clang::Parser::A", "one", "two", "three"]),
        (["abort", "llvm::APInt::sext", "llvm::PassManager<A>::run"], ["llvm::APInt::sext"]),
        (["abort", "llvm::UniqueStringSaver::save", "je_mallocx", "mlir::DenseAttr::getRaw", "fold"], ["fold"]),
        (["fn1234", "_fu12___ZN3LOG", "raw_vec::_::double", "fold"], ["fold"]),
        (["abort", "__libc_start_main"], []),
    ],
)
def test_keeps_the_frames_that_tell_about_the_bug(names, expected):
    assert [frame.function for frame in select(*names).frames] == expected


def test_bounds_the_number_of_frames():
    assert len(select(*(f"f{number}" for number in range(200))).frames) == MAX_FRAMES


def test_recursion_is_an_overflow_only_if_it_never_ends():
    recursion = ["leaf", *["a", "b"] * 20]
    assert select(*recursion).cycle == {"a", "b"}
    assert not select(*recursion, "main").cycle
